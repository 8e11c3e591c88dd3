"""The values of R expressions, and R's operators on them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.contrasts import level_text
from pyensemble.data.design import Column


@dataclass(frozen=True)
class Value:
    """One float per row, or one for all rows if `data` has no axes. NaN is R's NA.

    `kind` is "number"; "logical" (0 or 1); "factor", "ordered" or "text", where `data` holds
    positions in `levels`; "matrix", where `levels` names the columns; or "list" for c(...), whose
    items are `levels`.
    """

    kind: str
    data: FloatArray
    levels: tuple[Any, ...] = ()

    @property
    def is_labels(self) -> bool:
        return self.kind in ("factor", "ordered", "text")

    @property
    def numbers(self) -> FloatArray:
        """The data, provided that arithmetic on it has a meaning."""
        if self.is_labels:
            raise ArgumentError(
                f"it needs numbers, but gets labels ({listing(self.levels, 3)}). Compare them "
                "with ==, or take their positions with as.numeric()."
            )
        if self.kind in ("matrix", "list"):
            source = "poly() or a spline" if self.kind == "matrix" else "c()"
            raise ArgumentError(f"it needs one number per row, but {source} gives several.")
        return self.data

    @property
    def items(self) -> tuple[Any, ...]:
        """The constants that were written out, alone or in c(...)."""
        if self.kind == "list":
            return self.levels
        if self.data.ndim:
            raise ArgumentError("it has a column where a constant belongs.")
        if np.isnan(self.data):
            return (np.nan,)
        if self.is_labels:
            return (self.levels[int(self.data)],)
        return (bool(self.data) if self.kind == "logical" else float(self.data),)

    def looked_up(self, per_level: Sequence[Any]) -> FloatArray:
        """For each row, the entry of its level."""
        table = np.array([*per_level, np.nan], dtype=np.float64)
        return np.asarray(table[np.where(np.isnan(self.data), -1, self.data).astype(np.int64)])

    def recoded(self, levels: Sequence[Hashable]) -> FloatArray:
        """Each row's position among other levels, matched as text; NaN if it has none."""
        position = {level_text(level): i for i, level in enumerate(levels)}
        own = self.as_labels()
        return own.looked_up([position.get(level_text(level), np.nan) for level in own.levels])

    def as_labels(self) -> "Value":
        """The same values as a factor; numbers get their distinct values as levels."""
        if self.is_labels:
            return self
        if self.kind == "logical":
            return Value("factor", self.data, (False, True))
        missing = np.isnan(self.numbers)
        distinct = np.unique(self.data[~missing])
        codes = np.where(missing, np.nan, np.searchsorted(distinct, self.data))
        whole = bool(np.all((distinct == np.trunc(distinct)) & (np.abs(distinct) < 1e15)))
        levels = distinct.astype(np.int64) if whole else distinct + 0.0
        return Value("factor", codes, tuple(levels.tolist()))


def number(data: Any) -> Value:
    return Value("number", np.asarray(data, dtype=np.float64))


def logical(data: Any, missing: Any = False) -> Value:
    return Value("logical", np.where(missing, np.nan, data))


def text(label: str) -> Value:
    return Value("text", np.array(0.0), (label,))


def constants(items: Sequence[Any]) -> Value:
    return Value("list", np.array(np.nan), tuple(items))


def column_value(data: FloatArray, column: Column) -> Value:
    if column.levels is None or column.is_logical:
        return Value("logical" if column.is_logical else "number", data)
    return Value("ordered" if column.ordered else "factor", data, column.levels)


def apply_prefix(operator: str, value: Value) -> Value:
    if operator == "!":
        return logical(value.numbers == 0, np.isnan(value.numbers))
    return number(-value.numbers if operator == "-" else value.numbers)


def apply_operator(operator: str, left: Value, right: Value) -> Value:
    if operator in _ARITHMETIC:
        return number(_ARITHMETIC[operator](left.numbers, right.numbers))
    if operator in _COMPARISONS:
        return _compare(operator, left, right)
    if operator == "%in%":
        found = ~np.isnan(left.recoded(right.items))
        return logical(found | (np.isnan(left.data) & any(item != item for item in right.items)))
    if operator == ":":
        return _sequence(left, right)
    return _connect(operator, left.numbers, right.numbers)


def _power(base: FloatArray, exponent: FloatArray) -> FloatArray:
    if exponent.ndim == 0 and exponent == 2:
        return base * base
    # Unlike np.power, this calls the C library's pow, as R does.
    return np.asarray(np.float_power(base, exponent))


_ARITHMETIC: dict[str, Callable[[FloatArray, FloatArray], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_LONGEST_SEQUENCE = 10_000


def _compare(operator: str, left: Value, right: Value) -> Value:
    if not (left.is_labels or right.is_labels):
        first, second = left.numbers, right.numbers
    elif operator in ("==", "!="):
        levels = left.as_labels().levels + right.as_labels().levels
        first, second = left.recoded(levels), right.recoded(levels)
    elif "ordered" in (left.kind, right.kind):
        levels = left.levels if left.kind == "ordered" else right.levels
        first, second = left.recoded(levels), right.recoded(levels)
    else:
        raise ArgumentError(
            f"{operator!r} needs numbers or an ordered factor, but these labels have no order."
        )
    return logical(_COMPARISONS[operator](first, second), np.isnan(first) | np.isnan(second))


def _connect(operator: str, first: FloatArray, second: FloatArray) -> Value:
    """R's three-valued & and |: one side can settle the result although the other is missing."""
    if operator == "&":
        settled = (first == 0) | (second == 0)
    else:
        settled = (np.abs(first) > 0) | (np.abs(second) > 0)
    missing = ~settled & (np.isnan(first) | np.isnan(second))
    return logical(settled == (operator == "|"), missing)


def _sequence(left: Value, right: Value) -> Value:
    first, last = left.numbers, right.numbers
    if first.ndim or last.ndim or not abs(last - first) < _LONGEST_SEQUENCE:
        raise ArgumentError(
            "inside a function ':' makes a short sequence of constants, as in 1:3. To multiply, "
            "use '*'."
        )
    steps = np.arange(int(abs(last - first)) + 1)
    return constants((first + np.sign(last - first) * steps).tolist())
