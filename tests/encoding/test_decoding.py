import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import LinearSVC

from rsa_utils.encoding import (
    accuracy_by_examples,
    accuracy_by_sites,
    decode,
    gram_matrix,
    held_out_splits,
    population_gram,
    svm_decisions,
)
from rsa_utils.errors import InputError

CLASSES = np.repeat(np.arange(4), 40)
SPLITS = held_out_splits(160, 4, strata=CLASSES)


def clusters(units, separation=0.5):
    rng = np.random.default_rng(0)
    return separation * rng.normal(size=(4, units))[CLASSES] + rng.normal(size=(160, units)) + 3


@pytest.mark.parametrize("units", [5, 400])
@pytest.mark.parametrize("weights", [np.ones(160), np.linspace(0.1, 3, 160)])
def test_decision_values_equal_scikit_learns(units, weights):
    features, test = clusters(units), SPLITS[0]
    values = svm_decisions(gram_matrix(features), CLASSES, ~test, test, cost=2, weights=weights)
    x = (features - features[~test].mean(axis=0)) / np.sqrt(features[~test].var(axis=0).sum())
    for label in range(4):
        own, weight = CLASSES[~test] == label, weights[~test]
        balanced = 60 * weight / np.where(own, weight[own].sum(), weight[~own].sum())
        svm = LinearSVC(C=2, dual=False, tol=1e-10).fit(x[~test], own, sample_weight=balanced)
        np.testing.assert_allclose(values[:, label], svm.decision_function(x[test]), atol=5e-3)


def test_scores_follow_from_the_decision_values():
    labels = np.array(["d", "b", "c", "a"])[CLASSES]
    result = decode(gram_matrix(clusters(10)), labels, SPLITS).isel(split=0)
    values, truth = result.decision[SPLITS[0]], labels[SPLITS[0]]
    assert result.accuracy == np.mean(values.idxmax("label") == truth) > 0.4
    each = [balanced_accuracy_score(truth == name, values.sel(label=name) > 0) for name in "abcd"]
    assert result.balanced_accuracy == pytest.approx(np.mean(each))
    assert result.decision[~SPLITS[0]].isnull().all()


@pytest.mark.parametrize("gram", [gram_matrix(clusters(300, 0)), np.full((160, 160), 0.3)])
def test_noise_and_constant_features_are_at_chance(gram):
    result = decode(gram, CLASSES, SPLITS).mean("split")
    assert result.accuracy == pytest.approx(0.25, abs=0.1)
    assert result.balanced_accuracy == pytest.approx(0.5, abs=0.05)


def test_accuracy_grows_with_sites_and_examples_up_to_that_of_all():
    responses = clusters(64, 0.4).T
    gram = population_gram(responses * np.logspace(0, 4, 64)[:, None])
    whole = decode(gram, CLASSES, SPLITS).accuracy
    for curve in (
        accuracy_by_sites(responses, CLASSES, SPLITS, [1, 16, 64]),
        accuracy_by_examples(gram, CLASSES, SPLITS, [1, 8, 30]),
    ):
        assert (np.diff(curve.mean("split")) > 0.05).all()
        np.testing.assert_allclose(curve[-1], whole)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (CLASSES[1:], "160 images but the labels cover 159"),
        (np.zeros(160), "two different labels"),
        (np.where(SPLITS[0], "rare", "common"), "no training image with the label 'rare'"),
    ],
)
def test_unusable_labels_are_named(labels, message):
    with pytest.raises(InputError, match=message):
        decode(np.eye(160), labels, SPLITS)
