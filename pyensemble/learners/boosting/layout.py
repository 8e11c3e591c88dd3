"""The arrays that the boosting kernels work on. Python allocates them; kernels fill them."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray

Rows = NDArray[np.uint32]  # Unsigned, so that numba need not check for negative positions.
Node = Any  # One record of `NODE`; its fields read as attributes inside kernels.

GAUSSIAN, BERNOULLI, MULTINOMIAL, ADABOOST, POISSON, LAPLACE, QUANTILE = range(7)
LEFT, RIGHT, MISSING = 0, 1, 2
LEAF = -1

NODE = np.dtype(
    [
        # Totals inherited from the parent's cut: weighted residuals, weights and rows.
        ("total", "f8"),
        ("weight", "f8"),
        ("count", "i8"),
        # Where its rows lie in `Workspace.segments`.
        ("layer", "i8"),
        ("start", "i8"),
        ("stop", "i8"),
        # The best cut found; for a factor, `threshold` is the number of levels that go left.
        ("gain", "f8"),
        ("column", "i8"),
        ("threshold", "f8"),
        ("left_total", "f8"),
        ("left_weight", "f8"),
        ("left_count", "i8"),
        ("right_total", "f8"),
        ("right_weight", "f8"),
        ("missing_total", "f8"),
        ("missing_weight", "f8"),
        ("missing_count", "i8"),
        # Its place in the queue of leaves, which settles equal gains.
        ("turn", "i8"),
        # The Newton step that becomes its value.
        ("numerator", "f8"),
        ("denominator", "f8"),
        # The extremes of its rows' scores, which bound a Poisson leaf.
        ("lowest", "f8"),
        ("highest", "f8"),
    ]
)
LEVEL = np.dtype(
    [("total", "f8"), ("weight", "f8"), ("count", "i8"), ("mean", "f8"), ("code", "i8")]
)


class Training(NamedTuple):
    """The training rows, a column to a line."""

    columns: FloatArray
    order: Rows  # Per column: missing rows first, then ascending, ties in row order.
    n_levels: IntArray
    targets: FloatArray  # One line, or a line of indicators per class.
    weights: FloatArray


class Settings(NamedTuple):
    loss: int
    n_splits: int
    least_rows: int
    shrinkage: float
    unit_weights: bool
    alpha: float  # The quantile that is estimated.


class Trees(NamedTuple):
    """Trees as arrays of shape (trees, nodes); the classes' trees of an iteration are neighbours.

    A tree's s-th split makes nodes 3s + 1 to 3s + 3: left, right and missing.
    """

    column: NDArray[np.int32]  # LEAF where the node is not split.
    first_child: NDArray[np.uint8]
    threshold: FloatArray
    value: FloatArray  # Shrinkage included.
    gain: FloatArray
    level_sides: NDArray[np.uint8]  # (trees, splits, levels): LEFT or RIGHT.

    @classmethod
    def unsplit(cls, n_trees: int, n_splits: int, most_levels: int) -> Self:
        shape = (n_trees, 3 * n_splits + 1)
        return cls(
            np.full(shape, LEAF, np.int32),
            np.zeros(shape, np.uint8),
            np.zeros(shape),
            np.zeros(shape),
            np.zeros(shape),
            np.zeros((n_trees, n_splits, most_levels), np.uint8),
        )


class Workspace(NamedTuple):
    """What one fit keeps between trees, and its scratch space."""

    scores: FloatArray
    residuals: FloatArray
    pulls: FloatArray  # Weight times residual, for the tree being grown.
    in_bag: NDArray[np.uint8]
    bag: Rows  # The bagged rows, then one spare place that branch-free copying writes to.
    # (layer, column, position): each node's bagged rows in each column's order. Layer 0 holds the
    # root, and a split copies its rows to the same positions of layer 1 or 2, whichever is free.
    segments: Rows
    leaf_of: NDArray[np.uint8]
    nodes: NDArray[np.void]
    levels: NDArray[np.void]
    ticks: NDArray[np.int32]  # Residuals about the node's mean, as integers, for screening.
    cut_scales: FloatArray
    bounds: FloatArray

    @classmethod
    def starting_at(cls, score: float, data: Training, bag_size: int, n_splits: int) -> Self:
        n_columns, n_rows = data.columns.shape
        return cls(
            scores=np.full(data.targets.shape, score),
            residuals=np.zeros(data.targets.shape),
            pulls=np.zeros(n_rows),
            in_bag=np.zeros(n_rows, np.uint8),
            bag=np.zeros(bag_size + 1, np.uint32),
            segments=np.empty((min(n_splits, 3), n_columns, bag_size + 1), np.uint32),
            leaf_of=np.zeros(n_rows, np.uint8),
            nodes=np.zeros(3 * n_splits + 1, NODE),
            levels=np.zeros(data.n_levels.max(), LEVEL),
            ticks=np.zeros(n_rows, np.int32),
            cut_scales=np.zeros(bag_size),
            bounds=np.zeros(n_columns),
        )
