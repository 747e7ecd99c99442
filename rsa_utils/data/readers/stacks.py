"""Turn any layout of RDMs into (RDM, stimulus, stimulus)."""

import math

import numpy as np

from rsa_utils import limits
from rsa_utils.data.readers.variables import Variable
from rsa_utils.errors import InputError
from rsa_utils.labels import Labels, Rows, align

# Fewer pairs than 10 stimuli give are taken for a count of subjects, not for an RDM.
FEWEST_PLAUSIBLE_PAIRS = 45
SIDES = ("its rows", "its columns")

type Stack = tuple[np.ndarray, Labels, Labels | None, str]  # the fields of `RDMs`, unchecked


def stimuli_in_pairs(pairs: int) -> int | None:
    """Return the n for which ``pairs = n (n - 1) / 2``, if there is one."""
    count = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return count if count > 2 and count * (count - 1) // 2 == pairs else None


def stack_size(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return how many RDMs and stimuli an array holds, or zeros if its shape is not a stack's."""
    match tuple(size for size in shape if size != 1):
        case (a, b) if a == b:
            return 1, a
        case (a, b, c) if b in (a, c):
            return (a if b == c else c), b
        case (pairs,) if stimuli := stimuli_in_pairs(pairs):
            return 1, stimuli
        case (a, b):
            for pairs, count in sorted([(a, b), (b, a)], reverse=True):
                if stimuli := stimuli_in_pairs(pairs):
                    return count, stimuli
    return 0, 0


def like_rdm(values: np.ndarray) -> bool:
    """Tell an RDM, even a faulty one, from other values: it is nearly symmetric, or hollow."""
    if len(values) != values.shape[1]:
        return False
    matrix = np.nan_to_num(_mirrored(values))
    hollow = np.array_equal(matrix == 0, np.eye(len(matrix)))
    return hollow or 4 * abs(matrix - matrix.T).sum() <= abs(matrix - np.roll(matrix, 1, 0)).sum()


def load_stack(variable: Variable, known: Rows = 0) -> Stack:
    """Load square or condensed RDMs, with their labels."""
    count, size = stack_size(variable.shape)
    if not count:
        raise InputError(
            f"an array of shape {variable.shape} is not a stack of RDMs. Expected n x n, "
            "s x n x n, n x n x s, or s x n(n-1)/2 pairs. Average over any other axis first."
        )
    limits.check_limit(size, limits.MAX_STIMULI, "stimuli")
    limits.check_limit(count * size**2, limits.MAX_RDM_CELLS, "RDM cells")
    limits.check_memory(32 * count * size**2, f"Reading {count} RDMs of {size:,} stimuli")
    values = variable.numbers()
    square = [axis for axis, length in enumerate(values.shape) if length == size]
    if len(square) > 2:  # Only the values can tell which two axes are the stimuli.
        square = min([1, 2], [0, 1], key=lambda axes: np.nansum(abs(values.diagonal(0, *axes))))
    first, second = square if len(square) == 2 else (-1, -1)
    rows, source = variable.stimuli(size, first, count, known)
    columns, other_source = variable.stimuli(size, second, count, rows or known)
    if first < 0:
        stack = _from_pairs(values.squeeze(), count, size)
    else:
        stack = np.moveaxis(values, square, (-2, -1)).reshape(count, size, size)
        if rows and columns and {*rows} & {*columns}:
            stack = stack[:, :, align(columns, rows, SIDES[::-1]).order]
        stack = np.stack([_mirrored(matrix) for matrix in stack])
    axes = ["RDMs" if length in (1, count) else "pairs" for length in values.shape]
    axes = ["stimuli" if axis in (first, second) else name for axis, name in enumerate(axes)]
    names = variable.names("rdms", count, axes.index("RDMs") if "RDMs" in axes else None)
    reading = f"{variable.describe(axes)}; {source if rows else other_source}"
    return stack, names if names and names != rows else (), rows or columns, reading


def _from_pairs(values: np.ndarray, count: int, stimuli: int) -> np.ndarray:
    rows, columns = np.triu_indices(stimuli, 1)
    if values.ndim == 2 and abs(count - len(rows)) <= 2 and not np.diagonal(values).any():
        raise InputError(f"looks like a square RDM with a line too many or few: {values.shape}.")
    if values.ndim == 2 and len(values) != count:
        could_be_pairs = count >= FEWEST_PLAUSIBLE_PAIRS and stimuli_in_pairs(count)
        if could_be_pairs and len(rows) <= limits.MAX_SUBJECTS:
            raise InputError(f"either axis of {values.shape} could be the pairs. Save squares.")
        values = values.T
    stack = np.zeros((count, stimuli, stimuli))
    stack[:, rows, columns] = stack[:, columns, rows] = values
    return stack


def _mirrored(matrix: np.ndarray) -> np.ndarray:
    """Fill a triangle that is wholly blank or zero from the other one."""
    above = ~np.tri(len(matrix), dtype=bool)
    for triangle in (above, above.T):
        if not np.nan_to_num(matrix[triangle]).any() and np.nan_to_num(matrix.T[triangle]).any():
            return np.where(triangle, matrix.T, matrix)
    return matrix
