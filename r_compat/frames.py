"""Data frames, vectors and folds, to R and back without loss.

rpy2's own pandas conversion mangles integer NAs, repeated names, large integers and Categoricals
that are not text, so every column is sent as plain values and a mask.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api import types

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.rng.stream import LARGEST_INTEGER
from r_compat.session import RObject, inside_r, r, sourced
from r_compat.time_zones import pandas_zone, r_zone

_LARGEST_EXACT_DOUBLE = 2**53
# What R has no type for is noted in this attribute, as JSON, and restored from it.
_NOTE = "pyensemble"
_NULLABLE = {"boolean": "boolean", "integer": "Int64", "floating": "Float64"}


def _run(name: str, *args: Any) -> Any:
    """Call a function of base R or of `r/frames.R`, skipping the cost of `session.call`."""
    with inside_r() as robjects:
        function = sourced("frames.R").find(name, wantfun=True)
        return function(*(robjects.NULL if value is None else value for value in args))


def to_r(value: object) -> RObject:
    """Convert a DataFrame, or any other plain value, to an R object.

    Parameters
    ----------
    value : DataFrame, Series, array, list, dict, scalar or None
        A DataFrame becomes a data.frame, a Categorical a factor with the same order of levels,
        a two-dimensional array a matrix, a dict a named list, and None NULL.

    Returns
    -------
    rpy2 object
        `from_r_frame` turns a data.frame back into the frame it came from.

    Examples
    --------
    >>> import r_compat
    >>> iris = pe.datasets.load_iris()
    >>> r_compat.from_r_frame(r_compat.to_r(iris)).equals(iris)
    True
    """
    robjects = r()
    if value is None:
        return robjects.NULL
    if isinstance(value, robjects.rinterface.Sexp):
        return value
    if isinstance(value, pd.DataFrame):
        return _frame_to_r(value)
    if isinstance(value, Mapping):
        return _run("setNames", _list(map(to_r, value.values())), _texts(value))
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return _run("matrix", to_r(value.ravel(order="F")), *value.shape)
    if isinstance(value, list | tuple) and not all(map(types.is_scalar, value)):
        return _list(map(to_r, value))
    return _vector(value if isinstance(value, pd.Series) else _as_series(value))[0]


def _as_series(value: Any) -> pd.Series:
    if not (types.is_scalar(value) or types.is_list_like(value)):
        raise ArgumentError(f"A {type(value).__name__} has no counterpart in R.")
    return pd.Series(value if types.is_list_like(value) else [value])


def _list(items: Iterable[Any]) -> Any:
    return _run("list", *items)


def _texts(values: Iterable[object]) -> Any:
    texts = [str(value) for value in values]
    if any("\0" in text for text in texts):
        raise DataError("R's strings cannot hold the NUL character; remove it from the data.")
    return r().StrVector(texts)


def _frame_to_r(frame: pd.DataFrame) -> Any:
    columns = [_column_to_r(frame.iloc[:, position]) for position in range(frame.shape[1])]
    labels = [str(label) for label in frame.index]
    repeats = len(set(labels)) < len(labels)
    if repeats:  # R's row names must differ.
        labels = [f"{label}#{number}" for number, label in enumerate(labels, 1)]
    row_names = None if frame.index.equals(pd.RangeIndex(len(frame))) else _texts(labels)
    result = _run("new_frame", _list(columns), _texts(frame.columns), row_names, len(frame))
    note = {"columns": _index_note(frame.columns)}
    if row_names is not None:
        note["index"] = _index_note(frame.index) | {"repeats": repeats}
    return _noted(result, note)


def _index_note(index: pd.Index) -> dict[str, Any]:
    return {"dtype": str(index.dtype), "name": None if index.name is None else str(index.name)}


def _noted(value: Any, note: dict[str, Any]) -> Any:
    return _run("with_attribute", value, _NOTE, json.dumps(note))


def _column_to_r(column: pd.Series) -> Any:
    vector, note = _vector(column)
    return _noted(vector, note) if note else vector


def _vector(column: pd.Series) -> tuple[Any, dict[str, Any]]:
    """The R vector, and a note of the dtype where it would not come back by itself."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _factor(column)
    kind = types.infer_dtype(column.dropna()) if column.dtype == object else ""
    plain = column.astype(types.pandas_dtype(_NULLABLE[kind])) if kind in _NULLABLE else column
    missing = plain.isna().to_numpy()
    values, usual_dtype = _plain_values(plain, missing)
    if missing.any():
        values = _run("with_missing", values, r().BoolVector(missing.tolist()))
    return values, {} if str(column.dtype) == usual_dtype else {"dtype": str(column.dtype)}


def _plain_values(column: pd.Series, missing: np.ndarray) -> tuple[Any, str]:
    robjects, dtype = r(), column.dtype
    if types.is_bool_dtype(dtype):
        return robjects.BoolVector(column.to_numpy(bool, na_value=False).tolist()), "bool"
    if types.is_integer_dtype(dtype):
        return _integers(column)
    if types.is_float_dtype(dtype):
        return _doubles(column), "float64"
    if dtype.kind == "M" and types.infer_dtype(column) != "date":
        instants = pd.to_datetime(column, utc=True)
        elapsed = instants - pd.Timestamp(0, tz="UTC").as_unit("s")
        return _run(".POSIXct", _doubles(elapsed.dt.total_seconds()), r_zone(column.dt.tz)), ""
    if dtype.kind == "m":
        return _run(".difftime", _doubles(column.dt.total_seconds()), "secs"), ""
    kind = types.infer_dtype(column.astype(object)[~missing])
    if kind in ("string", "empty"):
        return _texts(column), str(pd.Series(["text"]).dtype)
    if kind == "mixed-integer-float":
        return _doubles(column), "float64"
    if kind == "date":
        days = (pd.to_datetime(column.astype(object)) - pd.Timestamp(0).as_unit("s")).dt.days
        return _run(".Date", _doubles(days)), "object"
    raise DataError(
        f"Column {column.name!r} holds {kind} values, for which R has no column type. "
        "Convert it to numbers, text or a Categorical."
    )


def _doubles(column: pd.Series) -> Any:
    values = np.ascontiguousarray(column.to_numpy(np.float64, na_value=np.nan))
    return r().rinterface.FloatSexpVector.from_memoryview(values.data)


def _integers(column: pd.Series) -> tuple[Any, str]:
    present = column.dropna()
    largest = max(-int(present.min()), int(present.max())) if len(present) else 0
    if largest <= LARGEST_INTEGER:
        return _run("as.integer", _doubles(column)), "int64"
    if largest > _LARGEST_EXACT_DOUBLE:
        raise DataError(
            f"Column {column.name!r} holds integers beyond 2**53, which R would round. "
            "Convert it with astype(str) if they are identifiers, or astype(float) if not."
        )
    return _doubles(column), "float64"


def _factor(column: pd.Series) -> tuple[Any, dict[str, Any]]:
    categories = column.cat.categories
    levels = [str(level) for level in categories]
    if len(set(levels)) < len(levels):
        raise DataError(
            f"Column {column.name!r} has categories that read alike as text, as R's levels are: "
            f"{listing(categories)}. Rename them."
        )
    codes = _run("as.integer", _doubles(column.cat.codes.astype(float).replace(-1, np.nan) + 1))
    factor = _run("new_factor", codes, _texts(levels), bool(column.cat.ordered))
    is_text = categories.inferred_type in ("string", "empty")
    return factor, {} if is_text else {"categories": str(categories.dtype)}


def from_r_frame(frame: RObject) -> pd.DataFrame:
    """Convert an R data.frame to a DataFrame.

    Factors keep their levels and order. Integer and logical columns with NAs become ``Int64``
    and ``boolean``. Row names become the index, unless they are R's automatic ones.

    Parameters
    ----------
    frame : rpy2 object
        A data.frame, tibble or data.table.

    Returns
    -------
    DataFrame
    """
    if not (isinstance(frame, r().rinterface.Sexp) and _run("is.data.frame", frame)[0]):
        raise ArgumentError(f"from_r_frame needs an R data.frame, not a {type(frame).__name__}.")
    note, names = _note(frame), list(_run("utf8_text", _run("names", frame)))
    columns = {
        position: from_r_vector(_run(".subset2", frame, position + 1), name)
        for position, name in enumerate(names)
    }
    result = pd.DataFrame(columns, index=pd.RangeIndex(_run("nrow", frame)[0]))
    result.columns = _restored_index(pd.Index(names), note.get("columns", {}))
    row_names = _run("own_row_names", frame)
    if not _run("is.null", row_names)[0]:
        result.index = _restored_index(pd.Index(from_r_vector(row_names)), note.get("index", {}))
    return result


def _note(value: Any) -> dict[str, Any]:
    note = _run("attr", value, _NOTE, True)
    return {} if _run("is.null", note)[0] else json.loads(note[0])


def _restored_index(labels: pd.Index, note: dict[str, Any]) -> pd.Index:
    if note.get("repeats"):
        labels = labels.astype(str).str.replace(r"#\d+$", "", regex=True)
    return _from_text(labels, note.get("dtype")).rename(note.get("name"))


def _from_text(labels: pd.Index, dtype: str | None) -> pd.Index:
    """Labels in their first dtype; as they are if R has since changed them to something else."""
    if dtype in ("bool", "boolean") and labels.isin(["True", "False"]).all():
        return pd.Index(labels == "True", dtype=dtype)
    try:
        restored = labels if dtype is None else labels.astype(dtype)
    except (TypeError, ValueError):
        return labels
    return restored if list(map(str, restored)) == list(labels) else labels


def from_r_vector(vector: Any, name: str | None = None) -> pd.Series:
    """An R vector or factor as a Series."""
    kind, note = _run("column_kind", vector)[0], _note(vector)
    if kind == "factor":
        vector = _run("without_na_level", vector)
        levels = pd.Index(list(_run("utf8_text", _run("levels", vector))))
        values = pd.Categorical.from_codes(
            np.nan_to_num(_numbers(vector) - 1, nan=-1).astype(int),
            _from_text(levels, note.get("categories")),
            ordered=_run("is.ordered", vector)[0],
        )
        return pd.Series(values, name=name)
    column = _plain_column(vector, kind, name).rename(name)
    return _with_dtype(column, note["dtype"]) if "dtype" in note else column


def _numbers(vector: Any) -> np.ndarray:
    doubles = _run("as.double", _run("unclass", vector))
    numbers = np.array(doubles.memoryview() if len(doubles) else [], dtype=np.float64)
    # R's NA is a signalling NaN, about which NumPy would warn in later arithmetic.
    numbers[np.isnan(numbers)] = np.nan
    return numbers


def _plain_column(vector: Any, kind: str, name: str | None) -> pd.Series:
    if kind == "character":
        missing = _numbers(_run("is.na", vector)) == 1
        return pd.Series(list(_run("utf8_text", vector)), dtype=str).mask(missing)
    if kind == "difftime":
        return pd.to_timedelta(pd.Series(_numbers(_run("seconds", vector))), unit="s").dt.round(
            "us"
        )
    if kind not in ("double", "integer", "logical", "Date", "POSIXct"):
        raise DataError(
            f"Column {name!r} is an R {kind}, for which pandas has no column type. "
            "In R, convert it to numbers, text or a factor, or leave it out."
        )
    numbers = pd.Series(_numbers(vector))
    if kind == "Date":
        return pd.to_datetime(numbers, unit="D").dt.date.where(numbers.notna(), None)
    if kind == "POSIXct":
        zone = pandas_zone(_run("zone_name", vector)[0], _run("utc_offsets", vector))
        return pd.to_datetime(numbers, unit="s", utc=True).dt.round("us").dt.tz_convert(zone)
    plain, nullable = {"integer": ("int64", "Int64"), "logical": ("bool", "boolean")}.get(
        kind, ("float64", "float64")
    )
    return numbers.astype(types.pandas_dtype(nullable if numbers.hasnans else plain))


def _with_dtype(column: pd.Series, dtype: str) -> pd.Series:
    """The column in its first dtype; as it is if R has since put in values that do not fit."""
    if isinstance(column.dtype, pd.DatetimeTZDtype) and "," not in dtype:
        column = column.dt.tz_localize(None)
    try:
        restored = column.astype(types.pandas_dtype(dtype))
        back = restored.astype(column.dtype)
        # Among objects, a missing value may come back as another kind of missing.
        same = back.isna().equals(column.isna()) and back.dropna().equals(column.dropna())
        return restored if same else column
    except (TypeError, ValueError):
        return column


def folds_to_r(folds: Mapping[str, ArrayLike] | Iterable[ArrayLike]) -> RObject:
    """Convert folds to the list that ``trainControl(index = ...)`` takes.

    Parameters
    ----------
    folds : dict or list of arrays
        Row positions from 0, as `pyensemble.create_folds` gives them.

    Returns
    -------
    rpy2 object
        A list of row numbers from 1, with the dict's names.
    """
    named = dict(folds.items()) if hasattr(folds, "items") else None
    parts = [np.asarray(rows) for rows in (folds if named is None else named.values())]
    if any(rows.ndim != 1 or rows.dtype.kind not in "iu" or (rows < 0).any() for rows in parts):
        raise ArgumentError("Each fold must be an array of row positions: integers from 0.")
    numbered = _list(to_r(rows.astype(np.int64) + 1) for rows in parts)
    return _run("setNames", numbered, _texts(named)) if named else numbered


def folds_from_r(folds: RObject) -> dict[str, IntArray] | list[IntArray]:
    """Convert R's folds, such as ``model$control$index``, to row positions from 0.

    Parameters
    ----------
    folds : rpy2 object
        A list of row numbers from 1.

    Returns
    -------
    dict or list of arrays
        A dict if R's list has names.
    """
    if not (isinstance(folds, r().rinterface.Sexp) and _run("is.list", folds)[0]):
        raise ArgumentError("folds_from_r needs an R list of row numbers.")
    parts = [_numbers(_run(".subset2", folds, number + 1)) for number in range(len(folds))]
    if not all(((rows >= 1) & (rows == np.floor(rows))).all() for rows in parts):
        raise ArgumentError("Each of R's folds must hold row numbers: whole numbers from 1.")
    positions = [rows.astype(np.int64) - 1 for rows in parts]
    names = list(_run("utf8_text", _run("names", folds)))
    if len(set(names)) < len(names):
        raise ArgumentError(f"The folds' names repeat: {listing(names)}. Give each its own.")
    return dict(zip(names, positions, strict=True)) if names else positions
