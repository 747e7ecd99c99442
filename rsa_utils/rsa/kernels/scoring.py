"""Fit and score a model in the folds of one resample.

Both scoring functions return sums over folds: the score of each layer and, last, of the whole
network; how often each of those had no positive weight; and the weights.
"""

import numpy as np

from rsa_utils.rsa.kernels import nnls
from rsa_utils.rsa.kernels.fits import Folds, empty_design, fit_folds, normal_equations, pair_index
from rsa_utils.rsa.kernels.folds import take
from rsa_utils.rsa.kernels.products import add_rows, aligned_zeros
from rsa_utils.rsa.kernels.ranks import score
from rsa_utils.rsa.kernels.simd import (
    LANES,
    add_distance,
    add_product,
    kernel,
    load,
    load_one,
    padded,
    splat,
    store,
)


@kernel
def score_fixed_layers(
    rdms: np.ndarray, layers: int, folds: Folds, judges: np.ndarray, pair_copies: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Score each of `rdms` (rdm, pair) as it is, and a weighted sum of the first `layers`."""
    design = empty_design(folds.roots, layers)
    for pair, root in enumerate(folds.roots):
        for layer in range(layers):
            design[pair, layer] = root * rdms[layer, pair]
    weights = fit_folds(design, layers, folds)
    scores, unfitted, rows = np.zeros(len(rdms) + 1), np.zeros(len(rdms) + 1), np.arange(len(rdms))
    for fold, pairs in enumerate(folds.test_pairs):
        predictions, copies = take(rdms, rows, pairs), pair_copies[pairs]
        _score_fold(predictions, weights[fold, :layers], judges[fold], copies, scores, unfitted)
    return scores, unfitted, weights.sum(axis=0)[:layers]


@kernel
def score_fitted_layers(
    coordinates: np.ndarray, folds: Folds, judges: np.ndarray, pair_copies: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The two-level fit of `coordinates` (layer, stimulus, component).

    The summed weights of the components (layer, component) follow those of the layers.
    """
    layers, _, components = coordinates.shape
    within = _fit_components(coordinates, folds)
    width = padded(layers + 1)
    gram, moment, factor = aligned_zeros(width, width), np.zeros(width), nnls.factor_space(width)
    scores, unfitted, summed = np.zeros(layers + 1), np.zeros(layers + 1), np.zeros(layers)
    weights, fitted = np.zeros(width), np.empty(folds.train_pairs.shape[1] + 2 * LANES)
    predictions = aligned_zeros(layers, padded(folds.test_pairs.shape[1]) + 2 * LANES)
    for fold, pairs in enumerate(folds.test_pairs):
        roots = folds.roots[folds.train_pairs[fold]]
        design = empty_design(roots, layers)
        for layer in range(layers):
            points, own = coordinates[layer], within[layer, fold]
            active = np.flatnonzero(own)
            unfitted[layer] += len(active) == 0
            _predict(points, own, active, folds.train_stimuli[fold], fitted)
            _predict(points, own, active, folds.test_stimuli[fold], predictions[layer])
            for pair, root in enumerate(roots):
                design[pair, layer] = root * fitted[pair]
        normal_equations(design, layers, folds.targets[fold], folds.offset, gram, moment)
        nnls.solve(gram, moment, folds.norms[fold], weights, factor)
        _score_fold(
            predictions, weights[:layers], judges[fold], pair_copies[pairs], scores, unfitted
        )
        for layer in range(layers):
            summed[layer] += weights[layer]
    return scores, unfitted, summed, within.sum(axis=1)[:, :components]


@kernel
def _score_fold(
    predictions: np.ndarray,
    weights: np.ndarray,
    judge: np.ndarray,
    copies: np.ndarray,
    scores: np.ndarray,
    unfitted: np.ndarray,
) -> None:
    for row in range(len(predictions)):
        scores[row] += score(predictions[row], judge, copies)
    combined = np.zeros(predictions.shape[1])
    add_rows(combined, predictions, np.arange(len(weights)), weights)
    scores[-1] += score(combined, judge, copies)
    unfitted[-1] += not weights.any()


@kernel
def _fit_components(coordinates: np.ndarray, folds: Folds) -> np.ndarray:
    """First-level weights: (layer, fold, padded component)."""
    layers, stimuli, components = coordinates.shape
    design = empty_design(folds.roots, components)
    width, zero = design.shape[1], splat(0.0)
    weights, points = np.empty((layers, len(folds.norms), width)), aligned_zeros(stimuli, width)
    for layer in range(layers):
        for i in range(stimuli):
            for k in range(components):
                points[i, k] = coordinates[layer, i, k]
        pair = 0
        for i in range(stimuli):
            for j in range(i + 1, stimuli):
                root = splat(folds.roots[pair])
                for k in range(0, width, LANES):
                    apart = add_distance(
                        zero, load(points, i * width + k), load(points, j * width + k)
                    )
                    store(design, pair * width + k, add_product(zero, root, apart))
                design[pair, components] = folds.roots[pair]
                pair += 1
        fitted = fit_folds(design, components, folds)
        for fold in range(len(fitted)):
            for k in range(width):
                weights[layer, fold, k] = fitted[fold, k]
    return weights


@kernel
def _predict(
    points: np.ndarray, weights: np.ndarray, active: np.ndarray, chosen: np.ndarray, out: np.ndarray
) -> None:
    """The weighted sum of the `active` components' RDMs, for the pairs of `chosen` stimuli.

    `out` needs two spare vectors at its end.
    """
    count = len(chosen)
    width = count + 2 * LANES
    stretched = np.zeros((len(active), width))
    for n in range(len(active)):
        k = np.uintp(active[n])
        for i in range(count):
            stretched[n, i] = weights[k] * points[np.uintp(chosen[i]), k]
    for i in range(count - 1):
        for j in range(i + 1, count, 2 * LANES):
            near = far = splat(0.0)
            for row in range(0, stretched.size, width):
                own = load_one(stretched, row + i)
                near = add_distance(near, own, load(stretched, row + j))
                far = add_distance(far, own, load(stretched, row + j + LANES))
            # What runs past the last stimulus is overwritten by the next row of pairs.
            store(out, pair_index(i, j, count), near)
            store(out, pair_index(i, j, count) + LANES, far)
