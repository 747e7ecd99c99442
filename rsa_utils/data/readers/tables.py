"""Find the title, header, row labels and numbers among a table's cells."""

from typing import TYPE_CHECKING

import numpy as np

from rsa_utils.data.readers.cells import Cells
from rsa_utils.data.readers.pair_rows import lists_pairs, pair_rows_variable
from rsa_utils.data.readers.variables import NAME_KEYS, STIMULUS_KEYS, Labels, Variable
from rsa_utils.errors import InputError
from rsa_utils.rdms import order_by_label

if TYPE_CHECKING:
    import pandas as pd

LABEL_HEADINGS = ("", "id", "index", *STIMULUS_KEYS, *NAME_KEYS)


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
    if has_header and lists_pairs(text):
        _refuse_words(text[:, -1:], words[:, -1:], cells.lines[body])
        return pair_rows_variable(header, text, numbers[:, -1])
    has_labels = text.shape[1] > 1 and _has_row_labels(header, text[:, 0], words[:, 0])
    data = np.s_[:, int(has_labels) :]
    _refuse_words(text[data], words[data], cells.lines[body])
    rows = tuple(text[:, 0]) if has_labels else ()
    if has_labels and header and header[0] and not header[-1]:
        header = ["", *header[:-1]]  # R's write.table leaves out the corner cell.
    return _labelled(numbers[data], rows, tuple(header[int(has_labels) :]))


def _without_title(cells: Cells) -> Cells:
    """Drop the lines of prose above a table: they hold words and leave most columns empty."""
    counts = cells.filled.sum(axis=1)
    width = counts.max()
    title = 0
    while title < len(counts) - 1 and counts[title] < max(width - 1, min(width, 2)):
        starts_triangle = cells.words[title].sum() == 1 < counts[title] == counts[title + 1] - 1
        if starts_triangle or not cells.words[title].any():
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
        return _heads_labels(list(cells.text[0]), cells.text[1:, 0])
    if cells.filled[0, 0]:
        return rows != columns and columns > 2 and _counts_up(cells.numbers[0])
    body = cells.numbers[1:, 1:]
    return not (np.isnan(np.diagonal(body)).all() and _whole(body[~np.isnan(body)]))


def _has_row_labels(header: list[str], text: np.ndarray, words: np.ndarray) -> bool:
    return 2 * words.sum() > len(words) or (bool(header) and _heads_labels(header, text))


def _heads_labels(header: list[str], first_column: np.ndarray) -> bool:
    return header[0].lower() in LABEL_HEADINGS or {*header[1:]} == {*first_column}


def _refuse_words(text: np.ndarray, words: np.ndarray, lines: np.ndarray) -> None:
    for row, column in np.argwhere(words)[:1]:
        raise InputError(
            f"{text[row, column]!r} on line {lines[row]} is not a number. A table may have one "
            "header row and one column of labels; every other cell must be a number."
        )


def _labelled(values: np.ndarray, rows: Labels, columns: Labels) -> Variable:
    """Give the rows of an RDM the order of its columns, and a lone triangle its diagonal."""
    if any(columns == tuple(letter + row for row in rows) for letter in "VX"):
        columns = rows  # R puts a letter before a number that names a column.
    if len({*values.shape}) > 1 or len(values) < 2:
        if any(not label.isdigit() for label in {*rows} & {*columns}):
            order_by_label(rows, columns)  # An RDM with a row too many or few: this names it.
        return Variable.of(values, axes=(rows, columns))
    above, diagonal = ~np.tri(len(values), dtype=bool), np.diagonal(values)
    lower, upper = np.isnan(values[above]).all(), np.isnan(values.T[above]).all()
    if rows != columns and {*rows} & {*columns}:
        if (lower and rows[:-1] == columns[1:]) or (upper and rows[1:] == columns[:-1]):
            rows = columns[:1] + rows if lower else rows + columns[-1:]
        else:
            return Variable.of(values[order_by_label(rows, columns)], stimuli=columns)
    is_labelled_without_diagonal = len(rows) > len(values)
    is_similarity_or_zero = (diagonal == 1).all() or not np.nan_to_num(diagonal).any()
    if is_labelled_without_diagonal or ((lower or upper) and not is_similarity_or_zero):
        padding = ((1, 0), (0, 1)) if lower else ((0, 1), (1, 0))
        values = np.pad(values, padding, constant_values=np.nan)
    return Variable.of(values, stimuli=rows or columns or None)


def _whole(numbers: np.ndarray) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == np.round(numbers)).all())


def _counts_up(numbers: np.ndarray) -> bool:
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
