"""Scores of whole networks."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rsa_utils.plots.layer_scores import score_label
from rsa_utils.plots.style import (
    BLUE,
    GREY,
    MARKERS,
    ORANGE,
    SKY,
    TRAINED,
    UNTRAINED,
    draw_ceiling,
    legend_below,
    new_figure,
)
from rsa_utils.rsa.scores import ScoreSet
from rsa_utils.stats.bootstrap import ALPHA, p_greater
from rsa_utils.stats.whole_networks import Relation

COLOURS = {"untrained": UNTRAINED, "trained": TRAINED}
VARIANT_LABELS = {
    "mean": "mean of layers",
    "raw": "raw",
    "pca": "reduced",
    "fitted": "fitted",
}


def plot_whole_networks(scores: ScoreSet) -> Figure:
    """Figure 6: bars by training and fitting for each model, and their mean over models."""
    whole = scores.whole.sel(variant=["raw", "fitted"])
    whole = whole.dropna("training", how="all").dropna("variant", how="all")
    count, complete = whole.sizes["model"], whole.dropna("model")
    with_mean = complete.sizes["model"] > 1
    ratios = [max(count, 2), 1.1][: 1 + with_mean]
    figure, axes = new_figure(1, len(ratios), height=3.8, sharey=True, width_ratios=ratios)
    bounds = scores.ceiling.mean("bootstrap").values
    conditions = list(product(whole.training.values, whole.variant.values))
    width = 0.8 / len(conditions)
    for slot, (training, variant) in enumerate(conditions):
        shift = (slot + 0.5) * width - 0.4
        style = {"width": width, "color": COLOURS[training][variant], "error_kw": {"lw": 0.8}}
        values, x = whole.sel(training=training, variant=variant), np.arange(count) + shift
        mean, sd = values.mean("bootstrap"), values.to_pandas().std(ddof=0)
        axes[0].bar(x, mean, yerr=sd, label=f"{training}, {variant}", **style)
        for position in x[(p_greater(scores.lower, values) >= ALPHA).values]:
            axes[0].text(position, bounds.mean(), "ns", ha="center", va="center", fontsize=7)
        if with_mean:
            means = complete.sel(training=training, variant=variant).mean("bootstrap").to_series()
            axes[1].bar(shift, means.mean(), yerr=means.sem(), **style)
    for panel in axes:
        draw_ceiling(panel, *bounds)
    slant = {"rotation": 20, "ha": "right"} if count > 4 else {}
    axes[0].set_xticks(range(count), whole.model.values, **slant)
    axes[0].set(ylabel=score_label(scores.first), xlim=(-0.6, count - 0.4))
    if with_mean:
        axes[1].set(xticks=[0], xticklabels=["mean"], xlim=(-0.6, 0.6))
    legend_below(figure, 5)
    return figure


def plot_variants(result: xr.Dataset) -> Figure:
    """One model's whole-network variants, as bootstrap distributions under the ceiling."""
    whole = result.score.isel(layer=-1)
    figure, (panel,) = new_figure(width=5.2)
    bodies = panel.violinplot(whole.values, showextrema=False)["bodies"]
    for body, variant in zip(bodies, whole.variant.values, strict=True):
        body.set(color=TRAINED.get(variant, GREY), alpha=0.85)
    positions = np.arange(whole.sizes["variant"]) + 1
    panel.plot(positions, whole.mean("bootstrap"), "o", color="white", markeredgecolor="black")
    panel.set_xticks(positions, [VARIANT_LABELS[variant] for variant in whole.variant.values])
    draw_ceiling(panel, *result.ceiling.mean("bootstrap").values)
    panel.axhline(0, color="black", linewidth=0.4)
    panel.set_ylabel(score_label(result))
    return figure


def plot_reduction(score_sets: Mapping[str, ScoreSet]) -> Figure:
    """Figure 7a, a panel per title: each model from raw through reduced to fitted."""
    width = min(7.6, 1.5 + 3.6 * len(score_sets))
    figure, axes = new_figure(1, len(score_sets), height=3.9, width=width, sharey=True)
    for panel, (title, scores) in zip(axes, score_sets.items(), strict=True):
        means = scores.whole.sel(model=list(scores.reweightable)).mean("bootstrap")
        labels = [VARIANT_LABELS[variant] for variant in means.variant.values]
        for (training, colour), (index, name) in product(
            (("untrained", GREY), ("trained", BLUE)), enumerate(sorted(means.model.values))
        ):
            style = {"color": colour, "marker": _marker(index), "linewidth": 0.9}
            panel.plot(labels, means.sel(model=name, training=training), **style)
        draw_ceiling(panel, *scores.ceiling.mean("bootstrap").values)
        panel.set(title=title, xlim=(-0.3, 2.3))
    axes[0].set_ylabel(score_label(scores.first))
    colours = {"trained": BLUE} | ({"untrained": GREY} if scores.twins else {})
    _legend(figure, colours, sorted(means.model.values))
    return figure


def plot_relations(panels: Mapping[str, Mapping[str, Relation]]) -> Figure:
    """Figures 7b and 8. For each x-axis label, a relation for the variants "raw" and "fitted"."""
    width = min(7.6, 2.0 + 3.2 * len(panels))
    figure, axes = new_figure(1, len(panels), height=3.9, width=width, sharey=True)
    relations = [relation for panel in panels.values() for relation in panel.values()]
    names = sorted({name for relation in relations for name in relation.points.index})
    for panel, (label, by_variant) in zip(axes, panels.items(), strict=True):
        for variant, relation in by_variant.items():
            _draw_relation(panel, relation, TRAINED[variant], names)
        found = [f"{variant}: {r}" for variant, r in by_variant.items() if r.correlation]
        panel.set_title("\n".join(found), fontsize=8.5)
        panel.set_xlabel(label)
        panel.locator_params(axis="x", nbins=4)
    axes[0].set_ylabel("score when trained")
    _legend(figure, {variant: TRAINED[variant] for variant in by_variant}, names)
    return figure


def plot_equivalence(pairs: Mapping[str, pd.DataFrame], margin: float) -> Figure:
    """Each pair's difference and interval, by variant, against the margin of equivalence."""
    rows = max(len(table) for table in pairs.values())
    figure, axes = new_figure(1, len(pairs), 1.2 + 0.22 * rows, sharex=True, sharey=True)
    for panel, (variant, table) in zip(axes, pairs.items(), strict=True):
        labels = list(table["first"] + " − " + table["second"])
        colours = np.where(table.equivalent, BLUE, ORANGE)
        panel.hlines(labels, table.low, table.high, colors=colours)
        panel.scatter(table.difference, labels, s=14, c=colours, zorder=3)
        panel.axvspan(-margin, margin, color=SKY, alpha=0.15, linewidth=0)
        panel.axvline(0, color="black", linewidth=0.4)
        panel.set(title=variant, xlabel="difference in score", ylim=(rows - 0.4, -0.6))
        panel.tick_params(axis="y", labelsize=7.5)
    _legend(figure, {"equivalent": BLUE, "not shown to be equivalent": ORANGE}, [])
    return figure


def _marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def _draw_relation(panel: Axes, relation: Relation, colour: str, names: list[str]) -> None:
    for name, point in relation.points.iterrows():
        panel.plot(point.x, point.y, _marker(names.index(name)), color=colour, markersize=6)


def _legend(figure: Figure, colours: Mapping[str, str], models: list[str]) -> None:
    handles = [Line2D([], [], color=colour, linewidth=3) for colour in colours.values()]
    handles += [Line2D([], [], color="black", ls="", marker=_marker(i)) for i in range(len(models))]
    figure.legend(handles, [*colours, *models], loc="outside lower center", ncols=4, fontsize=8)
