"""A fitted tree: prediction, pruning and the cp table."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.cart.rules import side_of
from pyensemble.learners.cart.structures import LEFT, NEITHER, NONE, RIGHT, Nodes, Rules
from pyensemble.learners.in_place import in_place_kernel

UNPRUNED = -np.inf


@dataclass(frozen=True)
class Tree:
    """A tree as flat arrays.

    Attributes
    ----------
    nodes : their complexities are shares of the root's risk, and never exceed the parent's.
    splits : per node, its split followed by the competitors.
    surrogates : per node, the rules for rows that its split cannot place.
    probabilities : (nodes, classes), with no columns for regression.
    n_levels : per column, the levels of an unordered factor; otherwise 0.
    cp : the complexity at which it was grown or pruned.
    """

    nodes: Nodes
    splits: Rules
    surrogates: Rules
    probabilities: FloatArray
    n_levels: IntArray
    cp: float

    def destinations(self, x: FloatArray, cp: float = UNPRUNED) -> IntArray:
        """The node in which each row ends, were the tree pruned at `cp`."""
        ends = np.empty(len(x), np.int64)
        _descend(x, self.nodes, self.splits, self.surrogates, self.n_levels, float(cp), ends)
        return ends

    def pruned(self, cp: float) -> Self:
        """The tree without the splits whose complexity is at most `cp`."""
        nodes = self.nodes
        left = np.where(nodes.complexity > cp, nodes.left, NONE)
        kept = np.sort(np.concatenate([[0], left[left != NONE], left[left != NONE] + 1]))
        left = np.where(left == NONE, NONE, np.searchsorted(kept, left))
        # A root that loses its split stands for every complexity from `cp` up.
        is_felled = nodes.left[0] != NONE and left[0] == NONE
        complexity = np.maximum(nodes.complexity, cp) if is_felled else nodes.complexity
        nodes = nodes._replace(left=left, complexity=complexity)
        return replace(
            self,
            nodes=Nodes(*(field[kept] for field in nodes)),
            splits=Rules(*(field[kept] for field in self.splits)),
            surrogates=Rules(*(field[kept] for field in self.surrogates)),
            probabilities=self.probabilities[kept],
            cp=max(cp, self.cp) if len(kept) < len(left) else self.cp,
        )

    def cp_table(self) -> tuple[FloatArray, IntArray, FloatArray]:
        """The nested subtrees, smallest first: complexity, number of splits and relative risk."""
        nodes = self.nodes
        inner = np.flatnonzero(nodes.left != NONE)
        if not inner.size:
            return nodes.complexity[:1], np.zeros(1, np.int64), np.ones(1)
        saved = (
            nodes.risk[inner] - nodes.risk[nodes.left[inner]] - nodes.risk[nodes.left[inner] + 1]
        )
        negated, group = np.unique(-nodes.complexity[inner], return_inverse=True)
        n_splits = np.append(0, np.bincount(group).cumsum())
        risk = 1 - np.append(0, np.bincount(group, saved).cumsum()) / nodes.risk[0]
        return np.append(-negated, self.cp), n_splits, risk

    def importances(self) -> FloatArray:
        """Per column, the improvement of every split that it made or competed for."""
        counted = (self.nodes.left != NONE)[:, None] & (self.splits.column != NONE)
        columns, scores = self.splits.column[counted], self.splits.score[counted]
        return np.bincount(columns, scores, self.n_levels.size).astype(np.float64)


@in_place_kernel
def _descend(
    x: FloatArray,
    nodes: Nodes,
    splits: Rules,
    surrogates: Rules,
    n_levels: IntArray,
    cp: float,
    ends: IntArray,
) -> None:
    for row in range(ends.size):
        node = 0
        while nodes.left[node] != NONE and nodes.complexity[node] > cp:
            column, left = splits.column[node, 0], nodes.left[node]
            side = side_of(splits, node, column * 0, x[row, column], n_levels[column])
            for rank in range(surrogates.column.shape[1]):
                column = surrogates.column[node, rank]
                if side != NEITHER or column == NONE:
                    break
                side = side_of(surrogates, node, rank, x[row, column], n_levels[column])
            if side == NEITHER:
                if nodes.size[left] == nodes.size[left + 1]:
                    break
                side = LEFT if nodes.size[left] > nodes.size[left + 1] else RIGHT
            node = left + (side == RIGHT)
        ends[row] = node
