"""Hand RDMs to rsatoolbox, as objects and as its HDF5 files."""

from pathlib import Path
from typing import Any

import numpy as np

from rsa_utils.errors import InputError
from rsa_utils.rdms import RDMs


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


def _descriptors(rdms: RDMs) -> dict[str, Any]:
    return {
        "rdm_descriptors": {"subject": list(rdms.names)},
        "pattern_descriptors": {"stimulus": list(rdms.stimuli)} if rdms.stimuli else {},
    }
