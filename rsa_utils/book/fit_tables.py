"""The reweighting analysis on a user's files, as tables and a figure."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.data.readers import read_text
from rsa_utils.errors import InputError
from rsa_utils.experiments.rsa.brain import read_brain
from rsa_utils.experiments.rsa.file_models import CEILING
from rsa_utils.plots.comparisons import plot_models
from rsa_utils.rsa.resampling import SIDE_STIMULI, SIDE_SUBJECTS, Draw, Resample
from rsa_utils.rsa.reweighting import WHOLE, measure_of
from rsa_utils.stats.bootstrap import explainable_share, p_greater, summarise
from rsa_utils.stats.model_comparison import compare_models

OUTPUTS = ("scores.csv", "summary.csv", "weights.csv", "comparisons.csv", "scores.png")
_KEYS = ["model", "layer", "variant"]


def read_splits(path: Path, brain: Path) -> tuple[Resample, ...]:
    """Resamples with one fold each, from a JSON list.

    An entry has `stimuli` and `subjects`, as drawn, and the distinct `test_stimuli` and
    `test_subjects` that are held out. Indices count from 0.
    """
    try:
        entries = json.loads(read_text(path))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as JSON: {error}") from None
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{path} must hold a list of resamples.")
    subjects, stimuli, _ = read_brain(brain).matrices.shape

    def draw(entry: object, kind: str, size: int, side: int) -> Draw:
        names = (kind, f"test_{kind}")
        if not (isinstance(entry, dict) and all(isinstance(entry.get(n), list) for n in names)):
            raise InputError(f"It needs the lists `{kind}` and `test_{kind}`.")
        return Draw.from_indices(entry[kind], entry[f"test_{kind}"], size, side, kind)

    resamples = []
    for index, entry in enumerate(entries):
        try:
            drawn = draw(entry, "stimuli", stimuli, SIDE_STIMULI)
            resamples.append(Resample(drawn, draw(entry, "subjects", subjects, SIDE_SUBJECTS)))
        except InputError as error:
            raise InputError(f"{path}, resample {index}: {error}") from None
    return tuple(resamples)


def fit_outputs(results: Mapping[str, xr.Dataset]) -> dict[str, Any]:
    """The tables and the figure of `OUTPUTS`, by name."""
    tests = compare_models(results)
    tables = score_table(results), summary_table(results), weight_table(results), tests
    return dict(zip(OUTPUTS, (*tables, plot_models(results, tests, layers=True)), strict=True))


def score_table(results: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """A row for each resample, model, layer and variant. The ceiling is a model of its own."""
    tables = [_long(scores.rename("score"), name) for name, scores in _scores(results).items()]
    table = pd.concat(tables).dropna().sort_values("bootstrap", kind="stable")
    return table[["bootstrap", *_KEYS, "score"]]


def summary_table(results: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """Each score's bootstrap summary, its test against the ceiling, and its share of it."""
    first, tables = next(iter(results.values())), []
    ceiling = first.ceiling
    estimates = _scores(results, "estimate", "ceiling_estimate") if "estimate" in first else {}
    for name, scores in _scores(results).items():
        summary = summarise(scores)
        if name != CEILING:
            summary["p_below_ceiling"] = p_greater(ceiling.sel(bound="lower", drop=True), scores)
            summary["explainable_share"] = explainable_share(scores, ceiling)
            summary["zero_weights"] = results[name].zero_weights
        summary["estimate"] = estimates.get(name, np.nan)
        tables.append(_long(summary, name))
    table = pd.concat(tables).dropna(subset="mean").assign(measure=measure_of(first))
    return table.set_index(_KEYS).reset_index()


def weight_table(results: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """Mean weights: a layer's in the whole network (no `component`), and a component's in it."""
    tables = []
    for name, result in results.items():
        tables.append(_long(result.layer_weight.rename("weight"), name))
        if "component_weight" in result:
            tables.append(
                _long(result.component_weight.rename("weight"), name).assign(variant="fitted")
            )
    table = (
        pd.concat(tables).dropna(subset="weight").reindex(columns=[*_KEYS, "component", "weight"])
    )
    return table.astype({"component": "Int64"})


def _scores(
    results: Mapping[str, xr.Dataset], score: str = "score", ceiling: str = "ceiling"
) -> dict[str, xr.DataArray]:
    bounds = next(iter(results.values()))[ceiling].rename(bound="variant")
    scores = {name: result[score] for name, result in results.items()}
    return scores | {CEILING: bounds.expand_dims(layer=[WHOLE], axis=-2)}


def _long(values: xr.DataArray | xr.Dataset, model: str) -> pd.DataFrame:
    return values.to_dataframe().reset_index().assign(model=model)
