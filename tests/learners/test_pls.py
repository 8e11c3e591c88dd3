import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyensemble.core.errors import PyensembleWarning
from pyensemble.learners.pls import PLSClassifier, PLSRegressor
from tests.support.r_values import case_data, predictors

CARS = case_data("cars")
X, Y = predictors(CARS), CARS["y"]


@pytest.mark.parametrize("scale", [False, True])
def test_coefficients_are_in_the_units_of_the_data(scale):
    model, other = PLSRegressor(3, scale).fit(X, Y), PLSRegression(3, scale=scale).fit(X, Y)
    assert_allclose(X @ model.coef_ + model.intercept_, other.predict(X))


def test_components_stop_at_the_rank_of_the_data():
    x = X.assign(flat=0.1, total=X["wt"] + X["hp"])
    model = PLSRegressor(12).fit(x, Y)
    assert model.ncomp_ == 10
    assert_allclose(model.predict(x), LinearRegression().fit(X, Y).predict(X))


def test_a_constant_column_is_named_when_scaling():
    with pytest.warns(PyensembleWarning, match="cannot be scaled: 'flat'"):
        model = PLSRegressor(scale=True).fit(X.assign(flat=0.1), Y)
    assert_allclose(model.coef_, [*PLSRegressor(scale=True).fit(X, Y).coef_, 0])


def test_a_constant_outcome_is_predicted():
    assert_allclose(PLSRegressor().fit(X, np.full(len(X), 0.1)).predict(X), 0.1)


@pytest.mark.slow
@parametrize_with_checks([PLSRegressor(), PLSClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
