"""Friedman's stochastic gradient boosting, with the arithmetic of R's gbm package."""

from pyensemble.learners.boosting.estimators import GBMClassifier, GBMRegressor

__all__ = ["GBMClassifier", "GBMRegressor"]
