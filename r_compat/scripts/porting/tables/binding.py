"""Making data frames and matrices from their columns or rows."""

from collections.abc import Sequence
from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import factor_as_met, with_factors
from r_compat.scripts.porting.tables.selecting import in_r_spelling
from r_compat.scripts.porting.trace import RType
from r_compat.scripts.porting.values import Value, dictionary, joined, keywords

BINDING = Topic("Making data frames and matrices")


@BINDING.rule(
    "data.frame tibble data.table cbind cbind.data.frame bind_cols add_column",
    "... stringsAsFactors check.names row.names",
)
def _side_by_side(call: Call) -> Value:
    parts = [in_r_spelling(part) for part in call.rest()]
    if not parts:
        return Value("pd.DataFrame()", "frame")
    if len(parts) == 1 and parts[0].kind in ("frame", "dict") and not call.dots[0].label:
        return _as_table(call, parts[0])
    parts = [_list_as_columns(call, part) for part in parts]
    if parts[0].is_empty:
        return _widened(call, parts)
    names = iter(call.type.names or range(call.type.dim[1]))
    is_tall = list(call.type.dim[:1]) > [1]
    first = next(
        (p for p in parts if p.is_pandas and not (is_tall and p.is_vector and p.type.length == 1)),
        None,
    )
    blocks: list[Value | dict[str, Value]] = []
    for part in parts:
        if part.kind == "frame":
            blocks.append(_block(part, [next(names) for _ in range(_width(part))], first))
            continue
        if part.respelled and part.kind == "dict":
            row = in_r_spelling(
                Value(f"pd.DataFrame([{part}])", "frame", part.type, respelled=True)
            )
            blocks.append(_block(row, [next(names) for _ in part.type.names], first))
            continue
        if part.kind in ("dict", "object"):
            raise call.refuse("a list")
        if part.is_vector and part.type.length == 1 and is_tall:
            part = (
                Value(f"{part}.array.repeat({_height(parts)})", "array", part.type)
                if part.type.mode == "factor"
                else part.single
            )
        if part.type.mode == "factor" and not call.type.is_a("data.frame"):
            part = part.but(f"{part}.cat.codes + 1")
        if call.option("stringsAsFactors") and part.type.mode == "character":
            part = part.but(f"pe.factor({part.listed})", "series")
        if not blocks or isinstance(blocks[-1], Value):
            blocks.append({})
        columns = blocks[-1]
        assert isinstance(columns, dict)
        columns[next(names) or len(columns)] = part.beside(first) if first else part  # type: ignore[index]
    made = Value(_joined_blocks(blocks, first), "frame", rows=first.rows if first else object())
    if "row.names" in call:
        return Value(f"{made}.set_axis({call['row.names'].listed})", "frame")
    return made


def _list_as_columns(call: Call, part: Value) -> Value:
    if part.kind != "dict" or part.respelled or not call.type.is_a("data.frame"):
        return part
    if not (part.element and part.element.is_vector):
        raise call.refuse("such a list")
    seen = replace(part.type, dim=[call.type.dim[0], part.type.length])
    return Value(f"pd.DataFrame({part})", "frame", seen)


def _widened(call: Call, parts: Sequence[Value]) -> Value:
    """A table that a loop builds column by column has no rows at first to join by."""
    tables = [
        f"{part}.reset_index(drop=True)"
        if part.kind == "frame"
        else f"pd.Series({part.listed.unlabelled}, name={node.label or None!r})"
        for node, part in zip(call.dots[1:], parts[1:], strict=True)
    ]
    numbered = "" if all(call.type.names or [""]) else ", ignore_index=True"
    return Value(f"pd.concat([{joined([parts[0], *tables])}], axis=1{numbered})", "frame")


def _height(parts: Sequence[Value]) -> str:
    return f"len({next(p for p in parts if p.kind == 'frame' or p.type.length > 1)})"


def _width(table: Value) -> int:
    return table.type.dim[1] if table.type.dim else 0


def _block(table: Value, names: Sequence[object], first: Value | None) -> Value:
    if table.type.visits <= 1 and list(names) != list(table.type.names) and all(names):
        table = table.but(f"{table}.set_axis({list(names)!r}, axis=1)")
    if first and table.rows is not first.rows:
        return table.but(f"{table}.set_axis({first}.index)")
    return table


def _joined_blocks(blocks: list[Value | dict[str, Value]], first: Value | None) -> str:
    head, *others = blocks
    index = f"{first}.index" if first else "[0]"
    if isinstance(head, dict) and not others:
        is_row = all(value.kind == "scalar" for value in head.values())
        if all(value.type.mode and not value.type.length for value in head.values()):
            return f"pd.DataFrame(columns={list(head)!r})"
        return (
            f"pd.DataFrame([{dictionary(head)}])" if is_row else f"pd.DataFrame({dictionary(head)})"
        )
    added = others[0] if len(others) == 1 and isinstance(others[0], dict) else {}
    if isinstance(head, Value) and added and all(isinstance(name, str) for name in added):
        return f"{head}.assign({joined(keywords(added))})"
    tables = [
        f"pd.DataFrame({dictionary(block)}, {index})" if isinstance(block, dict) else block
        for block in blocks
    ]
    return f"pd.concat([{joined(tables)}], axis=1)"


@BINDING.rule("as.data.frame as_tibble as.tibble as.matrix", "x stringsAsFactors metric")
def _converted(call: Call) -> Value:
    x = call["x"]
    if call.name == "as.matrix" and x.type.is_a("resamples"):
        return Value(f"{x}.paired({call.get('metric', '')})", "frame")
    if call.name == "as.matrix" and x.type.is_a("confusionMatrix"):
        return Value(f"{x}.table", "frame", whole=True)
    if call.name == "as.matrix" and x.type.modes and set(x.type.modes) <= {"factor", "character"}:
        return x.but(f"{x}.astype(object)")
    if call.name == "as.matrix" and (call.type.mode == "character" or x.kind == "object"):
        raise call.refuse("text, or this object")
    return _as_numbers(x, call.type) if call.name == "as.matrix" else _as_table(call, x)


def _as_numbers(x: Value, matrix: RType) -> Value:
    """Whole numbers that had gaps are pandas' Int64, which NumPy would see as objects."""
    is_mixed = matrix.mode == "double" and not set(x.type.modes) <= {"double"}
    return x.but(f"{x}.astype(float)") if is_mixed else x


def _as_table(call: Call, x: Value) -> Value:
    names = list(call.type.names)
    if x.type.is_a("table") and len(names) in (2, 3):
        counts = f"{x}.unstack().swaplevel()" if x.kind == "frame" else f"{x}"
        long = f"{counts}.rename_axis({names[:-1]!r}).reset_index(name='Freq')"
        factors = {name: factor_as_met(name) for name in names[:-1]}
        return Value(f"{long}.assign({joined(keywords(factors))})", "frame")
    if x.type.is_a("resamples"):
        return Value(
            f"{x}.paired({call.get('metric', '')}).assign(Resample=lambda d: d.index)", "frame"
        )
    if x.kind == "object":
        raise call.refuse("this object")
    if x.kind == "frame" and call.option("stringsAsFactors"):
        x = with_factors(x)
    elif call.option("stringsAsFactors"):
        raise call.refuse("this object")
    if x.kind == "dict":
        is_row = x.respelled or (x.element and x.element.kind == "scalar" and call.type.dim[0] == 1)
        return Value(
            f"pd.DataFrame([{x}])" if is_row else f"pd.DataFrame({x})",
            "frame",
            respelled=x.respelled,
        )
    if x.kind != "frame":
        return x.series.but(f"{x.series}.to_frame({names[0]!r})", "frame")
    if names == list(x.type.names):
        return x
    tidied = f"pe.make_names({x}.columns, unique=True)"
    if x.type.named and x.code.isidentifier():
        return x.but(f"{x}.set_axis({tidied}, axis=1)")
    if x.type.named and len(set(x.type.names)) == len(names):
        return x.but(f"{x}.rename(columns=lambda name: pe.make_names([name])[0])")
    return x.but(f"{x}.set_axis({names!r}, axis=1)")


@BINDING.rule("data.matrix", "x")
def _data_matrix(call: Call) -> Value:
    x = call["x"]
    if not {"factor", "character"} & set(x.type.modes):
        return _as_numbers(x, call.type)
    return x.but(
        f"{x}.apply(lambda c: c if c.dtype.kind in 'biuf' else pe.factor(c).cat.codes + 1)"
    )


@BINDING.rule("rbind rbind.data.frame bind_rows rbindlist list_rbind", "... .id names_to")
def _stacked(call: Call) -> Value:
    if "names_to" in call:
        call.nodes[".id"] = call.nodes["names_to"]
    parts = [in_r_spelling(part) for part in call.rest()]
    if ".id" in call and parts[0].kind != "dict":
        by_name = dictionary({n.label: p for n, p in zip(call.dots, parts, strict=True)})
        return stacked_list(call, Value(by_name, "dict", element=parts[0]))
    if len(parts) == 1 and parts[0].kind in ("list", "dict") and parts[0].type.mode == "list":
        return stacked_list(call, parts[0])
    if all(part.is_vector for part in parts):
        labels = [node.label or node.text for node in call.dots]
        named = next((part for part in parts if part.kind == "series" and part.type.named), None)
        if (
            all(part.kind == "series" and part.type.names == parts[0].type.names for part in parts)
            and named
        ):
            return Value(f"pd.DataFrame([{joined(parts)}], index={labels!r})", "frame")
        columns = f", columns={named}.index" if named else ""  # R goes by position.
        rows = joined(part.unlabelled if part.is_pandas else part for part in parts)
        return Value(f"pd.DataFrame([{rows}], index={labels!r}{columns})", "frame")
    tables = [_as_rows(call, part) for part in parts if part.code != "None"]
    labels = [node.label for node in call.dots]
    if all(labels) and len(labels) == call.type.dim[0]:
        return Value(f"pd.concat([{joined(tables)}]).set_axis({labels!r})", "frame")
    return Value(f"pd.concat([{joined(tables)}], ignore_index=True)", "frame")


def _as_rows(call: Call, part: Value) -> str:
    if part.kind == "frame":
        return f"{part}"
    names = "" if part.type.named or not call.type.named else f", columns={list(call.type.names)!r}"
    return f"pd.DataFrame([{part}]{names})"


def stacked_list(call: Call, parts: Value) -> Value:
    return _stacked_members(call, parts).having(
        respelled=bool(parts.element and parts.element.respelled)
    )


def _stacked_members(call: Call, parts: Value) -> Value:
    if ".id" in call:
        if parts.element and parts.element.is_vector:
            return Value(f"pd.DataFrame({parts}).T.reset_index(names={call['.id']})", "frame")
        code = f"pd.concat({parts}, names=[{call['.id']}]).reset_index(0).reset_index(drop=True)"
        return Value(code, "frame")
    if parts.element and parts.element.is_vector:
        code = f"pd.DataFrame({parts}).T" if parts.kind == "dict" else f"pd.DataFrame({parts})"
        return Value(code, "frame")
    if parts.kind == "dict" and call.type.row_labels and call.type.dim[0] == parts.type.length:
        return call.result(f"pd.concat({parts}).droplevel(1)", "frame")  # R names each lone row.
    return call.result(f"pd.concat({parts.listed}, ignore_index=True)", "frame")


@BINDING.rule("matrix", "data nrow ncol byrow dimnames")
def _matrix(call: Call) -> Value:
    made = _unnamed_matrix(call)
    for axis, names in enumerate(call.nodes["dimnames"].arguments if "dimnames" in call else ()):
        if names.kind != "null":
            made = made.but(f"{made}.set_axis({call.scope.value(names)}, axis={axis})")
    return made


def _unnamed_matrix(call: Call) -> Value:
    data = call["data"] if "data" in call else Value("np.nan", "scalar")
    rows, columns = (call[name].integer if name in call else -1 for name in ("nrow", "ncol"))
    if data.kind == "scalar":
        shape = joined(1 if extent == -1 else extent for extent in (rows, columns))
        return Value(f"pd.DataFrame(np.full(({shape}), {data}, dtype=float))", "frame")
    if call.type.dim[1] == 1:
        return data
    order = "" if call.option("byrow") else ", order='F'"
    return Value(
        f"pd.DataFrame(np.reshape({data.unlabelled}, ({rows}, {columns}){order}))", "frame"
    )


@BINDING.rule("add_row", ".data ...")
def _add_row(call: Call) -> Value:
    row = dictionary({node.label: call.scope.value(node).single for node in call.dots})
    return Value(f"pd.concat([{call['.data']}, pd.DataFrame([{row}])], ignore_index=True)", "frame")


@BINDING.rule("tribble", "...")
def _by_rows(call: Call) -> Value:
    names = [node.arguments[0].name for node in call.dots if node.calls("~")]
    cells = [call.scope.value(node).single for node in call.dots[len(names) :]]
    rows = (f"[{joined(cells[at : at + len(names)])}]" for at in range(0, len(cells), len(names)))
    return Value(f"pd.DataFrame([{joined(rows)}], columns={names!r})", "frame")
