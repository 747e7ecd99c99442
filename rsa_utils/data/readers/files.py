"""Open a file of any supported format by its extension."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd
from natsort import natsorted

from rsa_utils.data.names import role, words
from rsa_utils.data.readers import containers
from rsa_utils.data.readers.cells import Cells, text_cells, workbook_cells
from rsa_utils.data.readers.matlab import matlab_variables
from rsa_utils.data.readers.tables import table_frame, table_variable
from rsa_utils.data.readers.variables import LabelList, Variable
from rsa_utils.errors import InputError, naming, suggest
from rsa_utils.labels import repeated
from rsa_utils.limits import check_limit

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
        arrays = [found.numbers() for found in choose(variables, variable, ()).values()]
        return arrays[0] if len(arrays) == 1 else np.stack(arrays)


def read_table(path: str | Path, sheet: str | None = None) -> pd.DataFrame:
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
    """List a file's arrays, each with the lists in that file that could label it."""
    _check_file(path, FORMATS)
    found = ARRAY_FORMATS.get(path.suffix.lower(), _table_variables)(path)
    lists = {n: v for n, v in found.items() if math.prod(v.shape) == max(v.shape, default=1)}
    for name, variable in lists.items() if len(found) > 1 else ():
        if role(name) in ("stimuli", "rdms") or (role(name) == "any" and name.endswith("s")):
            variable.load()  # Labels that cannot be read are refused, not dropped.
            found[name] = replace(variable, numeric=False)
    # Among many lists of numbers, such as one for each subject, none is the labels of the rest.
    lists = {n: v for n, v in lists.items() if len(lists) < 100 or not found[n].numeric}
    arrays = {name: words(name) for name, variable in found.items() if variable.numeric}
    nearest = {n: max([0, *(len(words(n) & arrays[a]) for a in arrays if a != n)]) for n in lists}
    for name, variable in () if path.suffix.lower() == ".nc" else found.items():
        found[name] = replace(variable, lists=(*variable.lists, *_beside(name, lists, nearest)))
    return found


def choose(
    variables: Mapping[str, Variable], wanted: str | None, candidates: Iterable[str]
) -> dict[str, Variable]:
    """Return the variables that ``wanted`` names, or the only candidate if it names none."""
    numeric = [name for name, variable in variables.items() if variable.numeric]
    if wanted is None:
        names = list(candidates) or numeric
        problem = "holds several arrays" if names else "holds no array of numbers"
    else:
        names = [wanted] if wanted in numeric else [n for n in numeric if fnmatchcase(n, wanted)]
        problem = f"has no array of numbers called {wanted!r}"
    if len(names) == 1 or (names and wanted):
        return {name: variables[name] for name in names}
    listing = ", ".join(f"{name} {variable.shape}" for name, variable in variables.items())
    raise InputError(f"{problem}. Its variables: {listing or 'none'}. Choose one as FILE:VARIABLE.")


def data_files(folder: Path) -> list[Path]:
    """List a folder's data files in natural order, leaving out hidden files and notes."""
    files = [
        path
        for path in natsorted(folder.iterdir())
        if path.suffix.lower() in FORMATS
        and not path.name.lower().startswith((".", "~$", "readme"))
    ]
    for stem in repeated([file.stem for file in files]):
        raise InputError(f"{folder} has several files called {stem}. Keep one format.")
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


def _table_variables(path: Path) -> dict[str, Variable]:
    """Read each sheet that has numbers or one list, so that a sheet of notes is no obstacle."""
    variables, sheets = {}, _sheets(path)
    for name, cells in sheets.items():
        if len(sheets) == 1 or cells.filled.sum() > 2 * cells.words.sum():
            with naming(f"sheet {name!r}" if len(sheets) > 1 else None):
                variables[name] = table_variable(cells)
        elif cells.text.shape[1] == 1:
            variables[name] = Variable.of(cells.text[bool(role(cells.text[0, 0])) :, 0])
    return variables


def _beside(array: str, lists: Mapping[str, Variable], nearest: dict[str, int]) -> list[LabelList]:
    """Sort lists by the words that they share with an array: ``stimuli_x`` is for ``rdm_x``."""
    ranked, own = [], words(array)
    for name, variable in lists.items():
        shared = len(words(name) & own)
        anothers = nearest[name] > shared
        kind = "" if anothers else role(name) or role(" ".join(words(name) - own))
        found = LabelList(name, math.prod(variable.shape), variable.load, None, kind)
        ranked.append(((anothers, -shared, len(words(name))), found))
    return [found for _, found in sorted(ranked, key=lambda pair: pair[0]) if found.name != array]
