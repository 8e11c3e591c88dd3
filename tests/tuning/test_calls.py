"""Whose argument wins, what may fail softly, and what is refused before it is built."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from pyensemble.methods.registry import get_method
from pyensemble.tuning import plan

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(60, 2)), columns=["a", "b"])
Y = X["a"] + RANDOM.normal(size=60)
QUICK = {"tr_control": pe.train_control("cv", 3), "n_jobs": 1, "rng": 1}


@pytest.fixture(scope="module")
def models():
    return pe.caret_list(X, Y, method_list=["lm", "null"], **QUICK)


@pytest.mark.parametrize(("given", "used"), [("MAE", "MAE"), (None, "Rsquared")])
def test_the_calls_metric_wins_over_the_specs(models, given, used):
    spec = pe.caret_model_spec("lm", metric="Rsquared")
    assert pe.train(X, Y, method=spec, metric=given, **QUICK).metric == used
    assert pe.caret_stack(models, method=spec, metric=given, **QUICK).ens_model.metric == used


def test_the_calls_control_and_weights_win_over_the_specs(models):
    spec = pe.caret_model_spec("lm", tr_control=pe.train_control("cv", 2), weights=np.ones(60))
    weights = np.arange(1.0, 61)
    trained = pe.train(X, Y, method=spec, weights=weights, **QUICK)
    stacked = pe.caret_stack(models, method=spec, weights=weights, **QUICK).ens_model
    for model in (trained, stacked):
        assert len(model.folds) == 3
        assert model.dataset.weights.tolist() == weights.tolist()
    assert len(pe.train(X, Y, method=spec, n_jobs=1).folds) == 2
    assert len(pe.caret_stack(models, method=spec, n_jobs=1).ens_model.folds) == 2


def test_in_a_list_a_members_own_metric_wins():
    specs = {"own": pe.caret_model_spec("lm", metric="Rsquared"), "shared": "lm"}
    fitted = pe.caret_list(X, Y, tune_list=specs, metric="MAE", **QUICK)
    assert [model.metric for model in fitted.values()] == ["Rsquared", "MAE"]


@pytest.mark.parametrize("part", ["grid", "check", "fit_groups", "simplest_first"])
def test_any_function_of_a_method_may_fail_softly(part):
    def broken(*arguments):
        raise ZeroDivisionError("oops")

    members = {"bad": replace(get_method("lm"), **{part: broken}), "good": "lm"}
    with pytest.warns(pe.PyensembleWarning, match="Left out 'bad'"):
        fitted = pe.caret_list(X, Y, tune_list=members, continue_on_fail=True, **QUICK)
    assert list(fitted) == ["good"]
    assert "ZeroDivisionError: oops" in fitted.failures["bad"]
    with pytest.raises(ZeroDivisionError):
        pe.caret_list(X, Y, tune_list=members, **QUICK)


@pytest.mark.parametrize("key", [2, 5, -3, np.int64(5), "rf"])
def test_get_gives_the_default_for_an_absent_model(models, key):
    assert models.get(key, "default") == "default"
    with pytest.raises(KeyError if key == "rf" else IndexError, match="No model"):
        models[key]


@pytest.mark.parametrize("name", ["mean", "greedy", "convex"])
def test_a_combiner_on_raw_predictors_points_to_null(name):
    with pytest.warns(pe.PyensembleWarning, match='is a combiner.*"null"'):
        pe.caret_list(X, Y, method_list=[name], **QUICK)


@pytest.mark.filterwarnings("error::pyensemble.PyensembleWarning")
def test_nnls_on_raw_predictors_offers_carets_own():
    with pytest.warns(pe.PyensembleWarning, match="normalize=False"):
        pe.train(X, Y, method="nnls", **QUICK)
    assert pe.train(X, Y, method="nnls", normalize=False, **QUICK).method == "nnls"


@pytest.mark.filterwarnings("error::pyensemble.PyensembleWarning")
def test_a_combiner_of_named_members_gives_no_warning(models):
    assert pe.caret_stack(models, method="mean", **QUICK).weights.tolist() == [0.5, 0.5]
    model = pe.train(X, Y, method="mean", members=["a", "b"], **QUICK)
    np.testing.assert_allclose(model.predict(X), X.mean(axis=1))


@pytest.mark.parametrize(("name", "length"), [("svmPoly", 50_000), ("svmRadial", 2000)])
def test_a_grid_too_large_to_compute_is_refused(name, length):
    with pytest.raises(pe.ArgumentError, match=r"too large|the limit is 100,000"):
        pe.train(X, Y, method=name, tune_length=length, **QUICK)


def test_too_many_fits_are_refused_before_leave_one_out_is_built(monkeypatch):
    monkeypatch.setattr(plan, "draw_folds", lambda *_: pytest.fail("The folds were built."))
    numbers, control = np.arange(50_000.0), pe.train_control("LOOCV")
    with pytest.raises(pe.ArgumentError, match="1,250,000 fits"):
        pe.train(numbers, numbers**2, method="knn", tune_length=25, tr_control=control)


def test_stacking_on_new_rows_falls_back_for_an_unseen_mapping_key():
    data = X.assign(site=["north", "south"] * 30, y=Y)
    new = data.assign(a=X["b"], site=["north", "south", "west"] * 20)
    members = {"by_site": pe.mapped("lm", "site"), "plain": "lm"}
    fitted = pe.caret_list("y ~ a", data=data, tune_list=members, **QUICK)
    stack = pe.caret_stack(fitted, new, new["y"], method="lm", **QUICK)
    z = stack.ens_model.dataset.frame()[(new["site"] == "west").to_numpy()]
    assert len(z) == 20
    np.testing.assert_allclose(z["by_site"], z["plain"])


def test_a_warning_about_the_data_is_given_once_for_a_list():
    data = X.assign(site=["north", "south", "south", None] * 15, y=Y)
    settings = {"method_list": ["lm", "null"], "pre_process": "medianImpute", **QUICK}
    with pytest.warns(pe.PyensembleWarning) as caught:
        pe.caret_list("y ~ .", data=data, **settings)
    assert sum("'site' has missing values" in str(one.message) for one in caught) == 1
