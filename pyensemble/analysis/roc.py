"""pROC's `roc`, `auc` and `coords`: the ROC curve of one set of scores, and points on it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from pyensemble.core.aliases import VectorLike
from pyensemble.core.arguments import choice, flag, fraction, number, positive
from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.core.sums import ratio
from pyensemble.data.factors import levels_of, matched_codes
from pyensemble.data.outcome import as_series, per_row
from pyensemble.metrics.curves import roc_area, roc_points
from pyensemble.metrics.predictions import read_numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Direction: TypeAlias = Literal["auto", "<", ">"]


@dataclass(frozen=True, eq=False, repr=False)
class Roc(Displayed):
    """What `roc` returns.

    Attributes
    ----------
    thresholds, sensitivities, specificities : ndarray
        A point between each two distinct scores, and one at either end. Sensitivity falls.
    auc : float
    direction : {"<", ">"}
        "<" if the controls score below the cases.
    levels : tuple
        The class of the controls, and that of the cases.
    controls, cases : ndarray
        Their scores.
    """

    thresholds: FloatArray
    sensitivities: FloatArray
    specificities: FloatArray
    auc: float
    direction: str
    levels: tuple[Hashable, Hashable]
    controls: FloatArray
    cases: FloatArray

    def plot(
        self,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """The curve, with its area in the legend."""
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.curves import draw_roc

        points = {"specificity": self.specificities[::-1], "sensitivity": self.sensitivities[::-1]}
        figure = draw_roc({f"Class {self.levels[1]}": {"Scores": pd.DataFrame(points)}}, (), ax)
        return titled(figure, ax, main, xlab, ylab)

    def _blocks(self) -> Sequence[Block]:
        return [
            "ROC curve",
            f"Data: {len(self.controls)} controls ({self.levels[0]}) {self.direction} "
            f"{len(self.cases)} cases ({self.levels[1]}).\nArea under the curve: {self.auc:.4g}",
        ]


def roc(
    response: VectorLike,
    predictor: VectorLike,
    *,
    levels: Sequence[Hashable] | None = None,
    direction: Direction = "auto",
    quiet: bool = False,
) -> Roc:
    """The ROC curve of scores, as pROC's `roc`. The classes come first, and the second is the case.

    Parameters
    ----------
    response : array-like
        The observed classes.
    predictor : array-like
        Numbers, or an ordered factor. Rows that lack either are left out, with a warning.
    levels : pair of labels, optional
        The controls' class and the cases'; by default the first two. Other rows are left out.
    direction : {"auto", "<", ">"}
        "<" says that cases score higher. "auto" compares the medians, so it flatters a model that
        is worse than chance; it warns when it chooses ">".
    quiet : bool
        Do without that warning.

    Examples
    --------
    >>> curve = pe.roc(["no", "no", "yes", "yes"], [0.1, 0.5, 0.3, 0.9])
    >>> curve.auc, curve.thresholds.tolist()
    (0.75, [-inf, 0.2, 0.4, 0.7, inf])
    """
    choice("direction", direction, ("auto", "<", ">"))
    pair, controls, cases = _controls_and_cases(response, predictor, levels)
    if direction == "auto":
        direction = "<" if np.median(controls) <= np.median(cases) else ">"
        if direction == ">" and not flag("quiet", quiet):
            warn(
                f"The cases ({pair[1]!r}) have the lower median score, so as in pROC low scores "
                'were taken to speak for them. Pass direction=">" if that is meant, or "<" if not.'
            )
    sign = 1.0 if direction == "<" else -1.0
    scores = sign * np.concatenate([controls, cases])
    events = np.arange(len(scores)) >= len(controls)
    cuts, sensitivities, specificities = (part[::-1] for part in roc_points(scores, events))
    between = (cuts[:-2] + cuts[1:-1]) / 2
    # Between neighbouring doubles the middle can round down, to a score that is not called a case.
    between = np.where(between == cuts[:-2], cuts[1:-1], between)
    thresholds = sign * np.concatenate([[-np.inf], between, [np.inf]])
    area = roc_area(scores, events)
    return Roc(thresholds, sensitivities, specificities, area, direction, pair, controls, cases)


def auc(
    response: Roc | VectorLike,
    predictor: VectorLike | None = None,
    *,
    levels: Sequence[Hashable] | None = None,
    direction: Direction = "auto",
    quiet: bool = False,
) -> float:
    """The area under a curve from `roc`, or under that of `roc`'s arguments, as pROC's `auc`.

    Examples
    --------
    >>> pe.auc([0, 0, 1, 1], [0.1, 0.5, 0.3, 0.9])
    0.75
    """
    if not isinstance(response, Roc) and predictor is not None:
        return roc(response, predictor, levels=levels, direction=direction, quiet=quiet).auc
    if isinstance(response, Roc) and predictor is None and levels is None and direction == "auto":
        return response.auc
    raise ArgumentError("Pass either the result of roc alone, or the classes and then the scores.")


def coords(
    roc: Roc,
    x: Literal["all", "best", "local maximas"] | float | Sequence[float] = "all",
    input: Literal["threshold", "specificity", "sensitivity"] = "threshold",
    ret: str | Sequence[str] = ("threshold", "specificity", "sensitivity"),
    *,
    best_method: Literal["youden", "closest.topleft"] = "youden",
    best_weights: tuple[float, float] = (1, 0.5),
) -> pd.DataFrame:
    """Points of an ROC curve, a row for each, as pROC's `coords`.

    Parameters
    ----------
    roc : Roc
    x : {"all", "best", "local maximas"}, number or numbers
        "best" gives several rows if they tie.
    input : {"threshold", "specificity", "sensitivity"}
        What the numbers in `x` are. A point between two of the curve's has no threshold.
    ret : str or list of str
        The columns, by pROC's names, such as "accuracy", "ppv", "tp" and "youden"; or "all".
    best_method : {"youden", "closest.topleft"}
    best_weights : pair of numbers
        The cost of a missed case relative to a false alarm, and the prevalence.

    Examples
    --------
    >>> pe.coords(pe.roc([0, 0, 0, 1, 1], [0.1, 0.2, 0.7, 0.6, 0.9]), "best")
       threshold  specificity  sensitivity
    0        0.4     0.666667          1.0
    """
    if not isinstance(roc, Roc):
        raise ArgumentError(f"coords takes the result of roc, not a {type(roc).__name__}.")
    choice("input", input, ("threshold", "specificity", "sensitivity"))
    choice("best_method", best_method, ("youden", "closest.topleft"))
    weight = _weight_of_specificity(best_weights)
    if isinstance(x, str):
        table = _statistics(roc, roc.thresholds, roc.specificities, roc.sensitivities, weight)
        table = _named_points(table, choice("x", x, ("all", "best", "local maximas")), best_method)
    else:
        points = [_point(roc, value, input) for value in np.ravel(x).tolist()]
        thresholds, specificities, sensitivities = np.reshape(points, (-1, 3)).T
        table = _statistics(roc, thresholds, specificities, sensitivities, weight)
    wanted = [ret] if isinstance(ret, str) else list(ret)
    known = list(table.columns)
    names = known if wanted == ["all"] else [choice("ret", name, known) for name in wanted]
    return table[names].reset_index(drop=True)


def _controls_and_cases(
    response: Any, predictor: Any, levels: Sequence[Hashable] | None
) -> tuple[tuple[Hashable, Hashable], FloatArray, FloatArray]:
    labels = as_series(response, "response")
    indexed = isinstance(response, pd.Series | pd.DataFrame)
    scores = _scores(per_row(predictor, labels.index, "predictor", indexed))
    pair = _two_levels(labels, levels)
    complete = labels.notna().to_numpy() & ~np.isnan(scores)
    if not complete.all():
        warn(f"Rows with a missing score or class were left out: {(~complete).sum()}.")
    codes = matched_codes(labels, pair)
    controls, cases = (scores[complete & (codes == k)] for k in (0, 1))
    if not (len(controls) and len(cases)):
        absent = pair[1] if len(controls) else pair[0]
        raise DataError(f"An ROC curve needs rows of two classes, but none is of class {absent!r}.")
    return pair, controls, cases


def _scores(values: pd.Series) -> FloatArray:
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        values = (values.cat.codes + 1.0).where(values.notna())
    scores = read_numbers(values, "predictor (the second argument)")
    if np.isinf(scores).any():
        raise DataError("predictor has infinite values, beyond which no threshold lies. Clip them.")
    return scores


def _two_levels(labels: pd.Series, given: Sequence[Hashable] | None) -> tuple[Hashable, Hashable]:
    levels = levels_of(labels, "response") if given is None else tuple(given)
    if given is not None and (isinstance(given, str) or not len(levels) == len(set(levels)) == 2):
        raise ArgumentError(f"levels must be the controls' class and the cases', not {given!r}.")
    if len(levels) < 2:
        raise DataError(f"An ROC curve needs two classes, but response has {len(levels)}.")
    if len(levels) > 2:
        if any(isinstance(level, float) and level % 1 for level in levels):
            raise DataError(
                f"response must hold classes, not values such as {listing(levels[:2])}. The "
                "observed classes come first, and the scores second."
            )
        warn(
            f"response has {len(levels)} classes, and as in pROC only {listing(levels[:2])} were "
            "compared. Choose two with levels=, or use col_auc for every pair."
        )
    return levels[0], levels[1]


def _weight_of_specificity(best_weights: Any) -> float:
    if np.shape(best_weights) != (2,):
        raise ArgumentError(f"best_weights must be (cost, prevalence), not {best_weights!r}.")
    cost = positive("The cost in best_weights", best_weights[0])
    prevalence = fraction("The prevalence in best_weights", best_weights[1])
    return (1 - prevalence) / (cost * prevalence)


def _named_points(table: pd.DataFrame, which: str, best_method: str) -> pd.DataFrame:
    if which == "best":
        merit = table["youden"] if best_method == "youden" else -table["closest.topleft"]
        return table[merit == merit.max()]
    if which == "all":
        return table
    # A corner has the best sensitivity for its specificity, and the other way round.
    # pROC also counts the points that find no case at all.
    is_level = table["sensitivity"].duplicated(keep="last") & (table["sensitivity"] > 0)
    return table[~(table["specificity"].duplicated() | is_level)]


def _point(curve: Roc, value: Any, given: str) -> tuple[float, float, float]:
    """The threshold, specificity and sensitivity at which `given` has this value."""
    if given == "threshold":
        value = value if value in (np.inf, -np.inf) else number("x", value)
        reaches = np.greater_equal if curve.direction == "<" else np.less_equal
        return value, np.mean(~reaches(curve.controls, value)), np.mean(reaches(curve.cases, value))
    value = number(f"A {given}", value, 0, 1)
    points = np.column_stack([curve.thresholds, curve.specificities, curve.sensitivities])
    column, rising = (1, points) if given == "specificity" else (2, points[::-1])
    k = int(np.searchsorted(rising[:, column], value))
    if rising[k, column] == value:
        return rising[k, 0], rising[k, 1], rising[k, 2]
    share = (value - rising[k - 1, column]) / (rising[k, column] - rising[k - 1, column])
    specificity, sensitivity = rising[k - 1, 1:] + share * (rising[k, 1:] - rising[k - 1, 1:])
    return np.nan, specificity, sensitivity


def _statistics(
    curve: Roc, thresholds: FloatArray, spec: FloatArray, sens: FloatArray, weight: float
) -> pd.DataFrame:
    n_controls, n_cases = len(curve.controls), len(curve.cases)
    tn, tp = spec * n_controls, sens * n_cases
    fp, fn = n_controls - tn, n_cases - tp
    accuracy, npv, ppv = (tp + tn) / (n_controls + n_cases), ratio(tn, tn + fn), ratio(tp, tp + fp)
    return pd.DataFrame(
        {"threshold": thresholds, "specificity": spec, "sensitivity": sens, "accuracy": accuracy}
        | {"tn": tn, "tp": tp, "fn": fn, "fp": fp, "npv": npv, "ppv": ppv, "fdr": 1 - ppv}
        | {"fpr": 1 - spec, "tpr": sens, "tnr": spec, "fnr": 1 - sens}
        | {"1-specificity": 1 - spec, "1-sensitivity": 1 - sens, "1-accuracy": 1 - accuracy}
        | {"1-npv": 1 - npv, "1-ppv": 1 - ppv, "precision": ppv, "recall": sens}
        | {"lr_pos": ratio(sens, 1 - spec), "lr_neg": ratio(1 - sens, spec)}
        | {"youden": sens + weight * spec}
        | {"closest.topleft": (1 - sens) ** 2 + weight * (1 - spec) ** 2}
    )
