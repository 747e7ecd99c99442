"""Stages that measure how sensitive and how diverse the parameters of HMO's components are."""

from functools import cache, partial

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.experiments.search.hmo import screen_network
from rsa_utils.experiments.search.trials import points_of
from rsa_utils.experiments.search_settings import SearchSettings
from rsa_utils.models.family.search import Suggest, propose
from rsa_utils.models.family.space import Point, kind_of
from rsa_utils.pipeline.stage import Stage

KINDS = [
    *(f"filter {name}" for name in ("size", "count", "mean", "spread", "seed")),
    *("threshold lower", "threshold upper", "pool size", "pool exponent"),
    *(f"normalise {name}" for name in ("size", "centred", "gain", "threshold")),
]
REFERENCE_DRAWS = 200


def parameters_stage(
    settings: SearchSettings, seed: int, device: str, screening: Stage, components: Stage
) -> Stage:
    """By kind of parameter: the ``change`` in accuracy if it is redrawn, and its ``diversity``."""
    suggest = settings.space.for_components().suggest_network
    probes = [
        Stage(
            "hmo_probe",
            f"Redrawing the {kind} of HMO's component {index + 1}",
            partial(_redraw, suggest, index, kind, seed, device),
            {"component": index, "kind": kind},
            needs=[components, screening],
            ships=False,
            serial=True,
        )
        for index in range(min(settings.probed_components, settings.hmo.components))
        for kind in KINDS
    ]
    describe = partial(_describe_parameters, suggest, seed)
    label = "Sensitivity and diversity of HMO's parameters"
    return Stage("hmo_parameters", label, describe, {}, needs=[components, *probes], serial=True)


def diversity(chosen: pd.DataFrame, reference: pd.DataFrame) -> pd.Series:
    """By kind, how much rows of `chosen` differ, as a share of how much random draws do.

    Differences are between percentiles among the `reference` draws, so scales do not matter. Where
    values have no order, as with seeds, it is whether they differ at all.
    """
    shares = {}
    for name in chosen.columns[chosen.count() > 1]:
        draws = np.sort(reference[name].dropna())
        spread = []
        for values in (chosen[name].dropna().to_numpy(), draws):
            place = np.searchsorted(draws, values) + np.searchsorted(draws, values, "right")
            gaps = np.abs(place - place[:, None])[np.triu_indices(len(place), 1)]
            spread.append((gaps > 0 if name.endswith("seed") else gaps).mean())
        shares[name] = spread[0] / spread[1] if spread[1] else np.nan
    return pd.Series(shares).groupby(kind_of).mean()


def diversity_in_space(suggest: Suggest, seed: int, chosen: pd.DataFrame) -> pd.Series:
    """`diversity` in each of `KINDS`, against random draws from the space."""
    return diversity(chosen, _random_draws(suggest, seed)).reindex(KINDS).rename_axis("kind")


def redrawn(suggest: Suggest, seed: int, probe: int, kind: str, original: Point) -> Point:
    """The point with one kind of parameter drawn afresh, in every layer."""
    (other,) = propose(suggest, 1, [seed, probe])
    point = {name: value for name, value in original.items() if kind_of(name) != kind}
    return point | {name: value for name, value in other.items() if kind_of(name) == kind}


@cache
def _random_draws(suggest: Suggest, seed: int) -> pd.DataFrame:
    return pd.DataFrame(propose(suggest, REFERENCE_DRAWS, [seed]))


def _redraw(
    suggest: Suggest,
    index: int,
    kind: str,
    seed: int,
    device: str,
    trials: xr.Dataset,
    screening: xr.Dataset,
) -> xr.Dataset:
    number = trials["kept"].values[-1 - index]  # the last rounds have had the most tuning
    (original,) = points_of(trials.isel(trial=[number]))
    point = redrawn(suggest, seed, index, kind, original)
    screened = screen_network(device, point, number, screening)
    accuracy = 1 / len(set(screening["object"].values))
    if not screened["degenerate"]:
        accuracy = 1 - screened["wrong"].values.mean()
    return xr.Dataset({"change": accuracy - trials["accuracy"].values[number]})


def _describe_parameters(
    suggest: Suggest, seed: int, trials: xr.Dataset, *probes: xr.Dataset
) -> xr.Dataset:
    kept = pd.DataFrame(points_of(trials.isel(trial=trials["kept"].values)))
    changes = np.reshape([probe["change"] for probe in probes], (-1, len(KINDS)))
    return xr.Dataset(
        {
            "change": (("component", "kind"), changes),
            "diversity": ("kind", diversity_in_space(suggest, seed, kept).to_numpy()),
        },
        coords={"kind": KINDS},
    )
