import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from rsa_utils.encoding import Regression, gram_matrix
from rsa_utils.errors import InputError
from rsa_utils.experiments.search.benchmark import (
    deal_folds,
    performance,
    predictivity,
    score_features,
)
from rsa_utils.experiments.search.experiment import SearchExperiment
from rsa_utils.experiments.search.hmo_parameters import KINDS, diversity
from rsa_utils.experiments.search.trials import Search, trials_stage
from rsa_utils.experiments.study import Study
from rsa_utils.models.family.search import growing_batches
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.store import Store, user_store

TINY = {
    "name": "tiny",
    "space": {"filter_counts": [[4, 6]] * 3, "filter_size": [3, 3]},
    "image_size": 32,
    "candidates": 4,
    "batch": 2,
    "search_views": 8,
    "hmo": {"components": 2, "candidates_per_round": 3, "screening_views": 6, "outputs": 40},
    "hmo_points": 3,
    "random_mixtures": 2,
    "probed_components": 1,
    "test_views": {"low": 4, "medium": 4, "high": 8, "centred": 4},
}


def study_with(**settings):
    recordings = ["cowley_v4_210325", "kar_it_site"]
    encoding = {"recordings": recordings, "controls": ["pixels"], "repeats": 2, "search": settings}
    return Study.model_validate({"encoding": encoding})


def stages(search):
    parts = [name for name in vars(SearchExperiment) if name.endswith("_stages")]
    return [stage for part in parts for stage in getattr(search, part)()]


def toy_search(total, study=None, calls=None, fail_at=None):
    """Find x = 0.3, where candidates beyond 0.8 are degenerate."""

    def suggest(trial):
        if trial.suggest_float("x", 0, 1) < 0.5:
            trial.suggest_int("sometimes", 1, 9, step=2)

    def evaluate(point, number):
        if number == fail_at:
            raise KeyboardInterrupt
        if calls is not None:
            calls.append(number)
        return xr.Dataset({"score": np.nan if point["x"] > 0.8 else -abs(point["x"] - 0.3)})

    toy = Search("Toy", suggest, evaluate, lambda trials: trials["score"].values, [], {})
    sizes = (study or study_with()).encoding.search
    return trials_stage(toy, sizes, 0, growing_batches(total, 6), total)


def run(stage, folder, jobs=1):
    return Runner(Store(folder), jobs).results([stage])[0]


def test_a_search_improves_and_carries_on_past_degenerate_candidates(tmp_path):
    scores = run(toy_search(48), tmp_path)["score"].to_series()
    assert scores.isna().any()
    assert scores[-12:].median() > max(scores[:6].median(), -0.1)


def test_an_interrupted_extended_or_parallel_search_has_the_same_trials(tmp_path):
    whole, calls = run(toy_search(16), tmp_path / "whole"), []
    with pytest.raises(KeyboardInterrupt):
        run(toy_search(10, calls=calls, fail_at=7), tmp_path / "parts")
    assert len(calls) >= 6
    run(toy_search(10, calls=calls), tmp_path / "parts")
    xr.testing.assert_identical(run(toy_search(16, calls=calls), tmp_path / "parts"), whole)
    assert sorted(calls) == list(range(16))
    xr.testing.assert_identical(run(toy_search(16), tmp_path / "parallel", jobs=2), whole)


def test_a_search_on_a_cluster_has_the_same_trials(tmp_path, on_a_cluster):
    xr.testing.assert_identical(*on_a_cluster([toy_search(16)]), run(toy_search(16), tmp_path))


def test_a_changed_space_is_refused_on_resume_and_the_trials_are_kept():
    runner, calls = Runner(user_store(), 1), []
    begun, changed = (study_with(name="mine", space={"pool_size": [3, n]}) for n in (5, 7))
    runner.results([toy_search(6, begun, calls)])
    with pytest.raises(InputError, match=r"pool_size was \[3, 5\], now \[3, 7\].*are kept"):
        runner.results([toy_search(8, changed, calls)])
    runner.results([toy_search(8, begun, calls)])
    assert sorted(calls) == list(range(8))
    runner.results([toy_search(4, study_with(name="other", space={"pool_size": [3, 7]}), calls)])
    assert len(calls) == 12


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"space": {"depth": [1, 2]}}, "needs a `name` of its own"),
        ({"image_size": 40}, "impossible on 40 px images"),
        ({"test_views": {"high": 10}}, "must be at least `search_views`"),
    ],
)
def test_bad_settings_are_refused_when_the_study_is_read(settings, message):
    with pytest.raises(ValueError, match=message):
        study_with(**settings)


def test_the_papers_sizes_make_a_sparse_graph_without_torch_and_hmo_sees_only_screening_images():
    code = """
import sys
from rsa_utils.experiments.search.experiment import SearchExperiment
from rsa_utils.experiments.study import Study
encoding = {"recordings": "cowley_v4_210325", "search": {"candidates": 2000}}
search = SearchExperiment(Study.model_validate({"encoding": encoding}))
[getattr(search, name)() for name in vars(SearchExperiment) if name.endswith("_stages")]
assert not {"torch", "optuna", "trimesh"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
    runner = Runner(user_store(), recompute=True)
    search = SearchExperiment(study_with(candidates=2000))
    plan = runner.plan(stages(search))
    assert sum(len(stage.needs) for stage in plan) < 4 * len(plan) < 30_000
    roots = {stage.label for stage in runner.plan(search.hmo_stages()) if not stage.needs}
    assert roots == {"Recording the search space", "Rendering the screen set, high variation"}


def test_folds_are_balanced_and_keep_groups_whole():
    labels = pd.DataFrame({"object": np.arange(320) % 4, "group": np.arange(320) % 160})
    folds = deal_folds(labels, seed=0)
    assert np.array_equal(folds[:160], folds[160:])
    assert pd.crosstab(labels["object"], folds).to_numpy().tolist() == [[20, 20] + [10] * 4] * 4


def test_reported_images_have_no_say_in_the_steering_scores():
    rng, category = np.random.default_rng(0), np.arange(240) % 4
    features = np.eye(4, 10)[category] + rng.normal(scale=0.5, size=(240, 10))
    folds = deal_folds(pd.DataFrame({"category": category}), seed=0)
    images = {"category": category, "group": np.arange(240)}
    images |= {"rendered fold": folds, "recorded fold": folds}
    benchmark = xr.Dataset(
        {name: ("image", values) for name, values in images.items()}, attrs={"populations": ["V4"]}
    ).assign(
        means=(("site", "image"), features.T[:3] + rng.normal(scale=0.3, size=(3, 240))),
        reliability=("site", np.ones(3)),
        member=("site", np.zeros(3, int)),
    )
    spoilt = np.where(folds[:, None] < 2, rng.normal(size=features.shape), features)
    before, after = (
        performance(gram, benchmark).merge(predictivity(gram, Regression("pls", 5), benchmark))
        for gram in map(gram_matrix, (features, spoilt))
    )
    for name in ("performance", "predictivity"):
        assert after[f"steering_{name}"] == pytest.approx(before[f"steering_{name}"].item())
        assert after[name].mean() < before[name].mean() - 0.2

    def silent(images):
        return np.zeros((len(images), 3))

    shown = {f"{name} images": ("image", category) for name in ("rendered", "recorded")}
    benchmark = benchmark.assign(shown).assign_attrs(rdms=[])
    scores = score_features(silent, Regression("pls", 5), benchmark)
    assert scores["degenerate"]
    assert scores.drop_vars("degenerate").count().to_dataarray().sum() == 0


def test_diversity_is_zero_for_agreement_and_one_for_random_draws():
    rng = np.random.default_rng(0)
    names = ["layer1.pool.exponent", "layer1.filter.spread"]
    reference, chosen = (pd.DataFrame(rng.lognormal(size=(300, 2)), columns=names) for _ in "ab")
    found = diversity(chosen.assign(**{names[0]: 2.0}), reference)
    assert found.to_dict() == pytest.approx({"pool exponent": 0, "filter spread": 1}, abs=0.1)


@pytest.mark.data("meshes", "backgrounds", "cowley_v4", "kar_it_site")
def test_a_tiny_study_from_meshes_to_tables():
    search = SearchExperiment(study_with(**TINY), Runner(user_store(), 1))
    search.runner.ensure(stages(search))

    assert [title.split()[0] for title in search.reported] == ["V4", "IT"]
    assert search.candidates["Random draws"]["performance"].between(0.45, 0.8).all()
    assert search.named["performance"].iloc[0] == 1
    assert search.met["screening"].between(0, 1).all()
    accuracy = search.decoding["accuracy"].mean("split")
    assert (accuracy.sel(level="low") > accuracy.sel(level="high") + 0.1).all()
    assert search.mixtures.shape == (4, 2, 2)

    assert list(search.probes["kind"]) == KINDS
    assert search.probes["change"].sel(kind="filter size") == 0  # the tiny space has only one
    assert search.probes["change"].any()
    images = search.screening["images"].values[:10]
    layers = dict(search.models[-1].grams(images, search.course))
    assert list(layers) == ["layer 1", "layer 2", "layer 3", "top"]
    assert search.hmo_features(images).shape == (10, 40)
    np.testing.assert_allclose(gram_matrix(search.hmo_features(images)), layers["top"])


def test_features_of_the_recorded_images_never_meet_the_rendered_ones(tmp_path):
    np.save(tmp_path / "mine.npy", np.eye(640))
    encoding = study_with().encoding.model_copy(update={"features": [tmp_path / "mine.npy"]})
    search = SearchExperiment(Study(encoding=encoding))
    assert not [stage for stage in stages(search) if "mine" in stage.label]
