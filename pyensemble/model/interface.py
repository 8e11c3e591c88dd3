"""What analyses and plots ask of anything fitted: its members, held-out predictions and outcome.

A new kind of result joins all of them by subclassing one of two classes:

- `Model`, if it makes one prediction for each row. It gives `tuned` and `predict_matrix`, and
  overrides `held_out_predictions` if it changes those of `tuned`. An ensemble also gives `members`
  and `member_importance`.
- `Fitted`, if it only holds or wraps models. It gives `members` and `as_model`.

Neither has any state, so neither affects saved files.
"""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.outcome import Outcome
from pyensemble.model.new_rows import NewRows
from pyensemble.rng import RandomStream

if TYPE_CHECKING:
    from pyensemble.model.train import Train


class Predicted(NamedTuple):
    """Rows' positions, outcomes and predictions: a column per class, or one for a regression."""

    rows: IntArray
    outcome: Outcome
    matrix: FloatArray

    def of(self, level: Hashable) -> tuple[FloatArray, FloatArray]:
        """The predictions and outcomes of a regression; or one class's probability and 0 or 1."""
        if self.outcome.classes is None:
            return self.matrix[:, 0], self.outcome.values
        k = self.outcome.classes.index(level)
        return self.matrix[:, k], (self.outcome.values == k).astype(np.float64)


class Fitted:
    """A model, a list of models, a stack or a fitted SuperLearner."""

    def members(self) -> Mapping[str, "Model"]:
        """The models that this lists or combines, by name; none for a single model."""
        return {}

    def as_model(self) -> "Model | None":
        """What makes this one's own predictions; None for a list, which has only its members'."""
        return None


class Model(Fitted):
    """Whatever makes one prediction for each row."""

    @property
    def tuned(self) -> "Train":
        """The `Train` whose rows, resamples and scores are this model's."""
        raise NotImplementedError

    @property
    def levels(self) -> tuple[Hashable, ...] | None:
        """The classes, the event first; None for regression."""
        return self.tuned.dataset.outcome.classes

    def as_model(self) -> "Model":
        return self

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        """A column per class, or the one column of a regression."""
        raise NotImplementedError

    def held_out_predictions(self, name: str) -> Predicted:
        """The mean prediction of each row that was ever held out. Errors call the model `name`."""
        tuned = self.tuned
        if not tuned.held_out:
            raise DataError(
                f"Model {name!r} has no held-out predictions. Pass newdata and y, or train it with "
                "resampling."
            )
        held = tuned.held_out[tuned.best]
        if self.levels is not None and held.probabilities is None:
            raise DataError(
                f"Model {name!r} has no held-out class probabilities. Pass newdata and y, or train "
                "it with train_control(class_probs=True)."
            )
        rows, matrix = held.by_row()
        return Predicted(rows, Outcome(tuned.dataset.outcome.values[rows], self.levels), matrix)

    def member_importance(
        self, newdata: TableLike | None, stream: RandomStream, normalize: bool = True
    ) -> pd.Series:
        """For a model with members, how much it relies on each one's predictions."""
        raise NotImplementedError


def require_fitted(given: object, function: str) -> Fitted:
    if not isinstance(given, Fitted):
        raise ArgumentError(
            f"{function} takes a fitted model, list, stack or SuperLearner, not a "
            f"{type(given).__name__}. Fit names, specs and estimators with pe.train first."
        )
    return given
