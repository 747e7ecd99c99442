"""Find the title, header, row labels and numbers among a table's cells."""

from typing import TYPE_CHECKING

import numpy as np

from rsa_utils.data.readers.cells import Cells
from rsa_utils.data.readers.variables import NAME_KEYS, STIMULUS_KEYS, Labels, Variable
from rsa_utils.errors import InputError
from rsa_utils.rdms import order_by_label

if TYPE_CHECKING:
    import pandas as pd


def table_frame(cells: Cells) -> "pd.DataFrame":
    """Name the columns by the first row, unless it is all numbers. ``007`` stays text."""
    import pandas as pd

    cells = _without_title(cells)
    header = cells.text[0] if cells.words[0].any() else None
    body = slice(0 if header is None else 1, None)
    columns = []
    for text, numbers, words in zip(
        cells.text[body].T, cells.numbers[body].T, cells.words[body].T, strict=True
    ):
        if words.any() or any(cell.isdigit() and cell != str(int(cell)) for cell in text):
            columns.append(pd.Series([cell or None for cell in text]))
        else:
            columns.append(pd.Series(numbers.astype(int) if _whole(numbers) else numbers))
    return pd.concat(columns, axis=1, keys=header)


def table_variable(cells: Cells) -> Variable:
    """Read a table of numbers: a matrix, one triangle of an RDM, or one row per pair."""
    cells = _without_title(cells)
    has_header = _has_header(cells)
    header = list(cells.text[0]) if has_header else []
    cells = _without_notes(cells, header)
    body = slice(int(has_header), None)
    text, numbers, words = cells.text[body], cells.numbers[body], cells.words[body]
    if not len(text):
        raise InputError("has no rows of numbers.")
    if has_header and (pair := _pair_columns(text, words)):
        _refuse_words(text[:, -1:], words[:, -1:], cells.lines[body])
        return _from_pair_rows(text, numbers[:, -1], pair)
    has_labels = text.shape[1] > 1 and _has_row_labels(
        header, text[:, 0], numbers[:, 0], words[:, 0]
    )
    data = np.s_[:, int(has_labels) :]
    _refuse_words(text[data], words[data], cells.lines[body])
    rows = tuple(text[:, 0]) if has_labels else None
    if has_labels and header and header[0] and not header[-1]:
        header = ["", *header[:-1]]  # R's write.table leaves out the corner cell.
    return _labelled(numbers[data], rows, tuple(header[int(has_labels) :]))


def _without_title(cells: Cells) -> Cells:
    """Drop the lines of prose above a table: they hold words and leave most columns empty."""
    counts = cells.filled.sum(axis=1)
    width = counts.max()
    title = 0
    while title < len(counts) - 1 and counts[title] < max(width - 1, min(width, 2)):
        is_labelled_row = cells.words[title].sum() == 1 < counts[title]
        if not cells.words[title].any() or (
            is_labelled_row and counts[title + 1] == counts[title] + 1
        ):
            break
        title += 1
    return cells.rows(slice(title, None))


def _without_notes(cells: Cells, header: list[str]) -> Cells:
    """Drop the lines of prose below a table."""
    end = len(cells.text)
    while end > 1 and np.isnan(cells.numbers[end - 1]).all() and cells.words[end - 1].sum() == 1:
        if cells.text[end - 1, 0] in header or cells.text.shape[1] == 1:
            break
        end -= 1
    return cells.rows(slice(end))


def _has_header(cells: Cells) -> bool:
    rows, columns = cells.text.shape
    if columns == 1:
        return bool(cells.words[0, 0])
    if 2 * cells.words[0, 1:].sum() > cells.filled[0, 1:].sum():
        return True
    # Numbers as labels have to be told from a first row of data.
    numbers = cells.numbers[0, 1:]
    if not _whole(numbers) or len({*numbers}) < len(numbers):
        return False
    if cells.words[0, 0]:
        return cells.text[0, 0].lower() in (*STIMULUS_KEYS, *NAME_KEYS) or {*cells.text[0, 1:]} == {
            *cells.text[1:, 0]
        }
    if cells.filled[0, 0]:
        return rows != columns and columns > 2 and _counts_up(cells.numbers[0])
    body = cells.numbers[1:, 1:]
    return not (np.isnan(np.diagonal(body)).all() and _whole(body[~np.isnan(body)]))


def _has_row_labels(
    header: list[str], text: np.ndarray, numbers: np.ndarray, words: np.ndarray
) -> bool:
    if 2 * words.sum() > len(words):
        return True
    if not header:
        return False
    names_the_labels = header[0].lower() in ("", "id", "index", *STIMULUS_KEYS, *NAME_KEYS)
    return names_the_labels or {*text} == {*header[1:]}


def _refuse_words(text: np.ndarray, words: np.ndarray, lines: np.ndarray) -> None:
    for row, column in np.argwhere(words)[:1]:
        raise InputError(
            f"{text[row, column]!r} on line {lines[row]} is not a number. A table may have one "
            "header row and one column of labels; every other cell must be a number."
        )


def _labelled(values: np.ndarray, rows: Labels | None, columns: Labels) -> Variable:
    """Give the rows of an RDM the order of its columns, and a lone triangle its diagonal."""
    if (
        rows
        and columns
        and len(rows) == len(columns)
        and all(c in (f"V{r}", f"X{r}") for r, c in zip(rows, columns, strict=True))
    ):
        columns = rows  # R puts a letter before a number that names a column.
    if values.shape[0] != values.shape[1] or len(values) < 2:
        if rows and len({*rows} & {*columns}) > len(columns) / 2 and len(values) > 1:
            return _labelled_triangle(values, rows, columns)
        return Variable.of(values, stimuli=rows, names=rows)
    above, diagonal = ~np.tri(len(values), dtype=bool), np.diagonal(values)
    lower, upper = np.isnan(values[above]).all(), np.isnan(values.T[above]).all()
    if rows and columns and rows != columns:
        if {*rows}.isdisjoint(columns):
            return Variable.of(values, stimuli=rows)
        if lower or upper:
            return _labelled_triangle(values, rows, columns)
        return Variable.of(values[order_by_label(rows, columns)], stimuli=columns)
    if (lower or upper) and np.nan_to_num(diagonal).any() and not (diagonal == 1).all():
        padding = ((1, 0), (0, 1)) if lower else ((0, 1), (1, 0))
        values = np.pad(values, padding, constant_values=np.nan)
    return Variable.of(values, stimuli=rows or columns or None)


def _labelled_triangle(values: np.ndarray, rows: Labels, columns: Labels) -> Variable:
    """Place a triangle whose first row or last column was left out for being empty."""
    if not np.isnan(values).any():
        order_by_label(rows, columns)
    stimuli = tuple(dict.fromkeys(columns + rows if columns[0] not in rows else rows + columns))
    matrix = np.full((len(stimuli), len(stimuli)), np.nan)
    matrix[np.ix_([*map(stimuli.index, rows)], [*map(stimuli.index, columns)])] = values
    return Variable.of(matrix, stimuli=stimuli)


def _pair_columns(text: np.ndarray, words: np.ndarray) -> tuple[int, int] | None:
    """Find the two columns before the last, if they name the stimuli of each row's pair."""
    if not 3 <= text.shape[1] <= 5:
        return None
    first, second = {*text[:, -3]}, {*text[:, -2]}
    are_labels = all(
        word or cell.isdigit() for word, cell in zip(words[:, -2], text[:, -2], strict=True)
    )
    shared = len(first ^ second) <= 2 or len(first & second) > len(first | second) / 2
    stimuli = len(first | second)
    return (-3, -2) if are_labels and shared and len(text) > stimuli > 3 else None


def _from_pair_rows(text: np.ndarray, values: np.ndarray, pair: tuple[int, int]) -> Variable:
    """Read rows of ``[subject, [session,]] stimulus, stimulus, dissimilarity``."""
    owners = [" | session ".join(row) for row in text[:, :-3]]
    names, stimuli = (
        {label: index for index, label in enumerate(dict.fromkeys(labels))}
        for labels in (owners, text[:, pair].ravel())
    )
    rdm = np.array([names[owner] for owner in owners])
    rows, columns = (np.array([stimuli[label] for label in text[:, side]]) for side in pair)
    if len({*zip(rdm, rows, columns, strict=True)}) < len(rdm):
        raise InputError("lists a pair of stimuli twice. Add a first column for the subject.")

    def load() -> np.ndarray:
        stack = np.full(shape, np.nan)
        stack[rdm, columns, rows] = values
        stack[rdm, rows, columns] = values
        return stack

    shape = (len(names), len(stimuli), len(stimuli))
    return Variable(shape, load, stimuli=tuple(stimuli), names=tuple(names) if any(names) else None)


def _whole(numbers: np.ndarray) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == np.round(numbers)).all())


def _counts_up(numbers: np.ndarray) -> bool:
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
