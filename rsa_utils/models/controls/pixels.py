"""The trivial model: the pixels themselves, in colour if the images have it."""

import numpy as np
from PIL import Image

from rsa_utils.data.images import Images

SIZE = 128


def features(images: Images) -> np.ndarray:
    """(image, 128 x 128), or three times as many units for colour images."""
    mode = "RGB" if any(image.ndim == 3 for image in images) else "L"
    pictures = (Image.fromarray(image).convert(mode) for image in images)
    resized = [np.asarray(p.resize((SIZE, SIZE), Image.Resampling.BILINEAR)) for p in pictures]
    return np.reshape(resized, (len(resized), -1)) / np.float32(255)
