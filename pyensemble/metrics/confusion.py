"""caret's `confusionMatrix`: a table of predicted against observed classes, with statistics."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice, fraction
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.core.sums import ratio
from pyensemble.data.factors import levels_of
from pyensemble.data.outcome import MOST_CLASSES
from pyensemble.metrics.agreement import accuracy_and_kappa, class_statistics, count_table
from pyensemble.metrics.predictions import class_position, paired, read_classes

Mode: TypeAlias = Literal["sens_spec", "prec_recall", "everything"]

_HIDDEN_BY_MODE = {
    "sens_spec": ["Precision", "Recall", "F1"],
    "prec_recall": ["Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"],
    "everything": [],
}


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix(Displayed):
    """What `confusion_matrix` returns.

    Attributes
    ----------
    table : DataFrame
        Counts, with predictions in rows and observed classes in columns, as in caret.
        scikit-learn's matrix is the transpose.
    overall : Series
        Accuracy, Kappa, AccuracyLower and AccuracyUpper (an exact 95% interval), AccuracyNull
        (the largest class's share), AccuracyPValue (against that share) and McnemarPValue.
    by_class : Series or DataFrame
        Eleven statistics of the positive class; for more than two classes, a row of them for each.
    positive : label or None
    """

    table: pd.DataFrame
    overall: pd.Series
    by_class: pd.Series | pd.DataFrame
    positive: Hashable
    mode: str

    def _blocks(self) -> Sequence[Block]:
        shown = self.by_class.T.drop(_HIDDEN_BY_MODE[self.mode])
        start: list[Block] = ["Confusion Matrix and Statistics", self.table, self._overall_lines()]
        if isinstance(shown, pd.DataFrame):
            return [*start, "Statistics by Class:", shown.round(4)]
        lines = {name: f"{value:.4f}" for name, value in shown.items()}
        return [*start, _aligned(lines | {"'Positive' Class": str(self.positive)})]

    def _overall_lines(self) -> str:
        accuracy, kappa, lower, upper, null, p_value, mcnemar = self.overall
        return _aligned(
            {
                "Accuracy": f"{accuracy:.4f}",
                "95% CI": f"({lower:.4f}, {upper:.4f})",
                "No Information Rate": f"{null:.4f}",
                "P-Value [Acc > NIR]": f"{p_value:.4g}",
                "Kappa": f"{kappa:.4f}",
                "Mcnemar's Test P-Value": f"{mcnemar:.4g}",
            }
        )


def describe_counts(
    pred: Any, obs: Any, positive: Hashable, prevalence: Any, mode: Mode
) -> ConfusionMatrix:
    """The table and its statistics, from `confusion_matrix`'s arguments."""
    choice("mode", mode, _HIDDEN_BY_MODE)
    counts, classes = read_counts(pred, obs)
    event = 0 if positive is None else class_position(positive, classes)
    table = labelled_counts(counts, classes)
    shares = None if prevalence is None else _prevalences(prevalence, classes, event)
    by_class = pd.DataFrame(class_statistics(counts, shares), pd.Index(list(classes)))
    if len(classes) > 2:
        return ConfusionMatrix(table, _overall(counts), by_class, positive, mode)
    return ConfusionMatrix(table, _overall(counts), by_class.iloc[event], classes[event], mode)


def read_counts(pred: Any, obs: Any) -> tuple[IntArray, tuple[Hashable, ...]]:
    """The counts and their classes: of two sets of labels, or without `obs` of a given table."""
    return _given_counts(pred) if obs is None else _counts(pred, obs)


def labelled_counts(counts: IntArray, classes: tuple[Hashable, ...]) -> pd.DataFrame:
    labels = pd.Index(list(classes))
    return pd.DataFrame(counts, labels.rename("Prediction"), labels.rename("Reference"))


def _counts(pred: Any, obs: Any) -> tuple[IntArray, tuple[Hashable, ...]]:
    if np.ndim(pred) == 2 and np.shape(pred)[1] > 1:
        raise DataError(
            f"pred must hold one label per row, but has {np.shape(pred)[1]} columns. If they are "
            'probabilities, get labels with predict(..., type="raw").'
        )
    held = read_classes(*paired(pred, obs, "pred"))
    classes = held.classes or ()
    if len(classes) > MOST_CLASSES or any(isinstance(c, float) and c % 1 for c in classes):
        raise DataError(
            f"A confusion matrix needs classes, not values such as {listing(classes[:3])}. For a "
            "regression, use post_resample."
        )
    if len(classes) < 2:
        raise DataError(
            f"A confusion matrix needs two classes, but pred and obs have {len(classes)}. Declare "
            "the absent one with pd.Categorical(obs, categories=...)."
        )
    counts = count_table(held.pred, held.obs, len(classes))
    if not counts.any():
        raise DataError("No row has both a predicted and an observed class.")
    if missing := len(held.obs) - counts.sum():
        warn(f"Rows with a missing prediction or class were left out: {missing}.")
    return counts, classes


def _given_counts(table: Any) -> tuple[IntArray, tuple[Hashable, ...]]:
    if not isinstance(table, pd.DataFrame):
        raise ArgumentError(
            "Pass pred and obs, or a DataFrame of counts such as pd.crosstab(pred, obs), not a "
            f"{type(table).__name__} alone."
        )
    labels = table.columns
    known = labels.is_unique and table.index.is_unique and table.index.isin(labels).all()
    if not known or len(labels) < 2 or "All" in labels[-1:]:
        raise DataError(
            "A table of counts needs a column for each of two or more classes, rows with the same "
            f"labels and no margins, but has the rows {listing(table.index)} and the columns "
            f"{listing(labels)}. Pass pred and obs instead."
        )
    # pandas sorts text by code point, which can put another class first than R does.
    if list(labels) == sorted(labels, key=str):
        labels = pd.Index(levels_of(labels.to_series(), "The table"))
    square = table.reindex(index=labels, columns=labels, fill_value=0)
    counts = square.apply(pd.to_numeric, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if not (
        np.isfinite(counts).all() and (counts == np.abs(counts.round())).all() and counts.any()
    ):
        raise DataError("The table must hold counts of rows: whole numbers, not shares.")
    return counts.astype(np.int64), tuple(labels.tolist())


def _prevalences(given: Any, classes: tuple[Hashable, ...], event: int) -> FloatArray:
    if len(classes) == 2 and np.isscalar(given):
        share = fraction("prevalence", given)
        return np.where(np.arange(2) == event, share, 1 - share)
    if not isinstance(given, Mapping | pd.Series) or set(given.keys()) != set(classes):
        raise ArgumentError(
            f"prevalence must map each class ({listing(classes)}) to its share, not {given!r:.80}."
        )
    return np.array([fraction("Each prevalence", share) for share in map(dict(given).get, classes)])


def _overall(counts: IntArray) -> pd.Series:
    from scipy.stats import binomtest

    accuracy, kappa = accuracy_and_kappa(counts)
    hits, total = int(counts.trace()), int(counts.sum())
    lower, upper = binomtest(hits, total).proportion_ci()
    null = counts.sum(axis=0).max() / total
    return pd.Series(
        {
            "Accuracy": accuracy,
            "Kappa": kappa,
            "AccuracyLower": lower,
            "AccuracyUpper": upper,
            "AccuracyNull": null,
            "AccuracyPValue": binomtest(hits, total, null, "greater").pvalue,
            "McnemarPValue": _mcnemar(counts),
        }
    )


def _mcnemar(counts: IntArray) -> float:
    """The test of symmetry; NaN, as in R, if some pair of classes is never confused."""
    from scipy.stats import chi2

    upper = np.triu_indices(len(counts), 1)
    gaps, totals = np.abs(counts - counts.T)[upper], (counts + counts.T)[upper]
    if len(counts) == 2 and gaps.any():
        gaps = gaps - 1  # The continuity correction.
    return float(chi2.sf(ratio(gaps**2, totals).sum(), len(gaps)))


def _aligned(lines: Mapping[Any, str]) -> str:
    return "\n".join(f"{name:>23} : {text}" for name, text in lines.items())
