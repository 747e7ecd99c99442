"""Turn scenes into grey images: a shaded object on a photograph, in a soft circular window."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from scipy.spatial.transform import Rotation

from rsa_utils.data.download import fetch_all
from rsa_utils.data.rendering.meshes import ImageSetName, Mesh, load_object
from rsa_utils.data.rendering.raster import nearest_triangles

type Scene = Mapping[Any, Any]  # one row of `draw_scenes`

SAMPLES = 3  # per pixel in each direction, against jagged edges
OBJECT_WIDTH = 0.55  # of the image, at scale 1
MEAN_GREY = 0.55  # of every background, and of every finished image, inside the window
RESTING_POSE = Rotation.from_euler("yx", [-50, 15], degrees=True)  # three-quarter, from above


def render_scenes(image_set: ImageSetName, scenes: pd.DataFrame, size: int = 64) -> np.ndarray:
    """Render the rows of `draw_scenes(image_set)` as uint8 (image, size, size)."""
    photos = [Image.open(path).convert("L") for path in fetch_all(f"backgrounds/{image_set}")]
    images = np.empty((len(scenes), size, size), np.uint8)
    rows = scenes.to_dict("records")
    for category, name in dict.fromkeys((row["category"], row["object"]) for row in rows):
        mesh = load_object(image_set, category, name)
        normals = mesh.normals()
        for index in np.flatnonzero(scenes["object"] == name):
            scene = rows[index]
            shade, cover = draw_object(mesh, normals, scene, size)
            images[index] = compose(shade, cover, _background(photos, scene, size), scene)
    return images


def draw_object(
    mesh: Mesh, normals: np.ndarray, scene: Scene, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The light that a matt object sends through each pixel, and the share of it that it covers."""
    angles = [scene["yaw"], scene["pitch"], scene["roll"]]
    rotation = (Rotation.from_euler("yxz", angles, degrees=True) * RESTING_POSE).as_matrix()
    corners = mesh.triangles.reshape(-1, 3) @ (rotation.T * OBJECT_WIDTH * scene["scale"])
    corners[:, 0] += scene["x"]
    corners[:, 1] += scene["y"]
    seen = nearest_triangles(corners.reshape(-1, 3, 3), size * SAMPLES)
    rows, columns = np.nonzero(seen >= 0)
    triangles = seen[rows, columns]

    facing = normals[triangles] @ rotation.T
    light = np.array([scene["light_x"], scene["light_y"], 1])
    # Files disagree on which side of a triangle is outside: light the side that is seen.
    lit = (facing @ light * np.sign(facing[:, 2]) / np.linalg.norm(light)).clip(min=0)
    shade = mesh.paint[triangles] * (scene["ambient"] + (1 - scene["ambient"]) * lit)
    pixels = rows // SAMPLES * size + columns // SAMPLES
    return (
        np.bincount(pixels, shade, size**2).reshape(size, size) / SAMPLES**2,
        np.bincount(pixels, None, size**2).reshape(size, size) / SAMPLES**2,
    )


def compose(
    shade: np.ndarray, cover: np.ndarray, background: np.ndarray, scene: Scene
) -> np.ndarray:
    """Lay an object on a background, at a set brightness, in an image whose mean is fixed."""
    window = _window(len(background))
    image = shade * scene["brightness"] * cover.sum() / shade.sum() + (1 - cover) * background
    rng = np.random.default_rng(int(scene["photo"] * 2**53))
    image += rng.normal(0, scene["noise"], image.shape)
    # Large objects would give darker images. Clipping undoes some of the correction, so repeat it.
    for _ in range(4):
        image = (image + MEAN_GREY - np.average(image, weights=window)).clip(0, 1)
    return np.rint(255 * (0.5 + window * (image - 0.5))).astype(np.uint8)


def _background(photos: Sequence[Image.Image], scene: Scene, size: int) -> np.ndarray:
    photo = photos[int(scene["photo"] * len(photos))]
    side = scene["crop"] * min(photo.size)
    left, top = scene["crop_x"] * (photo.width - side), scene["crop_y"] * (photo.height - side)
    box = (left, top, left + side, top + side)
    grey = np.asarray(photo.resize((size, size), Image.Resampling.BILINEAR, box)) / 255
    # Less contrast leaves room above and below, and keeps dark objects visible.
    return MEAN_GREY + 0.75 * (grey - np.average(grey, weights=_window(size)))


@cache
def _window(size: int) -> np.ndarray:
    steps = (np.arange(size) + 0.5) / size * 2 - 1
    fade = ((1 - np.hypot(steps, steps[:, None])) / 0.15).clip(0, 1)
    return np.sin(fade * np.pi / 2) ** 2
