"""The tables of encoding scores that `rsa-book encode` and `rsa-book build` write."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.encoding import area_predictivity, explained_variance
from rsa_utils.experiments.encoding.experiment import EncodingExperiment
from rsa_utils.plots.comparisons import plot_encoding_models
from rsa_utils.plots.recordings import site_summary
from rsa_utils.stats.paired import compare_encoding_models
from rsa_utils.text import file_name

OUTPUTS = ("sites.csv", "predictions.csv", "comparisons.csv", "sites.png")


def encode_outputs(scores: Mapping[str, xr.Dataset]) -> dict[str, Any]:
    """The tables and the figure of `OUTPUTS`, by name, from each model's `neural_predictivity`."""
    tables = encode_tables(scores)
    if len(scores) == 1:
        return tables | {"sites.png": site_summary(tables["sites.csv"])}
    areas = area_table(scores)
    name = "explained_variance" if areas["explained_variance"].notna().any() else "r"
    bars = areas[[name, f"{name}_low", f"{name}_high"]].set_axis(["score", "low", "high"], axis=1)
    label = f"{name.replace('_', ' ')} of the median site"
    return tables | {"sites.png": plot_encoding_models(bars, tables["comparisons.csv"], label)}


def encoding_tables(experiment: EncodingExperiment) -> dict[str, pd.DataFrame]:
    """By path within a build's folder, each population's `encode_tables` for the best layers."""
    tables: dict[str, pd.DataFrame] = {}
    for number, (title, scores) in enumerate(experiment.scores.items(), start=1):
        folder = f"encoding/{file_name(f'{number} {title}')}"
        tables |= {f"{folder}/{name}": x for name, x in encode_tables(scores.best_layers).items()}
    return tables


def encode_tables(scores: Mapping[str, xr.Dataset]) -> dict[str, pd.DataFrame]:
    """The sites' scores, the comparisons, and the predictions if they were kept."""
    sites = _by_model(scores, site_table)
    model = sites.pop("model")
    tables = {
        "sites.csv": sites.assign(model=model) if len(scores) > 1 else sites,
        "comparisons.csv": compare_encoding_models(scores),
    }
    if all("predicted" in each for each in scores.values()):
        tables["predictions.csv"] = _by_model(scores, prediction_table)
    return tables


def area_table(scores: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """A row of `area_predictivity` for each model."""
    areas = {
        name: area_predictivity(
            each["r"], each["reliability"], each.attrs["test_fraction"]
        ).to_pandas()
        for name, each in scores.items()
    }
    return pd.DataFrame(areas).T


def site_table(scores: xr.Dataset) -> pd.DataFrame:
    """A row a site: ``site, r, reliability, explained_variance``."""
    sites = scores[["r", "reliability"]].assign(r=scores["r"].mean("split"))
    ratio = explained_variance(sites["r"], sites["reliability"])
    return sites.assign(explained_variance=ratio).to_dataframe().reset_index()


def prediction_table(scores: xr.Dataset) -> pd.DataFrame:
    """A row for each split and held-out image, and a column for each site."""
    predicted = scores["predicted"].transpose("split", "image", "site").values
    split, image = np.nonzero(~np.isnan(predicted[..., 0]))
    rows = pd.MultiIndex.from_arrays(
        [split, scores["image"].values[image]], names=["split", "image"]
    )
    table = pd.DataFrame(predicted[split, image], rows, scores["site"].values)
    return table.reset_index(allow_duplicates=True)


def _by_model(
    scores: Mapping[str, xr.Dataset], table: Callable[[xr.Dataset], pd.DataFrame]
) -> pd.DataFrame:
    tables = pd.concat(
        [table(each) for each in scores.values()], keys=[*scores], names=["model", None]
    )
    return tables.reset_index("model", allow_duplicates=True)
