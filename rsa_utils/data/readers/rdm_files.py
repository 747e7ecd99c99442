"""Read subjects' RDMs from a stack in one file, or from a folder with a file for each."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rsa_utils.data.readers.files import choose, data_files, list_variables
from rsa_utils.data.readers.stacks import load_stack, stack_size
from rsa_utils.data.subjects import as_subjects, check_different_people
from rsa_utils.errors import InputError, naming
from rsa_utils.labels import some
from rsa_utils.rdms import RDMs, align_parts


def read_rdms(path: str | Path, variable: str | None = None) -> RDMs:
    """Read one RDM per subject from a file, or from a folder with one file per subject.

    RDMs may be square, one triangle or condensed. Labelled ones are aligned by label, and scans
    of one subject are averaged. ``variable`` picks an array or a sheet from a file with several;
    a pattern such as ``sub*`` picks one per subject.
    """
    if (path := Path(path)).is_dir():
        parts = {file.stem: read_rdms(file, variable) for file in data_files(path)}
        with naming(path):
            return check_different_people(_join(parts))
    with naming(path):
        found, parts = list_variables(path), {}
        # Three numbers are more likely a colour than an RDM.
        stacks = [name for name, v in found.items() if v.numeric and stack_size(v.shape)[1] > 3]
        for name, array in choose(found, variable, stacks).items():
            with naming(name if variable else None):
                part = as_subjects(*load_stack(array))
            parts[name] = replace(part, reading=f"{name}: {part.reading}")
        return _join(parts) if len(parts) > 1 else parts[name]


def _join(parts: dict[str, RDMs]) -> RDMs:
    for name, part in parts.items():
        if len(part.names) > 1:
            raise InputError(
                f"{name} holds {len(part.names)} RDMs where one subject's was expected. Give a "
                "stack of subjects by itself, or name the scans 'session 1', 'session 2'."
            )
    aligned = align_parts(parts)
    matrices = np.concatenate([part.matrices for part in aligned])
    reading = f"{some([*parts], 30)}, each like {aligned[0].reading}"
    return as_subjects(matrices, tuple(parts), aligned[0].stimuli, reading)
