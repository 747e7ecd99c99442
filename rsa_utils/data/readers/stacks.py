"""Turn any layout of RDMs into (RDM, stimulus, stimulus), and scans into subjects."""

import logging
import math
import re
from collections.abc import Sequence

import numpy as np

from rsa_utils import limits
from rsa_utils.data.readers.variables import Labels, Variable
from rsa_utils.errors import InputError
from rsa_utils.rdms import RDMs

SESSION = re.compile(r"[\s|_,-]*(?<![a-z])(session|sess|ses|scan|run)[\s:_-]*\d+", re.IGNORECASE)
# Fewer pairs than 10 stimuli give are taken for a count of subjects, not for an RDM.
FEWEST_PLAUSIBLE_PAIRS = 45


def stimuli_in_pairs(pairs: int) -> int | None:
    """Return the n for which ``pairs = n (n - 1) / 2``, if there is one."""
    count = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return count if count > 2 and count * (count - 1) // 2 == pairs else None


def stack_size(shape: tuple[int, ...]) -> tuple[int, int] | None:
    """Return how many RDMs and stimuli an array holds, or None if its shape is not a stack's."""
    match tuple(size for size in shape if size != 1):
        case (a, b) if a == b:
            return 1, a
        case (a, b, c) if b == c:
            return a, b
        case (a, b, c) if a == b:
            return c, a
        case (pairs,) if stimuli := stimuli_in_pairs(pairs):
            return 1, stimuli
        case (a, b):
            for pairs, count in sorted([(a, b), (b, a)], reverse=True):
                if stimuli := stimuli_in_pairs(pairs):
                    return count, stimuli
    return None


def subjects_in(variable: Variable) -> RDMs:
    """Load a stack of subjects' RDMs, averaging the scans of each."""
    matrices = load_stack(variable)
    names, stimuli = stack_labels(variable, matrices)
    if names is None:
        return RDMs(matrices, stimuli=stimuli)
    return RDMs(*average_scans(matrices, names), stimuli=stimuli)


def stack_labels(variable: Variable, stack: np.ndarray) -> tuple[Labels | None, Labels | None]:
    """Return the names of a loaded stack's RDMs and of its stimuli."""
    count, size, _ = stack.shape
    is_square = variable.shape.count(size) > 1
    by_axis = variable.along(size) if is_square and count != size else None
    return variable.names or variable.along(count), variable.stimuli or by_axis


def load_stack(variable: Variable) -> np.ndarray:
    """Load square or condensed RDMs as (RDM, stimulus, stimulus)."""
    size = stack_size(variable.shape)
    if size is None:
        raise InputError(
            f"an array of shape {variable.shape} is not a stack of RDMs. Expected n x n, "
            "s x n x n, n x n x s, or s x n(n-1)/2 pairs. Average over any other axis first."
        )
    count, stimuli = size
    distinct = len({*map(without_session, variable.names)}) if variable.names else count
    limits.check_limit(stimuli, limits.MAX_STIMULI, "stimuli")
    limits.check_limit(distinct, max(limits.MAX_SUBJECTS, limits.MAX_LAYERS), "subjects or layers")
    limits.check_limit(count * stimuli**2, limits.MAX_RDM_CELLS, "RDM cells")
    values = variable.numbers().squeeze()
    if values.shape == (stimuli, stimuli):
        stack = values[None]
    elif values.ndim < 3:
        return _from_pairs(values, count, stimuli)
    elif count != stimuli:
        stack = values if len(values) == count else np.moveaxis(values, -1, 0)
    else:
        stack = min(values, np.moveaxis(values, -1, 0), key=_diagonal_size)
    return np.stack([_mirrored(matrix) for matrix in stack])


def is_session(heading: str) -> bool:
    """Tell whether a column or descriptor numbers a subject's scans."""
    return SESSION.fullmatch(f"{heading} 1") is not None


def without_session(name: str) -> str:
    """Drop the scan's number from a name such as ``sub-01_ses-2`` or ``BE | Session: 2``."""
    return SESSION.sub("", name).strip(" |_,-") or "subject"


def average_scans(matrices: np.ndarray, names: Labels) -> tuple[np.ndarray, Labels]:
    """Average the RDMs whose names are equal, or differ only in a session, scan or run number."""
    if len(names) != len(matrices):
        raise InputError(f"has {len(names)} names for {len(matrices)} RDMs.")
    owners = np.array([without_session(name) for name in names])
    subjects = tuple(dict.fromkeys(owners.tolist()))
    if len(subjects) == len(names):
        return matrices, names
    message = "The names of %d RDMs mark them as scans of %d subject(s), so they were averaged."
    logging.getLogger(__name__).warning(message, len(names), len(subjects))
    return np.stack([matrices[owners == subject].mean(axis=0) for subject in subjects]), subjects


def check_comparable(
    labels: Sequence[str] | None,
    stack: np.ndarray,
    other_labels: Sequence[str] | None,
    other: np.ndarray,
) -> None:
    """Refuse two stacks whose stimuli can be matched neither by label nor by position."""
    if (labels is None) != (other_labels is None):
        raise InputError("only one has stimulus labels. Label all of them, or none.")
    if labels is None and stack.shape[1] != other.shape[1]:
        raise InputError(f"it has {stack.shape[1]} stimuli, not {other.shape[1]}.")


def _from_pairs(values: np.ndarray, count: int, stimuli: int) -> np.ndarray:
    rows, columns = np.triu_indices(stimuli, 1)
    if values.ndim == 2 and abs(count - len(rows)) <= 2 and not np.diagonal(values).any():
        raise InputError(f"looks like a square RDM with a line too many or few: {values.shape}.")
    if values.ndim == 2 and len(values) != count:
        if (
            count >= FEWEST_PLAUSIBLE_PAIRS
            and stimuli_in_pairs(count)
            and len(rows) <= limits.MAX_SUBJECTS
        ):
            raise InputError(
                f"either axis of {values.shape} could be the pairs. Save square matrices."
            )
        values = values.T
    stack = np.zeros((count, stimuli, stimuli))
    stack[:, rows, columns] = stack[:, columns, rows] = values
    return stack


def _diagonal_size(stack: np.ndarray) -> float:
    return float(np.nansum(np.abs(np.diagonal(stack, axis1=1, axis2=2))))


def _mirrored(matrix: np.ndarray) -> np.ndarray:
    """Fill a triangle that is wholly blank or zero from the other one."""
    above = ~np.tri(len(matrix), dtype=bool)
    for triangle in (above, above.T):
        if not np.nan_to_num(matrix[triangle]).any() and np.nan_to_num(matrix.T[triangle]).any():
            return np.where(triangle, matrix.T, matrix)
    return matrix
