"""A paper's claim, set beside the recomputed result and judged by a stated rule."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["replicates", "differs", "not testable on this data"]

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


def judge(holds: bool | None) -> Verdict:
    """The verdict for a rule's outcome. None means that the rule could not be applied."""
    if holds is None:
        return NOT_TESTABLE
    return "replicates" if holds else "differs"
