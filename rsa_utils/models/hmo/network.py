"""Pass images through an HMO network, or through its parts."""

from collections.abc import Iterator

import numpy as np
import torch.nn.functional as F

from rsa_utils.models.family.architecture import Architecture, Layer
from rsa_utils.models.family.network import build_layer, build_network, in_batches, respond
from rsa_utils.models.hmo.mixture import GRID, Mixture


def grid_maps(architecture: Architecture, images: np.ndarray, device: str = "cpu") -> np.ndarray:
    """A network's output on the common grid: (image, channel, GRID, GRID)."""
    forward = build_network(architecture, images.shape[-1], device)
    return in_batches(lambda batch: F.adaptive_avg_pool2d(forward(batch), GRID), images, device)


def joined_maps(mixture: Mixture, images: np.ndarray, device: str = "cpu") -> np.ndarray:
    """The components' scaled outputs, joined along channels: (image, channel, GRID, GRID)."""
    parts = mixture.components
    return np.hstack([c.scaling.apply(grid_maps(c.architecture, images, device)) for c in parts])


def top_maps(layer: Layer, joined: np.ndarray, device: str = "cpu") -> np.ndarray:
    """One top component's output: (image, channel, 1, 1)."""
    forward = build_layer(layer, joined.shape[1], GRID, device)
    # Its pooling window covers the grid wherever it stands, so all positions are equal.
    return in_batches(lambda batch: forward(batch)[..., :1, :1], joined, device)


def top_outputs(mixture: Mixture, joined: np.ndarray, device: str = "cpu") -> np.ndarray:
    """The fourth layer (image, unit), from `joined_maps`."""
    maps = [part.scaling.apply(top_maps(part.layer, joined, device)) for part in mixture.top]
    return np.hstack(maps).reshape(len(joined), -1)


def early_maps(
    mixture: Mixture, depth: int, images: np.ndarray, device: str = "cpu"
) -> Iterator[np.ndarray]:
    """Each component's maps at layer `depth`, counted from 1. Their sizes differ."""
    for component in mixture.components:
        whole = component.architecture
        yield respond(Architecture(input=whole.input, layers=whole.layers[:depth]), images, device)
