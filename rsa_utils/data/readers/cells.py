"""Read the cells of CSV files and workbooks, as people and spreadsheets save them."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np

from rsa_utils.errors import InputError
from rsa_utils.limits import check_limit

MAX_CELLS = 100_000_000
SPELT = dict.fromkeys(["", "-", "–", "—", "na", "n/a", "#n/a", "null", "none"], np.nan)
SPELT |= {"true": 1, "false": 0}
GROUPED = r"[+-]?[1-9]\d{{0,2}}({0}\d{{3}})+"
# A number in which the comma, or the point, can only be the decimal mark.
DECIMAL_COMMA = re.compile(
    rf"(?![+-]?[1-9]\d{{0,2}},\d{{3}}$)({GROUPED.format('[. ]')}|[+-]?\d*),\d+([eE][+-]?\d+)?"
)
DECIMAL_POINT = re.compile(
    rf"(?![+-]?[1-9]\d{{0,2}}\.\d{{3}}$)({GROUPED.format('[, ]')}|[+-]?\d*)\.\d+([eE][+-]?\d+)?"
)
THOUSANDS = {
    ",": re.compile(GROUPED.format("[. ]") + r"(,\d+)?"),
    ".": re.compile(GROUPED.format("[, ]") + r"(\.\d+)?"),
}
EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
SPACED_NUMBERS = r"(\d|nan) +[-+.]?(\d|nan)|\S +[-+]?\d*\.\d+$"


@dataclass(frozen=True)
class Cells:
    """A table's cells without its empty rows and columns, each array (row, column).

    ``numbers`` is NaN where a cell is blank or holds a word. ``lines`` numbers the rows as the
    user's editor does.
    """

    text: np.ndarray
    numbers: np.ndarray
    words: np.ndarray
    lines: np.ndarray

    @property
    def filled(self) -> np.ndarray:
        """Mark the cells that hold a word or a number."""
        return self.words | ~np.isnan(self.numbers)

    def text_columns(self, start: int) -> np.ndarray:
        """Mark the columns that hold mostly words, from row ``start`` on."""
        return 2 * self.words[start:].sum(axis=0) > self.filled[start:].sum(axis=0)

    def rows(self, kept: slice | np.ndarray) -> Cells:
        """Keep some rows, and the columns that still have something in them."""
        columns = (self.text[kept] != "").any(axis=0)
        text, numbers, words = (a[kept][:, columns] for a in (self.text, self.numbers, self.words))
        return Cells(text, numbers, words, self.lines[kept])


def read_text(path: Path) -> str:
    """Decode a file as editors and spreadsheets save it."""
    from bs4 import UnicodeDammit

    return UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def text_cells(path: Path) -> Cells:
    """Read a table whose cells are separated by tabs, semicolons, commas, bars or spaces."""
    lines = re.split(r"\r\n?|\n", re.sub(r"^sep=.(?=\s)", "", read_text(path)))
    lines = [line.removeprefix("# ") for line in lines]
    sample = [re.sub('"[^"]*"', "", line).strip(" ") for line in lines if line.strip()][:200]
    # In a CSV file a space may be part of a label, so it separates cells only between numbers.
    spaces = " " if path.suffix.lower() == ".txt" else SPACED_NUMBERS
    patterns = {mark: re.escape(mark) for mark in "\t;,|"} | {" ": spaces}
    counts = {d: sum(bool(re.search(p, line)) for line in sample) for d, p in patterns.items()}
    delimiter = next((d for d, count in counts.items() if 2 * count >= len(sample)), ",")
    rows = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    return _parse({line: dict(enumerate(row)) for line, row in enumerate(rows, 1)})


def workbook_cells(path: Path) -> dict[str, Cells]:
    """Read each sheet of a workbook that has anything in it."""
    from openpyxl import load_workbook

    def spell(value: object) -> str:
        # A fourth decimal keeps a stored number such as 1.234 from being taken for a thousand.
        if isinstance(value, float) and not value.is_integer():
            return f"{value!r}0" if re.fullmatch(r".*\.\d{3}", repr(value)) else repr(value)
        return str(value)

    with path.open("rb") as stream:
        workbook = load_workbook(stream, read_only=True, data_only=True)
        sheets = {}
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()
            rows = {
                line: {column: spell(x) for column, x in enumerate(row) if x is not None}
                for line, row in enumerate(sheet.values, 1)
                if row.count(None) < len(row)
            }
            if rows:
                sheets[sheet.title] = _parse(rows)
    return sheets


def _parse(rows: dict[int, dict[int, str]]) -> Cells:
    """Lay out cells, given by line and column. Lines and columns that have none take no room."""
    place = {column: at for at, column in enumerate(sorted(set().union(*rows.values())))}
    check_limit(len(rows) * len(place), MAX_CELLS, "cells in a table (use .npy)")
    text = np.full((len(rows), len(place)), "", dtype=object)
    for target, row in zip(text, rows.values(), strict=True):
        target[[place[c] for c in row]] = [normalize("NFC", cell.strip()) for cell in row.values()]
    lines = np.array([*rows])
    used = (text != "").any(axis=1)
    if not used.any():
        raise InputError("is empty.")
    mark = _decimal_mark(text, lines)
    parsed = np.frompyfunc(lambda cell: _number(cell, mark), 1, 1)(text)
    words = np.equal(parsed, None)  # type: ignore[call-overload]
    return Cells(text, parsed.astype(float), words, lines).rows(used)


def _decimal_mark(text: np.ndarray, lines: np.ndarray) -> str:
    """Decide between 1.5 and 1,5 from the cells that can only be read one way."""

    def first(pattern: re.Pattern[str], mark: str) -> str | None:
        for line, row in zip(lines, text, strict=True):
            for cell in row:
                if mark in cell and pattern.fullmatch(_plain(cell)):
                    return f"{cell!r} on line {line}"
        return None

    comma, point = first(DECIMAL_COMMA, ","), first(DECIMAL_POINT, ".")
    if comma and point:
        raise InputError(f"mixes decimal commas ({comma}) and points ({point}). Use one of them.")
    if not (comma or point) and (either := first(EITHER_MARK, ",")):
        raise InputError(
            f"the comma in {either} could mark decimals or thousands. Save the numbers with a "
            "decimal point and no thousands separator."
        )
    return "," if comma else "."


def _plain(cell: str) -> str:
    return cell if cell.isascii() else re.sub(r"\s", " ", cell.replace("−", "-"))


def _number(cell: str, mark: str) -> float | None:
    """Return a cell's value: NaN for a blank, None for a word."""
    cell = _plain(cell)
    if THOUSANDS[mark].fullmatch(cell):
        cell = re.sub("[. ]" if mark == "," else "[, ]", "", cell)
    try:
        return None if "_" in cell else float(cell.replace(mark, "."))
    except ValueError:
        return SPELT.get(cell.lower())
