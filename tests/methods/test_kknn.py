"""kknn has no build for the tests' R, so it is held to recorded runs and to its definition."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import pyensemble as pe
from pyensemble.data.design import Design
from pyensemble.learners.kknn import KknnClassifier, KknnRegressor
from pyensemble.methods.record import Context
from pyensemble.methods.registry import get_method
from r_compat import read_rds
from tests.support.r_values import case_data, predictors

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.normal(size=(2, 40, 3)) * [1, 10, 100]
Y = X[:, 0] + RANDOM.normal(size=40)
# Hechenbichler and Schliep (2004), section 3.1; the gaussian's width is for four neighbours.
KERNELS = {
    "rectangular": lambda d: 1 / 2,
    "triangular": lambda d: 1 - d,
    "epanechnikov": lambda d: 3 / 4 * (1 - d**2),
    "biweight": lambda d: 15 / 16 * (1 - d**2) ** 2,
    "triweight": lambda d: 35 / 32 * (1 - d**2) ** 3,
    "cos": lambda d: np.pi / 4 * np.cos(np.pi / 2 * d),
    "inv": lambda d: 1 / d,
    "gaussian": lambda d: stats.norm.pdf(d * stats.norm.ppf(1 / 10)),
}


@pytest.mark.parametrize("search", ["grid", "random"])
@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_train_equals_the_runs_recorded_under_an_older_r(task, search):
    recorded = read_rds(Path(__file__).with_name("kknn_runs.rds"))
    x, y, theirs = recorded["x"], recorded[task]["y"], recorded[task][search]
    pe.set_seed(3)
    control = pe.train_control("cv", 3, search=search)
    model = pe.train(x[:80], y.array[:80], method="kknn", tr_control=control)
    predicted = model.predict(x[80:], type="raw" if task == "regression" else "prob")
    assert_allclose(pd.DataFrame(predicted), theirs["predicted"], atol=1e-12)
    tables = (table.sort_values("kmax") for table in (model.results, theirs["results"]))
    assert_allclose(*(table.drop(columns="kernel") for table in tables), atol=1e-12)
    assert pe.runif(1)[0] == theirs["next_draw"].item()


def test_unscaled_columns_are_announced_where_r_would_scale_them():
    with pytest.warns(pe.PyensembleWarning, match="R scales the columns anyway"):
        pe.fit(X, Y, method="train.kknn", scale=False)


def test_the_one_fit_recorded_from_kknn():
    """kknn 1.4.1: train.kknn(mpg ~ ., mtcars, kmax = 9), and its prediction of the first row."""
    cars = case_data("cars")
    model = pe.fit("y ~ .", data=cars, method="train.kknn", kmax=9)
    assert model.final_model.k_ == 3
    assert model.predict(cars).iloc[0] == pytest.approx(20.904199, abs=5e-7)


@pytest.mark.parametrize("power", [0.3, 1, 2, 2.7])
@pytest.mark.parametrize("kernel", KERNELS)
def test_neighbours_are_weighted_as_defined(kernel, power):
    expected = []
    for row in NEW:
        distances = (np.abs((X - row) / X.std(axis=0, ddof=1)) ** power).sum(axis=1) ** (1 / power)
        *nearest, following = np.argsort(distances)[:5]
        weights = [KERNELS[kernel](distances[i] / distances[following]) for i in nearest]
        expected.append(np.average(Y[nearest], weights=weights))
    model = KknnRegressor(distance=power, kernel=kernel, k=4).fit(X, Y)
    assert_allclose(model.predict(NEW), expected, rtol=1e-9)


@pytest.mark.slow
def test_k_is_the_first_with_the_least_leave_one_out_error():
    scaled, labels = X / X.std(axis=0), Y > 0
    for ours, theirs, y in [
        (KknnRegressor, KNeighborsRegressor, Y),
        (KknnClassifier, KNeighborsClassifier, labels),
    ]:
        held_out = [cross_val_predict(theirs(k), scaled, y, cv=LeaveOneOut()) for k in (1, 2, 3, 4)]
        errors = ((np.array(held_out, float) - y) ** 2).mean(axis=1)
        model = ours(4, kernel="rectangular").fit(X, y)
        assert_allclose(model.errors_, errors)
        assert model.k_ == errors.argmin() + 1


def test_the_grids_are_carets(r_case):
    record, iris = r_case("small_calls")["kknn"], case_data("iris")
    design = Design(predictors(iris).to_numpy(), (), iris.y.cat.codes, tuple(iris.y.cat.categories))
    method, context = get_method("kknn"), Context(pe.RandomStream(2), {})
    for ours, theirs in [
        (method.grid(design, 3, context), record["grid"]),
        (method.random_grid(design, 12, context), record["random"]),
    ]:
        assert_frame_equal(pd.DataFrame(ours), theirs.astype({"kernel": str}), check_dtype=False)
    assert context.rng.runif(1)[0] == record["next_draw"]


def test_the_function_kknn_takes_seven_neighbours_without_choosing():
    model = pe.fit(X, Y, method="kknn").final_model
    assert (model.k_, model.errors_) == (7, None)


def test_too_many_neighbours_are_cut_down_with_a_warning():
    with pytest.warns(pe.PyensembleWarning, match="kmax=11 is too many for 6 training rows"):
        assert len(KknnRegressor().fit(X[:6], Y[:6]).errors_) == 4
