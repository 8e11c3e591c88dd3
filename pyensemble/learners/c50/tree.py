"""A finished tree as plain arrays, and the kernel that sends rows down it."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.learners.c50.information import single
from pyensemble.learners.c50.structures import NONE, SingleArray
from pyensemble.learners.in_place import in_place_kernel

COUNT_DIGITS, CUT_DIGITS = 6, 8
_EMPTY = 1e-4
_FAINTEST_IN_TRAINING = 0.01


class Verdict(NamedTuple):
    """One tree's or rule set's class for each row, its confidence, and every class's score."""

    labels: IntArray
    confidence: FloatArray
    scores: FloatArray


@dataclass(frozen=True)
class DecisionTree:
    """Nodes in the order of R's model text: each before its branches, the lower branch first.

    Attributes
    ----------
    column : the predictor that a node tests, or -1 at a leaf.
    cut : the largest value of a numeric test's lower branch; otherwise NaN.
    end : the position after a node's last descendant, which is its next sibling's if it has one.
    levels : the levels that lead to a node from a parent that tests a factor.
    label, counts, weights : a node's class, and its training weight by class and in all.
    """

    column: IntArray
    cut: SingleArray
    end: IntArray
    levels: BoolArray
    label: IntArray
    counts: SingleArray
    weights: SingleArray

    @property
    def default(self) -> int:
        """The class that wins ties."""
        return int(self.label[0])

    @property
    def errors(self) -> SingleArray:
        """The weight that each node would misclassify as a leaf."""
        errors: SingleArray = self.weights - self.counts[np.arange(self.end.size), self.label]
        return errors

    @property
    def size(self) -> int:
        """The number of leaves that are not empty."""
        return int(np.count_nonzero((self.column == NONE) & (self.weights >= 0.05)))

    @property
    def tested(self) -> IntArray:
        """The predictor of each test."""
        return self.column[self.column != NONE]

    def branches(self, node: int) -> list[int]:
        found, child = [], node + 1
        while child < self.end[node]:
            found.append(child)
            child = int(self.end[child])
        return found

    def children_first(self) -> IntArray:
        return np.lexsort((-np.arange(self.end.size), self.end))

    def keeping(self, kept: BoolArray) -> Self:
        """The tree with only these nodes. A split that loses all its branches becomes a leaf."""
        end = np.concatenate(([0], kept.cumsum()))[self.end[kept]]
        is_leaf = end == np.arange(1, end.size + 1)
        column = np.where(is_leaf, NONE, self.column[kept])
        cut = np.where(is_leaf, np.float32(np.nan), self.cut[kept])
        levels, label = self.levels[kept], self.label[kept]
        return type(self)(column, cut, end, levels, label, self.counts[kept], self.weights[kept])

    def as_written(self) -> Self:
        """The tree that R predicts with, having written this one as text and read it back."""
        counts, cut = to_digits(self.counts, COUNT_DIGITS), to_digits(self.cut, CUT_DIGITS)
        return replace(self, counts=counts, cut=cut, weights=counts.cumsum(axis=1)[:, -1].copy())

    def classify(self, x: SingleArray) -> Verdict:
        """Predict new rows, given with a row per predictor."""
        shares, weight = self._mixture(x, 0.0, np.empty((0, 0), np.bool_))
        labels = best_classes(shares, self.default)
        prior = (self.counts[0] / self.weights[0]).astype(float)
        scores = (weight[:, None] * shares + prior) / (weight[:, None] + 1)
        return Verdict(labels, scores[np.arange(labels.size), labels], scores)

    def classify_training(self, x: SingleArray, used: BoolArray) -> Verdict:
        """Predict as during training, without smoothing, and mark the values that were `used`."""
        shares, _ = self._mixture(x, _FAINTEST_IN_TRAINING, used)
        return Verdict(shares.argmax(axis=1), shares.max(axis=1), shares)

    def _mixture(
        self, x: SingleArray, faintest: float, used: BoolArray
    ) -> tuple[FloatArray, FloatArray]:
        shares, weight = np.zeros((x.shape[1], self.counts.shape[1])), np.zeros(x.shape[1])
        nodes = (self.column, self.cut, self.end, self.levels, self.counts, self.weights)
        waiting = np.empty((self.end.size, 2), np.int64), np.empty(self.end.size)
        _mix_leaves(nodes, x, faintest, waiting, shares, weight, used)
        return shares, weight


def best_classes(scores: NDArray[Any], default: int) -> IntArray:
    """Each row's first best class, unless `default` is as good."""
    return np.where(scores[:, default] >= scores.max(axis=1), default, scores.argmax(axis=1))


def to_digits(values: SingleArray, digits: int) -> SingleArray:
    """The values after being printed with so many significant digits."""
    rounded = [float(f"{value:.{digits}g}") for value in values.ravel().tolist()]
    return np.array(rounded, np.float32).reshape(values.shape)


@in_place_kernel
def _mix_leaves(
    nodes: tuple[IntArray, SingleArray, IntArray, BoolArray, SingleArray, SingleArray],
    x: SingleArray,
    faintest: float,
    waiting: tuple[IntArray, FloatArray],
    shares: FloatArray,
    weight: FloatArray,
    used: BoolArray,
) -> None:
    """Mix the class proportions and weights of the leaves that each row reaches.

    As in R, each product and quotient is rounded to single precision, and the sums are not. That
    settles the class of a row whose missing values leave the classes level.
    """
    column, cut, end, levels, counts, weights = nodes
    stack, fractions = waiting
    for row in range(x.shape[1]):
        stack[0, 0], stack[0, 1], fractions[0], size = 0, 0, 1.0, 1
        while size:
            size -= 1
            node, parent, fraction, before = stack[size, 0], stack[size, 1], fractions[size], size
            if column[node] != NONE:
                value, child = x[column[node], row], node + 1
                if used.size and not math.isnan(value):
                    used[column[node], row] = True
                if fraction < faintest and not math.isnan(value + cut[node]):
                    continue
                while child < end[node]:
                    if math.isnan(value):
                        is_reached = weights[child] > _EMPTY
                        part = single(single(fraction * weights[child]) / weights[node])
                    elif math.isnan(cut[node]):
                        is_reached, part = levels[child, int(value)], fraction
                    else:
                        is_reached, part = (value <= cut[node]) == (child == node + 1), fraction
                    if is_reached:
                        stack[size, 0], stack[size, 1], fractions[size] = child, node, part
                        size += 1
                    child = end[child]
            if size == before:
                source = node if weights[node] >= _EMPTY else parent
                weight[row] += single(fraction * weights[source])
                for k in range(counts.shape[1]):
                    shares[row, k] += single(single(fraction * counts[source, k]) / weights[source])
