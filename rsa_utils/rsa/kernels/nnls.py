"""Non-negative least squares from the normal equations.

Minimises `|y - X w|^2` subject to `w >= 0`, given `gram = X.T @ X`, `moment = X.T @ y` and `|y|`.
Rows are padded to whole vectors, and `gram` has one for each predictor. A column whose diagonal
entry is zero gets no weight. Every tolerance is relative, so the units of X and y do not matter.
"""

import numpy as np

from rsa_utils.rsa.kernels.elimination import solve_subset
from rsa_utils.rsa.kernels.products import add_rows, add_scaled
from rsa_utils.rsa.kernels.simd import kernel

NO_SLOPE = 1e-12  # a gradient this small, as a cosine with y, is rounding error
CLEARLY = 1e-8  # this large, it is not
DEPENDENT = 1e-13  # the share of a column's square that others must leave unexplained
SWEEPS = 4
EXCHANGES = 8


@kernel
def solve_from_guess(
    gram: np.ndarray, moment: np.ndarray, norm: float, weights: np.ndarray, factor: np.ndarray
) -> None:
    """Replace a guess in `weights` by the solution, which never depends on the guess."""
    if pivot(gram, moment, weights, factor, CLEARLY):
        slope = slope_at(gram, moment, np.flatnonzero(weights), weights)
        if is_clearly_optimal(gram, slope, norm, weights):
            return
    solve(gram, moment, norm, weights, factor)


@kernel
def pivot(
    gram: np.ndarray, moment: np.ndarray, weights: np.ndarray, factor: np.ndarray, dependent: float
) -> bool:
    """Try to turn a guess into a solution, and leave the factor of its positive columns.

    Coordinate descent finds which weights are probably positive, and block pivoting corrects that
    set. It gives up if the set does not settle, or if its columns are `dependent`.
    """
    _descend(gram, moment, weights)
    chosen = weights > 0
    for _ in range(EXCHANGES):
        active = np.flatnonzero(chosen)
        if not solve_subset(gram, moment, active, factor, dependent, weights):
            break
        slope, settled = slope_at(gram, moment, active, weights), True
        for k in range(len(gram)):
            wrong = weights[k] <= 0 if chosen[k] else (slope[k] > 0) & (gram[k, k] > 0)
            chosen[k] ^= wrong
            settled &= not wrong
        if settled:
            return True
    return False


@kernel
def is_clearly_optimal(
    gram: np.ndarray, slope: np.ndarray, norm: float, weights: np.ndarray
) -> bool:
    """Whether least-squares weights on some columns solve the problem, and no others could."""
    clear = True
    for k in range(len(gram)):
        # Positive when column k is on the right side, and scaled like a gradient.
        margin = weights[k] * gram[k, k] if weights[k] else -slope[k]
        clear &= (gram[k, k] <= 0) | (margin * abs(margin) > (CLEARLY * norm) ** 2 * gram[k, k])
    return clear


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
        solved = solve_subset(gram, moment, order[: count + 1], factor, DEPENDENT, trial)
        if not (solved and trial[entering] > 0):
            slope[entering] = 0
            continue
        count += 1
        for _ in range(count):
            kept = _step_towards(trial, weights, order[:count])
            if kept == count:
                break
            count = kept
            solve_subset(gram, moment, order[:count], factor, 0.0, trial)
        slope = slope_at(gram, moment, order[:count], weights)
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
    count, width = gram.shape
    inverse = np.zeros(count, gram.dtype)
    for k in range(count):
        if gram[k, k] > 0:
            inverse[k] = 1 / gram[k, k]
        else:
            weights[k] = 0
    slope = slope_at(gram, moment, np.flatnonzero(weights), weights)
    for _ in range(SWEEPS):
        for k in range(count):
            change = max(slope[k] * inverse[k], -weights[k])
            if change != 0:
                weights[k] += change
                add_scaled(slope, 0, -change, gram, k * width, width)


@kernel
def slope_at(
    gram: np.ndarray, moment: np.ndarray, active: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """`X.T @ (y - X w)`."""
    slope, factors = moment.copy(), np.empty(len(active))
    for n, k in enumerate(active):
        factors[n] = -weights[k]
    add_rows(slope, gram, active, factors)
    return slope
