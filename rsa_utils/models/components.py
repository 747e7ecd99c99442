"""Distances and exact principal components from the images x images matrix of dot products."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, get_blas_funcs
from scipy.sparse.linalg import LinearOperator, eigsh

from rsa_utils.geometry import centre_gram, gram_matrix, squared_distances, unit_patterns
from rsa_utils.threads import limit_threads

BLOCK_UNITS = 16_000  # summed at the patterns' precision; blocks are added up in float64
# Relative error of a long dot product, in units of the machine's epsilon.
PRODUCT_ERROR = 2
# How many times its squared rounding error a quantity must be, to count as signal.
LAYER_MARGIN = 1e4
DISTANCE_MARGIN = 10
COMPONENT_MARGIN = 2
# Lanczos iteration beats a dense solver above this size, if few eigenpairs are wanted.
LANCZOS_SIZE = 1000


@dataclass(frozen=True, eq=False)
class Gram:
    """Dot products between activation patterns, each measured from one common origin.

    Attributes
    ----------
    matrix : array (image, image)
    error : array (image,)
        The squared length of each pattern's rounding error.

    >>> patterns = np.array([[0.0, 0.0], [3.0, 4.0]])
    >>> Gram(patterns @ patterns.T, np.zeros(2)).distances()
    array([[0., 5.],
           [5., 0.]])
    """

    matrix: np.ndarray
    error: np.ndarray

    @property
    def resolved(self) -> bool:
        """Whether the images differ by far more than rounding error."""
        variance = np.diagonal(self.matrix).mean() - self.matrix.mean()
        return bool(np.isfinite(variance) and variance > LAYER_MARGIN * self.error.mean())

    def centred(self) -> np.ndarray:
        """Dot products of the patterns' differences from their mean: (image, image)."""
        return centre_gram(self.matrix)

    def distances(self, images: slice = slice(None)) -> np.ndarray:
        """Euclidean distances, d_ij² = G_ii + G_jj - 2 G_ij. Within rounding error they are 0."""
        matrix, error = self.matrix[images, images], self.error[images]
        squares = squared_distances(matrix)
        squares[squares <= DISTANCE_MARGIN * np.add.outer(error, error)] = 0
        return np.sqrt(squares)

    def coordinates(self, images: slice, reference: slice, count: int) -> np.ndarray:
        """Positions (image, component) on the principal axes of the reference images.

        If the centred reference patterns X have X Xᵀ v = λ v, then Xᵀ v / √λ is a principal axis,
        and a centred pattern y lies at (y Xᵀ) v / √λ on it. No axis is ever formed. Components
        whose variance is within rounding error are 0.
        """
        within = self.matrix[reference, reference]
        across = centre_gram(self.matrix[images, reference], within)
        coordinates = np.zeros((len(across), count))
        floor = COMPONENT_MARGIN * self.error[reference].sum()
        if np.trace(within) - within.mean(axis=0).sum() > floor:
            values, vectors = _leading_eigenpairs(centre_gram(within), count, floor)
            real = np.count_nonzero(values > floor)
            coordinates[:, :real] = across @ vectors[:, :real] / np.sqrt(values[:real])
        # An axis has no sign of its own: point each towards the image that lies farthest out.
        farthest = coordinates[np.abs(coordinates).argmax(axis=0), np.arange(count)]
        coordinates *= np.where(farthest < 0, -1, 1)
        # Images that are equal but for rounding must not be told apart by a component.
        return coordinates[(self.distances(images) == 0).argmax(axis=1)]


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums over a layer's units, from which both distances' Gram matrices follow.

    Patterns are written x_i = o + d_i, where o is the first image's. Keeping o apart preserves
    differences between images that are tiny beside what all images share.

    Attributes
    ----------
    products : array (image + 2, image + 2)
        Dot products between d_1 ... d_n, o and a pattern of ones.
    precision : the type in which activations and products were computed.
    noise : the squared length of the forward pass's rounding error in one pattern.
    """

    products: np.ndarray
    precision: str
    noise: float

    def __add__(self, other: Moments) -> Moments:
        """The moments of two sets of units side by side."""
        return Moments(self.products + other.products, self.precision, self.noise + other.noise)

    def gram(self, normalised: bool) -> Gram:
        """The Gram matrix of the untouched patterns, or of centred patterns of unit length."""
        differences = self.products[:-2, :-2]
        limits = np.finfo(self.precision)
        relative = PRODUCT_ERROR * float(limits.eps)
        underflow = self.products[-1, -1] * float(limits.tiny)
        error = relative * np.diagonal(differences) + self.noise + underflow
        if not normalised:
            return Gram(differences, error)
        return self._normalised(error, relative * self.products[-2, -2])

    def _normalised(self, error: np.ndarray, origin_error: float) -> Gram:
        """With u the centred o at unit length, split each centred pattern along and across u."""
        sums = self.products[-1] / np.sqrt(self.products[-1, -1])
        with_origin = self.products[-2] - sums[-2] * sums
        has_direction = with_origin[-2] > DISTANCE_MARGIN * origin_error
        along = with_origin / np.sqrt(with_origin[-2]) if has_direction else np.zeros_like(sums)
        removed = np.stack([sums[:-2], along[:-2]], axis=1)
        matrix = removed @ -removed.T.copy()
        matrix += self.products[:-2, :-2]
        heights = along[-2] + along[:-2]
        squares = heights**2 + np.diagonal(matrix)
        # A pattern that is equal in all units has no direction. It becomes the zero vector.
        squares[squares <= DISTANCE_MARGIN * (error + origin_error)] = np.inf
        shrink = 1 / np.sqrt(squares)
        matrix *= shrink
        matrix *= shrink[:, None]
        from_u = heights * shrink - 1
        matrix += np.outer(from_u, from_u)
        return Gram(matrix, error * shrink**2 + PRODUCT_ERROR * np.finfo(float).eps * from_u**2)


def gram_of(patterns: np.ndarray, normalised: bool = False) -> Gram:
    """The Gram matrix of patterns (image, unit) that are in memory, at their own precision.

    >>> gram_of(np.array([[1.0, 2, 3], [6, 4, 2]]), normalised=True).distances().round(6)
    array([[0., 2.],
           [2., 0.]])
    """
    precision = np.result_type(patterns, np.float32)
    matrix = gram_matrix(unit_patterns(patterns, True) if normalised else patterns, precision)
    return Gram(matrix, PRODUCT_ERROR * float(np.finfo(precision).eps) * matrix.diagonal())


def _leading_eigenpairs(
    matrix: np.ndarray, count: int, error: float
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, in falling order, and their vectors as columns."""
    size = len(matrix)
    if size < max(LANCZOS_SIZE, 10 * count):
        with limit_threads(1):  # at this size, more threads only wait for each other
            values, vectors = eigh(matrix.T, subset_by_index=(max(size - count, 0), size - 1))
        return values[::-1], vectors[:, ::-1]
    # ARPACK's tolerance is relative to each eigenvalue. The shift lets those near zero converge.
    shift = np.trace(matrix) / size

    # The time goes into reading the matrix. If its `error` is already float32's, half is enough.
    rough = error > np.finfo(np.float32).eps * np.trace(matrix)
    scaled = np.empty(matrix.shape, np.float32 if rough else np.float64)
    np.divide(matrix, shift, out=scaled)
    symmetric_product = get_blas_funcs("symv", [scaled])

    def multiply(vector: np.ndarray) -> np.ndarray:
        return symmetric_product(1, scaled.T, vector) + vector

    start = np.random.default_rng(0).standard_normal(size)
    shifted = LinearOperator(matrix.shape, multiply, dtype=float)
    values, vectors = eigsh(shifted, count, which="LA", v0=start, tol=1e-8)
    return (values[::-1] - 1) * shift, vectors[:, ::-1]
