"""A stage is one piece of work whose result is stored under a fingerprint of what it depends on."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xarray as xr

from rsa_utils.data.readers import split_variable
from rsa_utils.errors import InputError

READERS_VERSION = "2"  # raised whenever a file may be read in another way


@dataclass(frozen=True, eq=False)
class Stage:
    """A piece of work. Describing it is cheap, and needs neither downloads nor torch.

    Attributes
    ----------
    kind : the sort of work; also the result's folder in a store.
    label : what a person is told while it runs.
    compute : takes the results of `needs`, in order. It may run in another process.
    settings : everything else that the result depends on, as JSON values.
    version : raised whenever a change to the method changes results.
    check : raises `InputError` for bad input. All checks run before any stage does.
    ships : whether the result may go into `results/`: it is small, and no copy of measurements.
    serial : whether it uses one core, so that several such stages run side by side.
    """

    kind: str
    label: str
    compute: Callable[..., xr.Dataset] = field(repr=False)
    settings: Mapping[str, Any] = field(repr=False)
    version: int = 1
    needs: Sequence[Stage] = field(default=(), repr=False)
    check: Callable[[], object] | None = field(default=None, repr=False)
    ships: bool = True
    serial: bool = False
    fingerprint: str = field(init=False)

    def __post_init__(self) -> None:
        upstream = [stage.fingerprint for stage in self.needs]
        text = json.dumps([self.kind, self.version, dict(self.settings), upstream], sort_keys=True)
        object.__setattr__(self, "fingerprint", hashlib.sha256(text.encode()).hexdigest()[:24])

    @property
    def key(self) -> str:
        """The result's place in a store."""
        return f"{self.kind}/{self.fingerprint}"


# Turns stages into their results, as `Runner.results` and `Chapter.results` do.
type Results = Callable[[Sequence[Stage]], list[xr.Dataset]]


def file_digest(path: Path) -> str:
    """A hash of a file's contents, or of the names and contents of a folder's visible files."""
    if path.is_dir():
        members = sorted(item for item in path.iterdir() if not item.name.startswith("."))
        listing = "\n".join(f"{item.name} {file_digest(item)}" for item in members)
        return hashlib.sha256(listing.encode()).hexdigest()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def file_inputs(source: str | Path) -> dict[str, str | None]:
    """What identifies a user's `FILE` or `FILE:VARIABLE` in a fingerprint."""
    path, variable = split_variable(source)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    inputs = {"hash": file_digest(path), "format": path.suffix.lower(), "variable": variable}
    return inputs | {"readers": READERS_VERSION}
