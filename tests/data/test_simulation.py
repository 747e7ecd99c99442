import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import gamma

from rsa_utils.data.drawings import BACKGROUND, draw_shapes
from rsa_utils.data.event_design import drift_regressors, event_regressors
from rsa_utils.data.simulated_fmri import simulate_runs
from rsa_utils.data.simulated_rdms import simulate_patterns, simulate_subjects
from rsa_utils.errors import InputError
from rsa_utils.rsa.glm import fit_glm, joint_patterns

DISTANCES = pdist(np.random.default_rng(0).normal(size=(6, 3)), "cityblock")
TRUTH = squareform(DISTANCES)


def test_patterns_have_the_planted_distances():
    patterns = simulate_patterns(TRUTH, 40_000)
    np.testing.assert_allclose(pdist(patterns, "sqeuclidean") / 40_000, DISTANCES, rtol=0.03)


def test_subjects_average_to_the_planted_rdm_however_noisy():
    subjects = simulate_subjects(TRUTH, subjects=400, noise=2, channels=200).matrices
    np.testing.assert_allclose(subjects.mean(axis=0), TRUTH, atol=0.2)
    assert subjects[:, 0, 1].std() > 0.5


def test_an_impossible_rdm_is_refused():
    with pytest.raises(InputError, match="No patterns"):
        simulate_patterns(squareform([1, 1, 9]), 5)


def test_event_regressors_add_up_double_gammas():
    times = np.arange(0, 40, 2.0)
    response = [
        gamma.pdf(times - onset, 6) - gamma.pdf(times - onset, 16) / 6 for onset in (0, 3, 9)
    ]
    peak = gamma.pdf(5, 6) - gamma.pdf(5, 16) / 6
    expected = np.column_stack([response[1], response[0] + response[2]]) / peak
    np.testing.assert_allclose(event_regressors([0, 3, 9], list("bab"), times), expected)


def test_drift_regressors_absorb_slow_waves_and_spare_fast_ones():
    times = np.arange(200) * 2.0
    basis = np.column_stack([np.ones(200), drift_regressors(times)])
    waves = np.sin(2 * np.pi * times[:, None] / [400, 30])
    slow, fast = np.linalg.lstsq(basis, waves)[1] / (waves**2).sum(axis=0)
    assert slow < 0.02
    assert fast > 0.98


def test_runs_have_the_papers_design_and_a_glm_recovers_their_patterns():
    patterns = np.random.default_rng(1).normal(size=(62, 20))
    fits = []
    for run in simulate_runs(patterns, runs=3, noise=0.01):
        assert run.time_courses.shape == (135, 20)
        assert sorted(run.stimuli[~run.is_repeat]) == list(range(62))
        assert run.is_repeat.sum() == 6
        design = event_regressors(run.onsets, run.stimuli + 62 * run.is_repeat, run.times)
        nuisance = np.hstack([design[:, 62:], run.motion, drift_regressors(run.times)])
        fits.append(fit_glm(run.time_courses, design[:, :62], nuisance))
    np.testing.assert_allclose(joint_patterns(fits), patterns, atol=0.06)


def test_drawings_match_their_table():
    images, table = draw_shapes(8, pixels=128)
    for image, row in zip(images, table.itertuples(), strict=True):
        rows, columns = np.nonzero((image != BACKGROUND).any(axis=2))
        np.testing.assert_allclose(
            [columns.mean() / 128, rows.mean() / 128], [row.x, row.y], atol=0.01
        )
        if row.shape == "disc":
            assert len(rows) / 128**2 == pytest.approx(np.pi * (0.8 * row.size) ** 2, rel=0.06)
