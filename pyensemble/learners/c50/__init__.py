"""Quinlan's C5.0: trees, rule sets, boosting and winnowing."""

from pyensemble.learners.c50.estimators import C50Classifier

__all__ = ["C50Classifier"]
