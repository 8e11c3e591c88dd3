"""Threads for work that may prove unwanted, on cores that the pool's last tasks leave idle."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from pyensemble.tuning.workers.worker import as_worker, current_settings

Output = TypeVar("Output")


class SpareThreads:
    """Runs functions as a worker would. An abandoned one stops at its next `checkpoint`."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(thread_name_prefix="pyensemble")
        self._stops: dict[Future[Any], threading.Event] = {}

    def begin(self, function: Callable[[], Output]) -> Future[Output]:
        stop = threading.Event()
        future = self._executor.submit(as_worker(current_settings(), stop)(function))
        self._stops[future] = stop
        return future

    def abandon(self, future: Future[Any]) -> None:
        self._stops[future].set()

    def close(self) -> None:
        """Abandon whatever still runs, and wait for it to stop."""
        for stop in self._stops.values():
            stop.set()
        self._executor.shutdown()
