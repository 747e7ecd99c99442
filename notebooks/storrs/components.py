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
# A fitted layer differs from a raw one in two ways: it is reduced to its leading components, and
# those are weighted to suit the brain. Which step does the work? In Figure 7, {cite:t}`storrs2020`
# stop halfway, with components that all have the same weight, and find that this alone already
# helps. The chapter runs in about ten seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.storrs import introduce, judge_recipes
from rsa_utils.book.verdicts.correlations import twin_claims
from rsa_utils.book.verdicts.whole_networks import reduction_claims
from rsa_utils.experiments.rsa.storrs import load_recipes
from rsa_utils.plots.model_scores import plot_reduction, plot_relations
from rsa_utils.stats import whole_networks as tests

chapter = open_chapter(bootstraps="rsa.bootstraps", folds="rsa.folds")
recipes = load_recipes(chapter.study, chapter.results)
scores = recipes[0]

# %% tags=["remove-input"]
introduce(chapter, scores)

# %% [markdown]
# ## Equal weights are not neutral
#
# Adding up the component RDMs gives $\sum_k |x_{ik} - x_{jk}|$, a city-block distance. The raw RDM
# is Euclidean: it *squares* each difference first, and so listens mostly to the largest components.
# The reduced variant therefore does two things. It drops the minor directions, and it evens out the
# rest. A simulated layer in which no component is dropped shows the second effect alone:

# %%
rng = np.random.default_rng(chapter.study.seed)
layer = rng.normal(size=(60, 100)) / np.arange(1, 101)  # each component smaller than the last
first_component = pdist(layer[:, :1])

reliance = {
    distance: spearmanr(pdist(layer, distance), first_component).statistic
    for distance in ("euclidean", "cityblock")
}

# %% tags=["remove-input"]
chapter.say(
    "The simulated layer's Euclidean RDM correlates {euclidean:.2f} with that of its first "
    "component alone, and its city-block RDM {cityblock:.2f}.",
    **reliance,
)

# %% [markdown]
# ## From raw, through reduced, to fitted

# %% tags=["hide-input"]
if scores.reweightable:
    chapter.figure(
        plot_reduction({f"{scores.recipe} recipe": scores}),
        "figure_7a",
        "Whole-model scores with each layer raw, reduced to equally weighted components, and "
        "fitted, after the paper's Figure 7a. The grey band is the noise ceiling.",
        alt="A line for each model across the three variants.",
    )
else:
    chapter.left_out("Figure 7a", "no model in this study has components")
paired = tests.reduction_tests(scores)
if paired is None:
    chapter.left_out("The ANOVA", f"it needs {tests.MIN_FOR_ANOVA} networks with untrained twins")
else:
    anovas = {
        "independent (paper)": tests.training_anova(scores, "pca"),
        "repeated measures": tests.training_anova(scores, "pca", repeated=True),
    }
    table = pd.concat(anovas, names=["version"]).rename({"variant": "reduction"})
    chapter.table(table, "Training by reduction, with networks as observations.")
    chapter.table(
        paired.rename(columns={"pca": "reduced", "gain": "relative gain"}),
        "Reduced against raw: mean scores, and paired t-tests over networks.",
    )
if scores.reweightable:
    means = scores.whole.sel(training="trained", model=list(scores.reweightable))
    raw, reduced, fitted = means.mean(["bootstrap", "model"]).values
    chapter.say(
        "For trained models, reduction changes the mean score by {first:+.3f}, and reweighting by "
        "a further {second:+.3f}.",
        first=reduced - raw,
        second=fitted - reduced,
    )

# %% [markdown]
# ## Does a good architecture show before training?
#
# If some architectures are simply more brain-like, then their untrained twins should be too. With
# so few networks one odd point can make or break a correlation, so the paper uses a *skipped*
# correlation, which first removes outliers {cite:p}`pernet2013`. That method needs ten points, so
# we give Pearson's.

# %% tags=["hide-input"]
if scores.twins:
    relations = {variant: tests.relate(scores, variant) for variant in ("raw", "fitted")}
    chapter.figure(
        plot_relations({"score when untrained": relations}),
        "figure_7b",
        "Each network's trained score against its untrained twin's, after the paper's Figure 7b. "
        "Any correlation is given with its 95% interval.",
        alt="A scatter plot with a raw and a fitted point for each network.",
    )
if len(scores.twins) < tests.MIN_FOR_CORRELATION:
    why = f"it needs {tests.MIN_FOR_CORRELATION} networks with untrained twins"
    chapter.left_out("The correlation", why)
judge_recipes(chapter, recipes, reduction_claims, twin_claims)

# %% [markdown]
# ## What this does and does not show
#
# The paper credits the gain from reduction to *which* directions are kept: those along which
# natural photographs vary. This comparison cannot separate that from the change of distance, or
# from how well the reference pictures suit the stimuli. A different set of reference pictures gives
# different axes.
#
# ```{exercise}
# :label: components-rotation
# Rotate the simulated layer's axes at random. Which of its two RDMs changes? What does that mean
# for the choice of reference pictures?
# ```
#
# ```{solution-start} components-rotation
# :class: dropdown
# ```

# %%
rotated = layer @ np.linalg.qr(rng.normal(size=(100, 100))).Q
for distance in ("euclidean", "cityblock"):
    r = spearmanr(pdist(layer, distance), pdist(rotated, distance)).statistic
    chapter.say("{distance}, before against after: {r:.3f}", distance=distance, r=r)

# %% [markdown]
# Euclidean distance ignores the axes. A sum of component RDMs does not, and neither does a weighted
# one. The reference pictures choose the axes, so they are part of the model.
#
# ```{solution-end}
# ```
