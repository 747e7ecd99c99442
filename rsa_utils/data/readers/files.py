"""Open a file of any supported format by its extension."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rsa_utils.data.readers import containers
from rsa_utils.data.readers.cells import Cells, text_cells, workbook_cells
from rsa_utils.data.readers.matlab import matlab_variables
from rsa_utils.data.readers.tables import table_frame, table_variable
from rsa_utils.data.readers.variables import (
    NAME_KEYS,
    STIMULUS_KEYS,
    Variable,
    as_labels,
    choose,
    naming,
)
from rsa_utils.errors import InputError, suggest
from rsa_utils.limits import check_limit

if TYPE_CHECKING:
    import pandas as pd

ARRAY_FORMATS: dict[str, Callable[[Path], dict[str, Variable]]] = {
    ".mat": matlab_variables,
    ".npy": containers.npy_variables,
    ".npz": containers.npz_variables,
    ".h5": containers.hdf5_variables,
    ".hdf5": containers.hdf5_variables,
    ".nc": containers.netcdf_variables,
}
TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx")
FORMATS = (*ARRAY_FORMATS, *TABLE_FORMATS)
# A table takes about ten times its size in memory while it is read.
MAX_TABLE_MEGABYTES = 200
PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".joblib")


def split_variable(text: str | Path) -> tuple[Path, str | None]:
    """Split ``FILE:VARIABLE`` at the colon that follows the file's extension.

    >>> split_variable("rdms.mat:hIT")[1], split_variable("C:/data/rdms.mat")[1]
    ('hIT', None)
    """
    extensions = "|".join(map(re.escape, FORMATS))
    match = re.fullmatch(rf"(.+?(?:{extensions})|.+[^:]/):(.+)", str(text), re.IGNORECASE)
    return (Path(match[1]), match[2]) if match else (Path(text), None)


def read_array(path: str | Path, variable: str | None = None) -> np.ndarray:
    """Read one array of numbers as float64, without any header or row labels it has in a table."""
    with naming(path):
        variables = list_variables(Path(path))
        chosen = choose(variables, variable, ())
        arrays = [found.numbers() for found in chosen.values()]
        return arrays[0] if len(arrays) == 1 else np.stack(arrays)


def read_table(path: str | Path, sheet: str | None = None) -> "pd.DataFrame":
    """Read a CSV, TSV or xlsx table, skipping title rows and blank rows.

    The first row names the columns, unless it holds only numbers.
    """
    with naming(path):
        _check_file(Path(path), TABLE_FORMATS)
        sheets = _sheets(Path(path))
        if sheet is None and len(sheets) != 1:
            raise InputError(f"has {len(sheets)} sheets {[*sheets]}. Choose one as FILE:SHEET.")
        if sheet is not None and sheet not in sheets:
            raise InputError(f"has no sheet {sheet!r}. {suggest(sheet, sheets)}")
        return table_frame(sheets[sheet or next(iter(sheets))])


def list_variables(path: Path) -> dict[str, Variable]:
    """List a file's arrays. Lists named like ``stimuli`` or ``subjects`` become their labels."""
    _check_file(path, FORMATS)
    if path.suffix.lower() in TABLE_FORMATS:
        return _table_variables(_sheets(path))
    variables = ARRAY_FORMATS[path.suffix.lower()](path)
    labels = {}
    for name, variable in variables.items():
        group, key = re.split(r"(?=[^./]*$)", name, maxsplit=1)
        if (
            len(variables) > 1
            and len(variable.shape) < 2
            and key.lower() in STIMULUS_KEYS + NAME_KEYS
        ):
            labels[name] = (group, key.lower(), as_labels(variable.load()))
    return {
        name: _with_labels(name, v, [*labels.values()])
        for name, v in variables.items()
        if name not in labels
    }


def data_files(folder: Path) -> list[Path]:
    """List a folder's data files in natural order, leaving out hidden files and notes."""
    from natsort import natsorted

    files = [
        path
        for path in natsorted(folder.iterdir())
        if path.suffix.lower() in FORMATS
        and not path.name.lower().startswith((".", "~$", "readme"))
    ]
    if not files:
        raise InputError(f"{folder} has no files of these kinds: {', '.join(FORMATS)}.")
    return files


def _check_file(path: Path, formats: tuple[str, ...]) -> None:
    if not path.is_file():
        raise InputError("is a folder, not a file." if path.is_dir() else "there is no such file.")
    if path.suffix.lower() in PICKLES:
        raise InputError(
            "is a pickle, which can run code and is never loaded. Save the arrays with np.savez."
        )
    if path.suffix.lower() not in formats:
        raise InputError(f"is not of a kind that can be read. Use one of {', '.join(formats)}.")


def _sheets(path: Path) -> dict[str, Cells]:
    check_limit(path.stat().st_size // 10**6, MAX_TABLE_MEGABYTES, "MB in a table (use .npy)")
    return workbook_cells(path) if path.suffix.lower() == ".xlsx" else {path.stem: text_cells(path)}


def _table_variables(sheets: dict[str, Cells]) -> dict[str, Variable]:
    """Read each sheet that has numbers, so that a sheet of notes is no obstacle."""
    variables = {}
    for name, cells in sheets.items():
        if len(sheets) == 1:
            variables[name] = table_variable(cells)
        elif cells.filled.sum() > 2 * cells.words.sum():
            with naming(f"sheet {name!r}"):
                variables[name] = table_variable(cells)
    return variables


def _with_labels(
    name: str, variable: Variable, labels: list[tuple[str, str, tuple[str, ...]]]
) -> Variable:
    """Attach the labels stored beside a variable, or else further up the file."""
    nearest_last = sorted(entry for entry in labels if name.startswith(entry[0]))
    found = {key: values for _, key, values in nearest_last}
    stimuli = next((found[key] for key in STIMULUS_KEYS if key in found), None)
    names = next((found[key] for key in NAME_KEYS if key in found), None)
    if "labels" in found and stimuli is found["labels"] and len({*stimuli}) < len(stimuli):
        stimuli = None  # These are categories, not the names of stimuli.
    return replace(variable, stimuli=variable.stimuli or stimuli, names=variable.names or names)
