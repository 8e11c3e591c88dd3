"""dplyr's verbs, and the helpers that are used inside them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.applying import applied
from r_compat.scripts.porting.tables.conversions import as_text
from r_compat.scripts.porting.tables.indexing import subscript, take_rows
from r_compat.scripts.porting.tables.operators import condition
from r_compat.scripts.porting.tables.selecting import chosen_columns, selected, with_columns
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


@contextmanager
def _inside(call: Call, table: Value, extra: Sequence[str] = ()) -> Iterator[Value]:
    """Within `lambda d:`, where the columns are variables."""
    name = call.scope.spare_name("d" if call.scope.mask is None else "inner")
    d = table.but(name, respelled=table.respelled)
    with call.scope.inner(with_columns(d, extra), d):
        yield d


def _ungrouped(call: Call) -> Value:
    if call.seen(".data").groups:
        raise call.refuse("groups")
    return call[".data"]


@TIDY.rule("select", ".data ...", evaluates="first")
def _select(call: Call) -> Value:
    return selected(call, call[".data"], call.dots)


@TIDY.rule("select_if relocate", ".data ...", evaluates="first")
def _select_as_seen(call: Call) -> Value:
    if call.name == "select_if" and call.dots[0].kind != "name":
        raise call.refuse("a test of the values")
    return selected(call, call[".data"], [])


@TIDY.rule("rename", ".data ...", evaluates="first")
def _rename(call: Call) -> Value:
    x = call[".data"]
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
    return x.but(f"{x}[{parameter_name(name) if x.respelled else name!r}]", "series")


@TIDY.rule("filter", ".data ...")
def _filter(call: Call) -> Value:
    x = _ungrouped(call)
    if x.code.isidentifier():
        with call.scope.inner(with_columns(x), x):
            return Value(f"{x}[{_all_of(call, x)}]", "frame", respelled=x.respelled)
    with _inside(call, x) as d:
        return Value(
            f"{x}.loc[lambda {d.code}: {_all_of(call, d)}]", "frame", respelled=x.respelled
        )


def _all_of(call: Call, table: Value) -> str:
    return " & ".join(f"{condition(call.scope, node).beside(table)}" for node in call.dots)


@TIDY.rule("mutate transmute transform", ".data ...")
def _mutate(call: Call) -> Value:
    x = call[".data"]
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
        elif node.calls("across") and len(node.arguments) == 2 and not x.type.groups:
            modes = dict(zip(x.type.names, x.type.modes, strict=True))
            modes |= {n.label: n.type.mode for n in call.dots[:position] if n.label}
            seen = replace(
                x.type,
                names=list(modes),
                modes=list(modes.values()),
                fractions=[False] * len(modes),
            )
            code = _across(
                call,
                x.but(code, type=seen),
                chosen_columns(call.scope, node.arguments[0], seen),
                node.arguments[1],
            )
        elif node.kind != "name":
            raise call.refuse("an unnamed column")
    kept = f"[{list(call.type.names)!r}]" if call.name == "transmute" else ""
    return x.but(_assigned(code, made) + kept, respelled=x.respelled)


def _assigned(table: str, columns: dict[str, str]) -> str:
    return f"{table}.assign({joined(keywords(columns))})" if columns else table


def _column(call: Call, table: Value, node: Node, earlier: Sequence[str]) -> str:
    with _inside(call, table, earlier) as d:
        value = call.scope.value(node)
        if value.kind == "frame":
            raise call.refuse("a table as a column")
        code = f"{value.beside(d)}"
    if groups := list(table.type.groups):
        whole = call.scope.spare_name("whole")
        parts = f"{whole}.groupby({groups!r}, dropna=False)"
        return (
            f"lambda {whole}: pd.concat([pd.Series({code}, {d}.index) for _, {d.code} in {parts}])"
        )
    return f"lambda {d.code}: {code}" if f"{d}" in code else code


def _across(call: Call, table: Value, names: Sequence[str], function: Node) -> str:
    d = table.but(call.scope.spare_name("d"))
    columns = with_columns(d)
    # R was not watched inside the function, so it is translated for columns that may have gaps.
    seen = {name: replace(columns[name].type, has_na=table.type.has_na, length=2) for name in names}
    made = {
        name: applied(call.scope, function, [columns[name].having(type=seen[name])])
        for name in names
    }
    return _assigned(
        f"{table}", {name: f"lambda {d.code}: {value}" for name, value in made.items()}
    )


@TIDY.rule("mutate_if mutate_at", ".data .vars .funs", evaluates="first")
@TIDY.rule("mutate_all", ".data .funs", evaluates="first")
def _mutate_each(call: Call) -> Value:
    x = _ungrouped(call)
    names = (
        chosen_columns(call.scope, call.nodes[".vars"], x.type) if ".vars" in call else x.type.names
    )
    return x.but(_across(call, x, names, call.nodes[".funs"]))


@TIDY.rule("arrange", ".data ...")
def _arrange(call: Call) -> Value:
    falling = [node.calls("desc", "-") for node in call.dots]
    keys = [
        node.arguments[0] if down else node for node, down in zip(call.dots, falling, strict=True)
    ]
    if any(key.kind != "name" for key in keys):
        raise call.refuse("a computed key")
    rising = f", ascending={[not down for down in falling]}" if any(falling) else ""
    x = call[".data"]
    names = [parameter_name(key.name) if x.respelled else key.name for key in keys]
    return Value(
        f"{x}.sort_values({names!r}{rising}, kind='stable')", "frame", respelled=x.respelled
    )


@TIDY.rule("slice", ".data rows")
def _slice(call: Call) -> Value:
    x = _ungrouped(call)
    with call.scope.inner({}, x):
        index = subscript(call.scope, call.nodes["rows"], x)
    return take_rows(call.scope, x, index)


@TIDY.rule("slice_head slice_tail", ".data n")
def _slice_end(call: Call) -> Value:
    return Value(f"{_ungrouped(call)}.{call.name[6:]}({call['n'].integer})", "frame")


@TIDY.rule("slice_min slice_max", ".data order_by n")
def _slice_extreme(call: Call) -> Value:
    method, count = "nsmallest" if call.name == "slice_min" else "nlargest", call.option("n", 1)
    if call.nodes["order_by"].kind != "name":
        raise call.refuse("a computed key")
    return Value(
        f"{_ungrouped(call)}.{method}({count}, {call.nodes['order_by'].name!r}, keep='all')",
        "frame",
    )


@TIDY.rule("sample_n sample_frac", ".data size replace")
@TIDY.rule("slice_sample", ".data n prop replace")
def _sample_rows(call: Call) -> Value:
    x = call[".data"]
    if not x.type.groups:
        return Value(_sampled(call, call.scope.stored(x, "table")), "frame")
    part = Value(call.scope.spare_name("part"), "frame")
    groups = f"{x}.groupby({list(x.type.groups)!r}, dropna=False)"
    renumbered = ", ignore_index=True" if call.option("replace") else ""
    each = f"[{_sampled(call, part)} for _, {part.code} in {groups}]"
    return Value(f"pd.concat({each}{renumbered})", "frame")


def _sampled(call: Call, x: Value) -> str:
    if call.name == "sample_frac":
        size = f"round(len({x}) * {call.get('size', 1)})"
    elif "prop" in call:
        size = f"int(len({x}) * {call['prop']})"
    else:
        size = f"{call['n' if 'n' in call else 'size'].integer}"
    if call.option("replace"):
        return f"pe.sample({x}, {size}, replace=True).reset_index(drop=True)"
    return f"pe.sample({x}, {size})"


@TIDY.rule("anti_join semi_join", "x y by")
def _filtering_join(call: Call) -> Value:
    x, y = call["x"], call["y"]
    by = (
        call["by"].listed
        if "by" in call
        else repr([name for name in x.type.names if name in y.type.names])
    )
    found = f"pd.MultiIndex.from_frame({x}[{by}]).isin(pd.MultiIndex.from_frame({y}[{by}]))"
    return Value(f"{x}[{'~' if call.name == 'anti_join' else ''}{found}]", "frame")


@TIDY.rule("drop_na", ".data ...", evaluates="first")
def _drop_na(call: Call) -> Value:
    x = call[".data"]
    names = [name for node in call.dots for name in chosen_columns(call.scope, node, x.type)]
    return Value(f"{x}.dropna({f'subset={names!r}' if names else ''})", "frame")


@TIDY.rule("distinct", ".data", evaluates="first")
def _distinct(call: Call) -> Value:
    return Value(f"{call['.data']}.drop_duplicates()", "frame")


@TIDY.rule("group_by ungroup", ".data ...", evaluates="first")
def _group(call: Call) -> Value:
    """The groups are part of the recorded type, and the next verb reads them there."""
    if any(node.kind != "name" or node.label for node in call.dots):
        raise call.refuse("a computed group")
    return call[".data"]


@TIDY.rule("summarise summarize", ".data ... .groups")
def _summarise(call: Call) -> Value:
    x = call[".data"]
    if not all(node.label for node in call.dots):
        raise call.refuse("an unnamed column")
    with _inside(call, x) as d:
        columns: dict[str, Value] = {}
        for node in call.dots:
            call.scope.variables[node.label] = columns[node.label] = call.scope.value(node)
    if not (groups := list(x.type.groups)):
        return Value(f"{x}.pipe(lambda {d.code}: pd.DataFrame([{dictionary(columns)}]))", "frame")
    each = f"lambda {d.code}: pd.Series({dictionary(columns)})"
    return Value(f"{x}.groupby({groups!r}, dropna=False).apply({each}).reset_index()", "frame")


@TIDY.rule("count", ".data ... sort", evaluates="first")
def _count(call: Call) -> Value:
    if any(node.kind != "name" or node.label for node in call.dots):
        raise call.refuse("a computed group")
    x, groups = call[".data"], list(call.type.names[:-1])
    order = ".sort_values('n', ascending=False, kind='stable')" if call.option("sort") else ""
    return Value(
        f"{x}.groupby({groups!r}, dropna=False).size().reset_index(name='n'){order}", "frame"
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


@TIDY.rule("case_when", "... .default")
def _case_when(call: Call) -> Value:
    tests, values = [], []
    otherwise = call[".default"] if ".default" in call else literal(None)
    for node in call.dots:
        test, value = node.arguments[0], call.scope.value(node.arguments[1])
        if test.text in ("TRUE", "T"):
            otherwise = value
            break
        tests.append(condition(call.scope, test))
        values.append(value)
    if otherwise.code in ("None", "np.nan"):
        otherwise = otherwise.but("None" if call.type.mode == "character" else "np.nan")
    return Value(f"np.select([{joined(tests)}], [{joined(values)}], {otherwise})", "array")


@TIDY.rule("recode", "x ...")
def _recode(call: Call) -> Value:
    x = call["x"].series
    if not x.type.is_text or not all(node.label and node.label[0] != "." for node in call.dots):
        raise call.refuse()
    pairs = dictionary({node.label: call.scope.value(node) for node in call.dots})
    if call.type.mode == "factor":
        return x.but(f"{x}.cat.rename_categories({pairs})")
    return x.but(
        f"{x}.replace({pairs})"
        if call.type.mode == "character"
        else f"{x}.map({pairs}).astype(float)"
    )


@TIDY.rule("fct_recode", "x ...")
@TIDY.rule("revalue", "x replace")
@TIDY.rule("mapvalues", "x from to")
def _relabel(call: Call) -> Value:
    """Levels that get one label become one level."""
    x = call["x"].series
    if call.name == "fct_recode":
        pairs = dictionary({node.name: repr(node.label) for node in call.dots})
    elif call.name == "revalue":
        pairs = f"dict({call['replace']})"
    else:
        pairs = f"dict(zip({as_text(call['from']).listed}, {as_text(call['to']).listed}))"
    if x.type.mode == call.type.mode == "character":
        return x.but(f"{x}.replace({pairs})")
    if x.type.mode != "factor" or any(node.kind != "character" for node in call.dots):
        raise call.refuse()
    labels = f"[{pairs}.get(level, level) for level in {x}.cat.categories]"
    return x.but(f"pe.factor({x}, {x}.cat.categories, {labels})")


@TIDY.rule("rownames_to_column", ".data var")
def _row_names_to_column(call: Call) -> Value:
    if not call.seen(".data").row_labels:
        raise call.refuse("numbered rows")
    return Value(f"{call['.data']}.reset_index(names={call.get('var', repr('rowname'))})", "frame")


@TIDY.rule("top_n", ".data n wt", evaluates="first")
def _top(call: Call) -> Value:
    x = _ungrouped(call)
    name = call.nodes["wt"].name if "wt" in call else x.type.names[-1]
    count = call.option("n")
    ranks = f"d[{name!r}].rank(method='min', ascending={count < 0})"
    return Value(f"{x}.loc[lambda d: {ranks} <= {abs(count)}]", "frame")


TIDY.template("na_if", "x y", "{x}.mask({x} == {y})")
TIDY.template("between", "x left right", "{x.series}.between({left}, {right})")
TIDY.template("n_distinct", "x", "{x.series}.nunique(dropna=False)", "scalar", whole=True)
TIDY.template("desc", "x", "-{x.numeric}")
