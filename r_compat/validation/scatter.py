"""Python's predictions against R's."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pyensemble.plots import canvas

_TITLES = {"held out": "Held-out predictions (Z)", "predicted": "Final models' predictions"}
_MOST_POINTS = 2_000


def draw_agreement(pairs: pd.DataFrame, figure: Figure) -> Figure:
    """A panel for each kind of `rows`, with a series for each `model`."""
    models, kinds = list(pairs["model"].unique()), pairs.groupby("rows", sort=False)
    labels = canvas.short_names(models)
    figure.set_size_inches(3.9 * kinds.ngroups + canvas.legend_width(labels), 3.9)
    panels = figure.subplots(1, kinds.ngroups, squeeze=False)[0]
    for axes, (kind, rows) in zip(panels, kinds, strict=True):
        for model, points in rows.groupby("model", sort=False):
            _draw_points(axes, points, _style(models.index(model)))
        start = rows["R"].median()
        axes.axline((start, start), slope=1, **canvas.GUIDE)
        gap = (rows["Python"] - rows["R"]).abs().max()
        canvas.label(axes, "R", "Python", f"{_TITLES[str(kind)]}\nlargest gap {gap:.2g}")
    handles = [Line2D([], [], **_style(number)) for number in range(len(models))]
    canvas.add_legend(panels[-1], handles, labels)
    return canvas.finished(*panels)


def _style(number: int) -> dict:
    return canvas.series_style(number) | {"linestyle": "none", "markerfacecolor": "none"}


def _draw_points(axes: Axes, points: pd.DataFrame, style: dict) -> None:
    """Of very many points, those that differ most and an even sample of the rest."""
    if len(points) > 2 * _MOST_POINTS:
        worst = (points["Python"] - points["R"]).abs().nlargest(_MOST_POINTS).index
        sample = np.linspace(0, len(points) - 1, _MOST_POINTS, dtype=int)
        points = points.loc[worst.union(points.index[sample])]
    axes.plot(points["R"].to_numpy(), points["Python"].to_numpy(), **style)
