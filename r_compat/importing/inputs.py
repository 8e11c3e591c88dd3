"""The columns that an R model reads, and the formula that it reads them through."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.design import Column
from pyensemble.data.features import Features
from pyensemble.data.formula import Formula, Terms, parse_formula
from pyensemble.data.formula.evaluation import Variable, columns_read
from pyensemble.data.formula.functions import FUNCTIONS
from pyensemble.data.formula.syntax import Node, deparse
from pyensemble.data.formula.terms import TermBlock, fit_terms
from pyensemble.data.schema import Schema
from r_compat.importing.reading import Facts, refuse

_FACTOR_MAKERS = ("factor", "as.factor", "ordered", "as.ordered")


def import_features(model: Facts) -> Features:
    if not model["columns"]:
        refuse(
            "it has neither the `ptype` that recent versions of caret keep, nor its training rows"
        )
    described = {column["name"]: column for column in model["columns"]}
    facts = model["formula"]
    if facts is None:
        schema = Schema(tuple(map(_column, model["columns"])))
        ordered = [column.name for column in schema.columns if column.ordered]
        _require_usual_contrasts(model["learner_contrasts"] or {}, ordered)
        return Features(schema, len(schema.columns))
    if facts["has_offset"]:
        refuse("its formula has an offset")
    _require_usual_contrasts(facts["contrasts"], facts["ordered"])
    if qualified := re.search(r"[\w.]+:::?[\w.]+(?=\()", facts["right"]):
        refuse(f"its formula calls {qualified[0]}(). Make that term a column of the data")
    try:
        formula = parse_formula(f"~ {facts['right']}", list(described))
    except (ArgumentError, DataError) as error:
        refuse(f"its formula cannot be computed here. {str(error).rstrip('.')}")
    schema = Schema(tuple(_column(described[name]) for name in formula.predictors))
    terms = _terms(formula, schema, facts)
    require_same_names(terms.columns, facts["names"], "its formula")
    return Features(schema, len(schema.columns), terms, (), f"{facts['left']} ~ {facts['right']}")


def require_same_names(ours: Sequence[Column], theirs: Sequence[str], source: str) -> None:
    """R's parameters are taken by position, which is safe only if the columns are the same."""
    names = [column.name for column in ours]
    if list(map(_bare, names)) != list(map(_bare, theirs)):
        refuse(f"{source} gives the columns {listing(theirs)} in R, but {listing(names)} here")


def _bare(name: Hashable) -> str:
    return "".join(str(name).replace("`", "").replace("\\", "").split())


def _column(facts: Facts) -> Column:
    name, kind, levels = facts["name"], facts["kind"], facts["levels"]
    if kind == "number":
        return Column(name)
    if kind == "logical":
        return Column(name, (False, True))
    if kind not in ("factor", "ordered", "character"):
        refuse(f"its column {name!r} is of type {kind}")
    if levels is None:
        refuse(f"it has no record of the values of its text column {name!r}; make that a factor")
    if None in levels:
        refuse(f"its column {name!r} has NA as a level")
    return Column(name, tuple(levels), kind == "ordered")


def _require_usual_contrasts(contrasts: Facts, ordered: Sequence[Hashable]) -> None:
    for name, used in contrasts.items():
        if used != ("contr.poly" if name in ordered else "contr.treatment"):
            refuse(f"the contrasts of {name!r} are {used}, not R's default")


def _terms(formula: Formula, schema: Schema, facts: Facts) -> Terms:
    position = {str(name): j for j, name in enumerate(schema.names)}
    recorded = {_bare(variable["code"]): variable for variable in facts["variables"]}
    variables = []
    for node in formula.variables:
        own = {name: position[name] for name in columns_read(node, position)}
        columns = {name: schema.columns[j] for name, j in own.items()}
        learned = _learned(node, recorded.get(_bare(deparse(node)), {}))
        variables.append(Variable(node, own, columns, learned))
    # Everything has been learned, so a row without values is enough to lay out the columns.
    blank = np.full((1, len(position)), np.nan)
    terms = fit_terms(variables, formula.terms, blank, intercept=formula.intercept)
    polynomials = {len(matrix): matrix for matrix in facts["polynomials"]}
    blocks = (_with_polynomials(block, polynomials) for block in terms.blocks)
    return replace(terms, blocks=tuple(blocks))


def _with_polynomials(block: TermBlock, polynomials: dict[int, Any]) -> TermBlock:
    """Contrasts that should be equal differ in their last bits, and R's trees split on that."""
    if block.contrasts is None:
        return block
    return block._replace(contrasts=polynomials.get(len(block.contrasts), block.contrasts))


def _learned(node: Node, recorded: Facts) -> dict[int, Any]:
    """What R remembers of the training rows, which is only ever about the outermost call."""
    calls = [part for part in node.walk() if part.kind == "call" and FUNCTIONS[part.text].learns]
    remembered = None if node.kind == "name" else _remembered(node, recorded)
    for part in calls:
        if not _is_fixed(part) and (part is not node or remembered is None):
            refuse(
                f"R computes {deparse(part)} in its formula afresh from whichever rows it is "
                "asked to predict. Make that term a column of the data"
            )
    earlier = sum(part.text == "cut" for part in calls)
    return {} if remembered is None else {earlier: remembered}


def _remembered(node: Node, recorded: Facts) -> Any:
    function = node.text if node.kind == "call" else ""
    if function == "poly" and "poly" in recorded:
        return [(one["alpha"], one["norm2"][1:]) for one in recorded["poly"]]
    if function == "scale" and "scale" in recorded:
        return recorded["scale"].get("center", 0.0), recorded["scale"].get("scale", 1.0)
    if function == "cut" or "labels" in node.labels or not recorded.get("levels"):
        return None
    return tuple(recorded["levels"])


def _is_fixed(call: Node) -> bool:
    """Whether a function that can learn from the rows has been told all that it needs."""
    named = dict(zip(call.labels, call.parts, strict=True))
    unnamed = [part for label, part in zip(call.labels, call.parts, strict=True) if not label]
    second = unnamed[1] if len(unnamed) > 1 else None
    if call.text == "cut":
        breaks = named.get("breaks", second)
        return breaks is not None and breaks.kind != "number"
    if call.text == "poly":
        return "raw" in named and named["raw"].text in ("TRUE", "T")
    return call.text in _FACTOR_MAKERS and named.get("levels", second) is not None
