"""Stages that render the test and screening images, once each."""

from functools import partial

import pandas as pd
import xarray as xr

from rsa_utils.data.registry import digest
from rsa_utils.data.rendering.meshes import ImageSetName
from rsa_utils.data.rendering.render import render_scenes
from rsa_utils.data.rendering.scenes import draw_scenes
from rsa_utils.pipeline.stage import Stage

DOWNLOADS = ["meshes/test", "meshes/screen", "backgrounds"]
LABELS = ["category", "object", "view"]


def images_stage(
    image_set: ImageSetName, variation: str, views: int, size: int, seed: int
) -> Stage:
    """uint8 ``images`` (image, row, column) with their ``category``, ``object`` and ``view``."""
    return Stage(
        "rendered_images",
        f"Rendering the {image_set} set, {variation} variation",
        partial(_render, image_set, variation, views, size, seed),
        {
            "files": [digest(f"{folder}/{image_set}") for folder in ("meshes", "backgrounds")],
            "variation": variation,
            "views": views,
            "size": size,
            "seed": seed,
        },
        version=2,
        ships=False,
        serial=True,
    )


def labels_of(rendered: xr.Dataset) -> pd.DataFrame:
    """The table of labels in a result of `images_stage`."""
    return pd.DataFrame({name: rendered[name].values for name in LABELS})


def _render(
    image_set: ImageSetName, variation: str, views: int, size: int, seed: int
) -> xr.Dataset:
    scenes = draw_scenes(image_set, {variation: views}, seed)
    return xr.Dataset(
        {"images": (("image", "row", "column"), render_scenes(image_set, scenes, size))},
        coords={name: ("image", scenes[name].to_numpy()) for name in LABELS},
    )
