"""caret's single scores: RMSE, sensitivity and their kin. Predictions come first."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from pyensemble.core import arguments
from pyensemble.core.aliases import VectorLike
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.core.sums import column_sds, r_sum, ratio
from pyensemble.data.factors import text_found
from pyensemble.data.schema import as_floats, kind_of
from pyensemble.metrics.agreement import class_statistics
from pyensemble.metrics.confusion import read_counts
from pyensemble.metrics.predictions import class_position, paired
from pyensemble.metrics.scores import regression_scores

Classes: TypeAlias = Hashable | Sequence[Hashable]
LabelsOrCounts: TypeAlias = VectorLike | pd.DataFrame


def rmse(pred: VectorLike, obs: VectorLike, na_rm: bool = False) -> float:
    """The root mean squared error, as caret's `RMSE`. A missing value makes it NaN unless `na_rm`.

    Examples
    --------
    >>> pe.rmse([1, 2, 3], [3, 4, 5])
    2.0
    """
    return _regression_score("RMSE", *_numbers(pred, obs), na_rm)


def mae(pred: VectorLike, obs: VectorLike, na_rm: bool = False) -> float:
    """The mean absolute error, as caret's `MAE`. The parameters are those of `rmse`."""
    return _regression_score("MAE", *_numbers(pred, obs), na_rm)


def r2(
    pred: VectorLike,
    obs: VectorLike,
    formula: Literal["corr", "traditional"] = "corr",
    na_rm: bool = False,
) -> float:
    """R², as caret's `R2`: the squared correlation, or if "traditional" 1 − SSE/SST.

    Examples
    --------
    >>> pe.r2([1, 2, 3], [3, 4, 5]), pe.r2([1, 2, 3], [3, 4, 5], "traditional")
    (1.0, -5.0)
    """
    predicted, observed = _numbers(pred, obs)
    if arguments.choice("formula", formula, ("corr", "traditional")) == "corr":
        return _regression_score("Rsquared", predicted, observed, na_rm)
    squares = (observed - predicted) ** 2
    if arguments.flag("na_rm", na_rm):
        squares = squares[~np.isnan(squares)]
    # As in R, the variance is that of every outcome, also of those without a prediction.
    total = (np.count_nonzero(~np.isnan(predicted)) - 1) * column_sds(observed[:, None])[0] ** 2
    return float(1 - ratio(r_sum(squares), total)) if len(squares) else np.nan


def sensitivity(
    data: LabelsOrCounts, reference: VectorLike | None = None, positive: Classes = None
) -> float:
    """The share of the positive rows that were predicted so, as caret's `sensitivity`.

    Parameters
    ----------
    data, reference : array-like
        The predicted classes and the observed ones. Rows that lack either are left out, with a
        warning. Without `reference`, `data` is a table such as `pd.crosstab(pred, obs)`.
    positive : label or list of labels, optional
        By default the first of two classes. With more classes it must be given.

    Examples
    --------
    >>> pred, obs = ["a", "a", "b", "b", "b"], ["a", "a", "a", "a", "b"]
    >>> pe.sensitivity(pred, obs), pe.specificity(pred, obs), pe.precision(pred, obs)
    (0.5, 1.0, 1.0)
    """
    return _statistics(data, reference, "positive", positive)["Sensitivity"]


def specificity(
    data: LabelsOrCounts, reference: VectorLike | None = None, negative: Classes = None
) -> float:
    """The share of the negative rows that were predicted so, as caret's `specificity`.

    The parameters are `sensitivity`'s, but it is the negative class that is named: by default the
    second.
    """
    return _statistics(data, reference, "negative", negative)["Specificity"]


def pos_pred_value(
    data: LabelsOrCounts,
    reference: VectorLike | None = None,
    positive: Classes = None,
    prevalence: float | None = None,
) -> float:
    """The chance that a positive prediction is right, as caret's `posPredValue`.

    `prevalence` is the positive class's share in the population, by default that in `reference`.
    The other parameters are those of `sensitivity`.
    """
    return _statistics(data, reference, "positive", positive, prevalence)["Pos Pred Value"]


def neg_pred_value(
    data: LabelsOrCounts,
    reference: VectorLike | None = None,
    negative: Classes = None,
    prevalence: float | None = None,
) -> float:
    """The chance that a negative prediction is right, as caret's `negPredValue`.

    `prevalence` is the share of the positive class. The other parameters are `specificity`'s.
    """
    return _statistics(data, reference, "negative", negative, prevalence)["Neg Pred Value"]


def precision(
    data: LabelsOrCounts, reference: VectorLike | None = None, relevant: Classes = None
) -> float:
    """The share of `relevant` predictions that are right. The parameters are `sensitivity`'s."""
    return _statistics(data, reference, "relevant", relevant)["Precision"]


def recall(
    data: LabelsOrCounts, reference: VectorLike | None = None, relevant: Classes = None
) -> float:
    """`sensitivity`, under the name that goes with `precision`."""
    return _statistics(data, reference, "relevant", relevant)["Recall"]


def f_meas(
    data: LabelsOrCounts,
    reference: VectorLike | None = None,
    relevant: Classes = None,
    beta: float = 1,
) -> float:
    """The harmonic mean of `precision` and `recall`, as caret's `F_meas`.

    Recall counts `beta` times as much. The other parameters are those of `sensitivity`.
    """
    weight = arguments.number("beta", beta, 0) ** 2
    found = _statistics(data, reference, "relevant", relevant)
    right, reached = found["Precision"], found["Recall"]
    return float(ratio((1 + weight) * right * reached, weight * right + reached))


def _numbers(pred: Any, obs: Any) -> tuple[FloatArray, FloatArray]:
    predicted, observed = paired(pred, obs, "pred")
    for values, what in ((predicted, "pred"), (observed, "obs")):
        if kind_of(values, what) == "labels":
            raise DataError(
                f"{what} must hold numbers, not {text_found(values)} For classes, use "
                "confusion_matrix."
            )
    return as_floats(predicted), as_floats(observed)


def _regression_score(name: str, pred: FloatArray, obs: FloatArray, na_rm: bool) -> float:
    known = ~(np.isnan(pred) | np.isnan(obs))
    if not (arguments.flag("na_rm", na_rm) or known.all()):
        return np.nan
    return regression_scores(pred[known], obs[known])[name]


def _statistics(
    data: Any, reference: Any, role: str, named: Any, prevalence: float | None = None
) -> dict[str, float]:
    """The positive side's statistics. `named` is that side, unless its `role` is "negative"."""
    if isinstance(data, pd.DataFrame) and np.isscalar(reference) and named is None:
        reference, named = None, reference  # R's order of arguments for a table.
    counts, classes = read_counts(data, reference)
    if named is None and len(classes) > 2:
        raise ArgumentError(
            f"There are {len(classes)} classes ({listing(classes)}). Name one as {role}=, or use "
            "confusion_matrix for all of them."
        )
    is_positive = np.arange(len(classes)) == 0
    if named is not None:
        labels = named if pd.api.types.is_list_like(named) else [named]
        positions = [class_position(label, classes, role) for label in labels]
        is_positive = np.isin(np.arange(len(classes)), positions, invert=role == "negative")
    sides = np.array([is_positive, ~is_positive], dtype=np.int64)
    share = None if prevalence is None else arguments.fraction("prevalence", prevalence)
    shares = None if share is None else np.array([share, 1 - share])
    both = class_statistics(sides @ counts @ sides.T, shares)
    return {name: float(values[0]) for name, values in both.items()}
