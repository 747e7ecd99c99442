"""Types that the sections of a study file are made of."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

from rsa_utils.data.readers import split_variable


class Section(BaseModel):
    """A group of settings. Unknown names are errors."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


def resolve_path(path: str | Path, info: ValidationInfo) -> Path:
    """The absolute path of a file or folder that is given relative to the study file.

    It must exist. `FILE:VARIABLE` is kept as it is, and then `FILE` must exist.
    """
    folder = Path((info.context or {}).get("folder", "."))
    full = (folder / Path(path).expanduser()).absolute()
    if not split_variable(full)[0].exists():
        raise ValueError(f"{full} does not exist")
    return full


UserPath = Annotated[Path, AfterValidator(resolve_path)]
