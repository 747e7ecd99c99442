import numpy as np
import pytest
import rsatoolbox
from scipy.linalg import block_diag

from rsa_utils.errors import InputError
from rsa_utils.rsa.crossnobis import crossnobis_from_fits, crossnobis_rdm
from rsa_utils.rsa.glm import fit_glm, joint_patterns, residual_noise
from rsa_utils.rsa.noise import estimate_noise, optimal_shrinkage


def trials(rng, repeats=1):
    stimuli = np.tile(list("ebdac"), 4 * repeats)
    runs = np.repeat([3, 1, 4, 2], 5 * repeats)
    return rng.normal(size=(len(runs), 7)), stimuli, runs


def correlated(rng, samples, channels):
    return rng.normal(size=(samples, channels)) * np.arange(1, channels + 1) + 5 * rng.normal(
        size=(samples, 1)
    )


@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("normalise", [False, True])
def test_crossnobis_equals_rsatoolbox(repeats, normalise):
    rng = np.random.default_rng(0)
    patterns, stimuli, runs = trials(rng, repeats)
    covariance = estimate_noise(correlated(rng, 30, 7)) if normalise else None
    dataset = rsatoolbox.data.Dataset(patterns, obs_descriptors={"stimulus": stimuli, "run": runs})
    precision = np.linalg.inv(covariance) if normalise else None
    expected = rsatoolbox.rdm.calc_rdm_crossnobis(dataset, "stimulus", precision, "run")
    rdm = crossnobis_rdm(patterns, stimuli, runs, covariance)
    assert list(rdm.stimuli) == list(expected.pattern_descriptors["stimulus"])
    np.testing.assert_allclose(rdm.matrices, expected.get_matrices(), atol=1e-12)


def test_shuffled_trials_give_the_same_distance_for_each_labelled_pair():
    rng = np.random.default_rng(1)
    arrays = trials(rng, repeats=2)
    order = rng.permutation(40)
    rdm, shuffled = crossnobis_rdm(*arrays), crossnobis_rdm(*(array[order] for array in arrays))
    assert rdm.stimuli == shuffled.stimuli
    np.testing.assert_allclose(rdm.matrices, shuffled.matrices, atol=1e-12)


def test_noise_does_not_inflate_crossnobis():
    rng = np.random.default_rng(2)
    truth = np.array([[0.0], [0.0], [0.5]]) * np.ones(20_000)
    patterns = np.tile(truth, (4, 1)) + rng.normal(size=(12, 20_000))
    (rdm,) = crossnobis_rdm(patterns, np.tile([0, 1, 2], 4), np.repeat(range(4), 3)).matrices
    np.testing.assert_allclose(rdm[0], [0, 0, 0.25], atol=0.025)


def test_incomplete_designs_are_refused():
    patterns, stimuli, runs = trials(np.random.default_rng(0))
    with pytest.raises(InputError, match="Stimulus e is missing from run 3"):
        crossnobis_rdm(patterns[1:], stimuli[1:], runs[1:])
    with pytest.raises(InputError, match="at least 2 runs"):
        crossnobis_rdm(patterns, stimuli, np.ones(20))
    with pytest.raises(InputError, match="20 trials, but 19"):
        crossnobis_rdm(patterns, stimuli[1:], runs)


@pytest.mark.parametrize("shape", [(40, 6), (12, 20)])
def test_shrinkage_follows_its_definition(shape):
    residuals = correlated(np.random.default_rng(0), *shape)
    samples, off_diagonal = shape[0], ~np.eye(shape[1], dtype=bool)
    z = (residuals - residuals.mean(axis=0)) / residuals.std(axis=0, ddof=1)
    variances = (z[:, :, None] * z[:, None]).var(axis=0) * samples**2 / (samples - 1) ** 3
    expected = variances[off_diagonal].sum() / (np.corrcoef(z.T)[off_diagonal] ** 2).sum()
    assert 0 < expected < 1
    assert optimal_shrinkage(residuals) == pytest.approx(expected)


def test_noise_estimate_is_close_to_rsatoolbox():
    # rsatoolbox's shrinkage differs from the published formula by a term of order 1 / samples.
    residuals = correlated(np.random.default_rng(0), 500, 12)
    expected = rsatoolbox.data.cov_from_residuals(residuals, method="shrinkage_diag")
    np.testing.assert_allclose(estimate_noise(residuals), expected, rtol=1e-4)


def test_a_silent_channel_is_named():
    with pytest.raises(InputError, match="Channel 2 never varies"):
        estimate_noise([[1, 0], [2, 0], [4, 0]])


def test_glms_equal_least_squares_on_the_whole_design():
    rng = np.random.default_rng(0)
    data, designs, nuisance = (rng.normal(size=(3, 30, columns)) for columns in (5, 4, 2))
    fits = [fit_glm(*run) for run in zip(data, designs, nuisance, strict=True)]
    with_intercepts = np.concatenate([nuisance, np.ones((3, 30, 1))], axis=2)
    single, squares, *_ = np.linalg.lstsq(np.hstack([designs[0], with_intercepts[0]]), data[0])
    np.testing.assert_allclose(fits[0].patterns, single[:4])
    np.testing.assert_allclose(np.diag(residual_noise(fits[:1])), squares / (30 - 7))
    whole = np.hstack([np.vstack(designs), block_diag(*with_intercepts)])
    np.testing.assert_allclose(joint_patterns(fits), np.linalg.lstsq(whole, np.vstack(data))[0][:4])


def test_a_stimulus_that_was_never_shown_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="cannot tell the stimuli apart"):
        fit_glm(rng.normal(size=(30, 2)), rng.normal(size=(30, 3)) * [1, 0, 1])


def test_glm_crossnobis_equals_the_plain_one_when_runs_share_a_design():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(30, 4))
    fits = [fit_glm(rng.normal(size=(30, 6)), design) for _ in range(3)]
    noise = residual_noise(fits)
    patterns = np.vstack([fit.patterns for fit in fits])
    plain = crossnobis_rdm(patterns, np.tile(range(4), 3), np.repeat(range(3), 4), noise)
    np.testing.assert_allclose(crossnobis_from_fits(fits, noise), plain.matrices[0], atol=1e-12)
