"""The trivial model: grey levels themselves."""

import numpy as np

from rsa_utils.data.images import Images
from rsa_utils.models.controls.operations import grey_square

SIZE = 128


def features(images: Images) -> np.ndarray:
    """(image, 128 x 128)"""
    return np.stack([grey_square(image, SIZE).ravel() for image in images])
