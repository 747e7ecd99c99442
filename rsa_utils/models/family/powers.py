"""Raise many float32 values to one power, which is most of what pooling costs."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numpy.polynomial import Chebyshev, Polynomial

POWER_RANGE = 110  # float32 holds 2**-126 to 2**127, and a sum of powers must fit too

_FRACTION_BITS = 23
_ROOT_HALF = np.float32(np.sqrt(0.5)).view(np.int32)
# Adding this rounds a number, and leaves in the last bits the exponent field of 2 to its power.
_ROUNDER = np.float32(1.5 * 2**_FRACTION_BITS + 127)


def _polynomial(function: Callable[..., Any], degree: int, *domain: float) -> tuple[Any, ...]:
    """Coefficients, highest first, that match a function to float32's precision."""
    fitted = Chebyshev.interpolate(function, degree, domain).convert(kind=Polynomial)
    return tuple(fitted.coef[::-1].astype(np.float32))


_LOG2_OVER_X = _polynomial(lambda x: np.log2(1 + x) / x, 7, np.sqrt(0.5) - 1, np.sqrt(2) - 1)
_EXP2 = _polynomial(np.exp2, 5, -0.5, 0.5)


def scaled_power(x: torch.Tensor, exponent: float, shift: torch.Tensor) -> torch.Tensor:
    """`|x|**exponent * 2**shift`, and at least `2**-POWER_RANGE`. Each image has its own shift.

    >>> scaled_power(torch.full((2, 1, 1, 1), -3.0), 2, torch.tensor([0.0, 1])).round().ravel()
    tensor([ 9., 18.])
    """
    if x.device.type != "cpu":
        logs = x.abs().log2_().mul_(exponent).add_(shift[:, None, None, None])
        return logs.clamp_(min=-POWER_RANGE).exp2_()
    # In one sweep, this takes a third of the time of torch's steps, and a seventh of its `pow`.
    values = x.permute(0, 2, 3, 1).contiguous()
    powers = torch.empty_like(values)
    _sweep(
        values.flatten(1).numpy(), powers.flatten(1).numpy(), np.float32(exponent), shift.numpy()
    )
    return powers.permute(0, 3, 1, 2)


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _sweep(values: np.ndarray, powers: np.ndarray, exponent: np.float32, shift: np.ndarray) -> None:
    """The whole parts of logarithms are exponent fields, and the rest are polynomials."""
    floor = np.float32(-POWER_RANGE)
    for image in range(len(values)):
        source, target, offset = values[image], powers[image], shift[image]
        for n in range(len(source)):
            bits = np.float32(abs(source[n])).view(np.int32)
            octaves = np.int32(np.int32(bits - _ROOT_HALF) >> _FRACTION_BITS)
            x = np.int32(bits - (octaves << _FRACTION_BITS)).view(np.float32) - np.float32(1)
            log = exponent * (np.float32(octaves) + x * _evaluate(_LOG2_OVER_X, x)) + offset
            log = floor if log < floor else log
            rounded = np.float32(log + _ROUNDER)
            whole = np.int32(rounded.view(np.int32) << _FRACTION_BITS).view(np.float32)
            target[n] = whole * _evaluate(_EXP2, log - (rounded - _ROUNDER))


@numba.njit(cache=True, fastmath={"contract"})
def _evaluate(coefficients: tuple[np.float32, ...], x: np.float32) -> np.float32:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total
