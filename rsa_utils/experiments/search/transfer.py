"""What is computed when the controls, HMO and the networks that it met see the test images."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.encoding import Regression, decode, gram_matrix
from rsa_utils.encoding.design import Design
from rsa_utils.experiments.model_sources import LayerGrams, stored_grams
from rsa_utils.experiments.search.benchmark import performance, predictivity, score_features
from rsa_utils.experiments.search.hmo import mixture_of
from rsa_utils.experiments.search.image_sets import labels_of

BOOSTED, UNWEIGHTED, RANDOM = "HMO's components", "Best without weights", "Random components"


def brightness(rendered: xr.Dataset) -> xr.Dataset:
    """Each image's mean ``brightness``, from 0 to 1."""
    return xr.Dataset({"brightness": rendered["images"].mean(("row", "column")) / 255})


def last_gram(
    grams: Callable[..., LayerGrams], observer: bool, rendered: xr.Dataset, *needs: xr.Dataset
) -> xr.Dataset:
    """The ``gram`` matrix of a model's last layer, with the images' labels."""
    *_, (_, gram) = grams(labels_of(rendered) if observer else rendered["images"].values, *needs)
    return rendered.drop_vars("images").assign(gram=(("image", "other"), gram))


def decode_rendered(twins: int, repeats: int, seed: int, shown: xr.Dataset) -> xr.Dataset:
    """Category ``accuracy``, the same on the first `twins` views, and ``identification``."""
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


def place_model(
    views: int,
    regression: Regression,
    benchmark: xr.Dataset,
    shown: xr.Dataset,
    recorded: xr.Dataset,
) -> xr.Dataset:
    """A model's last layer on the axes of Figure 1, with the same folds as the candidates."""
    if not recorded.sizes["layer"]:  # an observer whose labels the recordings lack
        return xr.Dataset()
    (gram,) = stored_grams(recorded, [recorded.sizes["layer"] - 1])
    rows = shown["view"].values < views
    scores = performance(shown["gram"].values[np.ix_(rows, rows)], benchmark)
    return scores.merge(predictivity(gram, regression, benchmark))


def score_mixture(
    rule: str,
    draw: int,
    size: int,
    repeats: int,
    seed: int,
    device: str,
    trials: xr.Dataset,
    rendered: xr.Dataset,
) -> xr.Dataset:
    """``accuracy`` (components, split) as networks are joined in the order that `rule` gives."""
    from rsa_utils.models.family.network import grey_images
    from rsa_utils.models.hmo.network import joined_maps

    accuracy, kept = trials["accuracy"].values, trials["kept"].values
    chosen = {
        # The best first, so that a mixture of one is HMO's best single component.
        BOOSTED: kept[np.argsort(-accuracy[kept], kind="stable")],
        UNWEIGHTED: np.argsort(-accuracy, kind="stable"),
        RANDOM: np.random.default_rng([seed, draw]).permutation(np.flatnonzero(accuracy >= 0)),
    }[rule][: len(kept)]
    images, labels = grey_images(rendered["images"].values, size), labels_of(rendered)
    splits = Design(labels, repeats, seed).image_splits()
    gram, scores = np.zeros((len(images),) * 2), []
    for index in chosen:
        gram += gram_matrix(joined_maps(mixture_of(trials, [index], size), images, device))
        scores.append(decode(gram, labels["category"], splits)["accuracy"].values)
    return xr.Dataset(
        {"accuracy": (("components", "split"), scores), "chosen": ("components", chosen)},
        coords={"components": np.arange(len(chosen)) + 1},
        attrs={"rule": rule},
    )


def score_met(
    index: int,
    count: int,
    regression: Regression,
    device: str,
    trials: xr.Dataset,
    benchmark: xr.Dataset,
) -> xr.Dataset:
    """Figure 1's scores for one of `count` networks, evenly spaced along HMO's search."""
    from rsa_utils.models.hmo.network import joined_maps

    usable = np.flatnonzero(~trials["degenerate"].values)
    number = usable[round(index * (len(usable) - 1) / (count - 1))]
    mixture = mixture_of(trials, [number], benchmark.sizes["row"])
    scores = score_features(partial(joined_maps, mixture, device=device), regression, benchmark)
    return scores.assign(number=number, screening=trials["accuracy"].values[number])
