"""Data whose slope differs by region, for the tests of mapped ensembles."""

import numpy as np
import pandas as pd
from sklearn.base import clone

NUMBERS = ["a", "b"]


def regions(n=120, seed=0):
    """(x, y) on a shuffled index, with y = slope * a + b + a little noise."""
    random = np.random.default_rng(seed)
    codes = random.integers(3, size=n)
    x = pd.DataFrame(random.normal(size=(n, 2)), random.permutation(n) + 10, NUMBERS)
    x["region"] = pd.Categorical.from_codes(codes, ["east", "north", "south"])
    y = np.array([-2.0, 0.5, 3.0])[codes] * x["a"] + x["b"] + random.normal(0, 0.1, n)
    return x, y.rename("y")


def by_hand(learner, x, y, subsets, new, new_subsets):
    """Predictions of `new` from a separate fit to each subset."""
    subsets, new_subsets = np.asarray(subsets), np.asarray(new_subsets)
    predictions = np.full(len(new), np.nan)
    for subset in set(new_subsets):
        model = clone(learner).fit(x[subsets == subset], y[subsets == subset])
        predictions[new_subsets == subset] = model.predict(new[new_subsets == subset])
    return predictions
