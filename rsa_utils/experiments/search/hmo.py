"""Stages that build the HMO network from the screening images."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import xarray as xr

from rsa_utils.data.images import Images
from rsa_utils.data.rendering.meshes import list_objects
from rsa_utils.encoding import gram_matrix
from rsa_utils.errors import InputError
from rsa_utils.experiments.model_sources import LayerGrams, ModelSource
from rsa_utils.experiments.search.trials import Search, trials_stage
from rsa_utils.experiments.search_settings import SearchSettings
from rsa_utils.models.family.search import Suggest
from rsa_utils.models.family.space import Point, architecture_at
from rsa_utils.models.hmo.boosting import boost, held_out_errors
from rsa_utils.models.hmo.mixture import Component, Mixture, Scaling, TopComponent, top_layer_at
from rsa_utils.pipeline.stage import Stage

HMO, BEST_SINGLE = "HMO", "Best single CNN"
CLASSES = len(list_objects("screen"))


def components_stage(settings: SearchSettings, seed: int, device: str, screening: Stage) -> Stage:
    """The networks met in HMO's first stage. See `_boosted` for the variables."""
    suggest = settings.space.for_components().suggest_network
    evaluate = partial(screen_network, device)
    return _boosted(settings, seed, "HMO, layers 1 to 3", suggest, evaluate, screening)


def hmo_stage(
    settings: SearchSettings, seed: int, device: str, screening: Stage, components: Stage
) -> Stage:
    """The specifications ``HMO`` and ``Best single CNN``, and the course of both stages."""
    joined = Stage(
        "hmo_joined",
        "HMO: joining the components",
        partial(_join, device),
        {},
        needs=[components, screening],
        ships=False,
    )
    units = settings.hmo.outputs // settings.hmo.components
    suggest = partial(settings.space.suggest_tuning, name="top")
    evaluate = partial(_screen_top, units, device)
    top = _boosted(settings, seed, "HMO, layer 4", suggest, evaluate, joined, units=units)
    assemble = partial(_assemble, settings.image_size)
    return Stage("hmo", "HMO: the network", assemble, {}, needs=[components, top], serial=True)


def hmo_sources(hmo: Stage, device: str) -> list[ModelSource]:
    """The single network that did best on the screening images, and HMO layer by layer."""
    best = partial(_best_grams, device)
    return [
        ModelSource(BEST_SINGLE, "single", {"of": BEST_SINGLE}, best, [hmo]),
        ModelSource(HMO, "hmo", {"of": HMO}, partial(_hmo_grams, device), [hmo]),
    ]


def mixture_of(trials: xr.Dataset, chosen: Sequence[int], image_size: int) -> Mixture:
    """Some of the networks in a result of `components_stage`, side by side."""
    parts = [Component.model_validate_json(trials["part"].values[index]) for index in chosen]
    return Mixture(image_size=image_size, components=tuple(parts))


def stored_mixture(result: xr.Dataset, name: str = HMO) -> Mixture:
    """A specification in the result of `hmo_stage`."""
    return Mixture.model_validate_json(result.attrs[name])


def screen_network(device: str, point: Point, _number: int, screening: xr.Dataset) -> xr.Dataset:
    """Which screening images one network gets ``wrong``, and its specification as a ``part``."""
    from rsa_utils.models.hmo.network import grid_maps

    architecture = architecture_at(point)
    maps = grid_maps(architecture, screening["images"].values, device)
    return _screen(maps, screening, partial(Component, architecture=architecture))


def _screen_top(
    units: int, device: str, point: Point, number: int, joined: xr.Dataset
) -> xr.Dataset:
    from rsa_utils.models.hmo.network import top_maps

    layer = top_layer_at(point, units, seed=number)
    maps = top_maps(layer, joined["maps"].values, device)
    return _screen(maps, joined, partial(TopComponent, layer=layer))


def _screen(
    maps: np.ndarray, screening: xr.Dataset, part: Callable[..., Component | TopComponent]
) -> xr.Dataset:
    from rsa_utils.models.family.network import is_degenerate

    wrong, text = np.ones(len(maps), bool), ""
    if not is_degenerate(maps):
        scaling = Scaling.fit(maps)
        wrong = held_out_errors(scaling.apply(maps), screening["object"].values)
        text = part(scaling=scaling).model_dump_json()
    return xr.Dataset({"wrong": ("image", wrong), "part": np.bytes_(text), "degenerate": not text})


def _boosted(
    settings: SearchSettings,
    seed: int,
    title: str,
    suggest: Suggest,
    evaluate: Callable[..., xr.Dataset],
    data: Stage,
    **sizes: int,
) -> Stage:
    """One search whose objective changes each round, as boosting reweights the images.

    Adds ``accuracy`` (trial), and by round the ``kept`` trial, its ``weighted_accuracy`` and the
    ``effective_images`` that the weights amount to.
    """
    per_round, rounds = settings.hmo.candidates_per_round, settings.hmo.components
    objective = partial(_weighted_accuracy, per_round)
    search = Search(title, suggest, evaluate, objective, [data], {"per_round": per_round, **sizes})
    batches = [min(settings.batch, left) for left in range(per_round, 0, -settings.batch)]
    trials = trials_stage(search, settings, seed, batches * rounds, per_round * rounds)
    finish = partial(_finish_boosting, per_round)
    return Stage("hmo_trials", title, finish, {}, needs=[trials], ships=False, serial=True)


def _weighted_accuracy(per_round: int, trials: xr.Dataset) -> np.ndarray:
    wrong = trials["wrong"].values
    return ~wrong @ boost(wrong, per_round, CLASSES).weights[-1]


def _finish_boosting(per_round: int, trials: xr.Dataset) -> xr.Dataset:
    wrong = trials["wrong"].values
    boosting = boost(wrong, per_round, CLASSES)
    if trials["degenerate"].values[boosting.kept].any():
        raise InputError(
            "A round of HMO met only degenerate networks. Raise `hmo.candidates_per_round`, or "
            "narrow the thresholds of the search space."
        )
    weights = boosting.weights[:-1]
    return trials.assign(
        accuracy=("trial", np.where(trials["degenerate"], np.nan, 1 - wrong.mean(axis=1))),
        kept=("round", boosting.kept),
        weighted_accuracy=("round", (weights * ~wrong[boosting.kept]).sum(axis=1)),
        effective_images=("round", 1 / np.square(weights).sum(axis=1)),
    )


def _join(device: str, trials: xr.Dataset, screening: xr.Dataset) -> xr.Dataset:
    from rsa_utils.models.hmo.network import joined_maps

    mixture = mixture_of(trials, trials["kept"].values.tolist(), screening.sizes["row"])
    maps = joined_maps(mixture, screening["images"].values, device)
    dims = ("image", "channel", "row", "column")
    return xr.Dataset({"maps": (dims, maps), "object": screening["object"].variable})


def _assemble(image_size: int, components: xr.Dataset, top: xr.Dataset) -> xr.Dataset:
    lower = mixture_of(components, components["kept"].values.tolist(), image_size)
    parts = tuple(map(TopComponent.model_validate_json, top["part"].values[top["kept"].values]))
    best = mixture_of(components, [int(np.nanargmax(components["accuracy"]))], image_size)
    course = ["accuracy", "kept", "weighted_accuracy", "effective_images"]
    right = ~components["wrong"].values[components["kept"].values]
    return (
        xr.concat([components[course], top[course]], "stage")
        .assign(
            # How many of the kept components get each image right.
            votes=("count", np.bincount(right.sum(axis=0), minlength=len(right) + 1)),
            error_correlation=(("round", "other"), np.corrcoef(right)),
        )
        .assign_attrs(
            {
                HMO: lower.model_copy(update={"top": parts}).model_dump_json(),
                BEST_SINGLE: best.model_dump_json(),
            }
        )
    )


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
