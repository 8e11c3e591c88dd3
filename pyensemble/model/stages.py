"""Preprocessing beyond caret's own: a recipe, transformers, and caret's steps between those.

Each stage is fitted to the rows as the one before leaves them, within every resample.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.design import Design
from pyensemble.data.preprocessing import Preprocessing, StepList, read_steps
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.data.recipes.training import FittedRecipe, RecipeStage
from pyensemble.methods.record import NewLevels
from pyensemble.rng import RandomStream

if TYPE_CHECKING:  # It imports scikit-learn, which most calls can do without.
    from pyensemble.model.transformers import FittedTransformer, TransformerStage

Stage: TypeAlias = "RecipeStage | TransformerStage | StepsStage"
FittedStage: TypeAlias = "FittedRecipe | FittedTransformer | Preprocessing"


@dataclass(frozen=True)
class StepsStage:
    """Some of caret's steps that stand together in a list with transformers."""

    steps: StepList
    draws = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.steps.steps

    def fit(self, design: Design, stream: RandomStream) -> tuple[Preprocessing, FloatArray]:
        fitted = self.steps.fit(design.x, design.columns)
        return fitted, fitted.transform(design.x)


def read_stages(given: Any, options: Mapping[str, Any] | None) -> tuple[Stage, ...]:
    """The stages that `pre_process` asks for; none if it has only caret's steps."""
    # A generator of caret's steps must not be used up here.
    is_list = (
        isinstance(given, Collection) and not isinstance(given, str) and not hasattr(given, "fit")
    )
    entries = list(given) if is_list else [given]
    if any(isinstance(entry, Recipe) for entry in entries):
        raise ArgumentError(
            "A recipe goes in place of the formula, as in train(recipe, data=df), or in a member's "
            "caret_model_spec(method, recipe=recipe); not in pre_process."
        )
    if not any(hasattr(entry, "fit") for entry in entries):
        return ()
    if isinstance(given, set | frozenset):
        raise ArgumentError("pre_process is a set, but transformers run in order. Pass a list.")
    stages: list[Stage] = []
    for are_foreign, group in groupby(entries, lambda entry: hasattr(entry, "fit")):
        run = list(group)
        stages += map(_foreign, run) if are_foreign else [StepsStage(read_steps(run, options))]
    return tuple(stages)


def _foreign(transformer: Any) -> "TransformerStage":
    from pyensemble.learners.foreign import unfitted_copy
    from pyensemble.model.transformers import TransformerStage

    if isinstance(transformer, type):
        raise ArgumentError(f"Pass an instance, {transformer.__name__}(), instead of the class.")
    if not (hasattr(transformer, "transform") and hasattr(transformer, "__sklearn_tags__")):
        raise ArgumentError(
            f"{type(transformer).__name__} is no scikit-learn transformer, so it cannot be in "
            "pre_process. A model goes in method=, or selects columns inside SelectFromModel; a "
            "sampler goes in train_control(sampling=); your own class needs BaseEstimator and a "
            "transform method."
        )
    return TransformerStage(unfitted_copy(transformer))


def fit_stages(
    stages: Sequence[Stage], design: Design, stream: RandomStream
) -> tuple[tuple[FittedStage, ...], Design]:
    """The fitted stages, and the design that they leave. Carried columns pass them by."""
    if not stages:
        return (), design
    carried = tuple(column for column in design.columns if column.carried)
    split = len(design.columns) - len(carried)
    rows = replace(design, x=design.x[:, :split], columns=design.columns[:split])
    fitted = []
    for stage in stages:
        done, x = stage.fit(rows, stream)
        if not done.columns:
            raise DataError(f"No predictor is left after {', '.join(stage.names)}.")
        fitted.append(done)
        rows = replace(rows, x=x, columns=done.columns)
    x = np.hstack([rows.x, design.x[:, split:]])
    return tuple(fitted), replace(rows, x=x, columns=(*rows.columns, *carried))


def run_stages(
    stages: Sequence[FittedStage], x: FloatArray, stream: RandomStream, new_levels: NewLevels
) -> FloatArray:
    """New rows after the stages. Only the first stage meets the `new_levels`."""
    for stage in stages:
        if isinstance(stage, FittedRecipe):
            x = stage.transform(x, stream)
        elif isinstance(stage, Preprocessing):
            x = stage.transform(x)
        else:
            x = stage.transform(x, new_levels)
        new_levels = {}
    return x


def places_new_levels(stage: FittedStage, name: Hashable) -> bool:
    """Whether the stage has a rule for labels of this column that training lacked."""
    return not isinstance(stage, Preprocessing) and stage.takes_new_levels(name)


def stage_width(stage: FittedStage) -> int:
    """The most columns that rows have within the stage."""
    return len(stage.inputs) if isinstance(stage, Preprocessing) else stage.width


def is_foreign(stage: FittedStage) -> bool:
    return not isinstance(stage, FittedRecipe | Preprocessing)


def treats_all_rows_alike(stage: FittedStage) -> bool:
    """Whether the training rows are sure to come out of it again as they did in training."""
    if isinstance(stage, FittedRecipe):
        return not stage.draws and not any(step.skip for step in stage.prepared.steps)
    return isinstance(stage, Preprocessing) or not stage.may_cross_fit
