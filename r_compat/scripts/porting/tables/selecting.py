"""Columns as variables, and dplyr's ways of choosing them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from r_compat.scripts.porting.calls import Call
from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.trace import Node, RType
from r_compat.scripts.porting.values import Untranslatable, Value, parameter_name

_MODES = {
    "is.numeric": ("double", "integer"),
    "is.double": ("double",),
    "is.integer": ("integer",),
    "is.character": ("character",),
    "is.factor": ("factor",),
    "is.logical": ("logical",),
}
_PATTERNS = {"starts_with": "^{}", "ends_with": "{}$", "contains": "{}"}


def with_columns(table: Value, extra: Sequence[str] = ()) -> dict[str, Value]:
    return {
        name: Value(
            f"{table}[{table.spelled(name)!r}]",
            "series",
            table.type.column(name),
            table.rows,
            from_zero=table.respelled and name == "rowIndex",
        )
        for name in (*table.type.names, *extra)
    }


def selected(call: Call, table: Value, nodes: Sequence[Node]) -> Value:
    """The columns that R kept. Names that were computed are computed here too."""
    before, after = list(table.type.names), list(call.type.names)
    if any(node.label not in ("", "select") for node in nodes):
        table = in_r_spelling(table)
    if any(_is_computed(call.scope, inner, before) for node in nodes for inner in node.walk()):
        return _computed_selection(call.scope, table, nodes)
    renamed = {node.name: node.label for node in nodes if node.label not in ("", "select")}
    if renamed:
        table = table.but(f"{table}.rename(columns={renamed!r})")
        before = [renamed.get(name, name) for name in before]
    if not after or not set(after) <= set(before):
        raise call.refuse("these columns")
    if table.respelled:
        return table.having(code=f"{table}[{[parameter_name(name) for name in after]!r}]")
    dropped = [name for name in before if name not in after]
    if [name for name in before if name in after] == after and len(dropped) <= len(after):
        return table.but(f"{table}.drop(columns={dropped!r})") if dropped else table
    return table.but(f"{table}[{after!r}]")


def _is_computed(scope: Scope, node: Node, columns: Sequence[str]) -> bool:
    return node.kind == "name" and node.name not in columns and node.name in scope.variables


def _computed_selection(scope: Scope, table: Value, nodes: Sequence[Node]) -> Value:
    kept: list[str] = []
    dropped: list[str] = []
    for node in nodes:
        is_dropped = node.calls("-", "!")
        node = node.arguments[0].bare if is_dropped else node
        node = node.arguments[0] if node.calls("all_of", "one_of", "any_of") else node
        if node.kind == "name" and node.name in table.type.names:
            code = repr(node.name)
        elif not any(_is_computed(scope, inner, table.type.names) for inner in node.walk()):
            code = ", ".join(map(repr, chosen_columns(scope, node, table.type)))
        else:
            names = scope.raw(node).listed
            if names.type.mode in ("double", "integer"):
                names = (
                    names
                    if names.from_zero
                    else names.but(f"{names.integer.numeric} - 1", from_zero=True)
                )
            code = f"*{table}.columns[{names}]" if names.from_zero else f"*{names}"
        (dropped if is_dropped else kept).append(code)
    listed = f"[{', '.join(kept)}]"
    is_repeated = any(node.calls("everything") for node in nodes)
    code = (
        f"{table}[{f'list(dict.fromkeys({listed}))' if is_repeated else listed}]"
        if kept
        else f"{table}"
    )
    return table.but(f"{code}.drop(columns=[{', '.join(dropped)}])" if dropped else code)


def chosen_columns(scope: Scope, node: Node, table: RType) -> list[str]:
    """The names that a selection such as `where(is.factor)` or `c(a, b:d)` stands for."""
    names, node = list(table.names), node.bare
    if node.kind == "name" and node.name in _MODES:
        return [
            name for name, mode in zip(names, table.modes, strict=True) if mode in _MODES[node.name]
        ]
    if node.kind in ("name", "character") and node.name in names:
        return [node.name]
    if node.kind in ("double", "integer"):
        return [names[int(float(node.name)) - 1]]
    if node.kind == "name":
        sources = [source for to, source in scope.assignments if to.root.name == node.name]
        if len(sources) == 1:
            return chosen_columns(scope, sources[0], table)
    if node.calls("last_col"):
        return names[-1:]
    if node.calls("everything"):
        return names
    if node.calls("matches", *_PATTERNS):
        text = node.arguments[0].name
        pattern = _PATTERNS[node.name].format(re.escape(text)) if node.name in _PATTERNS else text
        return [name for name in names if re.search(pattern, name, re.IGNORECASE)]
    if not node.calls("where", "all_of", "one_of", "any_of", "c", "vars", "-", "!", ":", "&", "|"):
        raise Untranslatable(f"the selection `{node.text}`")
    return _combined(node, [chosen_columns(scope, part, table) for part in node.arguments], names)


def _combined(node: Node, parts: list[list[str]], names: list[str]) -> list[str]:
    if node.calls("-", "!"):
        return [name for name in names if name not in parts[0]]
    if node.calls(":"):
        return names[names.index(parts[0][0]) : names.index(parts[1][0]) + 1]
    chosen = parts[0]
    for argument, part in zip(node.arguments[1:], parts[1:], strict=True):
        narrows = node.calls("&") or argument.calls("-")
        chosen = [name for name in chosen if name in part] if narrows else chosen + part
    return list(dict.fromkeys(chosen))


@contextmanager
def inside(call: Call, table: Value, extra: Sequence[str] = ()) -> Iterator[Value]:
    """Within `lambda d:`, where the columns are variables."""
    name = call.scope.spare_name("d" if call.scope.mask is None else "inner")
    d = table.but(name, respelled=table.respelled)
    with call.scope.inner(with_columns(d, extra), d):
        yield d


def in_r_spelling(table: Value) -> Value:
    """A model's table or a grid with R's names, for a function that goes by those."""
    if not (table.respelled and table.kind == "frame"):
        return table
    names = table.type.names
    changed = {parameter_name(name): name for name in names if parameter_name(name) != name}
    code = f"{table}.rename(columns={changed!r})" if changed else table.code
    if "rowIndex" in names:
        code += ".assign(rowIndex=lambda d: d['rowIndex'] + 1)"
    return table.having(code=code, respelled=False)
