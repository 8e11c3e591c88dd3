"""Values whose squares overflow or vanish: a method learns from them, or says why it cannot."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pyensemble as pe
from pyensemble.learners import KnnRegressor, PLSRegressor
from pyensemble.methods.registry import BUILT_IN, get_method

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning"),
]

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(60, 2)), columns=["signal", "noise"])
Y = 2 * X["signal"] + RANDOM.normal(0, 0.5, len(X))
LABELS = pd.Series(np.where(Y > 0, "high", "low"))

# The trees have their own tests of such values, and these two never compute with a square.
EXEMPT = {name for name in BUILT_IN if BUILT_IN[name] in ("forests", "boosted", "trees")}
EXEMPT |= {"null", "mean"}
CASES = [
    (name, task)
    for name in BUILT_IN
    for task in ("regression", "binary")
    if name not in EXEMPT and task in get_method(name).tasks
    if task == "regression" or not get_method(name).combines_members
]


def train(name, x, y):
    control = pe.train_control("cv", 2)
    return pe.train(x, y, method=name, tr_control=control, tune_length=1, n_jobs=1, rng=1)


@pytest.mark.parametrize(("factor", "size"), [(1e-170, "small"), (1e160, "large")])
@pytest.mark.parametrize(("name", "task"), CASES)
def test_extreme_values_are_refused_by_name(name, task, factor, size):
    with pytest.raises(pe.PyensembleError, match=f"'signal', 'noise' are too {size}.*power of ten"):
        train(name, X * factor, Y if task == "regression" else LABELS)
    if task == "regression":
        with pytest.raises(pe.PyensembleError, match=f"the outcome are too {size}"):
            train(name, X, Y * factor)


@pytest.mark.parametrize("name", ["lda", "qda", "glmnet", "svmRadial", "nb", "pcaNNet"])
def test_one_tiny_column_is_refused_where_its_spread_is_a_divisor(name):
    with pytest.raises(pe.PyensembleError, match="of 'noise' are too small"):
        train(name, X * [1, 1e-170], LABELS)


def test_pls_refuses_one_tiny_column_only_if_it_scales():
    x = X * [1, 1e-170]
    assert PLSRegressor(1).fit(x, Y).score(x, Y) > 0.8
    with pytest.raises(pe.DataError, match="of 'noise' are too small"):
        PLSRegressor(1, scale=True).fit(x, Y)


@pytest.mark.parametrize("factor", [2.0**-490, 2.0**490])
def test_just_within_the_limits_neighbours_are_unchanged(factor):
    scaled = KnnRegressor().fit(X * factor, Y).predict(X * factor)
    assert_array_equal(scaled, KnnRegressor().fit(X, Y).predict(X))


def test_a_huge_new_row_has_no_nearest_neighbours():
    with pytest.raises(pe.DataError, match="of 'noise' are too large"):
        KnnRegressor().fit(X, Y).predict(X * [1, 1e160])
