import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from rsa_utils.book.chapter import study_from_parameters
from rsa_utils.book.claims import Judged, all_claims, claim_card
from rsa_utils.book.contents import choose_contents
from rsa_utils.book.page import table_html
from rsa_utils.errors import InputError
from rsa_utils.experiments.study import load_study
from rsa_utils.text import fill_markdown, spreadsheet_safe

OWN = "rsa:\n  brain: {data: brain.npy, distance: euclidean}\n  models: [net.npz]\n"


@pytest.fixture
def study_file(tmp_path, fit_arguments):
    def write(text=OWN, encoding="utf-8"):
        (tmp_path / "study.yml").write_text(text, encoding)
        return tmp_path / "study.yml"

    return write


def test_text_becomes_what_the_setting_calls_for():
    overrides = {"rsa.networks": "resnet18, vgg16", "offset": "false", "folds": "07", "seed": "3"}
    study = load_study("quick", overrides | {"data": "cichy92_evc", "paper_data": "null"})
    assert [network.name for network in study.rsa.networks] == ["resnet18", "vgg16"]
    assert (study.rsa.offset, study.rsa.folds, study.seed) == (False, 7, 3)
    assert (study.rsa.brain.data, study.rsa.paper_data) == ("cichy92_evc", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_paths_are_relative_to_the_study_and_01_stays_text(study_file, tmp_path, encoding):
    (tmp_path / "01").mkdir()
    study = load_study(study_file(OWN + "  stimuli: 01\n  folds: 010\n", encoding))
    assert (study.rsa.stimuli, study.rsa.folds) == (tmp_path / "01", 10)


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        (OWN + "  bootstrap: 5", {}, r"rsa\.bootstrap: .*Did you mean 'bootstraps'"),
        (OWN, {"bootstrap": "5"}, "Did you mean 'bootstraps'"),
        (OWN, {"networks": "a"}, r"rsa\.networks or encoding\.networks"),
        (OWN + "  folds: many", {}, r"rsa\.folds: .*not 'many'"),
        (OWN + "  models: []", {}, "line 4 repeats 'models'"),
        (OWN + "  networks: [resnet18]", {}, "networks need `stimuli`"),
        (OWN + "version: 2", {}, "version: should be 1"),
        ("rsa: {brain: {data: brain.npy}}", {}, r"rsa\.brain\.distance: this setting is required"),
        (OWN, {"data": "cichy92"}, "Did you mean 'cichy92_it'"),
        (OWN, {"data": "storrs62"}, "holds crossnobis distances"),
        ("seed: 1", {}, "needs an `rsa` section"),
        ("rsa: [", {}, "not valid YAML"),
    ],
)
def test_faults_name_the_setting(study_file, text, overrides, message):
    with pytest.raises(InputError, match=message):
        load_study(study_file(text), overrides)


def test_notebook_parameters_win_and_unknown_ones_are_errors():
    values = {"study": "quick", "seed": 3, "folds": None, "overrides": {"seed": 1, "folds": 9}}
    study = study_from_parameters(values, ["x = 1"], {"folds": "rsa.folds"})
    assert (study.seed, study.rsa.folds) == (3, 9)
    with pytest.raises(InputError, match=r"no parameter 'fold'\. Did you mean 'folds'"):
        study_from_parameters(values, ["# Parameters\nfold = 2\n"], {"folds": "rsa.folds"})


def test_a_book_has_just_the_chapters_that_apply(study_file):
    own = choose_contents(load_study(study_file()))
    assert own.notebooks == ["notebooks/report/brain", "notebooks/report/rsa"]
    assert own.downloads() == []
    assert choose_contents(load_study(), ["alexnet"]).notebooks == ["notebooks/storrs/alexnet"]
    with pytest.raises(InputError, match="Did you mean 'alexnet'"):
        choose_contents(load_study(), ["alexnett"])


def test_fingerprints_follow_file_contents_and_not_places(study_file, tmp_path):
    def keys(path):
        return {stage.key for stage in choose_contents(load_study(path)).stages()}

    before = keys(study_file())
    moved = tmp_path.rename(tmp_path.with_name("moved"))
    assert keys(moved / "study.yml") == before
    np.savez(moved / "net.npz", rdm=np.load(moved / "net.npz")["rdms"][0])
    assert {key.split("/")[0] for key in keys(moved / "study.yml") & before} == {"ceiling"}


@pytest.mark.parametrize("name", ["<b>$x_1$</b>", "*a* `b` [c](d) &amp; {e}", "# a"])
def test_users_text_stays_text(name):
    (_, inline, _) = MarkdownIt().parse(fill_markdown(t"{name}"))
    assert [(token.type, token.content) for token in inline.children] == [("text", name)]
    assert "<b>" not in table_html(pd.DataFrame({name: [name]}, index=[name]), name)


def test_a_claims_card_keeps_text_and_shows_each_verdict():
    key = next(key for key, claim in all_claims().items() if claim.kind == "effect")
    rows = [
        Judged("paper", "3", "claim", "p < 1", "<b>\n\n= 2", "<i>data", recipe, verdict, key)
        for recipe, verdict in (("adapted", "replicates"), ("literal", "differs"))
    ]
    (block,) = MarkdownIt().parse(claim_card(rows, "page.html", with_data=True))
    card = ElementTree.fromstring(block.content)
    assert "mixed" in card.get("class").split()
    assert card.find(".//a").get("href") == f"page.html#{card.get('id')}"
    assert ["".join(line.itertext()) for line in card.iter("li")] == [
        "replicates (adapted recipe): <b> = 2",
        "differs (literal recipe): <b> = 2",
    ]
    assert "".join(card[-1].itertext()).endswith("Data: <i>data.")


def test_a_table_claims_no_more_precision_than_its_resamples_give():
    html = table_html(pd.DataFrame({"p": [0, 0.0312]}), "", resamples=200)
    assert re.findall("<td>(.*)</td>", html) == ["&lt;0.005", "0.031"]


def test_formulas_stay_text_in_spreadsheets():
    table = spreadsheet_safe(pd.DataFrame({"=a": ["=1+1", "-0.5", "@x", "b"], "n": -1.0}))
    assert table.to_dict("list") == {"'=a": ["'=1+1", "-0.5", "'@x", "b"], "n": [-1.0] * 4}


def test_public_stimuli_are_refused_for_rdms_in_another_order(study_file, tmp_path):
    labels = [f"image_{number:02}" for number in range(92, 0, -1)]
    np.savez(tmp_path / "own.npz", rdms=np.ones((3, 92 * 91 // 2)), stimuli=labels)
    changes = {"data": "own.npz", "stimuli": "kriegeskorte92", "rsa.networks": "resnet18"}
    with pytest.raises(InputError, match="another order"):
        choose_contents(load_study(study_file(), changes)).stages()
