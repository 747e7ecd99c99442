"""Simulated subjects whose true RDM is known."""

from collections.abc import Mapping

import numpy as np

from rsa_utils import geometry
from rsa_utils.errors import InputError
from rsa_utils.rdms import LayeredModel, RDMs

type Seed = int | np.random.Generator


def simulate_patterns(true_rdm: np.ndarray, channels: int, seed: Seed = 0) -> np.ndarray:
    """Draw patterns (stimulus, channel) whose squared distances per channel average `true_rdm`.

    Each channel is a random mixture of the RDM's axes, so fewer channels stray further from it.
    """
    return _mixed(_axes(true_rdm), channels, np.random.default_rng(seed))


def simulate_subjects(
    true_rdm: np.ndarray, subjects: int = 12, noise: float = 1.0, channels: int = 50, seed: Seed = 0
) -> RDMs:
    """Simulate each subject's crossnobis RDM from two noisy runs. Its expectation is `true_rdm`.

    Subjects differ because each has channels of their own, as in `simulate_patterns`, and through
    measurement noise, whose SD in one run is `noise` times that of the true patterns. Both are
    added to the patterns, so pairs that share a stimulus share their errors, as in real data.

    >>> simulate_subjects(1 - np.eye(5), subjects=3).matrices.shape
    (3, 5, 5)
    """
    rng, axes = np.random.default_rng(seed), _axes(true_rdm)
    deviation = noise * np.sqrt(np.sum(axes**2) / len(axes))
    matrices = []
    for _ in range(subjects):
        patterns = _mixed(axes, channels, rng)
        first, second = patterns + rng.normal(0, deviation, (2, *patterns.shape))
        matrices.append(geometry.squared_distances(first @ second.T) / channels)
    return RDMs(np.stack(matrices))


def feature_model(name: str, layers: Mapping[str, np.ndarray]) -> LayeredModel:
    """Make a model whose components are the given features, (stimulus, feature) in every layer."""
    features = np.stack(list(layers.values())).astype(float)
    rdms = np.stack([geometry.euclidean_rdm(layer) for layer in features])
    return LayeredModel(name, list(layers), rdms, features)


def _axes(true_rdm: np.ndarray) -> np.ndarray:
    (rdm,) = RDMs(np.asarray(true_rdm)[None]).matrices
    axes = geometry.principal_coordinates(-rdm / 2, len(rdm))
    if not np.allclose(geometry.squared_distances(axes @ axes.T), rdm, atol=1e-6 * rdm.max()):
        raise InputError(
            "No patterns have this RDM as their squared distances. Sums of Euclidean, squared "
            "Euclidean, city-block and category RDMs all work."
        )
    return axes[:, axes.any(axis=0)]


def _mixed(axes: np.ndarray, channels: int, rng: np.random.Generator) -> np.ndarray:
    # Drawn per stimulus, not per axis: equal eigenvalues leave the axes' rotation to the machine,
    # and the same seed should give the same data on all of them.
    directions = axes / np.linalg.norm(axes, axis=0)
    return axes @ (directions.T @ rng.normal(size=(len(axes), channels)))
