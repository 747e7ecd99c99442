"""The scorecard's rules, on simulated scores in which each effect is planted or left out."""

import numpy as np
import pytest
import xarray as xr
from rsa_utils.book.verdicts import correlations, layers, whole_networks

from rsa_utils.plots.layer_scores import plot_layer_scores
from rsa_utils.rsa.scores import ModelScores, ScoreSet
from rsa_utils.stats.whole_networks import explained_gains

VARIANTS = ["mean", "raw", "pca", "fitted"]
PROFILE = np.array([0.3, 0.5, 0.8, 1.0, 0.4, 1.0])  # five layers, then the whole network


def result(rng, levels, profile):
    score = np.outer(profile, levels) + rng.normal(scale=0.004, size=(1000, 6, 4))
    ceiling = np.array([0.4, 0.5]) + np.linspace(-0.03, 0.03, 1000)[:, None]
    return xr.Dataset(
        {
            "score": (("bootstrap", "layer", "variant"), score),
            "ceiling": (("bootstrap", "bound"), ceiling),
        },
        {"layer": [*"abcde", "all"], "variant": VARIANTS, "bound": ["lower", "upper"]},
    ).assign_coords(bootstrap=range(1000))


def score_set(trained, untrained, count=9):
    """Levels are for raw, pca and fitted. Networks differ in their raw scores only."""
    rng = np.random.default_rng(0)
    names = correlations.published_metrics().index[:count]
    models = {}
    for name, shift in zip(names, rng.permutation(np.linspace(-0.04, 0.04, count)), strict=True):
        own = np.array([0, shift, shift, 0])
        anatomy = xr.Dataset({"depth": ("layer", np.arange(1, 6)), "steps": 100 + 1000 * shift})
        models[name] = ModelScores(
            result(rng, own + np.array([0, *trained]), PROFILE),
            result(rng, own + np.array([0, *untrained]), np.ones(6)),
            anatomy,
        )
    return ScoreSet(models, "adapted", "simulated")


def verdicts(scores, *rules):
    return {claim.claim: claim.verdict for rule in rules for claim in rule(scores)}


LAYERS = (layers.training_claims, layers.reweighting_claims, layers.gradient_claims)


def test_planted_effects_replicate():
    scores = score_set([0.2, 0.25, 0.39], [0.1, 0.15, 0.18])
    found = verdicts(
        scores, *LAYERS, whole_networks.fitting_claims, whole_networks.reduction_claims
    )
    assert [claim for claim, verdict in found.items() if verdict != "replicates"] == [
        "Only in MobileNet does training improve most layers",
        "The share of explainable variance that trained, fitted networks explain",
    ]
    gains = explained_gains(scores).gain
    np.testing.assert_allclose(gains, np.square([2, 1.8, 0.39 / 0.2, 0.39 / 0.18]) - 1, rtol=0.01)


def test_significant_effects_in_the_wrong_direction_differ():
    scores = score_set([0.2, 0.15, 0.05], [0.3, 0.25, 0.22])
    found = verdicts(
        scores, *LAYERS, whole_networks.fitting_claims, whole_networks.reduction_claims
    )
    for claim, verdict in found.items():
        if any(word in claim for word in ("improves", "helps", "raises", "cannot be told")):
            assert verdict == "differs", claim


def test_claims_that_single_out_one_network():
    scores = score_set([0.2, 0.25, 0.39], [0.3, 0.15, 0.18])
    scores.models["MobileNet-v2"].untrained["score"] *= 0
    found = verdicts(scores, *LAYERS)
    assert found["Only in MobileNet does training improve most layers"] == "replicates"
    scores.models["AlexNet"].trained["score"][:, :2] = 1
    found = verdicts(scores, *LAYERS)
    assert found["Within each network, fitted layers improve with depth"] == "differs"


def test_planted_correlations_across_networks_are_found():
    scores = score_set([0.2, 0.25, 0.39], [0.1, 0.15, 0.18])
    found = verdicts(scores, correlations.depth_claims, correlations.twin_claims)
    assert found["Depth does not predict the score of raw networks"] == "differs"
    assert found["Raw networks that score well untrained also do when trained"] == "replicates"


@pytest.mark.parametrize(
    "rule", [correlations.depth_claims, correlations.twin_claims, correlations.metric_claims]
)
def test_too_few_networks_are_not_testable(rule):
    scores = score_set([0.2, 0.25, 0.39], [0.1, 0.15, 0.18], count=4)
    assert set(verdicts(scores, rule).values()) == {"not testable on this data"}


def test_a_hostile_name_stays_text_in_a_figure():
    name = r"<b>$\frac{x_1$</b>"
    model = next(iter(score_set([0.2] * 3, [0.1] * 3).models.values()))
    figure = plot_layer_scores({name: model}, "fitting")
    figure.draw_without_rendering()  # would raise if the name were read as mathematics
    assert figure.axes[0].get_title() == name
