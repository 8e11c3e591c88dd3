"""caret's `featurePlot`: each predictor against the outcome, before any model is fitted."""

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import choice
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.outcome import per_row, read_outcome
from pyensemble.data.schema import as_frame
from pyensemble.metrics.predictions import read_number_columns
from pyensemble.plots import canvas
from pyensemble.plots.densities import draw_densities

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FOR_CLASSES = ("strip", "box", "density", "pairs", "ellipse")
_FOR_NUMBERS = ("scatter", "pairs")
_MOST_PANELS = 64
_MOST_PAIRED = 10
_MOST_CLASSES = 30
_REMEDY = "Pass one column of x."
_ELLIPSE_LEVEL = 0.95

# The predictors of each class's rows; a regression has one group.
Groups = dict[str, pd.DataFrame]


def feature_plot(
    x: TableLike,
    y: VectorLike,
    plot: Literal["strip", "box", "density", "pairs", "ellipse", "scatter"] | None = None,
    *,
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """Each predictor against the outcome, as caret's `featurePlot`, but each on its own scale.

    Parameters
    ----------
    x : DataFrame
        Numeric predictors: up to 64, or 10 for "pairs" and "ellipse".
    y : array-like
    plot : str, optional
        For classes "strip" (the default), "box", "density", "pairs", or "ellipse", which adds to
        the pairs each class's 95% normal contour. For numbers "scatter" (the default) or "pairs".
    ax : matplotlib Axes, optional
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> len(pe.feature_plot(iris.iloc[:, :2], iris["Species"], "box").axes)
    2
    """
    frame = as_frame(x, "x")
    labels = per_row(y, frame.index, "y", isinstance(x, pd.DataFrame | pd.Series))
    (values, classes), name = read_outcome(labels), canvas.short_name(labels.name or "y")
    kinds = _FOR_NUMBERS if classes is None else _FOR_CLASSES
    what = f"plot, where y holds {'numbers' if classes is None else 'classes'},"
    kind = choice(what, kinds[0] if plot is None else plot, kinds)
    table = _numeric(frame, _MOST_PAIRED if kind in ("pairs", "ellipse") else _MOST_PANELS)
    if classes is None and kind == "scatter":
        figure = _draw_scatters(table, pd.Series(values, name=name), ax)
    elif classes is None:
        table.insert(table.shape[1], name, values, allow_duplicates=True)
        figure = _draw_pairs({"": table}, False, ax)
    elif len(classes) > _MOST_CLASSES:
        raise DataError(f"y has {len(classes):,} classes; the limit in a plot is {_MOST_CLASSES}.")
    else:
        names = canvas.short_names(classes, 20)
        figure = _draw_classes({c: table[values == k] for k, c in enumerate(names)}, kind, ax)
    return canvas.titled(figure, ax, main, xlab, ylab)


def _numeric(frame: pd.DataFrame, most: int) -> pd.DataFrame:
    if frame.empty or frame.shape[1] > most:
        raise DataError(
            f"This plot takes some rows of 1 to {most} columns, and x has {len(frame)} of "
            f"{frame.shape[1]}. Choose among the columns."
        )
    matrix = read_number_columns(frame, 'Pass x.select_dtypes("number").')
    names = canvas.short_names(frame.columns, 24)
    return pd.DataFrame(np.where(np.isfinite(matrix), matrix, np.nan), columns=names)


def _draw_scatters(table: pd.DataFrame, y: pd.Series, ax: "Axes | None") -> "Figure":
    drawn = canvas.panels(ax, table.shape[1], (3.2, 2.8), _REMEDY, sharey=True)
    for axes, (name, values) in zip(drawn, table.items(), strict=True):
        _dots(axes, values, y, 0)
        canvas.label(axes, name, y.name if canvas.starts_row(axes) else None)
    return canvas.finished(*drawn)


def _draw_classes(groups: Groups, kind: str, ax: "Axes | None") -> "Figure":
    if kind in ("pairs", "ellipse"):
        return _draw_pairs(groups, kind == "ellipse", ax)
    names = list(next(iter(groups.values())))
    samples = {name: {c: rows[name].dropna() for c, rows in groups.items()} for name in names}
    if kind == "density":
        return draw_densities(samples, ax, _REMEDY)
    drawn = canvas.panels(ax, len(names), (max(3.0, 0.3 * len(groups)), 2.8), _REMEDY)
    for axes, (name, by_class) in zip(drawn, samples.items(), strict=True):
        for k, values in enumerate(by_class.values()):
            if kind == "box":
                axes.boxplot(values, positions=[k], **canvas.box_style())
            else:
                _dots(axes, pd.Series(k + 0.5 * canvas.jitter(len(values))), values, k)
        canvas.name_columns(axes, list(groups))
        canvas.label(axes, title=name)
    return canvas.finished(*drawn)


def _draw_pairs(groups: Groups, ellipses: bool, ax: "Axes | None") -> "Figure":
    names, labels = list(next(iter(groups.values()))), list(groups)
    count = len(names) - 1
    if not count or (ax is not None and count > 1):
        raise ArgumentError("Pairs need two or more columns, and exactly two to go into one ax.")
    side, beside = max(4.4, 1.9 * count), canvas.legend_width(labels)
    cells = [(row, column) for row in range(count) for column in range(row + 1)]
    if count == 1:
        drawn = [canvas.panel(ax, side + beside, side)]
    else:
        figure = canvas.new_figure(side, side)
        drawn = [figure.add_subplot(count, count, r * count + c + 1) for r, c in cells]
    # Only the outer panels have ticks, so a predictor needs the same limits everywhere.
    limits = [_limits(values, ellipses) for _, values in pd.concat(groups.values()).items()]
    for axes, (row, column) in zip(drawn, cells, strict=True):
        for k, rows in enumerate(groups.values()):
            pair = rows.iloc[:, [column, row + 1]].dropna()
            _dots(axes, pair.iloc[:, 0], pair.iloc[:, 1], k)
            if ellipses and len(pair) > 2:
                _ellipse(axes, pair, k)
        canvas.label(axes, names[column], names[row + 1])
        if count > 1:
            axes.set(xlim=limits[column], ylim=limits[row + 1])
            axes.label_outer()
    if len(labels) > 1:
        dots = [line for line in drawn[0].lines if line.get_linestyle() == "None"]
        canvas.add_legend(drawn[0], dots, labels)
        # In a matrix, the empty triangle has room for it.
        if legend := drawn[0].get_legend():
            legend.set_in_layout(count == 1)
    return canvas.finished(*drawn)


def _limits(values: pd.Series, roomy: bool) -> tuple[float, float]:
    low, high = np.nan_to_num([values.min(), values.max()])
    margin = (0.15 if roomy else 0.05) * (high - low) or 1
    return low - margin, high + margin


def _dots(axes: "Axes", x: pd.Series, y: pd.Series, series: int) -> None:
    style = canvas.series_style(series)
    style.update(linestyle="", markersize=3.5, alpha=0.6)
    axes.plot(x.to_numpy(), y.to_numpy(), **style)


def _ellipse(axes: "Axes", pair: pd.DataFrame, series: int) -> None:
    variances, directions = np.linalg.eigh(np.cov(pair.to_numpy().T))
    radii = np.sqrt(-2 * np.log(1 - _ELLIPSE_LEVEL) * variances.clip(0))
    angles = np.linspace(0, 2 * np.pi, 100)
    outline = (directions * radii) @ [np.cos(angles), np.sin(angles)]
    style = canvas.series_style(series)
    style.update(marker="")
    axes.plot(*(outline + pair.mean().to_numpy()[:, None]), **style)
