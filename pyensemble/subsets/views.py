"""What each wrapped estimator gets to see of the table."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.contrasts import level_text
from pyensemble.data.design import Column
from pyensemble.learners import foreign
from pyensemble.learners.base import Learner

# Indicators for a key of more levels would cost the model of all rows more than every subset's.
MOST_ENCODED_KEY_LEVELS = 50


class Rows(NamedTuple):
    """Rows in two forms: encoded like a design's `x`, and as the user gave them."""

    x: FloatArray
    given: Any

    def take(self, positions: IntArray) -> "Rows":
        given = None if self.given is None else self.given.take(positions, axis=0)
        return Rows(self.x[positions], given)


@dataclass(frozen=True)
class View:
    """The table that one estimator is fitted to and predicts from.

    Attributes
    ----------
    columns : the visible columns by their position in `x`; None for the table as it was given.
    fills : by position, the encoded values that stand in for a key that is missing or new.
    whole_factors : whether factors stay Categoricals, instead of becoming an indicator per level.
    named : whether to make a DataFrame rather than an array.
    dropped : positions to leave out of the table as it was given.
    """

    columns: dict[int, Column] | None
    fills: dict[int, FloatArray]
    whole_factors: bool = False
    named: bool = False
    dropped: tuple[int, ...] = ()

    def table(self, rows: Rows) -> Any:
        if self.columns is None:
            kept = np.delete(np.arange(rows.x.shape[1]), list(self.dropped))
            return rows.given.take(kept, axis=1) if self.dropped else rows.given
        if self.fills or any(column.levels is not None for column in self.columns.values()):
            values = np.hstack([self._encoded(rows.x[:, j], j) for j in self.columns])
        else:
            values = rows.x[:, list(self.columns)]
        return self._frame(values) if self.named or self.whole_factors else values

    def names(self) -> list[Hashable]:
        return [name for j in self.columns or () for name in self._names(j)]

    def _column(self, j: int) -> Column:
        return (self.columns or {})[j]

    def _indicated(self, j: int) -> range | None:
        """The levels that get an indicator, or None if the column stays one column."""
        column = self._column(j)
        if column.levels is None or column.is_logical:
            return None
        if not self.whole_factors:
            return range(len(column.levels))
        return range(1, len(column.levels)) if j in self.fills else None

    def _names(self, j: int) -> list[Hashable]:
        column, indicated = self._column(j), self._indicated(j)
        if indicated is None:
            return [column.name]
        return [f"{column.name}={level_text((column.levels or ())[k])}" for k in indicated]

    def _encoded(self, values: FloatArray, j: int) -> FloatArray:
        indicated = self._indicated(j)
        block = values[:, None] if indicated is None else values[:, None] == np.array(indicated)
        fill = self.fills.get(j, np.array([np.nan]))
        if indicated is not None and j in self.fills:
            fill = fill[indicated.start :]
        return np.where(np.isnan(values)[:, None], fill, block)

    def _frame(self, values: FloatArray) -> pd.DataFrame:
        frame = pd.DataFrame(values, columns=[str(name) for name in self.names()], copy=False)
        for j, column in (self.columns or {}).items():
            if column.levels is not None and not column.is_logical and self._indicated(j) is None:
                codes = frame[str(column.name)].fillna(-1).astype(np.int64)
                factor = pd.Categorical.from_codes(codes, column.levels, column.ordered)
                frame[str(column.name)] = factor
        return frame


def view_for(
    estimator: Any,
    columns: Sequence[Column],
    rows: Rows,
    *,
    hidden: Collection[int] = (),
    keys: Collection[int] = (),
    encode: bool | str = "auto",
) -> View:
    """A view without the `hidden` columns, in which the `keys` may be missing or new."""
    visible = {j: column for j, column in enumerate(columns) if not column.carried}
    crowded = [j for j in keys if len(columns[j].levels or ()) > MOST_ENCODED_KEY_LEVELS]
    shown = {j: c for j, c in visible.items() if j not in hidden and j not in crowded} or visible
    sizes = [len(column.levels) for column in shown.values() if column.levels is not None]
    is_ours = isinstance(estimator, Learner)
    is_native = (
        encode == "auto"
        and not is_ours
        and foreign.takes_factors(estimator)
        and foreign.holds_levels(estimator, max(sizes, default=0))
    )
    if is_native and foreign.takes_missing(estimator):
        keys = [j for j in keys if columns[j].levels is None]
    fills = {j: _typical(rows.x[:, j], columns[j]) for j in keys if j in shown}
    named = isinstance(rows.given, pd.DataFrame) and all(isinstance(c.name, str) for c in columns)
    return View(shown, fills, bool(sizes) and (is_ours or is_native), named)


AS_GIVEN = View(None, {})


def _typical(values: FloatArray, column: Column) -> FloatArray:
    """A number's mean, or the share of each of a factor's levels."""
    known = values[~np.isnan(values)]
    if column.levels is None or column.is_logical:
        return np.array([known.sum() / max(len(known), 1)])
    counts = np.bincount(known.astype(np.int64), minlength=len(column.levels))
    return counts / max(len(known), 1)
