"""The reweighting analysis against the plain SciPy loop and rsatoolbox, per core.

Needs the `reference` folder beside the RSA_UTILS_DATA mirror. The peers are timed on a few folds
of each of many resamples, since their cost per fold does not depend on the number of folds.
"""

import os
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import rsatoolbox
from scipy.spatial.distance import pdist, squareform

from benchmarks.timing import best_seconds, process, report
from rsa_utils.data.download import fetch
from rsa_utils.data.rdm_sets import load_rdm_set
from rsa_utils.data.readers import read_model
from rsa_utils.rdms import LayeredModel, RDMs
from rsa_utils.rsa.resampling import Resampling
from rsa_utils.rsa.reweighting import reweight
from rsa_utils.threads import limit_threads
from tests.oracle import largest_difference, plain_loop

REFERENCE = Path(os.environ["RSA_UTILS_DATA"]).absolute().parent / "reference"


def simulated(stimuli, subjects, layers, components):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(layers, stimuli, components)) / np.sqrt(np.arange(components) + 1)
    truth = pdist(points[-1, :, ::3]) + rng.normal(size=(subjects, stimuli * (stimuli - 1) // 2))
    rdms = np.array([squareform(pdist(layer)) for layer in points])
    return RDMs(np.array([squareform(row) for row in truth])), LayeredModel("", (), rdms, points)


def rsatoolbox_seconds(brain, model, resamples=6):
    """Per fold, for one fitted model per layer (or one for the raw layers) and no second level."""
    if model.coordinates is None:
        sets = [model.rdms]
    else:
        sets = [np.abs(layer.T[:, :, None] - layer.T[:, None]) for layer in model.coordinates]
    # Its fit has an absolute tolerance, and may never return unless the RDMs are small.
    models = [
        rsatoolbox.model.ModelWeighted(str(n), rsatoolbox.rdm.RDMs(1e-3 * rdms / rdms.max()))
        for n, rdms in enumerate(sets)
    ]
    data = rsatoolbox.rdm.RDMs(brain.matrices / brain.matrices.max())
    options = {"k_pattern": 5, "k_rdm": 5, "n_cv": 1, "use_correction": False, "method": "corr"}

    def run():
        np.random.seed(0)  # noqa: NPY002  (rsatoolbox draws from the global generator)
        fitter = rsatoolbox.model.fit_regress_nn
        rsatoolbox.inference.bootstrap_crossval(models, data, fitter=fitter, N=resamples, **options)

    return best_seconds(run, 1) / (resamples * 25)


def compare(name, brain, model, offset, folds, resamples, toolbox_resamples=0):
    subjects, stimuli, _ = brain.matrices.shape
    ours, few = (Resampling(stimuli, subjects, count) for count in (folds, 2))
    indices = range(resamples)
    first = reweight(brain, model, few, range(1), offset=offset)
    seconds = best_seconds(lambda: reweight(brain, model, ours, indices, offset=offset))
    seconds /= resamples * folds
    plain = best_seconds(
        lambda: [plain_loop(brain.matrices, model, few[i], offset) for i in indices], 2
    )
    plain /= resamples * 2
    row = {
        "input": name,
        "ours, ms a fold": 1e3 * seconds,
        "SciPy, ms": 1e3 * plain,
        "times SciPy": plain / seconds,
        "largest difference": largest_difference(
            first, plain_loop(brain.matrices, model, few[0], offset)
        ),
    }
    if toolbox_resamples:
        toolbox = rsatoolbox_seconds(brain, model, toolbox_resamples)
        row |= {"rsatoolbox, ms": 1e3 * toolbox, "times rsatoolbox": toolbox / seconds}
    return row


def command(name, *arguments):
    """The whole `rsa-book fit` process, with an empty result store."""
    with tempfile.TemporaryDirectory() as folder:
        seconds, peak = process(Path(folder), "rsa-book", "fit", *arguments, "--out", "out")
    return {"command": name, "seconds": seconds, "peak MB": peak}


def main():
    storrs, cichy = load_rdm_set("storrs62"), load_rdm_set("cichy92_it")
    alexnet, resnet = (read_model(REFERENCE / f"{n}_model.npz") for n in ("alexnet", "resnet18"))
    demo = [
        "--brain",
        fetch("storrs62/hIT_62imgs.mat"),
        "--model",
        fetch("storrs62/alexnetRDMs.mat"),
    ]
    large = [
        "--brain",
        fetch("cichy92/fmri_IT_RDMs.npz"),
        "--model",
        REFERENCE / "resnet18_model.npz",
    ]
    reweight(storrs, alexnet, Resampling(62, 24), range(1))  # compile, if that was never done
    rows = [
        command("authors' demo, 1,000 x 100", *demo, "--no-offset", "--folds", "100"),
        command("ResNet-18, 50 x 200", *large, "--bootstraps", "50"),
    ]
    report("Through the command line, on all cores", rows)

    with limit_threads(1):
        rows = [
            compare(
                "storrs62, 7 RDMs", storrs, replace(alexnet, coordinates=None), False, 100, 200, 20
            ),
            compare("storrs62, 7 x 30", storrs, alexnet, False, 200, 30),
            compare("cichy92 IT, 10 x 100", cichy, resnet, True, 200, 12, 2),
            compare("the same, no offset", cichy, resnet, False, 200, 6),
            compare("cichy92 EVC, 10 x 100", load_rdm_set("cichy92_evc"), resnet, True, 200, 6),
            compare("simulated, 30 stimuli, 4 x 10", *simulated(30, 8, 4, 10), True, 200, 50),
            compare("simulated, 200 stimuli, 3 x 100", *simulated(200, 20, 3, 100), True, 200, 3),
        ]
        report("One core", rows)

        rows = []
        for name, brain, model, count in (
            ("7 RDMs", storrs, replace(alexnet, coordinates=None), 600),
            ("10 x 100", cichy, resnet, 20),
        ):
            rule = Resampling(brain.matrices.shape[1], len(brain.names))
            run = partial(reweight, brain, model, rule, range(count))
            one, two = (best_seconds(partial(run, jobs=jobs), 2) for jobs in (1, 2))
            rows.append({"input": name, "one, s": one, "two, s": two, "speed-up": one / two})
        report("Two workers against one", rows)


if __name__ == "__main__":
    main()
