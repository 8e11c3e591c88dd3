"""Formulas, which are text in Python, and families."""

import re

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import formula_of_variables
from r_compat.scripts.porting.tables.text import interpolated
from r_compat.scripts.porting.trace import STATSMODELS
from r_compat.scripts.porting.values import Value, joined, literal

FORMULAS = Topic("Formulas")


@FORMULAS.rule("~", "...", evaluates="none")
def _formula(call: Call) -> Value:
    return literal(call.node.text)


@FORMULAS.rule("as.formula formula", "object")
def _as_formula(call: Call) -> Value:
    x = call["object"]
    if x.kind == "scalar":
        return x
    source = call.scope.source_of(call.nodes["object"])
    if source.calls("step", "stepAIC"):
        outcome = f"{x}.features.formula.partition('~')[0]"
        return Value(f"{outcome} + '~ ' + ' + '.join({x}.final_model.selected_)", "scalar")
    if not source.calls("lm", "glm") or x.type.variant == STATSMODELS:
        raise call.refuse("this model")
    return Value(f"{x}.features.formula", "scalar")


@FORMULAS.rule("reformulate", "termlabels response")
def _reformulate(call: Call) -> Value:
    return Value(f"{call['response']} + ' ~ ' + ' + '.join({call['termlabels'].listed})", "scalar")


@FORMULAS.rule("model.matrix", "object data")
def _model_matrix(call: Call) -> Value:
    if "data" not in call:
        return Value(
            f"pe.model_matrix({joined(formula_of_variables(call, call.nodes['object']))})", "frame"
        )
    data = call["data"]
    rows = object() if data.type.has_na else data.rows
    return Value(f"pe.model_matrix({call['object']}, {data})", "frame", rows=rows)


@FORMULAS.rule(
    "binomial gaussian poisson quasibinomial quasipoisson Gamma", "...", evaluates="none"
)
def _family(call: Call) -> Value:
    return literal(call.node.text if call.dots else call.name)


@FORMULAS.rule("deparse", "expr")
def _deparse(call: Call) -> Value:
    if not call.seen("expr").is_a("formula"):
        raise call.refuse("anything but a formula")
    return call["expr"]


@FORMULAS.rule("bquote", "expr", evaluates="none")
def _filled_in(call: Call) -> Value:
    formula = call.nodes["expr"]
    holes = {
        node.text: call.scope.value(node.arguments[0]) for node in formula.walk() if node.calls(".")
    }
    if not formula.calls("~") or any(hole.kind != "scalar" for hole in holes.values()):
        raise call.refuse("anything but a formula")
    pieces = re.split(r"(\.\([\w.]+\))", formula.text)
    return Value(
        interpolated([holes.get(piece) or literal(piece) for piece in pieces], ""), "scalar"
    )
