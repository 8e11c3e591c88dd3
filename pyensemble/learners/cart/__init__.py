"""Classification and regression trees, single and bagged."""

from pyensemble.learners.cart.bagging import TreeBagClassifier, TreeBagRegressor
from pyensemble.learners.cart.estimators import RpartClassifier, RpartRegressor

__all__ = ["RpartClassifier", "RpartRegressor", "TreeBagClassifier", "TreeBagRegressor"]
