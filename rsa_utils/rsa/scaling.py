"""Multidimensional scaling: a map of the stimuli that keeps their distances."""

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils.errors import InputError
from rsa_utils.geometry import principal_coordinates
from rsa_utils.rdms import RDMs


def classical_mds(rdm: ArrayLike, components: int = 2) -> np.ndarray:
    """Find points whose Euclidean distances match an RDM, axis by axis in order of variance.

    The axes are the eigenvectors of ``-D**2 / 2`` after centring its rows and columns. For a
    Euclidean RDM they are the patterns' principal components; beyond its rank they are zero.
    ``rdm`` is (stimulus, stimulus) and the result (stimulus, component). Correlation and
    crossnobis distances are already squared: pass their square roots.

    >>> classical_mds([[0, 1, 5], [1, 0, 4], [5, 4, 0]], 1).round(6).ravel().tolist()
    [-2.0, -1.0, 3.0]
    """
    (matrix,) = RDMs(np.asarray(rdm)[None]).matrices
    if not 1 <= components <= len(matrix):
        raise InputError(f"{len(matrix)} stimuli have 1 to {len(matrix)} axes, not {components}.")
    return principal_coordinates(-(matrix**2) / 2, components)
