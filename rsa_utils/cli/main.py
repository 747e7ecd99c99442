"""The `rsa-book` command."""

import _thread
import signal
import sys
import threading
from importlib.metadata import version
from io import TextIOWrapper
from typing import Annotated, NoReturn

import typer

from rsa_utils.cli.build import build
from rsa_utils.cli.encode import encode
from rsa_utils.cli.example import example
from rsa_utils.cli.fetch import fetch
from rsa_utils.cli.fit import fit
from rsa_utils.errors import InputError, RunError

RESUME = "Finished work is stored: run the same command again to resume."
INSIST_SECONDS = 3

app = typer.Typer(
    help="Build the book, or run its analyses on your own files.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (build, fetch, example, fit, encode):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rsa-book {version('rsa-book')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print the version and stop."),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command. Status 2 means bad input, 1 a failed run, and 130 an interrupted one."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # else it is to be ignored
        signal.signal(signal.SIGINT, _interrupt)
    if isinstance(sys.stdout, TextIOWrapper):  # users' labels are printed, in any locale
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        _stop(f"Error: {error}", 2)
    except RunError as error:
        _stop(f"Error: {error}\n{RESUME}", 1)
    except MemoryError as error:
        _stop(f"Error: there is not enough memory. {error}\n{RESUME}", 1)
    except OSError as error:
        _stop(f"Error: {error}", 1)
    except SystemExit as stop:
        if stop.code == 130:  # Typer's answer to Ctrl-C
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            _stop(f"\nInterrupted. {RESUME}", 130)
        raise


def _interrupt(*_: object) -> NoReturn:
    """Python drops an interruption that lands in a finaliser, so repeat it until it is heard."""
    again = threading.Timer(INSIST_SECONDS, _thread.interrupt_main)
    again.daemon = True
    again.start()
    raise KeyboardInterrupt


def _stop(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
