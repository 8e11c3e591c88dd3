"""Forests that equal those of R's ranger package, tree for tree."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.display import Block
from pyensemble.core.printing import formatted_one
from pyensemble.core.sums import column_sds, r_mean, ratio
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.cart.arithmetic import refuse_extreme_outcome
from pyensemble.learners.forest.class_order import ClassColumns, ClassPositions
from pyensemble.learners.forest.printouts import listed_facts
from pyensemble.learners.forest.ranger_draws import draw_bags
from pyensemble.learners.forest.ranger_settings import Settings, checked_settings
from pyensemble.learners.forest.ranger_shuffles import add_rises, mean_rises, new_rises
from pyensemble.learners.forest.ranger_splits import Search, new_search
from pyensemble.learners.forest.ranger_trees import SHARES, Growth, grow_ranger_trees, new_growth
from pyensemble.learners.forest.ranger_votes import (
    Tally,
    add_to_tally,
    new_tally,
    tally_votes,
    tied_votes,
    winners,
)
from pyensemble.learners.forest.ranking import new_ranker, shared_ranks
from pyensemble.learners.forest.settings import PerClass, positive_per_class
from pyensemble.learners.forest.trees import Trees, grow_in_batches, leaf_sums, new_walk
from pyensemble.rng import RandomStream, Seed
from pyensemble.rng.stream import LARGEST_INTEGER

_TIES_PER_BLOCK = 2048


def draw_seed(rng: RandomStream) -> int:
    """The seed of ranger's own generator, on which each fit and each prediction spends a draw."""
    return int(rng.runif(1, 0, LARGEST_INTEGER)[0])


class _Ranger(Weighted):
    takes_factors = True
    importance: str
    scale_permutation_importance: bool
    oob_error: bool
    seed: int | None
    splitrule: str
    # A forest from a format 1 file has none of these.
    seed_: int | None = None
    mtry_: int | None = None
    min_node_size_: int | None = None
    oob_error_: float = np.nan

    def check(self, design: Design) -> Settings:
        """Refuse arguments or rows that cannot work, without fitting."""
        self._class_weights(design)
        refuse_extreme_outcome(design)
        return checked_settings(vars(self), design)

    def _class_weights(self, design: Design) -> FloatArray:
        return np.empty(0)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        settings = self.check(design)
        self.seed_ = seed = draw_seed(rng) if self.seed is None else int(self.seed)
        self.level_orders_ = _level_orders(design) if settings.orders_levels else {}
        if self.level_orders_:
            design = replace(design, x=self._recoded(design.x))
        self.num_trees_, self.mtry_ = settings.num_trees, settings.rule.mtry
        self.min_node_size_ = settings.limits.min_node_size
        tally = self._grow(design, settings, seed)
        counted = tally.n_trees > 0
        squares = np.square(self._keep_out_of_bag(tally, design)[counted], dtype=np.float64)
        self.oob_error_ = float(squares.cumsum()[-1] / len(squares)) if len(squares) else np.nan

    def _keep_out_of_bag(self, tally: Tally, design: Design) -> NDArray[Any]:
        """Keep each row's prediction by the trees that left it out; returns how far it misses."""
        raise NotImplementedError

    def _workspace(self, design: Design, settings: Settings) -> tuple[Growth, Search]:
        x, y, classes = design.x, design.y, np.empty(0, np.int64)
        ranks = design.shared("ranger ranks", lambda: shared_ranks(np.column_stack([x, y])))
        if design.classes:
            y, classes = pd.factorize(y)
        weights, ranker = self._class_weights(design)[classes], new_ranker(ranks, len(x))
        search = new_search(x, settings.n_levels, weights, ranker, settings.rule)
        return new_growth(y.astype(np.float64), classes, x.shape[1]), search

    def _grow(self, design: Design, settings: Settings, seed: int) -> Tally:
        """Grow the trees and measure importance; returns the out-of-bag tally, if one is kept."""
        x, y = np.require(design.x, requirements=["C", "W"]), design.y.astype(np.float64)
        growth, search = self._workspace(design, settings)
        tally, walk = new_tally(len(x), design.n_classes), new_walk(len(x))
        rises = new_rises(x) if self.importance == "permutation" else None
        shares, n_shares = np.eye(design.n_classes), design.n_classes

        def grow(trees: Trees, n_grown: int) -> None:
            nonlocal shares, n_shares
            batch = range(n_grown, n_grown + len(trees.starts) - 1)
            bags = draw_bags(seed, batch, len(x), settings.sampling)
            if settings.limits.leaves == SHARES and n_shares + bags.drawn.size > len(shares):
                room = np.empty((n_shares + bags.drawn.size, design.n_classes))
                shares = np.concatenate([shares[:n_shares], room])
            work = growth, search, settings.rule, settings.limits
            n_shares = grow_ranger_trees(trees, bags, *work, shares, n_shares)
            if self.oob_error:
                add_to_tally(tally, trees, shares, x, bags.left_out, bags.n_left_out, walk)
            if rises:
                add_rises(rises, trees, bags, shares, x, y)

        self.trees_ = grow_in_batches(self.num_trees_, 2 * len(x), settings.n_levels, grow)
        self.leaf_shares_ = shares[:n_shares].copy()
        self.variable_importance_: FloatArray | None = None
        if rises:
            scaled = self.scale_permutation_importance
            self.variable_importance_ = mean_rises(rises, self.num_trees_, scaled)
        elif self.importance == "impurity":
            self.variable_importance_ = growth.gains / self.num_trees_
        return tally

    def _printout(self, kind: str, errors: dict[str, str]) -> list[Block]:
        facts = {
            "Type": kind,
            "Number of trees": self.num_trees_,
            "Number of independent variables": len(self.columns_),
            "Mtry": self.mtry_,
            "Target node size": self.min_node_size_,
            "Variable importance mode": self.importance,
            "Splitrule": self.splitrule,
        }
        return [listed_facts(facts if np.isnan(self.oob_error_) else facts | errors)]

    def _recoded(self, x: FloatArray) -> FloatArray:
        x = x.copy() if self.level_orders_ else x
        for column, codes in self.level_orders_.items():
            x[:, column] = codes[x[:, column].astype(np.int64)]
        return x


class RangerClassifier(Classifier, _Ranger):
    """A classification or probability forest equal to that of R's `ranger`.

    Sample weights are the rows' relative chances of being drawn for a tree.

    Parameters
    ----------
    num_trees : int
    mtry : int, optional
        Columns tried at each node; by default the square root of their number, rounded down.
    splitrule : {"gini", "extratrees"}
    min_node_size : int, optional
        A node with at most this many rows is not split: by default 1, or 10 with `probability`.
    min_bucket : int
        The fewest rows in a leaf.
    max_depth : int, optional
    probability : bool
        Whether to average the leaves' class shares, rather than count their votes.
    replace : bool
        Whether a tree's rows are drawn with replacement.
    sample_fraction : float, optional
        The share of rows drawn for a tree: by default 1, or 0.632 without replacement.
    class_weights : list or dict with a number per class, optional
        Weights in the splitting rule and in a leaf's vote.
    num_random_splits : int
        Cuts tried for each column under "extratrees".
    respect_unordered_factors : {"ignore", "order", "partition"}, optional
        Split factors in their levels' order, in the order of their outcomes, or by subsets. The
        last is the default for "extratrees", and "ignore" otherwise.
    importance : {"none", "impurity", "permutation"}
    scale_permutation_importance : bool
        Whether to divide permutation importances by their standard errors.
    oob_error : bool
        Whether to predict each training row by the trees that left it out.
    seed : int, optional
        The seed of ranger's own generator, in place of one drawn from `random_state`.
    random_state : int or RandomStream, optional
        An integer acts like `set.seed`; None reads the stream that `set_seed` seeds.

    Attributes
    ----------
    variable_importance_ : array of shape (columns,), or None
    oob_votes_ : array of shape (rows, classes)
        Each training row's out-of-bag votes, or with `probability` its leaves' mean shares. NaN if
        it was never left out, or without `oob_error`.
    oob_prediction_ : array of shape (rows,)
        The winners, as positions in `classes_`, or -1. For regression, numbers.
    oob_error_ : float
        Out of bag, the share of wrong classes, or with `probability` the mean square of what the
        true class's probability lacks. For regression, the mean squared error.

    Examples
    --------
    >>> from pyensemble.learners.forest import RangerClassifier
    >>> x = np.arange(20.0).reshape(-1, 1)
    >>> forest = RangerClassifier(50, random_state=1).fit(x, ["a"] * 10 + ["b"] * 10)
    >>> forest.predict([[2.0], [17.0]]).tolist()
    ['a', 'b']
    """

    oob_prediction_ = ClassPositions()
    oob_votes_ = ClassColumns()

    def __init__(
        self,
        num_trees: int = 500,
        *,
        mtry: int | None = None,
        splitrule: str = "gini",
        min_node_size: int | None = None,
        min_bucket: int = 1,
        max_depth: int | None = None,
        probability: bool = False,
        replace: bool = True,
        sample_fraction: float | None = None,
        class_weights: PerClass | None = None,
        num_random_splits: int = 1,
        respect_unordered_factors: str | None = None,
        importance: str = "none",
        scale_permutation_importance: bool = False,
        oob_error: bool = True,
        seed: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.num_trees = num_trees
        self.mtry = mtry
        self.splitrule = splitrule
        self.min_node_size = min_node_size
        self.min_bucket = min_bucket
        self.max_depth = max_depth
        self.probability = probability
        self.replace = replace
        self.sample_fraction = sample_fraction
        self.class_weights = class_weights
        self.num_random_splits = num_random_splits
        self.respect_unordered_factors = respect_unordered_factors
        self.importance = importance
        self.scale_permutation_importance = scale_permutation_importance
        self.oob_error = oob_error
        self.seed = seed
        self.random_state = random_state

    def _class_weights(self, design: Design) -> FloatArray:
        if self.class_weights is None:
            return np.ones(design.n_classes)
        return positive_per_class("class_weights", self.class_weights, design)

    def probabilities(self, x: FloatArray) -> FloatArray:
        return leaf_sums(self.trees_, self._recoded(x), self.leaf_shares_) / self.num_trees_

    def printout(self) -> list[Block]:
        """What R prints for the forest."""
        if self.probability:
            brier = {"OOB prediction error (Brier s.)": formatted_one(self.oob_error_)}
            return self._printout("Probability estimation", brier)
        wrong = {"OOB prediction error": f"{100 * self.oob_error_:.2f} %"}
        return self._printout("Classification", wrong)

    def elect(self, x: FloatArray, probabilities: FloatArray, seed: int) -> IntArray:
        """Where each row's class stands in `levels_`, with tied votes decided as R would."""
        elected = probabilities.argmax(axis=1)
        # A forest from a format 1 file has no seed, and goes on taking the first of tied classes.
        if self.probability or self.seed_ is None:
            return elected
        tied = tied_votes(probabilities)
        for start in range(0, len(tied), _TIES_PER_BLOCK):
            checkpoint()
            rows = tied[start : start + _TIES_PER_BLOCK]
            tally = tally_votes(self.trees_, self._recoded(x[rows]), len(self.levels_))
            elected[rows] = winners(tally, seed)
        return elected

    def _keep_out_of_bag(self, tally: Tally, design: Design) -> NDArray[Any]:
        self.oob_votes_ = shares = ratio(tally.totals, tally.n_trees[:, None])
        if self.probability:
            self.oob_prediction_ = np.where(tally.n_trees > 0, shares.argmax(axis=1), -1)
            return np.asarray(1 - shares[np.arange(len(shares)), design.y])
        self.oob_prediction_ = elected = winners(tally, self.seed_ or 0)
        return np.asarray(elected != design.y)


class RangerRegressor(Regressor, _Ranger):
    """A regression forest equal to that of R's `ranger`.

    Parameters
    ----------
    splitrule : {"variance", "extratrees", "maxstat"}
    min_node_size : int, optional
        A node with at most this many rows, by default 5, is not split.
    alpha : float
        Under "maxstat", the significance that a split needs.
    minprop : float
        Under "maxstat", the smallest share of a node that a child may have.

    The other parameters and the attributes are those of `RangerClassifier`.

    Examples
    --------
    >>> from pyensemble.learners.forest import RangerRegressor
    >>> x = np.arange(20.0).reshape(-1, 1)
    >>> forest = RangerRegressor(50, random_state=1).fit(x, [0.0] * 10 + [4.0] * 10)
    >>> forest.predict([[0.0], [19.0]]).round().tolist()
    [0.0, 4.0]
    """

    oob_r_squared_: float = np.nan

    def __init__(
        self,
        num_trees: int = 500,
        *,
        mtry: int | None = None,
        splitrule: str = "variance",
        min_node_size: int | None = None,
        min_bucket: int = 1,
        max_depth: int | None = None,
        replace: bool = True,
        sample_fraction: float | None = None,
        num_random_splits: int = 1,
        alpha: float = 0.5,
        minprop: float = 0.1,
        respect_unordered_factors: str | None = None,
        importance: str = "none",
        scale_permutation_importance: bool = False,
        oob_error: bool = True,
        seed: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.num_trees = num_trees
        self.mtry = mtry
        self.splitrule = splitrule
        self.min_node_size = min_node_size
        self.min_bucket = min_bucket
        self.max_depth = max_depth
        self.replace = replace
        self.sample_fraction = sample_fraction
        self.num_random_splits = num_random_splits
        self.alpha = alpha
        self.minprop = minprop
        self.respect_unordered_factors = respect_unordered_factors
        self.importance = importance
        self.scale_permutation_importance = scale_permutation_importance
        self.oob_error = oob_error
        self.seed = seed
        self.random_state = random_state

    def values(self, x: FloatArray) -> FloatArray:
        return leaf_sums(self.trees_, self._recoded(x)) / self.num_trees_

    def printout(self) -> list[Block]:
        """What R prints for the forest."""
        errors = {
            "OOB prediction error (MSE)": formatted_one(self.oob_error_),
            "R squared (OOB)": formatted_one(self.oob_r_squared_),
        }
        return self._printout("Regression", errors)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        super()._fit(design, rng)
        variance = column_sds(design.y[:, None])[0] ** 2
        self.oob_r_squared_ = 1 - float(ratio(np.float64(self.oob_error_), variance))

    def _keep_out_of_bag(self, tally: Tally, design: Design) -> NDArray[Any]:
        self.oob_prediction_ = ratio(tally.totals[:, 0], tally.n_trees)
        return np.asarray(self.oob_prediction_ - design.y)


def _level_orders(design: Design) -> dict[int, FloatArray]:
    """For each unordered factor, its levels' ranks by outcome; levels without rows come last."""
    orders = {}
    for column in np.flatnonzero(design.n_levels > 1).tolist():
        present, codes = np.unique(design.x[:, column].astype(np.int64), return_inverse=True)
        scores = np.full(design.n_levels[column], np.inf)
        scores[present] = _level_scores(codes, len(present), design)
        orders[column] = np.argsort(np.argsort(scores, kind="stable")).astype(np.float64)
    return orders


def _level_scores(codes: IntArray, n_levels: int, design: Design) -> FloatArray:
    """The levels' mean outcomes.

    Several classes are reduced to the first principal component of the levels' class shares
    (Coppersmith, Hong and Hosking 1999). R centres the covariance matrix once more, and so do we.
    """
    if design.n_classes <= 2 or n_levels == 1:
        y = design.y + 1.0 if design.classes else design.y
        return np.array([r_mean(y[codes == level]) for level in range(n_levels)])
    counts = np.zeros((n_levels, design.n_classes))
    np.add.at(counts, (codes, design.y), 1)
    sizes = counts.sum(axis=1)
    shares = counts / sizes[:, None]
    spread = np.cov(shares, rowvar=False, aweights=sizes)
    direction = np.linalg.svd(spread - spread.mean(axis=0))[2][0]
    # Unlike a matrix product, this gives levels with equal shares exactly equal scores.
    scores: FloatArray = (shares * direction).sum(axis=1)
    return scores
