import numpy as np
import pytest

from rsa_utils.cli.example import example
from rsa_utils.data.images import open_images
from rsa_utils.data.readers import read_model, read_rdms
from rsa_utils.data.recording_files import read_recordings
from rsa_utils.errors import InputError
from rsa_utils.experiments.study import load_study
from rsa_utils.models.activations import layer_activations
from rsa_utils.models.networks import load_network
from rsa_utils.rsa.comparison import compare_rdms


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "my study"
    example(folder)
    return folder


def test_the_models_describe_the_subjects_stimuli(folder):
    brain = read_rdms(load_study(folder / "study.yml").rsa.brain.data)
    assert brain.matrices.shape == (10, 48, 48)
    shape, features = (
        read_model(folder / "models" / name, distance="euclidean")
        for name in ("same_shape.csv", "features.npz")
    )
    assert shape.stimuli == features.stimuli == brain.stimuli
    assert compare_rdms(shape.rdms, brain).mean() > 0.3
    assert abs(compare_rdms(features.rdms[features.layers.index("layout")], brain).mean()) < 0.1


def test_the_saved_network_names_the_saved_images(folder):
    rsa = load_study(folder / "study.yml").rsa
    images = open_images(rsa.stimuli)
    outputs = layer_activations(load_network(rsa.networks[0]), images)["classifier"]
    _, shapes = np.unique([label.split("_")[0] for label in images.labels], return_inverse=True)
    assert np.mean(outputs.argmax(axis=1) == shapes) > 0.6


def test_the_recordings_read(folder):
    (spec,) = load_study(folder / "study.yml").encoding.recordings
    recordings = read_recordings(
        spec.responses, spec.images, spec.labels, spec.area, spec.variables
    )
    assert recordings.responses.shape == (24, 160, 8)


def test_a_folder_with_files_is_left_alone(tmp_path):
    (tmp_path / "study.yml").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        example(tmp_path)
    assert (tmp_path / "study.yml").read_text() == "mine"
