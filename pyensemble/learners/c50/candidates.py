"""Turning each node of a tree into a candidate rule."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, IntArray
from pyensemble.learners.c50.grower import Grower
from pyensemble.learners.c50.information import LN_2
from pyensemble.learners.c50.simplifying import Path, new_path, simplify
from pyensemble.learners.c50.structures import NUMERIC, ORDERED, UNORDERED
from pyensemble.learners.c50.tree import DecisionTree


class Condition(NamedTuple):
    """A number's side of a cut, or a factor's `levels`."""

    column: int
    cut: float = 0.0
    is_above: bool = False
    levels: tuple[int, ...] | None = None


class Rule(NamedTuple):
    """A candidate, with the training rows that it covers and its length in bits."""

    conditions: tuple[Condition, ...]
    label: int
    cover: float
    correct: float
    rows: IntArray
    length: float


class Prices:
    """The bits that state a condition. The first tree fixes them for every trial."""

    def __init__(self, grower: Grower, first_tree: DecisionTree) -> None:
        self._kinds = grower.kinds.tolist()
        self._naming = math.log2(max(int(grower.allowed.sum()), 1))
        self._n_values = [values.size for values in grower.distinct]
        self._value_bits = [0.0] * len(self._kinds)
        for column in first_tree.tested.tolist():
            if self._kinds[column] == NUMERIC and self._n_values[column] > 2:
                self._value_bits[column] = 1 + math.log2(self._n_values[column] - 1) / 2
        for column in np.flatnonzero(grower.kinds != NUMERIC).tolist():
            if self._kinds[column] == ORDERED:
                self._value_bits[column] = 1 + math.log2(grower.n_levels[column]) / 2
            else:
                values = grower.x[column]
                shares = np.unique(values[~np.isnan(values)], return_counts=True)[1] / values.size
                self._value_bits[column] = float(-(shares * np.log2(shares)).sum())

    def of(self, condition: Condition) -> float:
        column, n_chosen = condition.column, len(condition.levels or ())
        if self._kinds[column] != UNORDERED or n_chosen == 1:
            return self._naming + self._value_bits[column]
        n_observed = self._n_values[column]
        return self._naming + math.log2(math.comb(n_observed, min(n_chosen, n_observed - 1)))


def candidate_rules(tree: DecisionTree, grower: Grower, prices: Prices) -> list[Rule]:
    """The simplified rules that are worth considering, in the order in which R finds them."""
    y, n_rows = grower.y, grower.y.size
    class_weights = np.bincount(y, grower.weights, grower.n_classes).tolist()
    is_heavy, labels = (tree.weights >= 1).tolist(), tree.label.tolist()
    path = new_path(_depth(tree), n_rows)
    found: dict[tuple[int, frozenset[Condition]], Rule] = {}
    for node, conditions in _walk(tree, grower, prices, path):
        if not is_heavy[node]:
            continue
        label, in_class = labels[node], class_weights[labels[node]]
        cover, errors, pays = simplify(path, len(conditions), y, grower.weights, label, in_class)
        if pays and cover > 0.99 and (cover - errors + 1) / (cover + 2) >= 0.95 * in_class / n_rows:
            rows = np.flatnonzero(path.n_failed[-1] == 0)
            chosen = zip(conditions, path.is_kept.tolist(), strict=False)
            kept = tuple(_narrowed(c, grower, rows) for c, is_kept in chosen if is_kept)
            length = sum(map(prices.of, kept)) - math.lgamma(len(kept)) / LN_2
            rule = Rule(kept, label, cover, cover - errors, rows, length)
            found.setdefault((label, frozenset(kept)), rule)
    return list(found.values())


def _depth(tree: DecisionTree) -> int:
    size = tree.end.size
    closed = np.bincount(tree.end, minlength=size + 1).cumsum()[:size]
    return int((np.arange(size) - closed).max())


def _walk(
    tree: DecisionTree, grower: Grower, prices: Prices, path: Path
) -> Iterator[tuple[int, list[Condition]]]:
    """Each node but the root, children first, with its conditions, which `path` then holds."""
    end = tree.end.tolist()
    ancestors = [0]
    conditions: list[Condition] = []
    for node in range(1, len(end)):
        condition, depth = _condition(tree, ancestors[-1], node), len(conditions)
        path.costs[depth] = prices.of(condition)
        fails = np.logical_not(_passes(condition, grower), out=path.fails[depth])
        np.add(path.n_failed[depth], fails, out=path.n_failed[depth + 1])
        np.add(path.failed_sum[depth], fails * np.int32(depth), out=path.failed_sum[depth + 1])
        ancestors.append(node)
        conditions.append(condition)
        while conditions and end[ancestors[-1]] == node + 1:
            yield ancestors.pop(), conditions
            conditions.pop()


def _condition(tree: DecisionTree, parent: int, node: int) -> Condition:
    column, cut = int(tree.column[parent]), float(tree.cut[parent])
    if math.isnan(cut):
        return Condition(column, levels=tuple(tree.levels[node].nonzero()[0].tolist()))
    return Condition(column, cut, node != parent + 1)


def _passes(condition: Condition, grower: Grower) -> BoolArray:
    if condition.levels is None:
        values = grower.x[condition.column]
        passes: BoolArray = (
            values > condition.cut if condition.is_above else values <= condition.cut
        )
        return passes
    is_chosen = np.zeros(grower.n_levels[condition.column] + 1, np.bool_)
    is_chosen[list(condition.levels)] = True
    return is_chosen.take(grower.codes[condition.column])


def _narrowed(condition: Condition, grower: Grower, rows: IntArray) -> Condition:
    """The condition with only the levels that the covered rows have."""
    if condition.levels is None or len(condition.levels) == 1:
        return condition
    present = np.bincount(grower.codes[condition.column][rows]).nonzero()[0]
    return Condition(condition.column, levels=tuple(present.tolist()))
