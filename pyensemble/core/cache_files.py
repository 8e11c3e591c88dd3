"""Files of a cache: each is written whole or not at all, and a damaged one counts as absent."""

import hashlib
import os
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

_DIGEST_BYTES = 32


def read_entry(path: Path) -> Any:
    """The value whose pickle `write_entry` kept there; None if there is none or it is damaged."""
    with suppress(Exception):
        content = memoryview(path.read_bytes())
        if content[:_DIGEST_BYTES] == _checksum(path, content[_DIGEST_BYTES:]):
            return pickle.loads(content[_DIGEST_BYTES:])
    return None


def write_entry(path: Path, pickled: bytes) -> None:
    """Other processes may be reading or writing the same entry."""
    draft = path.parent / f"{uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.writelines([_checksum(path, pickled), pickled])
        draft.replace(path)
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def _checksum(path: Path, content: bytes | memoryview) -> bytes:
    """It covers the entry's name too, so that one entry cannot pass for another."""
    digest = hashlib.sha256(f"{path.parent.name}/{path.name}".encode())
    digest.update(content)
    return digest.digest()
