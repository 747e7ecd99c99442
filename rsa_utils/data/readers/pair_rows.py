"""Read RDMs in long form: rows of ``[subject,] [session,] stimulus, stimulus, dissimilarity``."""

import numpy as np

from rsa_utils.data.readers.stacks import is_session
from rsa_utils.data.readers.variables import Variable
from rsa_utils.errors import InputError


def lists_pairs(text: np.ndarray) -> bool:
    """Tell whether the two columns before the last name the stimuli of each row's pair."""
    if not 3 <= text.shape[1] <= 5:
        return False
    first, second = {*text[:, -3]}, {*text[:, -2]}
    stimuli = len(first | second)
    return stimuli > 3 and len(first ^ second) <= 2 and 2 * len(text) >= stimuli * (stimuli - 1)


def pair_rows_variable(header: list[str], text: np.ndarray, values: np.ndarray) -> Variable:
    """Gather the rows (row, column) of a table into a stack, in order of first appearance."""
    subject_columns = [i for i, name in enumerate(header[:-3]) if not is_session(name)]
    if len(subject_columns) > 1:
        raise InputError(
            f"has the columns {header[:-3]} before its pairs. Keep one for the subject, and at "
            "most one other, called 'session'."
        )
    owners = [tuple(row) for row in text[:, :-3]]
    scans = {owner: index for index, owner in enumerate(dict.fromkeys(owners))}
    stimuli = {label: index for index, label in enumerate(dict.fromkeys(text[:, -3:-1].flat))}
    rdm = [scans[owner] for owner in owners]
    rows, columns = ([stimuli[label] for label in text[:, side]] for side in (-3, -2))
    if len({*zip(rdm, rows, columns, strict=True)}) < len(rdm):
        raise InputError("lists a pair of stimuli twice. Add a first column for the subject.")
    shape = (len(scans), len(stimuli), len(stimuli))

    def load() -> np.ndarray:
        stack = np.full(shape, np.nan)
        stack[rdm, columns, rows] = values
        stack[rdm, rows, columns] = values
        return stack

    names = tuple(scan[subject_columns[0]] if subject_columns else "subject" for scan in scans)
    return Variable(shape, load, stimuli=tuple(stimuli), names=names if header[:-3] else None)
