"""How `rfe` ranks one fit's columns, and how it averages the resamples' rankings."""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.departures import depart
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.core.sums import column_means
from pyensemble.data.contrasts import expanded_columns
from pyensemble.data.design import Column, Design
from pyensemble.data.factors import collation_key
from pyensemble.methods.registry import get_method
from pyensemble.model.importance import FILTER, class_filter, importance_table
from pyensemble.model.train import Train
from pyensemble.selection.fitter import Learned
from pyensemble.selection.functions import RfeFunctions
from pyensemble.selection.own_models import as_table


class Rankings(NamedTuple):
    """An entry for each column that each fit had, the best first within a fit."""

    resample: IntArray
    size: IntArray
    column: IntArray
    score: FloatArray

    def means(self, n_columns: int, size: int | None = None) -> FloatArray:
        """Each column's mean score, at one size or over all; NaN if it has none."""
        at = np.flatnonzero(self.size == size) if size else np.arange(len(self.size))
        fit = pd.factorize(self.resample[at] * (n_columns + 1) + self.size[at])[0]
        table = np.full((fit.max() + 1, n_columns), np.nan)
        table[fit, self.column[at]] = self.score[at]
        return column_means(table)


def rank_columns(
    functions: RfeFunctions, learned: Learned, rows: Design, as_r: bool
) -> tuple[IntArray, FloatArray]:
    """The positions of the fit's columns, the best first, and their scores in that order."""
    if functions.rank:
        return _own_ranking(functions.rank(learned.model, *as_table(rows)), rows.columns)
    scores = _scores(functions, learned, rows, as_r)
    # caret sums the trees' importances by name, which leaves equal ones in alphabetical order.
    is_by_name = functions.method == "treebag"
    order = best_first(scores, rows.columns if is_by_name else None)
    return order, scores[order]


def best_first(scores: FloatArray, by_name: Sequence[Column] | None = None) -> IntArray:
    """Positions by falling score, missing ones last. Equals keep their order, or go by name."""
    start = np.arange(len(scores))
    if by_name:
        start = np.array(
            sorted(range(len(scores)), key=lambda j: collation_key(str(by_name[j].name)))
        )
    order: IntArray = start[np.argsort(-scores[start], kind="stable")]
    return order


def positions_of(names: Any, columns: Sequence[Column], function: str) -> IntArray:
    """The positions of the columns that a user's `function` named."""
    known, names = {column.name: j for j, column in enumerate(columns)}, list(names)
    if unknown := [name for name in names if name not in known]:
        raise DataError(f"{function} named {listing(unknown)}, which it was not given.")
    if len(set(names)) < len(names):
        raise DataError(f"{function} named a column twice.")
    return np.array([known[name] for name in names], dtype=np.int64)


def per_column(given: Any, columns: Sequence[Column], function: str) -> pd.Series:
    """A user's value for each column, given by name or in the columns' order."""
    values = pd.Series(given if isinstance(given, pd.Series | dict) else np.ravel(given))
    if len(values) != len(columns):
        raise DataError(f"{function} returned {len(values)} values for {len(columns)} columns.")
    if isinstance(values.index, pd.RangeIndex):
        return values
    return values.iloc[np.argsort(positions_of(values.index, columns, function))]


def _scores(functions: RfeFunctions, learned: Learned, rows: Design, as_r: bool) -> FloatArray:
    model = learned.model
    if functions.ranks_by == "auc":
        return _aucs(rows, as_r)
    if isinstance(model, Train):
        if functions.ranks_by == "coefficients":
            return _by_name(dict(pd.Series(model.coef()).abs().items()), rows)
        table, measure = importance_table(model, False)
        if rows.classes and measure.startswith(FILTER):
            return _aucs(rows, as_r)
        return _by_name(
            dict(zip(table.index, _mean_over_classes(table.to_numpy()), strict=True)), rows
        )
    if functions.fit:
        return _scikit_learn_scores(model, rows)
    if model is None:  # The rows had one class only.
        return np.zeros(len(rows.columns))
    method = get_method(functions.method or "")
    columns = rows.columns if method.takes_factors else expanded_columns(rows.columns)
    if functions.ranks_by == "coefficients":
        values = np.abs(model.coef_)
    else:
        assert method.importance is not None
        values = _mean_over_classes(method.importance(model, learned.candidate, rows))
    return _by_name(dict(zip((c.name for c in columns), values, strict=True)), rows)


def _aucs(rows: Design, as_r: bool) -> FloatArray:
    """Each column's best AUC for a class against another, averaged over the classes."""
    if rows.n_classes < 4:
        return _mean_over_classes(class_filter(rows))
    if not as_r:
        depart("ranked_classes")
        return _mean_over_classes(class_filter(rows))
    warn("As in R, with four or more classes the ranking overlooks some pairs of classes.")
    # R keeps the AUCs of the first k pairs, and class i takes the two that pair i's classes number.
    pairs = list(itertools.combinations(range(rows.n_classes), 2))[: rows.n_classes]
    aucs = []
    for pair in pairs:
        two = rows.take(np.flatnonzero(np.isin(rows.y, pair)))
        aucs.append(class_filter(replace(two, y=np.searchsorted(pair, two.y), classes=pair))[:, 0])
    return _mean_over_classes(np.column_stack([np.fmax(aucs[a], aucs[b]) for a, b in pairs]))


def _mean_over_classes(values: Any) -> FloatArray:
    table = np.ma.filled(values, 0.0).reshape(len(values), -1)
    return column_means(np.ascontiguousarray(table.T, dtype=np.float64))


def _by_name(scores: dict[Hashable, float], rows: Design) -> FloatArray:
    """A factor that was expanded scores as its best contrast, and an unlisted column 0."""

    def score(column: Column) -> float:
        if column.name in scores:
            return scores[column.name]
        return max((scores.get(c.name, 0.0) for c in expanded_columns((column,))), default=0.0)

    known = (c.name for c in (*rows.columns, *expanded_columns(rows.columns)))
    if strangers := scores.keys() - {"(Intercept)", *known}:
        raise ArgumentError(
            f"The model's importances are of {listing(sorted(map(str, strangers)))}, not of the "
            "columns, so they cannot rank those. Leave out the steps that replace columns, or "
            "give rfe_functions a rank."
        )
    return np.array([score(column) for column in rows.columns])


def _scikit_learn_scores(model: Any, rows: Design) -> FloatArray:
    values = getattr(model, "feature_importances_", getattr(model, "coef_", None))
    if values is None or np.shape(values)[-1] != len(rows.columns):
        raise ArgumentError(
            f"A {type(model).__name__} has no feature_importances_ or coef_ for each column. Give "
            "rfe_functions a rank too."
        )
    is_signed = not hasattr(model, "feature_importances_")
    return _mean_over_classes(np.atleast_2d(np.abs(values) if is_signed else values).T)


def _own_ranking(given: Any, columns: Sequence[Column]) -> tuple[IntArray, FloatArray]:
    if not isinstance(given, pd.DataFrame):
        scores = per_column(given, columns, "rank").to_numpy(np.float64)
        order = best_first(scores)
        return order, scores[order]
    if "Overall" not in given or len(given) != len(columns):
        raise DataError("A DataFrame from rank needs a row for each column, with its Overall.")
    # As in R, the rows of a table are in rank order already.
    order = positions_of(given.get("var", given.index), columns, "rank")
    return order, given["Overall"].to_numpy(np.float64)
