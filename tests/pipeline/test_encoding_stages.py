import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from rsa_utils import encoding
from rsa_utils.data.recording_sets import load_recordings
from rsa_utils.data.simulated_neurons import noisy_trials
from rsa_utils.errors import InputError
from rsa_utils.experiments.encoding.models import image_models
from rsa_utils.experiments.encoding.results import (
    decoding_scores,
    it_rdm_scores,
    population_scores,
)
from rsa_utils.experiments.encoding.sites import downloads, stages
from rsa_utils.experiments.study import load_study
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.store import Store

OWN = {"responses": "responses.npy", "images": "images", "labels": "labels.csv", "area": "V4"}


@pytest.fixture
def runner(tmp_path):
    return Runner(Store(tmp_path / "store"), jobs=1)


@pytest.fixture
def study(tmp_path):
    """Ten sites that are linear in the pixels of 16 objects x 6 views. Two images are the same."""
    rng, shown = np.random.default_rng(0), np.arange(96) // 6
    pixels = rng.integers(170, size=(4, 9))[shown // 4] + rng.integers(60, size=(16, 9))[shown]
    pixels += rng.integers(25, size=(96, 9))
    pixels[1] = pixels[0]
    (tmp_path / "images").mkdir()
    for index, image in enumerate(pixels.astype(np.uint8)):
        Image.fromarray(image.reshape(3, 3)).save(tmp_path / "images" / f"{index}.png")
    np.save(tmp_path / "responses.npy", noisy_trials(rng.normal(size=(10, 9)) @ pixels.T, 0.9))
    labels = pd.DataFrame({"category": shown // 4, "object": shown, "size": rng.random(96)})
    labels.assign(variation=["low", "high"] * 48).to_csv(tmp_path / "labels.csv", index=False)

    def study(**settings):
        section = {"recordings": OWN, "controls": ["pixels"], "repeats": 3} | settings
        (tmp_path / "study.yml").write_text(yaml.safe_dump({"encoding": section}))
        return load_study(tmp_path / "study.yml")

    return study


def test_own_recordings_give_every_analysis_and_the_planted_answer(study, runner):
    own = study(recordings=OWN | {"variables": ["size"]}, repeats=10)
    runner.results(stages(own))

    def stored(wanted):
        return [runner.store.load(stage.key) for stage in wanted]

    (scores,) = population_scores(own, stored)
    assert list(scores.bars.index) == ["Category observer", "All-variables observer", "Pixels"]
    assert scores.layers.score["Pixels"] == pytest.approx(100, abs=6)
    (test,) = scores.compare([("Pixels", "Category observer"), ("Pixels", None)]).itertuples()
    by_site = scores.by_site()
    assert test.difference == pytest.approx((by_site.Pixels - by_site[test.second]).median())
    assert test.low < test.difference < test.high and test.difference > 5
    assert scores.own.attrs["grouped"] == 2 and scores.own.attrs["rdm_level"] == "object"
    assert list(scores.own.generalisation) == ["image", "object", "category"]
    assert scores.model("Pixels").similarity.min() > 0.4
    assert abs(scores.model("Pixels").r_shuffled.mean()) < 0.15
    ((_, pixels),) = decoding_scores(own, stored, scores.population)
    assert list(pixels.variation) == ["low", "high", "all"] and pixels.accuracy.min() > 0.9
    assert downloads(own) == []


def test_without_labels_or_trials_only_r_is_left(study, runner, tmp_path):
    np.save(tmp_path / "responses.npy", np.load(tmp_path / "responses.npy").mean(axis=2))
    own = study(recordings=OWN | {"labels": None})
    (scores,) = population_scores(own, runner.results)
    assert list(scores.bars.index) == ["Pixels"] and not scores.has_trials
    assert scores.layers.score.item() == scores.layers.r.item() > 0.85
    assert list(scores.own.generalisation) == ["image"]
    assert decoding_scores(own, runner.results, scores.population) == []


def test_new_responses_or_regression_reuse_the_gram_matrices(study, runner, tmp_path):
    runner.results(stages(study()))
    redone = {stage.kind for stage in runner.plan(stages(study(regression="pls")))}
    assert redone == {"population", "predictivity"}
    np.save(tmp_path / "responses.npy", np.load(tmp_path / "responses.npy")[:9])
    redone = {stage.kind for stage in runner.plan(stages(study()))}
    assert "predictivity" in redone and "grams" not in redone


def test_bad_recordings_are_refused_before_anything_runs(study, runner, tmp_path):
    with pytest.raises(InputError, match=r"my recordings: .*80 components"):
        runner.results(stages(study(pls_components=80)))
    (tmp_path / "images" / "50.png").write_text("not an image")
    with pytest.raises(InputError, match=r"50\.png cannot be read"):
        runner.results(stages(study()))
    assert not list(tmp_path.glob("store/*/*.npz"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recordings": "majajhong"}, "Did you mean 'majajhong2015'"),
        ({"recordings": {"responses": "responses.npy"}}, "both `responses` and `images`"),
        ({"recordings": [OWN, OWN]}, "its own `name`"),
        ({"controls": []}, "at least one model"),
    ],
)
def test_bad_settings_are_named(study, settings, message):
    with pytest.raises(InputError, match=message):
        study(**settings)


def test_one_setting_switches_to_the_it_population():
    switched = load_study("quick", {"recordings": "majajhong2015", "encoding.search": None})
    assert "majajhong2015" in downloads(switched)
    assert "ResNet-18 predicts IT (Majaj et al. 2015)" in [s.label for s in stages(switched)]


@pytest.mark.data("hvm_fixture")
def test_real_it_is_categorical_and_far_above_pixels(study, runner):
    (table,) = it_rdm_scores(study(it_rdms=["hvm_fixture"]), runner.results).values()
    assert table.score["Pixels"] < table.score["Category observer"] < table.ceiling.iloc[0] < 1


@pytest.mark.weights
@pytest.mark.data("cowley_v4", "kar_it_site")
def test_resnet18_lands_near_the_pilot_values_and_peaks_in_the_middle(study):
    layers = ["act1", "layer1.1", "layer2.1", "layer3.1", "layer4.1"]
    own = study(controls=[], networks=[{"name": "resnet18", "layers": layers}], image_size=112)
    v4, it = load_recordings("cowley_v4_210325"), load_recordings("kar_it_site")
    responses = np.r_[v4.means, it.means]
    reliability = np.concatenate([encoding.split_half_reliability(r.responses) for r in (v4, it)])
    splits = encoding.held_out_splits(640)
    explained = 100 * np.array(
        [
            encoding.neural_predictivity(
                g, responses, splits, encoding.Regression("pls"), reliability=reliability
            ).explained_variance
            for _, g in image_models(own)[0].grams(v4.images)
        ]
    )
    np.testing.assert_allclose(np.median(explained[:, :50], axis=1), [14, 24, 39, 44, 22], atol=4)
    np.testing.assert_allclose(explained[:, 50], [17, 35, 41, 59, 30], atol=6)
