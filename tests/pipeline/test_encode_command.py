import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.stats import pearsonr
from sklearn.cross_decomposition import PLSRegression

from rsa_utils.cli.encode import encode
from rsa_utils.data.simulated_neurons import noisy_trials
from rsa_utils.errors import InputError

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(size=(80, 100)) * np.logspace(0, -3, 100)
RESPONSES = noisy_trials(RNG.normal(size=(4, 100)) @ FEATURES.T, 0.8, np.tile([4, 7], 40))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(features=FEATURES, responses=RESPONSES, splits=None, **options):
        np.save("features.npy", features)
        np.save("responses.npy", responses)
        if splits is not None:
            options["splits"] = tmp_path / "splits.json"
            options["splits"].write_text(json.dumps(splits))
        encode(["features.npy"], "responses.npy", tmp_path / "out", **{"repeats": 3} | options)
        return pd.read_csv("out/sites.csv")

    return run


def twins(noise):
    """Unpredictable responses to 40 images, each shown twice."""
    rng = np.random.default_rng(1)
    features = np.tile(rng.normal(size=(40, 300)), (2, 1)) + noise * rng.normal(size=(80, 300))
    return features, np.tile(rng.normal(size=(30, 40)), 2)


def test_given_splits_give_scikit_learns_scores(run, tmp_path):
    splits = [list(range(20)), list(range(10, 80, 3))]
    sites = run(splits=splits, regression="pls")
    r = np.zeros((2, 4))
    for (split, site), _ in np.ndenumerate(r):
        test, y = np.isin(np.arange(80), splits[split]), np.nanmean(RESPONSES[site], axis=1)
        fit = PLSRegression(25, scale=False).fit(FEATURES[~test], y[~test])
        r[split, site] = pearsonr(fit.predict(FEATURES[test]), y[test]).statistic
    assert list(sites) == ["site", "r", "reliability", "explained_variance"]
    np.testing.assert_allclose(sites["r"], r.mean(axis=0), atol=1e-6)
    np.testing.assert_allclose(sites["explained_variance"], sites["r"] ** 2 / sites["reliability"])
    assert (tmp_path / "out" / "sites.png").read_bytes().startswith(b"\x89PNG")


def test_an_unreliable_site_keeps_its_row_and_is_counted(run, capsys):
    responses = RESPONSES[..., :2].copy()
    responses[1, :, 1] = -0.5 * responses[1, :, 0]
    assert run(responses=responses)["explained_variance"].isna().tolist() == [0, 1, 0, 0]
    assert "1 of 4 sites are left out" in capsys.readouterr().out


def test_pure_noise_is_said_to_be_so(run, capsys):
    run(responses=np.random.default_rng(2).normal(size=(20, 80, 4)))
    assert "trust r and not the ratio" in capsys.readouterr().out


def test_exact_copies_are_grouped_unasked_and_means_have_no_ratio(run, capsys):
    sites = run(*twins(0))
    assert abs(sites["r"].mean()) < 0.15 and sites["explained_variance"].isna().all()
    assert "80 images have an exact copy" in capsys.readouterr().out


def test_a_code_of_labels_is_not_taken_for_copies(run):
    code = np.eye(4)[np.arange(80) % 4]
    assert run(code, noisy_trials(np.arange(80)[None] % 4.0, 0.9))["r"].item() > 0.85


@pytest.mark.parametrize(
    "name", ["bare.txt", "numbers.csv", "table.csv", "a.npy", "a.mat", "a.json"]
)
def test_groups_in_any_format_stop_near_copies_from_leaking(run, tmp_path, name):
    numbers = np.arange(80) % 40
    words = [f"Pair{number}" for number in numbers]
    (tmp_path / "bare.txt").write_text("\n".join(words))
    (tmp_path / "a.json").write_text(json.dumps(words))
    np.savetxt(tmp_path / "numbers.csv", numbers, "%d")
    pd.DataFrame({"image": range(80), "Group": words}).to_csv(tmp_path / "table.csv", sep=";")
    np.save(tmp_path / "a.npy", words)
    savemat(tmp_path / "a.mat", {"groups": numbers})
    assert abs(run(*twins(0.1), groups=name)["r"].mean()) < 0.15
    assert run(*twins(0.1))["r"].mean() > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": FEATURES.T}, "100 for the features .*, but 80 for the responses"),
        (
            {"features": FEATURES[:30], "responses": RESPONSES[:, :30], "components": 25},
            "25 components",
        ),
        ({"responses": RESPONSES * [[[1]], [[1]], [[0]], [[1]]]}, "Site 2 .*constant"),
        ({"features": np.ones((80, 3))}, "same for every image"),
        ({"features": np.where(FEATURES[5, 6] == FEATURES, np.nan, FEATURES)}, "image 5, unit 6"),
        ({"features": FEATURES.astype(object)}, "pickle"),
        ({"splits": [[1, 2, 80]]}, "lists 80, but images count from 0 to 79"),
        ({"splits": [[1, 2, 2]]}, "image 2 twice"),
        ({"splits": [[1, 2]]}, "holds out only 2"),
        ({"splits": [1, 2, 3]}, "list of lists"),
        ({"groups": "responses.npy"}, "80 images but 2240 groups"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run(**options)
    assert not (tmp_path / "out").exists()


def test_given_splits_may_not_break_given_groups(run, tmp_path):
    np.save(tmp_path / "groups.npy", np.arange(80) % 40)
    with pytest.raises(InputError, match="on both sides"):
        run(splits=[list(range(20))], groups="groups.npy")


def test_several_models_meet_the_same_splits_and_keep_their_labels(rsa_book, tmp_path):
    images, sites = [f"image {n}" for n in range(80)], ["=a", "b", "c", "d"]
    pd.DataFrame(np.nanmean(RESPONSES, axis=2), sites, images).to_csv(tmp_path / "responses.csv")
    tokens = np.stack([FEATURES, 10 * RNG.normal(size=FEATURES.shape)], axis=1)
    np.savez(tmp_path / "net.npz", good=tokens[::-1], poor=tokens[::-1, ::-1], images=images[::-1])
    models = ["--features", "net.npz:good", "--features", "net.npz:poor", "--tokens", "class"]
    rsa_book("encode", *models, "--responses", "responses.csv", "--out", "out")
    (test,) = pd.read_csv(tmp_path / "out/comparisons.csv").itertuples()
    assert (test.first, test.second, test.low > 0, test.p < 0.01) == ("net:good", "net:poor", 1, 1)
    predicted = pd.read_csv(tmp_path / "out/predictions.csv", index_col=["model", "split", "image"])
    assert list(predicted) == ["'=a", *sites[1:]]
    assert predicted.loc["net:good"].index.equals(predicted.loc["net:poor"].index)
    recorded = pd.Series(np.nanmean(RESPONSES[1], axis=1), images)
    by_split = predicted.loc["net:good", "b"].groupby("split")
    r = by_split.apply(lambda x: x.droplevel("split").corr(recorded)).mean()
    table = pd.read_csv(tmp_path / "out/sites.csv", index_col=["model", "site"])
    assert table.r["net:good", "b"] == pytest.approx(r, abs=1e-6)
