"""The rules behind every verdict, and the intervals that they judge."""

import numpy as np
import pytest
import xarray as xr
from scipy import stats

from rsa_utils import interval
from rsa_utils.stats.verdicts import combine, judge_alike, judge_effect, judge_value

R, D, U = "replicates", "differs", "inconclusive"


@pytest.mark.parametrize(
    ("low", "high", "size", "verdict"),
    [
        (0.01, 0.2, None, R),
        (0.01, 0.2, 0.9, R),
        (-0.01, 0.4, None, U),  # p = 0.06 in the published direction
        (0, 0.4, None, U),
        (-0.3, 0, None, U),
        (-0.3, -0.01, None, D),
        (-0.1, 0.2, 0.5, D),
        (-0.1, 0.6, 0.5, U),
    ],
)
def test_an_effect_in_either_direction(low, high, size, verdict):
    assert judge_effect(low, high, 1, size) == verdict
    assert judge_effect(-high, -low, -1, size and -size) == verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-0.1, 0.1, R), (0.05, 0.1, R), (-0.99, 0.97, U), (-0.1, 0.2, U), (0.05, 0.3, D), (0.4, 1, D)],
)
def test_no_effect(low, high, verdict):
    assert judge_alike(low, high, 0.2) == judge_alike(-high, -low, 0.2) == verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.5, 0.75, R), (0.9, 0.97, D), (0.1, 0.4, D), (0.7, 0.97, U), (0.1, 0.9, U)],
)
def test_a_range(low, high, verdict):
    assert judge_value(low, high, 0.5, 0.75) == verdict


def test_parts():
    assert [combine(parts, "all") for parts in ([R, R], [R, U], [R, U, D])] == [R, U, D]
    assert [combine(parts, "any") for parts in ([D, D], [D, U], [R, U, D])] == [D, U, R]
    assert combine([], "all") == combine([], "any") == "not testable on this data"


def test_less_certainty_never_decides_a_claim():
    rng = np.random.default_rng(0)
    rules = [
        lambda *ends: judge_effect(*ends, 1),
        lambda *ends: judge_value(*ends, -0.5, 0.5),
    ]
    for wide_low, low, high, wide_high in np.sort(rng.normal(size=(500, 4))):
        for rule in rules:
            assert rule(wide_low, wide_high) in (rule(low, high), U)


def test_an_interval_is_numpys_percentiles_or_scipys_t():
    values = np.random.default_rng(0).normal(size=(200, 6))
    draws = xr.DataArray(values, dims=["bootstrap", "network"])
    ends = interval(draws, level=0.9)[["low", "high"]]
    np.testing.assert_allclose(ends, np.quantile(values, [0.05, 0.95], axis=0).T)
    ends = interval(draws[0], "network")[["low", "high"]]
    np.testing.assert_allclose(ends, [stats.ttest_1samp(values[0], 0).confidence_interval()])
    assert interval(draws[:, :1], "network")[["low", "high"]].isna().all(axis=None)


def test_an_interval_over_networks_covers_a_planted_mean():
    rng = np.random.default_rng(0)
    subjects = rng.normal(size=(1000, 1, 1)) + rng.normal(size=(1000, 200, 1))
    draws = xr.DataArray(
        subjects + 2 * rng.normal(size=(1000, 1, 6)), dims=["experiment", "bootstrap", "network"]
    )

    def coverage(found):
        return ((found.low < 0) & (found.high > 0)).mean()

    assert 0.93 < coverage(interval(draws, "network")) < 0.98
    assert coverage(interval(draws.mean("network"))) < 0.9
