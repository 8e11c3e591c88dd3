"""Arithmetic, comparisons and logic, with R's recycling and missing values."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.trace import Node, RType
from r_compat.scripts.porting.values import Untranslatable, Value, literal, span

OPERATORS = Topic("Operators")
_SYMBOLS = {"^": "**", "%%": "%", "%/%": "//", "&&": "and", "||": "or"}
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_WIDTH = ("scalar", "list", "array", "series", "frame")


def _combine(a: Value, symbol: str, b: Value) -> Value:
    a, b = (_operand(value) for value in (a, b))
    a, b = (as_column(a), b) if b.is_vector else (a, as_column(b) if a.is_vector else b)
    if "frame" in (a.kind, b.kind) and (a.is_vector or b.is_vector):
        # R runs a vector down each column, and NumPy along each row.
        a, b = (v.but(f"np.asarray({v})[:, None]", "array") if v.is_vector else v for v in (a, b))
    elif a.kind == b.kind == "frame" and a.type.names != b.type.names:
        b = b.unlabelled
    if a.is_vector and b.is_vector and a.type.visits == b.type.visits == 1:
        if 1 < b.type.length < a.type.length:
            b = b.but(f"np.resize({b}, len({a}))", "array")
        elif 1 < a.type.length < b.type.length:
            a = a.but(f"np.resize({a}, len({b}))", "array")
    if a.is_vector and b.is_vector and min(a.type.length, b.type.length) == 1:
        a, b = (v.but(f"{v}.item()", "scalar") if v.type.length == 1 else v for v in (a, b))
    b = b.beside(a)
    widest = max(a, b, key=lambda value: _WIDTH.index(value.kind))
    return widest.but(f"{a} {symbol} {b}")


def as_column(value: Value) -> Value:
    is_column = value.kind == "frame" and list(value.type.dim[1:]) == [1]
    return (
        value.but(
            f"{value}.iloc[:, 0]",
            "series",
            type=replace(value.type, dim=(), length=value.type.dim[0]),
        )
        if is_column
        else value
    )


def _operand(value: Value) -> Value:
    if value.kind not in _WIDTH:
        raise Untranslatable(f"arithmetic on a {' '.join(value.type.classes[:1])} object")
    if value.type.mode == "date" and value.kind != "scalar":
        raise Untranslatable("arithmetic on dates")
    return value.numeric


@OPERATORS.rule("+ - * / ^ %% %/%", "a b")
def _arithmetic(call: Call) -> Value:
    if call.type.is_a("ggplot"):  # Themes and labels are left out, and layers have no translation.
        if not call.nodes["b"].name.startswith(("theme", "labs", "ggtitle", "xlab", "ylab")):
            raise Untranslatable("ggplot2's layers")
        return call["a"]
    a = call["a"]
    if "b" not in call:
        return a.numeric.but(f"{call.name}{_operand(a)}", whole=a.whole)
    b = call["b"]
    if a.type.mode == b.type.mode == "logical":
        a = a.integer
    if (
        call.name == "^"
        and b.type.negative
        and not a.type.fractional
        and (a.is_vector or b.is_vector)
    ):
        # NumPy refuses a whole number a negative power.
        a = (
            literal(float(a.constant))
            if type(a.constant) is int
            else a.numeric.but(f"1.0 * {a.numeric}")
        )
    made = _combine(a, _SYMBOLS.get(call.name, call.name), b)
    return made.having(whole=a.whole and b.whole and call.name not in "/^")


def _compared(scope: Scope, node: Node) -> tuple[Value, list[Value]]:
    tested, name = node.arguments
    tested = tested.arguments[0] if tested.calls("[") else tested
    if tested.calls("class") and name.name == "try-error":
        failed = f"isinstance({scope.value(tested.arguments[0])}, Exception)"
        return Value(failed if node.name == "==" else f"not {failed}", "scalar"), []
    a, b = (scope.value(argument) for argument in node.arguments)
    if a.type.mode == "logical" and b.constant in ("TRUE", "FALSE"):
        b = literal(b.constant == "TRUE").having(type=RType(mode="logical"))
    if b.type.mode == "logical" and b.constant is not None and a.type.mode == "logical":
        if b.constant == (node.name == "=="):
            return a, []
        return a.but(f"not {a}" if a.kind == "scalar" else f"~{a}"), []
    left, right = _like(a, b), _like(b, a)
    if a.type.mode == b.type.mode == "factor":  # pandas compares only factors with equal levels.
        right = right.but(f"np.asarray({right})", "array")
    return _combine(left, node.name, right), [value for value in (a, b) if value.type.has_na]


def _like(value: Value, other: Value) -> Value:
    """R compares a number with text as text."""
    if other.type.is_text and value.type.mode in ("double", "integer"):
        if value.constant is not None and value.kind == "scalar":
            return literal(str(value.constant))
        if other.constant is None:
            as_text = f"{value.series}.map('{{:.15g}}'.format)"
            return (
                value.but(f"str({value})") if value.kind == "scalar" else value.series.but(as_text)
            )
    if isinstance(value.constant, str) and other.type.mode in ("double", "integer"):
        try:
            return literal(float(value.constant))
        except ValueError:
            return value
    return value


@OPERATORS.rule(" ".join(_COMPARISONS), "a b")
def _comparison(call: Call) -> Value:
    made, incomplete = _compared(call.scope, call.node)
    if not incomplete or made.kind == "scalar":
        return made
    gaps = made.but(" | ".join(f"pd.isna({value.beside(made)})" for value in incomplete))
    parts = {"holds": made, "gaps": gaps, "rows": incomplete[0]}
    return made.series.but(f"{made.series}.astype('boolean').mask({gaps})", parts=parts)


def condition(scope: Scope, node: Node) -> Value:
    """A test that chooses rows, in which R's NA counts as false."""
    node = node.bare
    if node.calls("&", "|"):
        a, b = (condition(scope, argument) for argument in node.arguments)
        return _combine(a, node.name, b).having(type=node.type)
    if node.calls("==", "<", ">", "<=", ">=") and node.arguments[0].type.mode != "logical":
        return _compared(scope, node)[0].having(type=node.type)
    test = scope.value(node)
    if node.calls("!=") and test.parts:
        return test.but(f"{test.parts['holds']} & ~{test.parts['gaps']}")
    return test.but(f"{test}.fillna(False).astype(bool)") if node.type.has_na else test


@OPERATORS.rule("& | && ||", "a b")
def _logic(call: Call) -> Value:
    a, b = call["a"], call["b"]
    if a.kind == b.kind == "scalar":
        return a.but(f"{a} {'and' if '&' in call.name else 'or'} {b}")
    return _combine(a, call.name[0], b)


@OPERATORS.rule("!", "x")
def _negation(call: Call) -> Value:
    x = call["x"].numeric
    if x.kind == "scalar":
        return x.but(f"not {x}")
    return x.but(f"~{x}" if x.type.mode == "logical" else f"{x} == 0")


@OPERATORS.rule("%in%", "x table")
def _membership(call: Call) -> Value:
    x, table = call["x"], call["table"].listed
    if x.kind == "object":
        raise call.refuse("this object")
    if x.type.is_text and isinstance(table.constant, list):
        table = table.but(repr([str(value) for value in table.constant]))
    if x.kind == "scalar":
        return x.but(f"{x} in list({table})" if table.is_pandas else f"{x} in {table}")
    return x.but(f"{x}.isin({table})") if x.is_pandas else x.but(f"np.isin({x}, {table})", "array")


@OPERATORS.rule("%ni% %nin% %notin% %!in%", "x table")
def _absence(call: Call) -> Value:
    """Scripts define these for themselves, as `Negate("%in%")`."""
    found = _membership(call)
    return found.but(f"not {found}" if found.kind == "scalar" else f"~{found}")


@OPERATORS.rule("switch", "EXPR ...")
def _switch(call: Call) -> Value:
    if call.seen("EXPR").mode != "character" or any(node.kind == "empty" for node in call.dots):
        raise call.refuse()
    made = literal(None)
    for node in reversed(call.dots):
        value = call.scope.value(node)
        test = f"{value} if {call['EXPR']} == {node.label!r} else {made}"
        made = value.but(test) if node.label else value
    return made


@OPERATORS.rule(":", "from to")
def _colon(call: Call) -> Value:
    first, last = call["from"].single, call["to"].single
    if None not in (first.constant, last.constant) and first.constant > last.constant:
        return Value(f"np.arange({first}, {last} - 1, -1)", "array", whole=True)
    return span(first, last)


@OPERATORS.rule("%*%", "a b")
def _product(call: Call) -> Value:
    a, b = call["a"].numeric, call["b"].unlabelled
    is_column = b.type.dim[1:] in ([], (), [1])
    return a.but(f"{a} @ {b}", "series" if is_column and a.is_pandas else a.kind)


@OPERATORS.rule("( { invisible suppressWarnings suppressMessages I", "x")
def _itself(call: Call) -> Value:
    return call.raw("x")


@OPERATORS.rule("if", "test yes no")
def _choice(call: Call) -> Value:
    return call["yes"].but(f"{call['yes']} if {call['test']} else {call['no']}")


@OPERATORS.rule("%>%", "x step")
def _pipe(call: Call) -> Value:
    """Only a step that uses the dot twice is still a pipe here."""
    x = call.scope.stored(call.raw("x"), "piped")
    with call.scope.inner({".": x}):
        return call.raw("step")


@OPERATORS.rule("::", "package name", evaluates="none")
def _qualified(call: Call) -> Value:
    return call.raw("name")


OPERATORS.template("xor", "x y", "{x.numeric} ^ {y.unlabelled}")


def repeated(value: Value, table: Value) -> Value:
    """A lone value for each of the table's rows, where pandas would not repeat it."""
    if not (
        value.is_vector
        and value.type.is_atomic
        and value.type.length == 1
        and list(table.type.dim[:1]) > [1]
    ):
        return value
    if value.type.mode != "factor":
        return value.single
    return Value(f"{value}.array.repeat(len({table}))", "array")
