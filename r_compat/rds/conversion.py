"""R's data as pandas and NumPy have it."""

from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import warn
from r_compat.rds.parsing import LimitError
from r_compat.rds.values import NA_INTEGER, NUMERIC_KINDS, RValue
from r_compat.time_zones import pandas_zone

MOST_LIST_NESTING = 100
_VECTOR_KINDS = (*NUMERIC_KINDS, "character", "complex", "raw")
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_NULLABLE = {"integer": ("int64", "Int64"), "logical": ("bool", "boolean")}


def converted(value: RValue, depth: int = 0) -> Any:
    """The nearest Python value; the `RValue` itself where there is none."""
    if depth > MOST_LIST_NESTING:
        raise LimitError(f"its lists are nested more than {MOST_LIST_NESTING} deep")
    if not value:
        return None
    if value.kind in _VECTOR_KINDS:
        return _array(value) if value.attr("dim") else _vector(value)
    if value.kind not in ("list", "pairlist"):
        return value
    if value.inherits("data.frame"):
        return as_data_frame(value, depth)
    parts, names = [converted(part, depth + 1) for part in value], value.names
    is_keyed = names and all(names) and len(set(names)) == len(names)
    return dict(zip(names, parts, strict=True)) if is_keyed else parts


def as_data_frame(frame: RValue, depth: int = 0) -> pd.DataFrame:
    """A matrix or a table among the columns is spread over several, named as R prints them."""
    index, names, columns = row_labels(frame), [], []
    for name, column in frame.items():
        if column.inherits("data.frame") or len(column.shape) == 2:
            inner = pd.DataFrame(converted(column, depth + 1))
            labels = [j + 1 if isinstance(j, int) else j for j in inner.columns]
            names += [name] if len(labels) == 1 else [f"{name}.{label}" for label in labels]
            columns += [values.reset_index(drop=True) for _, values in inner.items()]
        else:
            names.append(name)
            columns.append(as_series(column, depth))
    index = pd.RangeIndex(len(columns[0])) if columns and not frame.attr("row.names") else index
    if any(len(column) != len(index) for column in columns):
        raise ValueError("a data frame's columns differ in length")
    table = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(len(index)))
    return table.set_axis(names, axis=1).set_axis(index)


def as_series(vector: RValue, depth: int = 0) -> pd.Series:
    """A column's values, without their names."""
    if vector.inherits("POSIXlt"):
        return _clock_times(vector)
    if vector.kind == "list":
        return pd.Series([converted(part, depth + 1) for part in vector], dtype=object)
    if vector.kind == "character":
        texts = pd.Series(vector.data, dtype=object)
        return texts.astype(str).mask(texts.isna())
    if vector.kind in ("complex", "raw"):
        return pd.Series(vector.data)
    if vector.inherits("integer64"):  # Its integers are stored in the bytes of doubles.
        wide = vector.data.view(np.int64)
        return pd.Series(pd.arrays.IntegerArray(wide, wide == np.iinfo(np.int64).min))
    numbers = pd.Series(vector.numbers().ravel(order="F"))
    if vector.inherits("factor"):
        return _categorical(vector, numbers)
    if vector.inherits("Date", "POSIXct", "difftime"):
        return _times(vector, numbers.where(np.isfinite(numbers)))
    plain, nullable = _NULLABLE.get(vector.kind, ("float64", "float64"))
    return numbers.astype(pd.api.types.pandas_dtype(nullable if numbers.hasnans else plain))


def row_labels(frame: RValue) -> pd.Index:
    """A table's row names. R's automatic ones become a RangeIndex, which counts from 0."""
    names = frame.attr("row.names")
    if names.kind == "character":
        return pd.Index(names.data)
    # R writes the row names 1 to n as NA and n.
    if names.kind == "integer" and len(names) == 2 and names.data[0] == NA_INTEGER:
        return pd.RangeIndex(abs(int(names.data[1])))
    return pd.Index(names.integers())


def _categorical(factor: RValue, codes: pd.Series) -> pd.Series:
    levels = factor.attr("levels").texts()
    if ((codes < 1) | (codes > len(levels))).any():
        raise ValueError("a factor has codes beyond its levels")
    # pandas has no missing level, and old versions of R allowed the same level twice.
    distinct = pd.Index(levels, dtype=object).dropna().unique()
    positions = np.append(-1, distinct.get_indexer(pd.Index(levels, dtype=object)))
    chosen, ordered = positions[codes.fillna(0).to_numpy(int)], factor.inherits("ordered")
    return pd.Series(pd.Categorical.from_codes(chosen, pd.Index(list(distinct)), ordered))


def _times(vector: RValue, numbers: pd.Series) -> pd.Series:
    unit = "days" if vector.inherits("Date") else vector.attr("units").scalar("secs")
    # Microseconds reach the year 9999, which stands for "never" in many tables.
    micros = (numbers * _SECONDS[unit] * 1e6).round()
    if (micros.abs() >= 2.0**63).any():
        raise ValueError("a time is out of range")
    if vector.inherits("difftime"):
        return pd.Series(micros.to_numpy().astype("timedelta64[us]"))
    times = pd.Series(micros.to_numpy().astype("datetime64[us]"))
    if vector.inherits("Date"):
        return times.dt.date.astype(object).where(times.notna(), None)
    name = vector.attr("tzone").scalar() or "UTC"
    if (zone := pandas_zone(name, ())) != name:
        warn(f"pandas has no time zone {name!r}, so it gets the same instants in UTC.")
    return times.dt.tz_localize("UTC").dt.tz_convert(zone)


def _clock_times(fields: RValue) -> pd.Series:
    """A POSIXlt, as the times that its clock shows."""
    names = {"day": "mday", "hour": "hour", "minute": "min", "second": "sec"}
    parts = {ours: fields[theirs].numbers() for ours, theirs in names.items()}
    parts |= {"year": fields["year"].numbers() + 1900, "month": fields["mon"].numbers() + 1}
    return pd.to_datetime(pd.DataFrame(parts))


def _vector(value: RValue) -> Any:
    if value.kind == "raw":
        return value.data.tobytes()
    series = as_series(value)
    return series.set_axis(value.names) if value.names else series


def _array(value: RValue) -> Any:
    if value.kind in ("character", "complex", "raw") or value.inherits("factor"):
        flat = (
            np.array(value.texts(), object) if value.kind not in ("complex", "raw") else value.data
        )
    else:
        flat = value.numbers().ravel(order="F")
        if value.kind in _NULLABLE and not np.isnan(flat).any():
            flat = flat.astype(_NULLABLE[value.kind][0])
    array = flat.reshape(value.shape, order="F")
    labels = [names.texts() or None for names in value.attr("dimnames")]
    if array.ndim > 2 or not any(labels):
        return array
    if array.ndim == 1:
        return pd.Series(array, labels[0])
    return pd.DataFrame(array, labels[0], labels[1])
