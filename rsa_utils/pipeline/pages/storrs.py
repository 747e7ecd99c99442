"""What the chapters on the Storrs results have in common."""

from collections.abc import Callable, Sequence

from rsa_utils.pipeline.pages.chapter import Chapter
from rsa_utils.pipeline.pages.claims import Claim
from rsa_utils.rsa.scores import ScoreSet
from rsa_utils.stats.bootstrap import has_signal


def introduce(chapter: Chapter, scores: ScoreSet) -> None:
    """Say which data, sizes and recipe a page rests on, and whether the data hold any signal."""
    lower, upper = scores.ceiling.mean("bootstrap").values
    chapter.say(
        "**This page rests on:** {data}; the {recipe} [recipe](procedure.ipynb). Models: {models}. "
        "The noise ceiling is {lower:.3f} to {upper:.3f}.",
        data=scores.data,
        recipe=scores.recipe,
        models=list(scores.models),
        lower=lower,
        upper=upper,
    )
    if not has_signal(scores.ceiling):
        chapter.say(
            "**These data hold no reliable signal:** the lower ceiling is not clearly above zero. "
            "Reaching it means nothing, and no percentage of it is given."
        )


def judge_recipes(
    chapter: Chapter, recipes: Sequence[ScoreSet], *rules: Callable[[ScoreSet], list[Claim]]
) -> None:
    """Show each claim's verdict under every recipe, one under the other."""
    by_recipe = [[claim for rule in rules for claim in rule(scores)] for scores in recipes]
    chapter.claims(claim for same in zip(*by_recipe, strict=True) for claim in same)
