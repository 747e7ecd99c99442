"""Labelled representational dissimilarity matrices (RDMs), checked once, when they are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils import limits
from rsa_utils.errors import InputError
from rsa_utils.labels import Rows, Unordered, align, repeated, some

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
    reading : for RDMs from a file, what its axes and labels were taken for.
    """

    matrices: np.ndarray
    names: Sequence[str] = ()
    stimuli: Sequence[str] | None = None
    reading: str = ""

    def __post_init__(self) -> None:
        _settle(self, "matrices", "names", "subject", limits.MAX_SUBJECTS)

    @property
    def rows(self) -> Rows:
        """The stimuli's labels or, if they have none, their number."""
        return self.stimuli or self.matrices.shape[1]

    def aligned_to(self, rows: Rows, names: tuple[str, str] = ("these RDMs", "the others")) -> Self:
        """Put the stimuli in the order of another's `rows`. See `align`."""
        order = align(self.rows, rows, names).order
        matrices = self.matrices[:, order][:, :, order]
        return replace(self, matrices=matrices, stimuli=None if isinstance(rows, int) else rows)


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
    stimuli, reading : as in `RDMs`.
    """

    name: str
    layers: Sequence[str]
    rdms: np.ndarray
    coordinates: np.ndarray | None = None
    stimuli: Sequence[str] | None = None
    reading: str = ""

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

    @property
    def rows(self) -> Rows:
        """The stimuli's labels or, if they have none, their number."""
        return self.stimuli or self.rdms.shape[1]

    def aligned_to(self, rows: Rows, names: tuple[str, str] = ("the model", "the brain")) -> Self:
        """Put the stimuli in the order of another's `rows`. See `align`."""
        ordered = self.take(align(self.rows, rows, names).order)
        return ordered if isinstance(rows, int) else replace(ordered, stimuli=rows)

    def take(self, order: Sequence[int]) -> Self:
        """The stimuli at these positions, without their labels."""
        at = list(order)
        coordinates = None if self.coordinates is None else self.coordinates[:, at]
        return replace(self, rdms=self.rdms[:, at][:, :, at], coordinates=coordinates, stimuli=None)

    def layer(self, at: int) -> Self:
        """One layer as a model of its own, under the layer's name if it was given one."""
        name, part = self.layers[at], slice(at, at + 1)
        return replace(
            self,
            name=f"{self.name} {at + 1}" if name == f"layer {at + 1}" else name,
            layers=self.layers[part],
            rdms=self.rdms[part],
            coordinates=None if self.coordinates is None else self.coordinates[part],
        )

    def separate(self) -> list[Self]:
        """Each layer as a model of its own, for a stack of hypotheses that compete."""
        return [self.layer(at) for at in range(len(self.layers))]


def align_parts[Part: (RDMs, LayeredModel)](parts: Mapping[str, Part]) -> list[Part]:
    """Put the named parts of one whole, such as a folder's files, in the order of the first."""
    (first_name, first), *_ = parts.items()
    for name, part in parts.items():
        if (part.stimuli is None) != (first.stimuli is None):
            raise InputError(
                f"Of {first_name} and {name}, only one has stimulus labels. Label all, or none."
            )
    aligned = [part.aligned_to(first.rows, (name, first_name)) for name, part in parts.items()]
    if any(part.stimuli != first.stimuli for part in parts.values()):
        aligned[0] = replace(first, stimuli=Unordered(first.stimuli or ()))
    return aligned


def join_layers(name: str, parts: Sequence[LayeredModel]) -> LayeredModel:
    """One model with the layers of all the parts."""
    reading = "\n".join(f"{part.name}: {part.reading}" for part in parts)
    if len(parts) == 1:
        return replace(parts[0], name=name, reading=reading)
    _labels([part.name for part in parts], len(parts), "layer")
    parts = align_parts({part.name: part for part in parts})
    blocks = [part.coordinates for part in parts if part.coordinates is not None]
    if 0 < len(blocks) < len(parts):
        raise InputError("Some layers hold features and others RDMs. Use one kind.")
    widest = max((block.shape[2] for block in blocks), default=0)
    padded = [np.pad(block, ((0, 0), (0, 0), (0, widest - block.shape[2]))) for block in blocks]
    layers = [
        part.name if len(part.layers) == 1 else f"{part.name}.{layer}"
        for part in parts
        for layer in part.layers
    ]
    rdms = np.concatenate([part.rdms for part in parts])
    coordinates = np.concatenate(padded) if padded else None
    return LayeredModel(name, layers, rdms, coordinates, parts[0].stimuli, reading)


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
    texts = labels if isinstance(labels, Unordered) else tuple(str(label) for label in labels)
    if len(texts) != count:
        raise InputError(f"There are {len(texts)} {kind} labels, but the RDMs call for {count}.")
    if twice := repeated(texts):
        raise InputError(f"Each {kind} needs a label of its own. Repeated: {some(twice)}.")
    return texts


def _tidy(matrix: np.ndarray, where: str, stimuli: Sequence[str] | None) -> None:
    """Refuse what is not a dissimilarity matrix, and remove rounding asymmetry in place."""
    diagonal = np.nan_to_num(np.diagonal(matrix), posinf=np.inf, neginf=-np.inf)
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
