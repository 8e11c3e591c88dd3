"""A `caretList`, or a plain list of `train` objects."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.data.names import unique_names
from pyensemble.data.outcome import Outcome
from pyensemble.ensemble.lists import CaretList
from pyensemble.model.train import Train
from r_compat.importing.checking import Checker
from r_compat.importing.live_r import Original
from r_compat.importing.refusals import Blockers, refuse
from r_compat.importing.trains import Imported, import_train, method_of
from r_compat.rds.values import RValue


def is_list_of_models(value: RValue) -> bool:
    is_plain = value.kind == "list" and set(value.classes) <= {"list"} and len(value) > 0
    return value.inherits("caretList") or (is_plain and all(m.inherits("train") for m in value))


def import_list(value: RValue, original: Original, checker: Checker) -> CaretList:
    blockers = Blockers()
    members = gathered_members(value, checker, blockers)
    blockers.refuse_if_any()
    return checked_list(members, original, checker)


def gathered_members(value: RValue, checker: Checker, blockers: Blockers) -> dict[str, Imported]:
    """Those that can be imported. What bars the others is added to `blockers`."""
    if value.kind != "list" or not len(value):
        refuse("it holds no models")
    names, members = unique_names(name or method_of(m) for name, m in value.items()), {}
    for name, model in zip(names, value, strict=True):
        if found := gathered_train(repr(name), model, checker, blockers):
            members[name] = found
    return members


def gathered_train(
    name: str, model: RValue, checker: Checker, blockers: Blockers
) -> Imported | None:
    with blockers.gathering(f"{name}, of method {method_of(model)!r}"):
        if not model.inherits("train"):
            refuse(f"it is an {model!r}, and no train")
        return import_train(model, checker.polynomials)
    return None


def checked_list(members: dict[str, Imported], original: Original, checker: Checker) -> CaretList:
    models, checked = _with_pooled_outcomes(list(members.values())), {}
    for position, (name, model) in enumerate(zip(members, models, strict=True)):
        rows = checker.rows_for([model], models)
        checked[name] = checker.checked(repr(name), model, original.part(position), rows)
    return CaretList(checked)


def _with_pooled_outcomes(members: list[Imported]) -> list[Train]:
    """Fill the gaps in each member's outcome from another that agrees wherever both are known."""
    models = []
    for member in members:
        for other in members:
            filled = with_outcome(member, other.model.dataset.outcome)
            member = member._replace(model=filled or member.model)
        models.append(member.model)
    return models


def with_outcome(imported: Imported, full: Outcome) -> Train | None:
    """The model with what `full` adds to its outcome; None if that is of other rows."""
    model, n_rows = imported.model, len(full.values)
    own, count = model.dataset.outcome, len(model.dataset)
    if own.classes != full.classes or count > n_rows or (count < n_rows and imported.is_counted):
        return None
    if not np.array_equal(*(one.values[:count][_both_known(own, full)] for one in (own, full))):
        return None
    values = full.values.copy()
    values[:count][_known(own)] = own.values[_known(own)]
    weights = model.dataset.weights
    dataset = replace(
        model.dataset,
        index=pd.RangeIndex(n_rows),
        outcome=Outcome(values, own.classes),
        x=model.dataset.x if count == n_rows else None,
        weights=None if weights is None else np.append(weights, [np.nan] * (n_rows - count)),
    )
    return replace(model, dataset=dataset, folds=replace(model.folds, n_rows=n_rows))


def _known(outcome: Outcome) -> Any:
    return outcome.values >= 0 if outcome.classes else ~np.isnan(outcome.values)


def _both_known(shorter: Outcome, longer: Outcome) -> Any:
    return _known(shorter) & _known(longer)[: len(shorter.values)]
