"""Formulas, which are text in Python, and families."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.values import Value, literal

FORMULAS = Topic("Formulas")


@FORMULAS.rule("~", "...", evaluates="none")
def _formula(call: Call) -> Value:
    return literal(call.node.text)


@FORMULAS.rule("as.formula formula", "object")
def _as_formula(call: Call) -> Value:
    if call["object"].kind != "scalar":
        raise call.refuse("a model")
    return call["object"]


@FORMULAS.rule("reformulate", "termlabels response")
def _reformulate(call: Call) -> Value:
    return Value(f"{call['response']} + ' ~ ' + ' + '.join({call['termlabels'].listed})", "scalar")


@FORMULAS.rule("model.matrix", "object data")
def _model_matrix(call: Call) -> Value:
    data = call["data"]
    rows = object() if data.type.has_na else data.rows
    return Value(f"pe.model_matrix({call['object']}, {data})", "frame", rows=rows)


@FORMULAS.rule("binomial gaussian poisson", "...", evaluates="none")
def _family(call: Call) -> Value:
    return literal(call.node.text if call.dots else call.name)
