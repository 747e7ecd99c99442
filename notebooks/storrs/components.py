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
# # Reduction or reweighting?
#
# A fitted {term}`layer` differs from a raw one in two ways. It is *reduced* to its leading
# {term}`principal components`, and those are weighted to suit the brain. Which step does the work?
# In their Figure 7a, {cite:t}`storrs2020` stop halfway, with components that all have the same
# weight, and find that this alone already helps.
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
import numpy as np
import pandas as pd
import xarray as xr
from scipy.spatial.distance import pdist
from scipy.stats import ttest_rel

from rsa_utils import (
    Resampling,
    bootstrap_reweighting,
    compare_rdms,
    interval,
    load_rdm_set,
    reweight,
    two_way_anova,
)
from rsa_utils.book import answer, figure, judge, open_chapter, table
from rsa_utils.plots import plot_reduction

storrs = open_chapter(
    "rsa",
    needs={"rsa.networks": 3, "rsa.untrained": 1, "rsa.public_stimuli": 1},
    reads=["score"],
    bootstraps="rsa.bootstraps",
    folds="rsa.folds",
)
scores = storrs.scores[storrs.recipe.name]

# %% [markdown]
# ## Equal weights are not neutral
#
# Image $i$ has a position $x_{ik}$ on each component $k$. Adding up the
# {term}`component RDMs <Component RDM>` with equal weights gives $\sum_k |x_{ik} - x_{jk}|$, a
# *city-block* distance. A Euclidean distance *squares* each difference first, and so listens mostly
# to the largest components. Reduction therefore does two things: it drops the minor directions, and
# it evens out the rest. We can take those one at a time, for one network and the [four subjects
# that the book carries](human_it.ipynb).

# %%
network = storrs.example
model = storrs.representation(network)
four = load_rdm_set("kriegeskorte92")

versions = {
    "raw": model.rdms,
    "components, Euclidean": [pdist(layer, "euclidean") for layer in model.coordinates],
    "components, city-block": [pdist(layer, "cityblock") for layer in model.coordinates],
}
found = {name: compare_rdms(rdms, four).mean(axis=1) for name, rdms in versions.items()}
table(pd.DataFrame(found, model.layers), f"Rank correlations of {network} with four subjects.")

# %% [markdown]
# <!-- rests on -->
# Here it is dropping the minor directions that matters, and it helps the early and middle layers.
# Evening out the rest changes little.
#
# The last column is what the paper calls reduced, and the library calls the variant `pca`. The
# library scores it on the subject and the images that a *fold* of {term}`cross-validation` holds
# out. Here is one fold, for the output layer.

# %%
subjects, images, _ = four.matrices.shape
fold = Resampling(images, subjects, folds=1, resample="neither", seed=storrs.seed)[0]
new_images, new_subject = fold.stimuli.held_out[0], fold.subjects.held_out[0]

tested = four.matrices[new_subject][0][new_images][:, new_images]
by_hand = compare_rdms(pdist(model.coordinates[-1, new_images], "cityblock"), tested)
library = reweight(four, model, [fold], range(1)).score.sel(layer=model.layers[-1], variant="pca")
table(pd.DataFrame([{"by hand": by_hand, "library": library.item()}]), "The reduced output layer.")

# %% [markdown]
# For a [whole network](whole_networks.ipynb), the layers of each variant are then weighted and
# summed. The stored run does that in every {term}`bootstrap` resample of the
# [substitute subjects](human_it.ipynb) and the images. Here are the first two.

# %%
# %%needs_download
live = bootstrap_reweighting(storrs.brain, model, bootstraps=2, **storrs.options)
stored = scores.whole.sel(network=network, training="trained", drop=True).head(bootstrap=2)
check = {"live": live.score.sel(layer="all", variant=stored.variant, drop=True), "stored": stored}
table(xr.Dataset(check), f"The whole of {network}, computed now and read from the stored run.")

# %% [markdown]
# ## From raw, through reduced, to fitted

# %%
means = scores.whole.mean("bootstrap")  # network, training, variant
ceiling = scores.ceiling.mean("bootstrap")

# %% tags=["hide-input"]
figure(
    plot_reduction({f"{storrs.recipe.name} recipe": (means, ceiling.values)}),
    "figure_7a",
    "Whole networks' mean rank correlations with the brain, with each layer raw, reduced to "
    "equally weighted components, and fitted, after the paper's Figure 7a. The grey band is the "
    f"noise ceiling. Data: {storrs.brain_name}; {storrs.recipe.sizes}.",
    alt="A line for each network and each untrained twin, across the three variants.",
    numbers={"scores": means.rename("score"), "ceiling": ceiling},
)

# %% [markdown]
# The paper tests the first half of those lines with an analysis of variance (ANOVA), and then with
# a paired t-test for the trained networks and another for their
# {term}`untrained twins <Untrained twin>`.

# %%
halfway = means.sel(variant=["raw", "pca"])
anovas = {
    "independent (the paper's)": two_way_anova(halfway, "network"),
    "repeated measures": two_way_anova(halfway, "network", repeated=True),
}
anovas = pd.concat(anovas, names=["version"]).rename({"variant": "reduction"})
table(anovas, "Training by reduction, with networks as observations.")

raw, reduced = (means.sel(variant=variant).to_pandas() for variant in ("raw", "pca"))
test = ttest_rel(reduced, raw)
paired = pd.DataFrame({"raw": raw.mean(), "reduced": reduced.mean()})
table(paired.assign(t=test.statistic, df=test.df, p=test.pvalue), "Reduced against raw.")

# %% [markdown]
# Those tests generalise over networks alone. For the verdicts we compute each effect in every
# resample too, so that its interval also counts subjects and images. Each claim is judged under
# [both recipes](procedure.ipynb).


# %%
def effects(scores):
    whole = scores.whole.sel(variant=["raw", "pca"])
    training = whole.sel(training="trained") - whole.sel(training="untrained")
    reduction = whole.sel(variant="pca") - whole.sel(variant="raw")
    found = {
        "reduction": reduction.mean("training"),
        "training": training.mean("variant"),
        "interaction": reduction.sel(training="trained") - reduction.sel(training="untrained"),
        "trained": reduction.sel(training="trained"),
        "untrained": reduction.sel(training="untrained"),
    }
    return {name: interval(draws, over="network") for name, draws in found.items()}


measured = storrs.by_recipe(effects)


def judge_effect(claim, name):
    judge(claim, {recipe: found[name] for recipe, found in measured.items()}, storrs.data)


judge_effect("storrs-7a-reduction", "reduction")
judge_effect("storrs-7a-training", "training")
judge_effect("storrs-7a-interaction", "interaction")
judge_effect("storrs-7a-trained", "trained")
judge_effect("storrs-7a-untrained", "untrained")

# %% tags=["remove-input"]
step = measured[storrs.recipe.name]["trained"].iloc[0]
mean = means.sel(training="trained").mean("network").to_series()
answer(
    t"""In the paper, reduction alone raises trained networks' rank correlation with the brain by
    25.5%. Here ({storrs.brain_name}; {storrs.recipe.name} [recipe](procedure.ipynb)) it takes their
    mean from {mean.raw:.3f} to {mean.pca:.3f}. That is a change of {step.estimate:+.3f} (95%
    interval {step.low:+.3f} to {step.high:+.3f}), or {step.estimate / abs(mean.raw):+.0%}.
    Weighting the components then takes it to {mean.fitted:.3f}."""
)

# %% [markdown]
# ## What this does and does not show
#
# <!-- rests on storrs-7a-trained (literal): replicates; storrs-7a-trained (adapted): inconclusive;
# storrs-7a-interaction: inconclusive -->
# Under the literal recipe, reduction alone improves trained networks, as the paper says. Under the
# adapted recipe their raw scores are [much higher to begin with](recipe.ipynb), and we cannot tell
# whether reduction adds anything. Nor do the data show that it helps trained and untrained networks
# equally: the interval allows a large difference either way.
#
# The paper credits the gain from reduction to *which* directions are kept: those along which
# natural photographs vary. Its comparison cannot separate that from the change of distance, or from
# how well the {term}`reference images` suit the stimuli.
#
# ```{exercise}
# :label: components-rotation
# Rotate the output layer's components at random. Which of its two RDMs changes, the Euclidean or
# the city-block one? What does that mean for the choice of reference images?
# ```
#
# ```{solution-start} components-rotation
# :class: dropdown
# ```

# %%
layer = model.coordinates[-1]
rng = np.random.default_rng(storrs.seed)
rotated = layer @ np.linalg.qr(rng.normal(size=(layer.shape[1],) * 2)).Q

same = {d: compare_rdms(pdist(layer, d), pdist(rotated, d)) for d in ("euclidean", "cityblock")}
table(pd.Series(same, name="rank correlation"), "Each RDM before the rotation, against after.")

# %% [markdown]
# Euclidean distance ignores the axes. A sum of component RDMs does not, and neither does a weighted
# sum. The reference images choose the axes, so they are part of the model.
#
# ```{solution-end}
# ```
