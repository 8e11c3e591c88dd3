"""A SuperLearner and its learners as the `Model`s that plots and analyses take."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.dataset import Dataset
from pyensemble.data.design import Column
from pyensemble.data.outcome import Outcome
from pyensemble.data.schema import Schema
from pyensemble.model.interface import Model, Predicted
from pyensemble.model.new_rows import NewRows
from pyensemble.rng import RandomStream
from pyensemble.sl.inputs import is_binary

_NOT_TRAINED = (
    "This needs a model from pe.train. For pe.sl's results, read coef, cv_risk, z and predict(), "
    "or the summary() of sl.cv_super_learner."
)


@dataclass(frozen=True, eq=False)
class ColumnView(Model):
    """One column of held-out predictions, and perhaps a way to predict other rows."""

    y: pd.Series
    family: str
    held_out: FloatArray
    predict: Callable[[NewRows, RandomStream], FloatArray] | None = None
    columns: tuple[Column, ...] = ()
    learners: Mapping[str, Model] = field(default_factory=dict)
    importance: Callable[[TableLike | None, RandomStream, bool], pd.Series] | None = None

    @property
    def tuned(self) -> NoReturn:
        raise ArgumentError(_NOT_TRAINED)

    @property
    def levels(self) -> tuple[Hashable, ...] | None:
        has_classes = self.family.endswith("binomial") and is_binary(self.y.to_numpy())
        return (1, 0) if has_classes else None

    @property
    def training_set(self) -> Dataset:
        outcome = self.held_out_predictions("").outcome
        return Dataset(self.y.index, outcome, Schema(self.columns), None, outcome_name=self.y.name)

    @property
    def has_probabilities(self) -> bool:
        return self.levels is not None

    def input_columns(self) -> tuple[Column, ...]:
        return self.columns

    def members(self) -> Mapping[str, Model]:
        return self.learners

    def member_importance(
        self, newdata: TableLike | None, stream: RandomStream, normalize: bool = True
    ) -> pd.Series:
        if self.importance is None:
            raise ArgumentError(_NOT_TRAINED)
        return self.importance(newdata, stream, normalize)

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        if self.predict is None:
            raise ArgumentError("A nested run has only held-out predictions. Fit sl.super_learner.")
        return self._matrix(self.predict(rows, stream))

    def held_out_predictions(self, name: str) -> Predicted:
        y = self.y.to_numpy()
        outcome = Outcome((1 - y).astype(np.int64) if self.levels else y, self.levels)
        return Predicted(np.arange(len(y)), outcome, self._matrix(self.held_out))

    def _matrix(self, values: FloatArray) -> FloatArray:
        return np.column_stack([values, 1 - values] if self.levels else [values])
