"""However a run is divided, disturbed or resumed, it gives the same bytes or a clear error."""

import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
import xarray as xr

from rsa_utils.errors import RunError
from rsa_utils.pipeline import workers
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.store import Store

BLOCKS = 12


@pytest.fixture
def fit(fit_arguments):
    return [*fit_arguments, "--bootstraps", 50 * BLOCKS, "--folds", 60]


@pytest.fixture
def undisturbed(rsa_book, fit, tmp_path):
    """A function that checks a folder against a run with one job and a store of its own."""
    rsa_book(*fit, "--jobs", 1, "--out", "undisturbed", store="clean")

    def check(folder="out"):
        for name in ("scores.csv", "weights.csv"):
            expected = (tmp_path / "undisturbed" / name).read_bytes()
            assert (tmp_path / folder / name).read_bytes() == expected

    return check


def blocks(tmp_path):
    return {path: path.stat().st_mtime_ns for path in tmp_path.glob("store/*/reweighting/*.npz")}


def wait_for_blocks(tmp_path, count, process):
    while len(blocks(tmp_path)) < count:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.005)


def test_killed_runs_resume_and_lose_nothing(rsa_book, start, fit, undisturbed, tmp_path):
    rng, finished = random.Random(0), {}
    for _ in range(3):
        process = start(*fit, "--jobs", 2, "--out", "out")
        wait_for_blocks(tmp_path, min(len(finished) + 1, BLOCKS), process)
        time.sleep(rng.uniform(0, 0.1))
        process.kill()
        process.wait()
        assert blocks(tmp_path).items() >= finished.items()
        finished = blocks(tmp_path)
    rsa_book(*fit, "--jobs", 2, "--out", "out")
    assert blocks(tmp_path).items() >= finished.items()
    undisturbed()


def test_ctrl_c_says_how_to_resume(start, fit, tmp_path):
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = start(*fit, "--bootstraps", 50_000, "--out", "out", preexec_fn=interruptible)
    wait_for_blocks(tmp_path, 1, process)
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate(timeout=30)
    assert (process.returncode, "Traceback" in output) == (130, False)
    assert "run the same command again" in output


INTERRUPTED_FINALISER = """
import signal, time
from rsa_utils.cli import main as cli

class Interrupted:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

@cli.app.command()
def work():
    Interrupted()
    for _ in range(300):
        time.sleep(0.1)

signal.signal(signal.SIGINT, signal.default_int_handler)
cli.INSIST_SECONDS = 0.1
cli.main()
"""


def test_ctrl_c_is_heard_even_if_it_lands_in_a_finaliser():
    command = [sys.executable, "-c", INTERRUPTED_FINALISER, "work"]
    assert subprocess.run(command, capture_output=True).returncode == 130


def test_more_resamples_reuse_the_finished_and_replace_the_damaged(
    rsa_book, fit, undisturbed, tmp_path
):
    rsa_book(*fit, "--bootstraps", 250, "--out", "out")
    cut, flipped, *_ = blocks(tmp_path)
    cut.write_bytes(cut.read_bytes()[:-30])
    content = bytearray(flipped.read_bytes())
    content[len(content) // 2] ^= 1
    flipped.write_bytes(content)
    assert f"{BLOCKS - 3} x reweighting" in rsa_book(*fit, "--out", "out")
    undisturbed()


def test_two_runs_share_a_store(start, fit, undisturbed):
    runs = {out: start(*fit, "--out", out) for out in ("first", "second")}
    for out, process in runs.items():
        output, _ = process.communicate(timeout=300)
        assert process.returncode == 0, output
        undisturbed(out)


def test_a_full_disk_is_named_and_finished_work_is_kept(rsa_book, fit, undisturbed, tmp_path):
    rsa_book(*fit, "--bootstraps", 100, "--out", "out")
    finished, earlier = blocks(tmp_path), (tmp_path / "out/scores.csv").read_bytes()
    # The system then refuses every write past 4 kB, partway through a file, as a full disk does.
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4096, 4096))
    assert "no room" in rsa_book(*fit, "--out", "out", status=1, preexec_fn=no_room)
    assert (blocks(tmp_path), (tmp_path / "out/scores.csv").read_bytes()) == (finished, earlier)
    assert not list(tmp_path.rglob("*.partial"))
    rsa_book(*fit, "--out", "out")
    undisturbed()


def test_a_cluster_that_loses_a_worker_gives_the_same(cluster, start, fit, undisturbed, tmp_path):
    process = start(*fit, "--scheduler", cluster.scheduler_address, "--out", "out")
    wait_for_blocks(tmp_path, 2, process)
    os.kill(cluster.workers[0].pid, signal.SIGKILL)
    output, _ = process.communicate(timeout=300)
    assert process.returncode == 0, output
    assert cluster.scheduler.n_tasks >= BLOCKS
    undisturbed()


def test_a_killed_local_worker_is_a_clear_error(tmp_path):
    def work(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return xr.Dataset({"number": number})

    stages = [Stage("toy", "toy", partial(work, n), {"n": n}, serial=True) for n in range(4)]
    runner = Runner(Store(tmp_path / "store"), jobs=2)
    with pytest.raises(RunError, match="worker process died"):
        runner.results(stages)
    assert 1 <= len(runner.plan(stages)) < 4
    assert [int(result.number) for result in runner.results(stages)] == [0, 1, 2, 3]


def test_a_cluster_that_loses_every_worker_ends_the_run(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "WORKERS_GONE_SECONDS", 0.5)
    monkeypatch.setattr(workers, "POLL_SECONDS", 0.2)
    threading.Timer(1, cluster.scale, [0]).start()
    stage = Stage("toy", "toy", partial(time.sleep, 120), {})
    with pytest.raises(RunError, match="Every Dask worker has gone"):
        Runner(Store(tmp_path / "store"), scheduler=cluster.scheduler_address).results([stage])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_work_that_cannot_fit_in_memory_says_what_it_needs(rsa_book, tmp_path):
    np.save(tmp_path / "x.npy", features := np.random.default_rng(0).normal(size=(20_000, 10)))
    np.save(tmp_path / "y.npy", features.T)
    capped = partial(resource.setrlimit, resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9))
    command = ["encode", "--features", "x.npy", "--responses", "y.npy", "--out", "out"]
    assert "GB more memory" in rsa_book(*command, status=2, preexec_fn=capped)
