"""How well a linear classifier reads labels from a representation, be it neurons or a model."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from rsa_utils.encoding.gram import check_gram
from rsa_utils.encoding.splits import check_splits, label_codes
from rsa_utils.encoding.svm import svm_decisions
from rsa_utils.errors import InputError
from rsa_utils.geometry import gram_matrix


def decode(
    gram: np.ndarray,
    labels: ArrayLike,
    splits: np.ndarray,
    *,
    cost: float = 1.0,
    weights: np.ndarray | None = None,
    train: np.ndarray | None = None,
) -> xr.Dataset:
    """Train linear SVMs on each split's training images, and test them on the held-out ones.

    Parameters
    ----------
    gram : (image, image)
    labels : (image,)
    splits : (split, image), True where held out
    weights : (image,), optional
        How much each image counts, in training and in the scores.
    train : (split, image), optional
        Train on these images, in place of all that are not held out.

    Returns
    -------
    Dataset
        ``accuracy`` (split): how often the highest decision value is the right label's.
        ``balanced_accuracy`` (split): the mean over labels of the one-against-rest hit and
        correct-rejection rates, with chance at 0.5. ``decision`` (split, image, label): NaN unless
        held out. Labels are sorted.

    Examples
    --------
    >>> from rsa_utils.encoding import held_out_splits
    >>> labels = np.arange(24) % 3
    >>> splits = held_out_splits(24, repeats=2, strata=labels)
    >>> decode(gram_matrix(np.eye(3)[labels]), labels, splits).accuracy.values
    array([1., 1.])
    """
    check_gram(gram, np.size(labels), "labels")
    check_splits(splits, len(gram), min_test=2)
    train = ~splits if train is None else train & ~splits
    check_labels(labels, train)
    names, classes = np.unique(np.asarray(labels), return_inverse=True)
    weight = np.ones(len(gram)) if weights is None else np.asarray(weights, dtype=float)
    if weight.shape != classes.shape or not (weight >= 0).all() or cost <= 0:
        raise InputError("Decoding needs a positive cost, and one non-negative weight per image.")

    decision = np.full((*splits.shape, len(names)), np.nan)
    accuracy, balanced = np.empty((2, len(splits)))
    for index, test in enumerate(splits):
        values = svm_decisions(gram, classes, train[index], test, cost=cost, weights=weight)
        decision[index, test] = values
        accuracy[index] = np.average(values.argmax(axis=1) == classes[test], weights=weight[test])
        member = classes[test, None] == np.arange(len(names))
        sides = np.stack([member, ~member]) * weight[test, None]
        right, total = (sides * ((values > 0) == member)).sum(axis=1), sides.sum(axis=1)
        tested = (total > 0).all(axis=0)
        balanced[index] = (right[:, tested] / total[:, tested]).mean() if tested.any() else np.nan
    return xr.Dataset(
        {
            "accuracy": ("split", accuracy),
            "balanced_accuracy": ("split", balanced),
            "decision": (("split", "image", "label"), decision),
        },
        coords={"label": names},
    )


def check_labels(labels: ArrayLike, train: np.ndarray) -> None:
    """Refuse labels that a classifier could not learn from the images in `train` (split, image)."""
    codes = label_codes(labels, train.shape[1], "labels")
    if codes.max() == 0:
        raise InputError("Decoding needs at least two different labels, but all images share one.")
    for images in train:
        if len(unseen := np.flatnonzero(~np.isin(codes, codes[images]))):
            raise InputError(
                f"A split leaves no training image with the label "
                f"{str(np.asarray(labels)[unseen[0]])!r}. Give each label several images, in more "
                "than one group, and stratify the splits by label."
            )


def population_gram(responses: np.ndarray) -> np.ndarray:
    """Gram matrix of responses (site, image), each site scaled to unit variance.

    Without the scaling, the few sites with the highest firing rates would do all the decoding.
    """
    return gram_matrix((responses / responses.std(axis=1, keepdims=True)).T)


def accuracy_by_sites(
    responses: np.ndarray,
    labels: ArrayLike,
    splits: np.ndarray,
    sizes: Sequence[int],
    seed: int = 0,
) -> xr.DataArray:
    """Accuracy (sites, split) from random subsets of the sites of `responses` (site, image)."""
    accuracy = np.empty((len(sizes), len(splits)))
    for index, test in enumerate(splits):
        order = np.random.default_rng([seed, index, 1]).permutation(len(responses))
        for row, size in enumerate(sizes):
            gram = population_gram(responses[order[:size]])
            accuracy[row, index] = decode(gram, labels, test[None]).accuracy.item()
    return xr.DataArray(accuracy, dims=("sites", "split"), coords={"sites": list(sizes)})


def accuracy_by_examples(
    gram: np.ndarray, labels: ArrayLike, splits: np.ndarray, sizes: Sequence[int], seed: int = 0
) -> xr.DataArray:
    """Accuracy (examples, split) when trained on at most so many random images of each label."""
    codes = label_codes(labels, len(gram), "labels")
    rank = np.zeros(splits.shape, dtype=int)
    for index, test in enumerate(splits):
        rng = np.random.default_rng([seed, index, 2])
        for code in range(codes.max() + 1):
            candidates = (codes == code) & ~test
            rank[index, candidates] = rng.permutation(candidates.sum())
    accuracy = [decode(gram, labels, splits, train=rank < size).accuracy for size in sizes]
    return xr.DataArray(accuracy, dims=("examples", "split"), coords={"examples": list(sizes)})
