"""Functions that dplyr applies to several columns: `across`, and the verbs that end in _if."""

import re
from collections.abc import Sequence
from dataclasses import replace

from r_compat.scripts.porting.calls import match_arguments
from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.tables.applying import applied
from r_compat.scripts.porting.tables.selecting import chosen_columns, with_columns
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import Value


def across(scope: Scope, table: Value, node: Node) -> dict[str, Value]:
    """The columns that a call of `across` makes. `table` is what the verb calls its data."""
    given, extra = match_arguments(node, [".cols", ".fns", "...", ".names"])
    names = list(table.type.names)
    names = chosen_columns(scope, given[".cols"], table.type) if ".cols" in given else names
    pattern = given[".names"].name if ".names" in given else ""
    return each_column(scope, table, names, given.get(".fns"), extra, pattern)


def each_column(
    scope: Scope,
    table: Value,
    names: Sequence[str],
    functions: Node | None,
    extra: Sequence[Node] = (),
    pattern: str = "",
) -> dict[str, Value]:
    columns = with_columns(table)
    # R was not watched inside the function, so it is translated for columns that may have gaps.
    chosen = {
        name: columns[name].having(
            type=replace(columns[name].type, has_na=table.type.has_na, length=2)
        )
        for name in names
        if name not in table.type.groups
    }
    if functions is None:
        return chosen
    listed = (
        functions.arguments if functions.calls("list", "funs") else [replace(functions, label="")]
    )
    made = {}
    for name, column in chosen.items():
        for function in listed:
            usual = "{.col}_{.fn}" if function.label else "{.col}"
            label = re.sub(r"\{\.?(col|fn)\}", r"{\1}", pattern or usual)
            if functions.calls("funs") and function.kind == "call":
                function = Node("call", "~", function.label, arguments=[function])
            label = label.replace("{col}", name).replace("{fn}", function.label)
            made[label] = applied(scope, function, [column], extra)
    return made
