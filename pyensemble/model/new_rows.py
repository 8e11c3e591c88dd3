"""The one path by which models, lists and stacks predict a user's table."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.data.design import Column
from pyensemble.data.factors import codes_of
from pyensemble.data.schema import Schema, as_frame, is_unnamed, kind_of

# Memory for encoded rows and members' predictions stays bounded, however long the table is.
_CHUNK_CELLS = 4_000_000
_CHUNK_ROWS = 65_536


class NewRows:
    """Rows to predict. Models that read the same columns share one encoding of them."""

    def __init__(self, frame: pd.DataFrame, unnamed: bool = False) -> None:
        self.frame = frame
        self.unnamed = unnamed
        self._encoded: list[tuple[Schema, FloatArray]] = []

    def __len__(self) -> int:
        return len(self.frame)

    def encoded(self, schema: Schema) -> FloatArray:
        for known, x in self._encoded:
            if known is schema or known == schema:
                return x
        x = schema.encode(self.frame)
        self._encoded.append((schema, x))
        return x

    def without_new_levels(self, columns: Sequence[Column]) -> "NewRows":
        """These rows, with any level that `columns` lack made missing."""
        frame = self.frame
        for column in columns:
            values = frame.get(column.name)
            if column.levels is not None and isinstance(values, pd.Series):
                kind_of(values, f"Column {column.name!r} of newdata")  # Refuses dates and lists.
                is_known = codes_of(values, column.levels) >= 0
                if not is_known.all():
                    frame = frame.copy(deep=False)
                    frame[column.name] = values.astype(object).where(is_known)
        return self if frame is self.frame else NewRows(frame, self.unnamed)


def predict_in_chunks(
    newdata: Any, predict: Callable[[NewRows], NDArray[Any]]
) -> tuple[pd.Index, NDArray[Any]]:
    """The table's index and `predict`'s values, with one warning if any row has none."""
    frame = _as_rows(newdata)
    unnamed = is_unnamed(newdata, frame)
    size = max(1, min(_CHUNK_ROWS, _CHUNK_CELLS // max(frame.shape[1], 1)))
    if len(frame) <= size:
        values = predict(NewRows(frame, unnamed))
    else:
        chunks = (frame.iloc[start : start + size] for start in range(0, len(frame), size))
        values = np.concatenate([predict(NewRows(chunk, unnamed)) for chunk in chunks])
    _warn_of_missing(frame, values)
    return frame.index, values


def labelled_frame(values: FloatArray, index: pd.Index, names: Sequence[Hashable]) -> pd.DataFrame:
    return pd.DataFrame(values, index, pd.Index(list(names), tupleize_cols=False), copy=False)


def _as_rows(newdata: Any) -> pd.DataFrame:
    is_series = isinstance(newdata, pd.Series)
    if is_series and newdata.index.inferred_type == "string" and not isinstance(newdata.name, str):
        raise DataError("newdata is a Series. For one row pass a frame: df.iloc[[i]].")
    return as_frame(newdata, "newdata")


def _warn_of_missing(frame: pd.DataFrame, values: NDArray[Any]) -> None:
    missing = np.isnan(values) if values.dtype.kind == "f" else values < 0
    if not missing.any():
        return
    rows = missing.reshape(len(values), -1).any(axis=1)
    columns = frame.columns[frame.iloc[rows].isna().any().to_numpy()]
    cause = (
        f"they have missing values in {listing(columns)}. Fill those in, or train with "
        'pre_process="medianImpute"'
        if len(columns)
        else "a model gave no number for them. Check them for extreme values"
    )
    warn(f"{rows.sum()} of {len(values)} rows could not be predicted and are missing: {cause}.")
