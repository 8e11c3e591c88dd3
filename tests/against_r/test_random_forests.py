"""Forests on awkward random tables. One extra or missing draw would change every later tree."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from rpy2 import robjects
from rpy2.robjects import pandas2ri

import pyensemble as pe
from pyensemble.learners.forest import RandomForestClassifier, RandomForestRegressor

FOREST = """function(x, y, seed, ...) {
  set.seed(seed, sample.kind = "Rejection")
  model <- suppressWarnings(randomForest::randomForest(x, y, ...))
  c(runif(1), t(predict(model, x, if (is.factor(y)) "prob" else "response")))
}"""


def random_column(rng, n):
    values, n_levels = rng.normal(size=n), rng.choice([3, 10, 11, 53])
    codes, levels = rng.integers(n_levels, size=n), [f"l{i:02}" for i in range(n_levels)]
    factor = pd.Categorical.from_codes(codes, levels, ordered=rng.random() < 0.3)
    kinds = [values, values.round(1), values.round(), values > 1, np.ones(n), factor]
    return kinds[rng.choice(6, p=[0.3, 0.2, 0.2, 0.1, 0.05, 0.15])]


@pytest.mark.identical
@pytest.mark.parametrize("seed", range(60))
@pytest.mark.filterwarnings("ignore:.*like an identifier")
def test_forest_equals_r(seed):
    rng, n_classes = np.random.default_rng(seed), (0, 2, 4)[seed % 3]
    n, p = rng.choice([21, 90, 333, 5003] if seed < 12 else [21, 90, 333]), rng.choice([2, 7, 40])
    x = pd.DataFrame({f"x{j}": random_column(rng, n) for j in range(p)})
    x["x0"] = rng.normal(size=n)
    y = x["x0"] + rng.normal(size=n)
    y = pd.qcut(y, n_classes, list("abcd")[:n_classes]) if n_classes else y.round(seed % 2)
    arguments = {"ntree": 2 if n > 999 else 6, "mtry": int(rng.integers(p)) + 1}
    arguments |= {"nodesize": int(rng.choice([1, 1, 5])), "replace": bool(seed % 5)}

    with (robjects.default_converter + pandas2ri.converter).context():
        next_draw, *theirs = robjects.r(FOREST)(x, y, seed, **arguments)
    stream = pe.RandomStream(seed)
    kind = RandomForestClassifier if n_classes else RandomForestRegressor
    forest = kind(**arguments, random_state=stream).fit(x, y)

    assert stream.runif(1)[0] == next_draw
    assert_array_equal((forest.predict_proba if n_classes else forest.predict)(x).ravel(), theirs)
