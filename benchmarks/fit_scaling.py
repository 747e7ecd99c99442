"""Time and memory of the reweighting fit as stimuli and subjects grow, on simulated RDMs."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from time import process_time

import numpy as np

from benchmarks.timing import report
from rsa_utils.data.simulated_rdms import feature_model, simulate_subjects
from rsa_utils.rsa.resampling import Resampling
from rsa_utils.rsa.reweighting import reweight
from rsa_utils.threads import limit_threads

SIZES = [(92, 24), (230, 24), (460, 24), (920, 24), (92, 80), (92, 240)]  # stimuli, subjects
LAYERS, COMPONENTS, FOLDS = 3, 100, 200


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def fit_seconds(stimuli: int, subjects: int, bootstraps: int) -> float:
    rng = np.random.default_rng(0)
    spectrum = np.arange(1, COMPONENTS + 1) ** -0.5
    layers = {str(i): rng.normal(size=(stimuli, COMPONENTS)) * spectrum for i in range(LAYERS)}
    model = feature_model("simulated", layers)
    brain = simulate_subjects(model.rdms.sum(axis=0), subjects, seed=rng)
    start = process_time()
    reweight(brain, model, Resampling(stimuli, subjects, FOLDS), range(bootstraps), jobs=1)
    return (process_time() - start) / bootstraps


def measure(stimuli: int, subjects: int) -> dict[str, object]:
    """Memory is the process's peak, data included, above its peak after a tiny fit."""
    with limit_threads(1):
        fit_seconds(12, 4, 1)
        before = peak_megabytes()
        seconds = fit_seconds(stimuli, subjects, bootstraps=max(1, 460 // stimuli))
    pairs, megabytes = stimuli * (stimuli - 1) // 2, peak_megabytes() - before
    return {
        "stimuli": stimuli,
        "subjects": subjects,
        "pairs": pairs,
        "s a resample": seconds,
        "us a pair": 1e6 * seconds / pairs,
        "MB": megabytes,
        "kB a pair": 1e3 * megabytes / pairs,
    }


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_processes:
        rows = list(fresh_processes.map(measure, *zip(*SIZES, strict=True)))
    report(f"{LAYERS} layers x {COMPONENTS} components, {FOLDS} folds a resample, one core", rows)
