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
# # Is one network better than another?
#
# Two bars of different heights are not yet a difference. Which of these networks can be told apart,
# does each explain anything at all, and does it fall short of the {term}`noise ceiling`? The tests
# in this chapter are not the paper's. They are the ones that `rsa-book fit` makes by default, and
# they hold even with few subjects.
#
# *To run this chapter, a {term}`study` must have at least two networks, their untrained twins, and
# the 92 public images.*

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from rsa_utils import bootstrap_reweighting, compare_models, interval, load_rdm_set, reweight_models
from rsa_utils.book import answer, figure, open_chapter, table
from rsa_utils.plots import plot_models

storrs = open_chapter(
    "rsa",
    needs={"rsa.networks": 2, "rsa.untrained": 1, "rsa.public_stimuli": 1},
    reads=["region", "score"],
    bootstraps="rsa.bootstraps",
    folds="rsa.folds",
)

# %% [markdown]
# ## One test by hand
#
# Is one trained network better than its {term}`untrained twin`, for the [four subjects that the
# book carries](human_it.ipynb)? `reweight_models` scores both on the same {term}`bootstrap`
# resamples of subjects and images. So their scores can be subtracted resample by resample, and the
# luck that they share drops out.

# %%
network = storrs.example
models = [replace(storrs.representation(network, each), name=each) for each in storrs.trainings]
four = load_rdm_set("kriegeskorte92")
models.reverse()  # trained first: a test subtracts the second model from the first
pair = reweight_models(four, models, bootstraps=100, folds=5, seed=storrs.seed)

fitted = {name: result.score.sel(layer="all", variant="fitted") for name, result in pair.items()}
gain = fitted["trained"] - fitted["untrained"]

# %% [markdown]
# With few subjects the bootstrap understates the error of that difference, and is itself uncertain.
# So we split its variance in two. In a resample, each subject has some *share* of the score, which
# is larger for one who was drawn twice. We regress the difference on those shares. Whatever they
# predict is the subjects' part, and the rest is put down to the images.

# %%
shares = pair["trained"].share.values  # resample, subject
subjects, images, _ = four.matrices.shape

each_subject, _, rank, _ = np.linalg.lstsq(shares, gain.values)
rest = np.sum((gain.values - shares @ each_subject) ** 2) / (len(gain) - rank)
explained = max(gain.values.var(ddof=1) - rest, 0)

# %% [markdown]
# Each part is scaled up for the size of its sample. It then gets a t distribution with its own
# degrees of freedom, which is where having only four subjects costs most.

# %%
spread = subjects * np.mean(np.sum((shares - 1 / subjects) ** 2, axis=1))
parts = np.array([explained / spread, rest * images / (images - 1)])
half_width = np.sqrt(parts @ stats.t.isf(0.025, [subjects - 1, images - 1]) ** 2)

library = compare_models(pair).query("test == 'models' and variant == 'fitted'")
intervals = {
    "by hand": gain.values.mean() + np.array([-half_width, half_width]),
    "compare_models": library[["low", "high"]].values[0],
    "plain bootstrap": interval(gain)[["low", "high"]].values[0],
}
table(pd.DataFrame(intervals, ["low", "high"]).T, f"{network} minus its twin: 95% intervals.")

# %% [markdown]
# ## All the networks
#
# The study stores such a result for every network, against the
# [substitute subjects](human_it.ipynb). Here are the first two resamples of one, computed now and
# read from the stored run.

# %%
main_region, *_ = storrs.regions.values()
results = {name: main_region[name] for name in storrs.networks}

# %%
# %%needs_download
model = storrs.representation(network)
live = bootstrap_reweighting(storrs.brain, model, bootstraps=2, **storrs.options)
check = xr.Dataset({"live": live.score, "stored": results[network].score.head(bootstrap=2)})
table(check.sel(layer="all", variant=["raw", "fitted"], drop=True), f"The whole of {network}.")

# %% [markdown]
# `compare_models` makes three kinds of test: between two networks, against zero, and against the
# lower bound of the ceiling. It corrects the p-values for the number of tests of each kind, by
# Holm's method: the smallest of n is multiplied by n, the next by n − 1, and so on. A *raw* network
# has only its layers weighted. A *fitted* one also has the components within each layer weighted.

# %%
tests = compare_models(results)
between, above_zero, below_ceiling = (
    tests[tests.test == kind].drop(columns="test") for kind in ("models", "zero", "ceiling")
)
bars = {
    name: interval(result.score.sel(layer="all", variant="fitted"))
    for name, result in results.items()
}

# %% tags=["hide-input"]
figure(
    plot_models(results, tests),
    "models_1",
    f"Trained and fitted whole networks against the brain ({storrs.brain_name}; "
    f"{storrs.recipe.name} recipe), with 95% bootstrap intervals. The grey band is the noise "
    "ceiling.",
    alt="A bar for each network below the noise ceiling, with lines joining any that differ.",
    numbers=bars | {"ceiling": results[network].ceiling.mean("bootstrap")},
)
captions = {
    "Pairs of networks. The test is two-sided.": between,
    "Is the network above zero? The test is one-sided.": above_zero,
    "Is the network below the lower noise ceiling? The test is one-sided.": below_ceiling,
}
for caption, rows in captions.items():
    note = "Intervals are two-sided and uncorrected, and p is corrected."
    table(rows, f"{caption} {note}", resamples=storrs.settings.bootstraps)

# %% tags=["remove-input"]
differ = (between.p < 0.05).groupby(between.variant).sum()
answer(
    t"""Of the {len(between) // 2} pairs of networks ({storrs.brain_name}; {storrs.recipe.name}
    [recipe](procedure.ipynb)), {differ.raw} differ significantly with their layers raw, and
    {differ.fitted} with their layers fitted to the brain. The paper finds 8 of its 36 raw pairs to
    differ by more than a margin, and all fitted pairs equivalent. Of the {len(above_zero)} raw and
    fitted scores here, {(above_zero.p < 0.05).sum()} are significantly above zero, and
    {(below_ceiling.p < 0.05).sum()} significantly below the noise ceiling."""
)

# %% [markdown]
# ## What this does and does not show
#
# A difference that is not significant is *inconclusive*. It does not show that two networks are
# alike, and a network that is not significantly below the ceiling has not been shown to reach it.
# The interval says how large a difference the data still allow.
#
# A model with *ties*, such as one that only says "same category or not", gains under the
# {term}`Spearman correlation` by not guessing. If any model has ties, `reweight_models` scores them
# all by {term}`rho-a`, which gives a tie just what a random guess would earn.
#
# ```{exercise}
# :label: comparisons-few-subjects
# Suppose that all the variance came from the subjects. How much wider would our t interval be than
# a normal one with the same standard error, with 3, 6 and 24 of them?
# ```
#
# ```{solution-start} comparisons-few-subjects
# :class: dropdown
# ```

# %%
counts = pd.Index([3, 6, 24], name="subjects")
wider = stats.t.isf(0.025, counts - 1) / stats.norm.isf(0.025)
table(pd.Series(wider, counts, name="times as wide"), "The t interval against the normal one.", 2)

# %% [markdown]
# With three subjects it is more than twice as wide. So few people can show only large differences.
#
# ```{solution-end}
# ```
