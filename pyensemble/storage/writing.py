"""From a model to nodes and arrays."""

import math
from enum import Enum
from types import MethodType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.errors import StorageError
from pyensemble.methods.record import Method
from pyensemble.storage import catalogue, foreign, own_types
from pyensemble.storage.absent import Absent
from pyensemble.storage.frames import pandas_tag
from pyensemble.storage.nodes import CODECS, DEEPEST, check_shape
from pyensemble.storage.records import method_node
from pyensemble.storage.values import value_tag

_TAGS = {kind: tag for tag, codec in CODECS.items() for kind in codec.types}
_INLINE = (type(None), bool, int, str)


def flatten(model: Any) -> tuple[list[Any], list[NDArray[np.uint8]]]:
    """The model's nodes, and the bytes of each array among them."""
    writer = _Writer()
    try:
        writer.part(model)
    except StorageError as error:
        raise StorageError(f"{error} It is at model{''.join(writer.trail[:16])}.") from error
    check_shape(writer.nodes)
    return writer.nodes, writer.arrays


class _Writer:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.arrays: list[NDArray[np.uint8]] = []
        # The way from the model to the current value, which after an error is the culprit.
        self.trail: list[str] = []
        # Each value is kept beside its position, since a freed one's id would be used again.
        self._written: dict[int, tuple[int, Any]] = {}
        self._checked: set[type] = set()

    def part(self, value: Any, step: str = "") -> Any:
        """The value itself where JSON has it, and otherwise a reference to its node."""
        if type(value) in _INLINE or (type(value) is float and math.isfinite(value)):
            return value
        if id(value) not in self._written:
            self.trail.append(step)
            if len(self.trail) > DEEPEST:
                raise StorageError(
                    f"A part contains itself, or is nested more than {DEEPEST} levels deep. Leave "
                    "it out, or use joblib.dump, whose files run code when loaded."
                )
            self._written[id(value)] = (self._add(*self._node(value)), value)
            self.trail.pop()
        return [self._written[id(value)][0]]

    def _add(self, tag: str, parts: Any) -> int:
        self.nodes.append([tag, parts])
        return len(self.nodes) - 1

    def _node(self, value: Any) -> tuple[str, Any]:
        if tag := _TAGS.get(type(value)) or value_tag(value) or pandas_tag(value):
            parts = CODECS[tag].parts(value)
            if tag in ("list", "tuple", "dict"):
                return tag, self._items(parts, keyed=tag == "dict")
            return tag, [self.part(part) for part in parts]
        if type(value) in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            return "array", self._array(value)
        if isinstance(value, Method):
            tag, fields = method_node(value)
            return tag, self._fields(tag, fields)
        if tag := catalogue.tag_of(type(value)):
            return tag, self._fields(tag, own_types.fields_of(value))
        return self._named(value) if foreign.is_named(value) else self._foreign(value)

    def _items(self, parts: Any, keyed: bool) -> list[Any]:
        steps = (f"[{parts[j - j % 2]!r:.40}]" if keyed else f"[{j}]" for j in range(len(parts)))
        return [self.part(part, step) for part, step in zip(parts, steps, strict=True)]

    def _fields(self, tag: str, fields: dict[str, Any]) -> dict[str, Any]:
        optional = catalogue.NOT_FOR_PREDICTING.get(tag, ())
        return {
            name: self._optional(value) if name in optional else self.part(value, f".{name}")
            for name, value in fields.items()
        }

    def _array(self, array: NDArray[Any]) -> list[Any]:
        # The layout decides the order in which linear algebra adds, and so the last bit.
        by_column = array.flags.f_contiguous and not array.flags.c_contiguous
        parts = [self.part(array.dtype), by_column, *array.shape]
        self.arrays.append(np.asarray(array).ravel("F" if by_column else "C").view(np.uint8))
        return parts

    def _optional(self, value: Any) -> Any:
        """A part that is dropped if it cannot be saved, or at loading if it is not trusted."""
        if type(value) in _INLINE:
            return value
        n_nodes, n_arrays, n_steps = len(self.nodes), len(self.arrays), len(self.trail)
        try:
            part = None if isinstance(value, Absent) else self.part(value)
        except StorageError:
            del self.nodes[n_nodes:], self.arrays[n_arrays:], self.trail[n_steps:]
            self._written = {key: at for key, at in self._written.items() if at[0] < n_nodes}
            part = None
        name = getattr(value, "__name__", "") if callable(value) else None
        text = f"<function {name}>" if foreign.is_named(value) else str(value)[:1000]
        return [self._add("optional", [part, name, text])]

    def _named(self, value: Any) -> tuple[str, list[Any]]:
        if tag := catalogue.tag_of(value):
            return "own", [tag]
        _refuse_unlisted(value)
        return "named", list(foreign.importable_address(value))

    def _foreign(self, value: Any) -> tuple[str, list[Any]]:
        kind = type(value)
        _refuse_unlisted(kind)
        if isinstance(value, MethodType):
            return "bound", [self.part(value.__func__), self.part(value.__self__)]
        if isinstance(value, Enum):
            return "enum", [self.part(kind), self.part(value.value)]
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return "named_tuple", [self.part(kind), *map(self.part, value)]
        if foreign.has_plain_state(value):
            return "instance", [self.part(kind), self.part(foreign.state_of(value))]
        packed = foreign.pack(value, check=kind not in self._checked)
        self._checked.add(kind)
        return "skops", [self.part(packed)]


def _refuse_unlisted(named: Any) -> None:
    """Saved by their addresses, our own classes would be lost at the next refactoring."""
    package = (named.__module__ or "").partition(".")[0]
    if package in ("r_compat", "rpy2"):
        raise StorageError(
            f"A {named.__qualname__} belongs to a running R, and exists only there. Leave that "
            "member out, or use one of pe.available_methods() in its place."
        )
    if package == "pyensemble":
        raise StorageError(
            f"{named.__module__}.{named.__qualname__} is not among the types that can be saved. "
            "If pyensemble put it there, please report that, and meanwhile use joblib.dump."
        )
