"""Summaries and tests of scores that have a `bootstrap` dimension."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtri, stdtrit

ALPHA = 0.05


def summarise(scores: xr.DataArray) -> xr.Dataset:
    """The bootstrap distribution's `mean`, `sd` and central 95% interval (`low`, `high`)."""
    low, high = scores.quantile([0.025, 0.975], "bootstrap", skipna=False).drop_vars("quantile")
    mean = scores.mean("bootstrap", skipna=False)
    sd = np.sqrt(
        ((scores - mean) ** 2).sum("bootstrap", skipna=False)
        / max(scores.sizes["bootstrap"] - 1, 1)
    )
    return xr.Dataset({"mean": mean, "sd": sd, "low": low, "high": high})


def interval(draws: xr.DataArray, over: str | None = None, level: float = 0.95) -> pd.DataFrame:
    """The mean of bootstrap draws with its percentile interval, in the form that claims take.

    Parameters
    ----------
    draws : (bootstrap, ...)
    over : a dimension that is itself a sample, such as networks. The estimate is the mean over it.
        The half-width of that mean's t interval is added in quadrature to each side of the
        bootstrap's, or stands alone if `draws` has no `bootstrap`. With a sample of one it is NaN.

    Returns
    -------
    `estimate`, `low` and `high`, with a row for each entry of the other dimensions.

    >>> interval(xr.DataArray([[1.0, 2, 3]], dims=["bootstrap", "network"]), "network").round(2)
       estimate   low  high
    0       2.0 -0.48  4.48
    """
    draws = draws.reset_coords(drop=True)
    draws = draws if "bootstrap" in draws.dims else draws.expand_dims("bootstrap")
    tail, sampling = (1 - level) / 2, xr.DataArray(0.0)
    if over:
        each, count = draws.mean("bootstrap", skipna=False), draws.sizes[over]
        error = each.std(over, skipna=False) / np.sqrt(max(count - 1, 1))
        draws, sampling = draws.mean(over, skipna=False), stdtrit(count - 1, 1 - tail) * error
    mean = draws.mean("bootstrap", skipna=False)
    ends = draws.quantile([tail, 1 - tail], "bootstrap", skipna=False).drop_vars("quantile")
    below, above = np.hypot(ends - mean, sampling)
    return interval_table(mean, mean - below, mean + above)


def interval_table(estimate: xr.DataArray, low: xr.DataArray, high: xr.DataArray) -> pd.DataFrame:
    """The form that claims take: these three columns, and a row for each entry."""
    found = xr.Dataset({"estimate": estimate, "low": low, "high": high}).reset_coords(drop=True)
    return found.to_dataframe() if found.dims else pd.DataFrame([found.to_pandas()])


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


def p_greater(first: xr.DataArray, second: xr.DataArray | float = 0.0) -> xr.DataArray:
    """The one-tailed p-value for `first > second`: (k + 1) / (n + 1) if k of n resamples deny it.

    Both must come from the same resamples. The ones keep a finite sample from giving p = 0.

    >>> float(p_greater(xr.DataArray([0.3, 0.1, 0.2, -0.1], dims="bootstrap")))
    0.4
    """
    difference = first - second
    against = (difference <= 0).where(difference.notnull()).sum("bootstrap", skipna=False)
    return (against + 1) / (difference.sizes["bootstrap"] + 1)


def holm(p: pd.Series) -> pd.Series:
    """Holm's correction: the smallest p of n is multiplied by n, the next by n - 1, and so on."""
    ascending = p.astype(float).sort_values()
    return (ascending * np.arange(len(p), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def corrected_variance(
    both: xr.DataArray, subjects: xr.DataArray, stimuli: xr.DataArray, sizes: tuple[int, int]
) -> xr.DataArray:
    """The variance of a score, without counting measurement noise thrice (Schütt et al. 2023).

    The arguments are scores from resampling both factors, subjects alone and stimuli alone, and
    the numbers of subjects and stimuli. With a = n / (n - 1) for each factor, the estimate is

        a_sub v_sub + a_stim v_stim - a_sub a_stim (v_both - v_sub - v_stim),

    kept at or above either single-factor variance, and at or below `v_both`.
    """
    v_both, v_subjects, v_stimuli = (s.var("bootstrap", ddof=1) for s in (both, subjects, stimuli))
    a_subjects, a_stimuli = (size / (size - 1) for size in sizes)
    noise = a_subjects * a_stimuli * (v_both - v_subjects - v_stimuli)
    estimate = a_subjects * v_subjects + a_stimuli * v_stimuli - noise
    return estimate.clip(a_subjects * v_subjects).clip(a_stimuli * v_stimuli).clip(max=v_both)


def has_signal(ceiling: xr.DataArray) -> bool:
    """Whether subjects are shown to agree: the lower ceiling's 95% interval lies above zero."""
    return bool(summarise(ceiling.sel(bound="lower")).low > 0)


def explainable_share(scores: xr.DataArray, ceiling: xr.DataArray) -> xr.DataArray:
    """The share of explainable rank variance: the mean score squared, over the mean squared bound.

    A negative score explains nothing. Without `has_signal` the divisor may be zero, and the
    share is NaN.
    """
    explainable = (ceiling.mean("bootstrap") ** 2).mean("bound") if has_signal(ceiling) else np.nan
    return scores.mean("bootstrap").clip(min=0) ** 2 / explainable
