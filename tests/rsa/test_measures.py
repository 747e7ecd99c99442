"""The measures of a fit, ties, controls, and the tests between models."""

import numpy as np
import pytest
import rsatoolbox
import xarray as xr
from scipy import stats
from scipy.spatial.distance import pdist, squareform

import rsa_utils as rsa
from rsa_utils import InputError, LayeredModel, RDMs, Resampling, reweight
from rsa_utils.rsa.ties import has_ties, merge_ties
from rsa_utils.stats.model_comparison import variance_parts
from tests.oracle import fit, pairs, sides

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(2, 30, 4))
KINDS = np.arange(30) % 5
CATEGORIES = LayeredModel("kinds", (), [KINDS[:, None] != KINDS])
NET = rsa.feature_model("net", {"a": POINTS[0], "b": POINTS[1]})
TRUTH = NET.rdms[0] + 2 * CATEGORIES.rdms[0]
BRAIN = RDMs([squareform(row) for row in squareform(TRUTH) + RNG.normal(size=(8, 435))])
SMALL = {"bootstraps": 40, "folds": 10}
THEIR_NAMES = {"spearman": "spearman", "rho-a": "rho-a", "pearson": "corr", "cosine": "cosine"}


def theirs(first, second, method):
    return rsatoolbox.rdm.compare(np.atleast_2d(first), np.atleast_2d(second), method)


@pytest.mark.parametrize("stimuli", [6, 28])
@pytest.mark.parametrize("measure", THEIR_NAMES)
def test_a_fold_is_scored_as_rsatoolbox_scores_it(measure, stimuli):
    """With 28 test stimuli the kernel sorts, and with 6 it counts."""
    rng = np.random.default_rng(stimuli)
    points, control = rng.normal(size=(2, 60, 4)), rng.random((1, 1770))
    net = LayeredModel("net", "01", [squareform(pdist(x).round()) for x in points], points)
    brain = [squareform(row) for row in pdist(points[0]) + control + rng.normal(size=(8, 1770))]
    brain, control = RDMs(brain), LayeredModel("control", (), [squareform(control[0])])
    drawn = Resampling(60, 8, folds=1, test_stimuli=stimuli)[0]
    found = reweight(brain, net, [drawn], range(1), compare=measure, control=control).squeeze()
    train, test = (pairs(x) for x in sides(drawn.stimuli, drawn.stimuli.held_out[0]))
    fitted, judges = (brain.matrices[x] for x in sides(drawn.subjects, drawn.subjects.held_out[0]))

    def combined(rdms):
        weights = fit(rdms[:, *train].T, fitted.mean(axis=0)[train], measure != "cosine")
        return (rdms * weights[:, None, None]).sum(axis=0)

    layers = np.array([combined(np.abs(x.T[:, None] - x.T[:, :, None])) for x in points])
    for ours, rdm in [
        (found.score.sel(layer="0", variant="raw"), net.rdms[0]),
        (found.score.sel(layer="all", variant="raw"), combined(net.rdms)),
        (found.score.sel(layer="all", variant="fitted"), combined(layers)),
        (found.joint.sel(part="both", variant="raw"), combined(np.r_[net.rdms, control.rdms])),
        (found.joint.sel(part="both", variant="fitted"), combined(np.r_[layers, control.rdms])),
        (found.ceiling.sel(bound="lower"), fitted.mean(axis=0)),
    ]:
        expected = theirs(rdm[test], judges[:, *test], THEIR_NAMES[measure]).mean()
        assert ours.item() == pytest.approx(expected, abs=1e-6)


def test_rho_a_and_cka_of_whole_rdms():
    expected = theirs(rsa.condense(CATEGORIES.rdms), rsa.condense(BRAIN), "rho-a")
    np.testing.assert_allclose(rsa.compare_rdms(CATEGORIES.rdms, BRAIN, "rho-a"), expected)
    x, y = POINTS - POINTS.mean(axis=1, keepdims=True)
    cka = np.linalg.norm(x.T @ y) ** 2 / np.linalg.norm(x.T @ x) / np.linalg.norm(y.T @ y)
    assert rsa.compare_rdms(*NET.rdms**2, "cka") == pytest.approx(cka)
    assert theirs(*rsa.condense(NET.rdms**2), "cosine_cov").item() == pytest.approx(cka)


@pytest.mark.parametrize("distance", ["euclidean", "correlation"])
@pytest.mark.parametrize("noise", [0, 1e-7])
def test_rounding_error_is_never_ranked(tmp_path, distance, noise):
    np.save(tmp_path / "code.npy", np.eye(5)[KINDS])
    code = rsa.read_model(tmp_path / "code.npy", distance=distance)
    rounded = LayeredModel("rounded", (), code.rdms * (1 + noise * squareform(RNG.random(435))))
    results = rsa.reweight_models(BRAIN, [CATEGORIES, code, rounded], compare="spearman", **SMALL)
    first, *others = (x.score.sel(layer="all", variant="raw").values for x in results.values())
    np.testing.assert_allclose(others, [first, first], atol=1e-12)
    assert rsa.compare_rdms(rounded.rdms, CATEGORIES.rdms).item() == pytest.approx(1)


def test_continuous_values_are_left_alone():
    values = RNG.random((2, 50_000))
    np.testing.assert_allclose(merge_ties(values), values, rtol=0, atol=1e-12)
    assert not has_ties(values[:, :4000].astype(np.float32)) and not has_ties(np.ones((1, 45)))
    assert has_ties(values.round(2))


def test_ties_do_not_beat_the_true_model():
    graded = squareform(CATEGORIES.rdms[0]) + 0.05 * RNG.random(435)
    brain = RDMs([squareform(row) for row in graded + 0.1 * RNG.normal(size=(8, 435))])
    models = [LayeredModel("true", (), [squareform(graded)]), CATEGORIES]
    for measure, sign in (("spearman", -1), (None, 1)):
        results = rsa.reweight_models(brain, models, compare=measure, **SMALL)
        assert np.sign(rsa.compare_models(results).difference[0]) == sign
    assert results["true"].compare == "rho-a"


def test_one_hypothesis_may_be_opposite_to_the_brain():
    opposite = LayeredModel(
        "opposite", (), [squareform(squareform(TRUTH).max() - squareform(TRUTH))]
    )
    result = rsa.bootstrap_reweighting(BRAIN, opposite, **SMALL)
    assert result.estimate.sel(layer="all", variant="raw") < -0.6


def test_the_estimate_of_the_ceiling_is_free_of_resampling():
    subjects = squareform(TRUTH) + 2 * RNG.normal(size=(3, 435))
    brain = RDMs([squareform(row) for row in subjects])
    result = rsa.bootstrap_reweighting(brain, NET, bootstraps=300, folds=80, test_stimuli=12)
    expected = rsa.noise_ceiling(brain).mean("subject")
    np.testing.assert_allclose(result.ceiling_estimate, expected, atol=0.025)
    assert result.ceiling.mean("bootstrap")[0] < expected[0] - 0.04


@pytest.mark.parametrize("count", [3, 6, 20])
def test_when_only_subjects_vary_the_error_is_a_t_tests(count):
    own, rule = RNG.normal(size=count), Resampling(30, count, folds=20)
    shares = np.array([rule[index].subjects.shares(count) for index in range(2000)])
    result = xr.Dataset({"share": (("bootstrap", "subject"), shares)}, attrs={"stimuli": 30})
    parts, degrees = variance_parts(xr.DataArray(shares @ own), result)
    assert [*np.sqrt(parts), degrees[0]] == pytest.approx(
        [stats.sem(own), 0, count - 1], 0.05, 1e-6
    )


def test_p_agrees_with_the_interval():
    results = rsa.reweight_models(BRAIN, NET.separate(), bootstraps=400, folds=5)
    result = results["b"]
    low = rsa.compare_models({"b": result}).query("test == 'zero'").low.iloc[0]
    touching = result.assign(score=result.score - low).sel(variant=["raw"])
    row = rsa.compare_models({"b": touching}).query("test == 'zero'").iloc[0]
    assert (row.low, row.p) == pytest.approx((0, 0.025), abs=1e-8)


def test_p_is_never_finer_than_the_resamples_allow():
    tests = rsa.compare_models(rsa.reweight_models(BRAIN, [NET], bootstraps=20, folds=20))
    assert tests.p.min() == 1 / 21


def test_bad_choices_are_named():
    with pytest.raises(InputError, match="no offset"):
        rsa.bootstrap_reweighting(BRAIN, NET, compare="cosine", offset=True)
    with pytest.raises(InputError, match="Did you mean 'rho-a'"):
        rsa.bootstrap_reweighting(BRAIN, NET, compare="rho_a")
    apart = {m.name: rsa.bootstrap_reweighting(BRAIN, m, **SMALL) for m in (NET, CATEGORIES)}
    with pytest.raises(InputError, match="reweight_models"):
        rsa.compare_models(apart)
