"""The one layout of recorded responses, and the checks that every analysis of them needs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from rsa_utils.errors import InputError
from rsa_utils.limits import check_limit

MAX_IMAGES = 20_000  # A Gram matrix of so many takes 3.2 GB.


def as_trials(responses: ArrayLike, sites: Sequence[str] | None = None) -> np.ndarray:
    """Responses as floats (site, image, trial), refusing those that no model could be scored on.

    NaN marks a missing trial. Trial means, (site, image), become one trial. Messages name a site
    from `sites`, or else by its number.
    """
    trials = np.asarray(responses)
    if trials.ndim not in (2, 3) or trials.dtype.kind not in "biuf" or not trials.size:
        raise InputError(
            "Responses must be numbers, sites x images x trials or sites x images, but got "
            f"{trials.dtype} of shape {trials.shape}. Give a single site the shape 1 x images."
        )
    check_limit(trials.shape[1], MAX_IMAGES, "images")
    trials = np.atleast_3d(trials if trials.dtype.kind == "f" else trials.astype(float))
    names = sites or [f"{site} (counting from 0)" for site in range(len(trials))]
    for fault, where in (
        ("an infinite response", np.isinf(trials).any(axis=2)),
        ("no response", np.isnan(trials).all(axis=2)),
    ):
        if where.any():
            site, image = np.argwhere(where)[0]
            raise InputError(
                f"Site {names[site]} has {fault} to image {image} (counting from 0). Each site "
                "needs a finite response to every image: drop that site or that image."
            )
    means = np.nanmean(trials, axis=2, dtype=np.float64)
    constant = np.flatnonzero(np.ptp(means, axis=1) <= 1e-12 * np.abs(means).max(axis=1))
    if len(constant):
        others = f" So are {len(constant) - 1} more." if len(constant) > 1 else ""
        raise InputError(
            f"Site {names[constant[0]]} is constant: its mean response is the same for every "
            f"image, so there is nothing to predict.{others} Drop the constant sites."
        )
    return trials


def response_labels(responses: ArrayLike) -> dict[str, np.ndarray]:
    """The names of the sites and images, where a data frame or a data array has them."""
    if not isinstance(responses, pd.DataFrame | xr.DataArray):
        return {}
    labelled = xr.DataArray(responses)
    axes = zip(("site", "image"), labelled.dims, strict=False)
    return {name: labelled[dim].values for name, dim in axes if dim in labelled.coords}
