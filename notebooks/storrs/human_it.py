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
# Before asking how well a network predicts a brain, ask how well one brain predicts another.
# {cite:t}`storrs2020` study the inferior temporal cortex ({term}`IT`), the region that people use
# to recognise objects. How far do different people's IT responses agree? The answer is the
# yardstick for every score in this part of the book.
#
# *To run this chapter, a {term}`study` must use the 92 public images.*

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-input"]
import pandas as pd
import xarray as xr
from scipy.stats import spearmanr

from rsa_utils import condense, load_rdm_set, noise_ceiling
from rsa_utils.book import answer, figure, open_chapter, table
from rsa_utils.plots import plot_rdms, plot_subject_ceilings

storrs = open_chapter("rsa", needs={"rsa.public_stimuli": 1}, reads=["ceiling"])

# %% [markdown]
# ## One matrix for each subject
#
# Each image evokes a pattern of activity across a region's {term}`voxels <Voxel>`. Voxel 17 of one
# person has nothing to do with voxel 17 of another, still less with unit 17 of a network, so
# patterns cannot be compared directly. *Distances between patterns* can. A representational
# dissimilarity matrix ({term}`RDM`) holds that distance for every pair of images, and it has the
# same shape whatever was measured {cite:p}`kriegeskorte2008rsa`.
#
# Start with the four subjects of {cite:t}`kriegeskorte2008`. The book carries their RDMs, so later
# chapters use them too, whenever a calculation should run with no download.

# %%
four = load_rdm_set("kriegeskorte92")
four.matrices.shape  # subject, image, image


# %% tags=["hide-input"]
def show(rdms, name, source):
    shown = {"mean of all subjects": rdms.matrices.mean(axis=0)}
    shown |= dict(zip(["subject 1", "subject 2"], rdms.matrices, strict=False))
    public = rdms.matrices.shape[1] == sum(storrs.categories.values())
    figure(
        plot_rdms(shown, storrs.categories if public else None),
        name,
        f"The mean RDM, and the first two of the RDMs that it averages ({source}). Dark cells are "
        "pairs of images with similar responses. Colour shows each pair's percentile within its "
        "own matrix, as in the paper's Figure 1b.",
        alt="Three square heat maps: the group mean and two single subjects.",
        numbers=shown,
    )


show(four, "four_subjects", "human IT, Kriegeskorte et al.")

# %% [markdown]
# A dark square on the diagonal is a group of images that the region treats as alike. Compare the
# mean with the single subjects. Whatever speckle they have and the mean lacks is measurement noise
# or individual difference, and no model of "the" brain can predict it.
#
# ## How well could any model do?
#
# A model's score is the {term}`Spearman correlation` between its RDM and a subject's, averaged over
# subjects. We do not know the true model, but the group mean is an estimate of it. There are two
# ways to use that estimate {cite:p}`nili2014`, and together they give the {term}`noise ceiling`:
#
# - The mean of **all** subjects contains each subject's own noise, so it predicts them better than
#   the truth would. Its score is the *upper* bound.
# - The mean of the **other** subjects is the truth plus noise of their own, so it does worse. Its
#   score is the *lower* bound.

# %%
subjects = condense(four)  # subject, pair of images
everyone = subjects.sum(axis=0)  # a sum has the same ranks as a mean

by_hand = pd.DataFrame(
    {
        "lower": spearmanr(everyone - own, own).statistic,
        "upper": spearmanr(everyone, own).statistic,
    }
    for own in subjects
)
library = noise_ceiling(four).mean("subject").to_series()
table(pd.DataFrame({"by hand": by_hand.mean(), "library": library}), "The four subjects' ceiling.")

# %% [markdown]
# ## The data behind the stored scores
#
# The paper's own RDMs are public, but its 62 images are not, so no new network can be shown them.
# Those RDMs serve for [AlexNet](alexnet.ipynb), whose responses the authors released. Every other
# network meets a **substitute**: other people, who saw the same 92 images as the four above. In the
# `full` study they are the subjects of {cite:t}`cichy2014`. The substitute also has another measure
# of dissimilarity, the {term}`correlation distance` in place of the paper's
# {term}`crossnobis distance`.

# %% tags=["hide-input"]
# %%needs_download
for number, (source, rdms) in enumerate(storrs.brains.items(), start=1):
    show(rdms, f"figure_1b_{number}", source)

# %% [markdown]
# The study stores the result of `noise_ceiling` for each of these data sets. Here it is again for
# the substitute, beside the stored one.

# %%
# %%needs_download
check = {"live": noise_ceiling(storrs.brain), "stored": storrs.ceilings[storrs.brain_name].ceiling}
table(xr.Dataset(check).mean("subject"), f"The noise ceiling ({storrs.brain_name}).")

# %%
ceilings = {source: result.ceiling for source, result in storrs.ceilings.items()}
summary = pd.DataFrame(
    {
        "subjects": ceiling.sizes["subject"],
        "images": int(storrs.ceilings[source].stimuli),
        **ceiling.mean("subject").to_series(),
    }
    for source, ceiling in ceilings.items()
).set_axis(pd.Index(ceilings, name="data"))
table(summary, "The size of each data set, and the two bounds of its noise ceiling.")

# %% tags=["hide-input"]
figure(
    plot_subject_ceilings(ceilings),
    "noise_ceiling",
    "How well the group's mean RDM predicts each subject's, over all pairs of images. The grey "
    "band is the noise ceiling: it runs from the mean of the circles to that of the triangles.",
    alt="Each subject's two correlations with the group, in rising order, over a grey band.",
    numbers=ceilings,
)

# %% tags=["remove-input"]
used = summary.loc[storrs.brain_name]
answer(
    t"""Take the distances between one person's responses to each pair of images. The mean of the
    other subjects predicts them with a rank correlation of {used.lower:.2f}, and no model can be
    expected to score above {used.upper:.2f}. These two numbers are the *noise ceiling* of the data
    that the networks meet ({storrs.brain_name}: {used.subjects:.0f} subjects and {used.images:.0f}
    images). The paper's numbers imply about 0.40 for its own subjects, within cross-validation."""
)

# %% [markdown]
# ## What the ceiling does and does not say
#
# A model that reaches the lower bound predicts a new subject as well as the other subjects do. That
# does not make it the true model. It means that these data have little left to tell it apart from
# one, and noisier data make the ceiling *easier* to reach. Always read a score beside the ceiling
# of the same data.
#
# The ceiling above uses all pairs and all subjects, which suits a model with nothing to fit. The
# next chapter fits models on some subjects and images and tests them on others, so it computes the
# ceiling again within each of those splits {cite:p}`storrs2020ceiling`. There the group has fewer
# distinct subjects, so the lower bound comes out lower.
#
# ```{exercise}
# :label: ceiling-group-size
# What happens to each bound as the group grows? Predict it. Then compute the ceiling for every
# group of two, three and four of the four subjects.
# ```
#
# ```{solution-start} ceiling-group-size
# :class: dropdown
# ```

# %%
from itertools import combinations

bounds = {}
for size in (2, 3, 4):
    groups = [four.matrices[list(group)] for group in combinations(range(4), size)]
    bounds[size] = sum(noise_ceiling(g).mean("subject").to_series() for g in groups) / len(groups)
table(pd.DataFrame(bounds).T.rename_axis("subjects"), "The mean ceiling of groups of each size.")

# %% [markdown]
# The lower bound rises and the upper one falls: both close in on the true model's score. More
# subjects do not raise that score. Only less noise in each subject does.
#
# ```{solution-end}
# ```
