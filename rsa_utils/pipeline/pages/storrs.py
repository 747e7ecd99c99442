"""What the chapters on the Storrs results have in common."""

from collections.abc import Callable, Sequence

from rsa_utils.pipeline.pages.chapter import Chapter
from rsa_utils.pipeline.pages.claims import Claim
from rsa_utils.rsa.comparison import TITLES
from rsa_utils.rsa.scores import ScoreSet, measure_of
from rsa_utils.stats.bootstrap import has_signal


def introduce(chapter: Chapter, scores: ScoreSet) -> None:
    """Say which data, sizes and recipe a page rests on, and whether the data hold any signal."""
    lower, upper = scores.first.get("ceiling_estimate", scores.ceiling.mean("bootstrap")).values
    chapter.say(
        "**This page rests on:** {data}; the {recipe} [recipe](procedure.ipynb). Models: {models}. "
        "Scores are by {measure}, and the noise ceiling is {lower:.3f} to {upper:.3f}.",
        measure=TITLES[measure_of(scores.first)],
        data=scores.data,
        recipe=scores.recipe,
        models=list(scores.models),
        lower=lower,
        upper=upper,
    )
    if not has_signal(scores.ceiling):
        chapter.say(
            "**The lower ceiling's 95% interval includes zero.** So reaching it shows nothing, and "
            "no percentage of it is given."
        )


def judge_recipes(
    chapter: Chapter, recipes: Sequence[ScoreSet], *rules: Callable[[ScoreSet], list[Claim]]
) -> None:
    """Show each claim's verdict under every recipe, one under the other."""
    by_recipe = [[claim for rule in rules for claim in rule(scores)] for scores in recipes]
    chapter.claims(claim for same in zip(*by_recipe, strict=True) for claim in same)
