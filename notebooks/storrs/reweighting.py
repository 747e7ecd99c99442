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
# # Does reweighting help?
#
# A {term}`layer` may have the right features in the wrong proportions. Then fitting the proportions
# should lift its score on new subjects and new images, whereas no weighting helps a layer that
# lacks the features. {cite:t}`storrs2020` report that this {term}`reweighting` improves virtually
# every layer (their Figure 4), and that fitted layers improve with depth (Figure 5). Do they?
#
# *To run this chapter, a {term}`study` must have a network, and the 92 public images.*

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
from scipy.optimize import nnls
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from rsa_utils import (
    Resampling,
    bonferroni,
    bootstrap_reweighting,
    condense,
    interval,
    load_rdm_set,
    p_greater,
    reweight,
)
from rsa_utils.book import answer, figure, judge, open_chapter, say, table
from rsa_utils.plots import plot_by_depth, plot_layer_scores

storrs = open_chapter(
    "rsa",
    needs={"rsa.networks": 1, "rsa.public_stimuli": 1},
    reads=["score"],
    bootstraps="rsa.bootstraps",
    folds="rsa.folds",
)
scores = storrs.scores[storrs.recipe.name]

# %% [markdown]
# ## One layer, by hand
#
# Take the output layer of one network, and the [four subjects that the book
# carries](human_it.ipynb). One *fold* of {term}`cross-validation` holds out one subject and a fifth
# of the images.

# %%
network = storrs.example
model = storrs.representation(network)
four = load_rdm_set("kriegeskorte92")

subjects, images, _ = four.matrices.shape
fold = Resampling(images, subjects, folds=1, resample="neither", seed=storrs.seed)[0]
new_images, new_subject = fold.stimuli.held_out[0], fold.subjects.held_out[0]

# %% [markdown]
# The layer has been reduced to its leading {term}`principal components`. Each component makes a
# {term}`component RDM`: how far apart two images lie on it. We look for the weights, none of them
# negative, with which those RDMs best add up to the training subjects' mean {term}`RDM`. Removing
# the mean from both sides first is the same as fitting an {term}`offset`.


# %%
def component_rdms(chosen):
    """For the chosen images: (pair of images, component)."""
    return np.transpose([pdist(values[:, None]) for values in model.coordinates[-1, chosen].T])


def brain_rdm(chosen_subjects, chosen):
    return condense(four.matrices[chosen_subjects][:, chosen][:, :, chosen]).mean(axis=0)


design, target = component_rdms(~new_images), brain_rdm(~new_subject, ~new_images)
weights, _ = nnls(design - design.mean(axis=0), target - target.mean())

# %% [markdown]
# The score is the {term}`Spearman correlation` with the held-out subject, on the held-out images.

# %%
tested = brain_rdm(new_subject, new_images)
by_hand = {
    "raw": spearmanr(condense(model.rdms[-1][new_images][:, new_images]), tested).statistic,
    "fitted": spearmanr(component_rdms(new_images) @ weights, tested).statistic,
}
library = reweight(four, model, [fold], range(1)).score.sel(layer=model.layers[-1])[0].to_series()
compared = pd.DataFrame({"by hand": by_hand, "library": library}).loc[list(by_hand)]
table(compared, f"The output layer of {network} in one fold.")

# %% tags=["remove-input"]
say(
    t"""The fit gives weight to {np.count_nonzero(weights)} of the {len(weights)} components. One
    fold is a very noisy measurement, so the [full procedure](procedure.ipynb) averages
    {storrs.recipe.sizes.folds} of them in each of {storrs.recipe.sizes.bootstraps:,} *resamples* of
    subjects and images. Here are the first two resamples, on the substitute subjects."""
)


# %%
def trained_layers(scores, variant):
    """Every trained network's layers: (bootstrap, layer)."""
    return scores.layers.sel(training="trained", variant=variant, drop=True)


raw, fitted = trained_layers(scores, "raw"), trained_layers(scores, "fitted")

# %%
# %%needs_download
live = bootstrap_reweighting(storrs.brain, model, bootstraps=2, **storrs.options)
check = {
    "live": live.score.sel(variant="fitted", layer=list(model.layers)).mean("bootstrap"),
    "stored": fitted.groupby("network")[network][:2].mean("bootstrap"),
}
table(pd.DataFrame(check, model.layers), f"The fitted layers of {network}, over two resamples.")

# %% [markdown]
# ## Every layer, raw and fitted
#
# The stored run makes that call for every network. The tests are those of the
# [last chapter](training.ipynb): is a layer better fitted than {term}`raw <Raw score>`, and is it
# then still below the {term}`noise ceiling`?

# %%
layers = xr.Dataset(
    {
        "raw": raw.mean("bootstrap"),
        "sd: raw": raw.std("bootstrap"),
        "fitted": fitted.mean("bootstrap"),
        "sd: fitted": fitted.std("bootstrap"),
        "better": p_greater(fitted, raw) < 0.05,
        "at ceiling": p_greater(scores.lower, fitted) >= 0.05,
    }
).to_dataframe()
ceiling = scores.ceiling.mean("bootstrap")

# %% tags=["hide-input"]
source = f"Data: {storrs.brain_name}; {storrs.recipe.name} recipe."
figure(
    plot_layer_scores(layers, ("raw", "fitted"), ceiling.values),
    "figure_4",
    "Trained layers, raw (pale) and with their principal components reweighted (dark), after the "
    f"paper's Figure 4. {source} Lines are mean rank correlations over resamples, and bands are "
    "standard deviations. The marks are one-tailed tests at p < 0.05, uncorrected.",
    alt="A panel for each network, with raw and fitted scores by depth.",
    numbers={"layers": layers, "ceiling": ceiling},
)

# %%
networks = layers.assign(higher=layers.fitted > layers.raw).groupby("network", sort=False)
summary = {
    "layers": networks.size(),
    "higher when fitted": networks.higher.sum(),
    "significantly": networks.better.sum(),
    "best raw score": networks.raw.max(),
    "best fitted score": networks.fitted.max(),
}
table(pd.DataFrame(summary), "What fitting does to each network's layers.")

# %% [markdown]
# Two claims follow, each judged under [both recipes](procedure.ipynb). The first is about the share
# of layers that improve. We count them within each resample and give each network the same weight,
# so the share differs from the table's. It is a claim about networks in general, so
# `over="network"` adds their variation to the interval. The second is that some layers reach the
# ceiling. The paper's evidence is a test that fails to find a gap, which gets easier as data get
# noisier. We ask for more: that the gap be shown to be small.


# %%
def share_improved(scores):
    improved = trained_layers(scores, "fitted") > trained_layers(scores, "raw")
    return interval(improved.groupby("network").mean(), over="network").clip(0, 1)


def shortfall(scores):
    return interval(scores.lower - trained_layers(scores, "fitted").max("layer"))


judge("storrs-4-most-layers", storrs.by_recipe(share_improved), storrs.data)
judge("storrs-4-ceiling", storrs.by_recipe(shortfall), storrs.data)

# %% [markdown]
# ## Are deeper layers better?
#
# Architectures disagree on what a "layer" is, so depth is counted in *processing steps*: every
# convolution, normalisation, nonlinearity, pooling and merge up to that point. If the number of
# steps were what mattered, the networks' lines would overlap in the left panel. If what matters is
# how far a network has come on its own way from pixels to categories, they overlap in the right.

# %% tags=["hide-input"]
labels = {
    "steps": "depth (processing steps)",
    "depth": "depth as a share of the network's",
    "fitted": "match to the brain",
}
figure(
    plot_by_depth(layers, [("steps", "fitted"), ("depth", "fitted")], labels, ceiling.values),
    "figure_5",
    "Mean rank correlations of the trained networks' fitted layers, by absolute depth (left, after "
    f"the paper's Figure 5) and by relative depth (right). {source}",
    alt="Two panels with one line for each network, showing fitted score against depth.",
    numbers={"layers": layers[["network", *labels]], "ceiling": ceiling},
)

# %% [markdown]
# The paper describes a rise across the early and intermediate layers, but gives no test. We compare
# each network's deeper half with its shallower half, so a drop at the output counts against the
# claim. The claim is about every network, so one could overturn it by chance, and `bonferroni`
# widens the intervals to allow for that. Whether deeper *networks* are better is a question for
# [a later chapter](other_metrics.ipynb).


# %%
def rise_with_depth(scores):
    fitted = trained_layers(scores, "fitted")
    deeper = fitted.where(fitted.depth >= 0.5).groupby("network").mean()
    shallower = fitted.where(fitted.depth < 0.5).groupby("network").mean()
    return bonferroni(interval(deeper - shallower))


judge("storrs-5-within", storrs.by_recipe(rise_with_depth), storrs.data)

# %% tags=["remove-input"]
rises = rise_with_depth(scores)
answer(
    t"""In the paper, reweighting improves virtually all layers, and brings some to the noise
    ceiling. Here ({storrs.brain_name}; {storrs.recipe.name} [recipe](procedure.ipynb)) it raises
    the mean score of {networks.higher.sum().sum()} of {len(layers)} layers, {layers.better.sum()}
    of them significantly by the paper's uncorrected test. The best fitted layer has a rank
    correlation of {layers.fitted.max():.2f} with the brain, and the best raw one
    {layers.raw.max():.2f}, where the lower ceiling is {ceiling[0]:.2f}. The deeper half of the
    fitted layers has the higher mean score in {(rises.estimate > 0).sum()} of {len(rises)}
    networks. After correction for their number, that is significant in {(rises.low > 0).sum()}."""
)

# %% [markdown]
# ## What this does and does not show
#
# <!-- rests on storrs-4-most-layers (adapted): inconclusive;
# storrs-4-most-layers (literal): replicates; storrs-4-ceiling: differs;
# storrs-5-within: inconclusive -->
# Reweighting improves most layers. Under the literal recipe the data show that it improves
# virtually all, and under the adapted one they leave that open. But it mostly lifts the weak
# layers, and in half of the networks the best fitted layer is below the best raw one. Unlike in the
# paper, even the best fitted layer is clearly short of the ceiling. Fitted scores tend to rise with
# depth, though too gently to show it for every network. The lines overlap better by relative depth:
# shallow networks reach much the same scores in far fewer steps.
#
# Fitting is not free. Its weights are estimated from noisy RDMs, and pairs that share an image are
# not independent, so there is much less information than the number of pairs suggests. A layer
# whose proportions were already good can score *lower* once fitted. The {term}`bootstrap` adds to
# that cost: a resample holds only about 63% of the distinct images, and a fold trains on part of
# those. Its noise also pulls the share of improved layers towards a half.
#
# ```{exercise}
# :label: reweighting-untrained
# Why hold out images as well as subjects? Score the weights that we fitted by hand in three ways:
# on the training data, on the new subject with the training images, and with both new.
# ```
#
# ```{solution-start} reweighting-untrained
# :class: dropdown
# ```

# %%
tests = {
    "training subjects, training images": (~new_subject, ~new_images),
    "new subject, training images": (new_subject, ~new_images),
    "new subject, new images": (new_subject, new_images),
}
found = {
    name: spearmanr(component_rdms(shown) @ weights, brain_rdm(who, shown)).statistic
    for name, (who, shown) in tests.items()
}
table(pd.Series(found, name="score"), "One set of weights, tested in three ways.")

# %% [markdown]
# The first score is flattered by noise that the weights have fitted, and by a target that is a mean
# of three subjects. The second is free of both. But all subjects saw the same images, so weights
# that suit just those images still count in their favour. Only the third is a test on new images.
# It rests on few pairs, so try other seeds: on average it is the lowest.
#
# ```{solution-end}
# ```
