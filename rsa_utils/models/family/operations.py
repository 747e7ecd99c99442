"""Filter, threshold, pool and normalise, on square maps (image, channel, row, column).

A window that reaches past the border covers only what is inside the map.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F

from rsa_utils.models.family.architecture import POOL_STRIDE, Filter, Normalise, Pool, Threshold
from rsa_utils.models.family.fourier import fourier_filtering
from rsa_utils.models.family.powers import POWER_RANGE, scaled_power

type Operation = Callable[[torch.Tensor], torch.Tensor]

FOURIER_FROM = 9  # products for each input value and kernel; below it, direct filtering is faster


def draw_kernels(spec: Filter, channels: int) -> np.ndarray:
    """Random kernels (count, channels, size, size), the same on every machine.

    Each is `mean / n + spread * u / |u|`, where `u` holds `n` uniform draws less their mean. So
    `mean` is the response to a field of ones, and `spread` the response to noise of variance 1.
    """
    n = channels * spec.size**2
    draws = np.random.default_rng([spec.seed, n]).uniform(-1, 1, (spec.count, n))
    draws -= draws.mean(axis=1, keepdims=True)
    draws /= np.linalg.norm(draws, axis=1, keepdims=True).clip(min=1e-30)
    kernels = spec.mean / n + spec.spread * draws
    return kernels.reshape(spec.count, channels, spec.size, spec.size).astype(np.float32)


def filtering(kernels: torch.Tensor, width: int) -> Operation:
    """The dot product of each kernel with every whole patch of maps that are `width` wide."""
    _, channels, size, _ = kernels.shape
    kept = width - size + 1
    if channels == 1 or (size * kept / width) ** 2 < FOURIER_FROM:
        return partial(F.conv2d, weight=kernels.to(memory_format=torch.channels_last))
    return fourier_filtering(kernels, width)


def threshold(x: torch.Tensor, spec: Threshold) -> torch.Tensor:
    """`min(max(x, lower), upper)`."""
    return x.clamp(-math.inf if spec.lower is None else spec.lower, spec.upper)


def pool(x: torch.Tensor, spec: Pool) -> torch.Tensor:
    """`(sum |x|^p)^(1/p)` over a window around every second position."""
    largest = torch.maximum(x.amax(dim=(1, 2, 3)), -x.amin(dim=(1, 2, 3)))
    # Each image is scaled so that its powers use all of float32's range.
    shift = POWER_RANGE - spec.exponent * largest.clamp_(min=2.0**-POWER_RANGE).log2_()
    powers = scaled_power(x, spec.exponent, shift)
    ones, half = x.new_ones(x.shape[1], 1, spec.size, 1), spec.size // 2
    sums = F.conv2d(powers, ones, None, (POOL_STRIDE, 1), (half, 0), groups=len(ones))
    sums = F.conv2d(sums, ones.mT, None, (1, POOL_STRIDE), (0, half), groups=len(ones))
    return scaled_power(sums, 1 / spec.exponent, -shift / spec.exponent)


def normalise(x: torch.Tensor, spec: Normalise) -> torch.Tensor:
    """`x / norm` where `gain * norm >= threshold`, and `gain * x` elsewhere.

    The norm is over a window and all channels. If `centred`, the mean over that same volume is
    first taken from both `x` and the volume.
    """
    positions = torch.arange(x.shape[-1], device=x.device)
    near = ((positions - positions[:, None]).abs() <= spec.size // 2).to(x.dtype)
    energy = near @ x.square().sum(dim=1, keepdim=True) @ near  # sums over rows, then columns
    if spec.centred:
        total = near @ x.sum(dim=1, keepdim=True) @ near
        mean = total / (x.shape[1] * torch.outer(near.sum(dim=0), near.sum(dim=0)))
        x, energy = x - mean, (energy - total * mean).clamp_(min=0)
    norm = energy.sqrt_()
    return x * torch.where(spec.gain * norm >= spec.threshold, 1 / norm, spec.gain)
