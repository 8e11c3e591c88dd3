"""What analyses and plots ask of anything fitted: its members, held-out predictions and outcome.

A new kind of result joins all of them by subclassing one of two classes:

- `Model`, if it makes one prediction for each row. It gives `tuned` and `predict_matrix`, and
  overrides `held_out_predictions` if it changes those of `tuned`. An ensemble also gives `members`
  and `member_importance`. Thresholds, intervals and `as_estimator` then come with the class.
- `Fitted`, if it only holds or wraps models. It gives `members` and `as_model`.

Neither has any state, so neither affects saved files.
"""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import flag, fraction
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.dataset import Dataset
from pyensemble.data.design import Column
from pyensemble.data.outcome import Outcome
from pyensemble.methods.record import Prediction, Wanted, likeliest_classes
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.intervals import ErrorSizes
from pyensemble.model.new_rows import NewRows, Unseen, predict_in_chunks
from pyensemble.rng import RandomStream, Seed, as_stream

if TYPE_CHECKING:
    from pyensemble.model.adjusted import ThresholdedModel
    from pyensemble.model.estimator_face import FittedEstimator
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

    def with_threshold(self, threshold: float, positive: Hashable = None) -> "ThresholdedModel":
        """A new model, whose label is `positive` where its probability is strictly above that.

        Parameters
        ----------
        threshold : float
            From 0 to 1; see `choose_threshold`.
        positive : label, optional
            One of the two classes; by default the first.
        """
        from pyensemble.model.adjusted import thresholded

        return thresholded(require_model(self, "with_threshold"), threshold, positive)

    def as_estimator(self) -> "FittedEstimator":
        """This model as a fitted scikit-learn estimator, which takes the raw columns.

        It is for tools that inspect a model or score it on new rows, such as
        `permutation_importance`, `PartialDependenceDisplay` and `shap.Explainer`.
        """
        from pyensemble.model.estimator_face import FittedClassifier, FittedRegressor

        model = require_model(self, "as_estimator")
        return FittedRegressor(model) if model.levels is None else FittedClassifier(model)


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

    @property
    def training_set(self) -> Dataset:
        """The rows that it was fitted to, as far as they were kept."""
        return self.tuned.dataset

    @property
    def has_probabilities(self) -> bool:
        """Whether it can predict class probabilities."""
        return self.levels is not None and self.tuned.model_info.has_probabilities

    def as_model(self) -> "Model":
        return self

    def unadjusted(self) -> "Model":
        """The model under any calibration and threshold."""
        return self

    def input_columns(self) -> tuple[Column, ...]:
        """The columns of the user's table that predicting reads, in the table's order."""
        read = self.tuned.features.schema
        return tuple(c for c in self.tuned.dataset.schema.columns if c.name in read.names)

    def training_predictors(self) -> pd.DataFrame | None:
        """The user's columns for each of the rows of `tuned`, if they were kept."""
        return self.tuned.dataset.frame()

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        """A column per class, or the one column of a regression."""
        raise NotImplementedError

    def predict_rows(self, rows: NewRows, wanted: Wanted, stream: RandomStream) -> Prediction:
        """Numbers or class positions, and class probabilities."""
        matrix = self.predict_matrix(rows, stream)
        if self.levels is None:
            return Prediction(matrix[:, 0])
        return Prediction(likeliest_classes(matrix), matrix)

    def predict_interval(
        self,
        newdata: TableLike,
        level: float = 0.9,
        adaptive: bool = False,
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.DataFrame:
        """Conformal prediction intervals for a regression, as columns `pred`, `lwr` and `upr`.

        The half-width is a quantile of the absolute held-out residuals. Coverage is close to
        `level` on average over rows like the training rows, whatever the noise's distribution.

        Parameters
        ----------
        newdata : DataFrame or array
        level : float
        adaptive : bool
            Let the width follow the residuals' size, as a smooth function of the prediction and
            of up to three predictors. That evens out the coverage, though it is still not promised
            for any one region.
        unseen : {"error", "missing"}
            As for `predict`.
        rng : RandomStream or int, optional
        """
        if self.levels is not None:
            raise ArgumentError("predict_interval is for regression; classes have probabilities.")
        level, stream = fraction("level", level), as_stream(rng)
        half_width = self._error_sizes(flag("adaptive", adaptive)).half_width(level, adaptive)

        def bands(rows: NewRows) -> FloatArray:
            predicted = self.predict_matrix(rows, stream)[:, 0]
            half = half_width(predicted, rows)
            return np.column_stack([predicted, predicted - half, predicted + half])

        index, values = predict_in_chunks(newdata, bands, unseen)
        return pd.DataFrame(values, index, ["pred", "lwr", "upr"])

    def error_sizes_to_keep(self) -> ErrorSizes | None:
        """What `predict_interval` will need once the held-out predictions are gone."""
        return self._error_sizes(True) if self.levels is None and self.tuned.held_out else None

    def _error_sizes(self, adaptive: bool) -> ErrorSizes:
        tuned = self.tuned
        if tuned.trimmed and tuned.trimmed.error_sizes:
            return tuned.trimmed.error_sizes
        if not tuned.held_out:
            raise ArgumentError(
                "Intervals come from held-out predictions, and this model has none. Train it with "
                'a control such as "cv".'
            )
        return self._scaled_error_sizes if adaptive else ErrorSizes.of(*self._residuals()[1:])

    @cached_property
    def _scaled_error_sizes(self) -> ErrorSizes:
        (rows, observed, predicted), predictors = self._residuals(), self.training_predictors()
        known = None if predictors is None else predictors.iloc[rows]
        return ErrorSizes.scaled(observed, predicted, known, self.input_columns())

    def _residuals(self) -> tuple[IntArray, FloatArray, FloatArray]:
        """The rows that were held out, with their outcomes and predictions."""
        held = self.tuned.held_out[self.tuned.best]
        # The mean of a single model's repeats is a bagged model, whose errors are smaller.
        rows, matrix = held.by_row() if self.members() else held.once_by_row()
        return rows, self.tuned.dataset.outcome.values[rows], matrix[:, 0]

    def held_out_predictions(self, name: str) -> Predicted:
        """The mean prediction of each row that was ever held out. Errors call the model `name`."""
        rows, matrix = self.every_held_out(name).by_row()
        observed = self.tuned.dataset.outcome.values[rows]
        return Predicted(rows, Outcome(observed, self.levels), matrix)

    def every_held_out(self, name: str) -> HeldOutPredictions:
        """The selected candidate's predictions in every resample, with any probabilities."""
        tuned = self.tuned
        if tuned.trimmed:
            raise DataError(
                f"Model {name!r} was trimmed of its held-out predictions. Use the model as it was "
                "before trim(), or pass newdata and y."
            )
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
        return held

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


def require_model(given: object, function: str) -> Model:
    model = require_fitted(given, function).as_model()
    if model is None:
        raise ArgumentError(
            f"{function} needs one model, and this is a list of them. Choose a member, such as "
            "models[0], or combine them with pe.caret_stack."
        )
    return model
