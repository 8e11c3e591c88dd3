"""Running the subsets' fits side by side."""

import multiprocessing
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed

from pyensemble.core.arguments import whole_number
from pyensemble.core.errors import ArgumentError, collected_warnings, warn

# A quicker fit spends its time in Python, where threads only queue for the interpreter.
_SECONDS_WORTH_A_THREAD = 0.05


def run_fits(fits: Sequence[Callable[[], Any]], n_jobs: int | None) -> list[Any]:
    """Every fit's result, in order. The first one runs alone, to tell whether a pool would pay."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -1024) == 0:
        raise ArgumentError("n_jobs cannot be 0. Pass a count of workers, or -1 for every core.")
    start = time.thread_time()
    done = [_with_warnings(fit) for fit in fits[:1]]
    if n_jobs is None:
        n_jobs = -1 if time.thread_time() - start > _SECONDS_WORTH_A_THREAD else 1
    if len(fits) < 3 or _inside_a_pool() or effective_n_jobs(int(n_jobs)) == 1:
        done += [_with_warnings(fit) for fit in fits[1:]]
    else:
        done += Parallel(int(n_jobs), prefer="threads")(map(delayed(_with_warnings), fits[1:]))
    for message in dict.fromkeys(message for _, messages in done for message in messages):
        warn(message)
    return [result for result, _ in done]


def _with_warnings(fit: Callable[[], Any]) -> tuple[Any, list[str]]:
    with collected_warnings() as messages:
        return fit(), messages


def _inside_a_pool() -> bool:
    in_main_process = multiprocessing.current_process().name == "MainProcess"
    return not in_main_process or threading.current_thread() is not threading.main_thread()
