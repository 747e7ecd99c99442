"""List the arrays in NumPy, HDF5 and netCDF files without loading them."""

import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from natsort import natsorted
from scipy.sparse import load_npz

from rsa_utils.data.readers.toolbox import rsatoolbox_variable
from rsa_utils.data.readers.variables import LabelList, Variable, is_numeric
from rsa_utils.errors import InputError


def npy_variables(path: Path) -> dict[str, Variable]:
    """List the one array of a ``.npy`` file. It is mapped, since a wide layer may not fit twice."""
    with path.open("rb") as stream:
        shape, dtype = _npy_header(stream)
    if dtype.hasobject:
        _refuse_pickle()
    load = partial(np.load, path, mmap_mode="r")
    return {path.stem: Variable(shape, load, is_numeric(dtype))}


def npz_variables(path: Path) -> dict[str, Variable]:
    """List the arrays of a ``.npz`` file."""

    def load(name: str) -> np.ndarray:
        with np.load(path, allow_pickle=False) as archive:
            return archive[name]

    variables = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            name = member.removesuffix(".npy")
            with archive.open(member) as stream:
                shape, dtype = _npy_header(stream)
            loader = partial(_refuse_pickle if dtype.hasobject else load, name)
            variables[name] = Variable(shape, loader, is_numeric(dtype))
    if {"format", "shape", "data"} <= variables.keys():  # SciPy's sparse arrays
        return {path.stem: Variable((*load("shape").tolist(),), lambda: load_npz(path).toarray())}
    return variables


def hdf5_variables(path: Path) -> dict[str, Variable]:
    """List the datasets of an HDF5 file by their paths, or the RDMs that rsatoolbox saved."""
    import h5py

    def load(name: str) -> np.ndarray:
        with h5py.File(path) as file:
            return file[name][()]

    def visit(name: str, node: Any) -> None:
        for key, value in node.attrs.items():  # those in capitals are the format's own
            if np.ndim(value) == 1 and not key.isupper():
                variables[f"{name}/{key}"] = replace(Variable.of(value), numeric=False)
        if isinstance(node, h5py.Dataset) and node.shape is not None:
            loader, dims = partial(load, name), tuple(dim.label for dim in node.dims)
            variables[name] = Variable(node.shape, loader, is_numeric(node.dtype), dims=dims)

    variables: dict[str, Variable] = {}
    with h5py.File(path) as file:
        visit("", file)
        file.visititems(visit)
    if "dissimilarities" in variables and any("pattern_descriptors/" in n for n in variables):
        descriptors = (
            {
                n.removeprefix(group): v.load()
                for n, v in variables.items()
                if n.startswith(group) and len(v.shape) == 1
            }
            for group in ("rdm_descriptors/", "pattern_descriptors/")
        )
        return {"dissimilarities": rsatoolbox_variable(variables["dissimilarities"], *descriptors)}
    return {name: variables[name] for name in natsorted(variables)}


def netcdf_variables(path: Path) -> dict[str, Variable]:
    """List the data variables of a netCDF file, labelled by their dimensions and coordinates."""
    import xarray as xr

    def load(name: Any) -> np.ndarray:
        with xr.open_dataset(path) as dataset:
            return dataset[name].to_numpy()

    variables = {}
    with xr.open_dataset(path) as dataset:
        for name, array in dataset.data_vars.items():
            lists = tuple(
                LabelList.of(str(key), labels.to_numpy(), array.dims.index(labels.dims[0]))
                for key, labels in dataset.variables.items()
                if labels.ndim == 1 and labels.dims[0] in array.dims and key != name
            )
            numeric, dims = is_numeric(array.dtype), tuple(map(str, array.dims))
            variables[str(name)] = Variable(array.shape, partial(load, name), numeric, lists, dims)
    return variables


def _npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    formats = np.lib.format
    first = formats.read_magic(stream) == (1, 0)
    read = formats.read_array_header_1_0 if first else formats.read_array_header_2_0
    shape, _, dtype = read(stream)
    return shape, dtype


def _refuse_pickle(name: str = "the array") -> None:
    raise InputError(
        f"{name} holds pickled Python objects, which can run code and are never loaded. "
        "Save numbers as float arrays and labels with np.array(labels, dtype=str)."
    )
