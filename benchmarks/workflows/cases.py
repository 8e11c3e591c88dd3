"""The workflows' data, folds and sizes, written to files that every contender reads."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1

import pyensemble as pe

SEED = 107


class Case(NamedTuple):
    """rf, gbm and rpart under shared resamples, a stack, and its predictions of the test rows."""

    label: str
    data: Callable[[], pd.DataFrame]
    ntree: int = 100
    tune_length: int = 3
    bootstraps: int = 0  # Otherwise 4-fold cross-validation.


def classes(n_rows: int, n_classes: int = 2) -> pd.DataFrame:
    """A third more rows than asked for, since a quarter are set aside for testing."""
    x, y = make_classification(
        n_rows * 4 // 3, 20, n_informative=10, n_classes=n_classes, flip_y=0.05, random_state=1
    )
    return _frame(x.round(6), pd.Categorical([f"c{k}" for k in y]))


def tied_regression(n_rows: int) -> pd.DataFrame:
    """Friedman's first problem, with eleven distinct values in each predictor."""
    x, y = make_friedman1(n_rows * 4 // 3, 20, noise=1, random_state=1)
    return _frame(x.round(1), y.round(2))


def sonar() -> pd.DataFrame:
    return pe.datasets.load_sonar().rename(columns={"Class": "y"})


CASES = {
    "sonar": Case("Sonar, 157×60", sonar, ntree=500, bootstraps=25),
    "binary": Case("Two classes, 5,000×20", lambda: classes(5000)),
    "tied": Case("Tied regression, 3,000×20", lambda: tied_regression(3000)),
    "multiclass": Case("Four classes, 2,000×20", lambda: classes(2000, 4)),
    "large": Case("Two classes, 50,000×20", lambda: classes(50_000), ntree=20, tune_length=2),
}


def write_case(case: Case, folder: Path) -> None:
    data = case.data()
    pe.set_seed(SEED)
    train = data.iloc[pe.create_data_partition(data["y"], p=0.75, list=False)]
    if case.bootstraps:
        index = pe.create_resample(train["y"], case.bootstraps)
    else:
        index = pe.create_folds(train["y"], 4, return_train=True)
    train.to_csv(folder / "train.csv", index=False)
    data.drop(index=train.index).to_csv(folder / "test.csv", index=False)
    settings = {"seed": SEED, "ntree": case.ntree, "tune_length": case.tune_length}
    settings_and_folds = settings | {"index": [rows.tolist() for rows in index]}
    (folder / "settings.json").write_text(json.dumps(settings_and_folds))


def _frame(x: np.ndarray, y: Any) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x").assign(y=y)
