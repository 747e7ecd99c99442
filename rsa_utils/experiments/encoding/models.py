"""The models of a study as `ModelSource`s, and the stage that shows one a set of images."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.data.images import ImageFiles, Images
from rsa_utils.data.recordings import LABELS
from rsa_utils.encoding import gram_matrix
from rsa_utils.experiments.encoding.feature_files import FeatureFile
from rsa_utils.experiments.encoding.model_source import LayerGrams, ModelSource
from rsa_utils.experiments.encoding.populations import encoding_settings
from rsa_utils.experiments.networks import at_size, check_network, network_inputs, resources
from rsa_utils.experiments.search import hmo_models
from rsa_utils.experiments.study import Study
from rsa_utils.labels import Alignment, Rows, align
from rsa_utils.models.budget import Resources
from rsa_utils.models.catalogue import NetworkSpec
from rsa_utils.models.controls import CONTROLS, OBSERVERS, ControlName, control_features
from rsa_utils.models.controls.observers import all_variables_observer, category_observer
from rsa_utils.pipeline.stage import Stage


class Stimuli(Protocol):
    """Anything with images and a table of their labels."""

    @property
    def images(self) -> Images: ...
    @property
    def labels(self) -> pd.DataFrame: ...


def model_sources(study: Study) -> list[ModelSource]:
    """Every model, in the order of the figures: observers, controls, HMO, networks."""
    sources = [
        ModelSource(name, "observer", {"observer": name}, grams)
        for name, grams in zip(OBSERVERS, (_category_grams, _all_variables_grams), strict=True)
    ]
    sources += image_models(study) + _file_models(study)
    if encoding_settings(study).search:
        sources += hmo_models.model_sources(study)
    order = ("observer", "control", "hmo", "network")
    return sorted(sources, key=lambda source: order.index(source.kind))


def image_models(study: Study) -> list[ModelSource]:
    """The control models and the networks."""
    settings, available = encoding_settings(study), resources(study)
    controls = [
        ModelSource(CONTROLS[name], "control", {"control": name}, partial(_control_grams, name))
        for name in settings.controls
    ]
    size = settings.image_size
    networks = [
        ModelSource(
            spec.title,
            "network",
            {"network": network_inputs(spec, study.seed, size), "size": size},
            partial(_network_grams, at_size(spec, size), study.seed, available),
            check=partial(check_network, spec, available=available, size=size),
        )
        for spec in settings.networks
    ]
    return controls + networks


def _file_models(study: Study) -> list[ModelSource]:
    """Features that another tool computed. They stand among the controls."""
    files = [FeatureFile(str(path)) for path in encoding_settings(study).features]
    return [ModelSource(f.name, "control", f.settings, partial(_file_grams, f)) for f in files]


def match_features(file: FeatureFile, images: Images) -> tuple[Rows, Alignment]:
    """The images' labels, and which row of a file of features stands for each."""
    rows = images.labels if isinstance(images, ImageFiles) else len(images)
    sides = f"the features in {file.source}", "the recordings' images"
    return rows, align(file.read(rows).rows, rows, sides, skip_row_numbers=True)


def gram_stage(
    source: ModelSource, title: str, identity: Mapping[str, Any], load: Callable[[], Stimuli]
) -> Stage:
    """A model's Gram matrices on the images that `load` gives and `identity` fingerprints."""
    return Stage(
        "grams",
        f"{source.name} on the images of {title}",
        partial(_compute, source.grams, source.kind == "observer", load),
        {"model": source.settings, "images": identity},
        needs=source.needs,
        check=source.check and partial(_check, source.check, load),
        ships=False,
        serial=source.kind != "network",
    )


def stored_grams(grams: xr.Dataset, layers: Sequence[int] | None = None) -> Iterator[np.ndarray]:
    """The matrices in a result of `gram_stage`: all of them, or those at the given positions."""
    for index in range(grams.sizes["layer"]) if layers is None else layers:
        triangle = grams[f"gram {index}"].values
        lower = np.tri(int(np.sqrt(2 * len(triangle))), dtype=bool)
        gram = np.empty(lower.shape)
        gram[lower] = gram.T[lower] = triangle
        yield gram


def _compute(
    grams: Callable[..., LayerGrams],
    observer: bool,
    load: Callable[[], Stimuli],
    *needs: xr.Dataset,
) -> xr.Dataset:
    stimuli = load()
    layers = grams(stimuli.labels if observer else stimuli.images, *needs)
    triangles = {name: gram[np.tri(len(gram), dtype=bool)] for name, gram in layers}
    return xr.Dataset(
        {f"gram {index}": ("pair", values) for index, values in enumerate(triangles.values())},
        coords={"layer": np.array(list(triangles), dtype=str)},
    )


def _check(check: Callable[[int], object], load: Callable[[], Stimuli]) -> None:
    check(len(load().images))


def _control_grams(name: ControlName, images: Images) -> LayerGrams:
    yield "output", gram_matrix(control_features(name, images))


def _file_grams(file: FeatureFile, images: Images) -> LayerGrams:
    rows, match = match_features(file, images)
    yield "output", file.gram(rows, match.order)


def _network_grams(
    spec: NetworkSpec, seed: int, available: Resources, images: Images
) -> LayerGrams:
    from rsa_utils.models.grams import layer_grams
    from rsa_utils.models.networks import load_network

    network = load_network(spec, seed=seed)
    grams = dict(layer_grams(network, images, resources=available))
    return ((layer, grams.pop(layer)) for layer in network.layers)


def _category_grams(labels: pd.DataFrame) -> LayerGrams:
    for name in [name for name in ("category", "object") if name in labels][:1]:
        yield "labels", gram_matrix(category_observer(labels[name]))


def _all_variables_grams(labels: pd.DataFrame) -> LayerGrams:
    if set(labels) - set(LABELS):
        variables = labels.drop(columns=["variation", "group"], errors="ignore")
        variables = variables.astype({name: str for name in LABELS if name in variables})
        yield "labels", gram_matrix(all_variables_observer(variables))
