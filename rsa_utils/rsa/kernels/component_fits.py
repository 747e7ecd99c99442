"""The first-level fit of one layer: found in float32, then corrected and checked in float64.

The correction is a step of iterative refinement. The exact slope at the rough weights, put through
the rough factor, removes their error but for its square. A fold that is in any doubt is fitted
again in float64 throughout.
"""

import numpy as np

from rsa_utils.rsa.kernels import nnls
from rsa_utils.rsa.kernels.component_rdms import STRIP, fill_design, predict, project
from rsa_utils.rsa.kernels.elimination import factor_space, solve_again
from rsa_utils.rsa.kernels.fits import empty_design, fit_folds
from rsa_utils.rsa.kernels.folds import Folds
from rsa_utils.rsa.kernels.products import add_rows, aligned_zeros
from rsa_utils.rsa.kernels.simd import entry, kernel, loose_kernel, padded
from rsa_utils.rsa.kernels.tables import (
    fold_moments,
    stimulus_grams,
    subtract_gram,
    tables_pay,
    whole_squares,
)

# The share of a column's square that subtraction, and then the other columns, must leave.
ROUGH_REMAINDER = 1e-3
LARGEST_CORRECTION = 3e-4  # relative to the weights. About its square remains as their error.
CORRECTION_COST = 10  # a Gram matrix over as many pairs costs the same at this many components
FLOAT32_NORMS = 1e-12, 1e12  # of targets whose products float32 can hold


def fit_components(points: np.ndarray, folds: Folds) -> np.ndarray:
    """The weights (fold, padded component) for `points` (stimulus, component)."""
    components, count = points.shape[1], len(folds.norms)
    weights, pending = np.zeros((count, padded(components + 1))), np.ones(count, bool)
    pays = components * folds.test_pairs.shape[1] > CORRECTION_COST * folds.train_pairs.shape[1]
    if pays and tables_pay(components, folds, count):
        # Powers of two bring each component into float32's range without rounding it.
        exponents = -np.frexp(np.ptp(points, axis=0))[1]
        scaled = np.ldexp(points, exponents)
        design = aligned_zeros(len(folds.roots), padded(components + 1, STRIP), np.float32)
        fill_design(design, scaled, folds.roots)
        wide = np.pad(scaled, ((0, 0), (0, design.shape[1] - components)))
        _fit_roughly(design, wide, components, folds, weights, pending)
        weights[:, :components] *= np.ldexp(1.0, exponents)
    if pending.any():
        design = empty_design(folds.roots, components)
        fill_design(design, points, folds.roots)
        fit_folds(design, components, folds, np.flatnonzero(pending), weights)
    return weights


@entry
def _fit_roughly(
    design: np.ndarray,
    points: np.ndarray,
    components: int,
    folds: Folds,
    weights: np.ndarray,
    pending: np.ndarray,
) -> None:
    """Fill `weights`, and clear `pending`, for the folds that pass every check."""
    width = design.shape[1]
    gram, guess = aligned_zeros(width, width, design.dtype), np.zeros(width, design.dtype)
    tables = stimulus_grams(design, components, folds.stimuli)
    moments = fold_moments(design, folds, np.arange(len(weights)))
    whole, factor = whole_squares(tables, components, gram), factor_space(gram)
    square, done = gram[:components], 0
    for fold in range(len(weights)):
        rough = guess.copy()
        if not (
            FLOAT32_NORMS[0] < folds.norms[fold] < FLOAT32_NORMS[1]
            and subtract_gram(tables, whole, design, folds, fold, gram) >= ROUGH_REMAINDER
            and nnls.pivot(square, moments[fold], rough, factor, ROUGH_REMAINDER)
        ):
            continue
        found, active = rough.astype(np.float64), np.flatnonzero(rough)
        slope = _exact_slope(points, found, active, folds, fold)
        if _correct(square, factor, active, slope, found) and nnls.is_clearly_optimal(
            square, slope, folds.norms[fold], found
        ):
            pending[fold], done = False, done + 1
            for k in range(components):
                weights[fold, k] = found[k]
                guess[k] += (rough[k] - guess[k]) / done


@loose_kernel
def _exact_slope(
    points: np.ndarray,
    weights: np.ndarray,
    active: np.ndarray,
    folds: Folds,
    fold: int,
) -> np.ndarray:
    """`X.T @ (y - c - X @ weights)` over a fold's training pairs, with their copies."""
    stimuli, pairs, target = folds.train_stimuli[fold], folds.train_pairs[fold], folds.targets[fold]
    values, roots = np.empty(len(pairs) + STRIP), np.empty(len(pairs))
    predict(points, weights, active, stimuli, values)
    for n in range(len(pairs)):
        roots[n] = folds.roots[np.uintp(pairs[n])]
    summed = copies = 0.0
    for n in range(len(pairs)):
        summed += roots[n] ** 2 * values[n]
        copies += roots[n] ** 2
    mean = summed / copies if folds.offset else 0.0
    for n in range(len(pairs)):
        values[n] = roots[n] * (target[n] - roots[n] * (values[n] - mean))
    return project(points, values, stimuli)


@kernel
def _correct(
    gram: np.ndarray, factor: np.ndarray, active: np.ndarray, slope: np.ndarray, weights: np.ndarray
) -> bool:
    """Move `weights`, and `slope` with them. False if the step is too large to be trusted."""
    step, change = slope[active].astype(np.float32), np.zeros(gram.shape[1], np.float32)
    solve_again(factor, step)
    add_rows(change, gram, active, step)
    for k in range(len(gram)):
        slope[k] -= change[k]
    moved = size = 0.0
    for n, k in enumerate(active):
        weights[k] += step[n]
        moved += np.float64(step[n]) ** 2 * gram[k, k]
        size += weights[k] ** 2 * gram[k, k]
    return moved <= LARGEST_CORRECTION**2 * size
