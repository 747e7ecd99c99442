"""The files that `rsa-book encode` reads beside the responses, and the table that it writes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.data.readers import read_array, read_table, split_variable
from rsa_utils.data.readers.files import TABLE_FORMATS, list_variables
from rsa_utils.data.readers.variables import choose, naming
from rsa_utils.data.recording_files import check_column
from rsa_utils.encoding import explained_variance
from rsa_utils.encoding.splits import label_codes
from rsa_utils.errors import InputError


def read_features(argument: str) -> np.ndarray:
    """Images x units, from ``FILE`` or ``FILE:VARIABLE``."""
    path, variable = split_variable(argument)
    if path.suffix.lower() == ".npy":  # Mapped, because a wide layer may not fit in memory twice.
        with naming(path):
            choose(list_variables(path), variable, ())
            units = np.load(path, mmap_mode="r")
    else:
        units = read_array(path, variable)
    if not units.ndim or not units.size:
        raise InputError(f"{path} must hold images x units, but has the shape {units.shape}.")
    return units


def read_groups(argument: str, n_images: int) -> np.ndarray:
    """Each image's group as a number, from a list, a column or an array of labels."""
    path, variable = split_variable(argument)
    if path.suffix.lower() == ".json":
        with naming(path):
            labels = np.array(json.loads(path.read_text("utf-8-sig")))
    elif path.suffix.lower() in TABLE_FORMATS:
        table = read_table(path, variable).rename(columns=lambda name: str(name).lower())
        if "group" not in table and min(table.shape) > 1:
            raise InputError(f"{path} has several columns. Call the one with the groups `group`.")
        labels = np.ravel(table.get("group", table))
        if "group" not in table and len(labels) == n_images - 1:  # A list with no heading.
            labels = np.append(table.columns, [str(label).lower() for label in labels])
    else:
        with naming(path):
            found = list_variables(path)
            only = found if variable is None and len(found) == 1 else choose(found, variable, ())
            labels = np.ravel(next(iter(only.values())).load())
    with naming(path):
        check_column("group", pd.Series(np.ravel(labels)))
        return label_codes(labels, n_images, "groups")


def read_splits(path: Path, n_images: int) -> np.ndarray:
    """Masks (split, image), from a JSON list of each split's held-out images."""
    with naming(path):
        listed = json.loads(path.read_text("utf-8-sig"))
        if not (isinstance(listed, list) and listed and all(isinstance(s, list) for s in listed)):
            raise InputError("must be a list of lists of held-out images, like [[0, 5], [2, 7]].")
        splits = np.zeros((len(listed), n_images), dtype=bool)
        for index, images in enumerate(listed):
            for image in images:
                if type(image) is not int or not 0 <= image < n_images:
                    raise InputError(f"lists {image!r}, but images count from 0 to {n_images - 1}.")
                if splits[index, image]:
                    raise InputError(f"lists image {image} twice in split {index + 1}.")
                splits[index, image] = True
    return splits


def site_table(scores: xr.Dataset) -> pd.DataFrame:
    """A row a site, numbered from 0: ``site, r, reliability, explained_variance``."""
    sites = scores[["r", "reliability"]].assign(r=scores["r"].mean("split"))
    ratio = explained_variance(sites["r"], sites["reliability"])
    return sites.assign(explained_variance=ratio).to_dataframe().reset_index()
