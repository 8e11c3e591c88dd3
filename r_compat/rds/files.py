"""A file's compression and header, and what is said when it cannot be read."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from pyensemble.core.arguments import whole_number
from pyensemble.core.errors import ArgumentError, PyensembleError, StorageError
from r_compat.rds.formats import BinaryStream, TextStream
from r_compat.rds.parsing import LimitError, Parser
from r_compat.rds.values import RValue

MAX_BYTES = 2**31
DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError)
"""What follows from taking an object for something that it is not."""

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_OTHER_FILES = {
    b"\x28\xb5\x2f\xfd": 'is compressed by zstd. In R, save it again with compress = "xz"',
    b"version https://git-lfs": "is only a pointer to a file in Git LFS. Run `git lfs pull`",
}


class Contents(NamedTuple):
    """A file's one object. That of a workspace, which `save` wrote, is a list of named ones."""

    value: RValue
    is_workspace: bool


def read_file(
    path: str | os.PathLike[str], max_bytes: int = MAX_BYTES, encoding: str = "utf-8"
) -> Contents:
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"Pass the path of one of R's files, not a {type(path).__name__}.")
    name, located = repr(str(path)), Path(path).expanduser()
    if not located.is_file():
        raise StorageError(f"There is no file {name}.")
    max_bytes = whole_number("max_bytes", max_bytes)
    with located.open("rb") as stored, naming_damage(name):
        file = _decompressed(stored, name)
        line = file.readline(8).rstrip(b"\r\n")
        is_workspace = line[:3] in (b"RDX", b"RDA", b"RDB")
        stream = _stream(file, file.readline(8).rstrip(b"\r\n") if is_workspace else line, name)
        value = Parser(stream, max_bytes, encoding).read()
        # Only at its end does a decompressor compare the checksum.
        if file.read(1):
            raise ValueError("more follows its last object")
        if is_workspace and value.kind not in ("pairlist", "NULL"):
            raise ValueError("its objects have no names")
    return Contents(value, is_workspace)


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except PyensembleError:
        raise
    except LimitError as error:
        raise StorageError(f"Cannot read {name}: {error}.") from None
    except EOFError:
        raise StorageError(f"{name} is cut short. Copy or download it again.") from None
    except (*DAMAGE, OSError, zlib.error, lzma.LZMAError) as error:
        raise StorageError(f"{name} is damaged: {error}. Copy or download it again.") from None


def _decompressed(file: IO[bytes], name: str) -> IO[bytes]:
    start = file.read(32)
    file.seek(0)
    for magic, problem in _OTHER_FILES.items():
        if start.startswith(magic):
            raise StorageError(f"{name} {problem}.")
    for magic, opened in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return io.BufferedReader(opened(file), 2**16)
    return file


def _stream(file: IO[bytes], letter: bytes, name: str) -> BinaryStream | TextStream:
    if letter == b"A":
        return TextStream(file)
    if letter in (b"X", b"B"):
        return BinaryStream(file, ">" if letter == b"X" else "<")
    raise StorageError(f"{name} is not a file that R's saveRDS() or save() wrote.")
