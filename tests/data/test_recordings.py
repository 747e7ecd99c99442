import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image

from rsa_utils.data import recording_sets
from rsa_utils.data.download import fetch
from rsa_utils.data.recording_files import read_recordings
from rsa_utils.data.recording_sets import load_recordings
from rsa_utils.encoding import copy_groups, split_half_reliability
from rsa_utils.errors import InputError


@pytest.fixture
def read(tmp_path):
    """Reads three images, each as bright as its number, with the labels that it is given."""
    (tmp_path / "images").mkdir()
    for number in (1, 2, 10):
        Image.new("L", (4, 4), number).save(tmp_path / "images" / f"{number}.png")

    def read(labels=None, responses=((1, 2, 3), (3, 1, 5)), **options):
        np.save(tmp_path / "responses.npy", responses)
        if labels:
            (tmp_path / "labels.csv").write_text(labels)
        files = tmp_path / "responses.npy", tmp_path / "images", labels and tmp_path / "labels.csv"
        return read_recordings(*files, **options)

    return read


def test_images_follow_the_labels_or_else_natural_order(read):
    assert [image[0, 0, 0] for image in read().images] == [1, 2, 10]
    named = read("Image;Object;size;note\n10;cat;1,5;x\n1;dog;2;y\n2;cat;3;z\n", variables=["size"])
    assert [image[0, 0, 0] for image in named.images] == [10, 1, 2]
    assert named.labels.loc["10"].to_dict() == {"object": "cat", "size": 1.5}
    assert named.to_xarray().sel(site="#2", image="2").item() == 5


def test_images_without_a_group_are_on_their_own(read):
    assert read("object,group\na,\nb,\nc,7\n").labels["group"].nunique() == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"responses": np.eye(3, 4)}, "3 for the images in .*, but 4 for the responses"),
        ({"responses": [[1, 2, 3], [4, 4, 4]]}, "Site #2 is constant"),
        ({"labels": "object\ncat\ndog\n"}, "2 for .*labels.csv, but 3 for the responses"),
        ({"labels": "image\n1.png\n2.png\n3.png\n"}, "Missing: '3.png'. Unexpected: '10.png'"),
        ({"labels": "image,object\n1,cat\n2,\n10,dog\n"}, "image '2' has no 'object'"),
        ({"labels": "image,object\n1,a\n,a\n10,b\n"}, "row 2 names no image"),
        ({"labels": "object\ncat\nCat\ndog\n"}, "look-alike labels .'cat', 'Cat'"),
        ({"labels": "object,x\na,1\na,about 2\nb,3\n", "variables": ["x"]}, "'about 2'"),
        ({"labels": "thing\na\nb\nc\n"}, "has the columns thing"),
        ({"labels": "object,category\na,x\na,y\nb,x\n"}, "'a' in more than one category"),
        ({"labels": "object,size\na,1\na,2\nb,3\n", "variables": ["sise"]}, "mean 'size'"),
    ],
)
def test_files_that_disagree_are_named(read, options, message):
    with pytest.raises(InputError, match=message):
        read(**options)


@pytest.mark.data("cowley_v4", "kar_it_site")
@pytest.mark.parametrize(
    ("name", "shape", "reliability", "groups"),
    [
        ("cowley_v4_210325", (50, 640, 10), 0.76, 640),
        ("cowley_v4_201016", (82, 600, 10), None, 300),
        ("cowley_v4_190923", (33, 1200, 1), None, 1200),
        ("cowley_v4_210621", (51, 1200, 1), None, 1198),
        ("kar_it_site", (1, 640, 63), 0.84, 640),
    ],
)
def test_public_recordings_are_as_documented(name, shape, reliability, groups):
    recordings = load_recordings(name)
    assert recordings.responses.shape == shape
    assert len(set(recordings.labels.get("group", copy_groups(recordings.images)))) == groups
    if reliability:
        found = np.median(split_half_reliability(recordings.responses))
        assert found == pytest.approx(reliability, abs=0.02)


@pytest.mark.data("hvm_fixture")
def test_the_brainscore_reader_on_the_fixture():
    recordings = load_recordings("hvm_fixture")
    assert recordings.in_area("IT").responses.shape == (168, 25, 28)
    assert recordings.in_area("V4").responses.shape == (128, 25, 28)
    assert recordings.images.labels == list(recordings.labels.index)
    expected = xr.load_dataarray(fetch("hvm_fixture/test_data.nc")).groupby("image_id").mean()
    expected = expected.sel(image_id=list(recordings.labels.index)).squeeze()
    np.testing.assert_allclose(recordings.means, expected, atol=1e-5)


def test_majajhong_on_generated_files_of_the_documented_layout_and_size(tmp_path, monkeypatch):
    rng, number = np.random.default_rng(0), np.arange(3200)
    table = pd.DataFrame(
        rng.random((3200, 6)), columns=["s", "ty", "tz", "rxy", "rxz", "ryz"]
    ).assign(
        image_id=[f"{value:040x}" for value in rng.permutation(3200)],
        filename=[f"object_rx-90.000_{n}_256x256.png" for n in number],
        object_name=[f"object{n // 50}" for n in number],
        category_name=[f"Category{n // 400}" for n in number],
        variation=np.where(number % 50 < 10, 0, 3),
    )
    counts = np.where(table["variation"], 51, 28)
    trials = np.array([(n, trial) for n in number for trial in range(counts[n])])
    image, repetition = rng.permutation(trials).T
    # Each value spells out its site, image and trial.
    values = np.add.outer(np.arange(256) / 4, image * 64 + repetition, dtype=np.float32)
    assert values.shape == (256, 148_480)
    files = [tmp_path / name for name in ("assembly.nc", "stimuli.csv", "stimuli.zip")]
    xr.DataArray(
        values[..., None],
        name="dicarlo.MajajHong2015.public",
        dims=("neuroid", "presentation", "time_bin"),
        coords={
            "neuroid_id": ("neuroid", [f"Chabo_L_{site}" for site in range(256)]),
            "region": ("neuroid", ["V4"] * 88 + ["IT"] * 168),
            "image_id": ("presentation", table["image_id"].to_numpy(str)[image]),
            "repetition": ("presentation", repetition),
        },
    ).to_netcdf(files[0], engine="h5netcdf")
    table.sample(frac=1, random_state=0).to_csv(files[1], index=False)
    with zipfile.ZipFile(files[2], "w") as archive:
        for n, name in enumerate(table["filename"]):
            Image.new("L", (2, 2), n % 256).save(png := io.BytesIO(), "png")
            archive.writestr(name, png.getvalue())
    monkeypatch.setattr(recording_sets, "fetch_all", lambda _: files)

    it = load_recordings("majajhong2015").in_area("IT")
    files[0].unlink()

    shown = table.reset_index().set_index("image_id").loc[it.labels.index, "index"].to_numpy()
    expected = 88 / 4 + shown[:, None] * 64 + np.arange(51.0)
    expected[np.arange(51) >= counts[shown, None]] = np.nan
    assert it.responses.shape == (168, 3200, 51) and it.sites[0] == "Chabo_L_88"
    np.testing.assert_array_equal(it.responses[0], expected)
    assert it.labels["variation"].value_counts().to_dict() == {"medium": 2560, "low": 640}
    assert list(it.labels["object"]) == [f"object{n // 50}" for n in shown]
    np.testing.assert_allclose(it.labels["rxy"], table["rxy"][shown])
    assert [it.images[row][0, 0, 0] for row in (0, 777)] == list(shown[[0, 777]] % 256)
