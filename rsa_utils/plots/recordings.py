"""Figures of recorded sites: what they saw, how reliably they fired, and how a model follows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from rsa_utils.plots.site_scores import KIND_COLOURS
from rsa_utils.plots.style import (
    BLACK,
    BLUE,
    CEILING,
    GREY,
    PAGE_WIDTH,
    SKY,
    new_figure,
    panel_grid,
)


def split_halves(halves: Mapping[str, pd.DataFrame]) -> Figure:
    """For each named site, each image's mean over ``odd`` trials against that over ``even``."""
    figure, axes = panel_grid(len(halves), width=min(PAGE_WIDTH, 3.2 * len(halves)))
    for panel, (name, means) in zip(axes, halves.items(), strict=True):
        panel.plot(means["odd"], means["even"], ".", color=BLUE, alpha=0.4, markeredgewidth=0)
        panel.axline((means["odd"].min(),) * 2, slope=1, color=GREY, linewidth=0.8)
        panel.set(title=name, xlabel="Mean of odd trials", ylabel="Mean of even trials")
    return figure


def reliability_histograms(reliabilities: Mapping[str, pd.Series]) -> Figure:
    """Each population's reliabilities (site,), with their median."""
    figure, axes = panel_grid(len(reliabilities), width=min(PAGE_WIDTH, 3.6 * len(reliabilities)))
    for panel, (name, values) in zip(axes, reliabilities.items(), strict=True):
        panel.hist(values, np.linspace(min(0, np.nanmin(values)), 1, 26), color=BLUE)
        panel.axvline(np.nanmedian(values), color=BLACK, linestyle=":")
        panel.set(title=name, xlabel="Split-half reliability", ylabel="Sites")
        panel.locator_params(axis="y", integer=True)
    return figure


def site_traces(traces: xr.Dataset) -> Figure:
    """Recorded responses in black under each model's predictions: a row a model, a column a site.

    `traces` has ``recorded`` (site, image), ``predicted`` (label, site, image) and each label's
    ``kind``. If it says what each image ``shows``, in sorted order, that labels the axis.
    """
    shape = traces.sizes["label"], traces.sizes["site"]
    figure, axes = new_figure(*shape, height=1.0 + 0.95 * shape[0], sharex=True, sharey="col")
    grid = axes.reshape(shape)
    colours = KIND_COLOURS | {"control": SKY}  # Grey would be lost against the black trace.
    for row, model in zip(grid, traces["predicted"], strict=True):
        for panel, actual, trace in zip(row, traces["recorded"].values, model.values, strict=True):
            panel.plot(actual, color=BLACK, linewidth=0.6)
            panel.plot(trace, color=colours[model["kind"].item()], linewidth=1.1)
        row[0].set_title(model["label"].item(), loc="left", fontsize=9)
    for panel, site in zip(grid[0], traces["site"].values, strict=True):
        panel.set_title(f"site {site}", loc="right", fontsize=8)
    if "shows" in traces.coords and len(set(classes := traces["shows"].values)) <= 16:
        positions = pd.Series(np.arange(len(classes))).groupby(classes, sort=False)
        for panel in axes:
            panel.set_xticks(positions.mean(), list(positions.mean().index), rotation=90)
            for edge in positions.min().iloc[1:]:
                panel.axvline(edge - 0.5, color=CEILING, zorder=0)
    figure.supxlabel("Held-out image", fontsize=9)
    figure.supylabel("Response", fontsize=9)
    return figure


def site_summary(sites: pd.DataFrame) -> Figure:
    """The sites' ``r`` and, with trials, their ``reliability`` and ``explained_variance``."""
    usable = sites.dropna(subset="explained_variance")
    figure, axes = panel_grid(3 if len(usable) else 1, width=PAGE_WIDTH if len(usable) else 3.6)
    histograms = [(axes[0], sites["r"], "Held-out correlation r")]
    if len(usable):
        grid = np.linspace(0, 1)
        axes[1].plot(grid, np.sqrt(grid), color=GREY, label="perfect model")
        axes[1].plot(sites["reliability"], sites["r"], "o", color=BLUE, alpha=0.6)
        axes[1].set(xlabel="Split-half reliability", ylabel="Held-out correlation r")
        axes[1].legend()
        histograms.append((axes[2], 100 * usable["explained_variance"], "Explained variance (%)"))
    for panel, values, label in histograms:
        panel.hist(values.round(6), 20, color=BLUE)
        panel.axvline(values.median(), color=BLACK, linestyle=":", label="median")
        panel.set(xlabel=label, ylabel="Sites")
        panel.locator_params(axis="y", integer=True)
    axes[0].legend()
    return figure
