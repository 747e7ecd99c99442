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
# # Tempting mistakes, measured
#
# The analysis of the [lesson before](proportions.ipynb) has several fussy rules. Each is there
# because the obvious shortcut makes a worthless model look good. This lesson takes four such
# shortcuts and measures the damage, with a test worth applying to any analysis of your own: **give
# it a model that you know is wrong, and see whether it says so.** It runs in a few seconds on
# **simulated** data.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.stats import ttest_1samp

from rsa_utils import compare_rdms, compute_rdm, feature_model, simulate_subjects
from rsa_utils.book import figure, open_chapter, say
from rsa_utils.plots import plot_histograms

chapter = open_chapter()
rng = np.random.default_rng(chapter.seed)


def show(scores, name, caption):
    """Draw each analysis's scores over the experiments."""
    alt = "Two histograms: the right analysis centred on zero, the mistaken one to its right."
    drawn = plot_histograms({"": scores}, "score of a worthless model", "experiments")
    caption += " Simulated data; the right answer is zero."
    figure(drawn, name, caption, alt=alt, numbers=pd.DataFrame(scores))


# %% [markdown]
# ## A shared geometry and a worthless model
#
# In each of 150 experiments, ten subjects see 24 stimuli. They share a real geometry, so there is
# something to explain. The model is 60 features of *random numbers*. An honest analysis must score
# it zero on average.


# %%
def new_experiment():
    truth = compute_rdm(rng.normal(size=(24, 5)), "euclidean")
    return simulate_subjects(truth, subjects=10, seed=rng).matrices, rng.normal(size=(24, 60))


experiments = [new_experiment() for _ in range(150)]

# %% [markdown]
# Here is one fold of the analysis, written out. It fits on the first seven subjects and tests on
# the last three. Which stimuli it trains and tests on is left to us, and that is where we will go
# wrong.


# %%
def pairs_among(stimuli, keep_same):
    i, j = (stimuli[positions] for positions in np.triu_indices(len(stimuli), k=1))
    return (i, j) if keep_same else (i[i != j], j[i != j])


def score(subjects, features, train, test, keep_same=False):
    i, j = pairs_among(train, keep_same)
    target, predictors = subjects[:7, i, j].mean(axis=0), np.abs(features[i] - features[j])
    weights, _ = nnls(predictors - predictors.mean(axis=0), target)  # centring fits the offset

    i, j = pairs_among(test, keep_same)
    predicted = (weights * np.abs(features[i] - features[j])).sum(axis=1)
    return compare_rdms(predicted, subjects[7:, i, j]).mean()


# %% [markdown]
# ## Mistake 1: new subjects, old stimuli
#
# "I tested on people whom the model never saw. Surely that is cross-validation?"

# %%
stimuli = np.arange(24)
first = {
    "new subjects and new stimuli": [score(*e, stimuli[:16], stimuli[16:]) for e in experiments],
    "new subjects only": [score(*e, stimuli[:16], stimuli[:16]) for e in experiments],
}

# %% tags=["hide-input"]
show(first, "old_stimuli", "Testing on the stimuli that the weights were fitted to.")
right, wrong = (np.mean(scores) for scores in first.values())
say(t"""Random numbers score **{wrong:.2f}**, in place of {right:.2f}.""")

# %% [markdown]
# Holding out subjects guards against fitting their *noise*. But the geometry of these stimuli is
# not noise; the new subjects have it too. With 60 weights the model has memorised that geometry,
# and it has learnt nothing that applies to a 25th stimulus. The more features a model has, the more
# it gains, so this mistake also rigs any contest between a large model and a small one.
#
# ## Mistake 2: copies on both sides
#
# For error bars we *bootstrap*: we draw 24 stimuli from our 24, with replacement, and repeat the
# analysis. Some stimuli are then drawn twice or more. The tempting next step is to cut the list of
# draws in two. The right one is to cut the list of *distinct* stimuli, and send all the copies of
# each to the same side.


# %%
def cut_the_draws(drawn):
    return drawn[:16], drawn[16:]


def cut_the_stimuli(drawn):
    held_out = np.isin(drawn, rng.choice(np.unique(drawn), 5, replace=False))
    return drawn[~held_out], drawn[held_out]


def bootstrapped(cut, keep_same=False):
    """Each experiment's mean score over six bootstrap samples."""
    return [
        np.mean([score(*e, *cut(drawn), keep_same) for drawn in rng.integers(24, size=(6, 24))])
        for e in experiments
    ]


careful = bootstrapped(cut_the_stimuli)
second = {"copies kept together": careful, "copies on both sides": bootstrapped(cut_the_draws)}

# %% tags=["hide-input"]
draws = rng.integers(24, size=(1000, 24))
show(second, "copies", "Splitting a bootstrap sample without regard to copies.")
right, wrong = (np.mean(scores) for scores in second.values())
say(
    t"""The worthless model now scores **{wrong:.2f}**, in place of {right:.2f}. On average
    {np.mean([np.isin(test, train).mean() for train, test in map(cut_the_draws, draws)]):.0%} of the
    "held-out" stimuli had a copy in the training set. This is the first mistake again, diluted and
    much harder to spot: the code looks like a proper split."""
)

# %% [markdown]
# The same goes for subjects who are drawn twice, and for near-copies in a stimulus set, such as two
# crops of one photograph.
#
# ## Mistake 3: a stimulus paired with itself
#
# Keep the copies together, and a trap remains. If the draw is `0, 0, 1, 2`, the upper triangle of
# its RDM has six cells, and one of them pairs stimulus 0 with its own copy.

# %%
for keep_same in (True, False):
    print(np.transpose(pairs_among(np.array([0, 0, 1, 2]), keep_same)).tolist())

# %% [markdown]
# That cell is a piece of the diagonal that has strayed into the triangle. Every brain and every
# model says that its distance is zero, so on that cell they all agree.

# %%
third = {
    "same-stimulus pairs dropped": careful,
    "kept": bootstrapped(cut_the_stimuli, keep_same=True),
}

# %% tags=["hide-input"]
show(third, "same_stimulus", "Scoring the pairs that a stimulus makes with its own copies.")
right, wrong = (np.mean(scores) for scores in third.values())
say(
    t"""Those cells alone raise the score from {right:.2f} to **{wrong:.2f}**. No fitting is needed
    for this one: it flatters fixed models too, and the noise ceiling. Other repeated pairs, like
    the two copies of (0, 1), are real data and stay."""
)

# %% [markdown]
# The library follows all three rules. Given the last experiment's data and one particular split, it
# returns what our careful version does.

# %%
from rsa_utils import RDMs, reweight
from rsa_utils.rsa.resampling import Draw, Resample

subjects, features = experiments[-1]
drawn = rng.integers(24, size=24)
train, test = cut_the_stimuli(drawn)
features = features[:, :10]  # with fewer weights than pairs, there is one best fit
fold = Resample(
    Draw.from_indices(drawn.tolist(), test.tolist(), size=24, side=3, kind="stimuli"),
    Draw.from_indices(list(range(10)), [7, 8, 9], size=10, side=1, kind="subjects"),
)
result = reweight(RDMs(subjects), feature_model("random", {"layer": features}), [fold], range(1))

library = result.score.sel(layer="layer", variant="fitted")
np.testing.assert_allclose(library, score(subjects, features, train, test), atol=1e-6)

# %% [markdown]
# ## Mistake 4: testing squared correlations
#
# "Variance explained" sounds more solid than a correlation, so why not square each subject's $r$
# and ask a $t$-test whether the mean is above zero? For this one the subjects have *nothing* in
# common, with each other or with the model. A test at the 5% level should pass in 5% of
# experiments.


# %%
def random_rdm():
    return compute_rdm(rng.normal(size=(24, 5)), "euclidean")


r = np.array([compare_rdms(random_rdm(), [random_rdm() for _ in range(10)]) for _ in range(500)])
tests = {
    "r": ttest_1samp(r, 0, axis=1, alternative="greater"),
    "r squared": ttest_1samp(r**2, 0, axis=1, alternative="greater"),
}

# %% tags=["hide-input"]
statistics = {name: test.statistic for name, test in tests.items()}
passes = {name: np.mean(test.pvalue < 0.05) for name, test in tests.items()}
figure(
    plot_histograms({"": statistics}, "t statistic over 10 subjects", "experiments"),
    "squared",
    "The same simulated correlations, tested as they are and after squaring. There is no effect.",
    alt="The t statistics of r are centred on zero; those of r squared are all positive.",
    numbers=pd.DataFrame(statistics),
)
say(
    t"""The test on $r$ finds an effect in {passes["r"]:.0%} of the experiments, and the test on
    $r^2$ in **{passes["r squared"]:.0%}**. The mean $r^2$ is a mere {np.mean(r**2):.3f}, but a
    square cannot be negative, so it is *reliably* above zero. Test the signed correlations. If you
    want a variance, square their mean afterwards."""
)

# %% [markdown]
# ## What these numbers do and do not show
#
# The sizes of the biases belong to this simulation; with more stimuli and fewer features, the first
# three shrink. Their *direction* is general. Every one of them favours the model, and none raises
# an error or looks odd in a plot. That is why a known-wrong model belongs in every analysis.
#
# ## Exercises
#
# ```{exercise}
# :label: mistakes-flexibility
# How does the first mistake grow with the model's size? Try 2, 10 and 60 of the random features.
# ```
#
# ```{solution-start} mistakes-flexibility
# :class: dropdown
# ```

# %%
for size in (2, 10, 60):
    old, new = (
        np.mean([score(s, f[:, :size], stimuli[:16], tested) for s, f in experiments])
        for tested in (stimuli[:16], stimuli[16:])
    )
    print(f"{size} features: old stimuli {old:.2f}, new stimuli {new:.2f}")

# %% [markdown]
# On old stimuli the score measures the model's size. On new ones, size buys nothing.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: mistakes-best-layer
# Here is a fifth mistake. A network has 30 layers, all worthless. Score each without any fitting,
# and report the best. How large is the bias, and how would you remove it?
# ```
#
# ```{solution-start} mistakes-best-layer
# :class: dropdown
# ```

# %%
reported, honest = [], []
for subjects, _ in experiments[:100]:
    layers = np.array([random_rdm() for _ in range(30)])
    one_half = compare_rdms(layers[:, :12, :12], subjects[:, :12, :12]).mean(axis=1)
    other_half = compare_rdms(layers[:, 12:, 12:], subjects[:, 12:, 12:]).mean(axis=1)
    reported.append(one_half.max())
    honest.append(other_half[one_half.argmax()])

print(
    f"best layer: {np.mean(reported):.2f}; the same layer on other stimuli: {np.mean(honest):.2f}"
)

# %% [markdown]
# Choosing is a kind of fitting. Choose on some stimuli and score on others. The second level of the
# reweighting analysis does just that, since it weights the layers inside the folds.
#
# ```{solution-end}
# ```
