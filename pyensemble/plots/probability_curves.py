"""The figures of caret's `lift` and `calibration` tables."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import pandas as pd

from pyensemble.plots import canvas
from pyensemble.plots.curves import draw_calibration

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_AXES = {
    "gain": {"CumTestedPct": "% Samples Tested", "CumEventPct": "% Samples Found"},
    "lift": {"cuts": "Cut-Off", "lift": "Lift"},
}


def draw_lift(table: pd.DataFrame, pct: float, kind: str, ax: "Axes | None") -> "Figure":
    """A line per model. The gain chart shades what lies between guessing and a perfect model."""
    models = table.groupby("liftModelVar", sort=False)
    names = canvas.short_names(name for name, _ in models)
    axes = canvas.panel(ax, 4.8 + canvas.legend_width(names), 4.4)
    across, up = _AXES[kind]
    lines = []
    for k, (_, rows) in enumerate(models):
        every = (0.2 * (k + 0.5) / len(names), 0.2)
        known = rows.dropna(subset=up)
        lines += axes.plot(known[across], known[up], markevery=every, **canvas.series_style(k))
    if kind == "gain":
        axes.fill([0, pct, 100], [0, 100, 100], color="#EEEEEE", zorder=0)
    else:
        axes.axhline(1, **canvas.GUIDE)
    canvas.label(axes, *_AXES[kind].values())
    canvas.add_legend(axes, lines, names)
    return canvas.finished(axes)


def draw_equal_bins(table: pd.DataFrame, event: Hashable, ax: "Axes | None") -> "Figure":
    """`Percent` against `midpoint`. An empty bin's 0 is no observation, so it is left out."""
    names = {"midpoint": "predicted", "Percent": "observed", "Lower": "lwr", "Upper": "upr"}
    curves = {
        str(name): rows[list(names)].rename(columns=names) / 100
        for name, rows in table.dropna().groupby("calibModelVar", sort=False)
    }
    return draw_calibration({f"Class {canvas.short_name(event, 20)}": curves}, True, ax=ax)
