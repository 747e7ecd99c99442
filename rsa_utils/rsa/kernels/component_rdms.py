"""Sums over the RDMs `|x_i - x_j|` of components, taken straight from the stimuli's coordinates."""

import numpy as np

from rsa_utils.rsa.kernels.folds import pair_index
from rsa_utils.rsa.kernels.products import aligned_empty
from rsa_utils.rsa.kernels.simd import (
    LANES,
    add,
    add_product,
    distance,
    entry,
    kernel,
    load,
    load_one,
    splat,
    store,
)

STRIP = 2 * LANES  # two vectors of float64, or one of float32


@entry
def fill_design(design: np.ndarray, points: np.ndarray, roots: np.ndarray) -> None:
    """Fill the design (see `fits`) of `points` (stimulus, component), but not its padding."""
    stimuli, components = points.shape
    pair = 0
    for i in range(stimuli):
        for j in range(i + 1, stimuli):
            row, first, second, root = design[pair], points[i], points[j], roots[pair]
            for k in range(components):
                row[k] = root * abs(first[k] - second[k])
            row[components] = root
            pair += 1


@kernel
def predict(
    points: np.ndarray, weights: np.ndarray, active: np.ndarray, chosen: np.ndarray, out: np.ndarray
) -> None:
    """`X @ weights` for the pairs of `chosen` stimuli, where only the `active` weights count.

    `out` needs two spare vectors at its end.
    """
    count = len(chosen)
    width = count + 2 * LANES
    stretched = np.zeros((len(active), width))
    for n in range(len(active)):
        k = np.uintp(active[n])
        weight = weights[k]
        for i in range(count):
            stretched[n, i] = weight * points[np.uintp(chosen[i]), k]
    for i in range(count - 1):
        for j in range(i + 1, count, 2 * LANES):
            near = far = splat(out, 0)
            for row in range(0, stretched.size, width):
                own = load_one(stretched, row + i)
                near = add(near, distance(own, load(stretched, row + j)))
                far = add(far, distance(own, load(stretched, row + j + LANES)))
            # What runs past the last stimulus is overwritten by the next row of pairs.
            store(out, pair_index(i, j, count), near)
            store(out, pair_index(i, j, count) + LANES, far)


@kernel
def project(points: np.ndarray, values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """`X.T @ values` for the pairs of `chosen` stimuli. `points` is whole strips wide."""
    width, count = points.shape[1], len(chosen)
    sums, strip = np.empty(width), aligned_empty(count, STRIP)
    for left in range(0, width, STRIP):
        for i in range(count):
            store(strip, i * STRIP, load(points, chosen[i] * width + left))
            store(strip, i * STRIP + LANES, load(points, chosen[i] * width + left + LANES))
        near = far = splat(sums, 0)
        for i in range(count - 1):
            own_near, own_far = load(strip, i * STRIP), load(strip, i * STRIP + LANES)
            first = pair_index(i, 0, count)
            for j in range(i + 1, count):
                value = load_one(values, first + j)
                near = add_product(near, value, distance(own_near, load(strip, j * STRIP)))
                far = add_product(far, value, distance(own_far, load(strip, j * STRIP + LANES)))
        store(sums, left, near)
        store(sums, left + LANES, far)
    return sums
