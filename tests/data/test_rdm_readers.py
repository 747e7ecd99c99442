import struct

import h5py
import numpy as np
import pytest
import rsatoolbox
import xarray as xr
from scipy.io import loadmat, savemat
from scipy.spatial.distance import squareform

from rsa_utils import from_rsatoolbox, to_rsatoolbox, write_rsatoolbox
from rsa_utils.data.download import fetch
from rsa_utils.data.readers import read_array, read_rdms, split_variable
from rsa_utils.errors import InputError
from rsa_utils.rdms import RDMs

PAIRS = np.random.default_rng(0).random((4, 21))
STACK = np.stack([squareform(row) for row in PAIRS])
STIMULI = ("ant", "bee", "cat", "dog", "eel", "fox", "gnü")
SHUFFLE = [3, 0, 6, 2, 5, 1, 4]
LAYOUTS = {"s n n": STACK, "n n s": np.moveaxis(STACK, 0, -1), "s pairs": PAIRS, "pairs s": PAIRS.T}


def save_v73(path, variables):
    """Write MATLAB's HDF5 layout: transposed arrays, UTF-16 text, references for cells."""

    def references(items):
        targets = [write(file["#refs#"], str(len(file["#refs#"])), item).ref for item in items.flat]
        return np.array(targets, h5py.ref_dtype).reshape(items.shape).T

    def write(parent, name, value):
        if isinstance(value, str):
            codes = np.frombuffer(value.encode("utf-16-le"), "<u2")
            node, kind = parent.create_dataset(name, data=codes[:, None]), "char"
        elif isinstance(value, dict):
            node, kind = parent.create_group(name), "struct"
            for field, content in value.items():
                write(node, field, content)
        elif value.dtype.names:
            node, kind = parent.create_group(name), "struct"
            for field in value.dtype.names:
                node[field] = references(value[field])
        elif value.dtype == object:
            node, kind = parent.create_dataset(name, data=references(value)), "cell"
        else:
            node, kind = parent.create_dataset(name, data=value.T), "double"
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_group("#refs#")
        for name, value in variables.items():
            write(file, name, value)
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def save_hdf5(path, variables):
    with h5py.File(path, "w") as file:
        file.update(variables)


SAVERS = {
    "v5.mat": savemat,
    "v73.mat": save_v73,
    "a.npy": lambda path, variables: np.save(path, variables["rdms"]),
    "a.npz": lambda path, variables: np.savez(path, **variables),
    "a.h5": save_hdf5,
    "a.nc": lambda path, variables: xr.DataArray(variables["rdms"]).to_netcdf(path),
}
MATLAB = pytest.mark.parametrize("save", [savemat, save_v73])


def cells(items, shape=(1, -1)):
    return np.fromiter(items, object).reshape(shape)


def structs(matrices, names, shape):
    return np.array(
        [*zip(matrices, names, strict=True)], [("RDM", object), ("name", object)]
    ).reshape(shape)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", SAVERS)
def test_every_format_and_layout_gives_the_same_stack(tmp_path, name, layout):
    SAVERS[name](tmp_path / name, {"rdms": LAYOUTS[layout]})
    np.testing.assert_array_equal(read_rdms(tmp_path / name).matrices, STACK)
    np.testing.assert_array_equal(read_array(tmp_path / name), LAYOUTS[layout])


@pytest.mark.parametrize("axis", [0, -1])
def test_as_many_subjects_as_stimuli(tmp_path, axis):
    cube = STACK[:, :4, :4]
    np.save(tmp_path / "a.npy", np.moveaxis(cube, 0, axis))
    np.testing.assert_array_equal(read_rdms(tmp_path / "a.npy").matrices, cube)


@pytest.mark.parametrize("name", ["v5.mat", "v73.mat", "a.npz", "a.h5"])
def test_several_candidates_are_listed_and_one_can_be_chosen(tmp_path, name):
    SAVERS[name](tmp_path / name, {"it": STACK, "v1": 2 * PAIRS, "ages": np.ones((4, 1))})
    with pytest.raises(InputError, match=r"it \(4, 7, 7\).*v1 \(4, 21\).*FILE:VARIABLE"):
        read_rdms(tmp_path / name)
    with pytest.raises(InputError, match="called 'v2'"):
        read_rdms(tmp_path / name, "v2")
    chosen = read_rdms(*split_variable(f"{tmp_path / name}:v1"))
    np.testing.assert_array_equal(chosen.matrices, 2 * STACK)


def test_a_pattern_picks_one_variable_per_subject(tmp_path):
    np.savez(tmp_path / "a.npz", s1=STACK[0], s2=PAIRS[1], model=STACK[2])
    rdms = read_rdms(tmp_path / "a.npz", "s*")
    assert rdms.names == ("s1", "s2")
    np.testing.assert_array_equal(rdms.matrices, STACK[:2])


@MATLAB
def test_labels_inside_a_struct(tmp_path, save):
    save(
        tmp_path / "a.mat",
        {"study": {"rdms": STACK, "labels": cells(STIMULI), "subjects": cells("ABCD")}},
    )
    rdms = read_rdms(tmp_path / "a.mat")
    assert (rdms.stimuli, rdms.names) == (STIMULI, tuple("ABCD"))


@MATLAB
def test_toolbox_structs_are_averaged_per_subject(tmp_path, save):
    names = [f"hIT | {subject} | Session: {session}" for subject in "AB" for session in (1, 2)]
    save(tmp_path / "a.mat", {"RDMs": structs(STACK, names, (1, 2, 2))})
    rdms = read_rdms(tmp_path / "a.mat")
    assert rdms.names == ("hIT | A", "hIT | B")
    np.testing.assert_allclose(rdms.matrices, STACK.reshape(2, 2, 7, 7).mean(axis=1))


@MATLAB
def test_regions_are_never_counted_as_subjects(tmp_path, save):
    names = [f"{region} | {subject}" for region in ("IT", "V1") for subject in "AB"]
    save(tmp_path / "a.mat", {"RDMs": structs(STACK, names, (2, 2))})
    with pytest.raises(InputError, match=r"RDMs.IT \(2, 7, 7\), RDMs.V1"):
        read_rdms(tmp_path / "a.mat")
    np.testing.assert_array_equal(read_rdms(tmp_path / "a.mat", "RDMs.V1").matrices, STACK[2:])


@MATLAB
def test_cell_arrays(tmp_path, save):
    nested = cells(
        {"raw": {"RDM": rdm, "name": name}} for rdm, name in zip(STACK, "ABCD", strict=True)
    )
    grids = {"sessions": cells(STACK, (1, 2, 2)), "grid": cells(STACK, (2, 2))}
    save(tmp_path / "a.mat", {"nested": nested, "plain": cells(STACK), **grids})
    assert read_rdms(tmp_path / "a.mat", "nested").names == tuple("ABCD")
    np.testing.assert_array_equal(read_rdms(tmp_path / "a.mat", "plain").matrices, STACK)
    np.testing.assert_allclose(
        read_rdms(tmp_path / "a.mat", "sessions").matrices[0], STACK[:2].mean(axis=0)
    )
    with pytest.raises(InputError, match="which are subjects and which are scans"):
        read_rdms(tmp_path / "a.mat", "grid")


def matlab_string(name):
    """A v5 variable of MATLAB's class `string`, whose text only MATLAB can reach."""

    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    def flags(matlab_class):
        return element(6, struct.pack("<II", matlab_class, 0))

    pointer = (
        flags(13) + element(5, struct.pack("<ii", 1, 1)) + element(1, b"") + element(6, bytes(4))
    )
    names = b"".join(element(1, text) for text in (name.encode(), b"MCOS", b"string"))
    return element(14, flags(17) + names + element(14, pointer))


def test_matlab_strings_are_in_the_way_only_as_labels(tmp_path):
    savemat(tmp_path / "a.mat", {"rdms": STACK})
    with (tmp_path / "a.mat").open("ab") as stream:
        stream.write(matlab_string("note"))
    np.testing.assert_array_equal(read_rdms(tmp_path / "a.mat").matrices, STACK)
    with (tmp_path / "a.mat").open("ab") as stream:
        stream.write(matlab_string("stimuli"))
    with pytest.raises(InputError, match=r"stimuli is a MATLAB type.*cellstr"):
        read_rdms(tmp_path / "a.mat")


def test_one_site_keeps_its_axis_and_complex_numbers_are_refused(tmp_path):
    savemat(tmp_path / "a.mat", {"site": STACK[:1], "roots": 1j * STACK})
    assert read_array(tmp_path / "a.mat", "site").shape == (1, 7, 7)
    with pytest.raises(InputError, match="complex"):
        read_rdms(tmp_path / "a.mat", "roots")


def test_repeated_subject_labels_are_scans(tmp_path):
    np.savez(tmp_path / "a.npz", rdms=STACK, subjects=[7, 9, 7, 9], stimuli=STIMULI)
    rdms = read_rdms(tmp_path / "a.npz")
    assert (rdms.names, rdms.stimuli) == (("7", "9"), STIMULI)
    np.testing.assert_allclose(rdms.matrices[1], STACK[[1, 3]].mean(axis=0))


def test_netcdf_coordinates_label_and_align(tmp_path):
    coords = {"row": list(STIMULI), "column": list(STIMULI), "who": list("ABCD")}
    xr.DataArray(LAYOUTS["n n s"], coords).isel(column=SHUFFLE).to_netcdf(tmp_path / "a.nc")
    rdms = read_rdms(tmp_path / "a.nc")
    assert (rdms.stimuli, rdms.names) == (STIMULI, tuple("ABCD"))
    np.testing.assert_array_equal(rdms.matrices, STACK)


def test_a_folder_is_aligned_by_label_and_averaged_over_scans(tmp_path):
    shuffled = np.array(STIMULI)[SHUFFLE]
    np.savez(tmp_path / "sub-2_ses-1.npz", rdm=STACK[0], stimuli=STIMULI)
    np.savez(tmp_path / "sub-2_ses-2.npz", rdm=STACK[1], stimuli=STIMULI)
    np.savez(tmp_path / "sub-10_ses-1.npz", rdm=STACK[2][SHUFFLE][:, SHUFFLE], stimuli=shuffled)
    for stray in (".DS_Store", "README.txt", "._sub-2_ses-1.npz", "plot.png"):
        (tmp_path / stray).write_text("stray")
    rdms = read_rdms(tmp_path)
    assert rdms.names == ("sub-2", "sub-10")
    np.testing.assert_allclose(rdms.matrices, [STACK[:2].mean(axis=0), STACK[2]])


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (
            {"stimuli": STIMULI},
            {"stimuli": ("elk", *STIMULI[1:])},
            "of b do not match those of a.*'ant'.*'elk'",
        ),
        ({"stimuli": STIMULI}, {}, "only one has stimulus labels"),
        ({}, {"rdm": STACK[0, 1:, 1:]}, "6 for b, but 7 for a"),
        ({}, {"rdm": STACK}, "b holds 4 RDMs"),
    ],
)
def test_subjects_that_do_not_match_are_named(tmp_path, first, second, message):
    np.savez(tmp_path / "a.npz", **{"rdm": STACK[0], **first})
    np.savez(tmp_path / "b.npz", **{"rdm": STACK[1], **second})
    with pytest.raises(InputError, match=message):
        read_rdms(tmp_path)


def with_nan():
    stack = STACK.copy()
    stack[2, 1, 4] = np.nan
    return stack


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (with_nan(), "subject 3 has nan for stimuli 2 and 5"),
        (1 - STACK, "similarities"),
        (STACK + np.tri(7, k=-1), "not symmetric"),
        (np.ones((4, 20)), r"shape \(4, 20\) is not a stack"),
        (STACK.reshape(2, 2, 7, 7), "Average over any other axis"),
        (np.ones((120, 66)), "either axis"),
        (np.array([{"a": 1}]), "pickled"),
    ],
)
def test_bad_arrays_name_the_file_and_the_cause(tmp_path, array, message):
    np.save(tmp_path / "bad.npy", array)
    with pytest.raises(InputError, match=f"bad.npy: .*{message}"):
        read_rdms(tmp_path / "bad.npy")


@pytest.mark.parametrize(
    "array",
    [np.triu(STACK), np.tril(STACK), STACK + np.diag([np.nan] * 7), STACK + 1e-7 * np.tri(7)],
)
def test_triangles_nan_diagonals_and_rounding_are_accepted(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.testing.assert_allclose(read_rdms(tmp_path / "a.npy").matrices, STACK, atol=1e-6)


@pytest.mark.parametrize("shape", [(2, 90_000, 90_000), (9_000_000, 92, 92), (900, 1900, 1900)])
def test_limits_are_checked_before_loading(tmp_path, shape):
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.create_dataset("rdms", shape, float, chunks=True)
    with pytest.raises(InputError, match="more than the limit"):
        read_rdms(tmp_path / "huge.h5")


@pytest.mark.parametrize("name", [*SAVERS, "a.xlsx", "a.pkl", "a.doc"])
def test_damaged_and_foreign_files_get_a_message(tmp_path, name):
    with pytest.raises(InputError, match="no such file"):
        read_rdms(tmp_path / name)
    (tmp_path / name).write_bytes(b"not what its name says" * 10)
    with pytest.raises(InputError, match=f"{name}: (cannot be read|is a pickle|is not of a kind)"):
        read_rdms(tmp_path / name)


def test_pickled_labels_are_refused_not_dropped(tmp_path):
    np.savez(tmp_path / "a.npz", rdms=STACK, labels=np.array(STIMULI, object))
    with pytest.raises(InputError, match="labels holds pickled"):
        read_rdms(tmp_path / "a.npz")


def test_rsatoolbox_objects_and_files_go_out_and_come_back(tmp_path):
    rdms = RDMs(STACK, list("ABCD"), STIMULI)
    write_rsatoolbox(rdms, tmp_path / "a.h5")
    for theirs in (to_rsatoolbox(rdms), rsatoolbox.rdm.load_rdm(str(tmp_path / "a.h5"))):
        np.testing.assert_array_equal(theirs.dissimilarities, PAIRS)
        assert tuple(theirs.pattern_descriptors["stimulus"]) == STIMULI
    for ours in (from_rsatoolbox(to_rsatoolbox(rdms)), read_rdms(tmp_path / "a.h5")):
        np.testing.assert_array_equal(ours.matrices, STACK)
        assert (ours.names, ours.stimuli) == (rdms.names, STIMULI)
    with pytest.raises(InputError, match="already exists"):
        write_rsatoolbox(rdms, tmp_path / "a.h5")


def test_files_that_rsatoolbox_saved(tmp_path):
    scans = {"session": [1, 2, 1, 2], "subj": ["A", "A", "B", "B"]}
    patterns = {"category": list("xxxxyyy"), "file": list("abcdefg")}
    rsatoolbox.rdm.RDMs(PAIRS, rdm_descriptors=scans, pattern_descriptors=patterns).save(
        str(tmp_path / "a.h5")
    )
    rdms = read_rdms(tmp_path / "a.h5")
    assert (rdms.names, rdms.stimuli) == (("A", "B"), tuple("abcdefg"))
    np.testing.assert_allclose(rdms.matrices[1], STACK[2:].mean(axis=0))
    regions = rsatoolbox.rdm.RDMs(
        PAIRS, rdm_descriptors={"subj": list("AABB"), "roi": ["IT", "V1"] * 2}
    )
    with pytest.raises(InputError, match="differ in 'roi'"):
        from_rsatoolbox(regions)


@pytest.mark.data("kriegeskorte92")
def test_kriegeskorte_has_four_subjects():
    path = fetch("kriegeskorte92/92_brainRDMs.mat")
    scans = np.array(loadmat(path)["RDMs"]["RDM"][0].tolist())
    np.testing.assert_allclose(read_rdms(path).matrices, scans.mean(axis=1), atol=1e-12)
    assert len(scans) == 4
