"""From nodes and arrays to a model. Only what this module's tables name can be built."""

import math
from collections.abc import Callable
from enum import Enum
from types import MethodType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.errors import StorageError
from pyensemble.storage import catalogue, foreign, own_types
from pyensemble.storage.absent import Absent, AbsentFunction
from pyensemble.storage.archive import CHUNK, Contents
from pyensemble.storage.foreign import Trust, Untrusted
from pyensemble.storage.migrations import migrated
from pyensemble.storage.nodes import CODECS, check_shape, references
from pyensemble.storage.own_types import Fields
from pyensemble.storage.records import build_method, is_method_tag


def assemble(contents: Contents, trust: Trust) -> Any:
    """The model that an open file describes."""
    check_shape(contents.nodes)
    reader = _Reader(contents, trust)
    for tag, parts in contents.nodes:
        reader.built.append(reader.build(tag, parts))
    model = reader.built[-1]
    if isinstance(model, Untrusted):
        raise StorageError(
            "It needs classes or functions that are not trusted by default. If you know them, and "
            f"where the file came from, pass trusted={sorted(model.names)}."
        )
    return model


class _Reader:
    def __init__(self, contents: Contents, trust: Trust) -> None:
        self.built: list[Any] = []
        self._contents = contents
        self._bytes_left = contents.n_bytes
        self._builders: dict[str, Callable[..., Any]] = {
            "array": self._array,
            "own": lambda tag: catalogue.find(catalogue.ADDRESSES[tag]),
            "optional": _optional,
            "named": trust.find,
            "instance": _instance,
            "bound": MethodType,
            "enum": _enum,
            "named_tuple": _named_tuple,
            "skops": trust.unpack,
        }

    def build(self, tag: str, parts: Any) -> Any:
        """One node's value. What needs trust is passed upwards, for one message to list it."""
        lacking = [self.built[n] for n in references(parts) if type(self.built[n]) is Untrusted]
        if lacking and tag != "optional":
            return Untrusted(frozenset().union(*(part.names for part in lacking)))
        if isinstance(parts, dict):
            fields = {name: self._value(part) for name, part in parts.items()}
            return _from_fields(*migrated(tag, fields, self._contents.version))
        values = [self._value(part) for part in parts]
        if tag in CODECS:
            return CODECS[tag].build(values)
        if tag not in self._builders:
            raise _unknown(tag)
        return self._builders[tag](*values)

    def _value(self, part: Any) -> Any:
        return self.built[part[0]] if type(part) is list else part

    def _array(self, dtype: np.dtype[Any], by_column: bool, *shape: int) -> NDArray[Any]:
        if dtype.hasobject or not dtype.itemsize or not all(type(n) is int for n in shape):
            raise ValueError("an array is not plain data")
        size = math.prod(shape) * dtype.itemsize
        if not 0 <= size <= self._bytes_left:
            raise StorageError(
                f"It is oversized: an array declares {size:,} bytes, but only "
                f"{self._bytes_left:,} are there. Save the model again."
            )
        self._bytes_left -= size
        array = np.empty(shape, dtype, order="F" if by_column else "C")
        raw = array.ravel("K").view(np.uint8)
        for start in range(0, size, CHUNK):
            chunk = raw[start : start + CHUNK]
            chunk.data[:] = self._contents.arrays.read(len(chunk))
        return array


def _from_fields(tag: str, fields: Fields) -> Any:
    if tag == "fields":
        return fields
    if is_method_tag(tag):
        return build_method(tag, fields)
    if tag not in catalogue.CLASSES:
        raise _unknown(tag)
    return own_types.build(catalogue.find(catalogue.CLASSES[tag]), fields)


def _unknown(tag: str) -> StorageError:
    return StorageError(
        f"It holds a {tag!r:.60}, which this release does not know. If a newer one wrote it, "
        "upgrade pyensemble."
    )


def _optional(value: Any, name: str | None, text: str) -> Any:
    if value is not None and not isinstance(value, Untrusted):
        return value
    needs = () if value is None else tuple(sorted(value.names))
    return Absent(text, needs) if name is None else AbsentFunction(name, text, needs)


def _instance(kind: Any, state: Any) -> Any:
    if not isinstance(kind, type) or catalogue.tag_of(kind):
        raise ValueError("an instance has no foreign class")
    return foreign.restore(kind, state)


def _enum(kind: Any, value: Any) -> Any:
    if not issubclass(kind, Enum):
        raise ValueError("an enumeration has another class")
    return kind(value)


def _named_tuple(kind: Any, *items: Any) -> Any:
    return tuple.__new__(kind, items)
