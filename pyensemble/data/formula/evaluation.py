"""One variable of a formula, such as log(x + 1), checked and then computed from encoded rows."""

import inspect
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, did_you_mean, listing, warn
from pyensemble.data.contrasts import level_text
from pyensemble.data.design import Column
from pyensemble.data.formula import values
from pyensemble.data.formula.functions import FUNCTIONS, as_factor
from pyensemble.data.formula.syntax import Node, deparse
from pyensemble.data.formula.values import Value

_KEYWORDS = {
    "TRUE": values.logical(True),
    "FALSE": values.logical(False),
    "NA": values.logical(np.nan),
    "NaN": values.number(np.nan),
    "Inf": values.number(np.inf),
}
# A column of the same name takes precedence over these.
_CONSTANTS = {
    "pi": values.number(math.pi),
    **dict.fromkeys(("T", "True"), _KEYWORDS["TRUE"]),
    **dict.fromkeys(("F", "False"), _KEYWORDS["FALSE"]),
}


def columns_read(node: Node, names: Collection[str]) -> list[str]:
    """The columns that an expression reads. Unknown names and functions are refused."""
    read: dict[str, None] = {}
    for part in node.walk():
        if part.kind == "call":
            _check_call(part)
        elif part.kind == "name" and part.text in names:
            read[part.text] = None
        elif part.kind == "name" and (part is node or part.text not in _CONSTANTS):
            advice = did_you_mean(part.text, names) or f" Its columns are {listing(names)}."
            raise DataError(f"The formula uses {part.text!r}, which the data lacks.{advice}")
    if not read:
        raise ArgumentError(f"{deparse(node)} in the formula uses no column of the data.")
    return list(read)


def _function_name(call: Node) -> str:
    """R keeps a prefix such as splines:: in the columns' names, so the tree keeps it too."""
    return call.text.rpartition("::")[2]


def _check_call(call: Node) -> None:
    if _function_name(call) not in FUNCTIONS:
        nearest = did_you_mean(call.text.removeprefix("np.").replace("C", "factor"), FUNCTIONS)
        raise ArgumentError(
            f"A formula cannot call {call.text}().{nearest} Compute the term as a column of the "
            f"data, or use one of: {', '.join(sorted(FUNCTIONS, key=str.lower))}."
        )
    function = FUNCTIONS[_function_name(call)]
    positional, named = _arguments(call, list(call.parts))
    signature = inspect.signature(function.apply)
    try:
        signature.bind(*[None] * function.learns, *positional, **named)
        if len(positional) + len(named) < len(call.parts):
            raise TypeError("an argument is given twice")
    except TypeError as error:
        known = [name.replace("_", ".") for name in signature.parameters][function.learns :]
        raise ArgumentError(
            f"Cannot read {deparse(call)} in the formula: {error}. Here {call.text}() takes "
            f"{listing(known)}."
        ) from None


def _arguments(call: Node, given: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    pairs = list(zip(call.labels, given, strict=True))
    named = {label.replace(".", "_"): value for label, value in pairs if label}
    return [value for label, value in pairs if not label], named


@dataclass(frozen=True)
class Variable:
    """An expression, the columns it reads, and what it learned on first use.

    `learned` holds levels, polynomial coefficients and the like, under the number of the call
    (in order of evaluation) that needs them.
    """

    node: Node
    positions: dict[str, int]
    columns: dict[str, Column]
    learned: dict[int, Any] = field(default_factory=dict)

    def evaluate(self, x: FloatArray) -> Value:
        """One value per row: a number, a logical, a factor or the columns of poly()."""
        if self.node.kind == "name":
            return self._column(self.node.text, x)
        learn = partial(self._learn, count())
        try:
            with np.errstate(all="ignore"):
                value = self._evaluate(self.node, x, learn)
            if value.data.ndim == 0:
                raise ArgumentError("it must give one value per row.")
            self._refuse_undefined(value, x)
            return as_factor(learn, value) if value.kind == "text" else value
        except (ArgumentError, DataError) as error:
            message = f"Cannot compute {deparse(self.node)} in the formula: {error}"
            raise type(error)(message) from None

    def warn_of_unknown_levels(self) -> None:
        """A comparison with a misspelt level is false in every row, and R says nothing."""
        for node in self.node.walk():
            if node.kind != "chain" or node.labels not in (("==",), ("!=",), ("%in%",)):
                continue
            for side, other in (node.parts, node.parts[::-1]):
                column = self.columns.get(side.text) if side.kind == "name" else None
                if column is None or column.levels is None:
                    continue
                levels = [level_text(level) for level in column.levels]
                for item in other.parts if (other.kind, other.text) == ("call", "c") else [other]:
                    if item.kind == "text" and item.text not in levels:
                        warn(
                            f"In {deparse(node)}, {item.text!r} is none of the levels "
                            f"{listing(levels)}.{did_you_mean(item.text, levels)}"
                        )

    def _column(self, name: str, x: FloatArray) -> Value:
        return values.column_value(x[:, self.positions[name]], self.columns[name])

    def _learn(self, calls: "count[int]", compute: Callable[[], Any]) -> Any:
        call = next(calls)
        if call not in self.learned:
            self.learned[call] = compute()
        return self.learned[call]

    def _evaluate(self, node: Node, x: FloatArray, learn: Callable[..., Any]) -> Value:
        parts = [self._evaluate(part, x, learn) for part in node.parts]
        match node.kind:
            case "name" if node.text in self.positions:
                return self._column(node.text, x)
            case "name":
                return _CONSTANTS[node.text]
            case "keyword":
                return _KEYWORDS[node.text]
            case "number":
                return values.number(float(node.text))
            case "text":
                return values.text(node.text)
            case "prefix":
                return values.apply_prefix(node.text, parts[0])
            case "call":
                function = FUNCTIONS[_function_name(node)]
                positional, named = _arguments(node, parts)
                return function.apply(*[learn] * function.learns, *positional, **named)
        value = parts[0]
        for operator, operand in zip(node.labels, parts[1:], strict=True):
            value = values.apply_operator(operator, value, operand)
        return value

    def _refuse_undefined(self, value: Value, x: FloatArray) -> None:
        if np.isfinite(value.data).all():
            return
        data = value.data.reshape(len(x), -1)
        complete = ~np.isnan(x[:, list(self.positions.values())]).any(axis=1)
        rows = np.flatnonzero(np.isinf(data).any(axis=1) | (np.isnan(data).any(axis=1) & complete))
        if len(rows):
            inputs = [f"{name} = {self._shown(name, x[rows[0]])}" for name in self.positions]
            raise DataError(
                f"it is infinite or undefined in {len(rows)} of {len(x)} rows, first where "
                f"{', '.join(inputs[:5])}. Change the term, or drop or recode those rows."
            )

    def _shown(self, name: str, row: FloatArray) -> str:
        value, levels = row[self.positions[name]], self.columns[name].levels
        return f"{value:g}" if levels is None or np.isnan(value) else repr(levels[int(value)])
