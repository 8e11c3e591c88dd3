"""Which predictors, or which members, matter to a fitted model."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import overload

import numpy as np
import pandas as pd

from pyensemble.analysis.importance_results import ImportanceSeries, ImportanceTable
from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.data.schema import as_frame
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.ensemble.super_learner import SuperLearner
from pyensemble.model.interface import Fitted, Model, require_fitted
from pyensemble.model.new_rows import labelled_frame
from pyensemble.model.shuffling import shuffled_importance
from pyensemble.model.train import Train
from pyensemble.rng import Seed, as_stream

_DISTINCT_SHARE_TO_SMOOTH = 0.2
_OWN_MEASURE = "Importance"


# SuperLearner comes first: scikit-learn is untyped, so its subclasses match any signature.
@overload
def var_imp(
    model: CaretStack | SuperLearner,
    newdata: TableLike | None = None,
    *,
    scale: bool = True,
    normalize: bool = True,
    rng: Seed = None,
) -> ImportanceSeries: ...
@overload
def var_imp(
    model: Train | CaretList,
    newdata: None = None,
    *,
    scale: bool = True,
    normalize: bool = True,
    rng: Seed = None,
) -> ImportanceTable: ...
@overload
def var_imp(
    model: Fitted,
    newdata: TableLike | None = None,
    *,
    scale: bool = True,
    normalize: bool = True,
    rng: Seed = None,
) -> ImportanceTable | ImportanceSeries: ...
def var_imp(
    model: Fitted,
    newdata: TableLike | None = None,
    *,
    scale: bool = True,
    normalize: bool = True,
    rng: Seed = None,
) -> ImportanceTable | ImportanceSeries:
    """Variable importance, as caret's and caretEnsemble's `varImp`.

    Parameters
    ----------
    model : Train, CaretList, CaretStack or fitted SuperLearner
    newdata : DataFrame, optional
        For a stack, the rows to measure on; by default those of Z.
    scale : bool
        For a single model or each member of a list, rescale to run from 0 to 100.
    normalize : bool
        For a stack, rescale to sum to 1.
    rng : RandomStream or int, optional

    Returns
    -------
    DataFrame or Series
        For a single model, a row per predictor, the most important first, with the column
        `Overall` or one per class. A method without a measure of its own gets caret's filter,
        which ignores the model, its formula's terms and its preprocessing: each column's AUC, or
        the R² of a local quadratic smooth. The printout and `plot()` name the measure.
        For a list, a column per member, with its largest value over the classes.
        For a stack, the permutation importance of each column of Z.

    Examples
    --------
    >>> model = pe.train("Species ~ .", data=pe.datasets.load_iris(), method="rpart", rng=1)
    >>> pe.var_imp(model).index[0]
    'Petal.Width'
    """
    own = require_fitted(model, "var_imp").as_model()
    if own is not None and own.members():
        normalize = flag("normalize", normalize)
        return ImportanceSeries(own.member_importance(newdata, as_stream(rng), normalize))
    if newdata is not None:
        raise ArgumentError("For a model or list on new rows, use permutation_importance.")
    scale = flag("scale", scale)
    if own is None:
        table, measure = _importance_by_member(model.members(), scale)
    else:
        table, measure = _importance_table(own.tuned, scale)
    order = np.argsort(-table.max(axis=1).to_numpy(), kind="stable")
    return ImportanceTable(table.iloc[order]).measuring(measure)


@overload
def permutation_importance(
    model: Model | SuperLearner, newdata: TableLike, normalize: bool = True, *, rng: Seed = None
) -> ImportanceSeries: ...
@overload
def permutation_importance(
    model: Fitted, newdata: TableLike, normalize: bool = True, *, rng: Seed = None
) -> ImportanceTable | ImportanceSeries: ...
def permutation_importance(
    model: Fitted, newdata: TableLike, normalize: bool = True, *, rng: Seed = None
) -> ImportanceTable | ImportanceSeries:
    """How far predictions move when each column is shuffled, as `permutationImportance`.

    It needs no outcome, so it measures what the model relies on, not what predicts well.

    Parameters
    ----------
    model : Train, CaretList, CaretStack or fitted SuperLearner
        A list gives a column per member.
    newdata : DataFrame
    normalize : bool
        Rescale to sum to 1. Otherwise 1 is the effect of shuffling all columns together.
    rng : RandomStream or int, optional
    """
    own = require_fitted(model, "permutation_importance").as_model()
    frame, stream = as_frame(newdata, "newdata"), as_stream(rng)
    if len(frame) < 2:
        raise ArgumentError("Shuffling needs at least two rows of newdata.")

    def measured(each: Model) -> pd.Series:
        return shuffled_importance(each.predict_matrix, frame, stream, flag("normalize", normalize))

    if own is not None:
        return ImportanceSeries(measured(own))
    columns = {name: measured(member) for name, member in model.members().items()}
    return ImportanceTable(pd.concat(columns, axis=1)).measuring("Permutation importance")


def _importance_by_member(members: Mapping[str, Model], scale: bool) -> tuple[pd.DataFrame, str]:
    made = {name: _importance_table(member.tuned, scale) for name, member in members.items()}
    columns = {name: table.max(axis=1) for name, (table, _) in made.items()}
    filtered = [name for name, (_, measure) in made.items() if measure != _OWN_MEASURE]
    note = f"; model-free filter for {', '.join(filtered)}" if filtered else ""
    table = pd.concat(columns, axis=1)
    # Every member's best predictor scores 100, so the mean decides among those.
    order = np.argsort(-table.mean(axis=1).to_numpy(), kind="stable")
    return table.iloc[order], _OWN_MEASURE + note


def _importance_table(model: Train, scale: bool) -> tuple[pd.DataFrame, str]:
    """The importances, and the name of their measure."""
    measure = _OWN_MEASURE
    design, own = _final_design(model), model.model_info.importance
    values = own(model.fit.model, model.best_tune, design) if own else None
    if values is None:
        if model.dataset.x is None:
            raise ArgumentError(
                f"{model.method} has no importance measure of its own, and the model did not keep "
                "its training rows. Use permutation_importance(model, newdata)."
            )
        design = _given_design(model)
        measure = f"Model-free filter: each predictor's own {'AUC' if design.classes else 'R²'}"
        values = _class_filter(design) if design.classes else _regression_filter(design)
    values = np.reshape(values, (len(values), -1))
    # A method masks the predictors that R leaves out of its table.
    listed = np.flatnonzero(~np.ma.getmaskarray(values).all(axis=1))
    values = np.asarray(values, dtype=np.float64)[listed]
    names = pd.Index([design.columns[j].name for j in listed], tupleize_cols=False)
    if scale and listed.size:
        values -= np.nanmin(values)
        values *= 100 / (np.nanmax(values) or 1)
    columns = ["Overall"] if values.shape[1] == 1 else design.classes or ()
    return labelled_frame(values, names, columns), measure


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


def _class_filter(design: Design) -> FloatArray:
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
    from pyensemble.analysis.loess import loess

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
