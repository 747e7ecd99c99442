"""Stored encoding scores, arranged as the tables and tests that the chapters show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.encoding.population import MIN_POPULATION_SITES
from rsa_utils.encoding.predictivity import area_predictivity, best_layer, site_scores, split_spread
from rsa_utils.experiments.encoding import sites
from rsa_utils.experiments.encoding.it_rdms import IT_RDMS, it_rdm_stage
from rsa_utils.experiments.encoding.model_source import ModelSource
from rsa_utils.experiments.encoding.models import model_sources
from rsa_utils.experiments.encoding.populations import (
    Population,
    encoding_settings,
    populations,
)
from rsa_utils.experiments.study import Study
from rsa_utils.pipeline.stage import Results
from rsa_utils.stats.paired import compare_encoding_models


@dataclass(frozen=True)
class PopulationScores:
    """One population's own scores, and each model's on it. A layer's `label` names it uniquely."""

    population: Population
    own: xr.Dataset
    models: Sequence[tuple[ModelSource, xr.Dataset]]

    @property
    def title(self) -> str:
        """The area and the recording."""
        return self.population.title

    @property
    def sites(self) -> int:
        """How many sites there are, leaving out the unreliable ones."""
        return int((~(self.own["reliability"] <= 0)).sum())

    @property
    def is_population(self) -> bool:
        """Whether there are enough sites to say something about the area."""
        return self.sites >= MIN_POPULATION_SITES

    @property
    def has_trials(self) -> bool:
        """Whether there is a reliability to divide by, for any site."""
        return bool((self.own["reliability"] > 0).any())

    @property
    def measure(self) -> str:
        """What a ``score`` is."""
        return "Explained variance (%)" if self.has_trials else "Held-out correlation r"

    @property
    def data(self) -> str:
        """The data in a few words, for captions and for the scorecard."""
        count = self.own.sizes["site"]
        sites = "one site" if count == 1 else f"{count} sites"
        return f"{self.title}, {sites}, {self.own.attrs['images']:,} images"

    def text(self, score: float) -> str:
        """A score, or a difference of two, with its unit."""
        return f"{score:.1f}%" if self.has_trials else f"{score:.2f}"

    def stacked(self, variable: str) -> xr.DataArray:
        """One variable of every layer of every model, along the dimension ``label``."""
        return stack_layers(self.models, variable)

    def model(self, name: str) -> xr.Dataset:
        """One model's stored scores."""
        return next(scores for source, scores in self.models if source.name == name)

    @cached_property
    def layers(self) -> pd.DataFrame:
        """A row a layer: its medians over sites, and whether it is its model's ``best``."""
        reliability = self.own["reliability"]
        area = area_predictivity(self.stacked("r"), reliability).to_dataframe()
        best = [
            np.arange(scores.sizes["layer"]) == best_layer(scores["r"], reliability)
            for _, scores in self.models
        ]
        name, unit = ("explained_variance", 100) if self.has_trials else ("r", 1)
        return describe_layers(self.models).assign(
            r=area["r"],
            reliability=area["reliability"],
            score=unit * area[name],
            sd=unit * area[f"{name}_sd"],
            best=np.concatenate(best),
        )

    @property
    def bars(self) -> pd.DataFrame:
        """The rows of `layers` that a bar chart shows: of a network, only the best layer."""
        return self.layers[(self.layers["kind"] != "network") | self.layers["best"]]

    @property
    def short_names(self) -> dict[str, str]:
        """Networks' labels without the layer, whose name may not fit beside a figure."""
        return {label: str(self.layers["model"][label]) for label in self.of_kind("network")}

    @property
    def medians(self) -> pd.DataFrame:
        """`bars` as a reader sees them: r, reliability and their ratio side by side."""
        names = {"reliability": "Reliability", "score": self.measure, "sd": "SD over splits"}
        columns = ["r", *names] if self.has_trials else ["r", "sd"]
        return self.bars[columns].rename(columns=names).rename_axis("Model")

    def of_kind(self, kind: str) -> list[str]:
        """Labels of the `bars` of one kind of model."""
        return list(self.bars.index[self.bars["kind"] == kind])

    def best_of(self, kind: str) -> str | None:
        """The label with the highest score among the models of one kind."""
        scores = self.layers.loc[self.of_kind(kind), "score"].dropna()
        return str(scores.idxmax()) if len(scores) else None

    def by_site(self) -> pd.DataFrame:
        """Scores, site x label."""
        return self._scores(self.stacked("r").mean("split")).to_pandas().T

    def quote(self, *labels: str | None) -> str:
        """These layers' scores, as the scorecard gives them."""
        scores = self.layers["score"]
        quoted = [f"{label} {self.text(scores[label])}" for label in labels if label in scores]
        return ", ".join(quoted) or "not computed"

    def compare(self, wanted: Iterable[tuple[str | None, str | None]]) -> pd.DataFrame:
        """`compare_encoding_models` between labels. A pair that the study lacks is dropped."""
        known = set(self.layers.index)
        pairs = [(a, b) for a, b in dict.fromkeys(wanted) if a and b and a != b and {a, b} <= known]
        layers = xr.Dataset({"r": self.stacked("r"), "reliability": self.own["reliability"]})
        scores = {label: layers.sel(label=label, drop=True) for pair in pairs for label in pair}
        tests = compare_encoding_models(scores, pairs)
        tests[["difference", "low", "high"]] *= 100 if self.has_trials else 1
        return tests

    def _scores(self, r: xr.DataArray) -> xr.DataArray:
        return site_scores(r, self.own["reliability"]) * (100 if self.has_trials else 1)


def population_scores(study: Study, results: Results) -> list[PopulationScores]:
    """The scores of each of the study's populations. `results` turns stages into data sets."""
    sources, found = model_sources(study), []
    for population in populations(study):
        meeting = sites.sources_for(study, population, sources)
        own, *scores = results(
            [sites.population_stage(study, population)]
            + [sites.predictivity_stage(study, population, source) for source in meeting]
        )
        found.append(PopulationScores(population, own, _with_layers(meeting, scores)))
    return found


def decoding_scores(
    study: Study, results: Results, population: Population
) -> list[tuple[ModelSource, xr.Dataset]]:
    """Each image-computable model's decoding of the images that a population saw."""
    sources = [source for source in model_sources(study) if source.kind != "observer"]
    stages = [sites.decoding_stage(study, population, source) for source in sources]
    return _with_layers(sources, results(stages))


def it_rdm_scores(study: Study, results: Results) -> dict[str, pd.DataFrame]:
    """For each recorded IT RDM, a row a layer with its ``score``, ``sd`` and the ``ceiling``."""
    sources, tables = model_sources(study), {}
    for name in encoding_settings(study).it_rdms:
        models = _with_layers(sources, results([it_rdm_stage(study, name, s) for s in sources]))
        tables[IT_RDMS[name][0]] = describe_layers(models).assign(
            score=stack_layers(models, "similarity").values,
            sd=stack_layers(models, "sd").values,
            ceiling=models[0][1]["ceiling"].item(),
        )
    return tables


def describe_layers(models: Sequence[tuple[ModelSource, xr.Dataset]]) -> pd.DataFrame:
    """A row a layer, by label: ``model``, ``kind``, ``layer``, and ``depth`` if it has several."""
    rows = {}
    for source, scores in models:
        last = scores.sizes["layer"] - 1
        for index, layer in enumerate(scores["layer"].values):
            label = f"{source.name} {layer}" if last else source.name
            rows[label] = source.name, source.kind, str(layer), index / last if last else np.nan
    return pd.DataFrame.from_dict(rows, "index", columns=["model", "kind", "layer", "depth"])


def stack_layers(models: Sequence[tuple[ModelSource, xr.Dataset]], variable: str) -> xr.DataArray:
    """One variable of every layer of every model, along the dimension ``label``."""
    joined = xr.concat([scores[variable].drop_vars("layer") for _, scores in models], "layer")
    labels = describe_layers(models).index.to_numpy(str)
    return joined.rename(layer="label").assign_coords(label=labels).astype(float)


def over_splits(scores: xr.DataArray) -> pd.DataFrame:
    """The mean ``score`` and its ``sd``, from scores with one dimension besides ``split``."""
    return pd.DataFrame(
        {"score": scores.mean("split").to_series(), "sd": split_spread(scores).to_series()}
    )


def _with_layers(
    sources: Sequence[ModelSource], scores: Sequence[xr.Dataset]
) -> list[tuple[ModelSource, xr.Dataset]]:
    """Drop the models that had nothing to work on, such as an observer without its labels."""
    return [pair for pair in zip(sources, scores, strict=True) if pair[1].sizes.get("layer")]
