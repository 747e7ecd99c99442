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
# # Does training help?
#
# A convolutional network with random weights is not a blank slate. It still pools over space,
# {term}`layer` after layer, so it responds alike to images with a similar layout. How much closer
# to the brain does a layer come when the network learns to recognise objects? Surprisingly little,
# say {cite:t}`storrs2020` in their Figure 3.
#
# *To run this chapter, a {term}`study` must have a network, its untrained twin, and the 92 public
# images.*

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import spearmanr

from rsa_utils import (
    bonferroni,
    bootstrap_reweighting,
    compare_rdms,
    condense,
    interval,
    load_rdm_set,
    p_greater,
)
from rsa_utils.book import answer, figure, judge, open_chapter, published, say, table
from rsa_utils.plots import plot_layer_scores

storrs = open_chapter(
    "rsa",
    needs={"rsa.networks": 1, "rsa.untrained": 1, "rsa.public_stimuli": 1},
    reads=["score"],
    bootstraps="rsa.bootstraps",
    folds="rsa.folds",
)
scores = storrs.scores[storrs.recipe.name]

# %% [markdown]
# ## One network and its twin
#
# The control for training is an {term}`untrained twin`: the same architecture, with random weights.
# Nothing is fitted in this chapter. A layer's {term}`raw score` is the {term}`Spearman correlation`
# of its {term}`RDM` with a subject's, averaged over subjects. Here it is for each layer of one
# network, against the [four subjects that the book carries](human_it.ipynb).

# %%
network = storrs.example
model, twin = (storrs.representation(network, each) for each in ("trained", "untrained"))
four = load_rdm_set("kriegeskorte92")

by_hand = [
    np.mean([spearmanr(layer, subject).statistic for subject in condense(four)])
    for layer in condense(model.rdms)
]
found = {
    "trained, by hand": by_hand,
    "trained, library": compare_rdms(model.rdms, four).mean(axis=1),
    "untrained, library": compare_rdms(twin.rdms, four).mean(axis=1),
}
table(pd.DataFrame(found, model.layers), f"The raw layers of {network}, against four subjects.")

# %% [markdown]
# Those scores have no error bars. The stored run gets them from the
# [paper's procedure](procedure.ipynb), on the [substitute subjects](human_it.ipynb). In each
# {term}`bootstrap` *resample* it draws subjects and images afresh, and scores every layer. Two
# resamples, computed here, should match the first two that are stored.


# %%
def raw_layers(scores, training="trained"):
    """Every network's raw layers: (bootstrap, layer)."""
    return scores.layers.sel(training=training, variant="raw", drop=True)


trained, untrained = raw_layers(scores), raw_layers(scores, "untrained")

# %%
# %%needs_download
live = bootstrap_reweighting(storrs.brain, model, bootstraps=2, **storrs.options)
check = {
    "live": live.score.sel(variant="raw", layer=list(model.layers)).mean("bootstrap"),
    "stored": trained.groupby("network")[network][:2].mean("bootstrap"),
}
table(pd.DataFrame(check, model.layers), f"The raw layers of {network}, over two resamples.")

# %% [markdown]
# ## Every layer of every network
#
# The stored run makes that call for each network and each twin. The paper's test subtracts two
# scores within each resample, and its p-value is the share of resamples in which the difference is
# not positive. It asks two things of each layer: is it better when trained, and is it below the
# lower bound of the {term}`noise ceiling`?

# %%
layers = xr.Dataset(
    {
        "trained": trained.mean("bootstrap"),
        "sd: trained": trained.std("bootstrap"),
        "untrained": untrained.mean("bootstrap"),
        "sd: untrained": untrained.std("bootstrap"),
        "better": p_greater(trained, untrained) < 0.05,
        "at ceiling": p_greater(scores.lower, trained) >= 0.05,
    }
).to_dataframe()
ceiling = scores.ceiling.mean("bootstrap")

# %% tags=["hide-input"]
figure(
    plot_layer_scores(layers, ("untrained", "trained"), ceiling.values),
    "figure_3",
    f"Raw layers, trained (blue) and untrained (grey), after the paper's Figure 3. Data: "
    f"{storrs.brain_name}; {storrs.recipe.name} recipe. Lines are mean rank correlations over "
    "resamples, and bands are standard deviations. The marks are one-tailed tests at p < 0.05, "
    "uncorrected.",
    alt="A panel for each network, with trained and untrained scores by depth.",
    numbers={"layers": layers, "ceiling": ceiling},
)

# %%
counted = {
    "layers": 1,
    "trained significantly higher": layers.better,
    "twin higher": layers.untrained > layers.trained,
    "twin significantly higher": (p_greater(untrained, trained) < 0.05).to_series(),
}
counts = pd.DataFrame(counted).groupby(layers.network, sort=False).sum()
total = counts.sum()
table(counts, "How many raw layers favour the trained network, and how many its twin.")

# %% tags=["remove-input"]
say(
    t"""The comparison can go either way. In {total["twin higher"]} of the {total.layers} layers,
    the *untrained* twin has the higher mean score, and in {total["twin significantly higher"]}
    significantly so."""
)

# %% [markdown]
# ## The paper's claims
#
# Each claim becomes a small function of the scores, which returns an estimate with its 95%
# interval. `by_recipe` applies it under both the paper's *literal* recipe and the
# [*adapted* one](procedure.ipynb).
#
# **Does training improve any layer?** Among so many layers, some would pass a test by chance. So
# `bonferroni` widens the intervals until all of them hold at once.


# %%
def gain(scores):
    return raw_layers(scores) - raw_layers(scores, "untrained")


judge("storrs-3-training", storrs.by_recipe(lambda s: bonferroni(interval(gain(s)))), storrs.data)

# %% [markdown]
# **Is MobileNet the only network in which most layers gain?** Most layers gain if the median layer
# does. So MobileNet's median gain should be above zero, and every other network's should be below a
# margin that is too small to matter. We subtract those others from the margin, so that every
# interval must lie above zero.


# %%
def only_mobilenet(scores):
    median = gain(scores).groupby("network").median()
    room = published("storrs-3-mobilenet").margin - median
    found = bonferroni(interval(median.where(median.network == "MobileNet-v2", room)))
    found = found.rename(lambda name: name if name == "MobileNet-v2" else f"margin − {name}")
    return found if "MobileNet-v2" in found.index else found[:0]


judge("storrs-3-mobilenet", storrs.by_recipe(only_mobilenet), storrs.data)

# %% [markdown]
# **What shape has the curve?** The paper finds it flat when untrained. When trained, it peaks at a
# half to three quarters of the depth, and falls at the output. These claims are about networks in
# general, so `over="network"` averages them and adds their variation to the interval.


# %%
def unevenness(scores):
    spread = scores.layers.sel(variant="raw").groupby("network").std()
    return interval(spread.sel(training="trained") - spread.sel(training="untrained"), "network")


def peak(scores):
    networks = raw_layers(scores).swap_dims(layer="depth").groupby("network")
    return interval(networks.map(lambda own: own.idxmax("depth")), over="network").clip(0, 1)


def decline(scores):
    networks = raw_layers(scores).groupby("network")
    last_step = networks.map(lambda own: (own.shift(layer=1) - own).isel(layer=-1, drop=True))
    return interval(last_step, over="network")


judge("storrs-3-untrained-flat", storrs.by_recipe(unevenness), storrs.data)
judge("storrs-3-peak", storrs.by_recipe(peak), storrs.data)
judge("storrs-3-decline", storrs.by_recipe(decline), storrs.data)

# %% [markdown]
# **Does any layer reach the ceiling?** If the best layer of each resample is below it, all are.

# %%
shortfall = storrs.by_recipe(lambda s: interval(s.lower - raw_layers(s).max("layer")))
judge("storrs-3-below-ceiling", shortfall, storrs.data)

# %% tags=["remove-input"]
best = layers.loc[layers.trained.idxmax()]
answer(
    t"""The paper finds a layer that is significantly better trained than untrained in 5 of 9
    networks. Here ({storrs.brain_name}; {storrs.recipe.name} [recipe](procedure.ipynb)) there is
    one in {(counts["trained significantly higher"] > 0).sum()} of {len(counts)}, and such layers
    are {layers.better.sum()} of all {total.layers}. In {total["twin higher"]} layers the untrained
    network has the higher mean score. The best trained layer lies at {best.depth:.0%} of the depth
    of {best.network}. Its rank correlation with the brain is {best.trained:.2f}, where other
    subjects reach {ceiling[0]:.2f} (the lower noise ceiling)."""
)

# %% [markdown]
# ## What this does and does not show
#
# <!-- rests on storrs-3-training (adapted): replicates; storrs-3-mobilenet: inconclusive;
# storrs-3-training (literal): inconclusive; storrs-3-peak: inconclusive;
# storrs-3-below-ceiling: replicates -->
# Under the adapted recipe, training helps some layers. It helps most of MobileNet's, as in the
# paper. But most of VGG-16's pass the paper's test too, so we cannot confirm that MobileNet is
# alone. Under the literal recipe, no single layer survives the correction. No raw layer reaches the
# ceiling under either. The best layers tend to come later than the paper's, but these few networks
# cannot rule out its range.
#
# <!-- rests on -->
# One result has no counterpart in the paper. Under the adapted recipe, **most raw layers score
# higher untrained**, including all of DenseNet-201's and nearly all of ResNet-50's. Those are not
# separate findings: DenseNet-201 has nearly half of all the layers, and its neighbouring layers are
# much alike. This chapter does not explain the result. Where training does win, the twin is often a
# weak rival. MobileNet's scores *below* zero in most layers, and the last three layers of VGG-16's
# are [constant](networks.ipynb), so they score exactly zero.
#
# The paper puts the drop at the output down to the task: a layer that is pushed to name one class
# out of 1,000 has little use for graded similarity.
#
# A difference between a network and its twin cannot come from architecture, which they share. It
# can come from luck: each twin is a single random draw, and a layer's test does not include the
# variation between draws.
#
# ```{exercise}
# :label: training-correction
# How many layers are still significantly better when trained, if each p-value must be below 0.05
# divided by the number of layers in its network? What limits that test?
# ```
#
# ```{solution-start} training-correction
# :class: dropdown
# ```

# %%
p = p_greater(trained, untrained).to_series()
passed = {"plain": p < 0.05, "corrected": p < 0.05 / layers.network.map(counts.layers)}
table(pd.DataFrame(passed).groupby(layers.network).sum(), "Layers that are better when trained.")

# %% [markdown]
# With n resamples, a p-value cannot fall below 1 / (n + 1). In a network with many layers the
# corrected threshold is lower than that, and no layer can pass. This is why `bonferroni` stretches
# the 95% interval instead of counting resamples in the far tail.
#
# ```{solution-end}
# ```
