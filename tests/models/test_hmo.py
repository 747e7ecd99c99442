import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from rsa_utils.errors import InputError
from rsa_utils.models.family.architecture import Architecture, Filter, Layer
from rsa_utils.models.family.search import propose
from rsa_utils.models.family.space import SearchSpace
from rsa_utils.models.hmo.boosting import PENALTY, boost, held_out_errors
from rsa_utils.models.hmo.mixture import Component, Mixture, Scaling, TopComponent, top_layer_at
from rsa_utils.models.hmo.network import early_maps, grid_maps, joined_maps, top_maps, top_outputs

IMAGES = np.random.default_rng(0).integers(256, size=(20, 48, 48), dtype=np.uint8)


@pytest.fixture(scope="module")
def mixture():
    components = []
    for size, count in ((3, 4), (5, 6)):
        architecture = Architecture(layers=[Layer(filter=Filter(size=size, count=count))] * 3)
        scaling = Scaling.fit(grid_maps(architecture, IMAGES))
        components.append(Component(architecture=architecture, scaling=scaling))
    joined = joined_maps(Mixture(image_size=48, components=components), IMAGES)
    points = propose(lambda trial: SearchSpace().suggest_tuning(trial, "top"), 2, [0])
    layers = [top_layer_at(point, count=7, seed=seed) for seed, point in enumerate(points)]
    top = [TopComponent(layer=each, scaling=Scaling.fit(top_maps(each, joined))) for each in layers]
    return Mixture(image_size=48, components=components, top=top)


@pytest.mark.parametrize("units", [5, 90])
def test_errors_equal_refitting_without_each_image(units):
    labels = np.arange(60) % 4
    x = np.random.default_rng(units).normal(size=(60, units)) + np.eye(4, units)[labels]
    scaled = (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0).sum())
    ridge = Ridge(PENALTY, fit_intercept=False)
    predicted = cross_val_predict(ridge, scaled, np.eye(4)[labels] - 0.25, cv=LeaveOneOut())
    expected = predicted.argmax(axis=1) != labels
    assert 0 < expected.sum() < 60
    assert np.array_equal(held_out_errors(1e3 * x, labels), expected)


def test_each_round_leaves_its_network_at_chance_and_sees_no_later_candidate():
    wrong = np.random.default_rng(0).random((12, 500)) < 0.5
    boosting = boost(wrong, per_round=4, classes=9)
    for kept, after in zip(boosting.kept, boosting.weights[1:], strict=True):
        assert wrong[kept] @ after == pytest.approx(8 / 9)
    assert boost(wrong[:11], per_round=4, classes=9).kept == boosting.kept[:2]


def test_boosting_finds_the_planted_specialists_among_better_copies():
    group = np.arange(300) // 100
    generalist, specialist = group == 0, (group > 0) & (np.arange(300) % 4 > 0)
    wrong = np.array([generalist, generalist, generalist, specialist])
    assert specialist.mean() > generalist.mean()
    assert boost(wrong, per_round=2, classes=3).kept == [0, 3]


def test_a_perfect_network_leaves_the_weights_finite():
    assert np.isfinite(boost(np.zeros((2, 5), bool), per_round=1, classes=3).weights).all()


def test_components_are_joined_on_one_grid_and_one_scale(mixture):
    joined = joined_maps(mixture, IMAGES)
    assert joined.shape == (20, 10, 4, 4)
    np.testing.assert_allclose(joined.mean(axis=(0, 2, 3)), 0, atol=1e-3)
    np.testing.assert_allclose(joined.std(axis=(0, 2, 3)), 1, atol=0.1)
    assert [maps.shape[1:] for maps in early_maps(mixture, 1, IMAGES)] == [(4, 23, 23), (6, 22, 22)]


def test_the_top_layer_pools_over_the_whole_grid(mixture):
    joined = joined_maps(mixture, IMAGES)
    outputs = top_outputs(mixture, joined)
    assert outputs.shape == (20, 14)
    assert outputs.std(axis=0).mean() > 0.5
    moved = np.roll(joined, (1, 2), axis=(2, 3))
    np.testing.assert_allclose(top_outputs(mixture, moved), outputs, atol=5e-3)


def test_the_specification_rebuilds_the_network_exactly(mixture):
    rebuilt = Mixture.model_validate_json(mixture.model_dump_json())
    first, second = (top_outputs(each, joined_maps(each, IMAGES)) for each in (mixture, rebuilt))
    assert np.array_equal(first, second)
    damaged = mixture.model_dump()
    damaged["components"][0]["scaling"]["mean"] = (0.0,)
    with pytest.raises(InputError, match="4 filters need as many means"):
        Mixture.model_validate(damaged)
