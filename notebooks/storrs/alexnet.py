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
# This chapter is a reproduction in the strict sense: the paper's 24 subjects, its 62 images as
# AlexNet represents them, and its procedure to the letter. {cite:t}`storrs2020` claim that a raw
# layer falls well short of the noise ceiling, that intermediate layers do best, and that
# reweighting helps almost every layer. From stored scores the chapter runs in seconds; computing
# them at the paper's size takes about half a minute of one core.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.storrs import introduce
from rsa_utils.book.verdicts.layers import alexnet_claims
from rsa_utils.experiments.rsa import paper_data
from rsa_utils.plots.layer_scores import plot_layer_scores
from rsa_utils.plots.model_scores import plot_variants
from rsa_utils.plots.rdms import plot_rdms
from rsa_utils.stats.bootstrap import explainable_share, p_greater, summarise
from rsa_utils.stats.layers import summarise_layers

chapter = open_chapter(bootstraps="rsa.paper_data.bootstraps", folds="rsa.paper_data.folds")
scores = paper_data.as_scores(chapter.study, chapter.results(paper_data.stages(chapter.study)))
alexnet = scores.models["AlexNet"]

# %% tags=["remove-input"]
introduce(chapter, scores)

# %% [markdown]
# ## What the authors released
#
# The authors published Euclidean RDMs for seven of AlexNet's layers, but not the principal
# components that they fitted, which came from 3,020 other photographs. A Euclidean RDM does fix the
# stimuli's positions up to a rotation, so classical scaling recovers the principal axes *of the 62
# stimuli*. We reweight the first 30 of those. **The raw scores below are thus the paper's own
# analysis, and the reduced and fitted scores use substitute axes.** The axes know the test images,
# but no brain data.

# %% tags=["hide-input"]
with chapter.needs_download("The figure of AlexNet's RDMs"):
    model = paper_data.load_alexnet()
    chapter.figure(
        plot_rdms(dict(zip(model.layers, model.rdms, strict=True)), columns=4),
        "alexnet_rdms",
        "The authors' AlexNet RDMs for the 62 images, as percentiles within each layer.",
        alt="Seven heat maps, one for each layer of AlexNet.",
    )

# %% [markdown]
# ## Layer by layer
#
# Each resample gives one score for each layer, averaged over its folds. All layers meet the same
# resamples, so two scores are compared by subtracting them resample by resample. The paper's test
# is simply the share of those differences that are not positive. We add one above and below the
# line, since no finite number of resamples can show that p is 0:

# %%
lower = scores.lower.values
first_layer = alexnet.layers("raw").isel(layer=0)

by_hand = (np.sum(lower - first_layer.values <= 0) + 1) / (len(lower) + 1)
np.testing.assert_allclose(p_greater(scores.lower, first_layer), by_hand)

# %% tags=["hide-input"]
chapter.figure(
    plot_layer_scores(scores.models, "fitting"),
    "alexnet_layers",
    "AlexNet's layers against human IT, raw (pale) and reweighted (dark), as in the paper's "
    "Figures 3 and 4. Lines are means over resamples and bands are standard deviations. Tests are "
    "one-tailed and uncorrected.",
    alt="Raw and fitted scores for seven layers, below a grey noise ceiling.",
)
raw, fitted = alexnet.layers("raw"), alexnet.layers("fitted")
columns = {
    "raw": raw.mean("bootstrap"),
    "fitted": fitted.mean("bootstrap"),
    "p: fitted > raw": p_greater(fitted, raw),
    "p: ceiling > raw": p_greater(scores.lower, raw),
    "p: ceiling > fitted": p_greater(scores.lower, fitted),
}
chapter.table(
    pd.DataFrame({name: values.to_series() for name, values in columns.items()}),
    "Mean scores and bootstrap p-values.",
    resamples=len(scores.lower),
)

# %% tags=["remove-input"]
as_is, refit = (summarise_layers(scores.models, v).iloc[0] for v in ("raw", "fitted"))
chapter.say(
    """The best raw layer is {a.best_layer}, at {a.best_score:.3f}. Reweighting raises {b.higher} of
    the {b.layers} layers, {b.significantly_higher} of them significantly, and then the best is
    {b.best_layer}, at {b.best_score:.3f}. The lower ceiling is significantly above {raw} of the raw
    layers and {fitted} of the fitted ones.""",
    a=as_is,
    b=refit,
    raw=as_is.layers - as_is.at_ceiling,
    fitted=refit.layers - refit.at_ceiling,
)

# %% [markdown]
# ## The network as a whole
#
# No single layer need correspond to a region as large as IT, so the second level of the fit
# combines them all.

# %% tags=["hide-input"]
chapter.figure(
    plot_variants(alexnet.trained),
    "alexnet_whole",
    "The whole of AlexNet against human IT. Each shape is the distribution over resamples, and its "
    "dot the mean. Layers are averaged in the first, and weighted by the fit in the other three. "
    "The grey band is the noise ceiling.",
    alt="Four violin plots below a grey noise ceiling.",
)
whole = alexnet.trained.score.sel(layer="all", drop=True)
summary = summarise(whole).assign(
    {
        "p: ceiling > score": p_greater(scores.lower, whole),
        "explainable share": explainable_share(whole, scores.ceiling),
    }
)
chapter.table(
    summary.to_dataframe().rename({"pca": "reduced"}),
    "Whole-network scores with their 95% intervals. The explainable share is the squared score "
    "over the mean of the two squared ceilings.",
    resamples=len(scores.lower),
)

# %% tags=["remove-input"]
chapter.say(
    """Weighting whole layers moves the score from {mean:.3f} to {raw:.3f} (p = {p_layers:.3f}), and
    weighting their components as well moves it to {fitted:.3f} (p = {p_components:.3f}). In
    {zero:.2%} of folds the fitted network had no positive weight, and scored zero. Of the draws,
    {redraws} had too few distinct subjects or stimuli, and were repeated.""",
    **whole.mean("bootstrap").to_series(),
    p_layers=float(p_greater(whole.sel(variant="raw"), whole.sel(variant="mean"))),
    p_components=float(p_greater(whole.sel(variant="fitted"), whole.sel(variant="raw"))),
    zero=float(alexnet.trained.zero_weights.sel(layer="all", variant="fitted")),
    redraws=int(alexnet.trained.redraws.sum()),
)
chapter.claims(alexnet_claims(scores))

# %% [markdown]
# ## What this does and does not show
#
# A claim about *fitted* layers that differs here may only reflect the substitute axes. The paper's
# axes describe how natural photographs vary, and it finds that they help even with equal weights.
# Ours describe how these 62 images vary, and there are 30 of them instead of 100. The paper also
# makes its general claims about nine networks, and this is one.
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
    "unrelated resamples": np.hypot(fitted.std("bootstrap"), raw.std("bootstrap")).to_series(),
}
chapter.table(pd.DataFrame(spreads), "The standard deviation of fitted minus raw.")

# %% [markdown]
# A resample of easy stimuli and consistent subjects lifts both scores together, and subtraction
# removes that shared luck. Overlapping error bars are no test of a paired difference.
#
# ```{solution-end}
# ```
