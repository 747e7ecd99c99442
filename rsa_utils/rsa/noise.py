"""Multivariate noise normalisation: estimate the channels' noise covariance, then undo it."""

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils.errors import InputError
from rsa_utils.geometry import checked_patterns


def estimate_noise(
    residuals: ArrayLike, degrees_of_freedom: int | None = None, shrinkage: float | None = None
) -> np.ndarray:
    """Estimate the noise covariance, shrunk towards its diagonal: ``(1 - h) S + h diag(S)``.

    ``residuals`` is (sample, channel) and the result (channel, channel). ``S`` divides by
    ``degrees_of_freedom``, by default one less than the number of samples. ``shrinkage`` is ``h``:
    0 trusts every covariance, 1 only the variances, and None takes ``optimal_shrinkage``.
    """
    centred = _centred(residuals)
    if shrinkage is None:
        shrinkage = optimal_shrinkage(centred)
    if not 0 <= shrinkage <= 1:
        raise InputError(f"The shrinkage must be between 0 and 1, not {shrinkage}.")
    sample = centred.T @ centred / (degrees_of_freedom or len(centred) - 1)
    covariance = (1 - shrinkage) * sample
    np.fill_diagonal(covariance, np.diagonal(sample))
    return covariance


def optimal_shrinkage(residuals: ArrayLike) -> float:
    """Estimate the shrinkage with the least squared error (Schäfer and Strimmer, 2005).

    It is ``sum var(r_ij) / sum r_ij**2`` over the correlations between different channels: the
    share of them that is sampling error. ``residuals`` is (sample, channel).
    """
    centred = _centred(residuals)
    samples, channels = centred.shape
    unit = centred / np.sqrt(np.einsum("ij,ij->j", centred, centred))
    # Both products have the same sum of squares, so take the smaller.
    products = unit.T @ unit if channels < samples else unit @ unit.T
    squared_correlations = np.vdot(products, products) - channels
    squares = unit**2
    squared_terms = np.sum(squares.sum(axis=1) ** 2) - np.vdot(squares, squares)
    error = (samples * squared_terms - squared_correlations) / (samples - 1)
    return float(max(error, 0) / squared_correlations) if error < squared_correlations else 1.0


def whiten(patterns: np.ndarray, noise_covariance: ArrayLike | None) -> np.ndarray:
    """Transform patterns (..., channel) so that their noise is uncorrelated, with variance 1."""
    if noise_covariance is None:
        return patterns
    from scipy.linalg import lapack

    covariance = np.asarray(noise_covariance, dtype=float)
    channels = patterns.shape[-1]
    if covariance.shape != (channels, channels):
        raise InputError(
            f"The noise covariance has shape {covariance.shape}, but there are {channels} channels."
        )
    factor, failed = lapack.dpotrf(covariance.T, lower=True, clean=False)
    # A squared pivot is the part of a channel's variance that the earlier channels leave open.
    if failed or not (np.diagonal(factor) ** 2 > 1e-12 * np.diagonal(covariance)).all():
        raise InputError(
            "The noise covariance cannot be inverted. With fewer samples than channels it needs "
            "shrinkage: use estimate_noise."
        )
    whitened, _ = lapack.dtrtrs(factor, patterns.reshape(-1, channels).T, lower=True)
    return whitened.T.reshape(patterns.shape)


def _centred(residuals: ArrayLike) -> np.ndarray:
    values = checked_patterns(residuals, "sample")
    for (channel,) in np.argwhere(np.ptp(values, axis=0) == 0)[:1]:
        raise InputError(f"Channel {channel + 1} never varies, so it has no noise. Drop it.")
    return values - values.mean(axis=0)
