"""The noise ceiling of whole RDMs, for models that are not fitted (Nili et al. 2014)."""

import numpy as np
import xarray as xr

from rsa_utils.errors import InputError
from rsa_utils.rdms import RDMs
from rsa_utils.rsa.comparison import compare_rdms


def noise_ceiling(brain: RDMs | np.ndarray, method: str = "spearman") -> xr.DataArray:
    """Each subject's match to a group mean, by a `method` of `compare_rdms`.

    The result is (subject, bound). The "lower" bound's group is the other subjects, and the "upper"
    bound's is everyone. Means are plain, as in Storrs et al. The ceiling is the mean over subjects.
    """
    brain = brain if isinstance(brain, RDMs) else RDMs(brain)
    if len(brain.names) < 2:
        raise InputError("A noise ceiling needs at least 2 subjects.")
    everyone = brain.matrices.sum(axis=0)
    bounds = [
        compare_rdms(own, np.stack([everyone - own, everyone]), method) for own in brain.matrices
    ]
    return xr.DataArray(bounds, {"subject": list(brain.names), "bound": ["lower", "upper"]})
