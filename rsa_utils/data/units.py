"""A check on features and responses: ids and totals are never data."""

import re
from collections.abc import Sequence

import numpy as np

from rsa_utils.errors import InputError

FEWEST_ROWS = 8  # of which distinct whole numbers are no coincidence
TOTAL = re.compile(r"((row|column|grand)[\s_]?)?(total|sum)s?:?")


def check_units(values: np.ndarray) -> None:
    """Refuse a bare array (stimulus, unit) whose first column numbers its rows."""
    if values.shape[1] > 1 and _count_up(values[:, :1]).any():
        raise InputError("its first column could hold ids, so remove it, or a unit, so move it.")


def check_table(values: np.ndarray, rows: Sequence[str], columns: Sequence[str]) -> None:
    """Refuse a table with a line that may identify the others, or sum them up."""
    whole = (values == np.round(values)).all(axis=0)
    distinct = np.diff(np.sort(values, axis=0), axis=0).all(axis=0) & (len(values) >= FEWEST_ROWS)
    ids = _count_up(values) | (whole & distinct & (whole.sum() == 1))
    _check_lines(values, columns, "column", np.flatnonzero(ids).tolist())
    numbered = not (columns or whole.all()) and _count_up(values[:1].T).any()
    _check_lines(values.T, rows, "row", [0] if numbered else [])


def _check_lines(values: np.ndarray, names: Sequence[str], line: str, ids: list[int]) -> None:
    count = values.shape[1]
    for at, name in enumerate(names or [""] * count):
        plain = name.lower()
        suspect = count > 3 and (at == count - 1 or plain in ("mean", "average", "all"))
        is_total = TOTAL.fullmatch(plain) or (suspect and _sums_up(values, at))
        if (is_total or at in ids) and "unit" not in plain:
            cause = "totals or means, so remove it" if is_total else "ids, so head it `id`"
            raise InputError(
                f"{line} {repr(name) if name else at + 1} could hold {cause}. If it holds a "
                "unit's values, put `unit` in its heading."
            )


def _count_up(values: np.ndarray) -> np.ndarray:
    """Which columns hold consecutive whole numbers, in any order."""
    consecutive = (np.diff(np.sort(values.astype(float), axis=0), axis=0) == 1).all(axis=0)
    return consecutive & (values[0] % 1 == 0) & (len(values) >= FEWEST_ROWS)


def _sums_up(values: np.ndarray, at: int) -> bool:
    """Whether a column is, but for rounding, the sum or the mean of the others."""
    column, others = values[:, at], np.delete(values, at, axis=1)
    summaries = others.sum(axis=1), others.mean(axis=1)
    return any(abs(column - summary).max() < 0.02 * np.ptp(column) for summary in summaries)
