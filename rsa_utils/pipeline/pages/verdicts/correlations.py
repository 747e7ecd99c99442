"""Claims about correlations across networks: Figures 5, 7b and 8."""

import pandas as pd

from rsa_utils.models.catalogue import CATALOGUE, NetworkSpec
from rsa_utils.models.published import published_values
from rsa_utils.pipeline.pages.claims import INCONCLUSIVE, Claim, Outcome
from rsa_utils.pipeline.pages.verdicts.common import judged
from rsa_utils.pipeline.text import p_text
from rsa_utils.rsa.scores import ScoreSet
from rsa_utils.stats.bootstrap import ALPHA
from rsa_utils.stats.whole_networks import MIN_FOR_CORRELATION, Relation, depth_correlation, relate

_NO_RELATION = (
    "It differs if Pearson's correlation is significant. So few networks cannot show that there "
    f"is no relation, so it is otherwise inconclusive. It needs {MIN_FOR_CORRELATION} networks."
)
# The paper's skipped correlations with each metric, for raw and for fitted networks.
_METRICS = {
    "ImageNet top-5 accuracy (%)": ("8a", "ImageNet accuracy", -0.38, 0.32),
    "Brain-Score: macaque IT": ("8b", "the match to macaque IT", -0.47, 0.19),
    "Brain-Score: behaviour": ("8c", "the match to human behaviour", -0.52, 0.57),
}


def published_metrics() -> pd.DataFrame:
    """Figure 8's published values, by the networks' names in a study."""
    table = published_values().rename(index={key: NetworkSpec(name=key).title for key in CATALOGUE})
    values = (100 - table.top5_error_percent, table.brain_score_it, table.brain_score_behaviour)
    return pd.DataFrame(dict(zip(_METRICS, values, strict=True)))


def depth_claims(scores: ScoreSet) -> list[Claim]:
    """Figure 5."""
    claims = []
    for variant, published in (("fitted", "r = 0.20, p = 0.61"), ("raw", "r = -0.07, p = 0.86")):
        found = depth_correlation(scores, variant)
        holds: Outcome = False if found and found[1] < ALPHA else INCONCLUSIVE
        outcome = found and (f"r = {found[0]:.2f}, {p_text(found[1])}", holds)
        text = f"Depth does not predict the score of {variant} networks"
        claims.append(judged(scores, "5", text, published, _NO_RELATION, outcome))
    return claims


def twin_claims(scores: ScoreSet) -> list[Claim]:
    """Figure 7b."""
    raw = relate(scores, "raw")
    return [
        judged(
            scores,
            "7b",
            "Raw networks that score well untrained also do when trained",
            "r = 0.49 [0.16, 0.96]",
            "The 95% interval of Pearson's r lies above zero. Across zero, it is inconclusive.",
            _positive(raw),
        ),
        judged(
            scores,
            "7b",
            "After fitting, the untrained score does not predict the trained one",
            "r = 0.07, ns",
            _NO_RELATION,
            _unrelated(relate(scores, "fitted")),
        ),
    ]


def metric_claims(scores: ScoreSet) -> list[Claim]:
    """Figure 8."""
    metrics = published_metrics()
    return [
        judged(
            scores,
            figure,
            f"The score of {variant} networks is unrelated to {what}",
            f"r = {r:.2f}, ns",
            _NO_RELATION,
            _unrelated(relate(scores, variant, metrics[column])),
        )
        for column, (figure, what, *published) in _METRICS.items()
        for variant, r in zip(("raw", "fitted"), published, strict=True)
    ]


def _positive(relation: Relation) -> tuple[str, Outcome] | None:
    if not relation.correlation:
        return None
    _, low, high = relation.correlation
    return str(relation), INCONCLUSIVE if low <= 0 <= high else bool(low > 0)


def _unrelated(relation: Relation) -> tuple[str, Outcome] | None:
    found = _positive(relation)
    return found and (found[0], INCONCLUSIVE if found[1] == INCONCLUSIVE else False)
