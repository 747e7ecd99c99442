"""The tables that a build writes beside the book, in the form that `fit` and `encode` give them."""

from pathlib import Path

import pandas as pd
import xarray as xr

from rsa_utils.book.contents import Contents
from rsa_utils.book.encode_tables import encode_tables
from rsa_utils.book.outputs import write_table
from rsa_utils.experiments.encoding.results import PopulationScores, population_scores
from rsa_utils.experiments.rsa import comparisons
from rsa_utils.pipeline.stage import Results
from rsa_utils.text import file_name

TABLES = ("comparisons.csv", "encoding")


def write_tables(contents: Contents, results: Results, folder: Path) -> None:
    """Write those of `TABLES` whose chapters are in the book."""
    tables: dict[Path, pd.DataFrame] = {}
    if "rsa.comparisons" in contents.reads:
        tables[folder / "comparisons.csv"] = comparisons.table(contents.study, results)
    if "encoding.sites" in contents.reads:
        for number, scores in enumerate(population_scores(contents.study, results), start=1):
            place = folder / "encoding" / file_name(f"{number} {scores.title}")
            tables |= {place / name: x for name, x in encode_tables(_best_layers(scores)).items()}
    for path, table in tables.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_table(table, path)


def _best_layers(scores: PopulationScores) -> dict[str, xr.Dataset]:
    """Each model's best layer, by label, as `neural_predictivity` would give it."""
    found = {}
    for label, row in scores.layers[scores.layers["best"]].iterrows():
        model = scores.model(row["model"]).sel(layer=row["layer"], drop=True)
        found[str(label)] = model[
            [name for name in ("r", "reliability", "predicted") if name in model]
        ]
    return found
