"""Read features: an array with one axis of stimuli, or a file for each stimulus."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rsa_utils.data.readers.files import choose, list_variables
from rsa_utils.data.readers.variables import LabelList, Variable
from rsa_utils.data.units import check_units
from rsa_utils.errors import InputError, naming
from rsa_utils.labels import Labels, Rows, some


@dataclass(frozen=True)
class Patterns:
    """An array whose first axis is the stimuli, with their labels and how it was read."""

    values: np.ndarray
    stimuli: Labels | None
    reading: str

    @property
    def rows(self) -> Rows:
        """What to `align` by."""
        return self.stimuli or len(self.values)


def features_in(variable: Variable, known: Rows, mapped: bool = False) -> Patterns:
    """Load features, whose stimuli come first unless they are marked on another axis."""
    axis, shape = variable.stimulus_axis(known) or 0, variable.shape
    if not shape or 0 in shape:
        raise InputError(f"must hold stimuli x units, but has the shape {shape}.")
    labels, source = variable.stimuli(shape[axis], axis, shape[-1] * (len(shape) == 2), known)
    values = np.moveaxis(variable.load() if mapped else variable.numbers(), axis, 0)
    if values.ndim == 2 and not variable.lists:
        check_units(values)
    axes = ["stimuli" if other == axis else "units" for other in range(len(shape))]
    return Patterns(values, labels, f"{variable.describe(axes)}; {source}")


def stacked_files(files: list[Path], wanted: str | None) -> dict[str, Variable]:
    """Stack a file for each stimulus into an array for each layer, labelled by the files' names."""
    layers: dict[str, list[np.ndarray]] = {}
    for count, file in enumerate(files):
        with naming(file):
            for name, array in (chosen := choose(list_variables(file), wanted or "*", ())).items():
                rows = layers.setdefault(name if len(chosen) > 1 else file.parent.name, [])
                rows.append(np.atleast_1d(array.numbers().squeeze()))
                if len(rows) != count + 1 or rows[-1].shape != rows[0].shape:
                    raise InputError(f"does not hold the same layers and units as {files[0].name}.")
    labels = LabelList.of("stimulus files", tuple(file.stem for file in files), 0)
    note = f"; in the order {some(labels.values, 100)}"
    return {name: Variable.of(np.stack(rows), labels, note=note) for name, rows in layers.items()}
