"""Stages that describe networks, and that record how each represents the stimuli."""

import json
from functools import cache, partial
from typing import Any

import numpy as np
import xarray as xr

from rsa_utils.models.budget import Resources
from rsa_utils.models.catalogue import CATALOGUE, NetworkSpec
from rsa_utils.models.own_code import dependencies
from rsa_utils.pipeline.stage import Stage, file_digest
from rsa_utils.pipeline.stages.rsa import pictures
from rsa_utils.pipeline.study import Study
from rsa_utils.threads import limit_threads, thread_count

TRACING_VERSION = 2  # raised whenever other networks than the catalogue's may get other layers


def stages(study: Study) -> list[Stage]:
    """Everything that the chapter on the networks reads."""
    summaries = [summary_stage(study, *instance) for instance in instances(study)]
    return [*map(layers_stage, described_networks(study)), *summaries, *example_stages(study)]


def downloads(study: Study) -> list[str]:
    """The registry's entries that these stages need. For weights, see `fetch_weights`."""
    return pictures.picture_downloads(study) if instances(study) else []


def instances(study: Study) -> list[tuple[NetworkSpec, bool]]:
    """Each of the study's networks as (spec, trained), followed by its twin if twins are wanted."""
    if not study.rsa:
        return []
    states = (True, False) if study.rsa.untrained else (True,)
    return [(spec, trained) for spec in study.rsa.networks for trained in states]


def described_networks(study: Study) -> list[NetworkSpec]:
    """The paper's nine networks if the study is about the papers, and the study's own."""
    nine = [NetworkSpec(name=name) for name in CATALOGUE] if study.papers and study.rsa else []
    return list(dict.fromkeys([*nine, *(spec for spec, _ in instances(study))]))


def layers_stage(spec: NetworkSpec) -> Stage:
    """A network's layers, from its architecture alone. See `Network.describe`."""
    settings = network_inputs(spec.model_copy(update={"checkpoint": None}))
    compute = partial(_describe, spec)
    check = None if spec.is_published else compute
    return Stage("network-layers", f"Layers of {spec.title}", compute, settings, check=check)


def representation_stage(study: Study, spec: NetworkSpec, trained: bool) -> Stage:
    """Raw RDMs and components of every layer, under both recipes. See `extract` and `as_model`."""
    settings = {
        "network": network_inputs(spec, study.seed),
        "twin_seed": None if trained else study.seed,
        "pictures": pictures.picture_inputs(study),
        "components": pictures.picture_settings(study).components,
    }
    return Stage(
        "representation",
        f"Activations of {instance_title(spec, trained)}",
        partial(_represent, study, spec, trained),
        settings,
        version=2,
        check=partial(_check, study, spec),
        scores=False,
    )


def summary_stage(study: Study, spec: NetworkSpec, trained: bool) -> Stage:
    """By recipe and layer: the `precision` used, the `components` above rounding error, and the
    fraction of the stimuli's variance that they have `kept`."""
    needs = [representation_stage(study, spec, trained)]
    return Stage(
        "network-summary", f"Summary of {instance_title(spec, trained)}", _summarise, {}, 1, needs
    )


def example_stages(study: Study) -> list[Stage]:
    """The raw RDMs of four layers of the study's first network, and of its twin."""
    return [
        Stage(
            "network-example",
            f"Example RDMs of {instance_title(spec, trained)}",
            _example,
            {},
            needs=[representation_stage(study, spec, trained)],
        )
        for spec, trained in instances(study)
        if spec == instances(study)[0][0]
    ]


def network_inputs(
    spec: NetworkSpec, seed: int | None = None, size: int | None = None
) -> dict[str, Any]:
    """Fingerprint material: the spec, its pinned weights, and the contents of users' files."""
    inputs = spec.model_dump(mode="json", exclude_defaults=True)
    if spec.entry:
        inputs["weights"] = [spec.entry.timm or spec.entry.torchvision, spec.entry.revision]
        inputs.setdefault("layers", list(spec.entry.layers))
    else:
        inputs["tracing"] = TRACING_VERSION
    if spec.code:
        found = dependencies(at_size(spec, size))
        inputs["uses"] = sorted(found["files"].values())
        inputs["seed"] = seed if found["random"] else None
    files = {"code": spec.code, "checkpoint": spec.checkpoint}
    return inputs | {name: file_digest(path) for name, path in files.items() if path}


def resources(study: Study) -> Resources:
    """The device, memory and disk that a study lets extraction use."""
    return Resources(study.device, study.memory_gb, study.scratch_gb)


def check_network(
    spec: NetworkSpec, images: int, available: Resources, size: int | None = None
) -> None:
    """Refuse an unknown network, layer or device, missing weights, or too little memory or disk."""
    spec = at_size(spec, size)
    _check_once(spec, images, available, json.dumps(network_inputs(spec)))


def at_size(spec: NetworkSpec, size: int | None) -> NetworkSpec:
    """The network with a study's `image_size`, if it has one, in place of its own."""
    return spec.model_copy(update={"size": size}) if size else spec


@cache
def _check_once(spec: NetworkSpec, images: int, available: Resources, _inputs: str) -> None:
    from rsa_utils.models.activations import check_device
    from rsa_utils.models.grams import plan_extraction
    from rsa_utils.models.networks import load_network

    check_device(available.device)
    plan_extraction(load_network(spec), images, available)


def _check(study: Study, spec: NetworkSpec) -> None:
    check_network(spec, pictures.check_pictures(study), resources(study))


def instance_title(spec: NetworkSpec, trained: bool) -> str:
    """What a network, or its untrained twin, is called."""
    return spec.title if trained else f"untrained {spec.title}"


def _describe(spec: NetworkSpec) -> xr.Dataset:
    from rsa_utils.models.networks import build_network

    return build_network(spec).describe()


def _represent(study: Study, spec: NetworkSpec, trained: bool) -> xr.Dataset:
    from rsa_utils.models.extraction import extract
    from rsa_utils.models.networks import load_network

    with limit_threads(thread_count()):  # again, now that torch is loaded
        return extract(
            load_network(spec, trained, study.seed),
            pictures.load_stimuli(study),
            pictures.load_reference(study),
            pictures.picture_settings(study).components,
            resources=resources(study),
        )


def _summarise(result: xr.Dataset) -> xr.Dataset:
    # The variance of n points is half their mean squared distance. A correlation distance is
    # already half a squared distance.
    half_squares = xr.where(result["recipe"] == "normalised", result["rdm"], result["rdm"] ** 2 / 2)
    total = half_squares.mean(["stimulus", "other"])
    variances = result["coordinates"].var("stimulus")
    return xr.Dataset(
        {
            "precision": result["precision"],
            "components": (result["coordinates"] != 0).any("stimulus").sum("component"),
            "kept": variances.sum("component") / total.where(total > 0),
        },
        attrs={name: result.attrs[name] for name in ("network", "reference_images")},
    )


def _example(result: xr.Dataset) -> xr.Dataset:
    layers = np.unique(np.linspace(0, result.sizes["layer"] - 1, 4).round().astype(int))
    rdms = result["rdm"].isel(layer=layers)
    # Only the pattern is shown, and scaled values are safe in single precision.
    largest = rdms.max(["stimulus", "other"])
    return xr.Dataset({"rdm": (rdms / largest.where(largest > 0, 1)).astype(np.float32)})
