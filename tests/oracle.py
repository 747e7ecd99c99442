"""The reweighting analysis as a plain SciPy loop: the tests' oracle and the benchmarks' baseline.

It repeats every copy of a stimulus and subject, as the paper describes, and shares no arithmetic
with the library.
"""

import numpy as np
from scipy.optimize import nnls
from scipy.stats import rankdata


def plain_loop(brain, model, resample, offset):
    """Mean scores over a resample's folds, by (layer, variant) and ("ceiling", bound)."""
    stimuli, subjects = resample.stimuli, resample.subjects
    folds = [
        score_fold(brain, model, *sides(stimuli, held), *sides(subjects, held_subjects), offset)
        for held, held_subjects in zip(stimuli.held_out, subjects.held_out, strict=True)
    ]
    return {key: np.mean([fold[key] for fold in folds]) for key in folds[0]}


def sides(draw, held):
    return [np.repeat(draw.distinct[side], draw.copies[side]) for side in (~held, held)]


def pairs(stimuli):
    first, second = (stimuli[index] for index in np.triu_indices(len(stimuli), 1))
    return first[first != second], second[first != second]


def fit(predictors, target, offset):
    """Non-negative weights for predictors (pair, predictor)."""
    if offset:
        # Shifting by one row first turns a constant column into exact zeros.
        predictors, target = predictors - predictors[0], target - target[0]
        predictors, target = predictors - predictors.mean(axis=0), target - target.mean()
    return nnls(predictors, target)[0]


def score_fold(brain, model, train_stimuli, test_stimuli, train_subjects, test_subjects, offset):
    (i, j), (k, m) = pairs(train_stimuli), pairs(test_stimuli)
    target = brain[:, i, j][train_subjects].mean(axis=0)
    held_out = brain[:, k, m]
    subject_ranks = rankdata(held_out[test_subjects], axis=1)
    subject_ranks -= subject_ranks.mean(axis=1, keepdims=True)

    def spearman(prediction):
        ranks = rankdata(prediction)
        ranks -= ranks.mean()
        norms = np.linalg.norm(subject_ranks, axis=1) * np.linalg.norm(ranks)
        return np.mean(subject_ranks @ ranks / np.where(norms > 0, norms, 1))

    def weigh(predictors, weights):
        return (predictors * weights).sum(axis=1)  # a matrix product would break ties

    layers = {"raw": (model.rdms[:, i, j], model.rdms[:, k, m])}
    if model.coordinates is not None:
        equal, fitted = [], []
        for points in model.coordinates:
            train, test = np.abs(points[i] - points[j]), np.abs(points[k] - points[m])
            weights = fit(train, target, offset)
            equal.append((train.sum(axis=1), test.sum(axis=1)))
            fitted.append((train @ weights, weigh(test, weights)))
        for variant, rdms in (("pca", equal), ("fitted", fitted)):
            layers[variant] = tuple(np.array(side) for side in zip(*rdms, strict=True))

    everyone = np.concatenate([train_subjects, test_subjects])
    scores = {
        ("all", "mean"): spearman(layers["raw"][1].mean(axis=0)),
        ("ceiling", "lower"): spearman(held_out[train_subjects].mean(axis=0)),
        ("ceiling", "upper"): spearman(held_out[everyone].mean(axis=0)),
    }
    for variant, (train, test) in layers.items():
        for name, prediction in zip(model.layers, test, strict=True):
            scores[name, variant] = spearman(prediction)
        weights = fit(train.T, target, offset) if len(train) > 1 else 1
        scores["all", variant] = spearman(weigh(test.T, weights))
    return scores


def largest_difference(result, expected):
    """The largest gap between one resample of the library's result and `plain_loop`."""
    return np.max(
        [
            abs(value - result.ceiling.sel(bound=kind).item())
            if layer == "ceiling"
            else abs(value - result.score.sel(layer=layer, variant=kind).item())
            for (layer, kind), value in expected.items()
        ]
    )
