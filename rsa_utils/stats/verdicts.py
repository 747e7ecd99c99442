"""Judge a claim by the intervals of what it is about."""

from collections.abc import Iterable
from typing import Literal

type Verdict = Literal["replicates", "differs", "inconclusive", "not testable on this data"]


def judge_effect(low: float, high: float, sign: int, size: float | None = None) -> Verdict:
    """An effect or an order, published with this sign and, where sizes are comparable, `size`."""
    nearest, farthest = sorted((sign * low, sign * high))
    if nearest > 0:
        return "replicates"
    return "differs" if farthest < abs(size or 0) else "inconclusive"


def judge_alike(low: float, high: float, margin: float) -> Verdict:
    """No effect larger than `margin`."""
    if -margin < low and high < margin:
        return "replicates"
    return "differs" if low > 0 or high < 0 else "inconclusive"


def judge_value(low: float, high: float, least: float, most: float) -> Verdict:
    """A value between `least` and `most`."""
    if least <= low and high <= most:
        return "replicates"
    return "differs" if high < least or most < low else "inconclusive"


def combine(verdicts: Iterable[Verdict], needs: Literal["all", "any"]) -> Verdict:
    """The verdict on a claim that needs all of its parts to hold, or any one of them."""
    order: list[Verdict] = ["differs", "inconclusive", "replicates"]
    ranks = [*map(order.index, verdicts)]
    return order[(min if needs == "all" else max)(ranks)] if ranks else "not testable on this data"
