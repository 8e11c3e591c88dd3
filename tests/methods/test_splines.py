"""earth and gcvEarth under train and fit, against R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from tests.support.r_values import case_data, case_split, load_case, predictors
from tests.support.train_runs import assert_train_matches_r

pytestmark = pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")


@pytest.mark.parametrize("name", load_case("train_earth")["runs"])
def test_train_equals_r(r_case, name):
    record = r_case("train_earth")["runs"][name]
    model = assert_train_matches_r(record)
    if "importance" in record:
        theirs = dict(zip(record["listed"], record["importance"], strict=True))
        assert pe.var_imp(model)["Overall"].to_dict() == pytest.approx(theirs, abs=1e-8)


@pytest.mark.parametrize("name", load_case("train_earth")["direct"])
def test_fit_equals_r(r_case, name):
    r = r_case("train_earth")["direct"][name]
    rows, test = case_split(r["data"])
    model = pe.fit("y ~ .", data=rows, method="earth", **r["arguments"] or {})
    for kind in ("link", "response"):
        assert_allclose(model.predict(test.head(8), kind), r[kind], 1e-8, 1e-8)
    if r["class"] is not None:
        assert_array_equal(model.predict(test.head(8), "class").astype(str), r["class"])
    assert model.coef().index[0] == "(Intercept)"
    assert "Termination condition" in repr(model.summary())


def test_a_model_without_terms_lists_no_predictor():
    cars = case_data("cars")
    grid, control = {"nprune": 1, "degree": 1}, pe.train_control("none")
    model = pe.train("y ~ .", cars, method="earth", tune_grid=grid, tr_control=control)
    assert pe.var_imp(model).empty
    assert_allclose(model.predict(cars), np.full(len(cars), cars["y"].mean()))


@pytest.mark.parametrize(
    ("data", "glm", "message"),
    [
        ("cars", {"family": "poisson"}, "link scale"),
        ("pima", "binomial", "must be a dict"),
        ("pima", {"family": "binomial", "maxiter": 3}, "maxit"),
    ],
)
def test_glm_is_checked(data, glm, message):
    frame = case_data(data)
    with pytest.raises(pe.ArgumentError, match=message):
        pe.train(predictors(frame), frame["y"], method="earth", glm=glm)
