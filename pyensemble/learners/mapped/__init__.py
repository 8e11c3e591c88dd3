"""Mapped ensembles: a mapping sends each row to one subset, and each subset has its own model."""

from pyensemble.learners.mapped.estimators import MappedClassifier, MappedRegressor
from pyensemble.learners.mapped.mappings import ColumnBins, PredictedClass, TreeLeaves

__all__ = ["ColumnBins", "MappedClassifier", "MappedRegressor", "PredictedClass", "TreeLeaves"]
