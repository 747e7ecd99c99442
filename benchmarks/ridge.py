"""Ridge with a penalty for each site, against scikit-learn and himalaya, on one core.

All get the same float32 features and 15 penalties. The peers are timed on one split, and scaled.
`--large` times 5,760 images x 50,000 units. himalaya is in the `benchmark` extra.
"""

import sys
import warnings

import numpy as np
from himalaya.kernel_ridge import KernelRidgeCV
from sklearn.linear_model import RidgeCV

from benchmarks.encoding import simulate
from benchmarks.timing import best_seconds, report
from rsa_utils import gram_matrix, held_out_splits, neural_predictivity
from rsa_utils.encoding.reliability import pearson_rows
from rsa_utils.encoding.ridge import PENALTIES
from rsa_utils.threads import limit_threads

SITES, SPLITS = 168, 10


def compare(images, units, repeats):
    features, responses = simulate(images, units, SITES)
    means, splits = responses.mean(axis=2).astype(np.float32), held_out_splits(images, SPLITS)
    test, penalties = splits[0], PENALTIES * features.var(axis=0).sum()

    def ours():
        return neural_predictivity(gram_matrix(features), means, splits).r.values[0]

    def theirs(model):
        predicted = model.fit(features[~test], means.T[~test]).predict(features[test])
        return pearson_rows(predicted.T, means[:, test])

    runs = {
        "rsa_utils": (ours, 1),
        "RidgeCV": (lambda: theirs(RidgeCV(penalties, alpha_per_target=True)), SPLITS),
        "himalaya": (lambda: theirs(KernelRidgeCV(penalties, fit_intercept=True)), SPLITS),
    }
    rows = []
    for name, (run, scale) in runs.items():
        found = []
        seconds = scale * best_seconds(lambda run=run, found=found: found.append(run()), repeats)
        rows.append({"method": name, "seconds": seconds, "median r": np.median(found[0])})
        rows[-1]["times ours"] = seconds / rows[0]["seconds"]
        report(f"{images:,} images x {units:,} units x {SITES} sites x {SPLITS} splits", rows[-1:])


if __name__ == "__main__":
    with limit_threads(1), warnings.catch_warnings(action="ignore"):
        compare(5_760, 50_000, 1) if "--large" in sys.argv else compare(640, 12_544, 3)
