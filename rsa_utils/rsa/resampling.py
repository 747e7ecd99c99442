"""Bootstrap resamples of stimuli and subjects, each with its cross-validation folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

from rsa_utils import limits
from rsa_utils.errors import InputError, suggest

type Factors = Literal["both", "subjects", "stimuli", "neither"]

MIN_STIMULI, MIN_SUBJECTS = 10, 3
# The fewest distinct ones on either side of a fold. Three stimuli give three pairs to rank.
SIDE_STIMULI, SIDE_SUBJECTS = 3, 1
# If fewer draws than this could be split, the kept ones would not be a bootstrap any more.
MIN_USABLE_DRAWS = 0.2


@dataclass(frozen=True, eq=False)
class Draw:
    """A draw with replacement from the stimuli or the subjects, and its folds.

    Attributes
    ----------
    distinct : the indices that were drawn, ascending.
    copies : how often each was drawn.
    held_out : boolean (fold, distinct). All copies of an item are on the same side.
    redraws : how many draws were discarded for having too few distinct items to split.
    """

    distinct: np.ndarray
    copies: np.ndarray
    held_out: np.ndarray
    redraws: int = 0

    def shares(self, size: int) -> np.ndarray:
        """Each of all `size` subjects' weight in a score: its share of the tests, over folds."""
        if len(self.distinct) == size:  # Chance alone would set them apart.
            return np.full(size, 1 / size)
        tested = self.held_out * self.copies
        return np.bincount(self.distinct, (tested.T / tested.sum(axis=1)).mean(axis=1), size)

    @classmethod
    def from_indices(
        cls, drawn: Sequence[int], test: Sequence[int], size: int, side: int, kind: str
    ) -> Self:
        """One fold in which `test` is held out of `drawn`, both indices below `size`."""
        for index in (*drawn, *test):
            if type(index) is not int or not 0 <= index < size:
                raise InputError(f"{index!r} is not one of the {kind}, which are 0 to {size - 1}.")
        if never_drawn := set(test) - set(drawn):
            raise InputError(f"The test {kind} {sorted(never_drawn)} are not among those drawn.")
        distinct, copies = np.unique(np.array(drawn, int), return_counts=True)
        held_out = np.isin(distinct, test)
        if min(held_out.sum(), (~held_out).sum()) < side:
            raise InputError(f"Each side of a fold needs at least {side} distinct {kind}.")
        return cls(distinct, copies, held_out[None])


@dataclass(frozen=True, eq=False)
class Resample:
    """One bootstrap sample of both factors. Fold f pairs row f of the two draws."""

    stimuli: Draw
    subjects: Draw


@dataclass(frozen=True)
class Resampling:
    """A rule for drawing resamples. `rule[i]` depends on the seed and on `i` alone.

    Test sizes count distinct items. They default to a fifth, rounded, and to no fewer than three
    stimuli and one subject. A draw that would leave fewer than that to train on is drawn again.

    >>> resample = Resampling(stimuli=62, subjects=24, folds=200)[0]
    >>> int(resample.stimuli.copies.sum()), int(resample.stimuli.held_out[0].sum())
    (62, 12)
    """

    stimuli: int
    subjects: int
    folds: int = 200
    test_stimuli: int | None = None
    test_subjects: int | None = None
    resample: Factors = "both"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.resample not in get_args(Factors.__value__):
            hint = suggest(self.resample, get_args(Factors.__value__))
            raise InputError(f"Cannot resample {self.resample!r}. {hint}")
        if self.folds < 1 or self.seed < 0:
            raise InputError("`folds` must be at least 1, and `seed` at least 0.")
        limits.check_limit(self.folds, limits.MAX_FOLDS, "folds")
        for kind, fewest in (("stimuli", MIN_STIMULI), ("subjects", MIN_SUBJECTS)):
            size, test, side, drawn = self._factor(kind)
            if size < fewest:
                raise InputError(f"The analysis needs at least {fewest} {kind}; there are {size}.")
            most = (_reliably_distinct(size) if drawn else size) - side
            if not side <= test <= most:
                raise InputError(
                    f"test_{kind} is {test}, but with {size} {kind} it must be from {side} to "
                    f"{most}, so that a resample has distinct {kind} left to train on."
                )

    def __getitem__(self, index: int) -> Resample:
        return Resample(self._draw("stimuli", index), self._draw("subjects", index))

    def _factor(self, kind: str) -> tuple[int, int, int, bool]:
        size, test = getattr(self, kind), getattr(self, f"test_{kind}")
        side = SIDE_STIMULI if kind == "stimuli" else SIDE_SUBJECTS
        test = max(side, round(size / 5)) if test is None else test
        return size, test, side, self.resample in ("both", kind)

    def _draw(self, kind: str, index: int) -> Draw:
        size, test, side, drawn = self._factor(kind)
        # A stream per factor: resampling one alone repeats its draws from resampling both.
        rng = np.random.default_rng([self.seed, index, kind == "subjects"])
        copies, redraws = np.ones(size, int), 0
        while drawn:
            copies = np.bincount(rng.integers(size, size=size))
            if np.count_nonzero(copies) >= test + side:
                break
            redraws += 1
        distinct = np.flatnonzero(copies)
        lots = rng.random((self.folds, len(distinct)))
        held_out = np.zeros(lots.shape, bool)
        np.put_along_axis(held_out, np.argpartition(lots, test)[:, :test], True, axis=1)
        return Draw(distinct, copies[distinct], held_out, redraws)


def _reliably_distinct(size: int) -> int:
    """The most distinct items that at least `MIN_USABLE_DRAWS` of all draws contain."""
    chance, seen = np.eye(1, size + 1)[0], np.arange(size + 1) / size
    for _ in range(size):
        chance = chance * seen + np.roll(chance * (1 - seen), 1)
    return int(np.flatnonzero(chance[::-1].cumsum()[::-1] >= MIN_USABLE_DRAWS)[-1])
