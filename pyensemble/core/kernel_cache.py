"""Compiled kernels on disk, each under a digest of all the source that went into it.

numba's own index notices changes to a kernel's file only, not to the steps, constants and tuples
that it imports, and it fails for good once it is damaged or names a class that has gone. So numba
still serialises the machine code, but the files are ours.
"""

import functools
import hashlib
import inspect
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba

from pyensemble.core.cache_files import read_entry, write_entry
from pyensemble.core.errors import warn
from pyensemble.core.sources import module_digest


def keep_on_disk(dispatcher: Any) -> None:
    """Have a compiled function load and save its machine code, or say why it cannot."""
    try:
        # Beside the source if that is writable, and otherwise in the user's cache folder.
        dispatcher.enable_caching()
    except RuntimeError:
        _warn_uncached(
            "Neither the installation nor the home folder is writable",
            "Set NUMBA_CACHE_DIR to a writable folder",
        )
        return
    cache = dispatcher._cache
    if hasattr(cache, "_cache_file"):
        # Entries are named by their content, so installations can share a folder.
        shared = numba.config.CACHE_DIR and Path(numba.config.CACHE_DIR, "pyensemble")
        cache._cache_file = _Entries(Path(shared or cache.cache_path), dispatcher.py_func)
    else:
        cache.disable()
        _warn_uncached(f"numba {numba.__version__} caches in a new way", "Upgrade pyensemble")


class _Entries:
    """One kernel's machine code: a file for each of numba's keys (argument types and processor)."""

    def __init__(self, folder: Path, function: Any) -> None:
        self._folder = folder
        self._name = function.__name__
        self._origin = (
            (function.__module__, function.__qualname__),
            module_digest(Path(inspect.getfile(function))),
            (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__),
        )

    def load(self, key: Any) -> Any:
        kept_key, code = read_entry(self._path(key)) or (None, None)
        return code if kept_key == key else None

    def save(self, key: Any, code: Any) -> None:
        from numba.core.serialize import dumps

        with suppress(OSError):  # A full disk costs only the next run's time.
            write_entry(self._path(key), dumps((key, code)))

    def flush(self) -> None:
        """numba's call to forget outdated entries. Ours are never found again."""

    def _path(self, key: Any) -> Path:
        settings = (bool(numba.config.BOUNDSCHECK), int(numba.config.OPT))
        digest = hashlib.sha256(repr((self._origin, settings, key)).encode()).hexdigest()
        return self._folder / f"{self._name}-{digest[:32]}.kernel"


@functools.cache
def _warn_uncached(cause: str, remedy: str) -> None:
    warn(f"{cause}, so every run compiles the kernels anew. {remedy}.")
