"""From the user's table to the rows that a mapping routes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError
from pyensemble.data.design import Design
from pyensemble.data.factors import codes_of
from pyensemble.data.outcome import per_row
from pyensemble.data.schema import Schema, as_frame, kind_of
from pyensemble.learners.base import checked_weights
from pyensemble.subsets.views import Rows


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
        present = frame.columns.tolist()
        for j in (*self.keys, *self.unread):
            column = self.schema.columns[j]
            if present.count(column.name) != 1:
                continue
            if j in self.unread:
                readable[column.name] = 0.0
            elif column.levels is not None:
                codes = codes_of(frame[column.name], column.levels)
                readable[column.name] = pd.Categorical.from_codes(codes, column.levels)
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
