"""The package's only pool: runs tasks, in any order, on any number of workers."""

import itertools
import threading
import time
import warnings
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, Any, Self

import joblib
from joblib.parallel import get_active_backend

from pyensemble.core.arguments import whole_number
from pyensemble.core.errors import ArgumentError
from pyensemble.tuning.job import Job
from pyensemble.tuning.workers.worker import Batch, Result, results_of, run_batch

if TYPE_CHECKING:
    from pyensemble.tuning.workers.cluster import Cluster

Results = Generator[Result, None, None]

# Starting processes costs a few seconds, so shorter jobs are quicker without them.
_WORTH_STARTING_SECONDS = 6.0
_WORTH_SENDING_SECONDS = 0.5
# A first fit may spend this long importing its library.
_WARM_UP_SECONDS = 2.0


class Pool:
    """The workers of one call: threads, processes, or the Dask cluster that joblib is set to."""

    def __init__(self, n_jobs: int | None) -> None:
        self._workers = count_workers(n_jobs)
        self._cluster = None if n_jobs == 1 else _configured_cluster()
        self._has_processes = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if self._cluster:
            self._cluster.release()
        if kind is KeyboardInterrupt and self._has_processes:
            # joblib ends busy processes itself, but would keep an earlier model's idle ones.
            from joblib.externals.loky import get_reusable_executor

            get_reusable_executor(reuse=True).shutdown(kill_workers=True)

    def run(self, job: Job, batches: Sequence[Batch]) -> Results:
        """Every task's result, as each is finished. Closing the generator abandons the rest."""
        runs_in = job.procedure.method.runs_in
        if not job.control.allow_parallel or runs_in == "caller":
            return _in_caller(job, batches)
        if self._cluster:
            return self._cluster.run(job, _balanced(batches, self._workers))
        if self._workers == 1:
            return _in_caller(job, batches)
        if runs_in == "threads":
            return self._in_joblib(job, batches, "threads")
        return self._in_processes_if_slow(job, batches)

    def _in_processes_if_slow(self, job: Job, batches: Sequence[Batch]) -> Results:
        worth = _WORTH_SENDING_SECONDS if self._has_processes else _WORTH_STARTING_SECONDS
        total = sum(len(batch.assignments) for batch in batches)
        done, clock = set(), [time.perf_counter()]
        for result in _in_caller(job, batches):
            yield result
            done.add(result.task)
            clock.append(time.perf_counter())
            if _seconds_per_fit(clock) * (total - len(done) - 1) > worth:
                self._has_processes = True
                rest = [batch.without(done) for batch in batches]
                yield from self._in_joblib(job, [b for b in rest if b.assignments], "processes")
                return

    def _in_joblib(self, job: Job, batches: Sequence[Batch], prefer: str) -> Results:
        shares_memory = getattr(get_active_backend(prefer=prefer)[0], "uses_threads", False)
        stop = threading.Event() if shares_memory else None
        pool: Any = joblib.Parallel(self._workers, prefer=prefer, return_as="generator_unordered")
        finished = pool(
            joblib.delayed(run_batch)(job.procedure, job.design, batch, stop)
            for batch in _balanced(batches, self._workers)
        )
        try:
            yield from itertools.chain.from_iterable(finished)
        finally:
            if stop:
                stop.set()
            with warnings.catch_warnings(action="ignore"):  # joblib remarks on abandoned tasks.
                finished.close()


def count_workers(n_jobs: int | None) -> int:
    """None means joblib's configured number or all cores; -1 all cores, -2 all but one."""
    if n_jobs is None:
        n_jobs = get_active_backend()[1] or -1
    elif whole_number("n_jobs", n_jobs, -10_000) == 0:
        raise ArgumentError("n_jobs cannot be 0. Use 1 for no parallelism, or None for all cores.")
    return max(int(joblib.effective_n_jobs(int(n_jobs))), 1)


def _configured_cluster() -> "Cluster | None":
    backend = get_active_backend()[0]
    if type(backend).__name__ != "DaskDistributedBackend":
        return None
    from pyensemble.tuning.workers.cluster import Cluster

    return Cluster(backend.client)


def _in_caller(job: Job, batches: Sequence[Batch]) -> Results:
    for batch in batches:
        yield from results_of(job.procedure, job.design, batch)


def _seconds_per_fit(clock: Sequence[float]) -> float:
    if len(clock) == 2:
        return clock[1] - clock[0] - _WARM_UP_SECONDS
    return (clock[-1] - clock[1]) / (len(clock) - 2)


def _balanced(batches: Sequence[Batch], workers: int) -> list[Batch]:
    """Whole resamples while every worker has one, then single fits so that none stands idle."""
    whole = max(len(batches) // workers - 1, 0) * workers
    return [*batches[:whole], *(single for batch in batches[whole:] for single in batch.singles())]
