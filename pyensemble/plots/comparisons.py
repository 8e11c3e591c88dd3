"""Plots that compare models: their resampled scores and their correlations."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.analysis import comparison
from pyensemble.analysis.comparison import (
    Compared,
    Correlation,
    Resamples,
    model_cor,
    prediction_cor,
)
from pyensemble.analysis.outcomes import stream_aside
from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import choice, flag, fraction
from pyensemble.core.errors import ArgumentError
from pyensemble.model.interface import Fitted, Model
from pyensemble.plots import canvas, scores
from pyensemble.plots.densities import draw_densities

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INCHES_FOR_A_NUMBER = 0.33


def plot_resamples(
    resamples: Resamples,
    kind: str,
    metric: str | None,
    models: Any,
    differences: bool,
    level: float,
    ax: "Axes | None",
) -> "Figure":
    """See `Resamples.plot`."""
    kind = choice("kind", kind, ("dot", "box", "density", "scatter", "splom"))
    level = fraction("level", level)
    differences, resamples = flag("differences", differences), _only(resamples, models)
    if kind in ("scatter", "splom"):
        return _plot_pairs(resamples, kind, metric or resamples.metrics[0], differences, ax)
    metrics = resamples.metrics if metric is None else [metric]
    quantities = [
        f"Difference in {m}" if differences else m for m in canvas.short_names(metrics, 24)
    ]
    if kind in ("box", "density"):
        tables = [_differences(resamples, m) if differences else resamples[m] for m in metrics]
        panels = dict(zip(quantities, tables, strict=True))
        if kind == "box":
            return scores.draw_boxes(panels, ax, differences)
        samples = {
            quantity: {
                " − ".join(name) if differences else name: table[name] for name in table.columns
            }
            for quantity, table in panels.items()
        }
        return draw_densities(samples, ax, "Choose one with metric=.")
    titles = [f"{quantity}\nmean, {100 * level:g}% interval" for quantity in quantities]
    intervals = [
        resamples.diff(m, level).droplevel("metric").rename(columns={"difference": "value"})
        if differences
        else _mean_intervals(resamples[m], level)
        for m in metrics
    ]
    return scores.draw_intervals(dict(zip(titles, intervals, strict=True)), ax, differences)


def densityplot(
    models: Compared | Resamples,
    metric: str | None = None,
    *,
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """The distribution of resampled scores, a curve for each model, as caret's `densityplot`.

    Parameters
    ----------
    models : Train, CaretList, CaretStack, Resamples, or a dict or list of models
    metric : str, optional
        By default a single model shows the one that it was tuned for, and others a panel for each.
    ax : matplotlib Axes, optional
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> model = pe.train("Species ~ .", data=pe.datasets.load_iris(), method="lda", rng=1)
    >>> pe.densityplot(model).axes[0].get_xlabel()
    'Accuracy'
    """
    if isinstance(models, Model) and not models.members() and metric is None:
        metric = models.tuned.metric
    found = models if isinstance(models, Resamples) else comparison.resamples(models)
    return canvas.titled(found.plot("density", metric, ax=ax), ax, main, xlab, ylab)


def plot_correlations(
    models: Compared | Resamples | pd.DataFrame,
    newdata: TableLike | None = None,
    *,
    metric: str | None = None,
    method: Correlation = "pearson",
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """A heat map of how alike models are.

    Parameters
    ----------
    models : CaretList, CaretStack, fitted SuperLearner, Resamples or a correlation matrix
        Models show `prediction_cor`, the correlation of the members' predictions. `Resamples`
        show `model_cor`, that of their scores.
    newdata : DataFrame, optional
        The rows to predict; by default the held-out predictions are used.
    metric : str, optional
        Correlate this score, even if `models` is not `Resamples`.
    method : {"pearson", "spearman", "kendall"}
    ax : matplotlib Axes, optional
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "knn"], rng=1)
    >>> pe.plot_correlations(models).axes[0].get_title()
    'Correlation of held-out predictions'
    """
    of_scores = isinstance(models, Resamples) or metric is not None
    if newdata is not None and (of_scores or isinstance(models, pd.DataFrame)):
        raise ArgumentError("newdata is for correlating models' predictions. Leave it out.")
    if isinstance(models, pd.DataFrame):
        figure = draw_correlations(_checked_matrix(models), "Correlation", ax)
        return canvas.titled(figure, ax, main, xlab, ylab)
    if isinstance(models, Resamples):
        figure = _plot_score_correlations(models, metric or models.metrics[0], method, ax)
        return canvas.titled(figure, ax, main, xlab, ylab)
    if metric is not None:
        members = (
            (models.members() or models)
            if isinstance(models, Fitted)
            else comparison.named_models(models)
        )
        figure = _plot_score_correlations(members, metric, method, ax)
        return canvas.titled(figure, ax, main, xlab, ylab)
    matrix = prediction_cor(models, newdata, method=method, rng=stream_aside())
    rows = "held-out" if newdata is None else "new"
    figure = draw_correlations(matrix, f"Correlation of {rows} predictions", ax)
    return canvas.titled(figure, ax, main, xlab, ylab)


def _plot_score_correlations(
    models: Compared | Resamples, metric: str, method: Correlation, ax: "Axes | None"
) -> "Figure":
    matrix = model_cor(models, metric, method=method)
    return draw_correlations(matrix, f"Correlation of resampled {metric}", ax)


def _checked_matrix(table: pd.DataFrame) -> pd.DataFrame:
    is_square = not table.empty and table.index.equals(table.columns)
    is_numeric = all(dtype.kind in "iuf" for dtype in table.dtypes)
    if not (is_square and is_numeric) or (table.abs() > 1 + 1e-9).any(axis=None):
        raise ArgumentError("The table is not a correlation matrix. Pass table.corr().")
    return table


def _only(resamples: Resamples, models: Any) -> Resamples:
    if models is None:
        return resamples
    given = models if np.iterable(models) and not isinstance(models, str) else [models]
    names = list(dict.fromkeys(choice("models", name, resamples.models) for name in given))
    if not names:
        raise ArgumentError("models is empty. Name at least one, or leave it out.")
    tables = {metric: table[names] for metric, table in resamples.scores.items()}
    return Resamples(tables, tuple(name for name in resamples.unpaired if name in names))


def _plot_pairs(
    resamples: Resamples, kind: str, metric: str, differences: bool, ax: "Axes | None"
) -> "Figure":
    table = resamples.paired(metric)
    if kind == "scatter":
        draw = scores.draw_difference_scatter if differences else scores.draw_scatter
        return draw(table.iloc[:, :2], metric, ax)
    if differences:
        raise ArgumentError('Differences have no scatter matrix. Use "dot", "box" or "scatter".')
    return scores.draw_scatter_matrix(table, metric, ax)


def _differences(resamples: Resamples, metric: str) -> pd.DataFrame:
    table = resamples.paired(metric)
    return pd.DataFrame({(a, b): table[a] - table[b] for a, b in itertools.combinations(table, 2)})


def _mean_intervals(table: pd.DataFrame, level: float) -> pd.DataFrame:
    from scipy import stats

    mean, half = table.mean(), stats.t.ppf((1 + level) / 2, table.count() - 1) * table.sem()
    return pd.DataFrame({"value": mean, "lwr": mean - half, "upr": mean + half})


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
