"""Helper processes that compile the later models' kernels while the caller compiles the first's.

numba compiles one function at a time in a process, but processes share the cache on disk. The
caller works through a list from the front and the helpers from the back, until they meet. Helpers
only fill the cache: if one fails, the caller compiles for itself, as it would have anyway.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import joblib
import numba
from numba.core import event

from pyensemble.data.design import Task
from pyensemble.methods.registry import BUILT_IN

# The modules of methods/ whose learners have kernels. The methods of one share most of them.
_FAMILIES = frozenset(
    {"forests", "boosted", "trees", "penalised", "neighbours", "bayes", "kernels", "networks"}
    | {"splines", "c50"}
)
# Each takes a few hundred MiB.
_MOST_HELPERS = 3
_LONGEST_WAIT_SECONDS = 60.0


def kernel_family(method: str) -> str | None:
    """A name for the kernels that this method needs; None if it needs none."""
    module = BUILT_IN.get(method)
    return module if module in _FAMILIES else None


class Compilers(event.Listener):
    """The helpers of one call. They start only if a kernel proves to be missing from the cache.

    Use it in a `with` block, whose end is theirs too. `needs` are the call's methods, in order.
    """

    def __init__(self, needs: Iterable[tuple[str, Task]], workers: int) -> None:
        self._workers = workers
        self._waiting: dict[str, str] = {}
        for method, task in needs:
            if family := kernel_family(method):
                self._waiting.setdefault(family, f"{method} {task}\n")
        self._taken: dict[str, threading.Event] = {}
        self._helpers: list[tuple[subprocess.Popen[str], threading.Thread]] = []
        self._lock = threading.Lock()
        self._listens = workers > 1 and len(self._waiting) > 1

    def __enter__(self) -> Self:
        if self._listens:
            event.register("numba:compile", self)
        return self

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._waiting.clear()
        for process, _ in self._helpers:
            process.kill()
        if self._listens:
            event.unregister("numba:compile", self)
        for _, thread in self._helpers:
            thread.join()

    def claim(self, method: str) -> None:
        """Call before fitting a method. A helper that has begun its kernels is left to finish."""
        family = kernel_family(method) or ""
        with self._lock:
            self._waiting.pop(family, None)
            finished = self._taken.pop(family, None)
        if finished:
            finished.wait(_LONGEST_WAIT_SECONDS)

    def on_start(self, event: Any) -> None:
        with self._lock:
            if self._helpers or not self._waiting or not _can_share(event.data["dispatcher"]):
                return
            spare_cores = min(self._workers, joblib.cpu_count()) - 1
            with suppress(OSError):
                for _ in range(min(spare_cores, len(self._waiting), _MOST_HELPERS)):
                    process = _start_helper()
                    thread = threading.Thread(target=self._keep_busy, args=[process], daemon=True)
                    thread.start()
                    self._helpers.append((process, thread))

    def on_end(self, event: Any) -> None:
        """Only the start of a compilation matters."""

    def _keep_busy(self, process: "subprocess.Popen[str]") -> None:
        """Hand a helper one request at a time. Leaving the block closes its input, and reaps it."""
        assert process.stdin and process.stdout
        with suppress(OSError), process:
            is_ready = process.stdout.readline()
            while is_ready:
                with self._lock:
                    if not self._waiting:
                        return
                    family, request = self._waiting.popitem()
                    finished = self._taken[family] = threading.Event()
                try:
                    print(request, end="", file=process.stdin, flush=True)
                    is_ready = process.stdout.readline()
                finally:
                    finished.set()


def _can_share(dispatcher: Any) -> bool:
    """Whether this is a kernel of ours, in a cache that another Python could be started to fill."""
    # In a frozen or embedded program, `sys.executable` would start that program again.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    is_ours = str(dispatcher.py_func.__module__).startswith("pyensemble.")
    if not (is_python and is_ours and dispatcher.stats.cache_path):
        return False
    return os.access(numba.config.CACHE_DIR or dispatcher.stats.cache_path, os.W_OK)


def _start_helper() -> "subprocess.Popen[str]":
    """A new interpreter, which unlike multiprocessing's never runs the user's script."""
    settings = {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "NUMBA_CACHE_DIR": numba.config.CACHE_DIR,
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "pyensemble.tuning.rehearsal"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | settings,
    )
