"""The reweighting results of several models on the same resamples, arranged for comparison."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.rsa.reweighting import WHOLE


def measure_of(result: xr.Dataset) -> str:
    """The measure behind a result's scores. Results that name none are Spearman's."""
    return str(result.attrs.get("compare", "spearman"))


@dataclass(frozen=True)
class ModelScores:
    """One model's results from `bootstrap_reweighting`.

    `anatomy`, for a network, has each layer's `depth` and the network's total of `steps`.
    """

    trained: xr.Dataset
    untrained: xr.Dataset | None = None
    anatomy: xr.Dataset | None = None

    @property
    def has_components(self) -> bool:
        """Whether the model could be reweighted within its layers."""
        return "fitted" in self.trained.variant

    @property
    def depth(self) -> np.ndarray:
        """Each layer's depth in processing steps or, without `anatomy`, its number."""
        if self.anatomy is None:
            return np.arange(1, self.trained.sizes["layer"])
        return self.anatomy.depth.values

    def layers(self, variant: str, training: str = "trained") -> xr.DataArray:
        """The scores of the single layers: (bootstrap, layer)."""
        return getattr(self, training).score.sel(variant=variant, drop=True).drop_sel(layer=WHOLE)


@dataclass(frozen=True)
class ScoreSet:
    """Models by name, with the name of the `recipe` and a description of the `data` and sizes."""

    models: Mapping[str, ModelScores]
    recipe: str
    data: str

    @property
    def first(self) -> xr.Dataset:
        """One model's result, for what all of them share."""
        return next(iter(self.models.values())).trained

    @property
    def ceiling(self) -> xr.DataArray:
        """(bootstrap, bound). It is the same for every model."""
        return self.first.ceiling

    @property
    def lower(self) -> xr.DataArray:
        """The ceiling's lower bound in each resample."""
        return self.ceiling.sel(bound="lower", drop=True)

    @property
    def twins(self) -> dict[str, ModelScores]:
        """The models that have an untrained twin."""
        return {name: model for name, model in self.models.items() if model.untrained is not None}

    @property
    def reweightable(self) -> dict[str, ModelScores]:
        """The models that have components."""
        return {name: model for name, model in self.models.items() if model.has_components}

    @property
    def networks(self) -> dict[str, ModelScores]:
        """The models whose depth is known."""
        return {name: model for name, model in self.models.items() if model.anatomy is not None}

    @cached_property
    def whole(self) -> xr.DataArray:
        """Whole-network scores (bootstrap, model, training, variant); NaN where one is missing."""
        trainings, variants = ["untrained", "trained"], ["raw", "pca", "fitted"]
        values = np.full((len(self.ceiling), len(self.models), 2, 3), np.nan)
        for m, model in enumerate(self.models.values()):
            for t, result in enumerate((model.untrained, model.trained)):
                if result is not None:
                    values[:, m, t] = result.score.sel(layer=WHOLE).reindex(variant=variants)
        labels = (self.ceiling.bootstrap.values, list(self.models), trainings, variants)
        dims = ("bootstrap", "model", "training", "variant")
        return xr.DataArray(
            values, [pd.Index(v, name=d) for v, d in zip(labels, dims, strict=True)]
        )
