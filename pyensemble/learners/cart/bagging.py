"""R's ipred bagging as scikit-learn estimators."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.display import Block
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Regressor
from pyensemble.learners.cart.estimators import TreeLearner
from pyensemble.learners.cart.fitting import fit_tree, usable_rows
from pyensemble.learners.cart.settings import checked_control, limits_from
from pyensemble.learners.cart.tree import Tree
from pyensemble.rng import RandomStream, Seed


class TreeBag(TreeLearner):
    """Bagged trees, for either task."""

    def __init__(
        self,
        *,
        nbagg: int = 25,
        ns: int | None = None,
        control: Mapping[str, float | None] | None = None,
        random_state: Seed = None,
    ) -> None:
        self.nbagg = nbagg
        self.ns = ns
        self.control = control
        self.random_state = random_state

    def grow(self, design: Design, rng: RandomStream, lean: bool) -> None:
        limits, usable = limits_from(self._control(design), {}), usable_rows(design)
        self.trees_: list[Tree] = []
        for rows in self.bags(design, rng):
            checkpoint()
            self.trees_.append(fit_tree(usable.take(rows), limits, {}, lean))

    def bags(self, design: Design, rng: RandomStream) -> Iterator[IntArray]:
        """Each tree's positions among the design's `usable_rows`, drawn as R draws them."""
        n_trees, given = whole_number("nbagg", self.nbagg), len(design.y)
        n_rows = len(usable_rows(design).y)
        size = given if self.ns in (None, given) else whole_number("ns", self.ns, 1, n_rows)
        # R cross-validates when its control says so, and once more before the first tree. Nothing
        # reads those errors, but dealing the folds moves the stream.
        validates = self._control(design).get("xval", 10) > 0
        if validates:
            rng.positions(n_rows)
        for _ in range(n_trees):
            rows = rng.positions(n_rows, size, size == given) if n_trees > 1 else np.arange(n_rows)
            if validates:
                rng.positions(len(rows))
            yield rows

    def tally_out_of_bag(self, design: Design, start: RandomStream) -> None:
        """Keep as `out_of_bag_` each row's mean prediction, or votes, by the trees that lack it.

        `start` is the stream as it stood before the fit. A row that every tree has gets NaN.
        """
        x = usable_rows(design).x
        totals, counts = np.zeros((len(x), design.n_classes or 1)), np.zeros((len(x), 1))
        for tree, bag in zip(self.trees_, self.bags(design, start), strict=True):
            rows = np.setdiff1d(np.arange(len(x)), bag)
            values = tree.nodes.value[tree.destinations(x[rows])]
            if design.classes:
                totals[rows, values.astype(np.int64)] += 1
            else:
                totals[rows, 0] += values
            counts[rows] += 1
        self.out_of_bag_ = totals / np.where(counts > 0, counts, np.nan)

    def printout(self) -> list[Block]:
        """The number of trees and, if it was asked for, the out-of-bag error."""
        is_class = hasattr(self, "levels_")
        kind = "classification" if is_class else "regression"
        lines: list[Block] = [f"Bagging {kind} trees with {self.nbagg} bootstrap replications"]
        if (error := getattr(self, "oob_error_", None)) is not None:
            name = "misclassification error" if is_class else "root mean squared error"
            lines.append(f"Out-of-bag estimate of {name}: {round(error, 4)}")
        return lines

    def _control(self, design: Design) -> dict[str, Any]:
        default = {"minsplit": 2, "cp": 0, "xval": 0} if design.classes else {"xval": 0}
        return checked_control(default if self.control is None else self.control)

    @property
    def feature_importances_(self) -> FloatArray:
        """The mean of the trees' importances; unscaled."""
        check_is_fitted(self)
        mean: FloatArray = np.mean([tree.importances() for tree in self.trees_], axis=0)
        return mean


class TreeBagRegressor(Regressor, TreeBag):
    """The mean of regression trees on bootstrap samples, identical to R's `ipred::bagging`.

    Its parameters are those of `TreeBagClassifier`, but by default its trees have rpart's limits.
    """

    def values(self, x: FloatArray) -> FloatArray:
        total = np.zeros(len(x))
        for tree in self.trees_:
            total += tree.nodes.value[tree.destinations(x)]
        return total / len(self.trees_)


class TreeBagClassifier(Classifier, TreeBag):
    """The vote of classification trees on bootstrap samples, identical to R's `ipred::bagging`.

    Parameters
    ----------
    nbagg : int
        The number of trees. A single one is grown on all rows.
    ns : int, optional
        The rows per tree. Fewer than all are drawn without replacement.
    control : dict, optional
        Arguments of R's `rpart.control`; see `RpartClassifier`. Without it, trees are fully grown.
    random_state : int, RandomStream or None

    Examples
    --------
    >>> from pyensemble.learners.cart import TreeBagClassifier
    >>> x, y = np.arange(40.0)[:, None], np.repeat(["a", "b"], 20)
    >>> TreeBagClassifier(random_state=1).fit(x, y).predict_proba([[3.0]])
    array([[1., 0.]])
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        n_classes = self.trees_[0].probabilities.shape[1]
        votes, rows = np.zeros((len(x), n_classes)), np.arange(len(x))
        for tree in self.trees_:
            votes[rows, tree.nodes.value[tree.destinations(x)].astype(np.int64)] += 1
        return votes / len(self.trees_)
