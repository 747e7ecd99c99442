"""Fit and score a model in the folds of one resample.

Both scoring functions return sums over folds: the score of each layer and, last, of the whole
network; how often each of those had no positive weight; and the weights.
"""

import numpy as np

from rsa_utils.rsa.kernels import nnls
from rsa_utils.rsa.kernels.component_rdms import predict
from rsa_utils.rsa.kernels.elimination import factor_space
from rsa_utils.rsa.kernels.fits import empty_design, fit_folds, normal_equations
from rsa_utils.rsa.kernels.folds import Folds, take
from rsa_utils.rsa.kernels.products import add_rows, aligned_zeros
from rsa_utils.rsa.kernels.simd import LANES, entry, kernel, padded
from rsa_utils.rsa.kernels.similarity import score


def score_fixed_layers(
    rdms: np.ndarray, layers: int, folds: Folds, judges: np.ndarray, pair_copies: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Score each of `rdms` (rdm, pair) as it is, and a weighted sum of the first `layers`."""
    design = empty_design(folds.roots, layers)
    design[:, :layers] = (folds.roots * rdms[:layers, : len(design)]).T
    weights = np.zeros((len(judges), design.shape[1]))
    fit_folds(design, layers, folds, np.arange(len(judges)), weights)
    scores, unfitted = _score_fixed(rdms, layers, weights, folds, judges, pair_copies)
    return scores, unfitted, weights.sum(axis=0)[:layers]


@entry
def _score_fixed(
    rdms: np.ndarray,
    layers: int,
    weights: np.ndarray,
    folds: Folds,
    judges: np.ndarray,
    pair_copies: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    scores, unfitted, rows = np.zeros(len(rdms) + 1), np.zeros(len(rdms) + 1), np.arange(len(rdms))
    for fold, pairs in enumerate(folds.test_pairs):
        predictions, copies = take(rdms, rows, pairs), pair_copies[pairs]
        own = weights[fold, :layers]
        _score_fold(predictions, own, judges[fold], copies, folds.measure, scores, unfitted)
    return scores, unfitted


@entry
def score_fitted_layers(
    coordinates: np.ndarray,
    within: np.ndarray,
    fixed: np.ndarray,
    folds: Folds,
    judges: np.ndarray,
    pair_copies: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The second level, over `coordinates` (layer, stimulus, component) and `fixed` (rdm, pair).

    `within` (layer, fold, component) has the first level's weights.
    """
    layers, count = len(coordinates), len(coordinates) + len(fixed)
    width = padded(count + 1)
    gram, moment = aligned_zeros(width, width), np.zeros(width)
    factor = factor_space(gram)
    scores, unfitted, summed = np.zeros(count + 1), np.zeros(count + 1), np.zeros(count)
    weights, fitted = np.zeros(width), np.empty(folds.train_pairs.shape[1] + 2 * LANES)
    predictions = aligned_zeros(count, padded(folds.test_pairs.shape[1]) + 2 * LANES)
    for fold, pairs in enumerate(folds.test_pairs):
        roots = folds.roots[folds.train_pairs[fold]]
        design = empty_design(roots, count)
        for layer in range(layers):
            points, own = coordinates[layer], within[layer, fold]
            active = np.flatnonzero(own)
            unfitted[layer] += len(active) == 0
            predict(points, own, active, folds.train_stimuli[fold], fitted)
            predict(points, own, active, folds.test_stimuli[fold], predictions[layer])
            for pair, root in enumerate(roots):
                design[pair, layer] = root * fitted[pair]
        for row, rdm in enumerate(fixed):
            for n, pair in enumerate(folds.train_pairs[fold]):
                design[n, layers + row] = roots[n] * rdm[pair]
            for n, pair in enumerate(pairs):
                predictions[layers + row, n] = rdm[pair]
        normal_equations(design, count, folds.targets[fold], folds.offset, gram, moment)
        nnls.solve(gram[:count], moment, folds.norms[fold], weights, factor)
        judge, copies = judges[fold], pair_copies[pairs]
        _score_fold(predictions, weights[:count], judge, copies, folds.measure, scores, unfitted)
        for layer in range(count):
            summed[layer] += weights[layer]
    return scores, unfitted, summed


@kernel
def _score_fold(
    predictions: np.ndarray,
    weights: np.ndarray,
    judge: np.ndarray,
    copies: np.ndarray,
    measure: int,
    scores: np.ndarray,
    unfitted: np.ndarray,
) -> None:
    for row in range(len(predictions)):
        scores[row] += score(predictions[row], judge, copies, measure)
    combined = np.zeros(predictions.shape[1])
    add_rows(combined, predictions, np.arange(len(weights)), weights)
    scores[-1] += score(combined, judge, copies, measure)
    unfitted[-1] += not weights.any()
