"""The book's one visual style. Importing this module makes it Matplotlib's default."""

from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

# Trained is blue and untrained grey; fitted is dark and raw pale.
TRAINED = {"raw": "#8ec1e8", "pca": "#3f8fcb", "fitted": "#08457e"}
UNTRAINED = {"raw": "#c4c4c4", "pca": "#8c8c8c", "fitted": "#474747"}
CEILING = "#e2e2e2"
# Okabe and Ito's colours, which stay apart under the common colour-vision deficiencies.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, YELLOW, BLACK, GREY = "#cc79a7", "#56b4e9", "#f0e442", "#000000", "#8c8c8c"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BLACK, GREY, YELLOW)
MARKERS = "osD^vP<>X"
PAGE_WIDTH = 7.6  # inches: the book's text column

mpl.style.use(
    {
        "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "image.cmap": "viridis",
        "legend.frameon": False,
        "lines.markersize": 4,
        "pdf.fonttype": 42,
        "savefig.dpi": 150,
        "text.parse_math": False,  # users' names stay text
    }
)


def new_figure(
    rows: int = 1, columns: int = 1, height: float = 3.2, width: float = PAGE_WIDTH, **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure, sized in inches, and its axes as a flat array. `options` go to `subplots`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def panel_grid(
    count: int, columns: int = 3, row_height: float = 2.3, **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure with exactly `count` panels, in as many rows as they need."""
    columns = min(count, columns)
    rows = -(-count // columns)
    figure, axes = new_figure(rows, columns, 0.6 + rows * row_height, **options)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def draw_ceiling(axes: Axes, lower: float, upper: float) -> None:
    """The noise ceiling, as a grey band behind the data."""
    axes.axhspan(lower, upper, color=CEILING, linewidth=0, zorder=0, label="noise ceiling")


def legend_below(figure: FigureBase, columns: int = 4) -> None:
    """One legend under all the panels, with each label once. Without labels there is none."""
    entries: dict[str, Artist] = {}
    for panel in figure.findobj(Axes):
        handles, labels = panel.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        figure.legend(
            list(entries.values()), list(entries), loc="outside lower center", ncols=columns
        )


def save_figure(figure: Figure, target: Path | IO[bytes], kind: str = "png") -> None:
    """Write a figure without the date, so that the same figure gives the same file."""
    figure.savefig(target, format=kind, metadata={"CreationDate": None} if kind == "pdf" else None)
    figure.set_layout_engine("none")  # laying out is most of the work, and once is enough
