"""Write a command's files so that a failed run leaves earlier ones untouched."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib.figure import Figure

from rsa_utils.errors import InputError
from rsa_utils.pipeline.text import spreadsheet_safe
from rsa_utils.plots.style import save_figure


def check_output_folder(out: Path) -> None:
    """Refuse, before any long work, a folder that could not be written to."""
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write to {out}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write to {out}: {nearest} is read-only.")


@contextmanager
def replacing(out: Path, *names: str) -> Iterator[Path]:
    """Give a scratch folder. If all goes well, its entries `names` replace those in `out`."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=out) as scratch:
        yield Path(scratch).absolute()
        for name in names:
            if (out / name).is_dir():
                (out / name).rename(Path(scratch, f"{name}.old"))
            Path(scratch, name).replace(out / name)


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
