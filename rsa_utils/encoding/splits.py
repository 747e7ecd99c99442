"""Training and test sets of images. A set of splits is a boolean array (split, image): held out."""

import hashlib
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rsa_utils.errors import InputError

TEST_FRACTION = 0.25


def held_out_splits(
    n_images: int,
    repeats: int = 10,
    seed: int = 0,
    *,
    strata: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    fraction: float = TEST_FRACTION,
) -> np.ndarray:
    """Hold out a random `fraction` of the images, `repeats` times.

    A split depends on the seed and its own index alone, so more repeats extend the list.

    Parameters
    ----------
    strata : (image,), optional
        Each label, such as the object shown, gives the same share of its images.
    groups : (image,), optional
        Images that share a label stay on one side. A group takes its first image's stratum.

    Returns
    -------
    (split, image), True where held out

    Examples
    --------
    >>> splits = held_out_splits(8, repeats=3, groups=[0, 1, 2, 3, 0, 1, 2, 3])
    >>> splits.sum(axis=1), np.array_equal(splits[:, :4], splits[:, 4:])
    (array([2, 2, 2]), True)
    """
    if repeats < 1 or not 0 < fraction < 1:
        raise InputError("Splits need at least one repeat and a test fraction between 0 and 1.")
    group = label_codes(np.arange(n_images) if groups is None else groups, n_images, "groups")
    stratum = label_codes(np.zeros(n_images) if strata is None else strata, n_images, "labels")
    _, first, sizes = np.unique(group, return_index=True, return_counts=True)
    members = [np.flatnonzero(stratum[first] == code) for code in np.unique(stratum[first])]
    if len(sizes) < 2:
        raise InputError(f"All {n_images} images are in one group, so none can be held out.")

    held = np.zeros((repeats, len(sizes)), dtype=bool)
    for index in range(repeats):
        rng = np.random.default_rng([seed, index])
        owed = 0.0  # Rounding carries over, so that many small strata still add up to the fraction.
        for which in rng.permutation(len(members)):
            order = rng.permutation(members[which])
            owed += fraction * sizes[order].sum()
            chosen = order[np.cumsum(sizes[order]) - sizes[order] / 2 <= owed]
            held[index, chosen] = True
            owed -= sizes[chosen].sum()
        if held[index].all() or not held[index].any():  # A few big groups: miss the fraction.
            held[index, order[-1]] ^= True
    return held[:, group]


def label_codes(labels: ArrayLike, n_images: int, what: str) -> np.ndarray:
    """Number one label per image 0, 1, ... in order of first appearance."""
    values = np.asarray(labels)
    if values.shape != (n_images,):
        raise InputError(
            f"There are {n_images} images but {values.size} {what}. Give one for each image."
        )
    codes = pd.factorize(values)[0]
    if (codes < 0).any():
        raise InputError(
            f"Image {np.argmax(codes < 0)} (counting from 0) is blank in the {what}. Fill it in."
        )
    return codes


def copy_groups(items: Iterable[np.ndarray]) -> np.ndarray:
    """Group exact copies among images or feature rows.

    >>> copy_groups(np.array([[1, 2], [3, 4], [1, 2]]))
    array([0, 1, 0])
    """
    # Adding 0 turns -0.0 into 0.0, which is equal but has other bytes.
    digests = [hashlib.sha256((item + 0).tobytes()).hexdigest() for item in items]
    return pd.factorize(np.array(digests))[0]


def merge_groups(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Groups in which images stay together if either grouping joins them.

    >>> merge_groups(["a", "a", "b", "c"], [0, 1, 1, 2]).tolist()
    [0, 0, 0, 1]
    """
    n = np.size(first)
    left, right = label_codes(first, n, "groups"), label_codes(second, n, "groups")
    links = coo_array((np.ones(n), (left, n + right)), shape=(2 * n, 2 * n))
    return connected_components(links, directed=False)[1][left]


def check_splits(splits: np.ndarray, n_images: int, min_test: int) -> None:
    """Refuse anything but masks over `n_images` images that hold out at least `min_test`."""
    if splits.dtype != bool or splits.ndim != 2 or splits.shape[1] != n_images or not len(splits):
        raise InputError(
            f"Splits must be a boolean array, splits x {n_images} images, but got "
            f"{splits.dtype} of shape {splits.shape}. Make them with held_out_splits."
        )
    if (fewest := splits.sum(axis=1).min()) < min_test:
        raise InputError(
            f"A split holds out only {fewest} of the {n_images} images, and a score needs at "
            f"least {min_test}. Use more images, or smaller groups."
        )
