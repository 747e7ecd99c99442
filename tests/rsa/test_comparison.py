import numpy as np
import pytest
from rsatoolbox.rdm import compare
from scipy.spatial.distance import squareform

from rsa_utils.errors import InputError
from rsa_utils.rdms import RDMs
from rsa_utils.rsa.comparison import METHODS, compare_rdms


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("levels", [2, 5, 10**9])
def test_comparisons_equal_rsatoolbox_with_and_without_ties(method, levels):
    rng = np.random.default_rng(levels)
    first, second = (rng.integers(levels, size=(count, 66)).astype(float) for count in (3, 4))
    expected = compare(first, second, {"pearson": "corr", "cka": "cosine_cov"}.get(method, method))
    np.testing.assert_allclose(compare_rdms(first, second, method), expected, atol=1e-12)


def test_every_layout_gives_the_same_scores():
    vectors = np.random.default_rng(0).random((6, 6))
    squares = np.stack([squareform(vector) for vector in vectors])
    expected = compare(vectors, vectors, "spearman")
    for layout in (vectors, squares, RDMs(squares)):
        np.testing.assert_allclose(compare_rdms(layout, squares), expected, atol=1e-12)
    assert compare_rdms(squares[0], vectors[1]) == pytest.approx(expected[0, 1])
    assert compare_rdms(squares[0], squares).shape == (6,)


def test_labelled_rdms_are_aligned():
    rdms = RDMs(squareform(np.random.default_rng(0).random(10))[None], stimuli=list("abcde"))
    assert compare_rdms(rdms, rdms.aligned_to(list("daceb"))).item() == pytest.approx(1)


@pytest.mark.parametrize("method", ["spearman", "pearson", "tau-a"])
def test_a_constant_rdm_scores_zero(method):
    assert compare_rdms(np.full(21, 0.1), np.arange(21) ** 2, method) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones(6), np.ones(10)), "6 and 10 pairs"),
        (([1, np.nan, 2], [1, 2, 3]), "NaN"),
        (([1, 2, 3], [1, 2, 3], "tau_a"), "Did you mean 'tau-a'"),
    ],
)
def test_bad_comparisons_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        compare_rdms(*arguments)
