"""From scans to subjects: one RDM of dissimilarities for each different person."""

import logging
import re
from collections.abc import Sequence

import numpy as np

from rsa_utils.data.names import without_session
from rsa_utils.errors import InputError
from rsa_utils.rdms import RDMs

# Scores of `_transitivity` that mark similarities. A blank diagonal is itself a ground for doubt.
SIMILAR, SIMILAR_IF_BLANK = 4, 2
DEPENDENT = 0.0025  # the smallest eigenvalue of the subjects' correlations, over the median one
REMEDY = "Only different people count as subjects. Remove it, or name scans as in sub-01_ses-2."
NOT_A_PERSON = re.compile(r"(?<![a-z])(copy|backup|mean|average|avg|median)(?![a-z])")
SUBJECT_NUMBER = re.compile(r"(?:sub|subj|subject|participant)[\W_]*0*(\d+)(?![a-z\d])")


def as_subjects(
    matrices: np.ndarray, names: Sequence[str], stimuli: Sequence[str] | None, reading: str
) -> RDMs:
    """Average the RDMs whose names are equal, or differ only in a session, scan or run number."""
    owners = np.array([without_session(name) for name in names])
    subjects = tuple(dict.fromkeys(owners.tolist()))
    if len(subjects) < len(names):
        message = "The names of %d RDMs mark them as scans of %d subject(s), so they were averaged."
        logging.getLogger(__name__).warning(message, len(names), len(subjects))
        matrices = np.stack([matrices[owners == subject].mean(axis=0) for subject in subjects])
        names, reading = subjects, f"{reading}; scans averaged"
    rdms = RDMs(matrices, names, stimuli, reading)
    _check_dissimilarities(rdms, bool(np.isnan(matrices[:, 0, 0]).any()))
    return rdms


def check_different_people(rdms: RDMs) -> RDMs:
    """Refuse a file that its name or its values give away as a copy or a summary."""
    if cause := _named_as_extra(list(rdms.names)):
        raise InputError(f"{cause} {REMEDY}")
    check_independent(rdms)
    return rdms


def check_independent(rdms: RDMs) -> None:
    """Refuse a copy or an average among the subjects, which would raise the noise ceiling."""
    if cause := _made_of_others(rdms):
        raise InputError(f"{cause} {REMEDY}")


def _check_dissimilarities(rdms: RDMs, blank_diagonal: bool) -> None:
    """Refuse similarities whose diagonal, which would have given them away, was removed."""
    if _transitivity(rdms.matrices.mean(axis=0)) > (
        SIMILAR_IF_BLANK if blank_diagonal else SIMILAR
    ):
        raise InputError(
            "the values have the marks of similarities: two stimuli that both have a high value "
            "with a third have a high value with each other. Convert them to dissimilarities, for "
            "correlations with 1 - r."
            + " If they are dissimilarities, put zeros on the diagonal."
            * blank_diagonal
        )


def _transitivity(matrix: np.ndarray) -> float:
    """The sum of the products around all triangles of the centred matrix, as a z-score.

    It is positive for inner products, negative for distances, and about standard normal for noise.
    Neither the values' unit nor their zero matters, so crossnobis distances are no obstacle.
    """
    n = len(matrix)
    if n < 5:
        return 0
    totals = matrix.sum(axis=0)
    centred = matrix - np.add.outer(totals, totals) / (n - 2) + totals.sum() / (n - 1) / (n - 2)
    np.fill_diagonal(centred, 0)
    deviation = np.sqrt((centred**2).sum() / (n * (n - 1)))
    if deviation <= 1e-9 * np.abs(matrix).max():
        return 0
    centred /= deviation
    return float((centred @ centred * centred).sum() / np.sqrt(6 * n * (n - 1) * (n - 2)))


def _named_as_extra(names: list[str]) -> str | None:
    lower = [name.lower() for name in names]
    marked = [bool(NOT_A_PERSON.search(name)) for name in lower]
    unnumbered = [not re.search(r"\d", name) for name in lower]
    if 0 < 2 * sum(marked) <= len(names):
        return f"{names[marked.index(True)]!r} is named as a copy or a summary."
    if sum(unnumbered) == 1 and len(names) > 3:
        return f"{names[unnumbered.index(True)]!r} has no number, unlike all the other subjects."
    numbers = [match and match[1] for match in map(SUBJECT_NUMBER.match, lower)]
    for a, b in zip(*np.nonzero(~np.eye(len(names), dtype=bool)), strict=True):
        extends = lower[b].startswith(lower[a]) and not lower[b][len(lower[a]) :][:1].isalnum()
        if extends or (numbers[a] and numbers[a] == numbers[b]):
            return f"{names[b]!r} and {names[a]!r} name the same person."
    return None


def _made_of_others(rdms: RDMs) -> str | None:
    """Find an RDM that, but for rounding, is a weighted sum of others."""
    pairs = rdms.matrices[:, *np.triu_indices(rdms.matrices.shape[1], 1)]
    # Two people can sort stimuli into the same piles, and few pairs always allow such a sum.
    graded = np.flatnonzero([len(np.unique(row)) > 2 for row in pairs])
    if not 3 <= len(graded) <= pairs.shape[1] / 1.5:
        return None
    values, vectors = np.linalg.eigh(np.corrcoef(pairs[graded]))
    typical = values[len(values) // 2]
    if typical < 1e-9 or values[0] > DEPENDENT * typical:
        return None
    weights = np.abs(vectors[:, values <= DEPENDENT * typical]).max(axis=1)
    first, second = (rdms.names[graded[at]] for at in np.argsort(-weights)[:2])
    return f"{first!r} is a copy or an average of other RDMs, such as {second!r}."
