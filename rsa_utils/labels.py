"""The one rule by which the rows of brains, models, features, responses and images are matched."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
from natsort import natsorted

from rsa_utils.errors import InputError

IMAGE_ENDINGS = (".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")

type Labels = tuple[str, ...]
type Rows = Sequence[str] | int  # the rows' labels or, if they have none, their number


class Unordered(tuple[str, ...]):
    """Labels whose order a reader chose, so that nothing can be matched to them by position."""


@dataclass(frozen=True)
class Alignment:
    """The position of each wanted row among the given ones, and `how` that was decided."""

    order: list[int]
    how: str


def align(
    given: Rows, wanted: Rows, names: tuple[str, str], skip_row_numbers: bool = False
) -> Alignment:
    """Match rows by label if both sides have labels, and otherwise by position.

    Labels may differ in case, folder, image ending and leading zeros, and a bare number stands for
    the name that carries it. Any other difference is an error, which calls the two sides `names`.
    With `skip_row_numbers`, an unmatched 0, 1, 2, ... is pandas' index and counts as no labels.

    >>> align(["cat.png", "Dog.png", "ant.png"], ["ant", "cat", "dog"], ("images", "RDMs")).order
    [2, 0, 1]
    """
    if not isinstance(given, int) and not isinstance(wanted, int):
        if list(given) == list(wanted):
            return Alignment(list(range(len(given))), "by label")
        for how, key in _spellings(given, wanted):
            position, keys = {key(x): i for i, x in enumerate(given)}, [*map(key, wanted)]
            if len(given) == len(position) == len(keys) and position.keys() == set(keys):
                return Alignment([position[name] for name in keys], how)
        if not (skip_row_numbers and (are_row_numbers(given) or are_row_numbers(wanted))):
            raise InputError(_mismatch(given, wanted, names))
    counts = count_of(given), count_of(wanted)
    if counts[0] != counts[1]:
        raise InputError(
            f"The number of stimuli is {counts[0]} for {names[0]}, but {counts[1]} for {names[1]}."
        )
    for rows, name, other in ((given, *names), (wanted, *names[::-1])):
        if not isinstance(rows, int) and _suggests_another_order(rows):
            raise InputError(
                f"There are no labels in {other}, whose rows could follow those of {name} "
                f"({some(rows)}) or be in another order, such as {some(natsorted(rows))}. "
                "Label both."
            )
    return Alignment(list(range(counts[0])), "by position, for want of labels on both")


def as_labels(values: Any) -> Labels:
    """Labels as text, with whole numbers as they would be typed."""

    def text(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode()
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    return tuple(normalize("NFC", text(value).strip()) for value in np.ravel(values).tolist())


def bare(label: str) -> str:
    """A label less its folder, image ending and case. macOS stores accents decomposed."""
    name = re.split(r"[/\\]", normalize("NFC", label).strip().casefold())[-1]
    return name.rpartition(".")[0] if name.endswith(IMAGE_ENDINGS) else name


def are_row_numbers(labels: Sequence[str]) -> bool:
    """Whether the labels are 0, 1, 2, ..., which pandas writes where there are none."""
    return all(label == str(row) for row, label in enumerate(labels))


def count_of(rows: Rows) -> int:
    """How many rows there are."""
    return rows if isinstance(rows, int) else len(rows)


def shares(labels: Sequence[str], others: Rows) -> bool:
    """Whether most of the labels are among the others."""
    known = set() if isinstance(others, int) else {*map(bare, others)}
    return bool(known) and 2 * len(known & {*map(bare, labels)}) > len(labels)


def repeated(labels: Sequence[str]) -> list[str]:
    """The labels that occur more than once."""
    return [label for label, times in Counter(labels).items() if times > 1]


def some(labels: Sequence[str], shown: int = 5) -> str:
    """The first few labels, for a message."""
    more = f" and {len(labels) - shown} more" if len(labels) > shown else ""
    return (", ".join(repr(str(label)) for label in labels[:shown]) or "none") + more


def _spellings(*sides: Sequence[str]) -> list[tuple[str, Callable[[str], object]]]:
    """Ways to compare labels, from the strictest."""
    ways: list[tuple[str, Callable[[str], object]]] = [("by label", str), ("by label", bare)]
    ways.append(("by label", lambda label: re.sub(r"(?<!\d)0+(?=\d)", "", bare(label))))
    if all(map(_numbering, sides)) and any(bare(side[0]).isdecimal() for side in sides):
        ways.append(("by number", lambda label: _numbering([label])[0]))
    return ways


def _numbering(labels: Sequence[str]) -> list[int]:
    """The labels' numbers, if each has one number and they differ in nothing else."""
    parts = [re.fullmatch(r"(\D*)(\d{1,18})(\D*)", bare(label)) for label in labels]
    found = [part for part in parts if part]
    alike = len(found) == len(labels) and len({(part[1], part[3]) for part in found}) == 1
    return [int(part[2]) for part in found] if alike else []


def _suggests_another_order(labels: Sequence[str]) -> bool:
    numbers = _numbering(labels)
    if numbers and numbers == sorted(numbers):
        return False
    shuffled = bool(numbers) and max(numbers) - min(numbers) + 1 == len({*numbers}) == len(labels)
    sorted_as_text = list(labels) == sorted(labels) != natsorted(labels)
    return shuffled or sorted_as_text or isinstance(labels, Unordered)


def _mismatch(given: Sequence[str], wanted: Sequence[str], names: tuple[str, str]) -> str:
    missing, extra = (
        sorted(label for label in ours if bare(label) not in known)
        for ours, known in ((wanted, {*map(bare, given)}), (given, {*map(bare, wanted)}))
    )
    start = f"The stimulus labels of {names[0]} do not match those of {names[1]}."
    if not (missing or extra):
        twice = repeated([*map(bare, given)]) or repeated([*map(bare, wanted)])
        return f"{start} Each needs a label of its own. Repeated: {some(twice)}."
    return (
        f"{start} Missing: {some(missing)}. Unexpected: {some(extra)}. Use the same labels or, "
        "if both are in one order, remove them from one."
    )
