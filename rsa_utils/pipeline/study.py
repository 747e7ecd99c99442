"""A study is one YAML file that says which data, models, sizes and seed a book rests on."""

from collections.abc import Mapping
from os.path import expanduser
from pathlib import Path
from textwrap import indent
from typing import Any, Literal, Self

from pydantic import (
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    model_validator,
)

from rsa_utils.data.readers import read_text
from rsa_utils.errors import InputError, naming, suggest
from rsa_utils.pipeline.paths import STUDIES
from rsa_utils.pipeline.settings.encoding import EncodingSettings
from rsa_utils.pipeline.settings.overrides import apply_override
from rsa_utils.pipeline.settings.rsa import RSASettings
from rsa_utils.pipeline.settings.syntax import parse_yaml
from rsa_utils.validation import Settings


class Study(Settings):
    """See docs/studies.md for each setting."""

    version: Literal[1] = 1
    seed: NonNegativeInt = 0
    device: Literal["cpu", "cuda", "mps"] = "cpu"
    memory_gb: PositiveFloat | None = None
    scratch_gb: NonNegativeFloat = 20
    shipped_results: bool = True
    papers: bool = False
    primer: bool = False
    rsa: RSASettings | None = None
    encoding: EncodingSettings | None = None

    @model_validator(mode="after")
    def _has_an_analysis(self) -> Self:
        if not (self.rsa or self.encoding):
            raise ValueError("a study needs an `rsa` section, an `encoding` section, or both")
        return self


def load_study(study: str | Path = "full", overrides: Mapping[str, Any] | None = None) -> Study:
    """Read `full`, `quick` or a study file, and change the settings named in `overrides`.

    An override's name is dotted, as in `rsa.folds`; leading parts may be left out. Paths are
    relative to the study file, or to the working folder for the studies that ship.
    """
    shipped = {path.stem: path for path in STUDIES.glob("*.yml")}
    path = shipped.get(str(study), Path(expanduser(study)))  # noqa: PTH111
    if not path.is_file():
        raise InputError(f"There is no study file {str(study)!r}. {suggest(str(study), shipped)}")
    with naming(path):
        text = read_text(path)
    settings = parse_yaml(text, str(path))
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold lines of the form `name: value`.")
    for name, value in (overrides or {}).items():
        apply_override(Study, settings, name, value)
    folder = Path.cwd() if str(study) in shipped else path.parent
    try:
        return Study.model_validate(settings, context={"folder": folder})
    except InputError as error:
        raise InputError(f"In the study {study}:\n{indent(str(error), '  ')}") from None
