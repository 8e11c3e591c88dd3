"""A rule set as plain arrays, and the kernel that finds the rules that a row fires."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pyensemble.core.arrays import BoolArray, IntArray
from pyensemble.learners.c50.structures import SingleArray
from pyensemble.learners.c50.tree import (
    COUNT_DIGITS,
    CUT_DIGITS,
    Verdict,
    best_classes,
    to_digits,
)
from pyensemble.learners.in_place import in_place_kernel

FULL_VOTE = 1000
_DEFAULT_CONFIDENCE = 0.5


@dataclass(frozen=True)
class RuleSet:
    """Rules with the fields of R's model text.

    Attributes
    ----------
    start : rule i has the conditions from `start[i]` up to `start[i + 1]`.
    column, cut, is_above, levels : each condition's predictor; for a number its cut and the side
        that passes; for a factor NaN and the levels that pass.
    label, cover, correct : each rule's class, and the weight that it covers and gets right.
    default, n_classes : the class of rows that fire no rule, and the number of classes.
    """

    start: IntArray
    column: IntArray
    cut: SingleArray
    is_above: BoolArray
    levels: BoolArray
    label: IntArray
    cover: SingleArray
    correct: SingleArray
    default: int
    n_classes: int

    @property
    def size(self) -> int:
        return int(self.label.size)

    @property
    def tested(self) -> IntArray:
        """The predictor of each condition."""
        return self.column

    def as_written(self) -> Self:
        """The rules that R predicts with, having written these as text and read them back."""
        cover, correct = to_digits(self.cover, COUNT_DIGITS), to_digits(self.correct, COUNT_DIGITS)
        return replace(self, cut=to_digits(self.cut, CUT_DIGITS), cover=cover, correct=correct)

    def classify(self, x: SingleArray) -> Verdict:
        """Predict new rows, given with a row per predictor."""
        sums, specific, n_fired = self._votes(x, np.empty((0, 0), np.bool_))
        labels, rows = best_classes(sums, self.default), np.arange(n_fired.size)
        average = sums / np.maximum(n_fired, 1)[:, None]
        scores = np.minimum(average, specific) / FULL_VOTE
        scores[rows, labels] = np.maximum(average, specific)[rows, labels] / FULL_VOTE
        scores[n_fired == 0] = _DEFAULT_CONFIDENCE
        return Verdict(labels, scores[rows, labels], scores)

    def classify_training(self, x: SingleArray, used: BoolArray) -> Verdict:
        """Predict as during training, and mark the values that were `used`."""
        sums, specific, n_fired = self._votes(x, used)
        labels = best_classes(sums, self.default)
        scores = np.where(n_fired[:, None] == 0, _DEFAULT_CONFIDENCE, specific / FULL_VOTE)
        return Verdict(labels, scores[np.arange(labels.size), labels], scores)

    def _votes(self, x: SingleArray, used: BoolArray) -> tuple[IntArray, IntArray, IntArray]:
        """By row and class, the sum of votes and the narrowest rule's vote; and the rules fired."""
        sums, specific = np.zeros((2, x.shape[1], self.n_classes), np.int64)
        n_fired, votes = np.zeros(x.shape[1], np.int64), votes_of(self.cover, self.correct)
        rules = (np.lexsort((votes, -self.cover)), self.start, self.label, votes)
        conditions = (self.column, self.cut, self.is_above, self.levels)
        _fire(rules, conditions, x, sums, specific, n_fired, used)
        return sums, specific, n_fired


def votes_of(cover: SingleArray, correct: SingleArray) -> IntArray:
    """The rules' Laplace accuracies, in thousandths."""
    accuracy = (correct.astype(float) + 1) / (cover.astype(float) + 2)
    return np.floor(FULL_VOTE * accuracy + 0.5).astype(np.int64)


@in_place_kernel
def _fire(
    rules: tuple[IntArray, IntArray, IntArray, IntArray],
    conditions: tuple[IntArray, SingleArray, BoolArray, BoolArray],
    x: SingleArray,
    sums: IntArray,
    specific: IntArray,
    n_fired: IntArray,
    used: BoolArray,
) -> None:
    widest_first, start, label, votes = rules
    column, cut, is_above, levels = conditions
    for rule in widest_first:
        for row in range(x.shape[1]):
            for at in range(start[rule], start[rule + 1]):
                value = x[column[at], row]
                if math.isnan(value):
                    break
                if math.isnan(cut[at]):
                    if not levels[at, int(value)]:
                        break
                elif (value > cut[at]) != is_above[at]:
                    break
            else:
                sums[row, label[rule]] += votes[rule]
                specific[row, label[rule]] = votes[rule]
                n_fired[row] += 1
                if used.size:
                    for at in range(start[rule], start[rule + 1]):
                        used[column[at], row] = True
