"""Friedman's multivariate adaptive regression splines, with the numbers of R's earth."""

from pyensemble.learners.mars.estimators import EarthClassifier, EarthRegressor

__all__ = ["EarthClassifier", "EarthRegressor"]
