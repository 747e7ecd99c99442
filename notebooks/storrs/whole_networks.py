# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Whole networks: training and fitting together
#
# This is the central result of {cite:t}`storrs2020`, their Figure 6. Does training bring a whole
# network closer to the brain, does fitting its features, and do the two together do more than their
# sum? And after both, is any architecture better than another?
#
# *To run this chapter, a {term}`study` must have at least three networks, their untrained twins,
# and the 92 public images.*

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-input"]
from itertools import combinations

import numpy as np
import pandas as pd
import xarray as xr
from scipy.optimize import nnls
from scipy.stats import spearmanr

from rsa_utils import (
    Resampling,
    bonferroni,
    bootstrap_reweighting,
    compare_spread,
    condense,
    interval,
    load_rdm_set,
    p_greater,
    pairwise_equivalence,
    reweight,
    two_way_anova,
)
from rsa_utils.book import answer, figure, judge, open_chapter, published, say, table
from rsa_utils.plots import plot_intervals, plot_whole_networks

storrs = open_chapter(
    "rsa",
    needs={"rsa.networks": 3, "rsa.untrained": 1, "rsa.public_stimuli": 1},
    reads=["score"],
    bootstraps="rsa.bootstraps",
    folds="rsa.folds",
)

# %% [markdown]
# ## From layers to one score
#
# No single {term}`layer` need correspond to a region as large as {term}`IT`. So a whole network's
# prediction is a weighted sum of its layers' {term}`RDMs <RDM>`. Here is that fit by hand, for one
# network and the [four subjects that the book carries](human_it.ipynb). One *fold* of
# {term}`cross-validation` holds out one subject and a fifth of the images.

# %%
network = storrs.example
model = storrs.representation(network)
four = load_rdm_set("kriegeskorte92")

subjects, images, _ = four.matrices.shape
fold = Resampling(images, subjects, folds=1, resample="neither", seed=storrs.seed)[0]
new_images, new_subject = fold.stimuli.held_out[0], fold.subjects.held_out[0]


def pairs(rdms, chosen):
    """The distances among the chosen images: (RDM, pair)."""
    return condense(rdms[:, chosen][:, :, chosen])


# %% [markdown]
# The weights are fitted to the other subjects' mean RDM, on the other images, and none may be
# negative. Removing the means first is the same as fitting an {term}`offset`. The score is the
# {term}`Spearman correlation` on what was held out. The lower bound of the {term}`noise ceiling`
# is scored in the same way, with the other subjects' mean in place of a network.

# %%
design = pairs(model.rdms, ~new_images).T
target = pairs(four.matrices[~new_subject], ~new_images).mean(axis=0)
weights, _ = nnls(design - design.mean(axis=0), target - target.mean())

brains = pairs(four.matrices, new_images)
predictions = {
    "network": weights @ pairs(model.rdms, new_images),
    "lower ceiling": brains[~new_subject].mean(axis=0),
    "upper ceiling": brains.mean(axis=0),
}
by_hand = [spearmanr(each, brains[new_subject][0]).statistic for each in predictions.values()]

result = reweight(four, model, [fold], range(1))
library = [result.score.sel(layer="all", variant="raw").item(), *result.ceiling.values[0]]
compared = pd.DataFrame({"by hand": by_hand, "library": library}, list(predictions))
table(compared, f"The whole of {network}, and the noise ceiling, in one fold.")

# %% [markdown]
# That network is called *raw*, because its layers were used as they are. In a *fitted* network,
# each layer's components are [reweighted first](reweighting.ipynb). With a trained network and its
# {term}`untrained twin`, that makes four scores.
#
# The stored run averages many folds within each {term}`bootstrap` *resample* of the
# [substitute subjects](human_it.ipynb) and the images. Its scores are in `storrs.scores`, by
# [recipe](procedure.ipynb).

# %%
scores = storrs.scores[storrs.recipe.name]
whole = scores.whole.sel(variant=["raw", "fitted"])
table(pd.DataFrame([dict(whole.sizes)]), "The size of each dimension of the stored scores.")

# %% [markdown]
# Each network's scores come from one call of `bootstrap_reweighting`. `storrs.options` holds its
# other arguments, such as the number of folds and the seed. Here are the first two resamples,
# computed now, beside the stored ones.

# %%
# %%needs_download
runs = [
    bootstrap_reweighting(
        storrs.brain, storrs.representation(network, training), bootstraps=2, **storrs.options
    )
    for training in whole.training.values
]
live = xr.concat([run.score.sel(layer="all", drop=True) for run in runs], whole.training)
stored = whole.sel(network=network, drop=True).head(bootstrap=2)
check = {"live": live.sel(variant=whole.variant), "stored": stored}
table(xr.Dataset(check), f"The four scores of {network} in the first two resamples.")

check = {"live": runs[0].ceiling, "stored": scores.ceiling.head(bootstrap=2)}
table(xr.Dataset(check), "The noise ceiling in the same two resamples.")

# %% [markdown]
# ## Figure 6
#
# A bar is the mean over all resamples, and its error bar is their standard deviation. The grey band
# joins the means of the ceiling's two bounds. A bar is marked "ns" if it is not significantly below
# the lower bound. The p-value of that test is the share of resamples in which the network reaches
# the bound.

# %%
ceiling = scores.ceiling.mean("bootstrap")
bars = xr.Dataset(
    {
        "score": whole.mean("bootstrap"),
        "error": whole.std("bootstrap"),
        "p": p_greater(scores.lower, whole),
    }
)
bars["at_ceiling"] = bars.p >= 0.05

# %% [markdown]
# Panel b averages the bars over networks. Its error bars are standard errors of that mean.

# %%
count = whole.sizes["network"]
average = xr.Dataset(
    {
        "score": bars.score.mean("network"),
        "error": bars.score.std("network", ddof=1) / np.sqrt(count),
    }
)

# %% tags=["hide-input"]
source = f"Data: {storrs.brain_name}; {storrs.recipe.name} recipe."
figure(
    plot_whole_networks(bars, average, ceiling.values),
    "figure_6",
    f"Whole networks' rank correlations with the brain, after the paper's Figure 6. {source} Error "
    "bars are (a) standard deviations over resamples and (b) standard errors over networks. Any "
    "network that is not significantly below the lower ceiling is marked “ns”.",
    alt="Four bars for each network and for their mean, below a grey noise ceiling.",
    numbers={"a": bars, "b": average, "ceiling": ceiling},
)
heights = bars.score.to_series().unstack(["training", "variant"], sort=False)
heights.loc["mean"] = average.score.to_series()
table(
    heights.set_axis(heights.columns.map(", ".join), axis=1),
    f"The height of each bar. The grey band runs from {ceiling[0]:.3f} to {ceiling[1]:.3f}.",
)

# %% [markdown]
# ## Do training and fitting help, and do they interact?
#
# The paper tests this with an analysis of variance (ANOVA) that treats all its 36 bars as
# independent. (It prints F(1, 35), though 36 values in four conditions leave 32 degrees of
# freedom.) But four bars come from each network, so the repeated-measures version, which compares
# each network with itself, is worth seeing too.

# %%
anovas = {
    "independent (the paper's)": two_way_anova(bars.score, "network"),
    "repeated measures": two_way_anova(bars.score, "network", repeated=True),
}
anovas = pd.concat(anovas, names=["version"]).rename({"variant": "fitting"})
table(anovas, "Training by fitting, with networks as observations.")

# %% [markdown]
# Either ANOVA asks only whether other *networks* would show the effect. It treats these subjects
# and images as the only ones there are. So for the verdicts we compute each effect in every
# resample and every network, and `interval(..., over="network")` counts all three sources of
# uncertainty. The *interaction* is a difference of differences: what fitting adds to a trained
# network, less what it adds to an untrained one.


# %%
def effects(scores):
    whole = scores.whole.sel(variant=["raw", "fitted"])
    training = whole.sel(training="trained") - whole.sel(training="untrained")
    fitting = whole.sel(variant="fitted") - whole.sel(variant="raw")
    found = {
        "training": training.mean("variant"),
        "fitting": fitting.mean("training"),
        "interaction": fitting.sel(training="trained") - fitting.sel(training="untrained"),
        "training a raw network": training.sel(variant="raw"),
        "training a fitted network": training.sel(variant="fitted"),
        "fitting an untrained network": fitting.sel(training="untrained"),
        "fitting a trained network": fitting.sel(training="trained"),
    }
    return {name: interval(draws, over="network") for name, draws in found.items()}


measured = storrs.by_recipe(effects)


def judge_effect(claim, name):
    """Under the paper's literal recipe and the adapted one."""
    judge(claim, {recipe: found[name] for recipe, found in measured.items()}, storrs.data)


judge_effect("storrs-6b-training", "training")
judge_effect("storrs-6b-fitting", "fitting")
judge_effect("storrs-6b-interaction", "interaction")

# %% [markdown]
# ## How much is explained?
#
# The paper squares a mean score, and divides it by the mean of the ceiling's two squared bounds.
# The result is the *share of the explainable variance*. A gain is the ratio of two shares, less
# one. It grows without limit as the first share nears zero, so read the shares too.

# %%
explainable = (ceiling**2).mean("bound")
share = (average.score.clip(min=0) ** 2 / explainable).to_series()
printed = pd.Series([0.12, 0.21, 0.19, 0.48], share.index)
table(pd.DataFrame({"here": share, "published": printed}), "Shares of explainable variance.", 2)

steps = {
    "training a raw network": (("untrained", "raw"), ("trained", "raw")),
    "training a fitted network": (("untrained", "fitted"), ("trained", "fitted")),
    "fitting an untrained network": (("untrained", "raw"), ("untrained", "fitted")),
    "fitting a trained network": (("trained", "raw"), ("trained", "fitted")),
}
gains = {
    name: {"here": share[end] / share[start], "published": printed[end] / printed[start]}
    for name, (start, end) in steps.items()
}
table(100 * (pd.DataFrame(gains).T - 1), "Each step's gain in percent, from the shares above.", 0)

# %% [markdown]
# The paper's headline gain for fitting a trained network is 124%, and it computes that from a share
# of 0.21. But the same paragraph gives 0.21 for *untrained, fitted* networks. So 124% is what
# training adds to a fitted network (129% from the rounded shares). What fitting adds to a trained
# network is 153%.
#
# Sizes depend on the subjects and images, so we judge only whether each step raises the score. A
# single step rests on half of the bars that a main effect averages, so it can be inconclusive where
# the main effect is not. The share itself is shown with its interval, and gets no verdict.


# %%
def explained(scores):
    score = scores.whole.sel(training="trained", variant="fitted")
    ratio = score / np.sqrt((scores.ceiling**2).mean("bound"))  # in each resample
    estimate = score.mean().clip(min=0) ** 2 / (scores.ceiling.mean("bootstrap") ** 2).mean()
    return (interval(ratio, over="network").clip(lower=0) ** 2).assign(estimate=float(estimate))


judge_effect("storrs-6-training-raw", "training a raw network")
judge_effect("storrs-6-fitting-untrained", "fitting an untrained network")
judge_effect("storrs-6-fitting-trained", "fitting a trained network")
judge("storrs-6-share", storrs.by_recipe(explained), storrs.data)

# %% [markdown]
# ## Does any network reach the ceiling?
#
# An "ns" mark is a failure to find a gap, and noisier data earn more of them. To show that a gap is
# *absent*, name a margin too small to matter, and show that the whole interval lies inside it. This
# is an {term}`equivalence test` {cite:p}`lakens2017`.


# %%
def trained(scores, variant):
    """The trained networks: (bootstrap, network)."""
    return scores.whole.sel(training="trained", variant=variant, drop=True)


shortfall = storrs.by_recipe(lambda s: interval(s.lower - trained(s, "fitted").max("network")))
judge("storrs-6a-ceiling", shortfall, storrs.data)

# %% [markdown]
# ## Are the networks alike?
#
# The paper makes an equivalence test for each pair of networks. Its margin is the uncertainty of
# the lower ceiling: that bound's 95% interval, centred on zero.


# %%
def papers_margin(scores):
    lower = interval(scores.lower)
    return (lower.high - lower.low).item() / 2


margin = papers_margin(scores)
tests = {
    variant: pairwise_equivalence(trained(scores, variant).rename(network="model"), margin)
    for variant in ("raw", "fitted")
}
counts = {v: {"pairs": len(t), **t[["equivalent", "outside"]].sum()} for v, t in tests.items()}
table(pd.DataFrame(counts).T, "Pairs significantly inside, and outside, the paper's margin.")

# %% tags=["remove-input"]
ours = published("storrs-6a-equivalent").margin
trained_gain = measured[storrs.recipe.name]["training"].estimate.item()
say(
    t"""On these data that margin is ±{margin:.3f}. For comparison, the main effect of training is
    {trained_gain:.3f}. A margin is no use if "equivalent" networks
    may differ by as much as the effects that we set out to study, so our verdict uses ±{ours}."""
)

# %% [markdown]
# With so many pairs, one might stand out by chance. `bonferroni` widens their intervals until all
# of them hold at once.


# %%
def gaps(scores, variant):
    """The difference within each pair of trained networks: (pair, bootstrap)."""
    each = trained(scores, variant).to_dataset("network")
    found = {f"{a} − {b}": each[a] - each[b] for a, b in combinations(each, 2)}
    return xr.Dataset(found).to_dataarray("pair")


differences = {v: bonferroni(interval(gaps(scores, v))) for v in ("raw", "fitted")}

# %% tags=["hide-input"]
margins = {"the paper's margin": margin, "our margin": ours}
figure(
    plot_intervals(differences, "difference in score", margins),
    "equivalence",
    f"The difference within each pair of trained networks, raw and fitted. {source} The intervals "
    "are widened so that all those in a panel hold at once with 95% confidence. A pair is "
    "equivalent if its interval fits inside the margin. The paper's one-sided tests pass a little "
    "more easily.",
    alt="Horizontal intervals, one for each pair of networks, over two shaded margins around zero.",
    numbers=differences | {"margins": pd.Series(margins, name="margin")},
)

# %% [markdown]
# The right panel gives the verdict on fitted networks. The paper also says that some *raw* networks
# differ by more than its own margin, so that claim is judged against that margin.


# %%
def beyond_margin(scores):
    raw = gaps(scores, "raw")
    return bonferroni(interval(raw * np.sign(raw.mean("bootstrap")) - papers_margin(scores)))


alike = storrs.by_recipe(lambda scores: bonferroni(interval(gaps(scores, "fitted"))))
judge("storrs-6a-equivalent", alike, storrs.data)
judge("storrs-6a-raw-differ", storrs.by_recipe(beyond_margin), storrs.data)

# %% [markdown]
# Finally, does fitting *shrink* the differences? The paper uses a permutation test on its 36
# pairwise differences. Those come from only nine networks, so they cannot be shuffled freely, and
# it does not say what was shuffled. `compare_spread` swaps the raw and the fitted score within
# networks. For the verdict we take each network's distance from the mean of all, in every resample.


# %%
def shrinkage(scores):
    raw, fitted = trained(scores, "raw"), trained(scores, "fitted")
    closer = abs(raw - raw.mean("network")) - abs(fitted - fitted.mean("network"))
    return interval(closer, over="network")


d, p = compare_spread(*bars.score.sel(training="trained").transpose("variant", ...).values)
table(pd.DataFrame([{"Cohen's d": d, "p": p}]), "Do raw networks differ more than fitted?", 2)
judge("storrs-6a-spread", storrs.by_recipe(shrinkage), storrs.data)

# %% tags=["remove-input"]
sizes = {
    name: t"{row.estimate:+.3f} ({row.low:+.3f} to {row.high:+.3f})"
    for name, row in pd.concat(measured[storrs.recipe.name]).droplevel(1).iterrows()
}
reach = differences["fitted"][["low", "high"]].abs().max(axis=1)
final = bars.sel(training="trained", variant="fitted")
answer(
    t"""In the paper, training and fitting both help, they help most together, and trained, fitted
    networks explain 48% of the explainable variance. Here ({storrs.brain_name}; {count} networks;
    {storrs.recipe.name} [recipe](procedure.ipynb)) they explain {share["trained", "fitted"]:.0%}. A
    network's score is its rank correlation with the brain. With 95% intervals, training changes it
    by {sizes["training"]} and fitting by {sizes["fitting"]}. Fitting adds {sizes["interaction"]}
    more to a trained network than to an untrained one. The trained, fitted networks score from
    {final.score.min():.2f} to {final.score.max():.2f}, where the lower noise ceiling is
    {ceiling[0]:.2f}. The data show {(reach < ours).sum()} of their {len(reach)} pairs to be alike,
    to within ±{ours}."""
)

# %% [markdown]
# ## What this does and does not show
#
# <!-- rests on storrs-6b-training (adapted): replicates; storrs-6b-fitting: replicates;
# storrs-6b-training (literal): inconclusive; storrs-6b-interaction: inconclusive;
# storrs-6a-ceiling: differs; storrs-6a-spread: inconclusive;
# storrs-6a-equivalent (adapted): inconclusive; storrs-6a-equivalent (literal): differs -->
# Under the adapted recipe training and fitting both help, as in the paper, and fitting also does
# under the literal one. There the effect of training is about as large, but its interval just
# reaches zero. The interaction has the published sign, but its interval is far too wide to confirm
# it. Even the best network is clearly short of the ceiling. After training and fitting the bars
# look alike, and most pairs pass the paper's equivalence test. But its margin is here wider than
# the whole effect of training. With a margin that means something, the data cannot show that the
# networks are alike, and under the literal recipe some of them differ. Nor can they show that
# fitting brings the networks closer together.
#
# The intervals treat these networks as a sample of good ImageNet networks, though nobody drew them
# at random. They do not cover another training run of the same architecture, or another twin.
#
# ```{exercise}
# :label: whole-networks-margin
# What is the smallest margin at which every pair of fitted networks would be equivalent? Compare it
# with the scores themselves.
# ```
#
# ```{solution-start} whole-networks-margin
# :class: dropdown
# ```

# %%
needed = differences["fitted"][["low", "high"]].abs().max(axis=None)
typical = average.score.sel(training="trained", variant="fitted")
say(t"The intervals reach out to {needed:.3f}, which is {needed / typical:.0%} of the mean score.")

# %% [markdown]
# That is how large a difference these data still allow. Any smaller margin needs more subjects and
# more images, however close together the bars look.
#
# ```{solution-end}
# ```
