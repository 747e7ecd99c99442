"""Simulated neurons whose tuning and noise ceiling are known."""

import numpy as np
import pandas as pd

from rsa_utils.data.recordings import Recordings, numbered_sites
from rsa_utils.errors import InputError

POSE = ("size", "position", "rotation")
N_FEATURES = 24


def noisy_trials(
    signal: np.ndarray, ceiling: float, trials: int | np.ndarray = 10, seed: int = 0
) -> np.ndarray:
    """Add trial noise to `signal` (site, image), so that the trial means have a known reliability.

    `ceiling` is the share of the variance of the trial means that is signal. `trials` is one count,
    or one per image. Returns (site, image, trial), padded with NaN.
    """
    if not 0 < ceiling <= 1:
        raise InputError(f"The ceiling must be above 0 and at most 1, not {ceiling}.")
    counts = np.broadcast_to(trials, signal.shape[1])
    variance = signal.var(axis=1) * (1 / ceiling - 1) / np.mean(1 / counts)
    noise = np.random.default_rng([seed, 1]).normal(size=(*signal.shape, counts.max()))
    responses = signal[..., None] + np.sqrt(variance)[:, None, None] * noise
    responses[:, np.arange(counts.max()) >= counts[:, None]] = np.nan
    return responses


def simulate_recordings(
    sites: int = 60,
    categories: int = 8,
    objects: int = 8,
    views: int = 10,
    trials: int = 10,
    ceiling: float = 0.8,
    seed: int = 0,
) -> tuple[Recordings, np.ndarray]:
    """Sites that are noisy linear read-outs of hidden features, and those features (image, 24).

    There are `views` images of each of `objects` objects in each category. An image's features are
    the sum of four parts with equal variance: its category's, its object's, a linear function of
    its pose, and its own, which stands for the background.

    >>> simulate_recordings(sites=5, categories=2, objects=3, views=4)[0]
    Recordings(5 simulated sites x 24 images x up to 10 trials)
    """
    rng = np.random.default_rng([seed, 0])
    shown = np.repeat(np.arange(categories * objects), views)
    pose = rng.normal(size=(len(shown), len(POSE)))
    features = (
        rng.normal(size=(categories, N_FEATURES))[shown // objects]
        + rng.normal(size=(categories * objects, N_FEATURES))[shown]
        + pose @ rng.normal(size=(len(POSE), N_FEATURES)) / np.sqrt(len(POSE))
        + rng.normal(size=(len(shown), N_FEATURES))
    )
    signal = rng.normal(size=(sites, N_FEATURES)) @ features.T / np.sqrt(N_FEATURES)
    labels = pd.DataFrame(pose, columns=list(POSE)).assign(
        category=[f"category {index + 1}" for index in shown // objects],
        object=[f"object {index + 1}" for index in shown],
    )
    responses = noisy_trials(signal, ceiling, trials, seed)
    return Recordings(responses, numbered_sites(sites), ["simulated"] * sites, labels), features
