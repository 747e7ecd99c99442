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
# # Predicting single sites
#
# No unit of a model will happen to match a recorded neuron. But if the model and the brain area
# represent images alike, some *weighted sum* of the model's units should. We fit those weights on
# some images and test them on others, for every site and every model. The chapter runs in a few
# seconds once its scores are stored.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
regression = None
overrides = {}

# %% tags=["hide-cell"]
from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression

from rsa_utils.data.simulated_neurons import simulate_recordings
from rsa_utils.encoding import (
    Regression,
    area_predictivity,
    gram_matrix,
    held_out_splits,
    neural_predictivity,
)
from rsa_utils.encoding.splits import TEST_FRACTION
from rsa_utils.book import site_panels as panels
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.claims import YAMINS, Claim, judge
from rsa_utils.experiments.encoding.results import population_scores
from rsa_utils.stats.paired import compare_over_splits

chapter = open_chapter(recordings="encoding.recordings", regression="encoding.regression")
main = [
    p for p in population_scores(chapter.study, chapter.results) if not p.population.replication
]
# V4 has the chapter on layers, unless it is all there is.
populations = [each for each in main if each.population.area != "V4"] or main

# %% tags=["remove-input"]
if chapter.study.papers:
    chapter.say(
        """This is Figure 3 of {{cite:t}}`yamins2014`. The top layer of their HMO model, which was
        chosen only for recognising objects, explained 48.5% of the explainable variance of the
        median IT site: about twice as much as any control."""
    )
    if not any(each.population.area == "IT" and each.is_population for each in populations):
        chapter.say(
            """**The paper has 168 IT sites, and this run has no IT population.** What follows rests
            on {data}. It can show an effect's direction, but not its size in IT as a whole.""",
            data=["a single IT site" if p.sites == 1 else p.title for p in populations],
        )

# %% [markdown]
# ## More weights than images
#
# A layer has many more units than we have images, so least squares could fit any responses
# perfectly and learn nothing. *Partial least squares* (PLS) restrains it. It finds the weighted
# sum of units that covaries most with the response, fits that, and repeats on what is left. Each
# round adds a *component*, and stopping early is the restraint.
#
# Here is one simulated site, and a model with 500 units that mix the site's true features with
# noise.

# %%
rng = np.random.default_rng(chapter.study.seed)
simulated, truth = simulate_recordings(sites=20, views=5, seed=chapter.study.seed)
units = truth @ rng.normal(size=(24, 500)) + 20 * rng.normal(size=(len(truth), 500))
splits = held_out_splits(len(units), repeats=3, strata=simulated.labels["object"])

test, response = splits[0], simulated.means[0]
centred = units - units[~test].mean(axis=0)
gram = centred @ centred[~test].T  # every image against every training image

# %% [markdown]
# The weights that covary most with a residual $e$ are $X^\top e$, so the component itself is
# $X X^\top e$. The units appear only inside the Gram matrix $X X^\top$. That is all of PLS:

# %%
prediction = np.full(len(units), response[~test].mean())
components = []
for _ in range(25):
    residual = (response - prediction)[~test]
    component = gram @ residual
    for earlier in components:
        component -= earlier * (earlier[~test] @ component[~test])
    component /= np.linalg.norm(component[~test])
    prediction += component * (component[~test] @ residual)
    components.append(component)

# %% [markdown]
# It gives the same predictions as scikit-learn, and as the library, which runs that loop for all
# sites in one matrix product.

# %%
reference = PLSRegression(25, scale=False).fit(units[~test], response[~test]).predict(units[test])
library = Regression("pls", 25).predict(gram_matrix(units), simulated.means, test)
np.testing.assert_allclose(prediction[test], reference, atol=1e-6)
np.testing.assert_allclose(library[0], reference, atol=1e-6)

# %% [markdown]
# Each site gets its own components. Brain-Score {cite:p}`schrimpf2018` shares 25 components among
# all sites, so its numbers are not these.
#
# ## Predictions for held-out images
#
# Beside the [control models](decoding.ipynb) stand two *ideal observers*, which never see the
# image. One is told its category. The other is told everything that generated it: object, size,
# position and pose. They show how much of a site's response follows from those facts alone.

# %% tags=["hide-input"]
for number, scores in enumerate(populations, start=1):
    panels.say_data(chapter, scores)
    for observer, needs in (("Category", "categories or objects"), ("All-variables", "poses")):
        if f"{observer} observer" not in scores.layers.index:
            chapter.left_out(f"The {observer.lower()} observer", f"the labels give no {needs}")
    panels.show_traces(chapter, scores, f"traces_{number}")

# %% [markdown]
# ## Every model's score

# %% tags=["hide-input"]
for number, scores in enumerate(populations, start=1):
    panels.show_distributions(chapter, scores, f"distributions_{number}")
    panels.show_bars(chapter, scores, f"predictivity_{number}")
    best = scores.bars.loc[scores.bars.score.idxmax()]
    control = scores.model(best.model)
    chapter.say(
        """The best predictor of {title} is {label}, with r = {r:.2f}{ratio}. With the
        responses shuffled across images, the same fit gives r = {shuffled:.2f}.""",
        title=scores.title,
        label=best.name,
        ratio=f" and {best.score:.1f}% of the explainable variance" if scores.has_trials else "",
        r=best.r,
        shuffled=area_predictivity(control.r_shuffled, control.reliability).r.item(),
    )

# %% [markdown]
# ## Which differences are real?
#
# All models meet the same sites and the same splits, so we test their *differences*. Sites share
# their images and much of their tuning, so a test over sites alone would find differences that are
# not there. The error counts both: the sites by resampling them, and the images by the spread over
# splits {cite:p}`nadeau2003`. With a single site, the test speaks of that site alone.

# %% tags=["hide-input"]
claims = []
for scores in populations:
    hmo, network = scores.of_kind("hmo"), scores.best_of("network")
    top, bottom = (hmo[-1], hmo[0]) if hmo else (None, None)
    control, observers = scores.best_of("control"), scores.of_kind("observer")
    pairs = [(first, second) for first in (network, top) for second in (control, *observers)]
    pairs += [(top, bottom), ("HMAX", "V1-like"), ("HMAX", "SIFT"), ("HMAX", "V2-like")]
    tests = scores.compare([*pairs, (control, "Pixels")])
    panels.show_tests(chapter, tests, f"test over the images and sites of {scores.title}")

    if scores.population.area != "IT":
        continue
    score = scores.layers.score
    hmax_v2 = tests.query("first == 'HMAX' and second == 'V2-like'").p
    rises = all(score[lower] < score[upper] for lower, upper in pairwise(hmo))
    above_chance = "not computed", None
    if observers:
        r = scores.stacked("r").sel(label=observers[0]).median("site").values
        against_zero = compare_over_splits(
            pd.DataFrame({"r": r, "0": 0}), [("r", "0")], TEST_FRACTION
        )
        above_chance = panels.contest(against_zero, "r", ["0"], f"r = {r.mean():.2f}")
    rows = [
        (
            "HMO's top layer explains about half the variance of the median IT site",
            "48.5 ± 1.3%",
            scores.quote(top),
            abs(score[top] - 48.5) <= 2.6 if top and scores.is_population else None,
            "Within twice the published error; needs an IT population",
        ),
        (
            "Each successive HMO layer predicts IT better",
            "4%, 21%, 36%, 48.5%",
            scores.quote(*hmo),
            rises and panels.wins(tests, top, [bottom]),
            "The score rises at every layer, and the top is above the first with p < 0.05",
        ),
        (
            "HMO's top layer predicts IT better than every control",
            "48.5% against 26%",
            *panels.contest(tests, top, [control], scores.quote(top, control)),
            "It is above the best control with p < 0.05",
        ),
        (
            "A network optimised for recognition predicts IT better than every control",
            "48.5% against 26% (HMO)",
            *panels.contest(tests, network, [control], scores.quote(network, control)),
            "The best ImageNet layer, standing in for HMO, is above the best control with p < 0.05",
        ),
        (
            "HMAX predicts IT better than the V1-like model and SIFT",
            "25% against 16% (V1-like)",
            *panels.contest(
                tests, "HMAX", ["V1-like", "SIFT"], scores.quote("HMAX", "V1-like", "SIFT")
            ),
            "It is above both with p < 0.05",
        ),
        (
            "HMAX and the V2-like model do not differ significantly in IT",
            "25% and 26%",
            scores.quote("HMAX", "V2-like"),
            hmax_v2.item() >= 0.05 if len(hmax_v2) and scores.is_population else None,
            "p ≥ 0.05; needs an IT population, as one site's test shows little",
        ),
        (
            "Knowing the category predicts IT above chance",
            "15% explained",
            *above_chance,
            "The median site's r is above 0 in a corrected t-test over splits, with p < 0.05",
        ),
        (
            "Knowing the category predicts IT less well than HMO does",
            "15% against 48.5%",
            *panels.contest(
                tests, top, ["Category observer"], scores.quote("Category observer", top)
            ),
            "HMO's top layer is above the category observer with p < 0.05",
        ),
        (
            "Knowing every image variable predicts IT less well than HMO does",
            "significantly less",
            *panels.contest(
                tests, top, ["All-variables observer"], scores.quote("All-variables observer", top)
            ),
            "HMO's top layer is above that observer with p < 0.05; needs each image's pose",
        ),
    ]
    claims += [
        Claim(
            YAMINS, "3", claim, paper, ours, scores.data, panels.recipe(chapter), judge(holds), rule
        )
        for claim, paper, ours, holds, rule in rows
    ]
chapter.claims(claims)

# %% [markdown]
# ## What a score does and does not show
#
# A high score says that the site's tuning lies in the *span* of the model's units. It does not say
# that any unit resembles the site, nor that the brain computes as the model does. The score also
# grows with the number of training images, so compare models on one recording, and not recordings
# with each other. Each network's best layer was picked on these same scores, which flatters it a
# little. The [chapter on layers](v4_sites.ipynb) shows them all.
#
# ```{exercise}
# :label: sites-components
# Is 25 the right number of components for the simulated model? Try 1, 3 and 25. Then try ridge
# regression, which chooses its own restraint inside the training images.
# ```
#
# ```{solution-start} sites-components
# :class: dropdown
# ```

# %%
methods = {f"PLS, {k}": Regression("pls", k) for k in (1, 3, 25)} | {"ridge": Regression("ridge")}
for name, method in methods.items():
    fit = neural_predictivity(gram_matrix(units), simulated.responses, splits, method)
    print(f"{name}: {fit.explained_variance.median().item():.0%}")

# %% [markdown]
# Too few components miss signal, and too many fit noise. Choosing the number by these held-out
# scores would be a leak, so it is fixed beforehand. The book's `full` study keeps the paper's 25.
# For your own data the default is ridge, a choice made after seeing PLS overfit these recordings.
#
# ```{solution-end}
# ```
