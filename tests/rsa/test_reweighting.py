from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from scipy.spatial.distance import pdist, squareform

from rsa_utils.data.rdm_sets import load_rdm_set
from rsa_utils.data.readers import read_model
from rsa_utils.errors import InputError
from rsa_utils.rdms import LayeredModel, RDMs
from rsa_utils.rsa import analysis
from rsa_utils.rsa.kernels import component_fits
from rsa_utils.rsa.resampling import Draw, Resample, Resampling
from rsa_utils.rsa.reweighting import bootstrap_reweighting, reweight
from rsa_utils.stats.bootstrap import explainable_share, has_signal
from tests.oracle import largest_difference, plain_loop


def stack(condensed):
    return np.array([squareform(row) for row in condensed])


def model_of(coordinates):
    layers = [f"L{n}" for n in range(len(coordinates))]
    return LayeredModel("m", layers, stack(map(pdist, coordinates)), coordinates)


def noisy_brain(rng, truth, subjects=7, noise=1.0):
    return stack(truth + noise * rng.normal(size=(subjects, len(truth))))


def simulate(seed, stimuli=24, layers=3, components=15):
    rng = np.random.default_rng(seed)
    coordinates = rng.normal(size=(layers, stimuli, components))
    return noisy_brain(rng, pdist(coordinates[-1, :, :3], "cityblock")), coordinates


def ordinary(seed):
    rng = np.random.default_rng(seed)
    return simulate(seed, rng.integers(20, 45), rng.integers(1, 18), rng.integers(1, 30))


def ties(seed):
    brain, coordinates = simulate(seed)
    coordinates[:, 1] = coordinates[:, 0]  # two stimuli that the model cannot tell apart
    coordinates[0] = coordinates[0].round()
    return brain.round(), coordinates


def duplicates(seed):
    brain, coordinates = simulate(seed)
    coordinates[:, :, 4] = coordinates[:, :, 0]
    return brain, coordinates[[0, 2, 2, 1, 0]]


def collinear(seed):
    brain, coordinates = simulate(seed)
    coordinates[:, :, 5] = -3 * coordinates[:, :, 1]
    nearly = coordinates[2] + 1e-3 * coordinates[0]
    return brain, np.array([*coordinates, 7 * coordinates[2], nearly])


def constant_parts(seed):
    brain, coordinates = simulate(seed)
    coordinates[0], coordinates[1, :, :4], brain[2] = 1, 0, 0
    coordinates[2, :, 3] = np.arange(24) == 5  # varies in training only if stimulus 5 is there
    return brain, coordinates


def more_components_than_pairs(seed):
    return simulate(seed, stimuli=12, layers=1, components=60)


def far_outlier(seed):
    brain, coordinates = simulate(seed)
    coordinates[:, 3] *= 1e3  # too few digits are left once its pairs are subtracted
    return brain, coordinates


def many_test_pairs(seed):
    brain, coordinates = simulate(seed, stimuli=140, layers=2, components=3)
    brain[:3] = brain[:3].round()  # many ties
    brain[3:5] = (64 * brain[3:5]).round() / 64  # a few
    return brain, coordinates


CASES = [
    ordinary,
    ties,
    duplicates,
    collinear,
    constant_parts,
    more_components_than_pairs,
    far_outlier,
    many_test_pairs,
]


@pytest.mark.parametrize("offset", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_scores_equal_the_plain_loop(case, offset):
    for seed in range(2 if case is many_test_pairs else 6):
        brain, coordinates = case(seed)
        model = model_of(coordinates)
        # Few folds sum the training pairs directly, and many subtract the test pairs.
        rule = Resampling(brain.shape[1], len(brain), folds=(2, 12)[seed % 2], seed=seed)
        result = reweight(RDMs(brain), model, rule, range(1), offset=offset, compare="spearman")
        assert largest_difference(result, plain_loop(brain, model, rule[0], offset)) < 1e-9


def a_dead_component(points):
    points[:, 7] = 0


def a_duplicate(points):
    points[:, 4] = points[:, 0]


def a_near_duplicate(points):
    points[:, 4] = points[:, 0] + 1e-4 * points[:, 4]


def an_outlier(points):
    points[3, :5] *= 1e3


@pytest.mark.parametrize("offset", [False, True])
@pytest.mark.parametrize(
    "spoil",
    [a_dead_component, a_duplicate, a_near_duplicate, an_outlier],
)
def test_float32_fits_are_corrected_or_done_again(monkeypatch, spoil, offset):
    brain, coordinates = simulate(1, stimuli=60, layers=2, components=70)
    spoil(coordinates[1])
    again, fit_folds = [], component_fits.fit_folds

    def counted(design, predictors, folds, which, weights):
        again.extend(which)
        fit_folds(design, predictors, folds, which, weights)

    monkeypatch.setattr(component_fits, "fit_folds", counted)
    model, rule = model_of(coordinates), Resampling(60, len(brain), folds=20, seed=1)
    result = reweight(RDMs(brain), model, rule, range(1), offset=offset)
    assert largest_difference(result, plain_loop(brain, model, rule[0], offset)) < 1e-9
    assert (len(again) > 2) == (spoil is not a_dead_component)

    monkeypatch.setattr(component_fits, "CORRECTION_COST", np.inf)
    exact = reweight(RDMs(brain), model, rule, range(1), offset=offset).component_weight
    np.testing.assert_allclose(result.component_weight, exact, atol=1e-8 * float(exact.max()))


@pytest.mark.parametrize(
    ("brain_unit", "model_unit"), [(1, 1e-60), (1, 1e60), (1e-45, 1), (1e45, 1)]
)
def test_units_beyond_float32_do_not_matter(brain_unit, model_unit):
    brain, coordinates = simulate(1, stimuli=60, layers=1, components=70)
    scores = [
        bootstrap_reweighting(b * brain, model_of(m * coordinates), bootstraps=1, folds=20).score
        for b, m in ((1, 1), (brain_unit, model_unit))
    ]
    np.testing.assert_allclose(*scores, atol=1e-9)


def test_distances_that_only_float64_tells_apart_are_not_tied():
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 4, 24 * 23 // 2) + 1e-7 * rng.random(24 * 23 // 2)
    truth += rng.random(len(truth)) * (rng.random(len(truth)) < 0.6)  # so it has no few levels
    brain, model = noisy_brain(rng, truth), LayeredModel("m", ["L"], stack([truth]))
    rule = Resampling(24, len(brain), folds=5)
    result = reweight(RDMs(brain), model, rule, range(1), compare="spearman")
    assert largest_difference(result, plain_loop(brain, model, rule[0], True)) < 1e-9


@pytest.mark.data("storrs62", "cichy92")
@pytest.mark.parametrize(
    ("data", "name", "tolerance"), [("storrs62", "alexnet", 1e-6), ("cichy92_it", "resnet18", 1e-4)]
)
@pytest.mark.parametrize("offset", [False, True])
def test_real_scores_equal_the_plain_loop(reference, data, name, tolerance, offset):
    brain, model = load_rdm_set(data), read_model(reference / f"{name}_model.npz")
    rule = Resampling(brain.matrices.shape[1], len(brain.names), folds=10, seed=5)
    result = reweight(brain, model, rule, range(1), offset=offset)
    expected = plain_loop(brain.matrices, model, rule[0], offset)
    assert largest_difference(result, expected) < tolerance


def test_all_zero_weights_score_zero_and_are_counted():
    brain, coordinates = simulate(0)
    result = bootstrap_reweighting(
        -np.abs(brain), model_of(coordinates), bootstraps=3, folds=10, offset=False
    )
    assert (result.score.sel(variant="fitted") == 0).all()
    assert (result.zero_weights.sel(variant="fitted") == 1).all()
    assert result.zero_weights.sel(layer="all", variant="raw") == 1


@pytest.mark.parametrize("offset", [False, True])
@pytest.mark.parametrize("case", [ordinary, duplicates, more_components_than_pairs])
def test_held_out_data_never_change_the_weights(case, offset):
    brain, coordinates = case(1)
    drawn = Resampling(brain.shape[1], len(brain), folds=1, seed=2)[0]
    # The same fold twelve times, so that the path that subtracts the test pairs is taken.
    stimuli, subjects = (
        replace(draw, held_out=draw.held_out.repeat(12, axis=0))
        for draw in (drawn.stimuli, drawn.subjects)
    )
    test = stimuli.distinct[stimuli.held_out[0]]
    rng = np.random.default_rng(9)
    other = noisy_brain(rng, pdist(coordinates[0]), len(brain), noise=30)
    changed, moved = brain.copy(), coordinates.copy()
    changed[:, test], changed[:, :, test] = other[:, test], other[:, :, test]
    changed[subjects.distinct[subjects.held_out[0]]] = other[0]
    moved[:, test] = 3 * rng.normal(size=moved[:, test].shape)
    before, after = (
        reweight(RDMs(b), model_of(c), [Resample(stimuli, subjects)], range(1), offset=offset)
        for b, c in ((brain, coordinates), (changed, moved))
    )
    for name in ("layer_weight", "component_weight"):
        np.testing.assert_allclose(after[name], before[name], rtol=1e-6, atol=1e-9)
    assert not np.allclose(after.ceiling, before.ceiling)


@pytest.mark.parametrize("offset", [False, True])
def test_planted_weights_come_back_by_name(offset):
    layers = stack(np.random.default_rng(0).random((3, 190)))
    brain = np.repeat([2 * layers[0] + layers[2]], 5, axis=0)
    model = LayeredModel("m", ["A", "B", "C"], layers)
    result = bootstrap_reweighting(brain, model, bootstraps=5, folds=20, offset=offset)
    weights = result.layer_weight.sel(variant="raw", layer=["C", "B", "A"])
    np.testing.assert_allclose(weights, [1, 0, 2], atol=1e-10)
    np.testing.assert_allclose(result.score.sel(layer="all", variant="raw"), 1)


def test_copies_of_one_stimulus_make_no_pair():
    """Test stimuli 0, 0, 1, 2 give five pairs: 01, 01, 02, 02 and 12."""
    brain, model = np.zeros((2, 6, 6)), np.zeros((1, 6, 6))
    brain[:, :3, :3], model[0, :3, :3] = squareform([1, 2, 3]), squareform([1, 3, 2])
    stimuli = Draw.from_indices([0, 0, 1, 2, 3, 4, 5], [0, 1, 2], 6, 3, "stimuli")
    resample = Resample(stimuli, Draw.from_indices([0, 1], [1], 2, 1, "subjects"))
    result = reweight(
        RDMs(brain), LayeredModel("m", ["L"], model), [resample], range(1), compare="spearman"
    )
    expected = np.corrcoef([1.5, 1.5, 3.5, 3.5, 5], [1.5, 1.5, 4.5, 4.5, 3])[0, 1]
    assert result.score.sel(layer="L", variant="raw").item() == pytest.approx(expected)


def test_jobs_and_blocks_change_nothing(monkeypatch):
    brain, coordinates = simulate(3)
    model, sizes = model_of(coordinates), {"bootstraps": 8, "folds": 12, "seed": 4}
    one = bootstrap_reweighting(brain, model, jobs=1, **sizes)
    xr.testing.assert_identical(bootstrap_reweighting(brain, model, jobs=3, **sizes), one)
    late = reweight(RDMs(brain), model, Resampling(24, 7, folds=12, seed=4), range(5, 8))
    xr.testing.assert_identical(late.score, one.score[5:])
    monkeypatch.setattr(analysis, "PAIRS_AT_ONCE", 600)
    xr.testing.assert_allclose(bootstrap_reweighting(brain, model, **sizes), one)


def test_a_model_in_another_order_is_aligned_by_label():
    brain, coordinates = simulate(0)
    labels, order = np.array([f"s{n}" for n in range(24)]), np.random.default_rng(0).permutation(24)
    brain = RDMs(brain, stimuli=labels)
    shuffled = replace(model_of(coordinates[:, order]), stimuli=labels[order])
    a, b = (
        bootstrap_reweighting(brain, model, bootstraps=2, folds=3)
        for model in (model_of(coordinates), shuffled)
    )
    xr.testing.assert_allclose(a, b)
    with pytest.raises(InputError, match=r"Missing: 's0'\. Unexpected: 'cat'"):
        bootstrap_reweighting(brain, replace(shuffled, stimuli=["cat", *labels[1:]]))


def test_pure_noise_scores_zero_and_has_no_signal():
    rng = np.random.default_rng(0)
    model = model_of(rng.normal(size=(2, 50, 5)))
    brain = noisy_brain(rng, np.zeros(1225), subjects=15)
    result = bootstrap_reweighting(brain, model, bootstraps=100, folds=10)
    assert abs(result.score.mean("bootstrap")).max() < 0.03
    assert abs(result.ceiling.sel(bound="lower").mean()) < 0.03
    assert not has_signal(result.ceiling)
    assert explainable_share(result.score, result.ceiling).isnull().all()
