"""Measure a forward pass's rounding error, by running a few images in float32 and in float64."""

from dataclasses import dataclass

import numpy as np

from rsa_utils.data.images import Images
from rsa_utils.models.activations import Recorder
from rsa_utils.models.components import DISTANCE_MARGIN
from rsa_utils.models.networks import Network

PROBE_IMAGES = 3


@dataclass(frozen=True)
class Rounding:
    """Squared lengths in one module's output, averaged over the probe images.

    Attributes
    ----------
    size : of a pattern.
    error : of the difference between a pattern in float32 and in float64.
    signal : of the difference between two images' patterns, in float64.
    """

    size: float
    error: float
    signal: float

    def noise(self, precision: str) -> float:
        """The squared length of a pattern's rounding error, which scales with the epsilon."""
        single, epsilon = float(np.finfo("float32").eps), float(np.finfo(precision).eps)
        measured = self.error if np.isfinite(self.error) else self.size
        return max(measured / single**2, self.size) * epsilon**2

    @property
    def constant(self) -> bool:
        """Whether not even float64 tells the probe images apart."""
        return self.signal <= 2 * DISTANCE_MARGIN * self.noise("float64")


def measure_rounding(network: Network, images: Images, device: str) -> dict[str, Rounding]:
    """The rounding error of each module that is recorded."""
    positions = np.linspace(0, len(images) - 1, min(PROBE_IMAGES, len(images))).astype(int)
    probe = [images[position] for position in positions]
    single = Recorder(network, device).outputs(probe, 1)
    measured = {}
    for module, double in Recorder(network, device, "float64").outputs(probe, 1).items():
        parts = double, double - single.pop(module), double[1:] - double[0]
        measured[module] = Rounding(*(float(part.norm() ** 2 / len(part)) for part in parts))
    return measured
