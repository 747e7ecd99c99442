"""Whole models side by side, with the pairs that differ."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from rsa_utils.plots.style import (
    BLACK,
    BLUE,
    ORANGE,
    PAGE_WIDTH,
    TRAINED,
    draw_ceiling,
    legend_below,
    panel_grid,
)
from rsa_utils.rsa.comparison import TITLES
from rsa_utils.rsa.reweighting import WHOLE, measure_of
from rsa_utils.stats.bootstrap import ALPHA, summarise
from rsa_utils.stats.model_comparison import best_variant

LAYER_COLUMNS = 3


def plot_models(
    results: Mapping[str, xr.Dataset], tests: pd.DataFrame, layers: bool = False
) -> Figure:
    """Each model's best-informed variant under the ceiling and, if asked, its `layers` below."""
    layered = {name: r for name, r in results.items() if layers and r.sizes["layer"] > 2}
    rows_below = -(-len(layered) // LAYER_COLUMNS)
    heights = [_height(len(results)), *[0.8 + 2.3 * rows_below] * bool(layered)]
    figure = Figure(figsize=(PAGE_WIDTH, sum(heights)), layout="constrained")
    top, *below = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).ravel()
    rows = {}
    for name, result in results.items():
        whole = result.sel(layer=WHOLE, variant=(variant := best_variant(result)))
        summary = summarise(whole.score).to_pandas()
        centre = float(whole.get("estimate", summary["mean"]))
        rows[name] = centre, summary["low"], summary["high"], TRAINED[variant]
    table = pd.DataFrame.from_dict(rows, "index", columns=["score", "low", "high", "colour"])
    # A pair's last row is that of its best-informed variants.
    pairs = tests[tests["test"] == "models"].drop_duplicates(["first", "second"], keep="last")
    label = f"{TITLES[measure_of(result)]} with brain"
    ceiling = result.get("ceiling_estimate", result.ceiling.mean("bootstrap")).values
    draw_ceiling(_draw_bars(top, table, pairs, label), *ceiling)
    if layered:
        _draw_layers(below[0], layered, ceiling, label)
    return figure


def plot_weights(results: Mapping[str, xr.Dataset]) -> Figure:
    """Each model's layer weights, as shares of their sum."""
    figure, axes = panel_grid(len(results), LAYER_COLUMNS, 1.8, sharey=True)
    for panel, (name, result) in zip(axes, results.items(), strict=True):
        variant = best_variant(result)
        weights = result.layer_weight.sel(variant=variant).drop_sel(layer=WHOLE).values
        shares = weights / (weights.sum() or 1)
        panel.bar(np.arange(len(shares)) + 1, shares, color=TRAINED[variant])
        panel.set(title=name, xlabel="layer")
        panel.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes[0].set_ylabel("share of the weight")
    return figure


def plot_encoding_models(areas: pd.DataFrame, pairs: pd.DataFrame, label: str) -> Figure:
    """Each model's `score`, from `low` to `high`."""
    figure = Figure(figsize=(PAGE_WIDTH, _height(len(areas))), layout="constrained")
    _draw_bars(figure, areas.assign(colour=BLUE), pairs, label)
    return figure


def _height(models: int) -> float:
    return 3.0 + 0.1 * min(models, 30)


def _draw_layers(
    figure: FigureBase, results: Mapping[str, xr.Dataset], ceiling: np.ndarray, label: str
) -> None:
    """A panel for each model, with its layers' means and 95% intervals."""
    columns = min(len(results), LAYER_COLUMNS)
    grid = figure.subplots(-(-len(results) // columns), columns, sharey=True, squeeze=False)
    for panel, (name, result) in zip(grid.flat, results.items(), strict=False):
        summary = summarise(result.score.drop_sel(layer=WHOLE))
        numbers = np.arange(summary.sizes["layer"]) + 1
        for variant in dict.fromkeys(["raw", best_variant(result)]):
            line, colour = summary.sel(variant=variant), TRAINED[variant]
            panel.fill_between(numbers, line["low"], line["high"], color=colour, alpha=0.2, lw=0)
            panel.plot(numbers, line["mean"], "o-", color=colour, ms=3, label=variant)
        draw_ceiling(panel, *ceiling)
        panel.set(title=name, xlabel="layer")
        panel.locator_params(axis="x", integer=True)
    for spare in grid.flat[len(results) :]:
        spare.remove()
    for panel in grid[:, 0]:
        panel.set_ylabel(label)
    legend_below(figure, 3)


def _draw_bars(figure: FigureBase, table: pd.DataFrame, pairs: pd.DataFrame, label: str) -> Axes:
    """Bars with intervals. Above them, a line joins each model to those that it beats."""
    table = table.sort_values("score", ascending=False)
    place = {name: at for at, name in enumerate(table.index)}
    beats: dict[int, list[int]] = {}
    for pair in pairs[pairs["p"] < ALPHA].to_dict("records"):
        ends = place[pair["first"]], place[pair["second"]]
        winner, loser = ends if pair["difference"] > 0 else ends[::-1]
        beats.setdefault(winner, []).append(loser)
    marks, panel = figure.subplots(2, sharex=True, height_ratios=[0.2 + len(beats), 20])
    for row, winner in enumerate(sorted(beats)):
        span = (winner, *beats[winner])
        marks.hlines(-row, min(span), max(span), color=BLACK, linewidth=0.8)
        marks.plot(winner, -row, "o", color=BLACK)
        marks.plot(beats[winner], [-row] * len(beats[winner]), "v", color=BLACK, mfc="white")
    found = "● is above each ▽ on its line" if beats else "No two bars differ significantly"
    marks.set_title(f"{found} (corrected p < {ALPHA})" if len(table) > 1 else "", fontsize=9)
    marks.set_ylim(0.4 - max(len(beats), 1), 0.6)
    marks.axis("off")
    x = np.arange(len(table))
    panel.bar(x, table["score"], 0.6, color=table["colour"])
    panel.vlines(x, table["low"], table["high"], color=ORANGE, linewidth=1.5)
    panel.axhline(0, color=BLACK, linewidth=0.4)
    slant = {"rotation": 25, "ha": "right"} if len(table) > 4 else {}
    panel.set_xticks(x, table.index, **slant)
    margin = max(0.6, 2 - len(table) / 2)
    panel.set(ylabel=label, xlim=(-margin, len(table) - 1 + margin))
    return panel
