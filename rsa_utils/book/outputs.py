"""Write a command's files. Only files that a command wrote, and nobody changed, are replaced."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib.figure import Figure

from rsa_utils.data.readers import split_variable
from rsa_utils.errors import InputError
from rsa_utils.pipeline.stage import file_digest
from rsa_utils.plots.style import save_figure
from rsa_utils.text import spreadsheet_safe

RECORD = ".rsa-book"  # a line for each file that was written: its SHA-256 and its path

type Written = set[tuple[str, str]]


def check_output(out: Path, names: Iterable[str], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any long work, to write the files or folders `names` where that would harm."""
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write to {out}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write to {out}: {nearest} is read-only.")
    names, written = list(names), _recorded(out)
    for source in (split_variable(given)[0] for given in inputs if given):
        if source.resolve() in (out.resolve(), *((out / name).resolve() for name in names)):
            raise InputError(
                f"{source} is an input, and --out {out} would write to it. Choose another folder."
            )
    for name in names:
        _check_own(out, [path for _, path in written if _is_under(path, name)] or [name], written)


@contextmanager
def replacing(out: Path, *names: str) -> Iterator[Path]:
    """Give a scratch folder. If all goes well, its entries `names` replace an earlier run's."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=out) as folder:
        scratch = Path(folder).absolute()
        yield scratch
        new, before = _listing(scratch, names), _recorded(out)
        paths = {path for _, path in new}
        _check_own(out, paths, before)
        _record(out, before | new, scratch)  # first, so that an interrupted move can be repeated
        earlier = {entry for entry in before if any(_is_under(entry[1], name) for name in names)}
        for digest, path in earlier:
            if path not in paths and (out / path).is_file() and file_digest(out / path) == digest:
                (out / path).unlink()
                with suppress(OSError):
                    os.removedirs((out / path).parent)  # as far up as they are empty
        for path in paths:
            (out / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / path).replace(out / path)
        _record(out, before - earlier | new, scratch)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file, without the index, in which text stays text in a spreadsheet."""
    spreadsheet_safe(table).to_csv(path, index=False)


def write_outputs(out: Path, files: Mapping[str, pd.DataFrame | Figure]) -> None:
    """Write tables as CSV and figures in the format that their file name ends with."""
    with replacing(out, *files) as scratch:
        for name, content in files.items():
            if isinstance(content, pd.DataFrame):
                write_table(content, scratch / name)
            else:
                save_figure(content, scratch / name, name.rpartition(".")[2])


def _check_own(out: Path, paths: Iterable[str], written: Written) -> None:
    for path in sorted(paths):
        if os.path.lexists(out / path) and not (
            (out / path).is_file() and (file_digest(out / path), path) in written
        ):
            known = any(path == other for _, other in written)
            cause = "has changed since it was written" if known else "is not on record as an output"
            raise InputError(
                f"{out / path} {cause}, and would be replaced. Move or delete it, or choose "
                "another --out folder."
            )


def _is_under(path: str, name: str) -> bool:
    return path.partition("/")[0] == name and ".." not in path.split("/")


def _listing(folder: Path, names: Iterable[str]) -> Written:
    files = (path for name in names for path in (folder / name, *(folder / name).rglob("*")))
    return {(file_digest(f), f.relative_to(folder).as_posix()) for f in files if f.is_file()}


def _recorded(out: Path) -> Written:
    lines = (out / RECORD).read_text("utf-8").splitlines() if (out / RECORD).is_file() else []
    return {(line[:64], line[66:]) for line in lines}


def _record(out: Path, written: Written, scratch: Path) -> None:
    lines = sorted(f"{digest}  {path}\n" for digest, path in written)
    (scratch / RECORD).write_text("".join(lines), "utf-8")
    (scratch / RECORD).replace(out / RECORD)
