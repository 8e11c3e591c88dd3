"""Models that ignore the predictors: the score that any other model must beat."""

import numpy as np
from sklearn.utils import Tags

from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Regressor
from pyensemble.rng import RandomStream


class NullRegressor(Regressor):
    """Predicts the mean outcome, `value_`, as caret's `nullModel`."""

    takes_factors = True
    takes_missing = True

    def _fit(self, design: Design, rng: RandomStream) -> None:
        self.value_ = float(design.y.mean())

    def values(self, x: FloatArray) -> FloatArray:
        return np.full(len(x), self.value_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags


class NullClassifier(Classifier):
    """Predicts the classes' shares of the rows, `shares_`, as caret's `nullModel`."""

    takes_factors = True
    takes_missing = True

    def _fit(self, design: Design, rng: RandomStream) -> None:
        self.shares_ = np.bincount(design.y, minlength=design.n_classes) / len(design.y)

    def probabilities(self, x: FloatArray) -> FloatArray:
        return np.tile(self.shares_, (len(x), 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
