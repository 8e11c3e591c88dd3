"""An honest estimate of a SuperLearner's error: cross-validation of the whole procedure."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Table
from pyensemble.core.errors import ArgumentError
from pyensemble.data.factors import codes_of, levels_of
from pyensemble.data.names import unique_names
from pyensemble.data.outcome import Outcome, per_row, read_outcome, read_weights
from pyensemble.data.schema import as_frame, kind_of
from pyensemble.ensemble.risks import squared_errors
from pyensemble.ensemble.super_learner import CrossValidation, SuperLearner, control_from_cv
from pyensemble.model.interface import Model
from pyensemble.model.new_rows import NewRows
from pyensemble.resampling.folds import draw_folds
from pyensemble.resampling.partitions import group_codes
from pyensemble.rng import RandomStream, as_stream
from pyensemble.tuning.workers.progress import Progress


def cv_super_learner(
    estimator: SuperLearner,
    x: TableLike,
    y: VectorLike,
    *,
    cv: CrossValidation = 10,
    groups: VectorLike | None = None,
    sample_weight: VectorLike | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Nested cross-validation of a SuperLearner, like R's `CV.SuperLearner`.

    Tuning, stacking and the choice of the best member are all repeated inside each outer fold, so
    that no row has any part in its own prediction.

    Parameters
    ----------
    estimator : SuperLearnerClassifier or SuperLearnerRegressor
        Its `cv` gives the inner folds and its `random_state` seeds the whole run.
    x, y : the predictors and the outcome
    cv : int, splitter, list of (train, test) pairs or TrainControl
        The outer folds.
    groups, sample_weight : array-like, optional
        Used in both loops. Standard errors then treat each group as one observation.
    progress : bool, optional
        Whether one bar counts the outer folds; by default as the estimator's `progress` says.

    Returns
    -------
    DataFrame
        Rows "ensemble", "discrete" (each fold's best member by inner risk) and the members.
        Columns `risk` (mean squared error, or Brier score), its standard error `se`, and the
        `min` and `max` over the folds. `risk` is the mean over all held-out *rows*. R's `Ave` is
        the mean of the *folds'* means, which differs where the folds are of unequal size.

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> model = pe.SuperLearnerRegressor(["lm", "null"], cv=3, random_state=1)
    >>> pe.cv_super_learner(model, iris.iloc[:, 1:], iris["Sepal.Length"], cv=3).index.tolist()
    ['ensemble', 'discrete', 'lm', 'null']
    """
    _check_estimator(estimator)
    control = control_from_cv(cv, groups)
    if not control.resampling.holds_out:
        raise ArgumentError('cv must hold rows out, which train_control("none") does not.')
    frame, stream = as_frame(x, "x"), as_stream(estimator.random_state)

    def column(values: Any, what: str) -> pd.Series:
        return per_row(values, frame.index, what, isinstance(x, pd.DataFrame))

    y = column(y, "y")
    is_coded = is_classifier(estimator) and kind_of(y, "y") == "numbers"
    outcome = read_outcome(y.astype("category") if is_coded else y)
    weights = None if sample_weight is None else read_weights(column(sample_weight, "weights"))
    codes = None if control.groups is None else group_codes(column(control.groups, "groups"))
    # Levels are fixed on all rows, or a rare one would be unseen by the fold that holds it out.
    frame = _with_declared_levels(frame)
    losses = []
    folds = draw_folds(control, frame, outcome, codes, stream).folds
    bar = Progress(estimator.progress if progress is None else progress)
    with bar.model("nested CV", unit="fold"):
        bar.expect(len(folds))
        for fold in folds:
            extras = [None if values is None else values[fold.train] for values in (weights, codes)]
            fitted = clone(estimator).set_params(random_state=stream, progress=False)
            fitted.fit(frame.iloc[fold.train], y.iloc[fold.train], *extras)
            observed = Outcome(outcome.values[fold.held_out], outcome.classes)
            table = _losses(fitted, NewRows(frame.iloc[fold.held_out]), observed, stream)
            losses.append(table.set_axis(fold.held_out))
            bar.advance()
    return _risk_table(losses, np.ones(len(y)) if weights is None else weights, codes)


def _check_estimator(estimator: Any) -> None:
    if not isinstance(estimator, SuperLearner):
        raise ArgumentError(
            "cv_super_learner takes a SuperLearnerClassifier or SuperLearnerRegressor, not a "
            f"{type(estimator).__name__}: it has to refit the whole procedure in each fold."
        )
    inner = control_from_cv(estimator.cv, None)
    if inner.index:
        raise ArgumentError(
            "The estimator's cv lists row positions, which would mean other rows in each outer "
            "fold. Give it a number of folds or a splitter."
        )
    if inner.groups is not None:
        raise ArgumentError(
            "The estimator's cv has groups, which cannot follow the rows into the outer folds. "
            "Pass them as cv_super_learner(..., groups=...) instead."
        )


def _with_declared_levels(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for j, (name, values) in enumerate(frame.items()):
        if values.dtype.kind == "O" and kind_of(values, str(name)) == "labels":
            ordered = bool(getattr(values.dtype, "ordered", False))
            frame.isetitem(j, pd.Categorical(values, levels_of(values, str(name)), ordered))
    return frame


def _losses(
    fitted: SuperLearner, rows: NewRows, observed: Outcome, stream: RandomStream
) -> pd.DataFrame:
    stack = fitted.stack_

    def loss(model: Model) -> FloatArray:
        predicted = model.predict_matrix(rows, stream)
        if observed.classes is not None:
            padded = np.zeros((len(rows), len(observed.classes)))
            padded[:, codes_of(pd.Series(model.levels), observed.classes)] = predicted
            predicted = padded
        return squared_errors(predicted, observed)

    members = {name: loss(model) for name, model in stack.models.items()}
    columns = [loss(stack), members[str(fitted.cv_risk_.idxmin())], *members.values()]
    return pd.DataFrame(
        np.column_stack(columns), columns=unique_names(["ensemble", "discrete", *members])
    )


def _risk_table(
    losses: list[pd.DataFrame], weights: FloatArray, groups: IntArray | None
) -> pd.DataFrame:
    def mean(table: pd.DataFrame) -> pd.Series:
        return (
            table.mul(weights[table.index], axis=0).sum(skipna=False) / weights[table.index].sum()
        )

    by_fold = pd.DataFrame([mean(table) for table in losses])
    by_row = pd.concat(losses).groupby(level=0).mean()
    risk, rows = mean(by_row), by_row.index.to_numpy()
    shares = (by_row - risk).mul(weights[rows] / weights[rows].sum(), axis=0)
    units = shares.groupby(rows if groups is None else groups[rows]).sum()
    error = np.sqrt((units**2).sum() * len(units) / max(len(units) - 1, 1))
    return Table({"risk": risk, "se": error, "min": by_fold.min(), "max": by_fold.max()})
