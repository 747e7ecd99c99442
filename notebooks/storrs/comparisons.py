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
# # Is one model better than another?
#
# Two bars of different heights are not yet a difference. This chapter tests each pair of models,
# asks whether each one explains anything at all, and whether it falls short of the noise ceiling.
# These tests are not the paper's: they are the ones that `rsa-book fit` makes by default. The
# chapter runs in a few seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
from scipy import stats

from rsa_utils import compare_models
from rsa_utils.book.chapter import open_chapter
from rsa_utils.experiments.rsa.comparisons import load_regions
from rsa_utils.plots.comparisons import plot_models
from rsa_utils.rsa.scores import measure_of
from rsa_utils.stats.bootstrap import ALPHA

chapter = open_chapter(bootstraps="rsa.bootstraps", folds="rsa.folds")
regions = load_regions(chapter.study, chapter.results)
results = next(iter(regions.values()))

# %% tags=["hide-input"]
tests = {region: compare_models(found) for region, found in regions.items()}
for region, table in tests.items():
    pairs, gaps = (table.p[table.test == kind] for kind in ("models", "ceiling"))
    chapter.say(
        """Against **{region}**, {differ} of {pairs} comparisons between models find a difference,
        and {below} of {scores} scores fall significantly below the noise ceiling.""",
        region=region,
        differ=int((pairs < ALPHA).sum()),
        pairs=len(pairs),
        below=int((gaps < ALPHA).sum()),
        scores=len(gaps),
    )

# %% [markdown]
# ## One test by hand
#
# Every model met the same resamples of subjects and stimuli. So two scores can be subtracted
# resample by resample, and the luck that they share drops out. The spread of those differences
# estimates their standard error.
#
# With few subjects the bootstrap understates that error, and is itself uncertain. So we split the
# variance in two. The subjects' part is what can be predicted from each one's *share* of a
# resample's score, and the rest is put down to the stimuli. Each part is scaled up for the size of
# its sample, and gets a t distribution with its own degrees of freedom. Here is the simplest
# case, the first model against zero:

# %%
result = next(iter(results.values()))
score = result.score.sel(layer="all", variant="raw").values.astype(float)
shares = result.share.values  # resample x subject
n, m = result.sizes["subject"], result.stimuli

weights, _, rank, _ = np.linalg.lstsq(shares, score)
rest = np.sum((score - shares @ weights) ** 2) / max(len(score) - rank, 1)
spread = n * np.mean(np.sum((shares - 1 / n) ** 2, axis=1)) or np.inf
parts = np.array([max(score.var(ddof=1) - rest, 0) / spread, rest * m / (m - 1)])

half_width = np.sqrt(parts @ stats.t.isf(0.025, [n - 1, m - 1]) ** 2)
np.round([score.mean() - half_width, score.mean() + half_width], 3)

# %% [markdown]
# `compare_models` does that for every difference. It then corrects the p-values for the number of
# tests of each kind, by Holm's method.

# %%
row = compare_models(results).query("test == 'zero'").iloc[0]
np.round([row.low, row.high], 3)

# %% [markdown]
# ## All the tests
#
# A *raw* model has only its layers weighted. A *fitted* one also has the components within each
# layer weighted.

# %% tags=["hide-input"]
CAPTIONS = {
    "models": "Pairs of models. The test is two-sided.",
    "zero": "Is the model above zero? The test is one-sided.",
    "ceiling": "Is the model below the lower noise ceiling? The test is one-sided.",
    "control": "What a model adds to the control, and the control to it, on held-out data.",
}
for number, (region, found) in enumerate(regions.items(), start=1):
    first = next(iter(found.values()))
    chapter.say("**{region}**, scored by {measure}.", region=region, measure=measure_of(first))
    chapter.figure(
        plot_models(found, tests[region]),
        f"models_{number}",
        f"Whole models against {region}, with 95% bootstrap intervals. A model is shown fitted "
        "(dark) or, if it has no components, raw (pale). The grey band is the noise ceiling.",
        alt="A bar for each model below the noise ceiling, with lines joining models that differ.",
    )
    for kind, rows in tests[region].groupby("test", sort=False):
        caption = f"{CAPTIONS[kind]} Intervals are two-sided and uncorrected; p is corrected."
        chapter.table(rows.drop(columns="test"), caption, resamples=first.sizes["bootstrap"])

# %% [markdown]
# ## What this does and does not show
#
# A difference that is not significant is *inconclusive*. It does not show that two models are
# alike, and a model that is not significantly below the ceiling has not been shown to reach it. The
# interval says how large a difference the data still allow.
#
# A model with *ties*, such as one that only says "same category or not", gains under Spearman's
# correlation by not guessing. If any model has ties, all are scored by rho-a, which gives a tie
# just what a random guess would earn.
#
# ```{exercise}
# :label: comparisons-few-subjects
# Suppose that all the variance came from the subjects. How much wider than a normal interval would
# the one above be, with 3, 6 and 24 of them?
# ```
#
# ```{solution-start} comparisons-few-subjects
# :class: dropdown
# ```

# %%
subjects = np.array([3, 6, 24])
np.round(stats.t.isf(0.025, subjects - 1) / stats.norm.isf(0.025), 2)

# %% [markdown]
# With three subjects it is more than twice as wide. So few people can show only large differences.
#
# ```{solution-end}
# ```
