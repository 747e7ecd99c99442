"""Stored scores of the searches and of HMO, arranged as the tables that the chapters show."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from rsa_utils.encoding import spearman_brown
from rsa_utils.experiments.encoding.it_rdms import IT_RDMS
from rsa_utils.experiments.encoding.results import Results
from rsa_utils.experiments.search import hmo_transfer, rendered_decoding
from rsa_utils.experiments.search.experiments import EXPERIMENTS, RANDOM, experiment_stage
from rsa_utils.experiments.study import Study

MIN_MODELS = 30  # with fewer, even the paper's weakest correlation could well be missed


@dataclass(frozen=True)
class Experiments:
    """The trials of the three experiments, by title."""

    trials: Mapping[str, xr.Dataset]

    @classmethod
    def of(cls, study: Study, results: Results) -> Experiments:
        """A study's experiments. `results` turns stages into data sets."""
        stages = [experiment_stage(study, title) for title in EXPERIMENTS]
        return cls(dict(zip(EXPERIMENTS, results(stages), strict=True)))

    @property
    def populations(self) -> dict[str, str]:
        """The axis label of each recorded population, by title. The first one steered."""
        has_trials = self.trials[RANDOM]["has_trials"].to_series()
        measures = has_trials.map({True: "Explained variance", False: "Held-out r"})
        return {str(title): f"{measure}, {title}" for title, measure in measures.items()}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """`model_scores` of the candidates that were not degenerate, indexed by trial."""
        return {
            title: model_scores(trials)[~trials["degenerate"].values]
            for title, trials in self.trials.items()
        }

    def data(self, population: str) -> str:
        """What a correlation with one population rests on, for the scorecard."""
        first = self.trials[RANDOM]
        return (
            f"{population}, {first['sites'].sel(population=population).item()} site(s); "
            f"{first.attrs['rendered']:,} rendered images in place of the paper's; "
            f"{first.sizes['trial']:,} candidates a search"
        )

    def correlations(self) -> pd.DataFrame:
        """For each experiment and neural measure, the `correlation` with performance."""
        rows = {
            (title, measure): correlation(table["performance"], table[measure])
            for title, table in self.tables.items()
            for measure in table.columns.drop(table.filter(like="performance").columns)
            if not measure.startswith("steering")
        }
        return pd.DataFrame(rows).T.rename_axis(["Experiment", "Measure"]).astype({"n": int})

    def reliabilities(self) -> pd.DataFrame:
        """How well two disjoint sets of test images agree on the candidates, stepped up to both."""
        rows = {}
        for title, trials in self.trials.items():
            axes = {"Performance": trials["performance"]}
            axes |= {name: trials["predictivity"].sel(population=name) for name in self.populations}
            halves = {name: values.to_pandas().corr().iloc[0, 1] for name, values in axes.items()}
            rows[title] = {name: spearman_brown(np.array(r)).item() for name, r in halves.items()}
        return pd.DataFrame(rows).T.rename_axis("Experiment")

    def parameters(self, title: str) -> pd.DataFrame:
        """The points of the rows of `tables[title]`: NaN where a parameter had no effect."""
        return pd.DataFrame(self.trials[title]["point"].to_pandas()).loc[self.tables[title].index]


def model_scores(scores: xr.Dataset) -> pd.DataFrame:
    """A row a model: ``performance``, a column for each population and RDM, and what steered."""
    means = scores.mean("fold", skipna=False)
    table = pd.DataFrame(means["predictivity"].transpose("trial", "population").to_pandas())
    for name in means["rdm"].values if "rdm" in means.coords else ():
        table[f"RDM of {IT_RDMS[name][0]}"] = means["rdm_similarity"].sel(rdm=name).values
    columns = ["performance", "steering_performance", "steering_predictivity"]
    return table.rename_axis(columns=None).assign(**{name: means[name].values for name in columns})


def correlation(x: pd.Series, y: pd.Series) -> dict[str, float]:
    """Pearson's ``r`` over ``n`` models, with its 95% interval and two-sided ``p``."""
    both = x.notna() & y.notna()
    if both.sum() < 4:
        return {"n": both.sum(), **dict.fromkeys(("r", "low", "high", "p"), np.nan)}
    result = stats.pearsonr(x[both], y[both])
    low, high = result.confidence_interval()
    return {"n": both.sum(), "r": result.statistic, "low": low, "high": high, "p": result.pvalue}


def is_positive(found: Mapping[str, float] | pd.Series) -> bool | None:
    """Whether a `correlation` is positive at p < 0.05; None if too few models failed to show it."""
    if found["low"] > 0:
        return True
    return False if found["n"] >= MIN_MODELS or found["high"] < 0 else None


def model_points(study: Study, results: Results) -> pd.DataFrame:
    """`model_scores` and the ``kind`` of the observer, the controls and HMO, by name."""
    sources = rendered_decoding.rendered_sources(study)
    scores = results([rendered_decoding.point_stage(study, source) for source in sources])
    placed = [source for source, score in zip(sources, scores, strict=True) if score]
    table = model_scores(xr.concat([score for score in scores if score], "trial"))
    return table.assign(kind=[s.kind for s in placed]).set_axis([s.name for s in placed])


def rendered_accuracy(study: Study, results: Results) -> xr.Dataset:
    """Percent correct by ``model`` and ``level``. See `rendered_decoding.decoding_stage`."""
    sources = [s for s in rendered_decoding.rendered_sources(study) if s.kind != "observer"]
    levels = []
    for level in rendered_decoding.LEVELS:
        stages = [rendered_decoding.decoding_stage(study, source, level) for source in sources]
        levels.append(xr.concat(results(stages), "model"))
    return (100 * xr.concat(levels, "level")).assign_coords(
        level=list(rendered_decoding.LEVELS),
        model=[source.name for source in sources],
        kind=("model", [source.kind for source in sources]),
    )


def mixture_accuracy(study: Study, results: Results) -> dict[str, xr.DataArray]:
    """Percent correct (draw, components, split) for each rule of choosing components."""
    found: dict[str, list[xr.DataArray]] = {}
    for result in results(hmo_transfer.mixture_stages(study)):
        found.setdefault(result.attrs["rule"], []).append(100 * result["accuracy"])
    return {rule: xr.concat(draws, "draw") for rule, draws in found.items()}
