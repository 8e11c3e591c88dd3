"""The scores of a selection by filter, which has no profile to draw."""

from typing import TYPE_CHECKING

import pandas as pd

from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def draw_resampled(scores: pd.Series, ax: "Axes | None") -> "Figure":
    """A histogram of one metric over the resamples, with a line at its mean."""
    axes = canvas.panel(ax, 6.4, 4.2)
    axes.hist(scores.dropna(), bins="sturges", color=canvas.GREY, edgecolor="white")
    axes.axvline(scores.mean(), color=canvas.RED)
    axes.locator_params(axis="y", integer=True)
    canvas.label(axes, x=f"{canvas.short_name(scores.name)} (line: mean)", y="Resamples")
    return canvas.finished(axes)
