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
# # Predicting single IT sites
#
# Can a network that was built only to recognise objects predict how neurons respond? Figure 3 of
# {cite:t}`yamins2014` asks this of {term}`sites <Site>` in inferior temporal cortex ({term}`IT`),
# for each layer of the {term}`HMO` network and for simpler models. This chapter builds that figure
# step by step, from the images to the error bars.
#
# It needs a study with a recording from IT, the five control models, HMO and a network.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
regression = None
overrides = {}

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from rsa_utils import (
    Regression,
    control_features,
    gram_matrix,
    held_out_splits,
    neural_predictivity,
    split_interval,
)
from rsa_utils.book import answer, figure, judge, open_chapter, published, say, table
from rsa_utils.plots import model_bars, site_distributions, site_traces

yamins = open_chapter(
    "encoding",
    needs={
        "encoding.it_recordings": 1,
        "encoding.controls": 5,
        "encoding.search": 1,
        "encoding.networks": 1,
    },
    reads=["score"],
    recordings="encoding.recordings",
    regression="encoding.regression",
)

# %% [markdown]
# ## The recording
#
# The paper has 168 IT sites and 5,760 images. Those recordings are public, but this book's stored
# results do not use them yet. They have one IT site, which can show how the method works and cannot
# speak for IT as a whole. So the paper's claims are set beside our numbers here with no verdict.

# %%
it = yamins.first("IT")

# %% tags=["remove-input"]
say(t"**Data: {it.data}.** {it.caveat}")

# %% [markdown]
# ## One bar of the figure, from the images up
#
# No unit of a model will happen to match a recorded neuron. But if the model and the brain area
# represent images alike, some *weighted sum* of the model's units should. An
# {term}`encoding model <Encoding model>` fits those weights on some images and is tested on others.
#
# ### Features
#
# Start with SIFT, one of the [control models](decoding.ipynb). It describes an image by the
# directions of the edges in each small patch. Its *features* are a table with a row for each image
# and a column for each unit.

# %%
# %%needs_download
recorded = yamins.recordings(it.title)
features = control_features("sift", recorded.images)
features.shape

# %% [markdown]
# ### Splits
#
# A *split* holds out a random quarter of each object's images for the test, and leaves the rest for
# the fit. We draw several, so that the score does not hang on one lucky draw. Copies of an image
# [stay on one side](recordings.ipynb).

# %%
# %%needs_download
labels = recorded.labels
splits = held_out_splits(
    len(labels),
    yamins.settings.repeats,
    yamins.seed,
    strata=labels.get("object", labels.get("category")),
    groups=labels["group"],
)
print(f"{len(splits)} splits. The first holds out {splits[0].sum()} of {len(labels)} images.")

# %% [markdown]
# ### The fit
#
# There are far more units than images, so least squares could fit any responses perfectly and learn
# nothing. Partial least squares ({term}`PLS`) restrains it. PLS finds the weighted sum of units
# that covaries most with the response, fits that, and repeats on what is left. Each round adds a
# *component*, and stopping at 25 is the restraint.
#
# If $X$ holds the centred features and $e$ is what is left of the response, the weights that covary
# most are $X^\top e$, and their weighted sum is $X X^\top e$. So the units matter only through
# $X X^\top$, the {term}`Gram matrix`. Here is all of PLS, for the first site and the first split.

# %%
# %%needs_download
response, test = recorded.means[0], splits[0]
train = ~test
centred = features - features[train].mean(axis=0, dtype=float)
products = centred @ centred[train].T  # every image against every training image

prediction, components = np.full(len(response), response[train].mean()), []
for _ in range(25):
    left = (response - prediction)[train]
    component = products @ left
    for earlier in components:  # keep only what the earlier components lack
        component -= earlier * (earlier[train] @ component[train])
    component /= np.linalg.norm(component[train])
    prediction += component * (component[train] @ left)
    components.append(component)

# %% [markdown]
# The score is the correlation *r* between predicted and recorded responses, on the held-out images.
# `neural_predictivity` runs the same loop for every site and split.

# %%
# %%needs_download
pls = neural_predictivity(gram_matrix(features), recorded.means, splits, Regression("pls", 25))
by_hand = np.corrcoef(prediction[test], response[test])[0, 1]
print(f"First split: r = {by_hand:.4f} by hand, and {pls.r[0, 0]:.4f} from the library.")
print(f"Mean over splits: r = {pls.r.isel(site=0).mean():.3f}.")

# %% [markdown]
# Each site gets its own components. Brain-Score {cite:p}`schrimpf2018` shares 25 components among
# all sites, so its numbers are not these.
#
# ### From r to explained variance
#
# A site answers the same image differently on each trial, so even a perfect model has an r² below
# one. The most that it can reach is the site's {term}`reliability <Reliability>`, which the library
# [measures from the trials](recordings.ipynb). {term}`Explained variance` is r² as a percentage of
# that. A recording without repeated trials has no reliability, and is scored by r itself.

# %%
reliability = it.own.reliability.where(it.own.reliability > 0)  # other sites have no signal


def score(r):
    return 100 * r.clip(min=0) ** 2 / reliability if it.has_trials else r


# %% [markdown]
# Every other bar differs from SIFT's only in its features. `yamins.grams` passes the images through
# a model and returns `gram_matrix` of each layer's units. Below we refit three bars with the
# study's own regression, beside the stored run. **Add any label from the figure's table to the
# list**, and it is refitted too. HMO takes about half a minute the first time, and rounding inside
# a network can change the last digits.
#
# The *category observer* never sees the image. It has one unit for each category, which is 1 if the
# image belongs to that category. If the labels name only objects, it is told the object.

# %%
# %%needs_download
refit = it.about.filter(["SIFT", "Category observer", "HMO top"], axis=0)
grams = {label: yamins.grams(it.title, row.model)[row.layer] for label, row in refit.iterrows()}

trials, checks = recorded.to_xarray(), {}
for label in grams:
    live = neural_predictivity(
        grams[label], trials, splits, yamins.regression, groups=labels["group"], seed=yamins.seed
    )
    for run, fit in {"here": live, "stored": it.layers.sel(label=label)}.items():
        mean_r = fit.r.mean("split")
        sites = xr.Dataset({"r": mean_r, "reliability": fit.reliability, "score": score(mean_r)})
        checks[label, run] = sites.median("site").to_pandas()
checks = pd.DataFrame(checks).T.rename_axis(["label", "run"])
table(checks, "The median site, fitted on this page and in the stored run.")

# %% [markdown]
# ## What the predictions look like
#
# Before reducing each fit to one number, look at it. A good model's trace rises and falls with the
# recorded one, both between objects and between images of one object.

# %% tags=["hide-input"]
# %%needs_download
traces = it.traces(recorded).sel(label=[*it.labels("hmo")[::-1], "V2-like", "HMAX"])
figure(
    site_traces(traces),
    "traces_1",
    f"As in Figure 3A: recorded responses (black) and each model's predictions (colour) for the "
    f"{traces.sizes['image']} held-out images of the first split. {it.data}.",
    alt="Rows of jagged black traces, each overlaid by one model's prediction.",
    numbers=traces,
)

# %% [markdown]
# ## Every model's score
#
# The stored run made that fit for every layer of every model, on the same splits. It kept *r* for
# each layer, split and site. A site's score comes from its mean *r* over splits, and the height of
# a bar is the median over sites.

# %%
r = it.layers.r.reset_coords(drop=True)
by_site = score(r.mean("split")).dropna("site")
heights = by_site.median("site")

# %% [markdown]
# ### Error bars
#
# A bar would move if we showed other images, and if we recorded other sites. For the images, take
# the median within each split. For the sites, use the {term}`bootstrap <Bootstrap>`: draw as many
# sites as we have, with replacement, and take the median again. With one site, every draw is the
# same, and the error bar speaks of that site alone.

# %%
count = by_site.sizes["site"]
draws = np.random.default_rng(yamins.seed).integers(count, size=(500, count))
drawn = by_site.isel(site=xr.DataArray(draws, dims=["bootstrap", "draw"]))
medians = xr.Dataset(
    {"estimate": heights, "by_split": score(r).median("site"), "resampled": drawn.median("draw")},
    coords={"sites": count},
)

# %% [markdown]
# The paper's error bars show the spread over splits. Ours are 95% intervals. Splits reuse the same
# images, so the variance of their mean does not shrink to zero as we add more: it keeps a part that
# is set by the ratio of test to training images, here 1/3 {cite:p}`nadeau2003`. Splits also share
# the noise in the fit. With many sites the bootstrap counts that noise, and with few we allow for
# it by a factor of 1 + 1/sites. Here is the interval for HMO's top layer.

# %%
top, repeats = medians.sel(label="HMO top"), r.sizes["split"]
of_images = top.by_split.var(ddof=1) * (1 / repeats + 1 / 3) * (1 + 1 / count)
of_sites = top.resampled.var() * count / max(count - 1, 1)
variance = of_images + of_sites

# Both variances are estimates. Welch's rule gives the degrees of freedom of their sum.
degrees = variance**2 / (of_images**2 / (repeats - 1) + of_sites**2 / max(count - 1, 1))
half = stats.t.ppf(0.975, degrees) * np.sqrt(variance)
print(f"{top.estimate:.2f}, from {top.estimate - half:.2f} to {top.estimate + half:.2f}")

# %% [markdown]
# `split_interval` does this for every bar. `it.shown` lists the bars: all of HMO's layers, and the
# best layer of each other model. The interval is symmetric, so it can reach below zero although
# explained variance cannot.

# %%
bars = split_interval(medians).loc[it.shown]
bars["SD over splits"] = medians.by_split.std("split", ddof=1).to_series()
bars["r"] = r.mean("split").median("site").to_series()

paper = {"Category observer": 15, "V1-like": 16, "HMAX": 25, "V2-like": 26}
paper |= {"HMO layer 1": 4, "HMO layer 2": 21, "HMO layer 3": 36, "HMO top": 48.5}

# %% tags=["hide-input"]
if count > 1:
    figure(
        site_distributions(by_site.to_pandas().loc[it.shown], it.about, it.measure),
        "distributions_1",
        f"As in Figure 3B: each dot is a site, and the black line is the median. {it.data}.",
        alt="A row of dots for each model, showing how its score varies from site to site.",
        numbers=by_site.sel(label=it.shown).rename("score"),
    )
figure(
    model_bars(
        {it.title: bars.join(it.about)}, it.measure, published=paper if it.has_trials else None
    ),
    "predictivity_1",
    f"As in Figure 3C: the median site's score, with its 95% interval. {it.data}. Pink is an "
    "observer, grey a control, yellow the best single network that HMO's search met, red HMO, "
    "and blue an ImageNet network at its best layer. Diamonds are the paper's values for its 168 "
    "sites.",
    alt="A horizontal bar for each model, with an error bar, and diamonds for published values.",
    numbers=bars.assign(published=pd.Series(paper)),
)
table(bars, f"{it.measure} as in the figure, with its 95% interval, and the r behind it.", digits=2)

# %% [markdown]
# As a check that nothing leaks from the test images into the fit, the stored run also fitted each
# model's best layer to responses that were shuffled across images. Those *r* should be near zero.

# %%
shuffled = it.best.r_shuffled.mean("split").median("site")
print(f"from {shuffled.min():.2f} to {shuffled.max():.2f}")

# %% [markdown]
# ## Differences between bars
#
# All models met the same splits and the same draws of sites. So we subtract one bar from another
# within each split and each draw, which cancels whatever makes a split easy for both. Every
# difference below is one bar of the figure minus another.
#
# Where a claim has several parts, `together=True` widens their intervals so that all of them hold
# at once with 95% confidence (Bonferroni's correction). The *controls* are the paper's five. The
# best single network and the ImageNet networks are our additions, and never count as controls.


# %%
def lead(first, others):
    difference = medians.sel(label=first, drop=True) - medians.sel(label=others)
    return split_interval(difference, together=True)


controls, data, recipe = it.controls, it.data, yamins.recipe
steps = split_interval(medians.sel(label=it.labels("hmo")).diff("label"), together=True)

judge("yamins-3-half-the-variance", bars.loc[["HMO top"]], data, recipe)
judge("yamins-3-layers-rise", steps, data, recipe)
judge("yamins-3-top-above-controls", lead("HMO top", controls), data, recipe)

# %% [markdown]
# The paper also compares the controls with one another.

# %%
judge("yamins-3-hmax-above-simpler", lead("HMAX", ["V1-like", "SIFT"]), data, recipe)
judge("yamins-3-hmax-like-v2", lead("HMAX", ["V2-like"]), data, recipe)

# %% [markdown]
# Might any good recogniser predict IT, simply because IT cares about categories? The *ideal
# observers* test that. One is told the category. The other is told everything that generated the
# image: object, size, position and pose. Each is fitted only if the images have those labels.
# Explained variance cannot be negative, so chance is tested on *r*.

# %%
category = it.about.index.intersection(["Category observer"])
variables = it.about.index.intersection(["All-variables observer"])
category_r = split_interval(it.medians(of_r=True).sel(label=category))

judge("yamins-3-category-above-chance", category_r, data, recipe)
judge("yamins-3-category-below-hmo", lead("HMO top", category), data, recipe)
judge("yamins-3-variables-below-hmo", lead("HMO top", variables), data, recipe)

# %% [markdown]
# Last, the paper's idea is not about HMO alone, but about any network that recognises objects well.
# Networks trained on ImageNet give a second test of it.

# %%
best_control = bars.estimate[controls].idxmax()
gains = medians.sel(label=it.labels("network")) - medians.sel(label=best_control, drop=True)
judge("yamins-3-networks-above-controls", split_interval(gains, together=True), data, recipe)

# %% tags=["remove-input"]
ours, best = bars.loc["HMO top"], bars.estimate.idxmax()
answer(
    t"""In the paper, HMO's top layer explains {published("yamins-3-half-the-variance").published}
    of the explainable variance of the median IT site, about twice as much as any control. Here it
    scores {it.text(ours.estimate)}, give or take {ours.high - ours.estimate:.3g} (95% interval),
    against {it.text(bars.estimate[best_control])} for the best control, {best_control}. The highest
    score is {it.text(bars.estimate[best])}, for {best}. Data: {it.data}. The paper's claims are
    about a population of IT sites, and get no verdict here."""
)

# %% [markdown]
# ## What a score does and does not show
#
# <!-- rests on yamins-3-layers-rise: not testable on this data;
# yamins-3-networks-above-controls: not testable on this data -->
# On this one site, our HMO does not follow the paper's order. Its scores rise to the third layer
# and fall back at the top, though every step's interval includes zero. Part of the top layer's low
# score is the regression's fault, as the exercise shows. That layer does clearly worse than the
# observer. The observer is told which of eight objects it sees, which is more than the paper's
# knew. Every ImageNet network has a layer that is far better than every control. The intervals are
# wide, and another site might order the models differently, so none of this confirms or contradicts
# the paper.
#
# A high score says that the site's tuning can be built from the model's units. It does not say that
# any one unit resembles the site, nor that the brain computes as the model does. The score also
# grows with the number of training images, and the paper had many more, so compare the order of the
# bars with the diamonds, and not their heights. Each ImageNet network's best layer was picked on
# these same scores, which flatters it a little. The [chapter on layers](v4_sites.ipynb) shows them
# all.
#
# ```{exercise}
# :label: sites-components
# Is 25 the right number of components for so few images? Score HMO's top layer with 1, 5 and 25.
# Then try {term}`ridge regression <Ridge regression>`, which chooses its own restraint within the
# training images.
# ```
#
# ```{solution-start} sites-components
# :class: dropdown
# ```

# %%
# %%needs_download
methods = {f"PLS, {k}": Regression("pls", k) for k in (1, 5, 25)} | {"ridge": Regression("ridge")}
for name, method in methods.items():
    fit = neural_predictivity(grams["HMO top"], trials, splits, method, groups=labels["group"])
    print(f"{name}: {score(fit.r.mean('split')).median().item():.3g}")

# %% [markdown]
# Too few components miss signal, and too many fit noise. Choosing the number by these held-out
# scores would be a leak, so it must be fixed beforehand or chosen within the training images. The
# `full` study keeps 25, which later code from the same laboratory uses: the paper's supplement was
# not available. For your own data the default is ridge, a choice that we made after seeing PLS
# overfit these recordings.
#
# ```{solution-end}
# ```
