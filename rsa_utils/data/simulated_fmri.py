"""Simulated fMRI runs with the timing of the experiment that Storrs et al. analysed."""

from dataclasses import dataclass

import numpy as np

from rsa_utils.data.event_design import event_regressors
from rsa_utils.errors import InputError

SECONDS_PER_VOLUME, SECONDS_PER_TRIAL = 2.18, 3.0
REPEATS, EDGE_BLANKS, INNER_BLANKS = 6, 5, 20
BLANK = -1


@dataclass(frozen=True, eq=False)
class SimulatedRun:
    """What the experimenter has after one run.

    Attributes
    ----------
    time_courses : array (volume, voxel)
    times : array (volume), in seconds
    onsets, stimuli, is_repeat : arrays (event)
        When each image appeared, which it was, and whether it repeated the one before.
    motion : array (volume, 6)
        The head's translations and rotations.
    """

    time_courses: np.ndarray
    times: np.ndarray
    onsets: np.ndarray
    stimuli: np.ndarray
    is_repeat: np.ndarray
    motion: np.ndarray


def simulate_runs(
    patterns: np.ndarray, runs: int = 12, noise: float = 1.0, seed: int = 0
) -> list[SimulatedRun]:
    """Simulate one session of a one-back task, given the true `patterns` (stimulus, voxel).

    A run shows every stimulus once in random order, six of them twice in a row, among 30 blank
    trials. A repeat evokes half the pattern. To the signal are added slow drift, head motion, and
    noise that is independent over time but not over voxels: its SD varies around `noise`, and
    neighbours in the list of voxels share much of it.
    """
    count, voxels = patterns.shape
    if count < REPEATS:
        raise InputError(
            f"A run repeats {REPEATS} stimuli, so it needs as many; there are {count}."
        )
    rng = np.random.default_rng(seed)
    apart = np.abs(np.subtract.outer(range(voxels), range(voxels)))
    correlation = 0.8 * 0.9**apart + 0.2 * np.eye(voxels)
    mixing = np.linalg.cholesky(correlation).T * noise * rng.lognormal(0, 0.3, voxels)
    return [_run(patterns, mixing, noise, rng) for _ in range(runs)]


def _run(
    patterns: np.ndarray, mixing: np.ndarray, noise: float, rng: np.random.Generator
) -> SimulatedRun:
    trials = _trial_sequence(len(patterns), rng)
    shown = np.flatnonzero(trials != BLANK)
    onsets, stimuli, is_repeat = (
        shown * SECONDS_PER_TRIAL,
        trials[shown],
        trials[shown] == trials[shown - 1],
    )
    times = np.arange(0, len(trials) * SECONDS_PER_TRIAL, SECONDS_PER_VOLUME)
    evoked = patterns[stimuli] * np.where(is_repeat, 0.5, 1)[:, None]
    signal = event_regressors(onsets, np.arange(len(onsets)), times) @ evoked
    motion = rng.normal(0, 0.1, (len(times), 6)).cumsum(axis=0)
    drift = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(times)), 2)[:, 1:]
    artefacts = np.hstack([motion, 2 * drift]) @ rng.normal(0, noise, (8, len(mixing)))
    time_courses = 100 + signal + artefacts + rng.normal(size=signal.shape) @ mixing
    return SimulatedRun(time_courses, times, onsets, stimuli, is_repeat, motion)


def _trial_sequence(count: int, rng: np.random.Generator) -> np.ndarray:
    order = rng.permutation([*range(count), *[BLANK] * INNER_BLANKS])
    twice = np.isin(order, rng.choice(count, REPEATS, replace=False))
    return np.pad(np.repeat(order, 1 + twice), EDGE_BLANKS, constant_values=BLANK)
