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
# # From fMRI time courses to crossnobis distances
#
# The [lesson before](rdms.ipynb) began with one tidy pattern for each picture. A scanner gives
# nothing of the kind. It gives a slow, drifting, noisy signal in which the responses to successive
# pictures overlap. This lesson follows the path that {cite:t}`storrs2020` took from that signal to
# an RDM, and shows why they used a distance that can be *negative*. It runs in a few seconds, on
# one **simulated** subject.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils import compare_rdms, compute_rdm, condense, simulate_patterns
from rsa_utils.book import figure, open_chapter, say
from rsa_utils.plots import plot_against, plot_histograms, plot_lines, plot_matrices, plot_rdms

chapter = open_chapter()
rng = np.random.default_rng([chapter.seed, 1])

# %% [markdown]
# ## The experiment
#
# We copy the paper's design. In each of 12 five-minute *runs*, 62 pictures appear in random order,
# one every 3 seconds, mixed with blank trials. Six are shown twice in a row, and the subject
# presses a button when that happens. The scanner takes one *volume* every 2.18 seconds.
#
# First we plant a truth, in 100 voxels of each hemisphere. This region tells four categories apart,
# and is completely blind to differences *within* a category: all faces evoke exactly the same
# pattern. A good distance should tell us so.

# %%
from rsa_utils import simulate_runs

sizes = {"faces": 20, "bodies": 12, "objects": 18, "places": 12}
category = np.repeat(np.arange(4), list(sizes.values()))
between_categories = np.array([[0, 1, 3, 4], [1, 0, 2, 3], [3, 2, 0, 1], [4, 3, 1, 0]]) / 10

true_patterns = simulate_patterns(between_categories, channels=200, seed=rng)[category]
runs = simulate_runs(true_patterns, runs=12, noise=0.6, seed=chapter.seed)
left, right = slice(0, 100), slice(100, 200)

# %% [markdown]
# ## From time courses to patterns
#
# The fMRI signal follows blood flow. After a brief event it rises for five seconds and takes twenty
# more to settle, so at any moment it holds the echoes of several pictures. Those echoes add up, to
# a good approximation, which lets a regression pull them apart. This is the *general linear model*
# (GLM):
#
# $$ Y = X B + N C + \text{noise}. $$
#
# $Y$ is the data, volumes by voxels. Each column of $X$ is the echo that one picture would leave if
# its response were 1. The unknown $B$, pictures by voxels, holds the patterns that we want. $N$
# lists *nuisances*, which move the signal but do not interest us: the repeated pictures, six
# measures of head motion, and slow cosines that soak up drift.

# %%
from rsa_utils.data.event_design import drift_regressors, event_regressors


def regressors(run):
    new, again = ~run.is_repeat, run.is_repeat
    design = event_regressors(run.onsets[new], run.stimuli[new], run.times)
    repeats = event_regressors(run.onsets[again], run.stimuli[again], run.times)
    return design, np.hstack([repeats, run.motion, drift_regressors(run.times)])


design, nuisance = regressors(runs[0])

# %% tags=["hide-input"]
drawn = {
    "X: one for each picture": design,
    "N: repeats, motion, drift": nuisance / np.abs(nuisance).max(axis=0),
}
figure(
    plot_matrices(
        drawn,
        "volume (time runs down)",
        "regressor",
        "predicted signal (scaled)",
        height=3.4,
    ),
    "design",
    "The regressors of one simulated run. Each picture's column has a single bump, just after it "
    "was shown. Another run has another order.",
    alt="A matrix with one short streak in each column, beside a narrower one with smooth columns.",
    numbers=drawn,
)

# %% [markdown]
# Least squares finds $B$ and $C$ together. A column of ones takes up the baseline.

# %%
from rsa_utils import fit_glm

time_courses = runs[0].time_courses[:, left]
everything = np.column_stack([design, nuisance, np.ones(len(design))])
weights = np.linalg.lstsq(everything, time_courses)[0]

fits = [fit_glm(run.time_courses[:, left], *regressors(run)) for run in runs]
np.testing.assert_allclose(fits[0].patterns, weights[:62], atol=1e-8)

# %% tags=["hide-input"]
voxel = {"measured": time_courses[:, 0], "fitted by the GLM": everything @ weights[:, 0]}
drawn = pd.DataFrame(voxel, pd.Index(runs[0].times, name="time (s)"))
figure(
    plot_lines({"": drawn}, "signal"),
    "time_course",
    "One simulated voxel over one run, and the GLM's fit to it.",
    alt="A jagged, drifting time course, closely followed by a second line.",
    numbers=drawn,
)
say(
    t"""The fit looks good, but {everything.shape[1]} regressors would follow any {len(everything)}
    volumes fairly well. In fact this run's estimated responses correlate only
    {np.corrcoef(fits[0].patterns.ravel(), true_patterns[:, left].ravel())[0, 1]:.2f} with the true
    ones. Most of what we call a pattern is noise, and that matters for what comes next."""
)

# %% [markdown]
# ## The tempting distance, and its bias
#
# The obvious next step is to average the patterns over runs and take distances. We use *squared*
# Euclidean distances, divided by the number of voxels, because their algebra is simple.


# %%
def squared_rdm(patterns):
    return compute_rdm(patterns, "euclidean") ** 2 / patterns.shape[1]


true_rdm = squared_rdm(true_patterns[:, left])
naive = squared_rdm(np.mean([fit.patterns for fit in fits], axis=0))

# %% [markdown]
# Let $\delta$ be the true difference between two patterns. We measure $\delta + e$, where $e$ is
# noise. Squaring it gives
#
# $$ (\delta + e) \cdot (\delta + e) = \delta \cdot \delta + 2\,\delta \cdot e + e \cdot e. $$
#
# The first term is what we want, and the second averages to zero. But the third is a sum of
# squares. **Noise can only push patterns apart**, so the distance is too large on average, even
# between two stimuli that the region cannot tell apart at all.
#
# ## The cure: never multiply noise by itself
#
# Measure the difference twice, in separate runs $A$ and $B$, and multiply one by the other:
#
# $$ (\delta + e_A) \cdot (\delta + e_B)
#    = \delta \cdot \delta + \delta \cdot (e_A + e_B) + e_A \cdot e_B. $$
#
# The two noises are independent, so now *every* term but the first averages to zero. This is a
# *cross-validated* distance {cite:p}`walther2016`. To use all the data, leave out each run in turn,
# pair it with one GLM fitted to the other eleven, and average. Here it is for a face and a place.

# %%
from rsa_utils import crossnobis_from_fits, joint_patterns

face, place, products = 0, 61, []
for left_out in fits:
    a, b = left_out.patterns, joint_patterns([fit for fit in fits if fit is not left_out])
    products.append(np.mean((a[face] - a[place]) * (b[face] - b[place])))

cross_validated = crossnobis_from_fits(fits)
np.testing.assert_allclose(cross_validated[face, place], np.mean(products))

# %% tags=["hide-input"]
same_category = condense(category[:, None] == category) == 1
estimates = {"cross-validated": condense(cross_validated), "not cross-validated": condense(naive)}
figure(
    plot_against(
        {name: (condense(true_rdm), values) for name, values in reversed(estimates.items())},
        "true squared distance",
        "estimated squared distance",
    ),
    "bias",
    "Estimates from the same simulated data, one dot for each pair of pictures. An unbiased "
    "estimate scatters around the dashed line.",
    alt="Two scatter plots. The dots lie above the diagonal on the left and on it on the right.",
    numbers=pd.DataFrame({"true": condense(true_rdm), **estimates}),
)
null = {name: values[same_category] for name, values in estimates.items()}
figure(
    plot_histograms({"": null}, "estimated squared distance", "pairs of pictures"),
    "true_zero",
    "The pairs from within one simulated category, whose true distance is exactly zero.",
    alt="One histogram centred on zero, and another that lies wholly to its right.",
    numbers=pd.DataFrame(null),
)
say(
    t"""Where the truth is zero, the plain estimate averages
    {null["not cross-validated"].mean():.3f} and the cross-validated one
    {null["cross-validated"].mean():.3f}. Of the cross-validated values,
    {np.mean(null["cross-validated"] < 0):.0%} are negative. They have to be: an estimate cannot
    average zero unless it sometimes falls below it. **Never clip them**, or the bias is back."""
)

# %% [markdown]
# ## Noise normalisation
#
# Our distance is now right on average. It is still noisier than it need be, because it trusts every
# voxel equally. Some voxels are noisier than others, and neighbours share their noise, so ten of
# them may hold little more evidence than one. The GLM's *residuals*, the part of the data that it
# left unexplained, tell us the noise covariance $\Sigma$. Weighting by its inverse turns down the
# directions in which noise is large:
#
# $$ d = (\delta + e_A)\, \Sigma^{-1} (\delta + e_B)^\top / \text{voxels}. $$
#
# With $\Sigma^{-1}$, Euclidean distance becomes *Mahalanobis* distance. The cross-validated
# Mahalanobis distance is *crossnobis* for short.
#
# There is a catch. With 100 voxels, $\Sigma$ has 5,050 entries to estimate, and inverting it
# magnifies their errors. The remedy is *shrinkage*: pull the estimate $S$ part of the way towards
# its own diagonal, $(1 - h)\,S + h \operatorname{diag}(S)$. The data themselves suggest how far
# {cite:p}`schafer2005`.

# %%
from rsa_utils import residual_noise


def accuracy(some_fits):
    covariances = {
        "none": None,
        "variances only (h = 1)": residual_noise(some_fits, shrinkage=1),
        "no shrinkage (h = 0)": residual_noise(some_fits, shrinkage=0),
        "h from the data": residual_noise(some_fits),
    }
    return {
        name: compare_rdms(crossnobis_from_fits(some_fits, covariance), true_rdm, "pearson")
        for name, covariance in covariances.items()
    }


by_runs = pd.DataFrame({count: accuracy(fits[:count]) for count in (2, 3, 4, 6, 8, 12)}).T

# %% tags=["hide-input"]
drawn = by_runs.rename_axis("runs")
figure(
    plot_lines({"": drawn}, "correlation with the true RDM"),
    "normalisation",
    "How well cross-validated distances recover the simulated truth, under four kinds of noise "
    "normalisation.",
    alt="Four lines that rise with the number of runs. They differ most when runs are few.",
    numbers=drawn,
)
few = by_runs.loc[2]
say(
    t"""With two runs, the correlation is {few["none"]:.2f} without normalisation,
    {few["no shrinkage (h = 0)"]:.2f} with the raw covariance and {few["h from the data"]:.2f} with
    shrinkage. The raw covariance catches up only once there are many more residuals than voxels,
    which a real region of a thousand voxels may never allow."""
)

# %% [markdown]
# ## The subject's RDM
#
# The paper does all of this in each hemisphere and averages the two RDMs. It averages *RDMs*, not
# patterns, for the reason that it will later average over subjects: their voxels do not correspond.

# %%
hemispheres = {}
for name, voxels in {"left": left, "right": right}.items():
    own_fits = [fit_glm(run.time_courses[:, voxels], *regressors(run)) for run in runs]
    hemispheres[name] = crossnobis_from_fits(own_fits, residual_noise(own_fits))

subject_rdm = (hemispheres["left"] + hemispheres["right"]) / 2

# %% tags=["hide-input"]
drawn = hemispheres | {"their mean": subject_rdm}
figure(
    plot_rdms(drawn, sizes),
    "hemispheres",
    "Crossnobis RDMs of the simulated subject. The paper's data are 24 matrices like the third.",
    alt="Three similar heat maps, each with four dark blocks along the diagonal.",
    numbers=drawn,
)

# %% [markdown]
# ## What crossnobis does and does not give you
#
# Its zero means "these stimuli evoke the same pattern", and its expected value does not depend on
# how long you scanned. It is a *squared* distance, in units of the noise. Cross-validation removes
# the bias, not the noise, and it rests on the two sides being independent: never cross-validate
# between trials of one run.
#
# Our simulation is kinder than a scanner. Its noise is independent from one volume to the next, and
# the GLM knows the true shape of the response. We also pooled the residuals of all runs for one
# $\Sigma$, where the paper estimates one for each GLM. If you already have a pattern for each trial
# or run, `crossnobis_rdm(patterns, stimuli, runs)` starts from there.
#
# ## Exercises
#
# ```{exercise}
# :label: crossnobis-scan-time
# Two groups have identical brains, but one was scanned for 3 runs and the other for 12. What would
# each kind of distance say about how well they distinguish one face from another?
# ```
#
# ```{solution-start} crossnobis-scan-time
# :class: dropdown
# ```

# %%
for count in (3, 12):
    plain = squared_rdm(np.mean([fit.patterns for fit in fits[:count]], axis=0))
    crossed = crossnobis_from_fits(fits[:count])
    among_faces = condense([plain[:20, :20], crossed[:20, :20]]).mean(axis=1)
    print(f"{count} runs: plain {among_faces[0]:.3f}, cross-validated {among_faces[1]:.3f}")

# %% [markdown]
# By the plain distance, the group with *less* data seems to distinguish faces far better. Any
# difference in noise between groups, regions or conditions turns into a difference in "distance".
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: crossnobis-dead-brain
# A bias that was the same for all pairs would not change a correlation between RDMs. Is it the
# same? Simulate two subjects with no response at all, give them the same trial orders, and compare
# their RDMs.
# ```
#
# ```{solution-start} crossnobis-dead-brain
# :class: dropdown
# ```

# %%
plain, crossed = [], []
for _ in range(2):
    silent = [fit_glm(rng.normal(size=(len(run.times), 500)), *regressors(run)) for run in runs]
    plain.append(squared_rdm(np.mean([fit.patterns for fit in silent], axis=0)))
    crossed.append(crossnobis_from_fits(silent))

print(f"plain {compare_rdms(*plain):.2f}, cross-validated {compare_rdms(*crossed):.2f}")

# %% [markdown]
# Two streams of pure noise have plain RDMs that agree. A picture shown close to others in time is
# harder for the GLM to estimate, so the *trial order* leaves its own geometry in the RDM, and
# subjects who shared an order share that geometry. Cross-validation removes it.
#
# ```{solution-end}
# ```
