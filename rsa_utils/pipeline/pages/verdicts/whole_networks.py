"""Claims about whole networks: Figures 6 and 7a."""

from functools import partial

import pandas as pd

from rsa_utils.pipeline.pages.claims import INCONCLUSIVE, Claim, Outcome, all_of
from rsa_utils.pipeline.pages.verdicts.common import judged
from rsa_utils.pipeline.text import p_text
from rsa_utils.rsa.scores import ScoreSet
from rsa_utils.stats import whole_networks as tests
from rsa_utils.stats.bootstrap import ALPHA, p_greater

_EFFECT = "The effect is in the published direction, with p < 0.05 in the paper's ANOVA."
_NO_EFFECT = "p ≥ 0.05 in the paper's ANOVA. With few networks, that is weak evidence."
_PUBLISHED_GAINS = {
    "training": ("Training raises the explained variance", "by 57.5%"),
    "fitting an untrained network": ("Fitting raises it for untrained networks", "by 73.4%"),
    "fitting a trained network": ("Fitting raises it for trained networks", "by 124%"),
}


def fitting_claims(scores: ScoreSet) -> list[Claim]:
    """Figure 6, and the tests that go with it."""
    claim, effect = partial(judged, scores, "6b"), _effects(scores, "fitted")
    return [
        claim("Training improves whole networks", "F = 33.82, p < 0.0001", _EFFECT, effect[0]),
        claim("Fitting improves whole networks", "F = 43.69, p < 0.0001", _EFFECT, effect[1]),
        claim("Fitting helps trained networks more", "F = 6.51, p = 0.016", _EFFECT, effect[2]),
        *_gain_claims(scores),
        *_sameness_claims(scores),
    ]


def reduction_claims(scores: ScoreSet) -> list[Claim]:
    """Figure 7a."""
    claim, effect = partial(judged, scores, "7a"), _effects(scores, "pca", interaction=False)
    paired = tests.reduction_tests(scores)

    def t_test(training: str) -> tuple[str, bool] | None:
        if paired is None:
            return None
        row = paired.loc[training]
        gain = "" if pd.isna(row.gain) else f"; {row.gain:+.0%}"
        return f"t({row.df:.0f}) = {row.t:.2f}, {p_text(row.p)}{gain}", row.t > 0 and row.p < ALPHA

    rule = "The paired t-test over networks is positive, with p < 0.05 (two-tailed)."
    return [
        claim("Reduction alone improves networks", "F = 6.39, p = 0.0166", _EFFECT, effect[1]),
        claim("Training helps with or without it", "F = 15.14, p = 0.0005", _EFFECT, effect[0]),
        claim("Reduction and training do not interact", "F = 1.09, ns", _NO_EFFECT, effect[2]),
        claim(
            "Reduction improves trained networks",
            "t(8) = 6.87, p = 0.0001; +25.5%",
            rule,
            t_test("trained"),
        ),
        claim(
            "Reduction improves untrained networks",
            "t(8) = 4.84, p = 0.0013",
            rule,
            t_test("untrained"),
        ),
    ]


def _effects(
    scores: ScoreSet, variant: str, interaction: bool = True
) -> list[tuple[str, bool] | None]:
    """The outcomes for training, the variant, and the presence or absence of their interaction."""
    anova = tests.training_anova(scores, variant)
    if anova is None:
        return [None] * 3
    cells = scores.whole.sel(model=list(scores.twins), variant=["raw", variant])
    (a, b), (c, d) = cells.mean(["bootstrap", "model"]).values
    sizes = (c + d - a - b) / 2, (b + d - a - c) / 2, (d - c) - (b - a)
    outcomes: list[tuple[str, bool] | None] = []
    for (name, row), size in zip(anova.iterrows(), sizes, strict=True):
        text = f"effect {size:+.3f}; F(1, {row.df2:.0f}) = {row.F:.2f}, {p_text(row.p)}"
        present = interaction or name != "interaction"
        outcomes.append((text, size > 0 and row.p < ALPHA if present else row.p >= ALPHA))
    return outcomes


def _gain_claims(scores: ScoreSet) -> list[Claim]:
    claim, gains = partial(judged, scores, "6"), tests.explained_gains(scores)
    if gains is None:
        return []
    share = gains.after["fitting a trained network"]
    claims = [
        claim(
            "The share of explainable variance that trained, fitted networks explain",
            "48%",
            "This is a size, which other subjects and images cannot confirm or refute.",
            ("not given: the ceiling may be zero" if pd.isna(share) else f"{share:.0%}", None),
        )
    ]
    for step, (text, published) in _PUBLISHED_GAINS.items():
        row = gains.loc[step]
        gain = "" if pd.isna(row.gain) else f" ({row.gain:+.0%})"
        found = (
            f"from {row.before:.1%} to {row.after:.1%}{gain}, {p_text(row.p, len(scores.lower))}"
        )
        rule = "The mean score over networks rises, with bootstrap p < 0.05 (one-tailed)."
        claims.append(claim(text, published, rule, (found, row.p < ALPHA)))
    return claims


def _sameness_claims(scores: ScoreSet) -> list[Claim]:
    claim, fitted = partial(judged, scores, "6a"), tests.trained(scores, "fitted")
    reached = int((p_greater(scores.lower, fitted) >= ALPHA).sum())
    spread = tests.spread_test(scores)
    after, before = (tests.equivalence_tests(scores, variant) for variant in ("fitted", "raw"))
    return [
        claim(
            "Some fitted networks cannot be told from the noise ceiling",
            "3 of 9 networks",
            "At least one trained, fitted network is not significantly below the lower ceiling.",
            (f"{reached} of {fitted.sizes['model']} networks", reached > 0),
        ),
        claim(
            "Fitting shrinks the differences among networks",
            "d = 1.49, p = 0.001",
            f"The permutation test has p < 0.05. It needs {tests.MIN_FOR_SPREAD} networks.",
            spread and (f"d = {spread[0]:.2f}, {p_text(spread[1])}", spread[1] < ALPHA),
        ),
        claim(
            "Trained and fitted networks are equivalent",
            "all 36 pairs",
            "Every pair passes the Bonferroni-corrected equivalence test. If some are undecided "
            "and none lies outside the margin, it is inconclusive.",
            None
            if after is None
            else (f"{after.equivalent.sum()} of {len(after)} pairs", _alike(after)),
        ),
        claim(
            "Some trained but unfitted networks differ by more than the margin",
            "8 of 36 pairs significantly outside it",
            "At least one pair lies significantly outside the margin (Bonferroni-corrected). If "
            "none does and some are undecided, it is inconclusive.",
            None if before is None else (_outside(before), _unlike(before)),
        ),
    ]


def _alike(pairs: pd.DataFrame) -> Outcome:
    return all_of(
        pairs.verdict.map({"equivalent": True, "differ": False, INCONCLUSIVE: INCONCLUSIVE})
    )


def _unlike(pairs: pd.DataFrame) -> Outcome:
    return INCONCLUSIVE if (alike := _alike(pairs)) == INCONCLUSIVE else not alike


def _outside(pairs: pd.DataFrame) -> str:
    undecided = (~pairs.equivalent & ~pairs.outside).sum()
    return f"{pairs.outside.sum()} of {len(pairs)} pairs outside, and {undecided} undecided"
