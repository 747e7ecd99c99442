"""What can be said about an extraction without torch: its size before, and its models after."""

import numpy as np
import xarray as xr

from rsa_utils import limits
from rsa_utils.errors import InputError
from rsa_utils.rdms import LayeredModel

DISTANCES = ("euclidean", "normalised")
_LARGEST_CODE = np.iinfo(np.int16).max
_ZERO_CODE = np.iinfo(np.int16).min


def as_model(result: xr.Dataset, normalised: bool) -> LayeredModel:
    """The part of `extract`'s data set that is for correlation distances, or for Euclidean."""
    chosen = result.sel(distance=DISTANCES[normalised])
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


def to_16_bits(result: xr.Dataset) -> xr.Dataset:
    """The data set that `extract` returns, in a fifth of the space. `from_16_bits` restores it.

    In an untrained network one stimulus may lie a million times farther out than the others, and
    even steps would make those equal. So steps are finest near the median, and distances are coded
    as logarithms. Zeros stay zero, and equal values stay equal.

    Returns
    -------
    rdm_codes : int16 (distance, layer, pair)
    coordinate_codes : int16 (distance, layer, component, stimulus)
    rdm_scales, coordinate_scales : float64, with (scale) in place of the codes' last dimension
    precision : (distance, layer)
    """
    first, second = np.triu_indices(result.sizes["stimulus"], 1)
    pairs = result["rdm"].values[..., first, second]
    # A zero takes its RDM's largest value, so as not to widen the range.
    positive = np.where(pairs > 0, pairs, pairs.max(axis=-1, keepdims=True))
    rdm_codes, rdm_scales = _encode(np.log(np.where(positive > 0, positive, 1)), pairs == 0)
    coordinates = result["coordinates"].values.swapaxes(-1, -2)
    coordinate_codes, coordinate_scales = _encode(coordinates, coordinates == 0)
    return result.drop_vars(["rdm", "coordinates"]).assign(
        rdm_codes=(("distance", "layer", "pair"), rdm_codes),
        rdm_scales=(("distance", "layer", "scale"), rdm_scales),
        coordinate_codes=(("distance", "layer", "component", "stimulus"), coordinate_codes),
        coordinate_scales=(("distance", "layer", "component", "scale"), coordinate_scales),
    )


def from_16_bits(stored: xr.Dataset) -> xr.Dataset:
    """A data set like `extract`'s, in float64, from the one that `to_16_bits` returns."""
    names = ["rdm_codes", "rdm_scales", "coordinate_codes", "coordinate_scales"]
    rdm_codes, rdm_scales, codes, scales = (stored[name].values for name in names)
    count = stored.sizes["stimulus"]
    first, second = np.triu_indices(count, 1)
    pairs = np.where(rdm_codes == _ZERO_CODE, 0, np.exp(_decode(rdm_codes, rdm_scales)))
    rdms = np.zeros((*pairs.shape[:-1], count, count))
    rdms[..., first, second] = rdms[..., second, first] = pairs
    coordinates = np.where(codes == _ZERO_CODE, 0, _decode(codes, scales)).swapaxes(-1, -2)
    return stored.drop_vars(names).assign(
        rdm=(("distance", "layer", "stimulus", "other"), rdms),
        coordinates=(("distance", "layer", "stimulus", "component"), coordinates.copy()),
    )


def _encode(values: np.ndarray, zero: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Codes k, and for each row the scales with which a value is centre + spread sinh(step k)."""
    centre = np.median(values, axis=-1, keepdims=True)
    away = np.abs(values - centre)
    # The floor serves rows in which most values are equal.
    floor = np.maximum(away.max(axis=-1, keepdims=True) * np.finfo(float).eps, np.finfo(float).tiny)
    spread = np.maximum(np.median(away, axis=-1, keepdims=True), floor)
    squeezed = np.arcsinh((values - centre) / spread)
    step = np.abs(squeezed).max(axis=-1, keepdims=True) / _LARGEST_CODE
    codes = np.where(zero, _ZERO_CODE, np.rint(squeezed / np.where(step > 0, step, 1)))
    return codes.astype(np.int16, order="C"), np.concatenate([centre, spread, step], axis=-1)


def _decode(codes: np.ndarray, scales: np.ndarray) -> np.ndarray:
    centre, spread, step = np.split(scales, 3, axis=-1)
    return centre + spread * np.sinh(step * codes)
