"""Residuals against fitted values and against predictors."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_AS_VECTORS = 2_000
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def draw_residuals(table: pd.DataFrame, against: str, axes: "Axes") -> "Figure":
    """`residual` against `x`, a number or a Categorical, with its `trend`.

    If there are columns `lwr` and `upr`, each point gets a bar between them.
    """
    x, is_factor = table["x"], isinstance(table["x"].dtype, pd.CategoricalDtype)
    places = x.cat.codes.to_numpy() if is_factor else x.to_numpy()
    # An even spread that needs no random numbers.
    jitter = is_factor * 0.5 * (np.arange(len(x)) * _GOLDEN_RATIO % 1 - 0.5)
    crowd: dict[str, Any] = {
        "alpha": float(np.clip(300 / max(len(x), 1), 0.08, 0.7)),
        "rasterized": len(x) > _MOST_AS_VECTORS,
    }
    if "lwr" in table:
        axes.vlines(places, table["lwr"], table["upr"], color="#999999", linewidth=0.7, **crowd)
    dots: dict[str, Any] = {"color": canvas.BLUE, "markersize": 4, "markeredgewidth": 0}
    axes.plot(places + jitter, table["residual"].to_numpy(), "o", **dots, **crowd)
    distinct, first = np.unique(places, return_index=True)
    trend = table["trend"].to_numpy()[first]
    if is_factor:
        axes.hlines(trend, distinct - 0.35, distinct + 0.35, color=canvas.RED, lw=2, zorder=3)
        canvas.name_columns(axes, canvas.short_names(x.cat.categories, 16))
    else:
        axes.plot(distinct, trend, color=canvas.RED, linewidth=2)
    axes.axhline(0, **canvas.GUIDE)
    canvas.label(axes, against, "Residual")
    return canvas.finished(axes)
