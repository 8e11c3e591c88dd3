"""A tree in words: its nodes in R's order and numbering, and R's printouts of them."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.printing import formatted, formatted_one, frame_text
from pyensemble.data.contrasts import level_text
from pyensemble.data.design import Column
from pyensemble.learners.cart.structures import LEFT, NONE, RIGHT, Rules
from pyensemble.learners.cart.tree import Tree

_MANY_CLASSES = 5


class Branch(NamedTuple):
    """The rows that a split sends one way: `operator` is "<", ">=" or, before levels, "="."""

    name: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{self.name}{'< ' if self.operator == '<' else self.operator}{self.value}"


class Place(NamedTuple):
    """A node's position in the arrays, R's number for it, and the branch that leads to it."""

    node: int
    number: int
    branch: Branch | None

    @property
    def depth(self) -> int:
        return self.number.bit_length() - 1


def outline(tree: Tree, columns: Sequence[Column]) -> list[Place]:
    """The nodes depth first. The root is number 1, and node i has the children 2i and 2i + 1."""
    places, pending = [], [Place(0, 1, None)]
    while pending:
        places.append(pending.pop())
        node, number, _ = places[-1]
        if (left := int(tree.nodes.left[node])) != NONE:
            pending += [
                Place(left + 1, 2 * number + 1, _branch(tree.splits, node, columns, RIGHT)),
                Place(left, 2 * number, _branch(tree.splits, node, columns, LEFT)),
            ]
    return places


def level_sides(rules: Rules, node: int, rank: int, column: Column) -> list[int] | None:
    """Where a rule on a factor sends each level; None for a rule on numbers."""
    if column.levels is None or column.is_logical:
        return None
    sides, count = rules.sides[node, rank].tolist(), len(column.levels)
    if column.ordered:
        return [sides[0] if k < rules.cut[node, rank] else -sides[0] for k in range(count)]
    return list(sides[:count])


def _branch(splits: Rules, node: int, columns: Sequence[Column], side: int) -> Branch:
    column = columns[splits.column[node, 0]]
    sides = level_sides(splits, node, 0, column)
    if sides is None:
        operator = "<" if splits.sides[node, 0, 0] == side else ">="
        return Branch(str(column.name), operator, f"{splits.cut[node, 0]:.7g}")
    levels = zip(column.levels or (), sides, strict=True)
    return Branch(str(column.name), "=", ",".join(level_text(v) for v, s in levels if s == side))


def tree_text(tree: Tree, columns: Sequence[Column], classes: Sequence[Hashable]) -> str:
    """R's `print` of a tree."""
    places, nodes = outline(tree, columns), tree.nodes
    order = [place.node for place in places]
    width = max(len(str(place.number)) for place in places)
    risks = formatted(_significant(nodes.risk[order]))
    if classes:
        shares = np.reshape(_shares_text(tree.probabilities[order]), (len(order), -1))
        labels = [level_text(classes[int(k)]) for k in nodes.value[order]]
        values = [f"{label} ({' '.join(row)})" for label, row in zip(labels, shares, strict=True)]
    else:
        values = formatted(_significant(nodes.value[order]))
    heading = "loss, yval, (yprob)" if classes else "deviance, yval"
    lines = [f"n= {nodes.size[0]}", "", f"node), split, n, {heading}"]
    lines += ["      * denotes terminal node", ""]
    for place, risk, value in zip(places, risks, values, strict=True):
        number = f"{'  ' * place.depth}{place.number:>{width}})"
        mark = " *" if nodes.left[place.node] == NONE else ""
        size = nodes.size[place.node]
        lines.append(f"{number} {place.branch or 'root'} {size} {risk} {value}{mark}")
    return "\n".join(lines)


def cp_text(tree: Tree, columns: Sequence[Column], table: pd.DataFrame) -> str:
    """R's `printcp`, after its call."""
    is_split: BoolArray = tree.nodes.left != NONE
    used = sorted({str(columns[j].name) for j in tree.splits.column[is_split, 0]}, key=str.lower)
    risk, n_rows = tree.nodes.risk[0], tree.nodes.size[0]
    paragraphs = [
        f"Variables actually used in tree construction:\n{' '.join(used) or 'none'}",
        f"Root node error: {formatted_one(risk, 5)}/{n_rows} = {formatted_one(risk / n_rows, 5)}",
        f"n= {n_rows}",
        cp_table_text(table, 5),
    ]
    return "\n\n".join(paragraphs)


def cp_table_text(table: pd.DataFrame, digits: int) -> str:
    return frame_text(table.set_axis(range(1, len(table) + 1)), digits)


def _shares_text(probabilities: FloatArray) -> list[str]:
    if probabilities.shape[1] >= _MANY_CLASSES:
        return [f"{share:.2g}" for share in probabilities.ravel()]
    texts = formatted(probabilities.ravel())
    has_seven_decimals = len(texts[0]) >= len("0.1234567")
    return texts if has_seven_decimals else [f"{share:.7f}" for share in probabilities.ravel()]


def _significant(values: FloatArray) -> list[float]:
    return [float(f"{value:.7g}") for value in values]
