"""Regressors for an event-related fMRI run."""

from math import factorial

import numpy as np
from numpy.typing import ArrayLike


def haemodynamic_response(seconds: ArrayLike) -> np.ndarray:
    """The signal that follows a brief event: a peak of 1 at 5 s, then a shallow undershoot.

    It is the usual difference of two gamma densities, with shapes 6 and 16 and a ratio of 6.

    >>> haemodynamic_response([-1, 5, 15]).round(2).tolist()
    [0.0, 1.0, -0.09]
    """

    def gammas(t: np.ndarray) -> np.ndarray:
        return np.exp(-t) * (t**5 / factorial(5) - t**15 / factorial(15) / 6)

    return gammas(np.maximum(np.asarray(seconds, float), 0)) / gammas(np.array(5.0))


def event_regressors(onsets: ArrayLike, conditions: ArrayLike, times: ArrayLike) -> np.ndarray:
    """Predict the signal (volume, condition) at the volumes' `times`, conditions in sorted order.

    `onsets` and `conditions` have one entry per event. All times are in seconds.
    """
    responses = haemodynamic_response(np.subtract.outer(times, onsets))
    return responses @ np.equal.outer(conditions, np.unique(conditions))


def drift_regressors(times: ArrayLike, cutoff: float = 128) -> np.ndarray:
    """Cosines (volume, regressor) with periods above `cutoff` seconds, at evenly spaced `times`.

    Including them in a GLM is the same as high-pass filtering both the data and the design.
    """
    times = np.asarray(times)
    volumes = len(times)
    count = int(2 * volumes * (times[1] - times[0]) / cutoff)
    return np.cos(np.pi * np.outer(np.arange(volumes) + 0.5, np.arange(1, count + 1)) / volumes)
