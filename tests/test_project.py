"""The repository's parts agree with each other."""

import re
import subprocess
import sys
from pathlib import Path

import jupytext
import pytest

import rsa_utils
from rsa_utils.book.contents import choose_contents
from rsa_utils.experiments.study import load_study

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted(ROOT.glob("notebooks/*/*.py"))
CHAPTERS = [path for path in SCRIPTS if path.parent.name in ("storrs", "yamins")]
# What each subpackage may import, besides itself and the modules at the package's top.
MAY_IMPORT = {
    "data": set(),
    "models": {"data"},
    "rsa": set(),
    "encoding": {"rsa"},
    "stats": {"rsa", "encoding"},
    "plots": {"data", "models", "rsa", "encoding", "stats"},
    "pipeline": {"data"},
    "experiments": {"data", "models", "rsa", "encoding", "stats", "pipeline"},
}


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_pair_agrees_and_has_no_outputs(script):
    source, notebook = (jupytext.read(script.with_suffix(suffix)) for suffix in (".py", ".ipynb"))

    def cells(of):
        return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in of.cells]

    assert cells(notebook) == cells(source), "run `make sync`"
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert notebook.metadata.kernelspec.name == "python3"


def test_every_notebook_and_manual_page_is_in_the_table_of_contents():
    pages = [*SCRIPTS, *ROOT.glob("docs/*.md")]
    contents = choose_contents(load_study())
    assert all(page.startswith("notebooks/report/") for page in contents.omitted)
    listed = contents.pages + contents.omitted
    assert {path.relative_to(ROOT).with_suffix("").as_posix() for path in pages} <= set(listed)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_follow_the_data(package):
    source = "".join(path.read_text("utf-8") for path in ROOT.glob(f"rsa_utils/{package}/**/*.py"))
    imported = set(re.findall(r"^\s*from rsa_utils\.(\w+)", source, re.MULTILINE))
    assert imported & {*MAY_IMPORT, "book", "cli"} <= MAY_IMPORT[package] | {package}


@pytest.mark.parametrize(("one", "other"), [("encoding", "search"), ("search", "encoding")])
def test_the_two_yamins_experiments_do_not_import_each_other(one, other):
    paths = list(ROOT.glob(f"rsa_utils/experiments/{one}/*.py"))
    assert paths
    assert not any(f"experiments.{other}." in path.read_text("utf-8") for path in paths)


@pytest.mark.parametrize("script", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_an_answer_and_only_public_names_and_asserts_nothing(script):
    source = script.read_text("utf-8")
    modules = set(re.findall(r"^from (rsa_utils\S*)", source, re.MULTILINE))
    assert modules <= {"rsa_utils", "rsa_utils.plots", "rsa_utils.book"}
    assert "\nanswer(" in source
    assert not re.search(r"^\s*(assert |np\.testing)", source, re.MULTILINE)


def test_planning_a_book_does_not_load_torch():
    plan = "rsa_utils.build_book(dry_run=True); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"import sys, rsa_utils; {plan}"], check=True)


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r":: rsa_utils\.(\w+)", (ROOT / "docs/api.md").read_text("utf-8"))
    assert sorted(listed) == sorted(rsa_utils.__all__)
    assert all(getattr(rsa_utils, name).__doc__ for name in listed)
