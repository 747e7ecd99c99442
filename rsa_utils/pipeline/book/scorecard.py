"""Collect the claims that the notebooks judged, as a table and as the book's scorecard."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import get_args

import nbformat
import pandas as pd

from rsa_utils.pipeline.pages.claims import STORRS, Claim, Verdict, claim_card


def collect_claims(folder: Path, notebooks: Sequence[str]) -> pd.DataFrame:
    """Every claim in the executed notebooks under `folder`, with the page that it is on."""
    rows = [
        claim | {"page": page}
        for page in notebooks
        for cell in nbformat.read(folder / f"{page}.ipynb", 4).cells
        for output in cell.get("outputs", [])
        for claim in output.get("metadata", {}).get("claims", [])
    ]
    return pd.DataFrame(rows, columns=[*(field.name for field in fields(Claim)), "page"])


def page_inserts(claims: pd.DataFrame) -> dict[str, str]:
    """Markdown for the prose pages in `book/`, by the name in the comment that it replaces.

    `verdicts` is the table of counts, `claims` the scorecard, and a claim's own text its entry.
    """
    inserts, scorecard = {"verdicts": _count_verdicts(claims)}, []
    for paper, of_paper in claims.groupby("paper", sort=False):
        scorecard.append(f"## {paper}\n")
        for (page, text), rows in of_paper.groupby(["page", "claim"], sort=False):
            judged = [Claim(**row) for row in rows.drop(columns="page").to_dict("records")]
            inserts[text] = claim_card(judged, f"../{page}.html")
            scorecard.append(claim_card(judged, f"../{page}.html", with_rule=True) + "\n")
    return inserts | {"claims": "\n".join(scorecard)}


def _count_verdicts(claims: pd.DataFrame) -> str:
    verdicts = get_args(Verdict.__value__)
    lines = [
        "| Paper | Replicates | Differs | Inconclusive | Not testable |",
        "|---|--:|--:|--:|--:|",
    ]
    recipes = claims.recipe.map(", {} recipe".format).where(claims.paper == STORRS, "")
    for (paper, recipe), rows in claims.groupby(["paper", recipes], sort=False):
        counts = (str((rows.verdict == verdict).sum()) for verdict in verdicts)
        lines.append(f"| {paper}{recipe} | {' | '.join(counts)} |")
    return "\n".join(lines) if len(claims) else ""
