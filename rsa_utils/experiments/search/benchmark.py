"""The two axes of Figure 1: categorisation performance and neural predictivity.

Half of the images of each kind may steer a search. Reported scores are tested on the other half.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.encoding import (
    Regression,
    decode,
    gram_matrix,
    held_out_splits,
    model_rdm,
    neural_predictivity,
    rdm_similarity,
)
from rsa_utils.encoding.design import Design
from rsa_utils.encoding.predictivity import site_scores
from rsa_utils.errors import InputError
from rsa_utils.experiments.it_rdms import IT_RDMS
from rsa_utils.experiments.recordings import Population, stored_labels
from rsa_utils.experiments.search.image_sets import labels_of
from rsa_utils.models.family.space import Point, architecture_at

REPORTED_FOLDS, STEERING_FOLDS = np.arange(2), np.arange(2, 6)


def deal_folds(labels: pd.DataFrame, seed: int) -> np.ndarray:
    """Each image's fold: two reported folds of a quarter each, and four steering ones of an eighth.

    Objects are spread evenly over the folds, and groups of related images stay whole.
    """

    def halve(rows: np.ndarray) -> list[np.ndarray]:
        design = Design(labels.iloc[rows])
        strata = design.column("object", "category")
        (held,) = held_out_splits(
            len(rows), 1, seed, strata=strata, groups=design.groups, fraction=0.5
        )
        return [rows[held], rows[~held]]

    reported, steering = halve(np.arange(len(labels)))
    parts = halve(reported) + [part for half in halve(steering) for part in halve(half)]
    folds = np.empty(len(labels), int)
    for fold, rows in enumerate(parts):
        folds[rows] = fold
    return folds


def evaluate_candidate(
    regression: Regression, device: str, point: Point, _number: int, benchmark: xr.Dataset
) -> xr.Dataset:
    """Build one network, show it every image, and score it."""
    from rsa_utils.models.family.network import respond

    features = partial(respond, architecture_at(point), device=device)
    return score_features(features, regression, benchmark)


def score_features(
    features: Callable[[np.ndarray], np.ndarray], regression: Regression, benchmark: xr.Dataset
) -> xr.Dataset:
    """Every score of a model that gives `features(images)`. All are NaN if it is ``degenerate``."""
    from rsa_utils.models.family.network import is_degenerate

    sets = ["rendered", "recorded", *benchmark.attrs["rdms"]]
    grams, degenerate = {}, False
    for name in sets:
        images = benchmark[f"{name} images"].values
        if not degenerate:
            maps = features(images)
            degenerate = is_degenerate(maps)
        grams[name] = np.eye(len(images)) if degenerate else gram_matrix(maps, np.float32)
    scores = performance(grams["rendered"], benchmark)
    scores.update(predictivity(grams["recorded"], regression, benchmark))
    similarity = [rdm_similarity(model_rdm(grams[n]), benchmark[n].values) for n in sets[2:]]
    scores["rdm_similarity"] = xr.DataArray(similarity, {"rdm": np.array(sets[2:], str)}, "rdm")
    return scores.where(not degenerate).assign(degenerate=degenerate)


def performance(gram: np.ndarray, benchmark: xr.Dataset) -> xr.Dataset:
    """Balanced accuracy: ``performance`` by reported fold, and ``steering_performance``."""
    categories = benchmark["category"].values

    def score(rows: np.ndarray, splits: np.ndarray) -> np.ndarray:
        return decode(gram[np.ix_(rows, rows)], categories[rows], splits).balanced_accuracy.values

    reported, steering = (score(*task) for task in _tasks(benchmark["rendered fold"].values))
    return xr.Dataset({"performance": ("fold", reported), "steering_performance": steering.mean()})


def predictivity(gram: np.ndarray, regression: Regression, benchmark: xr.Dataset) -> xr.Dataset:
    """Medians over sites: ``predictivity`` (population, fold), and ``steering_predictivity``."""
    means, reliability = benchmark["means"].values, benchmark["reliability"].values
    titles, member = benchmark.attrs["populations"], benchmark["member"].values

    def score(rows: np.ndarray, splits: np.ndarray) -> xr.DataArray:
        fit = neural_predictivity(
            gram[np.ix_(rows, rows)],
            means[:, rows],
            splits,
            regression,
            groups=benchmark["group"].values[rows],
            reliability=reliability,
        )
        parts = [fit.isel(site=member == index) for index in range(len(titles))]
        medians = [site_scores(part["r"], part["reliability"]).median("site") for part in parts]
        return xr.DataArray(medians, {"population": titles}, ("population", "fold"))

    reported, steering = (score(*task) for task in _tasks(benchmark["recorded fold"].values))
    return xr.Dataset(
        {"predictivity": reported, "steering_predictivity": steering[0].values.mean()}
    )


def summarise_search(trials: xr.Dataset, benchmark: xr.Dataset) -> xr.Dataset:
    """A search's trials, with the numbers of sites and images that their scores rest on."""
    sites = benchmark["reliability"].groupby(benchmark["member"])
    return trials.assign(
        sites=("population", np.bincount(benchmark["member"])),
        has_trials=("population", sites.count().values > 0),
    ).assign_attrs({name: benchmark.sizes[f"{name} image"] for name in ("rendered", "recorded")})


def check_steering(population: Population, regression: Regression, seed: int) -> None:
    """Refuse a population that saw too few images to steer a search."""
    labels = population.load().labels
    try:
        regression.check(_tasks(deal_folds(labels, seed))[1][1])
    except InputError as error:
        raise InputError(
            f"A search is steered by half of the images of {population.title}. {error}"
        ) from None


def prepare_benchmark(
    reported: Sequence[Population],
    rdms: Sequence[str],
    size: int,
    seed: int,
    rendered: xr.Dataset,
    *means: xr.Dataset,
) -> xr.Dataset:
    """All that scoring a candidate needs: images at the family's size, folds and responses."""
    from rsa_utils.models.family.network import grey_images

    sites = [population.sites(data) for population, data in zip(reported, means, strict=True)]
    labels, targets = stored_labels(means[0]), {name: IT_RDMS[name][2]() for name in rdms}
    images: Mapping[str, np.ndarray] = {
        "rendered": rendered["images"].values,
        "recorded": grey_images(reported[0].recordings.stimuli.load().images, size),
        **{name: grey_images(target.images, size) for name, target in targets.items()},
    }
    return xr.Dataset(
        {
            **{f"{n} images": ((f"{n} image", "row", "column"), v) for n, v in images.items()},
            **{n: ((f"{n} image", f"{n} other"), target.rdm) for n, target in targets.items()},
            "category": ("rendered image", rendered["category"].values),
            "rendered fold": ("rendered image", deal_folds(labels_of(rendered), seed)),
            "recorded fold": ("recorded image", deal_folds(labels, seed)),
            "group": ("recorded image", labels["group"].to_numpy()),
            "means": (("site", "recorded image"), np.vstack([part["means"] for part in sites])),
            "reliability": ("site", np.hstack([part["reliability"] for part in sites])),
            "member": ("site", np.repeat(range(len(sites)), [s.sizes["site"] for s in sites])),
        },
        attrs={"populations": [each.title for each in reported], "rdms": list(rdms)},
    )


def _tasks(folds: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows and their splits, to report and to steer. Steering does not even train on the others."""
    steering = np.flatnonzero(np.isin(folds, STEERING_FOLDS))
    return [
        (np.arange(len(folds)), folds == REPORTED_FOLDS[:, None]),
        (steering, folds[steering] == STEERING_FOLDS[:, None]),
    ]
