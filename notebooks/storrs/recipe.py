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
# # How much depends on the recipe?
#
# A reproduction on new data has choices to make that the original did not. This chapter changes two
# of them and watches the conclusions: how the model's RDMs are made and fitted, and how uncertainty
# is estimated. It runs in about ten seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-cell"]
from dataclasses import asdict

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.storrs import introduce
from rsa_utils.book.verdicts import correlations, layers, whole_networks
from rsa_utils.experiments.rsa import brain
from rsa_utils.experiments.rsa.storrs import load_recipes, load_scores, variance_recipes
from rsa_utils.plots.model_scores import plot_reduction
from rsa_utils.stats.bootstrap import corrected_variance
from rsa_utils.stats.whole_networks import compare_variances

chapter = open_chapter(
    bootstraps="rsa.recipe_comparison.bootstraps", folds="rsa.recipe_comparison.folds"
)
recipes = load_recipes(chapter.study, chapter.results)

# %% tags=["remove-input"]
introduce(chapter, recipes[0])
chapter.say("The comparisons rest on {sizes}.", sizes=str(chapter.study.rsa.recipe_comparison))

# %% [markdown]
# ## Literal against adapted
#
# The **literal** recipe is the paper's: Euclidean distances between activations, fitted with no
# offset. The **adapted** one [adds an offset and normalises the patterns](procedure.ipynb), to suit
# correlation distances. The adaptation was chosen after a pilot run of ResNet-18 on the substitute
# data, in which it scored higher. That is a researcher's degree of freedom, and the remedy is to
# show both.

# %% tags=["hide-input"]
if recipes[0].reweightable:
    chapter.figure(
        plot_reduction({f"{scores.recipe} recipe": scores for scores in recipes}),
        "recipes",
        "The same models and brain data under each recipe. The grey band is the noise ceiling.",
        alt="A panel for each recipe, with a line for each model from raw to fitted.",
    )
means = {scores.recipe: scores.whole.mean(["bootstrap", "model"]).to_pandas() for scores in recipes}
chapter.table(
    pd.concat(means, names=["recipe"]).dropna(how="all").rename(columns={"pca": "reduced"}),
    "Whole-network scores, averaged over models.",
)

# %% tags=["remove-input"]
rules = (
    layers.training_claims,
    layers.reweighting_claims,
    correlations.depth_claims,
    whole_networks.fitting_claims,
    whole_networks.reduction_claims,
    correlations.twin_claims,
    correlations.metric_claims,
)
if len(recipes) == 2 and chapter.study.papers:
    claims = pd.DataFrame(asdict(c) for scores in recipes for rule in rules for c in rule(scores))
    verdicts = claims.pivot(index=["figure", "claim"], columns="recipe", values="verdict")
    changed = verdicts[verdicts.adapted != verdicts.literal]
    chapter.say(
        "Of the {all} claims in the preceding chapters, {count} get another verdict when the "
        "recipe changes.",
        all=len(verdicts),
        count=len(changed),
    )
    if len(changed):
        chapter.table(changed, "The claims whose verdict depends on the recipe.")

# %% [markdown]
# ## A bootstrap that counts noise three times
#
# Resampling subjects shows how the result would vary with new people. It also resamples the
# measurement noise in their RDMs, and so does resampling stimuli. Resampling both counts that noise
# once for each factor and once more for their combination {cite:p}`schutt2023`:
#
# $$v_\text{subjects} = \sigma^2_\text{subjects} + \sigma^2_\text{noise} \qquad
# v_\text{stimuli} = \sigma^2_\text{stimuli} + \sigma^2_\text{noise}$$
#
# $$v_\text{both} = \sigma^2_\text{subjects} + \sigma^2_\text{stimuli} + 3\,\sigma^2_\text{noise}$$
#
# Three equations give the three parts, and the variance that we want is their plain sum:
# $2(v_\text{subjects} + v_\text{stimuli}) - v_\text{both}$. The mean of a simulated table of pure
# noise, whose true variance we know, shows the problem and the cure.

# %%
rng = np.random.default_rng(chapter.study.seed)
table = rng.normal(size=(30, 40))  # subjects by stimuli: the mean's true variance is 1 / 1200
by_subject, by_stimulus = (rng.multinomial(n, [1 / n] * n, 20_000) / n for n in table.shape)

draws = {
    "both": ((by_subject @ table) * by_stimulus).sum(axis=1),
    "subjects": by_subject @ table.mean(axis=1),
    "stimuli": by_stimulus @ table.mean(axis=0),
}
toy = {name: xr.DataArray(values, dims="bootstrap") for name, values in draws.items()}
corrected = float(corrected_variance(**toy, sizes=table.shape))

# %% tags=["remove-input"]
chapter.say(
    "Resampling both factors gives {both:.1f} times the true variance, and the correction "
    "{corrected:.1f} times. The library adds a small-sample factor, and keeps the result between "
    "the single-factor and the two-factor variances.",
    both=draws["both"].var() * table.size,
    corrected=corrected * table.size,
)

# %% tags=["hide-input"]
sets = [load_scores(chapter.study, chapter.results, r) for r in variance_recipes(chapter.study)]
ceiling = chapter.results(brain.stages(chapter.study))[-1]
if sets[0].reweightable:
    errors = compare_variances(*sets, (ceiling.sizes["subject"], int(ceiling.stimuli)))
    errors["z, paper's"] = errors.estimate / errors.both
    errors["z, corrected"] = errors.estimate / errors.corrected
    chapter.table(
        errors,
        "Standard errors for the mean trained model, from resampling subjects, stimuli or both "
        "(the paper's way), and corrected. z is the estimate over its standard error.",
    )
    ratio = errors.corrected / errors.both
    chapter.say(
        "On these data the correction shrinks the standard errors by at most {most:.1%}."
        if ratio.min() < 0.9995
        else "On these data the correction changes nothing: the two single-factor variances leave "
        "no excess to put down to noise.",
        most=1 - ratio.min(),
    )
else:
    chapter.left_out("The table of standard errors", "no model in this study has components")

# %% [markdown]
# ## What this does and does not show
#
# An inflated variance is cautious when you claim a difference. It is the opposite of cautious when
# you claim that a model *cannot be told* from the ceiling, and it widens the margin of the
# equivalence test too. The correction matters most where measurement noise, rather than the choice
# of stimuli, dominates.
#
# The three variances are themselves estimates. Each also holds some noise from the random choice of
# folds, which shrinks with their number and is not removed here. With few resamples, the bounds on
# the correction do much of the work.
#
# ```{exercise}
# :label: recipe-real-effects
# Give the simulated table real differences among its subjects and among its stimuli, each as large
# as the noise. How far off is the uncorrected variance now?
# ```
#
# ```{solution-start} recipe-real-effects
# :class: dropdown
# ```

# %%
varied = table + rng.normal(size=(30, 1)) + rng.normal(size=(1, 40))
true_variance = 1 / 30 + 1 / 40 + 1 / table.size
both = ((by_subject @ varied) * by_stimulus).sum(axis=1).var()
chapter.say("It is {ratio:.1f} times the true variance.", ratio=both / true_variance)

# %% [markdown]
# Noise averages out over all 1,200 cells, but a subject's own level averages out over only 30.
# Counting the small part three times then hardly matters.
#
# ```{solution-end}
# ```
