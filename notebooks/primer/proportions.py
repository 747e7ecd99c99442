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
# # The right features in the wrong proportions
#
# Suppose a network has found exactly the features that a brain region uses, but gives a thousand
# units to colour and ten to shape, where the brain does the opposite. Its RDM will be all about
# colour, and RSA will call it a poor model. Is that fair?
#
# {cite:t}`storrs2020` give every network a second chance: they let each feature be turned up or
# down, and ask how well the network can do *then*. This lesson builds that *reweighting* from two
# features upwards, on **simulated** subjects whose weights we plant ourselves. It runs in a few
# seconds.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils import compare_rdms, compute_rdm, condense, feature_model, simulate_subjects
from rsa_utils.book import figure, open_chapter, say, table
from rsa_utils.plots import GREY, TRAINED, plot_bars, plot_lines, plot_rdms

chapter = open_chapter()
rng = np.random.default_rng(chapter.seed)

# %% [markdown]
# ## Two features
#
# Each of 48 stimuli has a shape and a colour, each a single number. A feature on its own predicts
# an RDM: how far apart two stimuli are on that feature, $|x_i - x_j|$. We call that a *component
# RDM*. Our brain is nine parts shape to one part colour. Our model has the same two features, but
# colour varies five times as much as shape.


# %%
def component_rdms(features):
    return np.abs(features.T[:, :, None] - features.T[:, None, :])  # feature x stimulus x stimulus


shape, colour = np.sort(rng.normal(size=48)), rng.normal(size=48)
shape_rdm, colour_rdm = component_rdms(np.column_stack([shape, colour]))

brain = 0.9 * shape_rdm + 0.1 * colour_rdm
raw = compute_rdm(np.column_stack([shape, 5 * colour]), "euclidean")

# %% tags=["hide-input"]
drawn = {"shape": shape_rdm, "colour": colour_rdm, "brain": brain, "raw model": raw}
figure(
    plot_rdms(drawn, columns=4),
    "two_features",
    "Two component RDMs, a simulated brain that is mostly the first, and a model that is mostly "
    "the second. The stimuli are sorted by shape.",
    alt="Four heat maps. The first and third are smooth; the second and fourth are a plaid.",
    numbers=drawn,
)
say(
    t"""There is no noise here, and the model has everything that the brain has. Yet it scores only
    {compare_rdms(raw, brain):.2f}. Let us turn a dial that moves weight from colour to shape."""
)

# %%
dial = np.linspace(0, 1, 51)
scores = compare_rdms([share * shape_rdm + (1 - share) * colour_rdm for share in dial], brain)
print(f"best share for shape: {dial[scores.argmax()]:.2f}")

# %% tags=["hide-input"]
drawn = pd.DataFrame({"score": scores}, pd.Index(dial, name="share of the weight on shape"))
figure(
    plot_lines(
        {"": drawn},
        "Spearman correlation with the brain",
    ),
    "dial",
    "The same two features earn almost any score against the simulated brain, depending on their "
    "proportions.",
    alt="A curve that climbs from near zero to a peak of one at a share of 0.9.",
    numbers=drawn,
)

# %% [markdown]
# ## Many features: a regression on pairs
#
# With a hundred features we cannot turn a hundred dials by hand, and we need not. Treat each *pair*
# of stimuli as one observation, the brain's distances $y$ as the target, and the component RDMs as
# the predictors. The best weights solve
#
# $$ \min_{w \ge 0,\; c} \;\sum_{i<j} \Big( y_{ij} - c - \sum_k w_k\, |x_{ik} - x_{jk}| \Big)^2. $$
#
# This is ordinary regression but for $w \ge 0$, which makes it *non-negative least squares*. A
# negative weight would mean that differing on a feature makes two stimuli more *alike*, and no
# number of neurons could do that. The constant $c$ is an *offset*; an exercise returns to it.
#
# We plant weights on eight features. The model has all eight, but it is loudest on the ones that
# the brain ignores.

# %%
from scipy.optimize import nnls

features = rng.normal(size=(48, 8))
planted = np.array([4, 2, 1, 1, 0, 0, 0, 0])
loudness = np.array([1, 1, 1, 1, 2, 2, 2, 2])
truth = np.tensordot(planted, component_rdms(features), axes=1)

predictors = condense(component_rdms(features * loudness)).T  # pair x feature
weights, _ = nnls(predictors, condense(truth))
weights.round(6)

# %% [markdown]
# Without noise the planted weights come back exactly. With noise there is a danger: a flexible
# enough model can fit anything, so a good fit proves nothing. The weights must be found on some
# subjects and stimuli, and scored on *other* subjects and *other* stimuli, with the
# [ceiling in the same folds](noise_ceilings.ipynb). `bootstrap_reweighting` does that. It also
# repeats the whole analysis on resampled data, which gives the error bars of the
# [sixth lesson](inference.ipynb).

# %%
from rsa_utils import bootstrap_reweighting

subjects = simulate_subjects(truth, subjects=12, noise=1.2, seed=rng)


def analyse(layers, brain=subjects, **options):
    model = feature_model("toy", layers)
    return bootstrap_reweighting(
        brain, model, bootstraps=100, folds=10, seed=chapter.seed, **options
    )


result = analyse({"features": features * loudness})
recovered = result.component_weight.sel(layer="features")

np.testing.assert_allclose(recovered, planted, atol=1)

# %% tags=["hide-input"]
drawn = pd.DataFrame(
    {"planted": planted, "recovered": recovered}, pd.RangeIndex(1, 9, name="feature")
)
figure(
    plot_bars(
        drawn,
        "weight",
        colours=[GREY, TRAINED["fitted"]],
    ),
    "weights",
    "Planted weights, and the mean of the weights fitted to 12 noisy simulated subjects.",
    alt="Pairs of bars of nearly equal height for features 1 to 4, and nearly none for 5 to 8.",
    numbers=drawn,
)

# %% [markdown]
# ## What reweighting cannot rescue
#
# If reweighting made *every* model good, it would tell us nothing. So we try it on two more. One
# has eight features that have nothing to do with the brain. The other is subtler: it holds exactly
# the same information as the first model, but each of its features is a blend of all eight.

# %%
rotation, _ = np.linalg.qr(rng.normal(size=(8, 8)))
candidates = {
    "right features": features * loudness,
    "right features, blended": (features * loudness) @ rotation,
    "wrong features": rng.normal(size=(48, 8)),
}
results = {name: analyse({"features": values}) for name, values in candidates.items()}

# %% tags=["hide-input"]
variants = ["raw", "fitted"]
scores = {name: r.score.sel(layer="features", variant=variants) for name, r in results.items()}
means = pd.DataFrame({name: s.mean("bootstrap").to_series() for name, s in scores.items()}).T
errors = pd.DataFrame({name: s.std("bootstrap").to_series() for name, s in scores.items()}).T
ceiling = result.ceiling.mean("bootstrap").values
figure(
    plot_bars(
        means, "Spearman correlation", errors, ceiling, colours=[TRAINED[v] for v in variants]
    ),
    "three_models",
    "Scores on held-out simulated subjects and stimuli, before and after reweighting. Error bars "
    "are one standard deviation over resamples.",
    alt="Only the model with the right features rises to the noise ceiling after fitting.",
    numbers={"mean": means, "sd": errors},
)
say(
    t"""Reweighting lifts the right features from {means.loc["right features", "raw"]:.2f} to
    {means.loc["right features", "fitted"]:.2f}, where the ceiling's lower bound is
    {ceiling[0]:.2f}. The wrong features end at {means.loc["wrong features", "fitted"]:.2f}:
    whatever the fit found in the training data did not carry over. The blended model has the same
    raw RDM as the first, but fitted, it scores
    {means.loc["right features, blended", "fitted"]:.2f}."""
)

# %% [markdown]
# Reweighting can stretch a model along its axes, but it cannot turn them, so **the choice of axes
# is part of the model**. Storrs et al. use each layer's first 100 principal components. The
# encoding models of {cite:t}`yamins2014`, in the [final lesson](small_pipeline.ipynb), may blend
# features freely, and for them the first two models here would be the same.
#
# ## Two levels
#
# A network has many layers, and a brain region need not match just one. So there is a second fit,
# in the same folds: first the features within each layer, and then the layers' fitted RDMs. Here
# the four features that matter are split between two layers, and a third layer has none.

# %%
layers = {
    "early": (features * loudness)[:, [1, 2, 4, 5]],
    "middle": rng.normal(size=(48, 4)),
    "late": (features * loudness)[:, [0, 3, 6, 7]],
}
network = analyse(layers)

# %% tags=["remove-input"]
summary = network.score.sel(variant=variants).mean("bootstrap").to_pandas()
table(
    summary.rename(index={"all": "whole network"}),
    "Held-out scores of a simulated three-layer model. The raw whole network is itself a fit, but "
    "only of the second level: it weights the layers' raw RDMs.",
    digits=2,
)
say(
    t"""The best single layer reaches {summary["fitted"].drop("all").max():.2f}, and the layers
    together {summary.loc["all", "fitted"]:.2f}. This is the analysis that the next part of the book
    runs on real networks."""
)

# %% [markdown]
# ## What a fitted score does and does not show
#
# A raw score asks whether the model has the brain's geometry. A fitted score asks whether it has
# the *ingredients*. Both are fair questions, and the second is the weaker claim. Report both.
#
# Be slower to interpret the weights than the scores. Our features were independent. A real
# network's layers resemble each other, and then many sets of weights predict equally well.
#
# ## Exercises
#
# ```{exercise}
# :label: proportions-twins
# Give the model a ninth feature that is nearly a copy of the first. What happens to the score, and
# to the first feature's weight of 4?
# ```
#
# ```{solution-start} proportions-twins
# :class: dropdown
# ```

# %%
twin = features[:, 0] + 0.01 * rng.normal(size=48)
with_twin = analyse({"features": np.column_stack([features * loudness, twin])}).sel(
    layer="features"
)

first, ninth = with_twin.component_weight.sel(component=[1, 9]).values
print(
    f"score {with_twin.score.sel(variant='fitted').mean():.2f}, weights {first:.1f} and {ninth:.1f}"
)

# %% [markdown]
# The score stays, and the twins share the weight in a way that noise decides. A small weight does
# not show that a feature is unimportant, only that another could stand in for it.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: proportions-offset
# Distances that are not cross-validated carry a [positive bias](crossnobis.ipynb). Add 30 to every
# distance, which changes no rank, and fit with and without the offset $c$.
# ```
#
# ```{solution-start} proportions-offset
# :class: dropdown
# ```

# %%
biased = subjects.matrices + 30 * (1 - np.eye(48))
for offset in (True, False):
    fit = analyse({"features": features * loudness}, biased, offset=offset).sel(layer="features")
    score = fit.score.sel(variant="fitted").mean()
    print(f"offset={offset}: score {score:.2f}, weights {fit.component_weight.values.round(1)}")

# %% [markdown]
# With no offset, the fit can only imitate the constant by piling on features, including useless
# ones. Storrs et al. fit none, which suits crossnobis distances. The library fits one unless told
# otherwise, because most other distances need it.
#
# ```{solution-end}
# ```
