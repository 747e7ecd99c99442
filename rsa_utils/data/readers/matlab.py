"""List the arrays in MATLAB files, looking inside structs and cell arrays."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io.matlab import loadmat, matfile_version, varmats_from_mat, whosmat

from rsa_utils.data.names import without_session
from rsa_utils.data.readers.variables import LabelList, Variable, is_numeric
from rsa_utils.errors import InputError

NUMERIC_CLASSES = {"double", "single", "logical", "sparse"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def matlab_variables(path: Path) -> dict[str, Variable]:
    """List a file's arrays. A field is ``struct.field``, and an array of RDM structs one stack."""
    with path.open("rb") as stream:
        version = matfile_version(stream)[0]
    listing, loader = [(whosmat, _load_v5), (_v5_listing, _load_v5), (_v73_listing, _load_v73)][
        version
    ]
    variables = {}
    for name, shape, matlab_class in listing(path):
        if matlab_class in NUMERIC_CLASSES:
            # MATLAB has no one-dimensional arrays, only rows and columns.
            squeezed = tuple(size for size in shape if size != 1 or len(shape) > 2)
            variables[name] = Variable(squeezed, partial(loader, path, name))
        elif matlab_class in ("struct", "cell", "char"):
            variables.update(_flatten(name, loader(path, name)))
        else:
            variables[name] = Variable((), partial(_refuse_object, name), False)
    return variables


# All versions load to one tree: a dict for a struct, an object array for several structs or
# cells, plain arrays for numbers and text, and None for what only MATLAB can read.


def _v5_listing(path: Path) -> list[tuple[str, tuple[int, ...], str]]:
    # One variable at a time, because whosmat fails on objects such as strings and tables.
    with path.open("rb") as stream:
        pieces = varmats_from_mat(stream)
    listing: list[tuple[str, tuple[int, ...], str]] = []
    for name, piece in pieces:
        try:
            listing += whosmat(piece) if name else []
        except TypeError:
            own_name = loadmat(piece)[name][0][0].decode() if name == "None" else name
            listing.append((own_name, (), "object"))
    return listing


def _load_v5(path: Path, name: str) -> Any:
    return _from_v5(loadmat(path, variable_names=[name], spmatrix=False)[name])


def _from_v5(value: Any) -> Any:
    if type(value) is not np.ndarray:
        return value.toarray().squeeze() if sparse.issparse(value) else None
    if value.dtype.names:
        fields = value.dtype.names
        return _cells([{f: _from_v5(item[f]) for f in fields} for item in value.flat], value.shape)
    if value.dtype.hasobject:
        return _cells([_from_v5(item) for item in value.flat], value.shape)
    return value.squeeze()


def _v73_listing(path: Path) -> list[tuple[str, tuple[int, ...], str]]:
    import h5py

    with h5py.File(path) as file:
        return [
            (name, _v73_shape(node), node.attrs["MATLAB_class"].decode())
            for name, node in file.items()
            if not name.startswith("#") and "MATLAB_empty" not in node.attrs
        ]


def _load_v73(path: Path, name: str) -> Any:
    import h5py

    with h5py.File(path) as file:
        return _from_v73(file[name])


def _from_v73(node: Any) -> Any:
    matlab_class = node.attrs["MATLAB_class"].decode()
    if "MATLAB_sparse" in node.attrs:
        parts = tuple(np.array(node.get(part, [])) for part in ("data", "ir", "jc"))
        return sparse.csc_array(parts, _v73_shape(node)).toarray().squeeze()
    if "MATLAB_empty" in node.attrs:
        return np.empty(0)
    if matlab_class == "struct":
        # The fields of a struct array have no class: they hold one reference per element.
        if all("MATLAB_class" in field.attrs for field in node.values()):
            return {name: _from_v73(field) for name, field in node.items()}
        fields = {name: field[()].T for name, field in node.items()}
        shape = next(iter(fields.values())).shape
        items = [
            {f: _from_v73(node.file[refs[i]]) for f, refs in fields.items()}
            for i in np.ndindex(shape)
        ]
        return _cells(items, shape)
    if matlab_class == "cell":
        references = node[()].T
        return _cells([_from_v73(node.file[item]) for item in references.flat], references.shape)
    if matlab_class == "char":
        return np.squeeze([row.astype("<u2").tobytes().decode("utf-16-le") for row in node[()].T])
    return node[()].T.squeeze() if matlab_class in NUMERIC_CLASSES else None


def _v73_shape(node: Any) -> tuple[int, ...]:
    if "MATLAB_sparse" in node.attrs:
        return int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
    return getattr(node, "shape", ())[::-1]


def _cells(items: list[Any], shape: tuple[int, ...]) -> Any:
    return items[0] if len(items) == 1 else np.fromiter(items, object).reshape(shape)


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Variable]]:
    if isinstance(value, dict):
        for field, content in value.items():
            yield from _flatten(f"{name}.{field}", content)
    elif value is None:
        yield name, Variable((), partial(_refuse_object, name), False)
    elif not value.dtype.hasobject:
        yield name, Variable.of(value)
    elif all(isinstance(item, np.ndarray) and item.shape == () for item in value.flat):
        yield name, Variable.of(np.array(value.ravel().tolist()))
    elif all(rdms := [_rdm_in(item) for item in value.flat]):
        yield from _stacks(name, [rdm for rdm in rdms if rdm], value.shape)
    else:
        yield name, Variable(value.shape, partial(_refuse_object, name), False)


def _rdm_in(item: Any) -> tuple[np.ndarray, str] | None:
    """Find the array of a cell, or its ``RDM`` and ``name`` fields at any depth."""
    if not isinstance(item, dict):
        return (item, "") if np.size(item) > 1 and is_numeric(item.dtype) else None
    fields = {field.lower(): content for field, content in item.items()}
    inner = (
        [fields["rdm"]] if "rdm" in fields else [f for f in fields.values() if isinstance(f, dict)]
    )
    found = _rdm_in(inner[0]) if len(inner) == 1 else None
    name = fields.get("name")
    is_named = isinstance(name, np.ndarray) and name.shape == ()
    return found and (found[0], found[1] or (str(name) if is_named else ""))


def _stacks(
    variable: str, rdms: list[tuple[np.ndarray, str]], shape: tuple[int, ...]
) -> Iterator[tuple[str, Variable]]:
    """Stack an array of RDMs. The MATLAB RSA toolbox orders them as region x subject x session."""
    if len({rdm.shape for rdm, _ in rdms}) > 1:
        for number, (rdm, _) in enumerate(rdms, 1):
            yield f"{variable}.{number}", Variable.of(rdm)
        return
    names = [name for _, name in rdms]
    is_grid = math.prod(shape) != max(shape)
    if not all(names) or len(set(names)) == 1:
        if is_grid and len(shape) != 3:
            yield variable, Variable((len(rdms), *rdms[0][0].shape), partial(_refuse_grid, shape))
            return
        names = (
            [f"{r + 1} | subject {s + 1} | session {k + 1}" for r, s, k in np.ndindex(shape)]
            if is_grid
            else []
        )
    regions = [name.split("|")[0].strip() for name in names]
    if is_grid and shape[0] > 1 and len(set(regions)) == shape[0] and _names_subjects(names):
        groups = {
            f"{variable}.{region}": np.flatnonzero(np.array(regions) == region)
            for region in regions
        }
    else:
        groups = {variable: np.arange(len(rdms))}
    for group, members in groups.items():
        labels = [LabelList.of("subjects", [names[i] for i in members], 0)] if names else []
        yield group, Variable.of(np.stack([rdms[i][0] for i in members]), *labels)


def _names_subjects(names: list[str]) -> bool:
    """Tell ``region | subject`` from ``subject | session``."""
    return all("|" in name and "|" in without_session(name) for name in names)


def _refuse_grid(shape: tuple[int, ...]) -> None:
    raise InputError(
        f"an unnamed {shape} array of RDMs does not say which are subjects and which are scans. "
        "Give each a name field, or arrange them as 1 x subjects x sessions."
    )


def _refuse_object(name: str) -> None:
    raise InputError(
        f"{name} is a MATLAB type that cannot be read outside MATLAB. "
        "Save numbers with double(x) and labels with cellstr(x)."
    )
