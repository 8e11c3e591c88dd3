"""The one path by which models, lists and stacks predict a user's table."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import DataError, collected_warnings, listing, warn
from pyensemble.data.design import Column
from pyensemble.data.schema import (
    Schema,
    as_frame,
    is_unnamed,
    new_level_rows,
    without_new_levels,
)

Unseen: TypeAlias = Literal["error", "missing"]
"""What becomes of a level that training lacked: an error, or a missing value."""

# Memory for encoded rows and members' predictions stays bounded, however long the table is.
_CHUNK_CELLS = 4_000_000
_CHUNK_ROWS = 65_536


class NewRows:
    """Rows to predict. Models that read the same columns share one encoding of them.

    `used` gathers the names of the columns that have been read. If `unseen` is a dict, a level
    that training lacked is read as missing, and its rows are marked there under the column's name.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        unnamed: bool = False,
        used: set[Hashable] | None = None,
        unseen: dict[Hashable, BoolArray] | None = None,
    ) -> None:
        self.frame = frame
        self.unnamed = unnamed
        self.used = set() if used is None else used
        self.unseen = unseen
        self._encoded: list[tuple[Schema, FloatArray]] = []

    def __len__(self) -> int:
        return len(self.frame)

    def encoded(self, schema: Schema) -> FloatArray:
        for known, x in self._encoded:
            if known is schema or known == schema:
                return x
        x = schema.encode(self._with_unseen_missing(schema.columns))
        self.used.update(schema.names)
        self._encoded.append((schema, x))
        return x

    def without_new_levels(self, columns: Sequence[Column]) -> "NewRows":
        """These rows, with any level that `columns` lack made missing."""
        frame = without_new_levels(self.frame, columns)
        return self if frame is self.frame else NewRows(frame, self.unnamed, self.used, self.unseen)

    def _with_unseen_missing(self, columns: Sequence[Column]) -> pd.DataFrame:
        if self.unseen is None:
            return self.frame
        marked = []
        for column in columns:
            if column.levels is not None and (is_new := new_level_rows(self.frame, column)).any():
                self.unseen[column.name] = is_new | self.unseen.get(column.name, False)
                marked.append(column)
        return without_new_levels(self.frame, marked)


def predict_in_chunks(
    newdata: Any, predict: Callable[[NewRows], NDArray[Any]], unseen: Unseen = "error"
) -> tuple[pd.Index, NDArray[Any]]:
    """The table's index and `predict`'s values, with one warning if any row has none."""
    frame = _as_rows(newdata)
    unnamed = is_unnamed(newdata, frame)
    size = max(1, min(_CHUNK_ROWS, _CHUNK_CELLS // max(frame.shape[1], 1)))
    used: set[Hashable] = set()
    is_lenient = choice("unseen", unseen, ("error", "missing")) == "missing"
    parts, marked = [], dict[Hashable, BoolArray]()
    with collected_warnings() as messages:
        for start in range(0, max(len(frame), 1), size):
            chunk = frame if len(frame) <= size else frame.iloc[start : start + size]
            rows = NewRows(chunk, unnamed, used, {} if is_lenient else None)
            parts.append(predict(rows))
            for name, is_new in (rows.unseen or {}).items():
                marked.setdefault(name, np.zeros(len(frame), bool))[start : start + size] = is_new
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    # Each chunk and each member may have said the same.
    for message in dict.fromkeys(messages):
        warn(message)
    _warn_of_missing(frame, used, values, marked)
    return frame.index, values


def labelled_frame(values: FloatArray, index: pd.Index, names: Sequence[Hashable]) -> pd.DataFrame:
    return pd.DataFrame(values, index, pd.Index(list(names), tupleize_cols=False), copy=False)


def _as_rows(newdata: Any) -> pd.DataFrame:
    is_series = isinstance(newdata, pd.Series)
    if is_series and newdata.index.inferred_type == "string" and not isinstance(newdata.name, str):
        raise DataError("newdata is a Series. For one row pass a frame: df.iloc[[i]].")
    return as_frame(newdata, "newdata")


def describe_unseen(frame: pd.DataFrame, marked: Mapping[Hashable, BoolArray]) -> str:
    """The start of a warning: each column's new levels, and how many rows have them."""
    found = "; ".join(
        f"{listing(frame[name][is_new].unique())} in {name!r} ({is_new.sum()} of {len(frame)} rows)"
        for name, is_new in marked.items()
    )
    return f"newdata has levels that training did not: {found}."


def _warn_of_missing(
    frame: pd.DataFrame,
    used: set[Hashable],
    values: NDArray[Any],
    marked: Mapping[Hashable, BoolArray],
) -> None:
    missing = np.isnan(values) if values.dtype.kind == "f" else values < 0
    rows = np.asarray(missing.any(axis=tuple(range(1, missing.ndim))))
    if marked:
        is_new = np.any(list(marked.values()), axis=0)
        lost = (rows & is_new).sum()
        result = f", which leaves {lost} of {len(rows)} rows without a prediction" if lost else ""
        warn(f"{describe_unseen(frame, marked)} They were taken as missing values{result}.")
        rows &= ~is_new
    if not rows.any():
        return
    gaps = frame.take(np.flatnonzero(rows)).isna().any()
    columns = [name for name, has_gap in gaps.items() if has_gap and name in used]
    cause = (
        f"they have missing values in {listing(columns)}. Fill those in; for numbers, training "
        'with pre_process="medianImpute" does that'
        if columns
        else "a model gave no number for them. Check them for extreme values"
    )
    warn(f"{rows.sum()} of {len(values)} rows could not be predicted and are missing: {cause}.")
