"""Making one tree after another from the same rows."""

import math
from functools import cached_property

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.data.design import Column, Design, case_weights
from pyensemble.learners.c50 import structures
from pyensemble.learners.c50.collapsing import pruned_globally
from pyensemble.learners.c50.finishing import with_observed_cuts, with_tidy_levels
from pyensemble.learners.c50.pruning import develop
from pyensemble.learners.c50.settings import Settings
from pyensemble.learners.c50.structures import (
    NODE,
    NONE,
    TEST,
    Draft,
    Groups,
    Limits,
    Rows,
    Search,
    SingleArray,
    Sorter,
)
from pyensemble.learners.c50.tree import DecisionTree
from pyensemble.learners.quicksort import new_stack

NOT_RECORDED = np.empty((0, 0), np.bool_)


def by_predictor(x: FloatArray) -> SingleArray:
    """The kernels' form of a table: single precision, with a row per predictor."""
    with np.errstate(over="ignore"):
        return np.array(x.T, np.float32, order="C")


class Grower:
    """The training rows, their changing weights, and the room in which their trees are made."""

    def __init__(self, design: Design, settings: Settings) -> None:
        self.settings, self.n_classes = settings, design.n_classes
        self.x, self.y = by_predictor(design.x), np.array(design.y, np.int64)
        self.weights = _relative_weights(case_weights(design))
        self.kinds = np.array([_kind(column) for column in design.columns], np.int64)
        self.n_levels = np.array([len(column.levels or ()) for column in design.columns], np.int64)
        self.allowed = np.ones(len(design.columns), np.bool_)
        self.is_incomplete = np.isnan(self.x).sum(axis=1) > 0
        self._search = self._new_search()
        self._draft = self._new_draft(min(self.y.size, 1024))

    @cached_property
    def distinct(self) -> list[SingleArray]:
        """Each predictor's observed values, ascending."""
        ordered = np.take_along_axis(self.x, self._search.sorter.ranked, axis=1)
        is_new = ~np.isnan(ordered)
        is_new[:, 1:] &= ordered[:, 1:] > ordered[:, :-1]
        return [values[kept] for values, kept in zip(ordered, is_new, strict=True)]

    @cached_property
    def codes(self) -> dict[int, IntArray]:
        """Each factor's values as integers, with NONE for a missing one."""
        factors = np.flatnonzero(self.n_levels).tolist()
        return {j: np.nan_to_num(self.x[j], nan=NONE).astype(np.int64) for j in factors}

    def limits(self, leaf_rate: float = math.inf) -> Limits:
        """The limits of a first tree, or with a `leaf_rate` those of a later one."""
        # With many rows to a class, the cost of naming a predictor takes over from the mean gain.
        large = min(max((self.y.size // self.n_classes - 500) / 500, 0.0), 1.0)
        settings = self.settings
        pruning = float(settings.min_cases), settings.cf, settings.deviate
        return Limits(*pruning, 1 - large, 0.9 * large, leaf_rate, math.isinf(leaf_rate))

    def grown(self, rows: IntArray, limits: Limits) -> DecisionTree:
        """The unpruned tree of these rows."""
        root = self._draft.nodes[:1]
        root["column"], root["label"], root["position"], self._draft.size[0] = NONE, 0, 0, 1
        return self._develop(rows, limits, is_grown=False)

    def pruned(self, rows: IntArray, limits: Limits) -> DecisionTree:
        """The tree that was grown last, pruned on these rows."""
        return self._develop(rows, limits, is_grown=True)

    def finished(self, tree: DecisionTree) -> DecisionTree:
        """A pruned tree after global pruning and tidying."""
        if not self.settings.no_global_pruning:
            tree = pruned_globally(tree, self._training_errors(tree), self.y.size)
        return with_observed_cuts(with_tidy_levels(tree, self.kinds), self.distinct)

    def mistakes(self, tree: DecisionTree, x: SingleArray, rows: IntArray | slice) -> BoolArray:
        """Which of the training `rows`, whose predictors are `x`, the tree gets wrong."""
        wrong: BoolArray = tree.classify_training(x, NOT_RECORDED).labels != self.y[rows]
        return wrong

    def _training_errors(self, tree: DecisionTree) -> float:
        if self.is_incomplete[tree.tested].any():
            return float(self.weights[self.mistakes(tree, self.x, slice(None))].sum(dtype=float))
        return float(tree.errors[tree.column == NONE].sum(dtype=float))

    def _develop(self, rows: IntArray, limits: Limits, is_grown: bool) -> DecisionTree:
        """Run the kernel. If it runs out of nodes, it starts again with twice as many."""
        self._search.tests["allowed"] = self.allowed
        size = int(self._draft.size[0])
        self._draft.nodes["first"][0], self._draft.nodes["last"][0] = 0, rows.size
        nodes, levels = self._draft.nodes[:size].copy(), self._draft.levels[:size].copy()
        while True:
            checkpoint()
            weights, draft = self.weights.copy(), self._draft
            develop(
                Rows(self.x, self.y, weights, rows.copy()), draft, self._search, limits, is_grown
            )
            if draft.size[0] <= draft.nodes.size:
                self.weights = weights
                return _as_tree(draft)
            draft = self._draft = self._new_draft(2 * int(draft.size[0]))
            draft.nodes[:size], draft.levels[:size], draft.size[0] = nodes, levels, size

    def _new_draft(self, size: int) -> Draft:
        counts = np.zeros((size, self.n_classes))
        levels = np.zeros((size, self.n_levels.max(initial=0)), np.bool_)
        return Draft(np.zeros(size, NODE), counts, counts.copy(), levels, np.ones(1, np.int64))

    def _new_search(self) -> Search:
        (n_columns, n_rows), most = self.x.shape, int(self.n_levels.max(initial=0))
        tests = np.zeros(n_columns, TEST)
        tests["kind"], tests["n_levels"] = self.kinds, self.n_levels
        ranked = self.x.argsort(axis=1).astype(np.int32)
        inside = np.zeros(n_rows, np.bool_)
        sorter = Sorter(ranked, inside, np.empty(n_rows), np.empty(n_rows, np.int64), new_stack())
        grouped = int(self.n_levels[self.kinds == structures.UNORDERED].max(initial=0))
        groups = Groups(
            np.zeros((most, self.n_classes)),
            np.zeros(most),
            np.zeros(most, np.int64),
            np.zeros((grouped, grouped)),
            _grouping_costs(grouped),
            np.zeros((n_columns, most), np.int64),
        )
        return Search(tests, np.zeros(self.n_classes), np.zeros(self.n_classes), sorter, groups)


def _kind(column: Column) -> int:
    if column.levels is None:
        return structures.NUMERIC
    if len(column.levels) <= 2:
        return structures.TWO_LEVELS
    return structures.ORDERED if column.ordered else structures.UNORDERED


def _relative_weights(weights: FloatArray) -> SingleArray:
    """Weights over the mean of the positive ones. Like R, this takes a zero for an average row."""
    is_positive = weights > 0
    if not is_positive.any():
        return np.ones(weights.size, np.float32)
    # Scaling by a power of two brings any weights into single precision's range, exactly.
    given = np.ldexp(weights, -np.frexp(weights.max())[1]).astype(np.float32).astype(float)
    return np.where(is_positive, given / given[is_positive].mean(), 1.0).astype(np.float32)


def _grouping_costs(most: int) -> FloatArray:
    """The base-2 logarithms of the Stirling numbers of the second kind."""
    costs = np.full((most + 1, most + 1), -np.inf)
    costs[0, 0] = 0.0
    log_k = np.log2(np.arange(1, most + 1))
    for m in range(1, most + 1):
        costs[m, 1:] = np.logaddexp2(log_k + costs[m - 1, 1:], costs[m - 1, :-1])
    return costs.astype(np.float32).astype(float)


def _as_tree(draft: Draft) -> DecisionTree:
    position = draft.nodes["position"][: draft.size[0]]
    order = position.argsort()[np.count_nonzero(position == NONE) :]
    nodes = draft.nodes[order]
    column, end, label = (nodes[name].copy() for name in ("column", "end", "label"))
    cut = np.where(column == NONE, np.nan, nodes["cut"]).astype(np.float32)
    counts, weights = draft.counts[order].astype(np.float32), nodes["weight"].astype(np.float32)
    return DecisionTree(column, cut, end, draft.levels[order], label, counts, weights)
