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
# # What predicts a network's match to the brain?
#
# Deeper networks tend to recognise objects better. Do they also resemble the brain more? Do the
# better recognisers, or the better models of monkey neurons or of human errors? And does a good
# architecture show even before training? {cite:t}`storrs2020` correlate each of these with their
# networks' scores (Figures 5, 7b and 8), and find just one relation: before any fitting,
# architectures that score well untrained also do when trained.
#
# *To run this chapter, a {term}`study` must have at least three networks, their untrained twins,
# and the 92 public images.*

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import pearsonr

from rsa_utils import bootstrap_reweighting, load_rdm_set
from rsa_utils.book import answer, figure, judge, open_chapter, say, table
from rsa_utils.plots import plot_relations

storrs = open_chapter(
    "rsa",
    needs={"rsa.networks": 3, "rsa.untrained": 1, "rsa.public_stimuli": 1},
    reads=["score"],
    bootstraps="rsa.bootstraps",
    folds="rsa.folds",
)
scores = storrs.scores[storrs.recipe.name]

# %% [markdown]
# ## One point for each network
#
# In this chapter a network is a single point. Its height is its [whole-network
# score](whole_networks.ipynb), either {term}`raw <Raw score>` or with its components fitted,
# averaged over {term}`bootstrap` resamples of subjects and images. Here are the first two resamples
# of one network, computed now and read from the stored run.

# %%
network = storrs.example
model = storrs.representation(network)
trained = scores.whole.sel(training="trained", variant=["raw", "fitted"], drop=True)
means = trained.mean("bootstrap")

# %%
# %%needs_download
live = bootstrap_reweighting(storrs.brain, model, bootstraps=2, **storrs.options)
stored = trained.sel(network=network, drop=True).head(bootstrap=2)
check = {"live": live.score.sel(layer="all", variant=stored.variant, drop=True), "stored": stored}
table(xr.Dataset(check), f"The whole of {network}.")

# %% [markdown]
# Would other subjects put that point at another height? Here is a small run of the same network
# against the [four other subjects that the book carries](human_it.ipynb), beside the range of all
# the networks on the substitute subjects.

# %%
other = bootstrap_reweighting(load_rdm_set("kriegeskorte92"), model, bootstraps=30, folds=10)
heights = {
    f"{network}, four other subjects": other.score.sel(layer="all").mean("bootstrap"),
    f"{network}, substitute subjects": means.sel(network=network),
    "the lowest network": means.min("network"),
    "the highest network": means.max("network"),
}
heights = pd.DataFrame({name: each.to_series() for name, each in heights.items()}).dropna()
table(heights.T[["raw", "fitted"]], "Mean whole-network scores.")

# %% [markdown]
# <!-- rests on -->
# This network's point moves less than the networks differ. But the images are the same, and other
# images would move it too.
#
# ## What the scores might depend on
#
# Depth is counted from the networks themselves, in processing steps. The other three measures are
# **published**, not recomputed: accuracy from the paper's Table 1, and the rest from Brain-Score as
# it stood in September 2018 {cite:p}`schrimpf2018`. They describe each architecture, but not always
# the same trained weights. The MobileNet used here was retrained later, and Brain-Score lists only
# version 2 of ResNet-50.

# %%
printed = storrs.published.reindex(pd.Index(storrs.networks, name="network"))
measures = pd.DataFrame(
    {
        "processing steps": [int(storrs.anatomy[name].steps) for name in storrs.networks],
        "ImageNet top-5 accuracy (%)": 100 - printed.top5_error_percent,
        "Brain-Score: macaque IT": printed.brain_score_it,
        "Brain-Score: behaviour": printed.brain_score_behaviour,
    }
)
table(measures.map("{:g}".format, na_action="ignore"), "Four measures of each network.")

steps, accuracy, macaque, behaviour = measures.to_xarray().values()

# %% [markdown]
# ## A correlation, and how little it can tell
#
# The usual interval for Pearson's $r$ works on the scale $z = \operatorname{arctanh} r$, where the
# variance from sampling $n$ points is $1/(n-3)$. Our points are themselves uncertain, so we add the
# variance of $z$ over the resamples.
#
# For Figures 7b and 8 the paper uses a *skipped* correlation, which first removes outliers
# {cite:p}`pernet2013`. The library has it, as `skipped_correlation`. But the method's own toolbox
# asks for ten points, which is more than the paper or this book has, so we keep every point.


# %%
def correlation(x, y):
    """Pearson's r over networks, with its 95% interval. Either may vary over resamples."""
    x, y = xr.broadcast(x, y)
    r = xr.corr(x.mean("bootstrap"), y.mean("bootstrap"), "network")
    resampled = np.arctanh(xr.corr(x, y, "network")).var("bootstrap")
    spare = x.notnull().all("bootstrap").sum() - 3
    reach = 1.96 * np.sqrt(1 / spare.where(spare > 0) + resampled)
    ends = np.tanh(np.arctanh(r.item()) + np.array([-1, 1]) * reach.item())
    return pd.DataFrame([{"estimate": r.item(), "low": ends[0], "high": ends[1]}])


def judge_relation(claim, x, variant):
    """Under the paper's literal recipe and the adapted one."""
    found = storrs.by_recipe(lambda s: correlation(x, s.whole.loc[:, :, "trained", variant]))
    judge(claim, found, storrs.data)


# %% [markdown]
# ## Is deeper better?
#
# First the paper's own test, which treats the scores as exact. Then the verdicts. To show that
# depth does *not* matter, the whole interval must lie near zero.

# %%
test = pearsonr(steps.values[:, None], means.values, axis=0)
plain = pd.DataFrame({"r": test.statistic, "p": test.pvalue}, means.variant.values)
table(plain, "Pearson's correlation of processing steps with the score.", 2)

judge_relation("storrs-5-depth-raw", steps, "raw")
judge_relation("storrs-5-depth-fitted", steps, "fitted")

# %% [markdown]
# ## Does a good architecture show before training?
#
# If some architectures are simply more like the brain, their
# {term}`untrained twins <Untrained twin>` should be too.

# %%
twins = scores.whole.sel(training="untrained", variant=means.variant, drop=True).mean("bootstrap")


def with_twin(variant):
    def relation(scores):
        whole = scores.whole.sel(variant=variant)
        return correlation(whole.sel(training="untrained"), whole.sel(training="trained"))

    return storrs.by_recipe(relation)


# %% tags=["hide-input"]
source = f"Data: {storrs.brain_name}; {storrs.recipe.name} recipe."
others = xr.Dataset({"match to the brain, untrained": twins, steps.name: steps})
figure(
    plot_relations(others, means),
    "figure_7b",
    "Each trained network's mean rank correlation with the brain, against its untrained twin's "
    f"(left, after the paper's Figure 7b) and against its depth (right). {source}",
    alt="Two scatter plots with a raw and a fitted point for each network.",
    numbers=others.assign(trained=means),
)

# %%
judge("storrs-7b-raw", with_twin("raw"), storrs.data)
judge("storrs-7b-fitted", with_twin("fitted"), storrs.data)

# %% [markdown]
# ## Is a good model of IT good at other things?
#
# If all these measures reflected one underlying likeness to the brain, they would rank the networks
# alike.

# %% tags=["hide-input"]
others = xr.merge([accuracy, macaque, behaviour])
figure(
    plot_relations(others, means),
    "figure_8",
    "Each trained network's mean rank correlation with the brain, against three published "
    f"measures, after the paper's Figure 8. {source}",
    alt="Three scatter plots with a raw and a fitted point for each network.",
    numbers=others.assign(trained=means),
)

# %%
judge_relation("storrs-8a-accuracy-raw", accuracy, "raw")
judge_relation("storrs-8a-accuracy-fitted", accuracy, "fitted")
judge_relation("storrs-8b-macaque-raw", macaque, "raw")
judge_relation("storrs-8b-macaque-fitted", macaque, "fitted")
judge_relation("storrs-8c-behaviour-raw", behaviour, "raw")
judge_relation("storrs-8c-behaviour-fitted", behaviour, "fitted")

# %% tags=["remove-input"]
depth, recognition = (
    correlation(x, trained.sel(variant="fitted")).iloc[0].map("{:+.2f}".format, "ignore")
    for x in (steps, accuracy)
)
depth, recognition = depth.fillna("undefined"), recognition.fillna("undefined")
answer(
    t"""Over nine networks, the paper finds that a fitted network's match to the brain correlates
    with its depth at 0.20 and with its accuracy at 0.32, neither significantly. Over
    {len(storrs.networks)} networks here ({storrs.brain_name}; {storrs.recipe.name}
    [recipe](procedure.ipynb)), the first is {depth.estimate} and the second {recognition.estimate}.
    Their 95% intervals run from {depth.low} to {depth.high}, and from {recognition.low} to
    {recognition.high}. So few networks can reveal only a very strong relation, and cannot show that
    there is none."""
)

# %% [markdown]
# ## What this does and does not show
#
# <!-- rests on storrs-5-depth-raw: inconclusive; storrs-5-depth-fitted: inconclusive;
# storrs-8a-accuracy-raw: inconclusive; storrs-8b-macaque-raw: inconclusive;
# storrs-8c-behaviour-raw: inconclusive; storrs-7b-raw (adapted): differs;
# storrs-7b-raw (literal): inconclusive -->
# These data do not show that depth or any of the published measures is unrelated to the score.
# Every interval is very wide, and for raw networks even the sign changes with the recipe. Under the
# literal recipe, deeper and more accurate fitted networks score higher, but those intervals still
# include zero. The scatter against the twins is the most striking: under the adapted recipe, the
# raw networks that score best untrained score *worst* when trained, which is the reverse of the
# paper's finding. That interval excludes the published 0.49 and only just reaches zero. But the
# literal recipe gives the published sign, and each point rests on a single random twin.
#
# These networks were chosen for being good, so each measure varies over a narrow range, and the
# differences among their scores are themselves near the noise. Among the small networks of
# [Yamins et al.](../yamins/searches.ipynb), which range from useless to fair, the picture can be
# quite different.
#
# ```{exercise}
# :label: other-metrics-power
# Suppose that depth and score truly correlate at 0.5. How often would a study with six networks
# find a significant correlation? With nine? With thirty?
# ```
#
# ```{solution-start} other-metrics-power
# :class: dropdown
# ```

# %%
rng = np.random.default_rng(storrs.seed)
for count in (6, 9, 30):
    x, y = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], (count, 5000)).T
    power = np.mean(pearsonr(x, y, axis=1).pvalue < 0.05)
    say(t"With {count} networks: {power:.0%} of simulated studies.")

# %% [markdown]
# Most small studies would miss it. "No significant correlation" rules out only a very strong one.
#
# ```{solution-end}
# ```
