"""A running notebook: its parameters, its answer, and its cells that need a download."""

import ast
from collections.abc import Mapping, Sequence
from string.templatelib import Template
from typing import Any

from IPython import get_ipython
from IPython.display import Markdown, display, update_display

from rsa_utils.book.contents import Needs, open_experiment, unmet
from rsa_utils.book.page import say
from rsa_utils.errors import DataUnavailable, InputError, suggest
from rsa_utils.experiments.study import Study, load_study
from rsa_utils.text import fill_markdown, join_words

PAPERMILL_HEADING = "# Parameters\n"
ANSWER = "answer"


def open_chapter(
    section: str | None = None,
    *,
    needs: Needs | None = None,
    reads: Sequence[str] = (),
    **settings: str,
) -> Any:
    """The experiment "rsa", "encoding" or "search" of the study that the parameters describe.

    A build reads this call without running it, so its arguments must be literals.

    Parameters
    ----------
    needs : the settings that a study must have, each with the least number of entries.
    reads : the parts of the experiment whose stored results the page uses.
    settings : for each parameter but `study`, `seed` and `overrides`, the setting that it changes.
    """
    shell = get_ipython()
    if shell is None:
        raise InputError("A chapter is a notebook. Run it in Jupyter, or with papermill.")
    study = study_from_parameters(shell.user_ns, shell.user_ns["In"], settings)
    if missing := unmet(needs or {}, study):
        raise InputError(f"This chapter needs a study with {join_words(missing)}.")
    shell.register_magic_function(_Downloads(shell.user_ns).run, "cell", "needs_download")
    display({"text/markdown": ""}, raw=True, display_id=ANSWER)
    return open_experiment(section, study)


def answer(text: Template) -> None:
    """Put the chapter's answer at its top, once the cells below have worked it out."""
    update_display(Markdown(f"**Answer.** {fill_markdown(text)}"), display_id=ANSWER)


def study_from_parameters(
    values: Mapping[str, Any], cells: Sequence[str], settings: Mapping[str, str]
) -> Study:
    """The study for a notebook whose variables are `values`, after it has run `cells`."""
    settings = {"seed": "seed", **settings}
    known = {"study", "overrides", *settings}
    injected = "\n".join(cell for cell in cells if cell.startswith(PAPERMILL_HEADING))
    for node in ast.walk(ast.parse(injected)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id not in known:
            hint = suggest(node.id, known)
            raise InputError(f"This notebook has no parameter {node.id!r}. {hint}")
    if not isinstance(values["overrides"], Mapping):
        raise InputError("`overrides` is a mapping. With papermill: -y 'overrides: {folds: 20}'")
    chosen = {path: values[name] for name, path in settings.items() if values[name] is not None}
    return load_study(values["study"], {**values["overrides"], **chosen})


class _Downloads:
    """`%%needs_download`: a notice in place of a cell whose data cannot be had."""

    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables
        self.unset: set[str] = set()  # what the skipped cells would have defined

    def run(self, _line: str, source: str) -> Any:
        cell = ast.parse(source)
        names = {node.id for node in ast.walk(cell) if isinstance(node, ast.Name)}
        names |= {node.name for node in cell.body if isinstance(node, ast.FunctionDef)}
        value = ast.parse("None", mode="eval")
        if isinstance(last := cell.body[-1], ast.Expr):  # shown, as in any cell
            value.body, cell.body = last.value, cell.body[:-1]
        try:
            exec(compile(cell, "<cell>", "exec"), self.variables)
            return eval(compile(value, "<cell>", "eval"), self.variables)
        except (DataUnavailable, NameError) as error:
            if isinstance(error, NameError) and error.name not in self.unset:
                raise
        self.unset |= names - self.variables.keys()
        say(t"*Not run: it needs data that could not be downloaded. `rsa-book fetch` gets them.*")
        return None
