"""Distances between response patterns."""

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils import geometry, limits
from rsa_utils.errors import InputError, suggest
from rsa_utils.rsa.noise import whiten

DISTANCES = ("euclidean", "correlation", "cosine", "mahalanobis")


def compute_rdm(
    patterns: ArrayLike, distance: str, noise_covariance: ArrayLike | None = None
) -> np.ndarray:
    """Compute the distance between every two patterns. None is squared or scaled.

    - ``euclidean``: ``|x - y|``
    - ``correlation``: ``1 - r(x, y)``, with Pearson's r across channels
    - ``cosine``: ``1 - x . y / (|x| |y|)``
    - ``mahalanobis``: ``sqrt((x - y) inv(S) (x - y))``, with ``S`` the noise covariance

    ``patterns`` is (stimulus, channel), ``noise_covariance`` (channel, channel), and the result
    (stimulus, stimulus). Noise inflates all four; ``crossnobis_rdm`` does not have that bias.

    >>> compute_rdm([[0, 0], [3, 4]], "euclidean").tolist()
    [[0.0, 5.0], [5.0, 0.0]]
    """
    if distance not in DISTANCES:
        raise InputError(f"There is no distance {distance!r}. {suggest(distance, DISTANCES)}")
    if (distance == "mahalanobis") != (noise_covariance is not None):
        raise InputError("The Mahalanobis distance needs a noise covariance; the others take none.")
    values = geometry.checked_patterns(patterns, "stimulus")
    limits.check_limit(len(values), limits.MAX_STIMULI, "stimuli")
    if distance in ("correlation", "cosine"):
        unit = geometry.unit_patterns(values, centre=distance == "correlation")
        return geometry.cosine_rdm(unit @ unit.T)
    return geometry.euclidean_rdm(whiten(values, noise_covariance))
