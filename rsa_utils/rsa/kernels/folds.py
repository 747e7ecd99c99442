"""From a resample's held-out stimuli and subjects to what each fold fits and is scored on."""

from typing import NamedTuple

import numpy as np

from rsa_utils.rsa.kernels.products import add_rows, aligned_zeros
from rsa_utils.rsa.kernels.simd import entry, kernel, padded
from rsa_utils.rsa.kernels.similarity import make_judge, score

CONSTANT = 1e-24  # the share of a squared length that rounding leaves after centring


class Folds(NamedTuple):
    """A resample's folds. Stimuli and pairs are numbered among the resample's distinct ones."""

    train_stimuli: np.ndarray  # (fold, n)
    test_stimuli: np.ndarray
    train_pairs: np.ndarray
    test_pairs: np.ndarray
    targets: np.ndarray  # (fold, training pair), scaled like a design's rows
    norms: np.ndarray  # (fold,) the targets' lengths
    roots: np.ndarray  # (pair,) the roots of the pairs' copies
    stimuli: int
    offset: bool
    measure: int


@kernel
def pair_index(i: int, j: int, stimuli: int) -> int:
    """The place of the pair `i < j` in a condensed RDM."""
    return i * (2 * stimuli - i - 3) // 2 + j - 1


@entry
def drawn_pairs(
    distinct: np.ndarray, copies: np.ndarray, stimuli: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of distinct drawn stimuli, as condensed indices, and each pair's copies."""
    pairs = np.empty(len(distinct) * (len(distinct) - 1) // 2, np.intp)
    _pairs_among(distinct, stimuli, pairs)
    pair_copies = np.empty(len(pairs))
    for i in range(len(distinct)):
        for j in range(i + 1, len(distinct)):
            pair_copies[pair_index(i, j, len(distinct))] = copies[i] * copies[j]
    return pairs, pair_copies


@entry
def take(rdms: np.ndarray, rows: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """`rdms[rows][:, pairs]`, padded."""
    taken = aligned_zeros(len(rows), padded(len(pairs)))
    for r, row in enumerate(rows):
        for n in range(len(pairs)):
            taken[r, n] = rdms[np.uintp(row), np.uintp(pairs[n])]
    return taken


@entry
def prepare_folds(
    brain: np.ndarray,
    pair_copies: np.ndarray,
    subject_copies: np.ndarray,
    held_stimuli: np.ndarray,
    held_subjects: np.ndarray,
    offset: bool,
    measure: int,
) -> tuple[Folds, np.ndarray, np.ndarray]:
    """The folds, each one's judge (fold, test pair), and its two ceilings (fold, 2).

    `brain` is (subject, padded pair); `held_*` are boolean, with one row per fold.
    """
    count, stimuli = held_stimuli.shape
    test = held_stimuli[0].sum()
    train = stimuli - test
    folds = Folds(
        np.empty((count, train), np.intp),
        np.empty((count, test), np.intp),
        np.empty((count, train * (train - 1) // 2), np.intp),
        np.empty((count, test * (test - 1) // 2), np.intp),
        np.empty((count, train * (train - 1) // 2)),
        np.empty(count),
        np.sqrt(pair_copies),
        stimuli,
        offset,
        measure,
    )
    judges, ceilings = np.empty(folds.test_pairs.shape), np.empty((count, 2))
    # Sums rank as means do, and keep exact ties.
    everyone, training = np.zeros(brain.shape[1]), np.zeros(brain.shape[1])
    add_rows(everyone, brain, np.arange(len(brain)), subject_copies)
    for fold in range(count):
        _split(held_stimuli[fold], folds.train_stimuli[fold], folds.test_stimuli[fold])
        _pairs_among(folds.train_stimuli[fold], stimuli, folds.train_pairs[fold])
        _pairs_among(folds.test_stimuli[fold], stimuli, folds.test_pairs[fold])
        judged = held_subjects[fold].sum()
        fitted, tested = np.empty(len(brain) - judged, np.intp), np.empty(judged, np.intp)
        _split(held_subjects[fold], fitted, tested)
        training.fill(0)
        add_rows(training, brain, fitted, subject_copies[fitted])
        _set_target(folds, fold, training, subject_copies[fitted].sum())
        pairs = folds.test_pairs[fold]
        copies = pair_copies[pairs]
        judge = make_judge(take(brain, tested, pairs), subject_copies[tested], copies, measure)
        for n in range(len(judge)):
            judges[fold, n] = judge[n]
        ceilings[fold, 0] = score(training[pairs], judge, copies, measure)
        ceilings[fold, 1] = score(everyone[pairs], judge, copies, measure)
    return folds, judges, ceilings


@kernel
def _pairs_among(chosen: np.ndarray, stimuli: int, pairs: np.ndarray) -> None:
    """Fill `pairs` with the condensed indices of all pairs of `chosen`, which is ascending."""
    at = 0
    for n in range(len(chosen)):
        first = pair_index(chosen[n], 0, stimuli)
        for m in range(np.uintp(n + 1), np.uintp(len(chosen))):
            pairs[np.uintp(at)] = first + chosen[m]
            at += 1


@kernel
def _split(held: np.ndarray, train: np.ndarray, test: np.ndarray) -> None:
    tested = 0
    for index in range(len(held)):
        if held[index]:
            test[tested] = index
            tested += 1
        else:
            train[index - tested] = index


@kernel
def _set_target(folds: Folds, fold: int, summed: np.ndarray, subjects: float) -> None:
    """The training subjects' mean RDM on the training pairs, centred if an offset is fitted."""
    pairs, target, roots = folds.train_pairs[fold], folds.targets[fold], folds.roots
    weighted = copies = square = 0.0
    if folds.offset:
        for pair in pairs:
            weighted += roots[np.uintp(pair)] ** 2 * summed[np.uintp(pair)]
            copies += roots[np.uintp(pair)] ** 2
    mean, share = weighted / max(copies, 1.0), 1 / subjects
    for n, pair in enumerate(pairs):
        target[n] = roots[np.uintp(pair)] * (summed[np.uintp(pair)] - mean) * share
        square += target[n] ** 2
    folds.norms[fold] = np.sqrt(square)
    if square <= CONSTANT * copies * (mean * share) ** 2:
        target.fill(0)
