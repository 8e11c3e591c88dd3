"""Compares an imported model's predictions with those of the R object that it came from."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import PyensembleError, warn
from pyensemble.data.schema import Schema
from pyensemble.ensemble.stack import CaretStack
from pyensemble.methods.record import Wanted
from pyensemble.model.new_rows import NewRows
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream, as_stream
from r_compat.frames import to_r
from r_compat.importing.reading import ask
from r_compat.session import RError

TOLERANCE = 1e-8
_MOST_TRAINING_ROWS = 2000
# R draws among classes whose probabilities are within 1e-5 of each other.
_NEAR_TIE = 1e-4


class Checker:
    """Checks models one by one, and remembers those for which that was impossible."""

    def __init__(self, newdata: pd.DataFrame | None) -> None:
        self._newdata = newdata
        self._unchecked: dict[str, list[str]] = {}

    def rows_for(self, models: Sequence[Train], lenders: Sequence[Train]) -> pd.DataFrame | None:
        """Rows that all `models` can read: `newdata`, or else any that one of `lenders` kept."""
        if self._newdata is not None:
            return self._newdata
        needed = {column for model in models for column in model.features.schema.columns}
        for data in (lender.dataset for lender in (*models, *lenders)):
            if needed <= set(data.schema.columns) and (frame := data.frame()) is not None:
                return thinned(frame)
        return None

    def check(self, name: str, model: Any, r_model: Any, rows: pd.DataFrame | None) -> None:
        """Raise if a `Train` or a `CaretStack` disagrees with R about these rows."""
        if rows is None:
            self._skip(name, "R's object keeps no training rows. Pass some rows as newdata=")
            return
        members = model.models.values() if isinstance(model, CaretStack) else [model]
        rows = _as_read(rows, [member.features.schema for member in members])
        complete = rows.notna().all(axis=1).to_numpy()
        # One row that R cannot predict spoils all the others in its table.
        tables = [table for table in (rows[complete], rows[~complete]) if len(table)]
        obstacles = [_compare(name, model, r_model, table) for table in tables]
        if all(obstacles):
            self._skip(name, obstacles[0] or "" if obstacles else "newdata has no rows")

    def warn_of_unchecked(self) -> None:
        for reason, names in self._unchecked.items():
            warn(
                f"Imported, but not checked against R's predictions: {', '.join(names)}. {reason}."
            )

    def _skip(self, name: str, reason: str) -> None:
        self._unchecked.setdefault(reason, []).append(name)


def thinned(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[:: 1 + len(frame) // _MOST_TRAINING_ROWS]


def _as_read(rows: pd.DataFrame, schemas: Sequence[Schema]) -> pd.DataFrame:
    """Only the columns that the models read, each with the type that it had in training."""
    columns: dict[Any, pd.Series] = {}
    for schema in dict.fromkeys(schemas):
        columns |= dict(schema.decode(schema.encode(rows)).items())
    return pd.DataFrame(columns)


def _compare(name: str, model: Any, r_model: Any, rows: pd.DataFrame) -> str | None:
    """Raises on a disagreement, and returns the obstacle if nothing could be compared."""
    r_rows, new_rows = to_r(rows.reset_index(drop=True)), NewRows(rows)
    stream = as_stream(0)  # Ties must not draw from the user's stream.

    def in_r(kind: str) -> FloatArray:
        made: FloatArray = ask("r_predictions", r_model, r_rows, kind)
        if len(made) != len(rows):
            raise RError(f"R gave {len(made)} predictions for {len(rows)} rows")
        return made.reshape(len(rows), -1)

    try:
        is_compared = _compare_kinds(name, model, new_rows, stream, in_r)
    except RError as error:
        return str(error).rstrip(".")
    return None if is_compared else "No row could be predicted, for all have missing values"


def _compare_kinds(
    name: str, model: Any, rows: NewRows, stream: RandomStream, in_r: Callable[[str], FloatArray]
) -> bool:
    theirs = in_r("raw")
    if isinstance(model, CaretStack) or model.levels is None:
        return _require_agreement(name, model.predict_matrix(rows, stream), theirs, rows)
    labels = model.predict_rows(rows, Wanted(True, False), stream).values[:, None]
    labels = np.where(labels < 0, np.nan, labels)
    if not getattr(model.final_model, "prob_model", True):
        return _require_agreement(name, labels, theirs, rows)
    probabilities = model.predict_matrix(rows, stream)
    is_compared = _require_agreement(name, probabilities, in_r("prob"), rows)
    theirs[_is_tied(probabilities / getattr(model.final_model, "cutoff_", 1))] = np.nan
    _require_agreement(name, labels, theirs, rows)
    return is_compared


def _is_tied(scores: FloatArray) -> BoolArray:
    ranked = np.sort(scores, axis=1)
    return np.asarray(ranked[:, -1] - ranked[:, -2] < _NEAR_TIE)


def _require_agreement(name: str, ours: FloatArray, theirs: FloatArray, rows: NewRows) -> bool:
    # R sometimes gets past a missing value that it has no use for, where we give no prediction.
    declined = np.isnan(ours) & rows.frame.isna().any(axis=1).to_numpy()[:, None]
    compared = np.isfinite(theirs) & ~declined
    with np.errstate(invalid="ignore"):
        gaps = np.where(compared, np.abs(ours - theirs), 0)
    size = np.abs(theirs[compared]).max(initial=1)
    wrong = ~(gaps <= TOLERANCE * size)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise PyensembleError(
            f"The import of {name} disagrees with R on {wrong.any(axis=1).sum()} of {len(rows)} "
            f"rows: the first is predicted as {ours[row, column]:.12g} here and "
            f"{theirs[row, column]:.12g} in R. The object was altered after fitting, or uses "
            "something that from_r does not know of. Train the model again with pyensemble."
        )
    return bool(compared.any())
