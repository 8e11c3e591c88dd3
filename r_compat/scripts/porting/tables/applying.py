"""lapply and its relatives, which become comprehensions."""

from collections.abc import Sequence
from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.scope import OwnFunction, Scope
from r_compat.scripts.porting.statements import call_own, define, global_variable, members
from r_compat.scripts.porting.tables.binding import stacked_list
from r_compat.scripts.porting.tables.conversions import TYPE_TESTS
from r_compat.scripts.porting.trace import ASSIGNMENTS, Node, RType
from r_compat.scripts.porting.values import Kind, Untranslatable, Value, joined

APPLYING = Topic("Applying a function")
_OPERATORS = {"+": "add", "*": "mul", "&": "and_", "|": "or_"}
_NOT_EXPRESSIONS = ("{", "for", "repeat", "while", "return", "try", "tryCatch", "<<-", *ASSIGNMENTS)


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
            bound = {".": values[0], ".x": values[0], ".y": values[-1]}
            with scope.inner(bound):
                types = {name: value.type for name, value in bound.items()}
                return scope.raw(function.arguments[0].typed(types))
        if function.calls("Negate"):
            holds = applied(scope, function.arguments[0], values, extra, gives)
            return holds.but(f"not {holds}" if holds.kind == "scalar" else f"~{holds}")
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
                return scope.raw(body.typed({name: value.type for name, value in bound.items()}))
        key = f" function {id(function)}"  # It may be applied to several columns in turn.
        if key not in scope.functions or scope.functions[key].node is not function:
            name = scope.new_name(f"for_each_{scope.python_name(function.arguments[0].label)}")
            scope.functions[key] = OwnFunction(name, function, is_local=True)
        own = scope.functions[key]
        return call_own(scope, own, Node("call", own.name, arguments=[*given, *extra]))


def _result_type(results: RType) -> RType:
    """R's own calls of a function that is given by name were not seen, but their results were."""
    if not results.is_atomic:
        return results.member or RType()
    return RType(mode=results.mode, length=results.dim[0] if results.dim else 1)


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


def column_type(table: RType) -> RType:
    modes = set(table.modes or [table.mode])
    mode = (
        modes.pop() if len(modes) == 1 else "double" if modes == {"double", "integer"} else "mixed"
    )
    return RType(mode=mode, has_na=table.has_na, length=2)


@APPLYING.rule(
    "lapply sapply map map_dbl map_int map_chr map_lgl map_df map_dfr map_dfc ldply llply",
    "X FUN ... simplify USE.NAMES .id",
)
@APPLYING.rule("vapply", "X FUN FUN.VALUE ...")
def _lapply(call: Call) -> Value:
    x = call.raw("X")
    if call.name.startswith("map") and call.nodes["FUN"].kind == "character":  # It names a part.
        call.nodes["FUN"], call.dots = Node("name", "[["), [call.nodes["FUN"]]
    test = TYPE_TESTS.get(call.nodes["FUN"].name)
    if test and x.kind == "frame" and call.type.is_atomic:
        return Value(f"{x}.dtypes.map(lambda dtype: {test})", "series")
    if x.kind == "frame" and x.type.is_a("data.frame"):
        name = _member_name(call, "column")
        member = x.but(name, "series", type=column_type(x.type))
    else:
        name = _member_name(call, "each")
        source, member = members(x, name)
        member = member.having(type=_member_type(x, member))
    made = applied(call.scope, call.nodes["FUN"], [member], call.dots, _result_type(call.type))
    made = made.single
    key = call.scope.spare_name("name")
    if x.kind in ("frame", "dict") or (
        x.type.named
        and x.kind in ("object", "series", "list")
        and (x.kind == "series" or x.type.mode == "list")
    ):
        code, is_named = f"{{{key}: {made} for {key}, {name} in {x}.items()}}", x.type.named
        code = code if is_named else f"[{made} for {name} in {x}.values()]"
    elif is_named := call.type.named and x.type.mode == "character" and _are_keys(call.type):
        code = f"{{{name}: {made} for {name} in {source}}}"
    else:
        code = f"[{made} for {name} in {source}]"
    results = Value(code, "dict" if is_named else "list", element=made)
    if call.name == "map_dfc" or (
        call.name == "map_df" and x.kind == "frame" and made.kind != "frame"
    ):
        return Value(
            f"pd.DataFrame([{results}])" if made.kind == "scalar" else f"pd.DataFrame({results})",
            "frame",
        )
    if call.name == "ldply" and results.kind == "dict":
        call.nodes.setdefault(".id", Node("character", ".id"))
    if call.name in ("map_df", "map_dfr", "ldply"):
        return stacked_list(call, results)
    return _simplified(call, results, made)


def _are_keys(results: RType) -> bool:
    return len(set(results.names)) == len(results.names)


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
        as_words = ".astype(object)" if call.type.mode == "character" else ""
        return Value(columns + as_words, "frame", rows=member.rows)
    flags = {"from_zero": member.from_zero, "whole": member.whole}
    if results.kind == "dict":
        return Value(f"pd.Series({results})", "series").having(**flags)
    return Value(f"np.array({results})", "array").having(**flags)


@APPLYING.rule("apply", "X MARGIN FUN ...")
def _apply(call: Call) -> Value:
    x, margin = call["X"], call.option("MARGIN")
    x = x.but(f"{x}.to_frame()", "frame") if x.kind == "series" and x.type.dim else x
    if x.kind != "frame" or margin not in (1, 2, [1, 2]):
        raise call.refuse()
    if {"factor", "character"} & set(x.type.modes):  # R makes a matrix of text first.
        texts = set(x.type.modes) <= {"factor", "character"}
        x = x.but(
            f"{x}.astype(object)",
            type=replace(x.type, modes=["character"] if texts else x.type.modes),
        )
    name = _member_name(call, {1: "row", 2: "column"}[margin] if margin in (1, 2) else "cell")
    member = Value(name, "series" if margin in (1, 2) else "scalar", column_type(x.type))
    made = applied(call.scope, call.nodes["FUN"], [member], call.dots)
    if margin == [1, 2]:
        return x.but(f"{x}.map(lambda {name}: {made})")
    if margin == 1 and call.type.dim:  # R makes a column of each row's result.
        return Value(f"{x}.apply(lambda {name}: {made.series}, axis=1).T", "frame")
    code = f"{x}.apply(lambda {name}: {made}{', axis=1' if margin == 1 else ''})"
    kind: Kind = "frame" if call.type.dim else "series"
    rows = x.rows if margin == 1 or call.type.dim else object()
    return Value(code, kind, rows=rows, from_zero=made.from_zero, whole=made.whole)


@APPLYING.rule("map2 map2_dbl map2_chr map2_df map2_dfr", "X Y FUN")
@APPLYING.rule("imap imap_dbl imap_chr imap_dfr", "X FUN")
def _map_pairs(call: Call) -> Value:
    x = call.raw("X")
    if "Y" not in call and not (x.type.named and x.kind != "list"):
        raise call.refuse("a list without names")
    keys = Value(f"{x}.keys()", "list", RType(mode="character"))
    return _zipped(call, [x, call.raw("Y") if "Y" in call else keys])


@APPLYING.rule("mapply Map", "FUN ... SIMPLIFY")
def _mapply(call: Call) -> Value:
    return _zipped(call, [call.scope.raw(node) for node in call.dots])


def _zipped(call: Call, lists: Sequence[Value]) -> Value:
    names = [call.scope.spare_name(f"each{n}") for n in range(1, len(lists) + 1)]
    sources, values = zip(*map(members, lists, names), strict=True)
    made = applied(call.scope, call.nodes["FUN"], values, (), _result_type(call.type))
    code = f"[{made} for {joined(names)} in zip({joined(sources)})]"
    if call.name.endswith(("_df", "_dfr")):
        return stacked_list(call, Value(code, "list", element=made))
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
    name, written = call.nodes["what"].name, call.nodes["args"]
    if written.calls("list"):
        return call.scope.raw(Node("call", name, arguments=written.arguments, type=call.type))
    parts = call["args"]
    if name in ("rbind", "bind_rows", "rbind.data.frame"):
        return stacked_list(call, parts)
    if name in ("pmin", "pmax") and parts.kind == "frame":
        return parts.but(f"{parts}.{name[1:]}(axis=1, skipna=False)", "series")
    if name == "c" and parts.kind in ("list", "dict"):
        return call.scope.raw(
            Node("call", "unlist", arguments=[replace(written, label="")], type=call.type)
        )
    name = "cbind" if name in ("data.frame", "cbind.data.frame", "bind_cols") else name
    if name == "cbind" and parts.element and parts.element.kind == "frame":
        return Value(f"pd.concat({parts.listed}, axis=1)", "frame")
    if name != "cbind" or (parts.element and not parts.element.is_vector):
        raise call.refuse("this function")
    return Value(
        f"pd.DataFrame({parts if parts.kind == 'dict' else f'dict(enumerate({parts}))'})", "frame"
    )


@APPLYING.rule("Filter", "f x")
def _filter_columns(call: Call) -> Value:
    x, test = call["x"], TYPE_TESTS.get(call.nodes["f"].name)
    if x.kind in ("list", "dict") and x.type.mode == "list":
        return _filter_members(call, x)
    if not test or x.kind != "frame":
        raise call.refuse("this function")
    return x.but(f"{x}.loc[:, [{test} for dtype in {x}.dtypes]]")


def _filter_members(call: Call, x: Value) -> Value:
    each, key = call.scope.spare_name("each"), call.scope.spare_name("name")
    holds = applied(call.scope, call.nodes["f"], [members(x, each)[1]])
    if x.kind == "list":
        return x.having(code=f"[{each} for {each} in {x} if {holds}]")
    return x.having(code=f"{{{key}: {each} for {key}, {each} in {x}.items() if {holds}}}")


@APPLYING.rule("get", "x")
def _get(call: Call) -> Value:
    return call.result(global_variable(call["x"]))


@APPLYING.rule("Reduce", "f x")
def _reduce(call: Call) -> Value:
    parts, name = call["x"], call.nodes["f"].name
    if parts.kind not in ("list", "dict"):
        raise call.refuse("this list")
    if name in ("rbind", "bind_rows"):
        return stacked_list(call, parts)
    if name not in _OPERATORS:
        if not parts.element:
            raise call.refuse("this list")
        a, b = (
            parts.element.having(code=call.scope.spare_name(n), span=None)
            for n in ("total", "each")
        )
        made = applied(call.scope, call.nodes["f"], [a, b], (), call.type)
        return made.but(
            f"functools.reduce(lambda {a.code}, {b.code}: {made}, {parts.listed})", rows=object()
        )
    code = f"functools.reduce(operator.{_OPERATORS[name]}, {parts.listed})"
    return call.result(code, parts.element.numeric.kind if parts.element else None)


@APPLYING.rule("foreach", "...")
def _loop_header(call: Call) -> Value:
    raise call.refuse("no %do%")


@APPLYING.rule("%do% %dopar%", "loop body")
def _foreach(call: Call) -> Value:
    """As lapply, whose results are then combined."""
    loop = call.nodes["loop"]
    options = {node.label: node for node in loop.arguments if node.label.startswith(".")}
    variables = [node for node in loop.arguments if node.label not in options]
    if (
        not loop.calls("foreach")
        or len(variables) != 1
        or options.keys() - {".combine", ".packages", ".export", ".inorder"}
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
    if combine == "+":
        return made.but(f"sum({results})")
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
