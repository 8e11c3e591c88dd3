"""A model fitted once, as R's own function fits it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import choice
from pyensemble.core.arrays import FloatArray
from pyensemble.core.departures import describe_departures
from pyensemble.core.display import Block, Report
from pyensemble.core.errors import ArgumentError, UnknownArgumentError, listing
from pyensemble.data.outcome import Outcome
from pyensemble.methods.record import Context, DirectCall, Method, Wanted
from pyensemble.model.new_rows import NewRows, Unseen, labelled_frame, predict_in_chunks
from pyensemble.model.reading import called_with
from pyensemble.model.tables import with_plain_names
from pyensemble.model.train import ModelFigure, Train, describe_candidate
from pyensemble.model.trimming import describe_trimming
from pyensemble.rng import RandomStream, Seed, as_stream

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class DirectFit(Train):
    """What `fit` returns: a `Train` without resamples, which also has R's other kinds of output.

    Attributes
    ----------
    function : str
        The name that it was fitted by, such as "randomForest".
    n_dropped : int
        How many rows were left out for their missing values.
    """

    function: str = ""
    n_dropped: int = 0

    @overload  # type: ignore[override]  # R's own functions have more types than caret's.
    def predict(
        self, newdata: TableLike | None = None, *, unseen: Unseen = "error", rng: Seed = None
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None,
        type: Literal["prob"],
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None = None,
        type: str = "raw",
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
        **options: object,
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self,
        newdata: TableLike | None = None,
        type: str = "raw",
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
        **options: object,
    ) -> pd.Series | pd.DataFrame:
        """Predict new rows; without `newdata` the training rows, out of bag where R does so.

        Parameters
        ----------
        newdata : DataFrame or array, optional
        type : str
            "raw" for numbers or labels and "prob" for class probabilities, as on a `Train`; or one
            of the R function's own, such as "link", "response" or "class". The default is "raw"
            for every method, whatever R's is.
        unseen : {"error", "missing"}
            As on a `Train`.
        rng : RandomStream or int, optional
        **options
            The R function's own, such as `s` for glmnet or `interval` for lm.
        """
        types, stream = self._call.types, as_stream(rng)
        kind = choice("type", type, list(dict.fromkeys(["raw", "prob", *types])))
        own = types.get(kind, kind)
        if callable(own) and (options or kind not in ("raw", "prob")):
            return self._predict_own(own, kind, self._table(newdata), stream, options, unseen)
        kind = own if isinstance(own, str) else kind
        if options and callable(with_options := types.get(kind)):
            return self._predict_own(
                with_options, kind, self._table(newdata), stream, options, unseen
            )
        if options:
            raise UnknownArgumentError(
                f"predict(type={type!r}) of {self.function} takes no argument {listing(options)}."
            )
        if newdata is None and self._call.without_newdata and not self.trimmed:
            return self._out_of_bag(kind == "prob", stream)
        if kind == "prob":
            return super().predict(newdata, "prob", unseen=unseen, rng=stream)
        return super().predict(newdata, unseen=unseen, rng=stream)

    def plot(  # type: ignore[override]  # There is no tuning profile, and so no metric.
        self,
        kind: ModelFigure | None = None,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """R's `plot` of the model; see `plot_model`."""
        return self.plot_model(kind, ax=ax, main=main, xlab=xlab, ylab=ylab)

    @property
    def cp_table(self) -> pd.DataFrame:
        """For rpart, the nested subtrees with their cross-validated errors: R's `cptable`."""
        table: pd.DataFrame = self._offered("cp_table_", "cp table", AttributeError)
        return table

    @property
    def confusion(self) -> pd.DataFrame:
        """For a forest of classes, the out-of-bag confusion table."""
        table: pd.DataFrame = self._offered("confusion", "confusion table", AttributeError)
        return with_plain_names(table)

    def printcp(self) -> Report:
        """For rpart, R's `printcp`: the predictors used, the root's error and the cp table."""
        return Report([self._title(), *self._offered("cp_printout", "cp table")()])

    def prune(self, cp: float) -> "DirectFit":
        """For rpart, a new model without the splits whose complexity is at most `cp`."""
        pruned = self._offered("prune", "tree to prune")(cp)
        grid = [self.best_tune | {"cp": pruned.tree_.cp}] if "cp" in self.best_tune else self.grid
        return replace(self, fit=replace(self.fit, model=pruned), grid=grid)

    @property
    def _call(self) -> DirectCall:
        return self.model_info.direct_call(self.function)

    @cached_property
    def _predictor(self) -> Method:
        return replace(self.model_info, predict=self._call.predict or self.model_info.predict)

    def _out_of_bag(self, wants_probabilities: bool, stream: RandomStream) -> Any:
        assert self._call.without_newdata is not None
        if wants_probabilities and self.levels is None:
            raise ArgumentError('type="prob" is for classes, and this is a regression model.')
        wanted, context = (
            Wanted(not wants_probabilities, wants_probabilities),
            self._context(stream),
        )
        made = self.fit.adapter.restore(self._call.without_newdata(self.fit.model, wanted, context))
        return self._labelled(made[wants_probabilities], self.dataset.index, wants_probabilities)

    def _predict_own(
        self,
        function: Callable[..., Any],
        kind: str,
        table: Any,
        stream: RandomStream,
        options: Mapping[str, object],
        unseen: Unseen,
    ) -> pd.Series | pd.DataFrame:
        names: list[Hashable] = []

        def predict(rows: NewRows) -> FloatArray:
            x = self.fit.adapter.transform(self.feature_matrix(rows))
            usable = self._predictor.takes_missing | ~np.isnan(x).any(axis=1)
            # A row of zeros gives the result's shape where no row can be predicted.
            given = x[usable] if usable.any() else np.zeros((1, x.shape[1]))
            context = self._context(stream, self.fit.new_levels(self.features, rows.frame))
            made = called_with(function, "predict", options, self.fit.model, given, context)
            names[:] = made.columns if isinstance(made, pd.DataFrame) else []
            values = np.full((len(x), *np.shape(made)[1:]), np.nan)
            values[usable] = np.asarray(made, dtype=np.float64)[: usable.sum()]
            return values

        index, values = predict_in_chunks(table, predict, unseen)
        if values.ndim == 2:
            is_by_class = values.shape[1] == len(self.levels or ())
            headings = names or (self.levels if is_by_class else None) or range(values.shape[1])
            return with_plain_names(labelled_frame(values, index, headings))
        if kind == "raw" and self.levels:
            codes = np.nan_to_num(values, nan=-1).astype(np.int64)
            return Outcome(codes, self.levels).as_series(index, self.dataset.outcome_name)
        return pd.Series(values, index, name=self.dataset.outcome_name if kind == "raw" else kind)

    def _context(self, stream: RandomStream, new_levels: Any = None) -> Context:
        return Context(stream, self.arguments, False, True, new_levels or {})

    def _title(self) -> str:
        formula = self.features.formula
        return f"{self.function}({formula})" if formula else self.function

    def _blocks(self) -> Sequence[Block]:
        dropped = f"({self.n_dropped} observations deleted due to missingness)"
        has_printout = hasattr(self.final_model, "printout")
        facts = [
            self._sizes(),
            *([dropped] if self.n_dropped else []),
            *([describe_candidate(self.best_tune)] if self.best_tune and not has_printout else []),
            *describe_departures(self.departures),
            *describe_trimming({self.function: self}),
        ]
        own = self.final_model.printout() if has_printout else []
        return [self._title(), "\n".join(facts), *own]
