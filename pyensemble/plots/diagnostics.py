"""caretEnsemble's `autoplot`: a page of diagnostics for a stack."""

import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.analysis.comparison import extract_metric
from pyensemble.core.aliases import TableLike
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, did_you_mean, listing
from pyensemble.data.schema import as_floats, as_frame, kind_of, refuse_duplicate_names
from pyensemble.ensemble.stack import CaretStack
from pyensemble.ensemble.z_matrix import held_out_z, lay_out, remaining_classes
from pyensemble.model.interface import Fitted, Model, require_model
from pyensemble.model.observed import outcome_columns
from pyensemble.plots import canvas
from pyensemble.plots.contributions import plot_weights, require_stack
from pyensemble.plots.scores import draw_scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LEAST_VALUES_TO_SMOOTH = 10
_MOST_AS_VECTORS = 2_000


def autoplot(
    stack: Fitted,
    training_data: TableLike | None = None,
    xvars: Iterable[Hashable] | Hashable = None,
    show_class_id: Hashable = 2,
    *,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """Diagnostics of a stack's held-out predictions, laid out as caretEnsemble's `autoplot`.

    The panels are the scores, the residuals against the fitted values, the weights, the range of
    the members' residuals, and the residuals against predictors.

    Parameters
    ----------
    stack : CaretStack or fitted SuperLearner
    training_data : DataFrame, optional
        Where `xvars` are, with the index of the rows that were stacked. By default the members'
        own predictors, or Z if they were not kept or the stack was fitted to other rows.
    xvars : list, optional
        The columns to plot residuals against; by default the first two.
    show_class_id : int or label
        The class whose probability is checked, counted from 1 as in R.
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "knn"], rng=1)
    >>> len(pe.autoplot(pe.caret_ensemble(models, rng=1), xvars=["Species"]).axes)
    5
    """
    given, stack = stack, require_stack(stack, "autoplot")
    # A calibrated stack shows its own scores and residuals.
    adjusted = require_model(given, "autoplot")
    level = _shown_class(stack, show_class_id)
    rows, fitted, observed = _held_out(adjusted, level)
    z = stack.meta_features()
    members = observed[:, None] - _members(stack, z, level)[rows]
    columns = [values.iloc[rows] for values in _predictors(stack, z, training_data, xvars)]
    residual, fit = observed - fitted, "Fitted value" if level is None else "Fitted probability"
    spread = _with_trend(pd.Series(fitted), np.median(members, axis=1))
    spread = spread.assign(lwr=members.min(axis=1), upr=members.max(axis=1))

    n_rows, height = 2 + math.ceil(len(columns) / 2), max(3, 0.2 * len(stack.models))
    width = 9.5 + canvas.text_width(canvas.short_names(stack.models))
    figure = canvas.new_figure(width, n_rows * height)
    cells = (figure.add_subplot(n_rows, 2, k + 1) for k in range(4 + len(columns)))
    draw_scores(extract_metric(adjusted), next(cells))
    draw_residuals(_with_trend(pd.Series(fitted), residual), fit, next(cells))
    plot_weights(stack, ax=next(cells))
    draw_residuals(spread, fit, next(cells))
    for values, axes in zip(columns, cells, strict=True):
        draw_residuals(_with_trend(values, residual), canvas.short_name(values.name), axes)
    _add_titles(figure, level, [values.name for values in columns])
    return canvas.titled(figure, None, main, xlab, ylab)


def _add_titles(figure: "Figure", level: Hashable, names: list[Hashable]) -> None:
    titles = [
        "Resampled scores",
        "Held-out residuals of the ensemble",
        "What the ensemble relies on",
        "Members' residuals: median and range",
        *(f"Residuals against {name}" for name in canvas.short_names(names)),
    ]
    for axes, title in zip(figure.axes, titles, strict=True):
        canvas.label(axes, title=title)
    if level is not None:
        figure.suptitle(f"Residuals are of class {canvas.short_name(level)}", **canvas.PLAIN)


def _shown_class(stack: CaretStack, class_id: Any) -> Hashable:
    if stack.levels is None:
        return None
    try:
        (k,) = set(range(len(stack.levels))) - set(remaining_classes(stack.levels, class_id))
    except ValueError:
        raise ArgumentError(
            f"show_class_id must be a number from 1 to {len(stack.levels)}, or one of "
            f"{listing(stack.levels)}; not {class_id!r}."
        ) from None
    return stack.levels[k]


def _held_out(stack: Model, level: Hashable) -> tuple[Any, FloatArray, FloatArray]:
    """Positions among the meta-learner's rows, with their predictions and outcomes."""
    meta = stack.tuned
    if not meta.trimmed and (not meta.held_out or meta.dataset.x is None):
        raise DataError(
            "autoplot needs the meta-learner's rows and held-out predictions. Stack again with a "
            'control other than "none", and with return_data=True.'
        )
    predicted = stack.held_out_predictions("ensemble")
    return predicted.rows, *predicted.of(level)


def _members(stack: CaretStack, z: pd.DataFrame, level: Hashable) -> FloatArray:
    """A column for each member that predicts `level`; the class left out of Z is the remainder."""
    layout, columns = lay_out(stack.models, stack.excluded_class_id), []
    names = iter(layout.names)
    for name, model in stack.models.items():
        levels = model.levels or (None,)
        own = {levels[k]: next(names) for k in layout.kept[name]}
        if level in levels and set(own.values()) <= set(z):
            columns.append(z[own[level]] if level in own else 1 - z[[*own.values()]].sum(axis=1))
    if not columns:
        raise DataError("No member predicts the stack's own outcome, so none has residuals.")
    return np.column_stack(columns)


def _predictors(stack: CaretStack, z: pd.DataFrame, data: Any, xvars: Any) -> list[pd.Series]:
    """The chosen columns, with a value for each of the meta-learner's rows."""
    table = _own_predictors(stack, z) if data is None else _aligned(data, z.index)
    if xvars is None:
        outcome = outcome_columns(stack)
        names = [name for name in table if name not in outcome][:2]
    else:
        names = list(xvars) if pd.api.types.is_list_like(xvars) else [xvars]
    if absent := [name for name in names if name not in table]:
        raise ArgumentError(
            f"xvars names {listing(absent)}, but the columns are {listing(table)}."
            f"{did_you_mean(absent[0], table)} For other columns, pass training_data."
        )
    refuse_duplicate_names(table, names, "training_data")
    return [table[name] for name in names]


def _own_predictors(stack: CaretStack, z: pd.DataFrame) -> pd.DataFrame:
    frame = stack.models[0].dataset.frame()
    if frame is None or stack.on_new_data:
        return z
    if frame.index.is_unique:
        return frame.loc[z.index]
    layout = lay_out(stack.models, 0)
    for aggregate in (True, False):
        origins, _ = held_out_z(stack.models, layout, aggregate)
        if len(origins) == len(z):
            return frame.iloc[origins]
    return z


def _aligned(data: Any, index: pd.Index) -> pd.DataFrame:
    frame = as_frame(data, "training_data")
    if frame.index.equals(index):
        return frame
    if not frame.index.is_unique or not index.isin(frame.index).all():
        raise DataError(
            "training_data must hold the rows that were stacked, each once under its index label."
        )
    return frame.loc[index]


def _with_trend(x: pd.Series, residual: FloatArray) -> pd.DataFrame:
    """The trend is R's loess, or the mean residual where x has few values."""
    from pyensemble.model.loess import loess

    is_number = kind_of(x, str(x.name)) == "numbers"
    values = as_floats(x) if is_number else x.astype("category").array
    table = pd.DataFrame({"x": values, "residual": residual})
    known = table.replace([np.inf, -np.inf], np.nan).dropna() if is_number else table.dropna()
    if is_number and known["x"].nunique() >= _LEAST_VALUES_TO_SMOOTH:
        return known.assign(trend=loess(known["x"].to_numpy(), known["residual"].to_numpy()))
    return known.assign(trend=known.groupby("x", observed=True)["residual"].transform("mean"))


def draw_residuals(table: pd.DataFrame, against: str, axes: "Axes") -> "Figure":
    """`residual` against `x`, a number or a Categorical, with its `trend`.

    If there are columns `lwr` and `upr`, each point gets a bar between them.
    """
    x, is_factor = table["x"], isinstance(table["x"].dtype, pd.CategoricalDtype)
    places = x.cat.codes.to_numpy() if is_factor else x.to_numpy()
    jitter = 0.5 * canvas.jitter(len(x)) if is_factor else 0.0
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
