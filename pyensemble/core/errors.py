"""The errors and warnings that pyensemble raises."""

import difflib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType


class PyensembleError(Exception):
    """Root of every error that pyensemble raises on purpose."""


class DataError(PyensembleError, ValueError):
    """The data cannot be used as it is."""


class ArgumentError(PyensembleError, ValueError):
    """An argument has a value that cannot work."""


class UnknownArgumentError(PyensembleError, TypeError):
    """An argument's name means nothing to the function or method that received it."""


class FitError(PyensembleError, RuntimeError):
    """A model could not be fitted."""


class StorageError(PyensembleError, ValueError):
    """A model cannot be saved, or a file cannot be loaded."""


class MissingDependencyError(PyensembleError, ImportError):
    """An optional package or program is not installed."""


class PyensembleWarning(UserWarning):
    """Root of every warning that pyensemble gives."""


_collected: ContextVar[list[str] | None] = ContextVar("collected_warnings", default=None)


def warn(message: str, category: type[PyensembleWarning] = PyensembleWarning) -> None:
    """Warn at the user's own line, or add to the open `collected_warnings` block."""
    collected = _collected.get()
    if collected is not None:
        collected.append(message)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    # contextlib stands between a context manager of ours and the function that entered it.
    passed = ("pyensemble.", "r_compat.", "contextlib")
    while frame and frame.f_globals.get("__name__", "").startswith(passed):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Gather `warn` messages in a list; unlike `warnings.catch_warnings`, safe in threads."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote values for a message, leaving out all but the first `most`."""
    shown = [repr(str(value)) if isinstance(value, str) else str(value) for value in values]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def bare_name(name: object) -> str:
    """What R's spelling of a name has in common with ours: "ntrees" for n.trees and n_trees."""
    return str(name).lower().replace("_", "").replace(".", "")


def did_you_mean(name: object, known: Iterable[object]) -> str:
    """A sentence (with a leading space) naming the nearest of `known`, or an empty string."""
    spellings = {bare_name(option): option for option in known}
    nearest = difflib.get_close_matches(bare_name(name), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""
