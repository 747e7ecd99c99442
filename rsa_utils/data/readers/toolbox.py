"""Exchange RDMs with rsatoolbox, as objects and as its HDF5 files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rsa_utils.data.readers.stacks import is_session, subjects_in
from rsa_utils.data.readers.variables import (
    NAME_KEYS,
    STIMULUS_KEYS,
    Labels,
    Variable,
    as_labels,
)
from rsa_utils.errors import InputError
from rsa_utils.rdms import RDMs


def from_rsatoolbox(rdms: Any) -> RDMs:
    """Convert an ``rsatoolbox.rdm.RDMs``, keeping its labels and averaging each subject's scans."""
    values = Variable.of(rdms.dissimilarities)
    variable = rsatoolbox_variable(values, rdms.rdm_descriptors, rdms.pattern_descriptors)
    return subjects_in(variable)


def to_rsatoolbox(rdms: RDMs) -> Any:
    """Convert to an ``rsatoolbox.rdm.RDMs``. Only this function needs rsatoolbox installed."""
    import rsatoolbox

    return rsatoolbox.rdm.RDMs(rdms.matrices, **_descriptors(rdms))


def write_rsatoolbox(rdms: RDMs, path: str | Path) -> None:
    """Write a new HDF5 file that ``rsatoolbox.rdm.load_rdm`` and ``read_rdms`` both read."""
    import h5py

    if Path(path).exists():
        raise InputError(f"{path} already exists. Choose another name, or delete it first.")
    with h5py.File(path, "x") as file:
        file["dissimilarities"] = rdms.matrices[:, *np.triu_indices(rdms.matrices.shape[1], 1)]
        file["dissimilarity_measure"] = h5py.Empty("f")
        file.create_group("descriptors")
        for group, descriptors in _descriptors(rdms).items():
            # rsatoolbox decodes datasets as ASCII but attributes as UTF-8; tracking their order
            # lifts the size limit on attributes.
            file.create_group(group, track_order=True).attrs.update(descriptors)


def rsatoolbox_variable(
    dissimilarities: Variable,
    rdm_descriptors: Mapping[str, Any],
    pattern_descriptors: Mapping[str, Any],
) -> Variable:
    """Label rsatoolbox's condensed RDMs from its descriptors."""
    patterns = _varying(pattern_descriptors, STIMULUS_KEYS)
    stimuli = next((labels for labels in patterns.values() if len({*labels}) == len(labels)), None)
    descriptors = _varying(rdm_descriptors, NAME_KEYS)
    sessions = [key for key in descriptors if is_session(key)]
    others = [key for key in descriptors if key not in sessions]
    names: Labels | None = descriptors[others[0]] if others else None
    for key in others[1:]:
        if names and len({*zip(names, descriptors[key], strict=True)}) > len({*names}):
            raise InputError(
                f"RDMs of one {others[0]} differ in {key!r}, so they are not scans to average. "
                f"Keep one with rdms.subset({key!r}, ...)."
            )
    if sessions and not names:
        names = tuple(f"session {number + 1}" for number in range(dissimilarities.shape[0]))
    return replace(dissimilarities, stimuli=stimuli, names=names)


def _varying(descriptors: Mapping[str, Any], preferred: tuple[str, ...]) -> dict[str, Labels]:
    """Keep the descriptors that tell entries apart, those with a telling name first."""
    keys = [*(key for key in preferred if key in descriptors), *descriptors]
    labels = {key: as_labels(descriptors[key]) for key in keys if key != "index"}
    return {key: value for key, value in labels.items() if len({*value}) > 1 or key in preferred}


def _descriptors(rdms: RDMs) -> dict[str, Any]:
    return {
        "rdm_descriptors": {"subject": list(rdms.names)},
        "pattern_descriptors": {"stimulus": list(rdms.stimuli)} if rdms.stimuli else {},
    }
