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
# # From patterns to an RDM
#
# A scanner gives you voxels, an electrode array gives you neurons, and a network gives you units.
# None of them line up: there is no unit that *is* voxel 17. How, then, can we ask whether a network
# and a brain represent the world in the same way?
#
# Representational similarity analysis (RSA) sets the channels aside and asks which stimuli each
# system treats as alike {cite:p}`kriegeskorte2008rsa`. This lesson builds that idea in four steps:
# patterns, distances, a map and a comparison. Like the rest of the primer it runs in seconds on
# **simulated** data, so there is always a truth to check the answer against. It assumes that you
# know what a correlation is and can read NumPy.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils.book import figure, open_chapter, say, table
from rsa_utils.plots import plot_against, plot_maps, plot_matrices, plot_rdms

chapter = open_chapter()
rng = np.random.default_rng(chapter.seed)

# %% [markdown]
# ## Two brains that agree, and do not look it
#
# We show 24 pictures: six each of faces, bodies, tools and places. Our imaginary brain region cares
# most about whether a thing is alive, somewhat about its category, and a little about what makes
# each picture unique. We write that down as a table of *features*, with one row for each picture.

# %%
category = np.repeat(["face", "body", "tool", "place"], 6)
is_animate = np.isin(category, ["face", "body"])
in_category = category[:, None] == np.unique(category)

features = np.column_stack([1.5 * is_animate, 0.8 * in_category, 0.2 * rng.normal(size=(24, 8))])
features -= features.mean(axis=0)

# %% [markdown]
# No instrument shows these features directly. Each voxel responds to its own haphazard mixture of
# them, plus noise, and the mixtures differ from person to person. A picture's *pattern* is its row
# of responses across all the voxels.


# %%
def measure(voxels, noise=0.5):
    mixtures = rng.normal(size=(features.shape[1], voxels))
    return features @ mixtures + rng.normal(scale=noise, size=(24, voxels))


first, second = measure(voxels=80), measure(voxels=120)

# %% tags=["hide-input"]
drawn = {"first subject": first, "second subject": second}
figure(
    plot_matrices(drawn, "picture", "voxel", "response"),
    "patterns",
    "Simulated response patterns of two subjects to the same 24 pictures. Each row is a pattern. "
    "Both come from the same features, yet no column of one corresponds to a column of the other.",
    alt="Two heat maps with 24 rows and different numbers of columns, each with its own stripes.",
    numbers=drawn,
)

# %% [markdown]
# ## Distances
#
# We cannot compare a row on the left with a row on the right; they are not even the same length. We
# *can* compare two rows on the same side. Think of a pattern as a point in a space with one axis
# for each voxel. The Euclidean distance between patterns $x_i$ and $x_j$ is
#
# $$ d_{ij} = \sqrt{\textstyle\sum_v (x_{iv} - x_{jv})^2}. $$
#
# The table of these distances, for every pair of stimuli, is the *representational dissimilarity
# matrix*, or RDM.

# %%
differences = first[:, None, :] - first[None, :, :]  # picture x picture x voxel
by_hand = np.sqrt((differences**2).sum(axis=2))
by_hand.shape

# %% [markdown]
# The sum has removed the voxels. Whatever was measured, the RDM is 24 by 24. The library computes
# the same numbers, and we check that it does.

# %%
from rsa_utils import compute_rdm

np.testing.assert_allclose(compute_rdm(first, "euclidean"), by_hand)

rdms = {
    "true features": compute_rdm(features, "euclidean"),
    "first subject": compute_rdm(first, "euclidean"),
    "second subject": compute_rdm(second, "euclidean"),
}

# %% tags=["hide-input"]
blocks = dict.fromkeys(category, 6)
figure(
    plot_rdms(rdms, blocks),
    "rdms",
    "RDMs of the hidden features and of the two simulated subjects. Dark cells are pairs with "
    "similar patterns. The diagonal, each picture against itself, is left blank.",
    alt="Three square heat maps with the same four dark blocks nested in two larger ones.",
    numbers=rdms,
)

# %% [markdown]
# Now the agreement is plain. Each RDM has four small dark blocks, the categories, inside two larger
# ones, the animate and the inanimate. Random mixing scrambled the patterns but roughly kept the
# distances between them. That arrangement of distances is the region's *representational geometry*.
#
# ## Which distance?
#
# Choosing a distance is choosing what to ignore. Take one pattern and make three copies: a stronger
# one, one with every voxel raised equally, and one with its voxels shuffled.

# %%
pattern = first[0]
copies = {"doubled": 2 * pattern, "raised by 1": pattern + 1, "shuffled": rng.permutation(pattern)}

from_original = {
    distance: compute_rdm([pattern, *copies.values()], distance)[0, 1:]
    for distance in ("euclidean", "cosine", "correlation")
}

# %% tags=["remove-input"]
table(
    pd.DataFrame(from_original, list(copies)).rename_axis("copy"),
    "Distances from a simulated pattern to three altered copies of it. Compare within a column: "
    "each distance has its own units.",
    digits=2,
)

# %% [markdown]
# Euclidean distance counts every change. *Cosine* distance looks only at a pattern's direction, so
# it ignores strength. *Correlation* distance, $1 - r$, also ignores the mean level. None is the
# right one in general: if a region signals faces by responding more overall, correlation distance
# throws that signal away. What matters is to know which you have, and to treat the model as you
# treated the brain. The [next lesson](crossnobis.ipynb) adds two distances that allow for noise.
#
# ## A map of the geometry
#
# Given the distances between cities, you could draw the country. *Multidimensional scaling* (MDS)
# does that for an RDM: it places the stimuli on a page so that their distances match as well as two
# dimensions allow.

# %%
from rsa_utils import classical_mds

maps = {name: classical_mds(rdm, components=2) for name, rdm in rdms.items()}

# %% tags=["hide-input"]
figure(
    plot_maps(maps, category),
    "maps",
    "The three simulated RDMs as maps. Only distances mean anything: a map may come out rotated or "
    "mirrored.",
    alt="Three scatter plots in which animate and inanimate pictures lie on opposite sides.",
    numbers=maps,
)
all_axes = classical_mds(rdms["first subject"], components=24)
say(
    t"""The first axis splits animate from inanimate. Be wary of the rest. The first subject's map
    holds {all_axes[:, :2].var(axis=0).sum() / all_axes.var(axis=0).sum():.0%} of the variance of
    the patterns, and four categories need three dimensions to lie as far apart as we put them.
    Categories that overlap on the page may be well separated in a direction that it cannot show.
    Use a map to get ideas, and the RDM to test them."""
)

# %% [markdown]
# ## Comparing RDMs
#
# To score the agreement of two RDMs, list each one's distances and correlate the lists. Take each
# pair once and **leave out the diagonal**: its zeros are the same in any two RDMs, related or not.
# That leaves $24 \times 23 / 2 = 276$ pairs.
#
# The usual score is Spearman's correlation, which is the ordinary correlation of the *ranks*. It
# asks only that the same pairs be near and far, because we seldom trust a measurement to keep more
# than their order.

# %%
from scipy.stats import rankdata

from rsa_utils import compare_rdms

above_diagonal = np.triu_indices(24, k=1)
one, other = rdms["first subject"][above_diagonal], rdms["second subject"][above_diagonal]
agreement = np.corrcoef(rankdata(one), rankdata(other))[0, 1]

np.testing.assert_allclose(compare_rdms(rdms["first subject"], rdms["second subject"]), agreement)

# %% tags=["hide-input"]
figure(
    plot_against(
        {f"Spearman correlation {agreement:.2f}": (one, other)},
        "distance in the first subject",
        "distance in the second subject",
        diagonal=False,
    ),
    "comparison",
    "Each dot is one pair of pictures, in two simulated subjects.",
    alt="A scatter plot of 276 dots that rises from left to right.",
    numbers=pd.DataFrame({"first subject": one, "second subject": other}),
)

# %% [markdown]
# A *model* is anything that predicts an RDM: a network, a set of ratings, or a one-line hypothesis.
# Here are four, scored against the first subject in four common ways {cite:p}`nili2014`.

# %%
models = {
    "true features": rdms["true features"],
    "animate or not": is_animate[:, None] != is_animate,
    "same category or not": category[:, None] != category,
    "random features": compute_rdm(rng.normal(size=(24, 13)), "euclidean"),
}
scores = pd.DataFrame(
    {
        method: compare_rdms(list(models.values()), rdms["first subject"], method)
        for method in ("spearman", "pearson", "tau-a", "cosine")
    },
    index=list(models),
)

# %% tags=["remove-input"]
table(scores.rename_axis("model"), "Four models against one simulated subject.", digits=2)
say(
    t"""Pearson's correlation also asks that the relation be a straight line. Kendall's tau-a counts
    how often two pairs come in the same order. It gives nothing for a tie, so the model with only
    two values gets {scores.loc["animate or not", "tau-a"]:.2f} against a Spearman correlation of
    {scores.loc["animate or not", "spearman"]:.2f}; prefer tau-a, or its faster cousin rho-a, when
    models with and without ties compete. The cosine does not subtract the mean, and since all these
    distances are positive it awards even the random model
    {scores.loc["random features", "cosine"]:.2f}. A score means little until you know what a
    useless model and a perfect one would get."""
)

# %% [markdown]
# ## What a match does and does not show
#
# Matching RDMs show that two systems make the same distinctions among *these* stimuli, with about
# the same emphasis. They do not show that the systems have similar units, or compute in a similar
# way. And one strong division can carry a score: "animate or not" knows nothing about faces or
# tools, and still does well.
#
# ## Exercises
#
# ```{exercise}
# :label: rdms-rotation
# Which changes to the voxels leave a Euclidean RDM exactly as it was? Predict, then try: shuffling
# them, rotating the whole space, and multiplying five of them by 20.
# ```
#
# ```{solution-start} rdms-rotation
# :class: dropdown
# ```

# %%
rotation, _ = np.linalg.qr(rng.normal(size=(80, 80)))
changed = {
    "shuffled": first[:, rng.permutation(80)],
    "rotated": first @ rotation,
    "five amplified": first * np.where(np.arange(80) < 5, 20, 1),
}
for name, patterns in changed.items():
    print(f"{name}: {compare_rdms(compute_rdm(patterns, 'euclidean'), by_hand):.3f}")

# %% [markdown]
# Shuffling and rotating change every pattern and no distance, which is why RSA needs no match
# between channels. Amplifying a few voxels loses no information, yet it changes the RDM. The
# [fourth lesson](proportions.ipynb) turns on that.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: rdms-diagonal
# Correlate two *unrelated* RDMs as whole matrices, diagonal included, and then properly. Use
# Pearson's correlation. How large is the error?
# ```
#
# ```{solution-start} rdms-diagonal
# :class: dropdown
# ```

# %%
left, right = (compute_rdm(rng.normal(size=(24, 80)), "euclidean") for _ in range(2))
print(f"whole matrices: {np.corrcoef(left.ravel(), right.ravel())[0, 1]:.2f}")
print(f"pairs only: {compare_rdms(left, right, 'pearson'):.2f}")

# %% [markdown]
# The 24 zeros lie far from all the other cells, in both matrices, and they alone make a large
# correlation. The same zeros return in disguise in the [fifth lesson](mistakes.ipynb).
#
# ```{solution-end}
# ```
