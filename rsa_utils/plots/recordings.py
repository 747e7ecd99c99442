"""Figures of recorded sites: what they saw, how reliably they fired, and how a model follows."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsa_utils.plots.style import BLACK, BLUE, CEILING, GREY, PAGE_WIDTH, new_figure, panel_grid


def split_halves(responses: Mapping[str, np.ndarray]) -> Figure:
    """For each named site's responses (image, trial), the mean of odd against even trials."""
    figure, axes = panel_grid(len(responses), width=min(PAGE_WIDTH, 3.2 * len(responses)))
    for panel, (name, trials) in zip(axes, responses.items(), strict=True):
        odd, even = (pd.DataFrame(trials[:, start::2]).mean(axis=1) for start in (0, 1))
        panel.plot(odd, even, ".", color=BLUE, alpha=0.4, markeredgewidth=0)
        panel.axline((odd.mean(), odd.mean()), slope=1, color=GREY, linewidth=0.8)
        panel.set(title=name, xlabel="Mean of odd trials", ylabel="Mean of even trials")
    return figure


def reliability_histograms(reliabilities: Mapping[str, np.ndarray]) -> Figure:
    """Each population's reliabilities (site,), with their median."""
    figure, axes = panel_grid(len(reliabilities), width=min(PAGE_WIDTH, 3.6 * len(reliabilities)))
    for panel, (name, values) in zip(axes, reliabilities.items(), strict=True):
        panel.hist(values, np.linspace(min(0, np.nanmin(values)), 1, 26), color=BLUE)
        panel.axvline(np.nanmedian(values), color=BLACK, linestyle=":")
        panel.set(title=name, xlabel="Split-half reliability", ylabel="Sites")
        panel.locator_params(axis="y", integer=True)
    return figure


def site_traces(
    recorded: Mapping[str, np.ndarray],
    predicted: Mapping[str, np.ndarray],
    colours: Sequence[str],
    classes: np.ndarray | None = None,
) -> Figure:
    """Recorded responses in black under each model's predictions: a row a model, a column a site.

    Parameters
    ----------
    recorded : for each site, (image,)
    predicted : for each model, (site, image)
    classes : (image,), sorted, to label the axis with
    """
    shape = len(predicted), len(recorded)
    figure, axes = new_figure(*shape, height=1.0 + 0.95 * shape[0], sharex=True, sharey="col")
    grid = axes.reshape(shape)
    for row, (model, traces), colour in zip(grid, predicted.items(), colours, strict=True):
        for panel, actual, trace in zip(row, recorded.values(), traces, strict=True):
            panel.plot(actual, color=BLACK, linewidth=0.6)
            panel.plot(trace, color=colour, linewidth=1.1)
        row[0].set_title(model, loc="left", fontsize=9)
    for panel, site in zip(grid[0], recorded, strict=True):
        panel.set_title(site, loc="right", fontsize=8)
    if classes is not None and len(set(classes)) <= 16:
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
