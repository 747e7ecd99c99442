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
# # The brain data and their noise ceiling
#
# Before asking how well a network predicts a brain, ask how well one brain predicts another. The
# answer is the yardstick for every score in this part of the book. {cite:t}`storrs2020` begin the
# same way, with the average geometry of their subjects' inferior temporal cortex (IT) in their
# Figure 1b. This chapter runs in a few seconds.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from rsa_utils.data.rdm_sets import CATEGORIES92
from rsa_utils.book.chapter import open_chapter
from rsa_utils.experiments.rsa import brain
from rsa_utils.plots.rdms import plot_rdms, plot_subject_ceilings
from rsa_utils.rsa.ceiling import noise_ceiling

chapter = open_chapter()
sources = {brain.describe_brain(data): data for data in brain.brains(chapter.study)}
results = dict(zip(sources, chapter.results(brain.stages(chapter.study)), strict=True))

# %% [markdown]
# ## One matrix for each subject
#
# Each stimulus evokes a pattern of activity across a region's voxels. Voxel 17 of one person has
# nothing to do with voxel 17 of another, still less with unit 17 of a network, so patterns cannot
# be compared directly. *Distances between patterns* can. A representational dissimilarity matrix
# (RDM) holds that distance for every pair of stimuli, and it has the same shape whatever was
# measured {cite:p}`kriegeskorte2008rsa`.

# %% tags=["remove-input"]
for name, result in results.items():
    stimuli = int(result.stimuli)
    chapter.say(
        "**Data ({name}):** {subjects} subjects and {stimuli} stimuli, which make {pairs:,} pairs.",
        name=name,
        subjects=result.sizes["subject"],
        stimuli=stimuli,
        pairs=stimuli * (stimuli - 1) // 2,
    )
if len(sources) > 1:
    chapter.say(
        """The paper's RDMs are public, but its 62 images are not, so no new network can be shown
        them. They serve for [AlexNet](alexnet.ipynb), whose RDMs the authors released. Every other
        network meets the second data set, which is a **substitute**: other people, other images
        and {distance} distances.""",
        distance=chapter.study.rsa.brain.distance,
    )

# %% tags=["hide-input"]
for number, (name, data) in enumerate(sources.items(), start=1):
    with chapter.needs_download(f"The figure of the RDMs ({name})"):
        rdms = brain.read_brain(data)
        shown = {"mean of all subjects": rdms.matrices.mean(axis=0)}
        shown |= dict(zip(rdms.names[:2], rdms.matrices[:2], strict=True))
        known_order = isinstance(data, str) and rdms.matrices.shape[1] == 92
        chapter.figure(
            plot_rdms(shown, CATEGORIES92 if known_order else None),
            f"figure_1b_{number}",
            f"The mean RDM, and the first two of the RDMs that it averages ({name}). Dark cells "
            "are pairs of stimuli with similar responses. Colour shows each pair's percentile "
            "within its own matrix, as in the paper's Figure 1b.",
            alt="Three square heat maps: the group mean and two single subjects.",
        )

# %% [markdown]
# A dark square on the diagonal is a group of stimuli that the region treats as alike. Compare the
# mean with the single subjects: whatever speckle they have and the mean lacks is measurement noise
# or individual difference, and no model of "the" brain can predict it.
#
# ## How well could any model do?
#
# Take a simulated group in which we know the truth: twelve subjects who share one RDM, each
# measured with noise.

# %%
rng = np.random.default_rng(chapter.study.seed)
truth = pdist(rng.normal(size=(30, 4)))
subjects = truth + rng.normal(scale=2.0, size=(12, len(truth)))

true_score = np.mean([spearmanr(truth, subject).statistic for subject in subjects])
round(float(true_score), 3)

# %% [markdown]
# The *true* model scores far below 1. With real data we do not know the truth, but the group mean
# is an estimate of it, and there are two ways to use that estimate {cite:p}`nili2014`:
#
# - The mean of **all** subjects contains each subject's own noise, so it predicts them better than
#   the truth would. That is the *upper* bound.
# - The mean of the **other** subjects is the truth plus noise of their own, so it does worse. That
#   is the *lower* bound.

# %%
everyone = subjects.sum(axis=0)
lower = np.mean([spearmanr(everyone - subject, subject).statistic for subject in subjects])
upper = np.mean([spearmanr(everyone, subject).statistic for subject in subjects])

library = noise_ceiling(np.array([squareform(subject) for subject in subjects])).mean("subject")
np.testing.assert_allclose(library, [lower, upper])

# %% tags=["remove-input"]
chapter.say(
    "The library agrees. In this simulation the bounds are {lower:.3f} and {upper:.3f}, and the "
    "true model's {true:.3f} lies {where} them.",
    lower=lower,
    upper=upper,
    true=true_score,
    where="between" if lower <= true_score <= upper else "just outside",
)

# %% [markdown]
# ## The ceiling of these data

# %% tags=["hide-input"]
ceilings = {name: result.ceiling for name, result in results.items()}
chapter.figure(
    plot_subject_ceilings(ceilings),
    "noise_ceiling",
    "How well the group predicts each subject, over all pairs of stimuli. The grey band runs from "
    "the mean of the circles to the mean of the triangles.",
    alt="Each subject's two correlations with the group, in rising order, over a grey band.",
)
chapter.table(
    pd.DataFrame(
        {
            "data": name,
            "lower bound": float(ceiling.sel(bound="lower").mean()),
            "upper bound": float(ceiling.sel(bound="upper").mean()),
            "least typical subject": float(ceiling.sel(bound="lower").min()),
            "most typical": float(ceiling.sel(bound="lower").max()),
        }
        for name, ceiling in ceilings.items()
    ),
    "The noise ceiling as Spearman correlations, and the range of the lower bound over subjects.",
)

# %% [markdown]
# ## What the ceiling does and does not say
#
# A model that reaches the lower bound predicts a new subject as well as the other subjects do. That
# does not make it the true model. It means that these data have little left to tell it apart from
# one, and noisier data make the ceiling *easier* to reach. Always read a score beside the ceiling
# of the same data, and never compare scores across data sets.
#
# The ceiling above uses all pairs and all subjects, which suits a model with nothing to fit. The
# next chapter fits models on some subjects and stimuli and tests them on others, so it computes the
# ceiling again within each of those splits {cite:p}`storrs2020ceiling`.
#
# ```{exercise}
# :label: ceiling-group-size
# What happens to each bound as the group grows? Predict it, then try 3, 12 and 48 simulated
# subjects.
# ```
#
# ```{solution-start} ceiling-group-size
# :class: dropdown
# ```

# %%
group = np.array([squareform(row) for row in truth + rng.normal(scale=2.0, size=(48, len(truth)))])
bounds = {n: noise_ceiling(group[:n]).mean("subject").to_series() for n in (3, 12, 48)}
chapter.table(pd.DataFrame(bounds).T.rename_axis("subjects"), "The ceiling of simulated groups.")

# %% [markdown]
# Both bounds close in on the true model's score. More subjects do not raise that score: only less
# noise in each subject does.
#
# ```{solution-end}
# ```
