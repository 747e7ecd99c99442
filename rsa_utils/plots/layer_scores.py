"""Scores layer by layer."""

from collections.abc import Mapping
from itertools import batched
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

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
from rsa_utils.rsa.comparison import TITLES
from rsa_utils.rsa.scores import ModelScores, measure_of
from rsa_utils.stats.bootstrap import ALPHA, p_greater

_MANY_LAYERS = 30


def score_label(result: xr.Dataset) -> str:
    """What the scores of a reweighting result are."""
    return f"{TITLES[measure_of(result)]} with brain"


def plot_layer_scores(models: Mapping[str, ModelScores], compare: str) -> Figure:
    """A panel per model, for the comparison "training" (Figure 3) or "fitting" (Figure 4).

    Lines are bootstrap means, and bands standard deviations. Marks show the one-tailed tests. A
    model with many layers gets a row of its own.
    """
    figure = Figure(figsize=(PAGE_WIDTH, layer_scores_height(models)), layout="constrained")
    draw_layer_scores(figure, models, compare)
    return figure


def layer_scores_height(models: Mapping[str, ModelScores]) -> float:
    """The inches that `draw_layer_scores` needs."""
    return max(3.7, 0.6 + 2.4 * len(_mosaic(models)))


def draw_layer_scores(figure: FigureBase, models: Mapping[str, ModelScores], compare: str) -> None:
    """`plot_layer_scores`, in a part of a figure."""
    mosaic = _mosaic(models)
    panels = figure.subplot_mosaic(mosaic, sharey=True, empty_sentinel="")
    for name, panel in panels.items():
        _draw_model(panel, models[name], compare)
        panel.set_title(name)
    bottom, top = panel.get_ylim()
    panel.set_ylim(min(bottom, 0) - 0.08 * (top - bottom), top)
    for name, *_ in mosaic:
        panels[name].set_ylabel(score_label(models[name].trained))
    legend_below(figure, 3)


def _mosaic(models: Mapping[str, ModelScores]) -> list[Any]:
    wide = [name for name, model in models.items() if len(model.depth) > _MANY_LAYERS]
    narrow = [name for name in models if name not in wide]
    columns = max(1, min(len(narrow), 2 if len(narrow) == 4 else 3))
    rows = [[*row, *[""] * (columns - len(row))] for row in batched(narrow, columns, strict=False)]
    return rows + [[name] * columns for name in wide]


def plot_scores_by_depth(models: Mapping[str, ModelScores]) -> Figure:
    """Every network's fitted layers on one pair of axes, by absolute and by relative depth."""
    figure, (absolute, relative) = new_figure(1, 2, height=3.6, sharey=True)
    lines = []
    for index, model in enumerate(models.values()):
        mean = model.layers("fitted").mean("bootstrap")
        style = {"color": PALETTE[index % len(PALETTE)], "marker": MARKERS[index % len(MARKERS)]}
        lines += absolute.plot(model.depth, mean, markersize=2.5, linewidth=1, **style)
        relative.plot(model.depth / model.depth[-1], mean, markersize=2.5, linewidth=1, **style)
    for panel in (absolute, relative):
        draw_ceiling(panel, *model.trained.ceiling.mean("bootstrap").values)
    absolute.set(xlabel="depth (processing steps)", ylabel=score_label(model.trained))
    relative.set(xlabel="depth as a share of the network's")
    figure.legend(lines, list(models), loc="outside lower center", ncols=4)
    return figure


def _draw_model(panel: Axes, model: ModelScores, compare: str) -> None:
    if compare == "training":
        curves = [
            ("untrained", model.layers("raw", "untrained"), UNTRAINED["pca"]),
            ("trained", model.layers("raw"), BLUE),
        ]
    else:
        variants = ["raw", "fitted"] if model.has_components else ["raw"]
        curves = [(variant, model.layers(variant), TRAINED[variant]) for variant in variants]
    depth, ceiling = model.depth, model.trained.ceiling
    size = 2.2 if len(depth) > _MANY_LAYERS else 3.5
    for label, scores, colour in curves:
        _draw_curve(panel, depth, scores, colour, label=label, markersize=size)
    lower, upper = ceiling.mean("bootstrap").values
    draw_ceiling(panel, lower, upper)
    last_label, last, colour = curves[-1]
    if len(curves) == 2:
        better = depth[(p_greater(last, curves[0][1]) < ALPHA).values]
        where = panel.get_xaxis_transform()
        label = f"{last_label} above {curves[0][0]} (p < 0.05)"
        marks = np.full(len(better), 0.035)
        panel.plot(better, marks, "*", color=colour, ms=size + 1.5, transform=where, label=label)
    reached = depth[(p_greater(ceiling.sel(bound="lower"), last) >= ALPHA).values]
    marks = np.full(len(reached), (lower + upper) / 2)
    label = "not significantly below the ceiling"
    panel.plot(reached, marks, "o", color="black", fillstyle="none", ms=size + 0.5, label=label)
    panel.axhline(0, color="black", linewidth=0.4, zorder=0)
    panel.set_xlabel("layer" if model.anatomy is None else "depth (processing steps)")
    panel.locator_params(axis="x", integer=True, min_n_ticks=1)


def _draw_curve(
    panel: Axes, depth: np.ndarray, scores: xr.DataArray, colour: str, **line: Any
) -> None:
    mean, sd = scores.mean("bootstrap").values, scores.std("bootstrap").values
    if len(depth) == 1:
        panel.errorbar(depth, mean, sd, color=colour)
    panel.fill_between(depth, mean - sd, mean + sd, color=colour, alpha=0.2, linewidth=0)
    panel.plot(depth, mean, "o-", color=colour, linewidth=1.2, **line)
