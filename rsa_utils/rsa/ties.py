"""Ties among dissimilarities: values that differ only by rounding are equal."""

import numpy as np

# Gaps between neighbouring values that count as rounding, relative to those values and the mean.
DOUBLE_ROUNDING, SINGLE_ROUNDING = 1e-13, 1e-6
# Up to this share of a continuous RDM's values coincide by chance, once stored in single precision.
COINCIDENCES = 0.002


def merge_ties(values: np.ndarray) -> np.ndarray:
    """Make the values in each row of (..., value) equal where they differ only by rounding.

    Gaps as wide as single precision's are closed only if that leaves a row with few, narrow levels.
    Among continuous values such gaps arise by chance, and are real.

    >>> merge_ties(np.array([0.3, 0.1 + 0.2, 0.7])).tolist()
    [0.3, 0.3, 0.7]
    """
    rows = values.reshape(-1, values.shape[-1])
    ordered = np.sort(rows, axis=1)
    gaps, sizes = np.diff(ordered, axis=1), np.abs(ordered)
    sizes += sizes.mean(axis=1, keepdims=True)
    close = gaps <= SINGLE_ROUNDING * sizes[:, 1:]
    merged = rows
    for row in np.flatnonzero((close & (gaps > 0)).any(axis=1)):
        starts = _starts(close[row])
        widest = np.minimum(4 * SINGLE_ROUNDING * sizes[row], 1e-3 * np.ptp(ordered[row]))
        narrow = ordered[row] - ordered[row, starts] <= widest
        if not (close[row].mean() > 0.5 and narrow.all()):
            starts = _starts(gaps[row] <= DOUBLE_ROUNDING * sizes[row, 1:])
        if (ordered[row, starts] != ordered[row]).any():
            merged = rows.copy() if merged is rows else merged
            merged[row, np.argsort(rows[row])] = ordered[row, starts]
    return merged.reshape(values.shape)


def has_ties(rdms: np.ndarray) -> bool:
    """Whether any of the condensed RDMs (rdm, pair) gives different pairs the same value.

    A flat RDM is not counted, since it scores 0 by any measure.
    """
    shares = (np.diff(np.sort(merge_ties(rdms), axis=1), axis=1) == 0).mean(axis=1)
    return bool(((shares > COINCIDENCES) & (shares < 1)).any())


def _starts(close: np.ndarray) -> np.ndarray:
    """For each sorted value, the position of the first in its run of close neighbours."""
    return np.maximum.accumulate(np.arange(len(close) + 1) * np.append(True, ~close))
