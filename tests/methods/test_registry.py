import importlib
import os
import pkgutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

import pyensemble as pe
from pyensemble import methods
from pyensemble.methods import hints, registry
from pyensemble.tuning.workers import pool
from tests.support.r_values import case_data, predictors

CARS = case_data("cars")
CV = pe.train_control("cv", 4, save_predictions="final")


@pytest.fixture(autouse=True)
def empty_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


def constant_method(name, value):
    return pe.Method(
        name,
        "A constant",
        lambda design, candidate, context: value(design),
        lambda model, x, candidates, wanted, context: [pe.Prediction(np.full(len(x), model))],
        ("regression",),
    )


def train(method, **arguments):
    return pe.train(predictors(CARS), CARS.y, method=method, tr_control=CV, rng=1, **arguments)


def test_a_registered_estimator_is_tuned_over_its_grid():
    pe.register_method(Ridge(), name="ridge", tune_grid={"alpha": [1.0, 30.0]})
    model = train("ridge", n_jobs=1)
    assert model.results["alpha"].tolist() == [1.0, 30.0]
    by_hand = Ridge(**model.best_tune).fit(predictors(CARS), CARS.y)
    assert_allclose(model.predict(CARS), by_hand.predict(predictors(CARS)))
    assert pe.available_methods().loc["ridge", "parity"] == "none"


@pytest.mark.slow
def test_a_registered_method_runs_in_worker_processes(monkeypatch):
    monkeypatch.setattr(pool, "_WORTH_STARTING_SECONDS", -np.inf)
    pe.register_method(constant_method("process", lambda design: float(os.getpid())))
    fitted_in = set(train("process", n_jobs=2).pred["pred"])
    assert fitted_in - {os.getpid()}
    assert min(fitted_in) > 0


def test_registering_again_replaces_the_method_but_not_in_fitted_models():
    pe.register_method(constant_method("middle", lambda design: np.median(design.y)))
    first = train("middle", n_jobs=1)
    pe.register_method(constant_method("middle", lambda design: np.mean(design.y)))
    assert_allclose(train("middle", n_jobs=1).predict(CARS), CARS.y.mean())
    assert_allclose(first.predict(CARS), CARS.y.median())


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        (Ridge(), {"name": "rf"}, "'rf' is a built-in method"),
        (Ridge(), {"name": "greedyMSE"}, "built-in method"),
        (Ridge(), {"name": 3}, "name must be text"),
        (Ridge(), {"name": ""}, "name must be text"),
        ("rf", {"name": "forest"}, "a Method or a scikit-learn estimator"),
        (constant_method("one", len), {"tune_grid": {"a": 1}}, "tune_grid is for estimators"),
    ],
)
def test_bad_registrations_are_refused(method, arguments, message):
    with pytest.raises(pe.ArgumentError, match=message):
        pe.register_method(method, **arguments)
    assert registry.method_names() == list(registry.BUILT_IN)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("svmradial", "Did you mean 'svmRadial'"),
        ("xgbtree", "Did you mean 'xgbTree'"),
        ("GBM", "Did you mean 'gbm'"),
        ("my_rigde", "Did you mean 'my_ridge'"),
        ("randomForest", "Did you mean 'rf'"),
        ("SL.randomForest", "Did you mean 'rf'"),
        ("SL.glmnet", "Did you mean 'glmnet'"),
        ("SL.mean", "Did you mean 'null'"),
        ("xgboost", "Did you mean 'xgbTree'"),
        ("ksvm", "Did you mean 'svmRadial' or 'svmLinear' or 'svmPoly'"),
        ("C50", "Did you mean 'C5.0'"),
        ("SL.earth", "Did you mean 'earth'"),
        ("ctree", r"r_compat.r_method\('ctree'\).*scikit-learn estimator"),
    ],
)
def test_an_unknown_name_suggests_what_to_do(name, message):
    pe.register_method(Ridge(), name="my_ridge")
    with pytest.raises(pe.ArgumentError, match=message):
        train(name)


def test_a_method_of_carets_is_never_taken_for_a_slip(r_case):
    names = list(r_case("method_names")["caret"])
    assert sorted(hints.CARET_METHODS) == sorted(names)
    for name in set(names) - set(registry.BUILT_IN):
        message = hints.unknown_method_message(name, registry.BUILT_IN)
        assert f"r_method({name!r})" in message
        assert "Did you mean" not in message


def test_other_names_lead_to_methods_that_exist():
    meant = {name for names in hints.OTHER_NAMES.values() for name in names}
    assert meant <= {*hints.CARET_METHODS, *registry.BUILT_IN}


@pytest.mark.parametrize("name", ["catboost", "lightgbm", "SL.loess", "nonsense", ""])
def test_no_hint_is_better_than_a_false_one(name):
    with pytest.raises(pe.ArgumentError, match=rf"no method '{name}'\. pe.available_methods"):
        train(name)


def test_every_record_is_listed_under_its_own_module():
    found = {}
    for module in pkgutil.iter_modules(methods.__path__):
        records = getattr(
            importlib.import_module(f"{methods.__name__}.{module.name}"), "METHODS", ()
        )
        found |= {record.name: module.name for record in records}
    assert found == registry.BUILT_IN


@pytest.fixture
def lm_is_new(monkeypatch):
    """As if "lm" had become built in after users could register that name."""
    monkeypatch.setattr(registry, "_RESERVED", registry._RESERVED - {"lm"})


def test_a_users_method_keeps_a_name_that_became_built_in(lm_is_new):
    pe.register_method(constant_method("lm", lambda design: 7.0))
    assert_allclose(train("lm", n_jobs=1).predict(CARS), 7)
    assert pe.available_methods().loc["lm", "label"] == "A constant"
    assert registry.method_names() == list(registry.BUILT_IN)
    assert registry.built_in_method("lm").parity.grade == "identical"


def test_a_file_tells_a_users_method_from_the_built_in_one_of_that_name(lm_is_new, tmp_path):
    built_in = train("lm", n_jobs=1)
    pe.register_method(constant_method("lm", lambda design: 7.0))
    pe.save(built_in, tmp_path / "built_in")
    pe.save(train("lm", n_jobs=1), tmp_path / "own")
    assert_allclose(pe.load(tmp_path / "own").predict(CARS), 7)
    assert_allclose(pe.load(tmp_path / "built_in").predict(CARS), built_in.predict(CARS))
    registry._registered.clear()
    with pytest.raises(pe.StorageError, match="your own method 'lm'"):
        pe.load(tmp_path / "own")


def test_a_huge_default_grid_is_refused_by_its_size():
    with pytest.raises(pe.ArgumentError, match="7,500,000,000 candidates"):
        train("svmPoly", tune_length=50_000)
