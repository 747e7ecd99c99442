"""Recordings from files: a user's own, or a Brain-Score assembly."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.data.images import open_images
from rsa_utils.data.readers import read_table, split_variable
from rsa_utils.data.readers.files import choose, list_variables
from rsa_utils.data.readers.patterns import Patterns
from rsa_utils.data.readers.variables import LabelList, Variable
from rsa_utils.data.recordings import LABELS, Recordings, numbered_sites
from rsa_utils.errors import InputError, naming, suggest
from rsa_utils.labels import Labels, Rows, align, are_row_numbers, as_labels, repeated, shares, some

_BRAINSCORE_LABELS = {"category_name": "category", "object_name": "object"}
_BRAINSCORE_POSE = ("s", "ty", "tz", "rxy", "rxz", "ryz")
_BRAINSCORE_VARIATION = {0: "low", 3: "medium", 6: "high"}


def read_recordings(
    responses: str | Path,
    images: str | Path,
    labels: str | Path | None = None,
    area: str = "Unnamed area",
    variables: Sequence[str] = (),
) -> Recordings:
    """Read one area's recordings from ordinary files.

    Parameters
    ----------
    responses : ``FILE`` or ``FILE:VARIABLE``, sites x images x trials or sites x images.
    images : a folder or zip file. Images are taken in natural order, unless the responses or the
        labels name them.
    labels : a table with one row per image, in the responses' order unless both name the images.
        Its columns ``image`` (the file's name), ``category``, ``object``, ``variation`` and
        ``group`` are all optional.
    variables : further columns to keep, such as size and pose, for the all-variables observer.
    """
    files = open_images(images)
    table = None if labels is None else _read_labels(labels, variables, files.labels)
    named = as_labels(table.pop("image")) if table is not None and "image" in table else ()
    found, sites = read_responses(responses, named or files.labels)
    rows, name = found.rows, f"the responses ({found.reading})"
    reading = [f"{responses}: {found.reading}"]
    if table is not None:
        # Without labels of their own, the responses follow the table, which names their images.
        listed = named if named and found.stimuli else len(table)
        match = align(listed, rows, (str(labels), name), skip_row_numbers=True)
        table, rows = table.iloc[match.order], [named[i] for i in match.order if named] or rows
        reading.append(f"{labels}: columns {some([*table])}, matched {match.how}")
    files = files.matched_to(rows, (f"the images in {images}", str(labels) if named else name))
    table = pd.DataFrame(index=files.labels) if table is None else table.set_axis(files.labels)
    reading.append(f"{images}: {files.reading}")
    trials = found.values.swapaxes(0, 1)
    names, areas = sites or numbered_sites(len(trials)), [area] * len(trials)
    return Recordings(trials, names, areas, table, files, "\n".join(reading))


def read_responses(file: str | Path, known: Rows = 0) -> tuple[Patterns, Labels | None]:
    """Read ``FILE`` or ``FILE:VARIABLE`` as (image, site) or (image, site, trial), and site names.

    The file has sites x images x trials, unless its labels or dimensions say otherwise. A plain
    list of numbers is one site.
    """
    path, wanted = split_variable(file)
    with naming(path):
        found = list_variables(path)
        chosen = choose(found, wanted, [n for n, v in found.items() if v.numeric and v.shape[1:]])
        variable, *more = chosen.values()
        if more:  # an array for each site
            loose = (labels for labels in variable.lists if labels.axis is None)
            variable = Variable.of(np.stack([v.numbers() for v in chosen.values()]), *loose)
        if len(variable.shape) == 1:
            lists = tuple(replace(labels, axis=None) for labels in variable.lists)
            variable = Variable((1, *variable.shape), variable.load, lists=lists)
        axes = _response_axes(variable, known)
        images, count = (variable.shape[axis] for axis in axes[:2])
        labels, source = variable.stimuli(images, axes[0], count, known)
        sites = variable.names("units", count, axes[1])
        values = variable.numbers().transpose(axes)
    meanings = [("images", "sites", "trials")[at] for at in np.argsort(axes)]
    patterns = Patterns(values, labels, f"{variable.describe(meanings)}; {source}")
    return patterns, None if not sites or repeated(sites) or are_row_numbers(sites) else sites


def _response_axes(variable: Variable, known: Rows) -> list[int]:
    """The axes of the images, the sites and any trials."""
    shape, axis = variable.shape, variable.stimulus_axis(known)
    if len(shape) not in (2, 3):
        raise InputError(f"must hold sites x images x trials, but has the shape {shape}.")
    named_rows = any(f.axis == 0 and not are_row_numbers(f.values) for f in variable.lists)
    if axis is None and shape[0] == shape[1] and named_rows:
        raise InputError(
            f"the images could be the rows or the columns of its {shape}. Head the rows' labels "
            "`site` or `image`."
        )
    axis = 1 if axis is None else axis
    rest = [other for other in range(len(shape)) if other != axis]
    return [axis, *sorted(rest, key=lambda a: {"units": 0, "scans": 2}.get(variable.meaning(a), 1))]


def _read_labels(file: str | Path, variables: Sequence[str], images: Rows) -> pd.DataFrame:
    known = ("image", *LABELS)
    table = read_table(*split_variable(file)).rename(columns=lambda name: str(name) or "index")
    spelt = {name.lower(): name for name in (*variables, *known)}
    table = table.rename(columns=lambda c: c if c in variables else spelt.get(c.lower(), c))
    variables = [name if name in table else spelt[name.lower()] for name in variables]
    for name in variables:
        if name not in table:
            raise InputError(f"{file} has no column {name!r}. {suggest(name, table.columns)}")
    if "image" not in table and (column := image_column(table.drop(columns=variables), images)):
        table = table.rename(columns={column: "image"})
    kept = table[[name for name in dict.fromkeys([*known, *variables]) if name in table]]
    if kept.columns.empty or kept.columns.has_duplicates:
        raise InputError(
            f"{file} has the columns {', '.join(table.columns)}. Its first row must name at least "
            f"one of {', '.join(known)}, and none of them twice."
        )
    with naming(file):
        for name, values in kept.items():
            check_column(str(name), values)
    if "group" in kept:  # Only related images need a group. The others are each on their own.
        alone = pd.Series([f"row {row} alone" for row in kept.index])
        kept = kept.assign(group=kept["group"].astype(str).where(kept["group"].notna(), alone))
    return kept


def image_column(table: pd.DataFrame, known: Rows) -> str | None:
    """The column that names the `known` images, or is headed `Stimulus`, `file` or the like."""
    found = []
    for name, column in table.items():
        labels = LabelList.of(str(name), as_labels(column), 0)
        distinct = name not in LABELS and not repeated(labels.values)
        telling = labels.role == "any" or shares(labels.values, known)
        telling = labels.role == "stimuli" or (telling and not are_row_numbers(labels.values))
        if name == "image" or (distinct and telling):
            found.append(labels)
    return min(found, key=lambda labels: labels.rank(known)).name if found else None


def check_column(name: str, column: pd.Series) -> None:
    """Refuse the slips of typing that would otherwise change the analysis without a word."""
    values = column.dropna().astype(str).drop_duplicates()
    if name == "image" and column.isna().any():
        raise InputError(f"row {column.isna().argmax() + 1} names no image. Fill it in.")
    if name in LABELS:
        plain = values.str.normalize("NFKC").str.casefold()
        for _, alike in values.groupby(plain):
            if len(alike) > 1:
                raise InputError(f"{name} has the look-alike labels {[*alike]}. Use one spelling.")
    elif name != "image":
        words = values[pd.to_numeric(values, errors="coerce").isna()]
        if 0 < len(words) < len(values):
            raise InputError(f"{name} mixes numbers with {words.iloc[0]!r}. Use numbers or words.")


def read_assembly(assembly: Path, stimuli: Path, images: Path) -> Recordings:
    """Read Brain-Score's netCDF file of single trials, its table of stimuli and its images.

    Images are sorted by category, object and variation.
    """
    table = pd.read_csv(stimuli, index_col="image_id").rename(columns=_BRAINSCORE_LABELS)
    table = table.sort_values([name for name in LABELS if name in table] + ["image_id"])
    with xr.open_dataarray(assembly, engine="h5netcdf") as stored:
        trials = stored.squeeze("time_bin").transpose("neuroid", "presentation").load()

    shown = pd.Series(trials["image_id"].values)
    row = table.index.get_indexer(pd.Index(shown))
    if (row < 0).any():
        raise InputError(f"{assembly} has the image {shown[row.argmin()]}, but {stimuli} does not.")
    repetition = pd.Series(trials["repetition"].values).groupby(row).rank(method="first")
    column = repetition.to_numpy(int) - 1
    responses = np.full((len(trials), len(table), column.max() + 1), np.nan, dtype=np.float32)
    responses[:, row, column] = trials.values

    if "variation" in table:
        table["variation"] = table["variation"].map(_BRAINSCORE_VARIATION)
    names = table["filename" if "filename" in table else "image_path_within_store"]
    return Recordings(
        responses,
        trials["neuroid_id"].values.tolist(),
        trials["region"].values.tolist(),
        table[[name for name in (*LABELS, *_BRAINSCORE_POSE) if name in table]],
        open_images(images).matched_to([Path(name).name for name in names]),
    )
