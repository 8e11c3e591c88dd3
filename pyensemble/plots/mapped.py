"""Figures of what a mapping gains."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError
from pyensemble.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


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


def draw_subset_gains(
    table: pd.DataFrame, quantity: str, top: int, ax: "Axes | None" = None
) -> "Figure":
    """`score` against `unmapped_score` for the `top` largest subsets, the largest `gain` first."""
    scored = table[table["gain"].notna()]
    if scored.empty:
        raise DataError("No subset has a score. Score on more rows, or choose another scoring.")
    shown = scored.nlargest(top, "size").sort_values("gain", ascending=False)
    labels = [
        f"{rule} (n = {row.size}{', fell back' * row.fell_back})"
        for rule, row in zip(canvas.short_names(shown["rule"], 56), shown.itertuples(), strict=True)
    ]
    axes = canvas.panel(ax, 5.4 + canvas.text_width(labels), canvas.rows_height(len(shown)))
    rows, plain, mapped = np.arange(len(shown)), shown["unmapped_score"], shown["score"]
    axes.hlines(rows, plain, mapped, color=canvas.GREY, zorder=1)
    dots = [
        *axes.plot(plain.to_numpy(), rows, "s", color=canvas.ORANGE, markersize=7),
        *axes.plot(mapped.to_numpy(), rows, "o", color=canvas.BLUE),
    ]
    canvas.name_rows(axes, labels)
    share = f" ({len(shown)} of {len(table)} subsets)" if len(shown) < len(table) else ""
    canvas.label(axes, x=quantity + share)
    canvas.add_legend(axes, dots, ["unmapped", "mapped"])
    return canvas.finished(axes)


def _edges(gains: FloatArray) -> FloatArray:
    """Round bins, one of them centred on zero so that no change does not look like a gain."""
    low, high = min(gains.min(), 0), max(gains.max(), 0)
    width = 0.05 * max(1, math.ceil((high - low) / 2))
    return (np.arange(round(low / width) - 1, round(high / width) + 3) - 0.5) * width


def _histogram(axes: "Axes", gains: pd.Series, edges: FloatArray, colour: str) -> None:
    axes.hist(gains.to_numpy(), bins=edges.tolist(), color=colour, edgecolor="white", linewidth=0.5)
    axes.margins(y=0.5)
    axes.locator_params(axis="y", integer=True, nbins=2)
    axes.axvline(0, **canvas.GUIDE)
    note = f"n = {len(gains)}, mean {gains.mean():+.2f}" if len(gains) else "none"
    axes.text(0.99, 0.95, note, transform=axes.transAxes, ha="right", va="top", fontsize="small")
