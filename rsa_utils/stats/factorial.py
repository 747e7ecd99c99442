"""Tests in which each network is one observation of each condition."""

from itertools import combinations

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import permutation_test

from rsa_utils.errors import InputError


def two_way_anova(values: xr.DataArray, unit: str, repeated: bool = False) -> pd.DataFrame:
    """`F`, its degrees of freedom and `p` for both factors of `values` and their interaction.

    The factors are the two dimensions other than `unit`. With `repeated`, each unit is compared
    with itself across conditions; without, all values count as independent.
    """
    import pingouin  # takes seconds

    factors = [str(name) for name in values.dims if name != unit]
    if len(factors) != 2 or min(values.shape) < 2 or values.isnull().any():
        raise InputError("A two-way ANOVA needs two factors, two or more units, and no gaps.")
    table = values.reset_coords(drop=True).to_dataframe("value").reset_index()
    if repeated:
        result = pingouin.rm_anova(table, "value", factors, unit)
        df1, df2 = result.ddof1, result.ddof2
    else:
        result = pingouin.anova(table, "value", factors)
        df1, df2 = result.DF, result.DF.iloc[-1]
    effects = pd.DataFrame({"F": result.F, "df1": df1, "df2": df2, "p": result.p_unc}).head(3)
    names = pd.Index([*factors, "interaction"], name="effect")
    return effects.astype({"df1": int, "df2": int}).set_axis(names)


def compare_spread(first: np.ndarray, second: np.ndarray, seed: int = 0) -> tuple[float, float]:
    """Cohen's d and the one-tailed p for "units differ more in `first` than in `second`".

    The statistic is the mean absolute difference over pairs of units. Pairs share units, so they
    are not shuffled: each unit's two values are swapped instead, after removing each condition's
    mean, since a shift between conditions would otherwise pass for spread. Up to 13 units, every
    swap is tried, and p cannot be below `2 ** -units`.
    """
    if len(first) < 3:
        raise InputError("Comparing the spread of two conditions needs at least 3 units.")
    left, right = np.transpose(list(combinations(range(len(first)), 2)))

    def gaps(values: np.ndarray) -> np.ndarray:
        return np.abs(values[..., left] - values[..., right])

    test = permutation_test(
        (first - first.mean(), second - second.mean()),
        lambda a, b, axis: gaps(a).mean(axis) - gaps(b).mean(axis),
        permutation_type="samples",
        alternative="greater",
        rng=seed,
    )
    pooled_sd = np.sqrt((gaps(first).var(ddof=1) + gaps(second).var(ddof=1)) / 2)
    return float(test.statistic / pooled_sd), float(test.pvalue)
