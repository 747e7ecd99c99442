"""`rsa-book fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from rsa_utils import limits
from rsa_utils.cli import options
from rsa_utils.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


def fit(
    brain: Annotated[
        list[Path],
        Option(
            metavar="FILE", help="One RDM per subject: FILE, FILE:VARIABLE or a folder. Repeatable."
        ),
    ],
    out: options.Out,
    model: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A model's layer RDMs or features. Repeatable."),
    ] = None,
    hypotheses: Annotated[
        list[Path] | None, Option(metavar="FILE", help="RDMs that are each a model. Repeatable.")
    ] = None,
    control: Annotated[
        Path | None, Option(metavar="FILE", help="Test what each model adds to this one.")
    ] = None,
    compare: Annotated[
        Literal["spearman", "rho-a", "pearson", "cosine"] | None,
        Option(case_sensitive=False, help="The score.", show_default="spearman; with ties, rho-a"),
    ] = None,
    bootstraps: Annotated[int, Option(min=1, max=limits.MAX_BOOTSTRAPS, help="Resamples.")] = 1000,
    folds: Annotated[int, Option(min=1, max=limits.MAX_FOLDS, help="Folds in each.")] = 200,
    test_stimuli: Annotated[int | None, Option(help="Held out.", show_default="a fifth")] = None,
    test_subjects: Annotated[int | None, Option(help="Held out.", show_default="a fifth")] = None,
    offset: Annotated[
        bool | None, Option(help="Fit a free constant.", show_default="with, except for cosine")
    ] = None,
    resample: Annotated[
        Literal["both", "subjects", "stimuli"], Option(help="What the bootstrap draws.")
    ] = "both",
    distance: Annotated[
        Literal["euclidean", "correlation"] | None,
        Option(case_sensitive=False, help="Needed for models that are given as features."),
    ] = None,
    components: Annotated[
        int, Option(min=1, max=limits.MAX_COMPONENTS, help="For models given as features.")
    ] = 100,
    splits: Annotated[
        Path | None, Option(metavar="FILE", help="Replay these resamples instead of drawing any.")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    dry_run: options.DryRun = False,
) -> None:
    """Score models against brain RDMs, with cross-validated reweighting."""
    from rsa_utils.book.fit_tables import OUTPUTS, fit_outputs, read_splits
    from rsa_utils.book.outputs import check_output, write_outputs
    from rsa_utils.book.readings import rsa_readings
    from rsa_utils.experiments.rsa.file_models import ModelFile, check_names, region_names
    from rsa_utils.experiments.rsa.fits import FitPlan, fit_stages, join_blocks
    from rsa_utils.pipeline.progress import describe_plan
    from rsa_utils.pipeline.runner import Runner, checked
    from rsa_utils.pipeline.store import user_store
    from rsa_utils.pipeline.watch import watch
    from rsa_utils.rsa.reweighting import choose_measure, choose_offset

    if not (model or hypotheses):
        raise InputError("There is nothing to score. Give --model or --hypotheses.")
    if splits and (test_stimuli or test_subjects):
        raise InputError("--splits says what is held out. Leave out the --test options.")
    brains = [path.absolute() for path in brain]
    given = [(path, False) for path in model or ()] + [(path, True) for path in hypotheses or ()]
    given += [(control, False)] if control else []
    files = [
        (ModelFile(p.absolute(), brains[0], distance, components), apart) for p, apart in given
    ]
    inputs = [*brains, *(file.source for file, _ in files), splits]
    runner = Runner(user_store(), jobs, scheduler, progress=True, inputs=watch(inputs))
    folders = [out / name for name in region_names(brains)] if len(brains) > 1 else [out]
    planned = {}
    for folder, data in zip(folders, brains, strict=True):
        print(*rsa_readings(data, [file for file, _ in files]), sep="\n", flush=True)
        models = [each for file, apart in files for each in file.inputs(data, apart)]
        check_names(each.name for each in models)
        measure = choose_measure(compare, any(each.tied for each in models))
        sizes = test_stimuli, test_subjects, resample
        replayed = read_splits(splits, data) if splits else ()
        plan = FitPlan(folds, choose_offset(offset, measure), seed, *sizes, measure, replayed)
        planned[folder] = {
            each.name: fit_stages(
                data,
                each,
                plan,
                len(replayed) or bootstraps,
                control=models[-1] if control and each is not models[-1] else None,
                estimate=not splits,
                compact=False,
            )
            for each in models
        }
    missing = checked(runner.plan(s for by in planned.values() for fit in by.values() for s in fit))
    for folder in folders:
        check_output(folder, OUTPUTS, inputs)
    why = ", because a model has ties" if measure == "rho-a" and not compare else ""
    print(
        f"Models and the ceiling are scored by {measure}{why}.",
        describe_plan(missing),
        sep="\n",
        flush=True,
    )
    if dry_run:
        return
    runner.compute(missing)
    for folder, fits in planned.items():
        results = {name: join_blocks(runner.results(stages), name) for name, stages in fits.items()}
        write_outputs(folder, outputs := fit_outputs(results))
        _report(outputs["summary.csv"], outputs["comparisons.csv"], next(iter(results.values())))
        print(f"Wrote {', '.join(OUTPUTS)} to {folder}")


def _report(summary: pd.DataFrame, tests: pd.DataFrame, result: xr.Dataset) -> None:
    from rsa_utils.stats.bootstrap import ALPHA, has_signal

    columns = ["model", "variant", "estimate", "mean", "low", "high"]
    whole = summary.loc[summary.layer == "all", columns].dropna(axis=1, how="all")
    print(whole.to_string(index=False, float_format="{:.3f}".format))
    if len(pairs := tests[tests.test.isin(["models", "control"])]):
        found = pairs[pairs.p < ALPHA].drop(columns="test")
        print(f"{len(found)} of {len(pairs)} tests are significant. Any others are inconclusive.")
        if len(found):
            print(found.to_string(index=False, float_format="{:.3f}".format, max_rows=30))
    if not has_signal(result.ceiling):
        print("The lower ceiling's 95% interval includes zero, so no share of it is given.")
    if redraws := int(result.redraws.sum()):
        print(f"{redraws} draws had too few distinct stimuli or subjects, and were redrawn.")
    if (share := summary.zero_weights.max()) > 0:
        print(f"Up to {share:.1%} of a fit's folds had no positive weight, and scored 0.")
