"""Intervals and paired tests for models that were scored on the same splits of the images."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NoReturn

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from rsa_utils.encoding.predictivity import site_scores
from rsa_utils.encoding.splits import TEST_FRACTION
from rsa_utils.encoding.uncertainty import half_interval, median_error, split_variance
from rsa_utils.errors import InputError
from rsa_utils.stats.bootstrap import holm, interval_table

type Pairs = Sequence[tuple[str, str]]


def split_interval(
    scores: xr.DataArray | xr.Dataset,
    test_fraction: float = TEST_FRACTION,
    level: float = 0.95,
    *,
    together: bool = False,
) -> pd.DataFrame:
    """The interval of a held-out score, or of a difference of two, in the form that claims take.

    Random splits reuse the same images, so the variance of their mean is not `s² / splits` but
    `s² (1 / splits + test images / training images)` (Nadeau and Bengio 2003).

    Parameters
    ----------
    scores : (split, ...), for an interval that counts the images
        To count the sites too, give a data set of the score `by_split` (split, ...), the score with
        the sites `resampled` (bootstrap, ...), their number as the coordinate `sites`, and the
        `estimate` (...) unless it is the mean over splits. The two variances are then added, as in
        `area_predictivity`.
    test_fraction : the share of the images that a split holds out
    together : widen the intervals so that all hold at once at this `level` (Bonferroni).

    Returns
    -------
    `estimate`, `low` and `high`, with a row for each entry of the other dimensions.

    >>> split_interval(xr.DataArray([0.4, 0.5, 0.6], dims="split")).round(2)
       estimate   low  high
    0       0.5  0.15  0.85
    """
    by_split = scores if isinstance(scores, xr.DataArray) else scores["by_split"]
    estimate, degrees = by_split.mean("split"), xr.DataArray(by_split.sizes["split"] - 1)
    variance = estimate.copy(
        data=split_variance(by_split.transpose(..., "split").values, test_fraction)
    )
    if isinstance(scores, xr.Dataset):
        sites = int(scores["sites"])
        of_images = variance * (1 + 1 / sites)
        of_sites = scores["resampled"].var("bootstrap") * sites / max(sites - 1, 1)
        estimate, variance = scores.get("estimate", estimate), of_images + of_sites
        spread = of_images**2 / degrees + of_sites**2 / max(sites - 1, 1)
        degrees = (variance**2 / spread).fillna(1)  # Welch and Satterthwaite's rule
    tail = (1 - level) / 2 / (max(estimate.size, 1) if together else 1)
    half = xr.apply_ufunc(stats.t.isf, tail, degrees) * variance**0.5
    return interval_table(estimate, estimate - half, estimate + half)


def compare_encoding_models(
    scores: Mapping[str, xr.Dataset], pairs: Pairs | None = None
) -> pd.DataFrame:
    """Test differences between results of `neural_predictivity` on the same sites and splits.

    A site's score is its explained variance or, without repeated trials, its r. The error of the
    median site's difference counts both the images and the sites, so the conclusion extends to
    others of both kinds. Unreliable sites are left out. With one split there is no test.

    Returns
    -------
    A row for each of the `pairs`, by default all: ``first``, ``second``, the median
    ``difference``, its uncorrected 95% interval from ``low`` to ``high``, and a two-sided ``p``
    that is Holm-corrected over the pairs.
    """
    rows = []
    for first, second in combinations(scores, 2) if pairs is None else pairs:
        a, b = scores[first], scores[second]
        _check_alike(first, second, a, b)
        pooled, apart = (
            site_scores(x, a.reliability) - site_scores(y, a.reliability)
            for x, y in ((a.r.mean("split"), b.r.mean("split")), (a.r, b.r))
        )
        by_site = pooled.dropna("site").values
        fraction = a.attrs.get("test_fraction", TEST_FRACTION)
        error, degrees = median_error(by_site, apart.median("site").values, fraction)
        rows.append((first, second, float(np.median(by_site)), float(error), float(degrees)))
    return _tested(rows)


def compare_over_splits(scores: pd.DataFrame, pairs: Pairs, test_fraction: float) -> pd.DataFrame:
    """Corrected t-tests (Nadeau and Bengio 2003) between columns of `scores` (split x model).

    Random splits reuse the same images, so a plain t-test over them finds any difference
    significant once there are enough splits. Here the mean difference has the variance
    ``s² (1 / splits + test images / training images)``. The conclusion extends to other images,
    for these sites. Returns the columns of `compare_encoding_models`, with the mean ``difference``.
    """
    rows = []
    for first, second in pairs:
        differences = (scores[first] - scores[second]).dropna().to_numpy(float)
        error = float(np.sqrt(split_variance(differences, test_fraction)))
        rows.append((first, second, differences.mean(), error, len(differences) - 1.0))
    return _tested(rows)


def compare_over_sites(scores: pd.DataFrame, pairs: Pairs) -> NoReturn:
    """Refuse a test over sites alone. Use `compare_encoding_models`."""
    raise InputError(
        "Sites share their images and tuning, so a test over sites alone finds differences that "
        "are not there. Pass each model's neural_predictivity to compare_encoding_models."
    )


def _tested(rows: list[tuple[str, str, float, float, float]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["first", "second", "difference", "error", "degrees"])
    difference, error, degrees = (table[c].astype(float) for c in table.columns[2:])
    p = pd.Series(2 * stats.t.sf((difference / error).abs(), degrees))
    half = half_interval(error.to_numpy(), degrees.to_numpy())
    return table[["first", "second", "difference"]].assign(
        low=difference - half, high=difference + half, p=holm(p.mask(difference == 0, 1))
    )


def _check_alike(first: str, second: str, a: xr.Dataset, b: xr.Dataset) -> None:
    held_out = [x.predicted.isel(site=0).notnull().values for x in (a, b) if "predicted" in x]
    if a.r.shape != b.r.shape or (len(held_out) == 2 and not np.array_equal(*held_out)):
        raise InputError(
            f"{first!r} and {second!r} were not scored on the same sites and splits, so their "
            "scores cannot be paired."
        )
