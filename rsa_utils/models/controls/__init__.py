"""The models that Yamins et al. compare HMO with. Torch is loaded only when one is run."""

from importlib import import_module
from typing import Literal

import numpy as np

from rsa_utils.data.images import Images
from rsa_utils.errors import InputError, suggest

type ControlName = Literal["pixels", "sift", "v1_like", "v2_like", "hmax"]

#: Each control's module, and its name in figures.
CONTROLS: dict[ControlName, str] = {
    "pixels": "Pixels",
    "sift": "SIFT",
    "v1_like": "V1-like",
    "v2_like": "V2-like",
    "hmax": "HMAX",
}
OBSERVERS = ("Category observer", "All-variables observer")


def control_features(name: ControlName, images: Images) -> np.ndarray:
    """One control model's features, (image, unit) float32, of uint8 images.

    >>> control_features("pixels", np.zeros((2, 20, 30), np.uint8)).shape
    (2, 16384)
    """
    if name not in CONTROLS:
        raise InputError(f"There is no control model {name!r}. {suggest(name, CONTROLS)}")
    return import_module(f"{__name__}.{name}").features(images)
