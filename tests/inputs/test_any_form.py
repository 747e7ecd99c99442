"""However a study is shuffled, relabelled, transposed and saved, it is refused or scores alike."""

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.io import savemat
from scipy.spatial.distance import squareform

from rsa_utils import InputError

SPELLINGS = ["s{}", "s{:03}.png", "S{}", "{}", "photos/s{}.jpg"]
LIST_NAMES = ["stimuli", "labels", "names", "conds", "imageNames", "things"]
TABLES = [".csv", ".tsv", ".txt", ".xlsx"]
ARRAYS = [".npz", ".mat", ".h5", ".nc"]
TRIES = 12


def save_table(table, path, rng):
    if rng.random() < 0.3:
        table = table.reset_index(names="image")
    if path.suffix == ".xlsx":
        return table.to_excel(path)
    separator = "\t" if path.suffix == ".tsv" else rng.choice([",", ";"])
    decimal = "," if separator == ";" else "."
    table.to_csv(path, sep=separator, decimal=decimal, encoding=rng.choice(["utf-8-sig", "utf-16"]))


def save_array(values, dims, labels, path, rng):
    arrays = {"data": values, str(rng.choice(LIST_NAMES)): labels}
    if path.suffix == ".nc":
        coords = {dim: labels for dim in dims if dim in ("image", "other")}
        xr.DataArray(values, coords, dims).to_netcdf(path)
    elif path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file.update(arrays)
    else:
        savemat(path, arrays) if path.suffix == ".mat" else np.savez(path, **arrays)


def relabelled(order, rng):
    spelling = rng.choice(SPELLINGS)
    return [spelling.format(at + 1) for at in order]


def save_patterns(values, path, rng, shuffle=True):
    """Save (image, unit) in any order, under any spelling, and either way round."""
    order = rng.permutation(len(values)) if shuffle else np.arange(len(values))
    values, labels, flipped = values[order], relabelled(order, rng), rng.random() < 0.5
    if path.suffix in TABLES:
        table = pd.DataFrame(values, labels)
        return save_table(table.T if flipped and rng.random() < 0.7 else table, path, rng)
    dims = ["unit", "image"] if flipped else ["image", "unit"]
    save_array(values.T if flipped else values, dims, labels, path, rng)


def save_rdms(stack, path, rng, shuffle):
    order = rng.permutation(stack.shape[1]) if shuffle else np.arange(stack.shape[1])
    stack, labels = stack[:, order][:, :, order], relabelled(order, rng)
    if path.suffix in TABLES:
        table = pd.DataFrame(stack[0], labels, labels)
        return save_table(table.sample(frac=1, random_state=rng), path, rng)
    dims = ["subject", "image", "other"]
    if rng.random() < 0.4 and path.suffix != ".nc":
        stack, dims = np.array([squareform(rdm) for rdm in stack]), ["subject", "pair"]
    flip = -1 if rng.random() < 0.5 else 1
    save_array(stack.T if flip < 0 else stack, dims[::flip], labels, path, rng)


def same_or_refused(run, expected):
    try:
        found = run()
    except InputError as error:
        assert "cannot be read" not in str(error)
        return False
    np.testing.assert_allclose(found, expected, atol=1e-6)
    return True


@pytest.mark.parametrize("suffix", TABLES + ARRAYS)
def test_fit(study, fit, tmp_path, suffix):
    expected, read = fit(), 0
    for seed in range(TRIES):
        rng = np.random.default_rng([seed, *suffix.encode()])
        (brain := tmp_path / f"brain{seed}").mkdir()
        model = tmp_path / f"model{seed}{suffix}"
        # Resamples are drawn in the order of the first subject, so that one stays as it is.
        if suffix in ARRAYS and seed % 2:
            save_rdms(study.brain, brain := brain / f"all{suffix}", rng, shuffle=False)
        else:
            for number, rdm in enumerate(study.brain):
                save_rdms(rdm[None], brain / f"p{number}{suffix}", rng, shuffle=number > 0)
        if seed % 3:
            save_patterns(study.features, model, rng)
        else:
            save_rdms(study.rdm[None], model, rng, shuffle=True)
        read += same_or_refused(lambda b=brain, m=model: fit(b, m, distance="euclidean"), expected)
    assert read >= TRIES / 2


@pytest.mark.parametrize("suffix", TABLES + ARRAYS)
def test_encode(encode, tmp_path, suffix):
    rng = np.random.default_rng([*suffix.encode()])
    features = rng.normal(size=(40, 6))
    responses = features @ rng.normal(size=(6, 7)) + rng.normal(size=(40, 7))
    np.save("features.npy", features)
    np.save("responses.npy", responses.T)
    expected, read = encode("features.npy", "responses.npy"), 0
    for seed in range(TRIES):
        paths = [tmp_path / f"{name}{seed}{suffix}" for name in ("x", "y")]
        save_patterns(features, paths[0], rng)
        save_patterns(responses, paths[1], rng, shuffle=False)
        read += same_or_refused(lambda files=paths: encode(*map(str, files)), expected)
    assert read >= 1
