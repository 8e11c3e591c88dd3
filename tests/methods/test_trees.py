import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.learners import cart
from tests.support.r_values import case_data, predictors, run_names
from tests.support.train_runs import assert_train_matches_r

CV = pe.train_control("cv", 2)


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("train_trees"))
def test_train_and_importance_equal_r(r_case, name):
    record = r_case("train_trees")[name]
    importance = pe.var_imp(assert_train_matches_r(record), scale=False)["Overall"]
    assert_allclose(importance[record["predictors"]], record["importance"], rtol=1e-9)


@pytest.mark.slow
@parametrize_with_checks(
    [
        cart.RpartClassifier(minsplit=4),
        cart.RpartRegressor(minsplit=4),
        cart.TreeBagClassifier(nbagg=3, random_state=0),
        cart.TreeBagRegressor(nbagg=3, random_state=0),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_a_row_without_predictors_leaves_the_others_votes_alone():
    frame = case_data("iris")
    model = pe.train(predictors(frame), frame.y, method="treebag", nbagg=5, tr_control=CV, rng=1)
    rows = predictors(frame)[::10]
    holed = pd.concat([rows[:1] * np.nan, rows])
    assert_array_equal(model.predict(holed, type="prob")[1:], model.predict(rows, type="prob"))


@pytest.mark.parametrize("method", ["rpart", "treebag"])
def test_surrogates_serve_held_out_rows_when_training_rows_are_complete(method):
    frame = case_data("iris")
    x, held = predictors(frame), np.arange(0, 150, 5)
    x.loc[held, "Petal.Length"] = np.nan
    control = pe.train_control("cv", index=[np.delete(np.arange(150), held)])
    grid = {"tune_grid": {"cp": 0.01}} if method == "rpart" else {}
    model = pe.train(x, frame.y, method=method, tr_control=control, rng=1, **grid)
    # Without surrogates no held-out setosa could be found, and a third would be wrong.
    assert model.results["Accuracy"].item() > 0.85


def test_limits_outside_control_warn_that_r_ignores_them():
    with pytest.warns(pe.PyensembleWarning, match="R's train ignores"):
        pe.train("y ~ .", case_data("cars"), method="rpart", minsplit=4, tr_control=CV)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("rpart", {"control": {"minspilt": 4}}, "no entry 'minspilt'.*'minsplit'"),
        ("rpart", {"control": {"usesurrogate": 0}}, "default usesurrogate=2"),
        ("rpart", {"parms": {"prior": [0.5, 0.6]}}, "prior must sum to 1"),
        ("rpart", {"parms": {"loss": np.ones((2, 2))}}, "zeros on its diagonal"),
        ("rpart2", {"tune_grid": {"maxdepth": 31}}, "maxdepth must be"),
        ("treebag", {"nbagg": 0}, "nbagg must be"),
    ],
)
def test_bad_arguments_are_refused(method, arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.train("y ~ .", case_data("pima"), method=method, tr_control=CV, **arguments)


def test_a_factor_with_too_many_subsets_is_refused():
    x = pd.DataFrame({"shop": pd.Categorical(np.arange(90) % 30)})
    with pytest.raises(pe.DataError, match="'shop' has 30 levels"):
        cart.RpartClassifier().fit(x, np.arange(90) % 3)
