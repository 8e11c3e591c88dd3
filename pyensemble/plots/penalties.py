"""The cross-validated error along a path of penalties."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyensemble.plots.canvas import GREY, GUIDE, RED, add_legend, finished, label, panel

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_COUNTS = 12


def draw_penalty_curve(
    table: pd.DataFrame, marks: Mapping[str, float], measure: str, ax: "Axes | None"
) -> "Figure":
    """Measure and SE against Lambda, with the Nonzero counts on top and a line at two marks."""
    axes = panel(ax, 6.4, 4.2)
    positive = table["Lambda"][table["Lambda"] > 0]
    if len(positive) == len(table):
        axes.set_xscale("log")
    elif len(positive):
        axes.set_xscale("symlog", linthresh=positive.min())
    axes.errorbar(
        table["Lambda"], table["Measure"], table["SE"], fmt="o", color=RED, ecolor=GREY, ms=3
    )
    lines = [
        axes.axvline(penalty, color=GUIDE["color"], linestyle=dashes, linewidth=1.2)
        for penalty, dashes in zip(marks.values(), ("--", ":"), strict=True)
    ]
    add_legend(axes, lines, list(marks), inside="best")
    counted = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_COUNTS).astype(int))]
    top = axes.secondary_xaxis("top")
    top.set_xticks(counted["Lambda"], counted["Nonzero"].astype(str))
    top.minorticks_off()
    top.set_xlabel("Slopes that are not zero")
    label(axes, "lambda", measure)
    return finished(axes)
