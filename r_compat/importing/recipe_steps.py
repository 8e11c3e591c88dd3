"""Which of a recipe's steps bear on predictions, and which only on training."""

from collections.abc import Iterator

import numpy as np

from r_compat.importing.parts import dimnames
from r_compat.rds.values import RValue

_FORMER_NAMES = {f"{name}impute": f"impute_{name}" for name in ("mean", "median", "mode", "knn")}
# The steps that treat each column by itself and in place, with their fields that go by column.
_BY_COLUMN = {
    **dict.fromkeys(("center", "impute_mean"), ("means",)),
    **dict.fromkeys(("YeoJohnson", "BoxCox"), ("lambdas",)),
    **dict.fromkeys(("log", "sqrt", "inverse", "logit", "invlogit"), ("columns",)),
    "scale": ("sds",),
    "normalize": ("means", "sds"),
    "range": ("ranges",),
    "impute_median": ("medians",),
    "impute_mode": ("modes",),
}


def step_name(step: RValue) -> str:
    name = step.classes[0].removeprefix("step_")
    return _FORMER_NAMES.get(name, name)


def roles(recipe: RValue) -> list[tuple[str, str]]:
    table = recipe["var_info"]
    return list(zip(table["variable"].texts(), table["role"].texts(), strict=True))


def recipe_outcome(recipe: RValue) -> str | None:
    return next((name for name, role in roles(recipe) if role == "outcome"), None)


def steps_for_new_rows(recipe: RValue) -> list[RValue]:
    """The steps that new rows' predictors go through, without their parts for the outcome."""
    outcome = recipe_outcome(recipe)
    applied = (step for step in recipe["steps"] if not step["skip"].scalar())
    return [_without(step, outcome) for step in applied if _columns(step) != [outcome]]


def changes_outcome(recipe: RValue) -> bool:
    return any(recipe_outcome(recipe) in _columns(step) for step in recipe["steps"])


def changes_training_rows(recipe: RValue) -> bool:
    """Whether a step that new rows skip may have dropped, added or altered rows of predictors."""
    skipped = (step for step in recipe["steps"] if step["skip"].scalar())
    return any(_columns(step) != [recipe_outcome(recipe)] for step in skipped)


def _fields(step: RValue) -> Iterator[tuple[str, RValue]]:
    return ((field, step[field]) for field in _BY_COLUMN.get(step_name(step), ()))


def _columns(step: RValue) -> list[str]:
    """Those of a step that goes by column; none for any other."""
    for field, stored in _fields(step):
        if field == "ranges":
            return dimnames(stored, 1)
        return stored.texts() if field == "columns" else stored.names
    return []


def _without(step: RValue, column: str | None) -> RValue:
    names = _columns(step)
    if column not in names:
        return step
    kept = [j for j, name in enumerate(names) if name != column]
    labels = RValue("character", [names[j] for j in kept])
    parts = dict(step.items()) | {field: _subset(v, kept, labels) for field, v in _fields(step)}
    fields = {"names": RValue("character", list(parts))}
    return RValue("list", list(parts.values()), step.attributes | fields)


def _subset(stored: RValue, kept: list[int], names: RValue) -> RValue:
    if len(stored.shape) == 2:
        values = stored.numbers()[:, kept]
        shape = {
            "dim": RValue("integer", np.array(values.shape)),
            "dimnames": RValue("list", [stored.attr("dimnames")[0], names]),
        }
        return RValue("double", values.ravel(order="F"), shape)
    data = [stored.data[j] for j in kept] if isinstance(stored.data, list) else stored.data[kept]
    return RValue(stored.kind, data, {"names": names})
