"""Any scikit-learn estimator as a method."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.data.factors import codes_of
from pyensemble.data.schema import Schema
from pyensemble.methods.record import CLASS_TASKS, Candidate, Context, Method, Prediction, Wanted


class Wrapped:
    """A fitted foreign estimator, with what it takes to talk to it in its own terms."""

    def __init__(self, estimator: Any, schema: Schema, labels: tuple[Any, ...] | None) -> None:
        self.estimator = estimator
        self.schema = schema
        self.labels = labels

    def table(self, x: FloatArray) -> pd.DataFrame | FloatArray:
        """A frame, so that pipelines can pick columns by name, unless an array says as much."""
        named = {isinstance(name, str) for name in self.schema.names}
        if named == {False} and all(column.levels is None for column in self.schema.columns):
            return x.copy()
        frame = self.schema.decode(x.copy())
        return frame if len(named) == 1 else frame.rename(columns=str)

    def positions(self, labels: NDArray[Any]) -> NDArray[Any]:
        return codes_of(pd.Series(np.ravel(labels)), self.labels or ())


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
    estimator = clone(estimator)
    settings = frozenset(estimator.get_params())
    parts = _parts(estimator)
    return Method(
        name=name or type(_last_step(estimator)).__name__,
        label=f"scikit-learn {type(estimator).__name__}",
        fit=partial(_fit, estimator),
        predict=_predict,
        tasks=CLASS_TASKS if is_classifier(estimator) else ("regression",),
        parameters=tuple(grid[0]),
        optional_parameters=settings,
        grid=partial(_fixed_grid, tuple(grid)),
        arguments=settings,
        importance=_importance,
        takes_factors=any(map(_encodes_factors, parts)),
        takes_missing=_takes_missing(estimator),
        takes_weights=_weight_argument(estimator) is not None,
        has_probabilities=hasattr(estimator, "predict_proba"),
        made_from=("estimator", {"estimator": estimator, "name": name, "grid": list(grid)}),
    )


def _fixed_grid(
    grid: Sequence[Candidate], design: Design, length: int, context: Context
) -> list[Candidate]:
    return [dict(candidate) for candidate in grid]


def _fit(template: Any, design: Design, candidate: Candidate, context: Context) -> Wrapped:
    estimator = clone(template).set_params(**clone({**context.arguments, **candidate}, safe=False))
    estimator.set_params(**_unset_seeds(estimator.get_params(), context.rng.seed))
    model = Wrapped(estimator, Schema(design.columns), _labels(estimator, design))
    y = design.y.copy() if model.labels is None else pd.Index(model.labels).to_numpy()[design.y]
    argument = None if design.weights is None else _weight_argument(estimator)
    estimator.fit(model.table(design.x), y, **({argument: design.weights} if argument else {}))
    return model


def _predict(
    model: Wrapped, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    table, estimator = model.table(x), model.estimator
    if model.labels is None:
        return [Prediction(np.asarray(estimator.predict(table), dtype=np.float64).reshape(len(x)))]
    values = model.positions(estimator.predict(table)) if wanted.values else None
    if not wanted.probabilities:
        return [Prediction(values)]
    # scikit-learn sorts its classes, whatever order the outcome's levels have.
    probabilities = np.zeros((len(x), len(model.labels)))
    probabilities[:, model.positions(estimator.classes_)] = estimator.predict_proba(table)
    return [Prediction(values, probabilities)]


def _importance(model: Wrapped, candidate: Candidate, design: Design) -> FloatArray | None:
    scores = getattr(model.estimator, "feature_importances_", None)
    return None if scores is None else np.asarray(scores, dtype=np.float64)[:, None]


def _labels(estimator: Any, design: Design) -> tuple[Any, ...] | None:
    """The user's own labels where they can work, since `class_weight` refers to them."""
    if design.classes is None:
        return None
    wants_positions = type(_last_step(estimator)).__module__.startswith("xgboost")
    kinds = {type(label) for label in design.classes}
    if wants_positions or kinds not in ({str}, {int}, {bool}):
        return tuple(range(design.n_classes))
    return design.classes


def _unset_seeds(settings: Mapping[str, Any], seed: int) -> dict[str, int]:
    return {
        name: abs(seed)
        for name, value in settings.items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }


def _last_step(estimator: Any) -> Any:
    return _last_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def _parts(estimator: Any) -> list[Any]:
    nested = estimator.get_params().values()
    return [estimator, *(part for part in nested if hasattr(part, "__sklearn_tags__"))]


def _encodes_factors(part: Any) -> bool:
    if hasattr(part, "transformers") or getattr(part, "takes_factors", False):
        return True
    reads_dtypes = getattr(part, "categorical_features", None) is not None
    is_encoder = hasattr(part, "transform") and get_tags(part).input_tags.categorical
    return bool(reads_dtypes or is_encoder or getattr(part, "enable_categorical", False))


def _takes_missing(estimator: Any) -> bool:
    imputes = any(hasattr(part, "missing_values") for part in _parts(estimator))
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    real = [step for step in steps if hasattr(step, "__sklearn_tags__")]
    return imputes or all(
        hasattr(s, "transformers") or get_tags(s).input_tags.allow_nan for s in real
    )


def _weight_argument(estimator: Any) -> str | None:
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        inner = _weight_argument(last)
        return inner and f"{name}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
