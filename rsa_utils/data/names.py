"""What people call things: the words that mark a list, a column or a dimension."""

import re
from functools import cache

from rsa_utils.labels import IMAGE_ENDINGS

ANY = "label|name|id|idx|index|indices|no|nr|key|list|file|filename|path|unnamed"
ROLES = {
    "any": ANY,
    "stimuli": "stim|stimulus|stimuli|cond|condition|image|img|picture|item|presentation",
    "rdms": "sub|subj|subject|participant|layer",
    "units": "unit|site|neuron|neuroid|channel|voxel|electrode|feature",
    "scans": "session|sess|ses|scan|run|trial|rep|repeat|repetition",
}
SESSION = re.compile(r"[\s|_,-]*(?<![a-z])(session|sess|ses|scan|run)[\s:_-]*\d+", re.IGNORECASE)


@cache
def words(name: str) -> set[str]:
    """The lower-case words of a name such as `meta/stimNames`."""
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


@cache
def role(name: str) -> str:
    """Which of `ROLES` a name stands for, or "" if it has any other word.

    >>> role("meta/stimNames"), role("Unnamed: 0"), role("subject_age")
    ('stimuli', 'any', '')
    """
    parts = words(re.sub(r".*[./]|(?<=Unnamed): \d.*", "", name))
    for kind, known in ROLES.items():
        if parts and all(re.fullmatch(f"({known}|{ANY})+s?", part) for part in parts):
            return kind
    return ""


def role_of_label(label: str) -> str:
    """What a label such as `cat.png` or `site_12` is the label of."""
    return "stimuli" if label.lower().endswith(IMAGE_ENDINGS) else role(label.rstrip("0123456789"))


def without_session(name: str) -> str:
    """Drop the scan's number from a name such as `sub-01_ses-2` or `BE | Session: 2`."""
    return SESSION.sub("", name).strip(" |_,-") or "subject"
