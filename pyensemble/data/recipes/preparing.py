"""Estimating a recipe: each step in turn, from the rows as the earlier ones leave them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Column
from pyensemble.data.recipes.learning import RECIPE_STEPS, Learned, Reaching
from pyensemble.data.recipes.operations import UNSEEN, Recode
from pyensemble.data.recipes.prepared import FittedStep, PreparedRecipe
from pyensemble.data.recipes.selectors import NUMERIC, Selector, Variable, chosen_names
from pyensemble.data.schema import Schema
from pyensemble.rng import RandomStream


@dataclass(frozen=True)
class RecipeStep:
    """A step as it was written. `settings` are the keywords of its kind's `learn`."""

    name: str
    selectors: tuple[Selector, ...]
    settings: Mapping[str, Any]
    skip: bool = False
    id: str = ""


def unread_names(steps: Sequence[RecipeStep], variables: Sequence[Variable]) -> set[Hashable]:
    """The columns that `step_rm` takes before any step looks at them: identifiers, dates."""
    untouched, unread = list(variables), set[Hashable]()
    for step in steps:
        chosen = set(chosen_names(step.selectors, untouched, strict=False))
        if step.name == "rm" and not step.skip:
            unread |= chosen
        chosen |= set(chosen_names(step.settings.get("impute_with", ()), untouched, strict=False))
        untouched = [variable for variable in untouched if variable.name not in chosen]
    return unread


def prepare(
    steps: Sequence[RecipeStep],
    variables: Sequence[Variable],
    schema: Schema,
    x: FloatArray,
    stream: RandomStream,
) -> tuple[PreparedRecipe, FloatArray]:
    """The fitted recipe and the processed rows, which may overwrite `x`.

    `schema` describes `x`, which holds all the `variables` but those that are never read.
    """
    if not len(x):
        raise DataError("A recipe needs at least one row to learn from.")
    described = {variable.name: variable for variable in variables}
    read = tuple(described.pop(name) for name in schema.names)
    unread = list(described.values())
    opening, columns = _without_absent_labels(x, schema.columns, read)
    for recode in opening:
        x = recode.apply(x)
    rows, fitted = Reaching(x, columns, read, np.empty(0, np.int64), stream), []
    for number, step in enumerate(steps, 1):
        try:
            rows, done = _take_step(step, rows, unread)
        except DataError as error:
            raise DataError(f"Step {number} of the recipe, step_{step.name}: {error}") from None
        fitted.append(done)
        unread = [variable for variable in unread if variable.name not in done.acts_on]
    outcomes = tuple(variable.name for variable in read if variable.role == "outcome")
    made = tuple(fitted), rows.columns, rows.variables
    return PreparedRecipe(schema, opening, *made, outcomes, len(x)), rows.x


def _without_absent_labels(
    x: FloatArray, columns: Sequence[Column], variables: Sequence[Variable]
) -> tuple[tuple[Recode, ...], tuple[Column, ...]]:
    """Text has only the levels of the rows at hand, such as a resample's. A factor keeps all."""
    recodes, narrowed = [], list(columns)
    for j, (column, variable) in enumerate(zip(columns, variables, strict=True)):
        if variable.kind != "text" or column.levels is None:
            continue
        occurs = np.isin(np.arange(len(column.levels)), x[:, j])
        if not occurs.all():
            recodes.append(Recode(j, np.where(occurs, np.cumsum(occurs) - 1, UNSEEN)))
            narrowed[j] = Column(column.name, tuple(column.levels[k] for k in occurs.nonzero()[0]))
    return tuple(recodes), tuple(narrowed)


def _take_step(
    step: RecipeStep, rows: Reaching, unread: Sequence[Variable]
) -> tuple[Reaching, FittedStep]:
    kind, position = RECIPE_STEPS[step.name], {c.name: j for j, c in enumerate(rows.columns)}
    # To a step that only leaves them out by name, the columns that were never read still exist.
    chosen = chosen_names(step.selectors, [*rows.variables, *unread])
    rows = replace(rows, chose=np.array([position[n] for n in chosen if n in position], np.int64))
    _check_kinds(step, rows)
    settings = dict(step.settings)
    if "impute_with" in settings:
        readers = chosen_names(settings["impute_with"], [*rows.variables, *unread])
        settings["impute_with"] = [position[name] for name in readers]
    with np.errstate(all="ignore"):
        learned = kind.learn(rows, **settings) if len(rows.chose) else Learned([], rows.columns)
    if step.skip and tuple(learned.columns) != rows.columns:
        raise DataError(
            "with skip=True, new rows would have other columns or levels than the training rows. "
            "Leave skip out."
        )
    acts_on = (
        chosen if learned.acts_on is None or step.name == "rm" else rows.names(learned.acts_on)
    )
    done = FittedStep(
        step.name, tuple(acts_on), tuple(learned.operations), tuple(position), step.skip
    )
    columns = tuple(learned.columns)
    variables = _variables_after(done, rows.variables, columns)
    return replace(
        rows, x=done.run(rows.x, rows.stream), columns=columns, variables=variables
    ), done


def _check_kinds(step: RecipeStep, rows: Reaching) -> None:
    takes = RECIPE_STEPS[step.name].takes
    wrong = [j for j in rows.chose if takes and rows.variables[j].kind not in takes]
    if wrong and takes == NUMERIC:
        raise DataError(
            f"it takes numbers, unlike {listing(rows.names(wrong))}. Choose its columns with "
            "all_numeric_predictors(), or put step_dummy first."
        )
    if wrong:
        raise DataError(
            f"it takes factors or text, unlike {listing(rows.names(wrong))}. Choose its columns "
            "with all_nominal_predictors(), or convert these with pe.factor."
        )


def _variables_after(
    step: FittedStep, before: Sequence[Variable], columns: Sequence[Column]
) -> tuple[Variable, ...]:
    """New columns are predictors, and integers that were transformed are integers no more."""
    known = {variable.name: variable for variable in before}
    kind = RECIPE_STEPS[step.name]
    if kind.takes == NUMERIC and not (kind.fills or kind.removes or step.name == "pca"):
        known |= {name: replace(known[name], kind="double") for name in step.acts_on}
    return tuple(known.get(column.name) or Variable(column.name, "double") for column in columns)
