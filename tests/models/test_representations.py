"""The 16-bit form in which extractions are stored."""

import numpy as np
import pytest
import xarray as xr
from scipy.spatial.distance import pdist, squareform

from rsa_utils.models.representations import DISTANCES, from_16_bits, to_16_bits


def extraction(points):
    """Two layers: one with these points (stimulus, component), and a constant one."""
    rdm = squareform(pdist(points))
    return xr.Dataset(
        {
            "rdm": (("distance", "layer", "stimulus", "other"), [[rdm, 0 * rdm]] * 2),
            "coordinates": (
                ("distance", "layer", "stimulus", "component"),
                [[points, 0 * points]] * 2,
            ),
            "precision": (("distance", "layer"), [["float32", "constant"]] * 2),
        },
        {"distance": list(DISTANCES), "layer": ["first", "last"]},
        {"network": "mine", "reference_images": 40},
    )


@pytest.mark.parametrize("scale", [1e-60, 1, 1e60])
@pytest.mark.parametrize("outlier", [1, 1e6])
def test_differences_between_stimuli_survive(scale, outlier):
    points = scale * (np.random.default_rng(0).standard_normal((30, 6)) + 100)
    points[0] *= outlier
    points[2], points[:, -1] = points[1], 0
    result = extraction(points)
    stored = to_16_bits(result)
    assert stored["rdm_codes"].dtype == stored["coordinate_codes"].dtype == np.int16
    assert all(variable.dtype.kind in "ifU" for variable in stored.variables.values())
    found = from_16_bits(stored)
    arrays = ["rdm", "coordinates"]
    xr.testing.assert_identical(found.drop_vars(arrays), result.drop_vars(arrays))
    for name in arrays:
        xr.testing.assert_equal(found[name] == 0, result[name] == 0)
    np.testing.assert_allclose(found["rdm"], result["rdm"], rtol=3e-3)
    restored = found["coordinates"].values[0, 0]
    np.testing.assert_allclose(pdist(restored), pdist(points), rtol=3e-3)
