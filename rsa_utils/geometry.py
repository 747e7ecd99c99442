"""Inner products, and the distances and principal axes that follow from them."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from rsa_utils.errors import InputError

_ROWS_IN_CACHE = 64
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


def centred(rows: np.ndarray) -> np.ndarray:
    """Remove the mean along the last axis, in float64."""
    # Subtracting a member first leaves a constant row exactly zero; its mean may not.
    shifted = rows - rows[..., :1].astype(np.float64)
    shifted -= shifted.mean(axis=-1, keepdims=True)
    return shifted


def centre_gram(products: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """Move the origin of inner products (image, reference image) to the reference images' mean.

    ``reference`` has those images' products with each other, unless ``products`` is that already.
    """
    shifted = products - (products if reference is None else reference).mean(axis=0)
    shifted -= shifted.mean(axis=1, keepdims=True)
    return shifted


def cosines(products: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Divide inner products by the lengths whose squares are given. A zero vector gives 0."""
    lengths = [np.sqrt(np.where(squares > 0, squares, np.inf)) for squares in (first, second)]
    return products * (1 / lengths[0] * (1 / lengths[1]))


def squared_distances(gram: np.ndarray) -> np.ndarray:
    """Turn inner products into squared distances, ``G_ii + G_jj - G_ij - G_ji``.

    ``gram`` is (stimulus, stimulus). It is not symmetric if its sides come from different runs.
    """
    half = np.diagonal(gram)[:, None] - gram
    return half + half.T


def euclidean_rdm(patterns: np.ndarray) -> np.ndarray:
    """Return ``|x_i - x_j|`` for patterns (stimulus, channel)."""
    # Centring changes no distance, and keeps a large common mean from swamping the differences.
    shifted = patterns - patterns.mean(axis=0)
    # As in `squared_distances`, but a symmetric product needs no slow pass over its transpose.
    squared = shifted @ shifted.T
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
    variances, axes = np.linalg.eigh(centre_gram(gram))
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
    gram = gram_matrix(features)
    squared = squared_distances(gram)
    # A square root would magnify what rounding leaves of the distance between equal patterns.
    squared[squared <= 1e-13 * np.add.outer(gram.diagonal(), gram.diagonal())] = 0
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
    patterns = centred(patterns) if centre else patterns
    return patterns / np.sqrt(np.einsum("ij,ij->i", patterns, patterns))[:, None]


def cosine_rdm(gram: np.ndarray) -> np.ndarray:
    """Return one less the cosines of patterns with these inner products (stimulus, stimulus)."""
    rdm = cosines(gram, gram.diagonal()[:, None], gram.diagonal())
    np.maximum(np.subtract(1, rdm, out=rdm), 0, out=rdm)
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
