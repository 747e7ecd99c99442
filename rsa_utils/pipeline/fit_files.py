"""The reweighting analysis on a user's files, as tables and a figure."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import xarray as xr

from rsa_utils.data.readers import read_text
from rsa_utils.errors import InputError
from rsa_utils.pipeline.outputs import write_outputs
from rsa_utils.plots.layer_scores import plot_layer_scores
from rsa_utils.rdms import RDMs
from rsa_utils.rsa.resampling import SIDE_STIMULI, SIDE_SUBJECTS, Draw, Resample
from rsa_utils.rsa.reweighting import WHOLE
from rsa_utils.rsa.scores import ModelScores
from rsa_utils.stats.bootstrap import explainable_share, p_greater, summarise

CEILING = "ceiling"  # its name among the models
OUTPUTS = ("scores.csv", "summary.csv", "weights.csv", "scores.png")
_KEYS = ["model", "layer", "variant"]


def read_splits(path: Path, brain: RDMs) -> list[Resample]:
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
    subjects, stimuli, _ = brain.matrices.shape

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
    return resamples


def write_fit(results: Mapping[str, xr.Dataset], out: Path) -> pd.DataFrame:
    """Write `scores.csv`, `summary.csv`, `weights.csv` and the figure. Returns the summary."""
    summary = summary_table(results)
    figure = plot_layer_scores({name: ModelScores(r) for name, r in results.items()}, "fitting")
    tables = {"scores.csv": score_table(results), "weights.csv": weight_table(results)}
    write_outputs(out, tables | {"summary.csv": summary, "scores.png": figure})
    return summary


def score_table(results: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """A row for each resample, model, layer and variant. The ceiling is a model of its own."""
    tables = [_long(scores.rename("score"), name) for name, scores in _scores(results).items()]
    table = pd.concat(tables).dropna().sort_values("bootstrap", kind="stable")
    return table[["bootstrap", *_KEYS, "score"]]


def summary_table(results: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """Each score's bootstrap summary, its test against the ceiling, and its share of it."""
    ceiling = next(iter(results.values())).ceiling
    tables = []
    for name, scores in _scores(results).items():
        summary = summarise(scores)
        if name != CEILING:
            summary["p_below_ceiling"] = p_greater(ceiling.sel(bound="lower", drop=True), scores)
            summary["explainable_share"] = explainable_share(scores, ceiling)
            summary["zero_weights"] = results[name].zero_weights
        tables.append(_long(summary, name))
    return pd.concat(tables).dropna(subset="mean").set_index(_KEYS).reset_index()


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


def check_names(names: Sequence[str]) -> None:
    """Refuse model names that the tables could not tell apart."""
    for index, name in enumerate(names):
        if name in (CEILING, *names[:index]):
            raise InputError(f"The name {name!r} is taken. Rename that model's file.")


def _scores(results: Mapping[str, xr.Dataset]) -> dict[str, xr.DataArray]:
    ceiling = next(iter(results.values())).ceiling.rename(bound="variant")
    scores = {name: result.score for name, result in results.items()}
    return scores | {CEILING: ceiling.expand_dims(layer=[WHOLE], axis=1)}


def _long(values: xr.DataArray | xr.Dataset, model: str) -> pd.DataFrame:
    return values.to_dataframe().reset_index().assign(model=model)
