"""Networks, and features that another tool computed, as `ModelSource`s."""

from functools import partial

from rsa_utils.data.images import ImageFiles, Images
from rsa_utils.experiments.encoding.feature_files import FeatureFile
from rsa_utils.experiments.model_sources import LayerGrams, ModelSource
from rsa_utils.experiments.networks import at_size, check_network, network_inputs
from rsa_utils.labels import Alignment, Rows, align
from rsa_utils.models.budget import Resources
from rsa_utils.models.catalogue import NetworkSpec


def network_source(
    spec: NetworkSpec, size: int | None, seed: int, available: Resources
) -> ModelSource:
    """A network that sees images `size` pixels wide, or else at its own size."""
    return ModelSource(
        spec.title,
        "network",
        {"network": network_inputs(spec, seed, size), "size": size},
        partial(_network_grams, at_size(spec, size), seed, available),
        check=partial(check_network, spec, available=available, size=size),
    )


def file_source(file: FeatureFile) -> ModelSource:
    """A file of features. It stands among the controls."""
    return ModelSource(file.name, "control", file.settings, partial(_file_grams, file))


def match_features(file: FeatureFile, images: Images) -> tuple[Rows, Alignment]:
    """The images' labels, and which row of a file of features stands for each."""
    rows = images.labels if isinstance(images, ImageFiles) else len(images)
    sides = f"the features in {file.source}", "the recordings' images"
    return rows, align(file.read(rows).rows, rows, sides, skip_row_numbers=True)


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
