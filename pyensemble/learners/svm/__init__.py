"""Support vector machines as R's kernlab fits them, on scikit-learn's solver."""

from pyensemble.learners.svm.estimators import SVMClassifier, SVMRegressor

__all__ = ["SVMClassifier", "SVMRegressor"]
