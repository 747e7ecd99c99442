"""From activations to components, and from images to components.

    python -m benchmarks.extraction            the seven networks that fit in memory
    python -m benchmarks.extraction --vgg      VGG-16 on 3,020 pictures: about an hour of one core
    python -m benchmarks.extraction --pca      activations to components, against scikit-learn
    python -m benchmarks.extraction --cuda     all nine on a GPU, compared with the CPU

The pictures are Caltech's. Images to components is timed with trained weights for the six networks
from timm. All other weights are seeded and random, so that they need no download.
Set RSA_BOOK_JOBS=1 to measure one core.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import torch
from sklearn.decomposition import PCA

from benchmarks.timing import best_seconds, report
from rsa_utils.data import registry
from rsa_utils.data.download import fetch_files
from rsa_utils.data.images import ImageFiles, spread_over_folders
from rsa_utils.models.activations import Recorder, layer_activations
from rsa_utils.models.budget import GB, Resources
from rsa_utils.models.catalogue import PAPER_NETWORKS, NetworkSpec
from rsa_utils.models.components import BLOCK_UNITS, gram_of
from rsa_utils.models.extraction import extract
from rsa_utils.models.grams import plan_extraction
from rsa_utils.models.networks import Network, build_network, load_network
from rsa_utils.threads import limit_threads, thread_count

STIMULI, COMPONENTS = 92, 100
type Case = tuple[NetworkSpec | str, int, Resources]
FORWARD_SLICE = 16  # images on which the bare forward pass is timed


def pictures(reference: int) -> tuple[ImageFiles, ImageFiles]:
    """Stimuli and reference pictures. The stimuli are the first of the reference pictures."""
    listed = registry.files("caltech101")
    chosen = spread_over_folders([file.path for file in listed], reference, seed=0)
    images = ImageFiles(fetch_files([listed[position] for position in chosen]))
    return images[:STIMULI], images


def seeded_network(spec: NetworkSpec | str) -> Network:
    network = build_network(spec)
    torch.manual_seed(0)
    for layer in network.module.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
            torch.nn.init.kaiming_normal_(layer.weight)
        elif isinstance(layer, torch.nn.BatchNorm2d):
            torch.nn.init.ones_(layer.weight)
    return network


def against_scikit_learn(patterns: np.ndarray, solvers: list[str]) -> list[dict[str, object]]:
    def ours() -> np.ndarray:
        return gram_of(patterns).coordinates(slice(STIMULI), slice(STIMULI, None), COMPONENTS)

    def timed(work):
        start = time.perf_counter()
        return np.abs(work()), time.perf_counter() - start

    found, seconds = timed(ours)
    rows = []
    for solver in solvers:
        pca = PCA(COMPONENTS, svd_solver=solver, random_state=0)
        theirs, peer = timed(lambda p=pca: p.fit(patterns[STIMULI:]).transform(patterns[:STIMULI]))
        errors = np.linalg.norm(theirs - found, axis=0) / np.linalg.norm(found, axis=0)
        rows.append(
            {"reference": len(patterns) - STIMULI, "units": patterns.shape[1], "solver": solver}
            | {"theirs (s)": peer, "ours (s)": seconds, "times faster": peer / seconds}
            | {"components within 1%": int((errors < 0.01).sum())}
        )
    return rows


def bare_seconds(network: Network, images: ImageFiles, count: int) -> tuple[float, float]:
    """One forward pass over ready inputs, and float32 Gram products, each scaled from a slice.

    The module runs as it is, whereas extraction folds batch normalisations into convolutions.
    A concatenation counts its new channels only. The best of three batch sizes counts.
    """
    inputs = Recorder(network).inputs(images, range(FORWARD_SLICE))
    with torch.no_grad():
        forward = min(
            best_seconds(lambda b=batch: [network.module(x) for x in inputs.split(b)], 2)
            for batch in (2, 4, 8)
        )
    block = np.random.default_rng(0).random((count, BLOCK_UNITS), np.float32)
    units = sum(network.outputs[module].units for module in network.recorded())
    products = best_seconds(lambda: block @ block.T)
    return forward * count / FORWARD_SLICE, products * units / BLOCK_UNITS


def images_to_components(
    spec: NetworkSpec | str, reference: int, resources: Resources
) -> dict[str, object]:
    network = load_network(spec) if NetworkSpec.model_validate(spec).timm else seeded_network(spec)
    stimuli, images = pictures(reference)
    plan = plan_extraction(network, STIMULI + reference, resources)
    with limit_threads(thread_count()):
        extract(Network("warm-up", torch.nn.Identity(), size=8), stimuli[:3])  # for lazy imports
        seconds = best_seconds(lambda: extract(network, stimuli, images, resources=resources), 1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        forward, products = bare_seconds(network, images, STIMULI + reference)
    return {
        "network": network.name,
        "pixels": network.size,
        "reference": reference,
        "budget (GB)": resources.memory_gb,
        "passes": len(plan.passes),
        "scratch (GB)": plan.disk_bytes / GB,
        "peak RAM (GB)": peak * (1 if sys.platform == "darwin" else 1024) / GB,
        "seconds": seconds,
        "bare forward": forward,
        "bare Gram": products,
        "times bare": seconds / (forward + products),
    }


def in_fresh_processes(cases: list[Case]) -> list[dict[str, object]]:
    """Each case gets a process of its own, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return list(pool.map(images_to_components, *zip(*cases, strict=True)))


def against_the_cpu(name: str, reference: int) -> dict[str, object]:
    network, images = seeded_network(name), pictures(reference)
    row: dict[str, object] = {"network": network.name, "reference": reference}
    results = []
    for device in ("cpu", "cuda"):
        start = time.perf_counter()
        results.append(extract(network, *images, resources=Resources(device)))
        row[f"{device} (s)"] = time.perf_counter() - start
    for variable, within in (("rdm", "other"), ("coordinates", "component")):
        cpu, cuda = (abs(result[variable]) for result in results)
        error = abs(cpu - cuda).max(["stimulus", within]) / cpu.max(["stimulus", within])
        row[f"largest relative difference, {variable}"] = float(error.max())
    return row


def extraction_cases(mode: str | None) -> list[Case]:
    if mode == "vgg":
        return [("vgg16", 3020, Resources(memory_gb=14, scratch_gb=50))]
    small = [name for name in PAPER_NETWORKS if name not in ("vgg16", "inception_resnet_v2")]
    in_memory = [(name, 300, Resources(memory_gb=12)) for name in small]
    return [*in_memory, ("resnet18", 300, Resources(memory_gb=0.5, scratch_gb=0.7))]


def pca_rows() -> list[dict[str, object]]:
    network = seeded_network(NetworkSpec(name="resnet18", layers=("layer1.0",), size=112))
    patterns = np.vstack([layer_activations(network, x)["layer1.0"] for x in pictures(3020)])
    solvers = ["randomized", "arpack"]
    sizes = (STIMULI + 1000, len(patterns))
    return [row for size in sizes for row in against_scikit_learn(patterns[:size], solvers)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for mode in ("vgg", "pca", "cuda"):
        parser.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode)
    mode = parser.parse_args().mode
    threads = f"{thread_count()} threads"
    with limit_threads(thread_count()):
        if mode == "cuda":
            extract(seeded_network("squeezenet"), pictures(4)[0], resources=Resources("cuda"))
            rows = [against_the_cpu(name, 300) for name in PAPER_NETWORKS]
            report(f"CUDA, once started, against the CPU with {threads}", rows)
        elif mode == "pca":
            report(f"Activations to components against scikit-learn's PCA, {threads}", pca_rows())
        else:
            rows = in_fresh_processes(extraction_cases(mode))
            report(f"Images to components under both recipes, {threads}", rows)


if __name__ == "__main__":
    main()
