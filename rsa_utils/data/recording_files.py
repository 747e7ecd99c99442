"""Recordings from files: a user's own, or a Brain-Score assembly."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.data.images import open_images
from rsa_utils.data.readers import read_array, read_table, split_variable
from rsa_utils.data.readers.variables import naming
from rsa_utils.data.recordings import LABELS, Recordings, numbered_sites
from rsa_utils.errors import InputError, suggest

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
    images : a folder or zip file. Images are taken in natural order, unless the labels name them.
    labels : a table with one row per image, in the order of the responses. Its columns ``image``
        (the file's name), ``category``, ``object``, ``variation`` and ``group`` are all optional.
    variables : further columns to keep, such as size and pose, for the all-variables observer.
    """
    values = read_responses(responses)
    files = open_images(images)
    table = pd.DataFrame(index=files.labels)
    if labels is not None:
        table = _read_labels(labels, variables)
        if "image" in table:
            names = table.pop("image").astype(str)
            # Row numbers may stand for numbered files, but names must be the files' own.
            files = files.matched_to(names.tolist(), strict=not names.str.isdecimal().all())
        if len(table) == len(files):
            table.index = pd.Index(files.labels)
    return Recordings(values, numbered_sites(len(values)), [area] * len(values), table, files)


def read_responses(file: str | Path) -> np.ndarray:
    """Read ``FILE`` or ``FILE:VARIABLE``. A plain list of numbers is one site."""
    return np.atleast_2d(read_array(*split_variable(file)))


def _read_labels(file: str | Path, variables: Sequence[str]) -> pd.DataFrame:
    known = ("image", *LABELS)
    table = read_table(*split_variable(file))
    table = table.rename(columns=lambda c: str(c).lower() if str(c).lower() in known else str(c))
    for name in variables:
        if name not in table:
            raise InputError(f"{file} has no column {name!r}. {suggest(name, table.columns)}")
    kept = table[[name for name in dict.fromkeys([*known, *variables]) if name in table]]
    if kept.columns.empty or kept.columns.has_duplicates:
        raise InputError(
            f"{file} has the columns {', '.join(table.columns)}. Its first row must name at least "
            f"one of {', '.join(known)}, and none of them twice."
        )
    with naming(file):
        for name, column in kept.items():
            check_column(str(name), column)
    if "group" in kept:  # Only related images need a group. The others are each on their own.
        alone = pd.Series([f"row {row} alone" for row in kept.index])
        kept = kept.assign(group=kept["group"].astype(str).where(kept["group"].notna(), alone))
    return kept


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
