"""Pictures, side by side."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from rsa_utils.data.images import Images
from rsa_utils.plots.style import PAGE_WIDTH, new_figure

PIXELS_PER_INCH = 150
LARGEST_TILE = 1.5  # inches
TITLE_HEIGHT = 0.2  # inches
GAP = 0.04  # of a tile's side


def plot_montage(
    images: Images, columns: int | None = None, titles: Sequence[str] | None = None
) -> Figure:
    """Grey or colour uint8 images in rows, each whole and undistorted, with optional titles."""
    columns = columns or min(len(images), int(np.ceil(np.sqrt(2.5 * len(images)))))
    rows = -(-len(images) // columns)
    inches = min(PAGE_WIDTH / columns, LARGEST_TILE)
    step = round(inches * PIXELS_PER_INCH)
    side = round(step * (1 - GAP))
    heading = round(TITLE_HEIGHT * PIXELS_PER_INCH) if titles else 0
    # One sheet draws far faster than an axes for each image.
    sheet = Image.new("RGB", (columns * step, rows * (step + heading)), "white")
    figure, (axes,) = new_figure(
        width=sheet.width / PIXELS_PER_INCH, height=sheet.height / PIXELS_PER_INCH
    )
    for position in range(len(images)):
        row, column = divmod(position, columns)
        left, top = column * step, row * (step + heading) + heading
        tile = Image.fromarray(images[position]).convert("RGB")
        sheet.paste(ImageOps.pad(tile, (side, side), color="white"), (left, top))
        if titles:
            axes.text(left + side / 2, top - 3, titles[position], ha="center", va="bottom", size=7)
    axes.imshow(sheet)
    axes.set_axis_off()
    return figure
