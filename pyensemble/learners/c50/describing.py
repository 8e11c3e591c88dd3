"""Trees and rule sets in words, laid out as in R's `summary`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyensemble.core.arrays import BoolArray
from pyensemble.data.design import Column
from pyensemble.learners.c50.rules import FULL_VOTE, RuleSet, votes_of
from pyensemble.learners.c50.structures import NONE
from pyensemble.learners.c50.tree import DecisionTree


def tree_text(tree: DecisionTree, columns: Sequence[Column], classes: Sequence[Any]) -> str:
    """A line per branch; a leaf's has its class, its weight and the weight that it gets wrong."""
    weights, errors = tree.weights, tree.errors

    def outcome(node: int) -> str:
        return f"{classes[tree.label[node]]} ({_tally(weights[node], errors[node])})"

    lines, ancestors = [], [0]
    for node in range(1, tree.end.size):
        while tree.end[ancestors[-1]] <= node:
            ancestors.pop()
        parent = ancestors[-1]
        column, is_above = columns[tree.column[parent]], node != parent + 1
        test = _condition_text(column, tree.cut[parent], is_above, tree.levels[node])
        ending = f" {outcome(node)}" if tree.column[node] == NONE else ""
        lines.append(f"{'    ' * (len(ancestors) - 1)}{test}:{ending}")
        ancestors.append(node)
    return "\n".join(lines) or outcome(0)


def rules_text(rules: RuleSet, columns: Sequence[Column], classes: Sequence[Any]) -> str:
    """Each rule with its cover, errors, conditions, class and confidence."""
    lines, votes = [], votes_of(rules.cover, rules.correct)
    for rule, cover in enumerate(rules.cover):
        lines.append(f"Rule {rule + 1}: ({_tally(cover, cover - rules.correct[rule])})")
        for at in range(rules.start[rule], rules.start[rule + 1]):
            column = columns[rules.column[at]]
            test = _condition_text(column, rules.cut[at], rules.is_above[at], rules.levels[at])
            lines.append(f"    {test}")
        confidence = votes[rule] / FULL_VOTE
        lines += [f"    ->  class {classes[rules.label[rule]]}  [{confidence:.3f}]", ""]
    return "\n".join([*lines, f"Default class: {classes[rules.default]}"])


def _condition_text(column: Column, cut: float, is_above: bool, levels: BoolArray) -> str:
    if column.levels is None:
        return f"{column.name} {'>' if is_above else '<='} {cut:.7g}"
    names = [str(column.levels[level]) for level in np.flatnonzero(levels)]
    if len(names) == 1:
        return f"{column.name} = {names[0]}"
    return f"{column.name} in {{{','.join(names)}}}"


def _tally(weight: float, errors: float) -> str:
    shown = (weight, errors) if errors >= 0.05 else (weight,)
    return "/".join(f"{value:.1f}".removesuffix(".0") for value in shown)
