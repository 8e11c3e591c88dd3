"""A modelling function's arguments, as pyensemble takes them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pyensemble as pe
from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.tables.indexing import subscript, take_rows
from r_compat.scripts.porting.tables.operators import as_column
from r_compat.scripts.porting.tables.selecting import with_columns
from r_compat.scripts.porting.tables.text import interpolated
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import (
    Kind,
    Untranslatable,
    Value,
    argument_name,
    as_positions,
    dictionary,
    joined,
    keywords,
    literal,
)

_ONLY_FOR_SHOW = (
    "verbose",
    "verboseIter",
    "trace",
    "quiet",
    "print.auc",
    "plot",
    "plotROC",
    "do.trace",
    "trim",
    "col",
    "transpose",
    "dnn",
    "keep.forest",
    "saveAll",
    "proximity",
    "env",
    "timingSamps",
)
_SCORED = ("pred", "obs", "reference", "response", "predictor")
_POSITIONS = ("index", "indexOut")


def argument(call: Call, name: str, node: Node) -> Value:
    """An argument as pyensemble takes it."""
    scope = call.scope
    if name == "family" and node.name == "family" and scope.variables["family"].kind == "dict":
        return Value("family['family']", "scalar")
    if name == "family" and not (node.kind == "name" and node.name in scope.variables):
        return literal(node.text if node.arguments else node.name)
    if name == "selectionFunction" and node.kind == "name" and node.name in ("best", "tolerance"):
        return scope.variables.get(node.name, literal(node.name))
    if name == "glm" and node.calls("list"):  # earth's.
        return Value(
            dictionary({n.label: argument(call, n.label, n) for n in node.arguments}), "dict"
        )
    if name == "na.action":
        return literal(node.name.removeprefix("na."))
    if name in ("strata", "functions") and node.kind == "name" and node.name not in scope.variables:
        return literal(node.name)
    if name in _POSITIONS:
        return as_positions(scope.raw(node))
    value = scope.value(node)
    if name == "seeds" and value.type.mode == "list":
        # Numbers that were sampled from 1:n are kept as positions.
        is_shifted = value.element and value.element.from_zero
        each = scope.spare_name("drawn")
        return value.but(f"[{each} + 1 for {each} in {value.listed}]") if is_shifted else value
    if name not in ("x", "y", "newdata", "pred", "obs", "SL.library", "methodList", "sizes"):
        value = value.single
    if name == "method" and call.name in ("train", "caretStack", "caretModelSpec"):
        return _method(call, value)
    if name == "methodList" and _only_in_r(value):
        names = value.type.texts or [value.constant]
        return value.but(f"[{joined(_method(call, literal(each)) for each in names)}]")
    if name in ("methodList", "SL.library", "sizes"):
        return value.listed
    if name == "tuneGrid" and value.kind == "dict":
        return value.but(f"pd.DataFrame([{value}])") if value.respelled else value
    return value


def _only_in_r(methods: Value) -> list[str]:
    names = [methods.constant] if isinstance(methods.constant, str) else methods.type.texts
    return [name for name in names if name not in pe.available_methods().index]


def _method(call: Call, method: Value) -> Value:
    if not (names := _only_in_r(method)):
        return method
    call.scope.r_methods.update(names)
    otherwise = "" if method.constant else f" if {method} in {names!r} else {method}"
    return method.but(f"r_compat.r_method({method}){otherwise}")


def _is_for_glm(call: Call, control: Node) -> bool:
    method = call.nodes.get("method", call.node).name
    return method == "glm" and control.calls("list", "glm.control")


def passed_on(call: Call, leading: Sequence[str], without: Iterable[str] = ()) -> list[str]:
    """Those of `leading` go by position for as long as they are given, and others by name."""
    nodes = {**call.nodes, **{node.label: node for node in call.dots if not node.is_dots}}
    if (control := nodes.get("control")) and _is_for_glm(call, control):
        nodes |= {node.label: node for node in nodes.pop("control").arguments}
    if "" in nodes:
        raise call.refuse("an unnamed argument for the method")
    given = {
        name: argument(call, name, node)
        for name, node in sorted(nodes.items(), key=lambda item: call.position(item[1]))
        if (name in leading or name not in (*_ONLY_FOR_SHOW, *without))
        and (name, node.name) != ("parallel", "seq")
        and (name, node.kind) != ("seeds", "na")
        and node.kind not in ("null", "empty")
    }
    first: list[Value] = []
    for name in leading:
        if name not in given:
            break
        value = given.pop(name)
        if name in _SCORED or (name == "data" and "reference" in leading):
            value = as_column(value)
        first.append(value.beside(first[0]) if first and value.kind == "series" else value)
    return [
        *map(format, first),
        *keywords({argument_name(name): value for name, value in given.items()}),
        *("**passed_on" for node in call.dots if node.is_dots),
    ]


def model_settings(scope: Scope, dots: Sequence[Node]) -> dict[str, Value]:
    """What a function of the script is given for its `...`, to pass on to a model."""
    if not all(node.label for node in dots):
        raise Untranslatable("an unnamed argument for `...`")
    call = Call(scope, Node("call", "train"), scope.table["train"])
    return {
        argument_name(node.label): argument(call, node.label, node)
        for node in dots
        if node.label not in _ONLY_FOR_SHOW
    }


def renamed(
    topic: Topic,
    names: str,
    parameters: str,
    leading: int = 1,
    ours: str = "",
    kind: Kind | None = None,
    models: bool = False,
    **flags: Any,
) -> None:
    """A function that differs from R's only in the spelling of its name and arguments."""

    def rule(call: Call) -> Value:
        arguments = passed_on(call, parameters.split()[:leading])
        return call.result(
            f"pe.{ours or argument_name(call.name)}({joined(arguments)})", kind, **flags
        )

    topic.rule(names, parameters, models=models)(rule)


def data_arguments(call: Call, without: Iterable[str] = ()) -> list[str]:
    """For a function that takes a formula and data, or x and y."""
    nodes = call.nodes
    for name in ("form", "formula"):
        if name in nodes:
            if "x" in nodes:
                nodes["data"] = nodes.pop("x")
            nodes["x"] = nodes.pop(name)
    first = nodes.get("x", Node("null"))
    if not (first.calls("~") or first.type.is_a("formula", "recipe")):
        return passed_on(call, ["x", "y"], without)
    if "y" in nodes and "data" not in nodes:
        nodes["data"] = nodes.pop("y")
    elif "y" in nodes:
        nodes["family" if call.name == "glm" else "method"] = nodes.pop("y")
    if first.calls("~") and "data" not in nodes:
        return [*formula_of_variables(call, first), *passed_on(call, [], ["x", *without])]
    if "data" not in nodes:
        return passed_on(call, ["x"], without)
    if first.calls("~"):
        _complete_formula(call, first)
    _read_columns(call)
    return passed_on(call, ["x"], without)


def _complete_formula(call: Call, formula: Node) -> None:
    """R looks among the script's variables for what the table lacks."""
    scope, table = call.scope, call.nodes["data"]
    text = formula.text.replace(f"{table.name}$", "") if table.kind == "name" else formula.text
    text, subscripted = _without_subscripts(call, formula, text)
    outside = subscripted | {
        node.name: scope.value(node)
        for node in _variables(formula)
        if node.kind == "name"
        and table.type.names
        and node.name in scope.variables
        and node.name not in (*table.type.names, ".")
    }
    numbers = {name: value for name, value in outside.items() if value.kind == "scalar"}
    words = re.split(r"([\w.]+)", text)
    written = interpolated([numbers.get(word) or literal(word) for word in words], "")
    call.give("x", Value(written, "scalar"))
    if columns := {name: value for name, value in outside.items() if value.is_vector}:
        data = call["data"]
        added = keywords({name: value.beside(data) for name, value in columns.items()})
        call.give("data", data.but(f"{data}.assign({joined(added)})"))


def _without_subscripts(call: Call, formula: Node, text: str) -> tuple[str, dict[str, Value]]:
    """A formula here cannot subscript, so `y[rows]` becomes a column called y_rows."""
    types = {name: value.type for name, value in call.scope.variables.items()}
    columns = {}
    for node in _variables(formula):
        if node.calls("[", "[["):
            name = re.sub(r"\W+", "_", node.text).strip("_")
            columns[name] = as_column(call.scope.value(node.typed(types)))
            if not columns[name].is_vector:
                raise call.refuse("a subscripted table in its formula")
            text = text.replace(node.text, name)
    return text, columns


def _read_columns(call: Call) -> None:
    """`weights` and `subset` may name the table's columns."""
    call.nodes |= {n.label: n for n in call.dots if n.label in ("weights", "subset")}
    call.dots = [node for node in call.dots if node.label not in call.nodes]
    for name in ("weights", "subset"):
        if name in call and any(n.name in call.seen("data").names for n in call.nodes[name].walk()):
            data = call.scope.stored(call["data"], "table")
            with call.scope.inner(with_columns(data), data):
                value = call.raw(name)
            call.give("data", data)
            call.give(name, value)
    if "subset" in call and call.name == "train":
        data = call.scope.stored(call["data"], "table")
        rows = subscript(call.scope, call.nodes.pop("subset"), data, drops_missing=True)
        call.give("data", take_rows(call.scope, data, rows))


def formula_of_variables(call: Call, formula: Node) -> list[str]:
    """The variables become a table, in which `d$x` is called d_x."""
    if not formula.calls("~") or any(node.name == "." for node in formula.walk()):
        raise call.refuse("a formula without `data`")
    text, subscripted = _without_subscripts(call, formula, formula.text)
    columns = {name: value.unlabelled for name, value in subscripted.items()}
    for node in (node for node in _variables(formula) if not node.calls("[", "[[")):
        name = node.text.replace("$", "_")
        value = as_column(call.scope.value(node))
        if value.kind == "frame" and value.type.names:  # A matrix gives a term for each column.
            parts = {
                name + own: value.but(f"{value}[{own!r}]", "series") for own in value.type.names
            }
            terms = f"({' + '.join(f'`{term}`' for term in parts)})"
            text = re.sub(
                rf"(?<![\w.]){re.escape(node.text)}(?![\w.])", terms.replace("\\", r"\\"), text
            )
            columns |= {term: part.unlabelled for term, part in parts.items()}
        else:
            text, columns[name] = text.replace(node.text, name), value.unlabelled
    return [repr(text), f"data=pd.DataFrame({dictionary(columns)})"]


def _variables(term: Node) -> list[Node]:
    if term.kind == "name" or term.calls("$", "[", "[["):
        return [term]
    return [found for inner in term.arguments for found in _variables(inner)]
