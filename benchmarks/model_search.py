"""Time a candidate's whole evaluation against direct torch and scikit-learn, and the rendering.

python -m benchmarks.model_search [--large] [--device cuda]
"""

import argparse
import resource
import time
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
import xarray as xr
from sklearn.cross_decomposition import PLSRegression
from sklearn.svm import LinearSVC

from benchmarks.timing import best_seconds, report
from rsa_utils.data.rendering.render import render_scenes
from rsa_utils.data.rendering.scenes import draw_scenes
from rsa_utils.encoding import Regression
from rsa_utils.experiments.search.benchmark import score_features
from rsa_utils.experiments.search.experiment import SearchExperiment
from rsa_utils.experiments.study import Study
from rsa_utils.models.family.architecture import Architecture, Filter, Layer, Normalise, Pool
from rsa_utils.models.family.network import respond
from rsa_utils.models.family.operations import draw_kernels
from rsa_utils.models.family.search import propose
from rsa_utils.models.family.space import SearchSpace, architecture_at
from rsa_utils.threads import thread_count

SLICE = 64  # images that the direct network is timed on


def load_benchmark(**search: int) -> xr.Dataset:
    """The rendered images, and the 640 recorded ones with their V4 and IT sites."""
    encoding = {"recordings": ["cowley_v4_210325", "kar_it_site"], "search": search}
    return SearchExperiment(Study.model_validate({"encoding": encoding})).benchmark


def evaluate(architecture: Architecture, benchmark: xr.Dataset, device: str = "cpu") -> xr.Dataset:
    """What a search does with one candidate."""
    return score_features(
        partial(respond, architecture, device=device), Regression("pls"), benchmark
    )


def direct_network(architecture: Architecture, images: np.ndarray) -> torch.Tensor:
    """Each formula as it is written."""

    def sums(x: torch.Tensor, size: int, stride: int = 1) -> torch.Tensor:
        return F.avg_pool2d(x, size, stride, size // 2, divisor_override=1)

    def normalise(x: torch.Tensor, spec: Normalise) -> torch.Tensor:
        total, energy, n = (sums(y.sum(1, keepdim=True), spec.size) for y in (x, x**2, x**0))
        if spec.centred:
            x, energy = x - total / n, (energy - total**2 / n).clamp(min=0)
        norm = energy.sqrt()
        return torch.where(spec.gain * norm >= spec.threshold, x / norm, spec.gain * x)

    x = normalise(torch.tensor(images)[:, None] / 255, architecture.input)
    for layer in architecture.layers:
        x = F.conv2d(x, torch.tensor(draw_kernels(layer.filter, x.shape[1])))
        x = x.clamp(layer.threshold.lower or -np.inf, layer.threshold.upper)
        x = sums(x.abs() ** layer.pool.exponent, layer.pool.size, 2) ** (1 / layer.pool.exponent)
        x = normalise(x, layer.normalise)
    return x


def side_by_side(architecture: Architecture, benchmark: xr.Dataset) -> dict[str, float]:
    """Seconds for one candidate. The direct steps are timed on a slice, and scaled."""
    images = [benchmark[f"{name} images"].values for name in ("rendered", "recorded")]
    x, recorded = (respond(architecture, each).reshape(len(each), -1) for each in images)
    x = (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0).sum()).clip(1e-30)
    train, fit = (benchmark[f"{name} fold"].values > 0 for name in ("rendered", "recorded"))
    member, means = benchmark["category"].values == "cars", benchmark["means"].values
    svm, pls = LinearSVC(class_weight="balanced"), PLSRegression(25, scale=False)
    once = partial(best_seconds, repeats=1)
    # Two reported folds, and four steering ones with half as many training images each.
    folds = 2 + 4 / 2
    return {
        "ours": once(lambda: evaluate(architecture, benchmark)),
        "network": once(lambda: direct_network(architecture, images[0][:SLICE]))
        * (sum(map(len, images)) / SLICE),
        "SVMs": once(lambda: svm.fit(x[train], member[train])) * 8 * folds,
        "PLS": once(lambda: pls.fit(recorded[fit], means[0, fit])) * len(means) * folds,
    }


def time_candidates(architectures: list[Architecture], compared: int) -> None:
    """All candidates by our route, and the first few that work by the direct one too."""
    benchmark = load_benchmark()
    evaluate(architectures[0], benchmark)  # compiles the SVM
    seconds, working = [], []
    for each in architectures:
        start = time.perf_counter()
        if not evaluate(each, benchmark)["degenerate"]:
            working.append(each)
        seconds.append(time.perf_counter() - start)
    report(
        f"Evaluating a candidate: 1,280 + 640 images of 64 px, 51 sites, {thread_count()} threads",
        [{"candidates": len(seconds), "mean s": np.mean(seconds), "longest s": max(seconds)}],
    )
    rows = [side_by_side(each, benchmark) for each in working[:compared]]
    ours, *steps = (np.mean([row[name] for row in rows]) for name in rows[0])
    report(
        f"Mean seconds of {len(rows)} candidates; direct steps scaled from {SLICE} images, one "
        "class and one site",
        [
            {"route": "rsa_utils, everything", "seconds": ours},
            {"route": "direct: the network", "seconds": steps[0]},
            {"route": "direct: LinearSVC", "seconds": steps[1]},
            {"route": "direct: PLSRegression for each site", "seconds": steps[2]},
            {"route": "direct, everything", "seconds": sum(steps), "ratio": sum(steps) / ours},
        ],
    )


def measure_memory() -> None:
    """The corners of the space with the most output and the most weights, at the largest sizes."""
    widest = [Layer(filter=Filter(size=3, count=64))]
    heaviest = [Layer(filter=Filter(size=9, count=n), pool=Pool(size=9)) for n in (64, 128, 256)]
    rows: list[dict[str, object]] = []
    for size, views in ((64, 20), (128, 40)):
        benchmark = load_benchmark(image_size=size, search_views=views)
        for name, layers in (("most weights", heaviest), ("most outputs", widest)):
            work = partial(evaluate, Architecture(layers=tuple(layers)), benchmark)
            row = {"corner": name, "px": size, "images": 64 * views, "s": best_seconds(work, 1)}
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            rows.append({**row, "peak GB so far (Linux)": peak})
    report("The most demanding candidates", rows)


def compare_device(architectures: list[Architecture], device: str) -> None:
    """How far an accelerator's scores are from the CPU's, and how long both take."""
    benchmark = load_benchmark()
    rows: list[dict[str, object]] = []
    images = np.vstack([benchmark[f"{name} images"] for name in ("rendered", "recorded")])
    for each in architectures:
        here, there = (evaluate(each, benchmark, where) for where in ("cpu", device))
        gaps = {n: float(abs(here[n] - there[n]).max()) for n in ("performance", "predictivity")}
        times = {
            f"network on {where}, s": best_seconds(partial(respond, each, images, where), 1)
            for where in ("cpu", device)
        }
        rows.append({"layers": len(each.layers), **gaps, **times})
    report(f"Largest difference of a score between cpu and {device}; blank if degenerate", rows)


def main() -> None:
    """Run the cases that the options ask for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="more candidates, and peak memory")
    parser.add_argument("--device", help="only compare this torch device with the CPU")
    options = parser.parse_args()
    points = propose(SearchSpace().suggest_network, 40 if options.large else 12, [0])
    architectures = [architecture_at(point) for point in points]
    if options.device:
        compare_device(architectures, options.device)
        return
    if options.large:
        measure_memory()
    time_candidates(architectures, compared=6 if options.large else 3)
    scenes = draw_scenes("test")
    seconds = best_seconds(partial(render_scenes, "test", scenes, 128), 1)
    report("Rendering, on one core", [{"images": len(scenes), "px": 128, "seconds": seconds}])


if __name__ == "__main__":
    main()
