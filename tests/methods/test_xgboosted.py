import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.brief_runs import assert_brief_run_matches_r, brief_run_names
from tests.support.r_values import case_data, predictors, run_names

pytestmark = pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")

SETTINGS = {
    "xgb.train": {"nrounds": 10, "eta": 0.2, "lambda_": 3},
    "xgboost": {"learning_rate": 0.2, "reg_lambda": 3},
}


@pytest.mark.identical
@pytest.mark.parametrize("name", brief_run_names("xgblinear"))
def test_xgblinear_equals_r(r_case, name):
    assert_brief_run_matches_r(r_case("xgblinear")[name])


@pytest.mark.identical
@pytest.mark.parametrize("function", SETTINGS)
@pytest.mark.parametrize("data", run_names("xgboost_calls"))
def test_the_direct_calls_equal_r(r_case, data, function):
    frame, record = case_data(data), r_case("xgboost_calls")[data][function]
    pe.set_seed(4)
    model = pe.fit(predictors(frame), frame.y, method=function, subsample=0.7, **SETTINGS[function])
    assert pe.runif(1)[0] == record["next_draw"]
    assert_allclose(model.predict(frame[:5], "response"), record["outputs"], rtol=1e-9)
    if data == "pima":
        assert_allclose(model.predict(frame[:5], "prob")["Yes"], record["outputs"], rtol=1e-9)


def test_an_objective_for_classes_says_how_to_get_them():
    cars = case_data("cars")
    with pytest.raises(pe.ArgumentError, match=r"is for classes.*astype"):
        pe.fit("am ~ wt", data=cars, method="xgboost", objective="binary:logistic")
