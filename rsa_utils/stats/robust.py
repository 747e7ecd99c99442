"""The skipped correlation: an ordinary one, after removing bivariate outliers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import chi2, pearsonr, rankdata

from rsa_utils.errors import InputError

MIN_POINTS = 10  # the toolbox's own limit. With six, a sixth of unrelated samples are significant
_CUTOFF = chi2.ppf(0.975, df=2)


@dataclass(frozen=True)
class SkippedCorrelation:
    """The correlation, its 95% percentile-bootstrap interval, and which points were skipped."""

    r: float
    low: float
    high: float
    outliers: np.ndarray

    @property
    def significant(self) -> bool:
        """Whether the interval excludes zero."""
        return self.low > 0 or self.high < 0


def skipped_correlation(
    x: ArrayLike,
    y: ArrayLike,
    method: Literal["pearson", "spearman"] = "pearson",
    bootstraps: int = 1000,
    seed: int = 0,
) -> SkippedCorrelation:
    """The skipped correlation of the MATLAB robust correlation toolbox (Pernet et al. 2013).

    Points are projected on the line from a robust centre to each point in turn. One that the
    box-plot rule flags on any such line is skipped. The interval resamples the other points.
    """
    points = np.column_stack([x, y]).astype(float)
    if len(points) < MIN_POINTS or not np.isfinite(points).all():
        raise InputError(f"A skipped correlation needs at least {MIN_POINTS} finite points.")
    if not np.ptp(points, axis=0).all():
        raise InputError("A correlation needs both variables to vary.")
    outliers = _outliers(points - _robust_centre(points))
    kept = points[~outliers]

    def correlate(samples: np.ndarray) -> np.ndarray:
        samples = samples[np.ptp(samples, axis=1).all(axis=1)]  # a constant sample has no r
        values = rankdata(samples, axis=1) if method == "spearman" else samples
        return pearsonr(values[..., 0], values[..., 1], axis=1).statistic

    if not np.ptp(kept, axis=0).all():
        return SkippedCorrelation(np.nan, np.nan, np.nan, outliers)
    draws = np.random.default_rng(seed).integers(len(kept), size=(bootstraps, len(kept)))
    low, high = np.quantile(correlate(kept[draws]), [0.025, 0.975])
    return SkippedCorrelation(float(correlate(kept[None])[0]), float(low), float(high), outliers)


def _robust_centre(points: np.ndarray) -> np.ndarray:
    """The reweighted minimum-covariance-determinant centre.

    scikit-learn finds the subset. Its own reweighting is not used, because it does not give the
    toolbox's outliers on the toolbox's test case.
    """
    from sklearn.covariance import fast_mcd

    count = len(points)
    half = (count + 5) // 2
    standard = (points - points.mean(axis=0)) / points.std(axis=0)
    *_, subset, squared = fast_mcd(standard, min(1, (half + 0.5) / count), random_state=0)
    if half == count:
        return points[subset].mean(axis=0)
    factor = np.sort(squared)[half - 1] / chi2.ppf(half / count, df=2)
    return points[squared <= _CUTOFF * factor].mean(axis=0)


def _outliers(centred: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(centred, axis=1)
    along = np.abs(centred[lengths > 0] @ centred.T) / lengths[lengths > 0, None]
    # These quartiles are Wilcox's "ideal fourths".
    lower, median, upper = np.quantile(along, [0.25, 0.5, 0.75], axis=1, method="median_unbiased")
    return (along > (median + np.sqrt(_CUTOFF) * (upper - lower))[:, None]).any(axis=0)
