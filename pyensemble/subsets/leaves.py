"""A fitted tree's splits as plain arrays, which load under any version of scikit-learn."""

from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray


class Leaves(NamedTuple):
    """By node: its children (negative at a leaf), and the rule that sends a row left."""

    left: IntArray
    right: IntArray
    column: IntArray
    cut: FloatArray
    missing_left: BoolArray

    @classmethod
    def of(cls, tree: Any) -> "Leaves":
        """From the `tree_` of a scikit-learn decision tree."""
        splits = tree.children_left, tree.children_right, tree.feature, tree.threshold
        left, right, column, cut = map(np.array, splits)
        return cls(left, right, column, cut, tree.missing_go_to_left.astype(bool))

    def apply(self, table: Any) -> IntArray:
        """Each row's leaf."""
        x = np.asarray(table, dtype=np.float32)  # The precision that the tree was grown in.
        nodes = np.zeros(len(x), dtype=np.int64)
        while len(rows := np.flatnonzero(self.left[nodes] >= 0)):
            at = nodes[rows]
            values = x[rows, self.column[at]]
            goes_left = np.where(np.isnan(values), self.missing_left[at], values <= self.cut[at])
            nodes[rows] = np.where(goes_left, self.left[at], self.right[at])
        return nodes
