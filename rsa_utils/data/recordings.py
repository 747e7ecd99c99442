"""Recorded neurons, with the images they saw and what is known of those images."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.data.images import Images
from rsa_utils.errors import InputError, suggest
from rsa_utils.responses import as_trials

#: Labels with a meaning of their own. Any other column is a variable of the image, such as pose.
LABELS = ("category", "object", "variation", "group")


@dataclass(frozen=True, eq=False)
class Recordings:
    """Responses of sites to images, checked when made.

    Attributes
    ----------
    responses : (site, image, trial), NaN where a trial is missing. Trial means are one trial.
    sites, areas : (site,) each site's name and its brain area.
    labels : one row per image, indexed by its name. All columns are optional: ``category``,
        ``object``, ``variation``, ``group`` (related images share one), and variables such as pose.
    images : uint8 arrays in the same order; empty for simulated neurons.
    reading : for recordings from files, what their axes were taken for and how they were matched.
    """

    responses: np.ndarray = field(repr=False)
    sites: Sequence[str] = field(repr=False)
    areas: Sequence[str] = field(repr=False)
    labels: pd.DataFrame = field(repr=False)
    images: Images = field(default=(), repr=False)
    reading: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        n_sites, n_images = np.atleast_2d(self.responses).shape[:2]
        for what, count, axis, expected in (
            ("images", len(self.images) or n_images, "images", n_images),
            ("rows of labels", len(self.labels), "images", n_images),
            ("site names", len(self.sites), "sites", n_sites),
            ("area labels", len(self.areas), "sites", n_sites),
        ):
            if count != expected:
                raise InputError(
                    f"There are {count} {what}, but the responses cover {expected} {axis}. Their "
                    f"shape, {np.shape(self.responses)}, is read as sites x images x trials."
                )
        object.__setattr__(self, "responses", as_trials(self.responses, list(self.sites)))
        for column, values in self.labels.items():
            if values.isna().any():
                raise InputError(
                    f"The image {str(values.isna().idxmax())!r} has no {column!r} label. "
                    "Fill it in, or drop the column."
                )
        if {"object", "category"} <= set(self.labels):
            categories = self.labels.groupby("object")["category"].nunique()
            if categories.max() > 1:
                raise InputError(
                    f"The labels put the object {str(categories.idxmax())!r} in more than one "
                    "category. Give each object its own name and one category."
                )

    def __repr__(self) -> str:
        sites = ", ".join(f"{n} {area}" for area, n in pd.Series(self.areas).value_counts().items())
        _, n_images, n_trials = self.responses.shape
        return f"Recordings({sites} sites x {n_images} images x up to {n_trials} trials)"

    @cached_property
    def means(self) -> np.ndarray:
        """The mean over trials: (site, image)."""
        return np.asarray(np.nanmean(self.responses, axis=2, dtype=np.float64))

    def in_area(self, area: str) -> Recordings:
        """Only the sites of one area."""
        keep = np.asarray(self.areas) == area
        if not keep.any():
            raise InputError(f"No site is in {area!r}. {suggest(area, set(self.areas))}")
        sites = np.asarray(self.sites)[keep].tolist()
        return replace(self, responses=self.responses[keep], sites=sites, areas=[area] * len(sites))

    def to_xarray(self) -> xr.DataArray:
        """The responses, with every label as a coordinate."""
        coords = {str(name): ("image", column.to_numpy()) for name, column in self.labels.items()}
        return xr.DataArray(
            self.responses,
            dims=("site", "image", "trial"),
            coords={
                "site": list(self.sites),
                "area": ("site", list(self.areas)),
                "image": self.labels.index.to_numpy(),
                **coords,
            },
        )


def numbered_sites(count: int) -> list[str]:
    """Names for sites that have none: #1, #2 and so on."""
    return [f"#{site + 1}" for site in range(count)]
