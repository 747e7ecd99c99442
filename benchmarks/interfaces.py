"""The same work through the API, the command and a notebook, small and large, on all cores.

Every run starts with an empty result store. Inputs are simulated.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from benchmarks import encoding, reweighting
from benchmarks.timing import best_seconds, process, report
from rsa_utils import bootstrap_reweighting
from rsa_utils.encoding import gram_matrix, held_out_splits, neural_predictivity
from rsa_utils.models.controls import control_features
from rsa_utils.paths import BOOK_ROOT


def notebook(folder: Path, page: str, study: dict) -> float:
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    source = BOOK_ROOT / "notebooks" / f"{page}.ipynb"
    return process(folder, "papermill", source, "out.ipynb", "-p", "study", "study.yml")[0]


def fit(folder: Path, stimuli: int, layers: int, components: int, bootstraps: int, folds: int):
    brain, model = reweighting.simulated(stimuli, 15, layers, components)
    np.save(folder / "brain.npy", brain.matrices)
    np.savez(folder / "model.npz", rdms=model.rdms, coordinates=model.coordinates)
    sizes = {"bootstraps": bootstraps, "folds": folds}
    options = [f"--{name}={value}" for name, value in sizes.items()]
    files = ["--brain", "brain.npy", "--model", "model.npz", "--out", "out"]
    rsa = {"brain": {"data": "brain.npy", "distance": "correlation"}, "models": ["model.npz"]}
    bootstrap_reweighting(brain, model, bootstraps=1, folds=folds)  # loads the compiled code
    return {
        "work": f"fit: {stimuli} stimuli, {layers} x {components}, {bootstraps} x {folds}",
        "API": best_seconds(partial(bootstrap_reweighting, brain, model, **sizes), 1),
        "command": process(folder, "rsa-book", "fit", *files, *options)[0],
        "notebook": notebook(folder, "report/rsa", {"rsa": rsa | sizes}),
    }


def encode(folder: Path, count: int, sites: int):
    _, responses = encoding.simulate(count, 1, sites)
    images = np.random.default_rng(0).integers(256, size=(count, 64, 64), dtype=np.uint8)
    (folder / "images").mkdir()
    for number, pixels in enumerate(images):
        Image.fromarray(pixels).save(folder / "images" / f"{number}.png")
    features = control_features("pixels", images)
    np.save(folder / "features.npy", features)
    np.save(folder / "responses.npy", responses)
    files = ["--features", "features.npy", "--responses", "responses.npy", "--out", "out"]
    recordings = {"responses": "responses.npy", "images": "images"}
    study = {"encoding": {"recordings": recordings, "controls": ["pixels"]}}

    def predict():
        return neural_predictivity(gram_matrix(features), responses, held_out_splits(count))

    return {
        "work": f"encode: {count} images x {features[0].size} units, {sites} sites",
        "API": best_seconds(predict, 2),
        "command": process(folder, "rsa-book", "encode", *files)[0],
        "notebook": notebook(folder, "report/encoding", study),
    }


def start_up(folder: Path):
    primer = BOOK_ROOT / "notebooks/primer/rdms.ipynb"
    return {
        "work": "start-up: an import, --help, and the first lesson",
        "API": process(folder, "python", "-c", "from rsa_utils import bootstrap_reweighting")[0],
        "command": process(folder, "rsa-book", "--help")[0],
        "notebook": process(folder, "papermill", primer, "out.ipynb")[0],
    }


def main() -> None:
    cases = [
        (start_up,),
        (fit, 30, 4, 10, 200, 20),
        (fit, 92, 10, 100, 100, 200),
        (encode, 200, 20),
        (encode, 2000, 100),
    ]
    rows = []
    for case, *sizes in cases:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(case(Path(folder), *sizes))
    report("Seconds", rows)


if __name__ == "__main__":
    main()
