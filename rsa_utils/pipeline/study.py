"""A study is one YAML file that says which data, models, sizes and seed a book rests on."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import (
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from rsa_utils.errors import InputError, suggest
from rsa_utils.pipeline.paths import STUDIES
from rsa_utils.pipeline.settings.base import Section
from rsa_utils.pipeline.settings.encoding import EncodingSettings
from rsa_utils.pipeline.settings.overrides import apply_override, explain
from rsa_utils.pipeline.settings.rsa import RSASettings


class Study(Section):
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
    path = shipped.get(str(study), Path(study).expanduser())
    if not path.is_file():
        raise InputError(f"There is no study file {str(study)!r}. {suggest(str(study), shipped)}")
    try:
        settings = yaml.load(path.read_bytes(), _StudyLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold lines of the form `name: value`.")
    for name, value in (overrides or {}).items():
        apply_override(Study, settings, name, value)
    folder = Path.cwd() if str(study) in shipped else path.parent
    try:
        return Study.model_validate(settings, context={"folder": folder})
    except ValidationError as error:
        raise InputError(f"In the study {study}:\n{explain(Study, error)}") from None


class _StudyLoader(yaml.SafeLoader):
    """YAML in which `010` is text rather than octal, and a repeated name is an error."""

    def construct_yaml_int(self, node: yaml.ScalarNode) -> Any:
        return node.value if re.match(r"0\d", node.value) else super().construct_yaml_int(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in names[:index]:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats {key.value!r}")
        return super().construct_mapping(node, deep)


_StudyLoader.add_constructor("tag:yaml.org,2002:int", _StudyLoader.construct_yaml_int)
