"""Tidying a pruned tree's level sets and cuts."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pyensemble.core.arrays import BoolArray, IntArray
from pyensemble.learners.c50.structures import NONE, ORDERED, UNORDERED, SingleArray
from pyensemble.learners.c50.tree import DecisionTree


def with_tidy_levels(tree: DecisionTree, kinds: IntArray) -> DecisionTree:
    """Drop the levels that cannot reach a test, and merge sibling leaves of one class."""
    splits = np.flatnonzero((tree.column != NONE) & (kinds[tree.column] >= ORDERED))
    if not splits.size:
        return tree
    tree = copy.deepcopy(tree)
    kept = np.ones(tree.end.size, np.bool_)
    possible: dict[int, BoolArray] = {}
    for node in splits.tolist():
        column, branches = tree.column[node], tree.branches(node)
        is_unordered = kinds[column] == UNORDERED
        if node in possible:
            tree.levels[branches[-1:] if is_unordered else branches] &= possible[node]
        for branch in branches:
            for later in np.flatnonzero(tree.column[branch : tree.end[branch]] == column).tolist():
                possible[branch + later] = tree.levels[branch] & possible.get(node, True)
        if is_unordered:
            if not tree.levels[branches[-1]].any():
                last = branches.pop()
                kept[last : tree.end[last]] = False
            _merge_leaves(tree, branches, kept)
    return tree.keeping(kept)


def _merge_leaves(tree: DecisionTree, branches: list[int], kept: BoolArray) -> None:
    earliest: dict[int, int] = {}
    for branch in branches:
        if tree.column[branch] == NONE:
            first = earliest.setdefault(int(tree.label[branch]), branch)
            if first != branch:
                tree.levels[first] |= tree.levels[branch]
                tree.counts[first] += tree.counts[branch]
                tree.weights[first] += tree.weights[branch]
                kept[branch] = False


def with_observed_cuts(tree: DecisionTree, distinct: Sequence[SingleArray]) -> DecisionTree:
    """Lower each cut to a value that occurs among its predictor's `distinct` training values."""
    cut = tree.cut.copy()
    for node in np.flatnonzero(~np.isnan(cut)).tolist():
        values = distinct[tree.column[node]]
        cut[node] = values[values.searchsorted(cut[node], side="right") - 1]
    return replace(tree, cut=cut)
