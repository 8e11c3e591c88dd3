"""How kernels are compiled, and how long runs of them stay interruptible."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Never fastmath: reordered or fused arithmetic breaks identity with R.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_SLICE_SECONDS = 0.2


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    numba notices changes to the kernel's own file only, so after editing a `step` in another file
    delete the `__pycache__` folder beside the kernel.
    """
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def step(function: Function) -> Function:
    """Compile a function that only kernels call. Having no Python wrapper, it compiles faster."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


class Cancelled(BaseException):
    """Ends a fit in a worker thread once its run has been abandoned."""


_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def cancelled_by(stop: threading.Event | None) -> Iterator[None]:
    """Within the block, `checkpoint` raises `Cancelled` once `stop` is set."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def checkpoint() -> None:
    """Give up here if the run has been abandoned: Ctrl-C itself reaches only the main thread."""
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Cancelled


def time_slices(total: int) -> Iterator[tuple[int, int]]:
    """Cut `range(total)` into (start, stop) runs that each take the caller a fraction of a second.

    A kernel cannot be interrupted, so long fits call theirs once per slice. The cuts depend on the
    clock, so results must not depend on them.
    """
    start, size = 0, 1
    while start < total:
        checkpoint()
        stop, began = min(start + size, total), time.perf_counter()
        yield start, stop
        elapsed = max(time.perf_counter() - began, 1e-6)
        start, size = stop, max(1, min(32 * size, int(size * _SLICE_SECONDS / elapsed)))
