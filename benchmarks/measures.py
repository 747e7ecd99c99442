"""The time of a fold under each measure, on one core."""

from benchmarks.reweighting import REFERENCE
from benchmarks.timing import best_seconds, report
from rsa_utils import bootstrap_reweighting, load_rdm_set, read_model
from rsa_utils.data.download import fetch
from rsa_utils.data.rdm_sets import ALEXNET62
from rsa_utils.rsa.comparison import MEASURES
from rsa_utils.threads import limit_threads

CASES = {
    "storrs62, 7 RDMs": ("storrs62", fetch(ALEXNET62), 200),
    "cichy92, 10 x 100": ("cichy92_it", REFERENCE / "resnet18_model.npz", 20),
}


def milliseconds(data, path, bootstraps, **options):
    brain, model = load_rdm_set(data), read_model(path)
    seconds = best_seconds(
        lambda: bootstrap_reweighting(brain, model, bootstraps=bootstraps, **options)
    )
    return 1000 * seconds / bootstraps / 200


if __name__ == "__main__":
    with limit_threads(1):
        rows = [
            {"input": name} | {each: milliseconds(*case, compare=each) for each in MEASURES}
            for name, case in CASES.items()
        ]
    report("Milliseconds a fold", rows)
