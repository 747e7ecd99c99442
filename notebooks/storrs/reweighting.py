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
# # Does reweighting help?
#
# If a layer has the right features in the wrong proportions, then fitting the proportions should
# lift its score on new subjects and new stimuli. If it lacks the features, no weighting will help.
# {cite:t}`storrs2020` report in their Figure 4 that reweighting helps virtually every layer, and
# brings some to the noise ceiling. This chapter runs in seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.storrs import introduce, judge_recipes
from rsa_utils.book.verdicts.layers import reweighting_claims
from rsa_utils.experiments.rsa.storrs import load_recipes
from rsa_utils.plots.layer_scores import plot_layer_scores
from rsa_utils.stats.layers import summarise_layers

chapter = open_chapter(bootstraps="rsa.bootstraps", folds="rsa.folds")
recipes = load_recipes(chapter.study, chapter.results)
scores = recipes[0]

# %% tags=["remove-input"]
introduce(chapter, scores)

# %% [markdown]
# ## What to expect
#
# Two simulated layers are fitted to one simulated brain. The first has the brain's two features,
# but faintly, among 18 others. The second has 20 features that the brain does not use.

# %%
rng = np.random.default_rng(chapter.study.seed)
used, others = rng.normal(size=(60, 2)), rng.normal(size=(60, 20))
layers = {"wrong proportions": np.hstack([0.3 * used, others[:, 2:]]), "wrong features": others}


def component_rdms(features):
    return np.transpose([pdist(column[:, None]) for column in features.T])


train, test = slice(0, 40), slice(40, 60)
rows = {}
for name, features in layers.items():
    weights = nnls(component_rdms(features[train]), pdist(used[train]))[0]
    predictions = {"raw": pdist(features[test]), "fitted": component_rdms(features[test]) @ weights}
    rows[name] = {key: spearmanr(p, pdist(used[test])).statistic for key, p in predictions.items()}
chapter.table(pd.DataFrame(rows).T, "Scores on held-out stimuli, for simulated layers.", 2)

# %% [markdown]
# The raw scores cannot tell the two layers apart, and the fitted scores can. That is the case for
# fitting: it asks about a layer's features rather than about how many units each happens to have.
#
# ## Every layer, raw and fitted

# %% tags=["hide-input"]
chapter.figure(
    plot_layer_scores(scores.models, "fitting"),
    "figure_4",
    "Each layer against the brain data, raw (pale) and with its principal components reweighted "
    "(dark), after the paper's Figure 4. Lines are means over resamples and bands are standard "
    "deviations. Tests are one-tailed and uncorrected.",
    alt="A panel for each model, with raw and fitted scores by depth.",
)
if scores.reweightable:
    table = summarise_layers(scores.reweightable, "fitted")
    table["zero"] = [float(m.trained.zero_weights.max()) for m in scores.reweightable.values()]
    names = {
        "layers": "layers",
        "higher": "higher when fitted",
        "significantly_higher": "significantly",
        "best_layer": "best layer",
        "best_score": "its score",
        "at_ceiling": "not below ceiling",
    }
    chapter.table(table[list(names)].rename(columns=names), "Fitted layers, by model.")
    chapter.say(
        """Reweighting raises the mean score of {higher} of {layers} layers, and {significant}
        significantly. Once fitted, {below} of them remain significantly below the lower ceiling. A
        fold in which every weight is zero scores 0; in the worst case that was {zero:.1%} of
        folds.""",
        higher=table.higher.sum(),
        layers=table.layers.sum(),
        significant=table.significantly_higher.sum(),
        below=(table.layers - table.at_ceiling).sum(),
        zero=table.zero.max(),
    )
for name in scores.models:
    if name not in scores.reweightable:
        chapter.left_out(f"The fitted curve of {name}", "its file has RDMs but no components")
judge_recipes(chapter, recipes, reweighting_claims)

# %% [markdown]
# ## What this does and does not show
#
# Fitting is not free. Its weights are estimated from noisy RDMs, and pairs that share a stimulus
# are not independent, so there is much less information than the number of pairs suggests. A layer
# whose proportions were already good can score *lower* once fitted. The bootstrap adds to that
# cost: a resample holds only about 63% of the distinct stimuli, and a fold trains on part of those.
#
# "Not significantly below the ceiling" is a failure to find a difference, not a finding of
# equality. It gets easier with fewer subjects.
#
# ```{exercise}
# :label: reweighting-untrained
# Fitted on the training pairs, the simulated layer with the wrong features looks better than it is.
# By how much? Score its fitted RDM on the training stimuli, with 40 of them and with 10.
# ```
#
# ```{solution-start} reweighting-untrained
# :class: dropdown
# ```

# %%
for count in (40, 10):
    design, target = component_rdms(others[:count]), pdist(used[:count])
    r = spearmanr(design @ nnls(design, target)[0], target).statistic
    chapter.say("With {count} stimuli, the training score is {r:.2f}.", count=count, r=r)

# %% [markdown]
# None of it is real, since these features have nothing to do with the simulated brain. Holding out
# subjects alone would not expose it, because all subjects share the stimuli.
#
# ```{solution-end}
# ```
