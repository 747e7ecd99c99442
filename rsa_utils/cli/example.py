"""`rsa-book example`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from rsa_utils.cli import options
from rsa_utils.errors import InputError


def example(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    seed: options.Seed = 0,
) -> None:
    """Write a small simulated study in ordinary files, to build, copy and edit."""
    from rsa_utils.book.outputs import check_output, replacing

    check_output(folder, ())
    if folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder, so that nothing is replaced.")

    from rsa_utils.cli.example_study import ENTRIES, write_example

    with replacing(folder, *ENTRIES) as scratch:
        write_example(scratch, seed)
    study, book = (shlex.quote(str(folder / name)) for name in ("study.yml", "book"))
    print(f"Wrote a simulated study. Build its book with\n  rsa-book build {study} --out {book}")
