"""Figures of what a mapping gains."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyensemble.arguments import fraction, whole_number
from pyensemble.arrays import FloatArray
from pyensemble.errors import DataError, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
_BLUE, _ORANGE, _GREY = "#0072B2", "#E69F00", "#BBBBBB"


def plot_gain_histograms(results: pd.DataFrame, significance: float = 0.05) -> "Figure":
    """Histograms of Δr² by learner: all results on the left, the significant ones on the right.

    Parameters
    ----------
    results : DataFrame with the columns `learner`, `delta_r2` and `pvalue`.
    significance : float
    """
    _require(results, ("learner", "delta_r2", "pvalue"), "a mapped_wine_experiment's results")
    level = fraction("significance", significance)
    learners = results.groupby("learner", sort=False, observed=True)
    figure = _figure(8, 1.0 + 0.8 * learners.ngroups)
    grid = figure.subplots(learners.ngroups, 2, sharex=True, sharey=True, squeeze=False)
    edges = _edges(results["delta_r2"].to_numpy())
    for (left, right), (name, rows) in zip(grid, learners, strict=True):
        _histogram(left, rows["delta_r2"], edges, _BLUE)
        _histogram(right, rows.loc[rows["pvalue"] < level, "delta_r2"], edges, _ORANGE)
        left.set_ylabel(str(name), rotation=0, ha="right", va="center", parse_math=False)
    grid[0, 0].set_title("All tasks")
    grid[0, 1].set_title(f"Tasks with p < {level:g}")
    grid[0, 0].yaxis.get_major_locator().set_params(integer=True, nbins=3)
    grid[0, 0].xaxis.get_major_locator().set_params(nbins=5)
    figure.supxlabel("Δr² (mapped − plain)", fontsize="medium")
    return figure


def plot_subset_gains(table: pd.DataFrame, most: int = 30) -> "Figure":
    """Each subset's held-out score, mapped against unmapped, with the largest gain on top.

    Parameters
    ----------
    table : the result of `subset_table(X, y)` of a mapped estimator.
    most : int
        Of more subsets than this, only the largest are drawn.
    """
    needed = ("rule", "size", "fell_back", "score", "unmapped_score", "gain")
    _require(table, needed, "model.subset_table(X, y)")
    scored = table[table["gain"].notna()]
    _require(scored, needed, "a table in which some subset has a score")
    shown = scored.nlargest(whole_number("most", most), "size").sort_values("gain")
    figure = _figure(8, 1.4 + 0.32 * len(shown))
    axes, heights = figure.subplots(), np.arange(len(shown))
    axes.hlines(heights, shown["unmapped_score"], shown["score"], color=_GREY, zorder=1)
    axes.scatter(shown["unmapped_score"], heights, color=_ORANGE, marker="s", label="unmapped")
    axes.scatter(shown["score"], heights, color=_BLUE, label="mapped")
    labels = [
        f"{row.rule} (n = {row.size}{', fell back' * row.fell_back})" for row in shown.itertuples()
    ]
    axes.set_yticks(heights, labels, parse_math=False)
    axes.set_ylim(-0.6, len(shown) - 0.4)
    share = f" ({len(shown)} of {len(table)} subsets)" if len(shown) < len(table) else ""
    axes.set_xlabel(f"Held-out score{share}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _figure(width: float, height: float) -> "Figure":
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def _edges(gains: FloatArray) -> FloatArray:
    """Round bins, one of them centred on zero so that no change does not look like a gain."""
    low, high = min(gains.min(), 0), max(gains.max(), 0)
    width = 0.05 * max(1, math.ceil((high - low) / 2))
    return (np.arange(round(low / width) - 1, round(high / width) + 3) - 0.5) * width


def _histogram(axes: "Axes", gains: pd.Series, edges: FloatArray, colour: str) -> None:
    axes.hist(gains.to_numpy(), bins=edges.tolist(), color=colour, edgecolor="white", linewidth=0.5)
    axes.axvline(0, color="black", linewidth=0.8, linestyle=":")
    note = f"n = {len(gains)}, mean {gains.mean():+.2f}" if len(gains) else "none"
    axes.text(0.99, 0.95, note, transform=axes.transAxes, ha="right", va="top", fontsize="small")
    axes.spines[["top", "right"]].set_visible(False)


def _require(table: pd.DataFrame, columns: Sequence[str], source: str) -> None:
    absent = [name for name in columns if name not in getattr(table, "columns", ())]
    if absent or not len(table):
        problem = f"lacks the columns {listing(absent)}" if absent else "has no rows"
        raise DataError(f"The table {problem}. Pass {source}.")
