import numpy as np
import pandas as pd
import pytest

from rsa_utils.data.simulated_neurons import simulate_recordings
from rsa_utils.encoding import Regression, copy_groups, held_out_splits
from rsa_utils.encoding.design import Design
from rsa_utils.errors import InputError


def test_each_object_gives_a_quarter():
    objects = np.repeat(np.arange(8), 80)
    assert (held_out_splits(640, strata=objects).reshape(10, 8, 80).sum(axis=2) == 20).all()


def test_strata_of_single_images_still_give_a_quarter():
    assert (held_out_splits(100, strata=np.arange(100)).sum(axis=1) == 25).all()


@pytest.mark.parametrize("seed", range(30))
def test_groups_stay_whole_and_both_sides_are_used(seed):
    rng = np.random.default_rng(seed)
    groups = np.r_[0, 1, rng.integers(rng.integers(2, 60), size=98)]
    splits = held_out_splits(100, 5, seed, strata=rng.integers(4, size=100), groups=groups)
    assert (pd.DataFrame(splits.T).groupby(groups).nunique() == 1).all(axis=None)
    assert splits.any(axis=1).all() and not splits.all(axis=1).any()
    assert np.abs(splits.sum(axis=1) - 25).max() <= np.bincount(groups).max()


def test_a_split_depends_on_the_seed_and_its_index_alone():
    splits = held_out_splits(50, 5, seed=1)
    assert np.array_equal(splits[:2], held_out_splits(50, 2, seed=1))
    assert len(np.unique(np.r_[splits, held_out_splits(50, 5, seed=2)], axis=0)) == 10


def test_negative_zero_is_a_copy_of_zero():
    assert copy_groups(np.array([[0.0], [-0.0], [1.0]])).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("groups", "message"),
    [([1, 2, 3], "4 images but 3 groups"), ([1] * 4, "one group"), ([1, np.nan, 2, 2], "Image 1")],
)
def test_unusable_groups_are_named(groups, message):
    with pytest.raises(InputError, match=message):
        held_out_splits(4, groups=groups)


def test_generalisation_holds_out_whole_objects_and_categories():
    labels = simulate_recordings(sites=1, views=4)[0].labels
    design = Design(labels, repeats=3)
    schemes = design.generalisations(Regression())
    for test in schemes["object"]:
        assert (labels[test].groupby("category")["object"].nunique() == [4] * 8).all()
        assert set(labels["object"][test]).isdisjoint(labels["object"][~test])
    for test in schemes["category"]:
        assert labels["category"][test].nunique() == labels["category"][~test].nunique() == 4
    assert len(set(design.conditions)) == 64


def test_a_design_offers_only_what_the_labels_support():
    few = pd.DataFrame({"object": np.repeat(range(8), 16), "variation": ["high", "low"] * 64})
    assert list(Design(few).generalisations(Regression())) == ["image", "object"]
    assert list(Design(few).decoding) == ["low", "high", "all"]
    assert Design(few).conditions is None
    for useless in (pd.DataFrame(index=range(60)), pd.DataFrame({"object": range(60)})):
        assert list(Design(useless).generalisations(Regression())) == ["image"]
        assert not Design(useless).decoding
