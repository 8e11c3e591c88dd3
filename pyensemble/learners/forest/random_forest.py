"""Breiman's random forests, equal to those of R's randomForest package."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import flag, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block
from pyensemble.core.errors import ArgumentError, DataError, FitError, listing
from pyensemble.core.sums import r_mean, ratio
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Learner, Regressor
from pyensemble.learners.forest import (
    class_splits,
    class_trees,
    printouts,
    regression_splits,
    regression_trees,
)
from pyensemble.learners.forest.class_order import ClassColumns, ClassPositions
from pyensemble.learners.forest.drawing import elect_rows
from pyensemble.learners.forest.native import positions
from pyensemble.learners.forest.permutation import Permutations
from pyensemble.learners.forest.ranking import new_ranker, shared_ranks
from pyensemble.learners.forest.settings import (
    PerClass,
    Settings,
    checked_settings,
    class_cutoff,
    class_weights,
)
from pyensemble.learners.forest.trees import (
    Trees,
    grow_in_batches,
    leaf_sums,
    new_walk,
    vote_counts,
)
from pyensemble.rng import RandomStream, Seed

# R regrows a tree without splits for ever; we stop after drawing about this many rows for one.
_MOST_WASTED_DRAWS = 30_000_000


class _RandomForest(Learner):
    takes_factors = True
    permutation_importance_: Any
    permutation_importance_se_: Any
    oob_errors_: FloatArray | None = None

    def _keep(
        self, settings: Settings, trees: Trees, gains: FloatArray, shuffles: Permutations | None
    ) -> None:
        self.trees_, self.ntree_, self.mtry_ = trees, settings.ntree, settings.mtry
        self.impurity_importance_ = gains / settings.ntree
        self.permutation_importance_ = shuffles.means() if shuffles else None
        self.permutation_importance_se_ = shuffles.standard_errors() if shuffles else None

    @property
    def feature_importances_(self) -> FloatArray:
        """The impurity importances, scaled to sum to 1 as scikit-learn's are."""
        shares: FloatArray = self.impurity_importance_ / (self.impurity_importance_.sum() or 1.0)
        return shares

    def error_curve(self) -> pd.DataFrame:
        """The out-of-bag error after each tree: R's `err.rate`, or its `mse`."""
        if self.oob_errors_ is None:
            raise ArgumentError(
                "This forest did not keep its error after each tree. Fit it again with pe.train or "
                "pe.fit, or with keep_errors=True if it stands alone."
            )
        names = ["OOB", *self.levels_] if hasattr(self, "levels_") else ["mse"]
        trees = pd.RangeIndex(1, self.ntree_ + 1, name="trees")
        return pd.DataFrame(self.oob_errors_, trees, names)


class RandomForestClassifier(Classifier, _RandomForest):
    """A random forest of classification trees, equal to R's `randomForest` under the same seed.

    Parameters
    ----------
    ntree : int
    mtry : int, optional
        Columns tried at each node; by default the square root of their number, rounded down. A
        value out of range is moved into it, with a warning.
    nodesize : int
        A node with at most this many distinct rows is not split.
    maxnodes : int, optional
        The most leaves that a tree may have.
    replace : bool
        Whether a tree's rows are drawn with replacement.
    sampsize : int, or list or dict with an int per class, optional
        Rows drawn for each tree: by default as many as there are, or 63.2% without replacement.
    classwt : list or dict with a number per class, optional
        The classes' prior probabilities, on any scale.
    cutoff : list or dict with a number per class, optional
        The predicted class is the one with the largest ratio of vote share to cutoff.
    importance : bool
        Whether to measure permutation importance. Its draws change the later trees, as in R.
    keep_errors : bool
        Whether to keep the out-of-bag error after each tree, for `error_curve`.
    xtest : array, optional
        Encoded rows that R's call would predict while it fits, which also changes the later trees.
    random_state : int or RandomStream, optional
        An integer acts like `set.seed`; None reads the stream that `set_seed` seeds.

    Attributes
    ----------
    classes_, levels_ : arrays of shape (classes,)
        The labels, sorted and in R's order: a Categorical's own. Lists of arguments follow
        `levels_`, and the attributes below follow `classes_`.
    impurity_importance_ : array of shape (columns,)
        R's MeanDecreaseGini.
    permutation_importance_, permutation_importance_se_ : arrays of shape (columns, classes + 1)
        The mean loss of accuracy in each class and overall, and its standard error; None unless
        `importance` is set.
    oob_votes_ : array of shape (rows, classes)
        Shares of each training row's out-of-bag votes; NaN if it was never left out.
    oob_prediction_ : array of shape (rows,)
        The winners of those votes, as positions in `classes_`; -1 without votes.
    oob_times_ : array of shape (rows,)
    oob_error_ : float
        The share of rows that their out-of-bag votes misclassify.

    Examples
    --------
    >>> from pyensemble.learners.forest import RandomForestClassifier
    >>> x = np.arange(20.0).reshape(-1, 1)
    >>> forest = RandomForestClassifier(ntree=50, random_state=1).fit(x, ["a"] * 10 + ["b"] * 10)
    >>> forest.predict([[2.0], [17.0]]).tolist()
    ['a', 'b']
    """

    oob_prediction_ = ClassPositions()
    oob_votes_ = ClassColumns()
    permutation_importance_ = ClassColumns()
    permutation_importance_se_ = ClassColumns()
    oob_counts_: IntArray | None = None

    def __init__(
        self,
        ntree: int = 500,
        *,
        mtry: int | None = None,
        nodesize: int = 1,
        maxnodes: int | None = None,
        replace: bool = True,
        sampsize: int | PerClass | None = None,
        classwt: PerClass | None = None,
        cutoff: PerClass | None = None,
        importance: bool = False,
        keep_errors: bool = False,
        xtest: FloatArray | None = None,
        random_state: Seed = None,
    ) -> None:
        self.ntree = ntree
        self.mtry = mtry
        self.nodesize = nodesize
        self.maxnodes = maxnodes
        self.replace = replace
        self.sampsize = sampsize
        self.classwt = classwt
        self.cutoff = cutoff
        self.importance = importance
        self.keep_errors = keep_errors
        self.xtest = xtest
        self.random_state = random_state

    def check(self, design: Design) -> Settings:
        """Refuse arguments or rows that cannot work, without fitting."""
        counts = np.bincount(design.y, minlength=design.n_classes)
        if empty := [label for label, n in zip(design.classes or (), counts, strict=True) if not n]:
            raise DataError(
                f"A random forest needs rows of every class; {listing(empty)} has none."
            )
        class_weights(self.classwt, design)
        class_cutoff(self.cutoff, design)
        if (design.x == design.x[0]).all():
            raise DataError("Every predictor is constant, so a classification tree cannot split.")
        flag("keep_errors", self.keep_errors)
        return checked_settings(vars(self), design)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        settings, x = self.check(design), np.require(design.x, requirements=["C", "W"])
        (n, p), bag = x.shape, settings.bag
        weights, self.cutoff_ = (
            class_weights(self.classwt, design),
            class_cutoff(self.cutoff, design),
        )
        tables = design.shared("rank tables", lambda: class_splits.rank_tables(x))
        search = class_splits.new_search(x, tables, settings.n_levels, settings.mtry, weights)
        levels = class_splits.new_levels(settings.n_levels, design.n_classes)
        growth = class_trees.new_growth(
            design.y, weights, settings.nodesize, settings.most_nodes, p
        )
        ballot = class_trees.Ballot(np.zeros((n, design.n_classes)), self.cutoff_, positions(n))
        shuffles = Permutations(x, design.y, design.n_classes) if settings.importance else None
        xtest = np.require(x[:0] if self.xtest is None else self.xtest, np.float64, ["C", "W"])
        if xtest.shape[1:] != (p,):
            raise DataError(f"xtest needs {p} columns, like X, but has the shape {xtest.shape}.")
        onlookers = class_trees.new_onlookers(xtest, self.cutoff_)
        work = growth, search, levels, bag, ballot, onlookers, new_walk(max(n, len(xtest)))
        most_attempts = max(100, _MOST_WASTED_DRAWS // (n + p))
        errors: list[FloatArray] = []

        def grow(trees: Trees, n_grown: int) -> None:
            n_unelected = 0 if self.keep_errors else settings.ntree - n_grown - 1
            ending = class_trees.grow_class_trees(
                trees, *work, n_unelected, most_attempts, rng.state
            )
            if ending != class_trees.GROWN:
                raise FitError(_FAILURES[ending])
            if len(trees.starts) - 1 > n_unelected:
                self.oob_prediction_ = elected = self.elect(ballot.votes, rng)
                self.oob_counts_ = _confusion_counts(design, elected)
                errors.append(_class_errors(self.oob_counts_))
            if shuffles:
                shuffles.add(trees, bag.hits, rng.state)

        singly = settings.importance or self.keep_errors
        trees = grow_in_batches(
            settings.ntree, settings.most_nodes, settings.n_levels, grow, singly=singly
        )
        self.oob_errors_ = np.array(errors) if self.keep_errors else None
        self._keep(settings, trees, growth.gains, shuffles)
        self._keep_out_of_bag(ballot.votes, design.y)

    def _keep_out_of_bag(self, votes: FloatArray, y: IntArray) -> None:
        self.oob_times_ = votes.sum(axis=1).astype(np.int64)
        voted = self.oob_times_ > 0
        self.oob_votes_ = votes / np.where(voted, self.oob_times_, np.nan)[:, None]
        self.oob_error_ = _mean_or_nan((self.oob_prediction_ != y)[voted])

    @property
    def confusion(self) -> pd.DataFrame:
        """The training rows by true class (down) and out-of-bag class (across), as R's table."""
        if self.oob_counts_ is None:
            raise AttributeError("This forest has no confusion table; fit it first, or again.")
        table = pd.DataFrame(self.oob_counts_, self.levels_, self.levels_)
        return table.assign(**{"class.error": _class_errors(self.oob_counts_)[1:]})

    def printout(self) -> list[Block]:
        """What R prints for the forest."""
        confusion = getattr(self, "confusion", None)
        return printouts.class_forest(self.ntree_, self.mtry_, self.oob_error_, confusion)

    def votes(self, x: FloatArray) -> FloatArray:
        """The trees' votes by class, for rows encoded like the training design's."""
        return vote_counts(self.trees_, x, len(self.classes_))

    def elect(self, votes: FloatArray, rng: RandomStream) -> IntArray:
        """The winning classes' positions, with ties drawn from `rng` as R draws them."""
        winners = np.empty(len(votes), dtype=np.int64)
        elect_rows(votes, self.cutoff_, rng.state, winners)
        return winners

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.votes(x) / self.ntree_

    def predict(self, X: TableLike) -> NDArray[Any]:
        """Predict the class with most votes relative to its cutoff; the first where several tie."""
        shares = self.probabilities(self._matrix(X))
        labels: NDArray[Any] = self.levels_[(shares / self.cutoff_).argmax(axis=1)]
        return labels


class RandomForestRegressor(Regressor, _RandomForest):
    """A random forest of regression trees, equal to R's `randomForest` under the same seed.

    Parameters
    ----------
    ntree : int
    mtry : int, optional
        Columns tried at each node; by default a third of them, rounded down. A value out of range
        is moved into it, with a warning.
    nodesize : int
        A node with at most this many rows, repeats included, is not split.
    maxnodes : int, optional
        The most leaves that a tree may have.
    replace : bool
        Whether a tree's rows are drawn with replacement.
    sampsize : int, optional
        Rows drawn for each tree: by default as many as there are, or 63.2% without replacement.
    importance : bool
        Whether to measure permutation importance. Its draws change the later trees, as in R.
    n_perm : int
        Shuffles of each column for each tree, if `importance` is set.
    keep_errors : bool
        Whether to keep the out-of-bag error after each tree, for `error_curve`.
    random_state : int or RandomStream, optional
        An integer acts like `set.seed`; None reads the stream that `set_seed` seeds.

    Attributes
    ----------
    impurity_importance_ : array of shape (columns,)
        R's IncNodePurity.
    permutation_importance_, permutation_importance_se_ : arrays of shape (columns, 1)
        The mean rise in squared error, and its standard error; None unless `importance` is set.
    oob_prediction_ : array of shape (rows,)
        Each training row's out-of-bag prediction; NaN if it was never left out.
    oob_times_ : array of shape (rows,)
    oob_error_ : float
        The mean squared error of those predictions.

    Examples
    --------
    >>> from pyensemble.learners.forest import RandomForestRegressor
    >>> x = np.arange(20.0).reshape(-1, 1)
    >>> forest = RandomForestRegressor(ntree=50, random_state=1).fit(x, [0.0] * 10 + [4.0] * 10)
    >>> forest.predict([[0.0], [19.0]]).round().tolist()
    [0.0, 4.0]
    """

    def __init__(
        self,
        ntree: int = 500,
        *,
        mtry: int | None = None,
        nodesize: int = 5,
        maxnodes: int | None = None,
        replace: bool = True,
        sampsize: int | None = None,
        importance: bool = False,
        n_perm: int = 1,
        keep_errors: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.ntree = ntree
        self.mtry = mtry
        self.nodesize = nodesize
        self.maxnodes = maxnodes
        self.replace = replace
        self.sampsize = sampsize
        self.importance = importance
        self.n_perm = n_perm
        self.keep_errors = keep_errors
        self.random_state = random_state

    def check(self, design: Design) -> Settings:
        """Refuse arguments or rows that cannot work, without fitting."""
        whole_number("n_perm", self.n_perm)
        flag("keep_errors", self.keep_errors)
        return checked_settings(vars(self), design)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        settings = self.check(design)
        # R counts ordered levels from 1, which shows where one column inherits another's threshold.
        coded = np.array([bool(c.levels) and not c.is_logical for c in design.columns])
        offsets = (coded & (settings.n_levels == 0)).astype(np.float64)
        x = np.require(design.x + offsets if offsets.any() else design.x, requirements=["C", "W"])
        centre, bag, size = r_mean(design.y), settings.bag, len(settings.bag.drawn)
        y, walk = design.y - centre, new_walk(len(x))
        ranker = new_ranker(design.shared("shared ranks", lambda: shared_ranks(x)), size)
        search = regression_splits.new_search(x, settings.n_levels, settings.mtry, size, ranker)
        growth = regression_trees.new_growth(
            y, settings.nodesize, size, settings.most_nodes, x.shape[1]
        )
        shuffles = Permutations(x, y, 0, int(self.n_perm)) if settings.importance else None
        errors = []

        def grow(trees: Trees, n_grown: int) -> None:
            regression_trees.grow_regression_trees(trees, growth, search, bag, walk, rng.state)
            if self.keep_errors:
                misses = (growth.out_of_bag_means - y)[growth.out_of_bag_times > 0]
                errors.append([_mean_or_nan(misses**2)])
            if shuffles:
                shuffles.add(trees, bag.hits, rng.state)
            used = slice(trees.starts[-1])
            trees.value[used] += np.where(trees.child[used], -offsets[trees.column[used]], centre)

        singly = settings.importance or self.keep_errors
        trees = grow_in_batches(
            settings.ntree, settings.most_nodes, settings.n_levels, grow, singly=singly
        )
        self.oob_errors_ = np.array(errors) if self.keep_errors else None
        self._keep(settings, trees, growth.gains, shuffles)
        self.oob_times_ = growth.out_of_bag_times
        self.oob_prediction_ = np.where(self.oob_times_, growth.out_of_bag_means + centre, np.nan)
        self.oob_error_ = _mean_or_nan((self.oob_prediction_ - design.y)[self.oob_times_ > 0] ** 2)
        self.oob_r_squared_ = 1 - float(ratio(np.float64(self.oob_error_), design.y.var()))

    def printout(self) -> list[Block]:
        """What R prints for the forest."""
        r_squared = getattr(self, "oob_r_squared_", None)
        return printouts.regression_forest(self.ntree_, self.mtry_, self.oob_error_, r_squared)

    def values(self, x: FloatArray) -> FloatArray:
        return leaf_sums(self.trees_, x) / self.ntree_


_FAILURES = {
    class_trees.ONE_CLASS: "31 samples in a row held a single class. Raise sampsize, or give it "
    "one size for each class.",
    class_trees.NO_SPLIT: "Sample after sample could not be split. Raise sampsize or mtry, or "
    "remove predictors that are almost constant.",
}


def _confusion_counts(design: Design, elected: IntArray) -> IntArray:
    k = design.n_classes
    return np.bincount((design.y * k + elected)[elected >= 0], minlength=k * k).reshape(k, k)


def _class_errors(counts: IntArray) -> FloatArray:
    """The share of all rows that are misclassified, and then of each class's."""
    sizes = counts.sum(axis=1)
    wrong = sizes - counts.diagonal()
    return ratio(np.array([wrong.sum(), *wrong]), np.array([sizes.sum(), *sizes]))


def _mean_or_nan(values: NDArray[Any]) -> float:
    return float(values.mean()) if len(values) else float("nan")
