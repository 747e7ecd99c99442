"""A fitted map from a model's units to recorded sites, to inspect or to apply to new images."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from rsa_utils.encoding.gram import check_gram
from rsa_utils.encoding.regression import RIDGE, Regression
from rsa_utils.errors import InputError
from rsa_utils.geometry import checked_patterns, gram_matrix
from rsa_utils.labels import align, as_labels
from rsa_utils.responses import as_trials, response_labels


@dataclass(frozen=True)
class ReadOut:
    """`response = weights @ features + intercept`, for each site.

    Attributes
    ----------
    weights : (site, unit)
    intercept : (site)
    """

    weights: xr.DataArray
    intercept: xr.DataArray

    def predict(self, features: ArrayLike) -> xr.DataArray:
        """The responses (site, image) to images with these features (image, unit)."""
        units = _flat(features)
        if units.shape[1] != self.weights.sizes["unit"]:
            raise InputError(
                f"The read-out was fitted to {self.weights.sizes['unit']} units, but these "
                f"features have {units.shape[1]}. They must be images x units, of the same layer."
            )
        return xr.DataArray(self.weights.values @ units.T, dims=("site", "image")) + self.intercept


def fit_read_out(
    features: ArrayLike,
    responses: ArrayLike,
    regression: Regression = RIDGE,
    *,
    groups: np.ndarray | None = None,
) -> ReadOut:
    """Fit every site on all the images. To score a model, use `neural_predictivity`.

    `features` is (image, unit), and the other arguments are as in `neural_predictivity`.

    >>> features = np.random.default_rng(0).normal(size=(80, 3))
    >>> read_out = fit_read_out(features, [2 * features[:, 0] + 5])
    >>> read_out.predict([[1, 0, 0]]).values.round(2)
    array([[7.]])
    """
    units, labels = _flat(features), response_labels(responses)
    if isinstance(features, pd.DataFrame) and "image" in labels:
        sides = "the features", "the responses"
        units = units[
            align(as_labels(features.index), as_labels(labels["image"]), sides, True).order
        ]
    means, gram = np.nanmean(as_trials(responses), axis=2), gram_matrix(units)
    check_gram(gram, means.shape[1], "responses")
    (duals,) = regression.duals(gram, means, np.zeros((1, len(gram)), bool), groups)
    centre = units.mean(axis=0)
    weights = duals @ (units - centre)
    sites = {"site": labels["site"]} if "site" in labels else {}
    return ReadOut(
        xr.DataArray(weights, sites, ("site", "unit")),
        xr.DataArray(means.mean(axis=1) - weights @ centre, sites, ("site",)),
    )


def _flat(features: ArrayLike) -> np.ndarray:
    units = np.asarray(features)
    return checked_patterns(units.reshape(len(units), -1) if units.ndim > 1 else units, "image")
