import numpy as np
import pytest
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr

from rsa_utils.data.rdm_sets import load_rdm_set
from rsa_utils.rsa.ceiling import noise_ceiling


@pytest.mark.data("cichy92", "storrs62")
@pytest.mark.parametrize("name", ["storrs62", "cichy92_it", "cichy92_evc"])
def test_ceiling_equals_scipy(name):
    brain = load_rdm_set(name)
    rdms = np.array([squareform(matrix) for matrix in brain.matrices])
    expected = [
        [spearmanr(own, group.mean(axis=0)).statistic for group in (np.delete(rdms, s, 0), rdms)]
        for s, own in enumerate(rdms)
    ]
    np.testing.assert_allclose(noise_ceiling(brain), expected, atol=1e-5)
