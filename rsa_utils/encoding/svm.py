"""One-against-rest linear support vector machines, solved on the Gram matrix."""

import numba
import numpy as np

from rsa_utils.encoding.gram import split_gram

_ORDERS = 8
_MAX_SWEEPS = 5000


def svm_decisions(
    gram: np.ndarray,
    classes: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    *,
    cost: float = 1.0,
    weights: np.ndarray | None = None,
    tolerance: float = 1e-3,
) -> np.ndarray:
    """Train one SVM per class against the rest, and return its decision values on `test`.

    Each minimises ``(|w|² + b²) / 2 + cost * Σ cᵢ max(0, 1 - yᵢ (w·xᵢ + b))²``, like scikit-learn's
    ``LinearSVC``. The ``cᵢ`` follow `weights`, scaled so that the class and the rest weigh the
    same. Features are centred and scaled to a mean squared length of 1 on the training images, so
    one `cost` means the same for 50 neurons and for 200,000 units.

    Parameters
    ----------
    gram : (image, image)
    classes : (image,), integers from 0
    train, test : (image,), boolean
    weights : (image,), optional

    Returns
    -------
    (test image, class), positive where the SVM says "this class"
    """
    fit, transfer = split_gram(gram, train, test)
    n_train = len(fit)
    # Features that never vary leave only rounding error, which must not be scaled up.
    scale = n_train / fit.trace() if fit.trace() > 1e-12 * gram.trace() else 0.0
    member = classes[train] == np.arange(classes.max() + 1)[:, None]
    weight = np.ones(n_train) if weights is None else np.maximum(weights[train], 1e-100)
    own, rest = member @ weight, ~member @ weight
    costs = cost * n_train / 2 * weight / np.where(member, own[:, None], rest[:, None])
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(n_train), (_ORDERS, 1)), axis=1)
    signs = np.where(member, 1.0, -1.0)
    duals = _coordinate_descent(fit * scale + 1, signs, 0.5 / costs, orders, tolerance)
    return (transfer * scale + 1) @ duals.T


@numba.njit(cache=True, fastmath=True, nogil=True)
def _coordinate_descent(
    kernel: np.ndarray, signs: np.ndarray, ridge: np.ndarray, orders: np.ndarray, tolerance: float
) -> np.ndarray:
    """Signed dual weights (class, image), by the dual coordinate descent of Hsieh et al. (2008).

    Images are visited in shuffled orders: in a fixed one, sorted by class, descent is far slower.
    """
    duals = np.zeros(signs.shape)
    for task in range(len(signs)):
        sign, dual, output = signs[task], duals[task], np.zeros(len(kernel))
        for sweep in range(_MAX_SWEEPS):
            worst = 0.0
            for i in orders[sweep % len(orders)]:
                curvature = kernel[i, i] + ridge[task, i]
                step = (sign[i] - output[i] - ridge[task, i] * dual[i]) / curvature
                if (dual[i] + step) * sign[i] < 0:
                    step = -dual[i]
                worst = max(worst, abs(step) * curvature)
                if abs(step) * curvature > tolerance / 4:
                    dual[i] += step
                    for j in range(len(kernel)):
                        output[j] += step * kernel[i, j]
            if worst < tolerance:
                break
    return duals
