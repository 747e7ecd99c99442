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
# # Does training help?
#
# A convolutional network with random weights is not a blank slate. It still pools over space, layer
# after layer, so it responds alike to images with a similar layout. How much does learning to
# recognise objects add? {cite:t}`storrs2020` found surprisingly little: in their Figure 3, only
# five of nine networks have any layer that is significantly better trained than untrained. This
# chapter runs in seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np

from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.storrs import introduce, judge_recipes
from rsa_utils.book.verdicts.layers import training_claims
from rsa_utils.experiments.rsa.storrs import load_recipes
from rsa_utils.plots.layer_scores import plot_layer_scores
from rsa_utils.stats.bootstrap import p_greater
from rsa_utils.stats.layers import summarise_layers

chapter = open_chapter(bootstraps="rsa.bootstraps", folds="rsa.folds")
recipes = load_recipes(chapter.study, chapter.results)
scores = recipes[0]

# %% tags=["remove-input"]
introduce(chapter, scores)

# %% [markdown]
# ## The comparison
#
# Each network meets its [untrained twin](networks.ipynb), which has the same architecture and
# random weights. Nothing is fitted here: a layer's score is that of its raw RDM.
#
# The twins are scored on the same resamples, so the test looks at their difference in each. Here it
# is on simulated scores whose spread is mostly luck that the two share:

# %%
rng = np.random.default_rng(chapter.study.seed)
luck = scores.lower - scores.lower.mean()  # one value for each resample
toy_untrained = 0.10 + luck + rng.normal(scale=0.01, size=len(luck))
toy_trained = 0.13 + luck + rng.normal(scale=0.01, size=len(luck))

by_hand = (np.sum(toy_trained.values <= toy_untrained.values) + 1) / (len(luck) + 1)
np.testing.assert_allclose(p_greater(toy_trained, toy_untrained), by_hand)
float(by_hand)

# %% [markdown]
# ## Every layer, trained and untrained

# %% tags=["hide-input"]
if scores.twins:
    chapter.figure(
        plot_layer_scores(scores.twins, "training"),
        "figure_3",
        "Raw layers against the brain data, trained (blue) and untrained (grey), after the paper's "
        "Figure 3. Lines are means over resamples and bands are standard deviations. Tests are "
        "one-tailed and uncorrected.",
        alt="A panel for each network, with trained and untrained scores by depth.",
    )
    table = summarise_layers(scores.twins, "raw")
    names = {
        "layers": "layers",
        "significantly_higher": "better when trained",
        "best_layer": "best layer",
        "depth": "its relative depth",
        "best_score": "its score",
        "last_score": "output layer",
        "at_ceiling": "not below ceiling",
    }
    chapter.table(table[list(names)].rename(columns=names), "Trained raw layers, by network.", 2)
    chapter.say(
        """Training significantly improves {better} of the {layers} layers (networks that have any:
        {helped}). The best layer of all scores {score:.3f}, and lies at {depth:.0%} of the depth of
        {best}.""",
        better=table.significantly_higher.sum(),
        layers=table.layers.sum(),
        helped=list(table.index[table.significantly_higher > 0]),
        depth=table.depth[table.best_score.idxmax()],
        best=table.best_score.idxmax(),
        score=table.best_score.max(),
    )
else:
    chapter.left_out("Figure 3", "this study has no untrained twins")
judge_recipes(chapter, recipes, training_claims)

# %% [markdown]
# ## What this does and does not show
#
# Where training helps the later layers and not the first, the gain cannot come from architecture,
# which the twins share. It must come from what those layers have learned. The paper puts the drop
# at the output down to the task: a layer that is pushed to name one class out of 1,000 has little
# use for graded similarity.
#
# Each twin is a single random draw, and the error bands do not include the variation between draws.
# The tests are not corrected for the number of layers, so a lone star means little.
#
# ```{exercise}
# :label: training-correction
# How many layers are still significantly better when trained, after a Bonferroni correction for the
# number of layers in their network? What limits that test?
# ```
#
# ```{solution-start} training-correction
# :class: dropdown
# ```

# %%
for name, model in scores.twins.items():
    p = p_greater(model.layers("raw"), model.layers("raw", "untrained"))
    counts = {"plain": int((p < 0.05).sum()), "corrected": int((p < 0.05 / len(p)).sum())}
    chapter.say("{name}: {plain} layers before, and {corrected} after.", name=name, **counts)

# %% [markdown]
# A bootstrap p-value moves in steps of one over the number of resamples. Once the threshold falls
# below one step, the test only asks whether *no* resample went the other way, and needs more of
# them. Bonferroni is also strict here, because neighbouring layers are far from independent.
#
# ```{solution-end}
# ```
