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
# # The trend across very different models
#
# The [searches](searches.ipynb) compared close relatives. Does the link between performance and
# predictivity survive a wider comparison? Figure 1B of {cite:t}`yamins2014` adds models built on
# other principles, and networks met on the way to HMO. Together they fall near one line, with
# r = 0.87. One "model" lies far off it: an observer that is simply told each image's category. This
# chapter runs in a few seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils.encoding import gram_matrix, held_out_splits, neural_predictivity
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.claims import YAMINS, Claim, judge
from rsa_utils.experiments.search.experiments import FOR_PERFORMANCE
from rsa_utils.experiments.search.hmo import HMO
from rsa_utils.experiments.search.hmo_transfer import met_networks_stage
from rsa_utils.experiments.search.results import (
    MIN_MODELS,
    Experiments,
    correlation,
    is_positive,
    model_points,
    model_scores,
)
from rsa_utils.plots.model_search import trend_scatter

chapter = open_chapter(recordings="encoding.recordings")
experiments = Experiments.of(chapter.study, chapter.results)
named = model_points(chapter.study, chapter.results)
met = model_scores(*chapter.results([met_networks_stage(chapter.study)]))

# %% [markdown]
# ## The same two scores for every model
#
# Each model is read out from its last layer, with the images and folds of the searches. Those folds
# differ from the splits of the chapters on single sites, so the numbers do too, a little.

# %% tags=["hide-input"]
chapter.table(
    named[["performance", *experiments.populations]],
    "Balanced accuracy on rendered high-variation images (chance is 0.5), and the median "
    "predictivity of each recorded population.",
)
observer = named[named["kind"] == "observer"]
models = pd.concat([named.drop(observer.index), met])
trends = {}
for number, (population, label) in enumerate(experiments.populations.items(), start=1):
    trends[population] = correlation(models["performance"], models[population])
    chapter.figure(
        trend_scatter(named, met, experiments.tables[FOR_PERFORMANCE], population, label),
        f"figure_1b_{number}",
        f"Predictivity of {population} against performance, as in the paper's Figure 1B. Grey "
        "circles are the controls, and squares are single networks met while HMO was built. The "
        "pale dots and the observer are left out of the correlation.",
        alt="A scatter plot of predictivity against performance, with each named model labelled.",
    )
    chapter.say(
        "For {population}, r = {r:.2f} over {n} models (95% interval {low:.2f} to {high:.2f}).",
        population=population,
        **trends[population],
    )

# %% [markdown]
# ## Why perfect performance is not enough
#
# The observer's features are the labels themselves, so it categorises perfectly. But it gives every
# image of a category the same response, and a neuron does not. Simulate a neuron that owes a
# quarter of its variance to category and the rest to other things in the image.

# %%
rng = np.random.default_rng(chapter.study.seed)
labels, other = np.eye(8)[np.arange(640) % 8], rng.normal(size=(640, 10))
parts = [features @ rng.normal(size=features.shape[1]) for features in (labels, other)]
neuron = np.sqrt(0.25) * parts[0] / parts[0].std() + np.sqrt(0.75) * parts[1] / parts[1].std()


def explained(features):
    fit = neural_predictivity(gram_matrix(features), neuron[None], held_out_splits(640))
    return round(fit.r.mean().item() ** 2, 2)


print("explained by the labels alone:", explained(labels))
print("by the labels and the rest:", explained(np.hstack([labels, other])))

# %% [markdown]
# The observer can never explain more than the neuron's categorical share. A model that computes its
# answer from the image has to represent shape, pose and position along the way, and those may be
# the very things that the neuron also carries.

# %% tags=["remove-input"]
claims = []
for population, trend in trends.items():
    claims.append(
        Claim(
            YAMINS,
            "1B",
            f"The correlation extends across control models and HMO's networks: {population}",
            "r = 0.87 (168 IT sites)",
            f"r = {trend['r']:.2f} over {trend['n']} models",
            experiments.data(population),
            "last layers, on the folds of the searches",
            judge(is_positive(trend)),
            f"The 95% interval lies above 0. With fewer than {MIN_MODELS} models, an interval "
            "around 0 is no verdict.",
        )
    )
    for name, score in observer[population].items():
        beaten = (models[population] > score).sum()
        chapter.say(
            "For {population} the {name} scores {score:.2f}. Of the {n} models, which all "
            "categorise worse, {beaten} predict better. HMO's top layer scores {hmo:.2f}.",
            population=population,
            name=name.lower(),
            score=score,
            n=len(models),
            beaten=beaten,
            hmo=named.loc[HMO, population],
        )
        claims.append(
            Claim(
                YAMINS,
                "1B",
                f"The category observer lies below the trend: {population}",
                "15% explained, against HMO's 48.5%",
                f"{score:.2f}, against HMO's {named.loc[HMO, population]:.2f}",
                experiments.data(population),
                "last layers, on the folds of the searches",
                judge(bool(score < named.loc[HMO, population])),
                "It predicts worse than HMO's top layer, although it performs better.",
            )
        )
chapter.claims(claims)

# %% [markdown]
# ## What this does and does not show
#
# A correlation over models depends on which models were invited. Many points here come from one
# search, and adding more poor ones would raise r without teaching us anything. The paper's trend is
# also a claim about IT. An earlier area such as V4 keeps detail about position that a good
# categoriser discards, so there the trend may flatten or turn down. And our performance axis stops
# far short of a primate's.
#
# ```{exercise}
# :label: trend-range
# Recompute the correlation for the first population using only the better-performing half of the
# models. Why does it change, even if the underlying relation is the same?
# ```
#
# ```{solution-start} trend-range
# :class: dropdown
# ```

# %%
population = next(iter(experiments.populations))
better = models[models["performance"] >= models["performance"].median()]
{
    name: round(float(rows["performance"].corr(rows[population])), 2)
    for name, rows in {"all": models, "better half": better}.items()
}

# %% [markdown]
# A correlation compares the spread along the line with the scatter around it. Narrow the range and
# the scatter stays, so r tends to shrink and becomes less certain. This is one reason why our r and
# the paper's are not directly comparable.
#
# ```{solution-end}
# ```
