"""Timing and reporting shared by the benchmarks."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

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


def process(folder: Path, program: str, *arguments: object) -> tuple[float, float]:
    """The seconds, and the peak megabytes, of a whole process that has an empty result store."""
    line = [Path(sys.executable).with_name(program), *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    usage = []
    with tempfile.TemporaryDirectory() as store:
        environment = os.environ | {"RSA_UTILS_CACHE": store}

        def run():
            started = subprocess.Popen(line, cwd=folder, env=environment, **quiet)
            _, status, used = os.wait4(started.pid, 0)
            assert status == 0, line
            usage.append(used)

        return best_seconds(run, 1), usage[0].ru_maxrss / 1024
