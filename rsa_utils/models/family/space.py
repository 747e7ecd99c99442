"""The ranges that a search draws from, and the architecture that a point in them stands for.

A point is a flat mapping such as `{"depth": 2, "input.size": 3, "layer1.filter.count": 24, ...}`.
Parameters that have no effect, like those of a layer beyond `depth`, are left out.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from rsa_utils.models.family.architecture import Architecture, Layer, Window
from rsa_utils.validation import Settings

if TYPE_CHECKING:
    from optuna.trial import BaseTrial

type Point = Mapping[str, float]


def _ascending(bounds: tuple[Any, Any]) -> tuple[Any, Any]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"a range is [lowest, highest], not {list(bounds)}")
    return bounds


Ascending = AfterValidator(_ascending)
type Range = Annotated[tuple[float, float], Ascending]
type LogRange = Annotated[tuple[PositiveFloat, PositiveFloat], Ascending]
type Windows = Annotated[tuple[Window, Window], Ascending]
type Count = Annotated[int, Field(ge=1, le=256)]
type Counts = Annotated[tuple[Count, Count], Ascending]
type Exponent = Annotated[float, Field(ge=1, le=100)]


class SearchSpace(Settings):
    """Each field is a range, [lowest, highest].

    Counts, spreads, upper bounds, gains and thresholds are drawn uniformly in their logarithm.
    """

    depth: Annotated[tuple[Literal[1, 2, 3], Literal[1, 2, 3]], Ascending] = (1, 3)
    filter_size: Windows = (3, 9)
    filter_counts: tuple[Counts, Counts, Counts] = ((16, 64), (16, 128), (16, 256))
    filter_mean: Range = (-1, 1)
    filter_spread: LogRange = (0.25, 4)
    filter_seeds: int = Field(default=5, ge=1, le=100)
    threshold_lower: Range = (-0.05, 0.05)
    threshold_upper: LogRange = (0.1, 10)
    pool_size: Windows = (3, 9)
    pool_exponent: Annotated[tuple[Exponent, Exponent], Ascending] = (1, 10)
    normalise_size: Windows = (3, 9)
    normalise_gain: LogRange = (1 / 32, 32)
    normalise_threshold: LogRange = (1 / 32, 32)

    @model_validator(mode="after")
    def _thresholds_apart(self) -> Self:
        if self.threshold_lower[1] >= self.threshold_upper[0]:
            raise ValueError("all of threshold_lower must lie below all of threshold_upper")
        return self

    def check_fits(self, image_size: int) -> None:
        """Refuse a space with an architecture that is impossible on images of this size."""
        widest = Layer.model_validate({"filter": {"size": self.filter_size[1]}})
        Architecture(layers=(widest,) * self.depth[1]).widths(image_size)

    def for_components(self) -> Self:
        """The part of the space that HMO draws from: its networks have all three layers."""
        return self.model_copy(update={"depth": (3, 3)})

    def suggest_network(self, trial: BaseTrial) -> None:
        """Have an Optuna trial choose the parameters of a whole network."""
        trial.suggest_int("input.size", *self.normalise_size, step=2)
        self._suggest_normalise(trial, "input")
        for index in range(trial.suggest_int("depth", *self.depth)):
            name = f"layer{index + 1}"
            trial.suggest_int(f"{name}.filter.size", *self.filter_size, step=2)
            trial.suggest_int(f"{name}.filter.count", *self.filter_counts[index], log=True)
            trial.suggest_int(f"{name}.pool.size", *self.pool_size, step=2)
            trial.suggest_int(f"{name}.normalise.size", *self.normalise_size, step=2)
            trial.suggest_categorical(f"{name}.filter.seed", range(self.filter_seeds))
            self.suggest_tuning(trial, name)

    def suggest_tuning(self, trial: BaseTrial, name: str) -> None:
        """Have a trial choose those parameters of a layer that do not set its shape."""
        trial.suggest_float(f"{name}.filter.mean", *self.filter_mean)
        trial.suggest_float(f"{name}.filter.spread", *self.filter_spread, log=True)
        if trial.suggest_categorical(f"{name}.threshold.clips_below", (0, 1)):
            trial.suggest_float(f"{name}.threshold.lower", *self.threshold_lower)
        if trial.suggest_categorical(f"{name}.threshold.clips_above", (0, 1)):
            trial.suggest_float(f"{name}.threshold.upper", *self.threshold_upper, log=True)
        trial.suggest_float(f"{name}.pool.exponent", *self.pool_exponent)
        self._suggest_normalise(trial, f"{name}.normalise")

    def _suggest_normalise(self, trial: BaseTrial, name: str) -> None:
        trial.suggest_categorical(f"{name}.centred", (0, 1))
        trial.suggest_float(f"{name}.gain", *self.normalise_gain, log=True)
        trial.suggest_float(f"{name}.threshold", *self.normalise_threshold, log=True)


def architecture_at(point: Point) -> Architecture:
    """The network that a point of `SearchSpace.suggest_network` stands for."""
    layers = [layer_at(point, f"layer{number + 1}") for number in range(int(point["depth"]))]
    return Architecture.model_validate({"input": _group(point, "input"), "layers": layers})


def point_of(architecture: Architecture) -> dict[str, float]:
    """The point that `architecture_at` turns into this network.

    >>> network = Architecture(layers=[Layer(), Layer()])
    >>> architecture_at(point_of(network)) == network
    True
    """
    point = {"depth": len(architecture.layers)}
    point |= {f"input.{name}": value for name, value in architecture.input}
    for number, layer in enumerate(architecture.layers, 1):
        for step, settings in layer:
            point |= {f"layer{number}.{step}.{name}": value for name, value in settings}
        point[f"layer{number}.threshold.clips_below"] = layer.threshold.lower is not None
        point[f"layer{number}.threshold.clips_above"] = layer.threshold.upper is not None
    return {name: float(value) for name, value in point.items() if value is not None}


def layer_at(point: Point, name: str) -> Layer:
    """The layer whose parameters start with `name`."""
    steps: dict[str, Any] = {step: _group(point, f"{name}.{step}") for step in Layer.model_fields}
    steps["threshold"] = {side: steps["threshold"].get(side) for side in ("lower", "upper")}
    return Layer.model_validate(steps)


def kind_of(parameter: str) -> str:
    """What a parameter controls, in whichever layer.

    >>> [kind_of(name) for name in ("layer2.pool.size", "input.gain", "top.threshold.clips_below")]
    ['pool size', 'normalise gain', 'threshold lower']
    """
    words = parameter.replace("input", "normalise").split(".")[-2:]
    return " ".join(words).replace("clips_below", "lower").replace("clips_above", "upper")


def _group(point: Point, prefix: str) -> dict[str, float]:
    split = {name.rpartition("."): value for name, value in point.items()}
    return {name: value for (start, _, name), value in split.items() if start == prefix}
