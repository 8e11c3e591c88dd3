"""Trees at the limits of doubles: neighbouring values, and huge or tiny ones."""

import contextlib

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from pyensemble.core.errors import DataError, PyensembleWarning
from pyensemble.learners.boosting import GBMClassifier, GBMRegressor
from pyensemble.learners.cart import (
    RpartClassifier,
    RpartRegressor,
    TreeBagClassifier,
    TreeBagRegressor,
)
from pyensemble.learners.forest import (
    RandomForestClassifier,
    RandomForestRegressor,
    RangerRegressor,
)
from tests.support.r_values import predictors, run_names

FITS = {
    "rpart": (RpartRegressor, RpartClassifier, {"cp": 0}),
    "small_leaves": (RpartRegressor, RpartClassifier, {"cp": 0.001, "minsplit": 2}),
    "treebag": (TreeBagRegressor, TreeBagClassifier, {"nbagg": 5}),
    "rf": (RandomForestRegressor, RandomForestClassifier, {"ntree": 5}),
    "gbm": (
        GBMRegressor,
        GBMClassifier,
        {"n_trees": 5, "interaction_depth": 3, "n_minobsinnode": 2},
    ),
}
REGRESSORS = [
    RpartRegressor,
    TreeBagRegressor,
    RandomForestRegressor,
    RangerRegressor,
    GBMRegressor,
]
HALVES = np.repeat([1.0, 2.0], 30)
X = pd.DataFrame({"x": HALVES})


@pytest.mark.identical
@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("task", ["regression", "classes"])
@pytest.mark.parametrize("table", run_names("tree_midpoints"))
def test_midpoints_round_as_in_r(r_case, table, task, fit):
    case = r_case("tree_midpoints")[table]
    x, y, theirs = predictors(case["data"]), case["data"]["y"], case[task][fit]
    regressor, classifier, arguments = FITS[fit]
    if task == "classes":
        y = np.where(y > y.mean(), "b", "a")
    model = (classifier if task == "classes" else regressor)(**arguments)
    expected = contextlib.nullcontext()
    if theirs["predicted"] is None:
        expected = pytest.raises(DataError, match="largest values of 'x'")
    elif table == "overflows":
        expected = pytest.warns(PyensembleWarning, match="largest values of 'x'")
    pe.set_seed(1)
    # scikit-learn looks for infinities by summing.
    with expected, np.errstate(over="ignore"):
        model.fit(x, y)
        assert pe.runif(1)[0] == theirs["next_draw"]
        rows = x.drop_duplicates()
        ours = model.predict_proba(rows)[:, 0] if task == "classes" else model.predict(rows)
        assert_allclose(ours, theirs["predicted"], rtol=1e-12, atol=1e-15)
        if theirs["cp_table"] is not None:
            assert_allclose(model.cp_table_, theirs["cp_table"], atol=1e-12)


@pytest.mark.parametrize("values", [(1, 1 + 2**-52), (1 + 2**-52, 1 + 2**-51), (1e308, 1.7e308)])
def test_ranger_parts_any_two_values(values):
    x = np.repeat(values, 30)[:, None]
    with np.errstate(over="ignore"):
        assert_array_equal(RangerRegressor(5, random_state=1).fit(x, HALVES).predict(x), HALVES)


@pytest.mark.parametrize("kind", REGRESSORS)
@pytest.mark.parametrize("scale", [1e-170, 1e160])
def test_predictors_may_have_any_scale(kind, scale):
    def predicted(x):
        pe.set_seed(1)
        return kind().fit(x, HALVES).predict(x)

    assert_array_equal(predicted(X * scale), predicted(X))


@pytest.mark.parametrize("kind", REGRESSORS)
@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_outcomes_within_the_limits_are_learned(kind, scale):
    pe.set_seed(1)
    assert_allclose(kind().fit(X, HALVES * scale).predict(X), HALVES * scale, rtol=1e-3)


@pytest.mark.parametrize("method", ["rpart", "rpart2", "treebag", "rf", "ranger", "gbm"])
@pytest.mark.parametrize(("scale", "size"), [(1e-170, "small"), (1e160, "large")])
def test_outcomes_that_cannot_be_squared_are_refused(method, scale, size):
    with pytest.raises(DataError, match=f"too {size} for trees"):
        pe.train(X, np.arange(60) * scale, method=method, n_jobs=1)


@pytest.mark.parametrize("weight", [1e-170, 1e160])
def test_weights_that_cannot_be_squared_are_refused(weight):
    with pytest.raises(DataError, match="Divide the weights"):
        RpartRegressor().fit(X, HALVES, sample_weight=weight)
