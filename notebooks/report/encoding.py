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
# # Models against the recorded sites
#
# Can a weighted sum of a model's units predict how each of your sites responds? The weights are
# fitted on three quarters of the images, and every score is from the other quarter. That *split* of
# the images is drawn several times, and all models meet the same splits.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
regression = None
repeats = None
overrides = {}

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils import compare_encoding_models, compare_over_splits, split_interval
from rsa_utils.book import answer, figure, open_chapter, say, software, table
from rsa_utils.book.readings import as_list
from rsa_utils.encoding.predictivity import LOW_RELIABILITY
from rsa_utils.plots import (
    growth_curves,
    layer_curves,
    model_bars,
    plot_montage,
    plot_rdms,
    reliability_histograms,
    score_scatter,
    site_distributions,
    site_traces,
    split_halves,
)

encoding = open_chapter(
    "encoding",
    needs={"encoding": 1},
    reads=["score", "decoding", "it_rdm"],
    recordings="encoding.recordings",
    regression="encoding.regression",
    repeats="encoding.repeats",
)
settings = encoding.settings
populations = dict(enumerate(encoding.scores.values(), start=1))
main = {number: each for number, each in populations.items() if not each.population.replication}
HELD_OUT = {"image": 0.25, "object": 0.5, "category": 0.5}


def left_out(what, why):
    say(t"*{what} is left out: {why}.*")


def show_tests(tests, caption):
    table(tests, f"{caption} Intervals are 95% and uncorrected; p is two-sided and Holm-corrected.")


# %% [markdown]
# ## What was read
#
# Check this section first: every score rests on it. A *site* is one electrode's signal, and a
# *trial* is one showing of one image.

# %% tags=["hide-input"]
table(
    pd.DataFrame([each.summary for each in populations.values()]),
    "The recordings of this study. One trial means that only the mean over trials is known.",
    digits=2,
)
for each in populations.values():
    if each.caveat:
        say(t"**{each.title}.** {each.caveat}")

# %% tags=["hide-input"]
# %%needs_download
for reading in encoding.readings():
    say(as_list(reading, encoding.study))
loaded = {number: encoding.recordings(each.title) for number, each in populations.items()}
for number, recorded in loaded.items():
    title, names = populations[number].title, recorded.labels.index.astype(str)
    rows = np.unique(np.linspace(0, len(names), 8, endpoint=False, dtype=int))
    classes = encoding.design(recorded).classes
    titles = list(names[rows] if classes is None else classes[rows])
    figure(
        plot_montage([recorded.images[row] for row in rows], 8, titles),
        f"images_{number}",
        f"{len(rows)} of the {len(names):,} images of {title}.",
        alt="A row of example images.",
        numbers=None,
    )

# %% [markdown]
# ## Reliability
#
# A site answers the same image differently on each trial. Its *reliability* is the share of the
# variance of its mean responses that repeats, and so the most that a model's r² could reach.
# *Explained variance* is r² as a percentage of it.

# %% tags=["hide-input"]
reliabilities = {}
for each in populations.values():
    reliability = each.own.reliability.to_series().dropna()
    if reliability.empty:
        left_out(
            f"The reliability of {each.title}", "there are no repeated trials, so scores are r"
        )
        continue
    reliabilities[each.title], unreliable = reliability, (reliability <= 0).sum()
    say(t"**{each.title}.** The median reliability is {reliability.median():.2f}.")
    if not each.has_trials:
        say(t"No site has a reliability above 0, so scores are r.")
    elif unreliable:
        say(t"Sites left out for a reliability at or below 0: {unreliable}.")
    if each.has_trials and reliability.median() < LOW_RELIABILITY:
        say(t"**That is very low, so trust r and not the percentages.**")
if many := {title: values for title, values in reliabilities.items() if len(values) > 1}:
    figure(
        reliability_histograms(many),
        "reliability",
        "The reliability of every site's mean responses. The dotted line is the median.",
        alt="Histograms of reliability between 0 and 1.",
        numbers=many,
    )

# %% tags=["hide-input"]
# %%needs_download
for number, recorded in loaded.items():
    if (each := populations[number]).title not in reliabilities:
        continue
    ranked, trials = reliabilities[each.title].sort_values(ascending=False), recorded.to_xarray()
    halves = {
        f"Site {site}: reliability {value:.2f}": pd.DataFrame(
            {
                "odd": trials.sel(site=site)[:, 0::2].mean("trial"),
                "even": trials.sel(site=site)[:, 1::2].mean("trial"),
            }
        )
        for site, value in ranked.iloc[[0, len(ranked) // 2, -1]].items()
    }
    figure(
        split_halves(halves),
        f"split_halves_{number}",
        "Odd against even trials, for the most, the median and the least reliable site. Each dot "
        f"is an image. {each.data}.",
        alt="Scatter plots of one half of the trials against the other, around the diagonal.",
        numbers=halves,
    )

# %% [markdown]
# ## Scores
#
# A model's score is that of its median site. Intervals count both the images and the sites, so with
# one site they speak of that site alone. An *observer* never sees the image, and is told its
# labels. A network is shown at its best layer, which was picked on these same scores and so is
# flattered a little.

# %% tags=["hide-input"]
intervals = {number: split_interval(each.medians()) for number, each in populations.items()}
for number, each in populations.items():
    bars = intervals[number].loc[each.shown]
    mean_r = each.layers.r.mean("split").sel(label=each.shown)
    by_site = each.score(mean_r).to_pandas()
    figure(
        model_bars({each.title: bars.join(each.about)}, each.measure),
        f"predictivity_{number}",
        f"The median site's score, with its 95% interval. {each.data}.",
        alt="A horizontal bar for each model, with an error bar.",
        numbers=bars,
    )
    median_r = mean_r.to_pandas().where(by_site.notna()).median(axis=1)
    table(bars.assign(r=median_r), f"Medians over sites. The estimate is: {each.measure}.")
    if by_site.shape[1] > 1:
        figure(
            site_distributions(by_site, each.about, each.measure),
            f"distributions_{number}",
            f"Each dot is a site, and the black line is the median. {each.data}.",
            alt="A row of dots for each model, showing how its score varies from site to site.",
            numbers=by_site,
        )
    else:
        left_out(f"The distribution over the sites of {each.title}", "there is only one")
    for observer, needs in (("Category", "categories or objects"), ("All-variables", "variables")):
        if number in main and f"{observer} observer" not in each.shown:
            what = f"The {observer.lower()} observer of {each.title}"
            left_out(what, f"the labels give no {needs}")

    best = each.layers.r[each.layers.best].swap_dims(label="model")
    checks = {"as scored": best, "responses shuffled": each.best.r_shuffled}
    caption = "The median site's r at each model's best layer. Shuffling should leave about 0."
    if "r_ungrouped" in each.best:
        checks["groups ignored"] = each.best.r_ungrouped
        caption += (
            f" {each.own.attrs['grouped']} images are in groups, which are held out"
            " whole. Ignoring the groups lets a model score by remembering a near-copy."
        )
    checks = {name: r.mean("split").median("site").to_series() for name, r in checks.items()}
    table(pd.DataFrame(checks), caption, digits=2)

# %% tags=["hide-input"]
# %%needs_download
for number, each in main.items():
    leaders = intervals[number].estimate.groupby(each.about.kind, sort=False).idxmax()
    traces = each.traces(loaded[number]).sel(label=list(leaders)[::-1])
    figure(
        site_traces(traces),
        f"traces_{number}",
        "Recorded responses (black) and the predictions (colour) of the best model of each kind, "
        f"for the {traces.sizes['image']} held-out images of the first split. Sites were chosen "
        f"with no regard to any model. {each.data}.",
        alt="Rows of jagged black traces, each overlaid by one model's prediction.",
        numbers=traces,
    )

# %% [markdown]
# ## Comparisons
#
# Each pair of models is compared site by site, and the *difference* is the median of those
# differences. That is a more sensitive test than subtracting two bars, and need not give the same
# number. A difference that is not significant is inconclusive: the interval says what the data
# still allow.


# %% tags=["hide-input"]
def compare(each, layers, pairs=None):
    tests = compare_encoding_models(layers, pairs)
    tests[["difference", "low", "high"]] *= 100 if each.has_trials else 1
    return tests


comparisons = {number: compare(each, each.best_layers) for number, each in populations.items()}
for number, each in populations.items():
    if comparisons[number].empty:
        left_out(f"The comparison of models on {each.title}", "it needs two models")
    else:
        show_tests(
            comparisons[number], f"{each.title}: the first minus the second, in {each.measure}."
        )

# %% [markdown]
# ## Layer by layer

# %% tags=["hide-input"]
for number, each in populations.items():
    layered = each.about.dropna(subset="depth")
    if layered.empty:
        left_out(f"The comparison of layers on {each.title}", "no model has several")
        continue
    figure(
        layer_curves({each.title: intervals[number].join(each.about)}, each.measure),
        f"layers_{number}",
        f"The median site's score at every layer, with its 95% interval. {each.data}.",
        alt="Curves of score against depth, one for each model with layers.",
        numbers=intervals[number].loc[layered.index],
    )
    pairs = [
        (rows.best.idxmax(), end)
        for _, rows in layered.groupby("model", sort=False)
        for end in rows.index[[0, -1]]
        if not rows.best[end]
    ]
    layers = {label: each.layers.sel(label=label, drop=True) for pair in pairs for label in pair}
    show_tests(
        compare(each, layers, pairs), "Each model's best layer against its first and its last."
    )

# %% [markdown]
# ## Decoding
#
# Can a linear classifier name an image's class from the sites, or from a model's top layer? The
# sites are a small, noisy sample of their area and a model is free of noise, so the two are no fair
# opponents. Intervals here and below count the images, and speak of these sites alone.

# %% tags=["hide-input"]
for number, each in main.items():
    if each.title not in encoding.decoding:
        left_out(
            f"Decoding for {each.title}", "it needs labels, with 4 or more images of each class"
        )
        continue
    found, neurons = encoding.decoding[each.title], f"{each.population.area} neurons"
    growth = {}
    if "accuracy" in each.own:
        own = each.own[["accuracy", "by_examples"]].expand_dims(model=[neurons])
        found = xr.concat([own.assign_coords(kind=("model", ["neurons"])), found], "model")
        growth["Sites"] = {neurons: split_interval(100 * each.own.by_sites)}
    else:
        left_out(f"Decoding from the sites of {each.title}", "it needs 8 or more")
    levels = [level for level in found.variation.values if level != "all"] or ["all"]
    accuracy, kinds, chance = 100 * found.accuracy, found["kind"].to_series(), 100 / each.classes
    titles = {x: "All images" if x == "all" else f"Variation: {x}" for x in levels}
    bars = {titles[x]: split_interval(accuracy.sel(variation=x)) for x in levels}
    figure(
        model_bars(
            {x: b.assign(kind=kinds) for x, b in bars.items()}, "Accuracy (%)", chance=chance
        ),
        f"decoding_{number}",
        f"Naming one of {each.classes} classes in held-out images, with 95% intervals. "
        "Classifiers are trained and tested within each panel's images. Chance assumes equally "
        f"common classes. {each.data}.",
        alt="Bars of accuracy for the neurons and each model, by level of variation.",
        numbers=bars,
    )
    last = accuracy.sel(variation=levels[-1]).transpose("split", ...).to_pandas()
    rival = last.mean()[kinds == "control"].nlargest(1).index.union(last.mean().nlargest(1).index)
    pairs = [(a, b) for b in rival for a in last if a not in rival or a < b]
    if pairs:
        show_tests(
            compare_over_splits(last, pairs, HELD_OUT["image"]),
            "Accuracy in the last panel, in points, against the best decoder and the best control.",
        )
    growth["Training images per class"] = {
        name: split_interval(100 * found.by_examples.sel(model=name)) for name in kinds.index
    }
    figure(
        growth_curves(growth, chance),
        f"decoding_growth_{number}",
        f"Accuracy from random subsets of the data, with 95% intervals. {each.data}.",
        alt="Curves of accuracy against the amount of data.",
        numbers={
            axis: pd.concat(curves, names=["model", "count"]) for axis, curves in growth.items()
        },
    )

# %% [markdown]
# ## Whole populations
#
# A representational dissimilarity matrix (RDM) holds 1 minus the correlation between the responses
# to every pair of images. Do the predicted sites, taken together, have the recorded RDM? The *noise
# ceiling* is how well another sample of sites would do. A model fitted to these very sites can pass
# it.

# %% tags=["hide-input"]
whole = {number: each for number, each in main.items() if "ceiling" in each.own}
for number, each in main.items():
    if number not in whole:
        left_out(f"The population analysis of {each.title}", "it needs 8 or more sites")
        continue
    level, news = each.own.attrs["rdm_level"], each.own.generalisation.values.tolist()
    leaders = intervals[number].estimate.groupby(each.about.kind, sort=False).idxmax()
    rdms = each.rdms(each.about.model[leaders])
    figure(
        plot_rdms(rdms, columns=2 if len(rdms) == 4 else 3),
        f"rdms_{number}",
        "The recorded RDM and those that the best model of each kind predicts, for "
        f"{len(rdms['Recorded'])} held-out {level}s of the first split, sorted by any class "
        f"labels. {each.data}.",
        alt="Square heat maps: the recorded RDM, then the predicted ones.",
        numbers={name: pd.DataFrame(rdm) for name, rdm in rdms.items()},
    )
    bars, ceilings = {}, {}
    for new in news:
        similarity = each.layers.similarity.sel(generalisation=new, label=each.shown)
        bars[f"New {new}"] = split_interval(similarity, HELD_OUT[new])
        ceiling = split_interval(each.own.ceiling.sel(generalisation=new), HELD_OUT[new])
        ceilings[f"New {new}"] = ceiling.set_axis(["noise ceiling"])
    numbers = {new: pd.concat([bars[new], ceilings[new]]).rename_axis("label") for new in bars}
    figure(
        model_bars(
            {new: rows.join(each.about) for new, rows in bars.items()},
            "RDM similarity",
            ceilings={new: (row.low.item(), row.high.item()) for new, row in ceilings.items()},
        ),
        f"similarity_{number}",
        f"The Spearman correlation of predicted and recorded RDMs of held-out {level}s, with 95% "
        f"intervals. For a new object or category, the fit saw only half of them. {each.data}.",
        alt="Bars of RDM similarity for each model, beside a grey band for the noise ceiling.",
        numbers=numbers,
    )
    table(numbers, "The numbers in the figure.", digits=2)
    for new in [new for new in HELD_OUT if new not in news]:
        left_out(f"Generalisation to a new {new}", f"it needs 4 or more {new} labels")

# %% [markdown]
# ## With nothing fitted
#
# Representational similarity analysis (RSA) compares a model's *own* RDM with the recorded one. It
# asks whether the model has the right features in the right proportions, where a regression asks
# only whether they are there. So the two may rank models differently.

# %% tags=["hide-input"]
if not whole:
    left_out("RSA of the recordings", "it needs 8 or more sites")
for number, each in whole.items():
    means = each.layers.sel(generalisation="image").mean("split")
    layers = each.about.assign(
        encoding=intervals[number].estimate, unfitted=means.unfitted, fitted=means.similarity
    )
    measures = layers[["encoding", "unfitted", "fitted"]]
    figure(
        score_scatter(layers, each.measure),
        f"rsa_against_encoding_{number}",
        "The encoding score against RSA. Dots are layers, and triangles are models with one "
        f"layer. A line joins a model's layers, and the square is its top. {each.data}.",
        alt="Two scatter plots of the encoding score against RSA, before and after fitting.",
        numbers=measures,
    )
    by_model = measures.groupby(layers.model, sort=False)
    sets = {"All layers": measures, "Models, each at its best": by_model.max()}
    sets |= {f"Layers of {model}": rows for model, rows in by_model}
    ranks = pd.DataFrame(
        {
            "Ranking": name,
            "With unfitted RSA": rows.corr("spearman").encoding.unfitted,
            "With fitted RSA": rows.corr("spearman").encoding.fitted,
            "Best by encoding": rows.encoding.idxmax(),
            "Best by unfitted RSA": rows.unfitted.idxmax(),
        }
        for name, rows in sets.items()
        if len(rows) >= 3
    )
    if ranks.empty:
        left_out("The comparison of rankings", "it needs 3 or more models or layers")
    else:
        table(
            ranks, "The Spearman correlation of the encoding score with each kind of RSA.", digits=2
        )

# %% tags=["hide-input"]
closest = {}
for title, found in encoding.it_rdms.items():
    rows = found.to_dataframe().rename(columns={"similarity": "estimate"})
    rows = rows.loc[rows.groupby("model", sort=False).estimate.idxmax()].set_index("model")
    closest[title] = rows.assign(low=rows.estimate - rows.sd, high=rows.estimate + rows.sd)
if closest:
    limits = pd.Series({title: rows.ceiling.iloc[0] for title, rows in closest.items()}).dropna()
    bands = {title: (limit - 0.005, limit + 0.005) for title, limit in limits.items()}
    figure(
        model_bars(closest, "RDM similarity", ceilings=bands),
        "it_rdms",
        "The Spearman correlation of each model's own RDM, at its closest layer, with public "
        "RDMs of monkey IT. Error bars are one SD over resampled images. Only data with single "
        "sites have a ceiling.",
        alt="Bars of RDM similarity for each model, in a panel for each IT data set.",
        numbers={
            title: rows[["layer", "estimate", "sd", "ceiling"]] for title, rows in closest.items()
        },
    )

# %% [markdown]
# ## Methods
#
# This paragraph is filled in from the study's settings, to be copied and edited.

# %% tags=["hide-input"]
CITED = {
    "pixels": t"raw pixels",
    "sift": t"dense SIFT descriptors {{cite:p}}`lowe2004`",
    "v1_like": t"a V1-like model {{cite:p}}`pinto2008`",
    "v2_like": t"a V2-like model {{cite:p}}`freeman2011`",
    "hmax": t"HMAX {{cite:p}}`serre2007,mutch2008`",
}
observers = {name for each in main.values() for name in each.labels("observer")}
size = f"at {settings.image_size} pixels" if settings.image_size else "at its own input size"
models = [CITED[name] for name in settings.controls]
models += [t"the layers of {network.title} ({size})" for network in settings.networks]
models += [t"the features in {path.name}" for path in settings.features]
models += [t"a network built by hierarchical modular optimisation"] * bool(settings.search)
models += [t"a linear code of the images' labels"] * bool(observers)
listed = models[0]
for model in models[1:]:
    listed += t"; " + model

fit = t"""ridge regression, with each site's penalty chosen by leave-one-out error within the
training images"""
if settings.regression == "pls":
    fit = t"partial least squares with {settings.pls_components} components for each site"
grouped = ratio = decoding = rdms = t""
if any(each.own.attrs["grouped"] for each in populations.values()):
    grouped = t"Related images were always left out together."
if any(each.has_trials for each in populations.values()):
    ratio = t"""Where there were repeated trials, explained variance was max(r, 0)² divided by the
    site's Spearman–Brown-corrected split-half reliability, and sites with a reliability of 0 or
    less were excluded."""
if encoding.decoding:
    decoding = t"""Classes were decoded by one-against-rest linear support vector machines
    (squared hinge loss, balanced class weights, cost 1)."""
if whole:
    rdms = t"""Predicted and recorded populations were compared by the Spearman correlation of their
    correlation-distance RDMs {{cite:p}}`kriegeskorte2008rsa` on held-out images, with a ceiling
    from Spearman–Brown-corrected split halves of the sites."""
data = "; ".join(each.data for each in populations.values())
say(
    t"""> We analysed these recordings: {data}. The models were: {listed}. Following
    {{cite:t}}`yamins2014`, we predicted each site's mean response from each layer's centred,
    unscaled features by {fit}. Each of {settings.repeats} random splits (seed {encoding.seed}) held
    out a quarter of the images, stratified by object or category where those were labelled.
    {grouped} A site's score was the Pearson correlation r between its predicted and recorded
    responses to held-out images, averaged over splits. {ratio} We report the median over sites.
    Intervals, and paired tests of the median site's difference between models' best layers, add the
    variance over bootstrap resamples of the sites to that over splits, corrected for their overlap
    {{cite:p}}`nadeau2003`. P-values were corrected by Holm's method within each recording.
    {decoding} {rdms} The software was {software()}."""
)

# %% tags=["remove-input"]
first, best = populations[1], intervals[1].loc[intervals[1].estimate.idxmax()]
tests = pd.concat(comparisons)
differ = t"""In the whole study, {(tests.p < 0.05).sum()} of {len(tests)} comparisons between models
find a difference."""
answer(
    t"""The best predictor of {first.title} is {best.name}. Its median site scores
    {first.text(best.estimate)}, with a 95% interval from {best.low:.3g} to {best.high:.3g}.
    {differ if len(tests) else ""}"""
)
