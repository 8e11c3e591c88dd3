"""How well predictions rank the outcomes, and whether they mean what they say."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.analysis.comparison import Compared
from pyensemble.analysis.outcomes import comparable_models, predictions
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.metrics.curves import precision_recall_points, roc_points
from pyensemble.model.interface import Model, Predicted
from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROWS_PER_BIN = 30
_LEAST_IN_BIN = 10
_EVENTS_PER_BIN = 8
_ZOOM_BELOW = 0.7

# For each panel's title, a table for each model.
Curves = Mapping[str, Mapping[str, pd.DataFrame]]

_MOST_INSIDE = 6
_REMEDY = "Choose one class with positive=."
_UNIT = (-0.02, 1.02)


def plot_roc(
    model: Compared,
    newdata: TableLike | None = None,
    y: VectorLike | None = None,
    *,
    positive: Hashable = None,
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """ROC curves, each with its area. A stack is drawn in black over its members.

    Parameters
    ----------
    model : Train, CaretList, CaretStack, fitted SuperLearner, or a dict or list of them
    newdata : DataFrame or array, optional
        By default the curves are of the held-out predictions, pooled over the resamples.
    y : array-like, optional
        The outcomes of `newdata`; by default its own, computed as the formula says.
    positive : label, optional
        The event class. By default the first of two; more classes get a panel each.
    ax : matplotlib Axes, optional
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Species ~ .", data=iris, method_list=["lda", "rpart"], rng=1)
    >>> len(pe.plot_roc(models).axes)
    3
    """
    curves, bold = _ranking_curves(roc_points, "ROC", model, newdata, y, positive)
    return canvas.titled(draw_roc(curves, bold, ax), ax, main, xlab, ylab)


def plot_precision_recall(
    model: Compared,
    newdata: TableLike | None = None,
    y: VectorLike | None = None,
    *,
    positive: Hashable = None,
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """Precision against recall, each curve with its area as `pr_summary` computes it.

    The parameters are those of `plot_roc`. The dotted line is the class's share of the rows, which
    guessing would reach.

    Examples
    --------
    >>> sonar = pe.datasets.load_sonar()
    >>> model = pe.train("Class ~ V11 + V36", data=sonar[::2], method="lda", rng=1)
    >>> pe.plot_precision_recall(model, sonar[1::2]).axes[0].get_xlabel()
    'Recall'
    """
    points = precision_recall_points
    curves, bold = _ranking_curves(points, "precision-recall", model, newdata, y, positive)
    drawn = _draw_with_areas(curves, "recall", "precision", bold, ax, "lower left")
    for axes, (title, tables) in zip(drawn, curves.items(), strict=True):
        axes.axhline(next(iter(tables.values()))["precision"].iloc[-1], **canvas.GUIDE)
        axes.set(xlim=_UNIT, ylim=_UNIT)
        canvas.label(axes, "Recall", "Precision", title)
    return canvas.titled(canvas.finished(*drawn), ax, main, xlab, ylab)


def plot_calibration(
    model: Compared,
    newdata: TableLike | None = None,
    y: VectorLike | None = None,
    *,
    positive: Hashable = None,
    bins: int | None = None,
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """The mean outcome against the mean prediction, in equally full bins of the predictions.

    A single model also gets 95% intervals: Wilson's for a class's share, Student's for a mean.
    For a rare class the axes close in on the probabilities that occur.

    Parameters
    ----------
    model, newdata, y, positive, ax
        As for `plot_roc`, but a regression works too.
    bins : int, optional
        By default from 3 to 10: one per 30 rows, or per 8 of the rarer class if that is fewer.
        Equal predictions stay in one bin.
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> model = pe.train("target ~ .", data=pe.datasets.load_diabetes(), method="lm", rng=1)
    >>> pe.plot_calibration(model).axes[0].get_xlabel()
    'Mean prediction'
    """
    models = comparable_models(model)
    levels = next(iter(models.values())).levels
    bins = None if bins is None else whole_number("bins", bins, 2)
    events, made = _events(levels, positive), predictions(models, newdata, y)
    curves = {
        title: {name: _binned(*p.of(level), bins, bool(levels)) for name, p in made.items()}
        for title, level in zip(_titles(events, newdata), events, strict=True)
    }
    figure = draw_calibration(curves, bool(levels), _lone_stack(models), ax)
    return canvas.titled(figure, ax, main, xlab, ylab)


def _events(levels: Sequence[Hashable] | None, positive: Hashable) -> Sequence[Hashable]:
    if positive is None:
        return [None] if levels is None else levels[:1] if len(levels) == 2 else levels
    if levels is None:
        raise ArgumentError("positive names a class, but this is a regression. Leave it out.")
    if positive not in levels:
        raise ArgumentError(f"positive must be one of {listing(levels)}, not {positive!r}.")
    return [positive]


def _titles(events: Sequence[Hashable], newdata: TableLike | None) -> list[str]:
    rows = "held-out rows" if newdata is None else "new rows"
    if events[0] is None:
        return [rows.capitalize()]
    return [f"Class {name}, {rows}" for name in canvas.short_names(events, 20)]


def _lone_stack(models: dict[str, Model]) -> list[str]:
    """Several stacks could not be told apart if all were black."""
    stacks = [name for name, model in models.items() if model.members()]
    return stacks if len(stacks) == 1 else []


def _ranking_curves(
    points: Callable[[FloatArray, BoolArray], NamedTuple],
    kind: str,
    model: Compared,
    newdata: TableLike | None,
    y: VectorLike | None,
    positive: Hashable,
) -> tuple[Curves, list[str]]:
    """Each model's `points` for each event class, and the models to draw in black."""
    models = comparable_models(model)
    levels = next(iter(models.values())).levels
    if levels is None:
        raise ArgumentError(
            f"{kind} curves are for classes, and this is a regression. Try pe.plot_calibration."
        )

    def table(predicted: Predicted, level: Hashable) -> pd.DataFrame:
        scores, is_event = predicted.of(level)
        if np.ptp(is_event) == 0:
            raise DataError(
                f"{'All' if is_event[0] else 'None'} of the rows are of class {level!r}, so it has "
                f"no {kind} curve. Pass rows of every class, or choose another with positive=."
            )
        return pd.DataFrame(points(scores, is_event == 1)._asdict())

    events, made = _events(levels, positive), predictions(models, newdata, y)
    curves = {
        title: {name: table(predicted, level) for name, predicted in made.items()}
        for title, level in zip(_titles(events, newdata), events, strict=True)
    }
    return curves, _lone_stack(models)


def _bin_numbers(predicted: pd.Series, bins: int) -> pd.Series:
    """Between two large ties a bin can be left with a row or two; it joins its neighbour."""
    numbers = ((predicted.rank() - 0.5) * bins // len(predicted)).sort_values()
    sizes = numbers.groupby(numbers).transform("size")
    return numbers.where(sizes >= min(_LEAST_IN_BIN, len(numbers) / bins / 2)).ffill().bfill()


def _binned(
    predicted: FloatArray, observed: FloatArray, bins: int | None, is_share: bool
) -> pd.DataFrame:
    from scipy import stats

    rows = pd.DataFrame({"predicted": predicted, "observed": observed})
    rarer = min(observed.sum(), len(rows) - observed.sum()) if is_share else np.inf
    bins = bins or int(np.clip(min(len(rows) / _ROWS_PER_BIN, rarer / _EVENTS_PER_BIN), 3, 10))
    groups = rows.groupby(_bin_numbers(rows["predicted"], bins))
    table, outcomes = groups.mean(), groups["observed"]
    if is_share:
        tests = [stats.binomtest(int(values.sum()), len(values)) for _, values in outcomes]
        lower, upper = np.transpose([test.proportion_ci(method="wilson") for test in tests])
        return table.assign(lwr=lower, upr=upper)
    half = stats.t.ppf(0.975, outcomes.count() - 1) * outcomes.sem()
    return table.assign(lwr=table["observed"] - half, upr=table["observed"] + half)


def draw_roc(curves: Curves, bold: Collection[str] = (), ax: "Axes | None" = None) -> "Figure":
    """Tables of `specificity` and `sensitivity`; the legend gives the area under each."""
    flipped = {
        title: {name: t.assign(alarms=1 - t["specificity"]) for name, t in tables.items()}
        for title, tables in curves.items()
    }
    drawn = _draw_with_areas(flipped, "alarms", "sensitivity", bold, ax, "lower right")
    for axes, title in zip(drawn, curves, strict=True):
        _diagonal(axes, _UNIT)
        canvas.label(axes, "1 − specificity", "Sensitivity", title)
    return canvas.finished(*drawn)


def _draw_with_areas(
    curves: Curves, across: str, up: str, bold: Collection[str], ax: "Axes | None", corner: str
) -> list["Axes"]:
    """The column `up` against `across`, with the areas in a legend in that `corner`."""
    names = list(next(iter(curves.values())))
    short = canvas.short_names(names, 24)
    inside = corner if len(names) <= _MOST_INSIDE else ""
    beside = 0 if inside else canvas.legend_width([f"{name} (0.000)" for name in short])
    if len(curves) == 1:
        drawn = [canvas.panel(ax, 4.8 + beside, 4.6)]
    else:
        drawn = canvas.panels(ax, len(curves), (3.9 + beside, 3.8), _REMEDY)
    for axes, tables in zip(drawn, curves.values(), strict=True):
        lines, labels = [], []
        for k, (name, table) in enumerate(tables.items()):
            x, y = table[across].to_numpy(), table[up].to_numpy()
            # Markers are staggered, because good models' curves lie on top of each other.
            every = (0.2 * (k + 0.5) / len(names), 0.2)
            lines += axes.plot(x, y, markevery=every, **canvas.series_style(k, name in bold))
            labels.append(f"{short[k]} ({np.trapezoid(y, x):.3f})")
        canvas.add_legend(axes, lines, labels, "Model (AUC)", inside)
    return drawn


def draw_calibration(
    curves: Curves, is_probability: bool, bold: Collection[str] = (), ax: "Axes | None" = None
) -> "Figure":
    """Tables of `predicted` and `observed` by bin. A lone model gets bars from `lwr` to `upr`."""
    labels = canvas.short_names(next(iter(curves.values())))
    size = (3.7, 4.4 if len(curves) == 1 else 3.6)
    drawn = canvas.panels(ax, len(curves), size, _REMEDY, canvas.legend_width(labels))
    for axes, (title, tables) in zip(drawn, curves.items(), strict=True):
        lines = []
        for k, (name, table) in enumerate(tables.items()):
            style = canvas.series_style(k, name in bold)
            lines += axes.plot(table["predicted"], table["observed"], **style)
            if len(tables) == 1:
                axes.vlines(table["predicted"], table["lwr"], table["upr"], color=style["color"])
        if is_probability:
            _diagonal(axes, _probability_limits(tables))
            canvas.label(axes, "Predicted probability", "Observed share", title)
        else:
            ends = [*axes.get_xlim(), *axes.get_ylim()]
            _diagonal(axes, (min(ends), max(ends)))
            canvas.label(axes, "Mean prediction", "Mean outcome", title)
    canvas.add_legend(canvas.top_right(drawn), lines, labels)
    return canvas.finished(*drawn)


def _probability_limits(tables: Mapping[str, pd.DataFrame]) -> tuple[float, float]:
    """0 to 1, unless all that is drawn lies towards one end, as it does for a rare class."""
    drawn = ["predicted", "observed", *(["lwr", "upr"] if len(tables) == 1 else [])]
    values = pd.concat(tables.values())[drawn].to_numpy()
    low, high = float(values.min()), float(values.max())
    if 0 < high < _ZOOM_BELOW:
        return -0.02 * high, 1.06 * high
    if 0 < 1 - low < _ZOOM_BELOW:
        return 1 - 1.06 * (1 - low), 1 + 0.02 * (1 - low)
    return _UNIT


def _diagonal(axes: "Axes", limits: Sequence[float]) -> None:
    axes.plot(limits, limits, **canvas.GUIDE)
    # A fixed aspect would let the layout push a legend off the page.
    axes.set(xlim=limits, ylim=limits)
