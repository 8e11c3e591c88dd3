"""The arrays that the kernels work in while a tree is grown and pruned."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray

SingleArray = NDArray[np.float32]

NONE = -1
NUMERIC, TWO_LEVELS, ORDERED, UNORDERED = range(4)

NODE = np.dtype(
    [
        *((name, np.int64) for name in ("parent", "child", "sibling", "column", "label")),
        *((name, np.float64) for name in ("cut", "weight", "errors")),
        # What a visit leaves: the subtree's errors (counted or estimated), the node's run of
        # `Rows.order`, the part of it that the branches have used up, and the missing values.
        ("charge", np.float64),
        *((name, np.int64) for name in ("first", "last", "start", "n_missing")),
        *((name, np.float64) for name in ("known", "share")),
        # Its position in the finished tree, and the position after its last descendant.
        *((name, np.int64) for name in ("position", "end")),
    ]
)

TEST = np.dtype(
    [
        *((name, np.int64) for name in ("kind", "n_levels", "allowed", "n_branches")),
        *((name, np.float64) for name in ("gain", "split_information", "cut")),
    ]
)


class Rows(NamedTuple):
    """Training rows. `x` has a row per predictor; each node owns a run of `order`."""

    x: SingleArray
    y: IntArray
    weights: SingleArray
    order: IntArray


class Draft(NamedTuple):
    """An unfinished tree, rooted at node 0.

    `levels[node]` marks the levels that lead to the node from its parent. `size[0]` counts the
    nodes asked for, and so exceeds the arrays' length if they were too short.
    """

    nodes: NDArray[Any]
    counts: FloatArray
    raised_counts: FloatArray
    levels: BoolArray
    size: IntArray


class Sorter(NamedTuple):
    """Room for ordering a node's rows. `ranked` lists all rows by each predictor, missing last."""

    ranked: NDArray[np.int32]
    inside: BoolArray
    values: FloatArray
    rows: IntArray
    stack: IntArray


class Groups(NamedTuple):
    """Room for grouping a factor's levels.

    `table` has class totals by group and `member` each level's group. `paired[a, b]` is the
    information of two groups together, and of one alone on the diagonal. `costs[m, k]` is the bits
    that name a grouping of m levels into k. `branch[column]` keeps each level's best branch.
    """

    table: FloatArray
    weights: FloatArray
    member: IntArray
    paired: FloatArray
    costs: FloatArray
    branch: IntArray


class Search(NamedTuple):
    """Each predictor's best test at the current node, and the room needed to find it."""

    tests: NDArray[Any]
    below: FloatArray
    above: FloatArray
    sorter: Sorter
    groups: Groups


class Limits(NamedTuple):
    """What restrains one tree.

    A test's gain must reach `mean_share` of the mean gain plus `naming_share` of the cost of naming
    its predictor. A node may have `leaf_rate` leaves per unit of weight.
    """

    min_cases: float
    confidence: float
    deviate: float
    mean_share: float
    naming_share: float
    leaf_rate: float
    regrows: bool


class Known(NamedTuple):
    """The weight and information of a node's rows that have a predictor.

    `weight` is the node's less the `missing`, and `total` the rows' own sum. They differ in their
    last bits, which settle ties between tests that each have a gain ratio of 1.
    """

    weight: float
    information: float
    node_weight: float
    missing: float
    total: float
