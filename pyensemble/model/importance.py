"""One model's importances: its method's own measure, or else caret's model-free filter."""

import itertools
from dataclasses import replace
from functools import singledispatch

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.model.new_rows import labelled_frame
from pyensemble.model.train import Train

OWN_MEASURE = "Importance"
FILTER = "Model-free filter"
_DISTINCT_SHARE_TO_SMOOTH = 0.2


@singledispatch
def importance_table(model: Train, scale: bool, in_list: bool = False) -> tuple[pd.DataFrame, str]:
    """The importances, and the name of their measure. A kind of `Train` may register its own."""
    measure = OWN_MEASURE
    design, own = _final_design(model), model.model_info.importance
    values = own(model.fit.model, model.best_tune, design) if own else None
    if values is None:
        if model.dataset.x is None:
            raise ArgumentError(
                f"{model.method} has no importance measure of its own, and the model did not keep "
                "its training rows. Use permutation_importance(model, newdata)."
            )
        design = _given_design(model)
        measure = f"{FILTER}: each predictor's own {'AUC' if design.classes else 'R²'}"
        values = class_filter(design) if design.classes else _regression_filter(design)
    values = np.reshape(values, (len(values), -1))
    # A method masks the predictors that R leaves out of its table.
    listed = np.flatnonzero(~np.ma.getmaskarray(values).all(axis=1))
    values = np.asarray(values, dtype=np.float64)[listed]
    names = pd.Index([design.columns[j].name for j in listed], tupleize_cols=False)
    if scale and listed.size:
        values = from_0_to_100(values)
    columns = ["Overall"] if values.shape[1] == 1 else design.classes or ()
    return labelled_frame(values, names, columns), measure


def from_0_to_100(values: FloatArray) -> FloatArray:
    shifted: FloatArray = values - np.nanmin(values)
    shifted *= 100 / (np.nanmax(shifted) or 1)
    return shifted


def _final_design(model: Train) -> Design:
    """The rows as the final model saw them; no rows if they were not kept."""
    data, adapter, features = model.dataset, model.fit.adapter, model.features
    columns = adapter.learner_columns(features.columns)
    design = Design(np.empty((0, len(columns))), columns, data.outcome.values[:0], model.levels)
    if data.x is None:
        return design
    x = adapter.transform(features.matrix(features.schema.encode(data.frame())))
    return replace(design, x=x, y=data.outcome.values, weights=data.weights)


def _given_design(model: Train) -> Design:
    """The predictors before formula and preprocessing, which are what caret's filter scores."""
    data, schema, count = model.dataset, model.features.schema, model.features.n_predictors
    x = schema.encode(data.frame())[:, :count]
    return Design(x, schema.columns[:count], data.outcome.values, model.levels)


def class_filter(design: Design) -> FloatArray:
    """For each class, a predictor's best AUC against any other class."""
    best = np.zeros((design.x.shape[1], design.n_classes))
    for pair in itertools.combinations(range(design.n_classes), 2):
        rows = np.isin(design.y, pair)
        ranks = pd.DataFrame(design.x[rows]).rank()
        first = ranks[design.y[rows] == pair[0]]
        auc = (first.mean() - (first.count() + 1) / 2) / (ranks.count() - first.count())
        best[:, pair] = np.fmax(best[:, pair], np.maximum(auc, 1 - auc).to_numpy()[:, None])
    return best


def _regression_filter(design: Design) -> FloatArray:
    # With exactly one factor, caret takes every column of few values for a factor; else none.
    by_level = sum(bool(c.levels) and not c.is_logical for c in design.columns) == 1
    return np.array(
        [_explained(x[~np.isnan(x)], design.y[~np.isnan(x)], by_level) for x in design.x.T]
    )


def _explained(x: FloatArray, y: FloatArray, by_level: bool) -> float:
    from pyensemble.model.loess import loess

    n_distinct = len(np.unique(x))
    if n_distinct < 2:
        return np.nan
    if np.ptp(y) == 0:
        return 0.0
    if n_distinct >= _DISTINCT_SHARE_TO_SMOOTH * len(x):
        return max(float(1 - np.mean((y - loess(x, y)) ** 2) / np.var(y)), 0.0)
    if by_level:
        return float(np.var(pd.Series(y).groupby(x).transform("mean").to_numpy()) / np.var(y))
    return float(np.corrcoef(x, y)[0, 1] ** 2)
