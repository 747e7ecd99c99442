import numpy as np
import pytest
import xarray as xr
from scipy.stats import pearsonr

from rsa_utils.data.simulated_neurons import noisy_trials, simulate_recordings
from rsa_utils.encoding import (
    Regression,
    area_predictivity,
    gram_matrix,
    held_out_splits,
    neural_predictivity,
    split_half_reliability,
)
from rsa_utils.errors import InputError

RNG = np.random.default_rng


@pytest.mark.parametrize("ceiling", [0.3, 0.8])
@pytest.mark.parametrize("counts", [[10], [3], [2, 9], [1, 2, 5, 12]])
def test_reliability_recovers_the_ceiling_with_uneven_trials(ceiling, counts):
    trials = noisy_trials(RNG(0).normal(size=(40, 1000)), ceiling, np.resize(counts, 1000))
    assert split_half_reliability(trials).mean() == pytest.approx(ceiling, abs=0.015)


def test_two_trials_give_the_textbook_formula():
    trials = noisy_trials(RNG(0).normal(size=(1, 2000)), 0.7, trials=2)
    r = pearsonr(*trials[0].T).statistic
    assert split_half_reliability(trials)[0] == pytest.approx(2 * r / (1 + r), abs=0.002)


def test_a_sites_reliability_ignores_the_other_sites_missing_trials():
    trials = noisy_trials(RNG(0).normal(size=(3, 50)), 0.7, trials=6)
    trials[1, ::2, 2:] = trials[2, :, 1:] = np.nan
    alone = [split_half_reliability(site[None])[0] for site in trials]
    np.testing.assert_array_equal(split_half_reliability(trials), alone)
    assert np.isnan(alone).tolist() == [False, False, True]


@pytest.mark.parametrize("method", ["pls", "ridge"])
@pytest.mark.parametrize("ceiling", [0.5, 0.9])
def test_the_true_model_reaches_the_ceiling_and_shuffled_images_do_not(method, ceiling):
    recordings, features = simulate_recordings(sites=20, ceiling=ceiling)

    def score(features):
        splits, regression = held_out_splits(640, 4), Regression(method)
        scores = neural_predictivity(
            gram_matrix(features), recordings.responses, splits, regression
        )
        return area_predictivity(scores.r, scores.reliability)

    true, shuffled = score(features), score(RNG(0).permutation(features))
    assert true.reliability == pytest.approx(ceiling, abs=0.02)
    assert true.explained_variance == pytest.approx(1, abs=0.08)
    assert abs(shuffled.r) < 0.07 and shuffled.explained_variance < 0.01


def test_twins_leak_unless_they_are_grouped():
    rng = RNG(0)
    features = np.tile(rng.normal(size=(100, 500)), (2, 1)) + 0.1 * rng.normal(size=(200, 500))
    gram, responses = gram_matrix(features), np.tile(rng.normal(size=(20, 100)), 2)
    apart, together = (held_out_splits(200, 3, groups=g) for g in (None, np.arange(200) % 100))
    assert neural_predictivity(gram, responses, apart).r.mean() > 0.7
    assert abs(neural_predictivity(gram, responses, together).r.mean()) < 0.1


def test_unreliable_sites_are_left_out_and_counted_and_a_ratio_may_pass_one():
    r = xr.DataArray([[0.94, 0.5, 0.5], [0.96, 0.5, 0.5]], dims=("split", "site"))
    area = area_predictivity(r, xr.DataArray([0.8, 0.0, -0.2], dims="site"))
    assert area.explained_variance == pytest.approx(0.95**2 / 0.8)
    assert area.explained_variance_sd == pytest.approx(np.std([0.94**2, 0.96**2], ddof=1) / 0.8)
    assert (area.sites, area.left_out) == (1, 2)


def test_without_trials_there_is_an_r_and_no_ratio():
    recordings, features = simulate_recordings(sites=3, views=2)
    scores = neural_predictivity(gram_matrix(features), recordings.means, held_out_splits(128, 2))
    area = area_predictivity(scores.r, scores.reliability)
    assert area.r > 0.7 and np.isnan(area.explained_variance) and area.left_out == 0


@pytest.mark.parametrize(
    ("where", "value", "message"),
    [
        (np.s_[2], 0.1, "Site 2 .*is constant"),
        (np.s_[1, 7], np.nan, "Site 1 .*no response to image 7"),
        (np.s_[0, 3, 1], np.inf, "Site 0 .*infinite response to image 3"),
    ],
)
def test_a_bad_site_is_named(where, value, message):
    responses = RNG(0).normal(size=(3, 60, 3))
    responses[where] = value
    with pytest.raises(InputError, match=message):
        neural_predictivity(np.eye(60), responses, held_out_splits(60))


def test_counts_that_disagree_are_named():
    responses = RNG(0).normal(size=(3, 60))
    with pytest.raises(InputError, match="features cover 59 images but the responses cover 60"):
        neural_predictivity(np.eye(59), responses, held_out_splits(60))
    with pytest.raises(InputError, match="Pass gram_matrix"):
        neural_predictivity(np.ones((60, 9)), responses, held_out_splits(60))
    with pytest.raises(InputError, match="boolean array"):
        neural_predictivity(np.eye(60), responses, np.arange(60)[None])
