"""Random forests: R's randomForest and ranger."""

from pyensemble.learners.forest.random_forest import RandomForestClassifier, RandomForestRegressor
from pyensemble.learners.forest.ranger import RangerClassifier, RangerRegressor

__all__ = ["RandomForestClassifier", "RandomForestRegressor", "RangerClassifier", "RangerRegressor"]
