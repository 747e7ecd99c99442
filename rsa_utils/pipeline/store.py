"""The result store: one checksummed `.npz` file per stage, written whole or not at all."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from filelock import FileLock

from rsa_utils.data.cache import cache_folder
from rsa_utils.errors import InputError
from rsa_utils.paths import RESULTS

FORMAT_VERSION = 1
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Store:
    """Results under `folder`, where new ones go, and under `shipped`, which is only read."""

    folder: Path
    shipped: Path | None = None

    def find(self, key: str) -> Path | None:
        """The intact file with this key. A damaged file counts as missing, so it is recomputed."""
        places = (folder / f"{key}.npz" for folder in (self.folder, self.shipped) if folder)
        return next((path for path in places if _is_intact(path)), None)

    def load(self, key: str) -> xr.Dataset:
        """The result with this key."""
        path = self.find(key)
        if path is None:
            raise FileNotFoundError(f"The result {key} is missing from {self.folder}, or damaged.")
        return read_result(path)

    def lock(self, key: str) -> FileLock:
        """Held while a result is computed. The system releases it if its holder is killed."""
        return FileLock(self.folder / "locks" / f"{Path(key).name}.lock")

    def save(self, key: str, result: xr.Dataset, provenance: Mapping[str, Any]) -> None:
        """Store a result. The caller holds its lock."""
        path = self.folder / f"{key}.npz"
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        try:
            write_result(partial, result, provenance)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def user_store(shipped: bool = True) -> Store:
    """The user's own store and, if `shipped`, the results that come with the book."""
    return Store(cache_folder().absolute() / "results", RESULTS if shipped else None)


def write_result(
    path: Path, result: xr.Dataset, provenance: Mapping[str, Any], compress: bool = False
) -> None:
    """Write a data set as NumPy arrays beside a JSON header that labels them."""
    header = {
        "format": FORMAT_VERSION,
        "provenance": provenance,
        "attrs": result.attrs,
        "variables": [
            {"name": name, "dims": item.dims, "attrs": item.attrs, "coord": name in result.coords}
            for name, item in result.variables.items()
        ],
    }
    text = json.dumps(header, default=lambda value: value.tolist())
    # pandas holds text as Python objects, which NumPy could only pickle.
    arrays = [
        item.values.astype(str) if item.values.dtype == object else item.values
        for item in result.variables.values()
    ]
    save = np.savez_compressed if compress else np.savez
    with path.open("wb") as stream:
        save(stream, *arrays, header=np.bytes_(text))
        stream.flush()
        os.fsync(stream.fileno())


def read_header(path: Path) -> dict[str, Any]:
    """A result's format version, provenance and labels."""
    with np.load(path) as archive:
        header: dict[str, Any] = json.loads(archive["header"].item())
    if header["format"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer release. Upgrade rsa-book to read it.")
    return header


def read_result(path: Path) -> xr.Dataset:
    """Read what `write_result` wrote."""
    header = read_header(path)
    with np.load(path) as archive:
        variables = {
            item["name"]: (item["dims"], archive[f"arr_{index}"], item["attrs"])
            for index, item in enumerate(header["variables"])
        }
    coords = [item["name"] for item in header["variables"] if item["coord"]]
    return xr.Dataset(variables, attrs=header["attrs"]).set_coords(coords)


def _is_intact(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            # Checksums cover the members, but not the list of them.
            listed = len(json.loads(np.load(archive.open("header.npy")).item())["variables"])
            return len(names) == listed + 1 and archive.testzip() is None
    except (*_DAMAGE, KeyError):
        return False
