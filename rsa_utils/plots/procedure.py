"""Diagrams of the reweighting procedure, drawn from an actual resample and fit."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rsa_utils.plots.rdms import draw_rdm
from rsa_utils.plots.style import BLUE, CEILING, ORANGE, new_figure
from rsa_utils.rdms import LayeredModel
from rsa_utils.rsa.resampling import Draw, Resample

_ROLES = {"training": BLUE, "test": ORANGE, "unused": CEILING, "same stimulus": "black"}


def plot_fold(resample: Resample, fold: int = 0) -> Figure:
    """What each drawn subject, and each pair of drawn stimuli, is used for in one fold."""
    figure, (left, right) = new_figure(1, 2, height=4.2, width_ratios=[1, 2.2])
    colours = {"cmap": ListedColormap(list(_ROLES.values())), "clim": (0, len(_ROLES) - 1)}
    subjects, held = _copies(resample.subjects, fold)
    left.pcolormesh(held[:, None] * 1, edgecolors="white", **colours)
    left.set_yticks(np.arange(len(held)) + 0.5, subjects + 1)
    left.set(xticks=[], ylabel="subject", title="Subjects, as drawn", aspect="equal")
    stimuli, held = _copies(resample.stimuli, fold)
    roles = np.where(held[:, None] == held, held[:, None], 2)
    roles[stimuli[:, None] == stimuli] = 3
    right.pcolormesh(roles, edgecolors="white", linewidth=0.3, **colours)
    ticks = np.arange(len(held)) + 0.5
    right.set_xticks(ticks, stimuli + 1, fontsize=6)
    right.set_yticks(ticks, stimuli + 1, fontsize=6)
    right.set(xlabel="stimulus", title="Pairs of stimuli, as drawn", aspect="equal")
    for panel in (left, right):
        panel.set_frame_on(False)
        panel.tick_params(length=0)
        panel.invert_yaxis()
    handles = [Patch(color=colour, label=role) for role, colour in _ROLES.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=4)
    return figure


def plot_two_levels(
    model: LayeredModel, within: np.ndarray, across: np.ndarray, target: np.ndarray
) -> Figure:
    """Figure 2: component RDMs are weighted into layers, and layers into one prediction.

    `within` is (layer, component), `across` (layer,), and `target` the brain RDM.
    """
    assert model.coordinates is not None
    parts = np.abs(model.coordinates[:, :, None] - model.coordinates[:, None])
    fitted = np.einsum("lijk,lk->lij", parts, within)
    layers, components = within.shape
    figure, (canvas,) = new_figure(height=0.35 + 0.92 * layers)
    canvas.set(xlim=(-0.5, 1.4 * components + 6.1), ylim=(1.45 * layers, -0.45), aspect="equal")
    canvas.axis("off")
    summed, middle = 1.4 * components + 0.7, 1.45 * (layers - 1) / 2
    for layer, name in enumerate(model.layers):
        top = 1.45 * layer
        canvas.text(-0.15, top + 0.5, name, rotation=90, ha="right", va="center")
        for k in range(components):
            _tile(canvas, parts[layer, ..., k], 1.4 * k, top, f"× {within[layer, k]:.2f}")
            if k:
                canvas.text(1.4 * k - 0.2, top + 0.5, "+", ha="center", va="center")
        _arrow(canvas, (summed - 1, top + 0.5), (summed - 0.1, top + 0.5))
        _tile(canvas, fitted[layer], summed, top, f"× {across[layer]:.2f}")
        _arrow(canvas, (summed + 1.1, top + 0.5), (summed + 2.1, middle + 0.5))
    _tile(canvas, np.tensordot(across, fitted, 1), summed + 2.2, middle, "prediction")
    _arrow(canvas, (summed + 3.3, middle + 0.5), (summed + 4.1, middle + 0.5), "<->")
    _tile(canvas, target, summed + 4.2, middle, "brain")
    headings = {
        0.7 * components - 0.2: "first level: components",
        summed + 0.5: "second level: layers",
        summed + 3.7: "Spearman, held out",
    }
    for x, heading in headings.items():
        canvas.text(x, -0.2, heading, ha="center", weight="bold")
    return figure


def _copies(draw: Draw, fold: int) -> tuple[np.ndarray, np.ndarray]:
    """Every drawn item, training ones first, and whether each is held out."""
    items, held = (np.repeat(row, draw.copies) for row in (draw.distinct, draw.held_out[fold]))
    order = np.argsort(held, kind="stable")
    return items[order], held[order]


def _tile(canvas: Axes, rdm: np.ndarray, left: float, top: float, label: str) -> None:
    draw_rdm(canvas.inset_axes((left, top, 1, 1), transform=canvas.transData), rdm)
    canvas.text(left + 0.5, top + 1.06, label, ha="center", va="top", fontsize=8)


def _arrow(
    canvas: Axes, start: tuple[float, float], end: tuple[float, float], style: str = "->"
) -> None:
    canvas.annotate("", end, start, arrowprops={"arrowstyle": style, "linewidth": 0.9})
