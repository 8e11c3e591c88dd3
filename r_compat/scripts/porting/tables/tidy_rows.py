"""dplyr's verbs that sort, sample or slice rows."""

from collections.abc import Callable

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.indexing import subscript, take_rows
from r_compat.scripts.porting.tables.selecting import chosen_columns, inside, with_columns
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import Value, literal

TIDY_ROWS = Topic("dplyr: choosing rows")


def _ungrouped(call: Call) -> Value:
    if call.seen(".data").groups:
        raise call.refuse("groups")
    return call[".data"]


@TIDY_ROWS.rule("arrange", ".data ...")
def _arrange(call: Call) -> Value:
    falling = [node.calls("desc", "-") for node in call.dots]
    keys = [
        node.arguments[0] if down else node for node, down in zip(call.dots, falling, strict=True)
    ]
    rising = f", ascending={[not down for down in falling]}" if any(falling) else ""
    x = call[".data"]
    if any(key.kind != "name" for key in keys):
        with inside(call, x) as d:
            order = call.scope.raw(Node("call", "order", arguments=call.dots))
        return Value(f"{x}.iloc[lambda {d.code}: {order}]", "frame", respelled=x.respelled)
    names = [x.spelled(key.name) for key in keys]
    return Value(
        f"{x}.sort_values({names!r}{rising}, kind='stable')", "frame", respelled=x.respelled
    )


def _of_each_group(call: Call, rows: Callable[[Value], str]) -> Value:
    """`rows` gives the code for some rows of a table."""
    x = call[".data"]
    if not x.type.groups:
        return Value(rows(x), "frame", respelled=x.respelled)
    part = x.but(call.scope.spare_name("part"), respelled=x.respelled)
    return Value(f"pd.concat({_by_group(x, part, rows(part))})", "frame", respelled=x.respelled)


def _by_group(x: Value, part: Value, code: str) -> str:
    return f"[{code} for _, {part.code} in {x}.groupby({list(x.type.groups)!r}, dropna=False)]"


@TIDY_ROWS.rule("slice", ".data rows")
def _slice(call: Call) -> Value:
    def rows(x: Value) -> str:
        with call.scope.inner(with_columns(x), x):
            index = subscript(call.scope, call.nodes["rows"], x)
        return take_rows(call.scope, x, index).code

    return _of_each_group(call, rows)


@TIDY_ROWS.rule("slice_head slice_tail", ".data n")
def _slice_end(call: Call) -> Value:
    return _of_each_group(
        call, lambda x: f"{x}.{call.name[6:]}({call.get('n', literal(1)).integer})"
    )


@TIDY_ROWS.rule("slice_min slice_max", ".data order_by n with_ties")
def _slice_extreme(call: Call) -> Value:
    method, count = (
        "nsmallest" if call.name == "slice_min" else "nlargest",
        call.get("n", literal(1)),
    )
    if call.nodes["order_by"].kind != "name":
        raise call.refuse("a computed key")
    key, ties = (
        call.nodes["order_by"].name,
        ", keep='all'" if call.option("with_ties", True) else "",
    )
    return _of_each_group(call, lambda x: f"{x}.{method}({count.integer}, {key!r}{ties})")


@TIDY_ROWS.rule("sample_n sample_frac", ".data size replace")
@TIDY_ROWS.rule("slice_sample", ".data n prop replace")
def _sample_rows(call: Call) -> Value:
    x = call[".data"]
    if not x.type.groups:
        return Value(_sampled(call, call.scope.stored(x, "table")), "frame")
    part = Value(call.scope.spare_name("part"), "frame")
    renumbered = ", ignore_index=True" if call.option("replace") else ""
    return Value(f"pd.concat({_by_group(x, part, _sampled(call, part))}{renumbered})", "frame")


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


@TIDY_ROWS.rule("drop_na", ".data ...", evaluates="first")
def _drop_na(call: Call) -> Value:
    x = call[".data"]
    names = [name for node in call.dots for name in chosen_columns(call.scope, node, x.type)]
    return Value(f"{x}.dropna({f'subset={names!r}' if names else ''})", "frame")


@TIDY_ROWS.rule("distinct", ".data ... .keep_all", evaluates="first")
def _distinct(call: Call) -> Value:
    x = call[".data"]
    names = [name for node in call.dots for name in chosen_columns(call.scope, node, x.type)]
    if names and not call.option(".keep_all"):
        return Value(f"{x}[{names!r}].drop_duplicates()", "frame")
    return Value(f"{x}.drop_duplicates({names or ''})", "frame")


@TIDY_ROWS.rule("top_n", ".data n wt", evaluates="first")
def _top(call: Call) -> Value:
    x = _ungrouped(call)
    name = call.nodes["wt"].name if "wt" in call else x.type.names[-1]
    count = call.option("n")
    ranks = f"d[{x.spelled(name)!r}].rank(method='min', ascending={count < 0})"
    return Value(f"{x}.loc[lambda d: {ranks} <= {abs(count)}]", "frame", respelled=x.respelled)
