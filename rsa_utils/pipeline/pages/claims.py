"""A paper's claim, set beside the recomputed result and judged by a stated rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Final, Literal

type Verdict = Literal["replicates", "differs", "inconclusive", "not testable on this data"]
type Outcome = bool | Literal["inconclusive"] | None

INCONCLUSIVE: Final = "inconclusive"
STORRS = "Storrs et al. 2020"
YAMINS = "Yamins et al. 2014"
NOT_TESTABLE: Verdict = "not testable on this data"
CSV_COLUMNS = ["paper", "figure", "claim", "published", "recomputed", "data", "recipe", "verdict"]


@dataclass(frozen=True)
class Claim:
    """One row of the scorecard.

    Attributes
    ----------
    figure : where the paper makes the claim, such as "3" or "6b".
    published, recomputed : the two values, as text.
    data : what the recomputed value rests on, naming any substitute.
    recipe : the variant of the method.
    rule : what counts as replicating or, for a claim that cannot be tested, why not.
    """

    paper: str
    figure: str
    claim: str
    published: str
    recomputed: str
    data: str
    recipe: str
    verdict: Verdict
    rule: str


def judge(holds: Outcome) -> Verdict:
    """The verdict for a rule's outcome. None means that the rule could not be applied."""
    if holds is None:
        return NOT_TESTABLE
    if holds == INCONCLUSIVE:
        return INCONCLUSIVE
    return "replicates" if holds else "differs"


def all_of(outcomes: Iterable[Outcome]) -> Outcome:
    """The outcome of a claim that needs each of these. One that fails settles it.

    >>> all_of([True, INCONCLUSIVE]), all_of([INCONCLUSIVE, False]), all_of([])
    ('inconclusive', False, None)
    """
    found = set(outcomes) or {None}
    order: tuple[Outcome, ...] = (None, False, INCONCLUSIVE, True)
    return next(outcome for outcome in order if outcome in found)


def claim_card(judged: Sequence[Claim], link: str = "", with_rule: bool = False) -> str:
    """One claim as HTML, with a line for each recipe or data set that it was judged on.

    A claim that cannot be tested always shows its rule, which gives the reason.
    """
    first = judged[0]
    style = first.verdict.split()[0] if len({each.verdict for each in judged}) == 1 else "mixed"
    place = escape(f"Figure {first.figure}" if first.figure[:1].isdigit() else first.figure)
    place = f'<a href="{link}">{place}</a>' if link else place
    outcomes = "".join(
        f"<li><b>{each.verdict}</b> ({escape(each.recipe)}): {escape(each.recomputed)}</li>"
        for each in judged
    )
    card = f"<p><b>{escape(first.claim)}</b> ({place}). Published: {escape(first.published)}.</p>"
    card += f"<ul>{outcomes}</ul>"
    if with_rule or first.verdict == NOT_TESTABLE:
        data = escape(" / ".join(dict.fromkeys(each.data for each in judged)))
        card += f"<p><i>Rule:</i> {escape(first.rule.rstrip('.'))}. <i>Data:</i> {data}.</p>"
    # A blank line would end the HTML inside a Markdown page.
    return (
        f'<div class="claim {style} tex2jax_ignore mathjax_ignore">{" ".join(card.split())}</div>'
    )
