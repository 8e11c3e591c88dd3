"""Small tables, quick ways to fit them, and a method that reports what it was given."""

import functools
import warnings
from contextlib import contextmanager

import numpy as np
import pandas as pd

import pyensemble as pe

N = 60
KINDS = ("train", "list", "stack")


def table(task="regression", n=N):
    """(x, y): two numbers and a factor, under row labels that are not positions."""
    return tuple(part.copy() for part in _table(task, n))


@functools.cache
def _table(task, n):
    rng = np.random.default_rng(7)
    x = pd.DataFrame(
        {
            "age": rng.normal(size=n).round(2),
            "dose": rng.integers(0, 40, n).astype(float),
            "site": pd.Categorical(np.resize(["east", "north", "west"], n)),
        },
        index=np.arange(n) * 2 + 100,
    )
    signal = 2 * x["age"] + x["dose"] / 10 + (x["site"] == "west") + rng.normal(0, 2, n)
    labels = {"binary": ["no", "yes"], "multiclass": ["low", "mid", "high"]}.get(task)
    y = signal if labels is None else pd.qcut(signal, len(labels), labels).cat.as_unordered()
    return x, y.rename("y")


def cv(number=3, **settings):
    return pe.train_control("cv", number, **{"share_folds": True} | settings)


def train(*data, method="glm", **arguments):
    return pe.train(*data, method=method, **{"tr_control": cv(), "n_jobs": 1} | arguments)


def members(*data, methods=("glm", "rpart"), **arguments):
    settings = {"method_list": list(methods), "tr_control": cv(), "n_jobs": 1}
    return pe.caret_list(*data, **settings | arguments)


def stack(models, method="glm", **arguments):
    return pe.caret_stack(models, method=method, n_jobs=1, **arguments)


def fit(kind, x, y, formula=False, **arguments):
    """A model, a list or a stack, always from the same seed."""
    pe.set_seed(1)
    data = ("y ~ .", x.assign(y=y)) if formula else (x, y)
    if kind == "train":
        return train(*data, **arguments)
    models = members(*data, **arguments)
    return models if kind == "list" else stack(models)


@functools.cache
def fitted(kind, task="regression", formula=False):
    """`fit` on the unchanged table."""
    return fit(kind, *table(task), formula)


def assert_same(ours, expected):
    """Equal values in equal order, whatever the names."""
    pd.testing.assert_frame_equal(*map(_bare, (ours, expected)), rtol=1e-10, check_dtype=False)


def _bare(values):
    frame = pd.DataFrame(values).reset_index(drop=True)
    return frame.set_axis(range(frame.shape[1]), axis=1)


@contextmanager
def warned():
    """Gives a list that holds, after the block, the text of each of pyensemble's warnings."""
    messages = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield messages
    messages += [str(w.message) for w in caught if issubclass(w.category, pe.PyensembleWarning)]


def least_squares(x, y, weights=None):
    """The intercept and slopes, by NumPy alone."""
    root = np.sqrt(np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float))
    matrix = np.column_stack([np.ones(len(y)), np.asarray(x, dtype=float)])
    return np.linalg.lstsq(matrix * root[:, None], np.asarray(y) * root)[0]


def linear(coefficients, x):
    return coefficients[0] + np.asarray(x, dtype=float) @ coefficients[1:]


def dummies(x):
    return pd.get_dummies(x, drop_first=True, dtype=float)


def spy(fails_if=lambda design: False):
    """(method, the designs it has been fitted to). It predicts the training mean."""
    designs = []

    def fit_mean(design, candidate, context):
        designs.append(design)
        if fails_if(design):
            raise ZeroDivisionError("the matrix is singular")
        return design.y.mean(), design.n_classes

    def predict_mean(model, x, candidates, wanted, context):
        mean, k = model
        if not k:
            return [pe.Prediction(np.full(len(x), mean))]
        return [pe.Prediction(np.zeros(len(x), dtype=int), np.full((len(x), k), 1 / k))]

    return pe.Method("spy", "Spy", fit_mean, predict_mean, runs_in="caller"), designs
