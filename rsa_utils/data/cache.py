"""The user's cache folder, which holds downloads, results and notes."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from platformdirs import user_cache_path

from rsa_utils.errors import DataUnavailable


def cache_folder() -> Path:
    """Where downloads and results are kept: `RSA_UTILS_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("RSA_UTILS_CACHE") or user_cache_path("rsa_utils")).expanduser()


def remembered[Facts](
    topic: str, key: object, find: Callable[[], Facts], holds: Callable[[Facts], bool] = bool
) -> Facts:
    """What `find` returns, kept as JSON in the cache under `key` for as long as it `holds`."""
    name = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]
    note = cache_folder() / topic / f"{name}.json"
    with suppress(OSError, ValueError):
        if holds(known := json.loads(note.read_bytes())):
            return known
    known = find()
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps(known))
    return known


def check_writable(folder: Path) -> None:
    """Refuse, before any long work, a part of the cache in which nothing could be kept."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise DataUnavailable(
            f"The cache folder {folder} cannot be written to: {error.strerror}. If it is "
            "read-only, set RSA_UTILS_CACHE to a folder of your own."
        ) from None
