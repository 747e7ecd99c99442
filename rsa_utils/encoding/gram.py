"""Gram matrices: all that a linear read-out needs to know of a representation."""

import numpy as np
from scipy.linalg import issymmetric
from scipy.linalg.lapack import dpotrf

from rsa_utils.errors import InputError
from rsa_utils.geometry import centre_gram

# How far below zero rounding may take an eigenvalue, as a share of the mean diagonal.
_ROUNDING = 1e-3


def split_gram(
    gram: np.ndarray, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The (train, train) and (test, train) blocks, as if units were centred on the training images.

    `train` and `test` are boolean masks, (image,).
    """
    columns = gram.compress(train, axis=1).astype(np.float64, copy=False)
    within = columns[train]
    return centre_gram(within), centre_gram(columns[test], within)


def check_gram(gram: np.ndarray, n_images: int, what: str) -> None:
    """Refuse anything but a Gram matrix of the `n_images` images of `what`."""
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
    if gram.any() and not _holds_inner_products(gram):
        raise InputError(
            "This is not a Gram matrix, which is symmetric and has no negative eigenvalue. If it "
            "holds features or distances, pass gram_matrix(features)."
        )


def _holds_inner_products(gram: np.ndarray) -> bool:
    slack = _ROUNDING * gram.diagonal().mean()
    shifted = np.array(gram, np.float64, order="C")
    shifted.flat[:: len(gram) + 1] += slack
    return issymmetric(shifted, atol=abs(slack)) and not dpotrf(shifted.T, overwrite_a=True)[1]
