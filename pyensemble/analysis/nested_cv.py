"""An honest estimate of a SuperLearner's error: cross-validation of the whole procedure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from pyensemble.analysis.paired_scores import beside_outcome, held_out_form
from pyensemble.analysis.yardsticks import Metric, Yardstick, rows_of, standard_errors, yardsticks
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Table
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.factors import levels_of
from pyensemble.data.names import unique_names
from pyensemble.data.outcome import Outcome, per_row, read_outcome, read_weights
from pyensemble.data.schema import as_frame, kind_of
from pyensemble.ensemble.risks import squared_errors
from pyensemble.ensemble.super_learner import CrossValidation, SuperLearner, control_from_cv
from pyensemble.metrics.predictions import HeldOut
from pyensemble.model.new_rows import NewRows
from pyensemble.resampling.folds import AnyFold, draw_folds
from pyensemble.resampling.partitions import group_codes
from pyensemble.rng import RandomStream, as_stream
from pyensemble.tuning.workers.progress import Progress

_BOOTSTRAP_SAMPLES = 500


class NestedScores(Table):
    """What `cv_super_learner` returns: a DataFrame of scores, which also keeps how they arose.

    Attributes
    ----------
    predictions : DataFrame
        The outer predictions, under their rows' labels: `obs`, `row_index`, `Resample`, and each
        model's number, probability of the first of two classes, or probability of each of more.
    fold_scores : DataFrame
        A row per outer fold and a column per model.
    weights : DataFrame
        In each outer fold, the combiner's weights or the meta-learner's coefficients, if any.
    discrete : Series
        In each outer fold, the member with the least inner risk.
    """

    predictions: pd.DataFrame
    fold_scores: pd.DataFrame
    weights: pd.DataFrame
    discrete: pd.Series
    # pandas' list of the attributes that are not columns, and that it pickles.
    _metadata = ["predictions", "fold_scores", "weights", "discrete"]  # noqa: RUF012


def cv_super_learner(
    estimator: SuperLearner,
    x: TableLike,
    y: VectorLike,
    *,
    cv: CrossValidation = 10,
    groups: VectorLike | None = None,
    sample_weight: VectorLike | None = None,
    progress: bool | None = None,
    metric: Metric | None = None,
) -> NestedScores:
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
    metric : str or function, optional
        What to score in place of the risk: any that `compare_models` takes (of a summary
        function's, the first). Its name then heads the first column.
        Like caret's, the built-in metrics do not use `sample_weight`.

    Returns
    -------
    NestedScores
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
    folds = draw_folds(control, frame, outcome, codes, stream).folds
    bar = Progress(estimator.progress if progress is None else progress)
    predicted, meta_weights, discrete, stick = [], [], [], None
    with bar.model("nested CV", unit="fold"):
        bar.expect(len(folds))
        for fold in folds:
            extras = [None if values is None else values[fold.train] for values in (weights, codes)]
            fitted = clone(estimator).set_params(random_state=stream, progress=False)
            fitted.fit(frame.iloc[fold.train], y.iloc[fold.train], *extras)
            rows = NewRows(frame.iloc[fold.held_out])
            predicted.append(_predict_fold(fitted, rows, outcome, stream))
            meta_weights.append(_meta_weights(fitted))
            discrete.append(fitted.cv_risk_.idxmin())
            if metric is not None and stick is None:  # A wrong metric is refused after one fold.
                observed = Outcome(outcome.values[fold.held_out], outcome.classes)
                stick = yardsticks(metric, beside_outcome(predicted[0]["ensemble"], observed))[0]
            bar.advance()
    result = _scored(predicted, folds, outcome, frame.index, stick, (weights, codes), stream)
    names = result.fold_scores.index
    result.weights = Table(pd.DataFrame(meta_weights).set_axis(names))
    result.discrete = pd.Series(discrete, names, name="discrete")
    return result


def _scored(
    predicted: Sequence[Mapping[str, FloatArray]],
    folds: Sequence[AnyFold],
    outcome: Outcome,
    index: pd.Index,
    stick: Yardstick | None,
    weights_and_groups: tuple[FloatArray | None, IntArray | None],
    stream: RandomStream,
) -> NestedScores:
    weights, groups = weights_and_groups
    rows = np.concatenate([fold.held_out for fold in folds])
    number = np.repeat(np.arange(len(folds)), [len(fold.held_out) for fold in folds])
    observed = Outcome(outcome.values[rows], outcome.classes)
    made = {
        name: beside_outcome(np.concatenate([each[name] for each in predicted]), observed)._replace(
            weights=None if weights is None else weights[rows], rows=rows
        )
        for name in predicted[0]
    }
    parts = [number == k for k in range(len(folds))]
    if stick is None:
        losses = pd.DataFrame({name: _squared_errors(held) for name, held in made.items()}, rows)
        each_row = np.ones(len(index)) if weights is None else weights
        table, by_fold = _risk_table([losses[part] for part in parts], each_row, groups)
    else:
        by_fold = pd.DataFrame(
            {name: [stick.compute(rows_of(h, part)) for part in parts] for name, h in made.items()}
        )
        table = _metric_table(
            stick, made, by_fold, rows if groups is None else groups[rows], stream
        )
    names = pd.Index([fold.name for fold in folds], name="Resample")
    result = NestedScores(table)
    result.fold_scores = Table(by_fold.set_axis(names))
    result.predictions = _predictions_table(made, index, rows, list(names[number]))
    return result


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


def _predict_fold(
    fitted: SuperLearner, rows: NewRows, outcome: Outcome, stream: RandomStream
) -> dict[str, FloatArray]:
    stack = fitted.stack_
    members = {
        name: held_out_form(model, rows, outcome.classes, stream)
        for name, model in stack.models.items()
    }
    ensemble = held_out_form(stack, rows, outcome.classes, stream)
    tables = [ensemble, members[str(fitted.cv_risk_.idxmin())], *members.values()]
    return dict(zip(unique_names(["ensemble", "discrete", *members]), tables, strict=True))


def _meta_weights(fitted: SuperLearner) -> pd.Series:
    """A combiner's weights, or a linear meta-learner's coefficients; otherwise nothing."""
    try:
        found = fitted.stack_.coef()
    except ArgumentError:
        return pd.Series(dtype=np.float64)
    return found if isinstance(found, pd.Series) else pd.Series(found.unstack())


def _squared_errors(held: HeldOut) -> FloatArray:
    matrix = held.pred[:, None] if held.probabilities is None else held.probabilities
    return squared_errors(matrix, Outcome(held.obs, held.classes))


def _metric_table(
    stick: Yardstick,
    made: Mapping[str, HeldOut],
    by_fold: pd.DataFrame,
    units: IntArray,
    stream: RandomStream,
) -> pd.DataFrame:
    held = list(made.values())
    if gaps := [name for name, each in made.items() if pd.isna(_squared_errors(each)).any()]:
        raise DataError(f"{listing(gaps)} could not predict every row. Fill in missing values.")
    error = standard_errors(stick, held, np.eye(len(held)), units, _BOOTSTRAP_SAMPLES, stream)
    pooled = {stick.name: [stick.compute(each) for each in held], "se": error}
    return pd.DataFrame(pooled, list(made)).assign(min=by_fold.min(), max=by_fold.max())


def _predictions_table(
    made: Mapping[str, HeldOut], index: pd.Index, rows: IntArray, fold_names: Sequence[str]
) -> pd.DataFrame:
    first = next(iter(made.values()))
    columns: list[tuple[str, Any]] = [
        ("obs", Outcome(first.obs, first.classes).as_series(index[rows]).array),
        ("row_index", rows),
        ("Resample", fold_names),
    ]
    for name, held in made.items():
        if held.probabilities is None or held.classes is None:
            columns.append((name, held.pred))
        elif len(held.classes) == 2:
            columns.append((name, held.probabilities[:, 0]))
        else:
            names = [f"{name}_{level}" for level in held.classes]
            columns += zip(names, held.probabilities.T, strict=True)
    headings = unique_names(name for name, _ in columns)
    return Table(dict(zip(headings, (values for _, values in columns), strict=True)), index[rows])


def _risk_table(
    losses: list[pd.DataFrame], weights: FloatArray, groups: IntArray | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of risks, and the risks in each fold."""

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
    table = {"risk": risk, "se": error, "min": by_fold.min(), "max": by_fold.max()}
    return pd.DataFrame(table), by_fold
