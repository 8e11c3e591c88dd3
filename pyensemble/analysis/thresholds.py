"""Where to cut a probability: caret's `thresholder`, and the best cut by a criterion."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyensemble.analysis.outcomes import event_scores
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import choice, flag, number
from pyensemble.core.arguments import positive as above_zero
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Table
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.metrics.agreement import accuracy_and_kappa, class_statistics, count_table
from pyensemble.metrics.curves import roc_points
from pyensemble.metrics.predictions import class_position
from pyensemble.model.adjusted import cut_at, require_two_classes
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.interface import Fitted, require_model
from pyensemble.model.results import table_order

_COSTS = ("false_negative", "false_positive")


def thresholder(
    x: Fitted,
    threshold: ArrayLike,
    final: bool = True,
    statistics: str | Sequence[str] = "all",
    *,
    positive: Hashable = None,
) -> pd.DataFrame:
    """The held-out statistics at each threshold, averaged over resamples, as caret's `thresholder`.

    Parameters
    ----------
    x : Train, CaretStack, calibrated model or fitted SuperLearner
        It needs two classes, and held-out probabilities.
    threshold : float or list of floats
        A row is called `positive` where that class's probability is strictly above the threshold.
    final : bool
        False gives every candidate, and needs `save_predictions="all"`.
    statistics : str or list of str
        Any of a confusion matrix's `by_class`, "Accuracy", "Kappa", "J" (Youden's index) and "Dist"
        (the distance from perfect sensitivity and specificity). A resample in which one is
        undefined is left out of its mean, with a warning.
    positive : label, optional
        By default the first class, as in R.

    Returns
    -------
    DataFrame
        The tuning parameters, `prob_threshold` and the statistics.

    Examples
    --------
    >>> sonar, control = pe.datasets.load_sonar(), pe.train_control("cv", class_probs=True)
    >>> model = pe.train("Class ~ V11 + V36", data=sonar, method="lda", tr_control=control, rng=1)
    >>> pe.thresholder(model, [0.3, 0.5, 0.7], statistics="J").shape[0]
    3
    """
    model = require_model(x, "thresholder")
    levels, tuned = require_two_classes(model, "thresholder"), model.tuned
    event = 0 if positive is None else class_position(positive, levels)
    cuts = sorted({number("Each threshold", cut, 0, 1) for cut in np.ravel(threshold).tolist()})
    known = list(_statistics(np.ones((2, 2), np.int64), 0))
    asked = [statistics] if isinstance(statistics, str) else list(statistics)
    names = known if "all" in asked else [choice("statistics", name, known) for name in asked]
    if not cuts or not names:
        raise ArgumentError("thresholder needs at least one threshold and one statistic.")
    model.every_held_out(tuned.method)
    candidates = [tuned.best] if flag("final", final) else table_order(tuned.grid)
    if not set(candidates) <= set(tuned.held_out):
        raise DataError(
            "final=False needs every candidate's held-out predictions. Train with "
            'train_control(save_predictions="all").'
        )
    rows, undefined = [], set[str]()
    for candidate in candidates:
        held = tuned.held_out[candidate]
        observed = tuned.dataset.outcome.values[held.rows]
        for cut in cuts:
            table = _by_resample(held, observed, cut, event, tuned.folds.pooled)[names]
            undefined.update(table.columns[table.isna().any()])
            parameters = tuned.grid[candidate] or {"parameter": "none"}
            rows.append({**parameters, "prob_threshold": cut, **table.mean()})
    if undefined:
        warn(
            f"At some thresholds {listing(sorted(undefined))} could not be computed in every "
            "resample. Those resamples are left out of the means."
        )
    return Table(rows)


def choose_threshold(
    model: Fitted,
    by: Literal["youden", "f1", "cost"] | None = None,
    *,
    positive: Hashable = None,
    costs: Mapping[str, float] | None = None,
    newdata: TableLike | None = None,
    y: VectorLike | None = None,
) -> float:
    """The best threshold on the held-out predictions, to pass to `with_threshold`.

    It lies midway between two of their probabilities. Of equally good ones it is the highest.

    Parameters
    ----------
    model : Train, CaretStack, calibrated model or fitted SuperLearner
    by : {"youden", "f1", "cost"}, optional
        The largest sensitivity plus specificity, the largest F1, or the least cost. By default
        "cost" if there are `costs`, and otherwise "youden".
    positive : label, optional
        The class whose probability is cut; by default the first. Give `with_threshold` the same.
    costs : dict, optional
        The cost of a "false_negative" (a missed `positive`) and of a "false_positive".
    newdata, y : optional
        Other rows to choose on, as for `plot_roc`.

    Examples
    --------
    >>> sonar, control = pe.datasets.load_sonar(), pe.train_control("cv", class_probs=True)
    >>> model = pe.train("Class ~ V11 + V36", data=sonar, method="lda", tr_control=control, rng=1)
    >>> pe.choose_threshold(model, costs={"false_negative": 5, "false_positive": 1}) < 0.5
    True
    """
    one = require_model(model, "choose_threshold")
    require_two_classes(one, "choose_threshold")
    default = "youden" if costs is None else "cost"
    criterion = choice("by", default if by is None else by, ("youden", "f1", "cost"))
    if (criterion == "cost") != (costs is not None):
        raise ArgumentError('by="cost" and costs= go together. Pass both, or neither.')
    _, scored = event_scores({"model": one}, newdata, y, positive, "choose_threshold")
    chances, events = scored["model"]
    starts, sensitivity, specificity = roc_points(chances, events)
    hits, alarms = sensitivity * events.sum(), (1 - specificity) * (~events).sum()
    if costs is not None:
        missed, raised = _read_costs(costs)
        merit = (missed * hits - raised * alarms) / ((missed + raised) * len(events))
    elif criterion == "f1":
        merit = 2 * hits / (hits + alarms + events.sum())
    else:
        merit = sensitivity + specificity
    cuts = _cuts_between(starts[1:])
    # No threshold calls a row whose probability is 0.
    usable = np.flatnonzero(starts > 0)
    return float(cuts[usable[merit[usable].round(12).argmax()]])


def _cuts_between(descending: FloatArray) -> FloatArray:
    """The thresholds that call no row, then the rows of each further probability."""
    above, below = np.append(1.0, descending), np.append(descending, 0.0)
    middle = (above + below) / 2
    # Neighbouring floats have no number between them.
    return np.where(middle < above, middle, below).clip(0, 1)


def _read_costs(costs: object) -> list[float]:
    if not isinstance(costs, Mapping) or set(costs) != set(_COSTS):
        raise ArgumentError(
            'costs must be a dict such as {"false_negative": 5, "false_positive": 1}, not '
            f"{costs!r:.80}."
        )
    return [above_zero(f"The cost of a {name}", costs[name]) for name in _COSTS]


def _by_resample(
    held: HeldOutPredictions, observed: IntArray, cut: float, event: int, pooled: bool
) -> pd.DataFrame:
    called = cut_at(held.matrix, cut, event)
    parts = [slice(None)] if pooled else [held.fold == fold for fold in np.unique(held.fold)]
    return pd.DataFrame(_statistics(count_table(called[p], observed[p], 2), event) for p in parts)


def _statistics(counts: IntArray, event: int) -> dict[str, float]:
    found = {name: float(values[event]) for name, values in class_statistics(counts).items()}
    found["Accuracy"], found["Kappa"] = accuracy_and_kappa(counts)
    sensitivity, specificity = found["Sensitivity"], found["Specificity"]
    distance = float(np.hypot(1 - sensitivity, 1 - specificity))
    return found | {"J": sensitivity + specificity - 1, "Dist": distance}
