from itertools import combinations

import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy.stats import ttest_1samp, wilcoxon

from rsa_utils.stats.paired import compare_over_sites, compare_over_splits

SCORES = pd.DataFrame(np.random.default_rng(0).normal([1.5, 0, 1], size=(20, 3)), columns=[*"abc"])


def test_sites_get_wilcoxon_with_holms_correction():
    table = compare_over_sites(SCORES, [("a", "b"), ("a", "c")])
    p = [wilcoxon(SCORES["a"], SCORES[other]).pvalue for other in "bc"]
    np.testing.assert_allclose(table["p"], [2 * p[0], p[1]])
    assert table["difference"][0] == (SCORES["a"] - SCORES["b"]).median()


def test_many_pairs_are_corrected_as_pingouin_does():
    scores = pd.DataFrame(np.random.default_rng(1).normal(np.arange(6) / 5, size=(20, 6)))
    pairs = list(combinations(scores, 2))
    p = [wilcoxon(scores[a], scores[b]).pvalue for a, b in pairs]
    expected = pingouin.multicomp(p, method="holm")[1]
    np.testing.assert_allclose(compare_over_sites(scores, pairs)["p"], expected)
    assert compare_over_sites(scores, []).empty


@pytest.mark.parametrize("scores", [SCORES.assign(b=SCORES["a"]), SCORES[:1]])
def test_no_evidence_gives_a_p_of_one(scores):
    assert compare_over_sites(scores, [("a", "b")])["p"][0] == 1
    assert compare_over_splits(scores, [("a", "b")], 0.25)["p"][0] == 1


def test_overlapping_splits_fool_the_plain_t_test_but_not_the_corrected_one():
    rng = np.random.default_rng(0)
    # Two equally good models: each image favours one of them at random.
    advantage, held_out = rng.normal(size=(200, 1, 80)), rng.random((200, 30, 80)).argsort() < 20
    differences = (advantage * held_out).sum(axis=2) / 20
    tables = [pd.DataFrame({"a": row, "b": 0.0}) for row in differences]
    corrected = [compare_over_splits(table, [("a", "b")], 0.25)["p"][0] for table in tables]
    assert np.mean(ttest_1samp(differences, 0, axis=1).pvalue < 0.05) > 0.35
    assert 0.01 < np.mean(np.array(corrected) < 0.05) < 0.11
