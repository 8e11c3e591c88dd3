"""The user's rows as R will get them: under plain names, and with explicit levels."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import ArgumentError, DataError, collected_warnings, listing
from pyensemble.data.dataset import read_dataset
from pyensemble.data.factors import codes_of, levels_of
from pyensemble.data.formula.syntax import parse
from pyensemble.data.outcome import per_row
from pyensemble.data.schema import Schema, as_floats, as_frame, kind_of
from r_compat.caret_methods import caret_method, r_column
from r_compat.names import plain_labels, plain_names
from r_compat.validation.code import Code, expression
from r_compat.validation.plan import Workflow


@dataclass(frozen=True, eq=False)
class Tables:
    """The training rows on both sides.

    Attributes
    ----------
    rows : the user's training rows, without those that `na_action` omits.
    schema : the predictors that any member reads.
    names, labels : R's name for each column (as text) and each class.
    training : what R gets: the predictors, then the columns that `outcome` reads.
    outcome : the R expression for the outcome.
    idle : columns that a formula names only to remove them. R gets zeros for them.
    """

    rows: pd.DataFrame
    schema: Schema
    names: dict[str, str]
    labels: dict[Hashable, str]
    training: pd.DataFrame
    outcome: Code
    idle: list[str]

    def predictors_for_r(self, rows: pd.DataFrame) -> pd.DataFrame:
        return _for_r(rows, self.schema, self.names, self.idle)


def read_tables(workflow: Workflow) -> Tables:
    """Read from the user's own input, so that a slip in our handling of it shows as a mismatch."""
    table, used = workflow.table, workflow.first.dataset.schema.names
    kept = _kept_rows(workflow)
    rows, y = table.frame.iloc[kept], table.y.iloc[kept]
    labels = _labels(y, workflow)
    left = table.formula.left if table.formula else None
    responses = table.formula.response_names if table.formula else [_outcome_name(y, rows)]
    idle = _mentioned(workflow, [*used, *responses])
    originals = list(dict.fromkeys(map(str, [*used, *idle, *responses])))
    names = dict(zip(originals, plain_names(originals), strict=True))
    with collected_warnings():
        schema = Schema.infer(rows[used])
        training = _for_r(rows, schema, names, idle)
        if left is not None and not labels:
            sources = _for_r(rows, Schema.infer(rows[responses]), names, [])
            training, outcome = training.assign(**sources), expression(left, names)
        else:
            outcome = Code(names[str(responses[0])])
            training[str(outcome)] = outcome_for_r(y, labels)
    _note_renaming(workflow, names, labels)
    return Tables(rows, schema, names, labels, training, outcome, idle)


def read_new_rows(
    workflow: Workflow, tables: Tables, newdata: Any, new_y: Any
) -> tuple[pd.DataFrame, pd.Series | None]:
    """The rows to predict, by default the training rows, and their outcomes if those are known."""
    if newdata is None:
        if new_y is not None:
            raise ArgumentError("new_y holds the outcomes of newdata, so pass newdata too.")
        return tables.rows, None
    rows, table = as_frame(newdata, "newdata"), workflow.table
    if not len(tables.schema.encode(rows)):
        raise DataError("newdata has no rows. Pass some, or leave it out.")
    if new_y is not None:
        y = per_row(new_y, rows.index, "new_y", isinstance(newdata, pd.DataFrame))
    elif table.formula and set(table.formula.response_names) <= set(rows.columns):
        y = table.formula.response(rows)
    elif not table.formula and table.y.name not in table.frame and table.y.name in rows:
        y = rows[table.y.name]
    else:
        return rows, None
    if unknown := tables.labels and set(y.dropna()) - set(tables.labels):
        raise DataError(f"The new rows have classes that training did not: {listing(unknown)}.")
    if not tables.labels and kind_of(y, "The new rows' outcome") != "numbers":
        raise DataError("The outcome was numeric in training, but is not in the new rows.")
    return rows, y


def outcome_for_r(y: pd.Series, labels: dict[Hashable, str]) -> Any:
    if not labels:
        return as_floats(y)
    return pd.Categorical.from_codes(codes_of(y, tuple(labels)), pd.Index(list(labels.values())))


def _for_r(
    rows: pd.DataFrame, schema: Schema, names: dict[str, str], idle: list[str]
) -> pd.DataFrame:
    pairs = zip(schema.encode(rows).T, schema.columns, strict=True)
    columns = {names[str(column.name)]: r_column(values, column) for values, column in pairs}
    return pd.DataFrame(columns | {names[name]: np.zeros(len(rows)) for name in idle})


def _kept_rows(workflow: Workflow) -> np.ndarray:
    given, table = workflow.list_arguments, workflow.table
    if len(workflow.first.dataset) == len(table.frame):
        return np.arange(len(table.frame))
    weights = None if given.get("weights") is False else given.get("weights")
    groups = getattr(given.get("tr_control"), "groups", None)
    with collected_warnings():
        kept = read_dataset(table, workflow.first.dataset.schema.names, weights, groups, "omit")[1]
    workflow.depart(
        "design matrix",
        "",
        f"We omit incomplete rows once, for all models, so R gets the {len(kept)} complete ones.",
    )
    return kept


def _labels(y: pd.Series, workflow: Workflow) -> dict[Hashable, str]:
    if kind_of(y, "y") == "numbers":
        return {}
    present = set(y)
    classes = [label for label in levels_of(y, "y") if label in present]
    methods = [job.procedure.method for job in workflow.jobs.values()]
    methods += [workflow.stack.method] if workflow.stack else []
    # caret keeps tuning parameters and class probabilities in one table, so names must differ.
    taken = {
        parameter
        for method in methods
        if not method.combines_members
        for parameter in caret_method(method.name).parameters
    }
    return dict(zip(classes, plain_labels(classes, taken), strict=True))


def _outcome_name(y: pd.Series, rows: pd.DataFrame) -> str:
    name = "y" if y.name is None else str(y.name)
    while name in map(str, rows.columns):
        name += "_"
    return name


def _mentioned(workflow: Workflow, used: list[Hashable]) -> list[str]:
    texts = [job.features.formula for job in workflow.jobs.values() if job.features.formula]
    words = (node.text for text in texts for node in parse(text)[1].walk() if node.kind == "name")
    others = set(map(str, workflow.table.candidates)) - set(map(str, used))
    return [word for word in dict.fromkeys(words) if word in others]


def _note_renaming(workflow: Workflow, names: dict[str, str], labels: dict[Hashable, str]) -> None:
    reasons = (
        ("design matrix", names, "caret cannot take some columns' names"),
        ("outcome", labels, "caret cannot take these labels, or would sort them by its locale"),
    )
    for stage, renamed, reason in reasons:
        if changes := [f"{old!r} as {new}" for old, new in renamed.items() if old != new]:
            shown = ", ".join(changes[:8]) + f" and {len(changes) - 8} more" * (len(changes) > 8)
            workflow.depart(stage, "", f"{reason}, so R gets {shown}.")
