"""Intervals that hold together."""

import pandas as pd
from scipy.special import ndtri

from rsa_utils.stats.bootstrap import ALPHA


def bonferroni(intervals: pd.DataFrame) -> pd.DataFrame:
    """Widen 95% intervals, so that all of them hold at once in at least 95% of experiments.

    Each side is stretched as a normal interval's would be by dividing 5% among the rows. Tails that
    thin cannot be read from a few hundred resamples.

    Parameters
    ----------
    intervals : `estimate`, `low` and `high`, as `interval` returns them.

    >>> five = pd.DataFrame({"estimate": 0.0, "low": -1.96, "high": [1.96] * 5})
    >>> bonferroni(five).iloc[0].round(2).tolist()
    [0.0, -2.58, 2.58]
    """
    stretch = ndtri(ALPHA / 2 / max(len(intervals), 1)) / ndtri(ALPHA / 2)
    centre = intervals["estimate"]
    ends = {end: centre + stretch * (intervals[end] - centre) for end in ("low", "high")}
    return intervals.assign(**ends)
