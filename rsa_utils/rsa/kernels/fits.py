"""The weighted non-negative fits of one set of predictor RDMs, for all folds of a resample.

A *design* has a row for each pair of distinct stimuli and a column for each predictor, then a
column of ones and zero padding. Each row is scaled by the root of its pair's number of copies.
"""

from typing import NamedTuple

import numpy as np

from rsa_utils.rsa.kernels import nnls
from rsa_utils.rsa.kernels.products import (
    add_gram,
    add_rows,
    add_scaled,
    aligned_zeros,
    packed_size,
    unpack_gram,
)
from rsa_utils.rsa.kernels.simd import kernel, padded

# Subtracting sums loses digits. With less than this share left, the sum is taken afresh.
SAFE_REMAINDER = 1e-4
CONSTANT = 1e-24  # the share of a squared length that rounding leaves after centring
MOST_TABLE_ENTRIES = 1 << 24
_CACHE_BYTES = 1 << 16
FEW_PREDICTORS = 12  # up to here, a guess saves nothing


class Folds(NamedTuple):
    """A resample's folds. Stimuli and pairs are numbered among the resample's distinct ones."""

    train_stimuli: np.ndarray  # (fold, n)
    test_stimuli: np.ndarray
    train_pairs: np.ndarray
    test_pairs: np.ndarray
    targets: np.ndarray  # (fold, training pair), scaled like a design's rows
    norms: np.ndarray  # (fold,) the targets' lengths
    roots: np.ndarray  # (pair,) the roots of the pairs' copies
    offset: bool


@kernel
def pair_index(i: int, j: int, stimuli: int) -> int:
    """The place of the pair `i < j` in a condensed RDM."""
    return i * (2 * stimuli - i - 3) // 2 + j - 1


@kernel
def empty_design(roots: np.ndarray, predictors: int) -> np.ndarray:
    """A design in which only the column of ones is filled."""
    design = aligned_zeros(len(roots), padded(predictors + 1))
    for pair in range(len(roots)):
        design[pair, predictors] = roots[pair]
    return design


@kernel
def fit_folds(design: np.ndarray, predictors: int, folds: Folds) -> np.ndarray:
    """The predictors' weights in each fold: (fold, padded predictor).

    The training pairs are all pairs, less those of each test stimulus, plus the test pairs that
    this removed twice. So a fold's Gram matrix costs a product over the few test pairs alone.
    """
    width, count = design.shape[1], len(folds.norms)
    stimuli = folds.train_stimuli.shape[1] + folds.test_stimuli.shape[1]
    saved = count * (folds.train_pairs.shape[1] - folds.test_pairs.shape[1])
    subtract = saved > 2 * len(design) and stimuli * packed_size(width) <= MOST_TABLE_ENTRIES
    tables = _stimulus_grams(design, stimuli if subtract else 0)
    moments = _moments(design, folds) if subtract else np.empty((count, width))
    gram, packed = aligned_zeros(width, width), aligned_zeros(1, packed_size(width))[0]
    unpack_gram(tables[-1], gram)
    whole = np.diag(gram).copy()
    minus_ones = np.full(folds.test_stimuli.shape[1], -1.0)
    weights, guess, factor = np.zeros((count, width)), np.zeros(width), nnls.factor_space(width)
    for fold in range(count):
        moment = moments[fold]
        if subtract:
            packed.fill(0)
            add_scaled(packed, 0, 1.0, tables, stimuli * len(packed), len(packed))
            add_rows(packed, tables, folds.test_stimuli[fold], minus_ones)
            add_gram(packed, design, folds.test_pairs[fold])
            unpack_gram(packed, gram)
        if not (subtract and _finish_gram(gram, predictors, folds.offset, whole)):
            training = design[folds.train_pairs[fold]]
            normal_equations(training, predictors, folds.targets[fold], folds.offset, gram, moment)
        if predictors <= FEW_PREDICTORS:
            nnls.solve(gram, moment, folds.norms[fold], weights[fold], factor)
        else:
            add_scaled(weights, fold * width, 1.0, guess, 0, width)
            nnls.solve_from_guess(gram, moment, folds.norms[fold], weights[fold], factor)
            for k in range(width):
                guess[k] += (weights[fold, k] - guess[k]) / (fold + 1)
    return weights


@kernel
def normal_equations(
    design: np.ndarray,
    predictors: int,
    target: np.ndarray,
    offset: bool,
    gram: np.ndarray,
    moment: np.ndarray,
) -> None:
    """Fill `gram` and `moment` from a design of training rows, which is centred in place."""
    width, rows = design.shape[1], np.arange(len(design))
    means = np.zeros(width)
    if offset:
        roots = design[:, predictors].copy()
        add_rows(means, design, rows, roots)
        copies = means[predictors]
        for k in range(width):
            means[k] /= copies
        for row in rows:
            add_scaled(design, row * width, -roots[row], means, 0, width)
        for k in range(width):
            means[k] = means[k] ** 2 * copies  # the squared length that centring removed
    packed = np.zeros(packed_size(width))
    add_gram(packed, design, rows)
    unpack_gram(packed, gram)
    moment.fill(0)
    add_rows(moment, design, rows, target)
    for k in range(width):
        if k >= predictors or gram[k, k] <= CONSTANT * means[k]:
            gram[k, k] = 0


@kernel
def _moments(design: np.ndarray, folds: Folds) -> np.ndarray:
    """Each fold's `X.T @ y`. All folds take a few rows at a time, while those are in the cache."""
    moments = aligned_zeros(len(folds.norms), design.shape[1])
    step = _CACHE_BYTES // design[0].nbytes + 1
    for first in range(0, folds.train_pairs.shape[1], step):
        for fold in range(len(moments)):
            rows, target = folds.train_pairs[fold], folds.targets[fold]
            add_rows(
                moments[fold], design, rows[first : first + step], target[first : first + step]
            )
    return moments


@kernel
def _stimulus_grams(design: np.ndarray, stimuli: int) -> np.ndarray:
    """The packed Gram matrix of each stimulus's pairs, and last that of all pairs."""
    size = packed_size(design.shape[1])
    tables, rows = aligned_zeros(stimuli + 1, size), np.empty(max(stimuli - 1, 0), np.intp)
    for i in range(stimuli):
        for j in range(stimuli - 1):
            rows[j] = pair_index(j, i, stimuli) if j < i else pair_index(i, j + 1, stimuli)
        add_gram(tables[i], design, rows)
        add_scaled(tables, stimuli * size, 0.5, tables, i * size, size)
    return tables


@kernel
def _finish_gram(gram: np.ndarray, predictors: int, offset: bool, whole: np.ndarray) -> bool:
    """Centre a Gram matrix by its column of ones. False if too few digits are left."""
    width, safe = len(gram), True
    for k in range(predictors):
        if offset:
            mean = gram[k, predictors] / gram[predictors, predictors]
            add_scaled(gram, k * width, -mean, gram, predictors * width, width)
        safe &= gram[k, k] >= SAFE_REMAINDER * whole[k]
    gram[predictors, predictors] = 0
    return safe
