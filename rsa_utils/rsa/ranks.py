"""Compiled loops behind the rank comparisons of whole RDMs."""

import numpy as np
from numba import njit


def centred_ranks(vectors: np.ndarray) -> np.ndarray:
    """Rank each row of (rdm, pair), with ties at their mean rank and the mean rank at zero."""
    return _ranks_from_order(np.ascontiguousarray(vectors), np.argsort(vectors, axis=1))


def tau_a(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return Kendall's tau-a (first, second) between rows of ``centred_ranks``."""
    pairs = first.shape[1]
    # Each rank, rounded down, is a slot between 1 and `pairs` that only its ties share.
    slots = (second + (pairs + 1) / 2).astype(np.int32)
    return _concordance(first, np.argsort(first, axis=1), slots) / max(pairs * (pairs - 1) / 2, 1)


@njit(cache=True, nogil=True)
def _ranks_from_order(vectors: np.ndarray, orders: np.ndarray) -> np.ndarray:
    ranks = np.empty(vectors.shape)
    size = vectors.shape[1]
    for row in range(len(vectors)):
        values, order, start = vectors[row], orders[row], 0
        for end in range(1, size + 1):
            if end == size or values[order[end]] != values[order[start]]:
                for position in range(start, end):
                    ranks[row, order[position]] = (start + end - size) / 2
                start = end
    return ranks


@njit(cache=True, nogil=True)
def _concordance(first: np.ndarray, orders: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Count concordant less discordant pairs in n log n steps, with a Fenwick tree.

    Going up the first RDM, the tree holds the second's slots of all strictly smaller entries.
    """
    size = first.shape[1]
    totals = np.zeros((len(first), len(slots)))
    for row in range(len(first)):
        order = orders[row]
        ascending = first[row][order]
        for column in range(len(slots)):
            slot = slots[column][order]
            tree, in_slot = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int32)
            total = smaller = 0
            for position in range(size):
                while ascending[smaller] < ascending[position]:
                    node = slot[smaller]
                    in_slot[node] += 1
                    while node <= size:
                        tree[node] += 1
                        node += node & -node
                    smaller += 1
                below, node = 0, slot[position] - 1
                while node > 0:
                    below += tree[node]
                    node &= node - 1
                above = smaller - below - in_slot[slot[position]]
                total += below - above
            totals[row, column] = total
    return totals
