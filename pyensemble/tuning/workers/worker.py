"""What a worker sets up so that a task gives the same result there as in the caller."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple, TypeVar

from threadpoolctl import ThreadpoolController

from pyensemble.core.compiled import cancelled_by
from pyensemble.core.config import Config, config_context, get_config

Output = TypeVar("Output")


class Settings(NamedTuple):
    """The caller's settings. A task needs ours if it calls `train` itself, as nested CV's do."""

    ours: Config
    sklearn: Mapping[str, Any] | None


def in_worker(
    function: Callable[..., Iterable[Output]],
    settings: Settings,
    stop: threading.Event | None,
    *arguments: Any,
) -> list[Output]:
    """All that `function(*arguments)` yields, under the caller's settings."""
    with as_worker(settings, stop):
        return list(function(*arguments))


@contextmanager
def as_worker(settings: Settings, stop: threading.Event | None) -> Iterator[None]:
    """Take on the caller's settings, and give up at a checkpoint once `stop` is set."""
    with (
        cancelled_by(stop),
        single_threaded(),
        config_context(**settings.ours),
        _configured(settings.sklearn),
    ):
        yield


def current_settings() -> Settings:
    return Settings(get_config(), _sklearn_config())


def _sklearn_config() -> dict[str, Any] | None:
    """This thread's settings. scikit-learn is slow to import, and has none until it has been."""
    if "sklearn" not in sys.modules:
        return None
    import sklearn

    return dict(sklearn.get_config())


def _configured(config: Mapping[str, Any] | None) -> AbstractContextManager[object]:
    if config is None:
        return nullcontext()
    import sklearn

    context: AbstractContextManager[object] = sklearn.config_context(**config)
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
