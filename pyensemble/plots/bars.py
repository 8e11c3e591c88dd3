"""Bars for weights and importances."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyensemble.core.arguments import whole_number
from pyensemble.core.errors import DataError
from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")


def draw_bars(
    table: pd.DataFrame, quantity: str, ax: "Axes | None" = None, stacked: bool = False
) -> "Figure":
    """A bar per row. Several columns make a group of bars, or the parts of one if `stacked`."""
    labels, series = canvas.short_names(table.index), canvas.short_names(table.columns)
    is_grouped = len(series) > 1
    width = 4.6 + canvas.text_width(labels) + is_grouped * canvas.legend_width(series)
    abreast = 1 if stacked else len(series)
    axes = canvas.panel(ax, width, canvas.rows_height(len(labels), 0.12 + 0.13 * abreast))
    thickness, starts = 0.75 / abreast, stacked * (table.cumsum(axis=1) - table).to_numpy()
    groups = [
        axes.barh(
            np.arange(len(labels)) + (k % abreast - (abreast - 1) / 2) * thickness,
            values.to_numpy(),
            thickness,
            left=np.nan_to_num(starts[:, k]),
            color=canvas.COLOURS[k % len(canvas.COLOURS)],
            hatch=_HATCHES[k % len(_HATCHES)],
            edgecolor="white",
            linewidth=0,
        )
        for k, (_, values) in enumerate(table.items())
    ]
    if is_grouped:
        canvas.add_legend(axes, groups, series, canvas.short_name(table.columns.name or ""))
    else:
        axes.bar_label(groups[0], fmt=_rounded, padding=3, fontsize="small")
        axes.margins(x=0.13)
    canvas.name_rows(axes, labels)
    canvas.label(axes, x=quantity)
    return canvas.finished(axes)


def draw_importance(
    values: pd.Series | pd.DataFrame, top: int, ax: "Axes | None", quantity: str = "Importance"
) -> "Figure":
    """Bars for the `top` rows that have the largest value in any column."""
    table = pd.DataFrame(values)
    if table.empty or not all(dtype.kind in "iuf" for dtype in table.dtypes):
        raise DataError("Importances must be numbers, with the predictors' names as the index.")
    order = np.argsort(-table.max(axis=1).to_numpy(), kind="stable")[: whole_number("top", top)]
    share = f" (top {len(order)} of {len(table)})" if len(order) < len(table) else ""
    return draw_bars(table.iloc[order], quantity + share, ax)


def _rounded(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}"
