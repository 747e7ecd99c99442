"""Collect the claims that the notebooks judged, as a table and as the book's scorecard."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import get_args

import nbformat
import pandas as pd

from rsa_utils.pipeline.claims import Claim, Verdict
from rsa_utils.pipeline.text import fill_markdown

_ENTRY = """\
:::{{div}} claim {style}
**{claim}** ([Figure {figure}](../{page}.ipynb))

{results}

*Rule:* {rule} *Data:* {data}
:::
"""
_RESULT = "- **{verdict}** ({recipe}). Published: {published}. Recomputed: {recomputed}."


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


def count_verdicts(claims: pd.DataFrame) -> str:
    """A Markdown table of how many claims got each verdict, by paper."""
    verdicts = get_args(Verdict)
    lines = [f"| Paper | {' | '.join(verdicts)} |", "|---|--:|--:|--:|"]
    for paper, rows in claims.groupby("paper", sort=False):
        counts = (str((rows.verdict == verdict).sum()) for verdict in verdicts)
        lines.append(f"| {paper} | {' | '.join(counts)} |")
    return "\n".join(lines) if len(claims) else ""


def list_claims(claims: pd.DataFrame) -> str:
    """The scorecard's Markdown. A claim that was judged under two recipes is one entry."""
    blocks = []
    for paper, of_paper in claims.groupby("paper", sort=False):
        blocks.append(f"## {paper}\n")
        for _, rows in of_paper.groupby(["figure", "claim", "data"], sort=False):
            records = rows.to_dict("records")
            style = records[0]["verdict"].split()[0] if rows.verdict.nunique() == 1 else "mixed"
            results = "\n".join(fill_markdown(_RESULT, **record) for record in records)
            entry = _ENTRY.replace("{page}", records[0]["page"]).replace("{style}", style)
            head, tail = entry.split("{results}")
            blocks.append(
                fill_markdown(head, **records[0]) + results + fill_markdown(tail, **records[0])
            )
    return "\n".join(blocks)
