"""Reads the stages out of what a pyensemble call returned, as r/models.R does for R's."""

from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import pandas as pd

import pyensemble as pe
from pyensemble.methods.registry import built_in_method
from pyensemble.model.train import Train
from r_compat.scripts.recording import Arguments, Leeway, RecordedModel
from r_compat.scripts.values import Value, as_parts, as_value, label
from r_compat.validation.checks import EXACT

_PROBED_ROWS = 200
_LONGEST_ARGUMENT = 12
# SuperLearner's wrappers have no grades. These are the gaps that its manual page states.
_SUPER_LEARNER, _WITH_GAM = 1e-6, 1e-4


def leeway_of(fitted: Any) -> Leeway:
    """What the grades of all the methods in a fitted thing allow."""
    if isinstance(fitted, Train):
        parity = fitted.model_info.parity
        return Leeway(
            EXACT if parity.grade == "identical" else parity.tolerance,
            (fitted.method,) if parity.grade == "statistical" else (),
            parity.same_draws,
            f"About {fitted.method}: {parity.note}" if parity.note else "",
        )
    if isinstance(fitted, pe.CaretList):
        return reduce(or_, map(leeway_of, fitted.values()), Leeway())
    if isinstance(fitted, pe.CaretStack):
        return leeway_of(fitted.ens_model) | leeway_of(fitted.models)
    if isinstance(fitted, pe.sl.SuperLearnerFit | pe.sl.CVSuperLearnerFit):
        has_gam = any("gam" in name for name in fitted.library_names)
        has_earth = any("earth" in name for name in fitted.library_names)
        note = f"About earth: {built_in_method('earth').parity.note}" if has_earth else ""
        return Leeway(_WITH_GAM if has_gam else _SUPER_LEARNER, note=note)
    if isinstance(fitted, pe.CVGlmnet):
        return Leeway(pe.caret_model_spec("glmnet").method.parity.tolerance)
    return Leeway()


def shown_argument(value: Any) -> list[Any] | None:
    """An argument that is short enough to show, as a list of text or numbers."""
    values = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    values = list(values) if isinstance(values, list | tuple) else [values]
    is_plain = all(isinstance(one, str | int | float) for one in values)
    return values if is_plain and 0 < len(values) <= _LONGEST_ARGUMENT else None


def model_records(kind: str, fitted: Any, rows: Any) -> list[RecordedModel]:
    """`rows` is the table that the model was given."""
    match kind:
        case "train":
            return [_train("", fitted, leeway_of(fitted))]
        case "list":
            return [_train(name, model, leeway_of(model)) for name, model in fitted.items()]
        case "stack":
            return [_train("", fitted.ens_model, leeway_of(fitted))]
        case "fit":
            return [_record("", _direct_stages(fitted, rows), leeway_of(fitted))]
        case "super learner":
            settings: Arguments = {"SL.library": fitted.library_names}
            return [_record("", _super_learner_stages(fitted), leeway_of(fitted), settings)]
        case "penalty":
            chosen = [fitted.lambda_min, fitted.lambda_1se]
            stages = {"penalties": fitted.lambda_, "risks": fitted.cvm, "chosen penalties": chosen}
            return [_record("", stages, leeway_of(fitted))]
        case "selection":
            stages = {"folds": _folds(fitted), "resampled scores": fitted.results}
            stages["chosen variables"] = fitted.opt_variables
            return [_record("", stages, leeway_of(fitted))]
    return []


def call_value(kind: str, result: Any) -> Value:
    """The result of a call that fits no model."""
    if isinstance(result, pe.InitialSplit):
        return as_value(result.in_id)
    if isinstance(result, pe.ConfusionMatrix):
        return as_parts({"overall": result.overall, "byClass": result.by_class})
    if kind == "partition" and isinstance(result, list):
        return as_parts(result)
    return as_value(result) if kind in ("partition", "predict", "transform") else None


def _record(
    name: str,
    stages: Mapping[str, Any],
    leeway: Leeway,
    settings: Arguments | None = None,
    classes: list[str] | None = None,
) -> RecordedModel:
    values = {
        stage: as_parts(content) if stage == "folds" else as_value(content)
        for stage, content in stages.items()
    }
    known = {stage: value for stage, value in values.items() if value is not None}
    return RecordedModel(name, dict(known), classes, settings or {}, leeway)


def _folds(model: Train) -> dict[str, Any]:
    return {fold.name: fold.train for fold in model.folds.folds}


def _train(name: str, model: Train, leeway: Leeway) -> RecordedModel:
    control, results = model.control, model.results.reset_index(drop=True)
    classes = list(map(label, model.levels)) if model.levels else None
    stages: dict[str, Any] = {
        "folds": _folds(model),
        "grid": results[[column for column in model.best_tune if column in results]],
        "resampled scores": results,
        "best tune": pd.DataFrame([model.best_tune]),
    }
    held_out = model.held_out.get(model.best)
    if held_out and (held_out.probabilities is not None or not classes):
        stages["Z"] = pd.DataFrame(held_out.by_row()[1], columns=classes or ["pred"])
    settings = {
        "method": model.method,
        "metric": model.metric,
        "trControl$method": control.scheme,
        "trControl$number": control.scheme_settings.get("number"),
        "trControl$repeats": control.scheme_settings.get("repeats"),
        "trControl$search": control.search,
        "trControl$sampling": control.sampling,
        "trControl$selectionFunction": control.selection_function,
    }
    shown = {key: shown_argument(value) for key, value in settings.items()}
    return _record(name, stages, leeway, shown, classes)


def _direct_stages(fitted: Any, rows: Any) -> dict[str, Any]:
    """Not every method has coefficients or probabilities. The report lists what one side lacks."""
    stages = {}
    with suppress(pe.PyensembleError):
        stages["coefficients"] = fitted.coef()
    if rows is None:
        return stages
    with suppress(pe.PyensembleError):
        kind = "prob" if fitted.levels else "raw"
        stages["fitted values"] = fitted.predict(rows[:_PROBED_ROWS], kind, rng=0)
    return stages


def _super_learner_stages(fitted: Any) -> dict[str, Any]:
    if isinstance(fitted, pe.sl.CVSuperLearnerFit):
        stages = {"folds": fitted.folds}
    else:
        stages = {"folds": fitted.valid_rows, "Z": fitted.z, "risks": fitted.cv_risk}
    return {**stages, "coefficients": fitted.coef, "fitted values": fitted.sl_predict}
