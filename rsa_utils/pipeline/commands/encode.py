"""`rsa-book encode`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from rsa_utils.pipeline.commands import options

if TYPE_CHECKING:
    import xarray as xr


def encode(
    features: Annotated[str, Option(metavar="FILE", help="Images x units.")],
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
    regression: Annotated[Literal["pls", "ridge"], Option(help="How sites are fitted.")] = "pls",
    components: Annotated[int, Option(min=1, help="Components of PLS.")] = 25,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    dry_run: options.DryRun = False,
) -> None:
    """Predict each recorded site from a model's features, on held-out images."""
    from rsa_utils.encoding import Regression
    from rsa_utils.pipeline.encode_files import OUTPUTS, site_table
    from rsa_utils.pipeline.outputs import check_output, write_outputs
    from rsa_utils.pipeline.progress import describe_plan
    from rsa_utils.pipeline.runner import Runner
    from rsa_utils.pipeline.stages.encoding.files import plan_encoding
    from rsa_utils.pipeline.store import user_store
    from rsa_utils.pipeline.watch import watch
    from rsa_utils.plots.recordings import site_summary

    method = Regression(regression, components)
    inputs = watch(Path(features), Path(responses))
    job = plan_encoding(features, responses, method, repeats, seed, groups, splits)
    check_output(out, OUTPUTS, [features, responses, groups, splits])
    runner = Runner(user_store(shipped=False), jobs, scheduler, progress=True, inputs=inputs)
    print(*job.notes, describe_plan(runner.plan(job.stages)), sep="\n", flush=True)
    if dry_run:
        return
    scores = job.scores(runner.results(job.stages))
    sites = site_table(scores)
    write_outputs(out, {"sites.csv": sites, "sites.png": site_summary(sites)})
    print(_summary(scores), f"Wrote sites.csv and sites.png to {out}.", sep="\n")


def _summary(scores: xr.Dataset) -> str:
    from rsa_utils.encoding.predictivity import LOW_RELIABILITY, area_predictivity

    area = area_predictivity(scores["r"], scores["reliability"]).to_pandas()
    sites, unrepeated = scores.sizes["site"], int(scores["reliability"].isnull().sum())
    lines = [f"Median held-out r: {area['r']:.3f}."]
    if (scores["reliability"] > 0).any():
        spread = f" (SD over splits {area['explained_variance_sd']:.1%})"
        lines.append(
            f"Median reliability: {area['reliability']:.3f}. Median explained variance: "
            f"{area['explained_variance']:.1%}{spread if scores.sizes['split'] > 1 else ''}."
        )
    if unrepeated < sites and scores["reliability"].median() < LOW_RELIABILITY:
        lines.append("These data hold almost no reliable signal, so trust r and not the ratio.")
    for count, cause in (
        (area["left_out"], "their reliability is at or below 0"),
        (unrepeated, "without repeated trials there is no reliability to divide by"),
    ):
        if count:
            lines.append(
                f"{count:.0f} of {sites} sites are left out of explained variance: {cause}."
            )
    return "\n".join(lines)
