"""The specification of an HMO network. With it, the network is rebuilt exactly."""

from typing import Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from rsa_utils.models.family.architecture import Architecture, Layer
from rsa_utils.models.family.space import Point, layer_at
from rsa_utils.validation import Settings

GRID = 4  # the components' maps are averaged onto GRID x GRID cells, and joined there


class Scaling(Settings):
    """What gives each channel a mean of 0 and a variance near 1 on the screening images.

    Networks of the family differ in scale a thousandfold, and the largest would drown the rest.
    """

    mean: tuple[float, ...]
    scale: tuple[PositiveFloat, ...]

    @classmethod
    def fit(cls, maps: np.ndarray) -> Self:
        """The scaling of `maps` (image, channel, row, column)."""
        mean, sd = maps.mean((0, 2, 3), np.float64), maps.std((0, 2, 3), np.float64)
        scale = sd + 0.01 * sd.mean()  # a dead channel's rounding error must stay small
        return cls(mean=_short(mean), scale=_short(scale))

    def apply(self, maps: np.ndarray) -> np.ndarray:
        """Scale `maps` (image, channel, row, column)."""
        mean, scale = np.array([self.mean, self.scale], np.float32)[..., None, None]
        return (maps - mean) / scale

    def check_channels(self, layer: Layer) -> None:
        """Refuse a scaling that was not made for this layer."""
        if not len(self.mean) == len(self.scale) == layer.filter.count:
            raise ValueError(f"{layer.filter.count} filters need as many means and scales")


class Component(Settings):
    """One network of the family, as part of a mixture."""

    architecture: Architecture
    scaling: Scaling

    @model_validator(mode="after")
    def _scaling_fits(self) -> Self:
        self.scaling.check_channels(self.architecture.layers[-1])
        return self


class TopComponent(Settings):
    """Part of the fourth layer. It filters the joined maps, and pools over the whole grid."""

    layer: Layer
    scaling: Scaling

    @model_validator(mode="after")
    def _scaling_fits(self) -> Self:
        self.scaling.check_channels(self.layer)
        return self


class Mixture(Settings):
    """Networks side by side, under an optional top layer. Save it with `model_dump_json`."""

    image_size: int = Field(ge=1)
    components: tuple[Component, ...] = Field(min_length=1)
    top: tuple[TopComponent, ...] = ()


def top_layer_at(point: Point, count: int, seed: int) -> Layer:
    """The `count` top units for a point of `SearchSpace.suggest_tuning(trial, "top")`."""
    fixed = {"filter.size": 1, "filter.count": count, "filter.seed": seed}
    fixed |= {"pool.size": 2 * GRID - 1, "normalise.size": 1}
    return layer_at({**point, **{f"top.{name}": value for name, value in fixed.items()}}, "top")


def _short(values: np.ndarray) -> tuple[float, ...]:
    return tuple(float(f"{value:.7g}") for value in values)
