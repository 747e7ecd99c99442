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
# # The procedure: reweighting, cross-validated twice
#
# A network might have the right features in the wrong proportions: too many units for texture, say,
# and too few for faces. Its {term}`RDM` would then match the brain's poorly, although a change of
# emphasis is all that it lacks. Can the brain data choose that emphasis, without the fit flattering
# the network? This chapter builds the procedure of {cite:t}`storrs2020` (their Figure 2) on
# **simulated** data, where we know the truth.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.stats import spearmanr

from rsa_utils import LayeredModel, RDMs, Resampling, bootstrap_reweighting, reweight
from rsa_utils.book import answer, figure, open_chapter, table
from rsa_utils.plots import plot_fold, plot_two_levels

chapter = open_chapter()
rng = np.random.default_rng(chapter.seed)

# %% [markdown]
# ## A layer becomes a set of small RDMs
#
# A {term}`layer` can have a million units, far too many to weight one by one. The paper first
# reduces each layer to its 100 {term}`principal components`. Stimulus $i$ then has a position
# $x_{ik}$ on each component $k$, and each component makes an RDM of its own:
#
# $$d^{(k)}_{ij} = |x_{ik} - x_{jk}|$$
#
# Our toy network has three layers of four components. The simulated brain draws on just three of
# those twelve, and each of ten subjects sees that truth through noise.

# %%
stimuli, subjects = 24, 10
coordinates = rng.normal(size=(3, stimuli, 4))  # layer, stimulus, component
coordinates[2, :, 1] += np.repeat([-1.5, 1.5], stimuli // 2)  # two categories
differences = coordinates[:, :, None] - coordinates[:, None]
components = np.abs(differences)  # layer, stimulus, stimulus, component

truth = components[1, ..., 0] + components[2, ..., 1] + 0.5 * components[2, ..., 3]
noise = np.triu(rng.normal(scale=2.5, size=(subjects, stimuli, stimuli)), 1)
brain = RDMs(truth + noise + noise.transpose(0, 2, 1))
raw_rdms = np.linalg.norm(differences, axis=-1)
model = LayeredModel("toy", ["early", "middle", "late"], raw_rdms, coordinates)

# %% [markdown]
# ## Who is fitted, and who is tested
#
# Two loops surround every fit. The outer one is a **bootstrap**: it draws subjects and stimuli with
# replacement, to show how much the result would vary if the experiment were run again with other
# people and other pictures. The inner one is **cross-validation**: each *fold* holds out some of
# the drawn subjects and stimuli.

# %%
resample = Resampling(stimuli, subjects, folds=1, seed=chapter.seed)[0]


# %% tags=["hide-input"]
def roles(draw):
    columns = {"item": draw.distinct + 1, "copies": draw.copies, "held out": draw.held_out[0]}
    return pd.DataFrame(columns)


figure(
    plot_fold(resample),
    "fold",
    "One fold of one resample of the simulated experiment. A repeated number is an item that was "
    "drawn more than once. Weights are fitted on the blue subjects and pairs, and scored on the "
    "orange ones.",
    alt="A column of subjects and a matrix of stimulus pairs, coloured by their role in the fold.",
    numbers={"subjects": roles(resample.subjects), "stimuli": roles(resample.stimuli)},
)

# %% [markdown]
# Three details in that picture keep the test honest.
#
# - **All copies of an item are on one side.** Otherwise a "new" stimulus would be one that the fit
#   has already seen.
# - **Pairs of one training and one test stimulus are unused** (grey): they are half familiar.
# - **Pairs of two copies of one stimulus are dropped** (black). Every RDM has a zero there, so
#   every model would get them right for nothing. Other repeated pairs stay, and count once for each
#   copy.


# %%
def side(draw, held_out):
    """The items on one side of the fold, each as often as it was drawn."""
    chosen = draw.held_out[0] == held_out
    return np.repeat(draw.distinct[chosen], draw.copies[chosen])


def pairs(items):
    first, second = (items[index] for index in np.triu_indices(len(items), 1))
    return first[first != second], second[first != second]


train, test = pairs(side(resample.stimuli, False)), pairs(side(resample.stimuli, True))
target = brain.matrices[side(resample.subjects, False)].mean(axis=0)

# %% [markdown]
# ## Two levels of fitting
#
# The **first level** finds, within each layer, the weights that bring its component RDMs closest to
# the training subjects' mean RDM $y$:
#
# $$\min_{w \ge 0} \sum_{\text{training pairs } ij} \Big(y_{ij} - \sum_k w_k\, d^{(k)}_{ij}\Big)^2$$
#
# Weights may not be negative. A feature can be stressed or ignored, but it cannot make two stimuli
# *more* alike by differing between them. This is {term}`non-negative least squares`, or `nnls` in
# SciPy. The **second level** solves the same problem again, with the layers' fitted RDMs as its
# ingredients.

# %%
within = np.array([nnls(layer[train], target[train])[0] for layer in components])
layers = (components * within[:, None, None]).sum(axis=-1)  # each layer's fitted RDM

across = nnls(np.transpose([layer[train] for layer in layers]), target[train])[0]
prediction = (layers * across[:, None, None]).sum(axis=0)

# %% tags=["hide-input"]
held_out_mean = brain.matrices[side(resample.subjects, True)].mean(axis=0)
figure(
    plot_two_levels(model, within, across, held_out_mean),
    "figure_2",
    "The two-level fit (after the paper's Figure 2), on simulated data. Under each RDM is the "
    "weight that this fold gave it. The truth uses the first component of the middle layer, and "
    "the second and fourth of the late one. The brain RDM is the test subjects' mean.",
    alt="Rows of component RDMs are summed into layer RDMs, and those into one prediction.",
    numbers=pd.DataFrame(within, model.layers)
    .rename(columns=lambda k: f"component {k + 1}")
    .assign(layer=across),
)

# %% [markdown]
# The score is the {term}`Spearman correlation` on the test pairs, with each test subject in turn.
# The lower bound of the {term}`noise ceiling` is scored in just the same way, with the training
# subjects' mean standing in for a model. The library's `reweight` does all this for a list of
# resamples, and `range(1)` picks the first.


# %%
def score(rdm):
    tested = brain.matrices[side(resample.subjects, True)]
    return np.mean([spearmanr(rdm[test], subject[test]).statistic for subject in tested])


library = reweight(brain, model, [resample], range(1), offset=False)
found = [library.score.sel(layer="all", variant="fitted").item(), library.ceiling.values[0, 0]]
compared = {"by hand": [score(prediction), score(target)], "library": found}
table(pd.DataFrame(compared, ["fitted network", "lower ceiling"]), "The scores of this fold.", 6)

# %% [markdown]
# The library gives the same two numbers. That is the whole method. The paper repeats it for 200
# folds in each of 1,000 resamples, for every layer, which is why the library's version is compiled.
#
# ## The variants
#
# Every fold scores each layer, and the whole network, in up to four ways:
#
# | Variant | Within a layer | Across layers |
# |---|---|---|
# | `mean` | the full feature space | equal weights |
# | `raw` | the full feature space | fitted |
# | `pca` (reduced) | components, equal weights | fitted |
# | `fitted` | components, fitted weights | fitted |

# %%
result = bootstrap_reweighting(brain, model, bootstraps=200, folds=20, seed=chapter.seed)
means, bounds = result.score.mean("bootstrap"), result.ceiling.mean("bootstrap")
table(means.to_pandas(), "Mean held-out scores on the simulated data.")

# %% tags=["remove-input"]
whole = means.sel(layer="all").to_series()
answer(
    t"""Yes: fit the weights on some subjects and stimuli, and score them only on others. In this
    simulation the brain uses three of a toy network's twelve components. With its layers as they
    are, the network's rank correlation with the brain is {whole.raw:.2f}. With its components
    reweighted, it is {whole.fitted:.2f} on new subjects and new stimuli, where the noise ceiling is
    {bounds[0]:.2f} to {bounds[1]:.2f}."""
)

# %% [markdown]
# ## Two recipes
#
# The paper's brain RDMs are {term}`crossnobis distances <Crossnobis distance>`, for which zero
# means "no difference". The **literal** recipe follows the paper: Euclidean distances between
# activations, and no constant in the fit. {term}`Correlation distances <Correlation distance>` have
# no such zero, because noise keeps even two responses to one image apart. For them the book uses an
# **adapted** recipe:
#
# 1. The fit includes a free constant, the *offset*. Without it, the weights are spent on imitating
#    the data's baseline.
# 2. Each activation pattern is centred and scaled to unit length, as a correlation does.
#
# Both changes were chosen after a pilot analysis of the substitute data, so those data are no
# independent test of them. The book therefore judges the claims that rest on those data
# [under both recipes](recipe.ipynb).
#
# ## What a fitted score does and does not show
#
# A high fitted score says that the brain's geometry can be *built from* the network's components.
# It does not say that the network, as it stands, has that geometry: a layer's raw score says that.
# Nor should the weights be read too closely. Where components resemble each other, different folds
# give the weight to different ones.
#
# ```{exercise}
# :label: procedure-offset
# Add 20 to every dissimilarity of the simulated brain. That changes no rank, so no Spearman
# correlation with a *fixed* model. What does it do to the fitted score, with and without an offset?
# ```
#
# ```{solution-start} procedure-offset
# :class: dropdown
# ```


# %%
def whole_fitted(rdms, offset):
    fit = bootstrap_reweighting(rdms, model, bootstraps=100, folds=10, offset=offset)
    return float(fit.score.sel(layer="all", variant="fitted").mean())


data = {"as it was": brain.matrices, "plus 20": brain.matrices + 20 * (1 - np.eye(stimuli))}
rows = {
    name: [whole_fitted(rdms, offset) for name, rdms in data.items()]
    for name, offset in (("offset", True), ("no offset", False))
}
table(pd.DataFrame(rows, index=list(data)), "The fitted score on simulated data.")

# %% [markdown]
# The offset absorbs the constant exactly. Without one, the fit can only raise all distances by
# giving weight to every component, wanted or not.
#
# ```{solution-end}
# ```
