"""Summary functions, which turn held-out predictions into named scores."""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.aliases import VectorLike
from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.design import TASK_WORDS, Task, task_of
from pyensemble.metrics import scores
from pyensemble.metrics.predictions import HeldOut, read_frame, read_pair, summary_frame
from pyensemble.metrics.scores import Scores

SummaryFunction = Callable[..., Any]
Levels = Sequence[Hashable] | None


def post_resample(pred: VectorLike, obs: VectorLike) -> pd.Series:
    """RMSE, Rsquared and MAE of numbers, or Accuracy and Kappa of classes.

    Rsquared is the squared correlation. Rows without a prediction are left out.

    Examples
    --------
    >>> pe.post_resample(["a", "a", "b", "b"], ["a", "b", "b", "b"]).to_dict()
    {'Accuracy': 0.75, 'Kappa': 0.5}
    """
    return pd.Series(scores.default_scores(read_pair(pred, obs)))


def default_summary(data: pd.DataFrame, lev: Levels = None, model: str | None = None) -> pd.Series:
    """RMSE, Rsquared and MAE for regression; Accuracy and Kappa for classes.

    Parameters
    ----------
    data : DataFrame
        The columns obs and pred and, for the summaries that use them, one column of probabilities
        named after each class.
    lev : sequence, optional
        The classes, the event first. By default, the levels of obs.
    model : str, optional
        The method's name, which no built-in summary uses.

    Examples
    --------
    >>> pe.default_summary(pd.DataFrame({"obs": [1.0, 2.0, 3.0], "pred": [3.0, 4.0, 5.0]}))
    RMSE        2.0
    Rsquared    1.0
    MAE         2.0
    dtype: float64
    """
    return _summarise(default_summary, data, lev)


def two_class_summary(
    data: pd.DataFrame, lev: Levels = None, model: str | None = None
) -> pd.Series:
    """ROC (the area under that curve), Sens and Spec, with the first class as the event.

    It needs class probabilities. The parameters are those of `default_summary`.
    """
    return _summarise(two_class_summary, data, lev)


def pr_summary(data: pd.DataFrame, lev: Levels = None, model: str | None = None) -> pd.Series:
    """AUC (under the precision-recall curve), Precision, Recall and F of the first of two classes.

    It needs class probabilities. The parameters are those of `default_summary`.
    """
    return _summarise(pr_summary, data, lev)


def mn_log_loss(data: pd.DataFrame, lev: Levels = None, model: str | None = None) -> pd.Series:
    """logLoss: the mean of minus the log of the probability given to the observed class.

    Probabilities are held within 1e-15 of 0 and 1. The parameters are those of `default_summary`.
    """
    return _summarise(mn_log_loss, data, lev)


def brier_summary(data: pd.DataFrame, lev: Levels = None, model: str | None = None) -> pd.Series:
    """Brier: the mean squared error of a class's probability, from 0 (perfect) to 1.

    For more than two classes it is half the sum over them. The parameters are `default_summary`'s.

    Examples
    --------
    >>> rows = {"obs": ["a", "b"], "pred": ["a", "a"], "a": [1, 0.5], "b": [0, 0.5]}
    >>> pe.brier_summary(pd.DataFrame(rows)).to_dict()
    {'Brier': 0.125}
    """
    return _summarise(brier_summary, data, lev)


def multi_class_summary(
    data: pd.DataFrame, lev: Levels = None, model: str | None = None
) -> pd.Series:
    """Accuracy, Kappa and means over the classes of F1, Sensitivity and seven more statistics.

    With class probabilities, logLoss, AUC (ROC) and prAUC come first. For two classes the
    statistics are the first class's, without "Mean_". The parameters are `default_summary`'s.
    """
    return _summarise(multi_class_summary, data, lev)


class _BuiltIn(NamedTuple):
    function: SummaryFunction
    compute: Callable[[HeldOut], Scores]
    tasks: tuple[Task, ...]
    needs_probabilities: bool


_SIMPLEST_FIRST = (
    _BuiltIn(default_summary, scores.default_scores, ("regression", "binary", "multiclass"), False),
    _BuiltIn(two_class_summary, scores.two_class_scores, ("binary",), True),
    _BuiltIn(mn_log_loss, scores.log_loss_scores, ("binary", "multiclass"), True),
    _BuiltIn(brier_summary, scores.brier_scores, ("binary", "multiclass"), True),
    _BuiltIn(pr_summary, scores.precision_recall_scores, ("binary",), True),
    _BuiltIn(multi_class_summary, scores.multi_class_scores, ("binary", "multiclass"), False),
)
_LOSSES = ("RMSE", "MAE", "logLoss", "Brier")


def score(summary_function: SummaryFunction, held_out: HeldOut, model_name: str) -> Scores:
    """The scores of one candidate on one resample."""
    built_in = _built_in(summary_function)
    if built_in is not None:
        return built_in.compute(held_out)
    lev = None if held_out.classes is None else list(held_out.classes)
    return _as_scores(_call(summary_function, summary_frame(held_out), lev, model_name))


def is_built_in(summary_function: SummaryFunction) -> bool:
    return _built_in(summary_function) is not None


def metric_names(
    summary_function: SummaryFunction, task: Task, class_probs: bool
) -> tuple[str, ...] | None:
    """What a built-in summary computes for this task, in order; None for a user's function."""
    built_in = _built_in(summary_function)
    if built_in is None:
        return None
    _check_task(built_in, task)
    return _names(built_in, task, class_probs)


def needs_probabilities(summary_function: SummaryFunction) -> bool:
    """Whether a summary is known to be unable to work without class probabilities."""
    built_in = _built_in(summary_function)
    return built_in is not None and built_in.needs_probabilities


def summary_with(metric: str, task: Task) -> SummaryFunction | None:
    """The simplest built-in summary that computes `metric`, given class probabilities."""
    if metric == "AUC" and task == "binary":
        # pr_summary has an "AUC" too, but whoever asks by name alone expects the ROC curve's.
        return multi_class_summary
    suited = (built_in for built_in in _SIMPLEST_FIRST if task in built_in.tasks)
    return next((b.function for b in suited if metric in _names(b, task, True)), None)


def metrics_for(task: Task) -> list[str]:
    """Every metric that a built-in summary computes for this task."""
    suited = (built_in for built_in in _SIMPLEST_FIRST if task in built_in.tasks)
    return list(dict.fromkeys(name for b in suited for name in _names(b, task, True)))


def maximizes(metric: str) -> bool | None:
    """Whether more is better; None for a metric that no built-in summary computes."""
    if not any(summary_with(metric, task) for task in TASK_WORDS):
        return None
    return metric not in _LOSSES


def _built_in(function: SummaryFunction) -> _BuiltIn | None:
    return next((b for b in _SIMPLEST_FIRST if b.function is function), None)


def _names(built_in: _BuiltIn, task: Task, class_probs: bool) -> tuple[str, ...]:
    """Read off the scores of no rows at all, so that names and arithmetic cannot drift apart."""
    nothing = np.empty(0, dtype=np.int64)
    classes = {"regression": None, "binary": (0, 1), "multiclass": (0, 1, 2)}[task]
    has_probabilities = class_probs or built_in.needs_probabilities
    probabilities = np.empty((0, len(classes))) if classes and has_probabilities else None
    return tuple(built_in.compute(HeldOut(nothing, nothing, probabilities, classes)))


def _check_task(built_in: _BuiltIn, task: Task) -> None:
    if task not in built_in.tasks:
        suited = ", ".join(b.function.__name__ for b in _SIMPLEST_FIRST if task in b.tasks)
        advice = ' If the numbers stand for classes, convert them with .astype("category").'
        raise ArgumentError(
            f"{built_in.function.__name__} cannot score {TASK_WORDS[task]}. Use {suited}, or a "
            f"function of your own.{advice if task == 'regression' else ''}"
        )


def _summarise(function: SummaryFunction, data: pd.DataFrame, lev: Levels) -> pd.Series:
    held = read_frame(data, lev)
    built_in = next(b for b in _SIMPLEST_FIRST if b.function is function)
    _check_task(built_in, task_of(held.classes))
    return pd.Series(built_in.compute(held))


def _call(function: SummaryFunction, data: pd.DataFrame, lev: Levels, model: str) -> Any:
    """Pass `lev` and `model` by name where the function has those names, otherwise by position."""
    offered = {"lev": lev, "model": model}
    signature = inspect.signature(function)
    positional: list[Any] = []
    named: dict[str, Any] = {}
    for parameter in signature.parameters.values():
        by_position = parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        if parameter.kind is parameter.VAR_POSITIONAL and not named:
            positional += [data, lev, model][len(positional) :]
        elif by_position and not positional:
            positional.append(data)
        elif parameter.name in offered and parameter.kind is not parameter.POSITIONAL_ONLY:
            named[parameter.name] = offered[parameter.name]
        elif by_position and not named and parameter.default in (parameter.empty, None):
            # A parameter with a real default, such as `beta=2`, is the user's own setting.
            positional += [lev, model][len(positional) - 1 :][:1]
    try:
        signature.bind(*positional, **named)
    except TypeError as error:
        raise ArgumentError(
            f"summary_function must take (data, lev=None, model=None), not {signature}."
        ) from error
    return function(*positional, **named)


def _as_scores(result: Any) -> Scores:
    if not isinstance(result, Mapping | pd.Series) or not len(result):
        raise ArgumentError(
            "summary_function must return a dict or Series of named scores, such as "
            f"{{'MAPE': 0.12}}, but returned {result!r:.80}."
        )
    found = dict(result.items())
    if len(found) < len(result) or not all(isinstance(name, str) for name in found):
        raise ArgumentError(
            "summary_function must give each score a name of its own, as text, but the names are "
            f"{listing(result.keys(), 30)}."
        )
    return {str(name): _as_score(str(name), value) for name, value in found.items()}


def _as_score(name: str, value: Any) -> float:
    if value is None or value is pd.NA:
        return np.nan
    if isinstance(value, np.ndarray | np.bool_) and value.size == 1:
        value = value.item()
    if not isinstance(value, Real):
        raise ArgumentError(
            f"summary_function must return one number per name, but {name!r} is {value!r:.80}."
        )
    return float(value)
