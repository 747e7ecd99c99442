"""How much of a site's variation across images repeats from trial to trial."""

import numpy as np

from rsa_utils.geometry import centred, cosines

_MIN_REPEATED_IMAGES = 3


def pearson_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson correlation along the last axis; 0 where either side is constant.

    >>> pearson_rows(np.array([[1, 2, 3], [4, 4, 4]]), np.array([3, 2, 1])).round(3)
    array([-1.,  0.])
    """
    a, b = centred(first), centred(second)
    return cosines(np.vecdot(a, b), np.vecdot(a, a), np.vecdot(b, b))


def spearman_brown(r: np.ndarray, noise_ratio: float = 0.5) -> np.ndarray:
    """Reliability of the whole from the correlation of two halves: ``2 r / (1 + r)``.

    `noise_ratio` is the whole's noise variance over a half's, which differs from one half when
    the halves are uneven. A negative `r` is mirrored, so the result stays between -1 and 1.

    >>> spearman_brown(np.array([0.6, -0.6])).round(2)
    array([ 0.75, -0.75])
    """
    return r / (noise_ratio + (1 - noise_ratio) * np.abs(r))


def split_half_reliability(responses: np.ndarray, seed: int = 0, repeats: int = 40) -> np.ndarray:
    """The share of the variance of each site's trial means that a perfect model would explain.

    Each image's trials are dealt at random into two halves, the half means are correlated across
    images, and the mean correlation is stepped up to all trials by `spearman_brown`. Trial counts
    may be odd, and may differ between images and between sites.

    Parameters
    ----------
    responses : (site, image, trial), NaN where a trial is missing

    Returns
    -------
    (site,), NaN for a site with fewer than three images shown twice
    """
    present = ~np.isnan(responses)
    reliability = np.full(len(responses), np.nan)
    # Sites recorded together miss the same trials, and so can share their halves.
    sites_of: dict[bytes, list[int]] = {}
    for site, pattern in enumerate(present):
        sites_of.setdefault(pattern.tobytes(), []).append(site)
    for sites in sites_of.values():
        counts = present[sites[0]].sum(axis=1)
        repeated = counts > 1
        if repeated.sum() < _MIN_REPEATED_IMAGES:
            continue
        weights = _half_weights(present[sites[0], repeated], repeats, np.random.default_rng(seed))
        # The variance of a weighted mean of trials is proportional to its squared weights.
        noise_ratio = np.mean(1 / counts[counts > 0]) / np.vecdot(weights, weights).mean()
        for site in sites:
            trials = np.nan_to_num(responses[site, repeated])
            means = (weights @ trials[..., None]).T.reshape(2, repeats, -1)
            reliability[site] = spearman_brown(pearson_rows(*means).mean(), noise_ratio)
    return reliability


def _half_weights(present: np.ndarray, repeats: int, rng: np.random.Generator) -> np.ndarray:
    """Weights (image, 2 x repeat, trial) that average the first halves, then the second halves."""
    present = present[:, None]
    keys = np.where(present, rng.random((len(present), repeats, present.shape[2])), np.inf)
    rank = keys.argsort(axis=2).argsort(axis=2)
    first = (rank + rng.integers(2, size=(len(present), repeats, 1))) % 2 == 0
    halves = np.concatenate([first & present, ~first & present], axis=1)
    return halves / halves.sum(axis=2, keepdims=True)
