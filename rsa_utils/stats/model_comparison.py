"""Is one model better than another, than nothing, or than a control? Does it reach the ceiling?"""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
import xarray as xr
from scipy.optimize import brentq
from scipy.special import stdtrit

from rsa_utils.errors import InputError
from rsa_utils.rsa.reweighting import WHOLE
from rsa_utils.stats.bootstrap import holm

COLUMNS = ["test", "variant", "first", "second", "difference", "low", "high", "p"]
# The sign of the difference that each test looks for. 0 is either.
DIRECTIONS = {"models": 0, "zero": 1, "ceiling": -1, "control": 1}
SMALLEST_TAIL = 1e-10

type Contrast = tuple[str, str, str, xr.DataArray]  # test, first, second, resampled differences


def compare_models(results: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """Test whole models that met the same resamples, as those of `reweight_models` did.

    A difference's bootstrap variance is split into the subjects' part and the stimuli's, and each
    gets a t distribution with its own degrees of freedom. So the tests hold with few subjects.

    Returns
    -------
    A row for each test of a `variant`: "raw", and "fitted" where a model has components.
    test : "models" (two-sided), "zero" (is it above?), "ceiling" (is it below the lower bound?),
        or "control" (does the joint model beat one of its parts?)
    first, second, difference : the mean of `first - second` over resamples. Against the ceiling,
        which resampling shifts, it is the difference of the two estimates, if there are such.
    low, high : its 95% interval, uncorrected
    p : Holm-corrected over each kind of test, and no less than 1 / (resamples + 1)
    """
    reference = _check_alike(results)
    rows = []
    for variant in ("raw", "fitted"):
        for test, first, second, values in _contrasts(results, variant):
            mean, parts = float(values.mean()), variance_parts(values, reference)
            half, tail = _half_width(0.025, *parts), _tail(abs(mean), *parts)
            direction = DIRECTIONS[test]
            p = 2 * tail if not direction else tail if direction * mean > 0 else 1 - tail
            rows.append((test, variant, first, second, mean, mean - half, mean + half, p))
    table = pd.DataFrame(rows, columns=COLUMNS)
    corrected = table.groupby("test")["p"].transform(holm)
    return table.assign(p=corrected.clip(lower=1 / (reference.sizes["bootstrap"] + 1)))


def variance_parts(values: xr.DataArray, result: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The variance of `values` (bootstrap) from subjects and from stimuli, and their degrees.

    The subjects' part is what a regression on their `share` of each score explains, and the rest is
    put down to the stimuli. With few subjects the shares vary too little, so that part is scaled to
    the variance of a mean of n.
    """
    scores, shares = values.values.astype(float), result.share.values
    (count, subjects), stimuli = shares.shape, result.attrs["stimuli"]
    total = scores.var(ddof=1) if count > 1 else np.nan
    of_subjects, rest = 0.0, total
    if spread := subjects * ((shares - 1 / subjects) ** 2).sum(axis=1).mean():
        weights, _, rank, _ = np.linalg.lstsq(shares, scores)
        # With too few resamples to tell the parts apart, all of it is taken to be the subjects'.
        rest = ((scores - shares @ weights) ** 2).sum() / (count - rank) if count > 2 * rank else 0
        of_subjects, rest = np.maximum(total - rest, 0) / spread, min(rest, total)
    parts = np.array([of_subjects, rest * stimuli / (stimuli - 1)])
    return parts, np.array([subjects - 1, stimuli - 1])


def _half_width(tail: float, parts: np.ndarray, degrees: np.ndarray) -> float:
    """Banerjee's interval: each part of the variance gets the t of its own degrees of freedom."""
    return float(np.sqrt(parts @ stdtrit(degrees, tail) ** 2))


def _tail(difference: float, parts: np.ndarray, degrees: np.ndarray) -> float:
    """The tail whose interval just reaches zero."""
    if np.isnan(parts).any() or not difference:
        return np.nan if difference else 0.5
    if _half_width(SMALLEST_TAIL, parts, degrees) <= difference:
        return SMALLEST_TAIL
    return float(
        brentq(lambda tail: _half_width(tail, parts, degrees) - difference, SMALLEST_TAIL, 0.5)
    )


def best_variant(result: xr.Dataset, wanted: str = "fitted") -> str:
    """The variant that stands for a model: without components, it can only be raw."""
    return wanted if wanted in result.variant else "raw"


def _contrasts(results: Mapping[str, xr.Dataset], variant: str) -> Iterator[Contrast]:
    wholes = {
        name: result.sel(layer=WHOLE, variant=best_variant(result, variant), drop=True)
        for name, result in results.items()
    }
    own = [name for name, result in results.items() if variant in result.variant]
    for first, second in combinations(wholes, 2):
        if first in own or second in own:
            yield "models", first, second, wholes[first].score - wholes[second].score
    for name in own:
        whole = wholes[name].sel(bound="lower", drop=True)
        yield "zero", name, "zero", whole.score
        gap = whole.score - whole.ceiling
        if "estimate" in whole:
            gap += whole.estimate - whole.ceiling_estimate - gap.mean()
        yield "ceiling", name, "lower ceiling", gap
        if "joint" in whole:
            both, alone, control = (whole.joint.sel(part=part) for part in whole.part)
            joined = f"{name} + {whole.attrs['control']}"
            yield "control", joined, whole.attrs["control"], both - control
            yield "control", joined, name, both - alone


def _check_alike(results: Mapping[str, xr.Dataset]) -> xr.Dataset:
    if not results:
        raise InputError("There are no results to compare.")
    (name, first), *_ = results.items()
    for other, result in results.items():
        same = result.ceiling.shape == first.ceiling.shape
        if not (same and np.allclose(result.ceiling, first.ceiling, rtol=0, atol=1e-9)):
            raise InputError(
                f"{name!r} and {other!r} were not scored on the same subjects and resamples, by "
                "the same measure. Score them together with reweight_models."
            )
    return first
