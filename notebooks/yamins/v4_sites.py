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
# # Which layer predicts an area best?
#
# Vision in the brain is a chain of areas, and a network is a chain of layers. If the two chains do
# similar work, an area in the middle of one, such as V4, should be best predicted by the middle of
# the other. We repeat the [site-by-site fit](it_sites.ipynb) for every layer. The chapter runs in a
# few seconds once its scores are stored.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
regression = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils.data.simulated_neurons import noisy_trials
from rsa_utils.encoding import gram_matrix, held_out_splits, neural_predictivity
from rsa_utils.book import site_panels as panels
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.claims import YAMINS, Claim, all_of, judge
from rsa_utils.experiments.encoding.results import population_scores
from rsa_utils.plots.site_scores import layer_curves

chapter = open_chapter(recordings="encoding.recordings", regression="encoding.regression")
populations = population_scores(chapter.study, chapter.results)
v4 = [p for p in populations if p.population.area == "V4" and not p.population.replication]

# %% tags=["remove-input"]
if chapter.study.papers:
    chapter.say(
        """This is Figure 5 of {{cite:t}}`yamins2014`. HMO's third layer explained 51.7% of the
        explainable variance in V4, and its top layer, the best for IT, only 33%. Nothing in the
        model had been chosen to resemble either area."""
    )
    if any("Cowley" in each.title for each in v4):
        chapter.say("The V4 sites here are **substitutes**, from {{cite:t}}`cowley2023`.")

# %% [markdown]
# ## Why deeper is not always better
#
# A read-out can use only what a layer makes *linearly* available. Earlier layers have not yet built
# the feature, and later ones have turned it into something else. Take a simulated chain of random
# layers, and make sites out of its third.

# %%
rng = np.random.default_rng(chapter.study.seed)
chain = [rng.normal(size=(400, 30))]
for _ in range(4):
    below = chain[-1] - chain[-1].mean(axis=0)
    chain.append(np.maximum(below @ rng.normal(size=(30, 30)), 0))

sites = noisy_trials(rng.normal(size=(20, 30)) @ chain[2].T, ceiling=0.8)
splits = held_out_splits(400, repeats=3)
for depth, layer in enumerate(chain, start=1):
    fit = neural_predictivity(gram_matrix(layer), sites, splits)
    print(f"layer {depth}: {fit.explained_variance.median().item():.0%}")

# %% [markdown]
# The first layer holds *all* the information that the third does, and still it predicts worse. So
# the peak of this curve locates the sites in the chain.
#
# ## The recorded sites

# %% tags=["hide-input"]
for number, scores in enumerate(v4, start=1):
    panels.say_data(chapter, scores)
    panels.show_traces(chapter, scores, f"traces_{number}")
    panels.show_distributions(chapter, scores, f"distributions_{number}")
    panels.show_bars(chapter, scores, f"predictivity_{number}")
if chapter.study.papers and not v4:
    chapter.left_out("The comparison of models in V4", "none of the recordings is from V4")

# %% tags=["hide-input"]
layered = [each for each in populations if each.layers.depth.notna().any()]
peaks, tests = [], {}
for scores in layered:
    pairs = []
    for model, layers in scores.layers.dropna(subset="depth").groupby("model", sort=False):
        best = layers[layers.best].iloc[0]
        first, top = layers.index[[0, -1]]
        pairs += [(best.name, first), (best.name, top), (best.name, scores.best_of("control"))]
        peaks.append((scores, model, best, first, top))
    tests[scores.title] = scores.compare(pairs)


def is_intermediate(scores, best, first, top):
    return panels.wins(tests[scores.title], best.name, [first, top])


if layered:
    chapter.figure(
        layer_curves({e.title: e.layers for e in layered}, [e.measure for e in layered]),
        "layers",
        "The median site's score at every layer, with its SD over splits. Recordings are never "
        "pooled. Those without repeated trials show r, which is on another scale.",
        alt="For each recording, curves of score against depth, one for each layered model.",
    )
    summary = pd.DataFrame(
        {
            "Recording": scores.title,
            "Model": model,
            "Best layer": best.layer,
            "First": scores.text(scores.layers.score[first]),
            "Best": scores.text(best.score),
            "Top": scores.text(scores.layers.score[top]),
            "Above both ends": "yes"
            if is_intermediate(scores, best, first, top) is True
            else "not shown",
        }
        for scores, model, best, first, top in peaks
    )
    chapter.say(
        """The tables give the scores at the first, best and top layer. The last column asks for
        p < 0.05 in paired tests over images and sites, Holm-corrected within
        each recording."""
    )
    for title, rows in summary.groupby("Recording", sort=False):
        chapter.table(rows.drop(columns="Recording"), f"{title}.")
    chapter.say(
        "An intermediate layer beats both ends in {count} of these {total} comparisons.",
        count=int((summary["Above both ends"] == "yes").sum()),
        total=len(summary),
    )
    for scores in layered:
        if not scores.is_population:
            chapter.say(
                "{title} has too few sites to place its area as a whole.", title=scores.title
            )
else:
    chapter.left_out("The comparison of layers", "the study has no networks")

# %% tags=["remove-input"]
for scores in v4[:1]:
    in_v4 = [peak for peak in peaks if peak[0].population.area == "V4"]
    of_networks = [is_intermediate(s, b, f, t) for s, _, b, f, t in in_v4 if b.kind == "network"]
    hmo = [(b, f, t) for s, _, b, f, t in in_v4 if s is scores and b.kind == "hmo"]
    best_hmo, control = scores.best_of("hmo"), scores.best_of("control")
    it = next((e for e in populations if e.population.area == "IT" and e.is_population), None)
    observer, less_categorical = "Category observer", None
    if it and all(observer in e.layers.index for e in (it, scores)):
        less_categorical = scores.layers.score[observer] < it.layers.score[observer]
    rows = [
        (
            "An intermediate HMO layer predicts V4 better than the first and the top",
            "8%, 48%, 51.7%, 33%",
            scores.quote(*scores.of_kind("hmo")),
            scores.data,
            is_intermediate(scores, *hmo[0]) if hmo else None,
            "The best layer is above the first and the top with p < 0.05",
        ),
        (
            "HMO's best layer predicts V4 better than every control",
            "51.7% against 34.1%",
            scores.quote(best_hmo, control),
            scores.data,
            panels.wins(tests[scores.title], best_hmo, [control]) if hmo else None,
            "It is above the best control with p < 0.05",
        ),
        (
            "In networks optimised for recognition, an intermediate layer predicts V4 best",
            "layer 3 of 4 (HMO)",
            f"in {of_networks.count(True)} of {len(of_networks)} pairs of network and recording",
            "; ".join(dict.fromkeys(peak[0].title for peak in in_v4)),
            all_of(of_networks),
            "With ImageNet networks standing in for HMO, the best layer is above the first and the "
            "top with p < 0.05 in every pair",
        ),
        (
            "The category explains less of V4 than of IT",
            "8% against 15%",
            f"V4: {scores.quote(observer)}" + (f"; IT: {it.quote(observer)}" if it else ""),
            scores.data,
            less_categorical,
            "The category observer's median is lower in V4; needs an IT population",
        ),
    ]
    chapter.claims(
        Claim(YAMINS, "5", claim, paper, ours, data, panels.recipe(chapter), judge(holds), rule)
        for claim, paper, ours, data, holds, rule in rows
    )

# %% [markdown]
# ## What a peak does and does not show
#
# A peak in the middle fits the idea that the area is a step on the way to recognition. But depth
# changes several things at once. The top layer has also pooled away *where* things are, and a site
# with a small receptive field cares about that. The size at which the network sees the image moves
# the peak too: enlarge the image, and it takes a deeper unit to cover the same part of it. And
# because the best layer is picked on the data that then test it, trust a broad peak that repeats
# across recordings more than any single p-value.
#
# ```{exercise}
# :label: layers-mixed-population
# Let half the simulated sites come from the second layer and half from the fourth. Which layer wins
# on the median site? What do the single sites say?
# ```
#
# ```{solution-start} layers-mixed-population
# :class: dropdown
# ```

# %%
signal = np.vstack([rng.normal(size=(10, 30)) @ chain[depth].T for depth in (1, 3)])
mixed = noisy_trials(signal, ceiling=0.8)
fits = [neural_predictivity(gram_matrix(layer), mixed, splits) for layer in chain]
explained = np.array([fit.explained_variance for fit in fits])
print("median site, by layer:", np.median(explained, axis=1).round(2))
print("each site's best layer:", explained.argmax(axis=0) + 1)

# %% [markdown]
# On the median site no layer comes near the ceiling, although every site has a layer that does. An
# area need not correspond to one layer, so look at the sites as well as at their median.
#
# ```{solution-end}
# ```
