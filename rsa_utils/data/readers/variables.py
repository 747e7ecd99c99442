"""What every format is reduced to: arrays of known shape, with the lists that may label them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rsa_utils.data.names import role, role_of_label
from rsa_utils.errors import InputError
from rsa_utils.labels import Labels, Rows, are_row_numbers, as_labels, repeated, shares, some
from rsa_utils.limits import MAX_RDM_CELLS, check_limit


@dataclass(frozen=True)
class LabelList:
    """Labels that came with an array. Tables and netCDF files also say which ``axis`` has them."""

    name: str
    size: int
    load: Callable[[], Any]
    axis: int | None = None
    role: str = ""

    @classmethod
    def of(cls, name: str, values: Any, axis: int | None) -> LabelList:
        """Wrap labels that are already in memory."""
        return cls(name, len(values), lambda: values, axis, role(name))

    @cached_property
    def values(self) -> Labels:
        """The labels as text."""
        return values if isinstance(values := self.load(), tuple) else as_labels(values)

    def rank(self, known: Rows) -> tuple[bool, ...]:
        """Order lists: one that names the ``known`` stimuli first, and row numbers last."""
        values, named = self.values, (self.role != "stimuli", self.role != "any")
        return not shares(values, known), are_row_numbers(values), *named, values[0].isdecimal()

    def identifies(self) -> bool:
        """Tell names of stimuli from measurements, and from categories, which repeat."""
        if self.role == "stimuli" or not self.name:
            return True
        raw = np.asarray(self.load())
        return (raw.dtype.kind != "f" or is_whole(raw)) and len({*self.values}) > 0.9 * self.size


@dataclass(frozen=True)
class Variable:
    """One array in a file. Its ``lists`` come nearest first. ``note`` says what was left out."""

    shape: tuple[int, ...]
    load: Callable[[], Any]
    numeric: bool = True
    lists: tuple[LabelList, ...] = ()
    dims: tuple[str, ...] = ()
    note: str = ""

    @classmethod
    def of(cls, values: np.ndarray, *lists: LabelList, note: str = "") -> Variable:
        """Wrap an array that is already in memory."""
        return cls(values.shape, lambda: values, is_numeric(values.dtype), lists, note=note)

    def numbers(self) -> np.ndarray:
        """Load the array as float64."""
        check_limit(math.prod(self.shape), MAX_RDM_CELLS, "values in one array")
        if np.iscomplexobj(values := self.load()):
            raise InputError("holds complex numbers. Save their real part or their size.")
        return np.require(values, float, ["W", "E"]).reshape(self.shape)

    def meaning(self, axis: int, known: Rows = 0) -> str:
        """Tell an axis's `role` from its name or its labels, which may be the ``known`` stimuli."""
        lists = [found for found in self.lists if found.axis == axis]
        if any(shares(f.values, known) and not are_row_numbers(f.values) for f in lists):
            return "stimuli"
        roles = [*map(role, self.dims[axis : axis + 1]), *(found.role for found in lists)]
        roles += [role_of_label(found.values[0]) for found in lists]
        return next((kind for kind in roles if kind not in ("", "any")), "")

    def stimulus_axis(self, known: Rows) -> int | None:
        """Find the axis that names or labels mark as the stimuli. Its length never does."""
        for clue in (0, known):
            meanings = [self.meaning(axis, clue) for axis in range(len(self.shape))]
            others = [not meaning and "units" in meanings for meaning in meanings]
            for marked in ([meaning == "stimuli" for meaning in meanings], others):
                if sum(marked) == 1:
                    return marked.index(True)
        return None

    def stimuli(self, size: int, axis: int, rival: int, known: Rows) -> tuple[Labels | None, str]:
        """Find the labels of ``axis``, and say how. Another axis has ``rival`` entries."""
        lists = [f for f in self.lists if f.axis is None and f.role in ("stimuli", "any", "")]
        lists += [found for found in self.lists if found.axis == axis]
        fitting = [found for found in lists if found.size == size and found.identifies()]
        for found in () if fitting else lists:
            near = found.role and abs(found.size - size) <= 2 and found.size != rival
            if found.size not in (1, size) and (near or found.role == "stimuli"):
                raise InputError(f"{found.name} has {found.size} labels for {size} stimuli.")
        if not fitting:
            return None, f"no labels{self.note}"
        best, *others = sorted(fitting, key=lambda found: found.rank(known))
        contested = size == rival and not shares(best.values, known)
        contested &= not any(f.size == size and f.role in ("rdms", "units") for f in self.lists)
        contested |= any(f.role == best.role and {*f.values} == {*best.values} for f in others)
        if contested and best.axis is None and best.role != "stimuli":
            raise InputError(
                f"{best.name} could label the {size} stimuli, or something else. Call the lists "
                "`stimuli`, `subjects`, `layers` or `units`."
            )
        return best.values, f"labels {some(best.values)} from {best.name or 'the table'}{self.note}"

    def names(self, kind: str, size: int, axis: int | None) -> Labels | None:
        """Find the names of ``size`` things of a `role`, such as subjects, along ``axis``."""
        loose = [f for f in self.lists if f.role == kind or f.name.endswith(("name", "names"))]
        lists = [f for f in loose if f.axis is None and f.role in (kind, "any")]
        lists += [found for found in self.lists if axis is not None and found.axis == axis]
        lists.sort(key=lambda found: (found.role != kind, bool(repeated(found.values))))
        return next((found.values for found in lists if found.size == size), None)

    def describe(self, axes: Sequence[str]) -> str:
        """Say what each axis was taken for."""
        return " x ".join(f"{size} {axis}" for size, axis in zip(self.shape, axes, strict=True))


def is_numeric(dtype: np.dtype) -> bool:
    """Tell whether a type holds real numbers."""
    return dtype.kind in "biuf"


def is_whole(numbers: np.ndarray, axis: int | None = None) -> Any:
    """Tell whether all the numbers, or all along an axis, are whole."""
    return (np.isfinite(numbers) & (numbers == np.round(numbers))).all(axis)
