"""One limit on threads for every numerical library, so that workers do not fight over cores."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from rsa_utils.errors import InputError

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count() -> int:
    """Threads that may be used here: the enclosing limit, else `RSA_BOOK_JOBS`, else all cores."""
    if limit := _limit.get():
        return limit
    jobs = os.environ.get("RSA_BOOK_JOBS") or str(cpu_count())
    if not jobs.isdecimal() or int(jobs) < 1:
        raise InputError(f"RSA_BOOK_JOBS must be a positive whole number, not {jobs!r}.")
    return int(jobs)


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Hold BLAS, OpenMP, torch (if it is loaded) and `thread_count` to `count` threads."""
    token = _limit.set(count)
    torch = sys.modules.get("torch")
    if torch:
        before = torch.get_num_threads()
        torch.set_num_threads(count)
    try:
        with threadpool_limits(count):
            yield
    finally:
        _limit.reset(token)
        if torch:
            torch.set_num_threads(before)


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], count: int
) -> Iterator[Result]:
    """Each item's result, in order, from `count` threads. An error or Ctrl-C drops the rest."""
    if count == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(count, initializer=_limit.set, initargs=(1,))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
