"""Hold blocks of activations, which arrive image by image and leave unit by unit."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import IO

import numpy as np

from rsa_utils.errors import RunError
from rsa_utils.models.budget import Block, Plan


@dataclass(frozen=True)
class BlockStore:
    """Each block is one contiguous (row, unit) array, in `memory` or `file`. Thread-safe."""

    rows: int
    memory: np.ndarray
    file: IO[bytes] | None
    folder: Path
    seeking: Lock = field(default_factory=Lock)

    def write(self, block: Block, row: int, values: np.ndarray, less: np.ndarray | int) -> None:
        """Set some of a block's rows, from `row` on, to `values - less`."""
        if not (block.on_disk and self.file):
            np.subtract(values, less, out=self.read(block)[row : row + len(values)])
            return
        values = np.subtract(values, less, order="C")
        try:
            with self.seeking:
                self.file.seek(block.offset + row * values[0].nbytes)
                self.file.write(values.data)
                self.file.flush()
        except OSError as error:
            raise RunError(
                f"Scratch space in {self.folder} cannot be written: {error.strerror}. Free some, "
                "or lower `scratch_gb`, and run again. Finished networks are kept."
            ) from error

    def read(self, block: Block) -> np.ndarray:
        """A whole block: (row, unit)."""
        count = self.rows * (block.stop - block.start)
        if not (block.on_disk and self.file):
            values = np.frombuffer(self.memory, self.memory.dtype, count, block.offset)
        else:
            values = np.empty(count, self.memory.dtype)
            with self.seeking:
                self.file.seek(block.offset)
                self.file.readinto(values)  # type: ignore[attr-defined]
        return values.reshape(self.rows, -1)


@contextmanager
def open_store(plan: Plan, precision: str, folder: Path) -> Iterator[BlockStore]:
    """Room for any pass of a plan. The scratch file has no name, so even a kill removes it."""
    memory = np.empty(plan.memory_bytes // np.dtype(precision).itemsize, precision)
    if not plan.disk_bytes:
        yield BlockStore(plan.rows, memory, None, folder)
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as file:
        yield BlockStore(plan.rows, memory, file, folder)
