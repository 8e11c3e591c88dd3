"""The file itself: a zip of three entries, whose comment is a checksum of all that precedes it."""

import hashlib
import json
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from numpy.typing import NDArray

import pyensemble
from pyensemble.core.errors import StorageError
from pyensemble.storage import migrations

HEADER, NODES, ARRAYS = "pyensemble.json", "model.json", "arrays.bin"
CHUNK = 2**22

_SEAL = b"pyensemble sha256 "
_DIGEST_SIZE = 64
_FIRST_NAME_AT = 30
_LARGEST_HEADER = 2**16
# A small file must not be able to fill the memory. `write` keeps within the same limit.
_FREE_BYTES = 2**25
_LARGEST_RATIO = 100

_PICKLE = "a pickle or joblib file. If you trust it, open it with joblib.load and pe.save the model"
_RDS = "a file from R. Import an .rds file with r_compat.from_r"
_OTHER_FILES = {
    **dict.fromkeys((b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"), _PICKLE),
    **dict.fromkeys((b"X\n\x00", b"A\n2\n", b"A\n3\n", b"RDX"), _RDS),
    **dict.fromkeys(
        (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"),
        "compressed, as R's .rds files are. Import those with r_compat.from_r; if it is a "
        "compressed copy of a saved model, unpack it",
    ),
    b"PK\x03\x04": "some other zip file. If it holds a saved model, unpack it",
    b"version https://git-lfs": "a Git LFS pointer. Fetch the model with `git lfs pull`",
}


class Contents(NamedTuple):
    """An open file. The arrays' bytes follow each other in the order of their nodes."""

    version: int
    nodes: list[Any]
    arrays: IO[bytes]
    n_bytes: int


def write(path: Path, nodes: list[Any], arrays: Sequence[NDArray[Any]]) -> None:
    """Write beside `path` and then rename, so that `path` never holds half a model."""
    text = json.dumps(nodes, separators=(",", ":"), allow_nan=False).encode()
    unpacked = len(text) + sum(array.nbytes for array in arrays)
    draft = path.with_name(f".pyensemble-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("x+b") as file:
            if path.exists():
                shutil.copymode(path, draft)
            _pack(file, text, arrays, zipfile.ZIP_DEFLATED)
            if unpacked > _allowance(file.tell()) - _LARGEST_HEADER:
                _pack(file, text, arrays, zipfile.ZIP_STORED)
            file.write(_digest(file, file.tell() - _DIGEST_SIZE))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def opened(path: Path) -> Iterator[Contents]:
    """The contents of a file that is ours, whole, of a known format and of a sane size."""
    with path.open("rb") as file:
        _check_start(file.read(64))
        size = file.seek(0, os.SEEK_END)
        _check_seal(file, size)
        with zipfile.ZipFile(file) as archive:
            _check_compression(archive.infolist())
            with archive.open(HEADER) as header:
                version = _version(json.loads(header.read(_LARGEST_HEADER)))
            _check_sizes(archive.infolist(), size)
            with archive.open(NODES) as text:
                # Without a size, `read` would inflate everything before heeding the declared one.
                nodes = json.loads(text.read(archive.getinfo(NODES).file_size))
            with archive.open(ARRAYS) as arrays:
                yield Contents(version, nodes, arrays, archive.getinfo(ARRAYS).file_size)


def _pack(file: IO[bytes], text: bytes, arrays: Sequence[NDArray[Any]], compression: int) -> None:
    file.seek(0)
    file.truncate()
    header = {"format": migrations.FORMAT, "pyensemble": pyensemble.__version__}
    # Higher levels take several times as long on forests, to save a few percent.
    with zipfile.ZipFile(file, "w", compression, compresslevel=1) as archive:
        archive.comment = _SEAL + b"0" * _DIGEST_SIZE
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header))
        archive.writestr(zipfile.ZipInfo(NODES), text, compression, compresslevel=6)
        with archive.open(ARRAYS, "w", force_zip64=True) as entry:
            for array in arrays:
                for start in range(0, len(array), CHUNK):
                    entry.write(array[start : start + CHUNK].data)


def _digest(file: IO[bytes], size: int) -> bytes:
    """The checksum of the first `size` bytes, after which the file is left."""
    file.seek(0)
    digest = hashlib.sha256()
    for start in range(0, size, CHUNK):
        digest.update(file.read(min(CHUNK, size - start)))
    file.seek(size)
    return digest.hexdigest().encode()


def _allowance(size: int) -> int:
    return _FREE_BYTES + _LARGEST_RATIO * size


def _check_start(start: bytes) -> None:
    if start.startswith(b"PK") and HEADER.encode() in start:
        return
    if not start:
        raise StorageError("It is empty. Copy or save the model again.")
    if b"PK".startswith(start[:2]) and len(start) < _FIRST_NAME_AT + len(HEADER):
        raise StorageError("It is cut short. Copy or save the model again.")
    kinds = [kind for magic, kind in _OTHER_FILES.items() if start.startswith(magic)]
    raise StorageError("pe.save did not write it" + "".join(f"; it is {k}" for k in kinds) + ".")


def _check_seal(file: IO[bytes], size: int) -> None:
    file.seek(max(0, size - len(_SEAL) - _DIGEST_SIZE))
    end = file.read()
    if not end.startswith(_SEAL):
        raise StorageError(
            "It is cut short or was altered: its checksum is missing. Copy or save the model again."
        )
    if end.removeprefix(_SEAL) != _digest(file, size - _DIGEST_SIZE):
        raise StorageError(
            "It is damaged or was altered: its checksum is wrong. Copy it again, as a binary file, "
            "or save the model again."
        )


def _version(header: dict[str, Any]) -> int:
    version = header["format"]
    if type(version) is not int or version < 1:
        raise ValueError("the format has no valid number")
    if version > migrations.FORMAT:
        raise StorageError(
            f"It has format {version}, from pyensemble {header.get('pyensemble')!s:.40}, which is "
            f"newer than this release ({pyensemble.__version__}, format {migrations.FORMAT}). "
            "Upgrade pyensemble."
        )
    return version


def _check_compression(entries: Sequence[zipfile.ZipInfo]) -> None:
    # zipfile cannot limit what the other kinds unpack to.
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise ValueError("an entry has an unknown compression")


def _check_sizes(entries: Sequence[zipfile.ZipInfo], size: int) -> None:
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > _allowance(size):
        raise StorageError(
            f"It is oversized: its {size:,} bytes would unpack to {unpacked:,}, which no file from "
            "pe.save does. Save the model again."
        )
