"""A drawing of one tree, and of its cross-validated errors."""

import textwrap
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import ArgumentError
from pyensemble.core.printing import formatted_one
from pyensemble.learners.cart.outline import Branch, Place, outline
from pyensemble.learners.cart.structures import NONE
from pyensemble.learners.cart.tree import Tree
from pyensemble.plots.canvas import (
    BLUE,
    COLOURS,
    GUIDE,
    PLAIN,
    finished,
    label,
    name_columns,
    panel,
    short_name,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_LEAVES = 64
_INCHES_PER_LEAF, _INCHES_PER_LEVEL = 1.15, 1.35
_LETTERS_PER_LINE = 15
_MOST_CP_LABELS = 20


def draw_tree(model: Any, ax: "Axes | None") -> "Figure":
    """Boxes with each node's prediction and size, joined by branches that say which rows go."""
    tree, classes = model.tree_, list(getattr(model, "levels_", ()))
    places = outline(tree, model.columns_)
    n_leaves, depth = (len(places) + 1) // 2, max(place.depth for place in places)
    if n_leaves > MOST_LEAVES:
        raise ArgumentError(
            f"The tree has {n_leaves} leaves, and a drawing has room for {MOST_LEAVES}. Prune it "
            "with a larger cp, or read its printout()."
        )
    width, height = max(4, _INCHES_PER_LEAF * n_leaves), _INCHES_PER_LEVEL * (depth + 0.8)
    axes = panel(ax, width, height + 0.3)
    room = min(axes.bbox.width / width, axes.bbox.height / height) / axes.figure.dpi
    style = {"ha": "center", "va": "center", "fontsize": 8.5 * min(1, room / 0.75), **PLAIN}
    across = _positions(tree, places)
    for place in places:
        x, y = across[place.number], place.depth
        if place.branch:
            start = across[place.number // 2]
            axes.plot([start, start, x, x], [y - 1, y - 0.7, y - 0.7, y], color="#888888", lw=1)
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            axes.text(x, y - 0.45, _branch_text(place.branch), bbox=backing, **style)
        is_leaf = tree.nodes.left[place.node] == NONE
        box = {"boxstyle": "round,pad=0.35", "edgecolor": "#333333" if is_leaf else "#BBBBBB"}
        box["facecolor"] = _fill(tree, place.node)
        axes.text(x, y, _node_text(tree, place.node, classes), bbox=box, **style)
    axes.set(xlim=(-0.55, n_leaves - 0.45), ylim=(depth + 0.35, -0.35), xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    return finished(axes)


def _positions(tree: Tree, places: Sequence[Place]) -> dict[int, float]:
    """By node number: leaves one apart, and each parent midway between its children."""
    leaves = [place.number for place in places if tree.nodes.left[place.node] == NONE]
    across = {number: float(k) for k, number in enumerate(leaves)}
    for _, number, _ in reversed(places):
        if number not in across:
            across[number] = (across[2 * number] + across[2 * number + 1]) / 2
    return across


def _branch_text(branch: Branch) -> str:
    name, value = short_name(branch.name, _LETTERS_PER_LINE), branch.value
    if branch.operator != "=":
        test = f"{branch.operator.replace('>=', '≥')} {formatted_one(float(value), 5)}"
    else:
        test = textwrap.fill(
            value.replace(",", ", "), _LETTERS_PER_LINE, max_lines=2, placeholder="…"
        )
    return f"{name}\n{test}"


def _node_text(tree: Tree, node: int, classes: Sequence[Hashable]) -> str:
    value, size = tree.nodes.value[node], f"n = {tree.nodes.size[node]}"
    if not classes:
        return f"{formatted_one(value, 4)}\n{size}"
    name = short_name(classes[int(value)], _LETTERS_PER_LINE)
    return f"{name}\n{tree.probabilities[node, int(value)]:.0%}, {size}"


def _fill(tree: Tree, node: int) -> Any:
    """A tint that deepens with a class's share, or with the mean."""
    from matplotlib.colors import to_rgb

    values = tree.nodes.value
    if tree.probabilities.shape[1]:
        predicted = int(values[node])
        colour, depth = COLOURS[predicted % len(COLOURS)], tree.probabilities[node, predicted] ** 2
    else:
        colour, depth = BLUE, (values[node] - np.nanmin(values)) / (np.ptp(values) or 1)
    return tuple(1 - (0.05 + 0.45 * np.nan_to_num(depth)) * (1 - np.array(to_rgb(colour))))


def draw_cp(table: pd.DataFrame, ax: "Axes | None") -> "Figure":
    """R's `plotcp`. The dotted line is one standard error above the least error."""
    if "xerror" not in table:
        raise ArgumentError(
            'This tree was not cross-validated. Fit it with pe.fit(..., method="rpart"), and an '
            "xval of at least 2."
        )
    axes, cp = panel(ax, 6.4, 4.2), table["CP"].to_numpy()
    tried, at = np.append(np.inf, np.sqrt((cp[1:] * cp[:-1]).clip(0))), np.arange(len(cp))
    axes.errorbar(at, table["xerror"], table["xstd"], color=BLUE, marker="o", markersize=4)
    best = table.iloc[int(table["xerror"].argmin())]
    axes.axhline(best["xerror"] + best["xstd"], **GUIDE)
    step = -(-len(cp) // _MOST_CP_LABELS)
    name_columns(axes, [f"{v:.2g}" for v in tried[::step]])
    axes.set_xticks(at[::step])
    axes.set_xlim(-0.5, len(cp) - 0.5)
    top = axes.secondary_xaxis("top")
    top.set_xticks(at[::step], (table["nsplit"][::step] + 1).astype(str))
    top.set_xlabel("Leaves")
    label(axes, "cp", "Cross-validated relative error")
    return finished(axes)
