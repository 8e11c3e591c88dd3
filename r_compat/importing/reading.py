"""Calls the R functions that describe fitted objects, and turns their answers into plain values."""

import functools
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from pyensemble.core.errors import ArgumentError
from r_compat.frames import from_r_frame
from r_compat.session import call, r, sourced

Facts = dict[str, Any]
"""What one of the `describe_` functions of describe.R or learners.R returns."""

_FOLDER = Path(__file__).parent


class UnsupportedError(ArgumentError):
    """Carries the reason for a refusal up to where the model's name is known."""


def refuse(reason: str) -> NoReturn:
    raise UnsupportedError(reason)


def ask(function: str, *args: Any) -> Any:
    """The answer of one of our R functions, as dicts, lists, arrays, frames and scalars."""
    return _plain(call(_scope()[function], *args))


def part(r_list: Any, key: str | int) -> Any:
    """An element of an R list, still in R."""
    return call(".subset2", r_list, key if isinstance(key, str) else key + 1)


def integers(values: Any) -> Any:
    """R's numbers as integers, with -1 for NA."""
    return np.nan_to_num(values, nan=-1).astype(np.int64)


@functools.cache
def _scope() -> Any:
    scope = sourced(_FOLDER / "describe.R")
    call("sys.source", str(_FOLDER / "learners.R"), scope)
    scope["keeping_stream"] = sourced("session.R")["keeping_stream"]
    return scope


def _plain(value: Any) -> Any:
    interface = r().rinterface
    kinds = interface.RTYPES
    if value.typeof == kinds.NILSXP:
        return None
    attributes = set(value.list_attrs())
    if value.typeof == kinds.VECSXP:
        if "row.names" in attributes:
            return from_r_frame(value)
        items = [_plain(item) for item in interface.ListSexpVector(value)]
        if "names" in attributes or not items:
            return dict(zip(value.do_slot("names") if items else (), items, strict=True))
        return items
    if "dim" in attributes:
        shape = tuple(value.do_slot("dim"))
        if not all(shape):
            return np.empty(shape)
        flat = np.array(interface.FloatSexpVector(value).memoryview()).ravel(order="K")
        flat[np.isnan(flat)] = np.nan  # R's NA is a signalling NaN, of which NumPy would warn.
        return np.ascontiguousarray(flat.reshape(shape, order="F"))
    scalar = value[0] if len(value) else None
    missing = (interface.NA_Character, interface.NA_Logical, interface.NA_Integer)
    return None if any(scalar is marker for marker in missing) else scalar
