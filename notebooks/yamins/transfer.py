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
# # From the screening set to the test set
#
# HMO was built on trees, cups and lamps. Is it any better at animals, boats and chairs? In Figure
# 2B of {cite:t}`yamins2014` it is: every control model does well at low variation and fails at
# high, while HMO holds up. This chapter tests our HMO on the rendered test set, and then asks which
# part of the procedure deserves the credit. It runs in a few seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
repeats = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils.encoding import decode, gram_matrix, held_out_splits
from rsa_utils.encoding.splits import TEST_FRACTION
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.claims import NOT_TESTABLE, YAMINS, Claim, judge
from rsa_utils.book.site_panels import show_tests
from rsa_utils.experiments.encoding.results import over_splits
from rsa_utils.experiments.search.hmo import BEST_SINGLE, HMO
from rsa_utils.experiments.search.hmo_transfer import (
    BOOSTED,
    RANDOM,
    UNWEIGHTED,
    met_networks_stage,
)
from rsa_utils.experiments.search.results import (
    correlation,
    is_positive,
    mixture_accuracy,
    rendered_accuracy,
)
from rsa_utils.plots.model_search import PERFORMANCE, labelled_scatter
from rsa_utils.plots.site_scores import growth_curves, model_bars
from rsa_utils.stats.paired import compare_over_splits

chapter = open_chapter(repeats="encoding.repeats")
settings = chapter.study.encoding.search
scores = rendered_accuracy(chapter.study, chapter.results)
kinds = scores["kind"].to_series()
controls = [name for name in kinds.index if name not in (HMO, BEST_SINGLE)]
CHANCE = 100 / 8


def bars(accuracy):
    return over_splits(accuracy).assign(kind=kinds)


# %% [markdown]
# ## Three levels of variation
#
# The task is to name the category, one of eight, with the linear classifiers of the
# [decoding chapter](decoding.ipynb). They are trained on three quarters of a level's images and
# tested on the rest. The models themselves are frozen. No neuron has seen these rendered images,
# so this figure has models only.

# %% tags=["hide-input"]
levels, views = ["low", "medium", "high"], settings.test_views
accuracy = scores["accuracy"]
titles = {level: f"{level.title()}: {64 * getattr(views, level):,} images" for level in levels}
chapter.figure(
    model_bars(
        {titles[level]: bars(accuracy.sel(level=level)) for level in levels},
        "Accuracy (%)",
        chance=CHANCE,
    ),
    "figure_2b_models",
    "Eight-way categorisation of the rendered test set at each level of variation, as in the "
    "paper's Figure 2B. Error bars are the SD over splits. The best single CNN is the network that "
    "did best on the screening set.",
    alt="Three panels of bars, one for each level of variation, with a bar for each model.",
)
means = accuracy.mean("split").to_pandas()
high = accuracy.sel(level="high").to_pandas().T
rival = means.loc["high", controls].idxmax()
against_controls = compare_over_splits(high, [(HMO, name) for name in controls], TEST_FRACTION)
chapter.say(
    "At low variation the best control scores {low:.0f}%. At high variation the best is {rival}, "
    "with {score:.1f}%, and HMO scores {hmo:.1f}%.",
    low=means.loc["low", controls].max(),
    rival=rival,
    score=means.loc["high", rival],
    hmo=means.loc["high", HMO],
)
show_tests(chapter, against_controls, "corrected t-test over splits")

# %% [markdown]
# ## Two other tasks
#
# High variation moves the object as well as turning it. A model with large receptive fields might
# win by tolerating the movement alone, so the first control renders the same scenes with every
# object in the middle. The second asks for finer vision: *which* of a category's eight objects is
# this?

# %% tags=["hide-input"]
shifted, centred = scores["shifted"].sel(level="high"), accuracy.sel(level="centred")
identification = scores["identification"].mean("category")
chapter.figure(
    model_bars(
        {"With translation": bars(shifted), "Without translation": bars(centred)},
        "Accuracy (%)",
        chance=CHANCE,
    ),
    "without_translation",
    f"Categorisation of the same {64 * views.centred:,} high-variation scenes, with the objects "
    "moved about or held in the middle. Error bars are the SD over splits.",
    alt="Two panels of bars, with and without translation, with a bar for each model.",
)
chapter.figure(
    model_bars(
        {titles[level]: bars(identification.sel(level=level)) for level in levels},
        "Accuracy (%)",
        chance=CHANCE,
    ),
    "identification",
    "Naming the object, one of eight, within a known category, averaged over the categories. Error "
    "bars are the SD over splits.",
    alt="Three panels of bars of identification accuracy, one for each level of variation.",
)
other_tasks = pd.DataFrame(
    {
        "without translation": centred.mean("split").to_series(),
        "in identification at high variation": bars(identification.sel(level="high"))["score"],
    }
)
for task, found in other_tasks.items():
    chapter.say(
        "HMO scores {hmo:.1f}% {task}, and the best control, {name}, scores {best:.1f}%.",
        hmo=found[HMO],
        task=task,
        name=found[controls].idxmax(),
        best=found[controls].max(),
    )

# %% [markdown]
# ## Why a mixture helps at all
#
# Take simulated networks that each carry the same weak signal in their own noise. Joining their
# features is the same as adding their Gram matrices, and the noise averages out.

# %%
rng = np.random.default_rng(chapter.study.seed)
category = np.arange(400) % 8
networks = [np.eye(8)[category] + rng.normal(scale=1.5, size=(400, 8)) for _ in range(10)]
grams = [gram_matrix(features) for features in networks]
np.testing.assert_allclose(sum(grams), gram_matrix(np.hstack(networks)), atol=1e-8)

splits = held_out_splits(400, repeats=3, strata=category)
for n in (1, 3, 10):
    print(f"{n} joined: {decode(sum(grams[:n]), category, splits).accuracy.mean().item():.0%}")

# %% [markdown]
# No boosting was needed for that. So HMO could owe its score to three things: joining networks,
# searching for good ones, and reweighting the images. Three rivals tell them apart, all taken from
# the networks that HMO met: its best component alone, as many components chosen at random, and as
# many chosen by plain accuracy, without weights.

# %% tags=["hide-input"]
mixtures = mixture_accuracy(chapter.study, chapter.results)
by_size = {rule: draws.mean("draw") for rule, draws in mixtures.items()}
whole = {rule: curve.isel(components=-1).values for rule, curve in by_size.items()}
SINGLE, TOP = "Best single component", "HMO's top layer"
parts = pd.DataFrame(
    {
        **{name: high[name] for name in ["Pixels"] if name in high},
        SINGLE: by_size[BOOSTED].isel(components=0).values,
        **{rule: whole[rule] for rule in (RANDOM, UNWEIGHTED, BOOSTED)},
        TOP: high[HMO],
    }
)
summary = pd.DataFrame({"score": parts.mean(), "sd": parts.std()})
summary["kind"] = np.where(summary.index.isin([BOOSTED, TOP]), "hmo", "control")
draws = mixtures[RANDOM].isel(components=-1).mean("split")
chapter.figure(
    model_bars({titles["high"]: summary}, "Accuracy (%)", chance=CHANCE),
    "hmo_against_its_parts",
    f"Categorisation of held-out high-variation test images. The mixtures join "
    f"{settings.hmo.components} three-layer networks, without a top layer. Error bars are the SD "
    f"over splits. The random bar is the mean of {len(draws)} draws, which range from "
    f"{draws.min():.1f}% to {draws.max():.1f}%.",
    alt="Bars of accuracy for pixels, one component, three kinds of mixture and HMO's top layer.",
)
pairs = [(BOOSTED, name) for name in parts.columns.drop([BOOSTED, TOP])]
pairs += [(TOP, name) for name in parts.columns.drop([UNWEIGHTED, TOP])]
tests = compare_over_splits(parts, pairs, TEST_FRACTION)
show_tests(chapter, tests, "corrected t-test over splits")
tests = tests.set_index(["first", "second"])
for step, pair in {
    "Joining networks": (BOOSTED, SINGLE),
    "Choosing them by their scores": (BOOSTED, RANDOM),
    "Reweighting the images": (BOOSTED, UNWEIGHTED),
    "The top layer": (TOP, BOOSTED),
}.items():
    change, p = tests.loc[pair]
    chapter.say(
        "**{step}** changes accuracy by {change:+.1f} points, which {outcome}.",
        step=step,
        change=change,
        outcome="is significant" if p < 0.05 else "these images cannot tell from no change",
    )
growth = growth_curves({"Networks joined": {r: over_splits(c) for r, c in by_size.items()}}, CHANCE)
growth.axes[0].set_xticks(by_size[BOOSTED]["components"])
chapter.figure(
    growth,
    "mixture_growth",
    "High-variation accuracy as networks are joined, the best on the screening set first except in "
    "the random mixtures. Bands are the SD over splits.",
    alt="Three curves of accuracy against the number of networks joined.",
)

# %% [markdown]
# Reweighting can only help if it changes which networks win, and the
# [chapter on HMO](hmo.ipynb) measured how far the weights move. They move little if most images are
# mistakes. The top layer is a trade as well. It pools random filters over the whole image, so it
# gains tolerance to position and loses detail.
#
# ## Does screening accuracy transfer?

# %% tags=["hide-input"]
(met,) = chapter.results([met_networks_stage(chapter.study)])
screening = (100 * met["screening"]).to_series().rename("Screening accuracy (%), 36 objects")
tested = met["performance"].mean("fold").to_series().rename(PERFORMANCE)
transfer = correlation(screening, tested)
chapter.figure(
    labelled_scatter(screening, tested),
    "screening_transfer",
    "Performance on high-variation test images against accuracy on the screening set, for single "
    "networks taken at even steps through HMO's first stage.",
    alt="A scatter plot of test performance against screening accuracy.",
)
chapter.say(
    "Over {n} networks the two correlate at r = {r:.2f} (95% interval {low:.2f} to {high:.2f}).",
    **transfer,
)

# %% tags=["remove-input"]
data = (
    f"{64 * views.high:,} rendered high-variation images in place of the paper's; HMO of "
    f"{settings.hmo.components} components from {36 * settings.hmo.screening_views:,} images"
)
recipe = "the book's design of HMO"
best_controls = means[controls].max(axis=1)
gain, p = tests.loc[TOP, SINGLE]
falls = (means.loc["low", controls] - CHANCE) > 2 * (means.loc["high", controls] - CHANCE)
leads = other_tasks.loc[HMO] > other_tasks.loc[controls].max()
rows = {
    "The control models do well at low variation and fail at high": (
        "2B",
        f"the best scores {best_controls['low']:.0f}%, then {best_controls['high']:.0f}%",
        judge(bool(falls.all())),
        "Every control loses more than half of its margin over chance.",
    ),
    "HMO categorises better than every control at high variation": (
        "2B",
        f"HMO {means.loc['high', HMO]:.1f}%; {rival} {means.loc['high', rival]:.1f}%",
        judge(bool(against_controls.eval("difference > 0 and p < 0.05").all())),
        "It beats each of them in a corrected t-test over splits, at a Holm-corrected p < 0.05.",
    ),
    "A mixture of networks outperforms a single three-layer network": (
        "2A",
        f"HMO's top layer against its best component: {gain:+.1f} points, p = {p:.2g}",
        judge(bool(gain > 0 and p < 0.05)),
        "The difference is positive in a corrected t-test, at a Holm-corrected p < 0.05.",
    ),
    "Gains on the screening set transfer to the test set": (
        "2B",
        f"r = {transfer['r']:.2f} over {transfer['n']} networks",
        judge(is_positive(transfer)),
        "The 95% interval lies above 0. With fewer than 30 networks, an interval around 0 is no "
        "verdict.",
    ),
    "HMO's advantage holds in other recognition tasks": (
        "S6, S7",
        "; ".join(f"{'leads' if won else 'trails'} {task}" for task, won in leads.items()),
        judge(bool(leads.all())),
        "Its mean accuracy is above every control's, both without translation and in "
        "identification.",
    ),
    "HMO matches human and IT accuracy at high variation": (
        "2B",
        "none",
        NOT_TESTABLE,
        "No person or neuron has seen the rendered images.",
    ),
}
chapter.claims(
    Claim(YAMINS, figure, claim, "stated in the text", found, data, recipe, verdict, rule)
    for claim, (figure, found, verdict, rule) in rows.items()
)

# %% [markdown]
# ## What this does and does not show
#
# The error bars cover the choice of test images, for this one run of HMO. Another seed finds other
# networks, and no test here speaks for those. The mixture chosen without weights still comes from a
# search that the weights steered, so it isolates their effect on what is *kept*, and not on what is
# *tried*. Our HMO also sees small images, and is our own design, so a weak result here is no
# evidence against the paper's model.
#
# ```{exercise}
# :label: transfer-shared-noise
# Joining helped the simulated networks because their noise was independent. What if nine tenths of
# its variance is shared, as when all networks are fooled by the same background?
# ```
#
# ```{solution-start} transfer-shared-noise
# :class: dropdown
# ```

# %%
shared = np.eye(8)[category] + rng.normal(scale=1.5 * np.sqrt(0.9), size=(400, 8))
alike = [
    gram_matrix(shared + rng.normal(scale=1.5 * np.sqrt(0.1), size=(400, 8))) for _ in range(10)
]
for n in (1, 3, 10):
    print(f"{n} joined: {decode(sum(alike[:n]), category, splits).accuracy.mean().item():.0%}")

# %% [markdown]
# Almost nothing is gained. A mixture is only as useful as its members' mistakes are different,
# which is what boosting tries to arrange.
#
# ```{solution-end}
# ```
