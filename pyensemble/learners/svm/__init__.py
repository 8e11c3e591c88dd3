"""Support vector machines as R's kernlab fits them."""

from pyensemble.learners.svm.estimators import SVMClassifier, SVMRegressor

__all__ = ["SVMClassifier", "SVMRegressor"]
