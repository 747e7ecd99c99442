"""Each default test's false-positive rate and power, and the shift of the ceiling, by simulation.

Every run draws new stimuli, subjects or sites, and noise. `--runs N` replaces the 300 runs, and
`rsa` or `encoding` picks one half.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr
from joblib import Parallel, delayed
from scipy.stats import pearsonr, wilcoxon

import rsa_utils as rsa
from benchmarks.timing import report
from rsa_utils.data.simulated_neurons import noisy_trials
from rsa_utils.stats.bootstrap import has_signal
from rsa_utils.stats.equivalence import equivalence_margin

STIMULI, VOXELS, IMAGES, SITES = 60, 60, 200, 50
SIZES = {"bootstraps": 100, "folds": 20, "jobs": 1}


def subjects(rng, count, *sources, taste=0.25):
    """Correlation RDMs. Each subject has voxels, noise and a taste for each source of their own."""
    rdms = []
    for _ in range(count):
        signal = np.hstack([source * rng.lognormal(0, taste) for source in sources])
        patterns = signal @ rng.normal(size=(signal.shape[1], VOXELS))
        rdms.append(rsa.compute_rdm(patterns + rng.normal(0, 4, patterns.shape), "correlation"))
    return np.array(rdms)


def rsa_run(seed, count):
    """Whether each test is significant, by (test, whether there is an effect)."""
    rng = np.random.default_rng([seed, count])
    a, b, unrelated = rng.normal(size=(3, STIMULI, 4))
    kinds = np.eye(4)[rng.integers(4, size=(2, STIMULI))] * 2
    even, uneven = subjects(rng, count, a, b), subjects(rng, count, 1.5 * a, 0.75 * b)
    first, second, other = (
        rsa.feature_model(name, {"layer": x})
        for name, x in zip("abz", (a, b, unrelated), strict=True)
    )
    plain = [replace(model, coordinates=None) for model in (first, second)]
    # As many other people as train in a fold: their mean is just as good as the lower ceiling.
    peers = subjects(rng, count - max(1, round(count / 5)), a, b).mean(axis=0)
    categories = [rsa.LayeredModel(f"c{i}", (), [1 - k @ k.T / 4]) for i, k in enumerate(kinds)]

    def fit(brain, *models, **options):
        return rsa.reweight_models(brain, models, seed=seed, **SIZES, **options)

    def found(results, test, **where):
        rows = rsa.compare_models(results).query("test == @test")
        return (rows[(rows[[*where]] == [*where.values()]).all(axis=1)].p < 0.05).any()

    flags = {}
    for effect, brain in enumerate((even, uneven)):
        flags["two models, raw and fitted", effect] = found(fit(brain, first, second), "models")
        brain = subjects(rng, count, kinds[0] * (1 + effect / 2), kinds[1] * (1 - effect / 4))
        flags["two models with ties", effect] = found(fit(brain, *categories), "models")
        results = fit(even, (other, second)[effect], control=plain[0])
        flags["adds to a control", effect] = found(results, "control", second="a")
        del results["a"]
        flags["above zero", effect] = found(results, "zero")
        results = fit(even, plain[0] if effect else rsa.LayeredModel("peers", (), [peers]))
        flags["below the ceiling", effect] = found(results, "ceiling")
        (result,) = results.values()
        lower, score = (
            result.ceiling.sel(bound="lower"),
            result.score.sel(layer="all", variant="raw"),
        )
        flags["p_below_ceiling", effect] = float(rsa.p_greater(lower, score)) < 0.05
    # The hard case: many stimuli, and people who disagree, so that few subjects limit everything.
    many = rng.normal(size=(2, 90, 4))
    wide = [
        rsa.LayeredModel(f"m{i}", (), [rsa.compute_rdm(x, "euclidean")]) for i, x in enumerate(many)
    ]
    for effect in (0, 1):
        brain = subjects(
            rng, count, many[0] * (1 + effect / 2), many[1] * (1 - effect / 4), taste=0.5
        )
        results = rsa.reweight_models(brain, wide, seed=seed, **SIZES | {"folds": 10})
        flags["two models, subjects disagree", effect] = found(results, "models")
    flags["ceiling above zero", 1] = has_signal(result.ceiling)
    noise = fit(subjects(rng, count, 0 * a), *plain)
    flags["ceiling above zero", 0] = has_signal(noise["a"].ceiling)
    # Unequal models and pure noise should both escape the verdict.
    for effect, results in enumerate((fit(uneven, *plain), fit(even, *plain), noise)):
        wholes = {name: r.score.sel(layer="all", variant="raw") for name, r in results.items()}
        scores = xr.Dataset(wholes).to_dataarray("model")
        margin = equivalence_margin(results["a"].ceiling.sel(bound="lower"))
        alike = rsa.pairwise_equivalence(scores, margin).equivalent.any()
        flags["equivalent", effect % 2] = flags.get(("equivalent", effect % 2), False) or alike
    return flags


def ceiling_run(seed, count):
    """The ceiling by plain leave-one-out, as the mean over resamples, and as the estimate."""
    rng = np.random.default_rng([seed, count, 1])
    features = rng.normal(size=(STIMULI, 8))
    brain, model = subjects(rng, count, features), rsa.feature_model("a", {"layer": features})
    result = rsa.bootstrap_reweighting(brain, model, seed=seed, **SIZES)
    plain = rsa.noise_ceiling(brain).mean("subject")
    ways = {"leave one out": plain, "bootstrap mean": result.ceiling.mean("bootstrap")}
    ways["estimate"] = result.ceiling_estimate
    return {(way, b): float(x.sel(bound=b)) for b in ("lower", "upper") for way, x in ways.items()}


def encoding_run(seed, regression):
    """Sites share three dimensions of tuning. Each model sees them through noise of its own."""
    rng = np.random.default_rng([seed, 2])
    latent = rng.normal(size=(IMAGES, 3))
    responses = noisy_trials(rng.normal(size=(SITES, 3)) @ latent.T, 0.7, seed=seed)
    splits, labels = rsa.held_out_splits(IMAGES, 10, seed), latent.argmax(axis=1)
    grams = [
        rsa.gram_matrix(
            np.hstack(
                [latent + blur * rng.normal(size=latent.shape), rng.normal(0, 0.3, (IMAGES, 30))]
            )
        )
        for blur in (1, 1, 0.7)
    ]
    scores = [rsa.neural_predictivity(gram, responses, splits, regression) for gram in grams]
    decoded = pd.DataFrame([rsa.decode(gram, labels, splits).accuracy.values for gram in grams]).T
    flags = {}
    for effect in (0, 1):
        pair = {"a": scores[0], "b": scores[1 + effect]}
        flags["two encoding models", effect] = rsa.compare_encoding_models(pair).p[0] < 0.05
        one = {name: each.isel(site=[0]) for name, each in pair.items()}
        flags["the same, on one site", effect] = rsa.compare_encoding_models(one).p[0] < 0.05
        sites = [each.explained_variance for each in pair.values()]
        flags["(Wilcoxon over sites)", effect] = wilcoxon(*sites).pvalue < 0.05
        test = rsa.compare_over_splits(decoded, [(0, 1 + effect)], 0.25)
        flags["two decoders", effect] = test.p[0] < 0.05
    area = rsa.area_predictivity(scores[0].r, scores[0].reliability)
    return flags, [float(area[name]) for name in ("r", "r_low", "r_high")]


def networks_run(seed):
    """Tests across networks, with a true correlation of 0 or 0.8."""
    rng, flags = np.random.default_rng([seed, 3]), {}
    for effect, r in enumerate((0, 0.8)):
        x, y = rng.multivariate_normal([0, 0], [[1, r], [r, 1]], 10).T
        flags["Pearson, 6 points", effect] = pearsonr(x[:6], y[:6]).pvalue < 0.05
        flags["(skipped, 10 points)", effect] = rsa.skipped_correlation(
            x, y, bootstraps=300
        ).significant
    return flags


def repeat(run, runs, *arguments):
    return Parallel(-1)(delayed(run)(seed, *arguments) for seed in range(runs))


def report_rates(title, flags):
    rates = 100 * pd.DataFrame(flags).mean()
    tests = dict.fromkeys(test for test, _ in flags[0])
    rows = [{"test": t, "false positives %": rates[t, 0], "power %": rates[t, 1]} for t in tests]
    report(f"{title}, {len(flags)} runs", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", nargs="?", choices=["rsa", "encoding"])
    parser.add_argument("--runs", type=int, default=300)
    options = parser.parse_args()
    if options.half != "rsa":
        for regression in (rsa.Regression(), rsa.Regression("pls")):
            flags, areas = zip(*repeat(encoding_run, options.runs, regression), strict=True)
            report_rates(f"Encoding by {regression.method}", flags)
            score, low, high = np.transpose(areas)
            missed = (low > score.mean()) | (high < score.mean())
            print(f"The interval of r misses its mean over runs in {missed.mean():.1%} of them.")
        report_rates("Across networks", repeat(networks_run, options.runs))
    if options.half != "encoding":
        ceilings = {
            n: pd.DataFrame(repeat(ceiling_run, options.runs, n)).mean() for n in (3, 4, 6, 15)
        }
        report(
            "The ceiling",
            [
                {"subjects": n, **{f"{b} {w}": x for (w, b), x in row.items()}}
                for n, row in ceilings.items()
            ],
        )
        for count in (3, 6, 15):
            report_rates(f"RSA with {count} subjects", repeat(rsa_run, options.runs, count))
