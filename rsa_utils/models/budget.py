"""Plan extraction within a budget: which units are held where, in how many passes."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from rsa_utils.data.download import cache_folder
from rsa_utils.errors import InputError
from rsa_utils.models.components import BLOCK_UNITS

GB = 1e9
SQUARE_MATRICES = 8  # images x images, in float64, that may be alive at once
LIVE_OUTPUTS = 8  # copies of the largest layer's output that may be alive during a forward pass
# A larger output would be mapped afresh by the allocator for every batch.
CPU_BATCH_BYTES = 30e6
MAX_BATCH = 32


@dataclass(frozen=True)
class Resources:
    """What extraction may use. None of it changes results by more than rounding error.

    Attributes
    ----------
    device : "cpu", "cuda", "cuda:1" or "mps".
    memory_gb : for weights, activations and Gram matrices. None is half the machine's RAM.
    scratch_gb : disk for activations that do not fit in memory. Less means more passes.
    batch_size : images in one forward call. None chooses it from the layers' sizes.
    block_units : the most units whose products are summed in one call.
    """

    device: str = "cpu"
    memory_gb: float | None = None
    scratch_gb: float = 20
    scratch_folder: Path = field(default_factory=cache_folder)
    batch_size: int | None = None
    block_units: int = BLOCK_UNITS


@dataclass(frozen=True)
class Block:
    """A range of one module's units, for all images, at a byte offset in memory or on disk."""

    module: str
    start: int
    stop: int
    on_disk: bool
    offset: int


@dataclass(frozen=True)
class Plan:
    """The blocks that each pass over the images fills, and the bytes that they take."""

    passes: list[list[Block]]
    rows: int
    batch_size: int
    memory_bytes: int
    disk_bytes: int


def plan_passes(
    units: Mapping[str, int], images: int, itemsize: int, weights: int, resources: Resources
) -> Plan:
    """Fit modules' outputs into as few and as shallow passes as the resources allow.

    `units` counts each module's outputs, in running order. `weights` counts the network's.
    """
    rows = images + 2  # see `Moments`
    column, largest = rows * itemsize, max(units.values())
    budget = (resources.memory_gb or psutil.virtual_memory().total / 2 / GB) * GB
    batch_bytes = min(
        budget / 10 / LIVE_OUTPUTS, CPU_BATCH_BYTES if resources.device == "cpu" else GB
    )
    batch = resources.batch_size or int(min(max(batch_bytes / largest / itemsize, 1), MAX_BATCH))
    # The network itself is held beside the copy that runs.
    fixed = weights * (4 + itemsize) + SQUARE_MATRICES * 8 * rows**2
    fixed += LIVE_OUTPUTS * batch * largest * itemsize
    least = fixed + 2 * column * min(largest, resources.block_units, 256)
    if budget < least:
        raise InputError(
            f"Extraction from {images:,} images needs about {least / GB * 1.3:.2g} GB of memory, "
            f"but the budget is {budget / GB:.2g} GB. Raise `memory_gb`, or use fewer images."
        )
    width = min(resources.block_units, largest, int((budget - fixed) / 2 / column))
    room = [budget - fixed - width * column, resources.scratch_gb * GB]
    ranges = [
        (module, start, min(start + width, count))
        for module, count in units.items()
        for start in range(0, count, width)
    ]
    # A pass stops at its deepest block. Filling from the deep end leaves the shallowest part-full.
    passes: list[list[Block]] = [[]]
    used, most = [0, 0], [0, 0]
    for module, start, stop in reversed(ranges):
        size = (stop - start) * column
        if used[0] + size > room[0] and used[1] + size > room[1]:
            passes.append([])
            used = [0, 0]
        on_disk = used[0] + size > room[0]
        passes[-1].append(Block(module, start, stop, on_disk, used[on_disk]))
        used[on_disk] += size
        most[on_disk] = max(most[on_disk], used[on_disk])
    _check_disk(most[1], resources.scratch_folder)
    return Plan([blocks[::-1] for blocks in reversed(passes)], rows, batch, *most)


def _check_disk(needed: int, folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if needed > (free := shutil.disk_usage(existing).free):
        raise InputError(
            f"Extraction needs {needed / GB:.3g} GB of scratch space in {folder}, but only "
            f"{free / GB:.3g} GB is free. Free some, set RSA_UTILS_CACHE to another disk, raise "
            "`memory_gb`, or lower `scratch_gb`, which takes more passes over the images."
        )
