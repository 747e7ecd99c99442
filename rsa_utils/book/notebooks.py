"""Run the notebooks with papermill, each in a kernel of the calling Python environment."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from rsa_utils.book.page import OUT_VARIABLE, PAGE_VARIABLE
from rsa_utils.errors import InputError, RunError
from rsa_utils.paths import BOOK_ROOT
from rsa_utils.pipeline.workers import local_workers


def run_notebooks(
    pages: Sequence[str], parameters: Mapping[str, Any], folder: Path, jobs: int, progress: bool
) -> None:
    """Start `pages` in order, `jobs` at a time. Executed copies and figures go under `folder`."""
    with TemporaryDirectory() as jupyter_path, local_workers(jobs) as pool:
        _write_kernel(Path(jupyter_path))
        runs = [pool.submit(_run, page, dict(parameters), folder, jupyter_path) for page in pages]
        every = 0.2 if sys.stderr.isatty() else 15
        for run in tqdm(runs, "Notebooks", unit="page", mininterval=every, disable=not progress):
            run.result()


def _write_kernel(jupyter_path: Path) -> None:
    """Describe a `python3` kernel that comes before any other that the user has installed."""
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    quiet = ["--log-level=CRITICAL", "--HistoryManager.enabled=False"]
    spec = {"argv": command + quiet, "display_name": "Python 3", "language": "python"}
    folder = jupyter_path / "kernels" / "python3"
    folder.mkdir(parents=True)
    (folder / "kernel.json").write_text(json.dumps(spec), "utf-8")


def _run(page: str, parameters: dict[str, Any], folder: Path, jupyter_path: str) -> None:
    import papermill

    os.environ["JUPYTER_PATH"] = jupyter_path
    os.environ |= {OUT_VARIABLE: str(folder), PAGE_VARIABLE: page.removeprefix("notebooks/")}
    executed = folder / f"{page}.ipynb"
    executed.parent.mkdir(parents=True, exist_ok=True)
    try:
        papermill.execute_notebook(
            BOOK_ROOT / f"{page}.ipynb",
            executed,
            parameters,
            progress_bar=False,
            request_save_on_cell_execute=False,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in ("InputError", "DataUnavailable"):
            raise InputError(f"In {page}: {error.evalue}") from None
        raise RunError(f"The notebook {page} failed.{error}") from None
