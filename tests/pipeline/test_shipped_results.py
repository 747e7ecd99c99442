"""The scores in `results/` are complete, and are what the code computes from the real data."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from rsa_utils.data.rdm_sets import load_rdm_set
from rsa_utils.pipeline.contents import choose_contents
from rsa_utils.pipeline.paths import RESULTS
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.stages.networks import as_model, representation_stage
from rsa_utils.pipeline.store import Store, read_result, user_store
from rsa_utils.pipeline.study import load_study
from rsa_utils.rsa.resampling import Resample, Resampling
from rsa_utils.rsa.reweighting import reweight


@pytest.fixture(scope="module")
def stages():
    return choose_contents(load_study("full")).stages()


def recompute(stages, kind, label):
    """The first stage with this label: its shipped result, and the same computed afresh."""
    stage = next(stage for stage in stages if stage.kind == kind and label in stage.label)
    (fresh,) = Runner(user_store(shipped=False)).results([stage])
    return read_result(RESULTS / f"{stage.key}.npz"), fresh


def test_the_full_study_computes_nothing_and_nothing_else_ships(stages, tmp_path):
    assert Runner(Store(tmp_path, RESULTS)).plan(stages) == [], "run `make results`"
    shipped = {f"{path.parent.name}/{path.stem}" for path in RESULTS.glob("*/*.npz")}
    assert shipped == {stage.key for stage in stages}
    assert sum(path.stat().st_size for path in RESULTS.rglob("*.*")) <= 20e6


@pytest.mark.data("storrs62", "cowley_v4", "kriegeskorte92")
@pytest.mark.parametrize(
    ("kind", "label"),
    [
        ("ceiling", "Storrs"),
        ("reweighting", "AlexNet"),
        ("network-layers", "ResNet-18"),
        ("population", "210325"),
        ("predictivity", "Pixels"),
        ("decoding", "Pixels"),
    ],
)
def test_a_slice_recomputes(stages, kind, label):
    xr.testing.assert_allclose(*recompute(stages, kind, label), atol=1e-4)


@pytest.mark.data("cichy92", "kriegeskorte92", "caltech101")
@pytest.mark.weights
def test_resnet18_recomputes_from_the_images_and_is_near_the_pilot(stages):
    shipped, fresh = recompute(stages, "reweighting", "ResNet-18")
    xr.testing.assert_allclose(shipped.score, fresh.score, atol=0.002)

    # An independent pilot had no bootstrap, 30 folds, and components from 1,007 pictures.
    study = load_study("full")
    spec = next(spec for spec in study.rsa.networks if spec.name == "resnet18")
    (activations,) = Runner(user_store(False)).results([representation_stage(study, spec, True)])
    stimuli = Resampling(92, 15, resample="subjects")[0].stimuli
    subjects = Resampling(92, 15, resample="stimuli")[0].subjects
    whole, brain = [Resample(stimuli, subjects)], load_rdm_set("cichy92_it")
    for adapted, pilot in ((False, [0.04, 0.13]), (True, [0.21, 0.24])):
        model = replace(as_model(activations, adapted), stimuli=None)
        result = reweight(brain, model, whole, range(1), offset=adapted)
        found = result.score.sel(bootstrap=0, layer="all", variant=["raw", "fitted"])
        np.testing.assert_allclose(found, pilot, atol=0.04)
