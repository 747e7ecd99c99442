"""Non-negative least squares from the normal equations.

Minimises `|y - X w|^2` subject to `w >= 0`, given `gram = X.T @ X`, `moment = X.T @ y` and `|y|`.
Rows are padded to whole vectors. A column whose diagonal entry is zero gets no weight. Every
tolerance is relative, so the units of X and y do not matter.
"""

import numpy as np

from rsa_utils.rsa.kernels.products import add_rows, add_scaled
from rsa_utils.rsa.kernels.simd import LANES, add_product, kernel, load, load_one, splat, store

NO_SLOPE = 1e-12  # a gradient this small, as a cosine with y, is rounding error
CLEARLY = 1e-8  # this large, it is not
DEPENDENT = 1e-13  # the share of a column's square that others must leave unexplained
SWEEPS = 4
EXCHANGES = 8


@kernel
def factor_space(width: int) -> np.ndarray:
    """Room for the Cholesky factor of any subset of `width` columns."""
    return np.zeros((width, width + 3 * LANES))


@kernel
def solve_from_guess(
    gram: np.ndarray, moment: np.ndarray, norm: float, weights: np.ndarray, factor: np.ndarray
) -> None:
    """Replace a guess in `weights` by the solution, which never depends on the guess.

    Coordinate descent finds which weights are probably positive, and block pivoting corrects that
    set. The answer is kept only if it is clearly the only one.
    """
    width = len(gram)
    _descend(gram, moment, weights)
    chosen = weights > 0
    for _ in range(EXCHANGES):
        active = np.flatnonzero(chosen)
        if not _solve_subset(gram, moment, active, factor, CLEARLY, weights):
            break
        slope = _slope(gram, moment, active, weights)
        wrong = doubtful = False
        for k in range(width):
            if gram[k, k] > 0:
                # Positive when column k is on the right side, and scaled like a gradient.
                margin = weights[k] * gram[k, k] if chosen[k] else -slope[k]
                doubtful |= margin * margin <= (CLEARLY * norm) ** 2 * gram[k, k]
                wrong |= margin < 0
                chosen[k] ^= margin < 0
        if not wrong:
            if doubtful:
                break
            return
    solve(gram, moment, norm, weights, factor)


@kernel
def solve(
    gram: np.ndarray, moment: np.ndarray, norm: float, weights: np.ndarray, factor: np.ndarray
) -> None:
    """Lawson and Hanson's method. Among equally good solutions it finds the one that SciPy does."""
    width = len(gram)
    weights[:] = 0
    trial, order, count = np.zeros(width), np.empty(width, np.intp), 0
    slope = moment.copy()
    for _ in range(10 * width):
        entering, steepest = -1, 0.0
        for k in range(width):
            free = (weights[k] == 0) & (gram[k, k] > 0)
            real = slope[k] ** 2 > (NO_SLOPE * norm) ** 2 * gram[k, k]
            if free & real & (slope[k] > steepest * (1 + 1e-10)):  # rounding must not decide a tie
                entering, steepest = k, slope[k]
        if entering < 0:
            return
        order[count] = entering
        solved = _solve_subset(gram, moment, order[: count + 1], factor, DEPENDENT, trial)
        if not (solved and trial[entering] > 0):
            slope[entering] = 0
            continue
        count += 1
        for _ in range(count):
            kept = _step_towards(trial, weights, order[:count])
            if kept == count:
                break
            count = kept
            _solve_subset(gram, moment, order[:count], factor, 0.0, trial)
        slope = _slope(gram, moment, order[:count], weights)
    raise ArithmeticError("The non-negative fit did not converge.")


@kernel
def _step_towards(trial: np.ndarray, weights: np.ndarray, active: np.ndarray) -> int:
    """Move towards `trial` until a weight hits zero. Returns how many stay, first in `active`."""
    step, leaving = 1.0, -1
    for k in active:
        if trial[k] <= 0 and weights[k] / (weights[k] - trial[k]) <= step:
            step, leaving = weights[k] / (weights[k] - trial[k]), k
    kept = 0
    for k in active:
        weights[k] = trial[k] if leaving < 0 else weights[k] + step * (trial[k] - weights[k])
        if k == leaving or weights[k] <= 0:
            weights[k] = 0
        else:
            active[kept] = k
            kept += 1
    return kept


@kernel
def _descend(gram: np.ndarray, moment: np.ndarray, weights: np.ndarray) -> None:
    width = len(gram)
    inverse = np.zeros(width)
    for k in range(width):
        if gram[k, k] > 0:
            inverse[k] = 1 / gram[k, k]
        else:
            weights[k] = 0
    slope = _slope(gram, moment, np.flatnonzero(weights), weights)
    for _ in range(SWEEPS):
        for k in range(width):
            change = max(slope[k] * inverse[k], -weights[k])
            if change != 0:
                weights[k] += change
                add_scaled(slope, 0, -change, gram, k * width, width)


@kernel
def _slope(
    gram: np.ndarray, moment: np.ndarray, active: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """`X.T @ (y - X w)`."""
    slope, factors = moment.copy(), np.empty(len(active))
    for n, k in enumerate(active):
        factors[n] = -weights[k]
    add_rows(slope, gram, active, factors)
    return slope


@kernel
def _solve_subset(
    gram: np.ndarray,
    moment: np.ndarray,
    active: np.ndarray,
    factor: np.ndarray,
    dependent: float,
    weights: np.ndarray,
) -> bool:
    """Least squares on the `active` columns, by `U.T @ D @ U`. False if they are dependent.

    Row j of `factor` holds row j of `D @ U`. The moment rides along as one more column.
    """
    count, stride = len(active), factor.shape[1]
    inverse, multipliers = np.empty(count), np.empty(count)
    for j in range(count):
        source = np.uintp(active[j])
        for c in range(np.uintp(j), np.uintp(count)):
            factor[np.uintp(j), c] = gram[source, np.uintp(active[c])]
        factor[j, count] = moment[source]
    for j in range(count):
        for i in range(np.uintp(j)):
            multipliers[i] = -factor[i, np.uintp(j)] * inverse[i]
        for column in range(j, count + 1, 2 * LANES):
            at = j * stride + column
            near, far = load(factor, at), load(factor, at + LANES)
            for i in range(j):
                multiplier = load_one(multipliers, i)
                near = add_product(near, multiplier, load(factor, i * stride + column))
                far = add_product(far, multiplier, load(factor, i * stride + column + LANES))
            store(factor, at, near)
            store(factor, at + LANES, far)
        store(factor, j * stride + count + 1, splat(0.0))  # keep the padding finite
        store(factor, j * stride + count + 1 + LANES, splat(0.0))
        if factor[j, j] <= dependent * gram[active[j], active[j]]:
            return False
        inverse[j] = 1 / factor[j, j]
    weights[:] = 0
    for j in range(count):
        multipliers[j] = factor[j, count]
    for j in range(count - 1, -1, -1):
        weight = multipliers[j] * inverse[j]
        weights[active[j]] = weight
        for i in range(np.uintp(j)):
            multipliers[i] -= weight * factor[i, np.uintp(j)]
    return True
