"""The cross-validated Mahalanobis distance, which noise does not inflate."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils import limits
from rsa_utils.errors import InputError
from rsa_utils.geometry import checked_patterns, squared_distances
from rsa_utils.rdms import RDMs
from rsa_utils.rsa.glm import RunFit, joint_patterns
from rsa_utils.rsa.noise import whiten


def crossnobis_rdm(
    patterns: ArrayLike,
    stimuli: ArrayLike,
    runs: ArrayLike,
    noise_covariance: ArrayLike | None = None,
) -> RDMs:
    """Estimate squared distances per channel, leaving one run out at a time.

    ``d(i, j) = mean over runs m != n of (x_im - x_jm) inv(S) (x_in - x_jn) / channels``

    It is 0 on average for stimuli with the same true pattern, so single values can be negative.
    ``patterns`` is (trial, channel), and ``stimuli`` and ``runs`` label its rows, in any order.
    Repeats within a run are averaged. Without ``noise_covariance`` (channel, channel), ``S`` is
    the identity. The result holds one RDM, with its stimuli sorted by label.

    >>> rdm = crossnobis_rdm([[0], [2], [1], [4]], ["cat", "dog", "cat", "dog"], [1, 1, 2, 2])
    >>> rdm.stimuli, rdm.matrices[0].tolist()
    (('cat', 'dog'), [[0.0, 6.0], [6.0, 0.0]])
    """
    labels, means = _run_means(checked_patterns(patterns, "trial"), stimuli, runs)
    count, run_count, channels = means.shape
    means -= means.mean(axis=0)
    means = whiten(means, noise_covariance)
    # The products between different runs are all the products, less each run's with itself.
    total, side_by_side = means.sum(axis=1), means.reshape(count, -1)
    gram = total @ total.T - side_by_side @ side_by_side.T
    gram /= run_count * (run_count - 1) * channels
    return RDMs(squared_distances(gram)[None], stimuli=labels)


def crossnobis_from_fits(
    fits: Sequence[RunFit], noise_covariance: ArrayLike | None = None
) -> np.ndarray:
    """Estimate crossnobis distances (stimulus, stimulus) from GLMs, as Storrs et al. did.

    Each run's patterns are paired with those of one GLM over all the other runs. When the runs
    have the same design, this equals ``crossnobis_rdm``.
    """
    _check_runs(len(fits))
    if len(shapes := {fit.patterns.shape for fit in fits}) > 1:
        raise InputError(f"Every run needs the same stimuli and channels, not {sorted(shapes)}.")
    rest = [joint_patterns([*fits[:run], *fits[run + 1 :]]) for run in range(len(fits))]
    sides = np.stack([np.stack([fit.patterns for fit in fits], axis=1), np.stack(rest, axis=1)])
    sides -= sides.mean(axis=1, keepdims=True)
    left_out, others = whiten(sides, noise_covariance).reshape(2, sides.shape[1], -1)
    return squared_distances(left_out @ others.T / left_out.shape[1])


def _run_means(
    trials: np.ndarray, stimuli: ArrayLike, runs: ArrayLike
) -> tuple[list[str], np.ndarray]:
    """Return the stimulus labels and the mean patterns (stimulus, run, channel)."""
    if not np.shape(stimuli) == np.shape(runs) == (len(trials),):
        raise InputError(
            f"There are {len(trials)} trials, but {np.size(stimuli)} stimulus labels and "
            f"{np.size(runs)} run labels. Give one of each per trial."
        )
    labels, stimulus = np.unique(stimuli, return_inverse=True)
    run_labels, run = np.unique(runs, return_inverse=True)
    _check_runs(len(run_labels))
    limits.check_limit(len(labels), limits.MAX_STIMULI, "stimuli")
    cell = stimulus * len(run_labels) + run
    counts = np.bincount(cell, minlength=len(labels) * len(run_labels))
    if not counts.all():
        absent, from_run = divmod(counts.argmin(), len(run_labels))
        raise InputError(
            f"Stimulus {labels[absent]} is missing from run {run_labels[from_run]}. Merge runs "
            "until each has every stimulus, or drop the stimulus."
        )
    means = trials[np.argsort(cell)]
    if counts.max() > 1:
        means = np.add.reduceat(means, np.cumsum(counts) - counts) / counts[:, None]
    return [*map(str, labels)], means.reshape(len(labels), len(run_labels), -1)


def _check_runs(count: int) -> None:
    if count < 2:
        raise InputError(f"Cross-validation needs at least 2 runs, not {count}.")
