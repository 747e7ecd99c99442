"""Errors that are meant for the user: the command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause and the remedy."""


class DataUnavailable(InputError):
    """A file is neither on this machine nor can it be downloaded."""


class RunError(RuntimeError):
    """The machine failed a run: a full disk, a dead worker. Finished work is kept."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put a file's name in front of whatever goes wrong while reading it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None
    except MemoryError:
        raise
    except Exception as error:
        if not place:
            raise
        # Each format's library has exceptions of its own for a damaged file.
        raise InputError(
            f"{place}: cannot be read ({error}). Check that the file is complete and that its "
            "extension matches its format."
        ) from error


def suggest(name: str, known: Iterable[str]) -> str:
    """Say which known name was probably meant, or else list them all.

    >>> suggest("bootstrap", ["bootstraps", "folds"])
    "Did you mean 'bootstraps'?"
    """
    choices = sorted(known)
    if close := get_close_matches(name, choices, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(choices)}."
