"""Read the RDMs of rsatoolbox, whose objects and files carry labels as descriptors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rsa_utils.data.readers.stacks import load_stack
from rsa_utils.data.readers.variables import LabelList, Variable, is_whole
from rsa_utils.data.subjects import as_subjects
from rsa_utils.errors import InputError
from rsa_utils.labels import repeated
from rsa_utils.rdms import RDMs


def from_rsatoolbox(rdms: Any) -> RDMs:
    """Convert an ``rsatoolbox.rdm.RDMs``, keeping its labels and averaging each subject's scans."""
    descriptors = rdms.rdm_descriptors, rdms.pattern_descriptors
    variable = rsatoolbox_variable(Variable.of(rdms.dissimilarities), *descriptors)
    return as_subjects(*load_stack(variable))


def rsatoolbox_variable(
    values: Variable, of_rdms: Mapping[str, Any], of_patterns: Mapping[str, Any]
) -> Variable:
    """Label rsatoolbox's condensed RDMs from its descriptors."""
    lists = [f for f in _lists(of_patterns, -1) if not repeated(f.values)]
    varying = [f for f in _lists(of_rdms, 0) if len({*f.values}) > 1 or f.role == "rdms"]
    owners = sorted((f for f in varying if f.role != "scans"), key=lambda f: f.role != "rdms")
    for other in owners[1:]:
        if len({*zip(owners[0].values, other.values, strict=True)}) > len({*owners[0].values}):
            raise InputError(
                f"RDMs of one {owners[0].name} differ in {other.name!r}, so they are not scans to "
                f"average. Keep one with rdms.subset({other.name!r}, ...)."
            )
    if varying and not owners:
        owners = [LabelList.of("", [f"session {n + 1}" for n in range(values.shape[0])], 0)]
    return replace(values, lists=(*lists, *owners[:1]))


def _lists(descriptors: Mapping[str, Any], axis: int | None) -> list[LabelList]:
    """Keep the descriptors that are labels, and not matrices or measurements such as the noise."""
    arrays = {key: np.array(x) for key, x in descriptors.items() if all(map(np.isscalar, x))}
    labels = {key: x for key, x in arrays.items() if x.dtype.kind != "f" or is_whole(x)}
    return [LabelList.of(key, values, axis) for key, values in labels.items() if key != "index"]
