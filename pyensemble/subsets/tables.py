"""The user's table: how it is read into rows, and what each wrapped estimator sees of them."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError
from pyensemble.data.contrasts import level_text
from pyensemble.data.design import Column, Design
from pyensemble.data.factors import from_codes, matched_codes
from pyensemble.data.outcome import per_row
from pyensemble.data.schema import Schema, as_frame, kind_of
from pyensemble.learners import foreign
from pyensemble.learners.base import Learner, checked_weights

# Indicators for a key of more levels would cost the model of all rows more than every subset's.
MOST_ENCODED_KEY_LEVELS = 50


class Rows(NamedTuple):
    """Rows in two forms: encoded like a design's `x`, and as the user gave them."""

    x: FloatArray
    given: Any

    def take(self, positions: IntArray) -> "Rows":
        given = None if self.given is None else self.given.take(positions, axis=0)
        return Rows(self.x[positions], given)


@dataclass(frozen=True)
class View:
    """The table that one estimator is fitted to and predicts from.

    Attributes
    ----------
    columns : the visible columns by their position in `x`; None for the table as it was given.
    fills : by position, the encoded values that stand in for a key that is missing or new.
    whole_factors : whether factors stay Categoricals, instead of becoming an indicator per level.
    named : whether to make a DataFrame rather than an array.
    dropped : positions to leave out of the table as it was given.
    """

    columns: dict[int, Column] | None
    fills: dict[int, FloatArray]
    whole_factors: bool = False
    named: bool = False
    dropped: tuple[int, ...] = ()

    def table(self, rows: Rows) -> Any:
        if self.columns is None:
            kept = np.delete(np.arange(rows.x.shape[1]), list(self.dropped))
            return rows.given.take(kept, axis=1) if self.dropped else rows.given
        if self.fills or any(column.levels is not None for column in self.columns.values()):
            values = np.hstack([self._encoded(rows.x[:, j], j) for j in self.columns])
        else:
            values = rows.x[:, list(self.columns)]
        return self._frame(values) if self.named or self.whole_factors else values

    def names(self) -> list[Hashable]:
        return [name for j in self.columns or () for name in self._names(j)]

    def _column(self, j: int) -> Column:
        return (self.columns or {})[j]

    def _indicated(self, j: int) -> range | None:
        """The levels that get an indicator, or None if the column stays one column."""
        column = self._column(j)
        if column.levels is None or column.is_logical:
            return None
        if not self.whole_factors:
            return range(len(column.levels))
        return range(1, len(column.levels)) if j in self.fills else None

    def _names(self, j: int) -> list[Hashable]:
        column, indicated = self._column(j), self._indicated(j)
        if indicated is None:
            return [column.name]
        return [f"{column.name}={level_text((column.levels or ())[k])}" for k in indicated]

    def _encoded(self, values: FloatArray, j: int) -> FloatArray:
        indicated = self._indicated(j)
        block = values[:, None] if indicated is None else values[:, None] == np.array(indicated)
        fill = self.fills.get(j, np.array([np.nan]))
        if indicated is not None and j in self.fills:
            fill = fill[indicated.start :]
        return np.where(np.isnan(values)[:, None], fill, block)

    def _frame(self, values: FloatArray) -> pd.DataFrame:
        frame = pd.DataFrame(values, columns=[str(name) for name in self.names()], copy=False)
        for j, column in (self.columns or {}).items():
            if column.levels is not None and not column.is_logical and self._indicated(j) is None:
                codes = frame[str(column.name)].fillna(-1).to_numpy(np.int64)
                factor = from_codes(codes, column.levels, column.ordered)
                frame[str(column.name)] = factor
        return frame


def view_for(
    estimator: Any,
    columns: Sequence[Column],
    rows: Rows,
    *,
    hidden: Collection[int] = (),
    keys: Collection[int] = (),
    encode: bool | str = "auto",
) -> View:
    """A view without the `hidden` columns, in which the `keys` may be missing or new."""
    visible = {j: column for j, column in enumerate(columns) if not column.carried}
    crowded = [j for j in keys if len(columns[j].levels or ()) > MOST_ENCODED_KEY_LEVELS]
    shown = {j: c for j, c in visible.items() if j not in hidden and j not in crowded} or visible
    sizes = [len(column.levels) for column in shown.values() if column.levels is not None]
    is_ours = isinstance(estimator, Learner)
    is_native = (
        encode == "auto"
        and not is_ours
        and foreign.takes_factors(estimator)
        and foreign.holds_levels(estimator, max(sizes, default=0))
    )
    if is_native and foreign.takes_missing(estimator):
        keys = [j for j in keys if columns[j].levels is None]
    fills = {j: _typical(rows.x[:, j], columns[j]) for j in keys if j in shown}
    named = isinstance(rows.given, pd.DataFrame) and all(isinstance(c.name, str) for c in columns)
    return View(shown, fills, bool(sizes) and (is_ours or is_native), named)


AS_GIVEN = View(None, {})


def _typical(values: FloatArray, column: Column) -> FloatArray:
    """A number's mean, or the share of each of a factor's levels."""
    known = values[~np.isnan(values)]
    if column.levels is None or column.is_logical:
        return np.array([known.sum() / max(len(known), 1)])
    counts = np.bincount(known.astype(np.int64), minlength=len(column.levels))
    return counts / max(len(known), 1)


@dataclass(frozen=True)
class Reader:
    """Checks and encodes tables like the training table.

    Attributes
    ----------
    keys : positions of the mapping's columns, where a new level counts as a missing one.
    unread : positions of the columns that only the wrapped estimators read, whatever they hold.
    is_frame : whether the wrapped estimators were fitted to a DataFrame.
    """

    schema: Schema
    keys: tuple[int, ...]
    unread: tuple[int, ...]
    is_frame: bool

    @classmethod
    def infer(cls, table: Any, keys: tuple[int, ...], keys_only: bool) -> "Reader":
        frame = as_frame(table, "X")
        unread = tuple(j for j in range(frame.shape[1]) if keys_only and j not in keys)
        blanked = frame.copy(deep=False)
        for j in unread:
            blanked.isetitem(j, np.zeros(len(frame)))
        return cls(Schema.infer(blanked), keys, unread, isinstance(table, pd.DataFrame))

    def rows(self, table: Any) -> Rows:
        """The rows of a frame, whose columns are matched by name, or of a checked array."""
        names = self.schema.names
        if not isinstance(table, pd.DataFrame):
            given = pd.DataFrame(table, columns=names) if self.is_frame else table
            return Rows(np.asarray(table, dtype=np.float64), given)
        x = self.schema.encode(self._readable(table), "X")
        return Rows(x, table[names] if self.is_frame else x)

    def with_all_levels(self, rows: Rows) -> Any:
        """The given table with its factors as Categoricals, so that any part knows every level."""
        if not self.is_frame:
            return rows.given
        table = rows.given.copy(deep=False)
        for j, column in enumerate(self.schema.columns):
            if column.levels is not None and not column.is_logical:
                table.isetitem(j, table.iloc[:, j].astype("category"))
        return table

    def key_values(self, rows: Rows, positions: IntArray) -> str:
        """An example of these rows' keys, for a message."""
        row = pd.DataFrame(rows.given[positions[0] : positions[0] + 1]).astype(object).iloc[0]
        pairs = [f"{self.schema.names[j]!r} = {row.iloc[j]!r}" for j in self.keys]
        return f", such as {' and '.join(pairs)}" if pairs else ""

    def _readable(self, frame: pd.DataFrame) -> pd.DataFrame:
        readable = frame.copy(deep=False)
        present: list[Hashable] = list(frame.columns)
        for j in (*self.keys, *self.unread):
            column = self.schema.columns[j]
            if present.count(column.name) != 1:
                continue
            if j in self.unread:
                readable[column.name] = 0.0
            elif column.levels is not None:
                codes = matched_codes(frame[column.name], column.levels)
                readable[column.name] = from_codes(codes, column.levels)
        return readable


def as_table(estimator: Any, X: Any, reset: bool) -> Any:
    """A DataFrame, or an array of numbers that has been checked against the estimator."""
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if not isinstance(X, pd.DataFrame) and _holds_text(X):
        X = pd.DataFrame(np.array(X, dtype=object)).infer_objects()
    has_factors = not reset and any(c.levels for c in estimator.reader_.schema.columns)
    if has_factors:
        return as_frame(X, "X")
    if not isinstance(X, pd.DataFrame):
        return validate_data(estimator, X, reset=reset, ensure_all_finite="allow-nan")
    if reset:
        validate_data(estimator, X, skip_check_array=True)
    return X


def paired_with(X: Any, values: Any) -> Any:
    """Values that come one to a row; their index means nothing unless `X` has one too."""
    unindexed = isinstance(values, pd.Series) and not isinstance(X, pd.DataFrame)
    return values.reset_index(drop=True) if unindexed else values


def training_rows(
    estimator: Any, reader: Reader, rows: Rows, y: Any, sample_weight: Any
) -> tuple[Design, Rows]:
    """The rows of positive weight with their outcomes. Sets a classifier's `classes_`."""
    if not rows.x.size:
        raise DataError(f"X has the shape {rows.x.shape}, so there is nothing to fit.")
    outcome, classes = read_target(estimator, y, rows), None
    if is_classifier(estimator):
        check_classification_targets(outcome)
        estimator.classes_, outcome = np.unique(outcome, return_inverse=True)
        classes = tuple(estimator.classes_.tolist())
    weights = read_sample_weight(sample_weight, rows)
    design = Design(rows.x, reader.schema.columns, outcome, classes, weights)
    if weights is None or weights.all():
        return design, rows
    counted = np.flatnonzero(weights)
    return design.take(counted), rows.take(counted)


def read_target(estimator: Any, y: Any, rows: Rows) -> NDArray[Any]:
    """Labels for a classifier, and floats for a regressor."""
    if y is None:
        raise DataError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    if isinstance(y, pd.Series) and y.isna().any():
        raise DataError(f"y has {y.isna().sum()} missing value(s) (NaN). Drop those rows.")
    values = column_or_1d(np.asarray(y), warn=True)
    _check_alignment(y if isinstance(y, pd.Series | pd.DataFrame) else values, rows, "y")
    if values.dtype.kind in "OU" and not is_classifier(estimator):
        if kind_of(pd.Series(values), "y") == "labels":
            raise DataError(f"y holds labels, such as {values[0]!r}. Use MappedClassifier.")
        values = values.astype(np.float64)
    assert_all_finite(values, input_name="y")
    return values if is_classifier(estimator) else values.astype(np.float64)


def read_sample_weight(sample_weight: Any, rows: Rows) -> FloatArray | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, pd.Series):
        _check_alignment(sample_weight, rows, "sample_weight")
    return checked_weights(sample_weight, len(rows.x))


def _check_alignment(values: Any, rows: Rows, what: str) -> None:
    is_frame = isinstance(rows.given, pd.DataFrame)
    per_row(values, rows.given.index if is_frame else pd.RangeIndex(len(rows.x)), what, is_frame)


def _holds_text(X: Any) -> bool:
    if not isinstance(X, np.ndarray | list) or np.asarray(X).dtype.kind not in "OU":
        return False
    return np.ndim(X) == 2 and any(isinstance(value, str) for value in np.asarray(X).flat)
