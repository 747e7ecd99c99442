"""Stages that show the rendered test set to the control models and HMO, for Figures 2B and 1B."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.encoding import Regression, decode
from rsa_utils.encoding.design import Design
from rsa_utils.experiments.encoding.model_source import LayerGrams, ModelSource
from rsa_utils.experiments.encoding.models import model_sources, stored_grams
from rsa_utils.experiments.encoding.populations import encoding_settings, study_regression
from rsa_utils.experiments.encoding.sites import recorded_grams
from rsa_utils.experiments.search.benchmark import (
    benchmark_stage,
    performance,
    predictivity,
    reported_populations,
)
from rsa_utils.experiments.search.image_sets import images_stage, labels_of
from rsa_utils.experiments.search.trials import search_settings
from rsa_utils.experiments.study import Study
from rsa_utils.pipeline.stage import Stage

SHOWN_SIZE = 128  # each model resizes the images to suit itself
LEVELS = ("low", "medium", "high", "centred")


def rendered_sources(study: Study) -> list[ModelSource]:
    """The category observer, the controls and HMO."""
    first, *others = model_sources(study)
    return [first, *(source for source in others if source.kind in ("control", "hmo"))]


def shown_images_stage(study: Study, level: str) -> Stage:
    """The test images at one of `LEVELS`."""
    views = getattr(search_settings(study).test_views, level)
    return images_stage("test", level, views, SHOWN_SIZE, study.seed)


def brightness_stage(study: Study) -> Stage:
    """The mean ``brightness`` of each high-variation test image, with its labels."""
    images = shown_images_stage(study, "high")
    return Stage("brightness", "Measuring brightness", _brightness, {}, needs=[images], serial=True)


def decoding_stage(study: Study, source: ModelSource, level: str) -> Stage:
    """A model's last layer: category ``accuracy``, and ``identification`` within each category.

    At high variation, ``shifted`` is the accuracy on just the scenes that have a centred twin.
    """
    repeats = encoding_settings(study).repeats
    twins = search_settings(study).test_views.centred if level == "high" else 0
    return Stage(
        "rendered_decoding",
        f"Decoding from {source.name}, {level} variation",
        partial(_decode, twins, repeats, study.seed),
        {"twins": twins, "repeats": repeats, "seed": study.seed},
        needs=[_gram_stage(study, source, level)],
        serial=True,
    )


def point_stage(study: Study, source: ModelSource) -> Stage:
    """A model's last layer on the axes of Figure 1, with the same folds as the candidates."""
    regression = study_regression(study)
    return Stage(
        "model_point",
        f"{source.name}: performance and predictivity",
        partial(_place, search_settings(study).search_views, regression),
        {"regression": regression.settings},
        needs=[
            benchmark_stage(study),
            _gram_stage(study, source, "high"),
            recorded_grams(reported_populations(study)[0], source),
        ],
        serial=True,
    )


def _gram_stage(study: Study, source: ModelSource, level: str) -> Stage:
    # Only the last layer is used, and HMO's first two are most of its cost.
    grams = partial(source.grams, early=()) if source.kind == "hmo" else source.grams
    return Stage(
        "rendered_gram",
        f"{source.name} on the test images, {level} variation",
        partial(_last_gram, grams, source.kind == "observer"),
        {"model": source.settings},
        needs=[shown_images_stage(study, level), *source.needs],
        ships=False,
        serial=True,
    )


def _brightness(rendered: xr.Dataset) -> xr.Dataset:
    return xr.Dataset({"brightness": rendered["images"].mean(("row", "column")) / 255})


def _last_gram(
    grams: Callable[..., LayerGrams], observer: bool, rendered: xr.Dataset, *needs: xr.Dataset
) -> xr.Dataset:
    *_, (_, gram) = grams(labels_of(rendered) if observer else rendered["images"].values, *needs)
    return rendered.drop_vars("images").assign(gram=(("image", "other"), gram))


def _decode(twins: int, repeats: int, seed: int, shown: xr.Dataset) -> xr.Dataset:
    labels = labels_of(shown)

    def accuracy(images: pd.DataFrame, target: str) -> np.ndarray:
        gram = shown["gram"].values[np.ix_(images.index, images.index)]
        splits = Design(images, repeats, seed).image_splits()
        return decode(gram, images[target], splits)["accuracy"].values

    within = {name: accuracy(images, "object") for name, images in labels.groupby("category")}
    result = xr.Dataset(
        {
            "accuracy": ("split", accuracy(labels, "category")),
            "identification": (("category", "split"), list(within.values())),
        },
        coords={"category": list(within)},
    )
    if twins:
        result["shifted"] = "split", accuracy(labels[labels["view"] < twins], "category")
    return result


def _place(
    views: int,
    regression: Regression,
    benchmark: xr.Dataset,
    shown: xr.Dataset,
    recorded: xr.Dataset,
) -> xr.Dataset:
    if not recorded.sizes["layer"]:  # an observer whose labels the recordings lack
        return xr.Dataset()
    (gram,) = stored_grams(recorded, [recorded.sizes["layer"] - 1])
    rows = shown["view"].values < views
    scores = performance(shown["gram"].values[np.ix_(rows, rows)], benchmark)
    return scores.merge(predictivity(gram, regression, benchmark))
