"""Sentences and panels that several chapters on recorded sites show alike."""

from collections.abc import Sequence

import pandas as pd

from rsa_utils.book.chapter import Chapter
from rsa_utils.book.claims import INCONCLUSIVE, Outcome, all_of
from rsa_utils.encoding.design import Design
from rsa_utils.encoding.predictivity import LOW_RELIABILITY
from rsa_utils.experiments.encoding.populations import encoding_settings, study_regression
from rsa_utils.experiments.encoding.results import PopulationScores
from rsa_utils.plots.recordings import site_traces
from rsa_utils.plots.site_scores import KIND_COLOURS, model_bars, site_distributions
from rsa_utils.plots.style import ORANGE
from rsa_utils.text import join_words

#: Median explained variance in %, as published in Figures 3 and 5 of Yamins et al. (2014).
PUBLISHED_CONTROLS: dict[str, dict[str, float]] = {
    "IT": {"Category observer": 15, "V1-like": 16, "HMAX": 25, "V2-like": 26},
    "V4": {"Category observer": 8, "V1-like": 11, "HMAX": 24, "V2-like": 34.1},
}
PUBLISHED_HMO = {"IT": (4, 21, 36, 48.5), "V4": (8, 48, 51.7, 33)}


def recipe(chapter: Chapter) -> str:
    """How sites were fitted, in a few words."""
    regression = study_regression(chapter.study)
    if regression.method == "ridge":
        return "ridge regression for each site"
    return f"PLS with {regression.components} components for each site"


def say_data(chapter: Chapter, scores: PopulationScores) -> None:
    """Name the data, what has been inferred about them, and the sites that are left out."""
    caveat = scores.population.recordings.caveat
    left_out = scores.own.sizes["site"] - scores.sites
    text = "**Data: {data}.**" + (" Note that {caveat}." if caveat else "")
    if not scores.sites:
        text += " No site has a reliability above 0, so scores are r."
    elif not scores.has_trials:
        text += " Without repeated trials there is no reliability to divide by, so scores are r."
    elif left_out:
        text += " Sites left out for a reliability at or below 0: {left_out}."
    if scores.has_trials and scores.own["reliability"].median() < LOW_RELIABILITY:
        text += " The median reliability is very low, so trust r and not the percentages."
    chapter.say(text, data=scores.data, caveat=caveat, left_out=left_out)


def show_traces(chapter: Chapter, scores: PopulationScores, name: str) -> None:
    """Example sites' held-out responses under the predictions of HMO and the best other models."""
    others = filter(None, map(scores.best_of, ("network", "control", "observer")))
    labels = [*scores.of_kind("hmo")[::-1], *others]
    colours = KIND_COLOURS | {"control": ORANGE}  # Grey would be lost against the black trace.
    with chapter.needs_download("The figure of recorded and predicted responses"):
        recordings = scores.population.recordings.load().in_area(scores.population.area)
        sites, shown = scores.own["example"].values, scores.own["shown"].values
        classes = Design(recordings.labels.iloc[shown]).classes
        figure = site_traces(
            {f"site {recordings.sites[site]}": recordings.means[site, shown] for site in sites},
            dict(zip(labels, scores.stacked("prediction").sel(label=labels).values, strict=True)),
            [colours[kind] for kind in scores.layers.loc[labels, "kind"]],
            classes,
        )
        choice = " The sites were chosen without regard to any model's score."
        chapter.figure(
            figure,
            name,
            f"Recorded responses (black) and each model's predictions (colour) for the "
            f"{len(shown)} held-out images of the first split. "
            f"{scores.data}.{choice if len(sites) > 1 else ''}",
            alt="Rows of jagged black traces, each overlaid by one model's smoother prediction.",
        )


def show_distributions(chapter: Chapter, scores: PopulationScores, name: str) -> None:
    """Every site's score under each model."""
    if not scores.is_population:
        chapter.left_out("The distribution over sites", f"{scores.title} has too few sites")
        return
    by_site = scores.by_site()[scores.bars.index].rename(columns=scores.short_names)
    chapter.figure(
        site_distributions(by_site, list(scores.bars["kind"]), scores.measure),
        name,
        f"Each dot is a site, and the black line is the median. {scores.data}.",
        alt="A row of dots for each model, showing how its score varies from site to site.",
    )


def show_bars(chapter: Chapter, scores: PopulationScores, name: str) -> None:
    """The median site's score under each model, beside the published one, and as a table."""
    area, published = scores.population.area, None
    caption = f"The median site's score, with its SD over splits. {scores.data}; {recipe(chapter)}."
    if scores.of_kind("network"):
        size = encoding_settings(chapter.study).image_size
        caption += " Each network is shown at its best layer"
        caption += f", and saw the images at {size} pixels." if size else "."
    if chapter.study.papers and area in PUBLISHED_HMO and scores.has_trials:
        layers = zip(scores.of_kind("hmo"), PUBLISHED_HMO[area], strict=False)
        published = PUBLISHED_CONTROLS[area] | dict(layers)
        caption += f" Diamonds are the published values, for the paper's {area} sites and models."
    bars = scores.bars.rename(scores.short_names)
    chapter.figure(
        model_bars({scores.title: bars}, scores.measure, published=published),
        name,
        caption,
        alt="A horizontal bar for each model, with error bars.",
    )
    chapter.table(scores.medians, "Medians over sites. Each column is its own median.", digits=2)


def show_tests(chapter: Chapter, tests: pd.DataFrame, test: str) -> None:
    """A table from `compare_encoding_models` or `compare_over_splits`."""
    if tests.empty:
        chapter.left_out("The table of paired tests", "there are no two models to compare")
        return
    shown = tests.rename(columns=str.capitalize).drop(columns="P")
    shown["p"] = [f"{p:.2g}" for p in tests["p"]]
    interval = ", with its 95% interval" if "low" in tests else ""
    caption = f"The first's score minus the second's{interval}. Two-sided {test}, Holm-corrected."
    chapter.table(shown, caption, digits=2)


def wins(tests: pd.DataFrame, first: str | None, others: Sequence[str | None]) -> Outcome:
    """Whether `first` is significantly above all `others`, or below any. None if not tested."""
    return contest(tests, first, others, "")[1]


def contest(
    tests: pd.DataFrame, first: str | None, others: Sequence[str | None], scores: str
) -> tuple[str, Outcome]:
    """The text `scores` with the p-values of `first` against `others`, and whether it `wins`."""
    rows = tests[(tests["first"] == first) & tests["second"].isin(others)]
    if not others or len(rows) < len(others):
        return scores, None
    signs = zip(rows["difference"] > 0, rows["p"] < 0.05, strict=True)
    outcomes: list[Outcome] = [above if clear else INCONCLUSIVE for above, clear in signs]
    p_values = join_words(f"{p:.2g}" for p in rows["p"])
    return f"{scores}; p = {p_values}", all_of(outcomes)
