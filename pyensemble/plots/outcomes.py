"""Models' predictions beside the outcomes, for held-out rows or for new ones."""

import numpy as np

from pyensemble.analysis.comparison import Compared, named_models
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.outcome import Outcome
from pyensemble.model.interface import Model, Predicted
from pyensemble.model.new_rows import predict_in_chunks
from pyensemble.model.observed import observed_outcome
from pyensemble.rng import RandomStream, as_stream


def stream_aside() -> RandomStream:
    """Looking at a plot must not change the numbers that the rest of a script gets."""
    return as_stream(None).copy()


def comparable_models(given: Compared) -> dict[str, Model]:
    """Models by name, provided that they all predict the same kind of outcome."""
    models = named_models(given)
    (first_name, first), *rest = models.items()
    for name, model in rest:
        if set(model.levels or ()) != set(first.levels or ()):
            raise DataError(
                f"{first_name!r} and {name!r} predict different outcomes, so they cannot share a "
                'plot. Choose among the models; for a stack alone, pass {"ensemble": stack}.'
            )
    return models


def predictions(
    models: dict[str, Model], newdata: TableLike | None, y: VectorLike | None
) -> dict[str, Predicted]:
    """Without `newdata`, each row's mean held-out prediction. Rows without one are left out."""
    if newdata is None and y is not None:
        raise ArgumentError("y goes with newdata. Leave both out for the held-out predictions.")
    made = {
        name: model.held_out_predictions(name) if newdata is None else _new(model, newdata, y)
        for name, model in models.items()
    }
    return {name: _complete(name, predicted) for name, predicted in made.items()}


def _new(model: Model, newdata: TableLike, y: VectorLike | None) -> Predicted:
    outcome, stream = observed_outcome(model, newdata, y), stream_aside()
    _, matrix = predict_in_chunks(newdata, lambda rows: model.predict_matrix(rows, stream))
    return Predicted(np.arange(len(matrix)), outcome, matrix)


def _complete(name: str, predicted: Predicted) -> Predicted:
    rows, (values, classes), matrix = predicted
    known = ~np.isnan(matrix).any(axis=1)
    if not known.any():
        raise DataError(f"Model {name!r} predicted no row, so there is nothing to plot.")
    return Predicted(rows[known], Outcome(values[known], classes), matrix[known])
