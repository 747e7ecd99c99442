"""What can be said about an extraction without torch: its size before, and its models after."""

import xarray as xr

from rsa_utils import limits
from rsa_utils.errors import InputError
from rsa_utils.rdms import LayeredModel

RECIPES = ("euclidean", "normalised")


def as_model(result: xr.Dataset, normalised: bool) -> LayeredModel:
    """One recipe of the data set that `extract` returns."""
    chosen = result.sel(recipe=RECIPES[normalised])
    return LayeredModel(
        str(result.attrs["network"]),
        result["layer"].values.tolist(),
        chosen["rdm"].values,
        chosen["coordinates"].values,
        result["stimulus"].values.tolist() if "stimulus" in result.coords else None,
    )


def count_components(wanted: int, stimuli: int, reference: int | None) -> int:
    """How many components there will be. n images span n - 1 dimensions.

    Too few reference images are an error. Stimuli that are their own reference give what they have.

    >>> count_components(100, 92, None), count_components(100, 92, 3020)
    (91, 100)
    """
    if wanted < 1 or stimuli < 2:
        raise InputError(
            f"At least 1 component and 2 stimuli are needed, not {wanted} and {stimuli}."
        )
    limits.check_limit(wanted, limits.MAX_COMPONENTS, "components")
    limits.check_limit(stimuli, limits.MAX_STIMULI, "stimuli")
    limits.check_component_rdms(stimuli, wanted if reference else min(wanted, stimuli - 1))
    if reference is None:
        return min(wanted, stimuli - 1)
    if reference <= wanted:
        raise InputError(
            f"{wanted} components need at least {wanted + 1} reference images, but there are "
            f"{reference}. Add images, or lower `components`."
        )
    return wanted
