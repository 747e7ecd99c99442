"""Read RDMs in long form: a row for each pair of stimuli, and perhaps each subject and scan."""

from itertools import combinations

import numpy as np
from natsort import natsorted

from rsa_utils.data.names import role
from rsa_utils.data.readers.variables import LabelList, Variable
from rsa_utils.errors import InputError
from rsa_utils.labels import Unordered, repeated

MOST_COLUMNS = 40


def pair_columns(header: list[str], text: np.ndarray, is_text: np.ndarray) -> list[int]:
    """Find the two columns that name the stimuli of each row's pair, if there are such."""
    found = []
    for a, b in combinations(range(len(header) if len(header) <= MOST_COLUMNS else 0), 2):
        first, second, pairs = {*text[:, a]}, {*text[:, b]}, {*map(tuple, text[:, [a, b]])}
        count = len(first | second)
        # Numbers may as well be features, unless they are headed as ids or come before one value.
        named = all(is_text[c] or role(header[c].strip("12abijxy_ ")) == "stimuli" for c in (a, b))
        placed = named or (header[a] and b == a + 1 and (~is_text[b + 1 :]).sum() == 1)
        complete = len(first ^ second) <= 2 and 2 * len(pairs) > (count - 1) * (count - 2) > 2
        if (placed and complete) or (named and count < min(len(pairs), 2 * len(first & second))):
            found.append((named, count, [a, b]))
    return max(found)[-1] if found else []


def pair_rows_variable(
    header: list[str], text: np.ndarray, numbers: np.ndarray, pair: list[int], data: list[int]
) -> Variable:
    """Gather a table's rows into a stack. ``data`` are the columns that could hold the values."""
    data = [column for column in data if column > pair[1]] or [c for c in data if c not in pair]
    if len(data) != 1:
        raise InputError(f"lists pairs, with {len(data)} columns of values. Give it just one.")
    others = [c for c in range(len(header)) if c not in pair + data and repeated([*text[:, c]])]
    scan = [column for column in others if role(header[column]) == "scans"]
    owner = [column for column in others if role(header[column]) == "rdms"][:1]
    if not owner and len({*map(tuple, text[:, scan + pair])}) < len(text):
        owner = [column for column in others if column not in scan][:1]
    if len({*map(tuple, text[:, owner + scan + pair])}) < len(text):
        raise InputError(
            "lists a pair of stimuli twice. Keep one region or model, with a column called "
            "'subject', and one called 'session' for repeated scans."
        )
    keys, listed = [*map(tuple, text[:, owner + scan])], tuple(dict.fromkeys(text[:, pair].flat))
    scans, place = ({x: at for at, x in enumerate(natsorted({*each}))} for each in (keys, listed))
    rdm, (first, second) = [scans[key] for key in keys], np.vectorize(place.get)(text[:, pair].T)
    shape = (len(scans), len(place), len(place))

    def load() -> np.ndarray:
        stack = np.full(shape, np.nan)
        stack[rdm, second, first] = stack[rdm, first, second] = numbers[:, data[0]]
        return stack

    lists = [LabelList.of("", listed if listed == (*place,) else Unordered(place), 1)]
    if owner or scan:
        lists.append(LabelList.of("", [key[0] if owner else "subject" for key in scans], 0))
    return Variable(shape, load, lists=tuple(lists), note=f"; values from {header[data[0]]!r}")
