"""Ridge regression for all sites and splits at once, with each penalty chosen on training images.

With the hat matrix H of a fit to *all* images, let M = I - H. Leaving out any set of images g gives
the errors `M[g, g]⁻¹ (M y)[g]`, and the M of a fit to the rest is the Schur complement of
`M[g, g]`. So one inverse for each penalty serves every split, site and left-out group.
"""

import numpy as np
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpotrf, dpotri, dtrtri

from rsa_utils.errors import InputError
from rsa_utils.geometry import centre_gram

#: Penalties tried, as multiples of the mean squared length of a centred feature vector.
PENALTIES = np.logspace(-4, 3, 15)


def ridge_duals(
    gram: np.ndarray, responses: np.ndarray, splits: np.ndarray, groups: np.ndarray
) -> list[np.ndarray]:
    """For each split, the weights `(K + λI)⁻¹ y` on its training images: (site, training image).

    Each site's λ has the least squared error when the training images' `groups` are left out in
    turn. The intercept is not penalised.
    """
    kernel = centre_gram(gram.astype(np.float64, copy=False))
    targets = (responses - responses.mean(axis=1, keepdims=True)).T
    batches = [_groups_by_size(groups[~test]) for test in splits]
    duals = [np.zeros((len(responses), (~test).sum())) for test in splits]
    least = np.full((len(splits), len(responses)), np.inf)
    for penalty in PENALTIES * kernel.diagonal().mean():
        maker = _residual_maker(kernel, penalty)
        if maker is None:
            continue
        all_residuals = maker @ targets
        for split, test in enumerate(splits):
            residuals, errors = _on_training_images(maker, all_residuals, test, batches[split])
            better = errors < least[split]
            least[split, better], duals[split][better] = (
                errors[better],
                residuals.T[better] / penalty,
            )
    return duals


def _residual_maker(kernel: np.ndarray, penalty: float) -> np.ndarray | None:
    """M = λ (K + λI)⁻¹ - 1 / n. None if rounding in K is larger than λ."""
    matrix = kernel / penalty
    matrix.flat[:: len(matrix) + 1] += 1
    factor, failed = dpotrf(matrix.T, overwrite_a=True)
    if failed:
        return None
    triangle = dpotri(factor, overwrite_c=True)[0]
    maker = triangle + triangle.T
    maker.flat[:: len(maker) + 1] /= 2
    maker -= 1 / len(maker)
    return maker if maker.flags.c_contiguous else maker.T


def _on_training_images(
    maker: np.ndarray, residuals: np.ndarray, test: np.ndarray, batches: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """A fit without the `test` images: its residuals (image, site), and its left-out errors."""
    train, rows = np.flatnonzero(~test), maker[test]
    own, shared = residuals[train], rows.take(train, axis=1).T
    if len(rows):
        inverse = dtrtri(dpotrf(rows.compress(test, axis=1).T, overwrite_a=True)[0])[0]
        shared = dtrmm(1, inverse, shared, side=1, overwrite_b=True)
        own -= shared @ (inverse.T @ residuals[test])
    errors = np.zeros(own.shape[1])
    for batch in batches:
        images = train[batch]
        blocks = maker[images[:, :, None], images[:, None]]
        if batch.shape[1] == 1:  # the usual case, which needs no copy and no solver
            left_out = own[batch] / (blocks - np.einsum("it,it->i", shared, shared)[batch, None])
        else:
            left_out = np.linalg.solve(blocks - shared[batch] @ shared[batch].mT, own[batch])
        errors += np.einsum("gis,gis->s", left_out, left_out)
    return own, errors


def _groups_by_size(groups: np.ndarray) -> list[np.ndarray]:
    """For each size of group, the members' positions: (group, member)."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError(
            "The training images form one group, so ridge cannot choose its penalty. "
            "Use smaller groups, or PLS."
        )
    order = np.argsort(codes, kind="stable")
    return [order[sizes[codes[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
