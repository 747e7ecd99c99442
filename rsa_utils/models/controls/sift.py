"""Dense SIFT: Lowe's (2004) descriptor on a regular grid, in place of detected key points."""

import numpy as np
import torch
from torch.nn.functional import normalize

from rsa_utils.data.images import Images
from rsa_utils.models.controls.operations import map_batches, window_distances

SIZE = 128
CELLS = 16  # across the image; a descriptor covers 4 x 4 of them
DIRECTIONS = 8
CLIP = 0.2
_FLAT = 0.05  # Weaker descriptors are rounding noise, and are not blown up to unit length.


def features(images: Images) -> np.ndarray:
    """(image, 13 x 13 positions x 8 directions x 4 x 4 cells)"""
    return map_batches(descriptors, images, SIZE, batch=4)


def descriptors(grey: torch.Tensor) -> torch.Tensor:
    """Histograms of gradient direction: (image, row, column, 128), each of unit length."""
    down, right = torch.gradient(grey, dim=(2, 3))
    direction = torch.atan2(down, right) * DIRECTIONS / (2 * torch.pi)
    # Each gradient is shared between the two nearest directions and the four nearest cells.
    offset = (direction - torch.arange(DIRECTIONS)[:, None, None]) % DIRECTIONS
    votes = torch.hypot(down, right) * ((offset - DIRECTIONS / 2).abs() - DIRECTIONS / 2 + 1).relu()
    tent = (1 - window_distances(SIZE, CELLS) * CELLS / SIZE).relu()
    patches = (tent @ votes @ tent.T).unfold(2, 4, 1).unfold(3, 4, 1)
    gaussian = torch.exp(-((torch.arange(4) - 1.5) ** 2) / 8)
    vectors = (patches * gaussian * gaussian[:, None]).permute(0, 2, 3, 1, 4, 5).flatten(3)
    return normalize(normalize(vectors, dim=3, eps=_FLAT).clamp(max=CLIP), dim=3, eps=CLIP)
