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
# # Noise ceilings
#
# Your model correlates 0.3 with the brain. Is that good? If the data were perfect, it would be
# poor. If they are so noisy that the *true* model would score 0.3, you cannot do better. The *noise
# ceiling* estimates the true model's score without knowing what that model is. This lesson builds
# it, checks it against a **simulated** truth, and then shows how it misleads once a model is
# cross-validated. It runs in a few seconds.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils import compare_rdms, compute_rdm
from rsa_utils.book import figure, open_chapter, say, table
from rsa_utils.plots import plot_lines, plot_rdms

chapter = open_chapter()
rng = np.random.default_rng(chapter.seed)

# %% [markdown]
# ## The true model does not score 1
#
# Forty stimuli differ in three features, which fix the true RDM. `simulate_subjects` gives each of
# twelve subjects voxels of their own, adds noise, and returns their
# [crossnobis](crossnobis.ipynb) RDMs.

# %%
from rsa_utils import simulate_subjects

features = rng.normal(size=(40, 3)) * [1.4, 1, 1]
features = features[np.argsort(features[:, 0])]  # so that the RDM's structure can be seen
truth = compute_rdm(features, "euclidean")

subjects = simulate_subjects(truth, subjects=12, noise=2.0, seed=rng).matrices
true_score = compare_rdms(truth, subjects).mean()

# %% tags=["hide-input"]
drawn = {"truth": truth, "one subject": subjects[0], "mean of 12": subjects.mean(axis=0)}
figure(
    plot_rdms(drawn),
    "subjects",
    "The planted RDM, one simulated subject's measurement of it, and the mean of the group.",
    alt="A smooth heat map, a very speckled version of it, and a slightly speckled version.",
    numbers=drawn,
)
say(
    t"""A model's score is its mean correlation with the single subjects. The true model scores
    **{true_score:.2f}**. Nothing is wrong with it: the rest of each subject's RDM is noise."""
)

# %% [markdown]
# ## Two stand-ins for the truth
#
# In a real experiment we cannot compute that number. But the figure suggests a substitute for the
# truth, the group mean, and there are two ways to use it {cite:p}`nili2014`.
#
# - Predict each subject from the mean of **the others**. That mean is the truth plus some noise, so
#   it does a little worse than the truth would. This is the *lower bound*.
# - Predict each subject from the mean of **everyone**. That mean contains a twelfth of the
#   subject's own noise, so it cheats, and does better than the truth. This is the *upper bound*.

# %%
from rsa_utils import noise_ceiling

total = subjects.sum(axis=0)
lower = np.mean([compare_rdms(total - subject, subject) for subject in subjects])
upper = np.mean([compare_rdms(total, subject) for subject in subjects])

np.testing.assert_allclose(noise_ceiling(subjects).mean("subject"), [lower, upper])

# %% [markdown]
# Do they really bracket the true model? We can check, at any level of noise. For company we add an
# incomplete model, which knows the first feature and not the other two.

# %%
incomplete = compute_rdm(features[:, :1], "euclidean")


def experiment(noise, count=12):
    data = simulate_subjects(truth, subjects=count, noise=noise, seed=rng)
    scores = compare_rdms([truth, incomplete], data).mean(axis=1)
    bounds = noise_ceiling(data).mean("subject").to_series()
    return {"true model": scores[0], "incomplete model": scores[1], **bounds}


by_noise = pd.DataFrame({noise: experiment(noise) for noise in (0.5, 1, 1.5, 2, 3, 4, 6)}).T

# %% tags=["hide-input"]
drawn = by_noise.rename_axis("noise (SD, relative to the signal)")
figure(
    plot_lines({"": drawn}, "Spearman correlation"),
    "ceiling_by_noise",
    "Scores and noise ceiling in seven simulated experiments with 12 subjects each. The ceiling is "
    "computed from the data alone, without sight of the true model.",
    alt="Two lines that fall as noise grows. The true model's stays in a grey band that widens.",
    numbers=drawn,
)
inside = by_noise["true model"].between(by_noise["lower"], by_noise["upper"])
reached = by_noise.index[by_noise["incomplete model"] >= by_noise["lower"]]
warning = t"its gap to the lower bound shrinks as noise grows"
if len(reached):
    warning = t"it first reaches the lower bound at a noise of {reached.min():g}"
say(
    t"""The true model lies between the bounds in {inside.sum()} of the {len(inside)} experiments.
    But watch the incomplete model: {warning}."""
)

# %% [markdown]
# The model did not improve. The data got worse. **Reaching the ceiling says that the data have
# nothing more to tell you, not that the model is right.** A wide band, or a low one, is a verdict
# on the experiment.
#
# ## A fitted model sits a different exam
#
# So far the models had nothing to fit. The next lesson's will, and a fitted model has to be tested
# on data that it has not seen. In each *fold* of a cross-validation we set aside some subjects and
# some stimuli, fit on the rest, and score on the part set aside. That changes the exam in two ways:
#
# 1. The score comes from a small RDM, of the test stimuli alone. Correlations over a few pairs are
#    not just noisier. They are lower on average, as a handful of stimuli often miss the large
#    differences that carry the correlation.
# 2. The model learns from the training subjects only, while the lower bound above learns from all
#    but one.
#
# The remedy is to make the ceiling sit the same exam {cite:p}`storrs2020ceiling`. In every fold,
# score the training subjects' mean (lower bound) and everyone's mean (upper bound) against the same
# test subjects, on the same test stimuli, as the model. Here is one fold.


# %%
def one_fold(test_stimuli, test_subjects):
    chosen = rng.choice(40, test_stimuli, replace=False)
    small = subjects[rng.permutation(12)][:, chosen][:, :, chosen]
    test, train = small[:test_subjects], small[test_subjects:]
    predictions = [truth[chosen][:, chosen], train.mean(axis=0), small.mean(axis=0)]
    return compare_rdms(predictions, test).mean(axis=1)  # true model, lower bound, upper bound


by_hand = np.mean([one_fold(test_stimuli=5, test_subjects=3) for _ in range(1000)], axis=0)

# %% [markdown]
# The library runs such folds far faster. Its folds are other random ones, so it agrees with ours up
# to sampling error. We give it the true model, as the best that any fit could hope to find.

# %%
from rsa_utils import LayeredModel, RDMs, reweight
from rsa_utils.rsa.resampling import Draw, Resample


def every_one_once(count, held_out, folds=2000):
    test = rng.permuted(np.tile(np.arange(count) < held_out, (folds, 1)), axis=1)
    return Draw(distinct=np.arange(count), copies=np.ones(count, int), held_out=test)


def in_folds(test_stimuli, test_subjects):
    folds = Resample(every_one_once(40, test_stimuli), every_one_once(12, test_subjects))
    result = reweight(RDMs(subjects), LayeredModel("true", ["RDM"], truth[None]), [folds], range(1))
    score = result.score.sel(layer="RDM", variant="raw").item()
    return {"true model": score, **result.ceiling.squeeze().to_series()}


np.testing.assert_allclose(list(in_folds(5, 3).values()), by_hand, atol=0.05)

# %%
by_stimuli = pd.DataFrame({n: in_folds(n, test_subjects=3) for n in (3, 4, 5, 8, 12, 20)}).T
by_subjects = pd.DataFrame({12 - n: in_folds(20, test_subjects=n) for n in (11, 10, 8, 6, 3, 1)}).T

# %% tags=["hide-input"]
panels = {
    "9 training subjects": by_stimuli.rename_axis("test stimuli"),
    "20 test stimuli": by_subjects.rename_axis("training subjects"),
}
figure(
    plot_lines(panels, "Spearman correlation", levels={"lower bound of the whole RDM": lower}),
    "ceiling_in_folds",
    "The true model and the ceiling (grey) inside cross-validation folds, on one simulated data "
    "set. The dashed line is the lower bound computed once, from all pairs and all subjects.",
    alt="On the left the score and the band sink together below a dashed line as test sets shrink. "
    "On the right the band's lower edge sinks as training subjects become few.",
    numbers=panels,
)
say(
    t"""**Left.** Tested on 3 stimuli at a time, the true model scores
    {by_stimuli.loc[3, "true model"]:.2f}. The whole RDM's lower bound is {lower:.2f}, so by that
    yardstick the *truth*
    {"falls short" if by_stimuli.loc[3, "true model"] < lower else "only just passes"}. Inside the
    same folds the bounds are {by_stimuli.loc[3, "lower"]:.2f} and {by_stimuli.loc[3, "upper"]:.2f}.
    With a dozen test stimuli, this effect is small.

    **Right.** With two subjects to learn from, the lower bound falls to
    {by_subjects.loc[2, "lower"]:.2f}. The true model needs no teachers and does not fall. A fitted
    model has only those two, and it is fair to ask it to do as well as their mean, not as well as
    the mean of eleven."""
)

# %% [markdown]
# ## What the ceiling does and does not say
#
# The bounds are estimates, with sampling error of their own, so a good model can land a little
# outside them. A model may well beat the *lower* bound; it then predicts a new subject better than
# the other subjects do. The ceiling also counts real differences between people as noise, because
# it asks how well *one* RDM can describe everyone.
#
# The rule to take away: compare a score only with a ceiling from the same data, the same comparison
# and the same folds. From here on the library returns both together.
#
# ## Exercises
#
# ```{exercise}
# :label: noise-ceilings-budget
# You can afford four times as much scanning. Should you scan four times as many subjects, or each
# subject four times as long, which halves the noise? What does each do to the ceiling?
# ```
#
# ```{solution-start} noise-ceilings-budget
# :class: dropdown
# ```

# %%
plans = {"as it is": (3.0, 6), "more subjects": (3.0, 24), "longer scans": (1.5, 6)}
outcomes = {
    plan: pd.DataFrame([experiment(*sizes) for _ in range(20)]).mean()
    for plan, sizes in plans.items()
}
table(pd.DataFrame(outcomes), "Means of 20 simulated experiments each.", digits=2)

# %% [markdown]
# More subjects *narrow* the band, around the same true score. Longer scans *raise* it. The first
# tells you more precisely where the ceiling is, and only the second lets a model score higher.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: noise-ceilings-pure-noise
# What are the bounds when the subjects have nothing in common? Try 4, 16 and 64 subjects of pure
# noise, and compare the upper bound with $1/\sqrt{n}$.
# ```
#
# ```{solution-start} noise-ceilings-pure-noise
# :class: dropdown
# ```

# %%
for count in (4, 16, 64):
    unrelated = [compute_rdm(rng.normal(size=(40, 50)), "euclidean") for _ in range(count)]
    low, high = noise_ceiling(np.array(unrelated)).mean("subject").values
    print(f"{count} subjects: lower {low:.2f}, upper {high:.2f}, 1/sqrt(n) {count**-0.5:.2f}")

# %% [markdown]
# The upper bound is well above zero with no signal at all, because each subject is part of the
# mean. Only the lower bound is evidence that subjects agree. When it is near zero, "per cent of the
# ceiling" is a ratio of two noises, and the library declines to report it.
#
# ```{solution-end}
# ```
