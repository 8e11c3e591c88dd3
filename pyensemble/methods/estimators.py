"""Any scikit-learn estimator as a method."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier, is_regressor

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.design import Design
from pyensemble.data.factors import codes_of
from pyensemble.data.schema import Schema
from pyensemble.learners import foreign
from pyensemble.methods.record import (
    CLASS_TASKS,
    Candidate,
    Context,
    Method,
    NewLevels,
    Prediction,
    Wanted,
    with_new_levels,
)


class Wrapped:
    """A fitted foreign estimator, with what it takes to talk to it in its own terms."""

    def __init__(self, estimator: Any, schema: Schema, labels: tuple[Any, ...] | None) -> None:
        self.estimator = estimator
        self.schema = schema
        self.labels = labels

    @property
    def takes_new_levels(self) -> bool:
        return foreign.takes_new_levels(self.estimator)

    def table(self, x: FloatArray, new_levels: NewLevels) -> pd.DataFrame | FloatArray:
        table = decoded(with_new_levels(self.schema, new_levels), x)
        return foreign.acceptable(self.estimator, table)

    def positions(self, labels: NDArray[Any]) -> NDArray[Any]:
        return codes_of(pd.Series(np.ravel(labels)), self.labels or ())


def decoded(schema: Schema, x: FloatArray) -> pd.DataFrame | FloatArray:
    """A frame, so that pipelines can pick columns by name, unless an array says as much."""
    named = {isinstance(name, str) for name in schema.names}
    if named == {False} and all(column.levels is None for column in schema.columns):
        return x.copy()
    frame = schema.decode(x.copy())
    return frame if len(named) == 1 else frame.rename(columns=str)


def estimator_method(
    estimator: Any, name: str | None = None, grid: Sequence[Candidate] = ({},)
) -> Method:
    """The record of an estimator, fitted as given unless `grid` or `tune_grid` varies it."""
    if isinstance(estimator, type):
        raise ArgumentError(f"Pass an instance, {estimator.__name__}(), instead of the class.")
    if not hasattr(estimator, "__sklearn_tags__") or not (
        is_classifier(estimator) or is_regressor(estimator)
    ):
        raise ArgumentError(
            f"{type(estimator).__name__} is neither a scikit-learn classifier nor a regressor. "
            "Derive it from ClassifierMixin or RegressorMixin, and BaseEstimator."
        )
    estimator = foreign.unfitted_copy(estimator)
    settings = frozenset(estimator.get_params())
    return Method(
        name=name or type(foreign.last_step(estimator)).__name__,
        label=f"scikit-learn {type(estimator).__name__}",
        fit=partial(_fit, estimator),
        predict=_predict,
        tasks=CLASS_TASKS if is_classifier(estimator) else ("regression",),
        parameters=tuple(grid[0]),
        optional_parameters=settings,
        grid=partial(_fixed_grid, tuple(grid)),
        arguments=settings,
        importance=_importance,
        takes_factors=foreign.takes_factors(estimator),
        takes_missing=foreign.takes_missing(estimator),
        takes_weights=foreign.takes_weights(estimator),
        has_probabilities=hasattr(estimator, "predict_proba"),
        made_from=("estimator", {"estimator": estimator, "name": name, "grid": list(grid)}),
    )


def _fixed_grid(
    grid: Sequence[Candidate], design: Design, length: int, context: Context
) -> list[Candidate]:
    return [dict(candidate) for candidate in grid]


def _fit(template: Any, design: Design, candidate: Candidate, context: Context) -> Wrapped:
    settings = clone({**context.arguments, **candidate}, safe=False)
    configured = foreign.unfitted_copy(template).set_params(**settings)
    estimator = foreign.seeded(configured, lambda: abs(context.rng.seed))
    model = Wrapped(estimator, Schema(design.columns), _labels(estimator, design))
    y = given_outcome(estimator, design)
    foreign.fit_estimator(estimator, decoded(model.schema, design.x), y, design.weights)
    return model


def _predict(
    model: Wrapped, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    try:
        return [_prediction(model, model.table(x, context.new_levels), wanted)]
    except ValueError as error:
        if not context.new_levels:
            raise
        found = "; ".join(f"{listing(new)} in {name!r}" for name, new in context.new_levels.items())
        raise DataError(
            f"newdata has levels that training did not ({found}), and the estimator refused the "
            f"rows: {error}"
        ) from error


def _prediction(model: Wrapped, table: pd.DataFrame | FloatArray, wanted: Wanted) -> Prediction:
    estimator = model.estimator
    if model.labels is None:
        return Prediction(np.asarray(estimator.predict(table), np.float64).reshape(len(table)))
    values = model.positions(estimator.predict(table)) if wanted.values else None
    if not wanted.probabilities:
        return Prediction(values)
    # scikit-learn sorts its classes, whatever order the outcome's levels have.
    probabilities = np.zeros((len(table), len(model.labels)))
    probabilities[:, model.positions(estimator.classes_)] = estimator.predict_proba(table)
    return Prediction(values, probabilities)


def _importance(model: Wrapped, candidate: Candidate, design: Design) -> FloatArray | None:
    scores = getattr(model.estimator, "feature_importances_", None)
    return None if scores is None else np.asarray(scores, dtype=np.float64)[:, None]


def given_outcome(estimator: Any, design: Design) -> NDArray[Any]:
    """The outcome as the estimator is given it."""
    labels = _labels(estimator, design)
    return design.y.copy() if labels is None else pd.Index(labels).to_numpy()[design.y]


def _labels(estimator: Any, design: Design) -> tuple[Any, ...] | None:
    """The user's own labels where they can work, since `class_weight` refers to them."""
    if design.classes is None:
        return None
    kinds = {type(label) for label in design.classes}
    if foreign.needs_numbered_classes(estimator) or kinds not in ({str}, {int}, {bool}):
        return tuple(range(design.n_classes))
    return design.classes
