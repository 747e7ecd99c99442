"""Paths in a study file."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo

from rsa_utils.data.readers import split_variable


def resolve_path(path: str | Path, info: ValidationInfo) -> Path:
    """The absolute path of a file or folder that is given relative to the study file.

    It must exist. `FILE:VARIABLE` is kept as it is, and then `FILE` must exist.
    """
    folder = Path((info.context or {}).get("folder", "."))
    # Unlike `Path.expanduser`, this leaves a name that only starts with a tilde as it is.
    full = (folder / os.path.expanduser(path)).absolute()  # noqa: PTH111
    if not split_variable(full)[0].exists():
        raise ValueError(f"{full} does not exist")
    return full


type UserPath = Annotated[Path, AfterValidator(resolve_path)]
