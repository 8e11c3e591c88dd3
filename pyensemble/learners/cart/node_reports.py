"""R's `summary` of a tree: each node's splits and surrogates, and the importance they give."""

import numpy as np
import pandas as pd

from pyensemble.core.display import Report, Verbatim
from pyensemble.core.printing import formatted, formatted_one, table_text
from pyensemble.data.contrasts import level_text
from pyensemble.data.design import Design, case_weights
from pyensemble.learners.cart.outline import cp_table_text, level_sides, outline
from pyensemble.learners.cart.replay import Visit, ranks, visits
from pyensemble.learners.cart.structures import LEFT, NEITHER, NONE, RIGHT, Rules
from pyensemble.learners.cart.tree import Tree

_LETTERS = {LEFT: "L", NEITHER: "-", RIGHT: "R"}


def tree_summary(tree: Tree, design: Design, cp_table: pd.DataFrame) -> Report:
    """The report on a tree that was grown on `design`."""
    seen = {visit.node: visit for visit in visits(tree, design)}
    importance = _variable_importance(tree, design, list(seen.values()))
    percentages = (100 * importance / importance.sum()).round()
    shown = {str(name): [f"{value:.0f}"] for name, value in percentages.items() if value > 0}
    paragraphs = [
        f"n= {len(design.y)}",
        cp_table_text(cp_table, 7),
        *([f"Variable importance\n{table_text(shown, [''])}"] if shown else []),
        *(_node_text(tree, design, seen[p.node], p.number) for p in outline(tree, design.columns)),
    ]
    text = Verbatim("\n\n".join(paragraphs))
    return Report([text], cp_table=cp_table, variable_importance=importance)


def _variable_importance(tree: Tree, design: Design, seen: list[Visit]) -> pd.Series:
    """Each split's improvement goes to its predictor, and in part to each surrogate's."""
    totals = np.zeros(len(design.columns))
    for node, _, _, adjusted, _ in seen:
        if tree.nodes.left[node] != NONE:
            gain = tree.splits.score[node, 0] * (1 if design.classes else tree.nodes.risk[node])
            totals[tree.splits.column[node, 0]] += gain
            totals[tree.surrogates.column[node, : len(adjusted)]] += gain * np.array(adjusted)
    names = pd.Index([column.name for column in design.columns], tupleize_cols=False)
    return pd.Series(totals, names)[totals > 0].sort_values(ascending=False, kind="stable")


def _node_text(tree: Tree, design: Design, visit: Visit, number: int) -> str:
    nodes, node = tree.nodes, visit.node
    heading, left = f"Node number {number}: {nodes.size[node]} observations", nodes.left[node]
    if left == NONE:
        return "\n".join([heading, *_prediction_lines(tree, design, visit)])
    splits = ranks(tree.splits, node)
    gains = formatted(float(f"{gain:.7g}") for gain in tree.splits.score[node, splits])
    missing = np.isnan(design.x[np.ix_(visit.rows, tree.splits.column[node, splits])]).sum(axis=0)
    agreements = tree.surrogates.score[node, : len(visit.placed)]
    surrogates = zip(agreements, visit.adjusted, visit.placed, strict=True)
    lines = [
        f"{heading},    complexity param={formatted_one(nodes.complexity[node])}",
        *_prediction_lines(tree, design, visit),
        f"  left son={2 * number} ({nodes.size[left]} obs) "
        f"right son={2 * number + 1} ({nodes.size[left + 1]} obs)",
        "  Primary splits:",
        *_rule_lines(
            tree.splits,
            node,
            design,
            [f"improve={gain}, ({n} missing)" for gain, n in zip(gains, missing, strict=True)],
        ),
    ]
    if notes := [f"agree={a:.3f}, adj={adj:.3f}, ({n} split)" for a, adj, n in surrogates]:
        lines += ["  Surrogate splits:", *_rule_lines(tree.surrogates, node, design, notes)]
    return "\n".join(lines)


def _prediction_lines(tree: Tree, design: Design, visit: Visit) -> list[str]:
    nodes, node, weights = tree.nodes, visit.node, case_weights(design)
    weight = weights[visit.rows].sum()
    if design.classes is None:
        mean, squares = formatted_one(nodes.value[node]), formatted_one(nodes.risk[node] / weight)
        return [f"  mean={mean}, MSE={squares}"]
    shares = tree.probabilities[node]
    return [
        f"  predicted class={level_text(design.classes[int(nodes.value[node])])}",
        "    class counts: " + " ".join(f"{count:5g}" for count in nodes.class_weights[node]),
        "   probabilities: " + " ".join(f"{share:.3f}" for share in shares),
    ]


def _rule_lines(rules: Rules, node: int, design: Design, notes: list[str]) -> list[str]:
    names, tests = [], []
    for rank in range(len(notes)):
        column = design.columns[rules.column[node, rank]]
        sides = level_sides(rules, node, rank, column)
        names.append(str(column.name))
        if sides is None:
            side = "left" if rules.sides[node, rank, 0] == LEFT else "right"
            tests.append(f"< {rules.cut[node, rank]:.7g} to the {side},")
        else:
            tests.append(f"splits as  {''.join(_LETTERS[side] for side in sides)},")
    name_width, test_width = max(map(len, names)), max(map(len, tests))
    return [
        f"      {name:<{name_width}} {test:<{test_width}} {note}"
        for name, test, note in zip(names, tests, notes, strict=True)
    ]
