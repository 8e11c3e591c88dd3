"""lapply and its relatives, which become comprehensions."""

from collections.abc import Sequence
from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.scope import OwnFunction, Scope
from r_compat.scripts.porting.statements import call_own, define, members
from r_compat.scripts.porting.tables.binding import stacked_list
from r_compat.scripts.porting.tables.conversions import TYPE_TESTS
from r_compat.scripts.porting.trace import ASSIGNMENTS, Node, RType
from r_compat.scripts.porting.values import Kind, Untranslatable, Value, joined

APPLYING = Topic("Applying a function")
_OPERATORS = {"+": "add", "*": "mul", "&": "and_", "|": "or_"}
_NOT_EXPRESSIONS = ("{", "for", "repeat", "while", "return", *ASSIGNMENTS)


def applied(
    scope: Scope,
    function: Node,
    values: Sequence[Value],
    extra: Sequence[Node] = (),
    gives: RType | None = None,
) -> Value:
    """A call of a function that is given by name, as `function(x) ...` or as `~ .x`."""
    names = [f" {position}" for position in range(len(values))]
    given = [Node("name", name, type=value.type) for name, value in zip(names, values, strict=True)]
    with scope.inner(dict(zip(names, values, strict=True))):
        if function.calls("~"):
            with scope.inner({".": values[0], ".x": values[0]}):
                return scope.raw(
                    _with_types(function.arguments[0], {".": values[0].type, ".x": values[0].type})
                )
        if function.calls("::"):
            function = function.arguments[1]
        if function.kind in ("name", "character"):
            seen = gives or RType()
            return scope.raw(Node("call", function.name, arguments=[*given, *extra], type=seen))
        if not function.calls("function"):
            raise Untranslatable("a computed function")
        body = _expression(function)
        if body and not extra and len(function.arguments) == len(values) + 1:
            bound = {
                node.label: value for node, value in zip(function.arguments, values, strict=False)
            }
            with scope.inner(bound):
                return scope.raw(
                    _with_types(body, {name: value.type for name, value in bound.items()})
                )
        own = OwnFunction(
            scope.new_name(f"for_each_{scope.python_name(function.arguments[0].label)}"), function
        )
        made = call_own(scope, own, Node("call", own.name, arguments=[*given, *extra]))
        scope.lines += own.lines
        return made


def _result_type(results: RType) -> RType:
    """R's own calls of a function that is given by name were not seen, but their results were."""
    if not results.is_atomic:
        return results.member or RType()
    return RType(mode=results.mode, length=results.dim[0] if results.dim else 1)


def _with_types(node: Node, types: dict[str, RType]) -> Node:
    if node.kind == "name" and not node.type.mode and node.name in types:
        return replace(node, type=types[node.name])
    return replace(node, arguments=[_with_types(argument, types) for argument in node.arguments])


def _expression(function: Node) -> Node | None:
    body = function.arguments[-1]
    while body.calls("{", "return") and len(body.arguments) == 1:
        body = body.arguments[0]
    return None if any(node.calls(*_NOT_EXPRESSIONS) for node in body.walk()) else body


@APPLYING.rule("function", "...")
def _function(call: Call) -> Value:
    """A function passed to another, such as a summary function."""
    own = OwnFunction(call.scope.new_name("function"), call.node)
    define(call.scope, own, {})
    call.scope.lines += own.lines
    return Value(own.name, "object")


def _member_name(call: Call, wish: str) -> str:
    function = call.nodes["FUN"]
    if function.calls("function") and len(function.arguments) > 1:
        return call.scope.python_name(function.arguments[0].label)
    return call.scope.spare_name(wish)


def _column_type(table: RType) -> RType:
    modes = set(table.modes or [table.mode])
    mode = (
        modes.pop() if len(modes) == 1 else "double" if modes == {"double", "integer"} else "mixed"
    )
    return RType(mode=mode, has_na=table.has_na, length=2)


@APPLYING.rule(
    "lapply sapply map map_dbl map_chr map_lgl map_df map_dfr", "X FUN ... simplify USE.NAMES"
)
@APPLYING.rule("vapply", "X FUN FUN.VALUE ...")
def _lapply(call: Call) -> Value:
    x = call.raw("X")
    test = TYPE_TESTS.get(call.nodes["FUN"].name)
    if test and x.kind == "frame" and call.type.is_atomic:
        return Value(f"{x}.dtypes.map(lambda dtype: {test})", "series")
    if x.kind == "frame" and x.type.is_a("data.frame"):
        name = _member_name(call, "column")
        member = x.but(name, "series", type=_column_type(x.type))
    else:
        name = _member_name(call, "each")
        source, member = members(x, name)
        member = member.having(type=_member_type(x, member))
    made = applied(call.scope, call.nodes["FUN"], [member], call.dots, _result_type(call.type))
    key = call.scope.spare_name("name")
    if x.kind in ("frame", "dict") or (
        x.type.named
        and x.kind in ("object", "series", "list")
        and (x.kind == "series" or x.type.mode == "list")
    ):
        code, is_named = f"{{{key}: {made} for {key}, {name} in {x}.items()}}", x.type.named
        code = code if is_named else f"[{made} for {name} in {x}.values()]"
    elif is_named := call.type.named and x.type.mode == "character":
        code = f"{{{name}: {made} for {name} in {source}}}"
    else:
        code = f"[{made} for {name} in {source}]"
    results = Value(code, "dict" if is_named else "list", element=made)
    if call.name in ("map_df", "map_dfr"):
        return stacked_list(call, results)
    return _simplified(call, results, made)


def _member_type(values: Value, member: Value) -> RType:
    return RType(mode=values.type.mode, length=1) if values.type.is_atomic else member.type


def _simplified(call: Call, results: Value, member: Value) -> Value:
    if not call.type.is_atomic and not (call.name == "sapply" and not call.type.mode):
        return results
    if call.type.dim:
        columns = (
            f"pd.DataFrame({results})"
            if results.kind == "dict"
            else f"pd.DataFrame(dict(enumerate({results})))"
        )
        return Value(columns, "frame", rows=member.rows)
    flags = {"from_zero": member.from_zero, "whole": member.whole}
    if results.kind == "dict":
        return Value(f"pd.Series({results})", "series").having(**flags)
    return Value(f"np.array({results})", "array").having(**flags)


@APPLYING.rule("apply", "X MARGIN FUN ...")
def _apply(call: Call) -> Value:
    x, by_row = call["X"], call.option("MARGIN") == 1
    if x.kind != "frame" or (by_row and call.type.dim) or call.option("MARGIN") not in (1, 2):
        raise call.refuse()
    name = _member_name(call, "row" if by_row else "column")
    member = Value(name, "series", _column_type(x.type))
    made = applied(call.scope, call.nodes["FUN"], [member], call.dots)
    code = f"{x}.apply(lambda {name}: {made}{', axis=1' if by_row else ''})"
    kind: Kind = "frame" if call.type.dim else "series"
    return Value(
        code,
        kind,
        rows=x.rows if by_row or call.type.dim else object(),
        from_zero=made.from_zero,
        whole=made.whole,
    )


@APPLYING.rule("mapply Map", "FUN ... SIMPLIFY")
def _mapply(call: Call) -> Value:
    lists = [call.scope.raw(node) for node in call.dots]
    names = [call.scope.spare_name(f"each{n}") for n in range(1, len(lists) + 1)]
    sources, values = zip(*map(members, lists, names), strict=True)
    made = applied(call.scope, call.nodes["FUN"], values, (), _result_type(call.type))
    code = f"[{made} for {joined(names)} in zip({joined(sources)})]"
    if call.type.named and not call.type.dim:
        return _simplified(
            call, Value(f"dict(zip({lists[0]}, {code}))", "dict", element=made), made
        )
    return _simplified(call, Value(code, "list", element=made), made)


@APPLYING.rule("replicate", "n expr")
def _replicate(call: Call) -> Value:
    function = Node("call", "function", arguments=[Node("empty", label="_"), call.nodes["expr"]])
    made = applied(call.scope, function, [Value("_", "scalar")])
    return _simplified(
        call, Value(f"[{made} for _ in range({call['n'].integer})]", "list", element=made), made
    )


@APPLYING.rule("do.call", "what args")
def _do_call(call: Call) -> Value:
    parts, name = call["args"], call.nodes["what"].name
    if name in ("rbind", "bind_rows"):
        return stacked_list(call, parts)
    if name != "cbind" or (parts.element and not parts.element.is_vector):
        raise call.refuse("this function")
    return Value(
        f"pd.DataFrame({parts if parts.kind == 'dict' else f'dict(enumerate({parts}))'})", "frame"
    )


@APPLYING.rule("Filter", "f x")
def _filter_columns(call: Call) -> Value:
    x, test = call["x"], TYPE_TESTS.get(call.nodes["f"].name)
    if not test or x.kind != "frame":
        raise call.refuse("this function")
    return x.but(f"{x}.loc[:, [{test} for dtype in {x}.dtypes]]")


@APPLYING.rule("Reduce", "f x")
def _reduce(call: Call) -> Value:
    parts, name = call["x"], call.nodes["f"].name
    if name not in _OPERATORS or parts.kind not in ("list", "dict"):
        raise call.refuse("this function")
    code = f"functools.reduce(operator.{_OPERATORS[name]}, {parts.listed})"
    return call.result(code, parts.element.numeric.kind if parts.element else None)


@APPLYING.rule("foreach", "...")
def _loop_header(call: Call) -> Value:
    raise call.refuse("no %do%")


@APPLYING.rule("%do%", "loop body")
def _foreach(call: Call) -> Value:
    """As lapply, whose results are then combined."""
    loop = call.nodes["loop"]
    options = {node.label: node for node in loop.arguments if node.label.startswith(".")}
    variables = [node for node in loop.arguments if node.label not in options]
    if (
        not loop.calls("foreach")
        or len(variables) != 1
        or options.keys() - {".combine", ".packages"}
    ):
        raise call.refuse("this loop")
    (variable,) = variables
    name = call.scope.python_name(variable.label or ".each")
    source, member = members(call.scope.raw(variable), name)
    parameter = Node("empty", label=variable.label or ".each")
    function = Node("call", "function", arguments=[parameter, call.nodes["body"]])
    made = applied(call.scope, function, [member])
    results = Value(f"[{made} for {name} in {source}]", "list", element=made)
    combine = options[".combine"].name if ".combine" in options else None
    if combine in ("rbind", "bind_rows"):
        return stacked_list(call, results)
    if combine == "c" and made.is_vector:
        return Value(f"np.concatenate({results})", "array", from_zero=made.from_zero)
    if combine not in (None, "c", "cbind") or (
        combine and made.kind not in ("scalar", "array", "series")
    ):
        raise call.refuse("this `.combine`")
    return _simplified(call, results, made)


@APPLYING.rule("simplify2array", "x")
def _as_array(call: Call) -> Value:
    x = call["x"]
    if call.type.length != x.type.length or x.kind not in ("list", "dict", "series"):
        raise call.refuse("members of several values")
    return Value(f"pd.Series({x})", "series")
