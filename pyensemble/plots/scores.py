"""Models' scores side by side: intervals, boxes and scatters."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import ArgumentError
from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_IN_MATRIX = 10


def draw_scores(table: pd.DataFrame, ax: "Axes | None" = None) -> "Figure":
    """Each `model_name`'s `value` of its `metric`, give or take one `sd`."""
    if table["value"].isna().all():
        raise ArgumentError('There are no scores to plot. Train with a control other than "none".')
    metrics = table["metric"].unique()
    names = table["model_name"].astype(str)
    value, sd = table["value"], table["sd"]
    intervals = pd.DataFrame({"value": value, "lwr": value - sd, "upr": value + sd})
    intervals.index = names if len(metrics) == 1 else names + " (" + table["metric"] + ")"
    metric = canvas.short_name(metrics[0]) if len(metrics) == 1 else "Score"
    return draw_intervals({f"{metric}, mean ± sd" if sd.notna().any() else metric: intervals}, ax)


def draw_intervals(
    tables: Mapping[str, pd.DataFrame], ax: "Axes | None" = None, zero_line: bool = False
) -> "Figure":
    """A panel per axis label, and in it a dot at each row's `value` on a bar `lwr` to `upr`."""
    drawn = _row_panels(list(tables), next(iter(tables.values())).index, ax, zero_line)
    for axes, table in zip(drawn, tables.values(), strict=True):
        rows = np.arange(len(table))
        axes.hlines(rows, table["lwr"], table["upr"], color=canvas.BLUE, linewidth=1.5)
        axes.plot(table["value"].to_numpy(), rows, "o", color=canvas.BLUE)
    return canvas.finished(*drawn)


def draw_boxes(
    tables: Mapping[str, pd.DataFrame], ax: "Axes | None" = None, zero_line: bool = False
) -> "Figure":
    """A panel per axis label, and in it a box for each column of its table."""
    from matplotlib.cbook import boxplot_stats

    drawn = _row_panels(list(tables), next(iter(tables.values())).columns, ax, zero_line)
    for axes, table in zip(drawn, tables.values(), strict=True):
        axes.bxp(
            boxplot_stats([scores.dropna().to_numpy() for _, scores in table.items()]),
            range(table.shape[1]),
            manage_ticks=False,
            **canvas.box_style(),
            **_horizontal(),
        )
    return canvas.finished(*drawn)


def draw_scatter(pair: pd.DataFrame, metric: str, ax: "Axes | None" = None) -> "Figure":
    """The second column against the first, with the line on which they are equal."""
    axes = canvas.panel(ax, 4.4, 4.4)
    _scatter(axes, pair.iloc[:, 0], pair.iloc[:, 1], _limits(pair))
    first, second = canvas.short_names(pair.columns)
    canvas.label(axes, first, second, f"{canvas.short_name(metric)} in each resample")
    return canvas.finished(axes)


def draw_difference_scatter(pair: pd.DataFrame, metric: str, ax: "Axes | None" = None) -> "Figure":
    """Bland and Altman's plot: the two columns' difference against their mean."""
    axes = canvas.panel(ax, 5.2, 4.2)
    difference = pair.iloc[:, 0] - pair.iloc[:, 1]
    axes.plot(pair.mean(axis=1).to_numpy(), difference.to_numpy(), "o", color=canvas.BLUE)
    axes.axhline(0, **canvas.GUIDE)
    first, second = canvas.short_names(pair.columns, 20)
    title = f"{canvas.short_name(metric)} in each resample"
    canvas.label(axes, "Mean of the two", f"{first} − {second}", title)
    return canvas.finished(axes)


def draw_scatter_matrix(scores: pd.DataFrame, metric: str, ax: "Axes | None" = None) -> "Figure":
    """Every pair of columns once, all on one scale."""
    count = scores.shape[1] - 1
    if count == 1:
        return draw_scatter(scores, metric, ax)
    if ax is not None:
        raise ArgumentError('A scatter matrix has many panels. Leave ax out, or use "scatter".')
    if count >= _MOST_IN_MATRIX:
        raise ArgumentError(
            f"A scatter matrix of {count + 1} models would be unreadable. Choose up to "
            f"{_MOST_IN_MATRIX} with models=, or use pe.plot_correlations."
        )
    figure = canvas.new_figure(1 + 1.9 * count, 1.2 + 1.9 * count)
    names, limits = canvas.short_names(scores.columns, 20), _limits(scores)
    for row, column in np.transpose(np.tril_indices(count)).tolist():
        axes = figure.add_subplot(count, count, row * count + column + 1)
        _scatter(axes, scores.iloc[:, column], scores.iloc[:, row + 1], limits)
        axes.locator_params(nbins=3)
        canvas.label(axes, names[column], names[row + 1])
        axes.label_outer()
    figure.suptitle(
        f"{canvas.short_name(metric)} in each resample", fontsize="medium", **canvas.PLAIN
    )
    return canvas.finished(*figure.axes)


def _row_panels(
    titles: Sequence[str], names: pd.Index, ax: "Axes | None", zero_line: bool
) -> list["Axes"]:
    labels = _row_labels(names)
    size, margin = (3.3, canvas.rows_height(len(labels))), canvas.text_width(labels)
    drawn = canvas.panels(ax, len(titles), size, "Choose one with metric=.", margin)
    for axes, title in zip(drawn, titles, strict=True):
        canvas.name_rows(axes, labels)
        if len(drawn) > 1:
            axes.tick_params(labelleft=canvas.starts_row(axes))
        axes.grid(axis="y", color="#EEEEEE")
        axes.locator_params(axis="x", nbins=5)
        canvas.label(axes, x=title)
        if zero_line:
            axes.axvline(0, **canvas.GUIDE)
    return drawn


def _row_labels(names: pd.Index) -> list[str]:
    """Two levels of names stand for a difference."""
    if not isinstance(names, pd.MultiIndex):
        return canvas.short_names(names)
    every = list(dict.fromkeys(name for pair in names for name in pair))
    short = dict(zip(every, canvas.short_names(every, 20), strict=True))
    return [f"{short[first]} − {short[second]}" for first, second in names]


def _horizontal() -> dict[str, Any]:
    import matplotlib

    is_old = matplotlib.__version_info__ < (3, 10)
    return {"vert": False} if is_old else {"orientation": "horizontal"}


def _limits(scores: pd.DataFrame) -> tuple[float, float]:
    finite = scores.to_numpy()[np.isfinite(scores.to_numpy())]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    margin = 0.06 * ((high - low) or abs(high) or 1)
    return low - margin, high + margin


def _scatter(axes: "Axes", x: pd.Series, y: pd.Series, limits: tuple[float, float]) -> None:
    axes.plot(x.to_numpy(), y.to_numpy(), "o", color=canvas.BLUE, markersize=5, alpha=0.8)
    axes.plot(limits, limits, **canvas.GUIDE)
    axes.set(xlim=limits, ylim=limits, aspect="equal")
