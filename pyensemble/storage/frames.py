"""pandas' values, by way of its public interface alone, so that they outlast its versions."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import StorageError
from pyensemble.storage.values import Codec, attributes, object_array, spread

# pandas 2 has no counterpart of pandas 3's default for text.
_DEFAULT_TEXT = "str"
_TEXT = pd.Series(["text"]).dtype


def _cells(labelled: Any) -> Any:
    """The array behind an Index or a Series."""
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _index_parts(index: pd.Index) -> list[Any]:
    steps = index.freqstr if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) else None
    return [_cells(index), index.name, steps]


def _index(cells: Any, name: Any, steps: str | None) -> pd.Index:
    index = pd.Index(cells, dtype=cells.dtype, name=name, tupleize_cols=False)
    if steps:
        with suppress(ValueError):  # A calendar's holidays are not part of its name.
            index = type(index)(index, freq=steps)
    return index


def _multi_index_parts(index: pd.MultiIndex) -> list[Any]:
    return [list(index.levels), [np.asarray(codes) for codes in index.codes], list(index.names)]


def _series(cells: Any, index: pd.Index, name: Any) -> pd.Series:
    if len(cells) != len(index):
        raise ValueError("a column's length differs from its index's")
    return pd.Series(cells, index=index, dtype=cells.dtype, name=name)


def _frame_parts(frame: pd.DataFrame) -> list[Any]:
    return [frame.index, frame.columns, *(_cells(column) for _, column in frame.items())]


def _frame(index: pd.Index, names: pd.Index, *columns: Any) -> pd.DataFrame:
    rows = pd.RangeIndex(len(index))
    frame = pd.DataFrame({j: _series(cells, rows, j) for j, cells in enumerate(columns)}, rows)
    return frame.set_axis(index).set_axis(names, axis=1)


def _times_parts(times: Any) -> list[Any]:
    return [(times.tz_convert(None) if times.tz else times).to_numpy(), times.tz]


def _in_zone(times: Any, zone: Any) -> Any:
    return times if zone is None else times.tz_localize("UTC").tz_convert(zone)


def _extension_parts(array: Any) -> list[Any]:
    dtype = array.dtype
    name = _arrow_name(dtype.pyarrow_dtype) if isinstance(dtype, pd.ArrowDtype) else str(dtype)
    if not _names_a_dtype(name):
        raise StorageError(
            f"Values of dtype {dtype} cannot be saved. Convert them to text or numbers first."
        )
    if isinstance(dtype, pd.StringDtype) and dtype.na_value is not pd.NA:
        name = _DEFAULT_TEXT
    return [name, *array.to_numpy(dtype=object, na_value=None).tolist()]


def _extension(parts: list[Any]) -> Any:
    name, cells = parts[0], object_array(parts[1:])
    if name == _DEFAULT_TEXT and isinstance(_TEXT, np.dtype):
        return np.where(pd.isna(cells), np.nan, cells)
    dtype: Any = _TEXT if name == _DEFAULT_TEXT else _dtype(name)
    return pd.array(cells, dtype=dtype)


def _arrow_name(kind: Any) -> Any:
    """The name that pandas knows an Arrow type by; where it has none, the type's settings."""
    if str(kind).startswith("dictionary"):
        return "dictionary", str(kind.index_type), str(kind.value_type), kind.ordered
    if str(kind).startswith("decimal128"):
        return "decimal128", kind.precision, kind.scale
    # "string[pyarrow]" would load as pandas' own string type.
    return "utf8[pyarrow]" if str(kind) == "string" else f"{kind}[pyarrow]"


def _dtype(name: Any) -> Any:
    if isinstance(name, str):
        return pd.api.types.pandas_dtype(name)
    import pyarrow

    make = {"dictionary": pyarrow.dictionary, "decimal128": pyarrow.decimal128}[name[0]]
    return pd.ArrowDtype(make(*name[1:]))


def _names_a_dtype(name: Any) -> bool:
    try:
        _dtype(name)
    except (TypeError, ValueError, NotImplementedError):
        return False
    return True


# The tags, and the order of each one's parts, belong to the format.
CODECS: dict[str, Codec] = {
    "pandas.na": Codec((type(pd.NA),), lambda _: [], lambda _: pd.NA),
    "pandas.nat": Codec((type(pd.NaT),), lambda _: [], lambda _: pd.NaT),
    "pandas.timestamp": Codec(
        (pd.Timestamp,), _times_parts, spread(lambda at, zone: _in_zone(pd.Timestamp(at), zone))
    ),
    "pandas.timedelta": Codec((pd.Timedelta,), lambda v: [v.to_numpy()], spread(pd.Timedelta)),
    "pandas.period": Codec(
        (pd.Period,),
        attributes("ordinal", "freqstr"),
        spread(lambda ordinal, steps: pd.Period(ordinal=ordinal, freq=steps)),
    ),
    "pandas.interval": Codec(
        (pd.Interval,), attributes("left", "right", "closed"), spread(pd.Interval)
    ),
    "pandas.categorical": Codec(
        (pd.Categorical,),
        attributes("codes", "categories", "ordered"),
        spread(lambda codes, levels, ordered: pd.Categorical.from_codes(codes, levels, ordered)),
    ),
    "pandas.timestamps": Codec(
        (pd.arrays.DatetimeArray,),
        _times_parts,
        spread(lambda times, zone: _in_zone(pd.DatetimeIndex(times), zone).array),
    ),
    "pandas.periods": Codec(
        (pd.arrays.PeriodArray,),
        attributes("asi8", "freqstr"),
        spread(lambda ordinals, steps: pd.PeriodIndex.from_ordinals(ordinals, freq=steps).array),
    ),
    "pandas.intervals": Codec(
        (pd.arrays.IntervalArray,),
        attributes("left", "right", "closed"),
        spread(pd.arrays.IntervalArray.from_arrays),
    ),
    "pandas.array": Codec((), _extension_parts, _extension),
    "pandas.index": Codec((), _index_parts, spread(_index)),
    "pandas.range_index": Codec(
        (pd.RangeIndex,),
        attributes("start", "stop", "step", "name"),
        spread(lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name)),
    ),
    "pandas.multi_index": Codec(
        (pd.MultiIndex,),
        _multi_index_parts,
        spread(lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names)),
    ),
    "pandas.series": Codec((pd.Series,), lambda s: [_cells(s), s.index, s.name], spread(_series)),
    "pandas.frame": Codec((pd.DataFrame,), _frame_parts, spread(_frame)),
}


def pandas_tag(value: Any) -> str | None:
    """The tag of a value that its exact type does not identify."""
    if isinstance(value, pd.Index):
        return "pandas.index"
    return "pandas.array" if isinstance(value, pd.api.extensions.ExtensionArray) else None
