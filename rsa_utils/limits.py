"""Sizes past which input is refused at once. Each is well above any published use."""

from contextlib import suppress
from pathlib import Path

import psutil

from rsa_utils.errors import InputError

MAX_STIMULI = 2_000
MAX_SUBJECTS = 1_000
MAX_LAYERS = 1_000
MAX_COMPONENTS = 1_000
MAX_BOOTSTRAPS = 100_000
MAX_FOLDS = 10_000
MAX_RDM_CELLS = 500_000_000  # RDMs x stimuli x stimuli in one stack: 4 GB


def check_limit(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what` if that is more than `limit`."""
    if count > limit:
        raise InputError(f"{count:,} {what} is more than the limit of {limit:,}.")


def check_memory(needed: float, what: str) -> None:
    """Refuse work that needs more bytes than this process can have on top of what it holds."""
    process = psutil.Process()
    held = process.memory_info()
    room = [psutil.virtual_memory().total + psutil.swap_memory().total - held.rss]
    if psutil.LINUX:  # where batch systems and containers set caps
        caps = {psutil.RLIMIT_AS: held.vms, psutil.RLIMIT_DATA: held.data}
        room += [cap - used for kind, used in caps.items() if (cap := process.rlimit(kind)[0]) > 0]
        with suppress(OSError, ValueError):
            group = Path("/proc/self/cgroup").read_text().strip().rpartition(":/")[2]
            room.append(int(Path("/sys/fs/cgroup", group, "memory.max").read_text()) - held.rss)
    if needed > min(room):
        raise InputError(
            f"{what} needs about {needed / 1e9:.1f} GB more memory, but only "
            f"{max(min(room), 0) / 1e9:.1f} GB is left. Allow more, or use fewer stimuli."
        )


def check_component_rdms(stimuli: int, components: int) -> None:
    """Refuse a layer whose component RDMs would be too large to fit."""
    check_limit(stimuli**2 * components, MAX_RDM_CELLS, "cells in a layer's component RDMs")
