"""The package's only pool: runs tasks, in any order, on any number of workers."""

import itertools
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypeVar

import joblib
from joblib.parallel import MultiprocessingBackend, get_active_backend

from pyensemble.core.arguments import whole_number
from pyensemble.core.compiled import Cancelled, cancelled_by, checkpoint
from pyensemble.core.errors import ArgumentError, collected_warnings, warn
from pyensemble.tuning.workers.worker import current_settings, in_worker, single_threaded

if TYPE_CHECKING:
    from pyensemble.tuning.workers.cluster import Cluster

Output = TypeVar("Output")
Batches: TypeAlias = Sequence[Sequence[Any]]
RunsIn: TypeAlias = Literal[
    "threads", "threads_if_slow", "threads_unless_tiny", "processes", "caller"
]

# Starting processes costs a few seconds, so shorter jobs are quicker without them.
_WORTH_STARTING_SECONDS = 6.0
_WORTH_SENDING_SECONDS = 0.5
# A first fit may spend this long importing its library.
_WARM_UP_SECONDS = 2.0
# A quicker fit spends its time in Python, where threads only queue for the interpreter.
WORTH_A_THREAD_SECONDS = 0.05
# The same holds of a compiled learner's fit that is as quick as this.
_TINY_SECONDS = 0.003
_THREADS_START_SECONDS = 0.02


class _Allowance(threading.Event):
    """A signal to stop that sets itself once the tasks have taken longer than tiny ones would."""

    def __init__(self) -> None:
        super().__init__()
        self.done = 0
        self._began = time.thread_time()  # Unlike the clock, it ignores a busy machine.

    def is_set(self) -> bool:
        allowed = _THREADS_START_SECONDS + _TINY_SECONDS * self.done
        return time.thread_time() - self._began > allowed


class Pool:
    """The workers of one call: threads, processes, or the Dask cluster that joblib is set to.

    Use it in a `with` block, which holds the caller's linear algebra to one thread, as the workers'
    is. A task must draw only from a seed of its own; then the workers cannot change its result.
    """

    def __init__(self, n_jobs: int | None) -> None:
        self._workers = count_workers(n_jobs)
        self._cluster = None if n_jobs == 1 else _configured_cluster()
        self._has_processes = False
        self._held = ExitStack()

    @property
    def local_workers(self) -> int:
        """How many of this machine's cores the call may use."""
        return 1 if self._cluster else self._workers

    def __enter__(self) -> Self:
        self._held.enter_context(single_threaded())
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._held.close()
        if self._cluster:
            self._cluster.release()
        if kind is KeyboardInterrupt and self._has_processes:
            # joblib ends busy processes itself, but would keep an earlier model's idle ones.
            from joblib.externals.loky import get_reusable_executor

            get_reusable_executor(reuse=True).shutdown(kill_workers=True)

    def map(
        self,
        function: Callable[..., Output],
        tasks: Iterable[Any],
        *,
        shared: tuple[Any, ...] = (),
        runs_in: RunsIn = "processes",
    ) -> list[Output]:
        """`[function(*shared, task) for task in tasks]`, with each distinct warning given once.

        Parameters
        ----------
        shared : the large arguments, which a cluster's workers receive only once.
        runs_in : "threads" if the function releases the GIL, "processes" if it holds it, "caller"
            if it must stay in this thread. Under "processes" and "threads_if_slow" the tasks start
            in the caller, and move only if they prove slow enough. So they do under
            "threads_unless_tiny", where a slow task is abandoned and begun again in a thread.
        """
        batches = [[numbered] for numbered in enumerate(tasks)]
        each = partial(_with_warnings, function)
        with closing(self.results(each, batches, shared=shared, runs_in=runs_in)) as finished:
            done = sorted(finished, key=lambda entry: entry[0])
        for message in dict.fromkeys(message for *_, messages in done for message in messages):
            warn(message)
        return [output for _, output, _ in done]

    def results(
        self,
        function: Callable[..., Iterable[Output]],
        batches: Batches,
        *,
        shared: tuple[Any, ...] = (),
        runs_in: RunsIn = "processes",
    ) -> Generator[Output, None, None]:
        """Every task's result, as each is finished. Closing the generator abandons the rest.

        A batch is a list of tasks that are cheaper to run together, and may be split up.
        `function(*shared, batch)` yields a result for each of them, in order.
        """
        if self._cluster and runs_in != "caller":
            work = partial(in_worker, function, current_settings(), None)
            return self._cluster.results(work, shared, balanced(batches, self._workers))
        bound = partial(function, *shared)
        if self._workers == 1 or runs_in == "caller":
            return _in_caller(bound, batches)
        if runs_in == "threads":
            return self._in_joblib(bound, batches, in_threads=True)
        if runs_in == "threads_unless_tiny":
            return self._moving_unless_tiny(bound, batches)
        return self._moving_if_slow(bound, batches, in_threads=runs_in == "threads_if_slow")

    def _moving_unless_tiny(
        self, function: Callable[..., Iterable[Output]], batches: Batches
    ) -> Generator[Output, None, None]:
        total, allowance = sum(map(len, batches)), _Allowance()
        with closing(_in_caller(function, batches)) as outputs, suppress(Cancelled):
            while allowance.done < total and not allowance.is_set():
                with cancelled_by(allowance):
                    output = next(outputs)
                allowance.done += 1
                yield output
        checkpoint()
        if allowance.done < total:
            yield from self._in_joblib(function, _after(batches, allowance.done), in_threads=True)

    def _moving_if_slow(
        self, function: Callable[..., Iterable[Output]], batches: Batches, in_threads: bool
    ) -> Generator[Output, None, None]:
        total, clock = sum(map(len, batches)), [time.perf_counter()]
        for done, output in enumerate(_in_caller(function, batches), 1):
            yield output
            clock.append(time.perf_counter())
            if self._is_worth_moving(clock, total - done, in_threads):
                yield from self._in_joblib(function, _after(batches, done), in_threads)
                return

    def _is_worth_moving(self, clock: Sequence[float], left: int, in_threads: bool) -> bool:
        if in_threads:
            return left > 1 and clock[-1] - clock[-2] > WORTH_A_THREAD_SECONDS
        worth = _WORTH_SENDING_SECONDS if self._has_processes else _WORTH_STARTING_SECONDS
        return left > 1 and _seconds_per_fit(clock) * (left - 1) > worth

    def _in_joblib(
        self, function: Callable[..., Iterable[Output]], batches: Batches, in_threads: bool
    ) -> Generator[Output, None, None]:
        # Processes are joblib's default. Asking for them would clash with require="sharedmem".
        prefer = "threads" if in_threads else None
        backend = get_active_backend(prefer=prefer)[0]
        stop = threading.Event() if getattr(backend, "uses_threads", False) else None
        self._has_processes |= stop is None
        work = joblib.delayed(partial(in_worker, function, current_settings(), stop))
        parallel = joblib.Parallel(self._workers, prefer=prefer, **_delivery(backend))
        finished = parallel(work(batch) for batch in balanced(batches, self._workers))
        try:
            yield from itertools.chain.from_iterable(finished)
        finally:
            if stop:
                stop.set()
            if isinstance(finished, Generator):
                with warnings.catch_warnings(action="ignore"):  # joblib remarks on abandoned tasks.
                    finished.close()


def count_workers(n_jobs: int | None) -> int:
    """None means joblib's configured number, else all cores, or one inside another pool's worker.

    -1 means all cores, and -2 all but one.
    """
    if n_jobs is None:
        backend, configured = get_active_backend()
        n_jobs = configured or (1 if backend.nesting_level else -1)
    elif whole_number("n_jobs", n_jobs, -10_000) == 0:
        raise ArgumentError("n_jobs cannot be 0. Use 1 for no parallelism, or None for all cores.")
    return max(int(joblib.effective_n_jobs(int(n_jobs))), 1)


def _configured_cluster() -> "Cluster | None":
    backend = get_active_backend()[0]
    if type(backend).__name__ != "DaskDistributedBackend":
        return None
    from pyensemble.tuning.workers.cluster import Cluster

    return Cluster(backend.client)


def _delivery(backend: Any) -> dict[str, str]:
    """The arguments that have joblib hand over each result when it is finished, if it can."""
    if type(backend) is MultiprocessingBackend:
        # It cannot, nor can it send a function that was defined in a notebook. loky does both.
        return {"backend": "loky", "return_as": "generator_unordered"}
    return {"return_as": "generator_unordered" if backend.supports_return_generator else "list"}


def _in_caller(
    function: Callable[..., Iterable[Output]], batches: Batches
) -> Generator[Output, None, None]:
    for batch in batches:
        yield from function(batch)


def _with_warnings(
    function: Callable[..., Output], *arguments: Any
) -> Iterator[tuple[int, Output, list[str]]]:
    *shared, batch = arguments
    for number, task in batch:
        checkpoint()
        with collected_warnings() as messages:
            output = function(*shared, task)
        yield number, output, messages


def _seconds_per_fit(clock: Sequence[float]) -> float:
    if len(clock) == 2:
        return clock[1] - clock[0] - _WARM_UP_SECONDS
    return (clock[-1] - clock[1]) / (len(clock) - 2)


def _after(batches: Batches, done: int) -> Batches:
    """The batches without their first `done` tasks."""
    starts = itertools.accumulate(map(len, batches), initial=0)
    rest = (batch[max(done - start, 0) :] for batch, start in zip(batches, starts, strict=False))
    return [batch for batch in rest if batch]


def balanced(batches: Batches, workers: int) -> Batches:
    """Whole batches while every worker has one, then single tasks so that none stands idle.

    Grids end with their costliest candidates, so those come first.
    """
    whole = max(len(batches) // workers - 1, 0) * workers
    return [*batches[:whole], *([task] for batch in batches[whole:] for task in reversed(batch))]
