"""Find the title, header, row labels and numbers among a table's cells."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rsa_utils.data.names import role
from rsa_utils.data.readers.cells import Cells
from rsa_utils.data.readers.pair_rows import pair_columns, pair_rows_variable
from rsa_utils.data.readers.stacks import SIDES, like_rdm
from rsa_utils.data.readers.variables import LabelList, Variable, is_whole
from rsa_utils.data.units import check_table
from rsa_utils.errors import InputError
from rsa_utils.labels import Labels, align, some

ID = re.compile(r"[\s_.-](id|idx|index|no|nr|num|number)$|(?-i:[a-z]I[Dd]$)", re.IGNORECASE)
WITH_UNIT = re.compile(r"[-+]?(\d+[.,]\d+\s*\D*|\d+\s*[%€]|[$€£]\s*[\d.,]+)")


def table_frame(cells: Cells) -> pd.DataFrame:
    """Name the columns by the first row, unless it is all numbers. ``007`` stays text."""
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
            columns.append(pd.Series(numbers.astype(int) if is_whole(numbers) else numbers))
    return pd.concat(columns, axis=1, keys=header)


def table_variable(cells: Cells) -> Variable:
    """Read a table of numbers: a matrix, one triangle of an RDM, or one row per pair."""
    top = int(_has_header(cells := _without_title(cells)))
    cells = _without_notes(cells, [*cells.text[:top].flat])
    text, numbers, is_text = cells.text[top:], cells.numbers[top:], cells.text_columns(top)
    if not len(text) or is_text.all():
        raise InputError("has no rows of numbers.")
    header = [*cells.text[0]] if top else [""] * text.shape[1]
    if header[0] and not header[-1] and not is_text[-1]:
        header = ["", *header[:-1]]  # R's write.table leaves out the corner cell.
    for column in np.flatnonzero(is_text[1:]) + 1:
        is_text[column] = not any(map(WITH_UNIT.fullmatch, text[:, column]))
    for row, column in np.argwhere(cells.words[top:] & ~is_text)[:1]:
        raise InputError(f"{text[row, column]!r} on line {cells.lines[top + row]} is not a number.")
    is_id = np.array([role(x) or ID.search(x) or (top and not x) for x in header], bool)
    is_id[0] |= {*header[1:]} == {*text[:, 0]} or (not top and like_rdm(numbers[:, 1:]))
    is_label = is_text | (is_id & is_whole(numbers, 0) & (len(header) > 1))
    data, labels = np.flatnonzero(~is_label).tolist(), np.flatnonzero(is_label)
    if pair := pair_columns(header, text, is_text):
        return pair_rows_variable(header, text, numbers, pair, data)
    rows = [LabelList.of(header[c], (*text[:, c],), 0) for c in labels if not c or text[:, c].all()]
    variable = _labelled(numbers[:, data], rows, tuple(header[column] for column in data) * top)
    left_out = [header[column] for column in labels if header[column]]
    return replace(variable, note=f"; not data: {some(left_out)}" if left_out else "")


def _without_title(cells: Cells) -> Cells:
    """Drop the lines of prose above a table: they hold words and leave many columns empty."""
    counts = cells.filled.sum(axis=1)
    width = counts.max()
    title = 0
    while title < len(counts) - 1 and counts[title] < max(0.75 * width - 0.5, min(width, 2)):
        starts_triangle = cells.words[title].sum() == 1 < counts[title] == counts[title + 1] - 1
        lacks_corner = cells.text[title, -1] and not cells.text[title, 0]
        if starts_triangle or lacks_corner or not cells.words[title].any():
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
    numeric = ~cells.text_columns(1)
    named, values = cells.words[0, numeric].sum(), cells.numbers[:, numeric]
    first = values[0][~np.isnan(values[0])]
    if named >= len(first) or not is_whole(first) or len({*first}) < len(first):
        return named >= max(len(first), 1)
    # Whole numbers as labels have to be told from a first row of data.
    corner, body = cells.text[0, 0], np.nan_to_num(values[1:])
    heads_labels = cells.words[0, 0] and {*cells.text[0, 1:]} == {*cells.text[1:, 0]}
    if named or heads_labels or role(corner) or not corner:
        return bool(corner) or not (np.isnan(values.diagonal()).all() and is_whole(body))
    counts_up = first[0] in (0, 1) and (np.diff(first) == 1).all() and not like_rdm(values)
    return len(first) > 2 and (counts_up or (like_rdm(values[1:]) and not is_whole(body)))


def _labelled(values: np.ndarray, lists: list[LabelList], columns: Labels) -> Variable:
    """Give the rows of an RDM the order of its columns, and a lone triangle its diagonal."""
    rows = min(lists, key=lambda found: found.rank(columns)).values if lists else ()
    if any(columns == tuple(letter + row for row in rows) for letter in "VX"):
        columns = rows  # R puts a letter before a number that names a column.
    above, shared = ~np.tri(len(values), dtype=bool), {*rows} & {*columns}
    square = len(values) == values.shape[1] > 1
    lower, upper = (square and np.isnan(values[side]).all() for side in (above, above.T))
    if shared and ((lower and rows[:-1] == columns[1:]) or (upper and rows[1:] == columns[:-1])):
        rows = columns = columns[:1] + rows if lower else rows + columns[-1:]
    elif not all(map(str.isdigit, shared)) or (shared and {*rows} == {*columns}):
        ordered = values[align(rows, columns, SIDES).order]  # which names a row too many or few
        values, rows = (ordered, columns) if like_rdm(ordered) else (values, rows)
    if square and like_rdm(values):
        has_diagonal = (values.diagonal() == 1).all() or not np.nan_to_num(values.diagonal()).any()
        if len(rows) > len(values) or ((lower or upper) and not has_diagonal):
            padding = ((1, 0), (0, 1)) if lower else ((0, 1), (1, 0))
            values = np.pad(values, padding, constant_values=np.nan)
        lists = [LabelList.of("", rows, 0)] if rows else []
    elif (n := min(values.shape)) > 1:
        if n > 4 and max(values.shape) <= n + 2 and like_rdm(values[:n, :n]):
            raise InputError(f"looks like an RDM with a line too many or few: {values.shape}.")
        check_table(values, rows, columns)
    return Variable.of(values, *lists, *[LabelList.of("", columns, 1)] * bool(columns))
