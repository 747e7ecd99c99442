"""List the arrays in NumPy, HDF5 and netCDF files without loading them."""

import zipfile
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np

from rsa_utils.data.readers.toolbox import rsatoolbox_variable
from rsa_utils.data.readers.variables import Variable, as_labels, is_numeric
from rsa_utils.errors import InputError


def npy_variables(path: Path) -> dict[str, Variable]:
    """List the one array of a ``.npy`` file."""
    with path.open("rb") as stream:
        shape, dtype = _npy_header(stream)
    if dtype.hasobject:
        _refuse_pickle()
    load = partial(np.load, path, allow_pickle=False)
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
    return variables


def hdf5_variables(path: Path) -> dict[str, Variable]:
    """List the datasets of an HDF5 file by their paths, or the RDMs that rsatoolbox saved."""
    import h5py
    from natsort import natsorted

    def load(name: str) -> np.ndarray:
        with h5py.File(path) as file:
            return file[name][()]

    def visit(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset) and node.shape is not None:
            variables[name] = Variable(node.shape, partial(load, name), is_numeric(node.dtype))

    variables: dict[str, Variable] = {}
    with h5py.File(path) as file:
        file.visititems(visit)
        if "dissimilarities" in file and "pattern_descriptors" in file:
            rdm_descriptors, pattern_descriptors = (
                {**group.attrs, **{key: group[key][()] for key in group}}
                for group in (file["rdm_descriptors"], file["pattern_descriptors"])
            )
            rdms = variables["dissimilarities"]
            return {
                "dissimilarities": rsatoolbox_variable(rdms, rdm_descriptors, pattern_descriptors)
            }
    return {name: variables[name] for name in natsorted(variables)}


def netcdf_variables(path: Path) -> dict[str, Variable]:
    """List the data variables of a netCDF file, labelled by their coordinates."""
    import xarray as xr

    def load(name: str, order: dict[Any, Any]) -> np.ndarray:
        with xr.open_dataset(path) as dataset:
            return dataset[name].sel(order).to_numpy()

    variables = {}
    with xr.open_dataset(path) as dataset:
        for name, array in dataset.data_vars.items():
            labels = {dim: as_labels(array[dim]) for dim in array.dims if dim in array.coords}
            order, stimuli = {}, None
            for rows, columns in pairwise(labels):
                if {*labels[rows]} == {*labels[columns]}:
                    order, stimuli = {columns: array[rows].to_numpy()}, labels[rows]
            others = tuple(axis for axis in labels.values() if {*axis} != {*(stimuli or ())})
            loader, numeric = partial(load, str(name), order), is_numeric(array.dtype)
            variables[str(name)] = Variable(array.shape, loader, numeric, stimuli, axes=others)
    return variables


def _npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    formats = np.lib.format
    first = formats.read_magic(stream) == (1, 0)
    shape, _, dtype = (formats.read_array_header_1_0 if first else formats.read_array_header_2_0)(
        stream
    )
    return shape, dtype


def _refuse_pickle(name: str = "the array") -> None:
    raise InputError(
        f"{name} holds pickled Python objects, which can run code and are never loaded. "
        "Save numbers as float arrays and labels with np.array(labels, dtype=str)."
    )
