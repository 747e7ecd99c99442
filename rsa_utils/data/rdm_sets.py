"""The public brain RDMs that the book uses, by name."""

from dataclasses import dataclass

import numpy as np
from scipy.io import loadmat
from scipy.spatial.distance import squareform

from rsa_utils.data.download import fetch
from rsa_utils.data.readers import read_rdms
from rsa_utils.errors import InputError, suggest
from rsa_utils.paths import RESULTS
from rsa_utils.rdms import RDMs

SUPPLEMENT92 = "kriegeskorte92/Kriegeskorte_Neuron2008_supplementalData.mat"
ALEXNET62 = "storrs62/alexnetRDMs.mat"

# How many of the 92 images fall in each category, in their order.
CATEGORIES92 = {
    "human bodies": 12,
    "human faces": 12,
    "animal bodies": 12,
    "animal faces": 12,
    "natural": 23,
    "artificial": 21,
}


@dataclass(frozen=True)
class RDMSet:
    """A data set's file in the registry, its distance measure, and how to refer to it."""

    path: str
    distance: str
    description: str


RDM_SETS = {
    "storrs62": RDMSet(
        "storrs62/hIT_62imgs.mat", "crossnobis", "human IT, Storrs et al.'s own data"
    ),
    "cichy92_it": RDMSet("cichy92/fmri_IT_RDMs.npz", "correlation", "human IT, Cichy et al."),
    "cichy92_evc": RDMSet(
        "cichy92/fmri_EVC_RDMs.npz", "correlation", "human early visual cortex, Cichy et al."
    ),
    "kriegeskorte92": RDMSet(
        "kriegeskorte92/92_brainRDMs.mat", "correlation", "human IT, Kriegeskorte et al."
    ),
    "kriegeskorte92_monkey": RDMSet(SUPPLEMENT92, "correlation", "monkey IT, Kiani et al."),
}


def load_rdm_set(name: str) -> RDMs:
    """The RDMs of one of `RDM_SETS`, one per subject, downloaded if need be."""
    if name not in RDM_SETS:
        raise InputError(f"There is no data set {name!r}. {suggest(name, RDM_SETS)}")
    if name == "kriegeskorte92":  # its licence lets the book carry it
        with np.load(RESULTS / "kriegeskorte92.npz") as carried:
            return RDMs(carried["rdms"], carried["subjects"].tolist())
    path = fetch(RDM_SETS[name].path)
    if name != "kriegeskorte92_monkey":
        return read_rdms(path)
    monkey, _human = loadmat(path, simplify_cells=True)["RDMs_mIT_hIT_fig1"]
    return RDMs(squareform(monkey["RDM"])[None], ["monkey IT"])


def grey_stimuli92() -> np.ndarray:
    """The 92 images on their grey background: uint8 (image, row, column, colour)."""
    stimuli = loadmat(fetch(SUPPLEMENT92), simplify_cells=True)["stimuli_92objs"]
    return np.stack([stimulus["image"] for stimulus in stimuli])
