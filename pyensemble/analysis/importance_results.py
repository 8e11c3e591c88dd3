"""Importances as pandas objects that print and plot as R's do. Operations give plain ones."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, cast, overload

import numpy as np
import pandas as pd

from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import UnknownArgumentError, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SHOWN = 20


class _ImportancePlot(pd.plotting.PlotAccessor):
    """`plot(top=20, ax=None)` draws the largest as bars. With a `kind`, it is pandas' own plot."""

    def __init__(self, values: Any, quantity: str) -> None:
        super().__init__(values)
        self._values, self._quantity = values, quantity

    @overload  # type: ignore[override]
    def __call__(
        self,
        top: int = _MOST_SHOWN,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure": ...
    @overload
    def __call__(self, *, kind: str, ax: "Axes | None" = None, **pandas: Any) -> "Axes": ...
    def __call__(self, top: int = _MOST_SHOWN, *, ax: "Axes | None" = None, **pandas: Any) -> Any:
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.contributions import draw_importance

        if "kind" in pandas:
            return super().__call__(ax=ax, **pandas)
        main, xlab, ylab = (pandas.pop(name, None) for name in ("main", "xlab", "ylab"))
        if pandas:
            raise UnknownArgumentError(
                f"This plot takes top, ax, main, xlab and ylab, not {listing(pandas)}. For pandas' "
                'own plots and their arguments, add a kind such as kind="barh".'
            )
        return titled(draw_importance(self._values, top, ax, self._quantity), ax, main, xlab, ylab)


class _Importance(Displayed):
    _quantity: str

    def measuring(self, quantity: str) -> Self:
        """Name the measure, which heads the printout and labels the plot's axis."""
        self._quantity = quantity
        return self

    @property
    def plot(self) -> _ImportancePlot:
        return _ImportancePlot(self, self._quantity)

    def _blocks(self) -> Sequence[Block]:
        table = pd.DataFrame(cast("pd.DataFrame | pd.Series", self))
        largest = table.max(axis=1, numeric_only=True).to_numpy()
        order = np.argsort(-largest, kind="stable")[:_MOST_SHOWN]
        share = f" (top {len(order)} of {len(table)})" if len(order) < len(table) else ""
        return [self._quantity + share, table.iloc[order].rename(index=str).map(_four_digits)]


class ImportanceTable(_Importance, pd.DataFrame):
    """Importances with a row per predictor, and a column overall, by class or by member."""

    _quantity = "Importance"
    _metadata = ["_quantity"]  # noqa: RUF012  # pandas' list of the attributes that it pickles.


class ImportanceSeries(_Importance, pd.Series):
    """Permutation importances: a value per column."""

    _quantity = "Permutation importance"


def _four_digits(value: Any) -> Any:
    return float(f"{value:.4g}") if isinstance(value, float) else value
