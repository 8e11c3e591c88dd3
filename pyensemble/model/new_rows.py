"""The one path by which models, lists and stacks predict a user's table."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError, collected_warnings, listing, warn
from pyensemble.data.design import Column
from pyensemble.data.schema import Schema, as_frame, is_unnamed, without_new_levels

# Memory for encoded rows and members' predictions stays bounded, however long the table is.
_CHUNK_CELLS = 4_000_000
_CHUNK_ROWS = 65_536


class NewRows:
    """Rows to predict. Models that read the same columns share one encoding of them.

    `used` gathers the names of the columns that have been read.
    """

    def __init__(
        self, frame: pd.DataFrame, unnamed: bool = False, used: set[Hashable] | None = None
    ) -> None:
        self.frame = frame
        self.unnamed = unnamed
        self.used = set() if used is None else used
        self._encoded: list[tuple[Schema, FloatArray]] = []

    def __len__(self) -> int:
        return len(self.frame)

    def encoded(self, schema: Schema) -> FloatArray:
        for known, x in self._encoded:
            if known is schema or known == schema:
                return x
        x = schema.encode(self.frame)
        self.used.update(schema.names)
        self._encoded.append((schema, x))
        return x

    def without_new_levels(self, columns: Sequence[Column]) -> "NewRows":
        """These rows, with any level that `columns` lack made missing."""
        frame = without_new_levels(self.frame, columns)
        return self if frame is self.frame else NewRows(frame, self.unnamed, self.used)


def predict_in_chunks(
    newdata: Any, predict: Callable[[NewRows], NDArray[Any]]
) -> tuple[pd.Index, NDArray[Any]]:
    """The table's index and `predict`'s values, with one warning if any row has none."""
    frame = _as_rows(newdata)
    unnamed = is_unnamed(newdata, frame)
    size = max(1, min(_CHUNK_ROWS, _CHUNK_CELLS // max(frame.shape[1], 1)))
    used: set[Hashable] = set()
    with collected_warnings() as messages:
        if len(frame) <= size:
            values = predict(NewRows(frame, unnamed, used))
        else:
            chunks = (frame.iloc[start : start + size] for start in range(0, len(frame), size))
            values = np.concatenate([predict(NewRows(chunk, unnamed, used)) for chunk in chunks])
    # Each chunk and each member may have said the same.
    for message in dict.fromkeys(messages):
        warn(message)
    _warn_of_missing(frame, used, values)
    return frame.index, values


def labelled_frame(values: FloatArray, index: pd.Index, names: Sequence[Hashable]) -> pd.DataFrame:
    return pd.DataFrame(values, index, pd.Index(list(names), tupleize_cols=False), copy=False)


def _as_rows(newdata: Any) -> pd.DataFrame:
    is_series = isinstance(newdata, pd.Series)
    if is_series and newdata.index.inferred_type == "string" and not isinstance(newdata.name, str):
        raise DataError("newdata is a Series. For one row pass a frame: df.iloc[[i]].")
    return as_frame(newdata, "newdata")


def _warn_of_missing(frame: pd.DataFrame, used: set[Hashable], values: NDArray[Any]) -> None:
    missing = np.isnan(values) if values.dtype.kind == "f" else values < 0
    if not missing.any():
        return
    rows = missing.reshape(len(values), -1).any(axis=1)
    gaps = frame.take(np.flatnonzero(rows)).isna().any()
    columns = [name for name, has_gap in gaps.items() if has_gap and name in used]
    cause = (
        f"they have missing values in {listing(columns)}. Fill those in; for numbers, training "
        'with pre_process="medianImpute" does that'
        if columns
        else "a model gave no number for them. Check them for extreme values"
    )
    warn(f"{rows.sum()} of {len(values)} rows could not be predicted and are missing: {cause}.")
