"""Stages that test the networks met during HMO, alone and in mixtures, on the test images."""

from functools import partial

import numpy as np
import xarray as xr

from rsa_utils.encoding import Regression, decode, gram_matrix
from rsa_utils.encoding.design import Design
from rsa_utils.experiments.encoding.populations import encoding_settings, study_regression
from rsa_utils.experiments.search.benchmark import benchmark_stage, score_features
from rsa_utils.experiments.search.hmo import (
    components_stage,
    mixture_of,
)
from rsa_utils.experiments.search.image_sets import labels_of
from rsa_utils.experiments.search.rendered_decoding import shown_images_stage
from rsa_utils.experiments.search.trials import join_trials, search_settings
from rsa_utils.experiments.study import Study
from rsa_utils.pipeline.stage import Stage

BOOSTED, UNWEIGHTED, RANDOM = "HMO's components", "Best without weights", "Random components"


def mixture_stages(study: Study) -> list[Stage]:
    """High-variation ``accuracy`` (components, split) as networks are added, by three ``rule``s."""
    settings, repeats = search_settings(study), encoding_settings(study).repeats
    draws = [(BOOSTED, 0), (UNWEIGHTED, 0), *((RANDOM, n) for n in range(settings.random_mixtures))]
    needs = [components_stage(study), shown_images_stage(study, "high")]
    return [
        Stage(
            "hmo_mixture",
            f"{rule} on the test images",
            partial(
                _test_mixture, rule, draw, settings.image_size, repeats, study.seed, study.device
            ),
            {"rule": rule, "draw": draw, "repeats": repeats},
            needs=needs,
            serial=True,
        )
        for rule, draw in draws
    ]


def met_networks_stage(study: Study) -> Stage:
    """Figure 1's scores and the ``screening`` accuracy of networks from all along HMO's search."""
    settings, regression = search_settings(study), study_regression(study)
    count = min(settings.hmo_points, settings.hmo.components * settings.hmo.candidates_per_round)
    needs = [components_stage(study), benchmark_stage(study)]
    points = [
        Stage(
            "hmo_met_network",
            f"Scoring network {index + 1} of those that HMO met",
            partial(_score_met, index, count, regression, study.device),
            {"index": index, "count": count, "regression": regression.settings},
            needs=needs,
            ships=False,
            serial=True,
        )
        for index in range(count)
    ]
    label = "Collecting the networks that HMO met"
    return Stage("hmo_met_networks", label, join_trials, {}, needs=points, serial=True)


def _test_mixture(
    rule: str,
    draw: int,
    size: int,
    repeats: int,
    seed: int,
    device: str,
    trials: xr.Dataset,
    rendered: xr.Dataset,
) -> xr.Dataset:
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


def _score_met(
    index: int,
    count: int,
    regression: Regression,
    device: str,
    trials: xr.Dataset,
    benchmark: xr.Dataset,
) -> xr.Dataset:
    from rsa_utils.models.hmo.network import joined_maps

    usable = np.flatnonzero(~trials["degenerate"].values)
    number = usable[round(index * (len(usable) - 1) / (count - 1))]
    mixture = mixture_of(trials, [number], benchmark.sizes["row"])
    scores = score_features(partial(joined_maps, mixture, device=device), regression, benchmark)
    return scores.assign(number=number, screening=trials["accuracy"].values[number])
