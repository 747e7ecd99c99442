"""The weighted non-negative fits of one set of predictor RDMs, for all folds of a resample.

A *design* has a row for each pair of distinct stimuli and a column for each predictor, then a
column of ones and zero padding. Each row is scaled by the root of its pair's number of copies.
"""

import numpy as np

from rsa_utils.rsa.kernels import nnls
from rsa_utils.rsa.kernels.elimination import factor_space
from rsa_utils.rsa.kernels.folds import CONSTANT, Folds
from rsa_utils.rsa.kernels.products import (
    add_gram,
    add_rows,
    add_scaled,
    aligned_zeros,
    packed_size,
    unpack_gram,
)
from rsa_utils.rsa.kernels.simd import entry, kernel, padded
from rsa_utils.rsa.kernels.tables import (
    fold_moments,
    stimulus_grams,
    subtract_gram,
    tables_pay,
    whole_squares,
)

# Subtracting sums loses digits. With less than this share left, the sum is taken afresh.
SAFE_REMAINDER = 1e-4
FEW_PREDICTORS = 12  # up to here, a guess saves nothing


@entry
def empty_design(roots: np.ndarray, predictors: int) -> np.ndarray:
    """A design in which only the column of ones is filled."""
    design = aligned_zeros(len(roots), padded(predictors + 1))
    for pair in range(len(roots)):
        design[pair, predictors] = roots[pair]
    return design


@entry
def fit_folds(
    design: np.ndarray, predictors: int, folds: Folds, which: np.ndarray, weights: np.ndarray
) -> None:
    """Fill the rows `which` of `weights` (fold, padded predictor)."""
    width = design.shape[1]
    subtract = tables_pay(predictors, folds, len(which))
    tables = stimulus_grams(design, predictors, folds.stimuli if subtract else 0)
    moments = fold_moments(design, folds, which) if subtract else np.empty((len(which), width))
    gram, guess = aligned_zeros(width, width), np.zeros(width)
    whole, factor = whole_squares(tables, predictors, gram), factor_space(gram)
    for done, fold in enumerate(which):
        moment, found, norm = moments[done], weights[fold], folds.norms[fold]
        if not subtract or subtract_gram(tables, whole, design, folds, fold, gram) < SAFE_REMAINDER:
            training = design[folds.train_pairs[fold]]
            normal_equations(training, predictors, folds.targets[fold], folds.offset, gram, moment)
        if predictors <= FEW_PREDICTORS:
            nnls.solve(gram[:predictors], moment, norm, found, factor)
        else:
            for k in range(predictors):
                found[k] = guess[k]
            nnls.solve_from_guess(gram[:predictors], moment, norm, found, factor)
            for k in range(predictors):
                guess[k] += (found[k] - guess[k]) / (done + 1)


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
    packed = np.zeros(packed_size(design, predictors))
    add_gram(packed, design, rows)
    unpack_gram(packed, gram)
    moment.fill(0)
    add_rows(moment, design, rows, target)
    for k in range(predictors):
        if gram[k, k] <= CONSTANT * means[k]:
            gram[k, k] = 0
