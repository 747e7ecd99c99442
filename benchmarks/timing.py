"""Timing and reporting shared by the benchmarks."""

import time
from collections.abc import Callable

import pandas as pd


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall-clock time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(title: str, rows: list[dict[str, object]]) -> None:
    """Print rows of measurements as a table."""
    table = pd.DataFrame(rows).to_string(index=False, float_format="{:.4g}".format, na_rep="")
    print(f"\n{title}\n{table}", flush=True)
