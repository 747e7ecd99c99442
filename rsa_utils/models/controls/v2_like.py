"""A V2-like model after Freeman and Simoncelli (2011): local averages of products of V1 outputs.

Their model has a steerable pyramid, and pooling regions that grow with eccentricity. This one has
a pyramid of Gabor pairs, and an even grid of pooling regions.
"""

from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import conv2d, interpolate, pad

from rsa_utils.data.images import Images
from rsa_utils.models.controls.operations import gabor_bank, map_batches, window_distances

SIZES = (128, 64, 32, 16)  # the pyramid
ORIENTATIONS = 4
GRID = 8
SHIFTS = ((0, 2), (2, 0), (2, 2), (2, -2))
_FILTER_SIZE, _PERIOD, _WIDTH = 11, 4, 2


def features(images: Images) -> np.ndarray:
    """(image, 216 kinds of product x 8 x 8)"""
    return map_batches(_all_products, images, SIZES[0], batch=2)


def _all_products(grey: torch.Tensor) -> torch.Tensor:
    levels = [v1_cells(interpolate(grey, size, mode="bilinear", antialias=True)) for size in SIZES]
    pooled = []
    for simple, energy in levels:
        pooled.append(orientation_products(energy))
        for cells in (simple, energy):
            padded, size = pad(cells, (2, 2, 2, 2)), cells.shape[-1]
            for down, right in SHIFTS:
                neighbour = padded[..., 2 + down :, 2 + right :][..., :size, :size]
                pooled.append(_local_average(cells * neighbour))
    for (_, fine), (_, coarse) in pairwise(levels):
        enlarged = interpolate(coarse, scale_factor=2, mode="bilinear")
        pooled.append(_local_average((fine[:, None] * enlarged[:, :, None]).flatten(1, 2)))
    products = torch.cat(pooled, dim=1)
    # The root returns products to the units of contrast, so that no strong edge swamps the rest.
    return products.sign() * products.abs().sqrt()


def v1_cells(grey: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Simple-cell and complex-cell (energy) responses, each (image, orientation, row, column)."""
    phases = [
        gabor_bank(_FILTER_SIZE, _PERIOD, ORIENTATIONS, _WIDTH, phase=phase)
        for phase in (0, np.pi / 2)
    ]
    padded = pad(grey, (_FILTER_SIZE // 2,) * 4, mode="reflect")
    even, odd = conv2d(padded, torch.cat(phases)[:, None]).chunk(2, dim=1)
    return even, torch.hypot(even, odd)


def orientation_products(energy: torch.Tensor) -> torch.Tensor:
    """How much each pair of orientations occurs at the same spot: (image, pair, 8, 8)."""
    first, second = torch.triu_indices(ORIENTATIONS, ORIENTATIONS)
    return _local_average(energy[:, first] * energy[:, second])


def _local_average(maps: torch.Tensor) -> torch.Tensor:
    size = maps.shape[-1]
    window = torch.cos((window_distances(size, GRID) * GRID / size).clamp(max=1) * np.pi / 2) ** 2
    window /= window.sum(dim=1, keepdim=True)
    return window @ (maps @ window.T)
