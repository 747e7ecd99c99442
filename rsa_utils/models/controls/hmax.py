"""HMAX (Serre, Oliva and Poggio 2007), in the image-pyramid form of Mutch and Lowe's base model.

S1 filters, C1 takes local maxima over position and scale, S2 compares patches of C1 with stored
prototypes, and C2 keeps each prototype's best match anywhere.
"""

from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import adaptive_max_pool2d, conv2d, interpolate, max_pool2d

from rsa_utils.data.images import Images
from rsa_utils.models.controls.operations import gabor_bank, grey_square, map_batches

SIZES = tuple(round(140 / 2 ** (step / 4)) for step in range(10))  # the pyramid
ORIENTATIONS = 4
PROTOTYPE_SIZES = (4, 8, 12, 16)
PROTOTYPES_PER_SIZE = 250
_SOURCE_IMAGES = 125
_FILTER_SIZE = 11


def features(images: Images) -> np.ndarray:
    """(image, 1000 prototypes). As in Yamins et al., the prototypes come from these very images."""
    return map_batches(partial(c2, prototypes=draw_prototypes(images)), images, SIZES[0], batch=8)


def c1(grey: torch.Tensor) -> list[torch.Tensor]:
    """Maps (image, orientation, row, column), one for each pair of neighbouring scales."""
    bank = gabor_bank(_FILTER_SIZE, 5.6, ORIENTATIONS, 4.5, aspect=0.3)[:, None]
    pooled = []
    for size in SIZES:
        level = interpolate(grey, size, mode="bilinear", antialias=True)
        offsets = torch.arange(size) - torch.arange(size - _FILTER_SIZE + 1)[:, None]
        box = ((offsets >= 0) & (offsets < _FILTER_SIZE)).float()
        patch_length = (box @ level**2 @ box.T).sqrt().clamp(min=1e-3)
        s1 = conv2d(level, bank).abs_().div_(patch_length)
        pooled.append(max_pool2d(max_pool2d(s1, 5), 2, stride=1))  # 10 x 10, in steps of 5
    return [
        torch.maximum(adaptive_max_pool2d(fine, coarse.shape[-1]), coarse)
        for fine, coarse in pairwise(pooled)
    ]


def draw_prototypes(images: Images) -> list[torch.Tensor]:
    """Random patches of C1: one tensor (prototype, orientation, size, size) for each size."""
    rng = np.random.default_rng(0)
    chosen = rng.permutation(len(images))[:_SOURCE_IMAGES]
    grey = np.stack([grey_square(images[int(index)], SIZES[0]) for index in chosen])
    bands = c1(torch.from_numpy(grey)[:, None])

    def patch(size: int) -> torch.Tensor:
        band = bands[rng.integers(sum(band.shape[-1] >= size for band in bands))]
        row, column = rng.integers(band.shape[-1] - size + 1, size=2)
        return band[rng.integers(len(band)), :, row : row + size, column : column + size]

    return [torch.stack([patch(n) for _ in range(PROTOTYPES_PER_SIZE)]) for n in PROTOTYPE_SIZES]


def c2(grey: torch.Tensor, prototypes: list[torch.Tensor]) -> torch.Tensor:
    """Each prototype's best ``exp(-|patch - prototype|² / 2 (size / 4)²)``: (image, prototype)."""
    bands = c1(grey)
    responses = []
    for stored in prototypes:
        size, flat = stored.shape[-1], stored.flatten(1)
        views = [b.unfold(2, size, 1).unfold(3, size, 1) for b in bands if b.shape[-1] >= size]
        patches = torch.cat([v.movedim(1, 3).flatten(3).flatten(1, 2) for v in views], dim=1)
        closeness = (patches @ (2 * flat.T)).sub_((patches**2).sum(dim=2, keepdim=True))
        nearest = (flat**2).sum(dim=1) - closeness.amax(dim=1)
        responses.append(torch.exp(-nearest / (2 * (size / 4) ** 2)))
    return torch.cat(responses, dim=1)
