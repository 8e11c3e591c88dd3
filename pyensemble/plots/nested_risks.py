"""The risks that a nested SuperLearner run estimates."""

from statistics import NormalDist
from typing import TYPE_CHECKING

import pandas as pd

from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def draw_nested_risks(table: pd.DataFrame, ax: "Axes | None") -> "Figure":
    """Ave with a 95% interval from se, where there is one, for each row from the top down."""
    names = canvas.short_names(table.index)
    axes = canvas.panel(ax, 5 + canvas.text_width(names), canvas.rows_height(len(table)))
    reach = NormalDist().inv_cdf(0.975) * table["se"].to_numpy()
    axes.errorbar(table["Ave"].to_numpy(), range(len(table)), xerr=reach, fmt="o", color="black")
    canvas.name_rows(axes, names)
    canvas.label(axes, "V-fold CV Risk Estimate", "Method")
    return canvas.finished(axes)
