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
# # Reading objects out of neurons and models
#
# If a brain area supports object recognition, a simple read-out should be able to name the object
# from its activity, even when the object is moved, turned and resized. The same test applies to a
# model's units. This chapter gives neurons and models the same images and the same linear
# classifier. It runs in a few seconds once its scores are stored.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
repeats = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
import xarray as xr
from sklearn.svm import LinearSVC

from rsa_utils.data.simulated_neurons import simulate_recordings
from rsa_utils.encoding import decode, gram_matrix, held_out_splits, population_gram
from rsa_utils.encoding.splits import TEST_FRACTION
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.claims import YAMINS, Claim, judge
from rsa_utils.book.site_panels import contest, say_data, show_tests
from rsa_utils.experiments.encoding.results import (
    decoding_scores,
    describe_layers,
    over_splits,
    population_scores,
    stack_layers,
)
from rsa_utils.plots.site_scores import growth_curves, model_bars
from rsa_utils.stats.paired import compare_over_splits

chapter = open_chapter(recordings="encoding.recordings", repeats="encoding.repeats")
populations = population_scores(chapter.study, chapter.results)

# %% tags=["remove-input"]
if chapter.study.papers:
    chapter.say(
        """In Figure 2B of {{cite:t}}`yamins2014`, IT keeps up with human observers as the view
        varies, while V4 and every control model fall away. Only their HMO model matches IT. The
        panel here uses the images that our neurons saw. The same models meet all three variation
        levels of the rendered set in the [chapter on transfer](transfer.ipynb)."""
    )

# %% [markdown]
# ## A linear read-out
#
# Think of each image as a point with one coordinate for each site. A linear classifier puts a plane
# between one class and the rest, which is about what one downstream neuron could do with a weighted
# sum and a threshold. A *support vector machine* (SVM) chooses the plane that leaves a wide margin.
# We train one for each class, and answer with the class whose SVM is most confident.
#
# Here it is on a few simulated neurons, with scikit-learn.

# %%
simulated, _ = simulate_recordings(sites=12, views=5, seed=chapter.study.seed)
points, category = simulated.means.T, simulated.labels["category"].to_numpy()
(test,) = held_out_splits(len(points), repeats=1, strata=category)

scaled = (points - points[~test].mean(axis=0)) / np.sqrt(points[~test].var(axis=0).sum())
confidence = np.transpose(
    [
        LinearSVC(class_weight="balanced", tol=1e-8)
        .fit(scaled[~test], category[~test] == name)
        .decision_function(scaled[test])
        for name in np.unique(category)
    ]
)

# %% [markdown]
# The SVM uses the points only through their inner products. The table of those, images × images, is
# the *Gram matrix*, and it is the same size for 12 sites as for 200,000 model units. The library
# works on it directly.

# %%
result = decode(gram_matrix(points), category, test[None])
np.testing.assert_allclose(result.decision[0, test], confidence, atol=0.02)
round(result.accuracy.item(), 2)

# %% [markdown]
# ## The models
#
# | Control | What it computes |
# |---|---|
# | Pixels | Nothing. Whatever it scores needs no visual system |
# | SIFT | Local histograms of edge direction {cite:p}`lowe2004` |
# | V1-like | Normalised Gabor filters, like simple cells {cite:p}`pinto2008` |
# | V2-like | Local averages of products of such filters {cite:p}`freeman2011` |
# | HMAX | Each of 1,000 stored patches' best match anywhere {cite:p}`serre2007,mutch2008` |
#
# All but the first see the image in grey. A layered model is read out from its top layer.
#
# ## Accuracy at each level of variation

# %% tags=["hide-input"]
by_images = {}
for each in populations:
    if not each.population.replication:
        by_images.setdefault(str(each.population.recordings.stimulus_settings), []).append(each)

analyses = []
for number, together in enumerate(by_images.values(), start=1):
    first, title = together[0], together[0].population.recordings.stimuli.title
    models = decoding_scores(chapter.study, chapter.results, first.population)
    if not models:
        chapter.left_out(f"Decoding on {title}", "it needs labels, with 4 or more images of each")
        continue
    say_data(chapter, first)
    areas, neurons = [each.population.area for each in together], {}
    for each, area in zip(together, areas, strict=True):
        if "accuracy" in each.own:
            neurons[f"{area if areas.count(area) == 1 else each.title} neurons"] = each
        else:
            chapter.left_out(f"Decoding from {each.title}", "it has too few sites")

    tops = describe_layers(models).groupby("model", sort=False).tail(1)
    from_models = stack_layers(models, "accuracy").sel(label=list(tops.index))
    parts = [e.own.accuracy.expand_dims(label=[name]) for name, e in neurons.items()]
    accuracy = 100 * xr.concat([*parts, from_models.assign_coords(label=[*tops.model])], "label")
    kinds = pd.Series(dict.fromkeys(neurons, "neurons") | dict(tops[["model", "kind"]].values))
    levels = [str(level) for level in accuracy.variation.values if level != "all"] or ["all"]

    labels = first.own.attrs["labels"]
    task = "category" if "category" in labels else "object"
    chance = 100 / labels[task]
    tables = {
        "All images" if level == "all" else f"Variation: {level}": over_splits(
            accuracy.sel(variation=level)
        ).assign(kind=kinds)
        for level in levels
    }
    chapter.figure(
        model_bars(tables, "Accuracy (%)", chance=chance),
        f"decoding_{number}",
        f"Naming the {task}, one of {labels[task]}, in held-out images of {title}, with the SD "
        "over splits. Classifiers are trained and tested within each panel's images.",
        alt="Bars of accuracy for the neurons and each model, in a panel for each variation level.",
    )

    hardest = accuracy.sel(variation=levels[-1]).to_pandas().T
    controls = list(kinds.index[kinds == "control"])
    leaders = [*neurons, *kinds.index[kinds.isin(["hmo", "network"])]]
    rivals = [hardest[controls].mean().idxmax()] if controls else []
    pairs = [(leader, rival) for leader in leaders for rival in rivals]
    pairs += [
        p for p in [("V4 neurons", "HMAX"), ("IT neurons", "V4 neurons")] if {*p} <= {*hardest}
    ]
    tests = compare_over_splits(hardest, list(dict.fromkeys(pairs)), TEST_FRACTION)
    chapter.say(
        "On the images of the last panel, the best score is {score:.0f}% ({best}). Chance is "
        "{chance:.1f}% if the classes are equally common. The tests below are on those images.",
        best=hardest.mean().idxmax(),
        score=hardest.mean().max(),
        chance=chance,
    )
    show_tests(chapter, tests, "corrected t-test over splits")
    analyses.append((first, neurons, models, accuracy, levels, chance, tests, rivals))

# %% [markdown]
# Different splits share most of their images, so they are not independent experiments. The test
# allows for that by widening its error {cite:p}`nadeau2003`.
#
# ## More sites, more examples
#
# A population's accuracy is no fixed property of its area. It depends on how many sites the
# electrodes happened to catch, and on how many labelled examples the classifier saw.

# %% tags=["hide-input"]
for number, (first, neurons, models, _, _, chance, _, _) in enumerate(analyses, start=1):
    learners = {name: e.own for name, e in neurons.items()} | {s.name: m for s, m in models}
    panels = {
        "Sites": {name: over_splits(100 * e.own.by_sites) for name, e in neurons.items()},
        "Training images per class": {
            name: over_splits(100 * scores.by_examples) for name, scores in learners.items()
        },
    }
    chapter.figure(
        growth_curves({axis: curves for axis, curves in panels.items() if curves}, chance),
        f"decoding_growth_{number}",
        "Accuracy from random subsets of the sites and of the training images, with all variation "
        f"levels together. Bands are the SD over splits. {first.data}.",
        alt="Curves of accuracy against the number of sites and of training images.",
    )
    for name, curve in panels["Sites"].items():
        chapter.say(
            "Going from {fewer} to {all} sites changes the accuracy of the {name} by {gain:+.1f} "
            "points.",
            fewer=curve.index[-2],
            all=curve.index[-1],
            name=name,
            gain=curve.score.diff().iloc[-1],
        )
if not analyses:
    chapter.left_out("This figure", "nothing could be decoded")

# %% tags=["remove-input"]
for first, neurons, models, accuracy, levels, _, tests, rivals in analyses[:1]:
    means = accuracy.mean("split").to_pandas()

    def quote(*names, level=levels[-1], means=means):
        found = [f"{n} {means.loc[n, level]:.0f}% ({level})" for n in names if n in means.index]
        return ", ".join(found) or "not computed"

    falls = "not computed", None
    if "V4 neurons" in neurons and len(levels) > 1:
        v4, ends = accuracy.sel(label="V4 neurons").to_pandas().T, (levels[0], levels[-1])
        both = ", ".join(quote("V4 neurons", level=level) for level in ends)
        falls = contest(compare_over_splits(v4, [ends], TEST_FRACTION), ends[0], ends[1:], both)
    hmax = ["HMAX"] if levels[-1] == "high" else []
    curves = pd.DataFrame({s.name: m.by_examples.mean("split").to_series() for s, m in models})
    robust = "not computed", None
    if "HMO" in curves and rivals:
        leads = curves["HMO"] > curves[[s.name for s, _ in models if s.kind == "control"]].max(
            axis=1
        )
        robust = f"it leads at {leads.sum()} of {len(leads)} sizes", bool(leads.all())
    rows = [
        (
            "Decoding from V4 falls as the view varies more",
            "falls quickly",
            *falls,
            "V4's accuracy is higher at the lowest level than at the highest, with p < 0.05",
        ),
        (
            "At high variation, HMAX decodes less well than V4",
            "HMAX below V4",
            *contest(tests, "V4 neurons", hmax, quote("HMAX", "V4 neurons")),
            "V4 is above HMAX with p < 0.05; needs V4 on high-variation images",
        ),
        (
            "When the view varies, IT decodes better than V4",
            "IT far above V4",
            *contest(tests, "IT neurons", ["V4 neurons"], quote("IT neurons", "V4 neurons")),
            "IT is above V4 at the highest level with p < 0.05; needs an IT population",
        ),
        (
            "When the view varies, HMO decodes the recorded images better than the controls",
            "by a large margin",
            *contest(tests, "HMO", rivals, quote("HMO", *rivals)),
            "HMO is above the best control at the highest level with p < 0.05",
        ),
        (
            "HMO's lead holds for any number of training examples",
            "stated in the text",
            *robust,
            "Its mean accuracy is above every control's at every size of training set",
        ),
        (
            "IT's lead over V4 remains without translation",
            "nearly as large",
            "not computed",
            None,
            "No recording has a set of images without translation",
        ),
        (
            "At low variation, V4 and the controls approach IT and human accuracy",
            "they approach it",
            "not computed",
            None,
            "Needs human accuracy, and both areas' responses to low-variation images",
        ),
        (
            "IT and HMO match human accuracy at every level of variation",
            "they match",
            "not computed",
            None,
            "Human accuracy and the high-variation IT recordings are not public",
        ),
    ]
    chapter.claims(
        Claim(YAMINS, "2B", claim, paper, ours, first.data, "linear SVM", judge(holds), rule)
        for claim, paper, ours, holds, rule in rows
    )

# %% [markdown]
# ## What decoding does and does not show
#
# Decoding shows that information is there in a form that a simple read-out can use. It does not
# show that the brain uses it. Nor is a bar for neurons a fair opponent for a bar for a model: the
# neurons are a small, noisy sample of their area, and the model is whole and free of noise. Compare
# how each bar *changes* with variation, and read the neurons' level beside the curve over sites.
#
# ```{exercise}
# :label: decoding-new-objects
# Above, the classifier met every object during training. Test the simulated neurons on objects that
# it has never seen. Why does the accuracy change?
# ```
#
# ```{solution-start} decoding-new-objects
# :class: dropdown
# ```

# %%
gram = population_gram(simulated.means)
for name, groups in {"new images": None, "new objects": simulated.labels["object"]}.items():
    splits = held_out_splits(len(gram), strata=category, groups=groups)
    print(f"{name}: {decode(gram, category, splits).accuracy.mean().item():.0%}")

# %% [markdown]
# With the same objects on both sides, the classifier can recognise an object and recall its
# category. Holding objects out leaves it only what the members of a category share.
#
# ```{solution-end}
# ```
