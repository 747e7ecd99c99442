import numpy as np
import pytest

from rsa_utils.errors import InputError
from rsa_utils.rsa.resampling import Resampling


def test_every_fold_holds_out_the_stated_number_of_distinct_items():
    rule = Resampling(62, 24, folds=50)
    for index in range(20):
        for draw, size, test in ((rule[index].stimuli, 62, 12), (rule[index].subjects, 24, 5)):
            assert draw.copies.sum() == size > len(draw.distinct)
            assert (draw.held_out.sum(axis=1) == test).all()


def test_draws_and_folds_are_uniform():
    rule = Resampling(20, 5, folds=30)
    drawn, held = np.zeros((2, 20))
    for index in range(1000):
        draw = rule[index].stimuli
        drawn[draw.distinct] += draw.copies
        held[draw.distinct] += draw.held_out.mean(axis=0)
    np.testing.assert_allclose(drawn / 1000, 1, atol=0.12)
    np.testing.assert_allclose(held / 1000, 4 / 20, atol=0.025)


def test_resampling_one_factor_leaves_the_other_whole():
    both, subjects = (Resampling(30, 9, resample=which)[3] for which in ("both", "subjects"))
    assert subjects.stimuli.copies.tolist() == [1] * 30
    np.testing.assert_array_equal(subjects.subjects.held_out, both.subjects.held_out)
    assert Resampling(30, 9, resample="stimuli")[3].subjects.copies.tolist() == [1] * 9


def test_draws_that_cannot_be_split_are_redrawn_and_counted():
    draws = [Resampling(10, 3, folds=1)[index].subjects for index in range(900)]
    assert min(len(draw.distinct) for draw in draws) == 2
    # One draw in nine repeats a single subject, so there is one redraw for every eight kept.
    assert np.mean([draw.redraws for draw in draws]) == pytest.approx(1 / 8, abs=0.04)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stimuli": 5, "subjects": 9}, "at least 10 stimuli; there are 5"),
        ({"subjects": 1}, "at least 3 subjects; there are 1"),
        ({"test_stimuli": 2}, "test_stimuli is 2.*from 3 to"),
        ({"test_subjects": 20}, "test_subjects is 20"),
        ({"resample": "subject"}, "Did you mean 'subjects'"),
    ],
)
def test_impossible_sizes_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Resampling(**{"stimuli": 62, "subjects": 24} | settings)
