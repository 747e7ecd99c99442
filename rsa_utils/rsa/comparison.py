"""How alike two RDMs are, over their pairs of different stimuli."""

import numpy as np
from numpy.typing import ArrayLike

from rsa_utils.errors import InputError, suggest
from rsa_utils.rdms import RDMs

METHODS = ("spearman", "pearson", "cosine", "tau-a")


def compare_rdms(
    first: ArrayLike | RDMs, second: ArrayLike | RDMs, method: str = "spearman"
) -> np.ndarray:
    """Compare every RDM in ``first`` with every RDM in ``second``.

    - ``spearman``: the correlation of ranks, with ties sharing their mean rank
    - ``pearson``: the correlation of values
    - ``cosine``: ``a . b / (|a| |b|)``, for distances whose zero has a meaning
    - ``tau-a``: concordant less discordant pairs of pairs, over all of them. Ties earn nothing

    Each argument is an ``RDMs``, square matrices (..., stimulus, stimulus), or condensed vectors
    (..., pair). The result has the leading axes of ``first``, then those of ``second``: a number
    for two single RDMs. Two labelled ``RDMs`` are aligned by label. An RDM that predicts nothing
    (a constant one, or for the cosine, zeros) scores 0.

    >>> compare_rdms([1, 2, 3], [[10, 20, 90], [3, 2, 1]]).round(6).tolist()
    [1.0, -1.0]
    """
    if method not in METHODS:
        raise InputError(f"There is no comparison {method!r}. {suggest(method, METHODS)}")
    if isinstance(first, RDMs) and isinstance(second, RDMs):
        second = second.aligned_to(first.rows, ("the second RDMs", "the first"))
    left, right = condense(first), condense(second)
    pairs = left.shape[-1]
    if pairs != right.shape[-1]:
        raise InputError(
            f"RDMs with {pairs} and {right.shape[-1]} pairs cannot be compared. "
            "They must cover the same stimuli."
        )
    sides = [side.reshape(-1, pairs) for side in (left, right)]
    if not all(np.isfinite(side).all() for side in sides):
        raise InputError("An RDM has NaN or infinite values. Drop the stimuli that they belong to.")
    if method in ("spearman", "tau-a"):
        from rsa_utils.rsa.ranks import centred_ranks, tau_a

        sides = [centred_ranks(side) for side in sides]
    elif method == "pearson":
        sides = [_centred(side) for side in sides]
    scores = tau_a(*sides) if method == "tau-a" else _cosines(*sides)
    return scores.reshape(left.shape[:-1] + right.shape[:-1])[()]


def condense(rdms: ArrayLike | RDMs) -> np.ndarray:
    """List the pairs above the diagonal, row by row: (..., stimulus, stimulus) to (..., pair).

    An array whose last two axes are not a symmetric square is taken to be condensed already.

    >>> condense([[0, 1, 2], [1, 0, 3], [2, 3, 0]]).tolist()
    [1.0, 2.0, 3.0]
    """
    values = rdms.matrices if isinstance(rdms, RDMs) else np.asarray(rdms, dtype=float)
    size = values.shape[-1]
    if values.ndim < 2 or values.shape[-2] != size:
        return values
    is_pair_count = (8 * size + 1) ** 0.5 % 1 == 0
    if values.ndim == 2 and is_pair_count and not np.allclose(values, values.T, equal_nan=True):
        return values
    above = ~np.tri(size, dtype=bool)
    return values.reshape(*values.shape[:-2], -1).compress(above.ravel(), axis=-1)


def _centred(vectors: np.ndarray) -> np.ndarray:
    # Subtracting a member first leaves a constant row exactly zero; its mean may not.
    shifted = vectors - vectors[:, :1]
    shifted -= shifted.mean(axis=1, keepdims=True)
    return shifted


def _cosines(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.outer(np.vecdot(left, left), np.vecdot(right, right)))
    return np.divide(left @ right.T, lengths, out=np.zeros_like(lengths), where=lengths > 0)
