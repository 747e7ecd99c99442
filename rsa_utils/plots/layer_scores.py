"""Networks layer by layer, from tables with a row for each layer."""

from collections.abc import Mapping, Sequence
from itertools import batched, cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import LogLocator

from rsa_utils.plots.style import (
    BLUE,
    MARKERS,
    PAGE_WIDTH,
    PALETTE,
    TRAINED,
    UNTRAINED,
    draw_ceiling,
    legend_below,
    new_figure,
)

SCORE = "match to the brain"
_COLOURS = {"untrained": UNTRAINED["pca"], "trained": BLUE} | TRAINED
_MANY_LAYERS = 30  # with more, a network gets a row of its own


def plot_layer_scores(
    layers: pd.DataFrame, curves: tuple[str, str], ceiling: Sequence[float], x: str = "steps"
) -> Figure:
    """Two curves of scores in a panel for each network, under the `ceiling`'s two bounds.

    Parameters
    ----------
    layers : the columns `network` and `x`; for each curve, its name and "sd: " before its name; and
        two that mark layers of the second curve, `better` and `at ceiling`.
    curves : "untrained" and "trained", or "raw" and "fitted".
    """
    networks = dict(list(layers.groupby("network", sort=False)))
    wide = [name for name, rows in networks.items() if len(rows) > _MANY_LAYERS]
    narrow = [name for name in networks if name not in wide]
    mosaic: list[Any] = [[row[0], row[-1]] for row in batched(narrow, 2, strict=False)]
    mosaic += [[name, name] for name in wide]
    size = PAGE_WIDTH, max(3.7, 0.6 + 2.2 * len(mosaic))
    figure = Figure(figsize=size, layout=ConstrainedLayoutEngine(hspace=0.06, wspace=0.04))
    panels = figure.subplot_mosaic(mosaic, sharey=True, empty_sentinel="")
    for name, panel in panels.items():
        _draw_network(panel, networks[name].set_index(x), curves, ceiling)
        panel.set(title=name, xlabel="depth (processing steps)" if x == "steps" else x)
    bottom, top = panel.get_ylim()
    panel.set_ylim(min(bottom, 0) - 0.08 * (top - bottom), top)
    for name, _ in mosaic:
        panels[name].set_ylabel(SCORE)
    legend_below(figure, 3)
    return figure


def plot_by_depth(
    layers: pd.DataFrame,
    panels: Sequence[tuple[str, str]],
    labels: Mapping[str, str],
    ceiling: Sequence[float] | None = None,
    log: bool = False,
) -> Figure:
    """A line for each `network` of a table. Each of `panels` names its x and y columns.

    `labels` gives the columns' names on the axes.
    """
    figure, axes = new_figure(1, len(panels), height=4, sharey=True)
    for panel, (x, y) in zip(axes, panels, strict=True):
        # The last colour is too pale for a thin line.
        styles = zip(cycle(PALETTE[:-1]), cycle(MARKERS), layers.groupby("network", sort=False))
        for colour, marker, (name, rows) in styles:
            panel.plot(rows[x], rows[y], color=colour, marker=marker, ms=2.5, lw=0.9, label=name)
        if ceiling is not None:
            draw_ceiling(panel, *ceiling)
        panel.set(xlabel=labels[x], ylabel=labels[y])
        if log:
            panel.loglog()
            for axis in (panel.xaxis, panel.yaxis):
                axis.set_major_locator(LogLocator(subs=(1, 3)))
                axis.set_major_formatter("{x:,.0f}")
                axis.set_minor_formatter("")
    legend_below(figure, 4)
    return figure


def _draw_network(
    panel: Axes, rows: pd.DataFrame, curves: tuple[str, str], ceiling: Sequence[float]
) -> None:
    size = 2.2 if len(rows) > _MANY_LAYERS else 3.5
    for name in curves:
        mean, sd, colour = rows[name], rows[f"sd: {name}"], _COLOURS[name]
        panel.fill_between(rows.index, mean - sd, mean + sd, color=colour, alpha=0.2, linewidth=0)
        panel.plot(rows.index, mean, "o-", color=colour, linewidth=1.2, ms=size, label=name)
    draw_ceiling(panel, *ceiling)
    better, reached = (rows.index[rows[mark]] for mark in ("better", "at ceiling"))
    foot, label = panel.get_xaxis_transform(), f"{curves[1]} significantly above {curves[0]}"
    heights = np.full(len(better), 0.035)
    panel.plot(better, heights, "*", color=colour, ms=size + 1.5, transform=foot, label=label)
    heights, label = np.full(len(reached), np.mean(ceiling)), "not significantly below the ceiling"
    panel.plot(reached, heights, "o", color="black", fillstyle="none", ms=size + 0.5, label=label)
    panel.axhline(0, color="black", linewidth=0.4, zorder=0)
    panel.locator_params(axis="x", integer=True, min_n_ticks=1)
