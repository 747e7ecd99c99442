"""Options that several commands share.

A command imports what it needs inside its function, so that `--help` answers at once.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rsa_utils.errors import InputError

StudyName = Annotated[str, Argument(metavar="[STUDY]", help="full, quick or a study file.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change one of the study's settings."),
]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
Seed = Annotated[int, Option(min=0, help="Seed of every random draw.")]
Jobs = Annotated[int | None, Option(min=1, help="Cores to use.", show_default="all")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Compute on this Dask scheduler's workers.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Print the plan and stop.")]


def parse_settings(settings: list[str] | None) -> dict[str, str]:
    """The `--set` options as a mapping from name to text."""
    for setting in settings or []:
        if "=" not in setting:
            raise InputError(f"--set takes NAME=VALUE, but {setting!r} has no '='.")
    return {name.strip(): value for name, _, value in (s.partition("=") for s in settings or [])}
