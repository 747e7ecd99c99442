"""Linear maps from a representation to every recorded site at once, on the Gram matrix."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rsa_utils.encoding.gram import split_gram
from rsa_utils.encoding.ridge import PENALTIES, ridge_duals
from rsa_utils.encoding.splits import label_codes
from rsa_utils.errors import InputError

_ROUNDING = 1e-14
_MIN_RIDGE_IMAGES = 5


@dataclass(frozen=True)
class Regression:
    """How sites are fitted: by ridge, or by partial least squares with `components`.

    Ridge chooses each site's penalty within the training images. PLS with 25 components is the
    regression of Yamins et al., which overfits when there are only hundreds of images.
    """

    method: Literal["pls", "ridge"] = "ridge"
    components: int = 25

    def __post_init__(self) -> None:
        if self.method not in ("pls", "ridge") or self.components < 1:
            raise InputError(f"{self} needs the method pls or ridge, and at least one component.")

    @property
    def settings(self) -> dict[str, object]:
        """What a stored result depends on."""
        ridge: dict[str, object] = {"method": self.method, "penalties": PENALTIES.tolist()}
        return ridge if self.method == "ridge" else vars(self)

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
        return self.predict_splits(gram, responses, test[None], groups)[0]

    def predict_splits(
        self, gram: np.ndarray, responses: np.ndarray, splits: np.ndarray, groups: np.ndarray | None
    ) -> list[np.ndarray]:
        """`predict` for each of `splits` (split, image). Ridge shares its work among them."""
        predictions = []
        for test, duals in zip(splits, self.duals(gram, responses, splits, groups), strict=True):
            rows = gram[~test]
            relative = (
                rows.compress(test, axis=1) - rows.mean(axis=1, where=~test, dtype=float)[:, None]
            )
            mean = responses.mean(axis=1, where=~test, dtype=float, keepdims=True)
            predictions.append(duals @ (relative - relative.mean(axis=0)) + mean)
        return predictions

    def duals(
        self, gram: np.ndarray, responses: np.ndarray, splits: np.ndarray, groups: np.ndarray | None
    ) -> list[np.ndarray]:
        """For each split, the weights (site, training image) on centred features."""
        self.check(splits)
        # Centring cancels digits, so what counts as zero is set by the matrix as it was given.
        zero = _ROUNDING * float(gram.diagonal().mean())
        if gram.diagonal().mean(dtype=float) - gram.mean(dtype=float) <= zero:
            return [np.zeros((len(responses), (~test).sum())) for test in splits]
        values = responses.astype(np.float64)
        if self.method == "ridge":
            labels = (
                np.arange(len(gram)) if groups is None else label_codes(groups, len(gram), "groups")
            )
            return ridge_duals(gram, values, splits, labels)
        found = []
        for test in splits:
            fit, targets = split_gram(gram, ~test, test)[0], values.compress(~test, axis=1)
            targets -= targets.mean(axis=1, keepdims=True)
            varies = fit.diagonal().mean() > zero
            found.append(_pls_duals(fit, targets, self.components, zero) if varies else 0 * targets)
        return found


RIDGE = Regression()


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
