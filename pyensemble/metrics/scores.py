"""The arithmetic of the built-in summaries. Like caret's, none of them uses case weights."""

from collections.abc import Callable

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import DataError, listing
from pyensemble.core.magnitudes import safe_unit
from pyensemble.core.sums import extended_mean
from pyensemble.metrics.agreement import accuracy_and_kappa, class_statistics, count_table
from pyensemble.metrics.curves import precision_recall_area, rank_area, roc_area
from pyensemble.metrics.predictions import HeldOut

Scores = dict[str, float]

_LEAST_PROBABILITY = 1e-15
_PER_CLASS = (
    *("F1", "Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"),
    *("Precision", "Recall", "Detection Rate", "Balanced Accuracy"),
)


def default_scores(held: HeldOut) -> Scores:
    if held.classes is None:
        return regression_scores(held.pred, held.obs)
    accuracy, kappa = accuracy_and_kappa(_table(held))
    return {"Accuracy": accuracy, "Kappa": kappa}


def two_class_scores(held: HeldOut) -> Scores:
    by_class, known = class_statistics(_table(held)), held.obs >= 0
    return {
        "ROC": roc_area(_probabilities(held)[known, 0], held.obs[known] == 0),
        "Sens": float(by_class["Sensitivity"][0]),
        "Spec": float(by_class["Specificity"][0]),
    }


def precision_recall_scores(held: HeldOut) -> Scores:
    by_class, known = class_statistics(_table(held)), held.obs >= 0
    return {
        "AUC": precision_recall_area(_probabilities(held)[known, 0], held.obs[known] == 0),
        "Precision": float(by_class["Precision"][0]),
        "Recall": float(by_class["Recall"][0]),
        "F": float(by_class["F1"][0]),
    }


def log_loss_scores(held: HeldOut) -> Scores:
    probabilities = _probabilities(held)
    rows = np.flatnonzero((held.obs >= 0) & (held.pred >= 0) & ~np.isnan(probabilities).any(axis=1))
    return {"logLoss": _mean(log_losses(probabilities[rows], held.obs[rows]))}


def brier_scores(held: HeldOut) -> Scores:
    probabilities = _probabilities(held)
    known = (held.obs >= 0) & ~np.isnan(probabilities).any(axis=1)
    return {"Brier": _mean(brier_losses(probabilities[known], held.obs[known]))}


def brier_losses(probabilities: FloatArray, obs: IntArray) -> FloatArray:
    """Half of each row's squared errors over the classes, which for two is (p - y)²."""
    indicators = obs[:, None] == np.arange(probabilities.shape[1])
    return np.asarray(((probabilities - indicators) ** 2).sum(axis=1) / 2)


def log_losses(probabilities: FloatArray, obs: IntArray) -> FloatArray:
    of_truth = probabilities[np.arange(len(obs)), obs]
    return -np.log(of_truth.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))


def multi_class_scores(held: HeldOut) -> Scores:
    scores = {}
    if held.probabilities is not None:
        scores = log_loss_scores(held)
        scores["AUC"] = _mean_over_classes(_scored_rank_area, held)
        scores["prAUC"] = _mean_over_classes(precision_recall_area, held)
    scores |= default_scores(held)
    table = _table(held)
    by_class = class_statistics(table)
    for name in _PER_CLASS:
        if len(table) == 2:
            scores[name.replace(" ", "_")] = float(by_class[name][0])
        else:
            scores["Mean_" + name.replace(" ", "_")] = _mean(by_class[name])
    return scores


def regression_scores(pred: FloatArray, obs: FloatArray) -> Scores:
    predicted = ~np.isnan(pred)
    pred, obs = pred[predicted], obs[predicted]
    with np.errstate(all="ignore"):
        errors, known = pred - obs, ~np.isnan(obs)
        unit = safe_unit(errors)
        return {
            "RMSE": float(np.sqrt(_mean((errors / unit) ** 2)) * unit),
            "Rsquared": _squared_correlation(pred[known], obs[known]),
            "MAE": _mean(np.abs(errors)),
        }


def _squared_correlation(pred: FloatArray, obs: FloatArray) -> float:
    if len(obs) < 2 or (pred == pred[0]).all() or (obs == obs[0]).all():
        return np.nan
    pred, obs = pred / safe_unit(pred), obs / safe_unit(obs)
    a, b = (pred - _mean(pred)).astype(np.longdouble), (obs - _mean(obs)).astype(np.longdouble)
    return float(np.clip(a @ b / (np.sqrt(a @ a) * np.sqrt(b @ b)), -1, 1)) ** 2


def _mean_over_classes(area: Callable[[FloatArray, BoolArray], float], held: HeldOut) -> float:
    """The mean area of each class against the rest, over the classes that have one."""
    known = held.obs >= 0
    columns, obs = _probabilities(held)[known].T, held.obs[known]
    areas = np.array([area(column, obs == k) for k, column in enumerate(columns)])
    return _mean(areas[~np.isnan(areas)])


def _scored_rank_area(scores: FloatArray, events: BoolArray) -> float:
    scored = ~np.isnan(scores)
    return rank_area(scores[scored], events[scored])


def _mean(values: FloatArray) -> float:
    return float(extended_mean(values))


def _table(held: HeldOut) -> IntArray:
    return count_table(held.pred, held.obs, len(held.classes or ()))


def _probabilities(held: HeldOut) -> FloatArray:
    if held.probabilities is None:
        raise DataError(
            "This summary needs a column of probabilities for each class "
            f"({listing(held.classes or ())}). When training, set class_probs=True in the control."
        )
    return held.probabilities
