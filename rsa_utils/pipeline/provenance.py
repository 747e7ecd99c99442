"""What a stored result records about how it was made."""

import platform
import shutil
import subprocess
from functools import cache
from importlib.metadata import version
from typing import Any

from rsa_utils.paths import BOOK_ROOT
from rsa_utils.pipeline.stage import Stage

LIBRARIES = ("rsa-book", "numpy", "scipy", "numba", "torch", "timm", "scikit-learn", "optuna")


def provenance(stage: Stage) -> dict[str, Any]:
    """The stage's settings (with seed and input hashes), its inputs, and the software."""
    return {
        "label": stage.label,
        "version": stage.version,
        "settings": dict(stage.settings),
        "needs": [need.key for need in stage.needs],
        "software": versions(),
    }


@cache
def versions() -> dict[str, str]:
    """Python's, each library's and, in a checkout, the commit."""
    software = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    if (BOOK_ROOT / ".git").exists() and shutil.which("git"):
        command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
        described = subprocess.run(command, cwd=BOOK_ROOT, capture_output=True, text=True)
        software["commit"] = described.stdout.strip()
    return software
