"""How well a model did: caret's `getTrainPerf`, and its `confusionMatrix` of labels or of a fit."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, overload

import pandas as pd

from pyensemble.core.aliases import VectorLike
from pyensemble.core.arguments import choice
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.metrics.agreement import count_table
from pyensemble.metrics.confusion import ConfusionMatrix, Mode, describe_counts, labelled_counts
from pyensemble.model.interface import Fitted, require_fitted
from pyensemble.model.results import table_order
from pyensemble.model.train import Train

Norm: TypeAlias = Literal["overall", "average", "none"]

_ENTRIES = {
    "overall": "percentages of all held-out predictions",
    "average": "mean counts in a resample",
    "none": "counts over all resamples",
}


@dataclass(frozen=True, eq=False, repr=False)
class ResampledConfusion(Displayed):
    """What `confusion_matrix` returns for a fitted model.

    Attributes
    ----------
    table : DataFrame
        The selected candidate's held-out predictions in rows, and the observed classes in columns.
    norm : {"overall", "average", "none"}
    accuracy : float
        Of all held-out predictions together.
    resampling : str
    """

    table: pd.DataFrame
    norm: str
    accuracy: float
    resampling: str

    def _blocks(self) -> Sequence[Block]:
        return [
            f"Confusion Matrix: {self.resampling}",
            f"(entries are {_ENTRIES[self.norm]})",
            self.table.round(1),
            f"Accuracy (average) : {self.accuracy:.4f}",
        ]


def get_train_perf(model: Fitted) -> pd.DataFrame:
    """The selected candidate's mean scores in one row, as caret's `getTrainPerf`.

    A stack gives its meta-learner's, and a list a row for each member.

    Examples
    --------
    >>> model = pe.train("Species ~ .", data=pe.datasets.load_iris(), method="lda", rng=1)
    >>> list(pe.get_train_perf(model))
    ['TrainAccuracy', 'TrainKappa', 'method']
    """
    single = require_fitted(model, "get_train_perf").as_model()
    if single is not None:
        return pd.DataFrame([_performance(single.tuned)])
    members = model.members()
    return pd.DataFrame([_performance(member.tuned) for member in members.values()], list(members))


@overload
def confusion_matrix(
    pred: Fitted, obs: Norm | None = ..., *, norm: Norm | None = ...
) -> ResampledConfusion: ...
@overload
def confusion_matrix(
    pred: VectorLike | pd.DataFrame,
    obs: VectorLike | None = ...,
    positive: Hashable = ...,
    *,
    prevalence: float | Mapping[Any, float] | pd.Series | None = ...,
    mode: Mode = ...,
) -> ConfusionMatrix: ...
def confusion_matrix(
    pred: VectorLike | pd.DataFrame | Fitted,
    obs: VectorLike | None = None,
    positive: Hashable = None,
    *,
    prevalence: float | Mapping[Any, float] | pd.Series | None = None,
    mode: Mode = "sens_spec",
    norm: Norm | None = None,
) -> ConfusionMatrix | ResampledConfusion:
    """Cross-tabulate predicted and observed classes, as caret's `confusionMatrix`.

    Parameters
    ----------
    pred, obs : array-like
        Labels, the predictions first. The classes take obs's order. Rows that lack either are left
        out, with a warning. Without `obs`, `pred` is a table of counts such as
        `pd.crosstab(pred, obs)`, or a fitted model, which gives the table of its held-out
        predictions.
    positive : label, optional
        For two classes, the one that the statistics describe; by default the first.
    prevalence : float or mapping, optional
        The share in the population of the positive class, or of each class by label, which the
        predictive values then assume. By default the share in `obs`.
    mode : {"sens_spec", "prec_recall", "everything"}
        Which statistics are printed. `by_class` always has them all.
    norm : {"overall", "average", "none"}, optional
        For a fitted model: percentages (the default), mean counts in a resample, or total counts.

    Examples
    --------
    >>> result = pe.confusion_matrix(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    >>> result.table.to_numpy().tolist(), float(result.by_class["Sensitivity"])
    ([[1, 1], [0, 2]], 1.0)
    """
    if not isinstance(pred, Fitted):
        if norm is not None:
            raise ArgumentError("norm is for the table of a fitted model. Leave it out.")
        return describe_counts(pred, obs, positive, prevalence, mode)
    if isinstance(obs, str) and norm is None:
        obs, norm = None, obs  # R's second argument.
    if obs is not None or positive is not None or prevalence is not None or mode != "sens_spec":
        raise ArgumentError(
            "A fitted model gives the table of its held-out predictions, and takes only norm. For "
            "new rows and the statistics, pass model.predict(newdata) and the observed classes."
        )
    return _resampled_confusion(pred, choice("norm", "overall" if norm is None else norm, _ENTRIES))


def _performance(model: Train) -> dict[str, Any]:
    if not model.scores.metrics:
        raise DataError(f'This {model.method} model was not resampled, so has no scores. Use "cv".')
    best = model.results.iloc[table_order(model.grid).index(model.best)]
    return {f"Train{name}": best[name] for name in model.scores.metrics} | {"method": model.method}


def _resampled_confusion(fitted: Fitted, norm: str) -> ResampledConfusion:
    model = fitted.as_model()
    if model is None:
        raise ArgumentError("A list has a table for each member. Pass one, such as models[0].")
    tuned, classes = model.tuned, model.levels
    if classes is None:
        raise DataError("A confusion matrix needs classes. For a regression, use get_train_perf.")
    if tuned.trimmed:
        raise DataError("This model was trimmed of its held-out predictions. Use it before trim().")
    if tuned.best not in tuned.held_out:
        raise DataError(
            'This model has no held-out predictions. Train it with "cv", or pass '
            "model.predict(newdata) and the observed classes."
        )
    held = tuned.held_out[tuned.best]
    counts = count_table(held.values, tuned.dataset.outcome.values[held.rows], len(classes))
    table = labelled_counts(counts, classes)
    if norm != "none":
        table = table / (counts.sum() / 100 if norm == "overall" else len(tuned.folds))
    accuracy = float(counts.trace() / counts.sum())
    return ResampledConfusion(table, norm, accuracy, tuned.folds.describe())
