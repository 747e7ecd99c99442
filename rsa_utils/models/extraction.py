"""From images to each layer's raw RDM and principal components, for both distances at once."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from rsa_utils.data.images import Images, JoinedImages
from rsa_utils.errors import InputError
from rsa_utils.models.budget import Resources
from rsa_utils.models.grams import resolved_grams
from rsa_utils.models.networks import Network
from rsa_utils.models.representations import DISTANCES, as_model, count_components
from rsa_utils.rdms import LayeredModel


def extract_models(
    network: Network,
    stimuli: Images,
    reference: Images | None = None,
    components: int = 100,
    labels: Sequence[str] | None = None,
    resources: Resources | None = None,
) -> dict[str, LayeredModel]:
    """The network as a model of the stimuli, by distance: "euclidean" and "normalised".

    The components are the principal axes of the `reference` images, or of the stimuli if there
    are none. Use "normalised" against correlation distances, and "euclidean" otherwise.
    """
    result = extract(network, stimuli, reference, components, labels, resources)
    return {distance: as_model(result, distance == "normalised") for distance in DISTANCES}


def extract(
    network: Network,
    stimuli: Images,
    reference: Images | None = None,
    components: int = 100,
    labels: Sequence[str] | None = None,
    resources: Resources | None = None,
) -> xr.Dataset:
    """The same as `extract_models`, as one data set with a record of the precision used.

    Returns
    -------
    rdm : (distance, layer, stimulus, other)
        Euclidean distances, and correlation distances 1 - r = |z_i - z_j|² / 2.
    coordinates : (distance, layer, stimulus, component)
    precision : (distance, layer)
        "float32", "float64", or "constant" for a layer that comes back as zeros.
    """
    count, layers = len(stimuli), list(network.layers)
    components = count_components(components, count, None if reference is None else len(reference))
    if labels is not None and len(labels) != count:
        raise InputError(f"There are {len(labels)} labels for {count} stimuli.")
    images = stimuli if reference is None else JoinedImages(stimuli, reference)
    shown, basis = slice(count), slice(0 if reference is None else count, None)
    rdms = np.empty((2, len(layers), count, count))
    coordinates = np.empty((2, len(layers), count, components))
    precision = np.empty((2, len(layers)), dtype="U8")
    for result in resolved_grams(network, images, [False, True], resources or Resources()):
        place = int(result.normalised), layers.index(result.layer)
        distances = result.gram.distances(shown)
        rdms[place] = distances**2 / 2 if result.normalised else distances
        coordinates[place] = result.gram.coordinates(shown, basis, components)
        precision[place] = result.precision
    return xr.Dataset(
        {
            "rdm": (("distance", "layer", "stimulus", "other"), rdms),
            "coordinates": (("distance", "layer", "stimulus", "component"), coordinates),
            "precision": (("distance", "layer"), precision),
        },
        {"distance": list(DISTANCES), "layer": layers}
        | ({} if labels is None else {"stimulus": list(labels)}),
        {"network": network.name, "reference_images": len(images) - basis.start},
    )
