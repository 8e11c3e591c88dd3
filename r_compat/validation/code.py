"""Writes R code. Whatever is not `Code` is a value, and can only ever become a literal."""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from pyensemble.core.errors import ArgumentError
from pyensemble.data.formula.syntax import Node, deparse
from r_compat.names import is_plain, plain_level

_WIDTH = 88
_PYTHON_CONSTANTS = {"True": "TRUE", "False": "FALSE"}


class Code(str):
    """R code that we wrote ourselves."""


def literal(value: Any) -> Code:
    """The R code for a plain value."""
    if isinstance(value, Code):
        return value
    if value is None:
        return Code("NULL")
    if isinstance(value, bool | np.bool_):
        return Code("TRUE" if value else "FALSE")
    if isinstance(value, str):
        return Code('"' + "".join(map(_character, value)) + '"')
    if isinstance(value, Real):
        return Code(_number(value))
    if isinstance(value, Mapping):
        return invoke("list", **{str(name): entry for name, entry in value.items()})
    if np.ndim(value) == 1:
        return invoke("c", *value)
    if np.ndim(value) == 2:
        return invoke("rbind", *np.asarray(value))
    raise ArgumentError(f"A {type(value).__name__} cannot be written in R: {value!r}.")


def invoke(function: str, /, *args: Any, **kwargs: Any) -> Code:
    """A call, on one line if it fits."""
    parts = [str(literal(value)) for value in args]
    for name, value in kwargs.items():
        parts.append(f"{name if is_plain(name) else literal(name)} = {literal(value)}")
    flat = f"{function}({', '.join(parts)})"
    if len(flat) <= _WIDTH and "\n" not in flat:
        return Code(flat)
    return Code(f"{function}(\n  " + ",\n".join(parts).replace("\n", "\n  ") + "\n)")


def expression(node: Node, renamed: Mapping[str, str]) -> Code:
    """One side of a formula, which has passed the parser's list of functions, under new names."""
    return Code(deparse(_renamed(node, renamed)))


def _renamed(node: Node, names: Mapping[str, str]) -> Node:
    if node.kind == "text":
        return Node("keyword", literal(plain_level(node.text)))
    if node.kind == "name":
        return Node("keyword", {**_PYTHON_CONSTANTS, **names}.get(node.text, deparse(node)))
    return replace(node, parts=tuple(_renamed(part, names) for part in node.parts))


def _character(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    # Escapes keep the script the same in every encoding.
    return character if " " <= character <= "~" else f"\\U{{{ord(character):x}}}"


def _number(value: Real) -> str:
    if isinstance(value, Integral):
        return str(int(value))
    if math.isnan(value):
        return "NA"
    return repr(float(value)).replace("inf", "Inf")
