"""Which preprocessing a model's arguments ask for: caret's steps, a recipe, transformers."""

from collections.abc import Sized
from typing import Any

from pyensemble.core.errors import ArgumentError, listing, warn
from pyensemble.data.dataset import RawTable
from pyensemble.data.preprocessing import StepList, read_steps
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.data.recipes.training import RecipeStage, outcome_logs, outcome_names
from pyensemble.methods.spec import ModelSpec
from pyensemble.model.stages import Stage, read_stages
from pyensemble.resampling.control import TrainControl


def ruling_recipe(spec: ModelSpec, table: RawTable) -> Recipe | None:
    """A model's own recipe; or the call's, unless the model has its own columns or formula."""
    own = spec.arguments.get("recipe")
    has_predictors = any(spec.arguments.get(name) is not None for name in ("columns", "formula"))
    if own is None:
        return None if has_predictors else table.recipe
    if not isinstance(own, Recipe):
        raise ArgumentError(
            f"recipe must come from pe.recipe(...), before any prep, not be a {type(own).__name__}."
        )
    if has_predictors:
        raise ArgumentError("A recipe names its own predictors. Leave out columns and formula.")
    outcomes = outcome_names(own)
    shared = table.formula.response_names if table.formula else [table.y.name]
    is_other = any(n in table.candidates or shared not in ([n], [None], ["y"]) for n in outcomes)
    if is_other or len(outcomes) > 1:
        raise ArgumentError(
            f"A member's recipe has the outcome {listing(outcomes)}, but all members share the "
            'call\'s. Name that one, or none, as in recipe("~ a + b", df).'
        )
    frame = table.frame.copy(deep=False)
    for name in outcomes:
        frame[name] = table.y.array
    recipe = own.for_table(frame)
    if outcome_logs(recipe) and _logs(recipe) != _logs(table.recipe):
        raise ArgumentError(
            "A member's recipe takes the logarithm of the outcome, which all members share. Put "
            "that step in the call's recipe, or transform the outcome beforehand."
        )
    return recipe


def _logs(recipe: Recipe | None) -> list[Any]:
    return [step.settings for step in outcome_logs(recipe)] if recipe else []


def read_preparation(
    spec: ModelSpec, recipe: Recipe | None, control: TrainControl, as_r: bool
) -> tuple[StepList | None, tuple[Stage, ...]]:
    """caret's steps if the model has only those, and otherwise its stages."""
    given: Any = spec.arguments.get("pre_process")
    first = (RecipeStage(recipe),) if recipe else ()
    if given is None or (isinstance(given, Sized) and len(given) == 0):
        return None, first
    if stages := read_stages(given, control.pre_proc_options):
        return None, (*first, *stages)
    steps = read_steps(given, control.pre_proc_options)
    if recipe is None:
        return steps, ()
    if not as_r:
        raise ArgumentError(
            f"R ignores pre_process ({listing(steps.steps)}) beside a recipe. Leave it out, or "
            "add its steps to the recipe, as in .step_normalize(pe.all_numeric_predictors())."
        )
    warn("As in R, pre_process is ignored beside a recipe. Add its steps to the recipe instead.")
    return None, first
