"""The plan and the progress of long work, as the user sees them."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from textwrap import indent

from tqdm import tqdm

from rsa_utils.pipeline.stage import Stage


def paragraph(source: object, reading: str) -> str:
    """How a file was read, under its name."""
    return f"Read {source}\n{indent(reading, '  ')}"


def describe_plan(stages: Sequence[Stage]) -> str:
    """What is about to be computed, a line for each kind of stage."""
    if not stages:
        return "Nothing to compute: every result is stored."
    labels = defaultdict(list)
    for stage in stages:
        labels[stage.kind].append(stage.label)
    lines = [
        f"  {len(names):>5} x {kind}: {names[0]}{', ...' if len(names) > 1 else ''}"
        for kind, names in labels.items()
    ]
    return "\n".join([f"To compute, in {len(stages)} stages:", *lines])


class Progress:
    """A bar whose time left allows for some kinds of stage being slower than others."""

    def __init__(self, stages: Sequence[Stage], visible: bool) -> None:
        self._left = Counter(stage.kind for stage in stages)
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._last = time.monotonic()
        self._bar = tqdm(
            total=len(stages),
            disable=not visible,
            mininterval=0.2 if sys.stderr.isatty() else 15,
            miniters=1,
            bar_format="{n_fmt}/{total_fmt} |{bar:20}| {elapsed} {desc}",
        )

    def finished(self, stage: Stage) -> None:
        """Count a stage as done."""
        now = time.monotonic()
        self._seconds[stage.kind].append(now - self._last)
        self._last = now
        self._left[stage.kind] -= 1
        mean = {kind: sum(times) / len(times) for kind, times in self._seconds.items()}
        left = sum(count * mean.get(kind, 0) for kind, count in self._left.items())
        untimed = sum(count for kind, count in self._left.items() if kind not in mean)
        others = f", and {untimed} stages of other kinds" if untimed else ""
        text = f"(about {tqdm.format_interval(left)} left{others}) {stage.label}"
        self._bar.set_description_str(text, refresh=False)
        self._bar.update()

    def close(self) -> None:
        """End the bar's line."""
        self._bar.close()
