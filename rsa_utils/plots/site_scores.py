"""Figures that compare models on recorded sites.

Their tables have a row for each layer of each model, indexed by its label, with the columns
``model``, ``kind``, ``depth`` (0 to 1), ``score`` and ``sd``.
"""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rsa_utils.plots import style
from rsa_utils.plots.style import PAGE_WIDTH, legend_below, new_figure, panel_grid

KIND_COLOURS = {
    "neurons": style.GREEN,
    "observer": style.PURPLE,
    "control": style.GREY,
    "hmo": style.RED,
    "network": style.BLUE,
}
_NETWORK_COLOURS = (style.BLUE, style.SKY, style.GREEN, style.ORANGE, style.BLACK, style.PURPLE)
_MOST_MARKERS = 12  # on one curve; more would hide its neighbours


def model_bars(
    tables: Mapping[str, pd.DataFrame],
    label: str,
    *,
    published: Mapping[str, float] | None = None,
    ceilings: Mapping[str, tuple[float, float]] | None = None,
    chance: float | None = None,
) -> Figure:
    """A bar for each row, and a panel for each table. All tables have the same rows.

    `published` marks values by row label. `ceilings` gives a band's edges by panel title.
    """
    rows = next(iter(tables.values()))
    height, width = 1.2 + 0.23 * len(rows), PAGE_WIDTH if len(tables) > 1 else 6
    figure, axes = new_figure(1, len(tables), height, width, sharex=True, sharey=True)
    for panel, (title, table) in zip(axes, tables.items(), strict=True):
        position, colours = np.arange(len(table)), table["kind"].map(KIND_COLOURS)
        panel.barh(position, table["score"], xerr=table["sd"], color=colours, error_kw={"lw": 0.8})
        if published:
            marks = pd.Series(published).reindex(table.index)
            panel.plot(marks, position, "D", color="white", mec="black", label="published")
        if ceilings and title in ceilings:
            panel.axvspan(*ceilings[title], color=style.CEILING, zorder=0, label="noise ceiling")
        if chance is not None:
            panel.axvline(chance, color=style.BLACK, linestyle=":", linewidth=1, label="chance")
        panel.set(title=title, xlabel=label)
    axes[0].set_yticks(np.arange(len(rows)), rows.index)
    axes[0].set_ylim(len(rows) - 0.4, -0.6)
    legend_below(figure)
    return figure


def site_distributions(scores: pd.DataFrame, kinds: Sequence[str], label: str) -> Figure:
    """Every site's score under each model, from `scores` (site x model), and the medians."""
    figure, (panel,) = new_figure(height=1 + 0.3 * scores.shape[1], width=6)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(scores))
    for row, ((_, values), kind) in enumerate(zip(scores.items(), kinds, strict=True)):
        panel.plot(values, row + jitter, ".", color=KIND_COLOURS[kind], alpha=0.6, mew=0, ms=6)
        panel.vlines(values.median(), row - 0.4, row + 0.4, color=style.BLACK)
    panel.set_yticks(np.arange(scores.shape[1]), scores.columns)
    panel.set(xlabel=label, ylim=(scores.shape[1] - 0.4, -0.6))
    return figure


def layer_curves(tables: Mapping[str, pd.DataFrame], labels: Sequence[str]) -> Figure:
    """Score against depth for each layered model: a panel for each table, with its axis label."""
    figure, axes = panel_grid(len(tables), 2, 2.5, width=PAGE_WIDTH if len(tables) > 1 else 5.5)
    colours = _model_colours(pd.concat(tables.values()))
    for panel, (title, table), label in zip(axes, tables.items(), labels, strict=True):
        for model, layers in table.dropna(subset="depth").groupby("model", sort=False):
            _band(panel, layers["depth"], layers, str(model), colours[str(model)])
        controls = table[table["kind"] == "control"]
        if len(controls):
            best = controls["score"].max()
            panel.axhline(best, color=style.GREY, linestyle="--", lw=1, label="best control")
        panel.set(title=title, xlabel="Depth (first layer to last)", ylabel=label)
    legend_below(figure)
    return figure


def growth_curves(panels: Mapping[str, Mapping[str, pd.DataFrame]], chance: float) -> Figure:
    """Accuracy against an amount of data, which names the panel and indexes its tables."""
    figure, axes = panel_grid(len(panels), 2, 3.3, sharey=True)
    names = dict.fromkeys(name for curves in panels.values() for name in curves)
    looks = ((colour, line) for line in cycle(("-", "--", ":")) for colour in style.PALETTE[:-1])
    look = dict(zip(names, looks, strict=False))
    for panel, (amount, curves) in zip(axes, panels.items(), strict=True):
        for name, curve in curves.items():
            _band(panel, curve.index, curve, name, *look[name])
        panel.axhline(chance, color=style.BLACK, linestyle=":", linewidth=1, label="chance")
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.set(xlabel=amount, ylabel="Accuracy (%)")
    legend_below(figure)
    return figure


def score_scatter(table: pd.DataFrame, panels: Mapping[str, str], label: str) -> Figure:
    """``score`` against each column in `panels`, which gives its axis label. Lines join layers."""
    figure, axes = panel_grid(len(panels), 2, 3.2, sharey=True)
    colours = _model_colours(table)
    for panel, (column, axis) in zip(axes, panels.items(), strict=True):
        for model, rows in table.groupby("model", sort=False):
            layered, colour = len(rows) > 1, colours[str(model)]
            name = model if layered else f"{rows['kind'].iloc[0]}s"
            look = "o-" if layered else "^"
            panel.plot(rows[column], rows["score"], look, color=colour, linewidth=0.6, label=name)
            if layered:
                top = rows.iloc[-1]
                panel.plot(top[column], top["score"], "s", color=colour, mec="black", ms=6)
        panel.set(xlabel=axis, ylabel=label)
    legend_below(figure)
    return figure


def _model_colours(table: pd.DataFrame) -> dict[str, str]:
    kinds, blues = table.groupby("model", sort=False)["kind"].first(), cycle(_NETWORK_COLOURS)
    return {str(m): next(blues) if k == "network" else KIND_COLOURS[k] for m, k in kinds.items()}


def _band(
    panel: Axes,
    x: pd.Series | pd.Index,
    rows: pd.DataFrame,
    name: str,
    colour: str,
    line: str = "-",
) -> None:
    score, sd = rows["score"], rows["sd"]
    panel.fill_between(x, score - sd, score + sd, color=colour, alpha=0.15, linewidth=0)
    marker = "o" if len(rows) <= _MOST_MARKERS else ""
    panel.plot(x, score, marker=marker, linestyle=line, color=colour, label=name)
