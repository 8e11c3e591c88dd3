"""Rules that choose one candidate from a table of scores."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, FitError, warn

RuleName = Literal["best", "oneSE", "tolerance"]
RULES = get_args(RuleName)
Rule = str | Callable[[pd.DataFrame, str, bool], Any]

_TOLERANCE_PERCENT = 1.5


def select_candidate(
    rule: Rule, results: pd.DataFrame, metric: str, maximize: bool, n_resamples: int
) -> int:
    """The position of the chosen row in `results`, which is sorted simplest first.

    "best" takes the first best score, "oneSE" the first within one standard error of the best,
    and "tolerance" the first that is less than 1.5% worse. A missing score never wins.
    """
    scores = results[metric].to_numpy(dtype=np.float64)
    if np.isnan(scores).all():
        raise FitError(
            f"{metric} is missing for every candidate, so none can be chosen. It may be undefined "
            "on these held-out rows (one class only, or constant predictions); try another metric "
            "or fewer folds."
        )
    if callable(rule):
        return _checked(rule(results.reset_index(drop=True), metric, maximize), scores, metric)
    losses = -scores if maximize else scores
    best = int(np.argmax(losses == np.nanmin(losses)))
    if choice("selection_function", rule, RULES) == "best" or len(losses) == 1:
        return best
    if rule == "tolerance":
        return _within_tolerance(losses, best)
    spread = results[metric + "SD"].iloc[best] if metric + "SD" in results else np.nan
    return _within_one_error(losses, best, spread / math.sqrt(n_resamples))


def _within_one_error(losses: FloatArray, best: int, standard_error: float) -> int:
    if math.isnan(standard_error):
        warn(
            'The "oneSE" rule needs scores from at least two resamples to have a standard error, '
            "so the best candidate was chosen instead."
        )
        return best
    return int(np.argmax(losses <= losses[best] + standard_error))


def _within_tolerance(losses: FloatArray, best: int) -> int:
    # caret divides by the signed best score, and so accepts anything once that is negative.
    with np.errstate(divide="ignore", invalid="ignore"):
        close = (losses - losses[best]) / abs(losses[best]) * 100 < _TOLERANCE_PERCENT
    close[best] = True
    return int(np.argmax(close))


def _checked(position: Any, scores: FloatArray, metric: str) -> int:
    is_number = isinstance(position, Real) and not isinstance(position, bool)
    if not is_number or position not in range(len(scores)):
        raise ArgumentError(
            f"selection_function must return a row position from 0 to {len(scores) - 1}, "
            f"not {position!r:.80}."
        )
    if np.isnan(scores[int(position)]):
        raise ArgumentError(f"selection_function chose row {position}, whose {metric} is missing.")
    return int(position)
