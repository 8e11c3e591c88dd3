"""The formula that an R model reads its columns through, with what it learned from the rows."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.design import Column
from pyensemble.data.features import Features
from pyensemble.data.formula import Formula, parse_formula
from pyensemble.data.formula.evaluation import Variable, columns_read
from pyensemble.data.formula.functions import FUNCTIONS
from pyensemble.data.formula.model_frame import fit_frame
from pyensemble.data.formula.syntax import Node, deparse
from pyensemble.data.formula.terms import fit_terms
from pyensemble.data.schema import Schema
from r_compat.importing.inputs import FACTOR_MAKERS, Input
from r_compat.importing.language import code
from r_compat.importing.parts import squeezed_name
from r_compat.importing.refusals import refuse
from r_compat.rds.values import NULL, RValue

Polynomials: TypeAlias = Callable[[int], FloatArray]
"""The contrasts of an ordered factor, from its number of levels."""


def coded_features(
    terms: RValue, inputs: Mapping[str, Input], xlevels: RValue, polynomials: Polynomials
) -> Features:
    """The formula as `model.matrix` reads it, with factors as contrast columns."""
    formula, schema = _parsed(terms, inputs)
    levels = {name: values.texts() for name, values in xlevels.items()}
    variables = _variables(formula, schema, terms, levels)
    fitted = fit_terms(variables, formula.terms, _blank(schema), intercept=formula.intercept)
    # Contrasts that should be equal differ in their last bits, and R's trees split on that.
    blocks = tuple(
        b if b.contrasts is None else b._replace(contrasts=polynomials(len(b.contrasts)))
        for b in fitted.blocks
    )
    return Features(schema, len(schema.columns), replace(fitted, blocks=blocks), (), code(terms))


def whole_features(
    terms: RValue, inputs: Mapping[str, Input], levels: Mapping[str, Sequence[str]]
) -> Features:
    """The formula as `model.frame` reads it, with each term one column."""
    formula, schema = _parsed(terms, inputs)
    if any(len(term) > 1 for term in formula.terms):
        refuse("its formula has interactions")
    if all(node.kind == "name" for node in formula.variables):
        names = [formula.variables[v].text for (v,) in formula.terms]
        schema = Schema(tuple(inputs[name].column(name) for name in names))
        return Features(schema, len(names), formula=code(terms))
    variables = _variables(formula, schema, terms, levels)
    fitted = fit_frame([variables[v] for (v,) in formula.terms], _blank(schema))
    return Features(schema, len(schema.columns), fitted, (), code(terms))


def require_same_names(ours: Sequence[Column], theirs: Sequence[str], source: str) -> None:
    """R's parameters are taken by position, which is safe only if the columns are the same."""
    names = [column.name for column in ours]
    if list(map(squeezed_name, names)) != list(map(squeezed_name, theirs)):
        refuse(f"{source} gives the columns {listing(theirs)} in R, but {listing(names)} here")


def require_usual_contrasts(contrasts: RValue, ordered: Sequence[Hashable]) -> None:
    for name, given in contrasts.items():
        used = given.scalar() if given.kind == "character" else "a matrix of your own"
        is_ordered = squeezed_name(name) in map(squeezed_name, ordered)
        if used != ("contr.poly" if is_ordered else "contr.treatment"):
            refuse(f"the contrasts of {name!r} are {used}, not R's default")


def ordered_variables(terms: RValue) -> list[str]:
    return [name for name, kind in terms.attr("dataClasses").items() if kind.scalar() == "ordered"]


def _parsed(terms: RValue, inputs: Mapping[str, Input]) -> tuple[Formula, Schema]:
    if terms.attr("offset"):
        refuse("its formula has an offset")
    right = code(terms[len(terms) - 1])
    if qualified := re.search(r"(?<![\w.])(?!(?:base|stats|splines)::)[\w.]+::[\w.]+", right):
        refuse(f"its formula calls {qualified[0]}(). Make that term a column of the data")
    try:
        formula = parse_formula(f"~ {right}", list(inputs))
    except (ArgumentError, DataError) as error:
        refuse(f"its formula cannot be computed here. {str(error).rstrip('.')}")
    return formula, Schema(tuple(inputs[str(n)].column(str(n)) for n in formula.predictors))


def _blank(schema: Schema) -> FloatArray:
    """Everything has been learned, so a row without values is enough to lay out the columns."""
    return np.full((1, len(schema.columns)), np.nan)


def _variables(
    formula: Formula, schema: Schema, terms: RValue, levels: Mapping[str, Sequence[str]]
) -> list[Variable]:
    position = {str(name): j for j, name in enumerate(schema.names)}
    # In "predvars", poly() and its like wrote into their own calls what they found in the rows.
    pairs = zip(terms.attr("variables"), terms.attr("predvars"), strict=False)
    fitted_calls = {squeezed_name(code(variable)): fitted for variable, fitted in pairs}
    levels = {squeezed_name(name): values for name, values in levels.items()}
    variables = []
    for node in formula.variables:
        own = {name: position[name] for name in columns_read(node, position)}
        columns = {name: schema.columns[j] for name, j in own.items()}
        key = squeezed_name(deparse(node))
        learned = _learned(node, fitted_calls.get(key, NULL), levels.get(key, ()))
        variables.append(Variable(node, own, columns, learned))
    return variables


def _learned(node: Node, fitted: RValue, levels: Sequence[str]) -> dict[int, Any]:
    """What R remembers of the training rows, which is only ever about the outermost call."""
    calls = [p for p in node.walk() if p.kind == "call" and FUNCTIONS[_function(p)].learns]
    remembered = None if node.kind == "name" else _remembered(node, fitted, levels)
    for part in calls:
        if not _is_fixed(part) and (part is not node or remembered is None):
            refuse(
                f"R computes {deparse(part)} in its formula afresh from whichever rows it is "
                "asked to predict. Make that term a column of the data"
            )
    earlier = sum(part.text == "cut" for part in calls)
    return {} if remembered is None else {earlier: remembered}


def _function(node: Node) -> str:
    return node.text.rpartition("::")[2] if node.kind == "call" else ""


def _remembered(node: Node, fitted: RValue, levels: Sequence[str]) -> Any:
    function = _function(node)
    if function == "poly" and (coefs := fitted["coefs"]).kind == "list":
        each = [coefs] if coefs["alpha"] else list(coefs)
        return [(one["alpha"].numbers(), one["norm2"].numbers()[1:]) for one in each]
    if function == "scale" and fitted:
        centre, spread = (fitted[name] for name in ("center", "scale"))
        given = [part.scalar() if part.kind == "double" else None for part in (centre, spread)]
        return None if given == [None, None] else (given[0] or 0.0, given[1] or 1.0)
    if function in ("ns", "bs") and (ends := fitted["Boundary.knots"]).kind in (
        "double",
        "integer",
    ):
        (low, high), order = ends.numbers(), int(fitted["degree"].scalar(3)) + 1
        return np.concatenate([[low] * order, np.sort(fitted["knots"].numbers()), [high] * order])
    if function == "cut" or "labels" in node.labels or not levels:
        return None
    return tuple(levels)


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
    return call.text in FACTOR_MAKERS and named.get("levels", second) is not None
