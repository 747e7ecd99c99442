import numpy as np
import pandas as pd
import pytest
import xarray as xr
import yaml
from PIL import Image
from scipy.spatial.distance import pdist, squareform

from rsa_utils.errors import InputError
from rsa_utils.experiments.rsa.experiment import RSAExperiment
from rsa_utils.experiments.rsa.representations import stored_model
from rsa_utils.experiments.study import load_study
from rsa_utils.models.representations import from_16_bits
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.store import user_store

LABELS = ["owl", "ant", "fox", "cat", "eel", "dog"]
PIXELS = np.random.default_rng(0).integers(0, 256, (16, 8, 8, 3), dtype=np.uint8)
CODE = """
from torch import manual_seed, nn

def tiny():
    manual_seed(0)  # stands for loading trained weights
    return nn.Sequential(nn.AvgPool2d(1), nn.Conv2d(3, 4, 3))
"""
NETWORK = {"name": "tiny", "code": "net.py", "size": 8, "mean": [0, 0, 0], "std": [1, 1, 1]}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A user's study: labelled RDMs, images named after the labels, and a network of their own."""
    monkeypatch.setenv("RSA_UTILS_CACHE", str(tmp_path / "cache"))
    names = [f"stimuli/{label}" for label in LABELS] + [f"reference/{n}" for n in range(10)]
    for name, pixels in zip(names, PIXELS, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    pd.DataFrame(squareform(np.arange(1.0, 16)), LABELS, LABELS).to_csv(tmp_path / "brain.csv")
    (tmp_path / "net.py").write_text(CODE)
    rsa = {"brain": {"data": "brain.csv", "distance": "correlation"}, "networks": [NETWORK]}
    rsa |= {"stimuli": "stimuli", "reference_images": "reference", "components": 3}
    (tmp_path / "study.yml").write_text(yaml.safe_dump({"rsa": rsa}))
    return tmp_path


def experiment(folder, **overrides):
    return RSAExperiment(load_study(folder / "study.yml", overrides))


def stage(folder, trained=True, **overrides):
    return experiment(folder, **overrides).representation_stages()[trained]


def test_own_study_is_matched_by_label(folder):
    trained, twin = Runner(user_store()).results([stage(folder), stage(folder, trained=False)])
    patterns = PIXELS[:6].reshape(6, -1) / 255
    for normalised, metric in ((False, "euclidean"), (True, "correlation")):
        model = stored_model(trained, normalised)
        np.testing.assert_allclose(model.rdms[0], squareform(pdist(patterns, metric)), rtol=1e-4)
        assert model.coordinates.shape == (2, 6, 3)
        assert not np.allclose(model.rdms[1], stored_model(twin, normalised).rdms[1])
    order = experiment(folder).pictures.stimulus_order()
    assert order["file"].tolist() == [f"{label}.png" for label in LABELS]


def test_networks_give_the_same_on_a_cluster(folder, on_a_cluster):
    stages = [stage(folder), stage(folder, trained=False)]
    for there, here in zip(on_a_cluster(stages), Runner(user_store()).results(stages), strict=True):
        xr.testing.assert_allclose(from_16_bits(there), from_16_bits(here), rtol=1e-3, atol=1e-4)


def test_own_components_keep_all_variance(folder):
    own = experiment(folder, reference_images=None, components=100)
    assert own.anatomy["tiny"]["units"].values.tolist() == [192, 144]
    model = own.representation("tiny", normalised=False)
    assert model.coordinates.shape == (2, 6, 5)
    for rdm, coordinates in zip(model.rdms, model.coordinates, strict=True):
        np.testing.assert_allclose(squareform(pdist(coordinates)), rdm, rtol=1e-3)


def test_fingerprint_follows_what_changes_results(folder):
    keys = [stage(folder).key]
    assert stage(folder, memory_gb=1, scratch_gb=0, device="cuda", seed=5).key == keys[0]
    keys += [stage(folder, False, seed=seed).key for seed in (0, 1)]
    assert stage(folder, False, seed=5, twin_seed=1).key == keys[-1]
    keys += [stage(folder, **{name: 4}).key for name in ("components", "reference_count")]
    keys.append(stage(folder, background=0).key)
    for changed in ("net.py", "stimuli/ant.png", "reference/3.png"):
        with (folder / changed).open("ab") as file:
            file.write(b"\n")
        keys.append(stage(folder).key)
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"components": 10}, "at least 11 reference images"),
        ({"reference_count": 11}, "has only 10"),
        ({"stimuli": "reference"}, "do not match those of the brain RDMs"),
        ({"rsa.networks": ["resnet81"]}, "no network called 'resnet81'"),
        ({"rsa.networks": [NETWORK | {"layers": ["7"]}]}, "no layer called '7'"),
        ({"memory_gb": 1e-6}, "Raise `memory_gb`"),
    ],
    ids=str,
)
def test_bad_settings_are_named_by_the_check(folder, overrides, message):
    with pytest.raises(InputError, match=message):
        stage(folder, **overrides).check()


def test_damaged_image_and_full_disk_are_named_by_the_check(folder, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 0}))
    with pytest.raises(InputError, match="scratch space"):
        stage(folder, memory_gb=4.2e-5).check()
    (folder / "reference/7.png").write_bytes(b"not a picture")
    with pytest.raises(InputError, match=r"7\.png cannot be read"):
        stage(folder).check()


def test_public_pictures_need_no_download_to_be_listed():
    pictures = RSAExperiment(load_study("quick", {"reference_count": 198})).pictures
    categories = pd.Series([path.split("/")[1] for path in pictures.downloads()[1:]]).value_counts()
    assert len(categories) == 99
    assert (categories == 2).all()
