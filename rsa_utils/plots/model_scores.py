"""Scores of whole networks."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rsa_utils.plots.layer_scores import SCORE
from rsa_utils.plots.style import (
    BLUE,
    CEILING,
    GREY,
    MARKERS,
    ORANGE,
    PAGE_WIDTH,
    SKY,
    TRAINED,
    UNTRAINED,
    draw_ceiling,
    legend_below,
    new_figure,
)

_BARS = {"untrained": UNTRAINED, "trained": TRAINED}
_LINES = {"untrained": GREY, "trained": BLUE}


def plot_whole_networks(bars: xr.Dataset, average: xr.Dataset, ceiling: Sequence[float]) -> Figure:
    """Bars for each network, and beside them for the networks' mean, under the `ceiling`'s bounds.

    Parameters
    ----------
    bars : `score`, `error` and the mark `at_ceiling`, each (network, training, variant)
    average : `score` and `error`, each (training, variant)
    """
    count = bars.sizes["network"]
    figure, (left, right) = new_figure(1, 2, 3.8, sharey=True, width_ratios=[max(count, 2), 1.1])
    conditions = list(product(bars.training.values, bars.variant.values))
    width = 0.8 / len(conditions)
    for slot, (training, variant) in enumerate(conditions):
        each, mean = (d.sel(training=training, variant=variant) for d in (bars, average))
        x = np.arange(count) + (slot + 0.5) * width - 0.4
        style = {"width": width, "color": _BARS[training][variant], "error_kw": {"lw": 0.8}}
        left.bar(x, each.score, yerr=each.error, label=f"{training}, {variant}", **style)
        right.bar(x[0], mean.score, yerr=mean.error, **style)
        for position in x[each.at_ceiling.values]:
            left.text(position, np.mean(ceiling), "ns", ha="center", va="center", fontsize=7)
    for panel in (left, right):
        draw_ceiling(panel, *ceiling)
    left.set_xticks(range(count), bars.network.values, rotation=20, ha="right")
    left.set(title="(a) each network", ylabel=SCORE, xlim=(-0.6, count - 0.4))
    right.set(title="(b) mean", xticks=[], xlim=(-0.6, 0.6))
    legend_below(figure, 5)
    return figure


def plot_reduction(panels: Mapping[str, tuple[xr.DataArray, Sequence[float]]]) -> Figure:
    """Lines across the variants. By title, the scores (network, training, variant) and ceiling."""
    figure, axes = new_figure(1, len(panels), 3.9, _width(len(panels)), sharey=True)
    for panel, (title, (scores, ceiling)) in zip(axes, panels.items(), strict=True):
        labels = [name.replace("pca", "reduced") for name in scores.variant.values]
        markers = dict(zip(scores.network.values, cycle(MARKERS)))
        for training, name in product(scores.training.values, markers):
            line = scores.sel(network=name, training=training)
            panel.plot(labels, line, color=_LINES[training], marker=markers[name], linewidth=0.9)
        draw_ceiling(panel, *ceiling)
        panel.set(title=title, xlim=(-0.3, len(labels) - 0.7))
    axes[0].set_ylabel(SCORE)
    _legend(figure, {training: _LINES[training] for training in scores.training.values}, markers)
    return figure


def plot_relations(others: xr.Dataset, scores: xr.DataArray) -> Figure:
    """`scores` (network, variant) against each variable of `others`, with a marker per network."""
    figure, axes = new_figure(1, len(others), 3.6, _width(len(others)), sharey=True)
    markers = dict(zip(scores.network.values, cycle(MARKERS)))
    for panel, (label, other) in zip(axes, others.broadcast_like(scores).items(), strict=True):
        for variant, name in product(scores.variant.values, markers):
            point = (values.sel(network=name, variant=variant) for values in (other, scores))
            panel.plot(*point, markers[name], color=TRAINED[variant], markersize=6)
        panel.set_xlabel(label)
        panel.locator_params(axis="x", nbins=4)
    axes[0].set_ylabel(f"{SCORE}, trained")
    _legend(figure, {variant: TRAINED[variant] for variant in scores.variant.values}, markers)
    return figure


def plot_intervals(
    panels: Mapping[str, pd.DataFrame],
    label: str,
    margins: Mapping[str, float] | None = None,
    ceiling: Sequence[float] | None = None,
) -> Figure:
    """By title, rows of `estimate`, `low` and `high`. Up to two `margins` shade bands around 0."""
    rows = max(len(table) for table in panels.values())
    figure, axes = new_figure(1, len(panels), 1.5 + 0.22 * rows, sharex=True, sharey=True)
    for panel, (title, table) in zip(axes, panels.items(), strict=True):
        panel.hlines(table.index, table.low, table.high, color=TRAINED["fitted"])
        panel.plot(table.estimate, table.index, "o", color=TRAINED["fitted"])
        for (name, margin), colour in zip((margins or {}).items(), (SKY, ORANGE), strict=False):
            panel.axvspan(-margin, margin, color=colour, alpha=0.25, lw=0, zorder=0, label=name)
        if ceiling is not None:
            panel.axvspan(*ceiling, color=CEILING, linewidth=0, label="noise ceiling")
        panel.axvline(0, color="black", linewidth=0.4)
        panel.set(title=title, xlabel=label, ylim=(rows - 0.4, -0.6))
    legend_below(figure)
    return figure


def _width(panels: int) -> float:
    return min(PAGE_WIDTH, 2.4 + 3.2 * panels)


def _legend(figure: Figure, colours: Mapping[str, str], markers: Mapping[str, str]) -> None:
    handles = [Line2D([], [], color=colour, linewidth=3) for colour in colours.values()]
    handles += [Line2D([], [], color="black", ls="", marker=each) for each in markers.values()]
    figure.legend(handles, [*colours, *markers], loc="outside lower center", ncols=4, fontsize=8)
