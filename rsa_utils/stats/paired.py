"""Paired comparisons of models that were scored on the same sites, or on the same splits."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import stats

type Pairs = Sequence[tuple[str, str]]


def compare_over_sites(scores: pd.DataFrame, pairs: Pairs) -> pd.DataFrame:
    """Wilcoxon signed-rank tests between columns of `scores` (site x model).

    The conclusion extends to other sites like these, on these images. Sites with a missing score
    are left out.

    Returns
    -------
    One row per pair: ``first``, ``second``, the median ``difference``, and a two-sided ``p`` that
    is Holm-corrected over the pairs.

    Examples
    --------
    >>> scores = pd.DataFrame({"a": np.arange(1, 9), "b": np.zeros(8)})
    >>> compare_over_sites(scores, [("a", "b")]).round(3)
      first second  difference      p
    0     a      b         4.5  0.008
    """
    return _compare(scores, pairs, np.median, lambda d: stats.wilcoxon(d).pvalue)


def compare_over_splits(scores: pd.DataFrame, pairs: Pairs, test_fraction: float) -> pd.DataFrame:
    """Corrected t-tests (Nadeau and Bengio 2003) between columns of `scores` (split x model).

    Random splits reuse the same images, so a plain t-test over them finds any difference
    significant once there are enough splits. Here the mean difference has the variance
    ``s² (1 / splits + test images / training images)``. The conclusion extends to other images,
    for these sites. Returns the table of `compare_over_sites`, with mean differences.
    """

    def p_value(differences: np.ndarray) -> float:
        n = len(differences)
        variance = differences.var(ddof=1) * (1 / n + test_fraction / (1 - test_fraction))
        if variance == 0:
            return 0.0
        return 2 * stats.t.sf(abs(differences.mean()) / np.sqrt(variance), n - 1)

    return _compare(scores, pairs, np.mean, p_value)


def _compare(
    scores: pd.DataFrame,
    pairs: Pairs,
    centre: Callable[[np.ndarray], float],
    p_value: Callable[[np.ndarray], float],
) -> pd.DataFrame:
    rows = []
    for first, second in pairs:
        differences = (scores[first] - scores[second]).dropna().to_numpy(float)
        informative = len(differences) > 1 and differences.any()
        rows.append(
            (first, second, centre(differences), p_value(differences) if informative else 1)
        )
    table = pd.DataFrame(rows, columns=["first", "second", "difference", "p"])
    # Holm's correction: the smallest p of n is multiplied by n, the next by n - 1, and so on.
    ascending = table["p"].astype(float).sort_values()
    return table.assign(p=(ascending * np.arange(len(table), 0, -1)).cummax().clip(upper=1))
