import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.core.compiled import Cancelled, cancelled_by
from pyensemble.learners.forest import RandomForestClassifier, RandomForestRegressor, trees
from pyensemble.methods.record import Context, Wanted
from pyensemble.methods.registry import get_method
from tests.support.r_values import case_split, load_case, predictors
from tests.support.train_runs import snake


@pytest.mark.identical
@pytest.mark.parametrize("name", load_case("forests")["random_forest"])
def test_forest_equals_r(r_case, name):
    run = r_case("forests")["random_forest"][name]
    rows, test = case_split(run["data"])
    classes = rows.y.dtype == "category"
    arguments = {snake(key): value for key, value in run["arguments"].items()}
    stream, method = pe.RandomStream(run["seed"]), get_method("rf")
    kind = RandomForestClassifier if classes else RandomForestRegressor
    forest = kind(**arguments, random_state=stream).fit(predictors(rows), rows.y)
    x = forest._matrix(predictors(test))
    [made] = method.predict(forest, x, [{}], Wanted(True, classes), Context(stream, {}))

    assert stream.runif(1)[0] == run["next_draw"]
    assert_array_equal(made.values, run["predicted"].codes if classes else run["predicted"])
    assert_array_equal(made.probabilities, run["probabilities"])
    out_of_bag, importance = run["out_of_bag"], run["importance"]
    if classes:
        out_of_bag = out_of_bag.reorder_categories(forest.classes_).codes
    assert_allclose(forest.oob_prediction_, out_of_bag, rtol=1e-12)
    assert_allclose(forest.impurity_importance_, importance[:, -1], rtol=1e-9)
    if forest.importance:
        by_class = np.argsort(forest.levels_) if classes else []
        assert_allclose(forest.permutation_importance_, importance[:, [*by_class, -2]], atol=1e-9)
    if classes:
        forest.classes_ = forest.levels_  # As within train.
    assert_allclose(method.importance(forest, {}, None), run["var_imp"], rtol=1e-9, atol=1e-9)


def test_trees_do_not_depend_on_batches(monkeypatch):
    rows, _ = case_split("glass")
    usual = RandomForestClassifier(30, random_state=1).fit(predictors(rows), rows.y)
    monkeypatch.setattr(trees, "_BUFFER_NODES", 1000)
    batched = RandomForestClassifier(30, random_state=1).fit(predictors(rows), rows.y)
    assert_array_equal(batched.trees_.value, usual.trees_.value)
    assert_array_equal(batched.oob_prediction_, usual.oob_prediction_)


def test_an_abandoned_fit_stops():
    stop = threading.Event()
    stop.set()
    with cancelled_by(stop), pytest.raises(Cancelled):
        RandomForestRegressor().fit(np.eye(9), np.arange(9))


def test_mtry_is_moved_into_range_with_a_warning():
    with pytest.warns(pe.PyensembleWarning, match="mtry=12 lies outside 1 to 9"):
        assert RandomForestRegressor(2, mtry=12).fit(np.eye(9), np.arange(9)).mtry_ == 9


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.ones((60, 2)), "Every predictor is constant"),
        (pd.DataFrame({"id": list(map(str, range(60)))}), "at most 53 levels, but 'id' has more"),
    ],
)
def test_predictors_that_cannot_be_split_are_refused(x, message):
    with pytest.raises(pe.DataError, match=message):
        RandomForestClassifier().fit(x, ["a", "b"] * 30)


def test_samples_that_never_hold_two_classes_are_an_error():
    with pytest.raises(pe.FitError, match="held a single class"):
        RandomForestClassifier(sampsize=1).fit(np.eye(4), ["a", "b"] * 2)


@pytest.mark.slow
@parametrize_with_checks(
    [RandomForestClassifier(10, random_state=1), RandomForestRegressor(10, random_state=1)]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
