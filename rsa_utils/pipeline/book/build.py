"""Build a study's book: compute what is missing, run the notebooks, render the pages."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rsa_utils.errors import InputError
from rsa_utils.pipeline.book.contents import choose_contents
from rsa_utils.pipeline.book.notebooks import run_notebooks
from rsa_utils.pipeline.book.render import render_book
from rsa_utils.pipeline.book.scorecard import collect_claims, page_inserts
from rsa_utils.pipeline.outputs import check_output_folder, replacing, write_table
from rsa_utils.pipeline.pages.claims import CSV_COLUMNS
from rsa_utils.pipeline.progress import describe_plan
from rsa_utils.pipeline.runner import Runner, checked
from rsa_utils.pipeline.store import user_store
from rsa_utils.pipeline.study import load_study
from rsa_utils.pipeline.watch import watch
from rsa_utils.threads import thread_count

OUTPUTS = ("html", "notebooks", "figures", "claims.csv")
MARKER = ".rsa-book"  # says that the folder's outputs are a build's, and so may be replaced


def build_book(
    study: str | Path = "full",
    out: str | Path = "_build",
    *,
    overrides: Mapping[str, Any] | None = None,
    only: Sequence[str] = (),
    recompute: bool = False,
    dry_run: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Write `out/html`, the executed notebooks, their figures and `claims.csv`.

    The arguments are those of `rsa-book build`.
    """
    out, overrides = Path(out), dict(overrides or {})
    contents = choose_contents(load_study(study, overrides), only)
    _check_replaceable(out)
    store = user_store(contents.study.shipped_results)
    runner = Runner(store, jobs, scheduler, recompute, True, watch(contents.study))
    plan = runner.plan(contents.stages())
    print(describe_plan(plan))
    print(f"To run: {len(contents.notebooks)} notebooks.", flush=True)
    if dry_run:
        return
    runner.compute(checked(plan))
    with replacing(out, *OUTPUTS) as scratch:
        for name in ("notebooks", "figures"):
            (scratch / name).mkdir()
        parameters = {"study": str(study), "overrides": overrides}
        run_notebooks(contents.notebooks, parameters, scratch, jobs or thread_count(), True)
        claims = collect_claims(scratch, contents.notebooks)
        write_table(claims[CSV_COLUMNS], scratch / "claims.csv")
        render_book(contents, scratch, page_inserts(claims))
        (out / MARKER).touch()
    print(f"The book is at {out / 'html' / 'index.html'}")


def _check_replaceable(out: Path) -> None:
    check_output_folder(out)
    in_the_way = [name for name in OUTPUTS if (out / name).exists()]
    if in_the_way and not (out / MARKER).exists():
        raise InputError(
            f"{out / in_the_way[0]} was not written by a build, and would be replaced. "
            "Choose another --out folder."
        )
