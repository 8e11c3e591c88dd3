"""R's serialisation, versions 2 and 3, as the manual "R Internals" describes it.

Each object opens with an integer that holds its type and whether it has attributes or a tag.
Symbols and environments are numbered as they first appear, and referred to by number afterwards.

A formula of n terms is nested n deep, which is more than Python's stack takes. So the readers of
objects that have parts are generators: each yields the reader of a part, and is sent the part.
"""

import codecs
from collections.abc import Callable, Generator
from typing import Any, TypeAlias

import numpy as np

from r_compat.rds.formats import BinaryStream, TextStream
from r_compat.rds.values import NULL, RValue

MOST_NESTING = 20_000
# About what Python needs for one object or string, beyond its contents.
_OBJECT_BYTES, _STRING_BYTES = 256, 64

Reading: TypeAlias = Generator[Any, RValue, RValue]

_PAIRLIST, _CLOSURE, _ENVIRONMENT, _PROMISE, _CALL, _STRING, _DOTS = 2, 3, 4, 5, 6, 9, 17
_BYTE_CODE, _REFERENCE = 21, 255
_CELLS = (_PAIRLIST, _CALL, _DOTS)
# Cells among byte code's constants have a framing of their own.
_SHARED_CELL, _SEEN_CELL, _CELLS_WITH_ATTRIBUTES = 244, 243, (239, 240)
_HAS_ATTRIBUTES, _HAS_TAG, _IS_LATIN1, _IS_UTF8 = 1 << 9, 1 << 10, 1 << 14, 1 << 15

_CONSTANTS = {
    254: NULL,
    253: RValue("environment", "R_GlobalEnv"),
    252: RValue("unbound"),
    251: RValue("symbol", ""),
    250: RValue("environment", "base"),
    242: RValue("environment", "R_EmptyEnv"),
    241: RValue("environment", "base"),
}
_ARRAYS: dict[int, tuple[str, np.dtype[Any]]] = {
    10: ("logical", np.dtype(np.int32)),
    13: ("integer", np.dtype(np.int32)),
    14: ("double", np.dtype(np.float64)),
    15: ("complex", np.dtype(np.complex128)),
    24: ("raw", np.dtype(np.uint8)),
}


class LimitError(Exception):
    """The file may be sound, but is beyond what is read."""


class Parser:
    """Reads one object. Damage raises ValueError or TypeError, and a cut file EOFError."""

    def __init__(self, stream: BinaryStream | TextStream, max_bytes: int, encoding: str) -> None:
        self._stream, self._encoding = stream, encoding
        self._max_bytes = self._bytes_left = max_bytes
        self._numbered: list[RValue] = []
        self._readers: dict[int, Callable[[int], Reading]] = {
            **dict.fromkeys(_CELLS, self._cells),
            **dict.fromkeys((_CLOSURE, _PROMISE), self._function),
            **dict.fromkeys((19, 20), self._list),
            _ENVIRONMENT: self._environment,
            _BYTE_CODE: self._byte_code,
            22: self._pointer,
            238: self._compact,
        }

    def read(self) -> RValue:
        self._header()
        stack: list[Reading] = []
        latest: Any = self._item()
        while stack or not isinstance(latest, RValue):
            if not isinstance(latest, RValue):
                stack.append(latest)
                latest = None
                if len(stack) > MOST_NESTING:
                    raise LimitError(f"its objects are nested more than {MOST_NESTING:,} deep")
            try:
                latest = stack[-1].send(latest)
            except StopIteration as finished:
                stack.pop()
                latest = finished.value
        return latest

    def _header(self) -> None:
        version, _writer, _oldest_reader = (self._stream.integer() for _ in range(3))
        if version not in (2, 3):
            raise LimitError(f"it is in version {version} of R's format, and only 2 and 3 are read")
        if version == 3:
            name = self._stream.text(self._length(1)).decode("ascii")
            # In R's C locale, text beyond ASCII is in no encoding that the file knows of.
            if codecs.lookup(name).name != "ascii":
                self._encoding = name

    def _spend(self, n_bytes: int) -> None:
        self._bytes_left -= n_bytes
        if self._bytes_left < 0:
            raise LimitError(
                f"it would take more than {self._max_bytes:,} bytes of memory. If it is really "
                "that large and not damaged, raise max_bytes"
            )

    def _length(self, bytes_each: int) -> int:
        length = self._stream.integer()
        if length == -1:
            length = (self._stream.integer() << 32) + self._stream.integer() % 2**32
        if length < 0:
            raise ValueError("a length is negative")
        self._spend(length * bytes_each)
        return length

    def _item(self, flags: int | None = None) -> RValue | Reading:
        """The next object if it has no parts, and otherwise its reader."""
        flags = self._stream.integer() if flags is None else flags
        code = flags & 0xFF
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code == _REFERENCE:
            number = flags >> 8 or self._stream.integer()
            if not 0 < number <= len(self._numbered):
                raise ValueError("it refers to an object that it does not hold")
            return self._numbered[number - 1]
        self._spend(_OBJECT_BYTES)
        if code in self._readers:
            return self._readers[code](flags)
        value = self._leaf(code, flags)
        return self._with_attributes(value, flags) if flags & _HAS_ATTRIBUTES else value

    def _leaf(self, code: int, flags: int) -> RValue:
        if code in _ARRAYS:
            kind, dtype = _ARRAYS[code]
            return RValue(kind, self._stream.array(dtype, self._length(dtype.itemsize)))
        match code:
            case 1:
                return self._number(RValue("symbol", self._string() or ""))
            case 7 | 8:
                return RValue("builtin", self._stream.text(self._length(1)).decode("ascii"))
            case 9:
                return RValue("char", self._string(flags))
            case 16:
                return RValue("character", self._strings())
            case 23:
                return self._number(RValue("weakref"))
            case 25:
                return RValue("S4")
            case 247 | 248 | 249:  # A package or a namespace, of which only the name is saved.
                self._stream.integer()
                return self._number(RValue("environment", next(iter(self._strings()), "")))
        raise ValueError(f"an object has the unknown type {code}")

    def _number(self, value: RValue) -> RValue:
        self._numbered.append(value)
        return value

    def _strings(self) -> list[str | None]:
        return [self._string() for _ in range(self._length(_STRING_BYTES))]

    def _string(self, flags: int | None = None) -> str | None:
        flags = self._stream.integer() if flags is None else flags
        length = self._stream.integer()
        if flags & 0xFF != _STRING or length < -1:
            raise ValueError("something else stands where text should")
        if length == -1:
            return None
        self._spend(length)
        marked = "utf-8" if flags & _IS_UTF8 else "latin-1" if flags & _IS_LATIN1 else None
        return self._stream.text(length).decode(marked or self._encoding, "backslashreplace")

    def _with_attributes(self, value: RValue, flags: int) -> Reading:
        if flags & _HAS_ATTRIBUTES:
            value.attributes = _by_name((yield self._item()))
        return value

    def _list(self, flags: int) -> Reading:
        parts = []
        for _ in range(self._length(_STRING_BYTES)):
            parts.append((yield self._item()))
        value = RValue("list" if flags & 0xFF == 19 else "expression", parts)
        return (yield from self._with_attributes(value, flags))

    def _cells(self, flags: int) -> Reading:
        """A pairlist or a call as one list, with its tags as names."""
        value, tags = RValue("language" if flags & 0xFF == _CALL else "pairlist", []), list[str]()
        while flags & 0xFF in _CELLS:
            self._spend(_STRING_BYTES)
            yield from self._with_attributes(RValue("pairlist") if tags else value, flags)
            tag = (yield self._item()) if flags & _HAS_TAG else NULL
            tags.append(tag.data if tag.kind == "symbol" else "")
            value.data.append((yield self._item()))
            flags = self._stream.integer()
        if last := (yield self._item(flags)):  # A pair, rather than a list that ends in NULL.
            value.data.append(last)
            tags.append("")
        if any(tags):
            value.attributes["names"] = RValue("character", tags)
        return value

    def _function(self, flags: int) -> Reading:
        """A function or a promise. Its code is read past, and dropped."""
        value = yield from self._with_attributes(RValue("closure"), flags)
        environment = (yield self._item()) if flags & _HAS_TAG else NULL
        first = yield self._item()
        yield self._item()
        if flags & 0xFF == _PROMISE:
            return first  # Its value, if R ever computed that.
        value.data = {"arguments": RValue("character", first.names), "environment": environment}
        return value

    def _environment(self, flags: int) -> Reading:
        value = self._number(RValue("environment", {}))
        self._stream.integer()  # Whether it is locked.
        yield self._item()  # Its parent.
        frame = yield self._item()
        buckets = yield self._item()
        for variables in (frame, *buckets):
            value.data |= _by_name(variables)
        value.attributes = _by_name((yield self._item()))
        return value

    def _pointer(self, flags: int) -> Reading:
        value = self._number(RValue("externalptr"))
        yield self._item()
        yield self._item()
        return (yield from self._with_attributes(value, flags))

    def _byte_code(self, flags: int) -> Reading:
        self._stream.integer()  # How many cells its constants share.
        yield self._code_block()
        return (yield from self._with_attributes(RValue("bytecode"), flags))

    def _code_block(self) -> Reading:
        yield self._item()
        for _ in range(self._length(8)):
            code = self._stream.integer()
            yield self._code_block() if code == _BYTE_CODE else self._code_constant(code)
        return NULL

    def _code_constant(self, code: int) -> Reading:
        while code in (_PAIRLIST, _CALL, _SHARED_CELL, *_CELLS_WITH_ATTRIBUTES):
            self._spend(8)
            if code == _SHARED_CELL:
                self._stream.integer()
                code = self._stream.integer()
            if code in _CELLS_WITH_ATTRIBUTES:
                yield self._item()
            yield self._item()  # The tag.
            yield self._code_constant(self._stream.integer())
            code = self._stream.integer()
        if code == _SEEN_CELL:
            self._stream.integer()
        else:
            yield self._item()
        return NULL

    def _compact(self, flags: int) -> Reading:
        """An ALTREP vector, such as 1:n, with its values written out."""
        description = yield self._item()
        state = yield self._item()
        attributes = _by_name((yield self._item()))
        name, package = str(description[0].data), str(description[1].data)
        if name in ("compact_intseq", "compact_realseq"):
            length, start, step = state.integers().tolist()
            self._spend(12 * abs(length))
            kind, dtype = _ARRAYS[13 if name == "compact_intseq" else 14]
            values = np.arange(start, start + step * length, step)
            return RValue(kind, values.astype(dtype), attributes)
        if name == "deferred_string":
            self._spend(_STRING_BYTES * len(state[0]))
            return RValue("character", RValue(state[0].kind, state[0].data).texts(), attributes)
        if name.startswith("wrap_"):
            return RValue(state[0].kind, state[0].data, attributes)
        # Only its own package knows what the state means.
        return RValue(f"ALTREP {package}::{name}", {"state": state}, attributes)


def _by_name(pairs: RValue) -> dict[str, RValue]:
    if pairs.kind not in ("pairlist", "NULL"):
        raise ValueError("something else stands where named values should")
    return dict(pairs.items())
