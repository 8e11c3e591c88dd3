"""How kernels are compiled, and how runs of native code stay interruptible."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn, TypeVar, cast

import numba

from pyensemble.core.errors import MissingDependencyError
from pyensemble.core.kernel_cache import keep_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])

# Never fastmath: reordered or fused arithmetic breaks identity with R.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_OLDEST_TRIED, _NEWEST_TRIED = (0, 61), (0, 68)
_SLICE_SECONDS = 0.2


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _refuse_to_interpret)
    dispatcher = numba.njit(**_OPTIONS, **options, **_pipeline("KernelCompiler"))(function)
    keep_on_disk(dispatcher)
    return cast(Function, dispatcher)


def step(function: Function, **options: Any) -> Function:
    """Compile a function that only kernels call, which is far quicker than compiling a kernel."""
    options |= {"no_cpython_wrapper": True, **_pipeline("LinkOnlyCompiler")}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def _pipeline(name: str) -> dict[str, Any]:
    """Our quicker pipelines rest on numba's internals, so untried versions take numba's own."""
    if not _OLDEST_TRIED <= numba.version_info.short <= _NEWEST_TRIED:
        return {}
    from pyensemble.core import linking

    return {"pipeline_class": getattr(linking, name)}


def _refuse_to_interpret(*arguments: Any) -> NoReturn:
    raise MissingDependencyError(
        "NUMBA_DISABLE_JIT is set, but pyensemble's kernels rely on machine integers and cannot "
        "run as plain Python. Unset it, or set it to 0."
    )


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
