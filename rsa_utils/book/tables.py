"""The tables that a build writes beside the book, in the form that `fit` and `encode` give them."""

from pathlib import Path

import pandas as pd

from rsa_utils.book.contents import Contents
from rsa_utils.book.outputs import write_table
from rsa_utils.stats.model_comparison import compare_models

TABLES = ("comparisons.csv", "encoding")


def write_tables(contents: Contents, folder: Path) -> None:
    """Write those of `TABLES` whose pages are in the book."""
    if ("rsa", "region") in contents.reads:
        regions = contents.experiments["rsa"].regions
        tests = {name: compare_models(found) for name, found in regions.items()}
        table = pd.concat(tests, names=["region", None]).reset_index("region")
        write_table(table, folder / "comparisons.csv")
