"""A design, rearranged as R's gbm rearranges its input."""

import math

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import DataError, listing
from pyensemble.core.sums import r_sum
from pyensemble.data.design import Design
from pyensemble.learners.boosting.layout import (
    BERNOULLI,
    GAUSSIAN,
    LAPLACE,
    MULTINOMIAL,
    POISSON,
    QUANTILE,
    Rows,
    Settings,
    Training,
)
from pyensemble.learners.boosting.order_statistics import Sample, location
from pyensemble.learners.outcome_ranges import refuse_negative_counts

Recodings = dict[int, FloatArray]
"""For each factor column with unused levels, every level's new code: NaN if it is unused."""

_MOST_LEVELS = 1024


def prepare(design: Design, loss: int, n_train: int) -> tuple[Training, Recodings]:
    """Sort the columns, drop unused levels and scale the weights.

    Only the first `n_train` rows are kept, but as in R all count for the levels and the scaling.
    """
    empty = np.flatnonzero(np.isnan(design.x).all(axis=0))
    if empty.size:
        names = listing(design.columns[j].name for j in empty)
        raise DataError(f"gbm cannot use columns whose values are all missing: {names}. Drop them.")
    n_levels, recodings = _used_levels(design)
    rows = row_order(design, loss)[:n_train]
    if loss == POISSON:
        refuse_negative_counts(design.take(rows))
    columns = np.array(recoded(design.x, recodings)[rows].T, order="C")
    targets = np.array(targets_of(design, loss)[:, rows], dtype=np.float64, order="C")
    weights = _scaled_weights(design)[rows]
    return Training(columns, _sort_orders(columns), n_levels, targets, weights), recodings


def recoded(x: FloatArray, recodings: Recodings) -> FloatArray:
    """`x` with the training rows' level codes; a level that they lacked counts as missing."""
    x = x.copy() if recodings else x
    for column, codes in recodings.items():
        known = ~np.isnan(x[:, column])
        x[known, column] = codes[x[known, column].astype(np.intp)]
    return x


def starting_score(data: Training, settings: Settings) -> float:
    """The constant that minimises the loss."""
    loss = settings.loss
    if loss in (LAPLACE, QUANTILE):
        return location(Sample.of(data.targets[0]), len(data.weights), data.weights, settings)
    if loss == MULTINOMIAL:
        return 0.0
    # cumsum adds in row order, where sum would add pairwise.
    total, weight = np.cumsum([data.weights * data.targets[0], data.weights], axis=1)[:, -1]
    if loss == GAUSSIAN:
        return float(total / weight)
    if loss == POISSON:
        return math.log(total / weight)
    others = np.cumsum(data.weights * (1 - data.targets[0]))[-1]
    if total == 0 or others == 0:
        raise DataError("gbm needs rows of both classes, with positive weights; it has one class.")
    return (
        math.log(total / (weight - total)) if loss == BERNOULLI else 0.5 * math.log(total / others)
    )


def _used_levels(design: Design) -> tuple[IntArray, Recodings]:
    n_levels, recodings = design.n_levels, {}
    for j, column in enumerate(design.columns):
        if column.levels is None or column.is_logical:
            continue
        used = np.isin(np.arange(len(column.levels)), design.x[:, j])
        if not used.all():
            recodings[j] = np.where(used, np.cumsum(used) - 1.0, np.nan)
        n_levels[j] = min(n_levels[j], used.sum())
        if n_levels[j] > _MOST_LEVELS:
            raise DataError(
                f"Column {column.name!r} has {n_levels[j]:,} levels; gbm takes at most "
                f"{_MOST_LEVELS:,}. Merge rare levels, or drop the column."
            )
    return n_levels, recodings


def row_order(design: Design, loss: int) -> IntArray:
    """The rows as R takes them: for the multinomial loss, each class's first moves to the top."""
    rows = np.arange(len(design.y))
    if loss != MULTINOMIAL:
        return rows
    firsts = np.unique(design.y, return_index=True)[1]
    return np.concatenate([firsts, np.delete(rows, firsts)])


def targets_of(design: Design, loss: int) -> FloatArray | BoolArray:
    """The outcome as a line for each tree of an iteration."""
    if design.classes is None:
        return design.y[None]
    # For two classes, the first is the one that is coded 1.
    modelled = np.arange(design.n_classes if loss == MULTINOMIAL else 1)
    return np.equal.outer(modelled, design.y)


def _scaled_weights(design: Design) -> FloatArray:
    if design.weights is None:
        return np.ones(len(design.y))
    total = float(r_sum(design.weights))
    if total == 0:
        raise DataError("Every row that gbm was given has weight zero; some must be positive.")
    return design.weights * len(design.y) / total


def _sort_orders(columns: FloatArray) -> Rows:
    order = np.empty(columns.shape, np.uint32)
    for line, values in zip(order, columns, strict=True):
        line[:] = np.argsort(np.where(np.isnan(values), -np.inf, values), kind="stable")
    return order
