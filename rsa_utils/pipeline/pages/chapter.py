"""A notebook's view of its study: parameters in, results and claims out."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

import xarray as xr
from IPython import get_ipython
from IPython.display import HTML, display

from rsa_utils.errors import InputError, suggest
from rsa_utils.pipeline.pages.claims import Claim, claim_card
from rsa_utils.pipeline.pages.page import Page
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.store import user_store
from rsa_utils.pipeline.study import Study, load_study
from rsa_utils.pipeline.watch import watch

PAPERMILL_HEADING = "# Parameters\n"


@dataclass(frozen=True)
class Chapter(Page):
    """A page that rests on a study."""

    study: Study

    def results(self, stages: Sequence[Stage]) -> list[xr.Dataset]:
        """Each stage's result, read from the store or else computed now."""
        store = user_store(self.study.shipped_results)
        return Runner(store, inputs=watch(self.study)).results(stages)

    def claims(self, claims: Iterable[Claim]) -> None:
        """Show claims and hand them to the scorecard, if the study is about the papers."""
        claims = list(claims)
        if not (claims and self.study.papers):
            return
        self.say("The paper's claims, by the [scorecard](../../book/scorecard.md)'s rules:")
        cards = (claim_card(list(same)) for _, same in groupby(claims, attrgetter("claim")))
        display(HTML("".join(cards)), metadata={"claims": list(map(asdict, claims))})


def open_chapter(**settings: str) -> Chapter:
    """Load the study that the running notebook's parameters describe.

    Every notebook has the parameters `study`, `seed` and `overrides`. `settings` maps each of its
    other parameters to the study setting that it changes: `folds="rsa.folds"`.
    """
    shell = get_ipython()
    if shell is None:
        raise InputError("A chapter is a notebook. Run it in Jupyter, or with papermill.")
    return Chapter(study_from_parameters(shell.user_ns, shell.user_ns["In"], settings))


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
