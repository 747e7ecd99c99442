"""The tables that a build writes beside the book, in the form that `fit` and `encode` give them."""

from pathlib import Path

import pandas as pd

from rsa_utils.book.contents import Contents
from rsa_utils.book.encode_tables import encoding_tables
from rsa_utils.book.outputs import write_table
from rsa_utils.experiments.rsa.experiment import RSAExperiment
from rsa_utils.stats.model_comparison import compare_models

TABLES = ("comparisons.csv", "encoding")


def write_tables(contents: Contents, folder: Path) -> None:
    """Write those of `TABLES` whose pages are in the book."""
    tables: dict[str, pd.DataFrame] = {}
    if ("rsa", "region") in contents.reads:
        tables["comparisons.csv"] = comparison_table(contents.experiments["rsa"])
    if ("encoding", "score") in contents.reads:
        tables |= encoding_tables(contents.experiments["encoding"])
    for name, table in tables.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_table(table, folder / name)


def comparison_table(experiment: RSAExperiment) -> pd.DataFrame:
    """`compare_models` for each `region`."""
    tests = {name: compare_models(found) for name, found in experiment.regions.items()}
    return pd.concat(tests, names=["region", None]).reset_index("region")
