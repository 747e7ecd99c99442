"""The general linear model that turns one run's time courses into response patterns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils.errors import InputError
from rsa_utils.geometry import checked_patterns
from rsa_utils.rsa.noise import estimate_noise


@dataclass(frozen=True, eq=False)
class RunFit:
    """One run's least-squares fit.

    Attributes
    ----------
    patterns : array (stimulus, channel)
    residuals : array (volume, channel)
    information : array (stimulus, stimulus)
        ``X'X`` once the nuisance regressors are projected out. It lets runs be fitted jointly.
    degrees_of_freedom : volumes less regressors.
    """

    patterns: np.ndarray
    residuals: np.ndarray
    information: np.ndarray
    degrees_of_freedom: int


def fit_glm(
    time_courses: ArrayLike, design: ArrayLike, nuisance: ArrayLike | None = None
) -> RunFit:
    """Fit ``Y = X B + N C + noise`` by ordinary least squares, with an intercept added to ``N``.

    ``time_courses`` is Y (volume, channel), ``design`` X (volume, stimulus) and ``nuisance``
    N (volume, regressor): drift, head motion and events of no interest.
    """
    data, stimuli = checked_patterns(time_courses, "volume"), checked_patterns(design, "volume")
    volumes = len(data)
    others = np.zeros((volumes, 0)) if nuisance is None else checked_patterns(nuisance, "volume")
    if not volumes == len(stimuli) == len(others):
        raise InputError(
            f"The time courses have {volumes} volumes, the design {len(stimuli)} and the nuisance "
            f"regressors {len(others)}. Each needs one row per volume."
        )
    basis = _basis(np.column_stack([np.ones(volumes), others]))
    data, stimuli = (values - basis @ (basis.T @ values) for values in (data, stimuli))
    degrees_of_freedom = volumes - basis.shape[1] - stimuli.shape[1]
    information = stimuli.T @ stimuli
    if degrees_of_freedom < 1 or np.linalg.matrix_rank(information) < len(information):
        raise InputError(
            "The design cannot tell the stimuli apart. Each must be shown in this run, at times of "
            "its own, and there must be more volumes than regressors."
        )
    patterns = np.linalg.solve(information, stimuli.T @ data)
    return RunFit(patterns, data - stimuli @ patterns, information, degrees_of_freedom)


def joint_patterns(fits: Sequence[RunFit]) -> np.ndarray:
    """Return the patterns (stimulus, channel) of one GLM over the concatenated runs.

    The runs share their stimulus regressors and keep their own nuisance regressors.
    """
    information = np.sum([fit.information for fit in fits], axis=0)
    return np.linalg.solve(information, sum(fit.information @ fit.patterns for fit in fits))


def residual_noise(fits: Sequence[RunFit], shrinkage: float | None = None) -> np.ndarray:
    """Estimate the noise covariance (channel, channel) from the residuals of all runs."""
    residuals = np.concatenate([fit.residuals for fit in fits])
    return estimate_noise(residuals, sum(fit.degrees_of_freedom for fit in fits), shrinkage)


def _basis(regressors: np.ndarray) -> np.ndarray:
    """Span the regressors with orthonormal columns, whatever their units or redundancy."""
    from scipy.linalg import orth

    lengths = np.linalg.norm(regressors, axis=0)
    return orth(regressors[:, lengths > 0] / lengths[lengths > 0])
