"""The processes that compute stages: on this machine, or behind a Dask scheduler."""

import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from joblib.externals.loky import ProcessPoolExecutor

from rsa_utils.errors import InputError, RunError

THREAD_VARIABLES = (
    "RSA_BOOK_JOBS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)
ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")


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
    except ModuleNotFoundError:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except KilledWorker as error:
            raise RunError("A stage killed several workers. Do they have the memory?") from error
