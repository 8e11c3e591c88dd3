"""Smoothed distributions, as lattice's `densityplot` draws them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError
from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_POINTS = 512
_BANDWIDTHS_BEYOND = 3
_MOST_IN_RUG = 200


def density_curve(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The x and y of R's `density`: a Gaussian kernel with Silverman's bandwidth, `bw.nrd0`."""
    sd, iqr = values.std(ddof=1), np.ptp(np.quantile(values, [0.25, 0.75]))
    spread = (min(sd, iqr / 1.34) or sd) if np.ptp(values) else abs(values[0]) or 1
    width = 0.9 * spread * len(values) ** -0.2
    reach = _BANDWIDTHS_BEYOND * width
    x = np.linspace(values.min() - reach, values.max() + reach, _POINTS)
    heights = np.array([np.exp(-0.5 * ((point - values) / width) ** 2).mean() for point in x])
    return x, heights / (width * np.sqrt(2 * np.pi))


def draw_densities(
    panels: Mapping[Any, Mapping[Any, pd.Series]], ax: "Axes | None", remedy: str
) -> "Figure":
    """For each quantity a panel, with a curve for each named sample, over a rug of its values."""
    samples = {
        quantity: [values.to_numpy(np.float64, na_value=np.nan) for values in named.values()]
        for quantity, named in panels.items()
    }
    if not any(np.isfinite(values).sum() > 1 for each in samples.values() for values in each):
        raise DataError("A density needs at least two values, and there are fewer.")
    labels = canvas.short_names(next(iter(panels.values())))
    drawn = canvas.panels(ax, len(panels), (3.4, 2.8), remedy, canvas.legend_width(labels))
    for axes, (quantity, each) in zip(drawn, samples.items(), strict=True):
        lines = []
        for k, values in enumerate(each):
            known, style = values[np.isfinite(values)], canvas.series_style(k)
            style.update(marker="")
            x, y = density_curve(known) if len(known) > 1 else (known[:0], known[:0])
            lines += axes.plot(x, y, **style)
            if len(known) <= _MOST_IN_RUG:
                axes.plot(known, np.zeros(len(known)), "|", color=style["color"], markersize=8)
        canvas.label(axes, quantity, "Density" if canvas.starts_row(axes) else None)
    canvas.add_legend(canvas.top_right(drawn), lines, labels)
    return canvas.finished(*drawn)
