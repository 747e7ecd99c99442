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
# # Recorded neurons and their reliability
#
# An *encoding model* predicts how strongly one recording site fires for each image. Show the same
# image twice and the site fires differently, so part of every recording cannot be predicted from
# the image by any model. Before fitting anything, we measure how large the predictable part is.
# The chapter runs in a few seconds once its scores are stored.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils.data.simulated_neurons import noisy_trials
from rsa_utils.encoding import split_half_reliability
from rsa_utils.encoding.design import Design
from rsa_utils.encoding.predictivity import area_predictivity
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.site_panels import say_data
from rsa_utils.experiments.encoding.results import population_scores
from rsa_utils.plots.images import plot_montage
from rsa_utils.plots.recordings import reliability_histograms, split_halves

chapter = open_chapter(recordings="encoding.recordings")
populations = population_scores(chapter.study, chapter.results)

# %% [markdown]
# ## What was recorded
#
# A *site* is one electrode's signal, from one neuron or a few. A *trial* is one showing of one
# image, and the response is the site's firing in a short window after it. So a recording is an
# array of sites × images × trials, with gaps where an image was shown less often than others.

# %% tags=["remove-input"]
chapter.table(
    pd.DataFrame(
        {
            "Recording": each.title,
            "Sites": each.own.sizes["site"],
            "Images": each.own.attrs["images"],
            "Trials": "–".join(map(str, sorted(set(each.own.attrs["trials"])))),
            "Labels": ", ".join(name for name in each.own.attrs["labels"] if name != "group"),
            "Median reliability": each.own.reliability.to_series().median(),
            "Unreliable sites": each.own.sizes["site"] - each.sites,
        }
        for each in populations
    ),
    "The recordings of this study. One trial means that only the mean over trials is known.",
    digits=2,
)
if chapter.study.papers:
    chapter.say(
        """{{cite:t}}`yamins2014` recorded 168 sites in inferior temporal cortex (IT) and 128 in
        area V4, which feeds IT, with 5,760 images of 64 objects. Those recordings are not public
        in full."""
    )
    if not any(each.population.area == "IT" and each.is_population for each in populations):
        chapter.say(
            """Here **substitutes** stand in for them: V4 populations from {{cite:t}}`cowley2023`,
            and a single IT site shared by Kohitij Kar. Recording 210325 is credited to
            {{cite:t}}`bashivan2019`, and its images look like part of the paper's set. Claims that
            need an IT *population* are marked as not testable. Part of the paper's own data is
            public {{cite:p}}`majaj2015`, and `--set recordings=majajhong2015` runs these chapters
            on it; see the [manual](../../docs/encoding.md)."""
        )
for each in populations:
    if each.population.recordings.caveat or not each.has_trials:
        say_data(chapter, each)

# %% tags=["hide-input"]
sources = {str(each.population.recordings.stimulus_settings): each for each in populations}
for number, each in enumerate(sources.values(), start=1):
    title = each.population.recordings.stimuli.title
    with chapter.needs_download(f"The figure of the images of {title}"):
        loaded = each.population.recordings.load()
        if not each.population.recordings.downloads:
            order = list(loaded.labels.index)
            chapter.say(
                "**Check the order.** The responses are to these images: {order}.", order=order
            )
        rows = np.linspace(0, len(loaded.images), 8, endpoint=False, dtype=int)
        names = Design(loaded.labels.iloc[rows]).column("object", "category")
        chapter.figure(
            plot_montage(
                [loaded.images[row] for row in rows], 8, None if names is None else [*names]
            ),
            f"images_{number}",
            f"Eight of the {len(loaded.images):,} images of {title}.",
            alt="A row of example images.",
        )

# %% [markdown]
# ## How much of a response repeats?
#
# Split each image's trials in two, average each half, and plot one against the other. Whatever the
# image caused is in both halves. The scatter around the diagonal is noise.

# %% tags=["hide-input"]
repeated = [each for each in populations if each.own.reliability.notnull().any()]
for each in repeated[:1]:
    with chapter.needs_download("The figure of split halves"):
        loaded = each.population.recordings.load().in_area(each.population.area)
        ranked = each.own.reliability.to_series().dropna().sort_values(ascending=False)
        chosen = ranked.iloc[np.unique([0, len(ranked) // 2, len(ranked) - 1])]
        trials = loaded.to_xarray()
        chapter.figure(
            split_halves(
                {
                    f"Site {s}: reliability {r:.2f}": trials.sel(site=s).values
                    for s, r in chosen.items()
                }
            ),
            "split_halves",
            f"The most, the median and the least reliable site. Each dot is an image. {each.data}.",
            alt="Scatter plots of one half of the trials against the other, around the diagonal.",
        )
if not repeated:
    chapter.left_out("The figure of split halves", "no recording has repeated trials")

# %% [markdown]
# To turn this into a number, simulate a site whose truth we know. Its signal has a variance of 1
# across images, and each of its 10 trials adds noise of variance 4. The mean of the trials then has
# noise of variance 0.4, so the signal's share of it is 1 / 1.4.

# %%
rng = np.random.default_rng(chapter.study.seed)
signal = rng.normal(size=2000)
trials = signal[:, None] + 2 * rng.normal(size=(2000, 10))

r_halves = np.corrcoef(trials[:, :5].mean(axis=1), trials[:, 5:].mean(axis=1))[0, 1]
r_true_model = np.corrcoef(signal, trials.mean(axis=1))[0, 1]

# %% [markdown]
# The correlation of the halves is the signal's share in a mean of *five* trials. We will fit models
# to the mean of all ten, which has half the noise. The Spearman–Brown formula makes that step:
#
# $$\text{reliability} = \frac{2\,r_\text{halves}}{1 + r_\text{halves}}$$

# %%
by_hand = 2 * r_halves / (1 + r_halves)
(library,) = split_half_reliability(trials[None])
np.testing.assert_allclose(library, by_hand, atol=0.05)

# %% tags=["remove-input"]
chapter.say(
    """In this simulation the halves correlate at {halves:.2f}, which gives a reliability of
    {by_hand:.2f}. The library averages many random halvings and gets {library:.2f}; the truth is
    {truth:.2f}. Now score the *true* signal as a model: its r² is only {r2:.2f}. So reliability is
    the ceiling on r², and dividing by it puts a perfect model near 100% at any level of noise.""",
    halves=r_halves,
    by_hand=by_hand,
    library=library,
    truth=1 / 1.4,
    r2=r_true_model**2,
)

# %% [markdown]
# $$\text{explained variance} = \frac{\max(r, 0)^2}{\text{reliability}}$$
#
# Both parts of the ratio are estimates, so a good model can pass 100% by chance, and we show such a
# value as it is. A site whose reliability is zero or less has nothing to explain. It is left out
# and counted.

# %% tags=["hide-input"]
many = {each.title: each.own.reliability.values for each in repeated if each.is_population}
if many:
    chapter.figure(
        reliability_histograms(many),
        "reliability",
        "The reliability of every site's trial means. The dotted line is the median.",
        alt="Histograms of reliability between 0 and 1.",
    )
else:
    chapter.left_out("The histogram of reliabilities", "it needs many sites with repeated trials")

# %% [markdown]
# ## Held-out images must be new
#
# A model is fitted on three quarters of the images and scored on the rest. If a test image has a
# near-copy among the training images, the model can score by remembering the copy's response. So
# related images form a *group*, and a group never straddles a split. Exact copies are found and
# grouped for you. Near-copies must be named in the `group` label.

# %% tags=["hide-input"]
leaks = [
    {
        "Recording": each.title,
        "Images in groups": each.own.attrs["grouped"],
        "Model": source.name,
        "r, groups ignored": area_predictivity(scores.r_ungrouped, scores.reliability).r.item(),
        "r, groups whole": each.layers.loc[each.layers.model == source.name, "r"][
            each.layers.best
        ].item(),
    }
    for each in populations
    for source, scores in each.models
    if "r_ungrouped" in scores
]
if leaks:
    table = pd.DataFrame(leaks)
    for (title, count), rows in table.groupby(["Recording", "Images in groups"], sort=False):
        chapter.table(
            rows.drop(columns=["Recording", "Images in groups"]),
            f"The median site's held-out r at each model's best layer. {title}, in which {count} "
            "images are in groups.",
            digits=2,
        )
    worst = table.loc[(table["r, groups ignored"] - table["r, groups whole"]).idxmax()]
    chapter.say(
        "Ignoring the groups gains most for {model} on {data}: r = {wrong:.2f}, against {r:.2f}.",
        model=worst["Model"],
        data=worst["Recording"],
        wrong=worst["r, groups ignored"],
        r=worst["r, groups whole"],
    )
    if "201016" in worst["Recording"] and chapter.study.papers:
        chapter.say("That recording showed each photograph twice, once with saturated colours.")
else:
    chapter.left_out("The measurement of this leak", "no images in this study are grouped")

# %% [markdown]
# ## What reliability does and does not say
#
# Reliability says that a site responds to the same image in the same way. It does not say *why*:
# a site that follows mean brightness can be perfectly reliable. It also takes trials to be
# independent. If an image's trials were recorded close together, slow drift counts as signal, the
# ceiling is too high, and every model looks worse than it is.
#
# ```{exercise}
# :label: recordings-uneven-trials
# Real sessions end before every image has been shown equally often. Simulate sites with a ceiling
# of 0.6 whose images have 2, 3 or 9 trials. Does the estimate still find the ceiling?
# ```
#
# ```{solution-start} recordings-uneven-trials
# :class: dropdown
# ```

# %%
counts = rng.choice([2, 3, 9], size=600)
uneven = noisy_trials(rng.normal(size=(50, 600)), ceiling=0.6, trials=counts)
round(float(split_half_reliability(uneven).mean()), 2)

# %% [markdown]
# Three trials cannot be halved evenly, so the whole is not quite twice as precise as a half. The
# library works out the true ratio from the trial counts and uses it in place of the formula's 2.
#
# ```{solution-end}
# ```
