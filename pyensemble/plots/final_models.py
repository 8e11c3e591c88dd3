"""R's `plot` of a fitted learner, chosen by what the learner offers; see model/reading.py."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice
from pyensemble.core.errors import ArgumentError
from pyensemble.model.train import Train
from pyensemble.plots.canvas import (
    BLUE,
    GREY,
    GUIDE,
    add_legend,
    finished,
    label,
    legend_width,
    panel,
    series_style,
    short_names,
)
from pyensemble.plots.contributions import draw_importance
from pyensemble.plots.trees import draw_cp, draw_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED = 12
_MOST_BARS = 30


def draw_final_model(model: Train, kind: str | None, ax: "Axes | None") -> "Figure":
    """The figure of this kind, or else the first that the model has."""
    offered = [name for name, one in _FIGURES.items() if hasattr(model.final_model, one.needs)]
    if not offered:
        raise ArgumentError(
            f"A {model.method} model has no figure of its own. Try pe.var_imp(model).plot()."
        )
    chosen = choice(f"For {model.method}, kind", offered[0] if kind is None else kind, offered)
    return _FIGURES[chosen].draw(model, ax)


def _draw_errors(model: Train, ax: "Axes | None") -> "Figure":
    curves = model.final_model.error_curve()
    if curves.shape[1] == 1:
        axes = panel(ax, 6, 4)
        axes.plot(curves.index, curves.iloc[:, 0], color=BLUE)
        label(axes, "Trees", f"Error ({curves.columns[0]})")
    else:
        axes = _named_lines(curves, ax)
        label(axes, "Trees", "Error")
    return finished(axes)


def _draw_path(model: Train, ax: "Axes | None") -> "Figure":
    """The coefficients that grow largest are named; the others are grey."""
    path = model.final_model.coefficient_path()
    path = path[path.index > 0]
    order = np.argsort(-path.abs().max().to_numpy(), kind="stable")
    axes = _named_lines(path.iloc[:, order[:_MOST_NAMED]], ax)
    if len(order) > _MOST_NAMED:
        axes.plot(path.index, path.iloc[:, order[_MOST_NAMED:]], color=GREY, lw=0.7, zorder=1)
    axes.axhline(0, **GUIDE)
    if model.folds.folds and "lambda_" in model.best_tune:
        axes.axvline(model.best_tune["lambda_"], **GUIDE)
    axes.set_xscale("log")
    label(axes, "lambda", "Coefficient")
    return finished(axes)


def _named_lines(table: pd.DataFrame, ax: "Axes | None") -> "Axes":
    names = short_names(table.columns)
    axes = panel(ax, 5.6 + legend_width(names), 4.2)
    lines = [
        axes.plot(table.index, values, **series_style(k))[0]
        for k, (_, values) in enumerate(table.items())
    ]
    for line in lines:
        line.set_marker("")
    add_legend(axes, lines, names)
    return axes


def _draw_influence(model: Train, ax: "Axes | None") -> "Figure":
    learner = model.final_model
    influence = pd.Series(learner.relative_influence(), [c.name for c in learner.columns_])
    shares = 100 * influence / (influence.sum() or 1)
    return draw_importance(shares, _MOST_BARS, ax, "Relative influence (%)")


def _draw_residuals(model: Train, ax: "Axes | None") -> "Figure":
    """The first of R's diagnostic plots."""
    results, axes = model.as_statsmodels(), panel(ax, 6, 4)
    if hasattr(model.final_model, "family_"):
        fitted, residuals = results.model.exog @ results.params, results.resid_pearson
        label(axes, "Linear predictor", "Pearson residual")
    else:
        fitted, residuals = results.fittedvalues, results.resid
        label(axes, "Fitted value", "Residual")
    axes.scatter(fitted, residuals, s=12, color=BLUE, alpha=0.6, linewidths=0)
    axes.axhline(0, **GUIDE)
    return finished(axes)


class _Figure(NamedTuple):
    """The attribute that a learner needs for a figure, and how that is drawn."""

    needs: str
    draw: Callable[[Train, "Axes | None"], "Figure"]


_FIGURES = {
    "tree": _Figure("cp_table_", lambda model, ax: draw_tree(model.final_model, ax)),
    "cp": _Figure("cp_table_", lambda model, ax: draw_cp(model.final_model.cp_table_, ax)),
    "influence": _Figure("relative_influence", _draw_influence),
    "error": _Figure("error_curve", _draw_errors),
    "path": _Figure("coefficient_path", _draw_path),
    "residuals": _Figure("as_statsmodels", _draw_residuals),
}
