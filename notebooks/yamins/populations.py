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
# # Predicting a whole population
#
# A model can miss half the variance of every site and still get the population right, if what it
# misses differs from site to site. So we put the predicted sites together and ask whether they lay
# the images out as the recorded sites do. Then we make the test harder, with objects and whole
# categories that the fit never saw. The chapter runs in a few seconds once its scores are stored.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
regression = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from rsa_utils import encoding
from rsa_utils.data.simulated_neurons import simulate_recordings
from rsa_utils.encoding.design import Design
from rsa_utils.models.controls.observers import all_variables_observer, category_observer
from rsa_utils.book import site_panels as panels
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.claims import YAMINS, Claim, judge
from rsa_utils.experiments.encoding.results import it_rdm_scores, over_splits, population_scores
from rsa_utils.plots.rdms import plot_rdms
from rsa_utils.plots.site_scores import model_bars
from rsa_utils.stats.paired import compare_over_splits

chapter = open_chapter(recordings="encoding.recordings", regression="encoding.regression")
main = [
    p for p in population_scores(chapter.study, chapter.results) if not p.population.replication
]
populations = [each for each in main if "ceiling" in each.own]

# %% tags=["remove-input"]
if chapter.study.papers:
    chapter.say(
        """This is Figure 4 of {{cite:t}}`yamins2014`. The IT population predicted from HMO's top
        layer came close to the noise ceiling, also for new objects and new categories."""
    )
    if not any(each.population.area == "IT" for each in populations):
        chapter.say("**This run has no IT population to fit, so another area stands in for it.**")

# %% [markdown]
# ## From predicted sites to an RDM
#
# A representational dissimilarity matrix (RDM) holds, for each pair of images, 1 minus the
# correlation of their patterns across sites. We make one from the recorded responses to held-out
# images and one from the predictions, and compare the two by rank correlation. Each site is first
# standardised, or the RDM would mostly say which sites fire fastest. On simulated neurons:

# %%
simulated, truth = simulate_recordings(sites=40, views=8, seed=chapter.study.seed)
responses = simulated.means
splits = encoding.held_out_splits(len(truth), repeats=1)
predicted = encoding.neural_predictivity(encoding.gram_matrix(truth), responses, splits).predicted

test = splits[0]
mean, spread = responses[:, ~test].mean(axis=1), responses[:, ~test].std(axis=1)
rdms = [
    pdist((x[:, test].T - mean) / spread, "correlation") for x in (responses, predicted.values[0])
]
by_hand = spearmanr(*rdms).statistic

(library,) = encoding.population_similarity(predicted.values, responses, splits)
np.testing.assert_allclose(library, by_hand, atol=1e-6)

# %% [markdown]
# The *noise ceiling* asks how well another sample of sites from the same area would do. It splits
# the **sites** in half, compares the halves' RDMs, and applies the
# [Spearman–Brown step](recordings.ipynb).
#
# ## Three kinds of new
#
# | Generalisation | Held out from the fit |
# |---|---|
# | Image | A quarter of each object's images |
# | Object | Every image of half the objects in each category |
# | Category | Every image of half the categories |
#
# The simulation has 64 objects in 8 categories, with known poses. That is enough to average each
# object's images and compare RDMs of *objects*. Watch where each observer breaks down.

# %%
design = Design(simulated.labels, repeats=3, seed=chapter.study.seed)
schemes = design.generalisations(encoding.Regression())
models = {
    "Category observer": category_observer(simulated.labels["category"]),
    "All-variables observer": all_variables_observer(simulated.labels),
    "True features": truth,
}


def similarity(features, splits):
    fit = encoding.neural_predictivity(encoding.gram_matrix(features), responses, splits)
    return encoding.population_similarity(
        fit.predicted.values, responses, splits, design.conditions
    )


toy = {
    name: pd.DataFrame({model: similarity(features, splits) for model, features in models.items()})
    for name, splits in schemes.items()
}


# %% tags=["hide-input"]
def band(ceiling):
    return ceiling.mean() - ceiling.std(ddof=1), ceiling.mean() + ceiling.std(ddof=1)


kinds = ["observer", "observer", "network"]
chapter.figure(
    model_bars(
        {
            f"New {name} (simulated)": pd.DataFrame(
                {"score": t.mean(), "sd": t.std(), "kind": kinds}
            )
            for name, t in toy.items()
        },
        "RDM similarity",
        ceilings={
            f"New {name} (simulated)": band(
                encoding.population_ceiling(responses, splits, design.conditions)
            )
            for name, splits in schemes.items()
        },
    ),
    "simulated_generalisation",
    "Simulated neurons: the Spearman correlation of predicted and recorded object-level RDMs, with "
    "its SD over splits.",
    alt="Three panels of bars. The observers shrink as more is held out; the true features do not.",
)

# %% [markdown]
# An observer keeps one weight for each label, and it has none for a label that it has not met. Only
# a model with the right *features* carries over. It can even pass the ceiling, because it was
# fitted to these very sites and knows their quirks, which another sample of sites would not share.
#
# ## The recorded populations

# %% tags=["hide-input"]
outcomes = []
for each in main:
    if "ceiling" not in each.own:
        chapter.left_out(f"The population analysis of {each.title}", "it has too few sites")
for number, scores in enumerate(populations, start=1):
    panels.say_data(chapter, scores)
    level, names = scores.own.attrs["rdm_level"], list(scores.own.generalisation.values)
    if level == "image":
        chapter.say("There are too few labelled objects for an RDM, so these are RDMs of images.")
    for name in ("object", "category"):
        if name not in names:
            chapter.left_out(f"Generalisation to a new {name}", f"it needs 4 or more {name} labels")

    leaders = list(filter(None, map(scores.best_of, ("hmo", "network", "control"))))
    shown = {"Recorded": scores.own} | {n: scores.model(scores.layers.model[n]) for n in leaders}
    rdms = {name: result.rdm.sel(generalisation="image") for name, result in shown.items()}
    rdms = {n: m.dropna("row", how="all").dropna("column").values for n, m in rdms.items()}
    chapter.figure(
        plot_rdms({scores.short_names.get(n, n): rdm for n, rdm in rdms.items()}, columns=4),
        f"rdms_{number}",
        f"The recorded RDM and those predicted by the best models, for {len(rdms['Recorded'])} "
        f"held-out {level}s of the first split, sorted by any class labels. {scores.data}.",
        alt="Square heat maps side by side: the recorded RDM, then the predicted ones.",
    )

    found = scores.stacked("similarity").sel(label=list(scores.bars.index))
    tables = {
        n: over_splits(found.sel(generalisation=n)).assign(kind=scores.bars.kind) for n in names
    }
    ceilings = {name: scores.own.ceiling.sel(generalisation=name).values for name in names}
    chapter.figure(
        model_bars(
            {f"New {name}": table.rename(scores.short_names) for name, table in tables.items()},
            "RDM similarity",
            ceilings={f"New {name}": band(ceiling) for name, ceiling in ceilings.items()},
        ),
        f"similarity_{number}",
        f"The Spearman correlation of predicted and recorded RDMs of held-out {level}s. Error bars "
        f"and the ceiling's band are the SD over splits. {scores.data}. Each network is shown at "
        "the layer that predicts single sites best.",
        alt="Bars of RDM similarity for each model, beside a grey band for the noise ceiling.",
    )
    for name, table in tables.items():
        chapter.say(
            "For a new {name}, {best} comes closest, at {score:.2f}. The ceiling is {ceiling:.2f}.",
            name=name,
            best=table.score.idxmax(),
            score=table.score.max(),
            ceiling=ceilings[name].mean(),
        )
    if any(table.score.max() > ceilings[name].mean() for name, table in tables.items()):
        chapter.say("As in the simulation, a model fitted to these sites can pass the ceiling.")
    outcomes.append((scores, found, tables, ceilings))

# %% [markdown]
# ## With nothing fitted
#
# Some recordings have too few images for a regression, or survive only as an RDM. A model's *own*
# RDM can still be compared with theirs.

# %% tags=["hide-input"]
recorded = it_rdm_scores(chapter.study, chapter.results)
if recorded:
    best = {
        title: table.loc[table.groupby("model", sort=False).score.idxmax()].set_index("model")
        for title, table in recorded.items()
    }
    limits = {title: table.ceiling.iloc[0] for title, table in best.items()}
    chapter.figure(
        model_bars(
            best,
            "RDM similarity",
            ceilings={t: (c - 0.005, c + 0.005) for t, c in limits.items() if np.isfinite(c)},
        ),
        "it_rdms",
        "The Spearman correlation of each model's own RDM, at its best layer, with RDMs of monkey "
        "IT. Error bars are the SD over resampled images. Only data with single sites have a "
        "ceiling.",
        alt="Bars of RDM similarity for each model, in a panel for each IT data set.",
    )
    for title, table in best.items():
        chapter.say(
            "**{title}:** the closest model is {model}, at {score:.2f}.",
            title=title,
            model=table.score.idxmax(),
            score=table.score.max(),
        )
    chapter.say(
        """The book has two real IT populations of this kind: 674 neurons that survive as an RDM
        {{cite:p}}`kiani2007,kriegeskorte2008`, and 168 sites on a few of their images
        {{cite:p}}`majaj2015`."""
    )
else:
    chapter.left_out("This comparison", "the study lists no `it_rdms`")

# %% tags=["remove-input"]
# An IT population is the paper's subject. Failing that, the first population stands in.
of_it = [outcome for outcome in outcomes if outcome[0].population.area == "IT"]
if outcomes:
    scores, found, tables, ceilings = (of_it or outcomes)[0]
    is_it, level = scores.population.area == "IT", scores.own.attrs["rdm_level"]
    hmo = scores.of_kind("hmo")[-1] if is_it and scores.of_kind("hmo") else scores.best_of("hmo")
    rows = []
    for name, fraction in (("image", 0.25), ("object", 0.5), ("category", 0.5)):
        ours, holds = "not computed", None
        if hmo and name in tables and scores.of_kind("control"):
            score = tables[name].score
            rival = score[scores.of_kind("control")].idxmax()
            by_split = found.sel(generalisation=name).to_pandas().T
            tests = compare_over_splits(by_split, [(hmo, rival)], fraction)
            both = f"{hmo} {score[hmo]:.2f}, {rival} {score[rival]:.2f}"
            ours, holds = panels.contest(tests, hmo, [rival], both)
        claim = f"For a new {name}, HMO predicts the population's RDM better than the controls"
        rule = "HMO is above the best control with p < 0.05; needs the labels that are held out"
        rows.append((claim, "HMO highest", ours, holds, rule))
    ours, holds = "not computed", None
    if hmo:
        score, ceiling = tables["image"].score[hmo], ceilings["image"].mean()
        ours = f"{hmo} {score:.2f}, ceiling {ceiling:.2f}"
        holds = score >= 0.9 * ceiling if is_it and level == "object" else None
    rule = "It reaches 90% of the ceiling; needs an IT population and object-level RDMs"
    rows.append(("HMO's predicted IT RDM is near the noise ceiling", "close", ours, holds, rule))
    recipe = f"{panels.recipe(chapter)}; {level}-level RDMs"
    chapter.claims(
        Claim(YAMINS, "4", claim, paper, ours, scores.data, recipe, judge(holds), rule)
        for claim, paper, ours, holds, rule in rows
    )

# %% [markdown]
# ## What a matching RDM does and does not show
#
# An RDM is dominated by the few directions in which the population varies most. A model can match
# it and miss what single sites add, so this test complements the site-by-site one and is often the
# easier of the two. The fitted bars also say little about the model's *own* geometry, since the
# regression has reshaped it. The [next comparison](rsa_and_encoding.ipynb) measures the difference.
#
# ```{exercise}
# :label: populations-ceiling-sites
# Does the ceiling belong to the area or to the recording? Compute it for 8, 16 and 40 of the
# simulated sites.
# ```
#
# ```{solution-start} populations-ceiling-sites
# :class: dropdown
# ```

# %%
for count in (8, 16, 40):
    ceiling = encoding.population_ceiling(responses[:count], schemes["image"], design.conditions)
    print(f"{count} sites: {ceiling.mean():.2f}")

# %% [markdown]
# To the recording. A small sample of sites gives a rough picture of its area's geometry, so a model
# that reaches a low ceiling has not thereby explained the area.
#
# ```{solution-end}
# ```
