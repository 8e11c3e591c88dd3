"""R's `[`, `[[` and `$`: positions from 1, negative positions, masks and names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.tables.members import member
from r_compat.scripts.porting.tables.operators import condition
from r_compat.scripts.porting.tables.selecting import selected, with_columns
from r_compat.scripts.porting.trace import Node, RType
from r_compat.scripts.porting.values import (
    Untranslatable,
    Value,
    kind_of,
    literal,
    parameter_name,
    span,
    tidy,
)

INDEXING = Topic("Indexing")


@dataclass(frozen=True)
class Index:
    """One subscript. `code` goes between brackets; `value` is the same as an object."""

    by: Literal["all", "position", "exclusion", "mask", "name"]
    code: str = ":"
    value: Value = literal(None)  # noqa: RUF009

    @property
    def is_single(self) -> bool:
        return self.by in ("position", "name") and self.value.kind == "scalar"

    @property
    def many(self) -> str:
        return f"[{self.code}]" if self.value.kind == "scalar" and self.by != "all" else self.code


def subscript(
    scope: Scope, node: Node, of: Value, drops_missing: bool = False, of_rows: bool = False
) -> Index:
    node = node.bare
    if node.kind == "empty":
        return Index("all")
    if node.calls("-") and len(node.arguments) == 1:
        return _positions("exclusion", scope.raw(node.arguments[0]))
    if node.type.mode == "logical":
        if node.type.has_na and not drops_missing:
            raise Untranslatable("a subscript with missing values")
        mask = condition(scope, node)
        extents = of.type.dim[:1] if of_rows else (*of.type.dim, of.type.length)
        is_short = mask.type.length not in (*extents, 0)
        if is_short and node.type.visits == of.type.visits == 1 and len(node.type.dim) < 2:
            if of.kind == "frame" and not of_rows:
                raise Untranslatable("a recycled logical subscript")
            mask = recycled(mask, of)
        mask = mask.beside(of)
        return Index("mask", f"{mask}", mask)
    value = scope.raw(node)
    if node.type.mode == "character" or isinstance(value.constant, str):
        if node.type.numerals and of_rows and not of.type.is_a("table") and scope.numbers_rows:
            # R's rows are named by their numbers, and ours from 0.
            numbers = f"int({value})" if value.kind == "scalar" else f"np.asarray({value}, int)"
            return Index("name", f"{numbers} - 1", value)
        if of_rows and str(value.constant).startswith("Class: "):  # A confusion matrix's by_class.
            value = literal(value.constant.removeprefix("Class: "))
        if of.kind == "series" and re.fullmatch(r"[\d.]+%", str(value.constant)):  # A quantile.
            value = literal(float(value.constant[:-1]) / 100)
        value = _respelled(value) if of.respelled else value
        return Index("name", f"{value}", value)
    if node.type.mode == "factor":
        codes = value.but(f"{value.series}.cat.codes.to_numpy()", "array", from_zero=True)
        if node.type.has_na:
            raise Untranslatable("a subscript with missing values")
        return _positions("position", codes.having(type=replace(node.type, repeats=True)))
    if node.type.negative:
        negated = [-number for number in value.constant] if value.constant else None
        code = repr(negated) if negated else f"-{value.numeric}"
        return _positions("exclusion", value.but(code, whole=value.whole))
    return _positions("position", value)


def recycled(mask: Value, table: Value) -> Value:
    """R repeats a short mask down the rows."""
    return Value(f"np.resize({mask}, len({table}))", "array")


def _respelled(names: Value) -> Value:
    if isinstance(names.constant, list):
        return names.but(repr([parameter_name(name) for name in names.constant]))
    return literal(parameter_name(names.constant)) if names.constant else names


def from_zero(value: Value) -> Value:
    if value.from_zero:
        return value
    if value.span:
        return value.but(f"range({value.span[0]} - 1, {value.span[1]})")
    if "from 0" in value.parts and value.code.startswith("["):
        return value.parts["from 0"].having(type=value.type)
    if isinstance(value.constant, list):
        return value.but(repr([int(position) - 1 for position in value.constant]))
    whole = value.integer.numeric
    return whole.but(f"{whole} - 1")


def _positions(by: Literal["position", "exclusion"], value: Value) -> Index:
    if value.span and value.span[0].constant == 0:  # R passes over position 0.
        value = span(literal(1), value.span[1]).having(type=value.type)
    shifted = from_zero(value)
    code = f"{value.span[0]} - 1:{value.span[1]}" if value.span else f"{shifted}"
    return Index(by, code, shifted)


def take_rows(scope: Scope, table: Value, index: Index) -> Value:
    """Rows of a frame or a Series. Their labels stay unique, so that `drop` can use them."""
    if index.by == "all":
        return table
    if index.by == "exclusion":
        table = scope.stored(table, "table")
        code = f"{table}.drop({table}.index[{index.code}])"
    elif index.by == "position":
        renumbered = ".reset_index(drop=True)" if index.value.type.repeats else ""
        code = f"{table}.iloc[{index.many}]{renumbered}"
    else:
        code = f"{table}[{index.code}]" if index.by == "mask" else f"{table}.loc[{index.many}]"
    return table.having(code=code, rows=object())


def column_labels(table: Value, index: Index) -> str:
    if index.by in ("name", "all"):
        return index.code
    if index.by == "exclusion":
        return f"{table}.columns.delete({index.value})"
    return f"{table}.columns[{index.code}]"


def take_columns(scope: Scope, table: Value, index: Index, single: bool) -> Value:
    if index.by == "all":
        return table
    chosen = index.code if single else index.many
    if index.by == "exclusion" and index.value.constant == 0:
        code = f"{table}.iloc[:, 1:]"
    elif index.by == "exclusion" and tidy(index.value.code) == tidy(f"{table}.shape[1] - 1"):
        code = f"{table}.iloc[:, :-1]"
    elif index.by == "exclusion":
        table = scope.stored(table, "table")
        code = f"{table}.drop(columns={table}.columns[{index.code}])"
    elif index.by == "name":
        code = f"{table}[{chosen}]"
    else:
        mask = index.value.unlabelled if index.by == "mask" else None
        code = f"{table}.loc[:, {mask}]" if mask else f"{table}.iloc[:, {chosen}]"
    if single and not index.is_single:
        code += ".iloc[:, 0]"
    return table.but(
        code, "series" if single else "frame", respelled=table.respelled and not single
    )


@INDEXING.rule("[", "x ... drop")
def _brackets(call: Call) -> Value:
    x, nodes = call.raw("x"), [node for node in call.node.arguments[1:] if node.label != "drop"]
    if len(nodes) > 2 and x.kind == "series" and all(node.kind == "empty" for node in nodes[:1]):
        return x  # pls keeps its predictions in an array with one column.
    if x.type.is_a("data.table"):
        x, nodes = _as_for_a_frame(call, x, [node for node in nodes if node.label != "with"])
    if x.kind == "frame" and list(x.type.dim[2:]) == [1]:
        nodes = nodes[:2]
    if len(nodes) > 2:
        raise call.refuse("an array")
    if x.kind == "frame":
        return _of_frame(call, x, nodes)
    if len(nodes) == 2 and x.kind == "dict":  # A model's best_tune is a row.
        return _member(call, x, nodes[1]) if nodes[1].kind != "empty" else x
    if len(nodes) == 2 and list(x.type.dim[1:]) != [1]:
        raise call.refuse("two subscripts of this object")
    index = subscript(call.scope, nodes[0], x)
    if x.type.is_a("caretList"):
        names = (
            _of_vector(call.scope, Value(f"list({x})", "list"), index)
            if index.by != "name"
            else None
        )
        return call.result(f"{x}[{f'list({names.listed})' if names else index.many}]", "object")
    if x.kind == "dict" and index.by == "name":
        return x.having(code=f"{{key: {x}[key] for key in {index.many}}}")
    if x.kind == "dict" and not x.respelled:
        keys = _of_vector(call.scope, Value(f"list({x})", "list"), index)
        return x.having(code=f"{{key: {x}[key] for key in {keys.listed}}}")
    if x.kind == "dict":
        return _member(call, x, nodes[0])
    if x.kind == "object":
        raise call.refuse("this object")
    if index.by == "name" and x.kind == "series" and index.value.is_vector and call.type.has_na:
        return Value(f"{x}.reindex({index.code})", "series")  # R gives NA for an unknown name.
    return _of_vector(call.scope, x, index)


def _as_for_a_frame(call: Call, x: Value, nodes: list[Node]) -> tuple[Value, list[Node]]:
    """A data.table takes a lone subscript for rows, and a bare name for a column."""
    rows, columns = (*nodes, Node("empty"))[:2]
    if len(nodes) > 2 or columns.calls(":="):
        raise call.refuse("such a query of a data.table")
    if reads_columns(rows, x):
        x = call.scope.stored(x, "table")
        x, rows = take_rows(call.scope, x, queried_rows(call.scope, x, rows)), Node("empty")
    if columns.kind == "name" and columns.name in x.type.names:
        columns = Node("character", columns.name)
    elif columns.kind == "name" and columns.name.startswith(".."):
        columns = Node("name", columns.name[2:], type=call.scope.variables[columns.name[2:]].type)
    elif columns.calls(".", "list", "!", "-") and not _has_variables(columns, x):
        if any(node.kind == "call" and columns.calls(".", "list") for node in columns.arguments):
            raise call.refuse("such a query of a data.table")
        x, columns = selected(call, x, []), Node("empty")
    return x, [rows, columns]


def _has_variables(node: Node, table: Value) -> bool:
    names = {inner.name for inner in node.walk() if inner.kind == "name"}
    return not names <= set(table.type.names)


def reads_columns(node: Node, table: Value) -> bool:
    return any(inner.kind == "name" and inner.name in table.type.names for inner in node.walk())


def queried_rows(scope: Scope, table: Value, node: Node) -> Index:
    """A data.table's first subscript, in which its columns are variables."""
    with scope.inner(with_columns(table), table):
        if node.calls("order"):
            return _positions("position", scope.raw(node))
        mask = condition(scope, node).beside(table)
    return Index("mask", f"{mask}", mask)


def _of_vector(scope: Scope, x: Value, index: Index) -> Value:
    if index.by == "all" or (x.kind == "scalar" and index.by != "mask"):
        return x
    if index.by == "name" and x.kind != "series":
        raise Untranslatable("a name in a vector whose names are not kept")
    if index.is_single:
        accessor = ".iloc" if x.kind == "series" and index.by == "position" else ""
        return x.having(code=f"{x}{accessor}[{index.code}]", kind="scalar", span=None)
    if x.kind == "series":
        return take_rows(scope, x, index)
    if index.by == "exclusion" and index.value.constant == 0:
        return x.having(code=f"{x}[1:]", span=None)
    if x.type.mode == "list":
        if index.by not in ("exclusion", "position"):
            raise Untranslatable("these members of a list")
        kept = (
            f"np.delete(range(len({x})), {index.value})" if index.by == "exclusion" else index.value
        )
        position = scope.spare_name("position")
        return x.having(code=f"[{x}[{position}] for {position} in {kept}]")
    array = x.numeric
    if index.by == "exclusion":
        return array.having(code=f"np.delete({array}, {index.value})")
    return array.having(code=f"{array}[{index.code}]")


def _columns_of(scope: Scope, node: Node, x: Value) -> Index:
    """A model's results lack R's column `parameter`, so positions are taken from R's names."""
    index = subscript(scope, node, x)
    if not (x.respelled and index.by == "position" and "parameter" in x.type.names[:1]):
        return index
    if index.value.kind == "scalar" and isinstance(index.value.constant, int):
        name = literal(x.type.names[index.value.constant])
        return Index("name", name.code, name)
    return _positions(
        "position", index.value.but(f"np.asarray({index.value}) - 1", "array", from_zero=True)
    )


def _of_frame(call: Call, x: Value, nodes: list[Node]) -> Value:
    scope = call.scope
    if len(nodes) == 1 and nodes[0].calls("cbind") and len(nodes[0].arguments) == 2:
        rows, columns = (subscript(scope, node, x) for node in nodes[0].arguments)
        if rows.by == columns.by == "position":
            return Value(f"{x}.to_numpy()[{rows.value}, {columns.value}]", "array")
    if len(nodes) == 1:
        index = _columns_of(scope, nodes[0], x)
        if x.type.is_a("data.frame") and index.value.kind != "frame":
            return take_columns(scope, x, index, single=False)
        if index.value.kind == "frame":
            if index.by != "mask":
                raise call.refuse("a matrix as a subscript")
            return Value(f"{x}.to_numpy().T[{index.value.unlabelled}.T]", "array")
        return _of_vector(scope, Value(f"{x}.to_numpy().ravel('F')", "array"), index)
    rows, columns = subscript(scope, nodes[0], x, of_rows=True), _columns_of(scope, nodes[1], x)
    is_vector = (
        call.type.is_atomic and len(call.type.dim) < 2 if call.type.mode else columns.is_single
    )
    if rows.is_single and is_vector:
        is_cell = columns.is_single
        part = take_columns(scope, x, columns, is_cell)
        accessor = "iloc" if rows.by == "position" else "loc"
        if is_cell and rows.by == columns.by:
            return Value(f"{x}.{accessor}[{rows.code}, {columns.code}]", "scalar")
        return Value(f"{part}.{accessor}[{rows.code}]", "scalar" if is_cell else "series")
    if rows.by == "mask" and columns.by == "name" and columns.is_single == is_vector:
        return Value(f"{x}.loc[{rows.code}, {columns.code}]", "series" if is_vector else "frame")
    part = take_columns(scope, x, columns, is_vector)
    if rows.by == "exclusion" and tidy(x.code).isidentifier():
        return part.having(code=f"{part}.drop({x}.index[{rows.code}])", rows=object())
    is_plain = is_vector == columns.is_single and not (x.from_zero or rows.value.type.repeats)
    if rows.by == columns.by == "position" and is_plain:
        return part.having(code=f"{x}.iloc[{rows.many}, {columns.code}]", rows=object())
    return take_rows(scope, part.having(from_zero=x.from_zero, whole=x.whole), rows)


@INDEXING.rule("[[", "x i")
def _double_brackets(call: Call) -> Value:
    return _member(call, call.raw("x"), call.nodes["i"])


def _member(call: Call, x: Value, node: Node) -> Value:
    if node.kind == "character":
        return named_part(call, x, node.name)
    index = subscript(call.scope, node, x)
    if index.value.is_vector:
        index = Index(index.by, f"{index.value.series}.item()", index.value.having(kind="scalar"))
    if x.kind == "scalar":
        return x
    if x.kind == "list" and "only" in x.parts and x.code.startswith("["):
        return x.parts["only"]
    if x.kind == "frame":
        chosen = _columns_of(call.scope, node, x) if x.respelled else index
        return take_columns(call.scope, x, chosen, single=True)
    if x.type.is_atomic:
        return _of_vector(call.scope, x, index)
    if x.kind == "object" and not x.type.is_a("caretList"):
        if isinstance(index.value.constant, int) and x.type.names:
            return named_part(call, x, x.type.names[index.value.constant])
        raise call.refuse("a computed name in this object")
    if x.kind == "dict" and index.by == "position":
        # A list that was filled by number has those numbers as its keys.
        by_number = f"{x}[{call.scope.value(node)}]"
        code = f"list({x}.values())[{index.code}]" if x.type.named else by_number
    else:
        code = f"{x}[{index.code}]"
    return _known(x.element, code, call.type)


def _known(part: Value | None, code: str, seen: RType) -> Value:
    if part is None or part.kind == "object":
        return Value(code, kind_of(seen))
    return part.having(code=code, span=None, rows=object())


@INDEXING.rule("$", "x name")
def _dollar(call: Call) -> Value:
    return named_part(call, call.raw("x"), call.nodes["name"].name)


def named_part(call: Call, x: Value, name: str) -> Value:
    if x.kind == "scalar":  # Such as the elapsed time.
        return x
    if name not in x.type.names:  # R completes the name.
        fits = [known for known in x.type.names if known.startswith(name)]
        name = fits[0] if len(fits) == 1 else name
    if call.type.mode == "NULL" and "linearCombos" not in x.type.names:
        raise Untranslatable(f"`${name}`, which is NULL in R")
    key = x.spelled(name)
    if x.kind == "frame" and name in x.parts and not x.code.isidentifier():
        return x.parts[name]
    if x.kind == "frame" and list(call.type.dim[1:]) > [1]:
        return _inner_table(x, name, call.type.names)
    if x.kind == "series" and x.type.is_a("data.frame"):  # Its only column.
        return x
    if x.kind == "frame":
        return x.but(f"{x}[{key!r}]", "series", from_zero=key == "row_index" and x.respelled)
    if x.kind == "list" and x.element:
        return _known(x.element, f"{x}[{key!r}]", call.type)
    if x.kind == "series" or (x.kind == "dict" and x.respelled):
        return Value(f"{x}[{key!r}]", "scalar")
    if x.kind == "dict":
        if name in x.parts and tidy(x.code).startswith("{") and len(x.parts) < 4:
            return x.parts[name]
        return _known(x.parts.get(name, x.element), f"{x}[{key!r}]", call.type)
    return member(call, x, name)


def _inner_table(x: Value, name: str, columns: Sequence[str]) -> Value:
    """A table that R keeps within one column has a column for each of its own here."""
    parts = {column: x.but(f"{x}[{f'{name}.{column}'!r}]", "series") for column in columns}
    code = (
        f"{x}[{[f'{name}.{column}' for column in columns]!r}].set_axis({list(columns)!r}, axis=1)"
    )
    return x.but(code, parts=parts)
