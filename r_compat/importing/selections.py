"""The results of caret's `rfe` and `sbf`: a final model, and how its columns were chosen."""

from dataclasses import fields, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.data.dataset import Dataset
from pyensemble.data.design import task_of
from pyensemble.data.features import Features
from pyensemble.model.fit import Adapter, Fit
from pyensemble.model.train import Train
from pyensemble.selection.own_models import TableModel, table_method
from pyensemble.selection.ranking import Rankings
from pyensemble.selection.results import KeptFeatures, Rfe, Sbf, Selected
from r_compat.importing import history
from r_compat.importing.bare import import_bare
from r_compat.importing.checking import Checker
from r_compat.importing.formulas import Polynomials
from r_compat.importing.live_r import Original
from r_compat.importing.methods.record import Bare, Called, Importer
from r_compat.importing.methods.table import importers
from r_compat.importing.parts import class_positions, squeezed_name
from r_compat.importing.refusals import Blockers, refuse, require_sound, require_within
from r_compat.importing.score_tables import Tuning, read_tuning
from r_compat.importing.training_rows import MOST_ROWS, as_outcome
from r_compat.importing.trains import import_train, through_formula
from r_compat.rds.values import RValue, integers

# By the class of the final model: our method, and how caret's set of functions is named.
_FINAL_MODELS = {
    "randomForest": ("rf", "rf"),
    "glm": ("glm", "lr"),
    "lm": ("lm", "lm"),
    "lda": ("lda", "lda"),
    "NaiveBayes": ("nb", "nb"),
    "classbagg": ("treebag", "treebag"),
    "regbagg": ("treebag", "treebag"),
}
_SIZE = "Variables"


def import_selection(value: RValue, original: Original, checker: Checker) -> Selected:
    blockers = Blockers()
    with blockers.gathering():
        blockers.reasons += _blockers(value)
        blockers.refuse_if_any()
        model = _selection(value, checker.polynomials)
    blockers.refuse_if_any()
    return checker.checked_selection(model, original)


def _blockers(value: RValue) -> list[str]:
    # What a function does cannot be read from a file, but where it was defined can.
    home = value["control"]["functions"]["pred"]["environment"]
    barred = {
        "it was made through a recipe": value["recipe"],
        "it selected no predictor": not len(value["optVariables"]),
        "it predicts with a function pred that is not caret's own": home.data != "caret",
    }
    return [reason for reason, applies in barred.items() if applies]


def _selection(value: RValue, polynomials: Polynomials) -> Selected:
    final, family = _final_model(value, polynomials)
    features, fit = _columns_and_fit(value, final, polynomials)
    tuning, control = _tuning(value, final), value["control"]
    named = [rows.integers().max(initial=0) for rows in (*control["index"], *control["indexOut"])]
    n_rows = int(max([len(final.dataset), *named]))
    require_within(n_rows, MOST_ROWS, "number of rows")
    folds = history.import_folds(control, tuning, n_rows)
    tuned = history.import_control(control, folds, tuning.metrics, task_of(final.levels))
    has_shares = bool(final.levels) and (family != "caret" or final.control.class_probs)
    metric = value["metric"].scalar(tuning.metrics[0])
    shared: dict[str, Any] = {
        "model_info": table_method() if family == "caret" else final.model_info,
        "arguments": {},
        "control": replace(tuned, class_probs=has_shares),
        "metric": metric,
        "maximize": value["maximize"].scalar(metric not in ("RMSE", "MAE", "logLoss")),
        "dataset": _dataset(final, features, tuning, n_rows),
        "features": features,
        "folds": folds,
        "grid": tuning.grid,
        "seeds": np.empty((len(folds), 0), np.int64),
        "final_seed": None,
        "scores": history.import_scores(tuning, folds),
        "best": tuning.best,
        "held_out": history.import_held_out(tuning.held_out, folds, bool(final.levels)),
        "fit": fit,
        "import_checks": final.import_checks,
    }
    if value.inherits("rfe"):
        names = [fold.name for fold in folds.folds]
        return Rfe(**shared, functions=f"{family}Funcs", **_rankings(value["variables"], names))
    return Sbf(**shared, functions=f"{family}SBF", **_survivors(value, len(folds)))


def _final_model(value: RValue, polynomials: Polynomials) -> tuple[Train, str]:
    fit = value["fit"]
    if fit.inherits("train"):
        return import_train(fit, polynomials).model, "caret"
    kind = next((name for name in fit.classes if name != "randomForest.formula"), fit.kind)
    if kind not in _FINAL_MODELS:
        refuse(f"its final model is of R's class {kind!r}")
    method, family = _FINAL_MODELS[kind]
    importer = importers()[method]
    if importer.bare is None:
        classes = (
            tuple(value["obsLevels"].texts()) if value["obsLevels"].kind == "character" else None
        )
        called = Called(classes, _settings(fit), value["optVariables"].texts(), {})
        importer = replace(importer, bare=Bare(method, "caret", lambda _: called))
    return import_bare(fit, importer, polynomials), family


def _settings(fit: RValue) -> dict[str, Any]:
    return {"usekernel": fit["usekernel"].scalar()} if fit.inherits("NaiveBayes") else {}


def _columns_and_fit(value: RValue, final: Train, polynomials: Polynomials) -> tuple[Features, Fit]:
    features, fit = final.features, final.fit
    if value["fit"].inherits("train"):
        columns, n_classes = features.schema.columns, len(final.levels or ())
        features = Features(features.schema, len(columns))
        adapter = Adapter(None, columns, False, 0, n_classes)
        fit = Fit(adapter, TableModel(final, None, columns, final.levels))
    if not value["terms"]:
        return features, fit
    whole = through_formula(value, polynomials)
    position = {squeezed_name(column.name): j for j, column in enumerate(whole.columns)}
    kept = tuple(position[squeezed_name(column.name)] for column in features.columns)
    require_sound([column.levels is None for column in features.columns], "selected columns")
    return KeptFeatures(**{f.name: getattr(whole, f.name) for f in fields(whole)}, kept=kept), fit


def _dataset(final: Train, features: Features, tuning: Tuning, n_rows: int) -> Dataset:
    """R keeps none of the rows, but the final model may have its own columns of them."""
    data = final.dataset
    if len(data) == n_rows:
        x = data.x if data.schema == features.schema else None
        data = replace(data, schema=features.schema, x=x)
    else:
        unknown = as_outcome(np.full(n_rows, np.nan), final.levels)
        data = Dataset(pd.RangeIndex(n_rows), unknown, features.schema, None, None, None, None)
    if held := tuning.held_out:
        y = data.outcome.values.astype(float)
        y[held.rows] = held.observed
        data = replace(data, outcome=as_outcome(y, final.levels))
    return data


def _tuning(value: RValue, final: Train) -> Tuning:
    """The scores, read as those of a `train` whose one parameter is the number of columns."""
    is_rfe, results = value.inherits("rfe"), dict(value["results"].items())
    size = value["bestSubset"] if is_rfe else RValue("double", np.zeros(1))
    pred = value["pred"] if is_rfe and value["pred"]["rowIndex"] else RValue("NULL")
    shares = RValue("logical", np.array([int(set(final.levels or ()) <= set(pred.names))]))
    as_train = _r_list(
        bestTune=_r_list(Variables=size),
        results=_r_list(**{_SIZE: size} | results),
        resample=value["resample"],
        perfNames=value["perfNames"] or value["metrics"],
        pred=pred,
        control=_r_list(classProbs=shares),
    )
    method = replace(table_method(), parameters=(_SIZE,) if is_rfe else ())
    counted = Importer((), lambda fit, setting: None, counts=(_SIZE,))
    return read_tuning(as_train, method, counted, final.levels)


def _r_list(**parts: RValue) -> RValue:
    return RValue("list", list(parts.values()), {"names": RValue("character", list(parts))})


def _rankings(table: RValue, resamples: list[str]) -> dict[str, Any]:
    names = table["var"].texts()
    candidates = tuple(dict.fromkeys(names))
    fold = integers(class_positions(table["Resample"].texts(), resamples))
    scores = table["Overall"].numbers() if table["Overall"] else np.full(len(names), np.nan)
    columns = integers(class_positions(names, candidates))
    rankings = Rankings(fold, table[_SIZE].integers(), columns, scores)
    return {"candidates": candidates, "rankings": rankings}


def _survivors(value: RValue, n_folds: int) -> dict[str, Any]:
    """Without a formula, R has no record of the columns that never passed."""
    passed = [names.texts() for names in value["variables"]]
    passed = passed[
        max(len(passed) - n_folds, 0) :
    ]  # The corrected bootstraps begin with all rows.
    seen = [*value["coefnames"].texts(), *value["optVariables"].texts(), *chain(*passed)]
    candidates = tuple(dict.fromkeys(seen))
    positions = tuple(integers(class_positions(names, candidates)) for names in passed)
    return {"candidates": candidates, "passed": positions}
