"""What every format is reduced to: named arrays whose shapes are known before they are loaded."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from rsa_utils.errors import InputError
from rsa_utils.limits import MAX_RDM_CELLS, check_limit

Labels = tuple[str, ...]

STIMULUS_KEYS = ("stimuli", "stimulus", "labels", "conditions", "conds", "images", "image")
SUBJECT_KEYS = ("subjects", "subject", "subj", "participants", "participant")
NAME_KEYS = (*SUBJECT_KEYS, "layers", "layer", "names", "name")


@dataclass(frozen=True)
class Variable:
    """One array in a file, with the labels that came with it.

    ``stimuli`` labels the stimuli, and ``names`` the subjects or layers of a stack. ``axes`` has
    the labels of rows and columns where the file does not say which of those they are.
    """

    shape: tuple[int, ...]
    load: Callable[[], Any]
    numeric: bool = True
    stimuli: Labels | None = None
    names: Labels | None = None
    axes: tuple[Labels, ...] = ()

    @classmethod
    def of(cls, values: np.ndarray, **labels: Any) -> "Variable":
        """Wrap an array that is already in memory."""
        return cls(values.shape, lambda: values, is_numeric(values.dtype), **labels)

    def along(self, size: int) -> Labels | None:
        """Return the labels of the first labelled axis of this size."""
        return next((labels for labels in self.axes if len(labels) == size), None)

    def numbers(self) -> np.ndarray:
        """Load the array as float64."""
        check_limit(math.prod(self.shape), MAX_RDM_CELLS, "values in one array")
        values = self.load()
        if np.iscomplexobj(values):
            raise InputError("holds complex numbers. Save their real part or their size.")
        return np.asarray(values, dtype=float).reshape(self.shape)


def is_numeric(dtype: np.dtype) -> bool:
    """Tell whether a type holds real numbers."""
    return dtype.kind in "biuf"


def as_labels(values: Any) -> Labels:
    """Write labels as text, with whole numbers as they would be typed."""

    def text(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode()
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    return tuple(normalize("NFC", text(value).strip()) for value in np.ravel(values).tolist())


def choose(
    variables: Mapping[str, Variable], wanted: str | None, candidates: Iterable[str]
) -> dict[str, Variable]:
    """Return the variables that ``wanted`` names, or the only candidate if it names none."""
    if wanted is None:
        numeric = [name for name, variable in variables.items() if variable.numeric]
        names = list(candidates) or numeric
        if len(names) == 1:
            return {names[0]: variables[names[0]]}
        problem = "holds several arrays" if names else "holds no array of numbers"
    else:
        matches = [wanted] if wanted in variables else variables
        names = [
            n for n in matches if variables[n].numeric and (n == wanted or fnmatchcase(n, wanted))
        ]
        if names:
            return {name: variables[name] for name in names}
        problem = f"has no array of numbers called {wanted!r}"
    listing = ", ".join(f"{name} {variable.shape}" for name, variable in variables.items())
    raise InputError(f"{problem}. Its variables: {listing or 'none'}. Choose one as FILE:VARIABLE.")


@contextmanager
def naming(place: Path | str) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong while reading it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except Exception as error:
        # Each format's library has exceptions of its own for a damaged file.
        raise InputError(
            f"{place}: cannot be read ({error}). Check that the file is complete and that its "
            "extension matches its format."
        ) from error
