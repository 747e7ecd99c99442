"""How alike two RDMs are, over their pairs of different stimuli."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from rsa_utils import geometry
from rsa_utils.errors import InputError, suggest
from rsa_utils.rdms import RDMs
from rsa_utils.rsa.ties import merge_ties

type Measure = Literal["spearman", "rho-a", "pearson", "cosine"]  # those that a fit can use

MEASURES: tuple[Measure, ...] = get_args(Measure.__value__)
METHODS = (*MEASURES, "tau-a", "cka")
RANKED = ("spearman", "rho-a", "tau-a")
TITLES = {"spearman": "Spearman ρ", "rho-a": "ρₐ", "pearson": "Pearson r", "cosine": "Cosine"}


def compare_rdms(
    first: ArrayLike | RDMs, second: ArrayLike | RDMs, method: str = "spearman"
) -> np.ndarray:
    """Compare every RDM in ``first`` with every RDM in ``second``.

    - ``spearman``: the correlation of ranks, with ties sharing their mean rank
    - ``rho-a``: Spearman's mean over all ways of breaking the ties, so that ties earn nothing
    - ``pearson``: the correlation of values
    - ``cosine``: ``a . b / (|a| |b|)``, for distances whose zero has a meaning
    - ``tau-a``: concordant less discordant pairs of pairs, over all of them. Ties earn nothing
    - ``cka``: linear centred kernel alignment of the patterns, given their *squared* Euclidean
      distances, or their correlation or crossnobis distances

    Each argument is an ``RDMs``, square matrices (..., stimulus, stimulus), or condensed vectors
    (..., pair). The result has the leading axes of ``first``, then those of ``second``: a number
    for two single RDMs. Two labelled ``RDMs`` are aligned by label. An RDM that predicts nothing
    (a constant one, or for the cosine, zeros) scores 0. Values that differ only by rounding rank
    as ties.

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
    if method in RANKED:
        # Numba is slow to import, and the other methods do not need it.
        from rsa_utils.rsa.kernels.concordance import tau_a
        from rsa_utils.rsa.kernels.similarity import RHO_A, SPEARMAN, standardised_rows

        measure = SPEARMAN if method == "spearman" else RHO_A
        a, b = (
            standardised_rows(np.require(merge_ties(x), None, ["C", "W"]), measure) for x in sides
        )
        scores = tau_a(a, b) if method == "tau-a" else a @ b.T
    else:
        prepare = {"pearson": geometry.centred, "cka": _gram_vectors}.get(method, np.asarray)
        a, b = (prepare(side) for side in sides)
        scores = geometry.cosines(a @ b.T, np.vecdot(a, a)[:, None], np.vecdot(b, b))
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


def _gram_vectors(pairs: np.ndarray) -> np.ndarray:
    """The centred inner products behind condensed squared distances, flattened."""
    grams = (geometry.centre_gram(-squareform(row, checks=False) / 2) for row in pairs)
    return np.array([gram.ravel() for gram in grams])
