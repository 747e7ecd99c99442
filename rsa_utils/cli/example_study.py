"""The files of the example study: one simulated visual area, seen with fMRI and with electrodes."""

import inspect
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from safetensors.torch import save_model

from rsa_utils.data.drawings import draw_shapes, shape_area_features
from rsa_utils.data.simulated_neurons import noisy_trials
from rsa_utils.models.small_network import small_network, train_small_network
from rsa_utils.rsa.distances import compute_rdm

ENTRIES = ("images", "simulated_rdms", "models", "network", "simulated_recordings", "study.yml")
STIMULI, SUBJECTS, VOXELS = 48, 10, 100
RECORDED_IMAGES, SITES, TRIALS = 160, 24, 8
TRAINING_IMAGES, PIXELS = 2400, 64


def write_example(folder: Path, seed: int = 0) -> None:
    """Write `ENTRIES` into `folder`."""
    rng = np.random.default_rng(seed)
    stimuli = _write_images(folder / "images", STIMULI, rng)
    _write_subjects(folder / "simulated_rdms", stimuli, rng)
    _write_models(folder / "models", stimuli)
    _write_recordings(folder / "simulated_recordings", rng)
    _write_network(folder / "network", rng)
    shutil.copyfile(Path(__file__).with_suffix(".yml"), folder / "study.yml")


def _write_images(folder: Path, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Save drawings, and return their table with the files' names as its index."""
    images, table = draw_shapes(count, PIXELS, _seed(rng))
    table.index = table["shape"] + "_" + (table.groupby("shape").cumcount() + 1).astype(str)
    folder.mkdir(parents=True)
    for name, image in zip(table.index, images, strict=True):
        Image.fromarray(image).save(folder / f"{name}.png")
    return table.rename_axis("image")


def _write_subjects(folder: Path, stimuli: pd.DataFrame, rng: np.random.Generator) -> None:
    folder.mkdir()
    features = shape_area_features(stimuli)
    features -= features.mean(axis=0)
    for subject in range(1, SUBJECTS + 1):
        signal = features @ rng.normal(size=(features.shape[1], VOXELS))
        rdm = compute_rdm(signal + rng.normal(0, 1.5, signal.shape), "correlation")
        _write_rdm(folder / f"sub-{subject:02}.csv", rdm, stimuli)


def _write_models(folder: Path, stimuli: pd.DataFrame) -> None:
    """Write one model of each kind: a hypothesis as an RDM, and features layer by layer."""
    folder.mkdir()
    shape = pd.get_dummies(stimuli["shape"]).to_numpy(float)
    _write_rdm(folder / "same_shape.csv", 1 - shape @ shape.T, stimuli)
    hue, angle = 2 * np.pi * stimuli["hue"], stimuli["angle"]
    layout = np.column_stack([5 * stimuli[["x", "y", "size"]], np.cos(angle), np.sin(angle)])
    appearance = np.column_stack([shape, np.cos(hue), np.sin(hue)])
    labels = stimuli.index.to_numpy(str)
    np.savez(folder / "features.npz", layout=layout, appearance=appearance, stimuli=labels)


def _write_recordings(folder: Path, rng: np.random.Generator) -> None:
    table = _write_images(folder / "images", RECORDED_IMAGES, rng)
    features = shape_area_features(table)
    signal = rng.normal(size=(SITES, features.shape[1])) @ features.T
    np.save(folder / "responses.npy", noisy_trials(signal, 0.8, TRIALS, _seed(rng)))
    table.rename(columns={"shape": "category"}).round(4).to_csv(folder / "labels.csv")


def _write_network(folder: Path, rng: np.random.Generator) -> None:
    folder.mkdir()
    images, table = draw_shapes(TRAINING_IMAGES, seed=_seed(rng))
    module = train_small_network(images, table["shape"].to_numpy(), seed=_seed(rng))
    save_model(module, str(folder / "weights.safetensors"))
    imports = "from collections import OrderedDict\n\nfrom torch import nn\n\n\n"
    (folder / "network.py").write_text(imports + inspect.getsource(small_network), "utf-8")


def _write_rdm(path: Path, rdm: np.ndarray, stimuli: pd.DataFrame) -> None:
    pd.DataFrame(rdm, stimuli.index, stimuli.index).round(6).to_csv(path)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
