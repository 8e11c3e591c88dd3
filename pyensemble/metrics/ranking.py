"""How well columns of scores rank the classes: areas and tables of ROC curves."""

from collections.abc import Callable, Hashable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.data.factors import codes_of, levels_of
from pyensemble.data.outcome import MOST_CLASSES, as_series, per_row
from pyensemble.metrics import curves
from pyensemble.metrics.predictions import class_position, read_numbers


class Scored(NamedTuple):
    """Columns of scores beside each row's position in `classes`, all of which have rows."""

    names: pd.Index
    scores: FloatArray
    codes: IntArray
    classes: tuple[Hashable, ...]


def col_auc(x: TableLike, y: VectorLike) -> pd.Series | pd.DataFrame:
    """The area under the ROC curve of each column, as caTools' `colAUC`.

    Like R's, the area has no direction: it is max(AUC, 1 - AUC), so either class's probability
    gives the same answer and an inverted model looks good. `auc_ci` keeps the direction.

    Parameters
    ----------
    x : DataFrame, Series or array
        Scores. Rows with a missing score or class are left out of every column, with a warning.
    y : array-like
        The observed classes.

    Returns
    -------
    Series or DataFrame
        An area per column. For more than two classes, a row of areas for each pair of classes.

    Examples
    --------
    >>> scores = pd.DataFrame({"good": [0.9, 0.8, 0.3, 0.1], "fair": [0.9, 0.2, 0.3, 0.1]})
    >>> pe.col_auc(scores, ["a", "a", "b", "b"]).to_dict()
    {'good': 1.0, 'fair': 0.75}
    """
    names, scores, codes, classes = read_scored(x, y)
    pairs, areas = [], []
    for first, second in combinations(range(len(classes)), 2):
        rows = (codes == first) | (codes == second)
        pairs.append(f"{classes[first]} vs. {classes[second]}")
        areas.append([curves.rank_area(s, codes[rows] == first) for s in scores[rows].T])
    table = pd.DataFrame(np.maximum(areas, 1 - np.array(areas)), pairs, names)
    return table.iloc[0] if len(pairs) == 1 else table


def roc_curve(x: TableLike, y: VectorLike, positive: Hashable = None) -> pd.DataFrame:
    """The points of each column's ROC curve, in one long table that is ready to plot.

    Parameters
    ----------
    x, y : as for `col_auc`
    positive : label, optional
        The class that a high score speaks for, against all others. By default the first of two.

    Returns
    -------
    DataFrame
        Columns `model`, `threshold`, `sensitivity` and `specificity`. A row counts as positive
        from the threshold upwards, and each curve starts at an infinite one.

    Examples
    --------
    >>> pe.roc_curve(pd.Series([0.9, 0.4, 0.6], name="rf"), ["a", "a", "b"])
      model  threshold  sensitivity  specificity
    0    rf        inf          0.0          1.0
    1    rf        0.9          0.5          1.0
    2    rf        0.6          0.5          0.0
    3    rf        0.4          1.0          0.0
    """
    return _long_table(curves.roc_points, read_scored(x, y), positive)


def pr_curve(x: TableLike, y: VectorLike, positive: Hashable = None) -> pd.DataFrame:
    """The points of each column's precision-recall curve. The parameters are `roc_curve`'s.

    Returns
    -------
    DataFrame
        Columns `model`, `threshold`, `recall` and `precision`, with a row for each distinct score.

    Examples
    --------
    >>> pe.pr_curve([0.9, 0.7, 0.8, 0.1], ["a", "a", "b", "b"])["precision"].round(2).tolist()
    [1.0, 0.5, 0.67, 0.5]
    """
    return _long_table(curves.precision_recall_points, read_scored(x, y), positive)


def _long_table(
    points: Callable[[FloatArray, BoolArray], NamedTuple], scored: Scored, positive: Hashable
) -> pd.DataFrame:
    events = events_of(scored, positive)
    tables = []
    for name, scores in zip(scored.names, scored.scores.T, strict=True):
        curve = points(scores, events)
        table = pd.DataFrame(curve._asdict()).rename(columns={"thresholds": "threshold"})
        table.insert(0, "model", [name] * len(table))
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def read_scored(x: Any, y: Any) -> Scored:
    """The complete rows of a table of scores and their classes."""
    frame = _as_table(x)
    labels = per_row(y, frame.index, "y", isinstance(x, pd.Series | pd.DataFrame))
    scores = np.column_stack([read_numbers(v, f"Column {name!r}") for name, v in frame.items()])
    complete = labels.notna().to_numpy() & ~np.isnan(scores).any(axis=1)
    if not complete.all():
        warn(f"Rows with a missing score or class were left out: {(~complete).sum()}.")
    levels = levels_of(labels, "y")
    used, codes = np.unique(codes_of(labels[complete], levels), return_inverse=True)
    classes = tuple(levels[k] for k in used)
    _check_classes(classes)
    return Scored(frame.columns, scores[complete], codes, classes)


def events_of(scored: Scored, positive: Hashable) -> BoolArray:
    """Marks the rows of the class that a high score speaks for."""
    if positive is not None:
        return np.asarray(scored.codes == class_position(positive, scored.classes))
    if len(scored.classes) > 2:
        raise DataError(
            f"y has the classes {listing(scored.classes)}. Pass positive= to score one against "
            "the rest, or use col_auc for every pair."
        )
    events: BoolArray = scored.codes == 0
    inverted = [curves.rank_area(scores, events) < 0.5 for scores in scored.scores.T]
    if any(inverted):
        first, second = scored.classes
        warn(
            f"The scores were read as speaking for the first class, {first!r}, which puts the area "
            f"of {listing(scored.names[inverted])} below 0.5. If they are for {second!r}, pass "
            f"positive={second!r}."
        )
    return events


def _as_table(x: Any) -> pd.DataFrame:
    x = x.to_pandas() if hasattr(x, "to_pandas") else x
    if isinstance(x, dict):
        raise DataError("x must be a table of scores, not a dict. Pass pd.DataFrame(x).")
    frame = pd.DataFrame(x) if np.ndim(x) == 2 else as_series(x, "x").to_frame()
    if not frame.shape[1]:
        raise DataError("x has no columns of scores.")
    return frame


def _check_classes(classes: tuple[Hashable, ...]) -> None:
    if len(classes) < 2:
        found = f"only one class, {listing(classes)}" if classes else "no complete rows"
        raise DataError(f"An ROC curve needs rows of two classes, but y has {found}.")
    if len(classes) > MOST_CLASSES or any(isinstance(c, float) and c % 1 for c in classes):
        raise DataError(
            f"y must hold classes, but has {len(classes):,} values such as "
            f"{listing(classes[:2])}. The scores come first and the observed classes last."
        )
