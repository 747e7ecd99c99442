from itertools import combinations

import numpy as np
import pandas as pd
import pingouin
import pytest
import xarray as xr
from scipy.stats import ttest_1samp, wilcoxon

import rsa_utils as rsa
from rsa_utils.data.simulated_neurons import noisy_trials
from rsa_utils.stats.paired import (
    compare_encoding_models,
    compare_over_sites,
    compare_over_splits,
    split_interval,
)

SCORES = pd.DataFrame(np.random.default_rng(0).normal(np.arange(6) / 2, size=(20, 6)))


def two_models(seed, blurs):
    """Sites that share three dimensions of tuning, which each model sees through its own noise."""
    rng = np.random.default_rng(seed)
    latent, splits = rng.normal(size=(100, 3)), rsa.held_out_splits(100, 10, seed)
    responses = noisy_trials(rng.normal(size=(50, 3)) @ latent.T, 0.7, seed=seed).mean(axis=2)
    grams = (rsa.gram_matrix(latent + blur * rng.normal(size=(100, 3))) for blur in blurs)
    return dict(enumerate(rsa.neural_predictivity(gram, responses, splits) for gram in grams))


def test_shared_tuning_fools_a_test_over_sites_but_not_the_default():
    runs = [two_models(seed, (1, 1)) for seed in range(60)]
    over_sites = [wilcoxon(*(x.r.mean("split") for x in run.values())).pvalue for run in runs]
    assert np.mean(np.less(over_sites, 0.05)) > 0.3
    assert np.mean([compare_encoding_models(run).p[0] < 0.05 for run in runs]) <= 0.07
    with pytest.raises(rsa.InputError, match="compare_encoding_models"):
        compare_over_sites(SCORES, [(0, 1)])


def test_a_better_model_is_found():
    (row,) = compare_encoding_models(two_models(0, (0.5, 1))).itertuples()
    assert 0 < row.low < row.difference < row.high and row.p < 0.01


def test_sites_that_disagree_count_even_if_the_splits_agree():
    r = np.tile(np.random.default_rng(0).normal(size=4000), (5, 1))
    models = {
        name: xr.Dataset({"r": (("split", "site"), x), "reliability": ("site", r[0] * np.nan)})
        for name, x in (("a", r), ("b", 0 * r))
    }
    (row,) = compare_encoding_models(models).itertuples()
    assert row.high - row.difference == pytest.approx(1.96 * np.sqrt(np.pi / 2 / 4000), rel=0.25)


def test_models_must_share_their_splits():
    with pytest.raises(rsa.InputError, match="same sites and splits"):
        compare_encoding_models({"a": two_models(0, [1])[0], "b": two_models(1, [1])[0]})


def test_many_pairs_are_corrected_as_pingouin_does():
    pairs = list(combinations(SCORES, 2))
    p = [compare_over_splits(SCORES, [pair], 0.25)["p"][0] for pair in pairs]
    expected = pingouin.multicomp(p, method="holm")[1]
    np.testing.assert_allclose(compare_over_splits(SCORES, pairs, 0.25)["p"], expected)
    assert compare_over_splits(SCORES, [], 0.25).empty


def test_equal_scores_give_a_p_of_one_and_one_split_gives_none():
    assert compare_over_splits(SCORES, [(0, 0)], 0.25)["p"][0] == 1
    assert compare_over_splits(SCORES[:1], [(0, 1)], 0.25)["p"].isna().all()


def test_overlapping_splits_fool_the_plain_t_test_but_not_the_corrected_one():
    rng = np.random.default_rng(0)
    # Two equally good models: each image favours one of them at random.
    advantage, held_out = rng.normal(size=(200, 1, 80)), rng.random((200, 30, 80)).argsort() < 20
    differences = (advantage * held_out).sum(axis=2) / 20
    tables = [pd.DataFrame({"a": row, "b": 0.0}) for row in differences]
    corrected = [compare_over_splits(table, [("a", "b")], 0.25)["p"][0] for table in tables]
    assert np.mean(ttest_1samp(differences, 0, axis=1).pvalue < 0.05) > 0.35
    assert 0.01 < np.mean(np.array(corrected) < 0.05) < 0.11


def test_an_interval_over_splits_is_the_t_interval_with_the_overlap_added():
    scores = xr.DataArray(SCORES, dims=["split", "model"])
    plain = ttest_1samp(SCORES, 0).confidence_interval(0.99)
    found = split_interval(scores, test_fraction=0.5, level=0.99)
    np.testing.assert_allclose(found.high - found.low, (plain.high - plain.low) * np.sqrt(1 + 20))
    np.testing.assert_allclose(found.estimate, SCORES.mean())


def test_intervals_that_hold_together_share_the_error_rate():
    scores = xr.DataArray(SCORES, dims=["split", "model"])
    expected = split_interval(scores, level=1 - 0.05 / 6)
    pd.testing.assert_frame_equal(split_interval(scores, together=True), expected)
    assert split_interval(scores[:, :0], together=True).empty


def test_a_difference_of_medians_holds_its_error_rate_and_finds_a_better_model():
    draws = xr.DataArray(
        np.random.default_rng(0).integers(50, size=(200, 50)), dims=["bootstrap", "draw"]
    )

    def difference(run):
        first, second = (
            xr.Dataset(
                {
                    "estimate": fit.r.mean("split").median("site"),
                    "by_split": fit.r.median("site"),
                    "resampled": fit.r.mean("split").isel(site=draws).median("draw"),
                },
                {"sites": 50},
            )
            for fit in run.values()
        )
        return split_interval(first - second).iloc[0]

    found = pd.DataFrame([difference(two_models(seed, (1, 1))) for seed in range(60)])
    assert np.mean((found.low > 0) | (found.high < 0)) <= 0.07
    assert difference(two_models(0, (0.5, 1))).low > 0
