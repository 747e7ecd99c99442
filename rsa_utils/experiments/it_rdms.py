"""RDMs of monkey IT populations that saw too few images to be fitted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rsa_utils.data.images import Images
from rsa_utils.data.rdm_sets import CATEGORIES92, SUPPLEMENT92, grey_stimuli92, load_rdm_set
from rsa_utils.data.recording_sets import load_recordings
from rsa_utils.encoding import population_rdm, rdm_similarity, spearman_brown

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
