"""The normal equations of many folds, from sums that they share.

The training pairs are all pairs, less those of each test stimulus, plus the test pairs that this
removed twice. So a fold's Gram matrix costs a product over the few test pairs alone. Designs are
as in `fits`, at either precision.
"""

import numpy as np
from numba.extending import register_jitable

from rsa_utils.rsa.kernels.folds import Folds, pair_index
from rsa_utils.rsa.kernels.products import (
    add_gram,
    add_rows,
    add_scaled,
    aligned_empty,
    aligned_zeros,
    packed_size,
    unpack_gram,
)
from rsa_utils.rsa.kernels.simd import kernel

MOST_TABLE_ENTRIES = 1 << 24
_CACHE_BYTES = 1 << 16


@register_jitable
def tables_pay(predictors: int, folds: Folds, count: int) -> bool:
    """Whether `count` folds save more work than the tables take, and the tables fit in memory."""
    saved = count * (folds.train_pairs.shape[1] - folds.test_pairs.shape[1])
    entries = folds.stimuli * predictors**2 // 2
    return saved > 2 * len(folds.roots) and entries <= MOST_TABLE_ENTRIES


@kernel
def stimulus_grams(design: np.ndarray, predictors: int, stimuli: int) -> np.ndarray:
    """The tables: the packed Gram matrix of each stimulus's pairs, and last that of all pairs."""
    size = packed_size(design, predictors + 1)
    tables = aligned_zeros(stimuli + 1, size, design.dtype)
    rows = np.empty(max(stimuli - 1, 0), np.intp)
    for i in range(stimuli):
        for j in range(stimuli - 1):
            rows[j] = pair_index(j, i, stimuli) if j < i else pair_index(i, j + 1, stimuli)
        add_gram(tables[i], design, rows)
        add_scaled(tables, stimuli * size, 0.5, tables, i * size, size)
    return tables


@kernel
def whole_squares(tables: np.ndarray, predictors: int, gram: np.ndarray) -> np.ndarray:
    """Each predictor's squared length over all pairs. `gram` is overwritten."""
    unpack_gram(tables[-1], gram)
    return np.array([gram[k, k] for k in range(predictors)])


@kernel
def subtract_gram(
    tables: np.ndarray,
    whole: np.ndarray,
    design: np.ndarray,
    folds: Folds,
    fold: int,
    gram: np.ndarray,
) -> float:
    """Fill a fold's `gram`. Returns the least share left of a predictor's `whole` square."""
    width, ones, tested = len(gram), len(whole), folds.test_stimuli[fold]
    packed, everything = aligned_empty(1, tables.shape[1], tables.dtype)[0], tables[-1]
    for n in range(len(packed)):
        packed[n] = everything[n]
    add_rows(packed, tables, tested, np.full(len(tested), -1.0))
    add_gram(packed, design, folds.test_pairs[fold])
    unpack_gram(packed, gram)
    least, per_copy = 1.0, 1 / gram[ones, ones]
    for k in range(ones):
        if folds.offset:
            add_scaled(gram, k * width, -gram[ones, k] * per_copy, gram, ones * width, width)
        if gram[k, k] < least * whole[k]:
            least = gram[k, k] / whole[k]
    return least


@kernel
def fold_moments(design: np.ndarray, folds: Folds, which: np.ndarray) -> np.ndarray:
    """`X.T @ y` of some folds. All take a few rows at a time, while those are in the cache."""
    moments = aligned_zeros(len(which), design.shape[1], design.dtype)
    step = _CACHE_BYTES // design[0].nbytes + 1
    for first in range(0, folds.train_pairs.shape[1], step):
        for n, fold in enumerate(which):
            rows, target = folds.train_pairs[fold], folds.targets[fold]
            add_rows(moments[n], design, rows[first : first + step], target[first : first + step])
    return moments
