"""What a reweighting result says about its scores."""

import xarray as xr


def measure_of(result: xr.Dataset) -> str:
    """The measure behind a result's scores. Results that name none are Spearman's."""
    return str(result.attrs.get("compare", "spearman"))
