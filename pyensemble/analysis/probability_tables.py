"""What predicted probabilities are worth: caret's `lift` and `calibration`, and the slope."""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyensemble.analysis.comparison import Compared
from pyensemble.analysis.outcomes import event_class, event_scores
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import choice, fraction, number, whole_number
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.config import get_config
from pyensemble.core.display import Block, Displayed, Table
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.core.sums import ratio
from pyensemble.data.formula import parse_formula
from pyensemble.data.schema import as_frame
from pyensemble.metrics.ranking import read_scored

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Scored = Mapping[str, tuple[FloatArray, BoolArray]]

_LEAST_PROBABILITY = 1e-8
_MOST_CUTS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Lift(Displayed):
    """What `lift` returns.

    Attributes
    ----------
    data : DataFrame
        caret's table. For each model (`liftModelVar`) and each of its `cuts`: the `n` rows that
        score at least that, the `events` among them, `Sn`, `Sp`, the events' share of those rows
        (`EventPct`) and of all events (`CumEventPct`), the `lift`, and `CumTestedPct`.
    positive : label
    pct : float
        The percentage of rows that are events.
    """

    data: pd.DataFrame
    positive: Hashable
    pct: float

    def plot(
        self,
        plot: Literal["gain", "lift"] = "gain",
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """The events found against the rows tested, or the lift against the cut-off."""
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.probability_curves import draw_lift

        figure = draw_lift(self.data, self.pct, choice("plot", plot, ("gain", "lift")), ax)
        return titled(figure, ax, main, xlab, ylab)

    def _blocks(self) -> Sequence[Block]:
        models = ", ".join(self.data["liftModelVar"].unique())
        return ["Lift", f"Models: {models}\nEvent: {self.positive} ({self.pct:.3g}%)"]


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Displayed):
    """What `calibration` returns.

    Attributes
    ----------
    data : DataFrame
        caret's table. For each model (`calibModelVar`) and `bin`: the `Percent` of its rows that
        are events, with exact 95% limits `Lower` and `Upper`, the `Count` of *events*, and the
        bin's `midpoint`. As in R an empty bin has a `Percent` of 0; its limits are missing.
    positive : label
    """

    data: pd.DataFrame
    positive: Hashable

    def plot(
        self,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """The observed percentage against the midpoint, for the bins that have rows."""
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.probability_curves import draw_equal_bins

        return titled(draw_equal_bins(self.data, self.positive, ax), ax, main, xlab, ylab)

    def _blocks(self) -> Sequence[Block]:
        return [f"Calibration of the probability of {self.positive}", self.data]


def lift(
    x: str | Compared,
    data: TableLike | None = None,
    positive: Hashable = None,
    *,
    cuts: int | ArrayLike | None = None,
    labels: Mapping[str, str] | None = None,
) -> Lift:
    """How many of the events are among the highest-scoring rows, as caret's `lift`.

    With several models caret multiplies `events` and `n` by their number; only `as_r` does that.

    Parameters
    ----------
    x : str, or fitted models
        A formula such as "obs ~ model_a + model_b", over columns of classes and of scores; or
        anything that `plot_roc` takes.
    data : DataFrame, optional
        The formula's table, or new rows with their outcome. Without it, models show their
        held-out predictions.
    positive : label, optional
        R's `class`: the one that a high score speaks for. By default the first.
    cuts : int or list of floats, optional
        So many evenly spaced cuts from 0 to 1, or these. By default every distinct score.
    labels : dict, optional
        Other names for the models.

    Examples
    --------
    >>> rows = pd.DataFrame({"obs": ["a", "b", "a", "b"], "p": [0.9, 0.6, 0.4, 0.1]})
    >>> pe.lift("obs ~ p", rows).data["CumEventPct"].tolist()
    [0.0, 50.0, 50.0, 100.0, 100.0, 100.0]
    """
    event, scored = _scored(x, data, positive, "lift")
    given = None if cuts is None else _cut_points(cuts, 0)
    if unknown := [name for name in labels or {} if name not in scored]:
        raise ArgumentError(f"labels names {listing(unknown)}; the models are {listing(scored)}.")
    tables = [
        _lift_table((labels or {}).get(name, name), *pair, given) for name, pair in scored.items()
    ]
    table = pd.concat(tables, ignore_index=True)
    if get_config()["as_r"] and len(scored) > 1:
        warn(f"As in R, events and n are multiplied by the number of models, {len(scored)}.")
        table[["events", "n"]] *= len(scored)
    return Lift(Table(table), event, float(100 * next(iter(scored.values()))[1].mean()))


def calibration(
    x: str | Compared,
    data: TableLike | None = None,
    positive: Hashable = None,
    cuts: int | ArrayLike = 11,
) -> Calibration:
    """The events' share in equally wide bins of probability, as caret's `calibration`.

    For rare events most such bins are empty; `plot_calibration` uses equally full ones.

    Parameters
    ----------
    x, data, positive : as for `lift`
    cuts : int or list of floats
        The number of bins, or their edges. Each bin includes its upper edge.

    Examples
    --------
    >>> rows = pd.DataFrame({"obs": ["a", "b", "a", "b"], "p": [0.9, 0.6, 0.7, 0.1]})
    >>> pe.calibration("obs ~ p", rows, cuts=2).data["Count"].tolist()
    [0, 2]
    """
    event, scored = _scored(x, data, positive, "calibration")
    edges = _cut_points(cuts, 1)
    _require_probabilities(scored)
    tables = [_bin_table(name, *pair, edges) for name, pair in scored.items()]
    return Calibration(Table(pd.concat(tables, ignore_index=True)), event)


def calibration_scores(
    model: str | Compared,
    newdata: TableLike | None = None,
    y: VectorLike | None = None,
    *,
    positive: Hashable = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Whether probabilities are right on average and in their spread, with the Brier score.

    Parameters
    ----------
    model, newdata, y, positive
        As for `plot_roc`; or a formula and its table, as for `lift`.
    level : float
        Of the Wald intervals.

    Returns
    -------
    DataFrame
        A row per model: the `observed` share of the class, the mean `predicted`, `Brier`, and the
        calibration `intercept` and `slope`, each with `_lwr` and `_upr`. The intercept is the shift
        in log odds that the predictions need: ideally 0, and negative if they are too high. The
        slope is that of a logistic regression on their log odds: ideally 1, and below it if they
        are too extreme. It is missing for predictions that are constant or separate the classes.

    Examples
    --------
    >>> sonar = pe.datasets.load_sonar()
    >>> model = pe.fit("Class ~ V11 + V36", data=sonar, method="glm", family="binomial")
    >>> pe.calibration_scores(model, sonar)["slope"].round(3).tolist()
    [1.0]
    """
    level = fraction("level", level)
    _, scored = _scored(model, newdata, positive, "calibration_scores", y)
    _require_probabilities(scored)
    return Table([_calibration_row(*pair, level) for pair in scored.values()], list(scored))


def _scored(
    x: str | Compared,
    data: TableLike | None,
    positive: Hashable,
    function: str,
    y: VectorLike | None = None,
) -> tuple[Hashable, Scored]:
    if not isinstance(x, str):
        return event_scores(x, data, y, positive, function)
    frame = as_frame(data, "data")
    formula = parse_formula(x, list(frame.columns))
    columns = [formula.variables[term[0]] for term in formula.terms if len(term) == 1]
    is_plain = len(columns) == len(formula.terms) and all(c.kind == "name" for c in columns)
    if not (formula.has_response and columns and is_plain) or y is not None:
        raise ArgumentError(
            f'{function} takes a formula such as "obs ~ model_a + model_b", which names the '
            f"observed classes and columns of scores, not {x!r}."
        )
    read = read_scored(frame[[column.text for column in columns]], formula.response(frame))
    event = event_class(read.classes, positive, function)
    events = read.codes == read.classes.index(event)
    pairs = zip(read.names, read.scores.T, strict=True)
    return event, {str(name): (scores, events) for name, scores in pairs}


def _require_probabilities(scored: Scored) -> None:
    if outside := [name for name, (p, _) in scored.items() if ((p < 0) | (p > 1)).any()]:
        raise DataError(f"{listing(outside)} must hold probabilities, from 0 to 1.")


def _cut_points(cuts: int | ArrayLike, extra: int) -> FloatArray:
    """Ascending points that include 0 and 1. One number asks for that many and `extra`."""
    given = np.ravel(cuts).tolist()
    if len(given) != 1:
        return np.unique([0.0, *(number("Each cut", cut, 0, 1) for cut in given), 1.0])
    count = whole_number("A single value of cuts", given[0], 2 - extra, _MOST_CUTS) + extra
    # The two round differently, which decides the side of a probability such as 0.3.
    return np.arange(count) / (count - 1) if extra else np.linspace(0, 1, count)


def _lift_table(
    name: str, scores: FloatArray, is_event: BoolArray, given: FloatArray | None
) -> pd.DataFrame:
    cuts = pd.unique(np.array([1, *np.unique(scores)[::-1], 0])) if given is None else given[::-1]
    total, n_events = len(scores), int(is_event.sum())
    n = total - np.sort(scores).searchsorted(cuts)
    events = n_events - np.sort(scores[is_event]).searchsorted(cuts)
    share = ratio(events, n)
    columns = {
        "liftModelVar": name,
        "cuts": cuts,
        "events": events,
        "n": n,
        "Sn": events / n_events,
        "Sp": 1 - (n - events) / (total - n_events),
        "EventPct": 100 * np.nan_to_num(share),
        "CumEventPct": 100 * events / n_events,
        "lift": share / (n_events / total),
        "CumTestedPct": 100 * n / total,
    }
    return pd.DataFrame(columns)


def _bin_table(
    name: str, chances: FloatArray, is_event: BoolArray, edges: FloatArray
) -> pd.DataFrame:
    from scipy.stats import binomtest

    bins = np.maximum(edges.searchsorted(chances) - 1, 0)
    sizes, events = (np.bincount(b, minlength=len(edges) - 1) for b in (bins, bins[is_event]))
    limits = [
        binomtest(k, n).proportion_ci() if n else (np.nan, np.nan)
        for k, n in zip(events.tolist(), sizes.tolist(), strict=True)
    ]
    lower, upper = 100 * np.transpose(limits)
    columns = {
        "calibModelVar": name,
        "bin": _bin_names(edges),
        "Percent": 100 * np.nan_to_num(ratio(events, sizes)),
        "Lower": lower,
        "Upper": upper,
        "Count": events,
        "midpoint": 50 * (edges[1:] + edges[:-1]),
    }
    return pd.DataFrame(columns)


def _bin_names(edges: FloatArray) -> list[str]:
    """As R's `cut` writes them: three digits, or as many as tell the edges apart."""
    for digits in range(3, 18):
        texts = [f"{edge:.{digits}g}" for edge in edges]
        if len(set(texts)) == len(texts):
            break
    return [f"{'(' if k else '['}{a},{b}]" for k, (a, b) in enumerate(itertools.pairwise(texts))]


def _calibration_row(chances: FloatArray, events: BoolArray, level: float) -> dict[str, float]:
    from scipy.special import logit
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    def last_coefficient(name: str, x: FloatArray, offset: FloatArray | None) -> dict[str, float]:
        model = GLM(events.astype(np.float64), x, Binomial(), offset)
        start = np.zeros(x.shape[1]) if offset is None else [_shift(offset, events)]
        # Standard errors come from the step before the last, so the second fit starts at the end.
        fitted = model.fit(model.fit(start).params)
        lower, upper = fitted.conf_int(1 - level)[-1]
        return {name: fitted.params[-1], f"{name}_lwr": lower, f"{name}_upr": upper}

    odds = logit(chances.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))
    ones, brier = np.ones((len(odds), 1)), np.mean((chances - events) ** 2)
    row = {"observed": events.mean(), "predicted": chances.mean(), "Brier": brier}
    row |= last_coefficient("intercept", ones, odds)
    overlap = min(odds[events].max(), odds[~events].max())
    if overlap <= max(odds[events].min(), odds[~events].min()):
        return row | dict.fromkeys(("slope", "slope_lwr", "slope_upr"), np.nan)
    return row | last_coefficient("slope", np.column_stack([ones, odds]), None)


def _shift(odds: FloatArray, events: BoolArray) -> float:
    """The intercept by bisection, since Fisher scoring overshoots from probabilities near 0."""
    from scipy.optimize import brentq
    from scipy.special import expit

    return float(brentq(lambda shift: expit(odds + shift).sum() - events.sum(), -60, 60))
