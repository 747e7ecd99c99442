import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster
from scipy.spatial.distance import pdist, squareform

from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.store import Store

COMMAND = [str(Path(sys.executable).with_name("rsa-book"))]


@pytest.fixture
def start(tmp_path):
    """Start `rsa-book` in `tmp_path`, with a result store of its own there."""
    processes = []

    def start(*arguments, store="store", **options):
        environment = os.environ | {"RSA_UTILS_CACHE": str(tmp_path / store)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = COMMAND + [str(argument) for argument in arguments]
        processes.append(
            subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes, **options)
        )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def rsa_book(start):
    """Run `rsa-book`, check its exit status, and return what it printed."""

    def run(*arguments, status=0, **options):
        process = start(*arguments, **options)
        output, _ = process.communicate(timeout=600)
        assert process.returncode == status, output
        assert "Traceback" not in output
        return output

    return run


@pytest.fixture
def cluster():
    """A Dask scheduler and two worker processes, on loopback."""
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as running:
        yield running


@pytest.fixture
def on_a_cluster(cluster, tmp_path):
    """A function from stages to their results, which checks that the workers computed them all."""

    def results(stages):
        runner = Runner(Store(tmp_path / "shared"), scheduler=cluster.scheduler_address)
        planned = len(runner.plan(stages))
        found = runner.results(stages)
        assert cluster.scheduler.n_tasks == planned
        return found

    return results


@pytest.fixture
def fit_arguments(tmp_path):
    """Simulated `brain.npy` and `net.npz` in `tmp_path`, and the command that fits them."""
    rng = np.random.default_rng(0)
    coordinates = rng.normal(size=(3, 30, 14))
    subjects = pdist(coordinates[1, :, :3]) + rng.normal(size=(8, 435))
    np.save(tmp_path / "brain.npy", [squareform(row) for row in subjects])
    rdms = [squareform(pdist(layer)) for layer in coordinates]
    np.savez(tmp_path / "net.npz", rdms=rdms, coordinates=coordinates, layers=["a", "=1+1", "c"])
    return ["fit", "--brain", "brain.npy", "--model", "net.npz"]
