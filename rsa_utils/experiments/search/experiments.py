"""The three experiments of Figure 1A: random draws, and searches for each of its two axes."""

from functools import partial

import numpy as np
import xarray as xr

from rsa_utils.encoding import Regression
from rsa_utils.experiments.encoding.populations import study_regression
from rsa_utils.experiments.search.benchmark import benchmark_stage, score_features
from rsa_utils.experiments.search.trials import Search, search_settings, trials_stage
from rsa_utils.experiments.study import Study
from rsa_utils.models.family.search import growing_batches
from rsa_utils.models.family.space import Point, architecture_at
from rsa_utils.pipeline.stage import Stage

RANDOM, FOR_PERFORMANCE, FOR_PREDICTIVITY = EXPERIMENTS = (
    "Random draws",
    "Optimised for performance",
    "Optimised for predictivity",
)
STEERED_BY = {FOR_PERFORMANCE: "steering_performance", FOR_PREDICTIVITY: "steering_predictivity"}


def experiment_stage(study: Study, title: str) -> Stage:
    """Every trial of one of `EXPERIMENTS`: its ``point`` and the scores of `score_features`."""
    settings, regression = search_settings(study), study_regression(study)
    benchmark = benchmark_stage(study)
    search = Search(
        title,
        settings.space.suggest_network,
        partial(evaluate_candidate, regression, study.device),
        partial(_column, STEERED_BY[title]) if title in STEERED_BY else None,
        [benchmark],
        {"regression": regression.settings},
    )
    batches = growing_batches(settings.candidates, settings.batch)
    trials = trials_stage(study, search, batches, settings.candidates)
    return Stage("search", title, _summarise, {}, needs=[trials, benchmark], serial=True)


def evaluate_candidate(
    regression: Regression, device: str, point: Point, _number: int, benchmark: xr.Dataset
) -> xr.Dataset:
    """Build one network, show it every image, and score it."""
    from rsa_utils.models.family.network import respond

    features = partial(respond, architecture_at(point), device=device)
    return score_features(features, regression, benchmark)


def _column(name: str, trials: xr.Dataset) -> np.ndarray:
    return trials[name].values


def _summarise(trials: xr.Dataset, benchmark: xr.Dataset) -> xr.Dataset:
    """Add what a chapter must say about the data."""
    sites = benchmark["reliability"].groupby(benchmark["member"])
    return trials.assign(
        sites=("population", np.bincount(benchmark["member"])),
        has_trials=("population", sites.count().values > 0),
    ).assign_attrs({name: benchmark.sizes[f"{name} image"] for name in ("rendered", "recorded")})
