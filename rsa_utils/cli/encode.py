"""`rsa-book encode`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from rsa_utils.cli import options

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


def encode(
    features: Annotated[list[str], Option(metavar="FILE", help="Images x units. Repeatable.")],
    responses: Annotated[
        str,
        Option(metavar="FILE", help="Sites x images x trials, padded with NaN; or sites x images."),
    ],
    out: options.Out,
    repeats: Annotated[int, Option(min=1, max=1000, help="Random splits of the images.")] = 10,
    groups: Annotated[
        str | None, Option(metavar="FILE", help="A label per image. Groups are never split.")
    ] = None,
    splits: Annotated[
        Path | None, Option(metavar="FILE", help="JSON lists of held-out images, counted from 0.")
    ] = None,
    regression: Annotated[
        Literal["pls", "ridge"] | None,
        Option(help="How sites are fitted.", show_default="ridge; with --components, pls"),
    ] = None,
    components: Annotated[
        int | None, Option(min=1, help="Components of PLS.", show_default="25")
    ] = None,
    tokens: Annotated[
        Literal["all", "class", "mean"], Option(help="What to keep of images x tokens x width.")
    ] = "all",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    dry_run: options.DryRun = False,
) -> None:
    """Predict each recorded site from a model's features, on held-out images."""
    from rsa_utils.book.encode_tables import OUTPUTS, area_table, encode_outputs
    from rsa_utils.book.outputs import check_output, write_outputs
    from rsa_utils.encoding import Regression
    from rsa_utils.experiments.encoding.feature_files import FeatureFile
    from rsa_utils.experiments.encoding.files import plan_encoding
    from rsa_utils.pipeline.progress import describe_plan
    from rsa_utils.pipeline.runner import Runner
    from rsa_utils.pipeline.store import user_store
    from rsa_utils.pipeline.watch import watch

    method = Regression(regression or ("pls" if components else "ridge"), components or 25)
    inputs = watch([Path(file) for file in (*features, responses)])
    files = [FeatureFile(source, tokens) for source in features]
    job = plan_encoding(files, responses, method, repeats, seed, groups, splits)
    check_output(out, OUTPUTS, [*features, responses, groups, splits])
    runner = Runner(user_store(shipped=False), jobs, scheduler, progress=True, inputs=inputs)
    stages = list(job.stages.values())
    print(*job.notes, describe_plan(runner.plan(stages)), sep="\n", flush=True)
    if dry_run:
        return
    scores = job.scores(runner.results(stages))
    write_outputs(out, outputs := encode_outputs(scores))
    _report(area_table(scores), outputs["comparisons.csv"], next(iter(scores.values())))
    print(f"Wrote {', '.join(OUTPUTS)} to {out}.")


def _report(areas: pd.DataFrame, tests: pd.DataFrame, scores: xr.Dataset) -> None:
    from rsa_utils.encoding.predictivity import LOW_RELIABILITY

    reliability, tested = scores["reliability"], scores.sizes["split"] > 1
    measures = {"r": ("Median held-out r", ".3f")}
    if (reliability > 0).any():
        measures["explained_variance"] = ("Median explained variance", ".1%")
        print(f"Median reliability: {areas['reliability'].iloc[0]:.3f}.")
    for model, area in areas.iterrows():
        for name, (title, form) in measures.items():
            interval = (
                f" (95% interval {area[name + '_low']:{form}} to {area[name + '_high']:{form}})"
            )
            print(f"{model}: {title}: {area[name]:{form}}{interval if tested else ''}.")
    if not tested:
        print("One split gives no interval and no test. Use several.")
    elif len(tests):
        print(tests.to_string(index=False, float_format="{:.3f}".format, max_rows=30))
    sites, unrepeated = scores.sizes["site"], int(reliability.isnull().sum())
    if unrepeated < sites and reliability.median() < LOW_RELIABILITY:
        print(f"The median reliability is below {LOW_RELIABILITY}, so trust r and not the ratio.")
    for count, cause in (
        (areas["left_out"].iloc[0], "their reliability is at or below 0"),
        (unrepeated, "without repeated trials there is no reliability to divide by"),
    ):
        if count:
            print(f"{count:.0f} of {sites} sites are left out of explained variance: {cause}.")
