"""`rsa-book build`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from rsa_utils.cli import options


def build(
    study: options.StudyName = "full",
    settings: options.Settings = None,
    only: Annotated[
        list[str] | None, Option(metavar="CHAPTER", help="Build just this chapter or part.")
    ] = None,
    recompute: Annotated[bool, Option("--recompute", help="Ignore stored results.")] = False,
    dry_run: options.DryRun = False,
    out: options.Out = Path("_build"),
    seed: Annotated[int | None, Option(min=0, help="Replace the study's seed.")] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Compute what the study lacks, run its notebooks and render the book."""
    from rsa_utils.book.build import build_book

    build_book(
        study,
        out,
        overrides=options.parse_settings(settings) | ({} if seed is None else {"seed": str(seed)}),
        only=only or (),
        recompute=recompute,
        dry_run=dry_run,
        jobs=jobs,
        scheduler=scheduler,
    )
