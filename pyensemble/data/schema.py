"""What the training table's columns were, and the encoding of any table to match."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import DataError, did_you_mean, listing, warn
from pyensemble.data import factors
from pyensemble.data.design import Column

MOST_LEVELS = 10_000

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_LABELS = {"string", "categorical", "mixed", "mixed-integer"}
_TIMES = {"datetime64", "datetime", "date", "timedelta64", "timedelta", "time", "period"}


def as_frame(table: Any, what: str) -> pd.DataFrame:
    """A DataFrame from a frame, a Series (one column), a mapping, an array or rows."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series):
        return table.to_frame()
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    if hasattr(table, "toarray"):
        raise DataError(f"{what} is a sparse matrix. Pass {what}.toarray().")
    if table is None:
        raise DataError(f"{what} is missing. Pass a DataFrame or a two-dimensional array.")
    if isinstance(table, Mapping) and table and all(map(pd.api.types.is_scalar, table.values())):
        table = [table]
    try:
        return pd.DataFrame(table)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"{what} must be a DataFrame or a two-dimensional array, but this "
            f"{type(table).__name__} does not make a table: {error}"
        ) from error


def is_unnamed(table: Any, frame: pd.DataFrame) -> bool:
    """Whether the columns of `frame` got their names only from their positions in `table`."""
    return isinstance(table, np.ndarray | list | tuple) and isinstance(frame.columns, pd.RangeIndex)


def kind_of(values: pd.Series, what: str) -> str:
    """Whether values are "numbers", "logical" or "labels", whatever dtype holds them."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "labels"
    if values.dtype.kind in "fiu":
        return "numbers"
    kind = infer_dtype(values.dropna().to_numpy(dtype=object))
    if kind in _NUMBERS:
        return "numbers"
    if kind == "boolean":
        return "logical"
    if kind in _TIMES:
        raise DataError(
            f"{what} holds dates or times. Turn it into numbers, such as (dates - "
            "pd.Timestamp('1970-01-01')).dt.days, which is what R uses, or leave it out."
        )
    if kind == "bytes":
        raise DataError(f"{what} holds bytes. Turn them into text with .str.decode('utf-8').")
    if kind not in _LABELS or not values.map(pd.api.types.is_scalar).all():
        raise DataError(f"{what} holds {kind} values. Use numbers, text or a Categorical.")
    return "labels"


def as_floats(values: pd.Series) -> FloatArray:
    """Numbers of any dtype as float64, with NaN for every kind of missing value."""
    if values.dtype == object:
        values = values.where(values.notna(), np.nan)
    return np.asarray(values.to_numpy(dtype=np.float64, na_value=np.nan))


def refuse_duplicate_names(frame: pd.DataFrame, used: Sequence[Hashable], what: str) -> None:
    if frame.columns.is_unique:
        return
    repeated = [name for name in frame.columns[frame.columns.duplicated()].unique() if name in used]
    if repeated:
        raise DataError(
            f"{what} has duplicate column names: {listing(repeated)}. Rename or drop the copies."
        )


@dataclass(frozen=True)
class Schema:
    """The predictors that a model was trained on."""

    columns: tuple[Column, ...]

    @classmethod
    def infer(cls, frame: pd.DataFrame) -> Self:
        """Describe every column of a training table, refusing those that no model can use."""
        refuse_duplicate_names(frame, list(frame.columns), "The data")
        return cls(tuple(_describe(name, values) for name, values in frame.items()))

    @cached_property
    def names(self) -> list[Hashable]:
        return [column.name for column in self.columns]

    def encode(self, table: Any, what: str = "newdata") -> FloatArray:
        """The table's values in this schema's columns, which are matched by name."""
        frame = self._select(table, what)
        if self._is_numeric and all(
            isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in frame.dtypes.values
        ):
            x = np.array(frame.to_numpy(), dtype=np.float64, order="C")
        else:
            x = np.empty(frame.shape)
            for j, (column, (_, values)) in enumerate(
                zip(self.columns, frame.items(), strict=True)
            ):
                x[:, j] = _encode(values, column, what)
        refuse_infinite(x, self.columns, what)
        return x

    def decode(self, x: FloatArray) -> pd.DataFrame:
        """The frame that `x` encodes, with factors as Categoricals."""
        frame = pd.DataFrame(x, columns=pd.Index(self.names, tupleize_cols=False))
        for j, column in enumerate(self.columns):
            if column.levels is not None:
                frame.isetitem(j, factors.from_codes(x[:, j], column.levels, column.ordered))
        return frame

    def check_unnamed(self, width: int, what: str) -> None:
        """Refuse an array whose columns would be shifted or swapped unnoticed."""
        count, numbers = len(self.columns), [name for name in self.names if isinstance(name, int)]
        if len(numbers) == count and numbers != sorted(numbers):
            raise DataError(
                f"{what} has no column names, and the model's ({listing(numbers)}) are not their "
                "positions. Pass a DataFrame with those names."
            )
        if self._is_positional and width != count:
            advice = " A single row needs two dimensions: [row]." if width == 1 else ""
            raise DataError(
                f"{what} is an array of {width} column{'s' * (width != 1)}, but the model was "
                f"fitted to {count}. Pass the same columns, in the same order.{advice}"
            )

    @cached_property
    def _is_positional(self) -> bool:
        return set(self.names) == set(range(len(self.columns)))

    @cached_property
    def _is_numeric(self) -> bool:
        return all(column.levels is None for column in self.columns)

    def _select(self, table: Any, what: str) -> pd.DataFrame:
        frame = as_frame(table, what)
        present = frame.columns.tolist()
        if present == self.names:
            return frame
        if is_unnamed(table, frame):
            self.check_unnamed(frame.shape[1], what)
        refuse_duplicate_names(frame, self.names, what)
        position: dict[Hashable, int] = {name: j for j, name in enumerate(present)}
        absent = [name for name in self.names if name not in position]
        if len(absent) == len(self.names) == len(present) and self._is_positional:
            raise DataError(
                f"The model was fitted to columns without names, so it cannot match those of "
                f"{what} ({listing(present)}). If they are in its order, pass {what}.to_numpy()."
            )
        if absent and present and isinstance(frame.columns, pd.RangeIndex):
            raise DataError(
                f"{what} has {frame.shape[1]} unnamed columns, but the model was fitted to "
                f"{len(self.names)}: {listing(self.names)}. Pass a DataFrame with those names."
            )
        if absent:
            raise DataError(
                f"{what} lacks columns that the model was fitted to: {listing(absent)}."
                f"{did_you_mean(absent[0], set(present) - set(self.names))}"
            )
        return frame.take([position[name] for name in self.names], axis=1)


def without_new_levels(frame: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """`frame` with any level that `columns` lack made missing; itself if there is none."""
    for column in columns:
        is_new = new_level_rows(frame, column)
        if is_new.any():
            frame = frame.copy(deep=False)
            frame[column.name] = frame[column.name].astype(object).where(~is_new)
    return frame


def new_level_rows(frame: pd.DataFrame, column: Column) -> BoolArray:
    """Which rows have a label in this column that is none of its levels."""
    values = None if column.levels is None else frame.get(column.name)
    if column.levels is None or not isinstance(values, pd.Series):
        return np.zeros(len(frame), dtype=bool)
    kind_of(values, f"Column {column.name!r} of newdata")  # Refuses dates and lists.
    is_new: BoolArray = (
        factors.matched_codes(values, column.levels) < 0
    ) & values.notna().to_numpy()
    return is_new


def refuse_infinite(x: FloatArray, columns: tuple[Column, ...], what: str) -> None:
    infinite = np.isinf(x)
    if infinite.any():
        names = [columns[j].name for j in np.flatnonzero(infinite.any(axis=0))]
        raise DataError(
            f"{what} has infinite values in {listing(names)}. Replace them with finite numbers, "
            "or with NaN to treat them as missing."
        )


def _describe(name: Hashable, values: pd.Series) -> Column:
    what = f"Column {name!r}"
    kind = kind_of(values, what)
    if kind == "numbers":
        return Column(name)
    if kind == "logical":
        return Column(name, (False, True))
    levels = factors.levels_of(values, what)
    if len(levels) > MOST_LEVELS:
        advice = factors.stray_text_advice(levels) or (
            "Drop it if it is an identifier, convert it if it holds numbers, or merge its rare "
            "levels."
        )
        raise DataError(
            f"{what} has {len(levels):,} levels; the limit is {MOST_LEVELS:,}. {advice}"
        )
    declared = isinstance(values.dtype, pd.CategoricalDtype)
    _warn_of_suspect_levels(levels, len(values), declared, what)
    return Column(name, levels, declared and bool(values.cat.ordered))


def _warn_of_suspect_levels(
    levels: tuple[Hashable, ...], n_rows: int, declared: bool, what: str
) -> None:
    number = None if declared else factors.number_held_as_text(levels)
    if number is not None and (advice := factors.stray_text_advice(levels)):
        warn(
            f"{what} is treated as a factor. {advice} If it is a factor, confirm that with "
            ".astype('category')."
        )
        return
    if number is not None:
        warn(
            f"{what} holds numbers as text, such as {number!r}, and is treated as a factor. "
            "Convert it with pd.to_numeric (or read it with decimal=','), or confirm that it is "
            "a factor with .astype('category')."
        )
    elif len(levels) > 20 and len(levels) > n_rows / 2:
        warn(
            f"{what} has {len(levels)} different labels in {n_rows} rows, like an identifier or "
            "a date read as text. Drop it unless it really is a predictor."
        )
    factors.warn_of_near_duplicates(levels, what)


def _encode(values: pd.Series, column: Column, what: str) -> FloatArray:
    where = f"Column {column.name!r} of {what}"
    kind = kind_of(values, where)
    if column.levels is None:
        if kind == "labels" and values.notna().any():
            raise DataError(_text_for_numbers(values, where))
        return np.full(len(values), np.nan) if kind == "labels" else as_floats(values)
    codes = factors.matched_codes(values, column.levels)
    is_unseen = (codes < 0) & values.notna().to_numpy()
    if is_unseen.any():
        unseen = values[is_unseen].unique()
        raise DataError(
            f"{where} has levels that training did not: {listing(unseen)}. Its levels are "
            f"{listing(column.levels)}.{factors.why_unmatched(unseen[0], column.levels)} Recode "
            "these values to one of its levels, or predict with unseen='missing' to take them as "
            "missing values; or train with a recipe whose step_novel or step_other gives them a "
            "level. To keep every level, as an R factor does, convert with pe.factor before "
            "splitting."
        )
    factors.warn_of_levels_read_as_missing(codes, column.levels, where)
    return np.where(codes < 0, np.nan, codes)


def _text_for_numbers(values: pd.Series, where: str) -> str:
    distinct = values.dropna().unique()
    strays = factors.stray_text(distinct)
    advice = factors.missing_marker_advice(strays) if strays else "Convert it with pd.to_numeric."
    example = factors.number_held_as_text(tuple(distinct)) or distinct[0]
    return (
        f"{where} holds text or categories ({values.dtype}, such as "
        f"{listing(strays[:8] or [example])}), but held numbers in training. {advice}"
    )
