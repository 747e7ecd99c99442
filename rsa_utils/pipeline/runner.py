"""Compute the stages that a store lacks, in dependency order, here or on a cluster."""

import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

import xarray as xr

from rsa_utils.data.cache import check_writable
from rsa_utils.errors import RunError
from rsa_utils.pipeline.progress import Progress
from rsa_utils.pipeline.provenance import provenance
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.store import Store
from rsa_utils.pipeline.watch import Watch
from rsa_utils.pipeline.workers import cluster_workers, first_finished, local_workers
from rsa_utils.threads import limit_threads, thread_count


@dataclass(frozen=True)
class Runner:
    """Turns stages into results.

    Attributes
    ----------
    jobs : cores to use on this machine; None means all.
    scheduler : the address of a Dask scheduler, whose workers must reach the store's folder.
    recompute : whether to replace stored results.
    progress : whether to show a progress bar.
    inputs : users' files, which must not change before a result is stored.
    """

    store: Store
    jobs: int | None = None
    scheduler: str | None = None
    recompute: bool = False
    progress: bool = False
    inputs: Watch = field(default_factory=Watch)

    def results(self, stages: Sequence[Stage]) -> list[xr.Dataset]:
        """The result of each stage, computed only if it is not stored."""
        self.ensure(stages)
        return [self.store.load(stage.key) for stage in stages]

    def ensure(self, stages: Iterable[Stage]) -> None:
        """Check the input of all that are missing, and then compute them."""
        self.compute(checked(self.plan(stages)))

    def plan(self, targets: Iterable[Stage]) -> list[Stage]:
        """The stages that must run to give `targets`. Inputs of stored results are not needed."""
        missing, seen, queue = [], set(), list(targets)
        for stage in queue:
            if stage.key not in seen:
                seen.add(stage.key)
                if self.recompute or self.store.find(stage.key) is None:
                    missing.append(stage)
                    queue.extend(stage.needs)
        return missing

    def compute(self, plan: Sequence[Stage]) -> None:
        """Run the stages of a plan, storing each as it ends."""
        if not plan:
            return
        for kind in {"locks", *(stage.kind for stage in plan)}:
            check_writable(self.store.folder / kind)
        jobs = self.jobs or thread_count()
        workers = cluster_workers(self.scheduler) if self.scheduler else local_workers(jobs)
        try:
            with workers as pool, closing(Progress(plan, self.progress)) as progress:
                for stage in self._run(plan, pool, jobs):
                    progress.finished(stage)
        except BrokenExecutor as error:
            raise RunError("A worker process died, perhaps for lack of memory.") from error
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise RunError(
                f"There is no room for more results in {self.store.folder}. "
                "Free some space, or point RSA_UTILS_CACHE at another disk."
            ) from error

    def _run(self, plan: Sequence[Stage], pool: Executor, jobs: int) -> Iterator[Stage]:
        stages = {stage.key: stage for stage in plan}
        order = TopologicalSorter(
            {key: [n.key for n in stage.needs if n.key in stages] for key, stage in stages.items()}
        )
        order.prepare()
        here: list[Stage] = []
        away: dict[Future[None], Stage] = {}
        while order.is_active():
            ready = [stages[key] for key in order.get_ready()]
            side_by_side = jobs > 1 and len(away) + sum(stage.serial for stage in ready) > 1
            for stage in ready:
                if self.scheduler or (stage.serial and side_by_side):
                    away[pool.submit(self._task(stage, 1 if stage.serial else None))] = stage
                else:
                    here.append(stage)
            if away:
                for future in first_finished(away, pool):
                    future.result()
                    order.done(away[future].key)
                    yield away.pop(future)
            else:
                stage = here.pop()  # depth first, so that one network is finished before the next
                self._task(stage, 1 if stage.serial else jobs)()
                order.done(stage.key)
                yield stage

    def _task(self, stage: Stage, threads: int | None) -> Callable[[], None]:
        """What a worker needs for one stage, without the graph of stages behind it."""
        return partial(self._compute, stage.key, stage.compute, provenance(stage), threads)

    def _compute(
        self,
        key: str,
        compute: Callable[..., xr.Dataset],
        record: dict[str, Any],
        threads: int | None,
    ) -> None:
        with self.store.lock(key):
            if self.recompute or self.store.find(key) is None:  # another run may have been first
                with limit_threads(threads or thread_count()):
                    result = compute(*map(self.store.load, record["needs"]))
                self.inputs.check()
                self.store.save(key, result, record)


def checked(plan: list[Stage]) -> list[Stage]:
    """The plan, once the input of all its stages has passed their checks."""
    for check in dict.fromkeys(stage.check for stage in plan if stage.check):
        check()
    return plan
