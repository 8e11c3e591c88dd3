"""ROC and precision-recall curves of plain arrays, and the areas under them.

`events` marks the rows of the event class, and a higher score speaks for the event.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.sums import r_sum, ratio


class RocCurve(NamedTuple):
    """One point per threshold, from calling no row an event (at +inf) to calling all of them."""

    thresholds: FloatArray
    sensitivity: FloatArray
    specificity: FloatArray


class PrecisionRecall(NamedTuple):
    """One point per distinct score, from the highest down."""

    thresholds: FloatArray
    recall: FloatArray
    precision: FloatArray


class _Counts(NamedTuple):
    """How many events and other rows score at least each threshold; the first is +inf."""

    thresholds: FloatArray
    events: NDArray[Any]
    others: NDArray[Any]


def roc_points(scores: FloatArray, events: BoolArray) -> RocCurve:
    """The ROC curve of scores without NaN. A row is called an event from the threshold upwards."""
    thresholds, hits, alarms = _counts(scores, events)
    return RocCurve(thresholds, ratio(hits, hits[-1]), ratio(alarms[-1] - alarms, alarms[-1]))


def roc_area(scores: FloatArray, events: BoolArray) -> float:
    """The area under the ROC curve, without rows that lack a score; NaN if a class is absent."""
    scored = ~np.isnan(scores)
    scores, events = scores[scored], events[scored]
    if not _has_both(events):
        return np.nan
    _, sensitivity, specificity = roc_points(scores, events)
    # These trapezoids round as pROC's do, and rounding decides between tied candidates.
    return float(r_sum(np.diff(sensitivity) * ((specificity[1:] + specificity[:-1]) / 2)))


def running_area(scores: FloatArray, events: BoolArray, weights: FloatArray | None) -> float:
    """The same area, of weighted rows of both classes, rounded as ROCR rounds it."""
    _, hits, alarms = _counts(scores, events, weights)
    found, raised = hits / hits[-1], alarms / alarms[-1]
    return float(np.cumsum(0.5 * np.diff(raised) * (found[1:] + found[:-1]))[-1])


def rank_area(scores: FloatArray, events: BoolArray) -> float:
    """The same area from whole counts of ordered pairs, so that it is rounded only once."""
    if not _has_both(events):
        return np.nan
    _, hits, alarms = _counts(scores, events)
    twice_ordered = np.diff(alarms) @ (hits[1:] + hits[:-1])
    return float(twice_ordered / (2 * hits[-1] * alarms[-1]))


def precision_recall_points(scores: FloatArray, events: BoolArray) -> PrecisionRecall:
    """The curve of scores without NaN. A row is called an event from the threshold upwards."""
    thresholds, hits, alarms = (part[1:] for part in _counts(scores, events))
    return PrecisionRecall(thresholds, hits / hits[-1], hits / (hits + alarms))


def precision_recall_area(scores: FloatArray, events: BoolArray) -> float:
    """Trapezoids from the highest score onwards, as in caret: even a perfect ranking is below 1."""
    if not _has_both(events) or np.isnan(scores).any():
        return np.nan
    _, recall, precision = precision_recall_points(scores, events)
    return float(r_sum(np.diff(recall) * ((precision[1:] + precision[:-1]) / 2)))


def _has_both(events: BoolArray) -> bool:
    return bool(0 < np.count_nonzero(events) < len(events))


def _counts(scores: FloatArray, events: BoolArray, weights: FloatArray | None = None) -> _Counts:
    order = np.argsort(-scores)
    descending = scores[order]
    last_of_tie = np.flatnonzero(np.append(descending[1:] != descending[:-1], True))
    each = 1 if weights is None else weights[order]
    hits, alarms = np.cumsum(each * events[order]), np.cumsum(each * ~events[order])
    return _Counts(
        np.concatenate(([np.inf], descending[last_of_tie])),
        np.concatenate(([0], hits[last_of_tie])),
        np.concatenate(([0], alarms[last_of_tie])),
    )
