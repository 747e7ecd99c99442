import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from rsa_utils import fit_read_out, neural_predictivity
from rsa_utils.encoding import Regression, gram_matrix, held_out_splits
from rsa_utils.encoding.regression import PENALTIES
from rsa_utils.errors import InputError


def problem(images, units, seed=0):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(images, units)) * np.logspace(0, -1, units) + 5
    noise = rng.normal(size=(4, images)) * [[0.1], [1], [3], [10]]
    return features, rng.normal(size=(4, units)) @ features.T + noise, held_out_splits(images)[0]


@pytest.mark.parametrize(("images", "units"), [(200, 30), (200, 60), (120, 5000), (40, 100)])
def test_pls_equals_scikit_learn_fitted_per_site(images, units):
    features, responses, test = problem(images, units)
    expected = [
        PLSRegression(25, scale=False).fit(features[~test], site[~test]).predict(features[test])
        for site in responses
    ]
    for gram in (gram_matrix(features), features @ features.T):
        np.testing.assert_allclose(
            Regression("pls").predict(gram, responses, test), expected, atol=1e-6
        )


@pytest.mark.parametrize("units", [1, 3, 12])
def test_pls_with_fewer_units_than_components_is_least_squares(units):
    features, responses, test = problem(100, units)
    expected = LinearRegression().fit(features[~test], responses.T[~test]).predict(features[test])
    predicted = Regression("pls").predict(gram_matrix(features), responses, test)
    np.testing.assert_allclose(predicted, expected.T, atol=1e-6)


@pytest.mark.parametrize("units", [1, 8, 20, 24, 25])
def test_pls_stays_stable_after_it_has_converged(units):
    rng = np.random.default_rng(units)
    features, test = rng.normal(size=(320, units)), held_out_splits(320)[0]
    responses = rng.normal(size=(200, units)) @ features.T + rng.normal(size=(200, 320))
    expected = LinearRegression().fit(features[~test], responses.T[~test]).predict(features[test])
    predicted = Regression("pls").predict(gram_matrix(features), responses, test)
    np.testing.assert_allclose(predicted, expected.T, atol=1e-6)


@pytest.mark.parametrize("groups", [np.arange(24), np.arange(24) % 10])
def test_ridge_equals_a_search_that_leaves_out_each_group(groups):
    features, responses, test = problem(24, 10)
    x, y = features[~test], responses.T[~test]
    penalties = PENALTIES * features.var(axis=0).sum()
    folds = list(LeaveOneGroupOut().split(x, groups=groups[~test]))
    errors = [((cross_val_predict(Ridge(p), x, y, cv=folds) - y) ** 2).sum(0) for p in penalties]
    chosen = penalties[np.argmin(errors, axis=0)]
    assert len(set(chosen)) > 1
    predicted = Regression("ridge").predict(gram_matrix(features), responses, test, groups)
    np.testing.assert_allclose(predicted, Ridge(chosen).fit(x, y).predict(features[test]).T)


@pytest.mark.parametrize("method", ["pls", "ridge"])
def test_held_out_responses_and_units_of_measurement_change_nothing(method):
    features, responses, test = problem(80, 50)
    before = Regression(method).predict(gram_matrix(features), responses, test)
    responses[:, test] = 0
    after = Regression(method).predict(gram_matrix(features * 1e-9), responses, test)
    np.testing.assert_allclose(after, before, atol=1e-6)


@pytest.mark.parametrize("method", ["pls", "ridge"])
def test_constant_features_predict_the_training_mean(method):
    _, responses, test = problem(60, 2)
    predicted = Regression(method).predict(np.full((60, 60), 0.1), responses, test)
    np.testing.assert_allclose(predicted.T, np.tile(responses[:, ~test].mean(axis=1), (15, 1)))


def test_fewer_images_than_components_is_refused():
    features, responses, test = problem(32, 50)
    with pytest.raises(InputError, match=r"24 training images of 32.*25 components"):
        Regression("pls").predict(gram_matrix(features), responses, test)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_single_precision_keeps_small_differences_at_any_scale(scale):
    features = (scale * np.random.default_rng(0).normal(1, 1e-5, (20, 5000))).astype(np.float32)
    centred = features - features.mean(axis=0, dtype=float)
    expected = centred @ centred.T
    found = gram_matrix(features, np.float32)
    np.testing.assert_allclose(found, expected, atol=2e-6 * expected.max())


def test_gram_matrix_spans_blocks_and_names_a_bad_value():
    features = np.random.default_rng(0).normal(size=(6, 90, 100)).astype(np.float32)
    centred = features.reshape(6, -1) - features.reshape(6, -1).mean(axis=0, dtype=float)
    np.testing.assert_allclose(gram_matrix(features), centred @ centred.T)
    features[4, 50, 1] = np.nan
    with pytest.raises(InputError, match="image 4, unit 5001"):
        gram_matrix(features)


def test_ridge_is_the_default_and_shares_no_result_among_splits():
    features, responses, _ = problem(60, 200)
    gram, splits = gram_matrix(features), held_out_splits(60, 3)
    predicted = neural_predictivity(gram, responses, splits).predicted.values
    for found, test in zip(predicted, splits, strict=True):
        np.testing.assert_allclose(
            found[:, test], Regression("ridge").predict(gram, responses, test)
        )


def test_a_read_out_has_scikit_learns_weights_and_the_sites_names():
    features, responses, test = problem(60, 20)
    x, y = features[~test], pd.DataFrame(responses[:, ~test]).rename(index="site {}".format)
    penalties = PENALTIES * x.var(axis=0).sum()
    peers = {
        Regression(): RidgeCV(penalties, alpha_per_target=True).fit(x, y.T),
        Regression("pls", 3): PLSRegression(3, scale=False).fit(x, y.T["site 0"]),
    }
    for regression, peer in peers.items():
        read_out, sites = fit_read_out(x, y, regression), len(peer.coef_)
        np.testing.assert_allclose(read_out.weights[:sites], peer.coef_, atol=1e-8)
        expected = np.atleast_2d(peer.predict(features[test]).T)
        np.testing.assert_allclose(read_out.predict(features[test])[:sites], expected, atol=1e-8)
    assert read_out.predict(x).site.values.tolist() == y.index.tolist()
    with pytest.raises(InputError, match="fitted to 20 units"):
        read_out.predict(x.T)


@pytest.mark.parametrize("edit", [lambda x: x, lambda x: x + x.T, lambda x: squareform(pdist(x))])
def test_what_is_not_a_gram_matrix_is_refused(edit):
    features, responses, test = problem(60, 60)
    with pytest.raises(InputError, match="not a Gram matrix"):
        neural_predictivity(edit(features), responses, test[None])
