"""Columns as variables, and dplyr's ways of choosing them."""

import re
from collections.abc import Sequence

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
    spelled = parameter_name if table.respelled else str
    return {
        name: Value(f"{table}[{spelled(name)!r}]", "series", table.type.column(name), table.rows)
        for name in (*table.type.names, *extra)
    }


def selected(call: Call, table: Value, nodes: Sequence[Node]) -> Value:
    """The columns that R kept. Names that were computed are computed here too."""
    before, after = list(table.type.names), list(call.type.names)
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
        node = node.arguments[0] if node.calls("all_of", "one_of") else node
        if node.kind == "name" and node.name in table.type.names:
            code = repr(node.name)
        else:
            names = scope.raw(node).listed
            code = f"*{table}.columns[{names}]" if names.from_zero else f"*{names}"
        (dropped if is_dropped else kept).append(code)
    code = f"{table}[[{', '.join(kept)}]]" if kept else f"{table}"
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
    if node.calls("everything"):
        return names
    if node.calls("matches", *_PATTERNS):
        text = node.arguments[0].name
        pattern = _PATTERNS[node.name].format(re.escape(text)) if node.name in _PATTERNS else text
        return [name for name in names if re.search(pattern, name, re.IGNORECASE)]
    if not node.calls("where", "all_of", "one_of", "c", "vars", "-", "!", ":", "&", "|"):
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
