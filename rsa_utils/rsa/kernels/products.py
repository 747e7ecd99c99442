"""Sums over chosen rows of a matrix whose width is a whole number of vectors."""

import numpy as np

from rsa_utils.rsa.kernels.simd import LANES, add_product, kernel, load, load_one, splat, store

TILE_ROWS = 4
TILE = TILE_ROWS * LANES
_ROWS_IN_CACHE = 256


@kernel
def aligned_empty(rows: int, width: int) -> np.ndarray:
    """A matrix that starts on a cache line, so that no vector straddles two."""
    space = np.empty(rows * width + LANES)
    skip = -(np.int64(space.ctypes.data) // 8) % LANES
    return space[skip : skip + rows * width].reshape(rows, width)


@kernel
def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """`aligned_empty`, filled with zeros."""
    matrix = aligned_empty(rows, width)
    matrix.fill(0)
    return matrix


@kernel
def add_rows(out: np.ndarray, matrix: np.ndarray, rows: np.ndarray, factors: np.ndarray) -> None:
    """`out += factors @ matrix[rows]`. Equal columns get exactly equal sums."""
    width = matrix.shape[1]
    in_fours = len(rows) // 4 * 4
    for n in range(0, in_fours, 4):
        a, b, c, d = rows[n] * width, rows[n + 1] * width, rows[n + 2] * width, rows[n + 3] * width
        fa, fb = load_one(factors, n), load_one(factors, n + 1)
        fc, fd = load_one(factors, n + 2), load_one(factors, n + 3)
        for column in range(0, width, LANES):
            sums = add_product(load(out, column), fa, load(matrix, a + column))
            sums = add_product(sums, fb, load(matrix, b + column))
            sums = add_product(sums, fc, load(matrix, c + column))
            store(out, column, add_product(sums, fd, load(matrix, d + column)))
    for n in range(in_fours, len(rows)):
        a, fa = rows[n] * width, load_one(factors, n)
        for column in range(0, width, LANES):
            store(out, column, add_product(load(out, column), fa, load(matrix, a + column)))


@kernel
def packed_size(width: int) -> int:
    """The length of a packed Gram matrix: the tiles on and above its diagonal, in a row."""
    return width * (width + LANES) // 2


@kernel
def add_gram(packed: np.ndarray, matrix: np.ndarray, rows: np.ndarray) -> None:
    """`packed += matrix[rows].T @ matrix[rows]`."""
    width = matrix.shape[1]
    # The rows are copied into strips one vector wide, which are then read without gaps.
    strips = aligned_empty(width // LANES, min(len(rows), _ROWS_IN_CACHE) * LANES)
    stride = strips.shape[1]
    for first in range(0, len(rows), _ROWS_IN_CACHE):
        count = min(len(rows) - first, _ROWS_IN_CACHE)
        for n in range(count):
            start = rows[first + n] * width
            for strip in range(len(strips)):
                store(strips, strip * stride + n * LANES, load(matrix, start + strip * LANES))
        at = 0
        for top in range(0, width, TILE_ROWS):
            down = top // LANES * stride + top % LANES
            for across in range(top // LANES * stride, strips.size, stride):
                a, b = load(packed, at), load(packed, at + LANES)
                c, d = load(packed, at + 2 * LANES), load(packed, at + 3 * LANES)
                for n in range(0, count * LANES, LANES):
                    values = load(strips, across + n)
                    a = add_product(a, load_one(strips, down + n), values)
                    b = add_product(b, load_one(strips, down + n + 1), values)
                    c = add_product(c, load_one(strips, down + n + 2), values)
                    d = add_product(d, load_one(strips, down + n + 3), values)
                store(packed, at, a)
                store(packed, at + LANES, b)
                store(packed, at + 2 * LANES, c)
                store(packed, at + 3 * LANES, d)
                at += TILE


@kernel
def unpack_gram(packed: np.ndarray, gram: np.ndarray) -> None:
    """Write a packed Gram matrix out in full."""
    width, flat = len(gram), gram.reshape(-1)
    at = 0
    for top in range(0, width, TILE_ROWS):
        for left in range(top // LANES * LANES, width, LANES):
            for row in range(TILE_ROWS):
                store(gram, (top + row) * width + left, load(packed, at + row * LANES))
            for column in range(LANES):
                for row in range(TILE_ROWS):
                    mirrored = np.uintp((left + column) * width + top + row)
                    flat[mirrored] = packed[np.uintp(at + row * LANES + column)]
            at += TILE


@kernel
def add_scaled(
    out: np.ndarray, to: int, factor: float, source: np.ndarray, at: int, n: int
) -> None:
    """`out.flat[to : to + n] += factor * source.flat[at : at + n]`, in whole vectors."""
    factors = splat(factor)
    for step in range(0, n, LANES):
        store(out, to + step, add_product(load(out, to + step), factors, load(source, at + step)))
