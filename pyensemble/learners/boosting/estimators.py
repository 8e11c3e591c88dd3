"""scikit-learn estimators over the boosting kernels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice, flag, number, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint, time_slices
from pyensemble.core.display import Block
from pyensemble.core.errors import ArgumentError, DataError, FitError, warn
from pyensemble.core.sums import r_group_sums, r_sum
from pyensemble.data.design import Design, case_weights
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.boosting.iterations import boost
from pyensemble.learners.boosting.layout import (
    LAPLACE,
    LEAF,
    MULTINOMIAL,
    QUANTILE,
    Settings,
    Trees,
    Workspace,
)
from pyensemble.learners.boosting.losses import (
    LOSS_CODES,
    Distribution,
    distribution_for,
    row_deviances,
)
from pyensemble.learners.boosting.order_statistics import Sample
from pyensemble.learners.boosting.prediction import add_trees, exponentiate
from pyensemble.learners.boosting.training import (
    prepare,
    recoded,
    row_order,
    starting_score,
    targets_of,
)
from pyensemble.learners.cart.arithmetic import midpoint_overflow, refuse_extreme_outcome
from pyensemble.rng import RandomStream, Seed
from pyensemble.rng.stream import LARGEST_INTEGER

_MOST_SPLITS = 49
_ROWS_PER_BLOCK = 512  # Few enough to stay in the cache while every tree visits them.
_CELLS_PER_BLOCK = 500_000
_LARGEST_EXPONENT = 700.0


def _checked_share(name: str, value: object) -> float:
    share = number(name, value, 0, 1)
    if share == 0:
        raise ArgumentError(f"{name} must be above 0.")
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
        alpha: float = 0.5,
        train_fraction: float = 1.0,
        cv_folds: int = 0,
        class_stratify_cv: bool | None = None,
        n_cores: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_trees = n_trees
        self.interaction_depth = interaction_depth
        self.shrinkage = shrinkage
        self.n_minobsinnode = n_minobsinnode
        self.bag_fraction = bag_fraction
        self.distribution = distribution
        self.alpha = alpha
        self.train_fraction = train_fraction
        self.cv_folds = cv_folds
        self.class_stratify_cv = class_stratify_cv
        self.n_cores = n_cores
        self.random_state = random_state

    def checked_settings(self, design: Design) -> Settings:
        """The settings of each tree, provided that the parameters suit this design."""
        _checked_share("bag_fraction", self.bag_fraction)
        _checked_share("train_fraction", self.train_fraction)
        refuse_extreme_outcome(design)
        return Settings(
            loss=LOSS_CODES[distribution_for(design, self.distribution)],
            n_splits=whole_number("interaction_depth", self.interaction_depth, 1, _MOST_SPLITS),
            least_rows=whole_number("n_minobsinnode", self.n_minobsinnode),
            shrinkage=number("shrinkage", self.shrinkage, 0),
            unit_weights=design.weights is None,
            alpha=number("alpha", self.alpha, 0, 1),
        )

    def _fit(self, design: Design, rng: RandomStream) -> None:
        settings = self.checked_settings(design)
        self.distribution_ = distribution_for(design, self.distribution)
        self.n_trees_ = whole_number("n_trees", self.n_trees)
        if overflow := midpoint_overflow(design):
            warn(overflow)
        n_train = int(self.train_fraction * len(design.y))
        self._bag_size(n_train, settings.least_rows)
        errors = {}
        if whole_number("cv_folds", self.cv_folds, 0, n_train) > 1:
            errors["cv"] = self._cross_validated(design.take(np.arange(n_train)), settings, rng)
        self._grow(design, n_train, settings, rng)
        if n_train < len(design.y):
            errors["test"] = self.deviances(design, slice(n_train, None))
        self.errors_: dict[str, FloatArray] = errors

    def _cross_validated(self, design: Design, settings: Settings, rng: RandomStream) -> FloatArray:
        """R's `cv.error`: the held-out deviance after each tree, the folds weighted by size."""
        in_process = self.n_cores is not None and whole_number("n_cores", self.n_cores) == 1
        folds = self._folds(design, settings, rng)
        seeds = rng.runif(int(self.cv_folds), -LARGEST_INTEGER, LARGEST_INTEGER + 1)
        if np.ptp(case_weights(design)):
            warn(
                "As in R, gbm's cross-validation moves the rows but not their weights, so it may "
                "choose a poor number of trees. pe.train keeps them together."
            )
        total = np.zeros(self.n_trees_)
        for fold, seed in enumerate(seeds):
            held = folds == fold
            n_train = len(held) - int(held.sum())
            if n_train == len(held):
                continue
            arranged = replace(design.take(np.argsort(held, kind="stable")), weights=design.weights)
            # Without workers, R seeds each fold in the caller's own stream.
            stream = rng if in_process else rng.copy()
            stream.reseed(int(seed))
            self._grow(arranged, n_train, settings, stream)
            total += self.deviances(arranged, slice(n_train, None)) * held.sum()
        return total / len(folds)

    def _folds(self, design: Design, settings: Settings, rng: RandomStream) -> IntArray:
        asked = self.class_stratify_cv
        by_class = (
            settings.loss == MULTINOMIAL if asked is None else flag("class_stratify_cv", asked)
        )
        by_class &= self.distribution_ in ("bernoulli", "multinomial")
        strata = design.y if by_class else np.zeros(len(design.y))
        folds = np.empty(len(strata), np.int64)
        for stratum in np.unique(strata):
            rows = np.flatnonzero(strata == stratum)
            folds[rows] = rng.positions(len(rows)) % int(self.cv_folds)
        return folds

    def _grow(self, design: Design, n_train: int, settings: Settings, rng: RandomStream) -> None:
        """Fit the trees to the first `n_train` rows."""
        bag_size = self._bag_size(n_train, settings.least_rows)
        data, self.recodings_ = design.shared(
            ("gbm", settings.loss, n_train), lambda: prepare(design, settings.loss, n_train)
        )
        self.n_levels_, self.init_score_ = data.n_levels, starting_score(data, settings)
        n_trees = self.n_trees_ * len(data.targets)
        self.trees_ = Trees.unsplit(n_trees, settings.n_splits, data.n_levels.max())
        work = Workspace.starting_at(self.init_score_, data, bag_size, settings.n_splits)
        sample = Sample.of(data.targets[0]) if settings.loss in (LAPLACE, QUANTILE) else None
        for start, stop in time_slices(self.n_trees_):
            boost(self.trees_, start, stop, data, work, settings, rng.state, sample)
        if not np.isfinite(work.scores).all():
            raise FitError(
                "gbm diverged: its scores are no longer finite. Lower shrinkage or n_trees, raise "
                "n_minobsinnode, or drop rows whose weight is zero."
            )

    def _bag_size(self, n_rows: int, least_rows: int) -> int:
        share = _checked_share("bag_fraction", self.bag_fraction)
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

    def deviances(self, design: Design, part: slice) -> FloatArray:
        """After each iteration, the mean deviance of a part of the rows, taken in R's order."""
        loss, n_trees = LOSS_CODES[self.distribution_], len(self.trees_.value)
        rows, total = row_order(design, loss)[part], np.zeros(self.n_trees_)
        targets, weights = targets_of(design, loss).T.astype(float), case_weights(design)
        for block in np.array_split(rows, 1 + len(rows) * n_trees // _CELLS_PER_BLOCK):
            checkpoint()
            # Taken as one iteration with an output for each, the trees give their values apart.
            apart, x = np.zeros((len(block), n_trees)), recoded(design.x[block], self.recodings_)
            add_trees(self.trees_, 0, 1, np.ascontiguousarray(x), self.n_levels_, apart)
            steps: FloatArray = apart.reshape(len(block), self.n_trees_, targets.shape[1])
            if loss == MULTINOMIAL:
                # R measures this loss before each iteration's trees are added.
                steps = np.concatenate([np.zeros_like(steps[:, :1]), steps[:, :-1]], axis=1)
            steps[:, 0] += self.init_score_
            with np.errstate(over="ignore"):
                lost = row_deviances(targets[block, None], steps.cumsum(axis=1), loss, self.alpha)
            total += weights[block] @ lost
        with np.errstate(invalid="ignore"):
            return np.asarray(total / weights[rows].sum())

    def error_curve(self) -> pd.DataFrame:
        """The deviance after each iteration: R's `train.error`, `valid.error` and `cv.error`."""
        if not self._errors():
            raise ArgumentError("This gbm recorded no errors. Fit it with pe.fit, or cv_folds=5.")
        return pd.DataFrame(self._errors(), pd.RangeIndex(1, self.n_trees_ + 1, name="trees"))

    def _errors(self) -> dict[str, FloatArray]:
        # A model that was imported from R, or saved by an earlier release, has none.
        return getattr(self, "errors_", {})

    def best_iteration(self, method: Literal["test", "cv"] | None = None) -> int:
        """R's `gbm.perf`: the number of trees with the least held-out deviance.

        By default the test rows decide, or else the folds; without either, all trees are used.
        """
        held_out = [name for name in ("test", "cv") if name in self._errors()]
        if method is not None and choice("method", method, ("test", "cv")) not in held_out:
            needed = "cv_folds above 1" if method == "cv" else "train_fraction below 1"
            raise ArgumentError(f"method={method!r} needs a fit with {needed}.")
        return int(self.errors_[method or held_out[0]].argmin()) + 1 if held_out else self.n_trees_

    def staged_responses(self, x: FloatArray, n_trees: Sequence[int]) -> FloatArray:
        """As `staged_scores`, on the outcome's scale: means, or the modelled classes' chances."""
        scores = self.staged_scores(x, n_trees)
        if self.distribution_ in ("bernoulli", "adaboost"):
            return 1 / (1 + _exp(-2 * scores if self.distribution_ == "adaboost" else -scores))
        if self.distribution_ != "multinomial":
            return _exp(scores) if self.distribution_ == "poisson" else scores
        # Shifting changes the last bits, so it is kept for rows that would otherwise overflow.
        highest = scores.max(axis=2, keepdims=True)
        odds = _exp(scores - np.where(abs(highest) > _LARGEST_EXPONENT, highest, 0))
        shares: FloatArray = odds / r_sum(odds)[..., None]
        return shares

    def printout(self) -> list[Block]:
        """R's `print`."""
        influence = self.relative_influence(self.best_iteration())
        lines = [f"{self.n_trees_} iterations were performed."]
        if "cv" in self._errors():
            lines.append(f"The best cross-validation iteration was {self.best_iteration('cv')}.")
        if "test" in self._errors():
            lines.append(f"The best test-set iteration was {self.best_iteration('test')}.")
        lines.append(
            f"There were {len(influence)} predictors of which {np.count_nonzero(influence)} had "
            "non-zero influence."
        )
        title = f"A gradient boosted model with {self.distribution_} loss function."
        return [title, "\n".join(lines)]

    def summary(self, n_trees: int | None = None) -> pd.DataFrame:
        """R's `summary`: each predictor's percentage of the influence, the largest first."""
        influence = self.relative_influence(n_trees)
        names = pd.Index([column.name for column in self.columns_], tupleize_cols=False)
        table = pd.DataFrame(
            {"var": names, "rel.inf": 100 * influence / (influence.sum() or 1)}, names
        )
        return table.sort_values("rel.inf", ascending=False, kind="stable")

    def relative_influence(self, n_trees: int | None = None) -> FloatArray:
        """Each predictor's total reduction in squared error, as R's `relative.influence`."""
        # R totals each tree, and then the trees, in extended precision.
        split, n_columns = self.trees_.column != LEAF, len(self.columns_)
        if n_trees is not None:
            per_iteration = len(split) // self.n_trees_
            split[whole_number("n_trees", n_trees, 1, self.n_trees_) * per_iteration :] = False
        pairs = np.nonzero(split)[0] * n_columns + self.trees_.column[split]
        pairs, pair_of = np.unique(pairs, return_inverse=True)
        per_tree = r_group_sums(self.trees_.gain[split], pair_of, len(pairs))
        return r_group_sums(per_tree, pairs % n_columns, n_columns)


class GBMRegressor(Regressor, _GBM):
    """Stochastic gradient boosting of a numeric outcome, identical to R's `gbm`.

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
    distribution : str, optional
        "gaussian" (the default), "laplace", "quantile", "poisson" for counts, or for zeros and
        ones "bernoulli" or "adaboost". Predictions are on the outcome's scale.
    alpha : float
        The quantile that the "quantile" loss estimates.
    train_fraction : float
        The share of the rows, from the top, that are fitted. The rest measure each iteration.
    cv_folds : int
        If above 1, each iteration is also measured by cross-validation; see `best_iteration`.
    class_stratify_cv : bool, optional
        Whether those folds are drawn within classes; by default only for "multinomial".
    n_cores : int, optional
        Starts no workers. R's draws after the folds differ when it is 1, and so do these.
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
        return self.staged_responses(x, [self.n_trees_])[0, :, 0]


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
        chances = self.staged_responses(x, n_trees)
        return chances if chances.shape[2] > 1 else np.concatenate([chances, 1 - chances], axis=2)


def _exp(values: FloatArray) -> FloatArray:
    flat = values.flatten()
    exponentiate(flat)
    return flat.reshape(values.shape)
