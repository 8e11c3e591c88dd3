"""Translating statements: assignments, loops, conditions and the script's own functions."""

from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile

from r_compat.scripts.porting.calls import match_arguments
from r_compat.scripts.porting.replacing import replace_part, update_by_reference
from r_compat.scripts.porting.scope import OwnFunction, Scope, as_comments
from r_compat.scripts.porting.tables.arguments import model_settings
from r_compat.scripts.porting.tables.output import is_silent, shown
from r_compat.scripts.porting.trace import ASSIGNMENTS, Node, RType
from r_compat.scripts.porting.values import (
    Untranslatable,
    Value,
    joined,
    keywords,
    kind_of,
    literal,
    tidy,
)

NOT_PORTED = "# NOT PORTED"
_WRAPPERS = ("system.time", "suppressWarnings", "suppressMessages", "invisible", "capture.output")
_SHOWING = (
    *("print", "cat", "message", "warning", "writeLines", "str", "setTxtProgressBar"),
    *("plot", "lines", "points", "abline", "legend", "text", "title", "grid", "ggsave"),
    *("hist", "boxplot", "barplot", "pairs", "qqnorm", "qqline", "plot.roc", "lines.roc", "curve"),
    *("corrplot", "grid.arrange", "matplot", "mosaicplot", "fourfoldplot", "axis", "mtext"),
)
# Takes the value of a block's last statement.
Ending = Callable[[Value], None] | None


def translate(scope: Scope, node: Node, visible: bool = False, ending: Ending = None) -> None:
    """Add the statement's lines to `scope.lines`."""
    if is_silent(node):
        return
    if node.calls("(") and node.bare.calls(*ASSIGNMENTS):
        translate(scope, node.bare)
        translate(scope, node.bare.arguments[0].root, visible, ending)
    elif node.calls(*ASSIGNMENTS, "<<-"):
        _assign(scope, *node.arguments)
        if ending:
            target, source = node.arguments
            ending(scope.raw(source if target.kind == "call" and source.kind != "call" else target))
    elif node.calls(*_WRAPPERS) and node.arguments and _has_statements(node.arguments[0]):
        translate(scope, node.arguments[0], ending=ending)
    elif node.calls("[") and any(inner.calls(":=") for inner in node.arguments):
        update_by_reference(scope, node)
    elif node.calls("{"):
        _block(scope, node, visible, ending)
    elif node.calls("if"):
        _branch(scope, node, visible, ending)
    elif node.calls("tryCatch"):
        _attempt(scope, node, visible, ending)
    elif node.calls("try"):
        _attempt(scope, _as_try_catch(node), visible, ending)
    elif node.calls("assign") and len(node.arguments) == 2:
        name, value = map(scope.value, node.arguments)
        scope.emit(f"{global_variable(name)} = {value}")
    elif node.calls("for", "while", "repeat"):
        _loop(scope, node)
    elif node.calls("break", "next"):
        scope.lines.append("break" if node.name == "break" else "continue")
    elif node.calls("return"):
        _give_back(scope, scope.raw(node.arguments[0] if node.arguments else Node("null")))
    else:
        value = scope.raw(node)
        if ending and not value.code.startswith("print("):
            ending(value)
        elif value.code != "None":
            scope.emit(shown(value) if visible else value.code)


def _has_statements(node: Node) -> bool:
    return any(inner.calls(*ASSIGNMENTS, "{", "for") for inner in node.walk()) and not any(
        inner.calls("function") for inner in node.walk()
    )


def _block(scope: Scope, node: Node, visible: bool, ending: Ending) -> None:
    start = node.arguments[0].lines[0] - 5 if node.arguments and node.arguments[0].lines else 0
    for inner in node.arguments:
        is_last = inner is node.arguments[-1]
        if inner.lines:
            scope.lines += scope.take_comments(range(start, inner.lines[1] + 1))
        _inner_statement(scope, inner, visible and is_last, ending if is_last else None)


def _inner_statement(scope: Scope, node: Node, visible: bool, ending: Ending) -> None:
    """Within a loop or a function, a plot or a printout may be left without the rest."""
    try:
        translate(scope, node, visible, ending)
    except Untranslatable as reason:
        if not _only_shows(scope, node, is_result=ending is not None):
            raise
        scope.lines += as_comments(f"{NOT_PORTED}: no translation for {reason}.", "")
        scope.lines += as_comments(node.text)


def _only_shows(scope: Scope, node: Node, is_result: bool) -> bool:
    if node.calls(*ASSIGNMENTS) and not is_result:
        return node.arguments[0].kind == "name" and node.arguments[1].type.is_a("ggplot", "trellis")
    inner = [scope.table[n.name] for n in node.walk() if n.calls(*scope.table)]
    is_shown = node.calls(*_SHOWING) or (node.type.is_a("ggplot", "trellis") and not is_result)
    return is_shown and not node.type.drew and not any(f.models for f in inner)


def _suite(scope: Scope, header: str, node: Node, visible: bool, ending: Ending) -> None:
    outer, scope.lines = scope.lines, []
    try:
        _inner_statement(scope, node, visible, ending)
        has_code = any(not line.startswith("#") for line in scope.lines)
        outer += [header, *(f"    {line}" for line in scope.lines + ([] if has_code else ["pass"]))]
    finally:
        scope.lines = outer


def _branch(scope: Scope, node: Node, visible: bool, ending: Ending, word: str = "if") -> None:
    test, then, *otherwise = node.arguments
    _suite(scope, f"{word} {tidy(scope.value(test).single.code)}:", then, visible, ending)
    if otherwise and otherwise[0].calls("if"):
        _branch(scope, otherwise[0], visible, ending, "elif")
    elif otherwise:
        _suite(scope, "else:", otherwise[0], visible, ending)


def _attempt(scope: Scope, node: Node, visible: bool, ending: Ending) -> None:
    body, *handlers = node.arguments
    if [handler.label for handler in handlers] != ["error"] or not handlers[0].calls("function"):
        raise Untranslatable("tryCatch() with these handlers")
    name = handlers[0].arguments[0].label
    _suite(scope, "try:", body, visible, ending)
    variables, returned = dict(scope.variables), list(scope.returned)
    scope.variables[name] = Value(scope.python_name(name), "object")
    header = f"except Exception as {scope.python_name(name)}:"
    _suite(scope, header, handlers[0].arguments[-1], False, ending)
    scope.variables.update(variables)  # What follows was seen after a success.
    scope.returned[:] = returned


def _as_try_catch(node: Node) -> Node:
    """`try` gives back the error."""
    handler = Node(
        "call", "function", "error", arguments=[Node("empty", label="error"), Node("name", "error")]
    )
    return Node("call", "tryCatch", arguments=[node.arguments[0], handler])


def global_variable(name: Value) -> str:
    """The variable whose name R has in a text."""
    return f"globals()[{name}.replace('.', '_')]"


def _loop(scope: Scope, node: Node) -> None:
    if node.name == "repeat":
        header = "while True:"
    elif node.name == "while":
        header = f"while {tidy(scope.value(node.arguments[0]).code)}:"
    else:
        variable, values = node.arguments[0].name, scope.raw(node.arguments[1])
        name = scope.python_name(variable)
        source, scope.variables[variable] = members(values, name)
        header = f"for {name} in {tidy(source)}:"
    _suite(scope, header, node.arguments[-1], False, None)


def members(values: Value, name: str) -> tuple[str, Value]:
    """What to loop over, and the variable that then holds each member."""
    if values.kind == "frame" and values.type.is_a("data.frame"):
        return f"({values}[c] for c in {values})", values.but(name, "series")
    if values.type.is_a("caretList"):
        return f"{values}.values()", Value(name, "object", values.type.member or RType())
    if values.kind in ("object", "frame"):
        raise Untranslatable("a loop over this object")
    if values.type.is_atomic or values.span:
        member = Value(name, "scalar", from_zero=values.from_zero, whole=values.whole)
    else:
        seen = values.type.member or RType()
        member = (values.element or Value(name, kind_of(seen))).having(type=seen, span=None)
    return values.listed.code, member.having(code=name)


def _assign(scope: Scope, target: Node, source: Node) -> None:
    if target.kind == "call":
        replace_part(scope, target, source)
        return
    name = scope.python_name(target.name)
    if source.calls("function"):
        scope.functions[target.name] = OwnFunction(name, source, is_local=True)
        return

    def store(value: Value) -> None:
        if value.code in ("None", "[]") or value.code.startswith("pd.DataFrame(columns="):
            value = _empty(scope, target, value)
        elif target.name in scope.modified and value.kind == "list" and value.type.length:
            value = value.numeric if value.type.mode in ("double", "integer") else value
        elif target.name in scope.modified and value.kind == "array" and not value.from_zero:
            is_fixed = value.type.mode == "character" and "dtype=object" not in value.code
            value = value.having(code=f"np.array({value}, dtype=object)") if is_fixed else value
        is_shared = tidy(value.code).isidentifier() and value.kind not in ("scalar", "object")
        is_changed = scope.modified & {target.name, source.root.name}
        copy = ".copy()" if is_shared and is_changed and not value.span else ""
        if tidy(value.code) != name:
            scope.emit(f"{name} = {value}{copy}")
        scope.variables[target.name] = value.having(code=name, span=None)

    if source.calls("capture.output") and _has_statements(source.arguments[0]):
        translate(scope, source.arguments[0])  # It only kept a fit quiet.
    elif source.calls("system.time"):
        scope.emit(f"{name} = time.time()")
        translate(scope, source.arguments[0])
        store(Value(f"time.time() - {name}", "scalar"))
    elif source.calls(*ASSIGNMENTS, "{", "if", "tryCatch", "try"):
        translate(scope, source, ending=store)
    else:
        store(scope.raw(source))


def _empty(scope: Scope, target: Node, value: Value) -> Value:
    """R's NULL grows into anything, so later assignments say what it is to be."""
    later = _changes_after(scope, target)
    if any(
        to.kind == "name" and source.calls("rbind", "cbind", "bind_rows") for to, source in later
    ):
        return Value("pd.DataFrame()", "frame", is_empty=True)
    if value.kind == "frame":
        return value
    if any(to.calls("[[", "$") for to, _ in later):
        return Value("{}", "dict")
    if any(to.calls("[") and to.arguments[1].type.is_text for to, _ in later):
        return Value("pd.Series(dtype=float)", "series")
    grows = any(to.calls("[") or source.calls("c", "append") for to, source in later)
    return Value("[]", "list") if grows else value


def _changes_after(scope: Scope, target: Node) -> list[Sequence[Node]]:
    """The assignments that build on this one, up to the next that starts the variable anew."""
    own = [pair for pair in scope.assignments if pair[0].root.name == target.name]
    start = next((at + 1 for at, pair in enumerate(own) if pair[0] is target), 0)
    return list(
        takewhile(
            lambda pair: (
                pair[0].kind == "call" or any(n.name == target.name for n in pair[1].walk())
            ),
            own[start:],
        )
    )


def _give_back(scope: Scope, value: Value) -> None:
    scope.returned.append(value)
    scope.emit(f"return {value}")


def define(scope: Scope, function: OwnFunction, given: Mapping[str, Value]) -> None:
    """Write the function, for arguments of the kinds that are given."""
    if function.returns:
        return
    *parameters, body = function.node.arguments
    function.returns = Value("None", "object")  # For a function that calls itself.
    outer = scope.lines, scope.returned, scope.variables, scope.depth
    scope.lines, scope.returned, scope.depth = [], [], 0
    try:
        signature = _signature(scope, function, given)
        scope.variables = scope.variables.new_child(dict(function.parameters))
        _suite(
            scope, f"def {function.name}({signature}):", body, False, lambda v: _give_back(scope, v)
        )
        changed = {n.arguments[0].root.name for n in body.walk() if _changes_part(n)}
        names = [scope.python_name(node.label) for node in parameters if node.label in changed]
        if changed & set(outer[2]) - _assigned(body) - set(function.parameters):
            raise Untranslatable("a function that changes its own copy of an outer variable")
        copies = [
            *_declared_global(scope, body),
            *(f"    {name} = {name}.copy()" for name in names),
        ]
        function.lines[:] = [scope.lines[0], *copies, *scope.lines[1:]]
        function.returns = scope.returned[-1] if scope.returned else function.returns
    except Untranslatable:
        function.returns = None
        raise
    finally:
        scope.lines, scope.returned, scope.variables, scope.depth = outer
    if function.is_local:  # It stands where it is first used.
        scope.lines += function.lines


def _declared_global(scope: Scope, body: Node) -> list[str]:
    """For the variables that `<<-` sets."""
    names = dict.fromkeys(n.arguments[0].root.name for n in body.walk() if n.calls("<<-"))
    if any(name not in scope.variables.maps[-1] for name in names):
        raise Untranslatable("`<<-` to something other than a variable of the script")
    return [f"    global {scope.python_name(name)}" for name in names]


def define_wrapper(scope: Scope, name: str, node: Node) -> list[str]:
    """A learner for SuperLearner, which here gets its arguments by other names."""
    rows, new_rows = object(), object()
    given = {
        "Y": Value("pd.Series(np.asarray(y), x.index)", "series", rows=rows),
        "X": Value("x.copy()", "frame", rows=rows),
        "newX": Value("new_x.copy()", "frame", rows=new_rows),
        "family": Value("{'family': family}", "dict"),
        "obsWeights": Value("obs_weights", "array"),
    }
    *parameters, body = node.arguments
    given |= {
        n.label: scope.value(n) for n in parameters if n.kind != "empty" and n.label not in given
    }
    used = {key: value for key, value in given.items() if any(n.name == key for n in body.walk())}
    names = {key: scope.python_name(key) for key in used}

    with scope.inner({key: value.having(code=names[key]) for key, value in used.items()}):
        header = f"def {scope.python_name(name)}(y, x, new_x, family, obs_weights):"
        _suite(scope, header, body, False, lambda value: _give_back(scope, value))
    scope.wrappers.add(name)
    renaming = [f"    {tidy(f'{names[key]} = {value}')}" for key, value in used.items()]
    ours = scope.python_name(name)
    naming = [f"{ours}.__name__ = {name!r}"] if ours != name else []  # It labels the results.
    return [scope.lines[0], *renaming, *scope.lines[1:], *naming]


def _changes_part(node: Node) -> bool:
    return node.calls(*ASSIGNMENTS) and node.arguments[0].kind == "call"


def _assigned(body: Node) -> set[str]:
    return {node.arguments[0].name for node in body.walk() if node.calls(*ASSIGNMENTS)}


def _signature(scope: Scope, function: OwnFunction, given: Mapping[str, Value]) -> str:
    *parameters, body = function.node.arguments
    written: list[str] = []
    for node in parameters:
        if node.label == "...":
            written.append("**passed_on" if any(inner.is_dots for inner in body.walk()) else "**_")
            break
        name = scope.python_name(node.label)
        uses = [n.type for n in body.walk() if n.kind == "name" and n.name == node.label]
        seen = next((seen for seen in uses if seen.mode), node.type)
        is_late = _reads_arguments(node, function)
        default = None if node.kind == "empty" else literal(None) if is_late else scope.value(node)
        known = given.get(node.label) or default or Value(name, kind_of(seen))
        if known.code == "None":
            known = Value(name, kind_of(seen))
        if node.label == "lev" and node.label not in given:  # As train gives it to a summary.
            known = Value(name, "list")
        # Another call may bring other rows.
        function.parameters[node.label] = known.having(code=name, rows=object(), span=None)
        needs_default = default or any("=" in earlier for earlier in written)
        written.append(
            f"{name}={tidy(default.code) if default else None}" if needs_default else name
        )
    return joined(written)


def call_own(scope: Scope, function: OwnFunction, node: Node) -> Value:
    parameters = [parameter.label for parameter in function.node.arguments[:-1]]
    nodes, dots = match_arguments(node, parameters)
    given = {name: scope.raw(nodes[name]) for name in parameters if name in nodes}
    given |= _late_defaults(scope, function, given)
    define(scope, function, given)
    leading: list[Value] = []
    named: dict[str, Value] = {}
    for name, value in given.items():
        value = _as_expected(value, function.parameters[name])
        if (
            named
            or name not in nodes
            or nodes[name].label
            or parameters.index(name) != len(leading)
        ):
            named[scope.python_name(name)] = value
        else:
            leading.append(value)
    if any(inner.is_dots for inner in function.node.walk()):
        named |= model_settings(scope, dots)
    assert function.returns is not None
    code = f"{function.name}({joined([*leading, *keywords(named)])})"
    rows = function.returns.rows  # It may give back the rows of one of its arguments.
    kept = (v.rows for n, v in given.items() if v.is_pandas and function.parameters[n].rows is rows)
    return function.returns.having(code=code, rows=next(kept, object()), span=None)


def _late_defaults(
    scope: Scope, function: OwnFunction, given: dict[str, Value]
) -> dict[str, Value]:
    """A default that reads another argument is worked out by the caller."""
    absent = [node for node in function.node.arguments[:-1] if node.label not in given]
    with scope.inner(given):
        return {n.label: scope.value(n) for n in absent if _reads_arguments(n, function)}


def _reads_arguments(default: Node, function: OwnFunction) -> bool:
    names = {node.label for node in function.node.arguments[:-1]}
    return any(node.kind == "name" and node.name in names for node in default.walk())


def _as_expected(value: Value, expected: Value) -> Value:
    """The function was written for its first call, so later ones must bring the same kinds."""
    if value.from_zero != expected.from_zero:
        value = value.counted if value.from_zero else value.but(f"{value.numeric} - 1")
    if value.is_vector and expected.kind == "series":
        return value.series
    return value.unlabelled if value.is_vector and expected.kind == "array" else value
