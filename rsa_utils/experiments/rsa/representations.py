"""Stages that describe a network, and that record how it represents the stimuli."""

from functools import partial

import xarray as xr

from rsa_utils.experiments.networks import check_network, network_inputs
from rsa_utils.experiments.rsa.pictures import Pictures
from rsa_utils.models.budget import Resources
from rsa_utils.models.catalogue import NetworkSpec
from rsa_utils.models.representations import as_model, from_16_bits, to_16_bits
from rsa_utils.pipeline.stage import Stage
from rsa_utils.rdms import LayeredModel
from rsa_utils.threads import limit_threads, thread_count


def layers_stage(spec: NetworkSpec) -> Stage:
    """A network's layers, from its architecture alone. See `Network.describe`."""
    settings = network_inputs(spec.model_copy(update={"checkpoint": None}))
    compute = partial(_describe, spec)
    check = None if spec.is_published else compute
    return Stage("network-layers", f"Layers of {spec.title}", compute, settings, check=check)


def representation_stage(
    spec: NetworkSpec, trained: bool, seed: int, pictures: Pictures, resources: Resources
) -> Stage:
    """Every layer's raw RDM and components, in 16 bits. Scores are computed from this form."""
    settings = {
        "network": network_inputs(spec, seed),
        "twin_seed": None if trained else seed,
        "pictures": pictures.inputs(),
        "components": pictures.components,
    }
    return Stage(
        "representation",
        f"Activations of {'' if trained else 'untrained '}{spec.title}",
        partial(_represent, spec, trained, seed, pictures, resources),
        settings,
        version=3,
        check=partial(_check, spec, pictures, resources),
    )


def stored_model(stored: xr.Dataset, normalised: bool) -> LayeredModel:
    """The result of `representation_stage`, for correlation distances or for Euclidean ones."""
    return as_model(from_16_bits(stored), normalised)


def _check(spec: NetworkSpec, pictures: Pictures, resources: Resources) -> None:
    check_network(spec, pictures.check(), resources)


def _describe(spec: NetworkSpec) -> xr.Dataset:
    from rsa_utils.models.networks import build_network

    return build_network(spec).describe()


def _represent(
    spec: NetworkSpec, trained: bool, seed: int, pictures: Pictures, resources: Resources
) -> xr.Dataset:
    from rsa_utils.models.extraction import extract
    from rsa_utils.models.networks import load_network

    with limit_threads(thread_count()):  # again, now that torch is loaded
        network, reference = load_network(spec, trained, seed), pictures.load_reference()
        shown = pictures.load_stimuli(), reference, pictures.components
        return to_16_bits(extract(network, *shown, resources=resources))
