"""The outcomes of new rows, in the terms in which a model learned its own."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.factors import codes_of
from pyensemble.data.formula import parse_formula
from pyensemble.data.formula.functions import FUNCTIONS
from pyensemble.data.formula.syntax import Node, deparse, parse
from pyensemble.data.outcome import Outcome, per_row, read_outcome
from pyensemble.data.schema import as_frame
from pyensemble.model.interface import Model

# These learn only labels, which are then matched with the model's classes.
_LABELLING = ("factor", "as.factor", "ordered", "as.ordered", "cut", "interaction", "droplevels")


def observed_outcome(model: Model, newdata: TableLike, y: VectorLike | None) -> Outcome:
    """`y`, or else the outcome that `newdata` holds, computed as the model's formula says."""
    frame, name = as_frame(newdata, "newdata"), model.training_set.outcome_name
    given = None if y is None else per_row(y, frame.index, "y", isinstance(newdata, pd.DataFrame))
    left, columns = _computed_outcome(model), outcome_columns(model)
    if left is not None and name not in frame and _stands_for_columns(given, frame, columns):
        return _in_models_terms(model, _computed(left, frame))
    if given is None and name not in frame:
        source = "" if left is None else f", or give newdata {listing(columns)} for {name}"
        raise ArgumentError(f"Pass y, the outcome of each row of newdata{source}.")
    return _in_models_terms(
        model, per_row(frame[name], frame.index, "y") if given is None else given
    )


def outcome_columns(model: Model) -> list[Hashable]:
    """The columns of the user's table that the outcome comes from."""
    left = _computed_outcome(model)
    if left is None:
        return [model.training_set.outcome_name]
    names = (part.text for part in left.walk() if part.kind == "name")
    return [name for name in dict.fromkeys(names) if name != "pi"]


def _computed_outcome(model: Model) -> Node | None:
    """The left side of the formula, if it is more than a column's name.

    It is read back from the outcome's name, since a meta-learner, or a member with columns of its
    own, does not keep the formula.
    """
    name = model.training_set.outcome_name
    try:
        left = parse(f"{name} ~ .")[0]
    except ArgumentError:
        return None
    if left is None or left.kind == "name" or deparse(left) != name:
        return None
    return left if all(call in FUNCTIONS for call in _calls(left)) else None


def _calls(left: Node) -> list[str]:
    return [part.text.rpartition("::")[2] for part in left.walk() if part.kind == "call"]


def _stands_for_columns(y: pd.Series | None, frame: pd.DataFrame, columns: list[Hashable]) -> bool:
    """Whether `frame` has the outcome's columns, and `y` is absent or just one of them."""
    if not columns or not all(name in frame for name in columns):
        return False
    return y is None or any(np.array_equal(y, frame[name]) for name in columns)


def _computed(left: Node, frame: pd.DataFrame) -> pd.Series:
    for call in _calls(left):
        if FUNCTIONS[call].learns and call not in _LABELLING:
            raise ArgumentError(
                f"The outcome is {deparse(left)}, and {call}() would give other values on newdata "
                "than it did on the training rows. Compute it with theirs, and pass it as y."
            )
    return parse_formula(f"{deparse(left)} ~ .", list(frame.columns)).response(frame)


def _in_models_terms(model: Model, y: pd.Series) -> Outcome:
    outcome = read_outcome(y)
    if model.levels is None:
        if outcome.classes is not None:
            raise DataError("y holds labels, but the model is a regression. Pass numbers.")
        _warn_of_another_scale(model, outcome)
        return outcome
    codes = codes_of(y, model.levels)
    if (codes < 0).any():
        raise DataError(
            f"y has the labels {listing(y[codes < 0].unique())}, but the model's classes "
            f"are {listing(model.levels)}."
        )
    return Outcome(codes, model.levels)


def _warn_of_another_scale(model: Model, outcome: Outcome) -> None:
    data = model.training_set
    low, high = data.observed().min(), data.observed().max()
    if np.count_nonzero((outcome.values < low) | (outcome.values > high)) > len(outcome.values) / 2:
        warn(
            f"Most of the new outcomes lie outside the range of {data.outcome_name or 'y'} in "
            f"training, {low:.4g} to {high:.4g}. If that was transformed, pass y on its scale."
        )
