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
# # The whole pipeline in small
#
# The rest of this book shows pictures to large networks and compares them with brains. This lesson
# does all of that in miniature, with the same library calls: we draw the pictures, train a network,
# and test it against a **simulated** brain in the manner of both papers. It takes about twenty
# seconds, and downloads nothing.
#
# The question is that of {cite:t}`storrs2020`. A network may resemble a brain because of its
# *architecture*, because of its *training*, or because we *fitted* it to the data. How much does
# each contribute?

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils import summarise
from rsa_utils.book import figure, open_chapter, say, table
from rsa_utils.plots import (
    TRAINED,
    UNTRAINED,
    plot_bars,
    plot_lines,
    plot_maps,
    plot_montage,
    plot_rdms,
)

chapter = open_chapter()
seed = chapter.seed

# %% [markdown]
# ## Three sets of pictures
#
# Our world has four shapes, in any colour, size, place and orientation. We need three separate sets
# of them, as the paper does: one to train the network (its ImageNet), one to find the network's
# principal components (its ecoset), and the stimuli of the experiment.

# %%
from rsa_utils import draw_shapes

training, training_table = draw_shapes(2400, seed=3 * seed)
reference, reference_table = draw_shapes(300, seed=3 * seed + 1)
stimuli, stimulus_table = draw_shapes(48, seed=3 * seed + 2)

# %% tags=["hide-input"]
figure(
    plot_montage(stimuli, columns=12),
    "stimuli",
    "The 48 drawn stimuli of the simulated experiment, each 32 pixels wide.",
    alt="Four rows of coloured shapes on grey: discs, ovals, triangles and stars.",
    numbers=None,
)

# %% [markdown]
# ## A simulated brain
#
# Our brain region cares most whether a shape is round or pointed, then which shape it is, and a
# little about size and hue. It ignores place and orientation. We build it from the table of what we
# drew, not from any network, so no model is right by construction.

# %%
from rsa_utils import compute_rdm, simulate_subjects
from rsa_utils.data.drawings import shape_area_features

true_rdm = compute_rdm(shape_area_features(stimulus_table), "euclidean") ** 2
brain = simulate_subjects(true_rdm, subjects=12, noise=1.2, seed=seed)

# %% [markdown]
# ## A network and its untrained twin
#
# The network has three convolutional layers, an average over space, and four outputs. It learns to
# name the shape, and never sees the brain. Its *untrained twin* has the same architecture, with
# every weight replaced by a random number of the same typical size. Whatever the twin can do is
# owed to architecture alone.

# %%
from rsa_utils import Network, untrained_twin
from rsa_utils.models.small_network import accuracy, train_small_network

module = train_small_network(training, training_table["shape"].to_numpy(), seed=seed)
layers = ["conv1", "conv2", "conv3", "pool", "classifier"]
trained = Network("trained", module, layers, size=32)
networks = {"untrained": untrained_twin(trained, seed), "trained": trained}

# %% tags=["remove-input"]
correct = {
    name: accuracy(network.module, reference, reference_table["shape"].to_numpy())
    for name, network in networks.items()
}
say(
    t"""The network has {trained.parameters:,} parameters. It names {correct["trained"]:.0%} of new
    pictures correctly, and its twin {correct["untrained"]:.0%}. Guessing gives 25%."""
)

# %% [markdown]
# ## From units to components
#
# Each layer's response to a picture is a pattern, like any other. The first layer has 3,072 units,
# far too many to give each a weight of its own. So we find the 20 directions in which the layer
# varies most, its *principal components*, and reweight those. We find them on the reference
# pictures, so that the model owes nothing to the stimuli that will test it.

# %%
from rsa_utils.models.activations import layer_activations

on_reference = layer_activations(trained, reference)["conv3"].astype(float)
on_stimuli = layer_activations(trained, stimuli)["conv3"].astype(float)

centre = on_reference.mean(axis=0)
_, _, directions = np.linalg.svd(on_reference - centre, full_matrices=False)
by_hand = (on_stimuli - centre) @ directions[:20].T  # stimulus x component

# %% [markdown]
# `extract_models` does this for every layer, and also keeps each layer's raw RDM. A component's
# sign is arbitrary, so we compare sizes.

# %%
from rsa_utils import extract_models

models = {
    name: extract_models(network, stimuli, reference, components=20)["euclidean"]
    for name, network in networks.items()
}
conv3 = models["trained"].layers.index("conv3")
np.testing.assert_allclose(np.abs(models["trained"].coordinates[conv3]), np.abs(by_hand), atol=0.01)

# %% tags=["hide-input"]
pool = models["trained"].layers.index("pool")
drawn = {"brain, mean of 12": brain.matrices.mean(axis=0)} | {
    f"{name}, layer pool": model.rdms[pool] for name, model in models.items()
}
figure(
    plot_rdms(
        drawn,
        dict.fromkeys(stimulus_table["shape"], 12),
    ),
    "rdms",
    "The simulated brain's RDM, and the raw RDM of one late layer in each network.",
    alt="Three heat maps. The brain and the trained network have blocks on the diagonal.",
    numbers=drawn,
)
drawn = {name: model.coordinates[pool, :, :2] for name, model in models.items()}
figure(
    plot_maps(
        drawn,
        stimulus_table["shape"].to_numpy(),
    ),
    "components",
    "The drawn stimuli on the first two principal components of that layer.",
    alt="Two scatter plots. The shapes are mixed on the left and form groups on the right.",
    numbers=drawn,
)

# %% [markdown]
# ## The two-level fit
#
# Everything from lessons three to six is now one call for each network: resample subjects and
# stimuli, hold some of each out, reweight components and then layers, and score beside the ceiling.

# %%
from rsa_utils import bootstrap_reweighting

results = {
    name: bootstrap_reweighting(brain, model, bootstraps=200, folds=10, seed=seed)
    for name, model in models.items()
}

# %% tags=["hide-input"]
palettes = {"untrained": UNTRAINED, "trained": TRAINED}
scores = {
    f"{name}, {variant}": result.score.sel(variant=variant)
    for name, result in results.items()
    for variant in ("raw", "fitted")
}
colours = [palettes[name][variant] for name in results for variant in ("raw", "fitted")]
means = pd.DataFrame({name: score.mean("bootstrap").to_series() for name, score in scores.items()})
errors = pd.DataFrame({name: score.std("bootstrap").to_series() for name, score in scores.items()})
ceiling = results["trained"].ceiling.mean("bootstrap").values
figure(
    plot_bars(means, "Spearman correlation", errors, ceiling, colours=colours),
    "layers",
    'Held-out scores against the simulated brain, for each layer and the whole network ("all"). '
    "Error bars are one standard deviation over resamples of subjects and stimuli.",
    alt="Groups of four bars. The trained network's rise with depth; its twin's stay low.",
    numbers={"mean": means, "sd": errors},
)

# %% [markdown]
# Both networks met the same resamples, because they had the same seed. So we can subtract their
# scores resample by resample, and the luck that they share cancels.

# %%
whole = {name: score.sel(layer="all", drop=True) for name, score in scores.items()}
gains = {
    "training, without fitting": whole["trained, raw"] - whole["untrained, raw"],
    "training, with fitting": whole["trained, fitted"] - whole["untrained, fitted"],
    "fitting the untrained network": whole["untrained, fitted"] - whole["untrained, raw"],
    "fitting the trained network": whole["trained, fitted"] - whole["trained, raw"],
}
intervals = pd.DataFrame({name: summarise(gain).to_pandas() for name, gain in gains.items()}).T

# %% tags=["remove-input"]
table(
    intervals[["mean", "low", "high"]].rename_axis("gain from"),
    "Gains in the whole network's score on simulated data, with 95% bootstrap intervals.",
    digits=2,
)
fitting = (means["trained, fitted"] - means["trained, raw"]).drop("all")
say(
    t"""Trained and fitted, the whole network scores {means.loc["all", "trained, fitted"]:.2f},
    against {means.loc["all", "untrained, fitted"]:.2f} for its fitted twin and {ceiling[0]:.2f} for
    the lower bound of the ceiling. Within the trained network, fitting does most for layer
    {fitting.idxmax()} ({fitting.max():+.2f}) and least for layer {fitting.idxmin()}
    ({fitting.min():+.2f})."""
)

# %% [markdown]
# Fitting is not a free gift. It helps a layer that holds the right features among many irrelevant
# ones, such as place and orientation. It cannot help a layer that lacks them. And where the
# proportions are about right already, weights learnt from noisy data can *lower* the held-out
# score.

# %% [markdown]
# ## The other road: an encoding model
#
# {cite:t}`yamins2014` had electrodes, not voxels, and asked a different question: can a weighted
# sum of a layer's units predict *each recording site's* response to a new picture? That is an
# *encoding model*. It needs more pictures than RSA, since every site gets weights of its own. We
# record from 30 simulated sites in the same region, with 10 trials for each of the 300 reference
# pictures.

# %%
from rsa_utils.data.simulated_neurons import noisy_trials

tuning = shape_area_features(reference_table)
signal = np.random.default_rng(seed).normal(size=(30, tuning.shape[1])) @ tuning.T
responses = noisy_trials(signal, ceiling=0.8, trials=10, seed=seed)  # site x picture x trial

# %% [markdown]
# The logic is by now familiar. Fit on three quarters of the pictures, correlate prediction and
# response on the rest, and allow for noise. The ceiling here is each site's *reliability*, found by
# comparing halves of its trials, and the score is $r^2$ divided by it.

# %%
from rsa_utils import Regression, gram_matrix, held_out_splits, neural_predictivity

splits = held_out_splits(len(reference), repeats=3, seed=seed)


def explained(features):
    sites = neural_predictivity(gram_matrix(features), responses, splits, Regression("ridge"))
    return 100 * float(sites.explained_variance.median())


by_layer = pd.DataFrame(
    {
        name: {
            layer: explained(units)
            for layer, units in layer_activations(network, reference).items()
        }
        for name, network in networks.items()
    }
)

# %% tags=["hide-input"]
drawn = by_layer.rename_axis("layer")
figure(
    plot_lines(
        {"": drawn},
        "explainable variance explained (%)",
        colours=[UNTRAINED["pca"], TRAINED["fitted"]],
    ),
    "encoding",
    "How well each layer predicts the median simulated site, on held-out pictures.",
    alt="Two lines across the layers. The trained network's lies above its twin's.",
    numbers=drawn,
)
say(
    t"""The trained network's best layer is {by_layer["trained"].idxmax()}, at
    {by_layer["trained"].max():.0f}%, and its twin's best reaches
    {by_layer["untrained"].max():.0f}%. As a check on the method, the region's true features explain
    {explained(tuning):.0f}%."""
)

# %% [markdown]
# ## What the miniature does and does not show
#
# The three analyses give a model more and more freedom. A raw RDM has none. Reweighting may stretch
# the model's axes. An encoding model may also turn and blend them. More freedom forgives more, so a
# high score says less about the model as it stands, and the untrained twin becomes the control that
# matters.
#
# Training helps here because we built a brain that cares about shape, and trained the network on
# shape. Nothing in this lesson says that real brains are like that. For that we need
# [real data](../storrs/human_it.ipynb).
#
# ## Exercises
#
# ```{exercise}
# :label: small-pipeline-wrong-task
# Is it training that helps, or training on the *right task*? Train the same network to name the
# colour instead, and score it.
# ```
#
# ```{solution-start} small-pipeline-wrong-task
# :class: dropdown
# ```

# %%
colour_names = (4 * training_table["hue"]).to_numpy().astype(int)
module = train_small_network(training, colour_names, epochs=2, seed=seed)
colourist = Network("colour", module, layers, size=32)
model = extract_models(colourist, stimuli, reference, components=20)["euclidean"]

result = bootstrap_reweighting(brain, model, bootstraps=50, folds=10, seed=seed)
for variant in ("raw", "fitted"):
    print(f"{variant}: {result.score.sel(layer='all', variant=variant).mean():.2f}")

# %% [markdown]
# A network becomes sensitive to what its task needs. That is what lets the match between network
# and brain say something about what the brain region is *for*.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: small-pipeline-pixels
# Every comparison needs a humble baseline. Score the raw pixels, as an RDM and as an encoding
# model.
# ```
#
# ```{solution-start} small-pipeline-pixels
# :class: dropdown
# ```

# %%
from rsa_utils import LayeredModel

pixels = LayeredModel("pixels", ["pixels"], compute_rdm(stimuli.reshape(48, -1), "euclidean")[None])
result = bootstrap_reweighting(brain, pixels, bootstraps=50, folds=10, seed=seed)
print(f"RSA: {result.score.sel(layer='pixels', variant='raw').mean():.2f}")
print(f"encoding: {explained(reference):.0f}%")

# %% [markdown]
# Pixels carry size and hue, which the region cares a little about, and an encoding model can pick
# those out. A network has earned only what it scores above this. Compare the untrained twin.
#
# ```{solution-end}
# ```
