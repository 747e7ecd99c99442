"""`rsa-book fit`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from rsa_utils import limits
from rsa_utils.errors import InputError
from rsa_utils.pipeline.commands import options

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


def fit(
    brain: Annotated[
        Path, Option(metavar="FILE", help="One RDM per subject: FILE, FILE:VARIABLE or a folder.")
    ],
    model: Annotated[
        list[Path], Option(metavar="FILE", help="A model's layer RDMs or features. Repeatable.")
    ],
    out: options.Out,
    bootstraps: Annotated[int, Option(min=1, max=limits.MAX_BOOTSTRAPS, help="Resamples.")] = 1000,
    folds: Annotated[int, Option(min=1, max=limits.MAX_FOLDS, help="Folds in each.")] = 200,
    test_stimuli: Annotated[int | None, Option(help="Held out.", show_default="a fifth")] = None,
    test_subjects: Annotated[int | None, Option(help="Held out.", show_default="a fifth")] = None,
    offset: Annotated[bool, Option(help="Fit a free constant beside the weights.")] = True,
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
    from rsa_utils.pipeline import fit_files
    from rsa_utils.pipeline.outputs import check_output
    from rsa_utils.pipeline.progress import describe_plan
    from rsa_utils.pipeline.readings import rsa_readings
    from rsa_utils.pipeline.runner import Runner, checked
    from rsa_utils.pipeline.stages.rsa import fits
    from rsa_utils.pipeline.stages.rsa.brain import read_brain
    from rsa_utils.pipeline.store import user_store
    from rsa_utils.pipeline.watch import watch
    from rsa_utils.rsa.reweighting import reweight

    brain, paths = brain.absolute(), [path.absolute() for path in model]
    fit_files.check_names([fits.model_name(path) for path in paths])
    rdms = read_brain(brain)
    print(*rsa_readings(brain, paths, distance, components), sep="\n", flush=True)
    check_out = partial(check_output, out, fit_files.OUTPUTS, [brain, *paths, splits])
    if splits:
        if test_stimuli or test_subjects:
            raise InputError("--splits says what is held out. Leave out the --test options.")
        given = fit_files.read_splits(splits, rdms)
        models = [fits.read_matching_model(path, brain, distance, components) for path in paths]
        check_out()
        print(f"To compute: {len(given)} given folds for each of {len(models)} models.")
        if dry_run:
            return
        indices = range(len(given))
        results = {
            m.name: reweight(rdms, m, given, indices, offset=offset, jobs=jobs) for m in models
        }
    else:
        plan = fits.FitPlan(folds, offset, seed, test_stimuli, test_subjects, resample)
        inputs = [fits.file_model(path, brain, distance, components) for path in paths]
        blocks = {
            m.name: fits.fit_stages(brain, m, plan, bootstraps, compact=False) for m in inputs
        }
        runner = Runner(user_store(), jobs, scheduler, progress=True, inputs=watch(brain, paths))
        missing = checked(runner.plan(stage for stages in blocks.values() for stage in stages))
        check_out()
        print(describe_plan(missing), flush=True)
        if dry_run:
            return
        runner.compute(missing)
        results = {name: fits.join_blocks(runner.results(s), name) for name, s in blocks.items()}
    _report(fit_files.write_fit(results, out), next(iter(results.values())))
    print(f"Wrote scores.csv, summary.csv, weights.csv and scores.png to {out}")


def _report(summary: pd.DataFrame, result: xr.Dataset) -> None:
    from rsa_utils.stats.bootstrap import has_signal

    whole = summary.loc[summary.layer == "all", ["model", "variant", "mean", "low", "high"]]
    print(whole.to_string(index=False, float_format="{:.3f}".format))
    if not has_signal(result.ceiling):
        print("These data hold no reliable signal: the lower ceiling is not clearly above zero.")
    if redraws := int(result.redraws.sum()):
        print(f"{redraws} draws had too few distinct stimuli or subjects, and were redrawn.")
    if (share := summary.zero_weights.max()) > 0:
        print(f"Up to {share:.1%} of a fit's folds had no positive weight, and scored 0.")
