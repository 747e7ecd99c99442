import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from rsa_utils.errors import InputError
from rsa_utils.rsa.distances import compute_rdm
from rsa_utils.rsa.scaling import classical_mds


@pytest.mark.parametrize("distance", ["euclidean", "correlation", "cosine"])
@pytest.mark.parametrize("seed", range(5))
def test_distances_equal_scipy(distance, seed):
    rng = np.random.default_rng(seed)
    patterns = rng.normal(rng.normal(), 10.0 ** rng.integers(-1, 8), rng.integers(3, 40, 2))
    rdm = compute_rdm(patterns, distance)
    np.testing.assert_allclose(squareform(rdm), pdist(patterns, distance), rtol=1e-9)


def test_mahalanobis_equals_scipy():
    rng = np.random.default_rng(0)
    patterns, covariance = rng.normal(size=(9, 6)), np.cov(rng.normal(size=(6, 20)))
    expected = pdist(patterns, "mahalanobis", VI=np.linalg.inv(covariance))
    np.testing.assert_allclose(
        squareform(compute_rdm(patterns, "mahalanobis", covariance)), expected
    )


def test_a_large_common_mean_costs_no_precision():
    patterns = np.random.default_rng(0).normal(size=(8, 30))
    np.testing.assert_allclose(
        squareform(compute_rdm(patterns + 1e8, "euclidean")), pdist(patterns), rtol=1e-7
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2, 3], [0.1, 0.1, 0.1]], "correlation"), "stimulus 2 is constant"),
        (([[1, 2], [0, 0]], "cosine"), "stimulus 2 is zero"),
        (([[1, 2], [3, np.nan]], "euclidean"), "Stimulus 2 has nan in channel 2"),
        (([1, 2, 3], "euclidean"), "one stimulus a row"),
        ((np.eye(3), "euclidian"), "Did you mean 'euclidean'"),
        ((np.eye(3), "mahalanobis"), "needs a noise covariance"),
        ((np.eye(3), "mahalanobis", np.eye(2)), "3 channels"),
        ((np.eye(3), "mahalanobis", np.ones((3, 3))), "cannot be inverted"),
        ((np.ones((2001, 1)), "euclidean"), "limit"),
    ],
)
def test_bad_patterns_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        compute_rdm(*arguments)


def test_scaling_a_euclidean_rdm_gives_the_principal_components():
    patterns = np.random.default_rng(0).normal(size=(20, 4)) * [8, 4, 2, 1]
    coordinates = classical_mds(squareform(pdist(patterns)), 6)
    np.testing.assert_allclose(np.abs(coordinates[:, :4]), np.abs(PCA().fit_transform(patterns)))
    assert not coordinates[:, 4:].any()


def test_scaling_refuses_more_axes_than_stimuli():
    with pytest.raises(InputError, match="1 to 3 axes"):
        classical_mds(1 - np.eye(3), 4)
