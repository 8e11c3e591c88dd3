"""Fitting copies of other people's estimators."""

from collections.abc import Callable
from typing import Any

from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError

DrawSeed = Callable[[], int]


def seeded(estimator: Any, draw_seed: DrawSeed) -> Any:
    """An unfitted copy in which no `random_state` is left at None; draws only if one was."""
    copy = clone(estimator)
    unset = [
        name
        for name, value in copy.get_params().items()
        if value is None and name.rpartition("__")[2] == "random_state"
    ]
    return copy.set_params(**{name: draw_seed() for name in unset})


def weight_argument(estimator: Any, weights: FloatArray | None) -> dict[str, FloatArray]:
    """The keyword argument by which `estimator.fit` takes these weights."""
    if weights is None:
        return {}
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return {f"{step}__{name}": weights for name in weight_argument(last, weights)}
    if has_fit_parameter(estimator, "sample_weight"):
        return {"sample_weight": weights}
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return weight_argument(estimator.estimator, weights)
    raise ArgumentError(
        f"{type(estimator).__name__} takes no sample weights. Leave the weights out, or use an "
        "estimator that takes them."
    )
