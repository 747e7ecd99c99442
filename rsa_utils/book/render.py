"""Turn executed notebooks and prose pages into HTML, from a staged copy of the sources."""

import posixpath
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import nbformat
import yaml

from rsa_utils.book.contents import Contents
from rsa_utils.errors import RunError
from rsa_utils.experiments.study import load_study
from rsa_utils.paths import BOOK_ROOT

ABOUT_FULL = "*The next passage is about the stored results of the `full` study, not this build.*"
# Before prose that interprets stored results: `<!-- rests on ID: VERDICT; ID (RECIPE): VERDICT -->`
RESTS_ON = re.compile(r"(?<!\\)<!-- rests on\b(.*?)-->", re.DOTALL)
_LINK = re.compile(r"(?<!\\)\[([^\[\]]*)\]\(([^()#\s]+)\.(?:md|ipynb)(?:#[^()\s]*)?\)")


def render_book(contents: Contents, folder: Path, inserts: Mapping[str, str]) -> None:
    """Write `folder/html` from the notebooks in `folder/notebooks`.

    `inserts` maps a name to the Markdown that replaces `<!-- name -->`.
    """
    source = folder / "source"
    note = "" if contents.study == load_study("full") else ABOUT_FULL
    for name in ("book", "docs"):
        ignore = shutil.ignore_patterns("*.md", "__pycache__")
        shutil.copytree(BOOK_ROOT / name, source / name, ignore=ignore)
    for page in contents.pages:
        fill = partial(_fill, page=page, omitted=contents.omitted, inserts=inserts, note=note)
        if page in contents.notebooks:
            _stage_notebook(folder / f"{page}.ipynb", source / f"{page}.ipynb", fill)
        else:
            text = (BOOK_ROOT / f"{page}.md").read_text("utf-8")
            (source / f"{page}.md").write_text(fill(text), "utf-8")
    _stage_settings(contents, source)
    command = ["-P", "-c", "from jupyter_book.cli.main import main; main()", "build", str(source)]
    options = ["--warningiserror", "--keep-going", "--quiet"]
    built = subprocess.run([sys.executable, *command, *options], capture_output=True, text=True)
    if built.returncode:
        raise RunError(f"Jupyter Book could not render the pages:\n{built.stderr}")
    (source / "_build" / "html").rename(folder / "html")


def _stage_settings(contents: Contents, source: Path) -> None:
    config = yaml.safe_load((BOOK_ROOT / "_config.yml").read_text("utf-8"))
    if contents.omitted:  # glossary terms and sections on pages that this book lacks
        config["sphinx"]["config"]["suppress_warnings"] += ["ref"]
    if not contents.study.papers:
        config["title"] = contents.toc["meta"]["own_title"]
    (source / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
    (source / "_toc.yml").write_text(yaml.safe_dump(contents.toc), "utf-8")


def _stage_notebook(executed: Path, staged: Path, fill: Callable[[str], str]) -> None:
    """Copy a notebook without what papermill added, which names folders on this machine."""
    notebook = nbformat.read(executed, 4)
    notebook.metadata.pop("papermill")
    notebook.metadata.pop("jupytext", None)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.tags]
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags}
        if "hide-cell" in cell.metadata.tags or "open_chapter(" in cell.source:
            what = "parameters" if "parameters" in cell.metadata.tags else "set-up"
            prompts = {f"code_prompt_{verb.lower()}": f"{verb} {what}" for verb in ("Show", "Hide")}
            cell.metadata.mystnb = prompts
            cell.metadata.tags.append("opening")  # for the style sheet
        cell.source = cell.source.removeprefix("%%needs_download\n")  # it would undo the colouring
        if cell.cell_type == "markdown":
            cell.source = fill(cell.source)
        if cell.cell_type == "code":  # warnings name files too
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for output in cell.get("outputs", []):
            if "text/markdown" in output.get("data", {}):
                output.data["text/markdown"] = fill(output.data["text/markdown"])
    staged.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, staged)


def _fill(
    markdown: str, page: str, omitted: list[str], inserts: Mapping[str, str], note: str
) -> str:
    """Fill in comments, and replace links to pages that this book lacks by their text."""

    def unlink(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), link[2]))
        return link[1] if target in omitted else link[0]

    markdown = RESTS_ON.sub(f"{note}\n\n", markdown)
    markdown = re.sub(r"(?<!\\)<!-- (.+?) -->", lambda match: inserts.get(match[1], ""), markdown)
    return _LINK.sub(unlink, markdown)
