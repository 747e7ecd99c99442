"""Drawn images of coloured shapes, and a simulated visual area that responds to them."""

from colorsys import hsv_to_rgb

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

# The corners of each outline, as distances from its centre at equal angles. Round shapes come
# first, then pointed ones.
OUTLINES = {
    "disc": [0.8] * 32,
    "oval": (0.45 / np.sqrt(1 - 0.8 * np.cos(np.arange(32) * np.pi / 16) ** 2)).tolist(),
    "triangle": [1.0] * 3,
    "star": [1.0, 0.4] * 5,
}
SHAPES = tuple(OUTLINES)
BACKGROUND = 128
OVERSAMPLING = 4  # for smooth edges


def draw_shapes(count: int, pixels: int = 32, seed: int = 0) -> tuple[np.ndarray, pd.DataFrame]:
    """Draw equally many of each shape, in random colours, sizes, places and orientations.

    Returns uint8 images (image, row, column, colour), sorted by shape, and a table of each one's
    `shape`, `hue`, `size`, `x`, `y` and `angle`. Lengths are fractions of the image's side.

    >>> images, table = draw_shapes(8)
    >>> images.shape, table["shape"].tolist()[:3]
    ((8, 32, 32, 3), ['disc', 'disc', 'oval'])
    """
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "shape": np.take(SHAPES, np.arange(count) * len(SHAPES) // count),
            "hue": rng.random(count),
            "size": rng.uniform(0.25, 0.4, count),
            "x": rng.uniform(0.4, 0.6, count),
            "y": rng.uniform(0.4, 0.6, count),
            "angle": rng.uniform(0, 2 * np.pi, count),
        }
    )
    return np.stack([_draw(pixels, *row) for row in table.itertuples(index=False)]), table


def shape_area_features(table: pd.DataFrame) -> np.ndarray:
    """The features (image, feature) that drive a simulated area, from `draw_shapes`' table.

    It cares most whether a shape is round or pointed, then which shape it is, a little about size
    and hue, and not at all about place or orientation. No network has a part in it.
    """
    shape = np.array([SHAPES.index(name) for name in table["shape"]])
    turn = 2 * np.pi * table["hue"].to_numpy()
    size = (table["size"].to_numpy() - 0.325) / 0.075
    identity = 0.6 * np.eye(len(SHAPES))[shape]
    return np.column_stack(
        [shape >= 2, identity, 0.4 * size, 0.2 * np.cos(turn), 0.2 * np.sin(turn)]
    )


def _draw(
    pixels: int, shape: str, hue: float, size: float, x: float, y: float, angle: float
) -> np.ndarray:
    side, radii = OVERSAMPLING * pixels, np.array(OUTLINES[shape])
    angles = angle + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    corners = side * (complex(x, y) + size * radii * np.exp(1j * angles))
    image = Image.new("RGB", (side, side), (BACKGROUND,) * 3)
    colour = tuple(round(255 * value) for value in hsv_to_rgb(hue, 0.7, 1))
    ImageDraw.Draw(image).polygon([(corner.real, corner.imag) for corner in corners], colour)
    return np.asarray(image.reduce(OVERSAMPLING))
