"""Labelled representational dissimilarity matrices (RDMs), checked once, when they are made."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils import limits
from rsa_utils.errors import InputError

# Asymmetry and diagonal values up to this fraction of the largest entry count as rounding.
ROUNDING = 1e-3


@dataclass(frozen=True, eq=False)
class RDMs:
    """A stack of RDMs over the same stimuli, usually one per subject.

    Attributes
    ----------
    matrices : array (rdm, stimulus, stimulus)
        Symmetric, with a zero diagonal.
    names : one name per RDM. Left empty, they are numbered.
    stimuli : one label per stimulus, or None if only their order is known.
    """

    matrices: np.ndarray
    names: Sequence[str] = ()
    stimuli: Sequence[str] | None = None

    def __post_init__(self) -> None:
        _settle(self, "matrices", "names", "subject", limits.MAX_SUBJECTS)

    def aligned_to(self, stimuli: Sequence[str] | None) -> Self:
        """Put the stimuli in the given order. Without labels on both sides, nothing moves."""
        if stimuli is None or self.stimuli is None:
            return self
        order = order_by_label(self.stimuli, stimuli)
        return replace(self, matrices=self.matrices[:, order][:, :, order], stimuli=stimuli)


@dataclass(frozen=True, eq=False)
class LayeredModel:
    """A model's representation of the stimuli, layer by layer.

    Attributes
    ----------
    rdms : array (layer, stimulus, stimulus)
        The distances in each layer's full feature space.
    coordinates : array (layer, stimulus, component) or None
        Each stimulus's position on the layer's components. Component k has the RDM
        `abs(x[i, k] - x[j, k])`. Without coordinates, only whole layers can be reweighted.
    """

    name: str
    layers: Sequence[str]
    rdms: np.ndarray
    coordinates: np.ndarray | None = None
    stimuli: Sequence[str] | None = None

    def __post_init__(self) -> None:
        _settle(self, "rdms", "layers", "layer", limits.MAX_LAYERS)
        if self.coordinates is None:
            return
        coordinates = np.asarray(self.coordinates, dtype=np.float64)
        if coordinates.ndim != 3 or coordinates.shape[:2] != self.rdms.shape[:2]:
            raise InputError(
                f"The coordinates have shape {coordinates.shape}, but the RDMs call for "
                f"{self.rdms.shape[0]} layers x {self.rdms.shape[1]} stimuli x components."
            )
        if coordinates.shape[2] == 0:
            raise InputError("The coordinates have no components.")
        limits.check_limit(coordinates.shape[2], limits.MAX_COMPONENTS, "components")
        for layer, stimulus, component in np.argwhere(~np.isfinite(coordinates))[:1]:
            raise InputError(
                f"Layer {self.layers[layer]!r} has {coordinates[layer, stimulus, component]} as "
                f"component {component + 1} of stimulus {_label(self.stimuli, stimulus)}."
            )
        object.__setattr__(self, "coordinates", coordinates)

    def aligned_to(self, stimuli: Sequence[str] | None) -> Self:
        """Put the stimuli in the given order. Without labels on both sides, nothing moves."""
        if stimuli is None or self.stimuli is None:
            return self
        order = order_by_label(self.stimuli, stimuli)
        coordinates = None if self.coordinates is None else self.coordinates[:, order]
        rdms = self.rdms[:, order][:, :, order]
        return replace(self, rdms=rdms, coordinates=coordinates, stimuli=stimuli)


def order_by_label(labels: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Positions in `labels` of each `wanted` label. Both must hold the same labels.

    >>> order_by_label(["cat", "dog", "ant"], ["ant", "cat", "dog"])
    [2, 0, 1]
    """
    position = {label: index for index, label in enumerate(labels)}
    missing, extra = sorted(set(wanted) - set(labels)), sorted(set(labels) - set(wanted))
    if missing or extra:
        raise InputError(
            f"The stimulus labels differ. Missing: {_some(missing)}. Unexpected: {_some(extra)}."
        )
    return [position[label] for label in wanted]


def _settle(owner: RDMs | LayeredModel, stack: str, names: str, kind: str, most: int) -> None:
    """Check the fields that both types have, and store them in their standard form."""
    matrices = _square_stack(getattr(owner, stack), kind, most)
    count, size, _ = matrices.shape
    given = getattr(owner, names)
    labels = _labels(
        given if len(given) else [f"{kind} {i + 1}" for i in range(count)], count, kind
    )
    stimuli = None if owner.stimuli is None else _labels(owner.stimuli, size, "stimulus")
    for matrix, label in zip(matrices, labels, strict=True):
        where = label if label.startswith(kind) else f"{kind} {label!r}"
        _tidy(matrix, f"The RDM of {where}", stimuli)
    for field, value in ((stack, matrices), (names, labels), ("stimuli", stimuli)):
        object.__setattr__(owner, field, value)


def _square_stack(values: ArrayLike, kind: str, most: int) -> np.ndarray:
    shape = np.shape(values)
    if len(shape) != 3 or shape[1] != shape[2] or 0 in shape:
        raise InputError(f"RDMs must have the shape {kind}s x stimuli x stimuli, not {shape}.")
    limits.check_limit(shape[0], most, f"{kind}s")
    limits.check_limit(shape[1], limits.MAX_STIMULI, "stimuli")
    limits.check_limit(shape[0] * shape[1] ** 2, limits.MAX_RDM_CELLS, "RDM cells")
    return np.array(values, dtype=np.float64, order="C")


def _labels(labels: Sequence[str], count: int, kind: str) -> tuple[str, ...]:
    texts = tuple(str(label) for label in labels)
    if len(texts) != count:
        raise InputError(f"There are {len(texts)} {kind} labels, but the RDMs call for {count}.")
    if repeated := [text for text, times in Counter(texts).items() if times > 1]:
        raise InputError(f"Each {kind} needs a label of its own. Repeated: {_some(repeated)}.")
    return texts


def _tidy(matrix: np.ndarray, where: str, stimuli: Sequence[str] | None) -> None:
    """Refuse what is not a dissimilarity matrix, and remove rounding asymmetry in place."""
    diagonal = np.nan_to_num(np.diagonal(matrix))
    np.fill_diagonal(matrix, 0)
    for row, column in np.argwhere(~np.isfinite(matrix))[:1]:
        raise InputError(
            f"{where} has {matrix[row, column]} for stimuli {_label(stimuli, row)} and "
            f"{_label(stimuli, column)}. Every pair needs a finite dissimilarity."
        )
    tolerance = ROUNDING * np.abs(matrix).max()
    if np.allclose(diagonal, 1, atol=ROUNDING):
        raise InputError(
            f"{where} has ones on its diagonal, so it holds similarities. "
            "Convert them to dissimilarities, for correlations with 1 - r."
        )
    for row, column in np.argwhere(np.abs(matrix - matrix.T) > tolerance)[:1]:
        raise InputError(
            f"{where} is not symmetric: stimuli {_label(stimuli, row)} and "
            f"{_label(stimuli, column)} have {matrix[row, column]:g} one way and "
            f"{matrix[column, row]:g} the other."
        )
    for (row,) in np.argwhere(np.abs(diagonal) > tolerance)[:1]:
        raise InputError(
            f"{where} has {diagonal[row]:g} on its diagonal, at stimulus {_label(stimuli, row)}. "
            "A dissimilarity matrix has zeros there; are these similarities?"
        )
    matrix[:] = (matrix + matrix.T) / 2


def _label(stimuli: Sequence[str] | None, index: int) -> str:
    return str(index + 1) if stimuli is None else repr(stimuli[index])


def _some(labels: Sequence[str], shown: int = 5) -> str:
    more = f" and {len(labels) - shown} more" if len(labels) > shown else ""
    return (", ".join(map(repr, labels[:shown])) or "none") + more
