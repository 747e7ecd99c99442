"""Ranks of distinct pairs, each of which stands for several tied copies."""

import numpy as np

from rsa_utils.rsa.kernels.simd import (
    LANES,
    add_if_less,
    kernel,
    lanes_of,
    load,
    load_one,
    loose_kernel,
    splat,
    store,
)

# Up to this many values, comparing all with all in vector registers is faster than sorting.
FEW = 320
_CROWDED = 32  # values sharing a bucket with the average value, past which buckets do not help


@loose_kernel
def centred_ranks(values: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Ranks with ties at their mean, less the mean rank. Value n occurs `copies[n]` times."""
    count = len(copies)
    ranks = _count_below(values, copies) if count <= FEW else _sort_below(values, copies)
    everything = 0.0
    for n in range(count):
        everything += copies[n]
    tied = np.zeros(int(everything), np.float32)  # equal values have equally many below them
    for n in range(count):
        tied[np.uintp(ranks[n])] += copies[n]
    for n in range(count):
        ranks[n] += (tied[np.uintp(ranks[n])] - everything) / 2
    return ranks


@loose_kernel
def _count_below(values: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Compares in float32, which can only turn a difference into a tie. If it does, it sorts."""
    count = len(copies)
    space = np.zeros((3, count + 4 * LANES), np.float32)
    rounded, amounts, below = space[0], space[1], space[2]
    for n in range(count):
        rounded[n], amounts[n] = values[n] - values[0], copies[n]
    lanes = lanes_of(rounded)
    for start in range(0, count, 2 * lanes):
        near, far = load(rounded, start), load(rounded, start + lanes)
        near_sum = far_sum = splat(below, 0)
        for n in range(count):
            value, amount = load_one(rounded, n), load_one(amounts, n)
            near_sum = add_if_less(near_sum, amount, value, near)
            far_sum = add_if_less(far_sum, amount, value, far)
        store(below, start, near_sum)
        store(below, start + lanes, far_sum)
    holder, merged = np.empty(int(copies.sum()), np.int16), False
    for n in range(count):
        holder[np.uintp(below[n])] = n
    for n in range(count):
        merged |= values[np.uintp(holder[np.uintp(below[n])])] != values[n]
    return _sort_below(values, copies) if merged else below[:count].astype(np.float64)


@kernel
def _sort_below(values: np.ndarray, copies: np.ndarray) -> np.ndarray:
    below = np.empty(len(copies))
    passed, level, previous = 0.0, 0.0, -np.inf
    for n in _argsort(values[: len(copies)]):
        if values[n] > previous:
            level, previous = passed, values[n]
        below[n] = level
        passed += copies[n]
    return below


@kernel
def _argsort(values: np.ndarray) -> np.ndarray:
    """A bucket sort, whose time is linear in the number of values unless they bunch together."""
    count, lowest = len(values), values.min()
    span = values.max() - lowest
    buckets, starts = np.zeros(count, np.uintp), np.zeros(count + 1, np.intp)
    crowding = 0
    for n in range(count):
        if span > 0:
            buckets[n] = (values[n] - lowest) / span * (count - 1)
        crowding += 2 * starts[buckets[n]]
        starts[buckets[n]] += 1
    if crowding > _CROWDED * count:
        return np.argsort(values, kind="mergesort")
    for bucket in range(count):
        starts[bucket + 1] += starts[bucket]
    order = np.empty(count, np.intp)
    for n in range(count):
        starts[buckets[n]] -= 1
        order[starts[buckets[n]]] = n
    for n in range(1, count):  # an insertion sort, which now moves nothing far
        item, at = order[n], n
        while at > 0 and values[order[at - 1]] > values[item]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = item
    return order
