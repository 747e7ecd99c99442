"""What identifies a network in a fingerprint, and the checks before it is run."""

import json
from functools import cache
from typing import Any

from rsa_utils.experiments.study import Study
from rsa_utils.models.budget import Resources
from rsa_utils.models.catalogue import NetworkSpec
from rsa_utils.models.own_code import dependencies
from rsa_utils.pipeline.stage import file_digest

TRACING_VERSION = 2  # raised whenever other networks than the catalogue's may get other layers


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
