import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from rsa_utils.data.simulated_neurons import noisy_trials, simulate_recordings
from rsa_utils.encoding import (
    Regression,
    gram_matrix,
    held_out_splits,
    model_rdm,
    neural_predictivity,
    population_ceiling,
    population_rdm,
    population_similarity,
    rdm_similarity,
)
from rsa_utils.encoding.design import Design
from rsa_utils.errors import InputError
from rsa_utils.models.controls.observers import category_observer


def test_rdms_and_their_similarity_equal_scipys():
    patterns, objects = np.random.default_rng(0).normal(2, size=(30, 12)), np.arange(30) % 7
    means = pd.DataFrame(patterns).groupby(objects).mean()
    recorded, own = pdist(means, "correlation"), pdist(means - means.mean(), "cosine")
    np.testing.assert_allclose(population_rdm(patterns.T, objects), squareform(recorded))
    np.testing.assert_allclose(model_rdm(patterns @ patterns.T, objects), squareform(own))
    similarity = rdm_similarity(squareform(recorded), squareform(own))
    assert similarity == pytest.approx(spearmanr(recorded, own).statistic)


def test_only_the_true_features_generalise_to_new_objects_and_categories():
    recordings, features = simulate_recordings(sites=30, views=8)
    design, means = Design(recordings.labels, repeats=2), recordings.means
    schemes = design.generalisations(Regression())

    def similarity(features, name):
        fitted = neural_predictivity(
            gram_matrix(features), means, schemes[name], Regression("pls")
        ).predicted.values
        return population_similarity(fitted, means, schemes[name], design.conditions).mean()

    objects, categories = (category_observer(recordings.labels[n]) for n in ("object", "category"))
    assert min(similarity(features, name) for name in schemes) > 0.85
    assert similarity(objects, "image") > 0.3 and abs(similarity(objects, "object")) < 0.1
    assert similarity(categories, "object") > 0.3 and abs(similarity(categories, "category")) < 0.1


def test_the_ceiling_is_the_agreement_with_a_second_population():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(200, 30)) @ rng.normal(size=(30, 240))
    first, second = np.split(noisy_trials(signal, 0.7).mean(axis=2), 2)
    splits = held_out_splits(240, 3)
    agreement = rdm_similarity(population_rdm(first), population_rdm(second))
    assert population_ceiling(first, splits).mean() == pytest.approx(agreement, abs=0.06)
    assert abs(population_ceiling(rng.normal(size=(100, 240)), splits).mean()) < 0.08


def test_mean_firing_rates_do_not_make_populations_alike():
    rng = np.random.default_rng(0)
    rates, gains = 100 * rng.random((2, 20, 1))
    recorded, unrelated = rates + gains * rng.normal(size=(2, 20, 200))
    assert abs(population_similarity(unrelated, recorded, held_out_splits(200, 3)).mean()) < 0.05


def test_too_few_sites_are_refused():
    with pytest.raises(InputError, match="at least 8 sites"):
        population_ceiling(np.eye(7, 40), held_out_splits(40))
