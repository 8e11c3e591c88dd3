"""The uncertainty of ROC areas, by the method of DeLong, DeLong and Clarke-Pearson (1988)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import choice, fraction
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.display import Block, Displayed, Table
from pyensemble.core.errors import DataError, warn
from pyensemble.data.outcome import as_series, per_row
from pyensemble.metrics.curves import rank_area
from pyensemble.metrics.ranking import events_of, read_scored

_ALTERNATIVES = {"two.sided": "differs from", "greater": "is above", "less": "is below"}


@dataclass(frozen=True, eq=False, repr=False)
class DeLongTest(Displayed):
    """What `delong_test` returns.

    Attributes
    ----------
    auc_a, auc_b : float
    statistic, pvalue : float
        The difference in standard errors, and its normal p-value.
    conf_int : (float, float)
        A two-sided interval for `auc_a - auc_b`, at `level`.
    """

    auc_a: float
    auc_b: float
    statistic: float
    pvalue: float
    conf_int: tuple[float, float]
    level: float
    alternative: str

    def _blocks(self) -> Sequence[Block]:
        lower, upper = self.conf_int
        return [
            "DeLong's test for two correlated ROC curves",
            f"AUC of a = {self.auc_a:.4f}, AUC of b = {self.auc_b:.4f}\n"
            f"Z = {self.statistic:.4f}, p-value = {self.pvalue:.4g} "
            f"(alternative: a's area {_ALTERNATIVES[self.alternative]} b's)\n"
            f"{self.level * 100:g}% interval for a - b: ({lower:.4f}, {upper:.4f})",
        ]


def auc_ci(
    x: TableLike, y: VectorLike, positive: Hashable = None, *, level: float = 0.95
) -> pd.DataFrame:
    """Each column's ROC area with DeLong's confidence interval, as pROC's `ci.auc`.

    Parameters
    ----------
    x : DataFrame, Series or array
        Scores. Rows with a missing score or class are left out of every column, with a warning.
    y : array-like
        The observed classes.
    positive : label, optional
        The class that a high score speaks for, against all others. By default the first of two;
        unlike pROC, this never guesses the direction from the scores.
    level : float

    Returns
    -------
    DataFrame
        A row per column of `x`: `auc`, its standard error `se`, and `lwr` and `upr` within 0 and 1.

    Examples
    --------
    >>> sonar = pe.datasets.load_sonar()
    >>> pe.auc_ci(sonar[["V11"]], sonar["Class"], positive="M").round(2)
          auc    se   lwr   upr
    V11  0.78  0.03  0.72  0.85
    """
    reach = _reach(level)
    scored = read_scored(x, y)
    events = events_of(scored, positive)
    auc = np.array([rank_area(scores, events) for scores in scored.scores.T])
    se = np.array([_error(_placements(scores, events), events) for scores in scored.scores.T])
    if np.isin(auc, (0, 1)).any():
        warn("An area of exactly 0 or 1 gets an interval of no width, which overstates certainty.")
    bounds = {"lwr": (auc - reach * se).clip(0, 1), "upr": (auc + reach * se).clip(0, 1)}
    return Table({"auc": auc, "se": se, **bounds}, scored.names)


def delong_test(
    a: VectorLike,
    b: VectorLike,
    y: VectorLike,
    positive: Hashable = None,
    *,
    alternative: Literal["two.sided", "greater", "less"] = "two.sided",
    level: float = 0.95,
) -> DeLongTest:
    """Whether two models' ROC areas on the same rows differ, as pROC's paired `roc.test`.

    Parameters
    ----------
    a, b : array-like
        Two models' scores for the same class, on rows that neither was trained on.
    y, positive, level : as for `auc_ci`
    alternative : {"two.sided", "greater", "less"}
        "greater" asks whether `a` has the larger area.

    Examples
    --------
    >>> sonar = pe.datasets.load_sonar()
    >>> pe.delong_test(sonar["V11"], sonar["V1"], sonar["Class"]).pvalue < 0.05
    True
    """
    reach = _reach(level)
    choice("alternative", alternative, _ALTERNATIVES)
    scored = read_scored(_side_by_side(a, b), y)
    events = events_of(scored, positive)
    auc_a, auc_b = (rank_area(scores, events) for scores in scored.scores.T)
    of_a, of_b = (_placements(scores, events) for scores in scored.scores.T)
    gap, se = auc_a - auc_b, _error(of_a - of_b, events)
    with np.errstate(divide="ignore"):
        z = float(np.divide(gap, se)) if gap else 0.0
    interval = (gap - reach * se, gap + reach * se)
    return DeLongTest(auc_a, auc_b, z, _p_value(z, alternative), interval, level, alternative)


def area_influences(scores: FloatArray, events: BoolArray) -> FloatArray:
    """Each row's part in the error of the ROC area. Their squares add up to DeLong's variance."""
    placements, n = _placements(scores, events), len(scores)
    _error(placements, events)  # Refuses a class of one row.
    parts = np.empty(n)
    for own, sign in ((events, 1), (~events, -1)):
        size = own.sum()
        parts[own] = sign * (placements[own] - placements[own].mean()) / np.sqrt(size * (size - 1))
    return parts


def _side_by_side(a: Any, b: Any) -> Any:
    """Both scores in one table, which has an index only if one of them brought it."""
    indexed = [scores for scores in (a, b) if isinstance(scores, pd.Series | pd.DataFrame)]
    index = (indexed[0] if indexed else as_series(a, "a")).index
    table = pd.DataFrame({"a": per_row(a, index, "a").array, "b": per_row(b, index, "b").array})
    return table.set_axis(index) if indexed else table.to_numpy()


def _placements(scores: FloatArray, events: BoolArray) -> FloatArray:
    """For each row, the share of the other class that it outscores, ties counting half."""
    shares = np.empty(len(scores))
    for own in (events, ~events):
        others = np.sort(scores[~own])
        twice = others.searchsorted(scores[own], "left") + others.searchsorted(scores[own], "right")
        shares[own] = twice / (2 * len(others))
    return shares


def _error(placements: FloatArray, events: BoolArray) -> float:
    sides = placements[events], placements[~events]
    if min(map(len, sides)) < 2:
        raise DataError("A standard error needs at least two rows of each class, but one has one.")
    return float(np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides)))


def _reach(level: float) -> float:
    return NormalDist().inv_cdf((1 + fraction("level", level)) / 2)


def _p_value(z: float, alternative: str) -> float:
    from scipy.special import ndtr

    tails = {"two.sided": 2 * ndtr(-abs(z)), "greater": ndtr(-z), "less": ndtr(z)}
    return float(tails[alternative])
