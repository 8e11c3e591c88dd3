"""A `caretStack` or `caretEnsemble`, from any version of that package."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError, collected_warnings, listing
from pyensemble.data.outcome import Outcome
from pyensemble.data.schema import Schema
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.ensemble.z_matrix import held_out_z, lay_out
from pyensemble.model.import_report import ImportCheck
from pyensemble.model.train import Train
from r_compat.importing import lists
from r_compat.importing.checking import Checker, thinned
from r_compat.importing.evidence import judged
from r_compat.importing.live_r import Original
from r_compat.importing.methods.record import Evidence
from r_compat.importing.refusals import Blockers, refuse
from r_compat.importing.trains import Imported
from r_compat.rds.values import RValue

_META = "the meta-learner"
_RESTACK = "In R, save its $models; import those, and stack them again with caret_stack"


def import_stack(value: RValue, original: Original, checker: Checker) -> CaretStack:
    blockers = Blockers()
    members = lists.gathered_members(value["models"], checker, blockers)
    if not value["ens_model"]:
        refuse(*blockers.reasons, f"it has no meta-learner, as before caretEnsemble 2. {_RESTACK}")
    meta = lists.gathered_train(_META, value["ens_model"], checker, blockers)
    blockers.refuse_if_any()
    assert meta is not None
    models = lists.checked_list(members, original.part("models"), checker)
    beside, r_names = tuple(value["original_features"].texts()), meta.model.features.schema.names
    z = _training_z(meta, beside)
    excluded = _excluded_class(value["excluded_class_id"].scalar(), models, z)
    names = lay_out(models, excluded).names
    if len(names) + len(beside) != len(r_names) or meta.model.features.terms:
        refuse(f"its meta-learner reads {listing(r_names)}, but its members give {listing(names)}")
    rows = _rows_for_meta(meta.model, models, excluded, beside, checker)
    meta = meta._replace(model=checker.checked(_META, meta.model, original.part("ens_model"), rows))
    checks = _z_checks(models, excluded, z)
    on_z = _on_rows(meta, models, excluded, z)
    renamed = _renamed(on_z or meta.model, list(names), beside)
    if on_z or checks:
        named = replace(renamed.dataset, outcome_name=models[0].dataset.outcome_name)
        renamed = replace(renamed, dataset=named)
    stack = CaretStack(models, renamed, excluded, beside, on_new_data=not (on_z or checks))
    if not value["excluded_class_id"]:
        original = original.excluding(excluded)
    return checker.checked_stack(stack, original, checks)


def _training_z(meta: Imported, beside: tuple[str, ...]) -> FloatArray | None:
    """The members' predictions that the meta-learner was fitted to, if it has kept them."""
    model, names = meta.model, meta.model.features.schema.names
    if model.dataset.x is not None:
        return model.dataset.x[:, [name not in beside for name in names]]
    return None if beside or model.steps or model.control.sampling else meta.kept.x


def _excluded_class(recorded: float | None, models: CaretList, z: FloatArray | None) -> int:
    classes = list(dict.fromkeys(model.levels for model in models.values() if model.levels))
    if len({frozenset(levels) for levels in classes}) < len(classes):
        refuse(f"its members list the same classes in different orders. {_RESTACK}")
    if not classes:
        return 1 if recorded is None else int(recorded)
    if recorded is not None:
        # R leaves out nothing where there is no such class.
        return 0 if all(recorded > len(levels) for levels in classes) else int(recorded)
    # Before 4.0 it was not recorded, and varied with the version and with an option. Today's R
    # assumes the first, which inverts most such stacks. Z itself tells.
    candidates = range(min(map(len, classes)) + 1)
    fitting = [excluded for excluded in candidates if _z_checks(models, excluded, z)]
    if len(fitting) != 1:
        refuse(
            "it is from before caretEnsemble 4.0, and which class its meta-learner was fitted to "
            f"cannot be told from its members' held-out predictions. {_RESTACK}"
        )
    return fitting[0]


def _held_out(
    models: CaretList, excluded: int, aggregate: bool
) -> tuple[IntArray, FloatArray] | None:
    try:
        with collected_warnings():
            return held_out_z(models, lay_out(models, excluded), aggregate)
    except DataError:  # The members were not resampled, or not on the same rows.
        return None


def _z_checks(models: CaretList, excluded: int, z: FloatArray | None) -> list[ImportCheck]:
    """The check that `z` holds the members' held-out predictions; none if it holds others.

    Versions differ in the order of its rows, and in whether they average a row's predictions.
    """
    for aggregate in (True, False):
        held = _held_out(models, excluded, aggregate)
        if z is not None and held is not None and held[1].shape == z.shape:
            what = "Z, which is the members' held-out predictions"
            check = judged(Evidence(what, np.sort(held[1], axis=0), np.sort(z, axis=0)))
            if check[1] == "match":
                return [check]
    return []


def _rows_for_meta(
    meta: Train, models: CaretList, excluded: int, beside: tuple[str, ...], checker: Checker
) -> pd.DataFrame | None:
    frame = meta.dataset.frame()
    if frame is None and not beside:
        rows = checker.rows_for(list(models.values()), [])
        if held := _held_out(models, excluded, True):
            frame = pd.DataFrame(held[1])
        elif rows is not None:
            frame = models.predict(rows, excluded_class_id=excluded, rng=0)
    return None if frame is None else thinned(frame).set_axis(meta.features.schema.names, axis=1)


def _on_rows(
    meta: Imported, models: CaretList, excluded: int, z: FloatArray | None
) -> Train | None:
    """The meta-learner labelled by the members' rows, unless it was fitted to other data."""
    held, outcome = _held_out(models, excluded, True), models[0].dataset.outcome
    if held is None:
        return None
    rows, ours = held
    if z is not None and z.shape == ours.shape:
        # Old versions order Z by resample, so its rows are matched by their values.
        here, there = np.lexsort(ours.T), np.lexsort(z.T)
        if not np.allclose(ours, z) and np.allclose(ours[here], z[there]):
            rows = rows[here][np.argsort(there)]
    model = lists.with_outcome(meta, Outcome(outcome.values[rows], outcome.classes))
    return model and replace(model, dataset=replace(model.dataset, index=pd.Index(rows)))


def _renamed(meta: Train, names: list[str], beside: tuple[str, ...]) -> Train:
    """The meta-learner reading Z under our column names, where R spells them otherwise."""
    ours = iter(names)
    columns = meta.features.schema.columns
    schema = Schema(tuple(c if c.name in beside else replace(c, name=next(ours)) for c in columns))
    features, dataset = replace(meta.features, schema=schema), replace(meta.dataset, schema=schema)
    return replace(meta, features=features, dataset=dataset)
