"""The reweighting analysis as stages: one for each model and block of resamples."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from rsa_utils.data.readers import read_model, split_variable
from rsa_utils.data.readers.model_files import name_of_model
from rsa_utils.labels import align
from rsa_utils.pipeline.stage import Stage, file_inputs
from rsa_utils.pipeline.stages.rsa.brain import as_rdms, brain_stage, read_brain
from rsa_utils.rdms import LayeredModel
from rsa_utils.rsa.resampling import Factors, Resampling
from rsa_utils.rsa.reweighting import check_memory, check_model, reweight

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

    def resampling(self, rdms: np.ndarray) -> Resampling:
        """The rule for drawing from `rdms` (subject, stimulus, stimulus)."""
        rule = {name: value for name, value in asdict(self).items() if name != "offset"}
        return Resampling(stimuli=rdms.shape[1], subjects=len(rdms), **rule)


def unpack_model(result: xr.Dataset) -> LayeredModel:
    """The reverse of `pack_model`."""
    coordinates = result.coordinates.values if "coordinates" in result else None
    return LayeredModel("", result.layer.values, result.rdms.values, coordinates)


def pack_model(model: LayeredModel) -> xr.Dataset:
    """A model, already in the brain's order, as a stage's result."""
    variables: dict[str, Any] = {"rdms": (("layer", "row", "column"), model.rdms)}
    if model.coordinates is not None:
        variables["coordinates"] = (("layer", "row", "component"), model.coordinates)
    return xr.Dataset(variables, {"layer": list(model.layers)})


@dataclass(frozen=True)
class ModelInput:
    """A model for the fit: `unpack(result of stage, **options)` is its `LayeredModel`."""

    name: str
    stage: Stage
    unpack: Callable[..., LayeredModel] = unpack_model
    options: tuple[tuple[str, Any], ...] = ()


@dataclass(frozen=True)
class _BrainCheck:
    """Equal checks run once, however many stages carry them."""

    brain: str | Path
    plan: FitPlan

    def __call__(self) -> None:
        self.plan.resampling(read_brain(self.brain).matrices)


def fit_stages(
    brain: str | Path, model: ModelInput, plan: FitPlan, bootstraps: int, compact: bool = True
) -> list[Stage]:
    """The stages whose results `join_blocks` turns into that of `bootstrap_reweighting`.

    A `compact` result has single precision and no component weights, to keep `results/` small.
    """
    needs = (brain_stage(brain), model.stage)
    unpack = partial(model.unpack, **dict(model.options))
    blocks = [range(at, min(at + BLOCK, bootstraps)) for at in range(0, bootstraps, BLOCK)]
    settings = asdict(plan) | dict(model.options) | {"compact": compact}
    return [
        Stage(
            "reweighting",
            f"{model.name}, resamples {block.start + 1} to {block.stop}",
            partial(_fit, unpack, plan, block, compact),
            settings | {"resamples": [block.start, block.stop]},
            needs=needs,
            check=_BrainCheck(brain, plan),
        )
        for block in blocks
    ]


def join_blocks(blocks: Sequence[xr.Dataset], name: str) -> xr.Dataset:
    """One model's blocks of resamples as one result."""
    means = [variable for variable in _MEANS if variable in blocks[0]]
    joined = xr.concat([block.drop_vars(means) for block in blocks], "bootstrap")
    shares = [block.sizes["bootstrap"] / joined.sizes["bootstrap"] for block in blocks]
    for variable in means:
        stack = [block[variable].values for block in blocks]
        joined[variable] = blocks[0][variable].copy(data=np.tensordot(shares, stack, 1))
    return joined.assign_attrs(model=name)


def model_name(source: Path) -> str:
    """The name of a model in `FILE` or `FILE:VARIABLE`."""
    path, variable = split_variable(source)
    return f"{name_of_model(path)}:{variable}" if variable else name_of_model(path)


def read_matching_model(
    source: Path, brain: str | Path, distance: str | None, components: int
) -> LayeredModel:
    """A user's model, checked against the brain RDMs and in their order of stimuli."""
    contents = json.dumps([file_inputs(source), brain_stage(brain).fingerprint])
    return _read_once(source, brain, distance, components, contents)


@lru_cache(maxsize=8)
def _read_once(
    source: Path, brain: str | Path, distance: str | None, components: int, _contents: str
) -> LayeredModel:
    rdms, name = read_brain(brain), model_name(source)
    model = read_model(
        *split_variable(source),
        distance=distance,
        stimulus_count=rdms.matrices.shape[1],
        stimuli=rdms.stimuli,
        components=components,
    )
    check_memory(rdms, model)
    how = align(model.rows, rdms.rows, (f"the model {name!r}", "the brain RDMs")).how
    return check_model(rdms, replace(model, name=name, reading=f"{model.reading}\nMatched {how}."))


def file_model(
    source: Path, brain: str | Path, distance: str | None, components: int
) -> ModelInput:
    """A model from a user's file of RDMs or features. `distance` applies to features."""
    read = partial(read_matching_model, source, brain, distance, components)
    settings = file_inputs(source) | {
        "name": model_name(source),  # a single RDM's layer is named after its file
        "brain": brain_stage(brain).fingerprint,
        "distance": distance,
        "components": components,
    }
    label = f"reading {source.name}"
    stage = Stage("model", label, partial(_pack, read), settings, check=read, scores=False)
    return ModelInput(model_name(source), stage)


def _pack(read: Callable[[], LayeredModel]) -> xr.Dataset:
    return pack_model(read())


def _fit(
    unpack: Callable[[xr.Dataset], LayeredModel],
    plan: FitPlan,
    block: range,
    compact: bool,
    brain: xr.Dataset,
    model: xr.Dataset,
) -> xr.Dataset:
    rdms = as_rdms(brain)
    rule = plan.resampling(rdms.matrices)
    result = reweight(rdms, unpack(model), rule, block, offset=plan.offset)
    if not compact:
        return result
    result = result.drop_dims("component", errors="ignore")
    return result.assign(score=result.score.astype(np.float32))
