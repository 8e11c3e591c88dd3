"""A recipe as part of a model, where the outcome is known in training only."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.design import Column, Design
from pyensemble.data.recipes.gower import GowerImpute
from pyensemble.data.recipes.learning import RECIPE_STEPS
from pyensemble.data.recipes.operations import UNSEEN, Logarithm
from pyensemble.data.recipes.prepared import FittedStep, PreparedRecipe
from pyensemble.data.recipes.preparing import RecipeStep, prepare
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.data.recipes.selectors import NUMERIC, all_outcomes, chosen_names
from pyensemble.data.schema import Schema, as_floats, refuse_infinite
from pyensemble.rng import RandomStream


@dataclass(frozen=True, eq=False)
class RecipeStage:
    """A recipe, for the types of the table at hand, to be estimated in each fit."""

    recipe: Recipe

    @property
    def draws(self) -> bool:
        return any(RECIPE_STEPS[step.name].draws for step in self.recipe.steps)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.recipe.steps)

    def fit(self, design: Design, stream: RandomStream) -> tuple["FittedRecipe", FloatArray]:
        """The estimates, and the training rows as they leave them."""
        outcomes = outcome_names(self.recipe)
        schema = Schema((*design.columns, *(Column(name, design.classes) for name in outcomes)))
        x = np.column_stack([design.x, *(design.y for _ in outcomes)])
        # The outcome has had its logarithm already, once for all models and resamples.
        steps = [
            replace(s, selectors=(*s.selectors, -all_outcomes())) if s in self._logs else s
            for s in self.recipe.steps
        ]
        prepared, x = prepare(steps, self.recipe.variables, schema, x, stream)
        for step in prepared.steps:
            _refuse_use_of_outcome(step, outcomes)
        fitted = FittedRecipe(prepared)
        x = x.take(fitted.predictors, axis=1)
        refuse_infinite(x, fitted.columns, "After the recipe, the data")
        return fitted, x

    @property
    def _logs(self) -> list[RecipeStep]:
        return outcome_logs(self.recipe)


@dataclass(frozen=True, eq=False)
class FittedRecipe:
    """A prepared recipe that takes predictors and gives predictors."""

    prepared: PreparedRecipe

    @property
    def predictors(self) -> list[int]:
        return [j for j, v in enumerate(self.prepared.variables) if v.role == "predictor"]

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(self.prepared.columns[j] for j in self.predictors)

    @property
    def width(self) -> int:
        """The most columns that the rows have on their way."""
        return max([len(self.prepared.columns), *(len(s.inputs) for s in self.prepared.steps)])

    @property
    def draws(self) -> bool:
        """Whether processing new rows can draw random numbers."""
        return any(step.name == "impute_knn" for step in self.prepared.steps)

    def takes_new_levels(self, name: Hashable) -> bool:
        return name in self.prepared.takes_new_levels

    def transform(self, x: FloatArray, stream: RandomStream) -> FloatArray:
        """A code beyond a factor's levels stands for a label that training lacked."""
        x = np.hstack([x, np.zeros((len(x), len(self.prepared.outcomes)))])
        for j, column in enumerate(self.prepared.schema.columns):
            if column.levels is not None:
                x[x[:, j] >= len(column.levels), j] = UNSEEN
        x = self.prepared.process(x, stream).take(self.predictors, axis=1)
        x[np.isinf(x)] = np.nan
        return x


def outcome_names(recipe: Recipe) -> list[Hashable]:
    return [variable.name for variable in recipe.variables if variable.role == "outcome"]


def outcome_logs(recipe: Recipe) -> list[RecipeStep]:
    """The steps that take the logarithm of a numeric outcome."""
    outcomes = [v for v in recipe.variables if v.role == "outcome" and v.kind in NUMERIC]
    logs = [step for step in recipe.steps if step.name == "log"]
    return [step for step in logs if chosen_names(step.selectors, outcomes, strict=False)]


def modelled_outcome(recipe: Recipe, frame: pd.DataFrame) -> pd.Series:
    """The recipe's outcome in `frame`, on the scale on which it is fitted and scored."""
    outcomes = outcome_names(recipe)
    if len(outcomes) != 1:
        raise ArgumentError(
            f"To train on it, a recipe needs one outcome before the ~, not {len(outcomes)}."
        )
    y = frame[outcomes[0]]
    for step in outcome_logs(recipe):
        if step.skip:
            warn(
                f"step_log has skip=True, under which R scores logged predictions against the raw "
                f"{y.name!r}. Here both are logged, as they are in R without skip."
            )
        with np.errstate(all="ignore"):
            logged = Logarithm(np.array([0]), **step.settings).apply(as_floats(y)[:, None].copy())
        if (y.notna().to_numpy() & ~np.isfinite(logged[:, 0])).any():
            raise DataError(
                f"step_log met zero or negative values in {y.name!r}. Give it an offset."
            )
        y = pd.Series(logged[:, 0], y.index, name=y.name)
    return y


def _refuse_use_of_outcome(step: FittedStep, outcomes: Sequence[Hashable]) -> None:
    # The outcome has no gaps, so a step that fills them leaves it as it is.
    used = [] if RECIPE_STEPS[step.name].fills else list(step.acts_on)
    for operation in step.operations:
        if isinstance(operation, GowerImpute):
            used += [operation.columns[j].name for j in operation.readers]
    if any(name in used for name in outcomes):
        raise DataError(
            f"step_{step.name} uses the outcome {listing(outcomes)}, which in training only "
            "step_log may change and no step may read. Add -all_outcomes() to its columns, or "
            "transform the outcome beforehand."
        )
