"""No command replaces or removes a file that it did not write."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rsa_utils import InputError, build_book
from rsa_utils.book.outputs import check_output, replacing


def contents(folder):
    files = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write(out, files):
    check_output(out, ["html"])
    with replacing(out, "html") as scratch:
        for name, text in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_text(text)


@pytest.mark.parametrize(("model", "cause"), [("scores.csv", "an input"), ("model.csv", "record")])
def test_a_file_with_an_outputs_name_is_kept(study, fit, model, cause):
    shutil.copy("model.csv", "scores.csv")
    before = contents(".")
    with pytest.raises(InputError, match=f"scores.csv.*{cause}"):
        fit(model=model, out=".")
    assert contents(".") == before


def test_encode_keeps_its_input(encode):
    np.save("features.npy", features := np.random.default_rng(0).normal(size=(60, 4)))
    np.savetxt("sites.csv", features.T, delimiter=",")
    with pytest.raises(InputError, match="is an input"):
        encode("features.npy", "sites.csv", out=".")
    np.testing.assert_array_equal(np.loadtxt("sites.csv", delimiter=","), features.T)


def test_a_commands_own_files_are_replaced_until_they_are_edited(study, fit):
    np.testing.assert_array_equal(fit(), fit())
    Path("out/summary.csv").write_text("my notes")
    with pytest.raises(InputError, match=r"summary\.csv has changed"):
        fit()


def test_scores_are_not_written_among_the_subjects(study, fit):
    Path("subs").mkdir()
    for number, rdm in enumerate(study.brain):
        study.square(rdm).to_csv(f"subs/sub-{number}.csv")
    with pytest.raises(InputError, match="subs is an input"):
        fit("subs", out="subs")


def test_figures_are_not_written_among_the_images(study):
    Path("images").mkdir()
    Image.new("L", (4, 4)).save("images/a.png")
    brain = "brain: {data: brain.npz, distance: euclidean}"
    Path("study.yml").write_text(f"rsa: {{{brain}, stimuli: images, models: [model.csv]}}")
    with pytest.raises(InputError, match="would be read as images"):
        build_book("study.yml", "images/book")


def test_only_an_earlier_runs_files_are_removed(tmp_path):
    write(tmp_path, {"html/a.html": "1", "html/old/b.html": "1", "html/kept/c.html": "1"})
    for name in ("html/CNAME", "html/kept/mine.svg"):
        (tmp_path / name).write_text("mine")
    write(tmp_path, {"html/a.html": "2"})
    expected = {"html/a.html": b"2", "html/CNAME": b"mine", "html/kept/mine.svg": b"mine"}
    assert contents(tmp_path) == expected
    assert not (tmp_path / "html/old").exists()
    with pytest.raises(InputError, match="CNAME is not on record"):
        write(tmp_path, {"html/a.html": "3", "html/CNAME": "theirs"})
    assert contents(tmp_path) == expected


def test_a_cache_that_cannot_be_written_is_named(study, fit, monkeypatch):
    monkeypatch.setenv("RSA_UTILS_CACHE", "model.csv/cache")
    with pytest.raises(InputError, match=r"cannot be written to.*RSA_UTILS_CACHE"):
        fit()
