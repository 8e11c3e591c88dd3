"""R's rpart as scikit-learn estimators."""

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block, Report, Verbatim
from pyensemble.core.errors import warn
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Learner, Regressor, Weighted
from pyensemble.learners.cart.arithmetic import midpoint_overflow
from pyensemble.learners.cart.fitting import fit_tree, usable_rows
from pyensemble.learners.cart.node_reports import tree_summary
from pyensemble.learners.cart.outline import cp_text, tree_text
from pyensemble.learners.cart.settings import (
    LIMIT_NAMES,
    checked_control,
    checked_parms,
    limits_from,
)
from pyensemble.learners.cart.validation import validated_errors, xval_folds
from pyensemble.rng import RandomStream, Seed


class TreeLearner(Learner):
    """What single and bagged trees share."""

    takes_factors = True
    takes_missing = True

    def _fit(self, design: Design, rng: RandomStream) -> None:
        if overflow := midpoint_overflow(design):
            warn(overflow)
        self.grow(design, rng, lean=False)

    def grow(self, design: Design, rng: RandomStream, lean: bool) -> None:
        """Grow the trees. `lean` ones are quicker, but good only for predicting complete rows."""
        raise NotImplementedError


class Rpart(Weighted, TreeLearner):
    """A single tree, for either task."""

    def __init__(
        self,
        *,
        cp: float = 0.01,
        minsplit: int | None = None,
        minbucket: int | None = None,
        maxdepth: int = 30,
        maxcompete: int = 4,
        maxsurrogate: int = 5,
        control: Mapping[str, float | None] | None = None,
        parms: Mapping[str, str | ArrayLike | None] | None = None,
        xval: int | ArrayLike = 0,
        random_state: Seed = None,
    ) -> None:
        self.cp = cp
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.maxdepth = maxdepth
        self.maxcompete = maxcompete
        self.maxsurrogate = maxsurrogate
        self.control = control
        self.parms = parms
        self.xval = xval
        self.random_state = random_state

    def grow(self, design: Design, rng: RandomStream, lean: bool) -> None:
        parms = checked_parms(self.parms, design.n_classes)
        given = {name: getattr(self, name) for name in LIMIT_NAMES} | checked_control(self.control)
        limits, design = limits_from(given, parms), usable_rows(design)
        folds = xval_folds(self.xval, len(design.y), rng)
        self.tree_ = fit_tree(design, limits, parms, lean)
        self.__dict__.pop("validated_", None)
        if folds is not None:
            self.validated_ = validated_errors(self.tree_, design, limits, parms, folds)

    def prune(self, cp: float) -> Self:
        """A copy without the splits whose complexity is at most `cp`, as from R's `prune`."""
        check_is_fitted(self)
        pruned = copy.copy(self)
        pruned.tree_ = self.tree_.pruned(number("cp", cp))
        return pruned

    @property
    def cp_table_(self) -> pd.DataFrame:
        """The nested subtrees, smallest first, as in R's `cptable`."""
        check_is_fitted(self)
        cp, n_splits, risk = self.tree_.cp_table()
        table = pd.DataFrame({"CP": cp, "nsplit": n_splits, "rel error": risk})
        if hasattr(self, "validated_"):
            # Pruning keeps the table's first rows.
            table[["xerror", "xstd"]] = self.validated_[: len(table)]
        return table

    def printout(self) -> list[Block]:
        """The nodes and their rules, as R prints them."""
        classes = list(getattr(self, "levels_", ()))
        return [Verbatim(tree_text(self.tree_, self.columns_, classes))]

    def cp_printout(self) -> list[Block]:
        """R's `printcp`."""
        return [Verbatim(cp_text(self.tree_, self.columns_, self.cp_table_))]

    def summary_of(self, design: Design | None) -> Report:
        """R's `summary`; without the training rows, the cp table and the rules."""
        if design is None:
            return Report([*self.cp_printout(), *self.printout()], cp_table=self.cp_table_)
        return tree_summary(self.tree_, usable_rows(design), self.cp_table_)

    @property
    def feature_importances_(self) -> FloatArray:
        """Per predictor, the improvement of the splits that it made or competed for; unscaled."""
        check_is_fitted(self)
        return self.tree_.importances()


class RpartRegressor(Regressor, Rpart):
    """A regression tree, identical to that of R's `rpart`.

    It takes factors, case weights and missing values. Its parameters and attributes are those of
    `RpartClassifier`, except that `parms` must be None.

    Examples
    --------
    >>> from pyensemble.learners.cart import RpartRegressor
    >>> x = np.arange(40.0)[:, None]
    >>> RpartRegressor().fit(x, np.repeat([1.0, 5.0], 20)).predict([[3.0], [30.0]])
    array([1., 5.])
    """

    def values(self, x: FloatArray) -> FloatArray:
        return self.tree_.nodes.value[self.tree_.destinations(x)]


class RpartClassifier(Classifier, Rpart):
    """A classification tree, identical to that of R's `rpart`.

    It takes factors, case weights and missing values.

    Parameters
    ----------
    cp : float
        The share of the root's risk that a split must save.
    minsplit, minbucket : int, optional
        The fewest rows in a node that is split, and in a leaf: 20 and 7 by default. Given one, the
        other follows at a ratio of three.
    maxdepth : int
        At most 30; the root has depth 0.
    maxcompete, maxsurrogate : int
        How many runner-up splits count towards importance, and how many stand in for a split whose
        predictor is missing.
    control : dict, optional
        Any of the above, as R's `rpart.control` takes them; these take precedence. `xval` may be
        among them, but only the parameter of that name has the tree cross-validated.
    parms : dict, optional
        `split` ("gini" or "information"), `prior` (one per class) and `loss` (a matrix with the
        true classes as rows).
    xval : int or array-like
        The number of folds, or each row's fold, for `xerror` and `xstd` in `cp_table_`. R's default
        is 10.
    random_state : int, RandomStream or None
        Deals the folds.

    Attributes
    ----------
    tree_ : the nodes and rules, as arrays.
    cp_table_, feature_importances_

    Examples
    --------
    >>> from pyensemble.learners.cart import RpartClassifier
    >>> x = np.arange(40.0)[:, None]
    >>> RpartClassifier().fit(x, np.repeat(["low", "high"], 20)).cp_table_
         CP  nsplit  rel error
    0  1.00       0        1.0
    1  0.01       1        0.0
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.tree_.probabilities[self.tree_.destinations(x)]

    def predict(self, X: TableLike) -> NDArray[Any]:
        """Predict the class of least expected loss; the first one where several tie."""
        x = self._matrix(X)
        best = self.tree_.nodes.value[self.tree_.destinations(x)]
        labels: NDArray[Any] = self.levels_[best.astype(np.int64)]
        return labels
