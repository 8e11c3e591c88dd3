"""Tuning profiles: the resampled score against the tuning parameters."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.core.arguments import is_finite_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LINES = 12
_MOST_PANELS = 16
_MOST_TICKS = 8
_MOST_MARKERS = 25
_REMEDY = "Leave ax out."


def draw_profiles(
    grid: pd.DataFrame, scores: pd.Series, best: int, ax: "Axes | None" = None
) -> "Figure":
    """Each candidate's score, with a ring around the one at position `best`.

    The parameter with the most values runs along x, the next makes the lines and the others the
    panels. Candidates that form no grid, as in a random search, get a scatter per parameter.
    """
    columns = {name: _plottable(values) for name, values in grid.items()}
    table = pd.DataFrame({name: v for name, v in columns.items() if v.nunique() > 1})
    if table.empty:
        raise ArgumentError(
            "No parameter was tried at more than one value, so there is no tuning profile. Raise "
            "tune_length, or see the model's scores with pe.resamples([model]).plot()."
        )
    names = sorted(
        table.columns, key=lambda name: (not _is_numeric(columns[name]), -columns[name].nunique())
    )
    table, scores = table[names].reset_index(drop=True), scores.reset_index(drop=True)
    draw = _draw_lines if _is_grid(table) else _draw_scatters
    drawn = draw(table, scores, best, ax)
    for axes in drawn:
        axes.grid(axis="y", color="#EEEEEE")
        if len(drawn) == 1 or canvas.starts_row(axes):
            canvas.label(axes, y=f"{canvas.short_name(scores.name)} (resampled)")
        else:
            axes.tick_params(labelleft=False)
    return canvas.finished(*drawn)


def _is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf"


def _plottable(values: pd.Series) -> pd.Series:
    """Finite numbers, or else labels in order of appearance."""
    if all(is_finite_number(value) for value in values):
        return pd.to_numeric(values)
    texts = [_text(value) for value in values]
    return pd.Series(pd.Categorical(texts, list(dict.fromkeys(texts))), values.index)


def _text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())


def _is_grid(table: pd.DataFrame) -> bool:
    counts = table.nunique().tolist()
    is_small = math.prod(counts[1:2]) <= _MOST_LINES and math.prod(counts[2:]) <= _MOST_PANELS
    return is_small and math.prod(counts) <= 2 * len(table)


def _groups(table: pd.DataFrame, names: Sequence[str]) -> list[tuple[Any, pd.DataFrame]]:
    return list(table.groupby(list(names), observed=True)) if names else [((), table)]


def _draw_lines(
    table: pd.DataFrame, scores: pd.Series, best: int, ax: "Axes | None"
) -> list["Axes"]:
    along, by_line, by_panel = table.columns[0], list(table.columns[1:2]), list(table.columns[2:])
    keys = [key for key, _ in _groups(table, by_line)]
    labels = canvas.short_names(_text(key[0]) for key in keys if key)
    facets, x = _groups(table, by_panel), _positions(table[along])
    margin = canvas.legend_width([*labels, *by_line, "selected"])
    drawn = canvas.panels(ax, len(facets), (3.6, 3.3), _REMEDY, margin, sharey=True)
    lines, ring = {}, None
    for axes, (values, facet) in zip(drawn, facets, strict=True):
        for key, part in _groups(facet, by_line):
            rows = x[part.index].sort_values().index
            style = canvas.series_style(keys.index(key))
            if not (by_line or _is_numeric(table[along])):
                style["linestyle"] = "none"
            every = math.ceil(len(rows) / _MOST_MARKERS)
            (lines[key],) = axes.plot(x[rows], scores[rows], markevery=every, **style)
        if best in facet.index:
            ring = _ring(axes, x[best], scores[best])
        _scale(axes, table[along])
        settings = (f"{name} = {_text(v)}" for name, v in zip(by_panel, values, strict=True))
        canvas.label(axes, title="\n".join(canvas.short_names(settings)) or None)
    handles = [*(lines[key] for key in keys if key), ring]
    title = canvas.short_name(by_line[0]) if by_line else ""
    canvas.add_legend(canvas.top_right(drawn), handles, [*labels, "selected"], title)
    return drawn


def _draw_scatters(
    table: pd.DataFrame, scores: pd.Series, best: int, ax: "Axes | None"
) -> list["Axes"]:
    margin = canvas.legend_width(["selected"])
    drawn = canvas.panels(ax, table.shape[1], (3.2, 3), _REMEDY, margin, sharey=True)
    for axes, (_, values) in zip(drawn, table.items(), strict=True):
        x = _positions(values)
        axes.plot(x, scores, "o", color=canvas.BLUE, markersize=5)
        ring = _ring(axes, x[best], scores[best])
        _scale(axes, values)
    canvas.add_legend(canvas.top_right(drawn), [ring], ["selected"])
    return drawn


def _positions(values: pd.Series) -> pd.Series:
    return values if _is_numeric(values) else values.cat.codes


def _ring(axes: "Axes", x: float, y: float) -> Any:
    return axes.plot([x], [y], "o", markersize=13, fillstyle="none", color="black")[0]


def _scale(axes: "Axes", values: pd.Series) -> None:
    name = canvas.short_name(values.name)
    axes.margins(0.07)
    if not _is_numeric(values):
        canvas.name_columns(axes, canvas.short_names(values.cat.categories, 20))
        canvas.label(axes, x=name)
        return
    distinct = np.unique(values).astype(np.float64)
    is_log = _suits_logarithms(distinct)
    if is_log and distinct[0] == 0:
        axes.set_xscale("symlog", linthresh=distinct[1])
    elif is_log:
        axes.set_xscale("log")
    if len(distinct) <= _MOST_TICKS and _has_room_for_ticks(axes, distinct):
        axes.set_xticks(distinct, [f"{v:.0f}" if v >= 100 else f"{v:.3g}" for v in distinct])
        axes.set_xticks([], minor=True)
    elif not is_log:
        axes.locator_params(axis="x", nbins=5, integer=bool((distinct % 1 == 0).all()))
    canvas.label(axes, x=f"{name} (log scale)" if is_log else name)


def _suits_logarithms(distinct: FloatArray) -> bool:
    """Whether logarithms spread the values more evenly. Grids of penalties often include zero."""
    positive = distinct[distinct > 0]
    if distinct[0] < 0 or len(distinct) < 3 or positive[-1] < 4 * positive[0]:
        return False
    if distinct[0] == 0:
        return bool(positive[-1] >= 100 * positive[0] and _gaps(distinct).max() > 0.3)
    return _unevenness(np.log(distinct)) < 0.6 * _unevenness(distinct)


def _unevenness(ordered: FloatArray) -> float:
    """The furthest that a value lies from its place under even spacing, as a share of the range."""
    return float(np.abs(np.cumsum(_gaps(ordered) - 1 / (len(ordered) - 1))).max())


def _has_room_for_ticks(axes: "Axes", distinct: FloatArray) -> bool:
    return bool(_gaps(axes.xaxis.get_transform().transform(distinct)).min() > 0.12)


def _gaps(ordered: Any) -> FloatArray:
    return np.asarray(np.diff(ordered) / np.ptp(ordered))
