"""Models' predictions beside the outcomes, for held-out rows or for new ones."""

from collections.abc import Hashable, Iterable

import numpy as np

from pyensemble.analysis.comparison import Compared, named_models
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.outcome import Outcome
from pyensemble.data.schema import as_frame
from pyensemble.metrics.predictions import class_position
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
                f"{first_name!r} and {name!r} predict different outcomes, so they cannot be "
                'compared. Choose among the models; for a stack alone, pass {"ensemble": stack}.'
            )
    return models


def event_class(levels: tuple[Hashable, ...] | None, positive: Hashable, function: str) -> Hashable:
    """The class that `function` is about: `positive`, or else the first of two."""
    if levels is None:
        raise ArgumentError(f"{function} is for classes, and this is a regression.")
    if positive is None and len(levels) > 2:
        raise ArgumentError(
            f"There are {len(levels)} classes ({listing(levels)}). Pass positive= to set one "
            "against the rest."
        )
    return levels[0 if positive is None else class_position(positive, levels)]


def event_scores(
    given: Compared,
    newdata: TableLike | None,
    y: VectorLike | None,
    positive: Hashable,
    function: str,
) -> tuple[Hashable, dict[str, tuple[FloatArray, BoolArray]]]:
    """The event class, and for each model its probabilities of that and the rows that have it."""
    models = comparable_models(given)
    event = event_class(next(iter(models.values())).levels, positive, function)
    made = {name: each.of(event) for name, each in predictions(models, newdata, y).items()}
    for _, observed in made.values():
        if np.ptp(observed) == 0:
            raise DataError(
                f"{'All' if observed[0] else 'None'} of the rows are of class {event!r}, and "
                f"{function} needs rows of both kinds."
            )
    return event, {name: (chances, observed == 1) for name, (chances, observed) in made.items()}


def refuse_training_rows(models: Iterable[Model], newdata: TableLike) -> None:
    """Scores on the rows that a model was fitted to favour whatever overfits."""
    frame = as_frame(newdata, "newdata")
    every = [each for model in models for each in (model, *model.members().values())]
    if any(data.resembles(frame) for data in {model.training_set for model in every}):
        raise DataError(
            "newdata holds rows that the model was trained on, where the more flexible model "
            "always seems better. Pass rows that it has not seen."
        )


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
        raise DataError(f"Model {name!r} predicted no row, so there is nothing to show.")
    return Predicted(rows[known], Outcome(values[known], classes), matrix[known])
