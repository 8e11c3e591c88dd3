"""Where a mapping helps."""

import copy
import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.analysis.outcomes import refuse_training_rows, stream_aside
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.schema import as_frame
from pyensemble.ensemble.stack import CaretStack
from pyensemble.model.interface import Fitted
from pyensemble.model.new_rows import NewRows
from pyensemble.model.observed import observed_outcome
from pyensemble.plots import canvas
from pyensemble.subsets import MappedClassifier, MappedRegressor
from pyensemble.subsets.gains import (
    JACKKNIFE_BLOCKS,
    Scoring,
    gains,
    scorer_for,
    scoring_name,
    stored_predictions,
)
from pyensemble.subsets.plain_twins import is_mapped, without_mapping
from pyensemble.subsets.routing import NO_SUBSET

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS = {"rule", "size", "fell_back", "n_scored", "score", "unmapped_score", "gain"}


def plot_subset_gains(
    model: MappedRegressor | MappedClassifier | Fitted | pd.DataFrame,
    newdata: TableLike | None = None,
    y: VectorLike | None = None,
    *,
    scoring: Scoring = None,
    top: int = 30,
    ax: "Axes | None" = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "Figure":
    """Each subset's score on held-out rows, mapped against unmapped, the largest gain on top.

    A label gives the number of rows scored. The bar through a mapped score is the 95% interval of
    its gain, so one that reaches the unmapped score is no evidence of a gain. A calibrated or
    thresholded model shows the subsets of the model that it adjusts.

    Parameters
    ----------
    model : fitted MappedRegressor or MappedClassifier, or its `subset_table(X, y)`; or a Train,
        CaretStack or SuperLearner whose method is `pe.mapped`
    newdata, y : the rows to score on, and their outcomes
        An estimator cross-validates if these are its training rows. A Train or stack needs rows
        that it has not seen.
    scoring : str or scorer, optional
        As in scikit-learn; R² or accuracy by default.
    top : int
        Of more subsets than this, only the largest are drawn.
    ax : matplotlib Axes, optional
    main, xlab, ylab : str, optional
        The title and the labels of the axes.

    Examples
    --------
    >>> from sklearn.svm import SVR
    >>> wine = pe.datasets.load_wine()
    >>> x, y = wine.drop(columns="hue"), wine["hue"]
    >>> model = pe.MappedRegressor(SVR(), "cultivar", random_state=1).fit(x, y)
    >>> len(pe.plot_subset_gains(model, x, y).axes[0].get_yticks())
    3
    """
    top = whole_number("top", top)
    if isinstance(model, pd.DataFrame):
        if _COLUMNS - set(model) or any(v is not None for v in (newdata, y, scoring)):
            raise ArgumentError("A table must come from model.subset_table(X, y), and come alone.")
        table = model
    elif newdata is None:
        raise ArgumentError("To score the subsets, pass newdata and y.")
    elif isinstance(model, MappedRegressor | MappedClassifier):
        table = _estimator_table(model, newdata, y, scoring)
    else:
        table = _method_table(model, newdata, y, scoring)
    figure = _draw_subset_gains(table, f"Held-out {table.attrs.get('scoring', 'score')}", top, ax)
    return canvas.titled(figure, ax, main, xlab, ylab)


def _estimator_table(model: Any, x: Any, y: Any, scoring: Scoring) -> pd.DataFrame:
    if model.random_state is None:
        model = copy.copy(model).set_params(random_state=stream_aside().integer())
    return model.subset_table(x, y, scoring=scoring)


def _method_table(model: Any, newdata: Any, y: Any, scoring: Scoring) -> pd.DataFrame:
    own = model.as_model() if isinstance(model, Fitted) else None
    if own is None or not is_mapped(own):
        raise ArgumentError(
            f"This {type(model).__name__} has no subsets. Pass a MappedRegressor, a "
            "MappedClassifier, or a model whose method is pe.mapped(...)."
        )
    own = own.unadjusted()
    trained = own.tuned
    refuse_training_rows([own], newdata)
    outcome = observed_outcome(own, newdata, y)
    rows = own.meta_features(newdata, stream_aside()) if isinstance(own, CaretStack) else newdata
    fit = trained.fit
    x = fit.adapter.transform(trained.feature_matrix(NewRows(as_frame(rows, "newdata"))))
    unmapped = without_mapping(own).tuned
    classes = None if trained.levels is None else np.unique(np.array(trained.levels))
    mapped, plain = (
        stored_predictions(each, rows, classes, stream_aside()) for each in (trained, unmapped)
    )
    observed = outcome.as_series(pd.RangeIndex(len(x))).to_numpy()
    # A row with a missing predictor may have no prediction.
    codes = np.where(pd.isna(mapped.values) | pd.isna(plain.values), NO_SUBSET, fit.model.route(x))
    scorer = scorer_for(scoring, trained.levels is not None)
    columns = gains(scorer, (mapped, plain), observed, None, codes, len(fit.model.subsets))
    table: pd.DataFrame = fit.model.subset_table().assign(**columns)
    table.attrs["scoring"] = scoring_name(scoring, "accuracy" if trained.levels else "R²")
    return table


def draw_gain_histograms(results: pd.DataFrame, significance: float) -> "Figure":
    """Histograms of `delta_r2` by `learner`: all on the left, those of low `pvalue` beside."""
    if results.empty:
        raise DataError("No task was kept, so there is nothing to plot. Try other targets.")
    learners = results.groupby("learner", sort=False, observed=True)
    figure = canvas.new_figure(8, 1.0 + 0.8 * learners.ngroups)
    grid = figure.subplots(learners.ngroups, 2, sharex=True, sharey="row", squeeze=False)
    edges = _edges(results["delta_r2"].to_numpy())
    for (left, right), (name, rows) in zip(grid, learners, strict=True):
        _histogram(left, rows["delta_r2"], edges, canvas.BLUE)
        _histogram(right, rows.loc[rows["pvalue"] < significance, "delta_r2"], edges, canvas.ORANGE)
        left.set_ylabel(
            canvas.short_name(name), rotation=0, ha="right", va="center", **canvas.PLAIN
        )
    canvas.label(grid[0, 0], title="All tasks")
    canvas.label(grid[0, 1], title=f"Tasks with p < {significance:g}")
    grid[0, 0].locator_params(axis="x", nbins=5)
    figure.supxlabel("Δr² (mapped − plain)", fontsize="medium")
    return canvas.finished(*figure.axes)


def _draw_subset_gains(
    table: pd.DataFrame, quantity: str, top: int, ax: "Axes | None" = None
) -> "Figure":
    """`score` against `unmapped_score` for the `top` largest subsets, the largest `gain` first."""
    from scipy.special import stdtrit

    scored = table[table["gain"].notna()]
    if scored.empty:
        raise DataError("No subset has a score. Score on more rows, or choose another scoring.")
    shown = scored.nlargest(top, "size").sort_values("gain", ascending=False)
    rules = canvas.short_names(shown["rule"], 56)
    labels = [
        f"{rule} ({count} scored, fell back)" if fell_back else f"{rule} ({count} scored)"
        for rule, count, fell_back in zip(rules, shown["n_scored"], shown["fell_back"], strict=True)
    ]
    axes = canvas.panel(ax, 6 + canvas.text_width(labels), canvas.rows_height(len(shown)))
    rows, plain, mapped = np.arange(len(shown)), shown["unmapped_score"], shown["score"]
    axes.hlines(rows, plain, mapped, color=canvas.GREY, linewidth=4, zorder=1)
    df = np.minimum(shown["n_scored"], JACKKNIFE_BLOCKS) - 1
    half = stdtrit(df, 0.975) * shown.get("gain_se", np.nan)
    bars = axes.hlines(rows, mapped - half, mapped + half, color=canvas.BLUE, linewidth=1.2)
    # Scores that differ in the fourth decimal make long ticks.
    axes.locator_params(axis="x", nbins=4)
    axes.ticklabel_format(axis="x", useOffset=False)
    dots = [
        *axes.plot(plain.to_numpy(), rows, "s", color=canvas.ORANGE, markersize=7),
        *axes.plot(mapped.to_numpy(), rows, "o", color=canvas.BLUE),
    ]
    canvas.name_rows(axes, labels)
    share = f" ({len(shown)} of {len(table)} subsets)" if len(shown) < len(table) else ""
    canvas.label(axes, x=quantity + share)
    canvas.add_legend(axes, [*dots, bars], ["unmapped", "mapped", "95% interval\nof the gain"])
    return canvas.finished(axes)


def _edges(deltas: FloatArray) -> FloatArray:
    """Round bins, one of them centred on zero so that no change does not look like a gain."""
    low, high = min(deltas.min(), 0), max(deltas.max(), 0)
    width = 0.05 * max(1, math.ceil((high - low) / 2))
    return (np.arange(round(low / width) - 1, round(high / width) + 3) - 0.5) * width


def _histogram(axes: "Axes", deltas: pd.Series, edges: FloatArray, colour: str) -> None:
    axes.hist(
        deltas.to_numpy(), bins=edges.tolist(), color=colour, edgecolor="white", linewidth=0.5
    )
    axes.margins(y=0.5)
    axes.locator_params(axis="y", integer=True, nbins=2)
    axes.axvline(0, **canvas.GUIDE)
    note = f"n = {len(deltas)}, mean {deltas.mean():+.2f}" if len(deltas) else "none"
    axes.text(0.99, 0.95, note, transform=axes.transAxes, ha="right", va="top", fontsize="small")
