"""What an axis, a column or a file holds is never guessed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from rsa_utils import InputError, read_array, read_model, read_rdms

RNG = np.random.default_rng(0)
IDS = RNG.permutation(900)[:12] + 100


@pytest.mark.parametrize(
    "extra",
    [{"image_id": IDS}, {"ImageID": IDS}, {"Unnamed: 0": range(12)}, {"trial": range(1, 13)}],
    ids=str,
)
@pytest.mark.parametrize("place", [0, 5])
def test_columns_that_are_headed_as_ids_are_not_units(study, extra, place):
    table = pd.DataFrame(study.features, columns=list("vwxyz"))
    table.insert(place, *next(iter(extra.items())))
    table.to_csv("a.csv", index=False)
    np.testing.assert_allclose(read_array("a.csv"), study.features)


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        (lambda table: table, {"header": False}, "column 1 could hold ids"),
        (lambda table: table[::-1], {"header": False}, "column 1 could hold ids"),
        (lambda table: table.assign(code=IDS), {}, "'code' could hold ids"),
        (lambda table: table.assign(Total=table.sum(axis=1)), {}, "'Total' could hold totals"),
        (lambda table: table.assign(m=table.mean(axis=1).round(3)), {}, "'m' could hold totals"),
        (
            lambda table: pd.concat([table, table.sum().to_frame().T]),
            {"index": False},
            "row 13 could hold totals",
        ),
        (lambda table: table.assign(share="12%"), {}, "'12%' on line 2 is not a number"),
    ],
)
def test_columns_that_may_not_be_units_are_refused(study, edit, options, message):
    edit(pd.DataFrame(study.features)).to_csv("a.csv", **options)
    with pytest.raises(InputError, match=message):
        read_array("a.csv")


def test_a_column_can_be_declared_a_unit(study):
    pd.DataFrame(study.features).assign(size_unit=range(12)).to_csv("a.csv")
    assert read_array("a.csv").shape == (12, 6)


@pytest.mark.parametrize("shape", [(12, 12), (12, 12, 12), (12, 12, 3), (12, 5, 5), (12,)])
def test_features_that_have_the_shape_of_rdms(study, shape):
    np.save("a.npy", features := RNG.normal(size=shape))
    model = read_model("a.npy", distance="euclidean", stimulus_count=12)
    np.testing.assert_allclose(model.rdms, [squareform(pdist(features.reshape(12, -1)))], atol=1e-7)


def test_as_many_units_as_pairs_needs_a_telling_name(study):
    values = RNG.random((12, 66))
    np.savez("a.npz", x=values, features=values, rdms=values)
    with pytest.raises(InputError, match="features of 12 stimuli, or 12 condensed RDMs"):
        read_model("a.npz", "x", "euclidean", stimulus_count=12)
    for name, layers in (("features", 1), ("rdms", 12)):
        assert len(read_model("a.npz", name, "euclidean", stimulus_count=12).layers) == layers


@pytest.mark.parametrize("shape", [(10, 12, 3, 3), (7, 12)])
def test_an_axis_is_not_chosen_for_its_length(study, fit, shape):
    np.save("a.npy", RNG.normal(size=shape))
    with pytest.raises(InputError, match="stimuli on the first axis"):
        fit(model="a.npy", distance="euclidean")


def test_features_need_a_distance(study, fit):
    pd.DataFrame(study.features, study.labels).T.to_csv("a.csv")
    with pytest.raises(InputError, match="--distance correlation"):
        fit(model="a.csv")
    np.testing.assert_allclose(fit(model="a.csv", distance="euclidean"), fit())


@pytest.mark.parametrize(("stimuli", "diagonal"), [(12, np.nan), (30, np.nan), (30, 0)])
def test_similarities_without_their_diagonal_are_refused(simulate, tmp_path, stimuli, diagonal):
    patterns = simulate(stimuli=stimuli).features @ RNG.normal(size=(6, 5, 40))
    similarities = np.array([np.corrcoef(subject) for subject in patterns])
    on_diagonal = np.eye(stimuli, dtype=bool)
    np.save(tmp_path / "a.npy", np.where(on_diagonal, diagonal, similarities))
    with pytest.raises(InputError, match="marks of similarities"):
        read_rdms(tmp_path / "a.npy")
    for distances in (1 - similarities, 0.2 - similarities):  # crossnobis ones can be negative
        np.save(tmp_path / "a.npy", np.where(on_diagonal, diagonal, distances))
        assert len(read_rdms(tmp_path / "a.npy").names) == 6


@pytest.mark.parametrize(
    ("name", "made"),
    [
        ("sub-1 - Copy", lambda brain: brain[1]),
        ("sub-1_v2", lambda brain: brain[1] ** 2),
        ("group_mean", lambda brain: brain.mean(axis=0)),
        ("everyone", lambda brain: np.median(brain, axis=0)),
        ("sub-7", lambda brain: brain[2].round(3)),
        ("sub-99", lambda brain: brain[:4].sum(axis=0)),
    ],
)
def test_only_different_people_are_subjects(study, name, made):
    Path("subs").mkdir()
    for number, rdm in enumerate(study.brain):
        np.save(f"subs/sub-{number}.npy", rdm)
    assert len(read_rdms("subs").names) == 6
    np.save(f"subs/{name}.npy", made(study.brain))
    with pytest.raises(InputError, match=f"'{name}'.*different people"):
        read_rdms("subs")


def test_a_stack_that_ends_in_its_mean_is_refused(study, fit):
    np.save("a.npy", [*study.brain, study.brain.mean(axis=0)])
    with pytest.raises(InputError, match="'subject 7' is a copy or an average"):
        fit("a.npy")
