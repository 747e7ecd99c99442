"""Which analyses a set of labelled images supports, and the splits that each of them uses."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rsa_utils.encoding.decoding import check_labels
from rsa_utils.encoding.population import generalisation_splits
from rsa_utils.encoding.predictivity import MIN_TEST_IMAGES
from rsa_utils.encoding.regression import Regression
from rsa_utils.encoding.splits import check_splits, held_out_splits
from rsa_utils.errors import InputError

MIN_LABELS_TO_HALVE = 4
MIN_IMAGES_PER_LABEL = 4
MIN_OBJECTS_FOR_RDM = 16  # Half of them give 28 pairs.
ALL_LEVELS = "all"
_LEVEL_ORDER = {"low": 0, "medium": 1, "high": 2}


@dataclass(frozen=True, eq=False)
class Design:
    """Splits for images with these `labels`, whose column ``group`` keeps related ones together."""

    labels: pd.DataFrame
    repeats: int = 10
    seed: int = 0

    def column(self, *names: str) -> np.ndarray | None:
        """The first of these labels that the images have."""
        return next((self.labels[n].to_numpy(str) for n in names if n in self.labels), None)

    @property
    def groups(self) -> np.ndarray | None:
        """Related images share a value."""
        return self.column("group")

    @property
    def classes(self) -> np.ndarray | None:
        """What there is to decode: the category, or failing that the object."""
        return self.column("category", "object")

    @property
    def conditions(self) -> np.ndarray | None:
        """Objects, if there are enough for an RDM of object means. None means single images."""
        objects = self.column("object")
        return objects if _count_if_repeated(objects) >= MIN_OBJECTS_FOR_RDM else None

    def image_splits(self, grouped: bool = True) -> np.ndarray:
        """A quarter of each object's images held out: (split, image)."""
        return held_out_splits(
            len(self.labels),
            self.repeats,
            self.seed,
            strata=self.column("object", "category"),
            groups=self.groups if grouped else None,
        )

    def generalisations(self, regression: Regression) -> dict[str, np.ndarray]:
        """Splits that hold out images and, where the labels allow, objects and categories."""
        found = {"image": self.image_splits()}
        regression.check(found["image"])
        check_splits(found["image"], len(self.labels), MIN_TEST_IMAGES)
        for name, strata in (("object", self.column("category")), ("category", None)):
            labels = self.column(name)
            if labels is None or _count_if_repeated(labels) < MIN_LABELS_TO_HALVE:
                continue
            with suppress(InputError):  # Groups may tie the labels together, or half be too few.
                splits = generalisation_splits(
                    labels, self.repeats, self.seed, strata=strata, groups=self.groups
                )
                regression.check(splits)
                found[name] = splits
        return found

    @cached_property
    def decoding(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each variation level that can be decoded: its images' positions, and their splits."""
        classes, variation = self.classes, self.column("variation")
        if classes is None:
            return {}
        levels = {ALL_LEVELS: np.arange(len(classes))}
        if variation is not None and len(set(variation)) > 1:
            names = sorted(pd.unique(variation), key=lambda name: _LEVEL_ORDER.get(name, 3))
            levels = {str(name): np.flatnonzero(variation == name) for name in names} | levels
        found = {}
        for level, rows in levels.items():
            # Every level must pose the same task, or their accuracies could not be compared.
            if _count_if_repeated(classes[rows]) == len(set(classes)):
                with suppress(InputError):
                    splits = Design(self.labels.iloc[rows], self.repeats, self.seed).image_splits()
                    check_labels(classes[rows], ~splits)
                    found[level] = rows, splits
        return found


def _count_if_repeated(labels: np.ndarray | None) -> int:
    """How many labels there are, or 0 if they have too few images each to be of use."""
    if labels is None or len(labels) < MIN_IMAGES_PER_LABEL * len(set(labels)):
        return 0
    return len(set(labels))
