"""Choosing a rule set from a tree's candidate rules."""

import math

import numpy as np
from scipy.sparse import csr_array

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.learners.c50.candidates import Prices, Rule, candidate_rules
from pyensemble.learners.c50.climbing import Ballot, Lists, climb
from pyensemble.learners.c50.grower import Grower
from pyensemble.learners.c50.rules import RuleSet, votes_of
from pyensemble.learners.c50.structures import NONE
from pyensemble.learners.c50.tree import DecisionTree


def rule_set(tree: DecisionTree, grower: Grower, prices: Prices) -> RuleSet:
    """The rules that stand in for a finished tree."""
    rules = candidate_rules(tree, grower, prices)
    is_covered = np.zeros(grower.y.size, np.bool_)
    if rules:
        ballot = _ballot(rules, grower)
        climb(ballot, *_error_bits(tree, grower))
        is_covered = ballot.sums.max(axis=1) > 0
        # R lists rules by class, and the most accurate first.
        order = np.lexsort((-ballot.vote, ballot.label))
        rules = [rules[at] for at in order[ballot.is_in[order]]]
    return _as_arrays(rules, _default_class(grower, ~is_covered), grower)


def _ballot(rules: list[Rule], grower: Grower) -> Ballot:
    _, label, cover, correct, rows, length = zip(*rules, strict=True)
    votes = votes_of(np.array(cover, np.float32), np.array(correct, np.float32))
    rows_of = Lists(np.cumsum([0, *map(len, rows)]), np.concatenate(rows))
    marks = np.ones(rows_of.items.size, np.bool_)
    by_row = csr_array((marks, rows_of.items, rows_of.start), (len(rules), grower.y.size)).tocsc()
    return Ballot(
        np.array(label),
        votes,
        np.array(length),
        rows_of,
        Lists(by_row.indptr.astype(np.int64), by_row.indices.astype(np.int64)),
        grower.y,
        grower.weights,
        _first_picks(rules, votes, grower),
        np.zeros((grower.y.size, grower.n_classes), np.int64),
        np.zeros(len(rules)),
    )


def _first_picks(rules: list[Rule], votes: IntArray, grower: Grower) -> BoolArray:
    """Where the climb starts: each class is covered greedily by its most accurate rules."""
    is_in, by_vote = np.zeros(len(rules), np.bool_), np.argsort(-votes, kind="stable").tolist()
    for label in range(grower.n_classes):
        right: FloatArray = np.where(grower.y == label, grower.weights.astype(float), 0.0)
        wrong = grower.weights - right
        uncovered, mistaken = right.sum(), 0.0
        for at in by_vote:
            rule = rules[at]
            if rule.label != label or np.float32(rule.correct) < grower.settings.min_cases:
                continue
            if uncovered <= mistaken:
                break
            gained, lost = right[rule.rows].sum(), wrong[rule.rows].sum()
            if gained - lost > grower.settings.min_cases + 1e-4:
                is_in[at], uncovered, mistaken = True, uncovered - gained, mistaken + lost
                right[rule.rows] = wrong[rule.rows] = 0.0
    return is_in


def _error_bits(tree: DecisionTree, grower: Grower) -> tuple[float, float]:
    """The bits for a wrong row and for a right one, at the tree's own error rate."""
    errors, n_classes = tree.errors[tree.column == NONE].sum(dtype=float), grower.n_classes
    rate = (errors + n_classes - 1) / (grower.y.size + n_classes)
    rate = 0.45 if rate > 0.5 else rate
    return math.log2(n_classes - 1) - math.log2(rate), -math.log2(1 - rate)


def _default_class(grower: Grower, is_uncovered: BoolArray) -> int:
    totals = np.bincount(grower.y, grower.weights, grower.n_classes)
    uncovered = np.bincount(grower.y, grower.weights * is_uncovered, grower.n_classes)
    return int(np.argmax((uncovered + 1) / (uncovered.sum() + 2.001) + totals / grower.y.size))


def _as_arrays(rules: list[Rule], default: int, grower: Grower) -> RuleSet:
    conditions = [condition for rule in rules for condition in rule.conditions]
    levels = np.zeros((len(conditions), grower.n_levels.max(initial=0)), np.bool_)
    for at, condition in enumerate(conditions):
        if condition.levels:
            levels[at, list(condition.levels)] = True
    return RuleSet(
        np.cumsum([0, *(len(rule.conditions) for rule in rules)]),
        np.array([c.column for c in conditions], np.int64),
        np.array([c.cut if c.levels is None else np.nan for c in conditions], np.float32),
        np.array([c.is_above for c in conditions], np.bool_),
        levels,
        np.array([rule.label for rule in rules], np.int64),
        np.array([rule.cover for rule in rules], np.float32),
        np.array([rule.correct for rule in rules], np.float32),
        default,
        grower.n_classes,
    )
