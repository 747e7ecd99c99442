"""Each way of comparing RDMs, as a product of two vectors over the distinct pairs."""

import numpy as np

from rsa_utils.rsa.kernels.ranks import centred_ranks
from rsa_utils.rsa.kernels.simd import entry, kernel, loose_kernel

SPEARMAN, RHO_A, PEARSON, COSINE = range(4)  # in the order of `comparison.Measure`


@loose_kernel
def standardised(values: np.ndarray, copies: np.ndarray, measure: int) -> np.ndarray:
    """The vector u for which `sum(copies * u * v)` compares two RDMs. It is 0 for a flat RDM."""
    count = len(copies)
    if measure <= RHO_A:
        vector = centred_ranks(values, copies)
    else:
        vector = np.empty(count)
        # Subtracting a member first leaves a constant RDM exactly zero; its mean may not.
        origin = values[0] if measure == PEARSON else 0.0
        for n in range(count):
            vector[n] = values[n] - origin
    everything = total = square = 0.0
    for n in range(count):
        everything += copies[n]
        total += copies[n] * vector[n]
    mean = total / everything if measure == PEARSON else 0.0
    for n in range(count):
        vector[n] -= mean
        square += copies[n] * vector[n] ** 2
    if measure == RHO_A:  # the length that the ranks would have with no ties
        square = (everything**3 - everything) / 12
    scale = 1 / np.sqrt(square) if square > 0 else 0.0
    for n in range(count):
        vector[n] *= scale
    return vector


@entry
def standardised_rows(rdms: np.ndarray, measure: int) -> np.ndarray:
    """`standardised` for each row of (rdm, pair), with one copy of every pair."""
    vectors, copies = np.empty(rdms.shape), np.ones(rdms.shape[1])
    for row in range(len(rdms)):
        vector = standardised(rdms[row], copies, measure)
        for n in range(len(copies)):
            vectors[row, n] = vector[n]
    return vectors


@kernel
def make_judge(
    subjects: np.ndarray, subject_copies: np.ndarray, copies: np.ndarray, measure: int
) -> np.ndarray:
    """The vector whose product with a `standardised` RDM is its mean score on these subjects."""
    judge, everyone = np.zeros(len(copies)), subject_copies.sum()
    for s in range(len(subjects)):
        vector, share = standardised(subjects[s], copies, measure), subject_copies[s] / everyone
        for n in range(len(copies)):
            judge[n] += share * copies[n] * vector[n]
    return judge


@loose_kernel
def score(prediction: np.ndarray, judge: np.ndarray, copies: np.ndarray, measure: int) -> float:
    """The prediction's mean score on the judge's subjects."""
    vector, product = standardised(prediction, copies, measure), 0.0
    for n in range(len(judge)):
        product += vector[n] * judge[n]
    return product
