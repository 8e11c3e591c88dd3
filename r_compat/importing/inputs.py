"""The columns that an R model reads. Each age of caret records them somewhere else."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.data.design import Column
from pyensemble.data.factors import collation_key
from r_compat.importing.language import function_of, leaves
from r_compat.importing.parts import squeezed_name, table_columns
from r_compat.importing.refusals import refuse
from r_compat.rds.conversion import as_series
from r_compat.rds.values import NUMERIC_KINDS, RValue

FACTOR_MAKERS = ("factor", "as.factor", "ordered", "as.ordered")
_NO_PREDICTORS = (".outcome", ".weights")
# terms() calls a Date "other", and what scale() returns a matrix of one column.
_DATA_CLASSES = dict.fromkeys(("numeric", "nmatrix.1", "other"), "number")
_UNKNOWN = "unknown"


class Input(NamedTuple):
    """`kind` is "number", "logical", "factor", "ordered", "character", or one that is refused."""

    kind: str = "number"
    levels: Sequence[Any] = ()

    def column(self, name: str) -> Column:
        if self.kind == "number":
            return Column(name)
        if self.kind == "logical":
            return Column(name, (False, True))
        if self.kind == _UNKNOWN:
            refuse(f"it has no record of the type of its column {name!r}")
        if self.kind not in ("factor", "ordered", "character"):
            refuse(f"its column {name!r} is of type {self.kind}")
        if not self.levels:
            refuse(f"it has no record of the values of its text column {name!r}; make it a factor")
        if None in self.levels:
            refuse(f"its column {name!r} has NA as a level")
        return Column(name, tuple(self.levels), self.kind == "ordered")


def predictor_columns(table: RValue) -> dict[str, RValue]:
    return {k: v for k, v in table_columns(table).items() if k not in _NO_PREDICTORS}


def table_inputs(shape: Mapping[str, RValue], rows: Mapping[str, RValue]) -> dict[str, Input]:
    """From a table's columns, which may be empty. Text takes its values from the `rows`."""
    return {name: _input(values, rows.get(name, values)) for name, values in shape.items()}


def term_inputs(terms: RValue, xlevels: RValue) -> dict[str, Input]:
    """From what `terms` recorded of a formula's variables, which are columns or calls on them."""
    recorded, inside, named = terms.attr("dataClasses"), dict[str, Input](), dict[str, Input]()
    known = {squeezed_name(name): levels.texts() for name, levels in xlevels.items()}
    variables = list(terms.attr("variables"))[1:]
    described = zip(variables, recorded.names, recorded.texts(), strict=False)
    for variable, label, data_class in list(described)[terms.attr("response").scalar(0) :]:
        levels = known.get(squeezed_name(label), ())
        if variable.kind == "symbol":
            named[variable.data] = Input(_DATA_CLASSES.get(data_class, data_class), levels)
        else:
            inside |= _inputs_of_call(variable, levels)
    return {name: found for name, found in inside.items() if name not in named} | named


def with_own_levels(inputs: Mapping[str, Input], own: Mapping[str, Input]) -> dict[str, Input]:
    """A learner's own levels may leave out those that no training row had."""
    levels = {squeezed_name(name): found.levels for name, found in own.items()}
    return {
        name: found._replace(levels=levels.get(squeezed_name(name)) or found.levels)
        for name, found in inputs.items()
    }


def plain_frame(columns: Mapping[str, RValue]) -> pd.DataFrame:
    """The columns as R's learners see them, to which dates are numbers."""
    plain = {}
    for name, values in columns.items():
        if values.kind in (*NUMERIC_KINDS, "character") and np.prod(values.shape[1:]) == 1:
            bare = values if values.inherits("factor") else RValue(values.kind, values.data)
            plain[name] = as_series(bare)
    return pd.DataFrame(plain)


def _input(values: RValue, rows: RValue) -> Input:
    if np.prod(values.shape[1:]) != 1:
        return Input("matrix")
    if values.inherits("factor"):
        kind = "ordered" if values.inherits("ordered") else "factor"
        return Input(kind, values.attr("levels").texts())
    if values.kind == "character":
        return Input("character", sorted(set(rows.texts()) - {None}, key=collation_key))
    return Input("number" if values.kind in ("integer", "double") else values.kind)


def _inputs_of_call(call: RValue, levels: Sequence[str]) -> dict[str, Input]:
    """R records only a call's result, from which the types of its columns do not always follow."""
    # T is TRUE in raw = T, but may well be a temperature in log(T).
    switches = [part.data for name, part in call.items() if name and part.kind == "symbol"]
    parts, constants = leaves(call), {"pi", ""} | ({"T", "F"} & set(switches))
    names = [part.data for part in parts if part.kind == "symbol" and part.data not in constants]
    if function_of(call) in FACTOR_MAKERS and len(call) == 2 and call[1].kind == "symbol" and names:
        are_numbers = pd.to_numeric(pd.Series(levels), errors="coerce").notna().all()
        return {names[0]: Input() if are_numbers else Input("factor", levels)}
    takes_text = function_of(call).startswith(("as.", "interaction", "droplevels"))
    is_unknown = takes_text or any(part.kind == "character" for part in parts)
    return dict.fromkeys(names, Input(_UNKNOWN) if is_unknown else Input())
