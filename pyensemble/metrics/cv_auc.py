"""The mean ROC area over folds, with the interval of LeDell, Petersen and van der Laan (2015)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.aliases import VectorLike
from pyensemble.core.arguments import fraction
from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.outcome import as_series, factor, per_row
from pyensemble.metrics.curves import rank_area


@dataclass(frozen=True, eq=False, repr=False)
class CVAuc(Displayed):
    """What `cv_auc` returns.

    Attributes
    ----------
    cv_auc : float
        The mean of `fold_auc`.
    fold_auc : ndarray
    se : float
    ci : ndarray
        The interval's two ends, within 0 and 1, at `confidence`.
    """

    cv_auc: float
    fold_auc: FloatArray
    se: float
    ci: FloatArray
    confidence: float

    def _blocks(self) -> Sequence[Block]:
        return [
            f"Cross-validated AUC = {self.cv_auc:.4f}, standard error {self.se:.4f}\n"
            f"{self.confidence * 100:g}% interval: ({self.ci[0]:.4f}, {self.ci[1]:.4f})"
        ]


def cv_auc(
    predictions: VectorLike,
    labels: VectorLike,
    folds: VectorLike | Iterable[VectorLike] | Mapping[Any, VectorLike] | None = None,
    *,
    confidence: float = 0.95,
) -> CVAuc:
    """The ROC area of held-out predictions, averaged over folds, as cvAUC's `ci.cvAUC`.

    Parameters
    ----------
    predictions : array-like
        Scores that speak for the second class.
    labels : array-like
        The two observed classes.
    folds : list of arrays, or array-like, optional
        Each fold's 0-based held-out rows, or each row's fold. By default all rows are one fold.
    confidence : float

    Examples
    --------
    >>> sonar = pe.datasets.load_sonar()
    >>> round(pe.cv_auc(-sonar["V11"], sonar["Class"]).cv_auc, 2)
    0.78
    """
    reach = NormalDist().inv_cdf((1 + fraction("confidence", confidence)) / 2)
    scores, events = _scored(predictions, labels)
    areas, variances = [], []
    for rows in _fold_rows(folds, len(scores)):
        if len(np.unique(events[rows])) < 2:
            raise DataError("A fold lacks one of the classes. Use fewer folds, or stratify them.")
        areas.append(rank_area(scores[rows], events[rows]))
        variances.append(_variance(scores[rows], events[rows], areas[-1], events.mean()))
    mean, se = float(np.mean(areas)), float(np.sqrt(np.mean(variances) / len(scores)))
    ends = np.clip([mean - reach * se, mean + reach * se], 0, 1)
    return CVAuc(mean, np.array(areas), se, ends, confidence)


def _scored(predictions: Any, labels: Any) -> tuple[FloatArray, BoolArray]:
    scores = as_series(predictions, "predictions")
    classes = factor(per_row(labels, scores.index, "labels", isinstance(predictions, pd.Series)))
    if scores.dtype.kind not in "biuf":
        raise DataError("predictions must be numbers, such as the second class's probabilities.")
    if scores.hasnans or classes.hasnans:
        raise DataError("predictions or labels has missing values. Drop those rows first.")
    if (count := len(classes.cat.categories)) != 2:
        raise DataError(f"labels must have two classes, and has {count}.")
    return scores.to_numpy(np.float64), (classes.cat.codes == 1).to_numpy()


def _fold_rows(folds: Any, n_rows: int) -> list[IntArray]:
    if folds is None:
        return [np.arange(n_rows)]
    given = folds.values() if isinstance(folds, Mapping) else folds
    parts = list(given) if isinstance(given, Iterable) else []
    if len(parts) == n_rows and not np.ndim(parts[0]):
        codes, distinct = pd.factorize(pd.Series(parts), use_na_sentinel=False)
        return [np.flatnonzero(codes == code) for code in range(len(distinct))]
    rows = [np.asarray(part) for part in parts]
    is_listed = bool(rows) and all(part.ndim == 1 and part.dtype.kind in "iu" for part in rows)
    if not is_listed or not np.array_equal(np.sort(np.concatenate(rows)), np.arange(n_rows)):
        raise ArgumentError(
            f"folds must name a fold for each of the {n_rows} rows, or list each fold's held-out "
            "rows, counted from 0, with every row in just one."
        )
    return rows


def _variance(scores: FloatArray, events: BoolArray, area: float, prevalence: float) -> float:
    """Of the influence curve. As in cvAUC, a tie counts for neither row here."""
    cases, controls = np.sort(scores[events]), np.sort(scores[~events])
    beaten = np.searchsorted(controls, cases) / len(controls)
    beating = 1 - np.searchsorted(cases, controls, "right") / len(cases)
    influences = np.r_[(beaten - area) / prevalence, (beating - area) / (1 - prevalence)]
    return float(np.mean(influences**2))
