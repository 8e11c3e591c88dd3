import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.learners.lars import EnetRegressor
from pyensemble.methods import registry
from tests.support.brief_runs import (
    assert_brief_run_matches_r,
    assert_same_importance,
    brief_run_names,
)
from tests.support.r_values import case_data, predictors

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning"),
]


@pytest.mark.parametrize("name", brief_run_names("shrunken_trains"))
def test_train_equals_r(r_case, name):
    run = r_case("shrunken_trains")[name]
    model = assert_brief_run_matches_r(run)
    if "importance" in run:
        assert_same_importance(model, run)


CARS = case_data("cars")


@pytest.fixture
def calls(r_case):
    return r_case("small_calls")


def test_enet_called_directly_equals_r(calls):
    model = pe.fit(predictors(CARS), CARS.y, method="enet", lambda_=0.1)
    assert_allclose(model.coef(s=0.4)[1:], calls["enet"]["slopes"], rtol=1e-8)
    assert_allclose(model.predict(CARS, s=0.4, mode="fraction")[:5], calls["enet"]["fitted"])


def test_columns_that_tie_join_the_path_together(calls):
    tied = calls["tied"]
    model = EnetRegressor().fit(tied["x"], tied["y"])
    assert_allclose([model.coefficients(s)[1:] for s in (0.2, 0.9, 1)], tied["slopes"], atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_every_corner_is_a_lasso_solution_on_heavily_tied_data(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(0, 2, (12, 6 + 2 * seed)), random.integers(0, 3, 12)
    model = EnetRegressor(normalize=False).fit(x, y)
    correlations = (y - y.mean() - model.path_ @ (x - x.mean(axis=0)).T) @ x
    levels = np.abs(correlations).max(axis=1, keepdims=True)
    assert_allclose((correlations - levels * np.sign(model.path_)) * model.path_, 0, atol=1e-8)
    assert_allclose(levels[-1], 0, atol=1e-8)


def test_pcr_called_directly_equals_r(calls):
    model = pe.fit("y ~ .", data=CARS, method="pcr", scale=True)
    assert_allclose(model.coef(ncomp=3), calls["pcr"]["coef"], rtol=1e-8)
    assert_allclose(model.predict(CARS, ncomp=3)[:5], calls["pcr"]["three"], rtol=1e-8)
    assert_allclose(model.predict(CARS)[:5], calls["pcr"]["all"], rtol=1e-8)


def test_glmboost_called_directly_equals_r(calls):
    record, pima = calls["glmboost"], case_data("pima")
    model = pe.fit("y ~ .", data=CARS, method="glmboost", control={"mstop": 40, "nu": 0.3})
    assert_allclose(model.coef()[record["coef"]["names"]], record["coef"]["values"], atol=1e-9)
    model = pe.fit("y ~ .", data=pima, method="glmboost", family="Binomial()")
    for kind in ("link", "response"):
        assert_allclose(model.predict(pima, kind)[:5], record[kind], rtol=1e-8)


def test_pda_called_directly_equals_r(calls):
    iris = case_data("iris")
    model = pe.fit("y ~ .", data=iris, method="pda")
    posterior = model.predict(iris, "posterior").iloc[[0, 70, 133]]
    assert_allclose(posterior, calls["pda"]["posterior"], rtol=1e-8)
    assert_allclose(model.coef().abs(), np.abs(calls["pda"]["coef"]), rtol=1e-8)


def test_pda_without_a_penalty_refuses_a_column_that_gives_the_class_away():
    iris = case_data("iris")
    with pytest.raises(pe.PyensembleError, match="Use a larger lambda_"):
        pe.fit("y ~ .", data=iris.assign(code=iris.y.cat.codes), method="pda", lambda_=0)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("lasso", {"fraction": 1.5}, "fraction must be a finite number from 0 to 1"),
        ("ridge", {"lambda_": -1}, "lambda_ must be a finite number of at least 0"),
        ("glmboost", {"prune": True}, "prune must be one of"),
        ("glmboost", {"control": {"risk": "oobag"}}, "control must be a dict of mstop and nu"),
        ("glmboost", {"family": "Poisson"}, "family must be one of 'Gaussian'"),
    ],
)
def test_what_cannot_work_is_refused(method, arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.fit("y ~ .", data=CARS, method=method, **arguments)


def test_the_lasso_names_a_constant_column_and_goes_on_without_it():
    with pytest.warns(pe.PyensembleWarning, match="being constant.*'one'"):
        model = pe.fit("y ~ .", data=CARS.assign(one=0.1), method="lasso", fraction=0.5)
    plain = pe.fit("y ~ .", data=CARS, method="lasso", fraction=0.5)
    assert_allclose(model.coef(), [*plain.coef(), 0])


def fit_median(design, candidate, context):
    return float(np.median(design.y))


def predict_median(model, x, candidates, wanted, context):
    return [pe.Prediction(np.full(len(x), model))]


def test_a_users_own_ridge_stays_theirs_and_so_does_ours(monkeypatch, tmp_path):
    def trained():
        return pe.train("y ~ .", data=CARS, method="ridge", tr_control=control, n_jobs=1, rng=1)

    control = pe.train_control("cv", 2)
    monkeypatch.setattr(registry, "_registered", {})
    ours = trained()
    pe.save(ours, tmp_path / "ours")
    pe.register_method(pe.Method("ridge", "Median", fit_median, predict_median, ("regression",)))
    pe.save(trained(), tmp_path / "theirs")
    assert_allclose(pe.load(tmp_path / "theirs").predict(CARS), CARS.y.median())
    assert_allclose(pe.fit("y ~ .", data=CARS, method="ridge").predict(), CARS.y.median())
    assert_allclose(pe.load(tmp_path / "ours").predict(CARS), ours.predict(CARS))
    monkeypatch.setattr(registry, "_registered", {})
    with pytest.raises(pe.StorageError, match="register_method"):
        pe.load(tmp_path / "theirs")
