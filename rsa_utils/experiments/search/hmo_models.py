"""HMO and the best single network, in the form in which any model meets neurons."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr

from rsa_utils.data.images import Images
from rsa_utils.encoding import gram_matrix
from rsa_utils.experiments.encoding.model_source import LayerGrams, ModelSource
from rsa_utils.experiments.search.hmo import BEST_SINGLE, HMO, hmo_stage, stored_mixture
from rsa_utils.experiments.study import Study


def model_sources(study: Study) -> list[ModelSource]:
    """HMO layer by layer, and the single network that did best on the screening images."""
    needs, device = [hmo_stage(study)], study.device
    return [
        ModelSource(
            BEST_SINGLE, "control", {"of": BEST_SINGLE}, partial(_best_grams, device), needs
        ),
        ModelSource(HMO, "hmo", {"of": HMO}, partial(_hmo_grams, device), needs),
    ]


def _best_grams(device: str, images: Images, result: xr.Dataset) -> LayerGrams:
    from rsa_utils.models.family.network import grey_images
    from rsa_utils.models.hmo.network import joined_maps

    mixture = stored_mixture(result, BEST_SINGLE)
    greys = grey_images(images, mixture.image_size)
    yield "output", gram_matrix(joined_maps(mixture, greys, device))


def _hmo_grams(
    device: str, images: Images, result: xr.Dataset, early: Sequence[int] = (1, 2)
) -> LayerGrams:
    from rsa_utils.models.family.network import grey_images
    from rsa_utils.models.hmo.network import early_maps, joined_maps, top_outputs

    mixture = stored_mixture(result)
    greys = grey_images(images, mixture.image_size)
    for depth in early:
        # Adding Gram matrices joins the features. Each component gets the same total variance.
        grams = map(gram_matrix, early_maps(mixture, depth, greys, device))
        yield f"layer {depth}", np.asarray(sum(gram / (gram.trace() or 1) for gram in grams))
    joined = joined_maps(mixture, greys, device)
    yield "layer 3", gram_matrix(joined)
    yield "top", gram_matrix(top_outputs(mixture, joined, device))
