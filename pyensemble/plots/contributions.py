"""What a model leans on: a stack's weights, and the importance of predictors."""

import textwrap
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyensemble.analysis.importance import permutation_importance, var_imp
from pyensemble.analysis.importance_results import ImportanceSeries, ImportanceTable
from pyensemble.analysis.outcomes import stream_aside
from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import whole_number
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.ensemble.stack import CaretStack
from pyensemble.model.interface import Fitted
from pyensemble.model.new_rows import NewRows
from pyensemble.model.observed import outcome_columns
from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LETTERS_ON_AXIS = 56
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")


def plot_weights(
    stack: Fitted,
    *,
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """The weight that a stack's combiner gives each member; by subset if it is mapped.

    A linear meta-learner of a number or of two classes, such as "glm", shows its coefficients with
    their signs. Any other shows the permutation importance of its inputs. The axis says which.

    Parameters
    ----------
    stack : CaretStack or fitted SuperLearner
    ax : matplotlib Axes, optional
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "knn"], rng=1)
    >>> len(pe.plot_weights(pe.caret_ensemble(models, rng=1)).axes[0].patches)
    2
    """
    stack = require_stack(stack, "plot_weights")
    weights = stack.subset_weights if stack.weights is None else stack.weights
    if weights is None and (coefficients := _coefficients(stack)) is not None:
        figure = draw_bars(coefficients.to_frame(), str(coefficients.name), ax)
        return canvas.titled(figure, ax, main, xlab, ylab)
    if weights is None:
        importance = stack.member_importance(None, stream_aside())
        figure = draw_bars(importance.to_frame(), "Permutation importance", ax)
        return canvas.titled(figure, ax, main, xlab, ylab)
    table = pd.DataFrame(weights)
    table = table.rename_axis(columns=str(table.columns.name or "class"))
    return canvas.titled(draw_bars(table, "Weight", ax, stacked=True), ax, main, xlab, ylab)


def plot_importance(
    model: Fitted | pd.Series | pd.DataFrame,
    newdata: TableLike | None = None,
    *,
    top: int = 20,
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """The most important predictors, or members of a stack.

    Parameters
    ----------
    model : Train, CaretList, CaretStack, fitted SuperLearner, or importances as a pandas object
    newdata : DataFrame, optional
        With it, the plot is of `permutation_importance` on these rows; without it, of `var_imp`.
    top : int
        How many to draw.
    ax : matplotlib Axes, optional
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> model = pe.train("Species ~ .", data=pe.datasets.load_iris(), method="rpart", rng=1)
    >>> pe.plot_importance(model).axes[0].get_yticklabels()[0].get_text()
    'Petal.Width'
    """
    if isinstance(model, pd.Series | pd.DataFrame):
        if newdata is not None:
            raise ArgumentError("These importances are computed already. Leave newdata out.")
        if isinstance(model, ImportanceSeries | ImportanceTable):
            return canvas.titled(model.plot(top, ax=ax), ax, main, xlab, ylab)
        return canvas.titled(draw_importance(model, top, ax), ax, main, xlab, ylab)
    if newdata is None:
        figure = var_imp(model, rng=stream_aside()).plot(top, ax=ax)
        return canvas.titled(figure, ax, main, xlab, ylab)
    values = permutation_importance(model, newdata, rng=stream_aside())
    predictors = values.drop(_outcome_only(model), errors="ignore")
    figure = draw_importance(predictors, top, ax, "Permutation importance")
    return canvas.titled(figure, ax, main, xlab, ylab)


def require_stack(model: object, function: str) -> CaretStack:
    own = model.as_model() if isinstance(model, Fitted) else None
    stack = own and own.unadjusted()
    if not isinstance(stack, CaretStack):
        raise ArgumentError(
            f"{function} takes a stack or a fitted SuperLearner, not a {type(model).__name__}. "
            "Make one with pe.caret_stack or pe.caret_ensemble."
        )
    return stack


def _outcome_only(fitted: Fitted) -> list[Hashable]:
    """The outcome's columns, which `newdata` may have though no model reads them."""
    models = [model for model in (*fitted.members().values(), fitted.as_model()) if model]
    read = models[0].tuned.dataset.schema.names
    return [name for name in outcome_columns(models[0]) if name not in read]


def _coefficients(stack: CaretStack) -> pd.Series | None:
    """A meta-learner's slopes, if it has one for each input, named for an axis."""
    meta = stack.ens_model
    slopes = np.ravel(getattr(meta.final_model, "coef_", ()))
    columns = meta.fit.adapter.learner_columns(meta.features.columns)
    if len(slopes) != len(columns) or len(stack.levels or ()) > 2:
        return None
    names = pd.Index([column.name for column in columns], tupleize_cols=False)
    if stack.levels is None:
        return pd.Series(slopes, names, name="Coefficient")
    # Libraries differ in the class that a positive slope speaks for, so the predictions decide.
    rows = NewRows(stack.meta_features())
    scores = pd.Series(meta.fit.adapter.transform(meta.feature_matrix(rows)) @ slopes)
    first = pd.Series(meta.predict_matrix(rows, stream_aside())[:, 0])
    favoured = canvas.short_name(stack.levels[0 if scores.cov(first) > 0 else 1], 20)
    return pd.Series(slopes, names, name=f"Coefficient, towards class {favoured}")


def draw_bars(
    table: pd.DataFrame, quantity: str, ax: "Axes | None" = None, stacked: bool = False
) -> "Figure":
    """A bar per row. Several columns make a group of bars, or the parts of one if `stacked`."""
    labels, series = canvas.short_names(table.index), canvas.short_names(table.columns)
    is_grouped = len(series) > 1
    width = 4.6 + canvas.text_width(labels) + (canvas.legend_width(series) if is_grouped else 0)
    abreast = 1 if stacked else len(series)
    axes = canvas.panel(ax, width, canvas.rows_height(len(labels), 0.12 + 0.13 * abreast))
    thickness = 0.75 / abreast
    starts = (table.cumsum(axis=1) - table).to_numpy() if stacked else np.zeros(table.shape)
    groups = [
        axes.barh(
            np.arange(len(labels)) + (k % abreast - (abreast - 1) / 2) * thickness,
            values.to_numpy(),
            thickness,
            left=np.nan_to_num(starts[:, k]),
            color=canvas.COLOURS[k % len(canvas.COLOURS)],
            hatch=_HATCHES[k % len(_HATCHES)],
            edgecolor="white",
            linewidth=0,
        )
        for k, (_, values) in enumerate(table.items())
    ]
    is_signed = bool((table.to_numpy() < 0).any())
    if is_grouped:
        canvas.add_legend(axes, groups, series, canvas.short_name(table.columns.name or ""))
    else:
        axes.bar_label(groups[0], fmt=_rounded, padding=3, fontsize="small")
        axes.margins(x=0.25 if is_signed else 0.13)
    if is_signed:
        axes.axvline(0, **canvas.GUIDE)
    canvas.name_rows(axes, labels)
    canvas.label(axes, x=textwrap.fill(quantity, _LETTERS_ON_AXIS))
    return canvas.finished(axes)


def draw_importance(
    values: pd.Series | pd.DataFrame, top: int, ax: "Axes | None", quantity: str = "Importance"
) -> "Figure":
    """Bars for the `top` rows that have the largest value in any column."""
    table = pd.DataFrame(values)
    if table.empty or not all(dtype.kind in "iuf" for dtype in table.dtypes):
        raise DataError("Importances must be numbers, with the predictors' names as the index.")
    order = np.argsort(-table.max(axis=1).to_numpy(), kind="stable")[: whole_number("top", top)]
    share = f" (top {len(order)} of {len(table)})" if len(order) < len(table) else ""
    return draw_bars(table.iloc[order], quantity + share, ax)


def _rounded(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}"
