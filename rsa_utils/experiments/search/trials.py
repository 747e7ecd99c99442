"""A search as a chain of stages, so that it resumes, runs in parallel and ignores their order.

Each batch is a proposal, one stage for each of its candidates, and a table of all trials so far.
The next proposal depends on that table and on the seed alone.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from rsa_utils.errors import InputError
from rsa_utils.experiments.search_settings import SearchSettings
from rsa_utils.models.family.search import Suggest, propose
from rsa_utils.models.family.space import Point
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.store import user_store

#: Gives each trial's score from the table of trials. Higher is better, and NaN is the worst.
type Objective = Callable[[xr.Dataset], np.ndarray]


@dataclass(frozen=True)
class Search:
    """What to search for. Its functions must be picklable.

    Attributes
    ----------
    evaluate : takes a point, the trial's number and the results of `inputs`.
    objective : None draws every candidate at random.
    settings : all else that `evaluate` and `objective` depend on, as JSON values.
    """

    title: str
    suggest: Suggest
    evaluate: Callable[..., xr.Dataset]
    objective: Objective | None
    inputs: Sequence[Stage]
    settings: Mapping[str, Any]


def trials_stage(
    search: Search, chosen: SearchSettings, seed: int, batches: Sequence[int], total: int
) -> Stage:
    """The first `total` trials: their ``point`` (trial, parameter) and all that `evaluate` gave."""
    space = chosen.space.model_dump(mode="json")
    # This fingerprint leaves the space out, so that the name keeps the one it was begun with.
    record = Stage(
        "search_space",
        "Recording the search space",
        partial(xr.Dataset, attrs=space),
        {"name": chosen.name},
        ships=False,
        serial=True,
    )
    check = partial(_check_space, record.key, chosen.name, space)
    settings = {"search": search.title, "space": space, "seed": seed, **search.settings}
    stage = partial(Stage, ships=False, serial=True)
    table: list[Stage] = []
    done = 0
    for size in batches:
        stream = [seed, zlib.crc32(search.title.encode()), done]
        proposal = stage(
            "proposal",
            f"{search.title}: choosing candidates",
            partial(_propose, search.suggest, search.objective, size, stream),
            {**settings, "first": done, "count": size},
            needs=[record, *(table if search.objective else [])],
            check=check,
        )
        candidates = [
            stage(
                "candidate",
                f"{search.title}: candidate {number + 1}",
                partial(_evaluate, search.evaluate, number - done, number),
                {"number": number},
                needs=[proposal, *search.inputs],
            )
            for number in range(done, min(done + size, total))
        ]
        done += size
        label = f"{search.title}: collecting trials"
        table = [stage("trials", label, join_trials, {}, needs=[*table, *candidates])]
    return table[0]


def join_trials(*tables: xr.Dataset) -> xr.Dataset:
    """One table of trials from several. A parameter that a trial does not have is NaN."""
    return xr.concat(tables, "trial", data_vars="all", join="outer")


def points_of(trials: xr.Dataset) -> list[Point]:
    """Each trial's parameters."""
    names = trials["parameter"].values.tolist()
    return [
        {name: value for name, value in zip(names, row, strict=True) if not np.isnan(value)}
        for row in trials["point"].values.tolist()
    ]


def as_trials(points: Sequence[Point]) -> xr.Dataset:
    """The table that `points_of` reads."""
    table = pd.DataFrame(points, dtype=float).sort_index(axis=1)
    coords = {"parameter": table.columns.to_numpy(str)}
    return xr.Dataset({"point": (("trial", "parameter"), table.to_numpy())}, coords)


def _propose(
    suggest: Suggest,
    objective: Objective | None,
    count: int,
    seed: Sequence[int],
    _record: xr.Dataset,
    trials: xr.Dataset | None = None,
) -> xr.Dataset:
    if trials is None or objective is None:
        return as_trials(propose(suggest, count, seed))
    return as_trials(propose(suggest, count, seed, points_of(trials), objective(trials)))


def _evaluate(
    evaluate: Callable[..., xr.Dataset],
    slot: int,
    number: int,
    proposal: xr.Dataset,
    *inputs: xr.Dataset,
) -> xr.Dataset:
    trial = proposal.isel(trial=[slot])
    return trial.merge(evaluate(*points_of(trial), number, *inputs).expand_dims("trial"))


def _check_space(key: str, name: str, space: Mapping[str, Any]) -> None:
    store = user_store(shipped=False)
    begun = store.load(key).attrs if store.find(key) else space
    changes = [f"{f} was {begun.get(f)}, now {v}" for f, v in space.items() if begun.get(f) != v]
    if changes:
        raise InputError(
            f"The search {name!r} was begun with another search space ({'; '.join(changes)}). "
            "Its finished trials are kept. Restore the space to resume it, or set "
            "`encoding.search.name` to begin a new search beside it."
        )
