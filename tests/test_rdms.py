import numpy as np
import pytest
from scipy.spatial.distance import squareform

from rsa_utils import limits
from rsa_utils.errors import InputError
from rsa_utils.rdms import LayeredModel, RDMs


@pytest.fixture
def stack():
    return np.array([squareform(row) for row in np.random.default_rng(0).random((4, 10))])


def test_rounding_asymmetry_and_a_nan_diagonal_are_accepted(stack):
    saved = stack.copy()
    saved[:, 0, 1] += 1e-6
    saved[:, range(5), range(5)] = np.nan
    np.testing.assert_allclose(RDMs(saved).matrices, stack, atol=1e-6)
    assert np.isnan(saved[0, 0, 0])  # the caller's array is untouched


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ((2, 1, 3), np.nan, "subject 3 has nan for stimuli 'b' and 'd'"),
        ((0, 0, 4), 9.0, "subject 1 is not symmetric: stimuli 'a' and 'e'"),
        ((1, range(5), range(5)), 1.0, "subject 2 has ones on its diagonal"),
        ((1, 2, 2), 0.4, "0.4 on its diagonal, at stimulus 'c'"),
    ],
)
def test_faults_are_named_by_subject_and_stimulus(stack, place, value, message):
    stack[place] = value
    with pytest.raises(InputError, match=message):
        RDMs(stack, stimuli=list("abcde"))


def test_coordinates_must_fit_their_rdms(stack):
    with pytest.raises(InputError, match="4 layers x 5 stimuli"):
        LayeredModel("m", (), stack, np.zeros((4, 6, 2)))
    with pytest.raises(InputError, match="component 1 of stimulus 1"):
        LayeredModel("m", (), stack, np.full((4, 5, 2), np.inf))


def test_a_stack_past_the_limits_is_refused_before_it_is_copied():
    size = limits.MAX_STIMULI + 1
    with pytest.raises(InputError, match="2,001 stimuli is more than the limit"):
        RDMs(np.broadcast_to(0.0, (900, size, size)))
