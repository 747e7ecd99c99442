"""What the rules share."""

from rsa_utils.pipeline.pages.claims import STORRS, Claim, Outcome, judge
from rsa_utils.rsa.scores import ScoreSet


def judged(
    scores: ScoreSet,
    figure: str,
    claim: str,
    published: str,
    rule: str,
    outcome: tuple[str, Outcome] | None,
) -> Claim:
    """A claim with its `outcome`: the recomputed value, and whether the rule holds.

    None stands for a study with too few networks to apply the rule.
    """
    recomputed, holds = outcome or ("too few networks in this study", None)
    verdict = judge(holds)
    return Claim(
        STORRS, figure, claim, published, recomputed, scores.data, scores.recipe, verdict, rule
    )
