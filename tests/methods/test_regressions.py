import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.brief_runs import (
    assert_brief_run_matches_r,
    assert_same_importance,
    brief_run_names,
)
from tests.support.r_values import case_data

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning"),
]


@pytest.mark.parametrize("name", brief_run_names("regression_trains"))
def test_train_equals_r(r_case, name):
    run = r_case("regression_trains")[name]
    model = assert_brief_run_matches_r(run)
    if "importance" in run:
        assert_same_importance(model, run)


@pytest.fixture
def calls(r_case):
    return r_case("small_calls")


def assert_same_coefficients(model, record):
    assert model.coef().index.tolist() == list(record["names"])
    assert_allclose(model.coef(), record["values"], rtol=1e-8)


@pytest.mark.parametrize(
    ("name", "formula", "data", "arguments"),
    [
        ("huber", "y ~ .", "mixed_regression", {}),
        ("hampel", "y ~ .", "boston", {"psi": "psi.hampel"}),
        ("bisquare", "y ~ smooth + size - 1", "mixed_regression", {"psi": "psi.bisquare"}),
        ("weighted", "y ~ .", "cars", {"weights": np.arange(32) % 3 + 1}),
    ],
)
def test_rlm_called_directly_equals_r(calls, name, formula, data, arguments):
    model = pe.fit(formula, data=case_data(data), method="rlm", **arguments)
    assert_same_coefficients(model, calls["rlm"][name]["coef"])
    assert_allclose(model.summary(), calls["rlm"][name]["table"], rtol=1e-8)
    assert_allclose(model.final_model.scale_, calls["rlm"][name]["scale"], rtol=1e-8)


def test_rlm_takes_interactions():
    rows = case_data("mixed_regression")
    model = pe.fit("y ~ smooth * colour", data=rows, method="rlm")
    names = pe.fit("y ~ smooth * colour", data=rows, method="lm").coef().index
    assert model.coef().index.equals(names)


OWN_PRIORS = {
    "prior_scale": [0.5, 2],
    "prior_df": [np.inf, 3],
    "prior_scale_for_intercept": 1,
    "prior_mean_for_intercept": 0.5,
}


@pytest.mark.parametrize(
    ("name", "formula", "data", "arguments"),
    [
        ("gaussian", "y ~ .", "cars", {}),
        ("logit", "y ~ .", "mixed_binary", {"family": "binomial"}),
        ("probit", "y ~ .", "pima", {"family": "binomial(link='probit')"}),
        ("poisson", "carb ~ .", "cars", {"family": "poisson"}),
        ("own_priors", "y ~ glu + bmi", "pima", OWN_PRIORS),
        ("zero_weights", "y ~ .", "pima", {"weights": np.arange(200) % 3}),
    ],
)
def test_bayesglm_called_directly_equals_r(calls, name, formula, data, arguments):
    model = pe.fit(formula, data=case_data(data), method="bayesglm", **arguments)
    record, learner = calls["bayesglm"][name], model.final_model
    assert_allclose(model.predict(type="response")[:5], record["fitted"], rtol=1e-8)
    assert_allclose(learner.summary().iloc[:, :2], record["table"], rtol=1e-8)
    assert_allclose(learner.deviance_, record["deviance"])
    if name != "zero_weights":  # There R's AIC leaves out the likelihood.
        assert_allclose(learner.aic_, record["aic"])
    assert "Coefficients" in repr(model.summary())


SEARCHES = {
    "backward": {},
    "both": {"direction": "both"},
    "forward": {"direction": "forward"},
    "interactions": {"direction": "both", "interactions": True},
    "bic": {"direction": "both", "start": "intercept", "steps": 30},
}


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    "data", ["mixed_regression", pytest.param("mixed_binary", marks=pytest.mark.slow), "pima"]
)
def test_step_equals_r(calls, data, search):
    rows, record = case_data(data), calls["step"][data][search]
    k = np.log(len(rows)) if search == "bic" else 2
    model = pe.fit("y ~ .", data=rows, method="step", k=k, **SEARCHES[search])
    assert model.final_model.selected_ == list(record["terms"])
    assert_allclose(model.predict(type="response")[:5], record["fitted"], rtol=1e-8, atol=1e-12)


def test_a_search_is_read_as_the_model_that_it_chose(calls):
    model = pe.fit("y ~ .", data=case_data("mixed_regression"), method="stepAIC")
    assert_same_coefficients(model, calls["step_lm"])
    assert "R-squared" in repr(model.summary())
    assert "Terms kept: smooth + " in repr(model)
    counts = pe.fit("carb ~ .", data=case_data("cars"), method="step", family="poisson")
    assert_same_coefficients(counts, calls["step_poisson"])


def test_a_search_can_keep_nothing():
    rows = pd.DataFrame({"x": [1.0, 2, 3, 3, 2, 1], "y": [1.0, 2, 3, 7, 8, 9]})
    model = pe.fit("y ~ x", data=rows, method="step")
    assert model.coef().to_dict() == pytest.approx({"(Intercept)": 5})
    assert_allclose(model.predict(rows), 5)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("step", {"direction": "sideways"}, "direction must be one of"),
        ("step", {"family": "Gamma"}, "family of a stepwise search"),
        ("step", {"subset": np.arange(9)}, "9 coefficients fits the rows exactly"),
        ("bayesglm", {"prior_scale": [1, 2]}, "one for each of the 10 columns"),
        ("bayesglm", {"prior_df": 0}, "prior_df must be a number that is positive"),
        ("bayesglm", {"family": "Gamma"}, "family of bayesglm"),
        ("rlm", {"psi": "huber"}, "psi must be one of"),
    ],
)
def test_what_cannot_work_is_refused(method, arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.fit("y ~ .", data=case_data("cars"), method=method, **arguments)


@pytest.mark.parametrize("method", ["bayesglm", "step", "lmStepAIC", "glmboost"])
def test_a_formula_without_an_intercept_is_refused(method):
    with pytest.raises(pe.ArgumentError, match="intercept"):
        pe.fit("y ~ wt - 1", data=case_data("cars"), method=method)


def test_rlm_names_the_columns_that_it_drops():
    cars = case_data("cars")
    with pytest.warns(pe.PyensembleWarning, match="combination of earlier columns: 'twice'"):
        model = pe.fit("y ~ .", data=cars.assign(twice=2 * cars.wt), method="rlm")
    assert_allclose(model.predict(), pe.fit("y ~ .", data=cars, method="rlm").predict())
