"""A correlation matrix in colour."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INCHES_FOR_A_NUMBER = 0.33


def draw_correlations(matrix: pd.DataFrame, title: str, ax: "Axes | None" = None) -> "Figure":
    """A cell per pair, which holds its number too if there is room, since grey hides the sign."""
    from matplotlib import colormaps

    labels = canvas.short_names(matrix.columns, 24)
    side = float(np.clip(0.5 * len(labels), 2.6, max(8, 0.16 * len(labels))))
    margin = canvas.text_width(labels)
    axes = canvas.panel(ax, side + margin + 1.3, side + 0.7 * margin + 0.7)
    values = matrix.to_numpy(dtype=np.float64)
    image = axes.imshow(values, colormaps["RdBu"].with_extremes(bad=canvas.GREY), vmin=-1, vmax=1)
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.04, 1)), ticks=[-1, 0, 1])
    canvas.name_rows(axes, labels)
    canvas.name_columns(axes, labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    canvas.label(axes, title=title)
    if min(axes.bbox.size) / axes.figure.dpi / len(labels) > _INCHES_FOR_A_NUMBER:
        for (row, column), value in np.ndenumerate(values):
            text = "NA" if np.isnan(value) else f"{value:.2f}"
            colour = "white" if abs(value) > 0.65 else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize="small")
    return canvas.finished(axes)
