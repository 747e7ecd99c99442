from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from rsa_utils.data import readers
from rsa_utils.data.download import fetch
from rsa_utils.errors import InputError

FEATURES = np.random.default_rng(0).normal(size=(8, 12))
RDM = squareform(pdist(FEATURES))
STIMULI = list("abcdefgh")
read_model = partial(readers.read_model, distance="euclidean")


def test_rdms_with_coordinates(tmp_path):
    coordinates = np.stack([FEATURES, -FEATURES])
    np.savez(
        tmp_path / "net_model.npz",
        rdms=[RDM, 2 * RDM],
        coordinates=coordinates,
        layers=["early", "late"],
    )
    model = read_model(tmp_path / "net_model.npz")
    assert (model.name, model.layers) == ("net", ("early", "late"))
    np.testing.assert_array_equal(model.rdms, [RDM, 2 * RDM])
    np.testing.assert_array_equal(model.coordinates, coordinates)


@pytest.mark.parametrize("array", [RDM, squareform(RDM), squareform(RDM)[None]])
def test_one_rdm_is_a_model_of_one_layer(tmp_path, array):
    np.save(tmp_path / "shape.npy", array)
    model = read_model(tmp_path / "shape.npy")
    assert (model.layers, model.coordinates) == (("shape",), None)
    np.testing.assert_array_equal(model.rdms[0], RDM)


@pytest.mark.parametrize("distance", ["euclidean", "correlation"])
@pytest.mark.parametrize("shape", [(8, 12), (8, 3, 2, 2)])
def test_features_give_distances(tmp_path, distance, shape):
    np.save(tmp_path / "a.npy", FEATURES.reshape(shape))
    model = read_model(tmp_path / "a.npy", distance=distance)
    np.testing.assert_allclose(model.rdms[0], squareform(pdist(FEATURES, distance)), atol=1e-12)


def test_features_give_principal_components(tmp_path):
    np.save(tmp_path / "a.npy", FEATURES)
    (coordinates,) = read_model(tmp_path / "a.npy", components=3).coordinates
    np.testing.assert_allclose(np.abs(coordinates), np.abs(PCA(3).fit_transform(FEATURES)))


def test_the_stimulus_count_settles_shapes_that_fit_both(tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).random((6, 28)))
    assert read_model(tmp_path / "a.npy", stimulus_count=6).rdms.shape == (1, 6, 6)
    assert read_model(tmp_path / "a.npy", stimulus_count=8).rdms.shape == (6, 8, 8)


def test_each_array_of_a_file_is_a_layer(tmp_path):
    np.savez(tmp_path / "a.npz", conv=FEATURES, fc=FEATURES[:, :2], images=STIMULI)
    model = read_model(tmp_path / "a.npz")
    assert (model.layers, list(model.stimuli)) == (("conv", "fc"), STIMULI)
    np.testing.assert_allclose(pdist(model.coordinates[1]), pdist(FEATURES[:, :2]))
    assert read_model(tmp_path / "a.npz", "fc").layers == ("fc",)


def test_each_file_of_a_folder_is_a_layer_aligned_by_label(tmp_path):
    table = pd.DataFrame(FEATURES, STIMULI)
    table.to_csv(tmp_path / "layer2.csv")
    table[::-1].to_csv(tmp_path / "layer10.csv")
    model = read_model(tmp_path)
    assert (model.name, model.layers) == (tmp_path.name, ("layer2", "layer10"))
    np.testing.assert_allclose(model.rdms, [RDM, RDM], atol=1e-12)


def test_a_file_with_a_brain_and_a_model_needs_a_choice(tmp_path):
    np.savez(tmp_path / "a.npz", brain=[RDM, RDM], model=RDM)
    with pytest.raises(InputError, match=r"brain \(2, 8, 8\), model \(8, 8\)"):
        read_model(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("value", "message"), [(np.nan, "Stimulus 3 has nan"), (1, "stimulus 3 is constant")]
)
def test_bad_features_are_named(tmp_path, value, message):
    features = FEATURES.copy()
    features[2] = value
    np.savez(tmp_path / "a.npz", conv=features)
    with pytest.raises(InputError, match=f"a.npz: conv: .*{message}"):
        read_model(tmp_path / "a.npz", distance="correlation")


@pytest.mark.data("storrs62")
def test_the_authors_alexnet_file_reads_as_it_is():
    model = read_model(fetch("storrs62/alexnetRDMs.mat"))
    assert model.layers == tuple(f"layer {number}" for number in range(1, 8))
    assert model.rdms[0, 0, 1] == pytest.approx(15279.63085938)
