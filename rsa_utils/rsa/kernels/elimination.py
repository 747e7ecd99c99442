"""Least squares on a subset of columns, from the normal equations, by `U.T @ D @ U`.

Row j of a `factor` holds row j of `D @ U`, for the j-th column of the subset.
"""

import numpy as np

from rsa_utils.rsa.kernels.simd import (
    add_product,
    kernel,
    lanes_of,
    load,
    load_one,
    splat,
    store,
)


@kernel
def factor_space(gram: np.ndarray) -> np.ndarray:
    """Room for the factor of any subset of columns."""
    return np.zeros((len(gram), len(gram) + 3 * lanes_of(gram)), gram.dtype)


@kernel
def solve_subset(
    gram: np.ndarray,
    moment: np.ndarray,
    active: np.ndarray,
    factor: np.ndarray,
    dependent: float,
    weights: np.ndarray,
) -> bool:
    """Fill `factor` and `weights` for the `active` columns.

    False if the others leave no more than the share `dependent` of some column's square.
    """
    count, stride, lanes = len(active), factor.shape[1], lanes_of(factor)
    inverse, multipliers = np.empty(count, gram.dtype), np.empty(count, gram.dtype)
    for j in range(count):
        source = np.uintp(active[j])
        for c in range(np.uintp(j), np.uintp(count)):
            factor[np.uintp(j), c] = gram[source, np.uintp(active[c])]
        factor[j, count] = moment[source]  # it rides along as one more column
    for j in range(count):
        for i in range(np.uintp(j)):
            multipliers[i] = -factor[i, np.uintp(j)] * inverse[i]
        for column in range(j, count + 1, 2 * lanes):
            at = j * stride + column
            near, far = load(factor, at), load(factor, at + lanes)
            for i in range(j):
                multiplier = load_one(multipliers, i)
                near = add_product(near, multiplier, load(factor, i * stride + column))
                far = add_product(far, multiplier, load(factor, i * stride + column + lanes))
            store(factor, at, near)
            store(factor, at + lanes, far)
        store(factor, j * stride + count + 1, splat(factor, 0))  # keep the padding finite
        store(factor, j * stride + count + 1 + lanes, splat(factor, 0))
        if factor[j, j] <= dependent * gram[active[j], active[j]]:
            return False
        inverse[j] = 1 / factor[j, j]
    for j in range(count):
        multipliers[j] = factor[j, count]
    _substitute_back(factor, multipliers)
    weights[:] = 0
    for j in range(count):
        weights[active[j]] = multipliers[j]
    return True


@kernel
def solve_again(factor: np.ndarray, values: np.ndarray) -> None:
    """Replace another moment of the factor's columns by its weights."""
    for j in range(len(values)):
        share = values[j] / factor[j, j]
        for c in range(np.uintp(j + 1), np.uintp(len(values))):
            values[c] -= share * factor[np.uintp(j), c]
    _substitute_back(factor, values)


@kernel
def _substitute_back(factor: np.ndarray, values: np.ndarray) -> None:
    for j in range(len(values) - 1, -1, -1):
        weight = values[j] = values[j] / factor[j, j]
        for i in range(np.uintp(j)):
            values[i] -= weight * factor[i, np.uintp(j)]
