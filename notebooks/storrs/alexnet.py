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
# # AlexNet against the paper's own subjects
#
# {cite:t}`storrs2020` find that a network's layers, as they are, fall well short of the
# {term}`noise ceiling`, that intermediate layers do best, and that {term}`reweighting` helps almost
# every layer. Does that come out again from their own 24 subjects and their own procedure? AlexNet
# is the one network for which we can ask, because the authors released its {term}`RDMs <RDM>`.
#
# *To run this chapter, a {term}`study` must have `paper_data`.*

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

from rsa_utils import bootstrap_reweighting, explainable_share, interval, load_rdm_set, p_greater
from rsa_utils.book import answer, figure, judge, open_chapter, say, table
from rsa_utils.plots import plot_intervals, plot_layer_scores, plot_rdms

storrs = open_chapter(
    "rsa",
    needs={"rsa.paper_data": 1},
    reads=["alexnet"],
    bootstraps="rsa.paper_data.bootstraps",
    folds="rsa.paper_data.folds",
)
sizes = storrs.settings.paper_data
data = f"the paper's own subjects and AlexNet RDMs; {sizes}"

# %% [markdown]
# ## What the authors released
#
# The authors published Euclidean RDMs for seven of AlexNet's eight {term}`layers <Layer>`. We take
# them to be the first seven.

# %% tags=["hide-input"]
# %%needs_download
rdms = dict(zip(storrs.alexnet.layers, storrs.alexnet.rdms, strict=True))
figure(
    plot_rdms(rdms),
    "alexnet_rdms",
    "The authors' AlexNet RDMs for their 62 images, as percentiles within each layer.",
    alt="Seven heat maps, one for each layer of AlexNet.",
    numbers=rdms,
)

# %% [markdown]
# They did not publish the {term}`principal components` that they reweighted, which came from 3,020
# other photographs. But a Euclidean RDM fixes the images' positions up to a rotation, so we can
# recover the principal axes *of the 62 images* (by classical {term}`MDS`), and we reweight the
# leading ones. **The raw scores below are thus the paper's own analysis, and the reduced and fitted
# scores use substitute axes.** Those axes know the test images, but no brain data.
#
# ## Running the procedure
#
# One call runs the [procedure of the last chapter](procedure.ipynb). As in the paper, each fold
# holds out 12 images and 5 subjects, and no {term}`offset` is fitted. A resample depends only on
# the seed and on its own number, so two resamples computed here must match the first two of the
# stored run.

# %%
stored = storrs.alexnet_scores
whole = stored.score.sel(layer="all", drop=True)
layers = stored.score.drop_sel(layer="all")
lower = stored.ceiling.sel(bound="lower", drop=True)

# %%
# %%needs_download
live = bootstrap_reweighting(
    load_rdm_set("storrs62"),
    storrs.alexnet,
    bootstraps=2,
    folds=sizes.folds,
    test_stimuli=12,
    test_subjects=5,
    offset=False,
    seed=storrs.seed,
)
check = {"live": live.score.sel(layer="all", drop=True), "stored": whole.head(bootstrap=2)}
table(xr.Dataset(check), "The whole network's scores in the first two resamples.")

# %% [markdown]
# ## Do we get the paper's ceiling?
#
# The paper prints one number that depends on its brain data alone: the mean of the two squared
# bounds of the ceiling. The same data should give the same number. The only uncertainty is that of
# a mean over randomly chosen resamples, so here the resamples themselves are the sample.

# %%
bounds = interval(stored.ceiling.rename(bootstrap="resample"), over="resample")
explainable = (bounds**2).mean().to_frame().T
judge("storrs-alexnet-ceiling", explainable, data)

# %% [markdown]
# ## Layer by layer
#
# Each resample gives one score for each layer. All layers meet the same resamples, so two scores
# are compared by subtracting them resample by resample. The paper's p-value is the share of those
# differences that are not positive. We add one to both the count and the total, since no finite
# number of resamples can show that p is 0. Does fitting improve the first layer?

# %%
raw, fitted = (layers.sel(variant=variant, drop=True) for variant in ("raw", "fitted"))

gains = (fitted - raw).isel(layer=0).values
by_hand = (np.sum(gains <= 0) + 1) / (len(gains) + 1)
compared = {"by hand": by_hand, "library": float(p_greater(fitted, raw)[0])}
table(pd.DataFrame([compared]), "The p-value for a gain from fitting the first layer.")

# %%
curves = xr.Dataset(
    {
        "raw": raw.mean("bootstrap"),
        "sd: raw": raw.std("bootstrap"),
        "fitted": fitted.mean("bootstrap"),
        "sd: fitted": fitted.std("bootstrap"),
        "p: fitted > raw": p_greater(fitted, raw),
        "p: ceiling > fitted": p_greater(lower, fitted),
    }
).to_dataframe()
table(curves, "Each layer's mean score, its spread over resamples, and the paper's tests.")

curves["better"] = curves["p: fitted > raw"] < 0.05
curves["at ceiling"] = curves["p: ceiling > fitted"] >= 0.05
curves["layer number"] = np.arange(len(curves)) + 1

# %% tags=["hide-input"]
figure(
    plot_layer_scores(
        curves.assign(network="AlexNet"), ("raw", "fitted"), bounds.estimate, "layer number"
    ),
    "alexnet_layers",
    "AlexNet's layers against the paper's subjects, raw (pale) and reweighted (dark), as in its "
    "Figures 3 and 4. Lines are mean rank correlations over resamples, and bands are standard "
    "deviations. The marks are one-tailed tests at p < 0.05, uncorrected.",
    alt="Raw and fitted scores for seven layers, below a grey noise ceiling.",
    numbers={"layers": curves, "ceiling": bounds.estimate},
)

# %% [markdown]
# To judge a claim, we compute what it is about in every resample. `interval` then gives the mean,
# and the range that holds the central 95% of resamples. The paper makes three claims about layers:
# where the best raw one lies, that even the best is below the ceiling, and that fitting improves
# virtually all of them.

# %%
peak = interval((raw.argmax("layer") + 1) / 8)
shortfall = interval(lower - raw.max("layer"))
improved = interval((fitted > raw).mean("layer"))

judge("storrs-alexnet-peak", peak.round(6), data)  # an end may lie exactly on the range's own
judge("storrs-alexnet-below-ceiling", shortfall, data)
judge("storrs-alexnet-most-layers", improved.round(6), data)

# %% [markdown]
# ## The network as a whole
#
# No single layer need correspond to a region as large as {term}`IT`, so the second level of the fit
# combines them all. The *explainable share* is the squared score over the squared ceiling above.

# %%
names = {"mean": "raw, layers averaged", "pca": "reduced"}
variants = interval(whole).assign(share=explainable_share(whole, stored.ceiling)).rename(names)
table(variants, "Whole-network scores, with 95% intervals and the explainable share.")

gap = interval(lower - whole.sel(variant="fitted"))
judge("storrs-alexnet-whole", gap, data)

# %% tags=["hide-input"]
figure(
    plot_intervals({"": variants}, "match to the brain", ceiling=bounds.estimate),
    "alexnet_whole",
    "The whole of AlexNet against the paper's subjects: mean rank correlations, with 95% intervals "
    "over subjects and images. Layers are averaged in the first row, and weighted by the fit in "
    "the other three.",
    alt="Four horizontal intervals, to the left of a grey noise ceiling.",
    numbers={"scores": variants, "ceiling": bounds.estimate},
)
zero = float(stored.zero_weights.sel(layer="all", variant="fitted"))
say(t"A fit that finds no positive weight scores zero. That is {zero:.2%} of the network's folds.")

# %% tags=["remove-input"]
best = curves.raw.idxmax()
answer(
    t"""The best layer, as it is, is {best}. Its rank correlation with the paper's subjects is
    {curves.raw[best]:.2f}, where the lower noise ceiling is {bounds.estimate.lower:.2f}. The
    components that the paper reweighted are not public. With substitutes, reweighting raises the
    mean score of {(curves.fitted > curves.raw).sum()} of the {len(curves)} layers,
    {curves.better.sum()} of them significantly, and the fitted whole network scores
    {variants.estimate.fitted:.2f}. The mean square of the ceiling's two bounds is
    {explainable.estimate.item():.3f}, against the published 0.16 ({sizes})."""
)

# %% [markdown]
# ## What this does and does not show
#
# <!-- rests on storrs-alexnet-ceiling: replicates; storrs-alexnet-below-ceiling: replicates;
# storrs-alexnet-whole: replicates; storrs-alexnet-peak: inconclusive;
# storrs-alexnet-most-layers: inconclusive -->
# The paper's ceiling comes out again to within 0.01, though ours would round to 0.17. AlexNet stays
# below it, raw or fitted. The best raw layer is in the middle, on the very edge of the published
# range, and some resamples prefer the layer before it. Fitting lifts the last layers, but it lowers
# the two best raw ones, so we cannot confirm that it helps virtually all. Reduction to equally
# weighted axes makes the whole network much *worse*, where the paper's own axes make networks
# better.
#
# A claim about *fitted* layers depends on the substitute axes. The paper's 100 axes describe how
# natural photographs vary. Ours are fewer, and describe how these 62 images vary. The paper also
# makes its claims about nine networks, and this is one. That is why the
# [scorecard](../../book/scorecard.md) counts this chapter's claims apart from the others.
#
# ```{exercise}
# :label: alexnet-pairing
# The bands of the raw and the fitted scores overlap widely. Does that mean that the two cannot be
# told apart? For each layer, compare the spread of their difference with the spread that it would
# have if they came from unrelated resamples.
# ```
#
# ```{solution-start} alexnet-pairing
# :class: dropdown
# ```

# %%
spreads = {
    "same resamples": (fitted - raw).std("bootstrap").to_series(),
    "unrelated resamples": np.hypot(curves["sd: fitted"], curves["sd: raw"]),
}
table(pd.DataFrame(spreads), "The standard deviation of fitted minus raw.")

# %% [markdown]
# A resample of easy images and consistent subjects lifts both scores together, and subtraction
# removes that shared luck. Overlapping error bars are no test of a paired difference.
#
# ```{solution-end}
# ```
