"""A study is one YAML file that says which data, models, sizes and seed a book rests on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from rsa_utils.experiments.encoding.settings import EncodingSettings
from rsa_utils.experiments.rsa.settings import RSASettings
from rsa_utils.pipeline.study import read_study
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

    @property
    def has_report(self) -> bool:
        """Whether there are results that no chapter on the papers shows."""
        rsa, encoding = self.rsa, self.encoding
        sites = [*encoding.recordings, *encoding.replications] if encoding else []
        own = [rsa and (rsa.files or rsa.regions), encoding and encoding.features]
        return not self.papers or any([*own, *(spec.responses for spec in sites)])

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
    return read_study(Study, study, overrides or {}, Path(__file__).parent / "studies")
