"""Distances and RDM comparisons, side by side with rsatoolbox on the same simulated input."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import rsatoolbox
from threadpoolctl import threadpool_limits

from benchmarks.timing import best_seconds, report
from rsa_utils.rsa.comparison import METHODS, compare_rdms
from rsa_utils.rsa.crossnobis import crossnobis_rdm
from rsa_utils.rsa.distances import compute_rdm
from rsa_utils.rsa.noise import estimate_noise

type Case = tuple[str, Callable[[], Any], Callable[[], Any]]

# Stimuli, channels and runs; then stimuli, model RDMs and subject RDMs.
PATTERN_SIZES = [(12, 50, 4), (62, 500, 12), (920, 1000, 4)]
RDM_SIZES = [(12, 2, 4), (92, 10, 15), (920, 2, 4)]


def distance_cases(stimuli: int, channels: int, runs: int) -> Iterator[Case]:
    """Both sides start from the noise covariance, which rsatoolbox needs inverted."""
    rng = np.random.default_rng(0)
    trials = rng.normal(size=(runs * stimuli, channels))
    labels, run = np.tile(np.arange(stimuli), runs), np.repeat(np.arange(runs), stimuli)
    residuals = rng.normal(size=(200, channels)) + rng.normal(size=(200, 1))
    covariance = estimate_noise(residuals)
    precision = np.linalg.inv(covariance)
    patterns = trials[:stimuli]
    calc = partial(rsatoolbox.rdm.calc_rdm, rsatoolbox.data.Dataset(patterns))
    for name in ("euclidean", "correlation"):
        yield name, partial(compute_rdm, patterns, name), partial(calc, name)
    yield (
        "cosine (against its correlation)",
        partial(compute_rdm, patterns, "cosine"),
        partial(calc, "correlation"),
    )
    dataset = rsatoolbox.data.Dataset(trials, obs_descriptors={"stimulus": labels, "run": run})
    crossnobis = partial(
        rsatoolbox.rdm.calc_rdm_crossnobis, dataset, "stimulus", cv_descriptor="run"
    )
    for name, ours, theirs in [
        (
            "mahalanobis",
            partial(compute_rdm, patterns, "mahalanobis"),
            partial(calc, "mahalanobis"),
        ),
        ("crossnobis", partial(crossnobis_rdm, trials, labels, run), crossnobis),
    ]:
        ours = partial(ours, covariance)
        yield name, ours, lambda theirs=theirs: theirs(noise=np.linalg.inv(covariance))
        yield f"{name}, its inversion untimed", ours, partial(theirs, noise=precision)
    yield (
        "noise covariance, 200 samples",
        partial(estimate_noise, residuals),
        partial(rsatoolbox.data.cov_from_residuals, residuals),
    )


def comparison_cases(stimuli: int, models: int, subjects: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    sides = [rng.random((count, stimuli * (stimuli - 1) // 2)) for count in (models, subjects)]
    theirs = partial(rsatoolbox.rdm.compare, *map(rsatoolbox.rdm.RDMs, sides))
    for method in METHODS:
        yield (
            method,
            partial(compare_rdms, *sides, method),
            partial(theirs, {"pearson": "corr", "cka": "cosine_cov"}.get(method, method)),
        )


def timed(size: tuple[int, ...], case: Case) -> dict[str, Any]:
    name, *functions = case
    ours, theirs = (
        best_seconds(function, repeats=3 if size[0] > 12 else 50) for function in functions
    )
    return {
        "size": " x ".join(map(str, size)),
        "method": name,
        "rsa_utils (ms)": 1000 * ours,
        "rsatoolbox (ms)": 1000 * theirs,
        "times faster": theirs / ours,
    }


if __name__ == "__main__":
    with threadpool_limits(1):
        rows = [timed(size, case) for size in PATTERN_SIZES for case in distance_cases(*size)]
        report("Distances on one core (stimuli x channels x runs)", rows)
        rows = [timed(size, case) for size in RDM_SIZES for case in comparison_cases(*size)]
        report("Comparisons on one core (stimuli x models x subjects)", rows)
