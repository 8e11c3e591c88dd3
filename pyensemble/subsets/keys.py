"""Fitted simple mappings. Each gives every row a code: a position in `labels`, or -1."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError, did_you_mean, listing
from pyensemble.data.design import Column, Design
from pyensemble.data.factors import codes_of, levels_of
from pyensemble.data.outcome import per_row
from pyensemble.learners import foreign
from pyensemble.subsets import mappings
from pyensemble.subsets.tables import AS_GIVEN, Rows, View, view_for


class Key(Protocol):
    @property
    def labels(self) -> tuple[Hashable, ...]: ...

    def codes(self, rows: Rows) -> IntArray: ...

    def rule(self, code: int) -> str:
        """In words, which rows get this code."""


class Training(NamedTuple):
    """What a key is fitted to."""

    design: Design
    rows: Rows
    draw_seed: foreign.DrawSeed


@dataclass(frozen=True)
class ValueKey:
    """A column's own values; `values` are those seen in training, as `x` encodes them."""

    position: int
    name: Hashable
    values: FloatArray
    labels: tuple[Hashable, ...]

    def codes(self, rows: Rows) -> IntArray:
        return positions_in(self.values, rows.x[:, self.position])

    def rule(self, code: int) -> str:
        return f"{_column_text(self.name)} = {self.labels[code]}"


@dataclass(frozen=True)
class BinKey:
    position: int
    name: Hashable
    cuts: FloatArray

    @property
    def labels(self) -> tuple[Hashable, ...]:
        return tuple(range(len(self.cuts) + 1))

    def codes(self, rows: Rows) -> IntArray:
        values = rows.x[:, self.position]
        return np.where(np.isnan(values), -1, np.searchsorted(self.cuts, values))

    def rule(self, code: int) -> str:
        return _interval(_column_text(self.name), self.cuts, code)


@dataclass(frozen=True)
class FunctionKey:
    function: Any
    labels: tuple[Hashable, ...]

    def codes(self, rows: Rows) -> IntArray:
        return codes_of(_call(self.function, rows), self.labels)

    def rule(self, code: int) -> str:
        return f"mapping gives {self.labels[code]}"


class Leaves(NamedTuple):
    """A fitted tree's splits as plain arrays, which load under any version of scikit-learn.

    By node: its children (negative at a leaf), and the rule that sends a row left.
    """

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


@dataclass(frozen=True)
class ModelKey:
    """The answers of a fitted classifier or clusterer, or the leaves of a tree."""

    model: Any
    view: View
    answers: tuple[Hashable, ...]
    labels: tuple[Hashable, ...]
    rules: tuple[str, ...]
    by_leaf: bool = False

    def codes(self, rows: Rows) -> IntArray:
        answer = self.model.apply if self.by_leaf else self.model.predict
        table = self.view.table(rows)
        table = table if self.by_leaf else foreign.acceptable(self.model, table)
        return codes_of(pd.Series(np.ravel(answer(table))), self.answers)

    def rule(self, code: int) -> str:
        return self.rules[code]


def fit_key(part: Any, training: Training) -> tuple[Key, IntArray]:
    """A fitted key, and the codes of its training rows."""
    key: Key
    if isinstance(part, mappings.PredictedClass):
        return _fit_classifier(part, training)
    if mappings.is_column(part):
        key = _fit_values(part, training.design)
    elif isinstance(part, mappings.ColumnBins):
        key = _fit_bins(part, training.design)
    elif isinstance(part, mappings.TreeLeaves):
        kind = DecisionTreeClassifier if training.design.classes else DecisionTreeRegressor
        grown = _fit_leaves(kind(**part.get_params()), training)
        key = replace(grown, model=Leaves.of(grown.model.tree_))
    elif mappings.is_function(part):
        labels = _call(part, training.rows)
        key = FunctionKey(part, levels_of(labels, "The mapping's result"))
        return key, codes_of(labels, key.labels)
    else:
        key = (_fit_leaves if mappings.is_tree(part) else _fit_clusters)(part, training)
    return key, key.codes(training.rows)


def position_of(column: Hashable, names: Sequence[Hashable]) -> int:
    """Where a column is. A name wins over a position, and the last of equal names over the rest."""
    matches = [j for j, name in enumerate(names) if name == column]
    if matches:
        return matches[-1]
    if not isinstance(column, str) and column in range(-len(names), len(names)):
        return int(column) % len(names)  # type: ignore[call-overload]
    if list(names) == list(range(len(names))):
        hint = "Its columns have no names: pass a DataFrame, or a position counted from 0."
    else:
        hint = f"Its columns are {listing(names)}.{did_you_mean(column, names)}"
    raise ArgumentError(
        f"The mapping's column {column!r} is not among the data's {len(names)} feature(s). {hint}"
    )


def positions_in(known: Any, values: Any) -> IntArray:
    """Each value's position in the sorted array `known`, or -1."""
    if not len(known):
        return np.full(len(values), -1)
    nearest = np.minimum(np.searchsorted(known, values), len(known) - 1)
    return np.where(known[nearest] == values, nearest, -1)


def _locate(column: Hashable, design: Design) -> tuple[int, Column]:
    position = position_of(column, [c.name for c in design.columns])
    return position, design.columns[position]


def _fit_values(part: Hashable, design: Design) -> ValueKey:
    position, column = _locate(part, design)
    values = np.unique(design.x[:, position])
    values = values[~np.isnan(values)]
    if (np.abs(values) >= 2**53).any():
        raise DataError(
            f"The mapping's column {column.name!r} holds numbers too long to tell apart as floats. "
            "Convert it with .astype('category')."
        )
    labels: Sequence[Hashable]
    if column.levels is not None:
        labels = [column.levels[int(code)] for code in values]
    else:
        labels = [int(value) if value.is_integer() else value for value in values.tolist()]
    return ValueKey(position, column.name, values, tuple(labels))


def _fit_bins(part: mappings.ColumnBins, design: Design) -> BinKey:
    position, column = _locate(part.column, design)
    if column.levels is not None:
        raise DataError(
            f"ColumnBins needs numbers, but {column.name!r} holds labels. To make a subset of each "
            f"label, pass mapping={column.name!r}."
        )
    return BinKey(position, column.name, _cuts(part.bins, design.x[:, position], design.weights))


def _cuts(bins: Any, values: FloatArray, weights: FloatArray | None) -> FloatArray:
    if np.ndim(bins) > 0:
        return _given_cuts(list(bins))
    count = whole_number("bins", bins, 2, 1_000_000)
    known = ~np.isnan(values)
    if not known.any():
        return np.empty(0)
    # Cutting at observed values makes a weight of 2 the same as a repeated row.
    weights = np.ones(known.sum()) if weights is None else weights[known]
    shares = np.arange(1, count) / count
    cuts = np.unique(np.quantile(values[known], shares, method="inverted_cdf", weights=weights))
    return cuts[cuts < values[known].max()]


def _given_cuts(cuts: list[Any]) -> FloatArray:
    numbers = cuts and all(isinstance(cut, Real) and not np.isnan(float(cut)) for cut in cuts)
    if not numbers or (np.diff(cuts) <= 0).any():
        raise ArgumentError(f"bins must be a count or increasing cut points, not {cuts!r}.")
    return np.array([cut for cut in cuts if np.isfinite(cut)], dtype=np.float64)


def _interval(name: str, cuts: FloatArray, code: int) -> str:
    if code == len(cuts):
        return f"{name} > {cuts[-1]:g}" if code else f"any {name}"
    lower = f"{cuts[code - 1]:g} < " if code else ""
    return f"{lower}{name} <= {cuts[code]:g}"


def _column_text(name: Hashable) -> str:
    return name if isinstance(name, str) else f"column {name}"


def _call(function: Any, rows: Rows) -> pd.Series:
    """The labels that a function gives; it gets the whole table, as a copy that it may edit."""
    is_frame = isinstance(rows.given, pd.DataFrame)
    index = rows.given.index if is_frame else pd.RangeIndex(len(rows.given))
    labels = function(rows.given.copy())
    try:
        return per_row(labels, index, "its result", indexed=is_frame)
    except DataError as error:
        raise DataError(
            f"A mapping function takes the whole table and returns a label for each row: {error}"
        ) from None


def _prepared(estimator: Any, training: Training) -> tuple[Any, View, Any]:
    """A seeded copy of a mapping's estimator, its view, and its training table."""
    design, rows, draw_seed = training
    own = foreign.encodes_for_itself(estimator)
    view = AS_GIVEN if own else view_for(estimator, design.columns, rows)
    return foreign.seeded(estimator, draw_seed), view, view.table(rows)


def _fit_clusters(clusterer: Any, training: Training) -> ModelKey:
    model, view, table = _prepared(clusterer, training)
    foreign.fit_estimator(model, table, None, training.design.weights)
    found = tuple(np.unique(model.predict(table)).tolist())
    return ModelKey(model, view, found, found, tuple(f"cluster {label}" for label in found))


def _fit_leaves(tree: Any, training: Training) -> ModelKey:
    design = training.design
    if design.classes and not is_classifier(tree):
        raise ArgumentError("A regression tree cannot learn classes. Use pe.TreeLeaves().")
    model, view, table = _prepared(tree, training)
    model.fit(table, design.y, sample_weight=design.weights)
    rules = _leaf_rules(model.tree_, view.names())
    return ModelKey(model, view, tuple(rules), tuple(range(len(rules))), (*rules.values(),), True)


def _leaf_rules(tree: Any, names: Sequence[Hashable]) -> dict[int, str]:
    """Each leaf's path from the root, by node, from left to right."""
    rules = {}
    pending: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    while pending:
        node, path = pending.pop()
        if tree.children_left[node] < 0:
            rules[node] = " and ".join(path) or "all rows"
            continue
        name, cut = _column_text(names[tree.feature[node]]), tree.threshold[node]
        pending.append((int(tree.children_right[node]), (*path, f"{name} > {cut:g}")))
        pending.append((int(tree.children_left[node]), (*path, f"{name} <= {cut:g}")))
    return rules


def _fit_classifier(part: mappings.PredictedClass, training: Training) -> tuple[Key, IntArray]:
    if not (hasattr(part.classifier, "fit") and is_classifier(part.classifier)):
        raise ArgumentError(f"PredictedClass needs a classifier, not {part.classifier!r}.")
    design = training.design
    labels: tuple[Hashable, ...]
    if design.classes is None:
        cuts = _cuts(part.bins, design.y, design.weights)
        target, labels = np.searchsorted(cuts, design.y), tuple(range(len(cuts) + 1))
        rules = tuple(_interval("predicted y", cuts, code) for code in range(len(labels)))
    else:
        target, labels = np.array(design.classes)[design.y], design.classes
        rules = tuple(f"predicted class = {label}" for label in labels)
    template, view, table = _prepared(part.classifier, training)

    def fitted(rows: IntArray) -> ModelKey:
        model = _classifier_for(template, target[rows])
        weights = None if design.weights is None else design.weights[rows]
        foreign.fit_estimator(model, table.take(rows, axis=0), target[rows], weights)
        return ModelKey(model, view, labels, labels, rules)

    key = fitted(np.arange(len(target)))
    if part.cv is None:
        return key, key.codes(training.rows)
    codes = np.full(len(target), -1)
    for seen, held in partitioning_folds(part.cv, target, True, training.draw_seed):
        codes[held] = fitted(seen).codes(training.rows.take(held))
    return key, codes


def _classifier_for(template: Any, target: Any) -> Any:
    """Many classifiers refuse a single class, for which a tree's root does."""
    return clone(template) if len(np.unique(target)) > 1 else DecisionTreeClassifier(random_state=0)


def partitioning_folds(
    cv: Any, y: Any, stratified: bool, draw_seed: foreign.DrawSeed
) -> list[tuple[IntArray, IntArray]]:
    """(training, held-out) positions that hold each row out once. A count of folds shuffles."""
    if isinstance(cv, Real):
        count = min(whole_number("cv", cv, 2), len(y))
        order = np.random.default_rng(draw_seed()).permutation(len(y))
        if stratified:
            order = order[np.argsort(y[order], kind="stable")]
        held = [np.sort(order[fold::count]) for fold in range(count)]
        return [(np.delete(np.arange(len(y)), rows), rows) for rows in held]
    splits = check_cv(cv).split(np.empty((len(y), 0)), y)
    folds = [(np.asarray(seen), np.asarray(rows)) for seen, rows in splits]
    if not np.array_equal(np.sort(np.concatenate([rows for _, rows in folds])), np.arange(len(y))):
        raise ArgumentError("cv must hold every row out exactly once, as KFold does.")
    return folds
