"""AlexNet as Storrs et al. released it, against their own subjects and with their settings."""

from dataclasses import replace

import numpy as np
import xarray as xr

from rsa_utils.data import registry
from rsa_utils.data.download import fetch
from rsa_utils.data.rdm_sets import ALEXNET62
from rsa_utils.data.readers import read_model
from rsa_utils.experiments.rsa.fits import FitPlan, ModelInput, fit_stages, pack_model
from rsa_utils.pipeline.stage import Stage
from rsa_utils.rdms import LayeredModel
from rsa_utils.rsa.scaling import classical_mds

PAPER_BRAIN = "storrs62"
AXES = 30  # the paper's 100 cannot be had from 62 stimuli, which span 61


def alexnet_stages(bootstraps: int, folds: int, seed: int) -> list[Stage]:
    """The blocks of resamples, with the paper's test sizes and no offset."""
    settings = {"hash": registry.digest(ALEXNET62), "axes": AXES}
    model = Stage("model", "AlexNet's principal axes", _alexnet, settings, ships=False)
    plan = FitPlan(folds, offset=False, seed=seed, test_stimuli=12, test_subjects=5)
    return fit_stages(PAPER_BRAIN, ModelInput("AlexNet", model), plan, bootstraps)


def load_alexnet() -> LayeredModel:
    """The authors' seven layer RDMs, with each one's leading axes by classical scaling."""
    model = read_model(fetch(ALEXNET62))
    return replace(
        model,
        name="AlexNet",
        layers=[f"layer {number + 1}" for number in range(len(model.layers))],
        coordinates=np.array([classical_mds(rdm, AXES) for rdm in model.rdms]),
    )


def _alexnet() -> xr.Dataset:
    return pack_model(load_alexnet())
