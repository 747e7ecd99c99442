"""Models' own RDMs against those of monkey IT populations that saw too few images to be fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import spearmanr

from rsa_utils.data.images import Images
from rsa_utils.data.rdm_sets import CATEGORIES92, SUPPLEMENT92, grey_stimuli92, load_rdm_set
from rsa_utils.data.recording_sets import load_recordings
from rsa_utils.data.registry import digest
from rsa_utils.encoding import model_rdm, population_rdm, rdm_similarity, spearman_brown
from rsa_utils.experiments.encoding.model_source import ModelSource
from rsa_utils.experiments.encoding.models import gram_stage, stored_grams
from rsa_utils.experiments.study import Study
from rsa_utils.pipeline.stage import Stage

RESAMPLES = 50


@dataclass(frozen=True)
class RecordedRDM:
    """An RDM (image, image), with its images, their labels, and its ceiling if it has one."""

    rdm: np.ndarray
    images: Images
    labels: pd.DataFrame
    ceiling: float = np.nan


def _kiani() -> RecordedRDM:
    categories = np.repeat(list(CATEGORIES92), list(CATEGORIES92.values()))
    rdm = load_rdm_set("kriegeskorte92_monkey").matrices[0]
    return RecordedRDM(rdm, grey_stimuli92(), pd.DataFrame({"category": categories}))


def _majaj() -> RecordedRDM:
    recordings = load_recordings("hvm_fixture").in_area("IT")
    means = recordings.means
    scaled = (means - means.mean(axis=1, keepdims=True)) / means.std(axis=1, keepdims=True)
    rng = np.random.default_rng(0)
    halves = (np.array_split(rng.permutation(scaled), 2) for _ in range(RESAMPLES))
    r = np.mean([rdm_similarity(*map(population_rdm, pair)) for pair in halves], keepdims=True)
    ceiling = spearman_brown(r).item()
    return RecordedRDM(population_rdm(scaled), recordings.images, recordings.labels, ceiling)


#: Each set's title, its prefix in the registry, and its loader.
IT_RDMS: dict[str, tuple[str, str, Callable[[], RecordedRDM]]] = {
    "kriegeskorte92_monkey": ("IT (Kiani et al.), 92 images", SUPPLEMENT92, _kiani),
    "hvm_fixture": ("IT (Majaj et al.), 25 images", "hvm_fixture", _majaj),
}


def it_rdm_stage(study: Study, name: str, source: ModelSource) -> Stage:
    """Each layer's ``similarity`` to one of `IT_RDMS`, with its ``sd`` over resampled images."""
    title, prefix, load = IT_RDMS[name]
    grams = gram_stage(source, title, {"name": name, "files": digest(prefix)}, load)
    return Stage(
        "it_rdm",
        f"{source.name} against the RDM of {title}",
        partial(_compare, load, study.seed),
        {"seed": study.seed, "resamples": RESAMPLES},
        needs=[grams],
        serial=True,
    )


def _compare(load: Callable[[], RecordedRDM], seed: int, grams: xr.Dataset) -> xr.Dataset:
    recorded = load()
    n = len(recorded.rdm)
    rdms = np.reshape([model_rdm(gram) for gram in stored_grams(grams)], (-1, n, n))
    resampled = np.empty((len(rdms), RESAMPLES))
    for index in range(RESAMPLES):
        drawn = np.random.default_rng([seed, index]).integers(n, size=n)
        first, second = drawn[np.array(np.triu_indices(n, 1))]
        pairs = first[first != second], second[first != second]  # never an image with its own copy
        target = recorded.rdm[pairs]
        resampled[:, index] = [spearmanr(rdm[pairs], target).statistic for rdm in rdms]
    return xr.Dataset(
        {
            "similarity": ("layer", [rdm_similarity(rdm, recorded.rdm) for rdm in rdms]),
            "sd": ("layer", resampled.std(axis=1, ddof=1)),
            "ceiling": recorded.ceiling,
        },
        coords={"layer": grams["layer"]},
    )
