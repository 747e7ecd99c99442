from itertools import combinations, product

import numpy as np
import pytest
import xarray as xr
from rsatoolbox.util.inference_util import _dual_bootstrap
from scipy import stats

from rsa_utils.errors import InputError
from rsa_utils.stats import bootstrap
from rsa_utils.stats.bootstrap import bonferroni
from rsa_utils.stats.equivalence import equivalence_margin, pairwise_equivalence
from rsa_utils.stats.factorial import compare_spread, two_way_anova
from rsa_utils.stats.robust import skipped_correlation


def draws(values):
    return xr.DataArray(values, dims=["bootstrap", "model"][: np.ndim(values)])


def test_summary_and_p_value_match_the_normal_distribution():
    sample = draws(stats.norm.ppf(np.linspace(0, 1, 20_002)[1:-1], loc=1, scale=2))
    summary = bootstrap.summarise(sample).to_dataarray().values
    np.testing.assert_allclose(summary, [1, 2, *stats.norm.interval(0.95, 1, 2)], atol=0.01)
    assert bootstrap.p_greater(sample) == pytest.approx(stats.norm.cdf(-0.5), abs=1e-3)
    assert bootstrap.p_greater(sample, sample) == 1
    assert bootstrap.p_greater(draws(np.ones(20))) == 1 / 21


def test_widened_intervals_are_those_of_a_normal_at_the_divided_level():
    standard = stats.norm.ppf(np.linspace(0, 1, 20_002)[1:-1])
    means, sds = np.arange(10), np.linspace(1, 2, 10)
    found = bonferroni(bootstrap.interval(draws(means + standard[:, None] * sds)))
    expected = stats.norm.interval(1 - 0.05 / 10, means, sds)
    np.testing.assert_allclose(found[["low", "high"]].T, expected, atol=0.01)


def test_corrected_variance_equals_rsatoolbox():
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(3, 500, 200)) * rng.uniform(0.5, 2, size=(3, 1, 200))
    found = bootstrap.corrected_variance(*map(draws, samples), sizes=(15, 92))
    np.testing.assert_allclose(found, _dual_bootstrap(samples.var(axis=1, ddof=1), 15, 92))


def test_explainable_share_by_hand():
    ceiling = xr.DataArray([[0.3, 0.5]] * 2, {"bootstrap": [0, 1], "bound": ["lower", "upper"]})
    share = bootstrap.explainable_share(draws([[0.1, -0.3], [0.3, -0.1]]), ceiling)
    np.testing.assert_allclose(share, [0.04 / 0.17, 0])


@pytest.mark.parametrize("seed", range(3))
def test_both_anovas_equal_their_contrasts(seed):
    cells = np.random.default_rng(seed).normal([[0, 0.5], [0.3, 1.5]], size=(9, 2, 2))
    values = xr.DataArray(cells, dims=["model", "a", "b"])
    signs = np.array([[[-1, -1], [1, 1]], [[-1, 1], [-1, 1]], [[1, -1], [-1, 1]]])
    contrasts = np.einsum("mab,eab->me", cells, signs)
    repeated = two_way_anova(values, "model", repeated=True)
    np.testing.assert_allclose(repeated.p, stats.ttest_1samp(contrasts, 0).pvalue)
    independent = two_way_anova(values, "model")
    f = 9 * contrasts.mean(axis=0) ** 2 / 4 / cells.var(axis=0, ddof=1).mean()
    np.testing.assert_allclose(independent[["F", "p"]].T, [f, stats.f.sf(f, 1, 32)])
    assert (independent.df2.tolist(), repeated.df2.tolist()) == ([32] * 3, [8] * 3)


def test_spread_test_equals_enumeration_and_ignores_a_shift():
    rng = np.random.default_rng(1)
    wide, narrow = rng.normal(size=7), rng.normal(scale=0.3, size=7)
    centred = np.array([wide - wide.mean(), narrow - narrow.mean()])

    def gaps(values):
        return np.array([abs(a - b) for a, b in combinations(values, 2)])

    def statistic(swap):
        first, second = np.where(swap, centred[::-1], centred)
        return gaps(first).mean() - gaps(second).mean()

    null = np.array([statistic(swap) for swap in product([False, True], repeat=7)])
    d = stats.ttest_ind(gaps(wide), gaps(narrow)).statistic * np.sqrt(2 / 21)
    assert compare_spread(wide, narrow + 5) == pytest.approx((d, np.mean(null >= null[0])))


def test_equivalence_follows_planted_differences():
    noise = np.random.default_rng(0).normal(scale=0.01, size=(100_000, 4))
    scores = draws(noise + np.array([0, 0.01, 0.075, 0.3]) + 0.2).assign_coords(model=list("abcd"))
    table = pairwise_equivalence(scores, 0.1).set_index(["first", "second"])
    assert table.loc["a"].equivalent.tolist() == [True, False, False]
    assert table.loc["a"].outside.tolist() == [False, False, True]
    expected = 6 * stats.norm.sf(0.1, 0.075, 0.01 * np.sqrt(2))
    assert table.p["a", "c"] == pytest.approx(expected, rel=0.05)
    assert set(pairwise_equivalence(draws(noise), 0.1).verdict) == {"inconclusive"}
    assert equivalence_margin(draws(noise[:, 0] + 0.4)) == pytest.approx(0.0196, rel=0.02)


def test_skipped_correlation_equals_the_matlab_toolbox():
    x, y = np.random.RandomState(123).multivariate_normal([4, 6], [(1, 0.6), (0.6, 1)], 30).T
    x[3], y[5] = 7, 2.6
    pearson = skipped_correlation(x, y, bootstraps=20_000)
    assert np.flatnonzero(pearson.outliers).tolist() == [3, 5]
    assert pearson.r == pytest.approx(0.5254, abs=5e-5)
    assert skipped_correlation(x, y, "spearman").r == pytest.approx(0.5123, abs=5e-5)
    method = stats.BootstrapMethod(20_000, method="percentile", rng=1)
    kept = ~pearson.outliers
    interval = stats.pearsonr(x[kept], y[kept]).confidence_interval(method=method)
    assert (pearson.low, pearson.high) == pytest.approx(interval, abs=0.015)


def test_skipped_correlation_copes_with_ties_and_refuses_too_few_points():
    assert skipped_correlation(range(10), range(0, 20, 2)).r == pytest.approx(1)
    with pytest.raises(InputError, match="at least 10"):
        skipped_correlation(range(9), range(9))
