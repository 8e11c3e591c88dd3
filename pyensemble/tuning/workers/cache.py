"""`cache_dir=`: finished fits on disk, each under a key of all that decides it."""

import importlib.metadata
import pickle
import platform
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyensemble
from pyensemble.core.cache_files import read_entry, write_entry
from pyensemble.core.errors import ArgumentError, warn
from pyensemble.core.sources import package_digest
from pyensemble.tuning.job import Job
from pyensemble.tuning.workers.fingerprint import fingerprint

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "statsmodels", "xgboost", "xgboost-cpu")


def cache_folder(cache_dir: Any) -> Path | None:
    """The folder, created now so that a bad path fails before any fit."""
    if cache_dir is None:
        return None
    try:
        folder = Path(cache_dir).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
    except (TypeError, OSError) as error:
        raise ArgumentError(f"cache_dir must be a folder that can be written to: {error}") from None
    return folder


class Cache:
    """One model's entries. Without a folder it finds nothing and keeps nothing."""

    def __init__(self, folder: Path | None, job: Job) -> None:
        self._folder = None if folder is None else _model_folder(folder, job)

    def __bool__(self) -> bool:
        return self._folder is not None

    def read(self, *key: Any) -> Any:
        """The value kept under `key`; None if there is none or it is damaged."""
        return None if self._folder is None else read_entry(self._folder / fingerprint(key))

    def write(self, value: Any, *key: Any) -> None:
        """Keep `value`. A full disk must not cost the fit itself, so failure only warns."""
        if self._folder is None:
            return
        try:
            write_entry(self._folder / fingerprint(key), pickle.dumps(value, protocol=5))
        except Exception as error:
            warn(f"A fit could not be kept in cache_dir, and will be redone next time: {error}")


def _model_folder(folder: Path, job: Job) -> Path | None:
    design = job.design
    rows = (design.x, design.columns, design.y, design.classes, design.weights)
    try:
        return folder / fingerprint((_versions(), job.procedure, rows))[:32]
    except Exception as error:
        warn(f"Its fits are not cached, because its settings cannot be pickled: {error}")
        return None


def _versions() -> list[str]:
    versions = [pyensemble.__version__, package_digest(), platform.machine()]
    for name in _NUMERICAL_LIBRARIES:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions.append(importlib.metadata.version(name))
    return versions
