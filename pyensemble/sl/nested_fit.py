"""A SuperLearner's own cross-validation, and its summary."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyensemble.core.aliases import VectorLike
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.departures import describe_departures
from pyensemble.core.display import Block, Displayed, Verbatim
from pyensemble.core.printing import formatted, table_text
from pyensemble.data.outcome import per_row, read_weights
from pyensemble.model.interface import Fitted, Model
from pyensemble.model.new_rows import labelled_frame
from pyensemble.sl.meta_methods import META_METHODS, SQUARED_ERROR
from pyensemble.sl.model_views import ColumnView
from pyensemble.sl.single_fit import SuperLearnerFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WHERE_TO_LOOK = (
    "Cross-validated predictions from the SuperLearner:  sl_predict",
    "Cross-validated predictions from the discrete super learner (cross-validation selector):  "
    "discrete_sl_predict",
    "Which library algorithm was the discrete super learner:  which_discrete_sl",
    "Cross-validated prediction for all algorithms in the library:  library_predict",
)


@dataclass(frozen=True, eq=False, repr=False)
class RiskSummary(Displayed):
    """R's `summary` of a nested run. `summary["Ave"]` is a column of `table`.

    Attributes
    ----------
    table : Algorithm, Ave, se, Min and Max, with rows labelled by algorithm.
    fold_risks : the same rows, with a column for each outer fold.
    call, method : as in the run.
    """

    call: str
    method: str
    table: pd.DataFrame
    fold_risks: pd.DataFrame

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    def _blocks(self) -> list[Block]:
        numbers = {str(k): formatted(v, 5) for k, v in self.table.iloc[:, 1:].items()}
        columns = {"Algorithm": list(self.table.index)} | numbers
        return [
            f"Call:\n{self.call}",
            f"Risk is based on: {META_METHODS[self.method].loss.heading}",
            f"All risk estimates are based on V =  {self.fold_risks.shape[1]}",
            Verbatim(table_text(columns, [""] * len(self.table))),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class CVSuperLearnerFit(Displayed, Fitted):
    """What `cv_super_learner` returns. Each row is predicted by the fit that did not see it.

    Attributes
    ----------
    all_sl : the `SuperLearnerFit` of each outer fold.
    folds : the positions of each outer fold's held-out rows.
    departures : the names of the departures from R that changed any of the fits.
    call, y : what was asked for.
    """

    call: str
    y: pd.Series
    folds: list[IntArray]
    all_sl: list[SuperLearnerFit]
    departures: tuple[str, ...] = ()

    @property
    def v(self) -> int:
        """The number of outer folds."""
        return len(self.folds)

    @property
    def method(self) -> str:
        """How the learners were weighed."""
        return self.all_sl[0].method

    @property
    def library_names(self) -> list[str]:
        """Each learner's name joined to its screener's."""
        return self.all_sl[0].library_names

    @property
    def coef(self) -> pd.DataFrame:
        """The learners' weights, a row for each outer fold."""
        weights = np.array([fit.coef for fit in self.all_sl])
        return labelled_frame(weights, pd.RangeIndex(1, self.v + 1), self.library_names)

    @property
    def sl_predict(self) -> pd.Series:
        """The ensemble's held-out predictions."""
        return self._series([fit.sl_predict for fit in self.all_sl])

    @property
    def library_predict(self) -> pd.DataFrame:
        """Each learner's held-out predictions."""
        values = self._in_data_order([fit.library_predict for fit in self.all_sl])
        return labelled_frame(values, self.y.index, self.library_names)

    @property
    def which_discrete_sl(self) -> list[str]:
        """In each outer fold, the first learner with the least inner risk."""
        return [fit.library_names[_least_risky(fit)] for fit in self.all_sl]

    @property
    def discrete_sl_predict(self) -> pd.Series:
        """Those learners' held-out predictions."""
        return self._series([fit.library_predict.iloc[:, _least_risky(fit)] for fit in self.all_sl])

    def summary(self, obs_weights: VectorLike | None = None) -> RiskSummary:
        """The risks of the ensemble, the discrete choice and each learner, over the outer folds.

        As in R they are unweighted unless `obs_weights` is given here, and only squared error has
        a standard error. Under "method.AUC" the values are areas, so larger is better.
        """
        y, loss, weights = self.y.to_numpy(), META_METHODS[self.method].loss, np.ones(len(self.y))
        if obs_weights is not None:
            weights = read_weights(per_row(obs_weights, self.y.index, "obs_weights"))
        names = ["Super Learner", "Discrete SL", *self.library_names]
        made = np.column_stack([self.sl_predict, self.discrete_sl_predict, self.library_predict])
        risks = np.column_stack([loss.measured(made[f], y[f], weights[f]) for f in self.folds])
        errors = np.full(len(names), np.nan)
        if loss is SQUARED_ERROR:
            losses = weights[:, None] * (made - y[:, None]) ** 2
            errors = losses.std(axis=0, ddof=1) / np.sqrt(len(y))
        table = {
            "Algorithm": names,
            "Ave": risks.mean(axis=1),
            "se": errors,
            "Min": risks.min(axis=1),
            "Max": risks.max(axis=1),
        }
        by_fold = pd.DataFrame(risks, names, range(1, self.v + 1))
        return RiskSummary(self.call, self.method, pd.DataFrame(table, names), by_fold)

    def plot(self, *, sort: bool = True, ax: "Axes | None" = None) -> "Figure":
        """Each average risk with its 95% interval; with `sort`, the smallest on top, as in R."""
        from pyensemble.plots.nested_risks import draw_nested_risks

        table = self.summary().table
        return draw_nested_risks(table.sort_values("Ave", kind="stable") if sort else table, ax)

    def members(self) -> Mapping[str, Model]:
        """The learners that never failed, as the plots of held-out predictions take them."""
        columns = self.library_predict.dropna(axis=1).items()
        return {str(name): self._view(column) for name, column in columns}

    def as_model(self) -> Model:
        """The ensemble itself in that form."""
        return replace(self._view(self.sl_predict), learners=self.members())

    def _view(self, held_out: pd.Series) -> ColumnView:
        return ColumnView(self.y, self.all_sl[0].family, held_out.to_numpy())

    def _series(self, parts: list[pd.Series]) -> pd.Series:
        return pd.Series(self._in_data_order(parts), self.y.index, name="pred")

    def _in_data_order(self, parts: list[pd.Series] | list[pd.DataFrame]) -> FloatArray:
        values = np.empty((len(self.y), *parts[0].shape[1:]))
        for rows, part in zip(self.folds, parts, strict=True):
            values[rows] = np.asarray(part)
        return values

    def _blocks(self) -> list[Block]:
        departures = describe_departures(self.departures)
        return [f"Call:\n{self.call}", *map(Verbatim, _WHERE_TO_LOOK), *departures]


def _least_risky(fit: SuperLearnerFit) -> int:
    return int(np.nan_to_num(fit.cv_risk.to_numpy(), nan=np.inf).argmin())
