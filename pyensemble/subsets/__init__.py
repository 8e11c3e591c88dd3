"""Mapped ensembles: a mapping sends each row to one subset, and each subset has its own model."""

from pyensemble.subsets.estimators import MappedClassifier, MappedRegressor
from pyensemble.subsets.mappings import ColumnBins, PredictedClass, TreeLeaves

__all__ = ["ColumnBins", "MappedClassifier", "MappedRegressor", "PredictedClass", "TreeLeaves"]
