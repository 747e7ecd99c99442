"""Each statistic and figure of the Storrs chapters, on simulated scores of the paper's size."""

import io

import numpy as np
import xarray as xr
from rsa_utils.book.verdicts import correlations, layers, whole_networks

from benchmarks.timing import best_seconds, report
from rsa_utils.plots import layer_scores, model_scores
from rsa_utils.plots.style import save_figure
from rsa_utils.rsa.scores import ModelScores, ScoreSet

LAYERS = (8, 16, 13, 10, 20, 11, 103, 50, 20)  # 502 with their untrained twins


def simulated_scores():
    rng = np.random.default_rng(0)
    ceiling = (("bootstrap", "bound"), rng.normal([0.4, 0.5], 0.03, (1000, 2)))
    labels = {"bootstrap": range(1000), "bound": ["lower", "upper"]}
    labels["variant"] = ["mean", "raw", "pca", "fitted"]

    def result(count):
        score = rng.normal(rng.uniform(0.1, 0.3, (count + 1, 4)), 0.05, (1000, count + 1, 4))
        variables = {"score": (("bootstrap", "layer", "variant"), score), "ceiling": ceiling}
        return xr.Dataset(variables, labels | {"layer": [*map(str, range(count)), "all"]})

    models = {}
    for name, count in zip(correlations.published_metrics().index, LAYERS, strict=True):
        anatomy = xr.Dataset({"depth": ("layer", np.arange(1, count + 1)), "steps": count})
        models[name] = ModelScores(result(count), result(count), anatomy)
    return ScoreSet(models, "adapted", "simulated")


def main():
    scores = simulated_scores()

    def drawn(plot, *arguments):
        return lambda _: save_figure(plot(*arguments), io.BytesIO())

    work = {
        "tests of Figure 3": layers.training_claims,
        "tests of Figure 4": layers.reweighting_claims,
        "tests of Figure 5": correlations.depth_claims,
        "tests of Figure 6": whole_networks.fitting_claims,
        "tests of Figure 7a": whole_networks.reduction_claims,
        "tests of Figure 7b": correlations.twin_claims,
        "tests of Figure 8": correlations.metric_claims,
        "Figure 3": drawn(layer_scores.plot_layer_scores, scores.models, "training"),
        "Figure 5": drawn(layer_scores.plot_scores_by_depth, scores.models),
        "Figure 6": drawn(model_scores.plot_whole_networks, scores),
        "Figure 7a": drawn(model_scores.plot_reduction, {"": scores}),
    }
    rows = [
        {"work": name, "seconds": best_seconds(lambda call=call: call(scores), 1)}
        for name, call in work.items()
    ]
    report("1,000 resamples x 502 layers", rows)


if __name__ == "__main__":
    main()
