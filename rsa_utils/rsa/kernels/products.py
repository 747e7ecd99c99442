"""Sums over chosen rows of a matrix whose width is a whole number of vectors."""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import DTypeLike

from rsa_utils.rsa.kernels.simd import (
    VECTOR_BYTES,
    add_product,
    kernel,
    lanes_of,
    load,
    load_one,
    splat,
    store,
    store_columns,
)

TILE_ROWS = 4
_ROWS_IN_CACHE = 256


@register_jitable
def aligned_empty(rows: int, width: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """A matrix that starts on a cache line, so that no vector straddles two."""
    space = np.empty(rows * width + VECTOR_BYTES, dtype)
    skip = -np.int64(space.ctypes.data) % VECTOR_BYTES // space.itemsize
    return space[skip : skip + rows * width].reshape(rows, width)


@register_jitable
def aligned_zeros(rows: int, width: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """`aligned_empty`, filled with zeros."""
    matrix = aligned_empty(rows, width, dtype)
    matrix.fill(0)
    return matrix


@kernel
def add_rows(out: np.ndarray, matrix: np.ndarray, rows: np.ndarray, factors: np.ndarray) -> None:
    """`out += factors @ matrix[rows]`. Equal columns get exactly equal sums."""
    width, lanes = matrix.shape[1], lanes_of(matrix)
    in_fours = len(rows) // 4 * 4
    for n in range(0, in_fours, 4):
        a, b, c, d = rows[n] * width, rows[n + 1] * width, rows[n + 2] * width, rows[n + 3] * width
        fa, fb = splat(out, factors[n]), splat(out, factors[n + 1])
        fc, fd = splat(out, factors[n + 2]), splat(out, factors[n + 3])
        for column in range(0, width, lanes):
            sums = add_product(load(out, column), fa, load(matrix, a + column))
            sums = add_product(sums, fb, load(matrix, b + column))
            sums = add_product(sums, fc, load(matrix, c + column))
            store(out, column, add_product(sums, fd, load(matrix, d + column)))
    for n in range(in_fours, len(rows)):
        a, fa = rows[n] * width, splat(out, factors[n])
        for column in range(0, width, lanes):
            store(out, column, add_product(load(out, column), fa, load(matrix, a + column)))


@kernel
def packed_size(matrix: np.ndarray, columns: int) -> int:
    """The length of the packed Gram matrix of a matrix's first `columns`.

    Packed means the tiles on and below the diagonal, in a row. A tile is four vectors.
    """
    lanes, tiles = lanes_of(matrix), 0
    for top in range(0, columns, TILE_ROWS):
        tiles += top // lanes + 1
    return tiles * TILE_ROWS * lanes


@kernel
def add_gram(packed: np.ndarray, matrix: np.ndarray, rows: np.ndarray) -> None:
    """`packed += matrix[rows].T @ matrix[rows]`."""
    width, lanes = matrix.shape[1], lanes_of(matrix)
    # The rows are copied into strips one vector wide, which are then read without gaps.
    strips = aligned_empty(width // lanes, min(len(rows), _ROWS_IN_CACHE) * lanes, matrix.dtype)
    stride = strips.shape[1]
    for first in range(0, len(rows), _ROWS_IN_CACHE):
        count = min(len(rows) - first, _ROWS_IN_CACHE)
        for n in range(count):
            start = rows[first + n] * width
            for strip in range(len(strips)):
                store(strips, strip * stride + n * lanes, load(matrix, start + strip * lanes))
        at = top = 0
        while at < len(packed):
            down = top // lanes * stride + top % lanes
            for across in range(0, down + 1, stride):
                a, b = load(packed, at), load(packed, at + lanes)
                c, d = load(packed, at + 2 * lanes), load(packed, at + 3 * lanes)
                for n in range(0, count * lanes, lanes):
                    values = load(strips, across + n)
                    a = add_product(a, load_one(strips, down + n), values)
                    b = add_product(b, load_one(strips, down + n + 1), values)
                    c = add_product(c, load_one(strips, down + n + 2), values)
                    d = add_product(d, load_one(strips, down + n + 3), values)
                for sums in (a, b, c, d):
                    store(packed, at, sums)
                    at += lanes
            top += TILE_ROWS


@kernel
def unpack_gram(packed: np.ndarray, gram: np.ndarray) -> None:
    """Write a packed Gram matrix out in full."""
    width, lanes = len(gram), lanes_of(gram)
    at = top = 0
    while at < len(packed):
        for left in range(0, top + 1, lanes):
            a, b = load(packed, at), load(packed, at + lanes)
            c, d = load(packed, at + 2 * lanes), load(packed, at + 3 * lanes)
            store_columns(gram, left * width + top, width, (a, b, c, d))
            for row in range(TILE_ROWS):
                store(gram, (top + row) * width + left, load(packed, at))
                at += lanes
        top += TILE_ROWS


@kernel
def add_scaled(
    out: np.ndarray, to: int, factor: float, source: np.ndarray, at: int, n: int
) -> None:
    """`out.flat[to : to + n] += factor * source.flat[at : at + n]`, in whole vectors."""
    factors = splat(out, factor)
    for step in range(0, n, lanes_of(out)):
        store(out, to + step, add_product(load(out, to + step), factors, load(source, at + step)))
