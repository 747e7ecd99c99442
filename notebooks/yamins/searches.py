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
# # Do better recognisers predict neurons better?
#
# There are endless ways to wire a network from brain-like parts, and most predict neurons poorly.
# {cite:t}`yamins2014` tried thousands, and found a shortcut to the good ones: networks that
# categorised objects better also predicted IT better, although no neural data had shaped them
# (their Figure 1A). This chapter repeats their three experiments. From stored scores it runs in a
# few seconds. Each new candidate costs a few seconds of one core.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
candidates = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
import torch
from scipy.stats import norm

from rsa_utils.models.family import operations
from rsa_utils.models.family.architecture import Filter, Normalise, Pool, Threshold
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.claims import YAMINS, Claim, judge
from rsa_utils.experiments.search.experiments import (
    FOR_PERFORMANCE,
    FOR_PREDICTIVITY,
    RANDOM,
    STEERED_BY,
)
from rsa_utils.experiments.search.results import MIN_MODELS, Experiments, is_positive
from rsa_utils.plots.model_search import PERFORMANCE, experiment_scatter, search_progress

chapter = open_chapter(recordings="encoding.recordings", candidates="encoding.search.candidates")
experiments = Experiments.of(chapter.study, chapter.results)
tables, populations = experiments.tables, experiments.populations
steering = next(iter(populations))

# %% [markdown]
# ## One layer, four operations
#
# A network of the family normalises the image and then applies one to three layers
# {cite:p}`pinto2009`. Every layer does the same four things. Here they are in NumPy, for the one
# position at the centre of a small image.

# %%
image = np.random.default_rng(chapter.study.seed).random((7, 7), dtype=np.float32)
kernels = operations.draw_kernels(Filter(size=3, count=4), channels=1)

patches = np.lib.stride_tricks.sliding_window_view(image, (3, 3))
filtered = np.einsum("yxij,kij->kyx", patches, kernels[:, 0])  # 1. match each patch to each kernel
clipped = np.maximum(filtered, 0)  # 2. firing rates cannot be negative
pooled = (clipped[:, 1:4, 1:4] ** 3).sum(axis=(1, 2)) ** (1 / 3)  # 3. forget the exact position
normalised = pooled / np.linalg.norm(pooled)  # 4. units compete, so contrast drops out

# %% [markdown]
# The library does this at every position, for many images at once.

# %%
x = operations.filtering(torch.tensor(kernels), width=7)(torch.tensor(image)[None, None])
x = operations.threshold(x, Threshold(lower=0))
x = operations.pool(x, Pool(size=3, exponent=3))
x = operations.normalise(x, Normalise(size=1, threshold=0.01))
np.testing.assert_allclose(x[0, :, 1, 1], normalised, atol=1e-4)

# %% [markdown]
# The kernels are **random and never trained**. All that a search can change is the architecture:
# depth, sizes, the kernels' mean and spread, the thresholds, the pooling exponent and the
# normalisation. The paper had 57 such parameters and listed them in a supplement that was not
# available. The operations here follow related work by the same group. The exact list of 50
# parameters and the search algorithm are this book's own choices.
#
# ## Two scores for each candidate
#
# *Performance* is how well linear classifiers on the last layer tell each category from the other
# seven at high variation, with chance at 0.5. *Predictivity* is the median explained variance of
# recorded sites, each fitted by its own regression on that layer.
#
# The first experiment draws candidates at random. The other two use a tree-structured Parzen
# estimator {cite:p}`bergstra2011`, which proposes parameter values that were common among the best
# candidates so far. A search also exploits luck: it favours candidates whose errors happened to
# flatter them. So half of the images steer the searches, and **every score shown is tested on the
# other half**.

# %% tags=["remove-input"]
first = experiments.trials[RANDOM]
chapter.say(
    """**Data.** Each search tried {count:,} candidates at {size} px. Performance rests on
    {rendered:,} rendered images and predictivity on {recorded:,} recorded ones. The third search is
    steered by {steering}. {dead} of all the candidates were *degenerate*: their thresholds silenced
    them, or they gave every image the same response. They count as the worst for the search, and
    have no score to plot.""",
    count=first.sizes["trial"],
    size=chapter.study.encoding.search.image_size,
    rendered=first.attrs["rendered"],
    recorded=first.attrs["recorded"],
    steering=steering,
    dead=sum(int(trials["degenerate"].sum()) for trials in experiments.trials.values()),
)
if chapter.study.papers and not steering.startswith("IT"):
    chapter.say(
        "The paper used 168 IT sites. {steering} is a **substitute**, and another area need not "
        "favour the same networks.",
        steering=steering,
    )

# %% tags=["hide-input"]
chapter.figure(
    search_progress(tables, {"performance": PERFORMANCE, steering: populations[steering]}),
    "search_progress",
    "Both scores over the course of the three searches, on images that steered none of them. Each "
    "dot is a candidate, and lines are running medians.",
    alt="Two scatter plots of score against trial number, with a line for each search.",
)

# %% [markdown]
# ## Performance against predictivity

# %% tags=["hide-input"]
chapter.figure(
    experiment_scatter(tables, populations),
    "figure_1a",
    "Neural predictivity against categorisation performance, as in the paper's Figure 1A. Each dot "
    f"is one network with random filters. Only {steering} steered a search.",
    alt="Scatter plots with a column for each search and a row for each recorded population.",
)
correlations = experiments.correlations()
chapter.table(
    correlations.drop(columns="p").rename(columns={"low": "95% from", "high": "to"}),
    "Pearson correlations with performance over n networks. An RDM measure is the rank correlation "
    "of a network's own RDM with the recorded one, with nothing fitted.",
    digits=2,
)
main = correlations.xs(steering, level="Measure")
chapter.say(
    "For {steering}, r is {a:.2f} among random draws, {b:.2f} in the search for performance and "
    "{c:.2f} in the search for predictivity. For IT, the paper found 0.55, 0.78 and 0.80.",
    steering=steering,
    **dict(zip("abc", main["r"], strict=True)),
)

# %% [markdown]
# Noise on either axis shrinks a correlation, by the square root of the product of the two
# reliabilities. To estimate them, split the reporting images in two and ask how well the halves
# agree on which candidates are good.

# %% tags=["hide-input"]
chapter.table(
    experiments.reliabilities(),
    "Reliability of each axis across candidates: the correlation between two disjoint sets of test "
    "images, stepped up by the Spearman-Brown formula. Their classifiers share training images, so "
    "these are somewhat generous.",
    digits=2,
)

# %% [markdown]
# ## Does either goal bring the other with it?
#
# The paper's stronger claim is lopsided. Optimising for performance gave networks that predicted IT
# as well as those optimised for IT, but the reverse failed. To check, take each search's best
# candidates by its *steering* score, and look at their reported scores.

# %% tags=["hide-input"]
leaders = max(3, first.sizes["trial"] // 10)
best = {title: tables[title].nlargest(leaders, column) for title, column in STEERED_BY.items()}
means = pd.DataFrame({RANDOM: tables[RANDOM].mean(), **{t: b.mean() for t, b in best.items()}}).T
chapter.table(
    means[["performance", *populations]],
    f"Mean scores of all random draws, and of the best {leaders} candidates of each other search.",
)
predictivity_kept = means.loc[FOR_PERFORMANCE, steering] / means.loc[FOR_PREDICTIVITY, steering]
above_chance = means["performance"] - 0.5
performance_kept = above_chance[FOR_PREDICTIVITY] / above_chance[FOR_PERFORMANCE]
chapter.say(
    "The best performers reach {forward:.0%} of the predictivity of the best predictors. The best "
    "predictors reach {back:.0%} of the best performers' margin over chance.",
    forward=predictivity_kept,
    back=performance_kept,
)

# %% tags=["remove-input"]
enough = main["n"].min() >= MIN_MODELS
too_few = f"With fewer than {MIN_MODELS} usable candidates"
recipe = "50 parameters, scored on images that did not steer"
claims = []
for population in populations:
    found = correlations.xs(population, level="Measure")
    outcomes = [is_positive(row) for _, row in found.iterrows()]
    claims.append(
        Claim(
            YAMINS,
            "1A",
            f"Performance correlates with predictivity in all three searches: {population}",
            "r = 0.55, 0.78 and 0.80 (168 IT sites)",
            "r = " + ", ".join(f"{r:.2f}" for r in found["r"]),
            experiments.data(population),
            recipe,
            judge(False if False in outcomes else None if None in outcomes else True),
            f"All three 95% intervals lie above 0. {too_few}, an interval around 0 is no verdict.",
        )
    )
gain = np.arctanh(main["r"][FOR_PERFORMANCE]) - np.arctanh(main["r"][RANDOM])
p = 2 * norm.sf(abs(gain) / np.sqrt((1 / (main["n"][[RANDOM, FOR_PERFORMANCE]] - 3)).sum()))
claims += [
    Claim(
        YAMINS,
        "1A",
        "Optimising for performance raises that correlation above its value in random draws",
        "r = 0.78 against 0.55",
        f"r = {main['r'][FOR_PERFORMANCE]:.2f} against {main['r'][RANDOM]:.2f}, p = {p:.2g}",
        experiments.data(steering),
        recipe,
        judge(bool(gain > 0 and p < 0.05) if enough else None),
        f"It is higher at p < 0.05 by Fisher's z. {too_few} there is no verdict.",
    ),
    Claim(
        YAMINS,
        "1A",
        "The best performers predict neurons as well as networks selected for that, "
        "but not the reverse",
        "shown in the figure",
        f"they reach {predictivity_kept:.0%} of the predictivity; the reverse, "
        f"{performance_kept:.0%} of the performance above chance",
        experiments.data(steering),
        recipe,
        judge(bool(predictivity_kept >= 0.9 > performance_kept) if enough else None),
        "Among each search's best tenth, the first share is at least 90% and the second is below "
        f"90%. {too_few} there is no verdict.",
    ),
]
chapter.claims(claims)

# %% [markdown]
# ## What this does and does not show
#
# A correlation across networks does not show that performance *causes* predictivity. Both could
# follow from something simpler, such as depth: the [next chapter](parameters.ipynb) looks for that.
# Candidates in a guided search descend from one another, so the intervals for those two searches
# are too narrow, and another seed may settle in another corner of the space. All candidates also
# share the same images and sites, whose quirks no number of candidates averages away.
#
# ```{exercise}
# :label: searches-winners-curse
# Imagine 200 networks that are all equally good, with a true performance of 0.6 and a measurement
# error of 0.01. How good does the best one look on the images that chose it, and on fresh ones?
# ```
#
# ```{solution-start} searches-winners-curse
# :class: dropdown
# ```

# %%
chose, fresh = np.random.default_rng(chapter.study.seed).normal(0.6, 0.01, (2, 1000, 200))
winner = chose.argmax(axis=1)
for images, measured in (("the images that chose it", chose), ("fresh images", fresh)):
    print(f"on {images}: {measured[np.arange(1000), winner].mean():.3f}")

# %% [markdown]
# The winner looks almost three errors better than it is, and the advantage vanishes on fresh
# images. That is why no score in this chapter is tested on an image that steered a search.
#
# ```{solution-end}
# ```
