"""Neural predictivity and decoding against scikit-learn, and the control models, on one core.

`--large` times the paper's size: 5,760 images x 296 sites, from a layer of 200,000 units.
"""

import resource
import sys
import time
from functools import partial

import numpy as np
import torch  # noqa: F401  Loaded first, so that `limit_threads` holds it to one core too.
from sklearn.cross_decomposition import PLSRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from benchmarks.timing import best_seconds, report
from rsa_utils.data.simulated_neurons import noisy_trials
from rsa_utils.encoding import Regression, decode, gram_matrix, held_out_splits, neural_predictivity
from rsa_utils.models.controls import CONTROLS, control_features
from rsa_utils.threads import limit_threads


def simulate(images, units, sites):
    """Rectified units and sites that share 200 hidden factors of falling strength."""
    rng = np.random.default_rng(0)
    factors = (rng.normal(size=(images, 200)) / np.sqrt(np.arange(1, 201))).astype(np.float32)
    features = factors @ rng.standard_normal((200, units), dtype=np.float32)
    np.maximum(features, 0, out=features)
    return features, noisy_trials(rng.normal(size=(sites, 200)) @ factors.T, ceiling=0.8)


def predictivity():
    features, responses = simulate(640, 12_544, 50)
    splits = held_out_splits(640, 10)
    test, means = splits[0], responses.mean(axis=2)
    train, held_out = features[~test].astype(float), features[test].astype(float)

    def ours():
        return neural_predictivity(gram_matrix(features), responses, splits, Regression("pls"))

    def theirs(targets):
        return PLSRegression(25, scale=False).fit(train, targets[~test]).predict(held_out)

    error = np.abs(ours().predicted.values[0, 0, test] - theirs(means[0])).max()
    seconds = best_seconds(ours)
    per_site = 500 * best_seconds(partial(theirs, means[0]))
    joint = 10 * best_seconds(partial(theirs, means.T), repeats=1)
    timings = {
        "rsa_utils, with Gram matrix and reliability": seconds,
        "scikit-learn per site (1 fit x 500)": per_site,
        "scikit-learn jointly (1 fit x 10)": joint,
    }
    report(
        f"PLS, 640 images x 12,544 units x 50 sites x 10 splits (largest error {error:.0e})",
        [{"method": name, "seconds": s, "times ours": s / seconds} for name, s in timings.items()],
    )
    return features


def decoding(features):
    labels = (features[:, :8] - features[:, :8].mean(axis=0)).argmax(axis=1)
    splits = held_out_splits(640, 10, strata=labels)
    test = splits[0]
    scaled = (features - features[~test].mean(axis=0)) / np.sqrt(features[~test].var(axis=0).sum())
    peer = OneVsRestClassifier(LinearSVC(class_weight="balanced", tol=1e-3))

    def ours():
        return decode(gram_matrix(features), labels, splits).accuracy[0].item()

    def theirs():
        return peer.fit(scaled[~test], labels[~test]).score(scaled[test], labels[test])

    rows = [
        {"method": name, "first split's accuracy": run(), "seconds": scale * best_seconds(run, 1)}
        for name, run, scale in (("rsa_utils", ours, 1), ("LinearSVC (1 split x 10)", theirs, 10))
    ]
    report("Eight-way SVM, 640 images x 12,544 units x 10 splits", rows)


def controls():
    images = np.random.default_rng(0).integers(256, size=(640, 112, 112, 3), dtype=np.uint8)
    rows = [
        {"model": title, "seconds": best_seconds(partial(control_features, name, images), 1)}
        for name, title in CONTROLS.items()
    ]
    report("Control models on 640 images", rows)


def paper_size():
    features, responses = simulate(5_760, 200_000, 296)
    start = time.perf_counter()
    gram = gram_matrix(features)
    middle = time.perf_counter()
    scores = neural_predictivity(gram, responses, held_out_splits(5_760, 10), Regression("pls"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    row = {
        "Gram seconds": middle - start,
        "PLS seconds": time.perf_counter() - middle,
        "peak GB": peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024),
        "of which features": features.nbytes / 1e9,
        "explained variance": scores.explained_variance.median().item(),
    }
    report("5,760 images x 200,000 units x 296 sites x 10 splits", [row])


if __name__ == "__main__":
    with limit_threads(1):
        if "--large" in sys.argv:
            paper_size()
        else:
            decoding(predictivity())
            controls()
