"""R's SuperLearner package: its folds, its one random stream, its wrappers and its results."""

from pyensemble.sl.calls import cv_super_learner, recombine, super_learner
from pyensemble.sl.library import (
    Algorithm,
    CreatedLearners,
    create_learner,
    learner,
    list_wrappers,
)
from pyensemble.sl.nested_fit import CVSuperLearnerFit, RiskSummary
from pyensemble.sl.single_fit import LibraryPredictions, SuperLearnerFit

__all__ = [
    "Algorithm",
    "CVSuperLearnerFit",
    "CreatedLearners",
    "LibraryPredictions",
    "RiskSummary",
    "SuperLearnerFit",
    "create_learner",
    "cv_super_learner",
    "learner",
    "list_wrappers",
    "recombine",
    "super_learner",
]
