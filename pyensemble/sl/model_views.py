"""A SuperLearner's learners as the `Model`s that plots and analyses take."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, NoReturn

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.outcome import Outcome
from pyensemble.model.interface import Model, Predicted
from pyensemble.model.new_rows import NewRows
from pyensemble.rng import RandomStream
from pyensemble.sl.inputs import complete_rows, is_binary
from pyensemble.sl.meta_methods import META_METHODS

if TYPE_CHECKING:
    from pyensemble.sl.single_fit import SuperLearnerFit

Predict = Callable[[NewRows, RandomStream], FloatArray]


class ColumnView(Model):
    """One column of held-out predictions, and perhaps a way to predict other rows."""

    def __init__(
        self, y: pd.Series, family: str, held_out: FloatArray, predict: Predict | None = None
    ) -> None:
        self._y, self._held_out, self._predict = y.to_numpy(), held_out, predict
        self._has_classes = family.endswith("binomial") and is_binary(self._y)

    @property
    def tuned(self) -> NoReturn:
        raise ArgumentError(
            "This needs a model from pe.train. For pe.sl's results, read cv_risk, z and predict(), "
            "or the summary() of sl.cv_super_learner."
        )

    @property
    def levels(self) -> tuple[Hashable, ...] | None:
        return (1, 0) if self._has_classes else None

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        if self._predict is None:
            raise ArgumentError("A nested run has only held-out predictions. Fit sl.super_learner.")
        return self._matrix(self._predict(rows, stream))

    def held_out_predictions(self, name: str) -> Predicted:
        observed = (1 - self._y).astype(np.int64) if self._has_classes else self._y
        rows = np.arange(len(observed))
        return Predicted(rows, Outcome(observed, self.levels), self._matrix(self._held_out))

    def _matrix(self, values: FloatArray) -> FloatArray:
        return np.column_stack([values, 1 - values] if self._has_classes else [values])


def column_views(fit: "SuperLearnerFit") -> tuple[Model, dict[str, Model]]:
    """The ensemble, whose held-out predictions combine Z, and its learners by name."""

    def one(position: int, rows: NewRows, stream: RandomStream) -> FloatArray:
        x = complete_rows(fit.schema, rows.frame, "newdata")
        return fit.learner_predictions(position, x, stream)

    def ensemble(rows: NewRows, stream: RandomStream) -> FloatArray:
        return fit.predict(rows.frame, only_sl=True, rng=stream).pred.to_numpy()

    z, view = fit.z.to_numpy(), partial(ColumnView, fit.y, fit.family)
    working = np.flatnonzero(~(fit.errors_in_cv_library | fit.errors_in_library))
    members: dict[str, Model] = {
        fit.library_names[j]: view(z[:, j], partial(one, j)) for j in working
    }
    combined = META_METHODS[fit.method].combined(z, fit.coef.to_numpy(), fit.control.trim_logit)
    return view(combined, ensemble), members
