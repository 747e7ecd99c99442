import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from scipy.spatial.distance import pdist, squareform

from rsa_utils import compare_models, load_study, reweight_models
from rsa_utils.book.tables import comparison_table
from rsa_utils.data.download import fetch
from rsa_utils.data.readers import read_model, read_rdms
from rsa_utils.experiments.rsa.experiment import RSAExperiment
from rsa_utils.rsa.reweighting import bootstrap_reweighting

KEYS = ["bootstrap", "model", "layer", "variant"]
SMALL = ["--bootstraps", 60, "--folds", 5, "--out", "out"]


def scores(path):
    return pd.read_csv(path, index_col=KEYS).score.sort_index()


@pytest.mark.data("storrs62")
@pytest.mark.parametrize(("brain_unit", "model_unit"), [(1, 1), (1e8, 1e-8), (1e-8, 1e8)])
def test_the_authors_scores_in_any_unit(rsa_book, reference, tmp_path, brain_unit, model_unit):
    brain, model = fetch("storrs62/hIT_62imgs.mat"), reference / "alexnet_model.npz"
    if brain_unit != 1:
        np.save(tmp_path / "brain.npy", loadmat(brain)["hIT_62imgs"] * brain_unit)
        arrays = dict(np.load(model))
        scaled = {name: arrays[name] * model_unit for name in ("rdms", "coordinates")}
        np.savez(tmp_path / "alexnet.npz", **arrays | scaled)
        brain, model = "brain.npy", "alexnet.npz"
    splits = ["--no-offset", "--splits", reference / "splits.json"]
    rsa_book("fit", "--brain", brain, "--model", model, *splits, "--out", "out")
    expected = scores(reference / "authors_scores.csv")
    pd.testing.assert_series_equal(scores(tmp_path / "out/scores.csv"), expected, rtol=0, atol=1e-6)


@pytest.mark.data("storrs62")
def test_the_authors_model_file_reads_as_it_is(rsa_book, reference, tmp_path):
    files = [
        "--brain",
        fetch("storrs62/hIT_62imgs.mat"),
        "--model",
        fetch("storrs62/alexnetRDMs.mat"),
    ]
    rsa_book("fit", *files, "--no-offset", "--splits", reference / "splits.json", "--out", "out")
    found, expected = scores(tmp_path / "out/scores.csv"), scores(reference / "authors_scores.csv")
    np.testing.assert_allclose(
        found.loc[:, "alexnetRDMs", "all", "raw"],
        expected.loc[:, "alexnet", "all", "raw"],
        atol=1e-6,
    )


def test_the_tables_hold_what_the_library_returns(rsa_book, fit_arguments, tmp_path):
    rsa_book(*fit_arguments, *SMALL, "--seed", 3)
    brain, model = read_rdms(tmp_path / "brain.npy"), read_model(tmp_path / "net.npz")
    result = bootstrap_reweighting(brain, model, bootstraps=60, folds=5, seed=3)
    whole = result.score.sel(layer="all", variant="fitted")
    np.testing.assert_allclose(
        scores(tmp_path / "out/scores.csv").loc[:, "net", "all", "fitted"], whole
    )
    summary = pd.read_csv(tmp_path / "out/summary.csv", index_col=KEYS[1:])
    assert summary.loc[("net", "all", "fitted"), "sd"] == pytest.approx(whole.std(ddof=1))
    weights = pd.read_csv(tmp_path / "out/weights.csv").dropna()
    formula = weights[weights.layer == "'=1+1"]  # a spreadsheet shows this as text
    np.testing.assert_allclose(formula.weight, result.component_weight.sel(layer="=1+1"))
    assert (tmp_path / "out/scores.png").read_bytes().startswith(b"\x89PNG")


def test_noise_is_reported_as_noise(rsa_book, fit_arguments, tmp_path):
    noise = np.triu(np.random.default_rng(0).normal(size=(8, 30, 30)), 1)
    np.save(tmp_path / "brain.npy", noise + noise.transpose(0, 2, 1))
    assert "interval includes zero" in rsa_book(*fit_arguments, *SMALL)
    assert pd.read_csv(tmp_path / "out/summary.csv").explainable_share.isna().all()


def test_fit_does_not_import_torch(fit_arguments, tmp_path):
    script = "import sys; from rsa_utils.cli.main import app; app(standalone_mode=False)"
    command = [sys.executable, "-c", f"{script}; assert 'torch' not in sys.modules"]
    subprocess.run([*command, *fit_arguments, *map(str, SMALL)], cwd=tmp_path, check=True)


def test_compiled_code_is_cached_between_runs(rsa_book, fit_arguments, monkeypatch):
    rsa_book(*fit_arguments, *SMALL)
    monkeypatch.setitem(os.environ, "NUMBA_DEBUG_CACHE", "1")
    output = rsa_book(*fit_arguments, *SMALL, store="another")
    assert "data loaded" in output
    assert "data saved" not in output


def with_nan(brain):
    brain[2, 4, 6] = brain[2, 6, 4] = np.nan
    return brain


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        (with_nan, [], "subject 3 has nan for stimuli 5 and 7"),
        (lambda brain: brain[:, :29, :29], [], "29"),
        (lambda brain: brain[:2], [], "at least 3 subjects"),
        (np.copy, ["--test-stimuli", 28], "test_stimuli is 28"),
        (np.copy, ["--model", "missing.npz"], "missing.npz"),
        (np.copy, ["--model", "net.npz"], "'net' is taken"),
        (np.copy, ["--bootstrap", 5], "--bootstraps"),
        (np.copy, ["--splits", "splits.json"], "resample 0: 30 is not one of the stimuli"),
        (np.copy, ["--out", "brain.npy/out"], "is a file"),
    ],
)
def test_bad_input_is_named_early(rsa_book, fit_arguments, tmp_path, edit, options, message):
    np.save(tmp_path / "brain.npy", edit(np.load(tmp_path / "brain.npy")))
    (tmp_path / "splits.json").write_text(json.dumps([{"stimuli": [30], "test_stimuli": []}]))
    (tmp_path / "out").mkdir()
    (tmp_path / "out/scores.csv").write_text("earlier")
    assert message in rsa_book(*fit_arguments, "--out", "out", *options, status=2)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["earlier"]
    assert not list(tmp_path.glob("store/results/*/*.npz"))


@pytest.fixture
def regions(tmp_path):
    """Two regions with their stimuli in different orders, each following one of two hypotheses."""
    rng, labels = np.random.default_rng(0), np.array([f"s{n}" for n in range(50)])
    kinds = rng.integers(4, size=50)
    rdms = [*(squareform(pdist(x)) for x in rng.normal(size=(2, 50, 3))), kinds != kinds[:, None]]
    np.savez(tmp_path / "ideas.npz", rdms=rdms[:2], layers=["shape", "colour"], stimuli=labels)
    np.savez(tmp_path / "kinds.npz", rdm=rdms[2], stimuli=labels)
    for name, rdm in zip(("it", "v1"), rdms, strict=False):
        order = rng.permutation(50)
        subjects = squareform((rdm + rdms[2])[order][:, order]) + rng.normal(size=(8, 1225))
        np.savez(tmp_path / f"{name}.npz", rdms=subjects, stimuli=labels[order])


def check_region(tests, best, other):
    tests = tests.set_index(["test", "first", "second"]).sort_index()
    assert tests.p["control", f"{best} + kinds", "kinds"] < 0.05
    assert tests.p["control", f"{other} + kinds", "kinds"] > 0.2
    pair = tests.loc["models", "shape", "colour"]
    assert pair.p < 0.05 and (pair.difference > 0) == (best == "shape")


def test_regions_hypotheses_and_a_control(rsa_book, regions, tmp_path):
    files = ["--brain", "it.npz", "--brain", "v1.npz", "--hypotheses", "ideas.npz"]
    output = rsa_book("fit", *files, "--control", "kinds.npz", *SMALL, "--folds", 20)
    assert "scored by rho-a, because a model has ties" in output
    assert "2 x model" in output
    check_region(pd.read_csv(tmp_path / "out/it/comparisons.csv"), "shape", "colour")
    check_region(pd.read_csv(tmp_path / "out/v1/comparisons.csv"), "colour", "shape")


def test_a_study_and_the_api_give_the_same_comparisons(regions, tmp_path):
    it, v1 = ({"data": f"{name}.npz", "distance": "euclidean"} for name in ("it", "v1"))
    rsa = {"brain": it, "regions": [v1], "hypotheses": ["ideas.npz"], "control": "kinds.npz"}
    (tmp_path / "a.yml").write_text(json.dumps({"rsa": rsa | {"bootstraps": 60, "folds": 20}}))
    table = comparison_table(RSAExperiment(load_study(tmp_path / "a.yml")))
    ideas, kinds = (read_model(tmp_path / f"{name}.npz") for name in ("ideas", "kinds"))
    brain = read_rdms(tmp_path / "v1.npz")
    results = reweight_models(brain, ideas.separate(), control=kinds, bootstraps=60, folds=20)
    found = table.query("region == 'v1'").drop(columns="region")
    pd.testing.assert_frame_equal(found, compare_models(results), atol=1e-5, check_index_type=False)
