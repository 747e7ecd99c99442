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
# # Two sets of images
#
# Recognising an object is easy to fake. If every car is photographed from the side on a road, a
# program that detects asphalt will pass the test. What must a set of images be like, so that a good
# score on it means that the object was recognised?
#
# The study needs an `encoding.search` section.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from scipy.stats import f_oneway

from rsa_utils import (
    decode,
    draw_scenes,
    gram_matrix,
    held_out_splits,
    render_scenes,
    split_interval,
)
from rsa_utils.book import answer, figure, open_chapter, say, table
from rsa_utils.plots import plot_montage

search = open_chapter("search", needs={"encoding.search": 1}, reads=["brightness"])

# %% [markdown]
# ## The test set
#
# {cite:t}`yamins2014` rendered 3-D objects in random poses on unrelated photographs. Their 3-D
# models are not public, so this book renders a **substitute** with the same eight categories. Each
# image starts as one row of a table, drawn from the seed: an object, its pose, and a background.

# %%
scenes = draw_scenes("test", seed=search.seed)
columns = ["category", "object", "variation", "yaw", "scale", "x", "y", "photo"]
table(scenes[columns].iloc[::1200], "Five scenes. Yaw is a turn to the side, in degrees.", digits=2)

# %% [markdown]
# An object is a list of triangles. To turn a row into a picture, the renderer takes each pixel,
# finds the nearest triangle and shades it by its angle to the light. It does so at 3 × 3 points
# within the pixel and averages, because jagged edges are a cue that no real object offers.

# %%
# %%needs_download
resting = render_scenes("test", scenes.query("variation == 'low' and view == 0"), size=128)

# %% tags=["hide-input"]
# %%needs_download
figure(
    plot_montage(resting, columns=8),
    "test_objects",
    f"The {len(resting)} test objects at low variation, a category in each row. Only the "
    "background varies at this level.",
    alt="A grid of dark grey objects, upright and facing left, on round grey photographs.",
    numbers=None,
)

# %% [markdown]
# Three *levels of variation* make the task harder, by turning, resizing and moving the object more.
# Turns and sizes follow the published table of the paper's images. Shifts keep its proportions, at
# a size that leaves most of each object inside the window.

# %%
levels = scenes.groupby("variation", sort=False).agg(
    images=("view", "size"), turn=("yaw", "max"), size=("scale", "max"), shift=("y", "max")
)
table(
    levels,
    "The images at each level, with the largest turn (degrees, about each axis), factor of size, "
    "and vertical shift (image widths). Horizontal shifts are half as large.",
    digits=2,
)

# %%
# %%needs_download
horses = render_scenes("test", scenes.query("object == 'Horse' and view < 8"), size=128)

# %% tags=["hide-input"]
# %%needs_download
figure(
    plot_montage(horses, columns=8),
    "variation_levels",
    "One object at low, medium and high variation, from the top row down.",
    alt="Three rows of a horse on photographs: still, then tilted, then tumbling and moved.",
    numbers=None,
)

# %% [markdown]
# ## No shortcut through brightness
#
# The objects come from different artists, and some are painted much lighter than others. A large
# dark object also darkens its whole image. Either would let a light meter name the category. So the
# renderer gives every object and every background the same mean brightness, and finally shifts each
# whole image to one mean. To save time, a study may show its models only the first views of each
# object. The stored run measured all such images at high variation, and its first horses are the
# bottom row above.

# %%
brightness = 255 * search.brightness

# %%
# %%needs_download
stored = brightness.values[brightness["object"] == "Horse"]
both = {"rendered here": horses[-8:].mean(axis=(1, 2))[:4], "stored": stored[:4]}
table(pd.DataFrame(both), "Mean grey level of four images, from 0 (black) to 255 (white).")

# %% [markdown]
# Can anything be read from what is left? Train a classifier to name the category from brightness
# alone, and test it on images that it has not seen. This is {term}`decoding <Decoding>`.

# %%
category = brightness["category"].values
splits = held_out_splits(len(category), seed=search.seed, strata=brightness["object"].values)
light_meter = decode(gram_matrix(brightness.values[:, None]), category, splits)
found, chance = split_interval(light_meter.accuracy).iloc[0], 1 / len(set(category))

# %% tags=["hide-input"]
say(
    t"""The brightest and the darkest of {len(category):,} images differ by
    {np.ptp(brightness.values):.2f} of a grey level. The classifier is right on {found.estimate:.1%}
    of the images (95% interval {found.low:.1%} to {found.high:.1%}). Chance is {chance:.1%}."""
)

# %% [markdown]
# ## The screening set
#
# A model that is tuned on the test images proves nothing by doing well on them. So the paper's
# model was built on a second set, the *screening* set. Ours has other backgrounds than the test
# set, light from other directions, and pixel noise. Whatever a model gains here and keeps on the
# test set cannot be a memory of particular objects or backgrounds.

# %%
screening = draw_scenes("screen", seed=search.seed)
shared = {label: set(screening[label]) & set(scenes[label]) for label in ("category", "object")}
print("Categories:", ", ".join(screening["category"].unique()))
print(f"Also in the test set: {len(shared['category'])} of these, {len(shared['object'])} objects")

# %% tags=["hide-input"]
# %%needs_download
shown = screening.query("view == 0").sort_values("category", kind="stable")
shown = shown.iloc[np.argsort(shown.groupby("category").cumcount(), kind="stable")]
figure(
    plot_montage(render_scenes("screen", shown, size=128), columns=shown["category"].nunique()),
    "screening_objects",
    f"One image of each of the {len(shown)} screening objects, a category in each column. All "
    "screening images are at high variation.",
    alt="A grid of dark objects, such as buildings, cups and trees, at odd angles on photos.",
    numbers=None,
)

# %% tags=["remove-input"]
answer(
    t"""Nothing but the object's shape may say what it is: pose and background must be drawn without
    regard to it. The paper's test set had 5,760 such images in eight categories. Our substitute has
    {len(scenes):,}, of {scenes["object"].nunique()} objects, and brightness alone names the
    category in {found.estimate:.1%} of the high-variation images tested (chance is {chance:.1%}).
    Models are built on a separate screening set of up to {len(screening):,} images, which shares
    {len(shared["category"])} categories with the test set."""
)

# %% [markdown]
# ## What these images are not
#
# The paper's objects were photorealistic. Ours are simple, matt and without texture, and the eight
# faces are blends of one head. Some of our backgrounds show animals or people, which distract but
# say nothing about the object. The size of the screening set and its lighting are our own choices,
# because the paper's supplement was not available. No neuron has seen these images. So accuracies
# on them can be compared with one another, and not with the paper's.
#
# ```{exercise}
# :label: image-sets-backgrounds
# The column `photo` of `scenes` is the background's place in the list of photographs, from 0 to 1.
# Suppose that each category had its own backgrounds. How could you detect that from the table
# alone? Test the real table.
# ```
#
# ```{solution-start} image-sets-backgrounds
# :class: dropdown
# ```

# %%
test = f_oneway(*(rows["photo"] for _, rows in scenes.groupby("category")))
print(f"p = {test.pvalue:.2f}")

# %% [markdown]
# The mean of `photo` would differ between categories, and the p-value of this analysis of variance
# would be tiny. When backgrounds are drawn independently, it is equally likely to be anything from
# 0 to 1.
#
# ```{solution-end}
# ```
