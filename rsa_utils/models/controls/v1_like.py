"""The V1-like model of Pinto, Cox and DiCarlo (2008): normalise, filter, clip, normalise, pool."""

from functools import cache

import numpy as np
import torch
from torch.nn.functional import avg_pool2d, pad

from rsa_utils.data.images import Images
from rsa_utils.models.controls.operations import gabor_bank, map_batches, window_distances

SIZE = 150
FILTER_SIZE = 43
PERIODS = (2, 3, 4, 6, 11, 18)
ORIENTATIONS = 16
POOL_SIZE = 17
GRID = 30
_FFT_SIZE = 180  # at least SIZE + FILTER_SIZE // 2, so that nothing wraps around


def features(images: Images) -> np.ndarray:
    """(image, 6 periods x 16 orientations x 30 x 30)"""
    return map_batches(_one_image, images, SIZE, batch=1)


def filters() -> torch.Tensor:
    """The 96 Gabor filters, (period x orientation, 43, 43), all in the same envelope."""
    return torch.cat([gabor_bank(FILTER_SIZE, p, ORIENTATIONS, FILTER_SIZE / 5) for p in PERIODS])


def _one_image(grey: torch.Tensor) -> torch.Tensor:
    image = (grey[0] - grey.mean()) / grey.std().clamp(min=1e-3)
    spectrum = torch.fft.fft2(_normalise(image), s=(_FFT_SIZE, _FFT_SIZE))
    inside = slice(FILTER_SIZE // 2, FILTER_SIZE // 2 + SIZE)
    maps = torch.empty(len(PERIODS) * ORIENTATIONS, SIZE, SIZE)
    # A few filters at a time stay in the processor's cache.
    for pairs, out in zip(_paired_spectra().split(2), maps.split(4), strict=True):
        filtered = torch.view_as_real(torch.fft.ifft2(spectrum * pairs))[:, inside, inside]
        out.view(2, 2, SIZE, SIZE).copy_(filtered.permute(0, 3, 1, 2)).clamp_(0, 1)
    box = (window_distances(SIZE, GRID) <= POOL_SIZE // 2).float()
    return (box @ (_normalise(maps) @ box.T))[None]


@cache
def _paired_spectra() -> torch.Tensor:
    """Two real filters as one complex filter, which halves the number of transforms."""
    bank = filters()
    return torch.fft.fft2(torch.complex(bank[0::2], bank[1::2]), s=(_FFT_SIZE, _FFT_SIZE))


def _normalise(maps: torch.Tensor) -> torch.Tensor:
    """In place: centre each 3 x 3 x channels block, and divide by its length if that exceeds 1."""
    squares = torch.zeros_like(maps[0])
    for channel in maps:
        squares.addcmul_(channel, channel)
    moments = torch.stack([maps.sum(dim=0), squares]) / len(maps)
    mean, mean_square = avg_pool2d(pad(moments, (1, 1, 1, 1), mode="replicate"), 3, stride=1)
    length = (9 * len(maps) * (mean_square - mean**2)).clamp(min=1).sqrt()
    return maps.sub_(mean).div_(length)
