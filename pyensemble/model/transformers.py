"""Other people's transformers and selectors as preprocessing."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectorMixin

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.contrasts import expand_factors, expanded_columns
from pyensemble.data.dataset import missing_counts
from pyensemble.data.design import Column, Design
from pyensemble.data.names import unique_names
from pyensemble.data.schema import Schema
from pyensemble.learners import foreign
from pyensemble.methods.estimators import decoded, given_outcome
from pyensemble.methods.record import NewLevels, with_new_levels
from pyensemble.rng import RandomStream

# One seed for every fit, so that all of a resample's candidates can share the same columns.
_SEED = 0


@dataclass(frozen=True, eq=False)
class TransformerStage:
    """An unfitted transformer, of which each fit gets a copy."""

    template: Any
    draws = False

    @property
    def names(self) -> tuple[str, ...]:
        return (type(self.template).__name__,)

    def fit(self, design: Design, stream: RandomStream) -> tuple["FittedTransformer", FloatArray]:
        """The fitted copy, and the training rows as its `fit_transform` gives them."""
        estimator, (name,) = foreign.seeded(self.template, lambda: _SEED), self.names
        if not foreign.takes_missing(estimator) and (
            found := missing_counts(design.x, design.columns)
        ):
            raise DataError(
                f"{name} cannot take missing values, and there are some in {found}. Put "
                '"medianImpute" or an imputer before it in pre_process, or use na_action="omit".'
            )
        fitted = FittedTransformer(estimator, design.columns, not foreign.takes_factors(estimator))
        table, y = fitted.table(design.x, {}), given_outcome(estimator, design)
        try:
            # Not fit and then transform: TargetEncoder, for one, cross-fits its training rows.
            if hasattr(estimator, "fit_transform"):
                made = estimator.fit_transform(table, y)
            else:
                estimator.fit(table, y)
                made = estimator.transform(table)
        except (TypeError, ValueError) as error:
            raise DataError(f"{name}, in pre_process, could not be fitted: {error}") from error
        made = _as_frame(made, len(design.x), name)
        fitted = replace(fitted, columns=_columns_of(made, estimator))
        return fitted, fitted.encoded(made)


@dataclass(frozen=True, eq=False)
class FittedTransformer:
    """A fitted `estimator` between its `inputs` and the `columns` that it gives.

    If it `expands`, factors reach it as contrast columns.
    """

    estimator: Any
    inputs: tuple[Column, ...]
    expands: bool
    columns: tuple[Column, ...] = ()
    draws = False

    @property
    def width(self) -> int:
        return max(len(self._schema.columns), len(self.columns))

    @property
    def may_cross_fit(self) -> bool:
        return foreign.cross_fits(self.estimator)

    def takes_new_levels(self, name: Hashable) -> bool:
        return not self.expands and foreign.takes_new_levels(self.estimator)

    def transform(self, x: FloatArray, new_levels: NewLevels) -> FloatArray:
        """A row with a gap that the estimator would refuse comes out all missing."""
        if isinstance(self.estimator, SelectorMixin) and self.expands:
            # Gaps in the columns that a selector drops do no harm.
            return expand_factors(x, self.inputs)[:, self.estimator.get_support()]
        usable = ~np.isnan(x).any(axis=1) | foreign.takes_missing(self.estimator)
        result = np.full((len(x), len(self.columns)), np.nan)
        if usable.any():
            made = self.estimator.transform(self.table(x[usable], new_levels))
            result[usable] = self.encoded(_as_frame(made, usable.sum(), self._name))
        return result

    def table(self, x: FloatArray, new_levels: NewLevels) -> pd.DataFrame | FloatArray:
        x = expand_factors(x, self.inputs) if self.expands else x
        table = decoded(with_new_levels(self._schema, new_levels), x)
        return foreign.acceptable(self.estimator, table)

    def encoded(self, made: pd.DataFrame) -> FloatArray:
        schema = Schema(self.columns)
        if made.shape[1] != len(self.columns):
            raise DataError(
                f"{self._name} gave {made.shape[1]} columns for these rows, but "
                f"{len(self.columns)} in training: {listing(schema.names)}."
            )
        return schema.encode(made.set_axis(schema.names, axis=1), f"what {self._name} gives")

    @property
    def _name(self) -> str:
        return type(self.estimator).__name__

    @property
    def _schema(self) -> Schema:
        return Schema(expanded_columns(self.inputs) if self.expands else self.inputs)


def _as_frame(made: Any, n_rows: int, name: str) -> pd.DataFrame:
    frame = pd.DataFrame(made.toarray() if hasattr(made, "toarray") else made)
    if len(frame) != n_rows:
        raise DataError(f"{name} turned {n_rows} rows into {len(frame)}; it must keep them all.")
    return frame


def _columns_of(made: pd.DataFrame, estimator: Any) -> tuple[Column, ...]:
    names = list(made.columns)
    if isinstance(made.columns, pd.RangeIndex):
        try:
            names = list(estimator.get_feature_names_out())
        except AttributeError:  # It, or one of a pipeline's steps, does not name its columns.
            names = [f"{type(estimator).__name__}{j + 1}" for j in names]
    named = made.set_axis(unique_names(map(str, names)), axis=1)
    if all(dtype.kind in "fiub" for dtype in named.dtypes):
        return tuple(map(Column, named.columns))
    return Schema.infer(named).columns
