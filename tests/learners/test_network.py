import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyensemble.core.compiled import Cancelled, cancelled_by
from pyensemble.core.errors import ArgumentError, DataError, FitError, collected_warnings
from pyensemble.learners import network
from pyensemble.methods.registry import get_method
from pyensemble.rng import RandomStream
from tests.support.r_values import case_split, in_level_order, predictors, run_names

CONVERGED = ["converged", "components", "two_components", "component_regression", "multinom"]


def assert_matches(record, tolerance):
    train, test = case_split(record["data"])
    model, rng = getattr(network, record["estimator"])(**dict(record["settings"])), RandomStream(1)
    if hasattr(model, "random_state"):
        model.set_params(random_state=rng)
    with collected_warnings():
        model.fit(predictors(train), train.y, sample_weight=record["weights"])
    assert rng.runif(1)[0] == record["next_draw"]
    rows = predictors(test)
    predicted = in_level_order(model, rows) if hasattr(model, "levels_") else model.predict(rows)
    if predicted.ndim > record["predicted"].ndim:
        predicted = predicted[:, 1]
    assert_allclose(predicted, record["predicted"], rtol=0, atol=tolerance)
    if record["loss"] is not None:
        assert model.network_.loss == pytest.approx(record["loss"], rel=tolerance)
        assert model.network_.converged == record["converged"]
    if record["importance"] is not None:
        method = get_method("nnet" if hasattr(model, "size") else "multinom")
        importance = method.importance(model, {}, None)[:, 0]
        assert_allclose(importance, record["importance"], rtol=100 * tolerance)


@pytest.mark.identical
@pytest.mark.parametrize("name", [n for n in run_names("network") if "component" not in n])
def test_fits_are_identical_to_rs(r_case, name):
    assert_matches(r_case("network")[name], 1e-12)


@pytest.mark.parametrize("name", CONVERGED)
def test_converged_fits_match_rs(r_case, name):
    assert_matches(r_case("network")[name], 1e-6)


@pytest.mark.parametrize(
    ("linout", "top", "n_warnings"), [(False, 9, 1), (True, 9, 0), (False, 1, 0)]
)
def test_a_logistic_output_warns_of_outcomes_beyond_its_reach(linout, top, n_warnings):
    x = np.linspace(0, 1, 10)[:, None]
    with collected_warnings() as warned:
        network.NNetRegressor(linout=linout, random_state=1).fit(x, top * x[:, 0])
    assert ["linout=True" in message for message in warned] == [True] * n_warnings


def test_linear_class_outputs_warn():
    with collected_warnings() as warned:
        network.AvNNetClassifier(linout=True, random_state=1).fit([[0], [1]], ["a", "b"])
    assert "outside 0 to 1" in warned[0]


def test_bagging_keeps_each_weight_with_its_row():
    x, y = np.zeros((40, 1)), np.tile([0.0, 100.0], 20)
    model = network.AvNNetRegressor(bag=True, linout=True, random_state=1)
    assert model.fit(x, y, sample_weight=y == 0).predict([[0]])[0] == pytest.approx(0, abs=0.01)


def test_components_leave_out_constant_columns_and_accept_one_predictor():
    x = np.linspace(-1, 1, 20)[:, None]
    padded = np.hstack([np.ones_like(x), x])
    model = network.PCANNetRegressor(linout=True, random_state=1)
    alone = model.fit(x, x[:, 0] ** 2).predict(x)
    assert_allclose(alone, x[:, 0] ** 2, atol=0.05)
    assert_array_equal(model.fit(padded, x[:, 0] ** 2).predict(padded), alone)


def test_many_rows_are_fitted_and_predicted_like_few():
    train, test = case_split("iris")
    x, rows = predictors(train).to_numpy(), predictors(test).to_numpy()
    model = network.NNetClassifier(decay=1, maxit=10, random_state=1)
    few = model.fit(x, train.y.tolist(), sample_weight=np.full(len(x), 12)).predict_proba(rows)
    model.fit(np.tile(x, (12, 1)), train.y.tolist() * 12)
    many = model.predict_proba(np.tile(rows, (1000, 1)))
    assert_allclose(many, np.tile(few, (1000, 1)), atol=1e-8)


def test_without_hidden_units_importance_comes_from_the_direct_weights():
    x = np.random.default_rng(0).normal(size=(30, 2))
    model = network.NNetRegressor(size=0, skip=True, linout=True, random_state=1)
    assert_allclose(model.fit(x, x @ [3, -1]).network_.input_shares(), [75, 25], atol=0.1)


def test_an_abandoned_fit_stops():
    stop = threading.Event()
    stop.set()
    with cancelled_by(stop), pytest.raises(Cancelled):
        network.MultinomClassifier().fit([[0], [1]], ["a", "b"])


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (network.NNetRegressor(size=0), ArgumentError, "unless skip=True"),
        (network.NNetRegressor(size=90, linout=True), ArgumentError, "1081 weights.*max_n_wts"),
        (network.NNetRegressor(decay=-1), ArgumentError, "decay must be"),
        (network.NNetRegressor(linout="TRUE"), ArgumentError, "linout must be True or False"),
        (network.NNetRegressor(linout=True, entropy=True), ArgumentError, "exclude each other"),
        (network.NNetRegressor(entropy=True), DataError, "between 0 and 1"),
        (network.NNetRegressor(linout=True, rang=1e200), FitError, "not finite"),
        (network.AvNNetRegressor(seeds=[1, 2]), ArgumentError, "5 integers"),
        (network.PCANNetRegressor(thresh=95), ArgumentError, "thresh must be"),
    ],
)
def test_bad_settings_are_refused(model, error, message):
    train, _ = case_split("cars")
    with pytest.raises(error, match=message):
        model.fit(predictors(train), train.y)


def contradicted_by_r(estimator):
    if isinstance(estimator, network.PCANNetClassifier | network.PCANNetRegressor):
        return {
            "check_sample_weight_equivalence_on_dense_data": "caret's components are unweighted"
        }
    return {}


@pytest.mark.slow
@parametrize_with_checks(
    [
        network.NNetClassifier(decay=0.1, maxit=15),
        network.NNetRegressor(linout=True, decay=0.1, maxit=15),
        network.AvNNetClassifier(repeats=2, decay=0.1, maxit=15),
        network.AvNNetRegressor(linout=True, repeats=2, decay=0.1, maxit=15),
        network.PCANNetClassifier(decay=0.1, maxit=15),
        network.PCANNetRegressor(linout=True, decay=0.1, maxit=15),
        network.MultinomClassifier(decay=0.1, maxit=15),
    ],
    expected_failed_checks=contradicted_by_r,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
