"""A fitted learner, and the adapter that puts rows in the form that it takes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.contrasts import expand_factors, expanded_columns
from pyensemble.data.design import Column
from pyensemble.data.factors import levels_of, matched_codes
from pyensemble.data.features import Features
from pyensemble.data.preprocessing import Preprocessing
from pyensemble.data.recipes.training import FittedRecipe
from pyensemble.data.schema import kind_of
from pyensemble.methods.record import (
    Candidate,
    Context,
    Method,
    NewLevels,
    Prediction,
    Wanted,
    class_codes,
)
from pyensemble.model.stages import (
    FittedStage,
    is_foreign,
    places_new_levels,
    run_stages,
    stage_width,
)
from pyensemble.rng import RandomStream

# Dummies can make rows thousands of times wider than their table, so they are made in batches.
_CELLS_AT_ONCE = 16_000_000


@dataclass(frozen=True, eq=False)
class Adapter:
    """What lies between a model's features and its learner, as learned from one training set.

    Attributes
    ----------
    preprocessing : the fitted steps, if any.
    columns : the predictors after those steps.
    expands : whether factors then become contrast columns.
    n_carried : how many trailing columns pass by all this.
    n_classes : the outcome's number of classes; 0 for regression.
    present : the classes that the learner saw, if not all of them.
    stages : a recipe and transformers, which a model has in place of `preprocessing`.
    """

    preprocessing: Preprocessing | None
    columns: tuple[Column, ...]
    expands: bool
    n_carried: int = 0
    n_classes: int = 0
    present: IntArray | None = None
    stages: tuple[FittedStage, ...] = ()

    def transform(self, features: FloatArray, context: Context | None = None) -> FloatArray:
        split = features.shape[1] - self.n_carried
        x = features[:, :split]
        if self.stages:
            stream, new = (context.rng, context.new_levels) if context else (RandomStream(0), {})
            x = run_stages(self.stages, x, stream, new)
        if self.preprocessing:
            x = self.preprocessing.transform(x)
        if self.expands:
            x = expand_factors(x, self.columns)
        return np.ascontiguousarray(np.hstack([x, features[:, split:]]) if self.n_carried else x)

    def learner_columns(self, features: tuple[Column, ...]) -> tuple[Column, ...]:
        """The columns that `transform` returns."""
        predictors = expanded_columns(self.columns) if self.expands else self.columns
        return (*predictors, *features[len(features) - self.n_carried :])

    def rows_at_once(self, features: tuple[Column, ...]) -> int:
        """How many rows to take through the formula, the stages and the learner together."""
        made = len(self.columns) + sum(len(c.levels or ()) for c in self.columns if self.expands)
        return max(1, _CELLS_AT_ONCE // max(1, len(features), made, *map(stage_width, self.stages)))

    def restore(self, prediction: Prediction) -> Prediction:
        """A learner's prediction in terms of all the outcome's classes."""
        values, probabilities = prediction
        if self.present is None:
            return prediction
        if probabilities is not None:
            padded = np.zeros((len(probabilities), self.n_classes))
            padded[:, self.present] = probabilities
            probabilities = padded
        return Prediction(
            None if values is None else class_codes(values, self.present), probabilities
        )


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted learner behind its adapter. `model` is None where it saw one class only."""

    adapter: Adapter
    model: Any

    def predict(
        self,
        method: Method,
        features: FloatArray,
        candidates: Sequence[Candidate],
        wanted: Wanted,
        context: Context,
    ) -> list[Prediction]:
        """A prediction for every row: NaN, or class -1, where the method cannot make one."""
        stages = self.adapter.stages
        if all(wanted) and any(isinstance(s, FittedRecipe) and s.draws for s in stages):
            # R processes the rows once for the labels and again for the probabilities.
            labels, shares = (
                self.predict(method, features, candidates, part, context)
                for part in (Wanted(True, False), Wanted(False, True))
            )
            return [
                Prediction(a.values, b.probabilities) for a, b in zip(labels, shares, strict=True)
            ]
        x = self.adapter.transform(features, context) if len(features) else features
        if stages:
            context = context._replace(new_levels={})
        predictors = x[:, : x.shape[1] - self.adapter.n_carried]
        usable = (
            np.ones(len(x), bool) if method.takes_missing else ~np.isnan(predictors).any(axis=1)
        )
        if any(map(is_foreign, stages)):  # These leave nothing of a row that they cannot take.
            usable &= ~np.isnan(predictors).all(axis=1)
        if not usable.any():
            return [self._missing(len(x), wanted)] * len(candidates)
        if self.model is None:
            made = [Prediction(np.zeros(usable.sum(), np.int64), np.ones((usable.sum(), 1)))]
            made *= len(candidates)
        else:
            rows = x if usable.all() else x[usable]
            made = method.predict(self.model, rows, candidates, wanted, context)
        return [self._spread(self.adapter.restore(one), usable, wanted) for one in made]

    def new_levels(self, features: Features, frame: pd.DataFrame) -> NewLevels:
        """The levels in `frame` that training lacked, where the model has a rule for them."""
        if features.terms is not None:
            return {}
        predictors, stages = features.schema.columns[: features.n_predictors], self.adapter.stages
        if stages:
            predictors = tuple(
                c for c in predictors if c.levels and places_new_levels(stages[0], c.name)
            )
        elif self.adapter.expands or not getattr(self.model, "takes_new_levels", False):
            return {}
        any_type = bool(stages) and isinstance(stages[0], FittedRecipe)
        found = {column.name: _levels_beyond(column, frame, any_type) for column in predictors}
        return {name: levels for name, levels in found.items() if levels}

    def _missing(self, n: int, wanted: Wanted) -> Prediction:
        n_classes = self.adapter.n_classes
        if not n_classes:
            return Prediction(np.full(n, np.nan))
        return Prediction(
            np.full(n, -1) if wanted.values else None,
            np.full((n, n_classes), np.nan) if wanted.probabilities else None,
        )

    def _spread(self, made: Prediction, usable: Any, wanted: Wanted) -> Prediction:
        whole = self._missing(len(usable), wanted)
        for target, source in zip(whole, made, strict=True):
            if target is not None:
                target[usable] = source
        return whole


def _levels_beyond(column: Column, frame: pd.DataFrame, any_type: bool) -> tuple[Hashable, ...]:
    if not column.levels or column.is_logical:
        return ()
    values, what = frame.get(column.name), f"Column {column.name!r} of newdata"
    if not isinstance(values, pd.Series):
        return ()
    kind_of(values, what)  # Refuses dates and lists.
    unknown = levels_of(values[matched_codes(values, column.levels) < 0].astype(object), what)
    # A number among texts, or the reverse, is a slip in reading, which the schema will name.
    # A recipe takes it for one more new label, as its `bake` does.
    is_text = isinstance(column.levels[0], str)
    return tuple(level for level in unknown if any_type or isinstance(level, str) == is_text)
