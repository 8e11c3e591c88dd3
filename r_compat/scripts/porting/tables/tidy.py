"""dplyr's verbs, and the helpers that are used inside them."""

from collections.abc import Sequence
from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.across import across, each_column
from r_compat.scripts.porting.tables.applying import applied, column_type
from r_compat.scripts.porting.tables.conversions import TYPE_TESTS
from r_compat.scripts.porting.tables.indexing import named_part
from r_compat.scripts.porting.tables.operators import as_column, condition, repeated
from r_compat.scripts.porting.tables.selecting import (
    chosen_columns,
    in_r_spelling,
    inside,
    selected,
    with_columns,
)
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import (
    Value,
    dictionary,
    joined,
    keywords,
    literal,
    parameter_name,
)

TIDY = Topic("dplyr and tidyr")


@TIDY.rule("select", ".data ...", evaluates="first")
def _select(call: Call) -> Value:
    return selected(call, call[".data"], call.dots)


@TIDY.rule("relocate", ".data ...", evaluates="first")
def _relocate(call: Call) -> Value:
    return selected(call, call[".data"], [])


@TIDY.rule("select_if keep discard", ".data .p", evaluates="first")
def _select_if(call: Call) -> Value:
    x, test = call[".data"], call.nodes[".p"]
    if x.kind != "frame":
        raise call.refuse("a list")
    if test.kind == "name" and test.name in TYPE_TESTS:
        return selected(call, x, [])
    x = call.scope.stored(x, "table")
    column = x.but(call.scope.spare_name("column"), "series", type=column_type(x.type))
    holds = f"{'not ' if call.name == 'discard' else ''}{applied(call.scope, test, [column])}"
    return x.but(f"{x}.loc[:, [{holds} for _, {column.code} in {x}.items()]]")


@TIDY.rule("rename rename_all rename_with rename_at", ".data ...", evaluates="first")
def _rename(call: Call) -> Value:
    x = in_r_spelling(call[".data"])
    pairs = {old: new for old, new in zip(x.type.names, call.type.names, strict=True) if old != new}
    return x.but(f"{x}.rename(columns={pairs!r})")


@TIDY.rule("pull", ".data var", evaluates="first")
def _pull(call: Call) -> Value:
    x = call[".data"]
    name = (
        chosen_columns(call.scope, call.nodes["var"], x.type)[0]
        if "var" in call
        else x.type.names[-1]
    )
    return named_part(call, x, name)


@TIDY.rule("filter", ".data ...")
def _filter(call: Call) -> Value:
    x = call[".data"]
    if x.type.groups:
        with inside(call, x) as d:
            test = d.but(_all_of(call, d), "series")
        return Value(f"{x}.loc[{_as_lambda(call, d, test)}]", "frame", respelled=x.respelled)
    if x.code.isidentifier():
        with call.scope.inner(with_columns(x), x):
            return Value(f"{x}[{_all_of(call, x)}]", "frame", respelled=x.respelled)
    with inside(call, x) as d:
        return Value(
            f"{x}.loc[lambda {d.code}: {_all_of(call, d)}]", "frame", respelled=x.respelled
        )


def _all_of(call: Call, table: Value) -> str:
    return " & ".join(f"{condition(call.scope, node).beside(table)}" for node in call.dots)


def _grouped(call: Call) -> Value:
    """The data, with the groups of `.by` if that is given."""
    x = call[".data"]
    if ".by" not in call:
        return x
    return x.having(
        type=replace(x.type, groups=chosen_columns(call.scope, call.nodes[".by"], x.type))
    )


@TIDY.rule("mutate transmute transform", ".data ... .by .before .after")
def _mutate(call: Call) -> Value:
    x = _grouped(call)
    if any(parameter_name(node.label) != node.label for node in call.dots) or call.name != "mutate":
        x = in_r_spelling(x)
    if any(node.label.startswith(".") for node in call.dots):
        raise call.refuse()
    made: dict[str, str] = {}
    code = f"{x}"
    for position, node in enumerate(call.dots):
        earlier = (
            [] if call.name == "transform" else [n.label for n in call.dots[:position] if n.label]
        )
        if node.label and node.label not in made and node.kind != "null":
            made[node.label] = _column(call, x, node, earlier)
            continue
        code, made = _assigned(code, made), {}
        if node.kind == "null":
            code += f".drop(columns={node.label!r})"
        elif node.label:
            made[node.label] = _column(call, x, node, earlier)
        elif node.calls("across"):
            modes = dict(zip(x.type.names, x.type.modes, strict=True))
            modes |= {n.label: n.type.mode for n in call.dots[:position] if n.label}
            seen = replace(
                x.type,
                names=list(modes),
                modes=list(modes.values()),
                fractions=[False] * len(modes),
            )
            with inside(call, x.having(type=seen)) as d:
                columns = across(call.scope, d, node)
            code = _assigned_alike(call, code, d, columns)
        elif node.kind != "name":
            raise call.refuse("an unnamed column")
    is_arranged = call.name == "transmute" or ".before" in call or ".after" in call
    kept = f"[{list(call.type.names)!r}]" if is_arranged else ""
    return x.but(_assigned(code, made) + kept, respelled=x.respelled)


def _assigned(table: str, columns: dict[str, str]) -> str:
    return f"{table}.assign({joined(keywords(columns))})" if columns else table


def _assigned_alike(call: Call, table: str, d: Value, columns: dict[str, Value]) -> str:
    """Where many columns get the same treatment, it is written once."""
    each = call.scope.spare_name("column")
    ways = {
        f"{as_column(value).beside(d)}".replace(f"{d}[{name!r}]", f"{d}[{each}]")
        for name, value in columns.items()
    }
    if ways == {f"({d}[{each}])"}:
        return table
    if len(columns) < 3 or len(ways) > 1 or d.type.groups:
        return _assigned(table, {name: _as_lambda(call, d, v) for name, v in columns.items()})
    made = f"{{{each}: {ways.pop()} for {each} in {list(columns)!r}}}"
    return f"{table}.pipe(lambda {d.code}: {d}.assign(**{made}))"


def _column(call: Call, table: Value, node: Node, earlier: Sequence[str]) -> str:
    with inside(call, table, earlier) as d:
        value = call.scope.value(node)
    return _as_lambda(call, d, value)


def _as_lambda(call: Call, d: Value, value: Value) -> str:
    """For `assign`: a value that was translated inside the table `d`, by group if it has any."""
    value = repeated(as_column(value), d)
    if value.kind == "frame":
        raise call.refuse("a table as a column")
    code = f"{value.beside(d)}"
    if groups := list(d.type.groups):
        whole = call.scope.spare_name("whole")
        parts = f"{whole}.groupby({groups!r}, dropna=False)"
        return (
            f"lambda {whole}: pd.concat([pd.Series({code}, {d}.index) for _, {d.code} in {parts}])"
        )
    return f"lambda {d.code}: {code}" if f"{d}" in code else code


@TIDY.rule("across pick", "...", evaluates="none")
def _picked(call: Call) -> Value:
    """As a table, for rowSums and the like."""
    if (table := call.scope.mask) is None:
        raise call.refuse("no table")
    if len(call.dots) > 1 and call.name == "across":
        return table.but(f"pd.DataFrame({dictionary(across(call.scope, table, call.node))})")
    names = chosen_columns(call.scope, replace(call.node, name="c"), table.type)
    return table.but(f"{table}[{names!r}]")


@TIDY.rule("if_all if_any", "...", evaluates="none")
def _for_each_column(call: Call) -> Value:
    if (table := call.scope.mask) is None:
        raise call.refuse("no table")
    tests = across(call.scope, table, call.node).values()
    return table.but((" & " if call.name == "if_all" else " | ").join(map(format, tests)), "series")


@TIDY.rule(
    "mutate_if mutate_at summarise_if summarise_at summarize_if summarize_at",
    ".data .vars .funs ...",
    evaluates="first",
)
@TIDY.rule("mutate_all summarise_all summarize_all", ".data .funs ...", evaluates="first")
def _verb_for_each(call: Call) -> Value:
    x = in_r_spelling(call[".data"])
    names = (
        chosen_columns(call.scope, call.nodes[".vars"], x.type) if ".vars" in call else x.type.names
    )
    with inside(call, x) as d:
        columns = each_column(call.scope, d, names, call.nodes[".funs"], call.dots)
    if len(names) == 1 and call.name.startswith("summ"):  # R then names only the functions.
        columns = dict(zip(call.type.names[-len(columns) :], columns.values(), strict=True))
    if not set(columns) <= set(call.type.names):
        raise call.refuse("such names")
    if call.name.startswith("summ"):
        return _summary_table(x, d, columns)
    return x.but(_assigned_alike(call, f"{x}", d, columns))


@TIDY.rule("group_by ungroup", ".data ...", evaluates="first")
def _group(call: Call) -> Value:
    """The groups are part of the recorded type, and the next verb reads them there."""
    if any(node.kind != "name" or node.label for node in call.dots):
        raise call.refuse("a computed group")
    return call[".data"]


@TIDY.rule("summarise summarize", ".data ... .groups")
def _summarise(call: Call) -> Value:
    x = in_r_spelling(call[".data"])
    if not all(node.label or node.calls("across") for node in call.dots):
        raise call.refuse("an unnamed column")
    with inside(call, x) as d:
        columns: dict[str, Value] = {}
        for node in call.dots:
            made = (
                {node.label: call.scope.value(node)} if node.label else across(call.scope, d, node)
            )
            call.scope.variables.update(made)
            columns |= made
    return _summary_table(x, d, columns)


def _summary_table(x: Value, d: Value, columns: dict[str, Value]) -> Value:
    if not (groups := list(x.type.groups)):
        return Value(f"{x}.pipe(lambda {d.code}: pd.DataFrame([{dictionary(columns)}]))", "frame")
    each = f"lambda {d.code}: pd.Series({dictionary(columns)})"
    # Unless they are asked for, pandas keeps the groups' own columns from the function.
    reads_groups = any(f"[{name!r}]" in each for name in groups)
    kept = f"[{list(x.type.names)!r}]" if reads_groups else ""
    code = f"{x}.groupby({groups!r}, dropna=False){kept}.apply({each}).reset_index()"
    return Value(code, "frame")


@TIDY.rule("count tally", ".data ... sort name", evaluates="first")
def _count(call: Call) -> Value:
    if any(node.kind != "name" or node.label for node in call.dots):
        raise call.refuse("a computed group")
    x, groups = in_r_spelling(call[".data"]), list(call.type.names[:-1])
    name = call.type.names[-1]
    order = f".sort_values({name!r}, ascending=False, kind='stable')" if call.option("sort") else ""
    return Value(
        f"{x}.groupby({groups!r}, dropna=False).size().reset_index(name={name!r}){order}", "frame"
    )


@TIDY.rule("n row_number", "")
def _size(call: Call) -> Value:
    if (table := call.scope.mask) is None:
        raise call.refuse("no table")
    if call.name == "n":
        return Value(f"len({table})", "scalar", whole=True)
    return Value(f"np.arange(1, len({table}) + 1)", "array", whole=True)


@TIDY.rule("coalesce replace_na", "x y")
def _coalesce(call: Call) -> Value:
    x = call["x"].series
    return x.but(f"{x.widened(call['y'])}.fillna({call['y']})")


@TIDY.rule("ntile", "x n")
def _ntile(call: Call) -> Value:
    """The first groups are the larger ones, as they are in array_split."""
    x, count = call["x"].series, call["n"].integer
    if x.type.has_na or x.type.is_text:
        raise call.refuse("missing values or text")
    sizes = f"[len(part) for part in np.array_split(range(len({x})), {count})]"
    ranks = f"{x}.rank(method='first').astype(int) - 1"
    return Value(f"np.repeat(np.arange({count}) + 1, {sizes})[{ranks}]", "array", whole=True)


@TIDY.rule("rownames_to_column rowid_to_column", ".data var")
def _row_names_to_column(call: Call) -> Value:
    x, name = call[".data"], call.get("var", literal(call.type.names[0]))
    if call.name == "rowid_to_column":
        x = x.but(f"{x}.pipe(lambda d: d.set_axis(range(1, len(d) + 1)))")
    elif not x.type.row_labels:
        x = x.but(f"{x}.rename(index=lambda row: str(row + 1))")
    return Value(f"{x}.reset_index(names={name})", "frame")


@TIDY.rule("add_count", ".data ... name", evaluates="first")
def _add_count(call: Call) -> Value:
    x = call[".data"]
    groups = [
        *x.type.groups,
        *(n for node in call.dots for n in chosen_columns(call.scope, node, x.type)),
    ]
    sizes = f"lambda d: d.groupby({groups!r}, dropna=False).transform('size')"
    return x.but(_assigned(f"{x}", {call.type.names[-1]: sizes}))


@TIDY.rule("lag lead", "x n")
def _shifted(call: Call) -> Value:
    x = call["x"].series
    return x.but(f"{x}.shift({'-' if call.name == 'lead' else ''}{call.get('n', 1)})")


TIDY.template("na_if", "x y", "{x}.mask({x} == {y})")
TIDY.template("between", "x left right", "{x.series}.between({left}, {right})")
TIDY.template("n_distinct", "x", "{x.series}.nunique(dropna=False)", "scalar", whole=True)
TIDY.template("desc", "x", "-{x.numeric}")


TIDY.template("first", "x", "{x.series}.iloc[0]", "scalar")
TIDY.template("last", "x", "{x.series}.iloc[-1]", "scalar")
TIDY.template("min_rank", "x", "{x.series}.rank(method='min')")
TIDY.template("dense_rank", "x", "{x.series}.rank(method='dense')")
TIDY.template("remove_rownames", "x", "{x}.reset_index(drop=True)", "frame")
TIDY.template("column_to_rownames", "x var", "{x}.set_index({var}).rename(index=str)", "frame")
