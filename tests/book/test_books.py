"""Whole books, built as users build them and opened in a browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import sync_playwright

from rsa_utils import load_study
from rsa_utils.book.claims import all_claims
from rsa_utils.book.render import RESTS_ON
from rsa_utils.data.download import fetch, fetch_all
from rsa_utils.experiments.rsa.experiment import RSAExperiment

pytestmark = pytest.mark.book

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
FOLDERS = ("book", "docs", "report", "primer", "storrs", "yamins")
COLUMNS = "paper figure claim published recomputed data recipe verdict id page"
# Log output, unfilled values and places on the machine that built the page.
DEBRIS = (
    r"Traceback|object>|\w*Warning:|it/s\]|\bnan\b|\{\w+[:!}]|<!--|/(?:root|home|tmp|work|Users)/"
)
FACTS = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const prose = document.querySelector("article").cloneNode(true);
    prose.querySelectorAll(".cell_input, code, .math, div[class^=highlight], dl.py")
        .forEach(node => node.remove());
    return {
        text: prose.textContent,
        links: all("a[href]").map(link => link.href),
        ids: all("[id]").map(node => node.id),
        badImages: all("article img").filter(i => !i.naturalWidth || !i.alt).length,
        badMaths: all("div.math, span.math").filter(m => !m.querySelector("mjx-container")).length
            + all("mjx-merror").length,
        overflow: document.documentElement.scrollWidth - innerWidth,
    };
}"""


def run(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def menu_faults(page):
    """Open the list of chapters and the page's contents, as a reader on a phone would."""
    faults = []
    for side in ("primary", "secondary"):
        page.locator(f"button.{side}-toggle:visible").click()
        try:
            page.locator(f"#pst-{side}-sidebar-modal nav a:visible").first.wait_for(timeout=3000)
        except PlaywrightTimeout:
            faults.append(f"the {side} menu does not open")
        page.keyboard.press("Escape")
    if (boxes := page.locator(".search-button-field").count()) != 1:
        faults.append(f"{boxes} search boxes")
    return faults


def browse(html):
    """Open every page at phone width. Returns each one's prose, and a list of faults."""
    faults, pages = [], {}
    paths = [path for path in html.rglob("*.html") if path.parent.name in FOLDERS]
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or pytest.skip("needs `chromium` on the path")
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.route(re.compile("^https?:"), lambda r: (faults.append(r.request.url), r.abort()))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        for path in paths:
            page.goto(path.as_uri())
            page.evaluate("() => window.MathJax?.startup?.promise")
            pages[path] = page.evaluate(FACTS)
        page.goto(next(path for path in paths if "notebooks" in path.parts).as_uri())
        faults += menu_faults(page)
    for path, facts in pages.items():
        faults += [
            f"{path.name}: {k}" for k in ("badImages", "badMaths", "overflow") if facts[k] > 0
        ]
        faults += [f"{path.name}: {text}" for text in re.findall(DEBRIS, facts["text"])]
        for link in (urlsplit(link) for link in facts["links"] if link.startswith("file:")):
            target, anchor = Path(unquote(link.path)), unquote(link.fragment)
            if not target.exists() or (anchor and anchor not in pages[target]["ids"]):
                faults.append(f"{path.name}: broken link to {target.name}#{anchor}")
    return {path.stem: facts["text"] for path, facts in pages.items()}, sorted(set(faults))


def resting_verdicts():
    """The id, recipe and verdict of each claim that a passage of prose rests on."""
    for path in [*ROOT.glob("notebooks/*/*.py"), *ROOT.glob("book/*.md")]:
        for listed in RESTS_ON.findall(path.read_text("utf-8").replace("\n# ", " ")):
            for entry in filter(str.strip, listed.split(";")):
                yield re.fullmatch(r"(\S+)(?: \((\w+)\))?: (.+)", " ".join(entry.split())).groups()


def check_claims(path):
    claims = pd.read_csv(path, keep_default_na=False)
    assert list(claims) == COLUMNS.split()
    assert set(claims.id) == set(all_claims())
    assert not claims.duplicated(["id", "recipe"]).any()
    assert (claims != "").all(axis=None)
    resting = list(resting_verdicts())
    assert len(resting) > 20
    for key, recipe, verdict in resting:
        rows = claims[(claims.id == key) & ((claims.recipe == recipe) | (recipe is None))]
        assert set(rows.verdict) == {verdict}, f"rewrite the prose that rests on {key}"


@pytest.mark.data("storrs62", "cichy92", "kriegeskorte92", "cowley_v4", "meshes", "backgrounds")
@pytest.mark.weights
def test_the_full_book_is_sound_in_a_browser(tmp_path):
    assert "Nothing to compute" in run(BIN / "rsa-book", "build", cwd=tmp_path)
    out = tmp_path / "_build"
    pages, faults = browse(out / "html")
    assert faults == []
    assert not any("could not be downloaded" in text for text in pages.values())
    assert not any("not this build" in text for text in pages.values())
    check_claims(out / "claims.csv")
    for page in ("index", "differences"):
        cited = re.findall(r"<!-- (\w+-\S+) -->", (ROOT / f"book/{page}.md").read_text("utf-8"))
        assert all(all_claims()[key].claim in pages[page] for key in cited)
    for kind in ("png", "pdf"):
        assert (out / f"figures/storrs/training/figure_3.{kind}").exists()
    bars = pd.read_csv(out / "tables/storrs/whole_networks/figure_6.csv").query("panel == 'a'")
    stored = RSAExperiment(load_study()).scores["adapted"].whole.mean("bootstrap").to_series()
    bars = bars.set_index(list(stored.index.names)).score
    assert bars.to_numpy() == pytest.approx(stored[bars.index].to_numpy())


def test_a_wheel_builds_the_book_with_no_data_and_no_network(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    run(*pip, "wheel", "--no-deps", ROOT, cwd=tmp_path)
    run(*pip, "install", "--no-deps", "--target", "site", *tmp_path.glob("*.whl"), cwd=tmp_path)
    (empty := tmp_path / "empty").mkdir()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = os.environ | {
            "PYTHONPATH": str(tmp_path / "site"),
            "https_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "no_proxy": "",
        }
        environment |= dict.fromkeys(["RSA_UTILS_DATA", "RSA_UTILS_CACHE", "HF_HOME"], str(empty))
        where = "from rsa_utils.paths import RESULTS; print(RESULTS)"
        assert str(tmp_path) in run(sys.executable, "-c", where, cwd=empty, env=environment)
        run(BIN / "rsa-book", "build", "--out", "out", cwd=empty, env=environment)
    page = (empty / "out/html/notebooks/storrs/alexnet.html").read_text("utf-8")
    assert "could not be downloaded" in page
    assert "<strong>Answer.</strong>" in page
    check_claims(empty / "out/claims.csv")


def test_the_example_study_builds(tmp_path):
    run(BIN / "rsa-book", "example", "my study", cwd=tmp_path)
    models, name = tmp_path / "my study/models", "<b>$x_1$"
    (models / "same_shape.csv").rename(models / f"{name}.csv")
    setting = f"rsa.models=models/{name}.csv,models/features.npz"
    labels = pd.read_csv(tmp_path / "my study/simulated_recordings/labels.csv", index_col="image")
    labels[["hue", "size"]][::-1].to_csv(models / "mine.csv")
    settings = ["--set", setting, "--set", "features=models/mine.csv"]
    run(BIN / "rsa-book", "build", "my study/study.yml", *settings, cwd=tmp_path)
    pages, faults = browse(tmp_path / "_build/html")
    assert faults == []
    assert name in pages["rsa"]
    assert {"brain", "rsa", "encoding"} <= pages.keys()
    assert all(f"numpy {version('numpy')}" in pages[page] for page in ("rsa", "encoding"))
    assert (tmp_path / "_build/tables/report/rsa/weights_1.csv").exists()
    assert name in set(pd.read_csv(tmp_path / "_build/comparisons.csv")["first"])
    (predictions,) = tmp_path.glob("_build/encoding/*/predictions.csv")
    assert set(pd.read_csv(predictions).model) > {"Pixels", "mine"}
    assert not {"alexnet", "scorecard", "training", "it_sites"} & pages.keys()


@pytest.mark.data("kriegeskorte92", "cichy92")
def test_a_matlab_file_and_a_folder_of_images_give_four_subjects(tmp_path):
    run(BIN / "rsa-book", "example", ".", cwd=tmp_path)
    brain, images = fetch("kriegeskorte92/92_brainRDMs.mat"), fetch_all("cichy92/images")[0].parent
    settings = ["--set", f"data={brain}", "--set", f"stimuli={images}", "--set", "bootstraps=50"]
    only = ["--only", "brain", "--only", "rsa"]
    command = [BIN / "rsa-book", "build", "study.yml", *settings, *only]
    assert "'image_01.jpg', 'image_02.jpg'" in run(*command, cwd=tmp_path).partition("To comp")[0]
    mine = [tmp_path / "_build" / name for name in ("notebooks/a.ipynb", "html/CNAME")]
    for path in mine:
        path.write_text("mine")
    run(*command, cwd=tmp_path)
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    pages, faults = browse(tmp_path / "_build/html")
    assert faults == []
    assert "4 subjects and 92 stimuli" in pages["brain"]


@pytest.mark.data("storrs62")
def test_a_notebook_runs_alone_with_bare_papermill(tmp_path):
    command = [BIN / "papermill", ROOT / "notebooks/storrs/alexnet.ipynb", "out.ipynb"]
    run(
        *command, "-p", "study", "quick", "-p", "seed", "3", "-p", "bootstraps", "200", cwd=tmp_path
    )
    assert "200 resamples" in nbformat.writes(nbformat.read(tmp_path / "out.ipynb", 4))
    misspelt = subprocess.run([*command, "-p", "sed", "3"], cwd=tmp_path, capture_output=True)
    assert misspelt.returncode != 0
    assert b"Did you mean 'seed'?" in misspelt.stderr
