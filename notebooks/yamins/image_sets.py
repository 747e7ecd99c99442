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
# program that detects asphalt will pass the test. {cite:t}`yamins2014` closed such shortcuts by
# rendering 3-D objects in random poses on unrelated photographs. They used two sets: a *test* set
# to measure models and neurons, and a *screening* set to build their model. Their meshes are not
# public, so this chapter renders a **substitute** for each. It runs in a few seconds.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd
from scipy.stats import f_oneway

from rsa_utils.data.rendering.raster import nearest_triangles
from rsa_utils.data.rendering.render import render_scenes
from rsa_utils.data.rendering.scenes import VARIATIONS, draw_scenes
from rsa_utils.book.chapter import open_chapter
from rsa_utils.experiments.search.rendered_decoding import brightness_stage
from rsa_utils.plots.images import plot_montage

chapter = open_chapter()

# %% [markdown]
# ## The test set
#
# An image is one row of a table, drawn from the seed. Nothing in the row but the object's name
# depends on the object.

# %%
scenes = draw_scenes("test", seed=chapter.study.seed)
chapter.table(
    pd.crosstab(scenes["variation"], scenes["category"], margins=True).iloc[[1, 2, 0, 3]],
    "Images in the whole test set. Each category has eight objects.",
)

# %% tags=["hide-input"]
with chapter.needs_download("The figure of the test objects"):
    resting = scenes.query("variation == 'low' and view == 0")
    chapter.figure(
        plot_montage(render_scenes("test", resting, size=128), columns=8),
        "test_objects",
        "The 64 test objects at low variation, a category in each row. Only the background varies "
        "at this level.",
        alt="A grid of dark grey objects, upright and facing left, on round grey photographs.",
    )

# %% [markdown]
# Three *levels of variation* make the task harder. Within a level, each pose variable is uniform
# over the range below. Turns and sizes follow the published table of the paper's images. Shifts
# keep its proportions, at a size that leaves most of each object inside the window.

# %% tags=["hide-input"]
levels = ["low", "medium", "high"]
chapter.table(
    pd.DataFrame({level: vars(VARIATIONS[level]) for level in levels}).T.set_axis(
        ["Turn about each axis (± degrees)", "Size (× or ÷)", "Vertical shift (± widths)"], axis=1
    ),
    "The three levels. Horizontal shifts are half as large as vertical ones.",
    digits=2,
)
with chapter.needs_download("The figure of the three levels"):
    horse = scenes.query("object == 'Horse' and view < 8")
    chapter.figure(
        plot_montage(render_scenes("test", horse, size=128), columns=8),
        "variation_levels",
        "One object at low, medium and high variation, from the top row down.",
        alt="Three rows of a horse on photographs: still, then tilted, then tumbling and moved.",
    )

# %% [markdown]
# ## How an image is drawn
#
# A mesh is a list of triangles. For each pixel, the renderer finds the nearest triangle that covers
# it, and shades that triangle by its angle to the light. Asking only at the pixel's centre gives
# jagged edges, which are a cue that no real object offers. So it asks at 3 × 3 points and averages.
# One triangle shows the gain: its true area is 0.125 of the frame.

# %%
triangle = np.array([[[-0.31, -0.2, 0], [0.19, -0.2, 0], [0.1, 0.3, 0]]])


def coverage(samples, size=8):
    covered = nearest_triangles(triangle, size * samples) >= 0
    return covered.reshape(size, samples, size, samples).mean(axis=(1, 3))


exact = coverage(100)
np.testing.assert_allclose(exact.mean(), 0.125, atol=1e-3)
for n in (1, 3):
    print(f"largest error with {n} × {n}: {np.abs(coverage(n) - exact).max():.2f}")

# %% [markdown]
# ## No shortcut through brightness
#
# The meshes come from different artists, and some are painted much lighter than others. A large
# dark object also darkens its whole image. Either would let a light meter name the category. The
# renderer therefore gives every view of every object the same mean brightness, does the same for
# the backgrounds, and finally shifts each whole image to one mean.

# %% tags=["hide-input"]
(measured,) = chapter.results([brightness_stage(chapter.study)])
brightness = 255 * measured["brightness"].to_series()
by_category = brightness.groupby(measured["category"].values).agg(["mean", "std"])
chapter.table(
    by_category.T.set_axis(["mean", "SD"]),
    "Mean brightness of the high-variation images, from 0 (black) to 255 (white).",
    digits=2,
)
chapter.say(
    "Over {n:,} images, the brightest and the darkest differ by {gap:.2f} of the 255 grey levels.",
    n=len(brightness),
    gap=np.ptp(brightness),
)

# %% [markdown]
# ## The screening set
#
# A model that is tuned on the test images proves nothing by doing well on them. The screening set
# shares no object, category or background with the test set. Its light comes from other directions,
# and it has pixel noise. Whatever a model gains here and keeps there must be about seeing objects
# in general.

# %%
screening = draw_scenes("screen", seed=chapter.study.seed)
for label in ("category", "object"):
    assert set(screening[label]).isdisjoint(scenes[label])
print(f"{len(screening):,} images of", ", ".join(sorted(set(screening["category"]))))

# %% tags=["hide-input"]
with chapter.needs_download("The figure of the screening objects"):
    shown = screening.query("view == 0").sort_values("category", kind="stable")
    columns = shown.iloc[np.arange(36).reshape(9, 4).T.ravel()]
    chapter.figure(
        plot_montage(render_scenes("screen", columns, size=128), columns=9),
        "screening_objects",
        "One image of each of the 36 screening objects, a category in each column. All screening "
        "images are at high variation.",
        alt="A grid of dark objects, such as buildings, cups and trees, at odd angles on photos.",
    )

# %% [markdown]
# ## What these images are not
#
# The paper's objects were photorealistic. Ours are simple, matt and without texture, and the eight
# faces are blends of one head. Some of our backgrounds show animals or people, which distract but
# say nothing about the object. The size of the screening set and its lighting are our own choices,
# because the paper's supplement was not available. No neuron has seen these images. So accuracies
# here can be compared with one another, and not with the paper's.
#
# ```{exercise}
# :label: image-sets-backgrounds
# Suppose that each category had its own eight backgrounds. How could you detect that from the
# table of scenes alone? Test the real table.
# ```
#
# ```{solution-start} image-sets-backgrounds
# :class: dropdown
# ```

# %%
test = f_oneway(*(rows["photo"] for _, rows in scenes.groupby("category")))
round(float(test.pvalue), 2)

# %% [markdown]
# The column `photo` is the background's place in the list, so it would differ between categories
# and this p-value would be tiny. Under independent draws it is equally likely to be anything from
# 0 to 1.
#
# ```{solution-end}
# ```
