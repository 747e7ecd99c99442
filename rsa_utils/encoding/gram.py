"""Gram matrices: all that a linear read-out needs to know of a representation."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from rsa_utils.errors import InputError

_BLOCK_UNITS = 4096


def gram_matrix(features: ArrayLike, precision: DTypeLike = np.float64) -> np.ndarray:
    """Inner products between images, after centring each unit: ``K = X Xᵀ``.

    Units are taken a block at a time, so a wide single-precision or memory-mapped layer is never
    copied whole.

    Parameters
    ----------
    features : (image, unit), or (image, ...) with any layout of units
    precision : of the products within a block. float32 takes half the time, and keeps six digits.

    Returns
    -------
    (image, image), float64

    Examples
    --------
    >>> gram_matrix([[0, 5], [2, 5]])
    array([[ 1., -1.],
           [-1.,  1.]])
    """
    units = np.asarray(features)
    units = units.reshape(len(units), -1)
    gram = np.zeros((len(units), len(units)))
    for start in range(0, units.shape[1], _BLOCK_UNITS):
        block = units[:, start : start + _BLOCK_UNITS].astype(precision)
        if not np.isfinite(block).all():
            image, unit = np.argwhere(~np.isfinite(block))[0]
            raise InputError(
                f"The features hold {block[image, unit]} at image {image}, unit {start + unit} "
                "(counting from 0). Every value must be finite: drop that image or unit."
            )
        block -= block[0].copy()  # exact where images differ little, unlike a rounded mean
        block -= block.mean(axis=0)
        scale = np.ldexp(1.0, np.frexp(max(block.max(), -block.min()))[1])
        block /= block.dtype.type(scale)  # so that squares neither overflow nor vanish
        gram += (block @ block.T) * scale**2
    return gram


def split_gram(
    gram: np.ndarray, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The (train, train) and (test, train) blocks, as if units were centred on the training images.

    `train` and `test` are boolean masks, (image,).
    """
    columns = gram.compress(train, axis=1)
    blocks = tuple(columns[rows].astype(np.float64, copy=False) for rows in (train, test))
    mean = blocks[0].mean(axis=0)
    for block in blocks:
        block -= mean
        block -= block.mean(axis=1, keepdims=True)
    return blocks[0], blocks[1]


def check_gram(gram: np.ndarray, n_images: int, what: str) -> None:
    """Refuse a Gram matrix that does not cover the `n_images` images of `what`."""
    if gram.ndim != 2 or gram.shape[0] != gram.shape[1]:
        raise InputError(
            f"Expected a Gram matrix, images x images, but got shape {gram.shape}. "
            "Pass gram_matrix(features)."
        )
    if len(gram) != n_images:
        raise InputError(
            f"The features cover {len(gram)} images but the {what} cover {n_images}. "
            "Both must describe the same images, in the same order."
        )
    if not np.isfinite(gram).all():
        raise InputError("The Gram matrix holds NaN or infinity. Check the model's features.")
