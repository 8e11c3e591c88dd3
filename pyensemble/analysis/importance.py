"""Which predictors, or which members, matter to a fitted model."""

from collections.abc import Mapping
from typing import overload

import numpy as np
import pandas as pd

from pyensemble.analysis.importance_results import ImportanceSeries, ImportanceTable
from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import flag
from pyensemble.core.errors import ArgumentError
from pyensemble.data.schema import as_frame
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.ensemble.super_learner import SuperLearner
from pyensemble.model.importance import FILTER, OWN_MEASURE, importance_table
from pyensemble.model.interface import Fitted, Model, require_fitted
from pyensemble.model.shuffling import shuffled_importance
from pyensemble.model.train import Train
from pyensemble.rng import Seed, as_stream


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
        For `rfe`, the mean ranking score at the selected size, and for `sbf` the share of
        resamples that kept the predictor; as in R, neither is rescaled.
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
        table, measure = importance_table(own.tuned, scale)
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
    made = {name: importance_table(one.tuned, scale, True) for name, one in members.items()}
    columns = {name: table.max(axis=1) for name, (table, _) in made.items()}
    filtered = [name for name, (_, measure) in made.items() if measure.startswith(FILTER)]
    note = f"; model-free filter for {', '.join(filtered)}" if filtered else ""
    table = pd.concat(columns, axis=1)
    # Every member's best predictor scores 100, so the mean decides among those.
    order = np.argsort(-table.mean(axis=1).to_numpy(), kind="stable")
    return table.iloc[order], OWN_MEASURE + note
