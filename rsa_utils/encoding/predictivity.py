"""Neural predictivity: how well a representation predicts each site on images it was not fit to."""

from functools import partial

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from rsa_utils.encoding.gram import check_gram
from rsa_utils.encoding.regression import RIDGE, Regression
from rsa_utils.encoding.reliability import pearson_rows, split_half_reliability
from rsa_utils.encoding.splits import TEST_FRACTION, check_splits
from rsa_utils.encoding.uncertainty import half_interval, median_error
from rsa_utils.responses import as_trials, response_labels

MIN_TEST_IMAGES = 3
#: Below this median reliability, explained variance is mostly a ratio of two noises.
LOW_RELIABILITY = 0.1


def neural_predictivity(
    gram: np.ndarray,
    responses: ArrayLike,
    splits: np.ndarray,
    regression: Regression = RIDGE,
    *,
    groups: np.ndarray | None = None,
    reliability: np.ndarray | None = None,
    seed: int = 0,
) -> xr.Dataset:
    """Fit every site on each split's training images, and score it on the held-out ones.

    Parameters
    ----------
    gram : (image, image)
    responses : (site, image, trial) padded with NaN, or (site, image)
        The result keeps the labels of a data frame, or of `Recordings.to_xarray()`.
    splits : (split, image), True where held out
    groups : (image,), optional
        Related images, for ridge's choice of penalty.
    reliability : (site,), optional
        Saves computing it again when many models meet the same sites. Otherwise `seed` deals the
        trials into halves.

    Returns
    -------
    Dataset
        ``r`` (split, site), ``reliability`` (site) and ``explained_variance`` (site), which is
        computed from the mean ``r``. Without repeated trials the last two are NaN.
        ``predicted`` (split, site, image) is NaN unless the image was held out.

    Examples
    --------
    >>> from rsa_utils.encoding import gram_matrix, held_out_splits
    >>> features = np.random.default_rng(0).normal(size=(80, 5))
    >>> scores = neural_predictivity(gram_matrix(features), features.T[:2], held_out_splits(80))
    >>> scores.r.mean("split").values.round(4)
    array([1., 1.])
    """
    trials = as_trials(responses)
    check_gram(gram, trials.shape[1], "responses")
    check_splits(splits, len(gram), MIN_TEST_IMAGES)
    means = np.nanmean(trials, axis=2)
    predicted = np.full((len(splits), *means.shape), np.nan)
    r = np.empty(predicted.shape[:2])
    predictions = regression.predict_splits(gram, means, splits, groups)
    for index, (test, prediction) in enumerate(zip(splits, predictions, strict=True)):
        predicted[index][:, test] = prediction
        r[index] = pearson_rows(prediction, means[:, test])
    if reliability is None:
        reliability = split_half_reliability(trials, seed)
    scores = xr.Dataset(
        {"r": (("split", "site"), r), "reliability": ("site", reliability)},
        response_labels(responses),
        {"test_fraction": float(splits.mean())},
    )
    ratio = explained_variance(scores.r.mean("split"), scores.reliability)
    return scores.assign(
        explained_variance=ratio, predicted=(("split", "site", "image"), predicted)
    )


def explained_variance(r: xr.DataArray, reliability: xr.DataArray) -> xr.DataArray:
    """The share of the explainable variance that is explained: ``max(r, 0)² / reliability``.

    A ratio above 1 is returned as it is. A site whose reliability is not above 0 gets NaN.

    >>> r, reliability = xr.DataArray([0.95, -0.3, 0.2]), xr.DataArray([0.8, 0.8, 0.0])
    >>> explained_variance(r, reliability).values.round(3)
    array([1.128, 0.   ,   nan])
    """
    return r.clip(min=0) ** 2 / reliability.where(reliability > 0)


def area_predictivity(
    r: xr.DataArray, reliability: xr.DataArray, test_fraction: float = TEST_FRACTION
) -> xr.Dataset:
    """Medians over sites, with their uncertainty.

    Parameters
    ----------
    r : (..., split, site)
    reliability : (site,)
    test_fraction : the share of the images that a split holds out

    Returns
    -------
    Dataset
        ``r`` and ``explained_variance`` (...), the median ``reliability``, and the counts of
        ``sites`` used and of unreliable ones ``left_out``. Each score has an ``_sd`` over splits,
        and a 95% interval from ``_low`` to ``_high`` that counts both images and sites.
    """
    unreliable = reliability <= 0
    if not unreliable.all():  # Otherwise r is all there is to report.
        r, reliability = r.where(~unreliable), reliability.where(~unreliable)
    area = xr.Dataset(
        {
            "reliability": reliability.median("site"),
            "sites": (~unreliable).sum(),
            "left_out": unreliable.sum(),
        }
    )
    for name, score in (
        ("r", lambda values: values),
        ("explained_variance", partial(explained_variance, reliability=reliability)),
    ):
        by_site, by_split = score(r.mean("split")), score(r).median("site")
        area[name], area[f"{name}_sd"] = by_site.median("site"), split_spread(by_split)
        usable, half = by_site.dropna("site", how="all").transpose(..., "site"), np.array(np.nan)
        if usable.sizes["site"]:
            splits = by_split.transpose(..., "split").values
            half = half_interval(*median_error(usable.values, splits, test_fraction))
        area[f"{name}_low"], area[f"{name}_high"] = area[name] - half, area[name] + half
    return area


def split_spread(scores: xr.DataArray) -> xr.DataArray:
    """Standard deviation over splits, the error bar of this part of the book; NaN for one split."""
    if scores.sizes["split"] == 1:
        return scores.mean("split") * np.nan
    return scores.std("split", ddof=1, skipna=False)


def site_scores(r: xr.DataArray, reliability: xr.DataArray) -> xr.DataArray:
    """What ranks models: explained variance, or `r` if no site has a reliability above 0."""
    return explained_variance(r, reliability) if (reliability > 0).any() else r


def best_layer(r: xr.DataArray, reliability: xr.DataArray) -> int:
    """Position of the layer whose median site is best predicted, from `r` (layer, split, site)."""
    return int(site_scores(r.mean("split"), reliability).median("site").fillna(0).values.argmax())
