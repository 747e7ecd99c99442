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
# # Models against the brain RDMs
#
# Does each model find the same pairs of stimuli alike as your subjects do? Weights are fitted on
# some subjects and stimuli, and every score is from the others. A **raw** model has only its layers
# weighted. A **fitted** one also has the principal components within each layer weighted. An
# **untrained** network is a copy with random weights.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-input"]
import pandas as pd

from rsa_utils import Resampling, compare_models
from rsa_utils.book import answer, figure, open_chapter, say, software, table
from rsa_utils.book.fit_tables import summary_table, weight_table
from rsa_utils.plots import plot_models, plot_weights
from rsa_utils.rsa.comparison import TITLES
from rsa_utils.rsa.reweighting import measure_of
from rsa_utils.stats.bootstrap import ALPHA, has_signal

rsa = open_chapter(
    "rsa", needs={"rsa.scored": 1}, reads=["region"], bootstraps="rsa.bootstraps", folds="rsa.folds"
)
settings, regions = rsa.settings, rsa.regions
summaries = {region: summary_table(results) for region, results in regions.items()}
tests = {region: compare_models(results) for region, results in regions.items()}

# %% [markdown]
# ## Scores
#
# The grey band is the noise ceiling: how well the training subjects predict the held-out ones. No
# model can be expected to do better.

# %% tags=["hide-input"]
for number, (region, results) in enumerate(regions.items(), start=1):
    summary, first = summaries[region], next(iter(results.values()))
    figure(
        plot_models(results, tests[region], layers=True),
        f"scores_{number}",
        f"Models against {region}, with 95% bootstrap intervals: each as a whole, fitted (dark) or "
        "raw (pale), and then layer by layer if it has several.",
        alt="A bar for each model below the noise ceiling, with lines joining models that differ.",
        numbers=summary,
    )
    whole = summary[(summary.layer == "all") & (summary.variant != "mean")]
    columns = ["model", "variant", "estimate", "mean", "low", "high", "explainable_share"]
    table(
        whole[columns].dropna(axis=1, how="all").rename(columns={"explainable_share": "share"}),
        f"Whole models against {region}. The estimate has nothing resampled; mean, low and high "
        "describe the resamples. “pca” weights a layer's components equally. The share is the "
        "squared score over the squared ceiling.",
    )
    if not has_signal(first.ceiling):
        say(
            t"""**The lower ceiling's 95% interval includes zero** in {region}. So reaching it shows
            nothing, and no share of it is given."""
        )
    if (unfitted := summary.zero_weights.max()) > 0:
        say(t"Up to {unfitted:.1%} of a fit's folds had no positive weight, and scored 0.")

# %% [markdown]
# ## Comparisons
#
# A difference that is not significant is *inconclusive*. It does not show that two models are
# alike, or that a model has reached the ceiling: the interval says what the data still allow.

# %% tags=["hide-input"]
CAPTIONS = {
    "models": "Do two models differ? The test is two-sided.",
    "zero": "Is the model above zero? The test is one-sided.",
    "ceiling": "Is the model below the lower noise ceiling? The test is one-sided.",
    "control": "What does a model add to the control, and the control to it? One-sided.",
}
for region, found in tests.items():
    for kind, rows in found.groupby("test", sort=False):
        caption = f"{region}. {CAPTIONS[kind]} Intervals are 95% and uncorrected; p is corrected."
        table(rows.drop(columns="test"), caption, resamples=settings.bootstraps)

# %% [markdown]
# ## Weights
#
# A weight multiplies a layer's distances, so it depends on their scale, and layers with similar
# RDMs can stand in for each other. Read the weights as what the fit used, not what the brain has.

# %% tags=["hide-input"]
for number, (region, results) in enumerate(regions.items(), start=1):
    weights = weight_table(results)
    figure(
        plot_weights(results),
        f"weights_{number}",
        f"Each layer's weight in the whole model against {region}, averaged over all folds, as a "
        "share of the sum over layers. Its file in tables/ has the components' weights too.",
        alt="A panel for each model, with a bar for each layer.",
        numbers=weights,
    )

# %% [markdown]
# ## Methods
#
# This paragraph is filled in from the study's settings, to be copied and edited.

# %% tags=["hide-input"]
(region, results), *_ = regions.items()
first = next(iter(results.values()))
subjects, stimuli = first.sizes["subject"], first.attrs["stimuli"]
held_out = settings.test_stimuli, settings.test_subjects
fold = Resampling(stimuli, subjects, settings.folds, *held_out, "neither")[0]
measure = TITLES[measure_of(first)]
patterns = "correlation" if settings.brain.normalised else "Euclidean"
resampled = {"both": "subjects and stimuli"}.get(settings.resample, settings.resample)

networks = twins = t""
if settings.networks:
    networks = t"""We recorded the layers of {rsa.networks} and reduced each to at most
    {settings.components} principal components of {rsa.pictures.describe_reference()}."""
if settings.networks and settings.untrained:
    twins = t"""In an untrained copy of each network, every tensor of weights or biases was redrawn
    from a normal distribution with that tensor's mean and standard deviation."""
files = t""
if settings.files:
    files = t"""Models were read from {[path.name for path in settings.files]}. Any given as
    features were reduced to at most {settings.components} principal components of the stimuli."""
say(
    t"""> We compared models with the representational dissimilarity matrices (RDMs) of {subjects}
    subjects over {stimuli} stimuli ({settings.brain.distance} distances), by representational
    similarity analysis {{cite:p}}`kriegeskorte2008rsa`. {networks} {twins} {files} RDMs of
    activations or features used {patterns} distances. Following {{cite:t}}`storrs2020`, we fitted
    non-negative weights by least squares, {"with" if rsa.recipe.offset else "without"} a free
    constant, to the training subjects' mean RDM: first to each layer's component RDMs, where there
    were components, and then to the layers. Each of {settings.folds} cross-validation folds held
    out {fold.stimuli.held_out[0].sum()} stimuli and {fold.subjects.held_out[0].sum()} of the
    subjects, on which the fit was scored by {measure}. The noise ceiling {{cite:p}}`nili2014` was
    computed in the same folds {{cite:p}}`storrs2020ceiling`. We repeated this on
    {settings.bootstraps:,} bootstrap resamples of {resampled} (seed {rsa.seed}). To test a
    difference, we split its bootstrap variance into the subjects' part and the stimuli's, and gave
    each a t distribution with its own degrees of freedom. P-values were corrected by Holm's method
    within each kind of test. The software was {software()}."""
)

# %% tags=["remove-input"]
summary = summaries[region].assign(score=lambda rows: rows.estimate.fillna(rows["mean"]))
scores = summary.query("layer == 'all' and variant in ['raw', 'fitted']")
best = scores.loc[scores.score.idxmax()]
lower = summary.query("model == 'ceiling' and variant == 'lower'").score.item()
significant = (pd.concat(tests).set_index("test").p < ALPHA).groupby("test").agg(["sum", "size"])
differ, pairs = significant.reindex(["models"], fill_value=0).iloc[0]
below, gaps = significant.loc["ceiling"]
answer(
    t"""Against {region}, the highest score is {best.score:.3f} ({best.model},
    {best.variant}), by {measure}. The noise ceiling's lower bound is {lower:.3f}. In the whole
    study, {differ} of {pairs} comparisons between models find a difference, and {below} of {gaps}
    scores fall significantly below the ceiling."""
)
