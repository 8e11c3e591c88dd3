"""Random forests: R's randomForest and ranger."""

from pyensemble.learners.forest.random_forest import RandomForestClassifier, RandomForestRegressor

__all__ = ["RandomForestClassifier", "RandomForestRegressor"]
