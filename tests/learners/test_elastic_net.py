import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyensemble.core.errors import ArgumentError, FitError, collected_warnings
from pyensemble.data.contrasts import expand_factors
from pyensemble.learners.elastic_net import ElasticNetClassifier, ElasticNetRegressor
from pyensemble.rng import RandomStream
from tests.support.r_values import case_data, load_case, predictors

CARS = case_data("cars")


def fit_cars(**settings):
    return ElasticNetRegressor(**settings).fit(predictors(CARS), CARS["y"])


@pytest.mark.parametrize("name", load_case("glmnet")["paths"])
def test_path_equals_r(r_case, name):
    run = r_case("glmnet")["paths"][name]
    frame = case_data(run["data"]).iloc[run["rows"] - 1].copy()
    if run["flat"]:
        frame.iloc[:, 1] = 3.0
    settings = {key.replace(".", "_"): value for key, value in run["arguments"].items()}
    gaussian = settings["family"] == "gaussian"
    model = (ElasticNetRegressor if gaussian else ElasticNetClassifier)(**settings)
    with collected_warnings() as messages:
        model.fit(predictors(frame), frame["y"], np.resize(run["weights"], len(frame)))
    assert ["Raise maxit" in message for message in messages] == [True] * (name == "exhausted")

    tolerance = 1e-8 if settings["family"] == "multinomial" else 1e-9
    assert_allclose(model.path_.lambdas, run["lambdas"], rtol=1e-9)
    assert_allclose(model.path_.explained, run["explained"], atol=tolerance)
    x = predictors(frame)[::8]
    if model.schema_:
        x = expand_factors(model.schema_.encode(x, "x"), model.schema_.columns)
    predict = model.values if gaussian else model.probabilities
    predicted = np.stack([predict(np.asarray(x), at) for at in run["penalties"]], axis=-1)
    predicted = predicted[:, 1] if settings["family"] == "binomial" else predicted
    assert_allclose(predicted, run["predicted"], rtol=0, atol=tolerance)


def test_screened_least_squares_equals_r(r_case):
    run, rng = r_case("glmnet")["wide"], RandomStream(3)
    x = rng.rnorm(25 * 520).reshape(520, 25).T
    model = ElasticNetRegressor(0.5, 0.05).fit(x, x[:, 0] - x[:, 1] + rng.rnorm(25))
    assert_allclose(model.path_.lambdas, run["lambdas"], rtol=1e-9)
    assert_allclose(model.coef_, run["slopes"], atol=1e-9)


def test_one_predictor_gives_the_soft_threshold():
    x, y = CARS["wt"].to_numpy(), CARS["y"].to_numpy()
    slope = np.mean((x - x.mean()) / x.std() * y)
    model = ElasticNetRegressor(lambda_=1).fit(x[:, None], y)
    assert_allclose(model.coef_, [(slope + 1) / x.std()])


def test_nothing_to_learn_from_predicts_the_mean():
    assert_allclose(ElasticNetRegressor().fit(np.ones((3, 2)), [1, 2, 6]).predict([[5, 5]]), 3)
    assert_allclose(ElasticNetRegressor().fit(np.eye(3), [4, 4, 4]).predict([[5, 0, 0]]), 4)
    model = ElasticNetClassifier().fit(np.ones((4, 2)), list("abbc"))
    assert_allclose(model.predict_proba([[0, 9]]), [[0.25, 0.5, 0.25]])


def test_values_per_column_can_be_given_by_name():
    factors = pd.Series(np.arange(10.0), predictors(CARS).columns)
    expected = fit_cars(penalty_factor=factors.tolist()).coef_
    assert_array_equal(fit_cars(penalty_factor=factors[::-1]).coef_, expected)
    assert_array_equal(fit_cars(penalty_factor=factors[::-1].to_dict()).coef_, expected)


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"alpha": 2}, ArgumentError, "alpha must be a finite number from 0 to 1"),
        ({"lambda_": -1}, ArgumentError, "lambda_"),
        ({"family": "cox"}, ArgumentError, "one of 'gaussian'"),
        ({"penalty_factor": [1, 2]}, ArgumentError, "each of the 10 columns: 'cyl'"),
        ({"penalty_factor": 0}, ArgumentError, "no column penalised"),
        ({"penalty_factor": {"wt": 0}}, ArgumentError, "must name exactly the columns"),
        ({"upper_limits": -1}, ArgumentError, "at least 0"),
        ({"lower_limits": np.nan}, ArgumentError, "at most 0"),
        ({"maxit": 1}, FitError, "Raise maxit"),
    ],
)
def test_refusals_name_their_cause(settings, error, message):
    with pytest.raises(error, match=message):
        fit_cars(**settings)


def test_the_penalty_is_not_mistaken_for_a_fit():
    with pytest.raises(NotFittedError):
        ElasticNetRegressor().predict([[1.0]])


@pytest.mark.slow
@parametrize_with_checks([ElasticNetRegressor(nlambda=20), ElasticNetClassifier(nlambda=10)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
