"""Models that are fitted to a table: by `train`, or by a user's own `fit` and `pred`."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.design import Column, Design
from pyensemble.data.factors import codes_of
from pyensemble.data.outcome import Outcome
from pyensemble.data.schema import Schema
from pyensemble.methods.record import Candidate, Context, Method, Prediction, Wanted
from pyensemble.model.fit import Adapter
from pyensemble.model.new_rows import NewRows
from pyensemble.model.train import Train


@dataclass(frozen=True, eq=False)
class TableModel:
    """`model` predicts for a table of `columns`, through the user's `pred` if there is one."""

    model: Any
    pred: Callable[..., Any] | None
    columns: tuple[Column, ...]
    classes: tuple[Hashable, ...] | None

    def predict(self, x: FloatArray, wanted: Wanted, context: Context) -> Prediction:
        frame = Schema(self.columns).decode(x)
        if self.pred is None and isinstance(self.model, Train):
            return self._from_train(self.model.predict_rows(NewRows(frame), wanted, context.rng))
        table = self._own_table(frame, wanted)
        if len(table) != len(x):
            raise DataError(f"pred returned {len(table)} predictions for {len(x)} rows.")
        if self.classes is None:
            return Prediction(table["pred"].to_numpy(np.float64))
        codes = codes_of(table["pred"], self.classes)
        if ((codes < 0) & table["pred"].notna()).any():
            raise DataError(f"pred must return the classes {listing(self.classes)}.")
        if not wanted.probabilities:
            return Prediction(codes)
        if not any(label in table for label in self.classes):
            raise ArgumentError(
                "This model gives no class probabilities. Have pred return a DataFrame with the "
                "column pred and one for each class."
            )
        chances = table.reindex(columns=list(self.classes), fill_value=0)
        return Prediction(codes, chances.to_numpy(np.float64))

    def _own_table(self, frame: pd.DataFrame, wanted: Wanted) -> pd.DataFrame:
        if self.pred is None and not hasattr(self.model, "predict"):
            raise ArgumentError(
                f"fit returned a {type(self.model).__name__}, which cannot predict. Give pred too."
            )
        made = self.pred(self.model, frame) if self.pred else self.model.predict(frame)
        if isinstance(made, pd.DataFrame):
            if "pred" not in made:
                raise DataError("A DataFrame from pred needs the predictions in a column 'pred'.")
            return made
        table = pd.DataFrame({"pred": np.ravel(made)})
        if self.pred is None and wanted.probabilities and hasattr(self.model, "predict_proba"):
            chances = pd.DataFrame(self.model.predict_proba(frame), columns=self.model.classes_)
            return pd.concat([table, chances], axis=1)
        return table

    def _from_train(self, made: Prediction) -> Prediction:
        """A resample may lack a class, and the `Train` then numbers the others differently."""
        if self.classes is None or self.model.levels == self.classes:
            return made
        places = np.array([self.classes.index(label) for label in self.model.levels or ()])
        return Adapter(None, (), False, 0, len(self.classes), places).restore(made)


def as_table(design: Design) -> tuple[pd.DataFrame, pd.Series]:
    """The predictors and the outcome, as a user's functions get them."""
    frame = Schema(design.columns).decode(design.x)
    return frame, Outcome(design.y, design.classes).as_series(frame.index, None)


def table_method() -> Method:
    """The record of a selection whose final model is a `TableModel`."""
    return Method(
        name="selection",
        label="The function set's own model",
        fit=_never_fit,
        predict=_predict_table,
        takes_factors=True,
        takes_missing=True,
        takes_empty_classes=True,
        made_from=("selection", {}),
    )


def _never_fit(design: Design, candidate: Candidate, context: Context) -> Any:
    raise ArgumentError("Only rfe and sbf can fit this method, since they have its functions.")


def _predict_table(
    model: TableModel,
    x: FloatArray,
    candidates: Sequence[Candidate],
    wanted: Wanted,
    context: Context,
) -> list[Prediction]:
    return [model.predict(x, wanted, context)]
