"""The reweighting analysis as stages: one for each model and block of resamples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import xarray as xr

from rsa_utils.experiments.rsa.brain import as_rdms, brain_stage, read_brain
from rsa_utils.pipeline.stage import Stage
from rsa_utils.rdms import LayeredModel
from rsa_utils.rsa.comparison import Measure
from rsa_utils.rsa.resampling import Factors, Resample, Resampling
from rsa_utils.rsa.reweighting import as_estimate, estimate_folds, reweight

BLOCK = 50  # resamples in a stage: at most this many are lost when a run is killed
_MEANS = ("layer_weight", "component_weight", "zero_weights")


@dataclass(frozen=True)
class FitPlan:
    """Everything about a fit except its data, its model and the number of resamples."""

    folds: int
    offset: bool
    seed: int
    test_stimuli: int | None = None
    test_subjects: int | None = None
    resample: Factors = "both"
    compare: Measure = "spearman"
    given: tuple[Resample, ...] = ()  # to replay, in place of drawing any

    @property
    def settings(self) -> dict[str, Any]:
        """Fingerprint material. A result that names no measure is Spearman's."""
        found = {name: value for name, value in vars(self).items() if value not in ("spearman", ())}
        return found | ({"given": joblib.hash(self.given)} if self.given else {})

    def resampling(self, rdms: np.ndarray) -> Resampling | Sequence[Resample]:
        """The resamples of `rdms` (subject, stimulus, stimulus), or the rule for drawing them."""
        rule = self.folds, self.test_stimuli, self.test_subjects, self.resample, self.seed
        return self.given or Resampling(rdms.shape[1], len(rdms), *rule)


def unpack_model(result: xr.Dataset) -> LayeredModel:
    """The reverse of `pack_model`."""
    coordinates = result.coordinates.values if "coordinates" in result else None
    return LayeredModel("", result.layer.values, result.rdms.values, coordinates)


def pack_model(model: LayeredModel) -> xr.Dataset:
    """A model as a stage's result."""
    variables: dict[str, Any] = {"rdms": (("layer", "row", "column"), model.rdms)}
    if model.coordinates is not None:
        variables["coordinates"] = (("layer", "row", "component"), model.coordinates)
    return xr.Dataset(variables, {"layer": list(model.layers)})


@dataclass(frozen=True)
class ModelInput:
    """A model for the fit: `unpack(result of stage, **options)` is its `LayeredModel`.

    `order` then puts its stimuli in the brain's order, and `layer` picks one of its layers.
    """

    name: str
    stage: Stage
    unpack: Callable[..., LayeredModel] = unpack_model
    options: tuple[tuple[str, Any], ...] = ()
    order: tuple[int, ...] = ()
    layer: int | None = None
    tied: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        """Fingerprint material, beside that of `stage`."""
        chosen = {"order": self.order} if [*self.order] != sorted(self.order) else {}
        return dict(self.options) | chosen | ({} if self.layer is None else {"layer": self.layer})

    @property
    def loader(self) -> Callable[[xr.Dataset], LayeredModel]:
        """A function from the stage's result to the model, without the graph of stages."""
        unpack = partial(self.unpack, **dict(self.options))
        return partial(_load, unpack, self.name, self.order, self.layer)


def _load(
    unpack: Callable[[xr.Dataset], LayeredModel],
    name: str,
    order: Sequence[int],
    layer: int | None,
    result: xr.Dataset,
) -> LayeredModel:
    model = unpack(result)
    model = model if layer is None else model.layer(layer)
    return replace(model.take(order) if order else model, name=name)


@dataclass(frozen=True)
class _BrainCheck:
    """Equal checks run once, however many stages carry them."""

    brain: str | Path
    plan: FitPlan

    def __call__(self) -> None:
        self.plan.resampling(read_brain(self.brain).matrices)


def fit_stages(
    brain: str | Path,
    model: ModelInput,
    plan: FitPlan,
    bootstraps: int,
    *,
    control: ModelInput | None = None,
    estimate: bool = False,
    compact: bool = True,
) -> list[Stage]:
    """The stages whose results `join_blocks` turns into that of `bootstrap_reweighting`.

    A `compact` result has single precision, and neither component weights nor the subjects'
    shares, to keep `results/` small.
    """
    inputs = [model, *([control] if control else [])]
    settings = model.settings | {"compact": compact}
    if control:
        settings["control"] = control.settings | {"name": control.name}

    def stage(kind: str, label: str, plan: FitPlan, block: range) -> Stage:
        return Stage(
            kind,
            f"{model.name}, {label}",
            partial(_fit, [each.loader for each in inputs], plan, block, compact),
            plan.settings | settings | {"resamples": [block.start, block.stop]},
            needs=(brain_stage(brain), *(each.stage for each in inputs)),
            check=_BrainCheck(brain, plan),
        )

    blocks = [range(at, min(at + BLOCK, bootstraps)) for at in range(0, bootstraps, BLOCK)]
    found = [stage("reweighting", f"resamples {b.start + 1} to {b.stop}", plan, b) for b in blocks]
    if estimate:
        plain = replace(plan, folds=estimate_folds(bootstraps, plan.folds), resample="neither")
        found.append(stage("estimate", "with nothing resampled", plain, range(1)))
    return found


def join_blocks(blocks: Sequence[xr.Dataset], name: str) -> xr.Dataset:
    """One model's blocks of resamples as one result."""
    if "estimate" in blocks[-1]:
        return join_blocks(blocks[:-1], name).assign(blocks[-1])
    means = [variable for variable in _MEANS if variable in blocks[0]]
    joined = xr.concat([block.drop_vars(means) for block in blocks], "bootstrap")
    shares = [block.sizes["bootstrap"] / joined.sizes["bootstrap"] for block in blocks]
    for variable in means:
        stack = [block[variable].values for block in blocks]
        joined[variable] = blocks[0][variable].copy(data=np.tensordot(shares, stack, 1))
    return joined.assign_attrs(model=name)


def _fit(
    loaders: Sequence[Callable[[xr.Dataset], LayeredModel]],
    plan: FitPlan,
    block: range,
    compact: bool,
    brain: xr.Dataset,
    *stored: xr.Dataset,
) -> xr.Dataset:
    rdms = as_rdms(brain)
    model, *others = (load(result) for load, result in zip(loaders, stored, strict=True))
    control = next(iter(others), None)
    rule = plan.resampling(rdms.matrices)
    result = reweight(
        rdms, model, rule, block, offset=plan.offset, compare=plan.compare, control=control
    )
    if plan.resample == "neither":
        return as_estimate(result)
    if not compact:
        return result
    result = result.drop_dims(["component", "subject"], errors="ignore")
    return result.assign(score=result.score.astype(np.float32))
