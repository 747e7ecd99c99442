"""How far a median over sites would move with other images and other sites."""

import numpy as np
from scipy import stats

SITE_RESAMPLES = 500


def split_variance(values: np.ndarray, test_fraction: float) -> np.ndarray:
    """The variance of a mean over splits, which share their images (Nadeau and Bengio 2003).

    It is `s² (1 / splits + test images / training images)`, along the last axis.
    """
    if (splits := values.shape[-1]) < 2:
        return np.full(values.shape[:-1], np.nan)
    return values.var(axis=-1, ddof=1) * (1 / splits + test_fraction / (1 - test_fraction))


def median_error(
    by_site: np.ndarray, by_split: np.ndarray, test_fraction: float
) -> tuple[np.ndarray, np.ndarray]:
    """The standard error of the median site's score, and its degrees of freedom.

    Sites share images and tuning, so their errors do not average out. The variance is that from
    resampling the sites, plus the `split_variance` of the median, which resamples the images.

    Parameters
    ----------
    by_site : (..., site), each site's score over all splits
    by_split : (..., split), the median site's score in each split
    """
    sites, splits = by_site.shape[-1], by_split.shape[-1]
    # A resample's median depends only on which ranks land in its middle.
    draws = np.sort(np.random.default_rng(0).integers(sites, size=(SITE_RESAMPLES, sites)))
    medians = np.sort(by_site)[..., draws[:, [(sites - 1) // 2, sites // 2]]].mean(axis=-1)
    of_sites = medians.var(axis=-1) * sites / max(sites - 1, 1)
    # Splits also share most training images, and so the noise in a fit, which can double the
    # variance unseen. That noise differs between sites, so among many the resampling counts it.
    of_images = split_variance(by_split, test_fraction) * (1 + 1 / sites)
    variance = of_sites + of_images
    # Welch and Satterthwaite's rule.
    spread = of_sites**2 / max(sites - 1, 1) + of_images**2 / max(splits - 1, 1)
    return np.sqrt(variance), np.divide(variance**2, spread, np.ones_like(spread), where=spread > 0)


def half_interval(error: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Half the width of the 95% interval."""
    return stats.t.isf(0.025, degrees) * error
