"""The processes that compute stages: on this machine, or behind a Dask scheduler."""

import warnings
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import contextmanager
from time import monotonic
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from rsa_utils.errors import InputError, RunError

THREAD_VARIABLES = (
    "RSA_BOOK_JOBS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",  # Apple's BLAS
    "NUMBA_NUM_THREADS",
)
ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")
POLL_SECONDS = 2
WORKERS_GONE_SECONDS = 30  # long enough for Dask to restart one that died


@contextmanager
def local_workers(count: int) -> Iterator[Executor]:
    """Single-threaded processes, started on first use and killed on leaving."""
    # The pool replaces a worker that has idled or grown, which is nothing to warn a user of.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    # The timeout also ends workers whose parent was killed.
    pool = ProcessPoolExecutor(count, timeout=30, env=ONE_THREAD)
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[Executor]:
    """The workers of a running Dask scheduler."""
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ModuleNotFoundError:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield _ClusterPool(client)
        except KilledWorker as error:
            raise RunError("A stage killed several workers. Do they have the memory?") from error
        except (CancelledError, CommClosedError) as error:
            raise RunError(f"The Dask scheduler at {address} has gone.") from error


class _ClusterPool(Executor):
    """Dask's executor. Dask itself would wait for ever for workers that have gone."""

    def __init__(self, client: Any) -> None:
        self._client, self._pool = client, client.get_executor(pure=False)
        self._empty_since: float | None = None
        if not client.nthreads():
            print("The Dask scheduler has no workers yet. Waiting for one.", flush=True)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        return self._pool.submit(fn, *args, **kwargs)

    def check(self) -> None:
        try:
            present = self._client.nthreads()
            events = () if present else self._client.get_events("all")
        except (OSError, RuntimeError) as error:
            raise CancelledError from error
        # A cluster that has never had a worker is still in its scheduler's queue.
        if not any(event["action"] == "remove-worker" for _, event in events):
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = monotonic()
        elif monotonic() - self._empty_since > WORKERS_GONE_SECONDS:
            raise RunError(
                f"Every Dask worker has gone, and none has joined in {WORKERS_GONE_SECONDS} s. "
                "Did they reach a time limit? Start new ones."
            )


def first_finished(futures: Collection[Future[None]], pool: Executor) -> set[Future[None]]:
    """Wait until some of a pool's work is done, as long as there is a worker to do it."""
    while not (done := wait(futures, POLL_SECONDS, FIRST_COMPLETED).done):
        if isinstance(pool, _ClusterPool):
            pool.check()
    return done
