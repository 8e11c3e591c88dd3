"""Models' predictions beside the outcomes, for held-out rows or for new ones."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.analysis.comparison import named_models
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.factors import codes_of
from pyensemble.data.outcome import Outcome, per_row, read_outcome
from pyensemble.data.schema import as_frame
from pyensemble.ensemble.stack import CaretStack
from pyensemble.model.new_rows import predict_in_chunks
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream, as_stream

Model = Train | CaretStack


class Predicted(NamedTuple):
    """Outcomes, and for each a prediction: a column per class, or the one of a regression."""

    outcome: Outcome
    matrix: FloatArray

    def of(self, level: Hashable) -> tuple[FloatArray, FloatArray]:
        """The predictions and outcomes of a regression; or one class's probability and 0 or 1."""
        if self.outcome.classes is None:
            return self.matrix[:, 0], self.outcome.values
        k = self.outcome.classes.index(level)
        return self.matrix[:, k], (self.outcome.values == k).astype(np.float64)


def stream_aside() -> RandomStream:
    """Looking at a plot must not change the numbers that the rest of a script gets."""
    return as_stream(None).copy()


def unwrapped(model: Any) -> Any:
    """The stack inside a fitted SuperLearner; anything else as it is."""
    return getattr(model, "stack_", model)


def comparable_models(given: Any) -> dict[str, Model]:
    """Models by name, provided that they all predict the same kind of outcome."""
    models = named_models(unwrapped(given))
    (first_name, first), *rest = models.items()
    for name, model in rest:
        if set(model.levels or ()) != set(first.levels or ()):
            raise DataError(
                f"{first_name!r} and {name!r} predict different outcomes, so they cannot share a "
                'plot. Choose among the models; for a stack alone, pass {"ensemble": stack}.'
            )
    return models


def predictions(models: dict[str, Model], newdata: Any, y: Any) -> dict[str, Predicted]:
    """Without `newdata`, each row's mean held-out prediction. Rows without one are left out."""
    if newdata is None and y is not None:
        raise ArgumentError("y goes with newdata. Leave both out for the held-out predictions.")
    made = {
        name: _held_out(name, _trained(model)) if newdata is None else _new(model, newdata, y)
        for name, model in models.items()
    }
    return {name: _complete(name, predicted) for name, predicted in made.items()}


def _trained(model: Model) -> Train:
    return model.ens_model if isinstance(model, CaretStack) else model


def _held_out(name: str, model: Train) -> Predicted:
    if not model.held_out:
        raise DataError(
            f"Model {name!r} has no held-out predictions. Pass newdata and y, or train it with "
            "resampling."
        )
    held = model.held_out[model.best]
    if model.levels is not None and held.probabilities is None:
        raise DataError(
            f"Model {name!r} has no held-out class probabilities. Pass newdata and y, or train it "
            "with train_control(class_probs=True)."
        )
    rows, matrix = held.by_row()
    return Predicted(Outcome(model.dataset.outcome.values[rows], model.levels), matrix)


def _new(model: Model, newdata: Any, y: Any) -> Predicted:
    outcome, stream = observed_outcome(_trained(model), newdata, y), stream_aside()
    _, matrix = predict_in_chunks(newdata, lambda rows: model.predict_matrix(rows, stream))
    return Predicted(outcome, matrix)


def observed_outcome(model: Train, newdata: Any, y: Any) -> Outcome:
    """`y`, or else the outcome's column of `newdata`, in terms of the model's classes."""
    frame, name = as_frame(newdata, "newdata"), model.dataset.outcome_name
    if y is None and name not in frame:
        raise ArgumentError("Pass y, the outcome of each row of newdata.")
    y = frame[name] if y is None else y
    observed = per_row(y, frame.index, "y", isinstance(newdata, pd.DataFrame))
    outcome = read_outcome(observed)
    if model.levels is None:
        if outcome.classes is not None:
            raise DataError("y holds labels, but the model is a regression. Pass numbers.")
        return outcome
    codes = codes_of(observed, model.levels)
    if (codes < 0).any():
        raise DataError(
            f"y has the labels {listing(observed[codes < 0].unique())}, but the model's classes "
            f"are {listing(model.levels)}."
        )
    return Outcome(codes, model.levels)


def _complete(name: str, predicted: Predicted) -> Predicted:
    (values, classes), matrix = predicted
    known = ~np.isnan(matrix).any(axis=1)
    if not known.any():
        raise DataError(f"Model {name!r} predicted no row, so there is nothing to plot.")
    return Predicted(Outcome(values[known], classes), matrix[known])
