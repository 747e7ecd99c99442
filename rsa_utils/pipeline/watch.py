"""Notice a user's file changing during a run, so that no result is stored under its old hash."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from rsa_utils.data.readers import split_variable
from rsa_utils.errors import RunError


@dataclass(frozen=True)
class Watch:
    """The size and modification time that each input file had when the run was planned."""

    stamps: tuple[tuple[Path, tuple[int, int] | None], ...] = ()

    def check(self) -> None:
        """Raise `RunError` if any of them is different now."""
        for path, stamp in self.stamps:
            if _stamp(path) != stamp:
                raise RunError(f"{path} changed while it was being analysed.")


def watch(*inputs: object) -> Watch:
    """Watch every file in `paths_in(inputs)`, and in the folders among them."""
    paths = [split_variable(path)[0].absolute() for path in paths_in(inputs)]
    inside = (file for path in paths for file in (path.rglob("[!.]*") if path.is_dir() else [path]))
    return Watch(tuple((file, _stamp(file)) for file in inside if file.is_file()))


def paths_in(value: object) -> Iterator[Path]:
    """Every `Path` in a value, which may be nested in lists and in sections of a study."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | list | tuple):
        for item in value:  # a section gives (name, value) pairs
            yield from paths_in(item)


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
