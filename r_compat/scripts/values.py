"""A recorded value: a table, named parts, or None for what is not plain data.

Tables hold floats, text and categoricals of text, so that R's and Python's look alike. A vector is
a table with one column that has no name.
"""

import sys
from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from pyensemble.sl.library import Algorithm

Value: TypeAlias = "pd.DataFrame | dict[str, Value] | None"

_MOST_PARTS = 200
_NUMBERS = ("floating", "integer", "mixed-integer-float", "boolean", "empty")


def label(value: object) -> str:
    """A class or level as R writes it."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    return f"{float(value):.15g}" if isinstance(value, Real) else str(value)


def as_value(thing: Any, depth: int = 0) -> Value:
    """A copy of one of the script's objects, if it is plain data."""
    if type(thing).__module__.startswith("polars") and hasattr(thing, "to_pandas"):
        thing = thing.to_pandas()
    if isinstance(thing, pd.DataFrame):
        return _table([(name, thing.iloc[:, at]) for at, name in enumerate(thing)], thing.index)
    if isinstance(thing, pd.Series):
        return _table([("", thing)], thing.index)
    if isinstance(thing, np.ndarray) and thing.dtype.names:
        return None
    if isinstance(thing, np.ndarray) and thing.ndim == 2:
        return _table([("", pd.Series(column)) for column in np.asarray(thing).T])
    if _is_scalar(thing):
        return _table([("", pd.Series([thing]))])
    if isinstance(thing, np.ndarray | pd.Index | pd.Categorical | range):
        return _table([("", pd.Series(thing))]) if np.ndim(thing) == 1 else None
    if isinstance(thing, list | tuple) and any(isinstance(part, str) for part in thing):
        thing = [learners_name(part) for part in thing]
    if isinstance(thing, list | tuple) and all(map(_is_scalar, thing)):
        return _table([("", pd.Series(list(thing)))])
    if isinstance(thing, list | tuple | dict) and depth < 2 and len(thing) <= _MOST_PARTS:
        return as_parts(thing, depth + 1)
    return None


def as_parts(things: Any, depth: int = 1) -> Value:
    if hasattr(things, "_asdict"):
        things = things._asdict()
    named = things.items() if hasattr(things, "items") else enumerate(things, 1)
    parts = {str(name): as_value(part, depth) for name, part in named}
    return {name: part for name, part in parts.items() if part is not None} or None


def learners_name(thing: Any) -> Any:
    """R's library names the script's own learners, and ours holds them."""
    if isinstance(thing, Algorithm):
        return thing.name
    return getattr(thing, "__name__", thing) if callable(thing) else thing


def _is_scalar(thing: object) -> bool:
    return isinstance(thing, str | Real | np.bool_)


def _table(columns: list[tuple[Any, pd.Series]], index: pd.Index | None = None) -> Value:
    plain = [(label(name), _plain_column(column)) for name, column in columns]
    is_named = index is not None and not isinstance(index, pd.MultiIndex)
    is_named = is_named and not isinstance(index, pd.RangeIndex)
    rows = list(map(label, index)) if is_named and index is not None else None
    return _assembled([(name, column) for name, column in plain if column is not None], rows)


def _plain_column(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(map(label, column.cat.categories))
        if len(set(levels)) < len(levels):
            return None
        return pd.Categorical.from_codes(column.cat.codes.to_numpy(), pd.Index(levels))
    content = infer_dtype(column, skipna=True)
    if content in _NUMBERS:
        largest = sys.float_info.max  # JSON has no infinity.
        return column.to_numpy(float, na_value=np.nan).clip(-largest, largest)
    if content != "string":
        return None
    return np.where(column.isna(), np.array(None), column.to_numpy(object))


def _assembled(columns: list[tuple[str, Any]], rows: list[str] | None) -> Value:
    if not columns:
        return None
    table = pd.DataFrame({at: column for at, (_, column) in enumerate(columns)})
    table.columns = pd.Index([name for name, _ in columns])
    return table if rows is None else table.set_axis(rows)


def kind_of_column(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "factor"
    return "number" if is_numeric_dtype(column) else "text"


def value_to_json(value: Value) -> Any:
    if value is None:
        return None
    if isinstance(value, dict):
        return {"parts": {name: value_to_json(part) for name, part in value.items()}}
    columns = [_column_to_json(name, value.iloc[:, at]) for at, name in enumerate(value)]
    rows = None if isinstance(value.index, pd.RangeIndex) else value.index.tolist()
    return {"columns": columns, "rows": rows}


def _column_to_json(name: object, column: pd.Series) -> dict[str, Any]:
    written: dict[str, Any] = {"name": name, "kind": kind_of_column(column)}
    missing = column.isna().to_numpy()
    if written["kind"] == "factor":
        written["levels"], column = column.cat.categories.tolist(), column.cat.codes
    return written | {"values": np.where(missing, np.array(None), column.to_numpy(object)).tolist()}


def value_from_json(written: Mapping[str, Any] | None) -> Value:
    if not written:
        return None
    if "parts" in written:
        return {name: value_from_json(part) for name, part in written["parts"].items()}
    columns = [(column["name"], _column_from_json(column)) for column in written["columns"]]
    return _assembled(columns, written["rows"])


def _column_from_json(column: Mapping[str, Any]) -> Any:
    if column["kind"] == "factor":
        codes = [-1 if code is None else code for code in column["values"]]
        return pd.Categorical.from_codes(codes, pd.Index(column["levels"], dtype=object))
    return np.array(column["values"], dtype=float if column["kind"] == "number" else object)
