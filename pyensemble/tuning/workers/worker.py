"""What a worker sets up so that a task gives the same result there as in the caller."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from pyensemble.core.compiled import cancelled_by

Output = TypeVar("Output")


def in_worker(
    function: Callable[..., Iterable[Output]],
    config: Mapping[str, Any] | None,
    stop: threading.Event | None,
    *arguments: Any,
) -> list[Output]:
    """All that `function(*arguments)` yields, under the caller's scikit-learn `config`."""
    with cancelled_by(stop), single_threaded(), _configured(config):
        return list(function(*arguments))


def sklearn_config() -> dict[str, Any] | None:
    """This thread's settings. scikit-learn is slow to import, and has none until it has been."""
    if "sklearn" not in sys.modules:
        return None
    from sklearn import get_config

    return dict(get_config())


def _configured(config: Mapping[str, Any] | None) -> AbstractContextManager[object]:
    if config is None:
        return nullcontext()
    from sklearn import config_context

    context: AbstractContextManager[object] = config_context(**config)
    return context


class _ProcessLimit:
    """The limit on the whole process, which lasts until its last user leaves."""

    lock = threading.Lock()
    users = 0
    libraries: Any = None
    limits: Any = None


@contextmanager
def single_threaded() -> Iterator[None]:
    """Hold linear algebra to one thread, since it rounds differently for each number of them.

    OpenBLAS has one limit for the process. MKL and OpenMP have one for each thread, so every
    thread that enters sets its own as well.
    """
    with _ProcessLimit.lock:
        if not _ProcessLimit.users:
            _ProcessLimit.libraries = ThreadpoolController()
            _ProcessLimit.limits = _ProcessLimit.libraries.limit(limits=1)
        _ProcessLimit.users += 1
    try:
        with _ProcessLimit.libraries.limit(limits=1):
            yield
    finally:
        with _ProcessLimit.lock:
            _ProcessLimit.users -= 1
            if not _ProcessLimit.users:
                _ProcessLimit.limits.restore_original_limits()
