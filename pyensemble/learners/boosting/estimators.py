"""scikit-learn estimators over the boosting kernels."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from pyensemble.core.arguments import number, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint, time_slices
from pyensemble.core.errors import ArgumentError, DataError, FitError, listing, warn
from pyensemble.core.sums import r_group_sums, r_sum
from pyensemble.data.design import Design, Task
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.boosting.iterations import boost
from pyensemble.learners.boosting.layout import (
    ADABOOST,
    BERNOULLI,
    GAUSSIAN,
    LEAF,
    MULTINOMIAL,
    Settings,
    Trees,
    Workspace,
)
from pyensemble.learners.boosting.prediction import add_trees, exponentiate
from pyensemble.learners.boosting.training import prepare, recoded, starting_score
from pyensemble.learners.cart.arithmetic import midpoint_overflow, refuse_extreme_outcome
from pyensemble.rng import RandomStream, Seed

Distribution = Literal["gaussian", "bernoulli", "adaboost", "multinomial"]

_LOSSES = {
    "gaussian": GAUSSIAN,
    "bernoulli": BERNOULLI,
    "multinomial": MULTINOMIAL,
    "adaboost": ADABOOST,
}
_DISTRIBUTIONS: dict[Task, tuple[str, ...]] = {
    "regression": ("gaussian",),
    "binary": ("bernoulli", "adaboost", "multinomial"),
    "multiclass": ("multinomial",),
}
_MOST_SPLITS = 49
_ROWS_PER_BLOCK = 512  # Few enough to stay in the cache while every tree visits them.
_LARGEST_EXPONENT = 700.0


def distribution_for(task: Task, asked: object) -> str:
    """The name of the loss to use: the one asked for if it suits the task, by default the usual."""
    options = _DISTRIBUTIONS[task]
    if asked is None:
        return options[0]
    if not isinstance(asked, str) or asked not in options:
        raise ArgumentError(
            f"distribution={asked!r} is not available for a {task} outcome; gbm offers "
            f"{listing(options)}. The outcome's type sets the task: numbers mean regression, and "
            "a Categorical means classes. For R's other losses, use r_compat.r_method('gbm')."
        )
    return asked


def checked_bag_fraction(value: object) -> float:
    """`value` as a share of the rows."""
    share = number("bag_fraction", value, 0, 1)
    if share == 0:
        raise ArgumentError("bag_fraction must be above 0; R's default is 0.5.")
    return share


class _GBM(Weighted):
    takes_factors = True
    takes_missing = True

    def __init__(
        self,
        n_trees: int = 100,
        *,
        interaction_depth: int = 1,
        shrinkage: float = 0.1,
        n_minobsinnode: int = 10,
        bag_fraction: float = 0.5,
        distribution: Distribution | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_trees = n_trees
        self.interaction_depth = interaction_depth
        self.shrinkage = shrinkage
        self.n_minobsinnode = n_minobsinnode
        self.bag_fraction = bag_fraction
        self.distribution = distribution
        self.random_state = random_state

    def _fit(self, design: Design, rng: RandomStream) -> None:
        self.distribution_ = distribution_for(design.task, self.distribution)
        self.n_trees_ = whole_number("n_trees", self.n_trees)
        settings = Settings(
            loss=_LOSSES[self.distribution_],
            n_splits=whole_number("interaction_depth", self.interaction_depth, 1, _MOST_SPLITS),
            least_rows=whole_number("n_minobsinnode", self.n_minobsinnode),
            shrinkage=number("shrinkage", self.shrinkage, 0),
            unit_weights=design.weights is None,
        )
        refuse_extreme_outcome(design)
        if overflow := midpoint_overflow(design):
            warn(overflow)
        bag_size = self._bag_size(len(design.y), settings.least_rows)
        data, self.recodings_ = design.shared(
            ("gbm", settings.loss), lambda: prepare(design, settings.loss)
        )
        self.n_levels_, self.init_score_ = data.n_levels, starting_score(data, settings.loss)
        n_trees = self.n_trees_ * len(data.targets)
        self.trees_ = Trees.unsplit(n_trees, settings.n_splits, data.n_levels.max())
        work = Workspace.starting_at(self.init_score_, data, bag_size, settings.n_splits)
        for start, stop in time_slices(self.n_trees_):
            boost(self.trees_, start, stop, data, work, settings, rng.state)
        if not np.isfinite(work.scores).all():
            raise FitError(
                "gbm diverged: its scores are no longer finite. Lower shrinkage or n_trees, raise "
                "n_minobsinnode, or drop rows whose weight is zero."
            )

    def _bag_size(self, n_rows: int, least_rows: int) -> int:
        share = checked_bag_fraction(self.bag_fraction)
        if n_rows * share <= 2 * least_rows + 1:
            raise DataError(
                f"Too few rows for gbm: n_samples={n_rows} times bag_fraction={share:g} must "
                f"exceed 2 * n_minobsinnode + 1 = {2 * least_rows + 1}. Lower n_minobsinnode, or "
                "raise bag_fraction."
            )
        return int(n_rows * share)

    def staged_scores(self, x: FloatArray, n_trees: Sequence[int]) -> FloatArray:
        """Link-scale predictions after each number of trees, as (stages, rows, outputs)."""
        stops = [whole_number("n_trees", count, 1, self.n_trees_) for count in n_trees]
        n_outputs = len(self.trees_.value) // self.n_trees_
        staged = np.empty((len(stops), len(x), n_outputs))
        for first in range(0, len(x), _ROWS_PER_BLOCK):
            checkpoint()
            rows = slice(first, first + _ROWS_PER_BLOCK)
            block = recoded(np.array(x[rows], order="C"), self.recodings_)
            scores, start = np.full((len(block), n_outputs), self.init_score_), 0
            for stop, stage in sorted(zip(stops, range(len(stops)), strict=True)):
                add_trees(self.trees_, start, stop, block, self.n_levels_, scores)
                staged[stage, rows], start = scores, stop
        return staged

    def relative_influence(self) -> FloatArray:
        """Each predictor's total reduction in squared error, as R's `relative.influence`."""
        # R totals each tree, and then the trees, in extended precision.
        split, n_columns = self.trees_.column != LEAF, len(self.columns_)
        pairs = np.nonzero(split)[0] * n_columns + self.trees_.column[split]
        pairs, pair_of = np.unique(pairs, return_inverse=True)
        per_tree = r_group_sums(self.trees_.gain[split], pair_of, len(pairs))
        return r_group_sums(per_tree, pairs % n_columns, n_columns)


class GBMRegressor(Regressor, _GBM):
    """Stochastic gradient boosting of squared error, identical to R's `gbm`.

    It takes factors, missing values and case weights.

    Parameters
    ----------
    n_trees : int
    interaction_depth : int
        The number of splits in each tree, from 1 to 49.
    shrinkage : float
        The learning rate. The default is that of `gbm()`; `gbm.fit()` has 0.001.
    n_minobsinnode : int
        The fewest bagged rows on either side of a split.
    bag_fraction : float
        The share of the rows that each tree is grown on.
    distribution : {"gaussian"}, optional
    random_state : int or RandomStream, optional
        An integer acts like `set.seed`; None reads the stream that `pyensemble.set_seed` seeds.

    Examples
    --------
    >>> from pyensemble.learners.boosting import GBMRegressor
    >>> x = np.arange(100.0).reshape(-1, 1)
    >>> GBMRegressor(random_state=1).fit(x, 5.0 * (x[:, 0] >= 50)).predict([[90]]).round()
    array([5.])
    """

    def values(self, x: FloatArray) -> FloatArray:
        return self.staged_scores(x, [self.n_trees_])[0, :, 0]


class GBMClassifier(Classifier, _GBM):
    """Stochastic gradient boosting of class probabilities, identical to R's `gbm`.

    The parameters are those of `GBMRegressor`, except that `distribution` is "bernoulli" (the
    default for two classes), "adaboost" or "multinomial". As in caret, the first two code the
    first class as 1.

    Examples
    --------
    >>> from pyensemble.learners.boosting import GBMClassifier
    >>> x = np.arange(100.0).reshape(-1, 1)
    >>> labels = np.where(x[:, 0] < 50, "low", "high")
    >>> GBMClassifier(random_state=1).fit(x, labels).predict([[10], [90]]).tolist()
    ['low', 'high']
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.staged_probabilities(x, [self.n_trees_])[0]

    def staged_probabilities(self, x: FloatArray, n_trees: Sequence[int]) -> FloatArray:
        """Class probabilities after each number of trees, as (stages, rows, classes)."""
        scores = self.staged_scores(x, n_trees)
        if self.distribution_ != "multinomial":
            log_odds = 2 * scores if self.distribution_ == "adaboost" else scores
            first = 1 / (1 + _exp(-log_odds))
            return np.concatenate([first, 1 - first], axis=2)
        # Shifting changes the last bits, so it is kept for rows that would otherwise overflow.
        highest = scores.max(axis=2, keepdims=True)
        odds = _exp(scores - np.where(abs(highest) > _LARGEST_EXPONENT, highest, 0))
        shares: FloatArray = odds / r_sum(odds)[..., None]
        return shares


def _exp(values: FloatArray) -> FloatArray:
    flat = values.flatten()
    exponentiate(flat)
    return flat.reshape(values.shape)
