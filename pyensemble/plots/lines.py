"""ROC and calibration curves. Both take, for each panel's title, a table for each model."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Curves = Mapping[str, Mapping[str, pd.DataFrame]]

_MOST_INSIDE = 6
_REMEDY = "Choose one class with positive=."
_UNIT = (-0.02, 1.02)


def draw_roc(curves: Curves, bold: Collection[str] = (), ax: "Axes | None" = None) -> "Figure":
    """Tables of `specificity` and `sensitivity`; the legend gives the area under each."""
    names = list(next(iter(curves.values())))
    short = canvas.short_names(names, 24)
    inside = "lower right" if len(names) <= _MOST_INSIDE else ""
    beside = 0 if inside else canvas.legend_width([f"{name} (0.000)" for name in short])
    if len(curves) == 1:
        drawn = [canvas.panel(ax, 4.8 + beside, 4.6)]
    else:
        drawn = canvas.panels(ax, len(curves), (3.9 + beside, 3.8), _REMEDY)
    for axes, (title, tables) in zip(drawn, curves.items(), strict=True):
        lines, labels = [], []
        for k, (name, table) in enumerate(tables.items()):
            x, y = 1 - table["specificity"].to_numpy(), table["sensitivity"].to_numpy()
            # Markers are staggered, because good models' curves lie on top of each other.
            every = (0.2 * (k + 0.5) / len(names), 0.2)
            lines += axes.plot(x, y, markevery=every, **canvas.series_style(k, name in bold))
            labels.append(f"{short[k]} ({np.trapezoid(y, x):.3f})")
        _diagonal(axes, _UNIT)
        canvas.label(axes, "1 − specificity", "Sensitivity", title)
        canvas.add_legend(axes, lines, labels, "Model (AUC)", inside)
    return canvas.finished(*drawn)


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
            _diagonal(axes, _UNIT)
            canvas.label(axes, "Predicted probability", "Observed share", title)
        else:
            ends = [*axes.get_xlim(), *axes.get_ylim()]
            _diagonal(axes, (min(ends), max(ends)))
            canvas.label(axes, "Mean prediction", "Mean outcome", title)
    canvas.add_legend(canvas.top_right(drawn), lines, labels)
    return canvas.finished(*drawn)


def _diagonal(axes: "Axes", limits: Sequence[float]) -> None:
    axes.plot(limits, limits, **canvas.GUIDE)
    # A fixed aspect would let the layout push a legend off the page.
    axes.set(xlim=limits, ylim=limits)
