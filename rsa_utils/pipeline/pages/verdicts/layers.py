"""Claims about single layers: Figures 3 and 4, and AlexNet on the paper's own subjects."""

from functools import partial

from rsa_utils.pipeline.pages.claims import Claim
from rsa_utils.pipeline.pages.verdicts.common import judged
from rsa_utils.pipeline.text import join_words, p_text
from rsa_utils.rsa.scores import ScoreSet
from rsa_utils.stats.bootstrap import ALPHA, p_greater, summarise
from rsa_utils.stats.layers import summarise_layers
from rsa_utils.stats.whole_networks import trained

PUBLISHED_SQUARED_CEILING = 0.16
VIRTUALLY_ALL = 0.8
MOBILENET = "MobileNet-v2"


def training_claims(scores: ScoreSet) -> list[Claim]:
    """Figure 3."""
    claim, table = partial(judged, scores, "3"), summarise_layers(scores.twins, "raw")

    def most(count: int) -> tuple[str, bool]:
        return f"{count} of {len(table)} networks", count > len(table) / 2

    mostly = None
    if MOBILENET in table.index and len(table) > 1:
        names = list(table.index[table.significantly_higher > table.layers / 2])
        mostly = f"most layers gain in {join_words(names)}", names == [MOBILENET]

    return [
        claim(
            "Training significantly improves some layers",
            "5 of 9 networks",
            "More than half of the networks have a layer that beats its untrained twin (p < 0.05).",
            most((table.significantly_higher > 0).sum()) if len(table) else None,
        ),
        claim(
            "Only in MobileNet does training improve most layers",
            "1 of 9 networks",
            "In MobileNet, and in no other network, more than half of the layers beat their "
            "untrained twin (p < 0.05).",
            mostly,
        ),
        claim(
            "Untrained layers score more alike than trained ones",
            "flat across layers when untrained",
            "In more than half of the networks, the untrained layers' scores have the smaller "
            "standard deviation.",
            most((table.baseline_spread < table.spread).sum()) if len(table) else None,
        ),
        *_raw_layer_claims(scores),
    ]


def reweighting_claims(scores: ScoreSet) -> list[Claim]:
    """Figure 4."""
    table = summarise_layers(scores.reweightable, "fitted")
    if table.empty:
        return []
    reached = (table.at_ceiling > 0).sum()
    return [
        _fitting_claim(scores),
        judged(
            scores,
            "4",
            "Some fitted layers cannot be told from the noise ceiling",
            "in 5 of 9 networks",
            "At least one network has a fitted layer that is not significantly below the lower "
            "ceiling.",
            (f"in {reached} of {len(table)} networks", reached > 0),
        ),
    ]


def gradient_claims(scores: ScoreSet) -> list[Claim]:
    """Figure 5, within networks."""
    rises = []
    for model in scores.networks.values():
        means = model.layers("fitted").mean("bootstrap").values
        early = model.depth < model.depth[-1] / 2
        rises += [means[~early].mean() > means[early].mean()] if early.any() else []
    return [
        judged(
            scores,
            "5",
            "Within each network, fitted layers improve with depth",
            "in all 9 networks",
            "In every network, the layers in the deeper half have the higher mean score.",
            (f"in {sum(rises)} of {len(rises)} networks", all(rises)) if rises else None,
        )
    ]


def alexnet_claims(scores: ScoreSet) -> list[Claim]:
    """What the paper says of AlexNet and of the ceiling, on its own data."""
    squared = summarise((scores.ceiling**2).mean("bound"))
    value = float((scores.ceiling.mean("bootstrap") ** 2).mean())
    p = float(p_greater(scores.lower, trained(scores, "fitted")).item())
    return [
        judged(
            scores,
            "6",
            "The explainable rank variance, the mean of the squared ceilings",
            f"{PUBLISHED_SQUARED_CEILING}",
            "The published value lies in the recomputed 95% bootstrap interval.",
            (
                f"{value:.3f} [{float(squared.low):.3f}, {float(squared.high):.3f}]",
                bool(squared.low <= PUBLISHED_SQUARED_CEILING <= squared.high),
            ),
        ),
        *_raw_layer_claims(scores),
        _fitting_claim(scores),
        judged(
            scores,
            "6a",
            "Fitted as a whole, AlexNet stays below the noise ceiling",
            "significantly below",
            "The lower ceiling is significantly above the fitted whole network (p < 0.05).",
            (p_text(p, len(scores.lower)), p < ALPHA),
        ),
    ]


def _raw_layer_claims(scores: ScoreSet) -> list[Claim]:
    table = summarise_layers(scores.models, "raw")
    late = ((table.depth >= 0.5) & (table.depth < 1)).sum()
    layers, below = table.layers.sum(), (table.layers - table.at_ceiling).sum()
    return [
        judged(
            scores,
            "3",
            "Trained layers peak late, and decline towards the output",
            "peak at 50 to 75% of the depth",
            "In more than half of the networks, the best layer is in the second half but not last.",
            (
                f"{late} of {len(table)} networks; median peak at {table.depth.median():.0%}"
                if len(table) > 1
                else f"peak at {table.depth.item():.0%}",
                late > len(table) / 2,
            ),
        ),
        judged(
            scores,
            "3",
            "No raw layer reaches the noise ceiling",
            "all layers below",
            "Every trained raw layer is significantly below the lower ceiling (p < 0.05).",
            (f"{below} of {layers} layers below", below == layers),
        ),
    ]


def _fitting_claim(scores: ScoreSet) -> Claim:
    table = summarise_layers(scores.reweightable, "fitted")
    layers, higher = table.layers.sum(), table.higher.sum()
    return judged(
        scores,
        "4",
        "Reducing and reweighting improves virtually all layers",
        "virtually all layers",
        f"At least {VIRTUALLY_ALL:.0%} of the trained layers have a higher mean score when fitted.",
        (
            f"{higher} of {layers} layers, {table.significantly_higher.sum()} significantly",
            higher >= VIRTUALLY_ALL * layers,
        ),
    )
