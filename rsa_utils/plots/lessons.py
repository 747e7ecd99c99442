"""The plain kinds of figure that the primer draws. A mapping's keys title its panels."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rsa_utils.plots.style import BLACK, CEILING, PALETTE, draw_ceiling, new_figure

MARKERS = "os^Dv"
DASHED = {"color": BLACK, "linestyle": "--", "linewidth": 1}


def plot_matrices(
    matrices: Mapping[str, np.ndarray], rows: str, columns: str, unit: str, height: float = 2.8
) -> Figure:
    """Heat maps around zero, as wide as their numbers of columns suggest."""
    widths = [np.sqrt(matrix.shape[1]) for matrix in matrices.values()]
    figure, axes = new_figure(1, len(matrices), height, width_ratios=widths, sharey=True)
    limit = max(np.quantile(np.abs(matrix), 0.999) for matrix in matrices.values())
    for panel, (title, matrix) in zip(axes, matrices.items(), strict=True):
        image = panel.imshow(
            matrix, "RdBu_r", clim=(-limit, limit), aspect="auto", interpolation="nearest"
        )
        panel.set(title=title, xlabel=columns)
        panel.locator_params(integer=True)
    axes[0].set_ylabel(rows)
    figure.colorbar(image, ax=list(axes), label=unit, pad=0.02)
    return figure


def plot_maps(maps: Mapping[str, np.ndarray], categories: Sequence[str] | np.ndarray) -> Figure:
    """Stimuli as points (stimulus, 2) on equal axes, marked by category."""
    figure, axes = new_figure(1, len(maps))
    for panel, (title, points) in zip(axes, maps.items(), strict=True):
        for category, marker in zip(dict.fromkeys(categories), cycle(MARKERS)):
            panel.plot(*points[np.equal(categories, category)].T, marker, ms=6, label=category)
        panel.set(title=title, xlabel="axis 1", ylabel="axis 2", xticks=[], yticks=[])
        panel.set_aspect("equal", "datalim")
    return _with_legend(figure, axes)


def plot_against(
    panels: Mapping[str, tuple[np.ndarray, np.ndarray]], x: str, y: str, diagonal: bool = True
) -> Figure:
    """Scatter plots with shared axes, and the line on which the two values would be equal."""
    width = min(3.2 * len(panels), 7.6)
    figure, axes = new_figure(1, len(panels), 2.9, width, sharey=True, sharex=diagonal)
    for panel, (title, (across, up)) in zip(axes, panels.items(), strict=True):
        crowded = np.size(across) > 500
        panel.plot(across, up, "o", ms=2 if crowded else 5, alpha=0.4 if crowded else 1, mew=0)
        if diagonal:
            panel.axline((0, 0), slope=1, **DASHED)
        panel.set(title=title, xlabel=x)
    axes[0].set_ylabel(y)
    return figure


def plot_lines(
    panels: Mapping[str, pd.DataFrame],
    y: str,
    levels: Mapping[str, float] | None = None,
    colours: Sequence[str] = PALETTE,
) -> Figure:
    """A line for each column, against the index, and a dashed one for each of `levels`.

    Columns called `lower` and `upper` are drawn as the noise ceiling.
    """
    figure, axes = new_figure(1, len(panels), sharey=True)
    for panel, (title, table) in zip(axes, panels.items(), strict=True):
        for label, level in (levels or {}).items():
            panel.axhline(level, label=label, **DASHED)
        if pd.api.types.is_integer_dtype(table.index):
            panel.set_xticks(table.index)
        if "lower" in table:
            panel.fill_between(
                table.index, table["lower"], table["upper"], color=CEILING, label="noise ceiling"
            )
        lines = table.drop(columns=["lower", "upper"], errors="ignore")
        markers = MARKERS if len(table) < 30 else [""]
        for name, colour, marker in zip(lines, colours, cycle(markers)):
            panel.plot(table.index, table[name], marker=marker, color=colour, label=name)
        panel.set(title=title, xlabel=table.index.name)
    axes[0].set_ylabel(y)
    return _with_legend(figure, axes)


def plot_histograms(panels: Mapping[str, Mapping[str, np.ndarray]], x: str, y: str) -> Figure:
    """Overlaid distributions with common bins, and a dashed line at zero."""
    figure, axes = new_figure(1, len(panels), 2.8, sharex=True, sharey=True)
    everything = [values for panel in panels.values() for values in panel.values()]
    bins = np.histogram_bin_edges(np.concatenate(everything), 30)
    for panel, (title, samples) in zip(axes, panels.items(), strict=True):
        for name, values in samples.items():
            panel.hist(values, bins, histtype="stepfilled", alpha=0.6, label=name)
        panel.axvline(0, **DASHED)
        panel.set(title=title, xlabel=x)
    axes[0].set_ylabel(y)
    return _with_legend(figure, axes)


def plot_bars(
    table: pd.DataFrame,
    y: str,
    errors: pd.DataFrame | None = None,
    ceiling: np.ndarray | None = None,
    level: float | None = None,
    colours: Sequence[str] = PALETTE,
) -> Figure:
    """A group of bars for each row and a colour for each column. `level` draws a dashed line."""
    figure, axes = new_figure()
    (panel,), width, centres = axes, 0.8 / table.shape[1], np.arange(len(table))
    for index, (name, colour) in enumerate(zip(table, colours, strict=False)):
        error = None if errors is None else errors[name]
        shift = (index + 0.5) * width - 0.4
        panel.bar(centres + shift, table[name], width, yerr=error, color=colour, label=name)
    if ceiling is not None:
        draw_ceiling(panel, ceiling[0], ceiling[1])
    if level is not None:
        panel.axhline(level, **DASHED)
    panel.set_xticks(centres, table.index)
    panel.set(xlabel=table.index.name, ylabel=y)
    return _with_legend(figure, axes)


def _with_legend(figure: Figure, axes: Sequence[Axes] | np.ndarray) -> Figure:
    handles, labels = axes[0].get_legend_handles_labels()
    if len(labels) > 1:
        figure.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), 5))
    return figure
