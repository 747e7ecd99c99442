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
# # Building a better model: HMO
#
# No single network with random filters comes near a primate at high variation. So
# {cite:t}`yamins2014` combined many, each chosen to be good where the earlier ones were bad, and
# called the procedure *hierarchical modular optimisation* (HMO; their Figure 2A). It uses the
# [screening images](image_sets.ipynb) alone, and never a test image or a neuron. This chapter runs
# in a few seconds from stored scores.
#
# The paper fixes the outline: boosting interleaved with a search over architectures, four layers
# and 1,250 outputs. The details were in a supplement that was not available, so they are this
# book's own design.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
components = None
candidates_per_round = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils.models.hmo.boosting import boost
from rsa_utils.models.hmo.mixture import Mixture
from rsa_utils.book.chapter import open_chapter
from rsa_utils.experiments.search.hmo import CLASSES, hmo_stage, stored_mixture
from rsa_utils.plots.hmo import boosting_course, mixture_diagram

chapter = open_chapter(
    components="encoding.search.hmo.components",
    candidates_per_round="encoding.search.hmo.candidates_per_round",
)
settings = chapter.study.encoding.search.hmo
(result,) = chapter.results([hmo_stage(chapter.study)])

# %% [markdown]
# ## Boosting on a toy
#
# Four simulated networks sort ten images into two classes. A 1 marks a mistake. The first is the
# best, and the second is nearly as good but makes the same mistakes.

# %%
wrong = np.array(
    [
        [0, 0, 0, 0, 0, 0, 0, 0, 1, 1],
        [0, 0, 0, 0, 0, 0, 0, 1, 1, 1],
        [1, 1, 1, 1, 0, 0, 0, 0, 0, 0],
        [1, 1, 1, 0, 0, 0, 0, 0, 1, 1],
    ],
    dtype=bool,
)
weights = np.full(10, 0.1)
first = (wrong @ weights).argmin()

error = wrong[first] @ weights
weights[wrong[first]] *= (1 - error) / error  # its mistakes now weigh as much as its successes
weights /= weights.sum()
second = (wrong @ weights).argmin()

assert boost(wrong, per_round=2, classes=2).kept == [first, second]
print(f"kept: row {first + 1}, then row {second + 1}")

# %% [markdown]
# Under the new weights the runner-up is useless, and a weaker network with *different* mistakes
# wins. With $K$ classes the factor becomes $(K - 1)(1 - e)/e$ for a weighted error $e$, which again
# leaves the network just kept at chance {cite:p}`hastie2009`.
#
# ## The procedure
#
# 1. Score a candidate by which screening images a linear classifier on its output gets wrong,
#    naming one of 36 objects. Each image is judged by a classifier trained on all the others.
# 2. In each round, [search](searches.ipynb) for three-layer networks with a low *weighted* error.
#    Keep the best one met so far, and raise the weight of its mistakes.
# 3. Average the kept networks' maps onto one 4 × 4 grid, put their channels on one scale, and join
#    them.
# 4. Run the same rounds again on the joined maps, with one-layer candidates that pool over the
#    whole grid. Side by side, the kept ones are the top layer.

# %% tags=["hide-input"]
images = int(result["votes"].sum())
chapter.figure(
    boosting_course(result, chance=1 / CLASSES),
    "hmo_course",
    f"The two stages of HMO on {images:,} screening images: {settings.components} rounds of "
    f"{settings.candidates_per_round} candidates each. Accuracy is unweighted, and degenerate "
    "candidates are not shown. A top candidate is only one part of the top layer. A network that "
    "carries no information scores below chance, since a left-out image's object is the rarest.",
    alt="Two scatter plots of accuracy against trial, with the kept candidates in red.",
)
mixture = stored_mixture(result)
outputs = sum(part.layer.filter.count for part in mixture.top)
chapter.figure(
    mixture_diagram(mixture),
    "figure_2a",
    f"The HMO network, with {outputs:,} outputs; compare the paper's Figure 2A. Each "
    "box also thresholds and normalises, and p is its pooling exponent. Every filter is random.",
    alt="A diagram: an image feeds rows of three layers, which join and feed a top layer.",
)

# %% [markdown]
# The weights follow from seeds, so the whole network is a short text from which it is rebuilt
# exactly.

# %%
text = mixture.model_dump_json()
assert Mixture.model_validate_json(text) == mixture
print(f"{len(text) / 1000:.0f} kB")

# %% [markdown]
# ## Does the reweighting have anything to work with?
#
# Boosting pays when a network gets most images right, so that its few mistakes single out a hard
# subset for a specialist. The table shows how far the weights moved. The *effective* number of
# images, $1 / \sum_i w_i^2$, equals the real number when all weigh the same.

# %% tags=["hide-input"]
lower = result.isel(stage=0)
rounds = pd.DataFrame(
    {
        "Accuracy (%)": 100 * lower["accuracy"].values[lower["kept"].values],
        "Weighted accuracy (%)": 100 * lower["weighted_accuracy"].values,
        "Effective images": lower["effective_images"].values.round().astype(int),
    },
    index=pd.RangeIndex(1, settings.components + 1, name="Round"),
)
chapter.table(rounds, "The network kept in each round of the first stage.", digits=1)
accuracy, overlap = rounds["Accuracy (%)"].mean(), result["error_correlation"].values
chapter.say(
    """The kept networks are right on {accuracy:.0f}% of the images, against {chance:.1f}% by
    chance, and {never:.0%} of the images defeat all of them. Their mistakes correlate at
    {overlap:.2f} on average. In the last round the weights amount to {effective:.0%} of the images.
    {moral}""",
    accuracy=accuracy,
    chance=100 / CLASSES,
    never=result["votes"].values[0] / images,
    overlap=overlap[np.triu_indices(len(overlap), 1)].mean(),
    effective=rounds["Effective images"].iloc[-1] / images,
    moral="When most images are mistakes, stressing the mistakes changes the task only slowly, so "
    "each round looks for much the same network."
    if accuracy < 50
    else "Mistakes are the minority, so the weights can single out a hard subset.",
)

# %% [markdown]
# ## What this does and does not show
#
# The accuracies above chose the networks, so they flatter them. Whether the mixture is any good,
# and whether the reweighting earned its place, must be settled on images that HMO never saw: that
# is the [next chapter](transfer.ipynb). Note also how little was optimised. A modern network tunes
# millions of weights by gradient descent, where HMO tunes a few hundred settings by trial and
# error.
#
# ```{exercise}
# :label: hmo-weak-learners
# A network is right on 90% of 4,500 images, and another on 15%. With 36 classes, how many effective
# images remain after one round that keeps each?
# ```
#
# ```{solution-start} hmo-weak-learners
# :class: dropdown
# ```

# %%
remaining = {}
for right in (0.9, 0.15):
    mistakes = np.arange(4500)[None] >= right * 4500
    after = boost(mistakes, per_round=1, classes=36).weights[-1]
    remaining[right] = round(1 / np.sum(after**2))
remaining

# %% [markdown]
# After the strong network, the next round works on a small, hard subset. After the weak one it
# faces nearly the same task again.
#
# ```{solution-end}
# ```
