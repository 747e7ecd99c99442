"""RDMs and their noise ceiling."""

from collections.abc import Mapping

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from rsa_utils.plots.style import BLUE, SKY, draw_ceiling, legend_below, new_figure, panel_grid


def draw_rdm(axes: Axes, rdm: np.ndarray, percentiles: bool = True) -> AxesImage:
    """One square RDM, by default as percentiles of its pairs, with a blank diagonal."""
    pairs = squareform(rdm, checks=False)
    shown = squareform(100 * rankdata(pairs) / len(pairs) if percentiles else pairs).astype(float)
    np.fill_diagonal(shown, np.nan)
    axes.set(xticks=[], yticks=[], frame_on=False)
    return axes.imshow(shown, interpolation="nearest", clim=(0, 100) if percentiles else None)


def plot_rdms(
    rdms: Mapping[str, np.ndarray],
    categories: Mapping[str, int] | None = None,
    percentiles: bool = True,
    columns: int = 3,
) -> Figure:
    """Square RDMs side by side under their titles.

    `categories` names consecutive blocks of stimuli and gives their sizes. Percentiles share a
    colour bar; without `percentiles` each RDM has its own.
    """
    columns = min(columns, len(rdms))
    figure, axes = panel_grid(len(rdms), columns, row_height=min(3.2, 6.2 / columns))
    for index, (panel, (title, rdm)) in enumerate(zip(axes, rdms.items(), strict=True)):
        image = draw_rdm(panel, rdm, percentiles)
        panel.set(title=title, xlabel="stimulus" if index + columns >= len(rdms) else "")
        if index % columns == 0 and categories:
            sizes = np.array(list(categories.values()))
            panel.set_yticks(sizes.cumsum() - sizes / 2 - 0.5, list(categories))
            panel.tick_params(length=0)
        elif index % columns == 0:
            panel.set_ylabel("stimulus")
        if not percentiles:
            figure.colorbar(image, ax=panel, shrink=0.6, label="dissimilarity")
    if percentiles:
        figure.colorbar(image, ax=list(axes), shrink=0.7, label="dissimilarity (percentile)")
    return figure


def plot_subject_ceilings(ceilings: Mapping[str, xr.DataArray]) -> Figure:
    """For each data set, its subjects' correlations with the group (subject, bound)."""
    figure, axes = new_figure(1, len(ceilings), sharey=True)
    for panel, (title, ceiling) in zip(axes, ceilings.items(), strict=True):
        lower, upper = ceiling.sortby(ceiling.sel(bound="lower")).transpose("bound", ...).values
        rank = np.arange(len(lower)) + 1
        draw_ceiling(panel, lower.mean(), upper.mean())
        panel.vlines(rank, lower, upper, color=SKY, linewidth=1)
        panel.plot(rank, upper, "^", color=SKY, label="with the mean of all")
        panel.plot(rank, lower, "o", color=BLUE, label="with the mean of the others")
        panel.set(title=title, xlabel="subject, sorted", xticks=[1, len(rank)])
    axes[0].set_ylabel("Spearman correlation")
    axes[0].set_ylim(bottom=min(0, axes[0].get_ylim()[0]))
    legend_below(figure, 3)
    return figure
