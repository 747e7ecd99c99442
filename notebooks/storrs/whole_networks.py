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
# This is the central result of {cite:t}`storrs2020`, their Figure 6. They report that training
# helps, that fitting helps, that the two together help more than their sum, and that after both,
# every architecture is about as good as any other. Each of those statements needs a different kind
# of test. The chapter runs in about ten seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import ttest_1samp

from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.storrs import introduce, judge_recipes
from rsa_utils.book.verdicts.whole_networks import fitting_claims
from rsa_utils.experiments.rsa.storrs import load_recipes
from rsa_utils.text import p_text
from rsa_utils.plots.model_scores import plot_equivalence, plot_whole_networks
from rsa_utils.stats import whole_networks as tests
from rsa_utils.stats.bootstrap import explainable_share, p_greater, summarise
from rsa_utils.stats.equivalence import equivalence_margin
from rsa_utils.stats.factorial import two_way_anova

chapter = open_chapter(bootstraps="rsa.bootstraps", folds="rsa.folds")
recipes = load_recipes(chapter.study, chapter.results)
scores = recipes[0]

# %% tags=["remove-input"]
introduce(chapter, scores)

# %% [markdown]
# ## The scores
#
# In every bar below, layers are weighted by the second level of the fit. "Raw" and "fitted" say
# whether the components *within* each layer were weighted too.

# %% tags=["hide-input"]
chapter.figure(
    plot_whole_networks(scores),
    "figure_6",
    "Whole models against the brain data, after the paper's Figure 6. Error bars are standard "
    "deviations over resamples or, for the mean, standard errors over models. “ns” marks a model "
    "that is not significantly below the lower ceiling.",
    alt="Groups of bars, one group for each model, below a grey noise ceiling.",
)
whole = scores.whole.sel(training="trained", variant=["raw", "fitted"], drop=True)
summary = summarise(whole).drop_vars("sd")
summary["p: ceiling > score"] = p_greater(scores.lower, whole)
summary["explainable share"] = explainable_share(whole, scores.ceiling)
chapter.table(
    summary.to_dataframe().dropna(subset="mean"),
    "Trained models, with 95% bootstrap intervals.",
    resamples=len(scores.lower),
)

# %% [markdown]
# ## Do training and fitting interact?
#
# Each network gives four scores. The *interaction* is a difference of differences: what fitting
# adds to a trained network, less what it adds to an untrained one. When each network is compared
# with itself, the ANOVA's F is just the square of a t-test on that number, as nine simulated
# networks show:

# %%
rng = np.random.default_rng(chapter.study.seed)
toy = xr.DataArray(
    rng.normal([[0.10, 0.14], [0.13, 0.21]], scale=0.02, size=(9, 2, 2)),
    dims=["model", "training", "fitting"],
)
gain = toy.sel(fitting=1) - toy.sel(fitting=0)
t = ttest_1samp(gain.sel(training=1) - gain.sel(training=0), 0).statistic
np.testing.assert_allclose(two_way_anova(toy, "model", repeated=True).F["interaction"], t**2)

# %% [markdown]
# The paper treats all its 36 scores as independent instead. It prints F(1, 35), though 36 values in
# four cells leave 32 degrees of freedom. Both versions are worth seeing.

# %% tags=["hide-input"]
anovas = {
    "independent (paper)": tests.training_anova(scores, "fitted"),
    "repeated measures": tests.training_anova(scores, "fitted", repeated=True),
}
if anovas["repeated measures"] is None:
    chapter.left_out("The ANOVA", f"it needs {tests.MIN_FOR_ANOVA} networks with untrained twins")
else:
    table = pd.concat(anovas, names=["version"]).rename({"variant": "fitting"})
    chapter.table(table, "Training by fitting, with networks as observations.")

# %% [markdown]
# ## How much is explained?
#
# The paper squares a mean score and divides it by the mean of the two squared ceilings. A gain is
# the ratio of two such shares, less one, so it grows without limit as its starting point nears
# zero: read the shares, not just the percentage. No gain is given from a score that may be zero.

# %% tags=["hide-input"]
gains = tests.explained_gains(scores)
if gains is None:
    chapter.left_out("The table of gains", "it needs networks with untrained twins")
else:
    shown = gains.drop(columns="p").map("{:.1%}".format, na_action="ignore").assign(p=gains.p)
    chapter.table(
        shown,
        "The explainable share before and after each step, averaged over networks.",
        resamples=len(scores.lower),
    )

# %% [markdown]
# The paper's headline gain of 124% for fitting a trained network is computed from a share of 0.21.
# The same paragraph gives 0.21 for *untrained, fitted* networks, and 0.19 for trained, raw ones.
# From 0.19, the published shares would give about 153%. The one is the gain from training a fitted
# network, and the other from fitting a trained one.
#
# ## Are the networks alike?
#
# Finding no difference does not show that there is none. An **equivalence test** turns the question
# around {cite:p}`lakens2017`: it names a margin too small to matter, and asks whether the
# difference lies significantly *inside* it. The paper's margin is the uncertainty of the lower
# ceiling, its 95% interval centred on zero.

# %% tags=["hide-input"]
pairs = {variant: tests.equivalence_tests(scores, variant) for variant in ("raw", "fitted")}
pairs = {variant: table for variant, table in pairs.items() if table is not None}
margin = equivalence_margin(scores.lower)
if pairs:
    chapter.figure(
        plot_equivalence(pairs, margin),
        "equivalence",
        "The difference between each pair of trained models, with its Bonferroni-corrected "
        "interval. A pair is equivalent if its interval fits inside the shaded margin.",
        alt="Horizontal intervals, one for each pair of models, over a shaded margin around zero.",
    )
else:
    chapter.left_out("The equivalence test", "it needs two models")
for variant, table in pairs.items():
    chapter.say(
        "Of the {count} pairs of {variant} models, {inside} lie significantly inside "
        "±{margin:.3f}, and {outside} significantly outside.",
        count=len(table),
        variant=variant,
        inside=table.equivalent.sum(),
        outside=table.outside.sum() or "none",
        margin=margin,
    )

# %% [markdown]
# The paper also asks whether fitting *shrinks* the differences among networks. Its 36 pairwise
# differences come from only nine networks, so they cannot be shuffled freely, and it does not say
# what was shuffled. We remove each condition's mean and swap the raw and fitted score within
# networks.

# %% tags=["remove-input"]
if spread := tests.spread_test(scores):
    chapter.say(
        "The differences are {direction} after fitting{doubt}: Cohen's d = {d:.2f}, {p} "
        "(one-tailed).",
        direction="smaller" if spread[0] > 0 else "larger",
        doubt=", but not significantly" * bool(spread[0] > 0 and spread[1] >= 0.05),
        d=spread[0],
        p=p_text(spread[1]),
    )
else:
    chapter.left_out("That test", f"it needs {tests.MIN_FOR_SPREAD} models with components")
judge_recipes(chapter, recipes, fitting_claims)

# %% [markdown]
# ## What this does and does not show
#
# The ANOVA generalises over *networks*, for these subjects and stimuli: its error term knows
# nothing of the bootstrap. And equivalence is relative to the margin, which is wide when the data
# are noisy. It says that these data cannot usefully choose among the networks, not that nothing
# could.
#
# ```{exercise}
# :label: whole-networks-margin
# What is the smallest margin at which every pair of raw models would be equivalent? Compare it with
# the scores themselves.
# ```
#
# ```{solution-start} whole-networks-margin
# :class: dropdown
# ```

# %%
if "raw" in pairs:
    chapter.say(
        "The intervals reach out to {needed:.3f}. The margin is {margin:.3f}, and the mean raw "
        "score is {score:.3f}.",
        needed=pairs["raw"][["low", "high"]].abs().max(axis=None),
        margin=margin,
        score=float(tests.trained(scores, "raw").mean()),
    )

# %% [markdown]
# If the margin is a large part of the score, then two "equivalent" models may still differ by as
# much as training or fitting achieved.
#
# ```{solution-end}
# ```
