"""Distances and principal axes from inner products, shared by the readers and the RSA methods."""

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils.errors import InputError

_ROWS_IN_CACHE = 64


def squared_distances(gram: np.ndarray) -> np.ndarray:
    """Turn inner products into squared distances, ``G_ii + G_jj - G_ij - G_ji``.

    ``gram`` is (stimulus, stimulus). It is not symmetric if its sides come from different runs.
    """
    half = np.diagonal(gram)[:, None] - gram
    return half + half.T


def euclidean_rdm(patterns: np.ndarray) -> np.ndarray:
    """Return ``|x_i - x_j|`` for patterns (stimulus, channel)."""
    # Centring changes no distance, and keeps a large common mean from swamping the differences.
    centred = patterns - patterns.mean(axis=0)
    # As in `squared_distances`, but a symmetric product needs no slow pass over its transpose.
    squared = centred @ centred.T
    lengths = squared.diagonal().copy()
    squared *= -2
    for start in range(0, len(squared), _ROWS_IN_CACHE):
        rows = squared[start : start + _ROWS_IN_CACHE]
        rows += lengths[start : start + _ROWS_IN_CACHE, None] + lengths
        np.sqrt(np.maximum(rows, 0, out=rows), out=rows)
    return squared


def principal_coordinates(gram: np.ndarray, components: int) -> np.ndarray:
    """Place the stimuli on the leading principal axes of their own inner products.

    ``gram`` is (stimulus, stimulus) and the result (stimulus, component). Axes with no variance
    are zero, and the largest entry of every other axis is positive.
    """
    centred = gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean()
    variances, axes = np.linalg.eigh(centred)
    variances, axes = variances[::-1][:components], axes[:, ::-1][:, :components]
    rounding = len(gram) * np.finfo(float).eps * variances[0]
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return axes * signs * np.sqrt(np.where(variances > rounding, variances, 0))


def rdm_and_axes(
    patterns: np.ndarray, correlation: bool, components: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Euclidean or correlation RDM of (stimulus, ...), and its principal coordinates."""
    features = checked_patterns(patterns.reshape(len(patterns), -1), "stimulus")
    if correlation:
        features = unit_patterns(features, centre=True)
    features = features - features.mean(axis=0)
    gram = features @ features.T
    squared = np.maximum(squared_distances(gram), 0)
    axes = principal_coordinates(gram, min(components, len(features) - 1, features.shape[1]))
    return squared / 2 if correlation else np.sqrt(squared), axes


def unit_patterns(patterns: np.ndarray, centre: bool) -> np.ndarray:
    """Scale each pattern (stimulus, channel) to length 1, after removing its mean if asked.

    Inner products are then cosines, or with centring, Pearson correlations.
    """
    flat = np.ptp(patterns, axis=1) == 0 if centre else ~patterns.any(axis=1)
    if flat.any():
        raise InputError(
            f"The pattern of stimulus {flat.argmax() + 1} is {'constant' if centre else 'zero'}, "
            "so it has no direction to compare. Drop the stimulus, or use Euclidean distance."
        )
    if centre:
        patterns = patterns - patterns.mean(axis=1, keepdims=True)
    return patterns / np.sqrt(np.einsum("ij,ij->i", patterns, patterns))[:, None]


def cosine_rdm(unit: np.ndarray) -> np.ndarray:
    """Return ``1 - x_i . x_j`` for patterns (stimulus, channel) of length 1."""
    rdm = np.maximum(1 - unit @ unit.T, 0)
    np.fill_diagonal(rdm, 0)
    return rdm


def checked_patterns(patterns: ArrayLike, row: str) -> np.ndarray:
    """Return a float64 (row, channel) array, or name the first value that is not finite."""
    values = np.asarray(patterns, dtype=float)
    if values.ndim != 2 or not values.size:
        raise InputError(f"Expected one {row} a row and one channel a column, not {values.shape}.")
    if not np.isfinite(values).all():
        index, channel = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"{row.capitalize()} {index + 1} has {values[index, channel]} in channel "
            f"{channel + 1}. Drop the channel or the {row}."
        )
    return values
