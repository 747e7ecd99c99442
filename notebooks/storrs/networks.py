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
# # From images to a network's RDMs
#
# What does a network make of the pictures that the subjects saw? {cite:t}`storrs2020` put this
# question to nine architectures, each with trained and with random weights, and reduce every layer
# to its first 100 principal components. This chapter shows the stimuli (their Figure 1a), rebuilds
# their Table 1 from the networks themselves, and explains how to find the components of a layer
# that is too large for memory. It runs in a few seconds from stored results. Without them, it first
# has to run every network on every picture.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
components = None
reference_count = None
overrides = {}

# %% tags=["hide-cell"]
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from rsa_utils.models.components import gram_of
from rsa_utils.models.published import published_values
from rsa_utils.models.representations import RECIPES
from rsa_utils.book.chapter import open_chapter
from rsa_utils.experiments.rsa import networks, pictures
from rsa_utils.plots.images import plot_montage
from rsa_utils.plots.networks import plot_layer_rdms, plot_layer_sizes, plot_variance_kept

chapter = open_chapter(components="rsa.components", reference_count="rsa.reference_count")
rsa = pictures.picture_settings(chapter.study)
recipe = RECIPES[rsa.brain.normalised]
_ = chapter.results(networks.stages(chapter.study))  # all checks run before any network does

specs = networks.described_networks(chapter.study)
anatomy = dict(zip(specs, chapter.results(list(map(networks.layers_stage, specs))), strict=True))
summaries = {spec.title: {} for spec in rsa.networks}
for spec, trained in networks.instances(chapter.study):
    (summary,) = chapter.results([networks.summary_stage(chapter.study, spec, trained)])
    summaries[spec.title]["trained" if trained else "untrained"] = summary.sel(recipe=recipe)

# %% [markdown]
# ## The stimuli

# %% tags=["remove-input"]
own_stimuli = isinstance(rsa.stimuli, Path)
if not own_stimuli:
    chapter.say(
        """The paper's 62 images are not public. Their **substitute** is the set of 92 images of
        {{cite:t}}`kriegeskorte2008`, which is of the same kind: isolated bodies, faces and objects.
        Here they are on {ground}.""",
        ground="grey" if rsa.stimuli == "kriegeskorte92" else "white",
    )

# %% tags=["hide-input"]
with chapter.needs_download("The figure of the stimuli"):
    stimuli = pictures.load_stimuli(chapter.study)
    sample = stimuli[:240]
    chapter.figure(
        plot_montage(sample),
        "figure_1a",
        f"{'The' if len(sample) == len(stimuli) else 'The first'} {len(sample)} stimuli, in the "
        "order of the RDMs' rows: left to right, then down. This corresponds to the paper's "
        "Figure 1a.",
        alt="A grid of the stimulus images.",
    )

# %% tags=["remove-input"]
if own_stimuli:
    order = pictures.stimulus_order(chapter.study)
    chapter.say(
        "**Check the order.** The rows of the brain RDMs stand for these files. {files}.",
        files=[f"{row}: {file}" for row, file in zip(order["row"], order["file"], strict=True)],
    )

# %% [markdown]
# Each image is resized, whole, to the network's own input size, and its colours are shifted and
# scaled as that network's training images were.
#
# ## The networks and their key layers
#
# A network is a long chain of small *processing steps*: convolutions, normalisations,
# nonlinearities, poolings, and sums or concatenations that join parallel branches. Neighbouring
# steps differ little, so the paper records only *key layers*: the output of each convolution after
# its nonlinearity or, where a network is built from blocks, the output of each block. The table is
# made by building each architecture and following an image through it.

# %% tags=["hide-input"]
published = published_values()
rows = []
for spec, network in anatomy.items():
    row = {
        "network": spec.title,
        "key layers": spec.entry.rule if spec.entry and not spec.layers else "",
        "count": network.sizes["layer"],
        "input side": int(network["input_size"]),
        "steps": int(network["steps"]),
        "million parameters": float(network["parameters"]) / 1e6,
    }
    if not row["key layers"]:
        row["key layers"] = ", ".join(network["layer"].values)
    if chapter.study.papers and spec.is_published:
        printed = published.loc[spec.name]
        row["published count"] = f"{printed.key_layers:.0f}"
        row["published million parameters"] = f"{printed.million_parameters:g}"
        row["published top-5 error"] = f"{printed.top5_error_percent}%"
    rows.append(row)
table = pd.DataFrame(rows)
if "published count" in table:
    table.insert(3, "published count", table.pop("published count"))
chapter.table(table[["network", "key layers"]], "Which layers of each network are recorded.")
chapter.table(
    table.drop(columns="key layers").rename(columns={"count": "key layers"}),
    "The networks, as in the paper's Table 1. Columns marked as published are the paper's. The "
    "others are counted from the networks. Steps on parallel branches all count.",
    digits=2,
)

# %% tags=["remove-input"]
if "published count" in table:
    compared = table.dropna()
    unequal = compared[compared["count"] != compared["published count"].astype(int)]
    chapter.say(
        """The paper gives both a rule and a count for each network. They agree for {agree} of the
        {total}. For {names} the rule gives another count than the printed one, and this book
        follows the rule. The paper counted from 25 to 825 steps in MATLAB's versions of the
        networks. These PyTorch versions have from {fewest} to {most}.""",
        agree=len(compared) - len(unequal),
        total=len(compared),
        names=list(unequal["network"]) or "none",
        fewest=int(compared["steps"].min()),
        most=int(compared["steps"].max()),
    )
chapter.say("The scores in the following chapters are those of {names}.", names=list(summaries))

# %% tags=["hide-input"]
chapter.figure(
    plot_layer_sizes(list(anatomy.values())),
    "layer_sizes",
    "The size of every key layer against its depth. Both axes are logarithmic.",
    alt="One line for each network, showing its layers' numbers of units against their depth.",
)

# %% [markdown]
# ## Untrained twins
#
# If a trained network resembles the brain, is that thanks to its training, or would any network of
# that shape do? The control is a *twin*: the same architecture, with each tensor of weights or
# biases redrawn from a normal distribution with the trained tensor's mean and standard deviation.
# The weights are as large as before, but their arrangement is gone. Take an edge detector:

# %%
rng = np.random.default_rng(chapter.study.seed)
edge_detector = np.outer(np.ones(7), np.linspace(-1, 1, 7))
twins = rng.normal(edge_detector.mean(), edge_detector.std(), size=(1000, 7, 7))

edge = np.sign(edge_detector)
response, twin_responses = np.sum(edge_detector * edge), np.sum(twins * edge, axis=(1, 2))

# %% tags=["remove-input"]
chapter.say(
    """The detector answers an edge with {response:.0f}. Its twins answer with {mean:.1f} on
    average, give or take {spread:.1f}. They still respond, but to no feature in particular.""",
    response=response,
    mean=twin_responses.mean(),
    spread=twin_responses.std(),
)

# %% [markdown]
# `load_network(name, trained=False, seed=0)` does this to every tensor of a real network. The paper
# does not say what became of the running means and variances that batch normalisation stores. They
# are not weights or biases, so here they are kept.

# %% tags=["hide-input"]
first = rsa.networks[0].title
examples = chapter.results(networks.example_stages(chapter.study))
distance = "correlation" if rsa.brain.normalised else "Euclidean"
chapter.figure(
    plot_layer_rdms(
        {
            state: example["rdm"].sel(recipe=recipe)
            for state, example in zip(summaries[first], examples, strict=True)
        }
    ),
    "example_rdms",
    f"Raw RDMs of {first}, from its first key layer to its last. Rows and columns are the stimuli, "
    f"and colour is the percentile of the {distance} distance between their activation patterns.",
    alt="Square heat maps for layers of increasing depth, one row for each version of the network.",
)

# %% [markdown]
# ## Principal components without the units
#
# The next chapters fit one weight to each feature of a layer. A million weights cannot be fitted to
# a few thousand distances, so the paper keeps the directions along which the layer's activity
# varies most over a separate set of natural *reference* pictures: its principal components.

# %% tags=["remove-input"]
count = summaries[first]["trained"].attrs["reference_images"]
largest = max(anatomy.values(), key=lambda network: int(network["units"].max()))
units = int(largest["units"].max())
chapter.say(
    """The paper's reference is 3,020 pictures from ecoset. Here it is {count:,} {source}. The usual
    algorithm wants all their activations in memory at once. The largest layer of {name} has
    {units:,} units, which comes to {size:.2g} GB.""",
    count=count,
    source={
        "caltech101": "pictures from Caltech-101, a substitute",
        None: "images: the stimuli themselves",
    }.get(rsa.reference_images, "pictures of your own"),
    name=largest.attrs["network"],
    units=units,
    size=4 * units * count / 1e9,
)

# %% [markdown]
# There is a way round. Put the centred reference patterns in the rows of $X$. Their *Gram matrix*
# $XX^\top$ holds the dot product of every pair of images. It is small, however many units there
# are, and it is a sum over units, so it can be added up a block of units at a time. Take a
# simulated layer with 60 reference images, 12 stimuli and 5,000 units.

# %%
features = rng.normal(size=(72, 20)) / np.arange(1, 21)
patterns = np.maximum(features @ rng.normal(size=(20, 5000)), 0)
shown, reference = slice(0, 12), slice(12, 72)

gram = np.zeros((72, 72))
for block in np.split(patterns, 10, axis=1):  # only 500 units are needed at a time
    centred = block - block[reference].mean(axis=0)
    gram += centred @ centred.T

# %% [markdown]
# If $XX^\top v = \lambda v$, then $X^\top v / \sqrt{\lambda}$ is a principal axis. We never need
# the axis itself, only where a centred stimulus pattern $y$ lies on it, and that takes dot products
# alone:
#
# $$ y \cdot \frac{X^\top v}{\sqrt{\lambda}} = \frac{(X y) \cdot v}{\sqrt{\lambda}} $$

# %%
values, vectors = np.linalg.eigh(gram[reference, reference])
values, vectors = values[::-1][:5], vectors[:, ::-1][:, :5]  # the five largest
by_hand = gram[shown, reference] @ vectors / np.sqrt(values)

usual = PCA(5, svd_solver="full").fit(patterns[reference]).transform(patterns[shown])
library = gram_of(patterns).coordinates(shown, reference, 5)
np.testing.assert_allclose(abs(by_hand), abs(usual))  # an axis's sign is arbitrary
np.testing.assert_allclose(abs(library), abs(usual))

# %% [markdown]
# All three agree, and nothing was approximated. The raw RDM comes from the same matrix, because
# $\lVert x_i - x_j \rVert^2 = G_{ii} + G_{jj} - 2 G_{ij}$.

# %%
np.testing.assert_allclose(gram_of(patterns).distances(shown), squareform(pdist(patterns[shown])))

# %% [markdown]
# `extract_models(network, stimuli, reference)` does this for every key layer of a real network, in
# two ways. Against Euclidean or crossnobis brain data it leaves the patterns as they are, as the
# paper does. Against correlation distances it first centres each pattern and scales it to unit
# length, so that model and brain both ignore overall activity.
#
# The components are chosen to describe the reference pictures. How much of the variation among the
# *stimuli* do they keep?

# %% tags=["hide-input"]
kept = {
    name: {state: summary["kept"] for state, summary in versions.items()}
    for name, versions in summaries.items()
}
basis = f"{count:,} reference images" if rsa.reference_images else "the stimuli themselves"
chapter.figure(
    plot_variance_kept(kept),
    "variance_kept",
    f"The share of the stimuli's variance that lies along at most {rsa.components} principal "
    f"components of {basis}, in each key layer. A constant layer has no point.",
    alt="One panel for each network, with the percentage of variance kept against the layer.",
)
shares = np.concatenate([versions["trained"] for versions in kept.values()])
chapter.say(
    """In the trained networks the components keep from {least:.0%} to {most:.0%} of it, and
    {median:.0%} in the median layer. Whatever they leave out, no reweighting can bring back.""",
    least=np.nanmin(shares),
    most=np.nanmax(shares),
    median=np.nanmedian(shares),
)

# %% [markdown]
# ## When a layer has nothing to say
#
# Random weights can silence a layer, or bury the differences between images under activity that all
# images share. Networks compute with about seven digits, so what then remains is rounding error. A
# rank correlation ignores scale, and would score that error like any other RDM. This simulated
# layer computes $(x + b) - x$, which is $b$ for every image:

# %%
x, b = patterns[shown].astype(np.float32), rng.normal(size=5000).astype(np.float32)
rounding_rdm = pdist((x + b) - x)
likeness = np.corrcoef(rounding_rdm, pdist(x))[0, 1]

# %% tags=["remove-input"]
chapter.say(
    """Its distances should all be 0. They are about {size:.0e}, and they correlate at {r:.2f} with
    the distances between the inputs.""",
    size=rounding_rdm.mean(),
    r=likeness,
)

# %% [markdown]
# So the library measures each layer's rounding error, by running a few images at both seven and
# sixteen digits. Where the signal is not far larger than that error, it uses sixteen throughout.
# A layer whose images still do not differ is *constant*: its RDM is exactly zero, and it scores 0.

# %% tags=["remove-input"]
special = pd.DataFrame(
    {
        "network": f"{name}, {state}",
        "outcome": outcome,
        "layers": "all" if len(layers) == summary.sizes["layer"] else ", ".join(layers),
    }
    for name, versions in summaries.items()
    for state, summary in versions.items()
    for precision, outcome in (("float64", "needed sixteen digits"), ("constant", "constant"))
    if len(layers := summary["layer"].values[summary["precision"].values == precision])
)
if special.empty:
    chapter.say("In this study, seven digits were enough for every layer, and none was constant.")
else:
    chapter.table(special, "The layers of this study for which seven digits were not enough.")

# %% [markdown]
# ## What this does and does not show
#
# An RDM describes one instance of a network on one set of stimuli. Networks that are given by name
# have the public PyTorch weights, not the MATLAB ones of the paper, and each twin is a single
# random draw. The error bars of later chapters cover other subjects and other stimuli. They do not
# cover another training run, another draw or other reference pictures.
#
# ```{exercise}
# :label: networks-reference-size
# In the simulated layer, how much of the stimuli's variance do 5 components keep if they come from
# 6, 20 or 60 reference images? And if they come from the stimuli themselves?
# ```
#
# ```{solution-start} networks-reference-size
# :class: dropdown
# ```

# %%
layer, total = gram_of(patterns), patterns[shown].var(axis=0).sum()
sources = {f"{n} other images": slice(12, 12 + n) for n in (6, 20, 60)} | {"the stimuli": shown}
variance = {name: layer.coordinates(shown, s, 5).var(axis=0).sum() for name, s in sources.items()}
chapter.table(
    (pd.Series(variance) / total).rename_axis("reference").to_frame("share kept"),
    "The share of the simulated stimuli's variance that five components keep.",
)

# %% [markdown]
# Few reference images give axes that suit those images and little else. No axes can keep more than
# the stimuli's own, but those say nothing about the dimensions along which natural images vary,
# which is what the paper asks about.
#
# ```{solution-end}
# ```
