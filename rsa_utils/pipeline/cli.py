"""The `rsa-book` command."""

import sys
from typing import NoReturn

import typer

from rsa_utils.errors import InputError, RunError
from rsa_utils.pipeline.commands.build import build
from rsa_utils.pipeline.commands.encode import encode
from rsa_utils.pipeline.commands.example import example
from rsa_utils.pipeline.commands.fetch import fetch
from rsa_utils.pipeline.commands.fit import fit

RESUME = "Finished work is stored: run the same command again to resume."

app = typer.Typer(
    help="Build the book, or run its analyses on your own files.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (build, fetch, example, fit, encode):
    app.command()(command)


def main() -> None:
    """Run a command. Status 2 means bad input, 1 a failed run, and 130 an interrupted one."""
    try:
        app()
    except InputError as error:
        _stop(f"Error: {error}", 2)
    except (RunError, OSError) as error:
        _stop(f"Error: {error}\n{RESUME}", 1)
    except SystemExit as stop:
        if stop.code == 130:  # Typer's answer to Ctrl-C
            _stop(f"\nInterrupted. {RESUME}", 130)
        raise


def _stop(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
