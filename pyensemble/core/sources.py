"""Digests of the package's own source files, which key everything that is cached on disk.

A version number cannot serve: an install from git, or an edit, changes the code under it.
"""

import functools
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The package's modules import one another by their full names, as `make lint` demands.
_IMPORT = re.compile(rb"^\s*from pyensemble([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


# Files can be replaced under a running process, as by `%pip install -U` in a notebook.
_AT_START = {path: _digest(path.read_bytes()) for path in sorted(_PACKAGE.rglob("*.py"))}


@functools.cache
def package_digest() -> str:
    """Stands for all of the package's code, as it was when this process began to use it."""
    return _digest(b"".join(_AT_START.values())).hex()


def module_digest(path: Path) -> str:
    """Stands for one file and all of the package that it imports, however indirectly.

    Each file counts as it was at the start and as it is now, so that a process which has loaded
    a mixture of two releases shares nothing with either.
    """
    found: dict[Path, bytes] = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        if file not in found:
            status = file.stat()
            now, imported = _read(file, status.st_mtime_ns, status.st_size)
            found[file] = _AT_START.get(file, now) + now
            waiting += imported
    return _digest(b"".join(found.values())).hex()


@functools.cache
def _read(file: Path, *stamp: int) -> tuple[bytes, list[Path]]:
    source = file.read_bytes()
    return _digest(source), list(_imported_files(source))


def _imported_files(source: bytes) -> Iterator[Path]:
    for module, names in _IMPORT.findall(source):
        place = _PACKAGE.joinpath(*module.decode().split("."))
        # An imported name may itself be a module.
        for stem in (place, *(place / name for name in re.findall(r"\w+", names.decode()))):
            yield from (
                f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f in _AT_START
            )
