"""AlexNet against the subjects of Storrs et al., with the paper's settings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from rsa_utils.data import registry
from rsa_utils.data.download import fetch
from rsa_utils.data.rdm_sets import ALEXNET62, RDM_SETS
from rsa_utils.data.readers import read_model
from rsa_utils.errors import InputError
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.stages.rsa.brain import PAPER_BRAIN, rsa_settings
from rsa_utils.pipeline.stages.rsa.fits import (
    FitPlan,
    ModelInput,
    fit_stages,
    join_blocks,
    pack_model,
)
from rsa_utils.pipeline.study import Study
from rsa_utils.rdms import LayeredModel
from rsa_utils.rsa.scaling import classical_mds
from rsa_utils.rsa.scores import ModelScores, ScoreSet

# The paper's 100 axes cannot be had from 62 stimuli, which span 61.
AXES = 30


def stages(study: Study) -> list[Stage]:
    """The blocks of resamples, with the paper's test sizes and no offset."""
    sizes = rsa_settings(study).paper_data
    if sizes is None:
        raise InputError("This chapter needs the setting `rsa.paper_data`.")
    settings = {"hash": registry.digest(ALEXNET62), "axes": AXES}
    model = Stage("model", "AlexNet's principal axes", _alexnet, settings, scores=False)
    plan = FitPlan(sizes.folds, offset=False, seed=study.seed, test_stimuli=12, test_subjects=5)
    return fit_stages(PAPER_BRAIN, ModelInput("AlexNet", model), plan, sizes.bootstraps)


def downloads(study: Study) -> list[str]:
    """The authors' two files."""
    return [ALEXNET62, RDM_SETS[PAPER_BRAIN].path]


def as_scores(study: Study, blocks: Sequence[xr.Dataset]) -> ScoreSet:
    """The results of `stages`."""
    axes = "components from the stimuli themselves (a substitute)"
    data = f"{RDM_SETS[PAPER_BRAIN].description}, AlexNet; {axes}; {rsa_settings(study).paper_data}"
    return ScoreSet({"AlexNet": ModelScores(join_blocks(blocks, "AlexNet"))}, "literal", data)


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
