"""Kendall's tau-a, in n log n steps."""

import numpy as np

from rsa_utils.rsa.kernels.simd import entry


def tau_a(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return tau-a (first, second) between rows of (rdm, pair) that are standardised for rho-a."""
    pairs = first.shape[1]
    doubled_ranks = np.rint(second * np.sqrt((pairs**3 - pairs) / 3)) + pairs + 1
    # Each rank, rounded down, is a slot between 1 and `pairs` that only its ties share.
    slots = (doubled_ranks // 2).astype(np.int32)
    return _concordance(first, np.argsort(first, axis=1), slots) / max(pairs * (pairs - 1) / 2, 1)


@entry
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
