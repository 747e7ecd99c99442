"""Read subjects' RDMs from a stack in one file, or from a folder with a file for each."""

from pathlib import Path

import numpy as np

from rsa_utils import limits
from rsa_utils.data.readers.files import data_files, list_variables
from rsa_utils.data.readers.stacks import (
    average_scans,
    check_comparable,
    stack_size,
    subjects_in,
    without_session,
)
from rsa_utils.data.readers.variables import Variable, choose, naming
from rsa_utils.errors import InputError
from rsa_utils.rdms import RDMs


def read_rdms(path: str | Path, variable: str | None = None) -> RDMs:
    """Read one RDM per subject from a file, or from a folder with one file per subject.

    RDMs may be square, one triangle or condensed. Labelled ones are aligned by label, and scans
    of one subject are averaged. ``variable`` picks an array or a sheet from a file with several;
    a pattern such as ``sub*`` picks one per subject.
    """
    path = Path(path)
    if not path.is_dir():
        return _read_file(path, variable)
    files = data_files(path)
    with naming(path):
        subjects = {without_session(file.stem) for file in files}
        limits.check_limit(len(subjects), limits.MAX_SUBJECTS, "subjects")
        for file in files:
            if sum(other.stem == file.stem for other in files) > 1:
                raise InputError(f"has several files called {file.stem}. Keep one format.")
    parts = {file.stem: _read_file(file, variable) for file in files}
    with naming(path):
        return _join(parts)


def _is_stack(variable: Variable) -> bool:
    """Tell whether a variable could hold RDMs. Three numbers are more likely a colour."""
    size = stack_size(variable.shape)
    return variable.numeric and size is not None and size[1] > 3


def _read_file(path: Path, wanted: str | None) -> RDMs:
    with naming(path):
        variables = list_variables(path)
        chosen = choose(variables, wanted, [n for n, v in variables.items() if _is_stack(v)])
        if len(chosen) == 1:
            return subjects_in(*chosen.values())
        parts = {}
        for name, variable in chosen.items():
            with naming(name):
                parts[name] = subjects_in(variable)
        return _join(parts)


def _join(parts: dict[str, RDMs]) -> RDMs:
    (first_name, first), *_ = parts.items()
    matrices = []
    for name, part in parts.items():
        if len(part.names) > 1:
            raise InputError(
                f"{name} holds {len(part.names)} RDMs where one subject's was expected. Give a "
                "stack of subjects by itself, or name the scans 'session 1', 'session 2'."
            )
        with naming(f"{name}, compared with {first_name}"):
            check_comparable(part.stimuli, part.matrices, first.stimuli, first.matrices)
            matrices.append(part.aligned_to(first.stimuli).matrices[0])
    return RDMs(*average_scans(np.stack(matrices), tuple(parts)), first.stimuli)
