"""Brain RDMs, and their noise ceiling."""

import json
from functools import lru_cache, partial
from pathlib import Path

import xarray as xr

from rsa_utils.data import registry
from rsa_utils.data.rdm_sets import RDM_SETS, load_rdm_set
from rsa_utils.data.readers import read_rdms, split_variable
from rsa_utils.data.subjects import check_independent
from rsa_utils.errors import naming
from rsa_utils.pipeline.stage import Stage, file_inputs
from rsa_utils.rdms import RDMs
from rsa_utils.rsa.ceiling import noise_ceiling


def ceiling_stage(data: str | Path) -> Stage:
    """Each subject's whole-RDM `ceiling`, and the number of `stimuli`."""
    label = f"noise ceiling of {describe_brain(data)}"
    return Stage("ceiling", label, _ceiling, {}, needs=[brain_stage(data)])


def describe_brain(data: str | Path) -> str:
    """How pages refer to a data set or a user's file."""
    return RDM_SETS[data].description if isinstance(data, str) else data.name


def read_brain(data: str | Path) -> RDMs:
    """A public data set by name, or a user's file or folder by `Path`."""
    return _read_once(data, json.dumps(_inputs(data)))


@lru_cache(maxsize=2)
def _read_once(data: str | Path, _contents: str) -> RDMs:
    """Many checks ask for the same RDMs, and large tables are slow to parse."""
    if isinstance(data, str):
        return load_rdm_set(data)
    rdms = read_rdms(*split_variable(data))
    with naming(data):
        check_independent(rdms)
    return rdms


def brain_stage(data: str | Path) -> Stage:
    """The RDMs, parsed once for all the stages that use them. `as_rdms` reads the result."""
    label = f"reading {describe_brain(data)}"
    return Stage("brain", label, partial(_read, data), _inputs(data), ships=False)


def as_rdms(result: xr.Dataset) -> RDMs:
    """The result of `brain_stage`, without labels: every stored model is in its order already."""
    return RDMs(result.rdms.values, result.subject.values)


def _inputs(data: str | Path) -> dict[str, str | None]:
    if isinstance(data, str):
        return {"name": data, "hash": registry.digest(RDM_SETS[data].path)}
    return file_inputs(data)


def _read(data: str | Path) -> xr.Dataset:
    brain = read_brain(data)
    rdms = (("subject", "row", "column"), brain.matrices)
    return xr.Dataset({"rdms": rdms}, {"subject": list(brain.names)}, {"stimuli": brain.stimuli})


def _ceiling(brain: xr.Dataset) -> xr.Dataset:
    return xr.Dataset({"ceiling": noise_ceiling(as_rdms(brain)), "stimuli": brain.sizes["row"]})
