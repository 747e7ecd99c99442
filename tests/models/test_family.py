import numpy as np
import pandas as pd
import pytest
import torch
from scipy.signal import correlate

from rsa_utils.errors import InputError
from rsa_utils.models.family import operations
from rsa_utils.models.family.architecture import (
    Architecture,
    Filter,
    Layer,
    Normalise,
    Pool,
    Threshold,
)
from rsa_utils.models.family.network import grey_images, is_degenerate, respond
from rsa_utils.models.family.powers import POWER_RANGE, scaled_power
from rsa_utils.models.family.search import growing_batches, propose
from rsa_utils.models.family.space import SearchSpace, architecture_at

IMAGES = np.random.default_rng(0).integers(256, size=(11, 64, 64), dtype=np.uint8)


def maps(width=9, scale=1.0):
    return (scale * np.random.default_rng(width).normal(0.3, 1, (2, 3, width, width))).astype("f4")


def window(x, row, column, size):
    half = size // 2
    rows, columns = (slice(max(at - half, 0), at + half + 1) for at in (row, column))
    return x[..., rows, columns].astype(float)


def test_kernels_have_the_stated_mean_and_spread():
    kernels = operations.draw_kernels(Filter(size=5, count=6, mean=0.4, spread=2), 3).reshape(6, -1)
    np.testing.assert_allclose(kernels.sum(axis=1), 0.4, atol=1e-5)
    np.testing.assert_allclose(kernels.std(axis=1) * np.sqrt(75), 2, rtol=1e-5)
    assert np.linalg.matrix_rank(kernels) == 6


@pytest.mark.parametrize(("width", "size"), [(9, 3), (9, 9), (13, 5), (30, 5), (31, 9), (32, 7)])
def test_filter_is_a_correlation_whether_direct_or_by_fourier(width, size):
    x, kernels = maps(width), operations.draw_kernels(Filter(size=size, count=4, mean=1), 3)
    expected = [[correlate(image, k, "valid", "direct")[0] for k in kernels] for image in x]
    found = operations.filtering(torch.tensor(kernels), width)(torch.tensor(x))
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(("lower", "upper"), [(0, None), (None, 1), (-0.5, 0.5), (None, None)])
def test_threshold(lower, upper):
    found = operations.threshold(torch.tensor(maps()), Threshold(lower=lower, upper=upper))
    np.testing.assert_array_equal(found, np.clip(maps(), lower, upper))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize(("size", "p"), [(3, 1), (5, 2.7), (9, 10)])
def test_pool_is_the_p_norm_at_any_scale(size, p, scale):
    x = maps(scale=scale)
    found = operations.pool(torch.tensor(x), Pool(size=size, exponent=p))
    assert found.shape == (2, 3, 5, 5)
    for row, column in np.ndindex(5, 5):
        expected = (np.abs(window(x, 2 * row, 2 * column, size)) ** p).sum(axis=(2, 3)) ** (1 / p)
        np.testing.assert_allclose(found[..., row, column], expected, rtol=3e-5)


@pytest.mark.parametrize("exponent", [0.1, 1, 2.7, 10])
def test_powers_match_numpy_over_the_range_of_float32(exponent):
    x = maps() * np.logspace(-30, 30, 9, base=2, dtype="f4") ** min(1, 3 / exponent)
    shift = np.array([-5, 7.5], "f4")
    expected = np.abs(x.astype(float)) ** exponent * 2.0 ** shift[:, None, None, None]
    found = scaled_power(torch.tensor(x), exponent, torch.tensor(shift))
    np.testing.assert_allclose(found, expected.clip(2.0**-POWER_RANGE), rtol=2e-5)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_pooling_does_not_hide_an_overflow(value):
    x = maps()
    x[0, 1, 4, 4] = value
    found = operations.pool(torch.tensor(x), Pool())
    assert [bool(image.isfinite().all()) for image in found] == [False, True]


@pytest.mark.parametrize("centred", [False, True])
def test_normalise_divides_only_above_its_threshold(centred):
    x, spec = maps(), Normalise(size=3, centred=centred, gain=0.5, threshold=2.5)
    found, divided = operations.normalise(torch.tensor(x), spec), []
    for image, row, column in np.ndindex(2, 9, 9):
        volume = window(x[image], row, column, 3)
        mean = volume.mean() if centred else 0
        norm, centre = np.linalg.norm(volume - mean), x[image, :, row, column] - mean
        divided.append(0.5 * norm >= 2.5)
        expected = centre / norm if divided[-1] else 0.5 * centre
        np.testing.assert_allclose(found[image, :, row, column], expected, atol=1e-5)
    assert 0.2 < np.mean(divided) < 0.8


@pytest.mark.parametrize("point", propose(SearchSpace().suggest_network, 6, [1]))
def test_any_point_gives_a_network_that_rebuilds_exactly(point):
    architecture = architecture_at(point)
    found = respond(architecture, IMAGES)
    width, count = architecture.widths(64)[-1], architecture.layers[-1].filter.count
    assert found.shape == (11, count, width, width)
    assert np.isfinite(found).all()
    rebuilt = Architecture.model_validate_json(architecture.model_dump_json())
    assert np.array_equal(respond(rebuilt, IMAGES), found)


def test_every_one_of_the_fifty_parameters_reaches_the_architecture():
    points = propose(SearchSpace(depth=(3, 3)).suggest_network, 60, [0])
    table = pd.DataFrame(points)
    assert table.shape[1] == 50
    for name in table.columns.drop(["depth", *table.filter(like="clips")]):
        ends = [{**points[0], name: value} for value in table[name].agg(["min", "max"])]
        assert architecture_at(ends[0]) != architecture_at(ends[1]), name


def test_a_silent_or_overflowing_network_is_degenerate():
    silent = Layer(threshold=Threshold(lower=50))
    assert is_degenerate(respond(Architecture(layers=[silent]), IMAGES))
    assert is_degenerate(np.array([[1, np.inf], [2, 3]]))
    assert not is_degenerate(1e-20 * respond(Architecture(layers=[Layer()]), IMAGES))


def test_impossible_architectures_are_explained():
    wide = Architecture(layers=[Layer(filter=Filter(size=9))] * 3)
    with pytest.raises(InputError, match="layer 3 are 9 wide, but its input is only 2 wide"):
        respond(wide, grey_images(IMAGES, 32))
    with pytest.raises(InputError, match="impossible on 56 px"):
        SearchSpace().check_fits(56)
    with pytest.raises(InputError, match="must be odd"):
        Pool(size=4)
    with pytest.raises(InputError, match="must be below"):
        Threshold(lower=1, upper=0)
    with pytest.raises(InputError, match="lowest, highest"):
        SearchSpace(pool_size=(9, 3))


def test_proposals_move_towards_high_scores_and_away_from_failures():
    def suggest(trial):
        trial.suggest_float("x", 0, 1)

    tried = propose(suggest, 60, [0])
    x = np.array([point["x"] for point in tried])
    found = propose(suggest, 10, [1], tried, np.where(x > 0.6, np.nan, x))
    assert 0.45 < np.median([point["x"] for point in found]) < 0.65
    assert found == propose(suggest, 10, [1], tried, np.where(x > 0.6, -1, x))


def test_a_longer_search_begins_with_the_same_batches():
    short, long = growing_batches(700, 8), growing_batches(2000, 8)
    assert long[: len(short)] == short
    assert sum(short[:-1]) < 700 <= sum(short)
