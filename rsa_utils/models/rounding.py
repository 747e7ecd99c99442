"""Measure a forward pass's rounding error, by running a few images in float32 and in float64."""

from dataclasses import dataclass

import numpy as np

from rsa_utils.data.images import Images
from rsa_utils.models.activations import Recorder
from rsa_utils.models.components import DISTANCE_MARGIN
from rsa_utils.models.networks import Network

# A network that amplifies rounding error may do so a thousand times more for one image than for
# another. So if the first few images raise a doubt, many more are tried.
FEW_IMAGES, MANY_IMAGES = 3, 32
DOUBTFUL, TOO_LARGE = 1e-5, 1e-3  # error, relative to the difference between images


@dataclass(frozen=True)
class Rounding:
    """Squared lengths in one module's output: the largest over the images that were tried.

    Attributes
    ----------
    size : of a pattern.
    error : of the difference between a pattern in float32 and in float64.
    signal : of the difference from the first image's pattern, in float64.
    """

    size: float
    error: float
    signal: float

    def noise(self, precision: str) -> float:
        """The squared length of a pattern's rounding error, which scales with the epsilon."""
        single, epsilon = float(np.finfo("float32").eps), float(np.finfo(precision).eps)
        measured = self.error if np.isfinite(self.error) else self.size  # float32 overflowed
        return max(measured / single**2, self.size) * epsilon**2

    @property
    def constant(self) -> bool:
        """Whether not even float64 tells the images apart."""
        return self.signal <= 2 * DISTANCE_MARGIN * self.noise("float64")


def measure_rounding(network: Network, images: Images, device: str) -> dict[str, Rounding]:
    """The rounding error of each module that is recorded."""
    single, double = (Recorder(network, device, name) for name in ("float32", "float64"))
    worst = {module: np.zeros(3) for module in network.recorded()}
    first = None
    for count in (FEW_IMAGES, MANY_IMAGES):
        for position in np.unique(np.linspace(0, len(images) - 1, count).astype(int)):
            rough, fine = (recorder.outputs([images[position]], 1) for recorder in (single, double))
            first = first or fine
            for module, output in fine.items():
                parts = output, output - rough[module], output - first[module]
                worst[module] = np.maximum(worst[module], [float(x.norm() ** 2) for x in parts])
        rounding = {module: Rounding(*squares.tolist()) for module, squares in worst.items()}
        if not DOUBTFUL < relative_error(network, rounding) <= TOO_LARGE:
            break
    return rounding


def precisions(network: Network, rounding: dict[str, Rounding]) -> tuple[str, ...]:
    """The precisions worth trying, in order. One unsound layer casts doubt on the others."""
    return (
        ("float32", "float64") if relative_error(network, rounding) <= TOO_LARGE else ("float64",)
    )


def relative_error(network: Network, rounding: dict[str, Rounding]) -> float:
    """The largest ratio of float32's error to the signal, among layers that have a signal."""
    ratios = [0.0]
    for layer in network.layers:
        parts = [rounding[module] for module in network.parts(layer)]
        if signal := sum(part.signal for part in parts if not part.constant):
            ratios.append(sum(part.noise("float32") for part in parts) / signal)
    return float(np.sqrt(np.max(ratios)))
