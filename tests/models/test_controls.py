import numpy as np
import pandas as pd
import pytest
import torch
from scipy.ndimage import gaussian_filter, uniform_filter
from scipy.signal import fftconvolve

from rsa_utils.encoding import Regression, gram_matrix, held_out_splits
from rsa_utils.errors import InputError
from rsa_utils.models.controls import CONTROLS, control_features, hmax, v1_like, v2_like
from rsa_utils.models.controls.observers import all_variables_observer, category_observer
from rsa_utils.models.controls.operations import grey_square


def grating(size, period, degrees):
    y, x = np.mgrid[:size, :size]
    angle = np.radians(degrees)
    return np.cos(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / period)


def as_image(pattern, contrast=60):
    return np.round(128 + contrast * pattern).astype(np.uint8)


def texture(size, seed=0):
    smooth = gaussian_filter(np.random.default_rng(seed).normal(size=(size, size)), 2)
    return smooth / np.abs(smooth).max()


@pytest.mark.parametrize("name", CONTROLS)
def test_any_image_gives_finite_features_and_grey_equals_rgb(name):
    grey = as_image(texture(90))
    images = [grey, np.dstack([grey] * 3), np.zeros((20, 33), np.uint8), grey[::-1]]
    features = control_features(name, images)
    assert np.isfinite(features).all() and not np.allclose(features[0], features[3], atol=1e-3)
    np.testing.assert_allclose(features[0], features[1], atol=2e-3)


def test_pixels_are_the_grey_levels():
    image = as_image(texture(128))
    np.testing.assert_allclose(control_features("pixels", [image])[0], image.ravel() / 255, 1e-6)
    red, green = (np.full((9, 9, 3), colour, np.uint8) for colour in ((59, 0, 0), (0, 30, 0)))
    assert not np.allclose(*control_features("pixels", [red, green]), atol=0.1)  # equally bright


def test_sift_follows_gradient_direction_but_not_brightness_or_contrast():
    dim = as_image(texture(128)) // 2
    ramp = np.tile(np.arange(128, dtype=np.uint8), (128, 1))
    features = control_features("sift", [dim, 2 * dim + 20, ramp, ramp.T, ramp[:, ::-1]])
    np.testing.assert_allclose(features[0], features[1], atol=1e-4)
    histograms = features[2:].reshape(3, -1, 8, 16).sum(axis=(1, 3))
    assert histograms.argmax(axis=1).tolist() == [0, 2, 4]
    np.testing.assert_allclose(np.linalg.norm(features.reshape(-1, 128), axis=1), 1, 1e-5)


# Not period 6: normalising squares the wave, and its third harmonic saturates the period-2 units.
@pytest.mark.parametrize(("period", "orientation"), [(1, 8), (2, 4), (4, 11)])
def test_v1_like_units_are_tuned_to_period_and_orientation(period, orientation):
    image = as_image(grating(150, v1_like.PERIODS[period], orientation * 180 / 16))
    tuning = control_features("v1_like", [image]).reshape(6, 16, -1).mean(axis=2)
    assert np.unravel_index(tuning.argmax(), tuning.shape) == (period, orientation)


def test_v1_like_equals_its_definition_written_plainly():
    def normalise(maps):
        mean, square = (uniform_filter(m.mean(axis=0), 3, mode="nearest") for m in (maps, maps**2))
        return (maps - mean) / np.sqrt(np.maximum(9 * len(maps) * (square - mean**2), 1))

    image = as_image(texture(150))
    grey = normalise(((image - image.mean()) / image.std())[None])[0]
    maps = np.clip([fftconvolve(grey, f, "same") for f in v1_like.filters().numpy()], 0, 1)
    pooled = 17**2 * uniform_filter(normalise(maps), (1, 17, 17), mode="constant")[:, 2::5, 2::5]
    np.testing.assert_allclose(control_features("v1_like", [image])[0], pooled.ravel(), atol=5e-3)


def test_v2_like_tells_apart_textures_with_the_same_v1_energy():
    vertical, horizontal = grating(128, 4, 0), grating(128, 4, 90)
    patches = grating(128, 32, 45) > 0
    together, apart = (vertical + horizontal) * patches, np.where(patches, vertical, horizontal)
    _, energy = v2_like.v1_cells(torch.tensor(np.stack([together, apart])[:, None]).float())
    products = v2_like.orientation_products(energy).mean(dim=(2, 3)).numpy()
    vertical_squared, vertical_times_horizontal = products[:, 0], products[:, 2]
    assert vertical_squared[0] == pytest.approx(vertical_squared[1], rel=0.1)
    assert vertical_times_horizontal[0] > 3 * vertical_times_horizontal[1]


def test_hmax_recognises_an_object_that_has_moved_where_pixels_do_not():
    shapes = [np.sign(grating(40, 12, 0)), np.sign(grating(40, 20, 45) * grating(40, 20, 135))]
    images = [
        as_image(np.pad(shape, (offset, 100 - offset)), 100)
        for shape, offset in ((shapes[0], 25), (shapes[0], 72), (shapes[1], 25))
    ]
    # Only the smallest prototypes: the others span so much that they see the image's border.
    for name, units, tolerant in (("hmax", np.s_[:250], True), ("pixels", np.s_[:], False)):
        original, moved, other = control_features(name, images)[:, units]
        assert (np.linalg.norm(original - moved) < np.linalg.norm(original - other) / 2) == tolerant


def test_an_hmax_prototype_responds_fully_to_its_own_image_alone():
    images = [as_image(texture(140, seed), 120) for seed in (0, 1)]
    grey = torch.tensor(np.stack([grey_square(image, 140) for image in images])[:, None])
    own, other = hmax.c2(grey, hmax.draw_prototypes(images[:1]))
    np.testing.assert_allclose(own, 1, atol=1e-4)
    assert other.max() < 0.9999


def test_the_category_observer_predicts_category_means():
    categories, test = pd.Series([*"abcd"] * 20), held_out_splits(80)[0]
    site = pd.Series(np.random.default_rng(0).normal(size=80))
    gram = gram_matrix(category_observer(categories))
    means = site[~test].groupby(categories).mean()
    predicted = Regression("pls").predict(gram, site.to_numpy()[None], test)
    np.testing.assert_allclose(predicted[0], means[categories[test]], atol=1e-9)


def test_the_all_variables_observer_predicts_any_sum_of_object_and_pose():
    size, test = np.random.default_rng(0).random(80), held_out_splits(80)[0]
    variables = pd.DataFrame({"object": [*"abcd"] * 20, "size": 1e4 * size, "fixed": 1.0})
    site = (3 * size + np.tile([0, 2, -1, 5], 20))[None]
    gram = gram_matrix(all_variables_observer(variables))
    np.testing.assert_allclose(
        Regression("pls").predict(gram, site, test), site[:, test], atol=1e-8
    )


def test_an_unknown_control_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'v1_like'"):
        control_features("v1like", [])
