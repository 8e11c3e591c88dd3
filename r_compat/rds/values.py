"""R's objects as a file holds them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.formula.syntax import number_text

NA_INTEGER = -(2**31)
NUMERIC_KINDS = ("logical", "integer", "double")
LIST_KINDS = ("list", "expression", "pairlist", "language")


class RValue:
    """One of R's objects, unconverted. As in R, a part that is absent is NULL, which is false.

    `value["name"]` and `value[0]` give the parts of a list or a call, the variables of an
    environment, or the slots of an S4 object. Of a function only its arguments' names and its
    environment are kept, as `value["arguments"]` and `value["environment"]`.

    Attributes
    ----------
    kind : str
        R's `typeof`.
    data : array, list, dict, str or None
    attributes : dict
    """

    __slots__ = ("attributes", "data", "kind")

    def __init__(
        self, kind: str, data: Any = None, attributes: "dict[str, RValue] | None" = None
    ) -> None:
        self.kind, self.data, self.attributes = kind, data, attributes or {}

    def __repr__(self) -> str:
        return f"<R {' '.join(map(repr, self.classes)) or self.kind}>"

    def __bool__(self) -> bool:
        return self.kind != "NULL"

    def __len__(self) -> int:
        return len(self.data) if isinstance(self.data, list | np.ndarray) else 0

    def __iter__(self) -> "Iterator[RValue]":
        return (self[position] for position in range(len(self)))

    def __getitem__(self, key: str | int) -> "RValue":
        if isinstance(key, str):
            if isinstance(self.data, dict):
                found: RValue = self.data.get(key, NULL)
                return found
            if self.kind == "S4":
                return self.attr(key)
            names = self.names
            return self[names.index(key)] if key in names else NULL
        if not 0 <= key < len(self):
            return NULL
        if self.kind in LIST_KINDS:
            part: RValue = self.data[key]
            return part
        return RValue(self.kind, self.data[key : key + 1])

    def attr(self, name: str) -> "RValue":
        found = self.attributes.get(name, NULL)
        # An S4 slot cannot hold NULL itself.
        return NULL if found.kind == "symbol" and found.data == "\x01NULL\x01" else found

    @property
    def names(self) -> list[str]:
        return self._labels("names")

    @property
    def classes(self) -> list[str]:
        return self._labels("class")

    @property
    def shape(self) -> tuple[int, ...]:
        dim = self.attr("dim")
        shape = tuple(map(int, dim.data)) if dim.kind in NUMERIC_KINDS else (len(self),)
        if math.prod(shape) != len(self) or min(shape, default=-1) < 0:
            raise ValueError(f"{len(self)} values have the dimensions {shape[:8]}")
        return shape

    def inherits(self, *classes: str) -> bool:
        return any(name in classes for name in self.classes)

    def items(self) -> "list[tuple[str, RValue]]":
        """Each part with its name, which is "" if it has none."""
        return list(zip(self.names or [""] * len(self), self, strict=True))

    def numbers(self) -> FloatArray:
        """The values as floats, in the object's shape, with NaN for NA. Of a factor, its codes."""
        if not self:
            return np.empty(0)
        if self.kind not in NUMERIC_KINDS:
            raise TypeError(f"a {self.kind} stands where numbers should")
        # R's NA is a signalling NaN, of which NumPy would warn in later arithmetic.
        missing = self.data != self.data if self.kind == "double" else self.data == NA_INTEGER
        flat = np.where(missing, np.nan, self.data)
        return np.ascontiguousarray(flat.reshape(self.shape, order="F"))

    def integers(self) -> IntArray:
        """The values as integers, with -1 for NA."""
        return integers(self.numbers())

    def texts(self) -> list[Any]:
        """R's `as.character`, with None for NA."""
        if self.kind == "character":
            return list(self.data)
        if self.kind == "symbol":
            return [self.data]
        values = self.numbers().ravel(order="F").tolist()
        if self.inherits("factor"):
            levels: dict[float, Any] = dict(enumerate(self.attr("levels").texts(), 1))
            return [levels.get(code) for code in values]
        if self.kind == "logical":
            return [None if math.isnan(v) else "TRUE" if v else "FALSE" for v in values]
        written = "{:.0f}".format if self.kind == "integer" else number_text
        return [None if math.isnan(v) else written(v) for v in values]

    def scalar(self, default: Any = None) -> Any:
        """The first value as a str, bool, int or float; `default` if there is none, or it is NA."""
        if self.kind == "character" or self.inherits("factor"):
            return next((text for text in self.texts()[:1] if text is not None), default)
        if self.kind not in NUMERIC_KINDS or not len(self):
            return default
        value = float(self[0].numbers()[0])
        convert = {"logical": bool, "integer": int, "double": float}[self.kind]
        return default if math.isnan(value) else convert(value)

    def _labels(self, attribute: str) -> list[str]:
        found = self.attr(attribute)
        return [text or "" for text in found.data] if found.kind == "character" else []


NULL = RValue("NULL")


def integers(values: FloatArray) -> IntArray:
    """R's numbers as integers, with -1 for NA."""
    return np.nan_to_num(values, nan=-1).clip(-(2.0**62), 2.0**62).astype(np.int64)
