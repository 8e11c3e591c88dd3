"""What `rfe` and `sbf` return: a `Train` whose resamples each made their own selection."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.departures import describe_departures
from pyensemble.core.display import Block, Report
from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.design import Column
from pyensemble.data.features import Features
from pyensemble.model.importance import from_0_to_100, importance_table
from pyensemble.model.tables import with_plain_names
from pyensemble.model.train import ModelFigure, Train, describe_outcome
from pyensemble.model.trimming import describe_trimming
from pyensemble.selection.own_models import TableModel
from pyensemble.selection.ranking import Rankings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from statsmodels.base.model import LikelihoodModelResults

_TOP = 5


@dataclass(frozen=True, eq=False)
class KeptFeatures(Features):
    """A formula's features, cut down to the columns at the positions `kept`."""

    kept: tuple[int, ...] = ()

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        assert self.terms is not None
        return tuple(self.terms.columns[j] for j in self.kept)

    def matrix(self, raw: FloatArray) -> FloatArray:
        return super().matrix(raw).take(np.array(self.kept, np.int64), axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class Selected(Train):
    """A model of selected columns. Its scores and held-out predictions include the selecting.

    Attributes
    ----------
    functions : str
        The function set's name.
    candidates : tuple
        The names of all the columns that there were to select from.
    """

    functions: str = ""
    candidates: tuple[Hashable, ...] = ()

    @property
    def opt_variables(self) -> list[Hashable]:
        """The selected columns, in the order in which the final model has them."""
        return [column.name for column in self.features.columns]

    def predictors(self) -> list[Hashable]:
        """R's `predictors`: the same as `opt_variables`."""
        return self.opt_variables

    @property
    def final_model(self) -> Any:
        """R's `$fit`: the learner, the `Train` under caret's own set, or what your `fit` made."""
        model = self.fit.model
        return model.model if isinstance(model, TableModel) else model

    def coef(self, **options: object) -> pd.Series | pd.DataFrame:
        """The final model's coefficients."""
        return Train.coef(self._final, **options)

    def printout(self) -> Report:
        """The final model as R prints it."""
        return Train.printout(self._final)

    def summary(self, **options: object) -> Report | pd.DataFrame:
        """R's `summary` of the final model."""
        return Train.summary(self._final, **options)

    def as_statsmodels(self) -> "LikelihoodModelResults":
        """For lm and glm, statsmodels' results. Their p-values know nothing of the selecting."""
        return Train.as_statsmodels(self._final)

    def plot_model(
        self,
        kind: ModelFigure | None = None,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """R's `plot` of the final model."""
        return Train.plot_model(self._final, kind, ax=ax, main=main, xlab=xlab, ylab=ylab)

    @property
    def _final(self) -> Train:
        """The `Train` that holds the final learner."""
        return self.final_model if isinstance(self.final_model, Train) else self

    def selection_scores(self) -> tuple[pd.Series, str]:
        """What `var_imp` shows, and the name of that measure."""
        raise NotImplementedError

    def _facts(self) -> str:
        sizes = f"{len(self.dataset)} rows, {len(self.candidates)} predictors"
        lines = [
            f"{sizes}, {describe_outcome(self.levels)}",
            f"Outer resampling: {self.folds.describe()}",
            *describe_trimming({self.method: self}),
            *describe_departures(self.departures),
        ]
        return "\n".join(lines)

    def _named(self, values: Any) -> pd.Series:
        return pd.Series(values, pd.Index(self.candidates, tupleize_cols=False))


@dataclass(frozen=True, eq=False, repr=False)
class Rfe(Selected):
    """What `rfe` returns. It is a `Train` whose one tuning parameter is the size, `Variables`."""

    rankings: Rankings | None = None

    @property
    def method(self) -> str:
        return "rfe"

    @property
    def opt_size(self) -> int:
        """The selected number of columns. R also calls it `bestSubset`."""
        return int(self.best_tune["Variables"])

    optsize = best_subset = opt_size

    @property
    def variables(self) -> pd.DataFrame:
        """The score of each column that survived to each size in each resample."""
        assert self.rankings is not None
        resamples = [fold.name for fold in self.folds.folds]
        return with_plain_names(ranking_table(self.rankings, self.candidates, resamples))

    def selection_scores(self) -> tuple[pd.Series, str]:
        assert self.rankings is not None
        means = self._named(self.rankings.means(len(self.candidates), self.opt_size))
        return means.dropna(), f"Mean ranking score at size {self.opt_size}"

    def plot(
        self,
        metric: str | None = None,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """The resampled score of each size, and a ring around the selected."""
        if len(self.grid) == 1:
            raise ArgumentError("Only one size was tried, so there is no profile. Add to sizes.")
        return super().plot(metric, ax=ax, main=main, xlab=xlab, ylab=ylab)

    def _title(self) -> str:
        return f"Recursive feature selection ({self.functions})"

    def _blocks(self) -> Sequence[Block]:
        table = self.results
        table = table.assign(Selected=np.where(table["Variables"] == self.opt_size, "*", ""))
        names = self.opt_variables
        top = f"The top {min(_TOP, len(names))} variables (out of {len(names)})"
        return [self._title(), self._facts(), table, f"{top}: {', '.join(map(str, names[:_TOP]))}"]


@dataclass(frozen=True, eq=False, repr=False)
class Sbf(Selected):
    """What `sbf` returns. `passed` has the positions of the columns that each resample kept."""

    passed: tuple[IntArray, ...] = ()

    @property
    def method(self) -> str:
        return "sbf"

    @property
    def variables(self) -> dict[str, list[Hashable]]:
        """The columns that each resample kept."""
        pairs = zip(self.folds.folds, self.passed, strict=True)
        return {fold.name: [self.candidates[j] for j in kept] for fold, kept in pairs}

    def selection_scores(self) -> tuple[pd.Series, str]:
        counts = np.bincount(np.concatenate(self.passed), minlength=len(self.candidates))
        shares = self._named(counts / len(self.passed))
        return shares[shares > 0], "Share of resamples that kept the predictor"

    def plot(
        self,
        metric: str | None = None,
        *,
        top: int = 50,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """How often the `top` columns passed the filter; with a `metric`, its resampled scores."""
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.contributions import draw_importance
        from pyensemble.plots.selections import draw_resampled

        if metric is not None:
            scores = self.resampled_scores()[choice("metric", metric, self.scores.metrics)]
            return titled(draw_resampled(scores, ax), ax, main, xlab, ylab)
        shares, measure = self.selection_scores()
        if shares.empty:
            raise ArgumentError("No resample kept any column. Name a metric to plot its scores.")
        return titled(draw_importance(shares, top, ax, measure), ax, main, xlab, ylab)

    def _title(self) -> str:
        return f"Selection by filter ({self.functions})"

    def _blocks(self) -> Sequence[Block]:
        names, counts = self.opt_variables, [len(kept) for kept in self.passed]
        shares = self.selection_scores()[0].sort_values(ascending=False, kind="stable")
        top = ", ".join(f"{name} ({share:.0%})" for name, share in shares.head(_TOP).items())
        found = listing(names, _TOP) or "none, so the model predicts a constant"
        lines = [
            f"Selected on all rows ({len(names)}): {found}",
            f"Selected most often in resampling (out of {len(shares)}): {top or 'none'}",
            f"On average {np.mean(counts):.3g} were selected (min = {min(counts)}, max = "
            f"{max(counts)})",
        ]
        return [self._title(), self._facts(), self.results, "\n".join(lines)]


def ranking_table(
    rankings: Rankings, names: Sequence[Hashable], resamples: Sequence[str]
) -> pd.DataFrame:
    """caret's `variables`. Resample -1 is the fit to all rows that "boot632" adds."""
    table = {
        "Overall": rankings.score,
        "var": pd.Index(list(names), tupleize_cols=False)[rankings.column],
        "Variables": rankings.size,
        "Resample": np.array([*resamples, "AllData"])[rankings.resample],
    }
    return pd.DataFrame(table)


@importance_table.register
def _(model: Selected, scale: bool, in_list: bool = False) -> tuple[pd.DataFrame, str]:
    """R does not rescale these, but beside other models' they must be."""
    scores, measure = model.selection_scores()
    if scale and in_list and len(scores):
        scores = pd.Series(from_0_to_100(np.append(scores, 0.0))[:-1], scores.index)
    return scores.to_frame("Overall"), measure
