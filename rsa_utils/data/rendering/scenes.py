"""What each image shows: its object, pose, background and lighting, drawn from a seed."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rsa_utils.data.rendering.meshes import ImageSetName, list_objects

type Ranges = Mapping[str, tuple[float, float]]


@dataclass(frozen=True)
class Variation:
    """Largest turn about each axis in degrees, factor of size, and shift in image widths."""

    turn: float
    scale: float
    shift: float

    def ranges(self) -> Ranges:
        """The bounds of each pose variable. As in the paper, objects move furthest vertically."""
        return {
            **dict.fromkeys(("yaw", "pitch", "roll"), (-self.turn, self.turn)),
            "scale": (1 / self.scale, self.scale),
            "x": (-self.shift / 2, self.shift / 2),
            "y": (-self.shift, self.shift),
        }


VARIATIONS = {
    "low": Variation(turn=0, scale=1, shift=0),
    "medium": Variation(turn=45, scale=1.3, shift=0.15),
    "high": Variation(turn=90, scale=1.6, shift=0.3),
    "centred": Variation(turn=90, scale=1.6, shift=0),  # the control without translation
}
PAPER_VIEWS: dict[ImageSetName, dict[str, int]] = {
    "test": {"low": 10, "medium": 40, "high": 40},
    "screen": {"high": 125},
}
# Which photograph, as a fraction of the list, and which square of it.
BACKGROUND: Ranges = {"photo": (0, 1), "crop": (0.6, 1), "crop_x": (0, 1), "crop_y": (0, 1)}
LIGHTING: dict[ImageSetName, Ranges] = {
    "test": {
        "light_x": (-0.4, -0.4),
        "light_y": (0.8, 0.8),
        "ambient": (0.2, 0.2),
        "brightness": (0.22, 0.22),
        "noise": (0, 0),
    },
    "screen": {
        "light_x": (-1.5, 1.5),
        "light_y": (-0.5, 1.5),
        "ambient": (0.05, 0.5),
        "brightness": (0.1, 0.35),
        "noise": (0, 0.03),
    },
}


def draw_scenes(
    image_set: ImageSetName, views: Mapping[str, int] | None = None, seed: int = 0
) -> pd.DataFrame:
    """One row per image: `views[variation]` of each object, by default as many as in the paper.

    Every variable is uniform within its range, whatever the object. Asking for more views keeps
    the earlier ones, and "centred" images are the "high" ones with the object moved to the middle.

    >>> len(draw_scenes("test")), len(draw_scenes("screen"))
    (5760, 4500)
    """
    tables = []
    for variation, count in (views or PAPER_VIEWS[image_set]).items():
        ranges = {**VARIATIONS[variation].ranges(), **BACKGROUND, **LIGHTING[image_set]}
        low, high = np.array(list(ranges.values())).T
        objects = pd.DataFrame(list_objects(image_set), columns=["category", "object"])
        streams = [f"{name} {VARIATIONS[variation].turn}".encode() for name in objects["object"]]
        generators = [np.random.default_rng([seed, zlib.crc32(stream)]) for stream in streams]
        draws = np.vstack([rng.uniform(low, high, (count, len(ranges))) for rng in generators])
        labels = objects.merge(pd.DataFrame({"view": range(count)}), how="cross")
        values = pd.DataFrame(draws, columns=list(ranges))
        tables.append(labels.assign(variation=variation).join(values))
    return pd.concat(tables, ignore_index=True)
