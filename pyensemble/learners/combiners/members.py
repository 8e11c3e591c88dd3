"""How combiners read Z, and what those with one weight per member share."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Column, Design
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.magnitudes import SizeLimits
from pyensemble.rng import RandomStream

# Loose enough for probabilities that were rounded to a few decimals in a file.
_PROBABILITY_SLACK = 0.02
_LAYOUT = (
    "This combiner needs each member's probability of every class, member by member, as "
    'caret_stack provides them. For other columns, use method="greedy".'
)


class Combiner(Weighted):
    """A meta-learner with one weight per member; a subclass says how to find them."""

    size_limits: ClassVar[SizeLimits] = "overall"

    def _member_weights(self, design: Design) -> FloatArray:
        raise NotImplementedError

    def _fit(self, design: Design, rng: RandomStream) -> None:
        check_layout(design)
        self.weights_ = self._member_weights(design)
        self.used_columns_: BoolArray = np.repeat(self.weights_ > 0, design.n_classes or 1)


class RegressionCombiner(Regressor, Combiner):
    """Predicts the weighted mean of the members."""

    def values(self, x: FloatArray) -> FloatArray:
        return weighted_sum(x, self.weights_)


class ClassCombiner(Classifier, Combiner):
    """Predicts the weighted mean of the members' probabilities, unless `_pooled` says otherwise."""

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self._pooled(by_member(x, len(self.classes_)))

    def _pooled(self, members: FloatArray) -> FloatArray:
        pooled = weighted_sum(members, self.weights_)
        return with_complement(pooled[:, 1]) if pooled.shape[1] == 2 else as_shares(pooled)

    def _matrix(self, X: Any) -> FloatArray:
        x = super()._matrix(X)
        used = [column for column, on in zip(self.columns_, self.used_columns_, strict=True) if on]
        _check_probabilities(x[:, self.used_columns_], used, len(self.classes_))
        return x


def by_member(x: FloatArray, n_classes: int) -> FloatArray:
    """Z with the axes (row, member, class)."""
    return x.reshape(len(x), x.shape[1] // n_classes, n_classes)


def weighted_sum(members: FloatArray, weights: FloatArray) -> FloatArray:
    """Sum over the second axis, reading only the members that have weight.

    Unlike a matrix product, this gives a row the same bits whichever rows come with it.
    """
    total = np.zeros(members.shape[:1] + members.shape[2:])
    for member in np.flatnonzero(weights):
        total += weights[member] * members[:, member]
    return total


def as_shares(scores: FloatArray) -> FloatArray:
    """Rows scaled to sum to 1; a row of zeros favours no class."""
    totals = scores.sum(axis=1, keepdims=True)
    equal = np.full(scores.shape, 1 / scores.shape[1])
    shares: FloatArray = np.divide(scores, totals, out=equal, where=totals != 0)
    return shares


def with_complement(second: FloatArray) -> FloatArray:
    """Both classes' probabilities from the second's, which is all that SuperLearner combines."""
    second = second.clip(0, 1)
    return np.column_stack([1 - second, second])


def member_names(design: Design) -> list[Hashable]:
    """The columns' names or, for classes, what precedes "_level" in each member's first column."""
    if design.classes is None:
        return [column.name for column in design.columns]
    firsts = [column.name for column in design.columns[:: design.n_classes]]
    return [str(name).removesuffix(f"_{design.classes[0]}") for name in firsts]


def check_layout(design: Design, members: Sequence[Hashable] | None = None) -> None:
    """Refuse columns that are not what `members` predict, in the order that combiners expect."""
    width, per_member = len(design.columns), design.n_classes or 1
    if members is not None and width != len(members) * per_member:
        raise DataError(
            f"This combiner has one weight per member, so for {listing(members)} it needs "
            f"{len(members) * per_member} columns, but there are {width}. It cannot take original "
            'features or mix regression and classification members; method="greedy" can.'
        )
    if width % per_member:
        raise DataError(f"There are {width} feature(s) for {per_member} classes. {_LAYOUT}")
    if design.classes is not None:
        _check_probabilities(design.x, design.columns, per_member)
        _check_class_order(design.columns, design.classes)


def _check_probabilities(x: FloatArray, columns: Sequence[Column], n_classes: int) -> None:
    members = by_member(x, n_classes)
    totals = members.sum(axis=2)
    off_total = (np.abs(totals - 1) > _PROBABILITY_SLACK) & (totals != 0)
    wrong = np.flatnonzero((off_total | (members < -_PROBABILITY_SLACK).any(axis=2)).any(axis=0))
    if len(wrong):
        names = [column.name for column in columns[wrong[0] * n_classes :][:n_classes]]
        raise DataError(
            f"The columns {listing(names)} are not probabilities that sum to 1. {_LAYOUT}"
        )


def _check_class_order(columns: Sequence[Column], classes: tuple[Hashable, ...]) -> None:
    """Names such as rf_yes, rf_no can reveal probabilities that are in another order."""
    endings = [f"_{label}" for label in classes]
    for start in range(0, len(columns), len(classes)):
        names = [str(column.name) for column in columns[start : start + len(classes)]]
        for ending in endings:
            expected = [names[0].removesuffix(ending) + other for other in endings]
            if names != expected and set(names) == set(expected):
                raise DataError(
                    f"The columns {listing(names)} are not in the order of the classes, "
                    f"{listing(classes)}. Reorder them."
                )
