"""Figures of an HMO network and of how it was found."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rsa_utils.models.hmo.mixture import GRID, Mixture
from rsa_utils.plots import style
from rsa_utils.plots.style import legend_below, new_figure


def mixture_diagram(mixture: Mixture) -> Figure:
    """The network from left to right, with a row for each component."""
    rows = len(mixture.components)
    figure, (panel,) = new_figure(height=0.7 + 0.42 * rows)

    def box(x: float, y: float, width: float, height: float, text: str, colour: str) -> None:
        panel.add_patch(Rectangle((x, y + 0.08), width, height - 0.16, fc=colour, ec="black"))
        panel.text(x + width / 2, y + height / 2, text, ha="center", va="center", size=7.5)

    box(0, 0, 0.5, rows, f"Image\n{mixture.image_size} px", style.CEILING)
    for row, component in enumerate(mixture.components):
        panel.plot([0.5, 5.1], [row + 0.5] * 2, color=style.BLACK, linewidth=0.8, zorder=0)
        for depth, layer in enumerate(component.architecture.layers):
            filters, pool = layer.filter, layer.pool
            text = f"{filters.count} filters of {filters.size} × {filters.size}\n"
            text += f"pool {pool.size} × {pool.size}, p = {pool.exponent:.1f}"
            box(0.7 + 1.45 * depth, row, 1.3, 1, text, style.TRAINED["raw"])
    channels = sum(part.architecture.layers[-1].filter.count for part in mixture.components)
    box(5.1, 0, 0.75, rows, f"Joined:\n{channels:,} maps\nof {GRID} × {GRID}", style.CEILING)
    for row, part in enumerate(mixture.top):
        panel.plot([5.85, 6.05], [row + 0.5] * 2, color=style.BLACK, linewidth=0.8, zorder=0)
        text = f"{part.layer.filter.count} filters\np = {part.layer.pool.exponent:.1f}"
        box(6.05, row, 0.9, 1, text, "#f3c4a0")
    for x, title in zip(
        (1.35, 2.8, 4.25, 6.5), ("Layer 1", "Layer 2", "Layer 3", "Top"), strict=True
    ):
        panel.text(x, -0.1, title, ha="center")
    panel.set(xlim=(-0.05, 7), ylim=(rows, -0.5))
    panel.set_axis_off()
    return figure


def boosting_course(course: xr.Dataset, chance: float) -> Figure:
    """Each stage's screening ``accuracy`` (stage, trial), with the ``kept`` trials marked."""
    figure, axes = new_figure(1, 2, sharey=True)
    for stage, (panel, title) in enumerate(zip(axes, ("Layers 1 to 3", "Top layer"), strict=True)):
        accuracy, kept = 100 * course["accuracy"].values[stage], course["kept"].values[stage]
        panel.plot(np.arange(len(accuracy)) + 1, accuracy, ".", color=style.GREY, label="met")
        panel.plot(kept + 1, accuracy[kept], "s", color=style.RED, label="kept")
        panel.axhline(100 * chance, color=style.BLACK, linestyle=":", linewidth=1, label="chance")
        panel.set(title=title, xlabel="Candidate, in the order tried")
        panel.margins(y=0.1)
    axes[0].set_ylabel("Screening accuracy (%)")
    legend_below(figure, 3)
    return figure
