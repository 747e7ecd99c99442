"""Networks' layers, and what their components keep."""

from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from rsa_utils.plots.rdms import draw_rdm
from rsa_utils.plots.style import PALETTE, TRAINED, UNTRAINED, legend_below, new_figure, panel_grid

COLOURS = {"trained": TRAINED["pca"], "untrained": UNTRAINED["pca"]}


def plot_layer_sizes(networks: Sequence[xr.Dataset]) -> Figure:
    """The number of units in each layer against its depth, for results of `Network.describe`."""
    figure, (axes,) = new_figure(height=3.6)
    for index, network in enumerate(networks):
        axes.loglog(
            network["depth"],
            network["units"],
            marker="os^"[index % 3],
            color=PALETTE[index % (len(PALETTE) - 1)],  # the last is too pale for a thin line
            markersize=3,
            linewidth=0.8,
            label=network.attrs["network"],
        )
    axes.set(xlabel="depth (processing steps)", ylabel="units in the layer")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")
    figure.legend(loc="outside right center")
    return figure


def plot_layer_rdms(rows: Mapping[str, xr.DataArray]) -> Figure:
    """One row of RDMs (layer, stimulus, other) for each version of a network."""
    columns = next(iter(rows.values())).sizes["layer"]
    figure, axes = new_figure(len(rows), columns, height=0.3 + 1.75 * len(rows))
    for panels, (state, rdms) in zip(axes.reshape(-1, columns), rows.items(), strict=True):
        for panel, rdm in zip(panels, rdms, strict=True):
            image = draw_rdm(panel, rdm.values)
            panel.set_title(str(rdm["layer"].item()) + ("" if rdm.any() else " (constant)"))
        panels[0].set_ylabel(state)
    figure.colorbar(image, ax=list(axes), shrink=0.8, label="dissimilarity (percentile)")
    return figure


def plot_variance_kept(kept: Mapping[str, Mapping[str, xr.DataArray]]) -> Figure:
    """For each network, trained and untrained, the fraction of variance kept in each layer."""
    figure, axes = panel_grid(len(kept), row_height=1.9, sharey=True)
    for panel, (name, versions) in zip(axes, kept.items(), strict=True):
        for state, fractions in versions.items():
            layers = np.arange(len(fractions)) + 1
            panel.plot(layers, 100 * fractions, "o-", color=COLOURS[state], ms=2.5, label=state)
        panel.set(title=name, xlabel="key layer", ylim=(0, 103))
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    for panel in axes[::3]:
        panel.set_ylabel("variance kept (%)")
    legend_below(figure, 2)
    return figure
