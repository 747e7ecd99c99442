"""Whole populations: does a predicted population lay the images out as the recorded one does?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rsa_utils.encoding.reliability import spearman_brown
from rsa_utils.encoding.splits import held_out_splits, merge_groups
from rsa_utils.errors import InputError
from rsa_utils.geometry import centre_gram, centred, cosine_rdm
from rsa_utils.rsa.comparison import compare_rdms

MIN_POPULATION_SITES = 8  # The ceiling correlates patterns over half of them.


def generalisation_splits(
    labels: ArrayLike,
    repeats: int = 10,
    seed: int = 0,
    *,
    strata: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> np.ndarray:
    """Hold out every image of half the labels: (split, image).

    Pass objects, with categories as `strata`, for object generalisation. Pass categories for
    category generalisation. Labels that share one of the `groups` go to the same side.

    >>> generalisation_splits(["cat", "cat", "dog", "dog"], repeats=1).sum()
    np.int64(2)
    """
    whole = labels if groups is None else merge_groups(labels, groups)
    return held_out_splits(
        np.size(labels), repeats, seed, strata=strata, groups=whole, fraction=0.5
    )


def population_rdm(responses: np.ndarray, conditions: np.ndarray | None = None) -> np.ndarray:
    """Correlation distances between the patterns in `responses` (site, image).

    With `conditions` (image,), such as the object shown, each condition's images are averaged
    first, and the rows follow the conditions' order of first appearance.

    >>> population_rdm(np.array([[1, 2, 3], [2, 4, 2], [3, 6, 1]])).round(6)
    array([[0., 0., 2.],
           [0., 0., 2.],
           [2., 2., 0.]])
    """
    patterns = centred(_average(responses.T, conditions))
    return cosine_rdm(patterns @ patterns.T)


def model_rdm(gram: np.ndarray, conditions: np.ndarray | None = None) -> np.ndarray:
    """A model's own RDM, with nothing fitted: cosine distances once each unit is centred.

    This is `population_rdm` of the centred units, except that a pattern's mean over units is kept,
    because a Gram matrix does not record it.
    """
    gram = _average(_average(gram, conditions).T, conditions)
    return cosine_rdm(centre_gram(gram))


def rdm_similarity(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman correlation of two square RDMs over their pairs; 0 if either is flat."""
    above = ~np.tri(len(first), dtype=bool)
    return float(compare_rdms(first[above], second[above]))


def population_similarity(
    predicted: np.ndarray,
    responses: np.ndarray,
    splits: np.ndarray,
    conditions: np.ndarray | None = None,
) -> np.ndarray:
    """Similarity of the predicted to the recorded population's RDM of held-out images: (split,).

    Parameters
    ----------
    predicted : (split, site, image), from `neural_predictivity`
    responses : (site, image)
    splits : (split, image), True where held out
    conditions : (image,), optional
        Compare RDMs of these conditions' means, not of single images.
    """
    pairs = zip(
        held_out_rdms(predicted, responses, splits, conditions),
        held_out_rdms(responses, responses, splits, conditions),
        strict=True,
    )
    return np.array([rdm_similarity(*pair) for pair in pairs])


def held_out_rdms(
    values: np.ndarray, responses: np.ndarray, splits: np.ndarray, conditions: np.ndarray | None
) -> Iterator[np.ndarray]:
    """Each split's RDM of `values`, (split, site, image) or (site, image), on held-out images.

    Sites are standardised by their recorded `responses` to the training images. Otherwise their
    mean rates, which are the same for every image, would dominate each correlation.
    """
    for value, test in zip(
        np.broadcast_to(values, (len(splits), *responses.shape)), splits, strict=True
    ):
        training = responses[:, ~test]
        mean, spread = training.mean(axis=1)[:, None], training.std(axis=1)[:, None]
        scaled = (value[:, test] - mean) / np.where(spread > 0, spread, np.inf)
        yield population_rdm(scaled, None if conditions is None else conditions[test])


def population_ceiling(
    responses: np.ndarray,
    splits: np.ndarray,
    conditions: np.ndarray | None = None,
    seed: int = 0,
    repeats: int = 4,
) -> np.ndarray:
    """Similarity of the RDMs of two random halves of the sites, Spearman-Brown corrected: (split,).

    Arguments are those of `population_similarity`. Each split averages `repeats` halvings.
    """
    if len(responses) < MIN_POPULATION_SITES:
        raise InputError(
            f"A population's ceiling needs at least {MIN_POPULATION_SITES} sites, "
            f"but there are {len(responses)}."
        )
    r = np.empty((len(splits), repeats))
    for index, test in enumerate(splits):
        rng = np.random.default_rng([seed, index, 3])
        for repeat in range(repeats):
            halves = np.array_split(rng.permutation(responses), 2)
            rdms = [next(held_out_rdms(half, half, test[None], conditions)) for half in halves]
            r[index, repeat] = rdm_similarity(*rdms)
    return spearman_brown(r.mean(axis=1))


def _average(rows: np.ndarray, conditions: np.ndarray | None) -> np.ndarray:
    if conditions is None:
        return rows
    codes = pd.factorize(conditions)[0]
    member = codes == np.arange(codes.max() + 1)[:, None]
    return member / member.sum(axis=1, keepdims=True) @ rows
