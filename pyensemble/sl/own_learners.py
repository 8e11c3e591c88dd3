"""The user's own learners and screeners: scikit-learn estimators and plain functions."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import ArgumentError, DataError, bare_name, listing, warn
from pyensemble.data.design import case_weights
from pyensemble.data.schema import Schema
from pyensemble.learners import foreign
from pyensemble.methods.estimators import Wrapped, decoded
from pyensemble.rng import RandomStream
from pyensemble.sl.wrapper_record import Answered, Case, Wrapper

_OFFERED = ("y", "x", "new_x", "family", "obs_weights", "id", "rng")


class FunctionFit(NamedTuple):
    """What a function left for later predictions: an object with `predict`, a function, or None."""

    fit: Any
    schema: Schema

    def values(self, x: FloatArray) -> FloatArray:
        predict = getattr(self.fit, "predict", self.fit)
        if not callable(predict):
            raise ArgumentError(
                "This function returned only predictions, so it cannot predict other rows. Pass "
                'them as new_x, or have it return {"pred": ..., "fit": a function of new rows}.'
            )
        return _one_per_row(predict(self.schema.decode(x.copy())), len(x))


def estimator_wrapper(estimator: Any) -> Wrapper:
    if is_classifier(estimator) and not hasattr(estimator, "predict_proba"):
        raise ArgumentError(
            f"{type(estimator).__name__} gives no probabilities. Wrap it in scikit-learn's "
            "CalibratedClassifierCV."
        )
    return Wrapper(
        partial(_fit_estimator, estimator),
        _estimator_means,
        coding="whole" if foreign.takes_factors(estimator) else "contrasts",
        weighted=True,
    )


def _fit_estimator(template: Any, case: Case, **settings: Any) -> Wrapped:
    # Its seed takes no draw, so the rest of the library keeps R's numbers.
    configured = foreign.unfitted_copy(template).set_params(**settings)
    estimator = foreign.seeded(configured, lambda: abs(case.rng.seed))
    design = case.classes() if is_classifier(estimator) else case.design
    weights = design.weights
    if weights is not None and not foreign.takes_weights(estimator):
        warn("It takes no sample_weight, so it was fitted without obs_weights.")
        weights = None
    model = Wrapped(estimator, Schema(design.columns), design.classes)
    foreign.fit_estimator(estimator, decoded(model.schema, design.x), design.y.copy(), weights)
    return model


def _estimator_means(model: Wrapped, x: FloatArray, rng: RandomStream) -> FloatArray:
    table, estimator = model.table(x, {}), model.estimator
    found = estimator.predict_proba(table)[:, 1] if model.labels else estimator.predict(table)
    return _one_per_row(found, len(x))


def function_wrapper(function: Callable[..., Any], screens: bool) -> Wrapper:
    """It may draw from the stream as it likes, so it runs in its turn, in the caller."""
    call = _screen_with if screens else _fit_function
    return Wrapper(partial(call, function), coding="whole", weighted=True, draws=None)


def check_arguments(function: Callable[..., Any], settings: Mapping[str, Any], name: str) -> None:
    """Refuse a function that could never be called."""
    try:
        inspect.signature(function).bind(**dict.fromkeys(_wanted(function)) | dict(settings))
    except TypeError as error:
        raise ArgumentError(
            f"{name} cannot be called: {error}. A function gets those of {listing(_OFFERED)} that "
            "it names, and the settings given to sl.learner."
        ) from error


def _wanted(function: Callable[..., Any]) -> dict[str, str]:
    """The offered arguments that the function takes, by its own spelling, such as R's newX."""
    parameters = inspect.signature(function).parameters.values()
    own = {bare_name(p.name): p.name for p in parameters if p.kind is not p.VAR_KEYWORD}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    return {own.get(bare_name(n), n): n for n in _OFFERED if takes_any or bare_name(n) in own}


def _called(function: Callable[..., Any], case: Case, settings: Mapping[str, Any]) -> Any:
    design, schema = case.design, Schema(case.design.columns)
    offered = {
        "y": design.y.copy(),
        "x": schema.decode(design.x.copy()),
        "new_x": schema.decode(case.new_x.copy()),
        "family": case.family.name,
        "obs_weights": case_weights(design).copy(),
        "id": np.arange(len(design.y)) if case.ids is None else case.ids.copy(),
        "rng": case.rng,
    }
    return function(**{own: offered[name] for own, name in _wanted(function).items()}, **settings)


def _fit_function(function: Callable[..., Any], case: Case, **settings: Any) -> Any:
    answer, schema = _called(function, case, settings), Schema(case.design.columns)
    if callable(answer) or hasattr(answer, "predict"):
        return FunctionFit(answer, schema)
    parts = answer if isinstance(answer, Mapping) else {"pred": answer}
    model = FunctionFit(parts.get("fit"), schema)
    return Answered(_one_per_row(parts.get("pred"), len(case.new_x)), model)


def _screen_with(function: Callable[..., Any], case: Case, **settings: Any) -> BoolArray:
    answer = np.asarray(_called(function, case, settings))
    names = pd.Index(Schema(case.design.columns).names)
    if answer.dtype == bool and answer.shape == (len(names),):
        return answer
    if answer.dtype == bool or answer.ndim != 1 or not set(answer) <= set(names):
        raise DataError("It must return True or False for each column, or the names to keep.")
    return names.isin(answer)


def _one_per_row(answer: Any, n_rows: int) -> FloatArray:
    values = np.asarray(answer, dtype=np.float64)
    if answer is None or values.shape not in ((n_rows,), (n_rows, 1)):
        found = "none" if answer is None else f"an array of shape {values.shape}"
        raise DataError(f"It must give one prediction for each of {n_rows} rows, but gave {found}.")
    return values.reshape(n_rows)
