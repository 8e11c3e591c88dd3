"""A fit of R's `SuperLearner`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import DataError
from pyensemble.data.design import Design
from pyensemble.data.schema import Schema
from pyensemble.sl.cv_control import CVControl, FitControl
from pyensemble.sl.library import Algorithm, Entry, Library
from pyensemble.sl.meta_methods import META_METHODS
from pyensemble.sl.rounds import FittedLearner
from pyensemble.sl.single_fit import SuperLearnerFit
from r_compat.importing.checking import Checker
from r_compat.importing.evidence import judged, loosened
from r_compat.importing.inputs import Input, plain_frame, table_inputs
from r_compat.importing.live_r import Original
from r_compat.importing.methods.record import Evidence
from r_compat.importing.methods.table import importers
from r_compat.importing.parts import table_columns
from r_compat.importing.refusals import Blockers, refuse, require_sound, require_within
from r_compat.importing.super_learner_members import import_member, method_of_member
from r_compat.rds.values import RValue

# Where the call does not name the method, the package that it needs does.
_METHODS_BY_PACKAGE = {
    "nnls": "method.NNLS",
    "quadprog": "method.CC_LS",
    "nloptr": "method.CC_nloglik",
    "cvAUC": "method.AUC",
    None: "method.NNloglik",
}


def import_super_learner(value: RValue, original: Original, checker: Checker) -> SuperLearnerFit:
    blockers = Blockers()
    with blockers.gathering():
        if not len(value["fitLibrary"]) or not value["control"]["saveFitLibrary"].scalar(True):
            refuse("it was fitted with saveFitLibrary = FALSE")
        schema, members = _schema(value), []
        rows = _training_rows(value, schema)
        training = _training_design(value, schema, rows)
        for name, fit, passed in _working_members(value):
            with blockers.gathering(repr(name)):
                members.append(import_member(fit, training, passed))
        blockers.refuse_if_any()
        model = _assembled(value, schema, members)
        stored = [judged(evidence) for evidence in _evidence(value, model, rows)]
        if stored[0][1] == "differs":
            refuse("it combines its learners in a way that none of SuperLearner's methods does")
    blockers.refuse_if_any()
    return checker.checked_super_learner(
        replace(model, import_checks=tuple(stored)), original, rows
    )


def _working_members(value: RValue) -> Iterator[tuple[str, RValue, BoolArray]]:
    screens = value["whichScreen"].numbers() == 1
    screener = value["SL.library"]["library"]["rowScreen"].integers() - 1
    require_within(screener, len(screens), "screeners")
    require_sound(screens.shape[1] == len(value["varNames"]), "screeners")
    names = value["libraryNames"].texts()
    for j in np.flatnonzero(value["errorsInLibrary"].numbers() == 0).tolist():
        yield names[j], value["fitLibrary"][j], screens[screener[j]]


def _tables(value: RValue) -> Iterator[dict[str, RValue]]:
    """R keeps no predictors, except where a member has its own copy of them."""
    for fit in value["fitLibrary"]:
        for table in (fit["object"][name] for name in ("data", "model", "X")):
            if table.inherits("data.frame"):
                yield table_columns(table)


def _schema(value: RValue) -> Schema:
    """A column that no member records as a factor is taken for numbers, which its members check."""
    records = [table_inputs(table, table) for table in _tables(value)]
    by_forest: list[dict[str, Input]] = []
    for fit in value["fitLibrary"]:
        if method := method_of_member(fit):
            is_forest = method in ("rf", "ranger")  # These are vague about order.
            (by_forest if is_forest else records).append(importers()[method].inputs(fit["object"]))
    found: dict[str, Input] = {}
    for record in (*records, *by_forest):
        found = {name: one for name, one in record.items() if one != Input()} | found
    return Schema(
        tuple(found.get(name, Input()).column(name) for name in value["varNames"].texts())
    )


def _assembled(
    value: RValue, schema: Schema, members: list[tuple[str, FittedLearner]]
) -> SuperLearnerFit:
    names, control, folding = value["libraryNames"].texts(), value["control"], value["cvControl"]
    lost, working = value["errorsInLibrary"].numbers() != 0, iter(members)
    # A learner that failed never predicts, so any wrapper stands for it.
    wrappers, fitted = zip(*(("SL.mean", None) if f else next(working) for f in lost), strict=True)
    library = _library(value["SL.library"], wrappers)
    require_sound(library.names == names, "library")
    z = pd.DataFrame(value["Z"].numbers(), columns=names)
    by_learner = partial(pd.Series, index=names)
    folds = [rows.integers() - 1 for rows in value["validRows"]]
    require_within(np.concatenate(folds), len(z), "folds")
    screeners = [screener.name for screener in library.screeners]
    return SuperLearnerFit(
        call="SuperLearner(...), fitted in R",
        family=value["family"]["family"].scalar(),
        method=_meta_method(value),
        control=FitControl(trim_logit=float(control["trimLogit"].scalar(0.001))),
        cv_control=CVControl(
            len(folds), folding["stratifyCV"].scalar(False), folding["shuffle"].scalar(True)
        ),
        sl_library=library,
        schema=schema,
        y=pd.Series(_outcome(value, len(z)), name="y"),
        obs_weights=_weights(value, len(z)),
        valid_rows=folds,
        which_screen=pd.DataFrame(value["whichScreen"].numbers() == 1, screeners, schema.names),
        z=z,
        library_predict=pd.DataFrame(value["library.predict"].numbers(), columns=names),
        errors_in_cv_library=by_learner(value["errorsInCVLibrary"].numbers() != 0),
        errors_in_library=by_learner(lost),
        fitted=list(fitted),
        fitted_by_fold=[],
        coef=by_learner(value["coef"].numbers(), name="Coef"),
        cv_risk=by_learner(value["cvRisk"].numbers(), name="Risk"),
    )


def _library(described: RValue, wrappers: tuple[str, ...]) -> Library:
    table = described["library"]
    screeners = tuple(Algorithm(name, "All") for name in described["screenAlgorithm"].texts())
    entries = zip(
        table["predAlgorithm"].texts(), wrappers, table["rowScreen"].integers(), strict=True
    )
    return Library(tuple(Entry(Algorithm(n, w), int(s) - 1) for n, w, s in entries), screeners)


def _meta_method(value: RValue) -> str:
    given = value["call"]["method"]
    given = given[0] if given.kind == "language" else given
    if given.kind in ("character", "symbol") and given.texts()[0] in META_METHODS:
        return str(given.texts()[0])
    return _METHODS_BY_PACKAGE.get(value["method"]["require"].scalar(), "method.NNLS")


def _outcome(value: RValue, n_rows: int) -> FloatArray:
    """Missing, unless a member kept it."""
    learners = [fit["object"] for fit in value["fitLibrary"]]
    kept = [value["Y"], *(one["y"] for one in learners if one.inherits("glm", "earth", "regbagg"))]
    kept += [one["model"][0] for one in learners if one.inherits("lm")]
    found = (y.numbers().ravel() for y in kept if y.kind == "double" and len(y) == n_rows)
    bagged = (one["y"].numbers() - 1 for one in learners if one.inherits("classbagg"))
    return next(found, next((y for y in bagged if len(y) == n_rows), np.full(n_rows, np.nan)))


def _weights(value: RValue, n_rows: int) -> FloatArray | None:
    if not value["call"]["obsWeights"]:
        return None
    kept = (fit["object"]["model"]["(weights)"] for fit in value["fitLibrary"])
    return next((w.numbers() for w in kept if len(w) == n_rows), np.full(n_rows, np.nan))


def _training_rows(value: RValue, schema: Schema) -> pd.DataFrame | None:
    columns: dict[str, RValue] = {}
    for table in _tables(value):
        columns = {k: v for k, v in table.items() if len(v) == value["Z"].shape[0]} | columns
    frame = plain_frame({name: columns[name] for name in map(str, schema.names) if name in columns})
    return frame if list(frame.columns) == schema.names else None


def _training_design(value: RValue, schema: Schema, rows: pd.DataFrame | None) -> Design:
    """Without rows, unless members have kept both the predictors and the outcome."""
    y = _outcome(value, value["Z"].shape[0])
    if rows is not None and not np.isnan(y).any():
        with suppress(DataError):
            return Design(schema.encode(rows), schema.columns, y)
    return Design(np.empty((0, len(schema.columns))), schema.columns, np.empty(0))


def _evidence(
    value: RValue, model: SuperLearnerFit, rows: pd.DataFrame | None
) -> Iterator[Evidence]:
    theirs = value["SL.predict"].numbers().ravel()
    yield Evidence(
        "weighted sums of the learners' predictions", model.sl_predict.to_numpy(), theirs, False
    )
    # With newX, the stored predictions are of rows that nothing keeps.
    if rows is not None and not value["call"]["newX"]:
        ours = model.predict(rows, only_sl=bool(model.errors_in_library.any()), rng=0)
        for name in model.coef.index[(model.coef > 0) | (not model.errors_in_library.any())]:
            made = ours.library_predict[name].to_numpy(), model.library_predict[name].to_numpy()
            kinds = value["fitLibrary"][model.sl_library.names.index(name)].classes
            yield loosened(Evidence(f"predictions of {name}", *made), kinds)
