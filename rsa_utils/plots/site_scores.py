"""Figures that compare models on recorded sites.

Their tables have a row for each model or layer, indexed by its label, with an ``estimate`` and its
interval from ``low`` to ``high``. Some need its ``kind``, ``model`` and ``depth`` (0 to 1) too.
A column ``name`` takes the label's place on an axis.
"""

from collections.abc import Mapping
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
    "single": style.ORANGE,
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
    """A bar for each row, and a panel for each table.

    `published` marks values by row label. `ceilings` gives a band's edges by panel title.
    """
    rows = pd.concat(tables.values()).groupby(level=0, sort=False).first()
    height, width = 1.2 + 0.23 * len(rows), PAGE_WIDTH if len(tables) > 1 else 6
    figure, axes = new_figure(1, len(tables), height, width, sharex=True, sharey=True)
    for panel, (title, table) in zip(axes, tables.items(), strict=True):
        position, colours = rows.index.get_indexer(table.index), table["kind"].map(KIND_COLOURS)
        panel.barh(position, table["estimate"], color=colours)
        panel.hlines(position, table["low"], table["high"], color=style.BLACK, linewidth=0.9)
        if published:
            marks = pd.Series(published).reindex(table.index)
            panel.plot(marks, position, "D", color="white", mec="black", label="published")
        if ceilings and title in ceilings:
            panel.axvspan(*ceilings[title], color=style.CEILING, zorder=0, label="noise ceiling")
        if chance is not None:
            panel.axvline(chance, color=style.BLACK, linestyle=":", linewidth=1, label="chance")
        panel.set(title=title, xlabel=label)
    axes[0].set_yticks(np.arange(len(rows)), rows.get("name", rows.index))
    axes[0].set_ylim(len(rows) - 0.4, -0.6)
    legend_below(figure)
    return figure


def site_distributions(scores: pd.DataFrame, about: pd.DataFrame, label: str) -> Figure:
    """Every site's score, from `scores` (model x site), and the medians. `about` has each kind."""
    figure, (panel,) = new_figure(height=1 + 0.3 * len(scores), width=6)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, scores.shape[1])
    about = about.loc[scores.index]
    for row, ((_, values), kind) in enumerate(zip(scores.iterrows(), about["kind"], strict=True)):
        panel.plot(values, row + jitter, ".", color=KIND_COLOURS[kind], alpha=0.6, mew=0, ms=6)
        panel.vlines(values.median(), row - 0.4, row + 0.4, color=style.BLACK)
    panel.set_yticks(np.arange(len(scores)), about.get("name", about.index))
    panel.set(xlabel=label, ylim=(len(scores) - 0.4, -0.6))
    return figure


def layer_curves(tables: Mapping[str, pd.DataFrame], label: str) -> Figure:
    """Score against depth for each layered model, with a panel for each table."""
    figure, axes = panel_grid(len(tables), 2, 2.5, width=PAGE_WIDTH if len(tables) > 1 else 5.5)
    colours = _model_colours(pd.concat(tables.values()))
    for panel, (title, table) in zip(axes, tables.items(), strict=True):
        for model, layers in table.dropna(subset="depth").groupby("model", sort=False):
            _band(panel, layers["depth"], layers, str(model), colours[str(model)])
        controls = table[table["kind"] == "control"]
        if len(controls):
            best = controls["estimate"].max()
            panel.axhline(best, color=style.GREY, linestyle="--", lw=1, label="best control")
        panel.set(title=title, xlabel="Depth (first layer to last)", ylabel=label)
    legend_below(figure)
    return figure


def growth_curves(
    panels: Mapping[str, Mapping[str, pd.DataFrame]],
    chance: float,
    kinds: Mapping[str, str] | None = None,
) -> Figure:
    """Accuracy against an amount of data, which names the panel and indexes its tables.

    A curve that `kinds` names has its kind's colour, as in `model_bars`.
    """
    figure, axes = panel_grid(len(panels), 2, 3.3, sharey=True)
    names = dict.fromkeys(name for curves in panels.values() for name in curves)
    fixed = {name: KIND_COLOURS[kind] for name, kind in (kinds or {}).items()}
    free = [colour for colour in style.PALETTE[:-1] if colour not in fixed.values()]
    looks = ((colour, line) for line in cycle(("-", "--", ":")) for colour in free)
    look = {name: (fixed[name], "-") if name in fixed else next(looks) for name in names}
    for panel, (amount, curves) in zip(axes, panels.items(), strict=True):
        for name, curve in curves.items():
            _band(panel, curve.index, curve, name, *look[name])
        panel.axhline(chance, color=style.BLACK, linestyle=":", linewidth=1, label="chance")
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.set(xlabel=amount, ylabel="Accuracy (%)")
    legend_below(figure)
    return figure


def score_scatter(table: pd.DataFrame, label: str) -> Figure:
    """The ``encoding`` score against ``unfitted`` and ``fitted`` RSA. Lines join layers."""
    panels = {"unfitted": "RSA, nothing fitted", "fitted": "RSA of the predicted population"}
    figure, axes = panel_grid(len(panels), 2, 3.2, sharey=True)
    colours = _model_colours(table)
    for panel, (column, axis) in zip(axes, panels.items(), strict=True):
        for model, rows in table.groupby("model", sort=False):
            layered, colour = len(rows) > 1, colours[str(model)]
            name = (
                model if layered or rows["kind"].iloc[0] == "single" else f"{rows['kind'].iloc[0]}s"
            )
            look = "o-" if layered else "^"
            panel.plot(
                rows[column], rows["encoding"], look, color=colour, linewidth=0.6, label=name
            )
            if layered:
                top = rows.iloc[-1]
                panel.plot(top[column], top["encoding"], "s", color=colour, mec="black", ms=6)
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
    panel.fill_between(x, rows["low"], rows["high"], color=colour, alpha=0.12, linewidth=0)
    marker = "o" if len(rows) <= _MOST_MARKERS else ""
    panel.plot(x, rows["estimate"], marker=marker, linestyle=line, color=colour, label=name)
