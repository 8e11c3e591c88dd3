"""`cache_dir=`: finished fits on disk, each under a key of all that decides it."""

import hashlib
import importlib.metadata
import os
import pickle
import platform
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyensemble
from pyensemble.errors import ArgumentError, warn
from pyensemble.tuning.fingerprint import fingerprint
from pyensemble.tuning.job import Job

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "statsmodels", "xgboost", "xgboost-cpu")
_DIGEST_BYTES = 32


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
        if self._folder is None:
            return None
        with suppress(Exception):
            path = self._folder / fingerprint(key)
            content = memoryview(path.read_bytes())
            if content[:_DIGEST_BYTES] == _checksum(path, content[_DIGEST_BYTES:]):
                return pickle.loads(content[_DIGEST_BYTES:])
        return None

    def write(self, value: Any, *key: Any) -> None:
        """Keep `value`. A full disk must not cost the fit itself, so failure only warns."""
        if self._folder is None:
            return
        draft = self._folder / f"{uuid4().hex}.partial"
        try:
            path, content = self._folder / fingerprint(key), pickle.dumps(value, protocol=5)
            self._folder.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                file.writelines([_checksum(path, content), content])
            draft.replace(path)
        except Exception as error:
            warn(f"A fit could not be kept in cache_dir, and will be redone next time: {error}")
        finally:
            if os.path.lexists(draft):
                draft.unlink()


def _model_folder(folder: Path, job: Job) -> Path | None:
    design = job.design
    rows = (design.x, design.columns, design.y, design.classes, design.weights)
    try:
        return folder / fingerprint((_versions(), job.procedure, rows))[:32]
    except Exception as error:
        warn(f"Its fits are not cached, because its settings cannot be pickled: {error}")
        return None


def _versions() -> list[str]:
    versions = [pyensemble.__version__, platform.machine()]
    for name in _NUMERICAL_LIBRARIES:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions.append(importlib.metadata.version(name))
    return versions


def _checksum(path: Path, content: bytes | memoryview) -> bytes:
    """It covers the entry's name too, so that one entry cannot pass for another."""
    digest = hashlib.sha256(f"{path.parent.name}/{path.name}".encode())
    digest.update(content)
    return digest.digest()
