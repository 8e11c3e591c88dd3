"""The numbers and bytes of a serialised object, in each of R's three formats."""

import re
import struct
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

from r_compat.rds.values import NA_INTEGER

# A damaged length must not reserve more memory than the file can fill.
_BLOCK = 2**24
_LONGEST_WORD = 128
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|(.))")
_CONTROLS = bytes.maketrans(b"abfnrtv", b"\a\b\f\n\r\t\v")


class BinaryStream:
    """R's default format, which is big-endian, and the one that `xdr = FALSE` gives."""

    def __init__(self, file: IO[bytes], byte_order: Literal["<", ">"]) -> None:
        self._file = file
        self._order: Literal["<", ">"] = byte_order
        self._unpack = struct.Struct(f"{byte_order}i").unpack

    def integer(self) -> int:
        try:
            value: int = self._unpack(self._file.read(4))[0]
        except struct.error:
            raise EOFError from None
        return value

    def text(self, length: int) -> bytes:
        if length > _BLOCK:
            starts = range(0, length, _BLOCK)
            return b"".join(self.text(min(_BLOCK, length - start)) for start in starts)
        found = self._file.read(length)
        if len(found) < length:
            raise EOFError
        return found

    def array(self, dtype: np.dtype[Any], length: int) -> NDArray[Any]:
        stored = np.frombuffer(self.text(length * dtype.itemsize), dtype.newbyteorder(self._order))
        return stored.astype(dtype)


class TextStream:
    """What `ascii = TRUE` writes: one value a line."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def integer(self) -> int:
        word = self._line(_LONGEST_WORD)
        return NA_INTEGER if word == b"NA" else int(word)

    def text(self, length: int) -> bytes:
        # A byte takes up to four characters.
        return _ESCAPE.sub(_unescaped, self._line(4 * length + 2))

    def array(self, dtype: np.dtype[Any], length: int) -> NDArray[Any]:
        if dtype.kind == "c":
            return self.array(np.dtype(float), 2 * length).view(dtype)
        read = {"i": self.integer, "f": self._double, "u": self._byte}[dtype.kind]
        return np.array([read() for _ in range(length)], dtype)

    def _byte(self) -> int:
        return int(self._line(_LONGEST_WORD), 16)

    def _double(self) -> float:
        word = self._line(_LONGEST_WORD).decode("ascii")
        if word == "NA":
            return np.nan
        return float.fromhex(word) if "x" in word else float(word)

    def _line(self, most: int) -> bytes:
        line = self._file.readline(most)
        if not line.endswith(b"\n"):
            raise EOFError if len(line) < most else ValueError("a line is too long")
        return line.rstrip(b"\r\n")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if escape[1] else escape[2].translate(_CONTROLS)
