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
# # Is deeper better?
#
# Deeper networks recognise objects better. Do they also resemble the brain more? In Figure 5 of
# {cite:t}`storrs2020`, scores rise with depth *within* each network, but the deepest networks end
# no higher than the shallowest. This chapter runs in seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
bootstraps = None
folds = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
from scipy.stats import pearsonr, spearmanr

from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.storrs import introduce, judge_recipes
from rsa_utils.book.verdicts.correlations import depth_claims
from rsa_utils.book.verdicts.layers import gradient_claims
from rsa_utils.experiments.rsa.storrs import load_recipes
from rsa_utils.plots.layer_scores import plot_scores_by_depth
from rsa_utils.stats.whole_networks import MIN_FOR_CORRELATION, depth_correlation, trained

chapter = open_chapter(bootstraps="rsa.bootstraps", folds="rsa.folds")
recipes = load_recipes(chapter.study, chapter.results)
scores = recipes[0]

# %% tags=["remove-input"]
introduce(chapter, scores)

# %% [markdown]
# ## Depth within a network
#
# Architectures disagree on what a "layer" is, so depth is counted in processing steps: every
# convolution, normalisation, nonlinearity, pooling and merge up to that point.

# %% tags=["hide-input"]
chapter.figure(
    plot_scores_by_depth(scores.networks),
    "figure_5",
    "Fitted layers of the trained networks, by absolute depth (left, after the paper's Figure 5) "
    "and by depth relative to each network's last layer (right). The grey band is the noise "
    "ceiling.",
    alt="One line for each network, showing fitted score against depth.",
)
table = pd.DataFrame(
    {
        "model": name,
        "steps": int(model.anatomy.steps),
        "score against depth (Spearman)": spearmanr(
            model.depth, model.layers("fitted").mean("bootstrap")
        ).statistic,
        "whole, raw": float(trained(scores, "raw").sel(model=name).mean()),
        "whole, fitted": float(trained(scores, "fitted").sel(model=name).mean()),
    }
    for name, model in scores.networks.items()
)
chapter.table(table.sort_values("steps"), "Depth and score, within and between networks.")

# %% [markdown]
# If absolute depth were what mattered, the lines would overlap in the left panel. If what matters
# is how far a network has come on its own way from pixels to categories, they overlap in the right
# one.
#
# ## Depth between networks
#
# The paper correlates each network's number of steps with its whole-network score. The library call
# is that and nothing more:

# %%
found = {variant: depth_correlation(scores, variant) for variant in ("raw", "fitted")}
if found["fitted"]:
    by_hand = np.corrcoef(table.steps, table["whole, fitted"])[0, 1]
    np.testing.assert_allclose(found["fitted"][0], by_hand, atol=1e-5)

# %% tags=["remove-input"]
if found["fitted"]:
    for variant, (r, p) in found.items():
        chapter.say(
            "Over {count} {variant} networks, r = {r:.2f} (p = {p:.2f}): {outcome}.",
            count=len(table),
            variant=variant,
            r=r,
            p=p,
            outcome="no significant relation" if p >= 0.05 else "a significant relation",
        )
else:
    chapter.left_out("The correlation", f"it needs {MIN_FOR_CORRELATION} networks of varied depth")
judge_recipes(chapter, recipes, gradient_claims, depth_claims)

# %% [markdown]
# ## What this does and does not show
#
# Networks differ in much besides depth, and all of those in the paper recognise objects well. The
# result is about that club. Among the small networks of [Yamins et al.](../yamins/searches.ipynb),
# which range from useless to fair, the picture can be quite different.
#
# Above all, a correlation over a handful of points can show very little.
#
# ```{exercise}
# :label: depth-power
# Suppose that depth and score truly correlate at 0.5. How often would a study with six networks
# find a significant correlation? With nine? With thirty?
# ```
#
# ```{solution-start} depth-power
# :class: dropdown
# ```

# %%
rng = np.random.default_rng(chapter.study.seed)
for count in (6, 9, 30):
    x, y = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], (count, 5000)).T
    power = np.mean(pearsonr(x, y, axis=1).pvalue < 0.05)
    chapter.say(
        "With {count} networks: {power:.0%} of simulated studies.", count=count, power=power
    )

# %% [markdown]
# Most small studies would miss it. "No significant correlation" rules out only a very strong one.
#
# ```{solution-end}
# ```
