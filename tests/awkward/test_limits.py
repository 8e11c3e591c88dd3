"""The limits in docs/data.md. Each request is far too large to finish unless it is refused."""

import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from tests.awkward import kit

WIDE = pd.DataFrame(np.eye(3, 600)).add_prefix("x").assign(y=[1.0, 2, 4])


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        ("y ~ " + "x1 + " * 200_000 + "x1", "500,000"),
        ("y ~ " + "log(" * 2000 + "x1" + ")" * 2000, "50 levels deep"),
        ("y ~ .^9", "100,000 terms"),
        ("y ~ poly(x0, 1000)", "from 1 to 25"),
        ("y ~ bs(x0, 1e9)", "to 1000"),
        ("y ~ cut(x0, 1e9)", "10,000"),
        ("y ~ I(x0 %in% 1:1e12)", "short sequence"),
    ],
    ids=["length", "nesting", "terms", "degree", "knots", "intervals", "sequence"],
)
def test_formulas(formula, limit):
    with pytest.raises(pe.ArgumentError, match=limit):
        kit.train(formula, WIDE)


def test_columns_of_a_formula():
    levels = pd.Categorical(np.arange(1000) % 100)
    data = pd.DataFrame({"a": levels, "b": levels, "c": levels, "y": np.arange(1000)})
    with pytest.raises(pe.DataError, match="200,000 columns"):
        kit.train("y ~ a:b:c", data)


def test_values_of_a_formula():
    levels = pd.Categorical(np.arange(50_000) % 250)
    data = pd.DataFrame({"a": levels, "b": levels, "y": np.arange(50_000)})
    with pytest.raises(pe.DataError, match="2,147,483,648 values"):
        kit.train("y ~ a:b", data)


def test_levels_of_an_ordered_factor():
    grades = pd.Categorical(np.arange(400) % 96, ordered=True)
    with pytest.raises(pe.DataError, match=r"'grade' has 96 levels.*stop at 95"):
        kit.train("y ~ grade", pd.DataFrame({"grade": grades, "y": np.arange(400)}))


def test_levels_and_classes():
    numbers = np.arange(10_001)
    with pytest.raises(pe.DataError, match="'id' has 10,001 levels; the limit is 10,000"):
        kit.train(pd.DataFrame({"id": pd.Categorical(numbers)}), numbers / 2)
    with pytest.raises(pe.DataError, match="1,001 classes; the limit is 1,000"):
        kit.train(numbers, pd.Categorical(numbers % 1001), method="rpart")


@pytest.mark.parametrize(
    "request_",
    [
        {"tune_grid": {"alpha": range(10**6), "lambda": range(10**6)}},
        {"tune_length": 10**9},
        {"tune_length": 50_000},
    ],
)
def test_candidates(request_):
    with pytest.raises(pe.ArgumentError, match="100,000"):
        kit.train(*kit.table(), method="glmnet", **request_)


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "boot", "number": 10**9},
        {"method": "repeatedcv", "number": 10, "repeats": 20_000},
    ],
)
def test_resamples(settings):
    with pytest.raises(pe.ArgumentError, match="100,000"):
        kit.train(*kit.table(), tr_control=pe.train_control(**settings))


def test_leave_one_out_counts_as_a_resample_per_row():
    numbers = np.arange(100_001.0)
    with pytest.raises(pe.ArgumentError, match="100,000"):
        kit.train(numbers, numbers**2, tr_control=pe.train_control("LOOCV"))


def test_fits():
    grid = {"k": range(1, 20_001)}
    with pytest.raises(pe.ArgumentError, match="1,200,000 fits; the limit is 999,999"):
        kit.train(*kit.table(), method="knn", tune_grid=grid, tr_control=pe.train_control("LOOCV"))
