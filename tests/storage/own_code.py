"""Code such as users write. Saved fixtures name this module, so it has to stay where it is."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge

import pyensemble as pe


def worst_error(data, lev=None, model=None):
    return {"Worst": float((data["obs"] - data["pred"]).abs().max())}


def last_candidate(results, metric, maximize):
    return len(results) - 1


def long_petals(rows):
    return rows["Petal.Length"] > 4


def ridge_learner(y, x):
    return Ridge().fit(x, y)


class Halves:
    """A splitter that does not derive from scikit-learn's."""

    def get_n_splits(self, X=None, y=None, groups=None):
        return 2

    def split(self, X, y=None, groups=None):
        even, odd = np.arange(0, len(X), 2), np.arange(1, len(X), 2)
        return iter([(even, odd), (odd, even)])

    def __repr__(self):
        return "Halves()"


class ShiftedMean(RegressorMixin, BaseEstimator):
    """An estimator that keeps a pandas object."""

    def fit(self, X, y):
        self.means_, self.level_ = X.mean(), float(np.mean(y))
        return self

    def predict(self, X):
        return self.level_ + (X - self.means_).sum(axis=1).to_numpy()


def _fit_median(design, candidate, context):
    return float(np.median(design.y))


def _predict_median(model, x, candidates, wanted, context):
    return [pe.Prediction(np.full(len(x), model))]


MEDIAN = pe.Method("saved_median", "Median", _fit_median, _predict_median, ("regression",))
TRUSTED = [worst_error, last_candidate, long_petals, Halves, ShiftedMean, ridge_learner]
