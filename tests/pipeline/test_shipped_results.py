"""The scores in `results/` are complete, and are what the code computes from the real data."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import xarray as xr
from rsa_utils.experiments.rsa.networks import representation_stage, summary_stage

from rsa_utils.book.contents import choose_contents
from rsa_utils.data.rdm_sets import load_rdm_set
from rsa_utils.encoding import decode, gram_matrix
from rsa_utils.encoding.design import Design
from rsa_utils.experiments.encoding.populations import study_regression
from rsa_utils.experiments.rsa import storrs
from rsa_utils.experiments.rsa.pictures import load_stimuli
from rsa_utils.experiments.search import hmo
from rsa_utils.experiments.search.benchmark import benchmark_stage, score_features
from rsa_utils.experiments.search.experiments import EXPERIMENTS, evaluate_candidate
from rsa_utils.experiments.search.hmo_transfer import BOOSTED
from rsa_utils.experiments.search.image_sets import labels_of
from rsa_utils.experiments.search.rendered_decoding import shown_images_stage
from rsa_utils.experiments.search.trials import points_of
from rsa_utils.experiments.study import load_study
from rsa_utils.models.extraction import extract
from rsa_utils.models.family.architecture import Architecture
from rsa_utils.models.family.network import grey_images
from rsa_utils.models.family.search import propose
from rsa_utils.models.family.space import SearchSpace
from rsa_utils.models.hmo.boosting import held_out_errors
from rsa_utils.models.hmo.mixture import Scaling
from rsa_utils.models.hmo.network import grid_maps, joined_maps
from rsa_utils.models.networks import load_network
from rsa_utils.models.representations import as_model
from rsa_utils.paths import RESULTS
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.store import Store, read_header, read_result, user_store
from rsa_utils.rsa.resampling import Resample, Resampling
from rsa_utils.rsa.reweighting import reweight

STUDY = load_study("full")
YAMINS_DATA = ("cowley_v4", "kriegeskorte92", "meshes", "backgrounds")
WHOLE_STAGES = {
    "ceiling": "Storrs",
    "reweighting": "AlexNet",
    "network-layers": "ResNet-18",
    "population": "210325",
    "predictivity": "Pixels",
    "decoding": "Pixels",
    "it_rdm": "HMO",
    "brightness": "",
    "rendered_decoding": "Pixels, low",
    "model_point": "Pixels",
}
SLICED_BELOW = (
    *("search", "hmo", "hmo_met_networks", "hmo_mixture", "hmo_parameters"),
    *("network-example", "network-summary"),
)
CANDIDATE_TOLERANCE = 0.005  # rounding can move a test image or two across a boundary


@pytest.fixture(scope="module")
def stages():
    return choose_contents(STUDY).stages()


def find(stages, kind, label=""):
    return next(stage for stage in stages if stage.kind == kind and label in stage.label)


def shipped(stage):
    return read_result(RESULTS / f"{stage.key}.npz")


def afresh(*stages):
    """Results from the real data. Only HMO's specification is taken from `results/`."""
    store = user_store(shipped=False)
    specification = hmo.hmo_stage(STUDY)
    store.save(specification.key, shipped(specification), {})
    return Runner(store).results(stages)


def recompute(stages, kind, label):
    """The first stage with this label: its shipped result, and the same computed afresh."""
    stage = find(stages, kind, label)
    return shipped(stage), *afresh(stage)


def test_the_full_study_computes_nothing_and_nothing_else_ships(stages, tmp_path):
    assert Runner(Store(tmp_path, RESULTS)).plan(stages) == [], "run `make results`"
    files = {f"{path.parent.name}/{path.stem}" for path in RESULTS.glob("*/*.npz")}
    assert files == {stage.key for stage in stages}
    assert sum(path.stat().st_size for path in RESULTS.rglob("*.*")) <= 20e6


def test_every_kind_of_result_has_a_slice_and_names_a_clean_commit(stages):
    assert {stage.kind for stage in stages} == {*WHOLE_STAGES, *SLICED_BELOW}
    for path in RESULTS.glob("*/*.npz"):
        assert re.fullmatch("[0-9a-f]{12}", read_header(path)["provenance"]["software"]["commit"])


@pytest.mark.data("storrs62", *YAMINS_DATA)
@pytest.mark.parametrize(("kind", "label"), WHOLE_STAGES.items())
def test_a_slice_recomputes(stages, kind, label):
    xr.testing.assert_allclose(*recompute(stages, kind, label), atol=1e-4)


def assert_same_candidate(found, stored):
    for name in ("performance", "steering_performance", "predictivity", "rdm_similarity"):
        np.testing.assert_allclose(found[name], stored[name], atol=CANDIDATE_TOLERANCE)


@pytest.mark.data(*YAMINS_DATA)
@pytest.mark.parametrize("title", EXPERIMENTS)
def test_a_searchs_last_candidate_recomputes(stages, title):
    trials = shipped(find(stages, "search", title))
    last = trials.isel(trial=np.flatnonzero(~trials["degenerate"])[-1:])
    inputs = (*points_of(last), 0, *afresh(benchmark_stage(STUDY)))
    found = evaluate_candidate(study_regression(STUDY), "cpu", *inputs)
    assert_same_candidate(found, last.isel(trial=0))


@pytest.mark.data(*YAMINS_DATA)
def test_hmos_first_candidate_recomputes_on_the_screening_and_the_test_images(stages):
    met = shipped(find(stages, "hmo_met_networks")).isel(trial=0)
    number = int(met["number"])
    plan = Runner(user_store(), recompute=True).plan([hmo.components_stage(STUDY)])
    candidate = next(stage for stage in plan if stage.settings == {"number": number})
    screened, benchmark = afresh(candidate, benchmark_stage(STUDY))
    stored = shipped(find(stages, "hmo"))["accuracy"][0, number]
    assert 1 - screened["wrong"].mean() == pytest.approx(float(stored), abs=0.002)
    network = partial(joined_maps, hmo.mixture_of(screened, [0], STUDY.encoding.search.image_size))
    assert_same_candidate(score_features(network, study_regression(STUDY), benchmark), met)


@pytest.mark.data(*YAMINS_DATA)
def test_a_mixture_of_one_is_hmos_best_component(stages):
    course = shipped(find(stages, "hmo"))
    mixture, kept = hmo.stored_mixture(course), course["kept"].values[0]
    best = mixture.components[course["accuracy"].values[0, kept].argmax()]
    (rendered,) = afresh(shown_images_stage(STUDY, "high"))
    images = grey_images(rendered["images"].values, mixture.image_size)
    gram = gram_matrix(best.scaling.apply(grid_maps(best.architecture, images)))
    labels = labels_of(rendered)
    splits = Design(labels, STUDY.encoding.repeats, STUDY.seed).image_splits()
    stored = shipped(find(stages, "hmo_mixture", BOOSTED))["accuracy"][0]
    found = decode(gram, labels["category"], splits)["accuracy"]
    np.testing.assert_allclose(found, stored, atol=CANDIDATE_TOLERANCE)


@pytest.mark.data(*YAMINS_DATA)
def test_redrawing_a_components_pooling_changes_it_as_stored(stages):
    course = shipped(find(stages, "hmo"))
    architecture = hmo.stored_mixture(course).components[-1].architecture.model_dump()
    (other,) = propose(SearchSpace().for_components().suggest_network, 1, [STUDY.seed, 0])
    for number, layer in enumerate(architecture["layers"], 1):
        layer["pool"]["size"] = other[f"layer{number}.pool.size"]
    (screening,) = afresh(hmo.screening_stage(STUDY))
    maps = grid_maps(Architecture(**architecture), screening["images"].values)
    wrong = held_out_errors(Scaling.fit(maps).apply(maps), screening["object"].values)
    change = 1 - wrong.mean() - course["accuracy"].values[0, course["kept"].values[0, -1]]
    stored = shipped(find(stages, "hmo_parameters"))["change"].sel(kind="pool size")[0]
    assert change == pytest.approx(float(stored), abs=0.002)


@pytest.mark.data("cichy92", "kriegeskorte92")
@pytest.mark.weights
def test_the_first_example_rdm_recomputes(stages):
    stored = shipped(find(stages, "network-example"))["rdm"].isel(layer=0)
    network = replace(load_network(STUDY.rsa.networks[0]), layers=[stored["layer"].item()])
    found = extract(network, load_stimuli(STUDY))["rdm"].isel(layer=0)
    np.testing.assert_allclose(found / found.max(["stimulus", "other"]), stored, atol=1e-4)


@pytest.mark.data("cichy92", "kriegeskorte92", "caltech101")
@pytest.mark.weights
def test_a_networks_last_layer_recomputes_from_all_the_pictures(stages):
    stored = shipped(find(stages, "reweighting", "MobileNet-v2"))["score"]
    summary = shipped(find(stages, "network-summary", "MobileNet-v2"))
    layers = summary["layer"].values[-1:].tolist()
    network = {"name": "mobilenet_v2", "layers": layers}
    part = load_study("full", {"rsa.networks": [network], "rsa.bootstraps": 3})
    fit, found = afresh(storrs.stages(part)[0], summary_stage(part, *part.rsa.networks, True))
    expected = stored.sel(layer=layers, bootstrap=range(3))
    xr.testing.assert_allclose(fit["score"].sel(layer=layers), expected, atol=2e-4)
    xr.testing.assert_allclose(found, summary.sel(layer=layers), atol=1e-4)


@pytest.mark.data("cichy92", "kriegeskorte92", "caltech101")
@pytest.mark.weights
def test_resnet18_is_near_the_pilot():
    # An independent pilot had no bootstrap, 30 folds, and components from 1,007 pictures.
    study = load_study("full", {"reference_count": 300, "rsa.networks": "resnet18"})
    (activations,) = afresh(representation_stage(study, *study.rsa.networks, True))
    stimuli = Resampling(92, 15, resample="subjects")[0].stimuli
    subjects = Resampling(92, 15, resample="stimuli")[0].subjects
    whole, brain = [Resample(stimuli, subjects)], load_rdm_set("cichy92_it")
    for adapted, pilot in ((False, [0.04, 0.13]), (True, [0.21, 0.24])):
        model = replace(as_model(activations, adapted), stimuli=None)
        result = reweight(brain, model, whole, range(1), offset=adapted)
        found = result.score.sel(bootstrap=0, layer="all", variant=["raw", "fitted"])
        np.testing.assert_allclose(found, pilot, atol=0.04)
