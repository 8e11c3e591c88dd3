"""Winnowing: setting predictors aside beforehand, by a trial on half of the rows."""

import numpy as np

from pyensemble.core.arrays import BoolArray, IntArray
from pyensemble.learners.c50.finishing import with_tidy_levels
from pyensemble.learners.c50.grower import Grower
from pyensemble.learners.c50.tree import DecisionTree


def winnow(grower: Grower) -> None:
    """Leave allowed only the predictors that the trial tree tests and that do it no harm."""
    (training, testing), weights = _halves(grower.y), grower.weights.copy()
    x = np.ascontiguousarray(grower.x[:, testing])

    def n_errors(tree: DecisionTree) -> int:
        return int(grower.mistakes(tree, x, testing).sum())

    is_tested, tree = _trial_tree(grower, training)
    baseline = n_errors(tree)
    for column in np.unique(tree.tested):
        x[column] = np.nan
        grower.allowed[column] = n_errors(tree) >= baseline
        x[column] = grower.x[column, testing]
    if not grower.allowed.all() and n_errors(_trial_tree(grower, training)[1]) > baseline:
        grower.allowed[:] = True
    grower.allowed &= is_tested
    grower.weights = weights  # The trial's missing values have left rounding errors in them.


def _halves(y: IntArray) -> tuple[IntArray, IntArray]:
    """Every other row of each class, up to half of all rows; and the rest."""
    alternate = np.concatenate([np.flatnonzero(y == label)[::2] for label in np.unique(y)])
    training = np.sort(alternate)[: y.size // 2]
    return training, np.setdiff1d(np.arange(y.size), training)


def _trial_tree(grower: Grower, rows: IntArray) -> tuple[BoolArray, DecisionTree]:
    """Which predictors the unpruned tree tests, and the pruned tree."""
    limits = grower.limits()._replace(mean_share=0.0, naming_share=0.0)
    is_tested = np.isin(np.arange(grower.allowed.size), grower.grown(rows, limits).tested)
    return is_tested, with_tidy_levels(grower.pruned(rows, limits), grower.kinds)
