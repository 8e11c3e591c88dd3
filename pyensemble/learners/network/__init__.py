"""Networks with one hidden layer, as R's nnet package and caret's wrappers of it fit them."""

from pyensemble.learners.network.averaged import AvNNetClassifier, AvNNetRegressor
from pyensemble.learners.network.components import PCANNetClassifier, PCANNetRegressor
from pyensemble.learners.network.multinom import MultinomClassifier
from pyensemble.learners.network.single import NNetClassifier, NNetRegressor

__all__ = [
    "AvNNetClassifier",
    "AvNNetRegressor",
    "MultinomClassifier",
    "NNetClassifier",
    "NNetRegressor",
    "PCANNetClassifier",
    "PCANNetRegressor",
]
