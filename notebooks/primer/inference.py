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
# # Inference: which result would repeat?
#
# Model A scores higher than model B. Would it again? That depends on what "again" means: with new
# people, with new pictures, or with both. These are different claims, they need different error
# bars, and the commonest error bar supports a weaker claim than the one usually made.
#
# This lesson runs hundreds of **simulated** experiments in which neither model is better, and
# counts how often each method says that one is. It takes about fifteen seconds.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import t as student

from rsa_utils import compare_rdms, compute_rdm, condense, simulate_subjects
from rsa_utils.book import figure, open_chapter, say, table
from rsa_utils.plots import plot_bars, plot_histograms

chapter = open_chapter()
rng = np.random.default_rng(chapter.seed)

# %% [markdown]
# ## A world in which two models tie
#
# Models A and B each describe a stimulus by three features of their own. A subject's RDM is a blend
# of the two models' RDMs, plus noise. Over all people and all stimuli the blend is half and half,
# so the models are *exactly* equally good. Still, luck can favour one of them in an experiment, in
# two ways that we can switch on and off:
#
# - **Subjects vary.** Some lean towards A and some towards B, and our sample may lean too.
# - **Stimuli vary.** The 24 that we chose may happen to spread out more on A's features. To switch
#   this off we give B the features of A in reverse order, so that neither has an edge.

# %%
SUBJECTS, STIMULI = 16, 24


def experiment(subjects_vary=True, stimuli_vary=True, mean_lean=0.5):
    a = rng.normal(size=(STIMULI, 3))
    b = rng.normal(size=(STIMULI, 3)) if stimuli_vary else a[::-1]
    models = np.array([compute_rdm(features, "euclidean") for features in (a, b)])
    like_a, like_b = (simulate_subjects(rdm, SUBJECTS, 0.7, 30, rng).matrices for rdm in models)
    lean = mean_lean + subjects_vary * rng.uniform(-0.2, 0.2, size=(SUBJECTS, 1, 1))
    return models, lean * like_a + (1 - lean) * like_b


models, subjects = experiment()
a_score, b_score = compare_rdms(models, subjects, "pearson").mean(axis=1)
print(f"A scores {a_score:.3f} and B scores {b_score:.3f}")

# %% [markdown]
# ## The bootstrap
#
# To see how much that difference owes to luck, we would like to rerun the experiment many times.
# The *bootstrap* fakes the reruns: it treats our sample as the population, and draws a new sample
# of the same size from it, with replacement. We may redraw the subjects, the stimuli, or both.
# **Whatever is redrawn is what the conclusion generalises to.** Whatever is not is held fixed.
#
# Here is one resample of both. As the [lesson before](mistakes.ipynb) showed, pairs of a stimulus
# with its own copy must go.

# %%
who, what = rng.integers(SUBJECTS, size=SUBJECTS), rng.integers(STIMULI, size=STIMULI)

i, j = (what[positions] for positions in np.triu_indices(STIMULI, k=1))
i, j = i[i != j], j[i != j]
a_again, b_again = compare_rdms(models[:, i, j], subjects[who][:, i, j], "pearson").mean(axis=1)

# %% [markdown]
# We need about half a million such resamples, so we use a shortcut. A resample is only a list of
# *counts*: how often each subject and each stimulus was drawn. A pair of stimuli then counts
# $c_i c_j$ times, and Pearson's correlation with counts is a few matrix products. (That is why this
# lesson uses Pearson's. The library does the same with ranks, in compiled code.)

# %%
ROWS, COLUMNS = np.triu_indices(STIMULI, k=1)


def differences(models, subjects, subject_counts, stimulus_counts):
    """A's mean correlation less B's, for each row of counts."""
    weights = stimulus_counts[:, ROWS] * stimulus_counts[:, COLUMNS]
    weights = weights / weights.sum(axis=1, keepdims=True)

    def covariance(x, y):
        return weights @ (x * y).T - (weights @ x.T) * (weights @ y.T)

    a, b, data = condense(models[:1]), condense(models[1:]), condense(subjects)
    r_a, r_b = (
        covariance(m, data) / np.sqrt(covariance(m, m) * covariance(data, data)) for m in (a, b)
    )
    return ((r_a - r_b) * subject_counts).mean(axis=1)


counts = np.bincount(who, minlength=SUBJECTS)[None], np.bincount(what, minlength=STIMULI)[None]
np.testing.assert_allclose(differences(models, subjects, *counts), a_again - b_again)


# %%
def bootstrap(models, subjects, resamples=200):
    who, what = (rng.multinomial(n, [1 / n] * n, resamples) for n in (SUBJECTS, STIMULI))
    return {
        "subjects": differences(models, subjects, who, np.ones((1, STIMULI))),
        "stimuli": differences(models, subjects, np.ones((1, SUBJECTS)), what),
        "both": differences(models, subjects, who, what),
    }


resampled = bootstrap(models, subjects, resamples=2000)

# %% tags=["hide-input"]
figure(
    plot_histograms(
        {f"redrawing {name}": {name: values} for name, values in resampled.items()},
        "score of A less score of B",
        "resamples",
    ),
    "three_bootstraps",
    "Three bootstraps of one simulated experiment. The dashed line is the truth, a tie.",
    alt="Three histograms with about the same centre. The one that redraws both is the widest.",
    numbers=pd.DataFrame(resampled),
)
say(
    t"""The width of each histogram, its standard deviation, is a *standard error*:
    {resampled["subjects"].std():.3f} over subjects, {resampled["stimuli"].std():.3f} over stimuli
    and {resampled["both"].std():.3f} over both. The same data give three error bars. Which one
    tells the truth?"""
)

# %% [markdown]
# ## Counting false positives
#
# Declare a winner when the difference is more than about two standard errors from zero. (To be
# exact, we use the 5% two-tailed cut-off of Student's $t$.) The models tie, so every winner is a
# *false positive*, and a sound method should find one in 5% of experiments or fewer.
#
# We add a fourth method. Redrawing both factors counts the measurement noise more than once, since
# it is in every cell that either draw repeats. {cite:t}`schutt2023` combine the three bootstraps to
# take the surplus out, and `corrected_variance` follows them.

# %%
from rsa_utils import corrected_variance

CUT_OFF = student.ppf(0.975, df=SUBJECTS - 1)


def share_with_a_winner(count, **world):
    data = [experiment(**world) for _ in range(count)]
    observed = np.array(
        [np.subtract(*compare_rdms(*pair, "pearson").mean(axis=1)) for pair in data]
    )
    resampled = [bootstrap(*pair) for pair in data]
    draws = {
        name: xr.DataArray([one[name] for one in resampled], dims=["experiment", "bootstrap"])
        for name in resampled[0]
    }
    variances = {name: values.var("bootstrap", ddof=1) for name, values in draws.items()}
    variances["both, corrected"] = corrected_variance(**draws, sizes=(SUBJECTS, STIMULI))
    return {
        name: np.mean(np.abs(observed) > CUT_OFF * np.sqrt(v.values))
        for name, v in variances.items()
    }


worlds = {
    "only subjects vary": {"stimuli_vary": False},
    "only stimuli vary": {"subjects_vary": False},
    "both vary": {},
}
rates = pd.DataFrame({name: share_with_a_winner(250, **world) for name, world in worlds.items()}).T

# %% tags=["hide-input"]
shown = rates.add_prefix("redraw ").rename_axis("simulated world")
figure(
    plot_bars(
        100 * shown, "false positives (%)", 100 * np.sqrt(shown * (1 - shown) / 250), level=5
    ),
    "false_positives",
    "How often each method declares a winner between two equally good models, in 250 simulated "
    "experiments for each world. The dashed line is the promised 5%. Error bars are one standard "
    "error of the rate.",
    alt="Redrawing only subjects gives far more than 5% false positives when stimuli vary. "
    "Redrawing both stays low in all three worlds.",
    numbers=100 * shown,
)
table(100 * shown, "The same false-positive rates, in per cent.", digits=1)
say(
    t"""Redrawing subjects alone is about right when only subjects vary
    ({rates.loc["only subjects vary", "subjects"]:.0%}). When the stimuli are what varies, it
    declares a winner in **{rates.loc["only stimuli vary", "subjects"]:.0%}** of experiments. When
    both vary, as they do in life, redrawing subjects gives {rates.loc["both vary", "subjects"]:.0%}
    and redrawing stimuli {rates.loc["both vary", "stimuli"]:.0%}: each is blind to the other's
    luck. Redrawing both never exceeds {rates["both"].max():.1%}, so it is safe, and cautious. With
    the correction the highest rate is {rates["both, corrected"].max():.1%}."""
)

# %% [markdown]
# ## What each error bar does and does not show
#
# The test over subjects is not broken. Most of its winners really are better *on those 24 stimuli*,
# and new subjects would confirm it. It is the leap from "these pictures" to "pictures" that fails.
# A
# $t$-test across subjects makes the same narrow claim.
#
# | You redraw | Then A beats B | Use it when |
# |---|---|---|
# | subjects | in new people, on these stimuli | there are no others, as with the five fingers |
# | stimuli | on new stimuli, in these subjects | you have two monkeys, and will say so |
# | both | in new people, on new stimuli | the claim is about vision, as in {cite:t}`storrs2020` |
#
# The `resample` argument of `bootstrap_reweighting` makes this choice, and its default is `"both"`.
# No bootstrap reaches beyond the population that was sampled: if every picture was an object on a
# grey background, so is every "new" one. And failing to find a winner does not show a tie. That
# takes a narrow interval around zero.
#
# ## Exercises
#
# ```{exercise}
# :label: inference-power
# Caution has a price. Make A truly better, with `mean_lean=0.6`. How often does each method find
# it?
# ```
#
# ```{solution-start} inference-power
# :class: dropdown
# ```

# %%
for method, share in share_with_a_winner(100, mean_lean=0.6).items():
    print(f"redraw {method}: {share:.0%}")

# %% [markdown]
# This share is the test's *power*. The test over subjects has plenty, but it also found winners
# where there were none. Among the methods that keep their promise, the correction wins back some of
# the power that redrawing both gives away.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: inference-more-subjects
# A reviewer doubts your test over subjects, so you scan four times as many. Does its false-positive
# rate go down?
# ```
#
# ```{solution-start} inference-more-subjects
# :class: dropdown
# ```

# %%
SUBJECTS = 64
CUT_OFF = student.ppf(0.975, df=SUBJECTS - 1)
before, after = rates.loc["both vary", "subjects"], share_with_a_winner(80)["subjects"]
print(f"16 subjects: {before:.0%}; 64 subjects: {after:.0%}")

# %% [markdown]
# It goes *up*. More subjects measure the luck of these 24 stimuli ever more precisely. Only more
# stimuli reduce it.
#
# ```{solution-end}
# ```
