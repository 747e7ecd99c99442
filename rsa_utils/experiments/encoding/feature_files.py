"""The files that `rsa-book encode` reads beside the responses."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rsa_utils.data.readers import read_table, read_text, split_variable
from rsa_utils.data.readers.files import TABLE_FORMATS, choose, data_files, list_variables
from rsa_utils.data.readers.model_files import name_of_model
from rsa_utils.data.readers.patterns import Patterns, features_in, stacked_files
from rsa_utils.data.recording_files import check_column, image_column
from rsa_utils.encoding import gram_matrix
from rsa_utils.encoding.splits import label_codes
from rsa_utils.errors import InputError, naming
from rsa_utils.labels import Rows, as_labels
from rsa_utils.pipeline.stage import file_inputs
from rsa_utils.tokens import Tokens, pool_tokens


@dataclass(frozen=True)
class FeatureFile:
    """Images x units, in ``FILE``, ``FILE:VARIABLE`` or a folder with a file for each image."""

    source: str
    tokens: Tokens = "all"

    @property
    def name(self) -> str:
        """What results call the model."""
        return name_of_model(*split_variable(self.source))

    @property
    def settings(self) -> dict[str, Any]:
        """Fingerprint material."""
        return {"features": file_inputs(self.source), "tokens": self.tokens}

    def absolute(self) -> FeatureFile:
        """The same file, for a process with another working folder."""
        return replace(self, source=str(Path(self.source).absolute()))

    def read(self, known: Rows = 0) -> Patterns:
        """The features, in the file's order. The `known` images' labels may tell its axes."""
        path, wanted = split_variable(self.source)
        stacked = path.is_dir() and stacked_files(data_files(path), wanted)
        with naming(path):
            found = stacked or list_variables(path)
            matrices = [name for name, v in found.items() if v.numeric and len(v.shape) > 1]
            variable, *more = choose(found, None if stacked else wanted, matrices).values()
            if more:
                raise InputError(f"{wanted!r} matches {len(more) + 1} arrays. Choose one.")
            patterns = features_in(variable, known, mapped=path.suffix.lower() == ".npy")
            if self.tokens == "all":
                return patterns
            values = pool_tokens(patterns.values, self.tokens)
        return Patterns(values, patterns.stimuli, f"{patterns.reading}; the {self.tokens} token")

    def gram(self, known: Rows, order: Sequence[int]) -> np.ndarray:
        """The Gram matrix of the images at these positions."""
        return gram_matrix(self.read(known).values)[np.ix_(order, order)]


def read_groups(argument: str, n_images: int, known: Rows) -> Patterns:
    """Each image's group as a number, from a list, a mapping, a column or an array of labels."""
    path, variable = split_variable(argument)
    images = None
    if path.suffix.lower() == ".json":
        with naming(path):
            listed = json.loads(read_text(path))
            if isinstance(listed, dict):
                listed, images = [*listed.values()], as_labels([*listed])
            labels = np.array(listed)
    elif path.suffix.lower() in TABLE_FORMATS:
        table = read_table(path, variable).rename(columns=lambda c: str(c).lower() or "index")
        if "group" not in table and min(table.shape) > 1:
            raise InputError(f"{path} has several columns. Call the one with the groups `group`.")
        labels = np.ravel(table.get("group", table))
        if "group" not in table and len(labels) == n_images - 1:  # A list with no heading.
            labels = np.append(table.columns, [str(label).lower() for label in labels])
        elif "group" in table and (column := image_column(table, known)):
            images = as_labels(table[column])
    else:
        with naming(path):
            found = list_variables(path)
            named = [name for name in found if len(found) == 1 or "group" in name.lower()]
            if variable not in found:
                variable, *_ = choose(found, variable, named)
            groups = found[variable]
            labels = np.ravel(groups.load())
            images, _ = groups.stimuli(len(labels), 0, 0, known)
    with naming(path):
        check_column("group", pd.Series(np.ravel(labels)))
        codes = label_codes(labels, len(images) if images else n_images, "groups")
    return Patterns(codes, images, f"{codes.max() + 1} groups")


def read_splits(path: Path, n_images: int) -> np.ndarray:
    """Masks (split, image), from a JSON list of each split's held-out images."""
    with naming(path):
        listed = json.loads(read_text(path))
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
