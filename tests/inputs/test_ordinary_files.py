"""Files as other tools save them give the clean result."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import rsatoolbox
from openpyxl import load_workbook
from openpyxl.styles import Font
from scipy import sparse
from scipy.io import savemat

from rsa_utils import InputError, NetworkSpec, from_rsatoolbox, load_study, read_array, read_rdms


def save_formatted(table):
    table.to_excel("a.xlsx")
    book = load_workbook("a.xlsx")
    book.active["XFD1"].font = book.active["A20000"].font = Font(bold=True)
    book.save("a.xlsx")


def save_sparse_v73(table):
    matrix = sparse.csc_array(table.to_numpy())
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        group = file.create_group("rdm")
        group.update({"data": matrix.data, "ir": matrix.indices, "jc": matrix.indptr})
        group.attrs.update({"MATLAB_class": np.bytes_("double"), "MATLAB_sparse": len(table)})
    with Path("a.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


SAVERS = {
    "savetxt": lambda table: np.savetxt("a.csv", table),
    "index and labels": lambda table: table.reset_index(names="what").to_csv("a.csv"),
    "index, no header": lambda t: (
        t.reset_index(drop=True).set_axis(range(1, 13)).to_csv("a.csv", header=False)
    ),
    "text column": lambda table: table.assign(kind=list("xy") * 6).to_csv("a.csv"),
    "one remark": lambda table: table.assign(note=["odd one"] + [None] * 11).to_csv("a.csv"),
    "endings": lambda table: table.rename(index="{}.png".format, columns="{}.png".format).to_csv(
        "a.csv"
    ),
    "formatted cells": save_formatted,
    "MATLAB v4": lambda table: savemat("a.mat", {"rdm": table.to_numpy()}, format="4"),
    "sparse": lambda table: savemat("a.mat", {"rdm": sparse.csc_array(table.to_numpy())}),
    "SciPy sparse": lambda table: sparse.save_npz("a.npz", sparse.csr_array(table.to_numpy())),
    "sparse v7.3": save_sparse_v73,
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_model_as_tools_save_it(study, fit, name):
    SAVERS[name](study.square(study.rdm))
    np.testing.assert_allclose(fit(model=next(Path().glob("a.*"))), fit())


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: table,
        lambda table: table.assign(region="IT", remark="fine"),
        lambda table: table[["distance", "first", "second", "subject"]],
        lambda table: table.replace(r"^[sp]", "", regex=True).rename(columns={"subject": "who"}),
    ],
)
@pytest.mark.parametrize("index", [False, True])
def test_long_tables_with_more_columns(study, edit, index):
    edit(study.long()).sample(frac=1, random_state=0).to_csv("a.csv", index=index)
    np.testing.assert_allclose(read_rdms("a.csv").matrices, study.brain)


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ","), ("utf-16", "\t")])
def test_excels_encodings(study, encoding, separator):
    study.labels[:2] = "café", "Œuf €"
    study.square(study.rdm).to_csv("a.txt", sep=separator, encoding=encoding)
    assert list(read_rdms("a.txt").stimuli) == study.labels


def test_dummies_are_numbers(study):
    pd.get_dummies(list("abc") * 4).to_csv("a.csv")
    np.testing.assert_array_equal(read_array("a.csv"), np.tile(np.eye(3), (4, 1)))


def test_rsatoolbox_rdms_with_a_noise_descriptor(study):
    noise = {"noise": [np.eye(4) * scale for scale in range(1, 7)], "subj": list("abcdef")}
    patterns = {"conds": study.labels}
    theirs = rsatoolbox.rdm.RDMs(study.brain, rdm_descriptors=noise, pattern_descriptors=patterns)
    theirs.save("a.h5")
    for ours in (from_rsatoolbox(theirs), read_rdms("a.h5")):
        np.testing.assert_array_equal(ours.matrices, study.brain)
        assert (ours.names, ours.stimuli) == (tuple("abcdef"), tuple(study.labels))


@pytest.mark.parametrize("brain", ["brain.npz", "unlabelled.npy"])
@pytest.mark.parametrize("shape", [(5,), (1, 5), (5, 1, 1)])
def test_a_file_of_features_for_each_image(study, fit, capsys, brain, shape):
    np.save("unlabelled.npy", study.brain)
    Path("net").mkdir()
    for label, row in zip(study.labels, study.features, strict=True):
        np.save(f"net/{label}.npy", row.reshape(shape))
    np.testing.assert_allclose(fit(brain, "net", distance="euclidean"), fit())
    assert "'s9', 's10', 's11'" in capsys.readouterr().out


def test_encode_reads_a_file_for_each_image(encode):
    Path("net").mkdir()
    features = np.random.default_rng(0).normal(size=(60, 4))
    for number, row in enumerate(features):
        np.save(f"net/{number}.png.npy", row)
    np.save("responses.npy", features.T)
    assert encode("net", "responses.npy").min() > 0.99


def test_choices_in_any_case_and_numbers_in_quotes(study):
    Path("a.yml").write_text("version: '1'\nrsa: {brain: {data: brain.npz, distance: CORRELATION}}")
    assert load_study("a.yml").rsa.brain.distance == "correlation"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("models: [~data/b.npy]", r"rsa\.models\.0: .*b\.npy does not exist"),
        ("networks: [{name: a, code: ~nobody9/a.py}]", "there is no file"),
        ("folds: 2024-13-45", "rsa.folds: should be a whole number, not '2024-13-45'"),
        ("stimuli: [a]", r"rsa\.stimuli: should be text, not \['a'\]\.$"),
        ("folds: 0", "should be at least 1, not 0"),
    ],
)
def test_faults_in_a_study_are_in_plain_words(study, setting, message):
    brain = "brain: {data: brain.npz, distance: cosine}"
    Path("a.yml").write_text(f"rsa: {{{brain}, {setting}}}")
    with pytest.raises(InputError, match=message):
        load_study("a.yml")


def test_faults_in_the_api_are_in_plain_words():
    with pytest.raises(InputError, match=r"^size: should be at least 8, not 3\.$"):
        NetworkSpec(name="resnet18", size=3)
