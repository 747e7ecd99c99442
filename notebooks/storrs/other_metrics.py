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
# # Is a good model of IT good at other things?
#
# Networks are also ranked by how well they recognise objects, predict monkey neurons, and mimic
# human errors. If all of these measured one underlying "brain-likeness", the rankings would agree.
# In their Figure 8, {cite:t}`storrs2020` find no such agreement. This chapter runs in a few seconds
# from stored scores.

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
from rsa_utils.book.verdicts.correlations import metric_claims, published_metrics
from rsa_utils.experiments.rsa.storrs import load_recipes
from rsa_utils.plots.model_scores import plot_relations
from rsa_utils.stats.robust import skipped_correlation
from rsa_utils.stats.whole_networks import MIN_FOR_CORRELATION, relate

chapter = open_chapter(bootstraps="rsa.bootstraps", folds="rsa.folds")
recipes = load_recipes(chapter.study, chapter.results)
scores = recipes[0]

# %% tags=["remove-input"]
introduce(chapter, scores)

# %% [markdown]
# ## The other metrics
#
# These values are **published**, not recomputed: accuracy from the paper's Table 1, and the others
# from Brain-Score as it stood in September 2018 {cite:p}`schrimpf2018`. They describe each
# architecture, but not always the same trained weights. The MobileNet used here was retrained
# later, and Brain-Score lists only version 2 of ResNet-50.

# %% tags=["hide-input"]
metrics = published_metrics()
metrics = metrics.loc[[name for name in scores.networks if name in metrics.index]]
if len(metrics):
    chapter.table(metrics.map("{:g}".format), "Published values for this study's networks.")

# %% [markdown]
# ## A correlation that one point cannot decide
#
# With a handful of points, one outlier can create a correlation out of nothing. The **skipped
# correlation** {cite:p}`pernet2013` finds a robust centre of the cloud, looks outward from it in
# the direction of each point, drops whatever a box plot would flag in any direction, and correlates
# the rest. Here are 20 unrelated simulated points, and one stray:

# %%
rng = np.random.default_rng(chapter.study.seed)
x, y = rng.normal(size=(2, 20))
y -= np.polyval(np.polyfit(x, y, 1), x)  # so that not even chance relates them
x, y = np.append(x, 8), np.append(y, 8)

skipped = skipped_correlation(x, y)
kept = ~skipped.outliers
np.testing.assert_allclose(skipped.r, np.corrcoef(x[kept], y[kept])[0, 1], atol=1e-12)

# %% tags=["remove-input"]
chapter.say(
    "Pearson's correlation is {plain:.2f}. With {count} skipped it is {s.r:.2f}, and its 95% "
    "interval is {s.low:.2f} to {s.high:.2f}.",
    plain=np.corrcoef(x, y)[0, 1],
    count=skipped.outliers.sum(),
    s=skipped,
)

# %% [markdown]
# ## The networks
#
# The method's own toolbox asks for at least ten points. The paper has nine networks, and this book
# fewer, so we use Pearson's correlation here.

# %% tags=["hide-input"]
panels = {
    label: {variant: relate(scores, variant, values) for variant in ("raw", "fitted")}
    for label, values in metrics.items()
}
if len(metrics):
    chapter.figure(
        plot_relations(panels),
        "figure_8",
        "Recomputed whole-network scores against three published metrics, after the paper's "
        "Figure 8. Pearson's correlation is given with its 95% interval.",
        alt="Three scatter plots with a raw and a fitted point for each network.",
    )
if len(metrics) >= MIN_FOR_CORRELATION:
    found = [relation.correlation for panel in panels.values() for relation in panel.values()]
    chapter.say(
        "Of the {count} intervals, {significant} exclude zero. The widest spans {width:.2f} of the "
        "possible 2.",
        count=len(found),
        significant=sum(low > 0 or high < 0 for _, low, high in found) or "none",
        width=max(high - low for _, low, high in found),
    )
else:
    why = f"it needs {MIN_FOR_CORRELATION} of the paper's nine networks"
    chapter.left_out("The correlation", why)
judge_recipes(chapter, recipes, metric_claims)

# %% [markdown]
# ## What this does and does not show
#
# Very little, and it is worth seeing why. The networks were chosen for being good, so each metric
# varies over a narrow range. The differences among their scores are themselves near the noise. And
# with six to nine points, the interval is too wide to show that a relation is absent.
#
# ```{exercise}
# :label: other-metrics-false-positives
# Draw ten unrelated points many times. How often is something skipped, and how often does the
# interval exclude zero? It should do so 5% of the time.
# ```
#
# ```{solution-start} other-metrics-false-positives
# :class: dropdown
# ```

# %%
trials = [skipped_correlation(*rng.normal(size=(2, 10)), bootstraps=300) for _ in range(100)]
chapter.say(
    "In {skips:.0%} of 100 simulated studies a point was skipped, and {hits:.0%} were significant.",
    skips=np.mean([trial.outliers.any() for trial in trials]),
    hits=np.mean([trial.significant for trial in trials]),
)

# %% [markdown]
# None of those points was a true outlier. Removing them makes the rest look tidier than it is, and
# the interval does not know that they were removed.
#
# ```{solution-end}
# ```
