"""Replays a record from `train_run` in tests/r_cases/_train.R, and compares it stage by stage."""

import re

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from pyensemble.methods.user_grid import own_spelling
from tests.support.r_values import case_split, predictors


def snake(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\.", "_", name).lower()


def python_control(settings):
    """train_control from the arguments of R's trainControl."""
    settings = {snake(name): value for name, value in settings.items()}
    if "summary_function" in settings:
        settings["summary_function"] = getattr(pe, snake(settings["summary_function"]))
    if "pre_proc_options" in settings:
        options = settings["pre_proc_options"]
        settings["pre_proc_options"] = {snake(name): value for name, value in options.items()}
    for name in {"index", "index_out"} & settings.keys():
        parts = settings[name]
        parts = parts if isinstance(parts, dict) else dict(enumerate(parts))
        settings[name] = {key: np.atleast_1d(rows) - 1 for key, rows in parts.items()}
    return pe.train_control(**settings)


def python_arguments(arguments):
    """train's arguments from R's. Learners' own keep R's spelling, which train accepts."""
    ours = ("tuneGrid", "tuneLength", "preProcess")
    return {snake(k) if k in ours else k: v for k, v in (arguments or {}).items()}


def replay_train(call, **overrides):
    """(model, test rows) for the call that R made."""
    rows, test = case_split(call["data"])
    arguments = python_arguments(call["arguments"])
    if call["weighted"]:
        arguments["weights"] = np.arange(len(rows)) % 3 + 1
    data = (call["formula"], rows) if call["formula"] else (predictors(rows), rows["y"])
    arguments |= {"method": call["method"], "tr_control": python_control(call["control"])}
    pe.set_seed(call["seed"])
    return pe.train(*data, **{"n_jobs": 1} | arguments | overrides), predictors(test)


def assert_train_matches_r(record, tolerance=None, **overrides):
    """Compare at the method's declared parity. A statistical grade compares grid and draws only."""
    model, test = replay_train(record["call"], **overrides)
    next_draw = pe.runif(1)[0]
    parity = model.model_info.parity
    assert_same_grid(model, record["results"])
    if parity.grade != "statistical" or tolerance is not None:
        tolerance = parity.tolerance if tolerance is None else tolerance
        assert_same_tuning(model, record, tolerance)
        assert_same_values(model.predict(test), record["predicted"], tolerance, "predictions")
        if record["probabilities"] is not None:
            ours = model.predict(test, type="prob")
            assert_same_values(ours, record["probabilities"], tolerance, "probabilities")
        if parity.same_draws:
            assert next_draw == record["next_draw"], "the next random number"
            assert pe.runif(1)[0] == record["draw_after_predicting"], "draws while predicting"
    elif parity.same_draws:
        assert next_draw == record["next_draw"], "the next random number"
    return model


def in_our_names(table, model):
    return table.rename(columns=lambda name: own_spelling(name, model.best_tune) or name)


def assert_same_grid(model, results):
    ours, theirs = model.results, in_our_names(results, model)
    assert len(ours) == len(theirs), "the size of the grid"
    for name in model.best_tune:
        assert_same_values(ours[name], theirs[name], 1e-9, f"the grid's {name}")


def assert_same_tuning(model, record, tolerance):
    best = in_our_names(record["best_tune"], model)
    for name, value in model.best_tune.items():
        assert_same_values([value], best[name], 1e-9, f"the best {name}")
    if record["call"]["control"].get("method") == "none":
        return
    if record["call"]["control"].get("method") != "oob":
        assert_same_held_out(model, record, tolerance)
    for name in model.results.columns.drop(list(model.best_tune)):
        assert_same_values(model.results[name], record["results"][name], tolerance, name)


def assert_same_held_out(model, record, tolerance):
    ours = model.pred.sort_values(["Resample", "row_index"])
    theirs = record["held_out"]
    if "Resample" not in theirs:
        ours, theirs = ours.sort_values("row_index"), theirs.assign(Resample="")
    theirs = theirs.sort_values(["Resample", "rowIndex"])
    assert_array_equal(ours["row_index"] + 1, theirs["rowIndex"], err_msg="the folds")
    for name in (*(model.levels if model.control.class_probs else ()), "pred"):
        assert_same_values(ours[name], theirs[name], tolerance, f"held-out {name}")


def assert_same_values(ours, theirs, tolerance, what):
    ours, theirs = pd.DataFrame(ours), pd.DataFrame(theirs)
    if all(dtype.kind in "fiub" for dtype in theirs.dtypes):
        ours, theirs = ours.to_numpy(float), theirs.to_numpy(float)
        assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, err_msg=what)
    else:
        assert_array_equal(ours.astype(object).astype(str), theirs.astype(object).astype(str), what)
