"""Linear maps from a representation to every recorded site at once, on the Gram matrix."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rsa_utils.encoding.gram import split_gram
from rsa_utils.errors import InputError

#: Ridge penalties tried, as multiples of the mean squared length of a centred feature vector.
PENALTIES = np.logspace(-4, 3, 15)
_ROUNDING = 1e-14
_MIN_RIDGE_IMAGES = 5


@dataclass(frozen=True)
class Regression:
    """How sites are fitted: partial least squares with `components`, or ridge."""

    method: Literal["pls", "ridge"] = "pls"
    components: int = 25

    def __post_init__(self) -> None:
        if self.method not in ("pls", "ridge") or self.components < 1:
            raise InputError(f"{self} needs the method pls or ridge, and at least one component.")

    def check(self, splits: np.ndarray) -> None:
        """Refuse splits (split, image) that leave too few images to fit."""
        fewest = (~splits).sum(axis=-1).min()
        if self.method == "pls" and fewest <= self.components:
            raise InputError(
                f"A split leaves {fewest} training images of {splits.shape[-1]}, but PLS with "
                f"{self.components} components needs at least {self.components + 1}. "
                "Use more images or fewer components."
            )
        if self.method == "ridge" and fewest < _MIN_RIDGE_IMAGES:
            raise InputError(
                f"A split leaves {fewest} training images, but choosing a ridge penalty needs at "
                f"least {_MIN_RIDGE_IMAGES}. Use more images."
            )

    def predict(
        self,
        gram: np.ndarray,
        responses: np.ndarray,
        test: np.ndarray,
        groups: np.ndarray | None = None,
    ) -> np.ndarray:
        """Fit each site on the other images, and predict those in `test`.

        Parameters
        ----------
        gram : (image, image)
        responses : (site, image)
        test : (image,), boolean
        groups : (image,), optional
            Related images, which ridge leaves out together while it chooses its penalty.

        Returns
        -------
        (site, test image)
        """
        self.check(test)
        fit, transfer = split_gram(gram, ~test, test)
        targets = responses.compress(~test, axis=1).astype(np.float64)
        mean = targets.mean(axis=1, keepdims=True)
        # Centring cancels digits, so what counts as zero is set by the matrix as it was given.
        zero = _ROUNDING * float(gram.diagonal().mean())
        if fit.diagonal().mean() <= zero:
            return np.repeat(mean, len(transfer), axis=1)
        if self.method == "pls":
            duals = _pls_duals(fit, targets - mean, self.components, zero)
        else:
            labels = np.arange(len(gram)) if groups is None else np.asarray(groups)
            duals = _ridge_duals(fit, targets - mean, labels[~test])
        return duals @ transfer.T + mean


def _pls_duals(gram: np.ndarray, targets: np.ndarray, components: int, zero: float) -> np.ndarray:
    """Weights on the training images, (site, image), of one PLS model per site.

    A component's scores are ``t = K e`` for the current residual ``e``, made orthogonal to the
    earlier scores. That step is one matrix product for all sites.
    """
    n_sites, n_images = targets.shape
    residual = targets[:, None].copy()
    scores, duals = np.zeros((2, n_sites, components, n_images))
    total, floor = np.zeros_like(residual), 1e-8 * (residual @ residual.mT)
    for k in range(components):
        score = (residual[:, 0] @ gram)[:, None]
        overlap = score @ scores[:, :k].mT
        score -= overlap @ scores[:, :k]
        dual = residual - overlap @ duals[:, :k]
        length, left = np.sqrt(score @ score.mT), residual @ residual.mT + floor
        # A model of low rank soon has no covariance or no new direction to offer. Further
        # components would be made of rounding error, and could ruin the fit.
        length[score @ residual.mT <= zero * left] = np.inf
        length[length <= zero * n_images * np.sqrt(left)] = np.inf
        score /= length
        dual /= length
        loading = score @ residual.mT
        residual -= loading * score
        total += loading * dual
        scores[:, k], duals[:, k] = score[:, 0], dual[:, 0]
    return total[:, 0]


def _ridge_duals(gram: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Weights ``(K + λI)⁻¹ y``, (site, image), with each site's λ chosen by leaving groups out.

    With ``M = I - H`` for the hat matrix ``H``, the errors on a left-out group ``g`` are exactly
    ``M[g, g]⁻¹ (M y)[g]``, so one eigendecomposition serves every group, site and penalty.
    """
    n_images = len(gram)
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError(
            "The training images form one group, so ridge cannot choose its penalty. "
            "Use smaller groups, or PLS."
        )
    order = np.argsort(codes, kind="stable")
    batches = [order[sizes[codes[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
    values, vectors = np.linalg.eigh(gram)
    values = values.clip(min=0)
    rotated = targets @ vectors
    penalties = PENALTIES * values.mean()
    errors = np.zeros((len(penalties), len(targets)))
    for index, penalty in enumerate(penalties):
        unexplained = vectors * (penalty / (values + penalty))
        residuals = unexplained @ rotated.T
        for batch in batches:
            block = unexplained[batch] @ vectors[batch].mT - 1 / n_images  # 1 / n: the intercept
            errors[index] += (np.linalg.solve(block, residuals[batch]) ** 2).sum(axis=(0, 1))
    return (rotated / (values + penalties[errors.argmin(axis=0), None])) @ vectors.T
