"""Models from users' files: each is read and prepared once, whatever brains it meets."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import xarray as xr

from rsa_utils.data.cache import remembered
from rsa_utils.data.readers import read_model, split_variable
from rsa_utils.data.readers.model_files import name_of_model
from rsa_utils.errors import InputError
from rsa_utils.experiments.rsa.brain import brain_stage, describe_brain, read_brain
from rsa_utils.experiments.rsa.fits import ModelInput, pack_model
from rsa_utils.labels import align, repeated
from rsa_utils.pipeline.stage import Stage, file_inputs
from rsa_utils.rdms import LayeredModel
from rsa_utils.rsa.comparison import condense
from rsa_utils.rsa.reweighting import check_memory, check_model
from rsa_utils.rsa.ties import has_ties
from rsa_utils.text import file_name

CEILING = "ceiling"  # its name among the models


@dataclass(frozen=True)
class ModelFile:
    """A user's `FILE` or `FILE:VARIABLE`. `distance` and `components` apply to features.

    The stimuli of `brain` rule out readings that do not fit them.
    """

    source: Path
    brain: str | Path
    distance: str | None
    components: int

    @property
    def name(self) -> str:
        """What results call the model."""
        return name_of_model(*split_variable(self.source))

    def read(self) -> LayeredModel:
        """The model, in the file's own order of stimuli."""
        return _read_once(self, json.dumps(self._identity()))

    def facts(self, brain: str | Path) -> dict[str, Any]:
        """What planning needs to know, so that no notebook has to read the file for it."""
        identity = [self._identity(), brain_stage(brain).fingerprint]
        return remembered("models", identity, partial(self._find_facts, brain))

    def inputs(self, brain: str | Path, separate: bool = False) -> list[ModelInput]:
        """The model, in the order of `brain`, or each of its layers as a `separate` model."""
        facts = self.facts(brain)
        settings = self._identity() | {"brain": facts["reading"]}
        label = f"reading {self.source.name}"
        stage = Stage("model", label, self._pack, settings, ships=False)
        whole = ModelInput(self.name, stage, order=tuple(facts["order"]), tied=facts["tied"])
        if not separate:
            return [whole]
        return [replace(whole, name=name, layer=at) for at, name in enumerate(facts["separate"])]

    def _identity(self) -> dict[str, Any]:
        return file_inputs(self.source) | {
            "name": self.name,  # a single RDM's layer is named after its file
            "brain": brain_stage(self.brain).fingerprint,
            "distance": self.distance,
            "components": self.components,
        }

    def _find_facts(self, brain: str | Path) -> dict[str, Any]:
        model, rdms = self.read(), read_brain(brain)
        match = align(model.rows, rdms.rows, (f"the model {self.name!r}", describe_brain(brain)))
        check_memory(rdms, model)
        check_model(rdms, model)
        return {
            "reading": model.reading,
            "order": match.order,
            "how": match.how,
            "tied": has_ties(condense(model.rdms)),
            "separate": [part.name for part in model.separate()],
        }

    def _pack(self) -> xr.Dataset:
        return pack_model(self.read())


def check_names(names: Iterable[str]) -> None:
    """Refuse model names that the tables could not tell apart."""
    for name in repeated([CEILING, *names]):
        raise InputError(f"The name {name!r} is taken. Rename that model's file or layer.")


def region_names(brains: Sequence[str | Path]) -> list[str]:
    """A short name for each brain's data, which is also safe as a folder's name."""
    names = []
    for brain in brains:
        path, variable = split_variable(brain)
        stem = path.resolve().name if path.is_dir() else path.stem
        names.append(file_name(f"{stem} {variable or ''}"))
    for name in repeated([name.casefold() for name in names]):
        raise InputError(f"Two sets of brain RDMs are called {name!r}. Rename one's file.")
    return names


@lru_cache(maxsize=8)
def _read_once(file: ModelFile, _contents: str) -> LayeredModel:
    rdms = read_brain(file.brain)
    model = read_model(
        *split_variable(file.source),
        distance=file.distance,
        stimulus_count=rdms.matrices.shape[1],
        stimuli=rdms.stimuli,
        components=file.components,
    )
    return replace(model, name=file.name)
