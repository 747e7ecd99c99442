"""Rows are matched by their labels, wherever a file keeps them."""

import json
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image
from scipy.io import savemat
from scipy.spatial.distance import squareform

from rsa_utils import InputError, RDMs, compare_rdms, read_rdms, read_recordings
from rsa_utils.labels import align

RNG = np.random.default_rng(0)
IMAGES = [f"{kind}_{number}" for kind in ("cat", "dog") for number in range(30)]
FEATURES = pd.DataFrame(RNG.normal(size=(60, 4)), IMAGES)
RESPONSES = pd.DataFrame(RNG.normal(size=(60, 4)) @ FEATURES.T.to_numpy(), columns=IMAGES)
SHUFFLE = RNG.permutation(12)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (["b.PNG", "a.png"], ["a", "b"]),
        (["x\\b.jpg", "x\\a.jpg"], ["y/a.png", "y/b.png"]),
        (["a", "A"], ["A", "a"]),
        (["s10", "s02"], ["s2", "s10"]),
        (["img10", "img02"], ["2", "10"]),
    ],
)
def test_spellings_of_one_label(given, wanted):
    assert align(given, wanted, ("these", "those")).order == [1, 0]


@pytest.mark.parametrize(
    ("given", "wanted", "message"),
    [
        (["face1", "face2"], ["house1", "house2"], "Missing: 'house1', 'house2'"),
        (["0", "1"], ["1", "2"], "Missing: '2'"),
        (["a", "a", "b"], ["a", "b", "b"], "Repeated: 'a'"),
        (["s1", "s10", "s2"], 3, "another order"),
        (3, ["2", "3", "1"], "another order"),
        (["a", "b"], 3, "2 for these, but 3 for those"),
    ],
)
def test_what_cannot_be_matched_is_refused(given, wanted, message):
    with pytest.raises(InputError, match=message):
        align(given, wanted, ("these", "those"))


def test_the_api_follows_the_same_rule(study):
    order = np.argsort(study.labels)
    as_text = RDMs(study.brain[:, order][:, :, order], stimuli=sorted(study.labels))
    assert compare_rdms(as_text, RDMs(study.brain, stimuli=study.labels))[0, 0] == pytest.approx(1)
    with pytest.raises(InputError, match="Label both"):
        compare_rdms(as_text, RDMs(study.brain))


def save_attribute(path, arrays):
    with h5py.File(path, "w") as file:
        file.create_dataset("rdm", data=arrays["rdm"]).attrs["order"] = list(arrays["labels"])


def save_sheets(path, arrays):
    with pd.ExcelWriter(path) as book:
        for name, values in arrays.items():
            pd.DataFrame(values).to_excel(book, sheet_name=name, header=False, index=False)


@pytest.mark.parametrize("name", ["names", "stimNames", "image_ids", "objects", "meta/files"])
def test_a_list_of_the_right_length_is_used_whatever_its_name(study, fit, name):
    labels = np.take(study.labels, SHUFFLE)
    lists = {name: labels, "category": list("ab") * 6, "size": RNG.random(12)}
    np.savez("other.npz", rdm=study.rdm[SHUFFLE][:, SHUFFLE], **lists)
    np.testing.assert_array_equal(fit(model="other.npz"), fit())


@pytest.mark.parametrize(("name", "save"), [("a.h5", save_attribute), ("a.xlsx", save_sheets)])
def test_labels_in_an_attribute_or_another_sheet(study, fit, name, save):
    labels = np.take(study.labels, SHUFFLE).tolist()
    save(name, {"rdm": study.rdm[SHUFFLE][:, SHUFFLE], "labels": labels})
    np.testing.assert_allclose(fit(model=name), fit())


def test_each_meadows_participant_has_their_own_labels(study):
    arrays = {}
    for who, rdm in zip(("able_fox", "bold_fox", "calm_owl"), study.brain, strict=False):
        order = RNG.permutation(12)
        arrays[f"rdmutv_{who}"] = squareform(rdm[order][:, order])
        arrays[f"stimuli_{who}"] = [f"{study.labels[at]}.png" for at in order]
    savemat("meadows.mat", arrays)
    found = read_rdms("meadows.mat", "rdmutv_*").aligned_to(study.labels)
    np.testing.assert_array_equal(found.matrices, study.brain[:3])


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"things": np.array(list("abcdefghijkl"), object)}, "things holds pickled"),
        ({"names": list("abcdefghijk")}, "names has 11 labels for 12"),
        ({"before": list("abcdefghijkl"), "after": list("lkjihgfedcba")}, "or something else"),
    ],
)
def test_a_list_that_cannot_be_used_is_not_passed_over(study, lists, message):
    np.savez("a.npz", rdms=study.brain, **lists)
    with pytest.raises(InputError, match=message):
        read_rdms("a.npz")


def test_a_long_tables_rows_do_not_decide_the_order(study, fit):
    np.save("model.npy", study.rdm)
    study.long().sort_values(["first", "second"]).to_csv("long.csv", index=False)
    np.testing.assert_allclose(fit("long.csv", "model.npy"), fit())
    study.labels = list("lkjihgfedcba")
    study.long().to_csv("long.csv", index=False)
    with pytest.raises(InputError, match="Label both"):
        fit("long.csv", "model.npy")


def test_what_was_read_is_printed_first(study, fit, capsys):
    fit()
    reading = capsys.readouterr().out.partition("To compute")[0]
    for part in ("brain.npz", "rdms: 6 RDMs x 12 stimuli x 12 stimuli", "from stimuli", "by label"):
        assert part in reading


@pytest.mark.parametrize("transposed", [False, True])
def test_encode_matches_features_to_square_responses(encode, transposed):
    FEATURES.sample(frac=1, random_state=0).to_csv("features.csv")
    (RESPONSES.T if transposed else RESPONSES).to_csv("responses.csv")
    assert encode("features.csv", "responses.csv").min() > 0.99


def test_dimension_names_decide_the_axes(encode):
    np.save("features.npy", FEATURES)
    trials = np.stack([RESPONSES.T] * 3)
    xr.DataArray(trials, dims=["repetition", "presentation", "neuroid"]).to_netcdf("responses.nc")
    assert encode("features.npy", "responses.nc").min() > 0.99
    RESPONSES.T.set_axis(list(range(100, 160)), axis=1).to_csv("responses.csv")
    with pytest.raises(InputError, match="rows or the columns"):
        encode("features.npy", "responses.csv")


@pytest.mark.parametrize("name", ["image.csv", "stimulus.csv", "index.csv", "a.json", "a.npz"])
def test_groups_follow_their_images(encode, name):
    twins = np.tile(RNG.normal(size=(30, 200)), (2, 1)) + 0.1 * RNG.normal(size=(60, 200))
    pd.DataFrame(twins, IMAGES).to_csv("features.csv")
    np.save("responses.npy", np.tile(RNG.normal(size=(40, 30)), 2))
    groups = pd.Series(np.arange(60) % 30, IMAGES, name="group").sample(frac=1, random_state=0)
    for heading in ("image", "stimulus", "index"):
        groups.to_csv(f"{heading}.csv", index_label=heading.removeprefix("index"))
    Path("a.json").write_text(json.dumps(groups.to_dict()))
    np.savez("a.npz", groups=groups.to_numpy(), images=groups.index.to_numpy(str))
    assert abs(encode("features.csv", "responses.npy", groups=name).mean()) < 0.15
    assert encode("features.csv", "responses.npy").mean() > 0.5


def test_a_studys_responses_labels_and_images_are_matched(tmp_path):
    names = ["ant", "bee", "cat", "dog"]
    for level, name in enumerate(names):
        Image.new("L", (2, 2), level).save(tmp_path / f"{name}.png")
    pd.DataFrame({"site_a": [2, 0, 3, 1.0]}, ["cat", "ant", "dog", "bee"]).to_csv(
        tmp_path / "r.csv"
    )
    pd.DataFrame({"FILE": names, "Size": [0, 1, 2, 3]})[::-1].to_csv(tmp_path / "l.csv")
    found = read_recordings(tmp_path / "r.csv", tmp_path, tmp_path / "l.csv", variables=["SIZE"])
    levels = [image[0, 0, 0] for image in found.images]
    assert found.means[0].tolist() == found.labels["SIZE"].tolist() == levels == [2, 0, 3, 1]
    assert found.sites == ("site_a",)
