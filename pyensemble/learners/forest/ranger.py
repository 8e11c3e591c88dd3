"""Forests that follow R's ranger package: its rules and defaults, but other random trees."""

from dataclasses import replace

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.cart.arithmetic import refuse_extreme_outcome
from pyensemble.learners.forest.permutation import Permutations
from pyensemble.learners.forest.ranger_settings import Settings, checked_settings
from pyensemble.learners.forest.ranger_splits import new_search
from pyensemble.learners.forest.ranger_trees import SHARES, grow_ranger_trees, new_growth
from pyensemble.learners.forest.ranking import new_ranker, shared_ranks
from pyensemble.learners.forest.settings import PerClass, positive_per_class
from pyensemble.learners.forest.trees import Trees, grow_in_batches, leaf_sums
from pyensemble.rng import RandomStream, Seed
from pyensemble.rng.stream import LARGEST_INTEGER


class _Ranger(Weighted):
    takes_factors = True
    importance: str
    scale_permutation_importance: bool

    def check(self, design: Design) -> Settings:
        """Refuse arguments or rows that cannot work, without fitting."""
        self._class_weights(design)
        refuse_extreme_outcome(design)
        return checked_settings(vars(self), design)

    def _class_weights(self, design: Design) -> FloatArray | None:
        return None

    def _fit(self, design: Design, rng: RandomStream) -> None:
        settings = self.check(design)
        # R spends one draw on the seed of a generator of ranger's own.
        own = RandomStream(int(rng.runif(1, 0, LARGEST_INTEGER)[0]))
        self.level_orders_ = _level_orders(design) if settings.orders_levels else {}
        if self.level_orders_:
            design = replace(design, x=self._recoded(design.x))
        self.num_trees_ = settings.num_trees
        self._grow(design, settings, own)

    def _grow(self, design: Design, settings: Settings, rng: RandomStream) -> None:
        x, y = np.require(design.x, requirements=["C", "W"]), design.y.astype(np.float64)
        ranks = design.shared("ranger ranks", lambda: shared_ranks(np.column_stack([x, y])))
        ranker, sampling = new_ranker(ranks, len(x)), settings.sampling
        search = new_search(x, settings.n_levels, design.n_classes or 1, ranker)
        growth = new_growth(y, self._class_weights(design), x.shape[1])
        shuffles = Permutations(x, y, 0) if self.importance == "permutation" else None
        # Streams of their own keep the trees independent of batch sizes and of `importance`.
        row_rng, shuffle_rng = RandomStream(rng.integer()), RandomStream(rng.integer())
        shares, n_shares = np.eye(design.n_classes), design.n_classes

        def grow(trees: Trees, n_grown: int) -> None:
            nonlocal shares, n_shares
            drawn = sampling.draw(len(trees.starts) - 1, row_rng)
            if settings.limits.leaves == SHARES and n_shares + drawn.size > len(shares):
                room = np.empty((n_shares + drawn.size, design.n_classes))
                shares = np.concatenate([shares[:n_shares], room])
            work = growth, search, settings.rule, settings.limits
            n_shares = grow_ranger_trees(trees, drawn, *work, shares, n_shares, rng.state)
            if shuffles:
                shuffles.add(trees, growth.hits, shuffle_rng.state, shares)

        self.trees_ = grow_in_batches(
            self.num_trees_, 2 * len(x), settings.n_levels, grow, singly=bool(shuffles)
        )
        self.leaf_shares_ = shares[:n_shares].copy()
        self.variable_importance_ = self._importance(growth.gains, shuffles)

    def _importance(self, gains: FloatArray, shuffles: Permutations | None) -> FloatArray | None:
        if shuffles is None:
            return gains / self.num_trees_ if self.importance == "impurity" else None
        errors = shuffles.standard_errors()[:, 0]
        scales = np.where(errors > 0, errors, 1.0) if self.scale_permutation_importance else 1.0
        return shuffles.means()[:, 0] / scales

    def _recoded(self, x: FloatArray) -> FloatArray:
        x = x.copy() if self.level_orders_ else x
        for column, codes in self.level_orders_.items():
            x[:, column] = codes[x[:, column].astype(np.int64)]
        return x


class RangerClassifier(Classifier, _Ranger):
    """A classification or probability forest that agrees with R's `ranger` statistically.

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
        last is for "extratrees", and its default; "ignore" is the default otherwise.
    importance : {"none", "impurity", "permutation"}
    scale_permutation_importance : bool
        Whether to divide permutation importances by their standard errors.
    random_state : int or RandomStream, optional
        An integer acts like `set.seed`; None reads the stream that `set_seed` seeds.

    Attributes
    ----------
    variable_importance_ : array of shape (columns,), or None

    Examples
    --------
    >>> from pyensemble.learners.forest import RangerClassifier
    >>> x = np.arange(20.0).reshape(-1, 1)
    >>> forest = RangerClassifier(50, random_state=1).fit(x, ["a"] * 10 + ["b"] * 10)
    >>> forest.predict([[2.0], [17.0]]).tolist()
    ['a', 'b']
    """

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
        self.random_state = random_state

    def _class_weights(self, design: Design) -> FloatArray:
        if self.class_weights is None:
            return np.ones(design.n_classes)
        return positive_per_class("class_weights", self.class_weights, design)

    def probabilities(self, x: FloatArray) -> FloatArray:
        return leaf_sums(self.trees_, self._recoded(x), self.leaf_shares_) / self.num_trees_


class RangerRegressor(Regressor, _Ranger):
    """A regression forest that agrees with R's `ranger` statistically.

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
        self.random_state = random_state

    def values(self, x: FloatArray) -> FloatArray:
        return leaf_sums(self.trees_, self._recoded(x)) / self.num_trees_


def _level_orders(design: Design) -> dict[int, FloatArray]:
    """For each unordered factor, its levels' ranks by mean outcome; levels without rows come last.

    Several classes are reduced to the first principal component of the levels' class shares
    (Coppersmith, Hong and Hosking 1999).
    """
    outcomes = np.eye(design.n_classes)[design.y] if design.classes else design.y[:, None]
    orders = {}
    for column in np.flatnonzero(design.n_levels > 1).tolist():
        codes, n_levels = design.x[:, column].astype(np.int64), design.n_levels[column]
        counts = np.bincount(codes, minlength=n_levels)
        sums = [np.bincount(codes, values, n_levels) for values in outcomes.T]
        means = np.column_stack(sums) / np.maximum(counts, 1)[:, None]
        scores = means[:, -1]
        if design.n_classes > 2:
            spread = np.cov(means, rowvar=False, fweights=counts)
            scores = means @ np.linalg.eigh(spread)[1][:, -1]
        ranking = np.argsort(np.where(counts, scores, np.inf), kind="stable")
        orders[column] = np.argsort(ranking).astype(np.float64)
    return orders
