import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from rsa_utils.cli.encode import encode as encode_command
from rsa_utils.cli.fit import fit as fit_command


class Simulated:
    """Six subjects whose RDMs follow five features of twelve stimuli."""

    def __init__(self, seed=0, stimuli=12):
        rng = np.random.default_rng(seed)
        self.labels = [f"s{number + 1}" for number in range(stimuli)]
        self.features = rng.normal(size=(stimuli, 5))
        self.rdm = squareform(pdist(self.features))
        noisy = self.features + 0.3 * rng.normal(size=(6, stimuli, 5))
        self.brain = np.array([squareform(pdist(subject)) for subject in noisy])

    def square(self, matrix):
        return pd.DataFrame(matrix, self.labels, self.labels)

    def long(self):
        a, b = np.triu_indices(len(self.labels), 1)
        pairs = {"first": np.take(self.labels, a), "second": np.take(self.labels, b)}
        tables = [
            pd.DataFrame({"subject": f"p{number}", **pairs, "distance": rdm[a, b]})
            for number, rdm in enumerate(self.brain)
        ]
        return pd.concat(tables, ignore_index=True)


@pytest.fixture
def simulate():
    return Simulated


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A simulated study in the working folder, as `brain.npz` and `model.csv`."""
    monkeypatch.chdir(tmp_path)
    study = Simulated()
    np.savez("brain.npz", rdms=study.brain, stimuli=study.labels)
    study.square(study.rdm).to_csv("model.csv")
    return study


@pytest.fixture
def fit(tmp_path):
    """Run `fit` on files in the working folder, and return the whole model's raw scores."""

    def fit(brain="brain.npz", model="model.csv", out="out", **options):
        files = [tmp_path / brain], tmp_path / out, [tmp_path / model]
        fit_command(*files, bootstraps=4, folds=3, jobs=1, **options)
        scores = pd.read_csv(tmp_path / out / "scores.csv")
        return scores.query("layer == 'all' and variant == 'raw'").score.to_numpy()

    return fit


@pytest.fixture
def encode(tmp_path, monkeypatch):
    """Run `encode` on files in the working folder, and return each site's r."""
    monkeypatch.chdir(tmp_path)

    def encode(features, responses, out="out", **options):
        encode_command([features], responses, tmp_path / out, repeats=3, jobs=1, **options)
        return pd.read_csv(tmp_path / out / "sites.csv").r.to_numpy()

    return encode
