import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from pyensemble.sonar_example import run_sonar
from tests.support.r_values import case_split, predictors, run_names
from tests.support.train_runs import (
    assert_same_grid,
    assert_same_values,
    in_our_names,
    python_arguments,
    python_control,
)


def replay(call, n_jobs):
    rows, test = case_split(call["data"])
    data = (call["formula"], rows) if call["formula"] else (predictors(rows), rows["y"])
    arguments = {name: python_arguments(given) for name, given in call["arguments"].items()}
    specs = {name: pe.caret_model_spec(name, **arguments[name]) for name in call["methods"]}
    pe.set_seed(call["seed"], sample_kind=call["kind"])
    control = call["control"]
    if control and control["method"] == "boot":
        index = pe.create_resample(rows["y"], control["number"])
        control = pe.train_control(index=index)
    elif control:
        control = python_control(control | {"share_folds": False})
    models = pe.caret_list(*data, tune_list=specs, tr_control=control, n_jobs=n_jobs)
    stack = pe.caret_stack(models, method=call["meta"], n_jobs=n_jobs, **arguments[call["meta"]])
    return stack, predictors(test)


def assert_same_model(model, r, tolerance):
    for fold, rows in zip(model.folds.folds, r["index"].values(), strict=True):
        assert_array_equal(fold.train + 1, rows)
    assert_array_equal([*model.seeds.ravel(), model.final_seed], np.hstack(r["seeds"]))
    assert_same_grid(model, r["results"])
    assert_same_values(model.results[model.metric], r["results"][model.metric], tolerance, "scores")
    for name, value in model.best_tune.items():
        assert value == pytest.approx(in_our_names(r["best_tune"], model)[name][0], abs=1e-9)


@pytest.mark.identical
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("name", run_names("stacks"))
def test_every_stage_equals_r(r_case, name, n_jobs):
    r = r_case("stacks")[name]
    stack, test = replay(r["call"], n_jobs)
    next_draw = pe.runif(1)[0]
    members = 1e-6 if "glm" in stack.models else 1e-9
    meta = 1e-6 if r["call"]["meta"] == "glm" else members
    for member, model in stack.models.items():
        assert_same_model(model, r["models"][member], members)
    z = stack.models.predict()
    assert list(z) == list(r["z"])
    assert_same_values(z, r["z"], members, "Z")
    assert_same_model(stack.ens_model, r["models"]["meta"], meta)
    assert next_draw == r["next_draw"]
    assert_same_values(stack.models.predict(test), r["new_z"], members, "new Z")
    assert_same_values(stack.predict(), r["held_out"], meta, "held-out predictions")
    assert_same_values(stack.predict(test), r["predicted"], meta, "predictions")


@pytest.mark.identical
@pytest.mark.parametrize("kind", ["Rejection", "Rounding"])
def test_sonar_example_equals_r(r_case, kind):
    r, result = r_case("sonar")[kind], run_sonar(kind)
    assert pe.runif(1)[0] == r["next_draw"]
    assert_same_values(result.stack.models.predict(), r["z"], 1e-9, "Z")
    assert_allclose(result.correlations, r["correlations"], atol=1e-9)
    assert_allclose(result.auc, r["auc"], atol=1e-9)


def test_a_workflow_agrees_with_r_statistically_on_any_platform(r_case):
    r = r_case("stacks")["regression"]
    stack, test = replay(r["call"], 1)
    assert np.corrcoef(stack.predict(test), r["predicted"]["pred"])[0, 1] > 0.97
