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
# # Searches among networks
#
# Which networks with random filters categorise objects best, and which predict your recordings
# best? Three searches tried architectures: at random, guided by *performance* (balanced accuracy on
# rendered images, with chance at 0.5), and guided by *predictivity* (the median site's held-out
# score). HMO is a mixture of such networks, built on other rendered images and without any neuron.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
candidates = None
overrides = {}

# %% tags=["hide-input"]
import pandas as pd

from rsa_utils import split_interval
from rsa_utils.book import answer, figure, open_chapter, say, table
from rsa_utils.plots import experiment_scatter, mixture_diagram, model_bars

search = open_chapter(
    "search",
    needs={"encoding.search": 1},
    reads=["search", "hmo", "decoding"],
    candidates="encoding.search.candidates",
)
scores, measures = search.candidates, search.measures
steering = next(iter(measures))

# %% [markdown]
# ## The searches
#
# Half of the images steer the searches. Every score here is tested on the other half.

# %% tags=["hide-input"]
r = pd.Series(
    {
        (name, title): rows["performance"].corr(rows[name])
        for name in measures
        for title, rows in scores.items()
    }
)
figure(
    experiment_scatter(scores, measures, r),
    "searches",
    f"Predictivity against performance. Each dot is a network. Only {steering} steered a search. "
    "Candidates of a guided search descend from one another, so r describes them and is no test.",
    alt="Scatter plots with a column for each search and a row for each recorded population.",
    numbers={title: rows.rename_axis("trial") for title, rows in scores.items()},
)
for title, trials in search.trials.items():
    if dead := trials.degenerate.sum().item():
        say(
            t"""{title}: {dead} of {trials.sizes["trial"]:,} candidates overflowed or gave every
            image the same response, and are left out."""
        )

# %% tags=["hide-input"]
everything = pd.concat(scores, names=["search", "trial"])
best = {
    goal: everything.nlargest(3, f"steering_{goal}") for goal in ("performance", "predictivity")
}
for goal, rows in best.items():
    table(
        rows[["performance", *measures]],
        f"The best candidates of any search, by their {goal} on the steering images.",
    )
parameters = pd.concat(search.parameters)
winners = {f"best {goal}": parameters.loc[rows.index[0]] for goal, rows in best.items()}
table(
    pd.DataFrame(winners).dropna(how="all"),
    "The parameters of the first candidate in each table. A dash marks one that has no effect.",
    digits=2,
)

# %% [markdown]
# ## HMO

# %% tags=["hide-input"]
course = search.course.isel(stage=0)
kept = 100 * course.accuracy[course.kept]
figure(
    mixture_diagram(search.hmo),
    "hmo",
    f"The HMO network. Alone, its components name the object in {kept.min():.1f}% to "
    f"{kept.max():.1f}% of the screening images that chose them. p is the pooling exponent.",
    alt="A diagram: an image feeds rows of three layers, which join and feed a top layer.",
    numbers=search.components.assign(accuracy=kept).rename_axis("component"),
)
accuracy, chance = 100 * search.decoding.accuracy, 100 / search.decoding.sizes["category"]
kinds = accuracy["kind"].to_series()
panels = {
    f"{level.title()} variation": split_interval(accuracy.sel(level=level)).assign(kind=kinds)
    for level in ("low", "medium", "high")
}
figure(
    model_bars(panels, "Accuracy (%)", chance=chance),
    "decoding",
    "Naming the category of held-out rendered images, whose objects HMO never saw, as the objects "
    "turn and move more. Lines are 95% intervals over images.",
    alt="Three panels of bars, one for each level of variation, with a bar for each model.",
    numbers=panels,
)

# %% tags=["remove-input"]
performer, predictor = (rows.iloc[0] for rows in best.values())
hmo = panels["High variation"].loc["HMO"]
answer(
    t"""Of {len(everything):,} networks, the one chosen for performance scores
    {performer["performance"]:.2f} on it, and {performer[steering]:.2f} on {steering}. The one
    chosen for predictivity scores {predictor["performance"]:.2f} and {predictor[steering]:.2f}. HMO
    names the category of {hmo.estimate:.0f}% of the high-variation images (95% interval
    {hmo.low:.0f}% to {hmo.high:.0f}%; chance is {chance:.1f}%)."""
)
