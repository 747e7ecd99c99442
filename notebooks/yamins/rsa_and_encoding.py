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
# # Do RSA and encoding models agree?
#
# There are two ways to ask whether a model resembles a brain area. Representational similarity
# analysis (RSA), as in {cite:t}`storrs2020`, compares distances between images. An encoding model,
# as in {cite:t}`yamins2014`, predicts each site from a weighted sum of units. They are seldom used
# on the same data. Here both judge the same layers, on the same neurons and the same held-out
# images. The chapter runs in a few seconds once its scores are stored.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
regression = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils import encoding
from rsa_utils.data.simulated_neurons import simulate_recordings
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.site_panels import say_data
from rsa_utils.experiments.encoding.results import population_scores
from rsa_utils.plots.site_scores import score_scatter

chapter = open_chapter(recordings="encoding.recordings", regression="encoding.regression")
populations = [p for p in population_scores(chapter.study, chapter.results) if "ceiling" in p.own]

# %% [markdown]
# ## Why they need not
#
# RSA with nothing fitted asks whether the model has the right features *in the right proportions*.
# A regression can turn any unit up or down, so it asks only whether the features are there. Take
# simulated neurons and two models. One has all their true features, badly scaled. The other has
# half of them, scaled correctly.

# %%
simulated, truth = simulate_recordings(sites=40, views=5, seed=chapter.study.seed)
splits = encoding.held_out_splits(len(truth), repeats=3)
neural_rdm = encoding.population_rdm(simulated.means)


def both_scores(features):
    gram = encoding.gram_matrix(features)
    fit = encoding.neural_predictivity(gram, simulated.responses, splits)
    return {
        "RSA": encoding.rdm_similarity(encoding.model_rdm(gram), neural_rdm),
        "Explained variance": fit.explained_variance.median().item(),
    }


gains = np.r_[10, np.ones(23)]
toy = {"All features, badly scaled": truth * gains, "Half the features": truth[:, :12]}
toy = pd.DataFrame({name: both_scores(features) for name, features in toy.items()}).T

# %% tags=["remove-input"]
chapter.table(toy, "Two models of simulated neurons, by both measures.", digits=2)
chapter.say(
    "RSA prefers “{rsa}”, and the encoding model prefers “{encoding}”. Neither is mistaken.",
    rsa=toy["RSA"].idxmax().lower(),
    encoding=toy["Explained variance"].idxmax().lower(),
)

# %% [markdown]
# Between the two lies *fitted* RSA: fit first, then compare RDMs {cite:p}`khaligh2017`. The
# [predicted populations](populations.ipynb) are of that kind. So is reweighting, which fits far
# fewer numbers: one for each of a layer's principal components.
#
# ## The same layers on the same neurons

# %% tags=["hide-input"]
MEASURES = {"unfitted": "RSA, nothing fitted", "fitted": "RSA of the predicted population"}
tables = []
for number, scores in enumerate(populations, start=1):
    say_data(chapter, scores)
    table = scores.layers.assign(
        unfitted=scores.stacked("unfitted").mean("split").values,
        fitted=scores.stacked("similarity").sel(generalisation="image").mean("split").values,
    )
    chapter.figure(
        score_scatter(table, MEASURES, scores.measure),
        f"rsa_against_encoding_{number}",
        "Dots are layers, and triangles one-layer models. Lines join a model's layers, and the "
        f"square is its top. RSA is the Spearman correlation with the recorded RDM. {scores.data}.",
        alt="Two scatter plots of the encoding score against RSA, before and after fitting.",
    )
    tables.append((scores, table))
if not populations:
    chapter.left_out("This comparison", "an RDM needs a recording with 8 or more sites")

# %% [markdown]
# ## Do they rank alike?
#
# We correlate the two rankings over all layers, over the layers of each model, and over models,
# where each measure picks its own best layer of each. Neighbouring layers are much alike, so these
# correlations describe this set of models and come with no p-value.

# %% tags=["hide-input"]
for scores, table in tables:
    columns = ["score", *MEASURES]
    by_model = table.groupby("model", sort=False)
    sets = {"All layers": table[columns]} if len(by_model) < len(table) else {}
    sets["Models"] = by_model[columns].max()
    sets |= {f"Layers of {model}": rows[columns] for model, rows in by_model}
    ranks = pd.DataFrame(
        {
            "Ranking": name,
            "Count": len(rows),
            **{MEASURES[m]: rows.corr("spearman").loc["score", m] for m in MEASURES},
            "Best by encoding": rows.score.idxmax(),
            "Best by unfitted RSA": rows.unfitted.idxmax(),
        }
        for name, rows in sets.items()
        if len(rows) >= 3
    )
    if ranks.empty:
        chapter.left_out("The comparison of rankings", "it needs 3 or more models or layers")
        continue
    chapter.table(ranks, f"Spearman correlation with the encoding score. {scores.data}.", digits=2)
    overall = ranks.iloc[0]
    same = (ranks["Best by encoding"] == ranks["Best by unfitted RSA"]).sum()
    chapter.say(
        """Over {scope}, the encoding score correlates at {unfitted:.2f} with unfitted RSA
        and {fitted:.2f} with fitted RSA. Unfitted RSA picks the same winner as encoding in {same}
        of {total} in the table. Fitting raises the RDM similarity of {raised} of {layers} layers,
        and its median goes from {before:.2f} to {after:.2f}.""",
        scope=overall["Ranking"].lower(),
        unfitted=overall[MEASURES["unfitted"]],
        fitted=overall[MEASURES["fitted"]],
        same=int(same),
        total=len(ranks),
        raised=int((table.fitted > table.unfitted).sum()),
        layers=len(table),
        before=table.unfitted.median(),
        after=table.fitted.median(),
    )

# %% [markdown]
# ## What a disagreement does and does not show
#
# The two panels share their RDM measure and differ only in the fitting, so whatever changes between
# them is the work of the fit. Part of that work is mundane. An electrode array samples a small
# patch of cortex, which may see a small patch of the image. A regression can pick out the units
# that look there, while unfitted RSA weighs the whole image evenly. A low unfitted score can thus
# reflect the sample of neurons as much as the model.
#
# Use unfitted RSA to ask whether a model *as it stands* is like the data, and an encoding model to
# ask whether it holds the ingredients. "The best layer" means little until the measure is named.
#
# ```{exercise}
# :label: rsa-encoding-rotation
# Rotate the true features, so that every unit becomes a mixture of all the others. Which score
# changes?
# ```
#
# ```{solution-start} rsa-encoding-rotation
# :class: dropdown
# ```

# %%
rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(24, 24)))
both = pd.DataFrame({"original": both_scores(truth), "rotated": both_scores(truth @ rotation)})
chapter.table(both, "The true features of simulated neurons, before and after a rotation.")

# %% [markdown]
# Neither. A rotation keeps every inner product, and both methods see a model only through its Gram
# matrix. So neither can tell whether single units of the model resemble single neurons.
#
# ```{solution-end}
# ```
