"""Base R's data frames, matrices and tables, and the files that they come from."""

from collections.abc import Sequence
from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.operators import condition
from r_compat.scripts.porting.tables.selecting import selected, with_columns
from r_compat.scripts.porting.tables.vectors import flattened
from r_compat.scripts.porting.trace import ASSIGNMENTS, Node
from r_compat.scripts.porting.values import (
    Value,
    argument_name,
    dictionary,
    joined,
    keywords,
    literal,
    parameter_name,
)

FRAMES = Topic("Data frames, matrices and tables")
FILES = Topic("Files")
_AGGREGATES = {name: name for name in ("mean", "sum", "median", "min", "max")} | {
    "sd": "std",
    "length": "size",
}
_SEPARATORS = {"read.csv2": {"sep": ";", "dec": ","}, "read.delim": {"sep": "\t"}}


@FRAMES.rule("nrow NROW ncol NCOL", "x")
def _extent(call: Call) -> Value:
    x = call.raw("x")
    if call.name.lower() == "nrow":
        return Value("1" if x.kind == "dict" else f"len({x})", "scalar", whole=True)
    return Value(f"{x}.shape[1]" if x.kind == "frame" else "1", "scalar", whole=True)


FRAMES.template("dim", "x", "{x}.shape", "list", whole=True)

FRAMES.template("diag", "x", "np.diag({x})", "array")


@FRAMES.rule("t", "x")
def _transposed(call: Call) -> Value:
    x = call["x"].series
    return Value(f"{x}.T" if x.kind == "frame" else f"{x}.to_frame(0).T", "frame")


@FRAMES.rule("names colnames", "x")
def _names(call: Call) -> Value:
    inner = call.nodes["x"]
    if inner.calls("which.max", "which.min", "which"):
        named = call.scope.value(inner.arguments[0])
        return call.result(
            f"{named}.index[{call.raw('x')}]", "array" if inner.name == "which" else "scalar"
        )
    x = call.raw("x")
    if x.kind == "object" and not x.type.is_a("caretList"):
        raise call.refuse("this object")
    if x.kind == "list" and x.element and x.element.from_zero:
        return Value(f"{x}.names", "list")
    if x.kind in ("array", "list", "scalar"):
        raise call.refuse("a vector whose names are not kept")
    if x.is_pandas:
        return Value(f"{x}.{'columns' if x.kind == 'frame' else 'index'}", "array")
    return Value(f"list({x})", "list")


@FRAMES.rule("rownames row.names", "x")
def _row_names(call: Call) -> Value:
    x = call["x"]
    if call.nodes["x"].calls("$") and x.kind == "dict":  # A model's bestTune.
        model = call.scope.value(call.nodes["x"].arguments[0])
        best = f"({model}.results[list({x})] == pd.Series({x})).all(axis=1).idxmax()"
        return Value(f"str({best} + 1)", "scalar")
    if x.type.is_a("data.frame") and not x.type.row_labels:
        return Value(f"({x}.index + 1).astype(str)", "array")
    return Value(f"{x}.index", "array")


@FRAMES.rule("head tail", "x n")
def _ends(call: Call) -> Value:
    x, count = call.raw("x"), call["n"].integer if "n" in call else literal(6)
    if x.kind == "dict":
        raise call.refuse("a list")
    if x.kind in ("list", "array"):
        ends = f":{count}" if call.name == "head" else f"-{count}:"
        return x.having(code=f"{x}[{ends}]", span=None)
    return x.having(code=f"{x.series}.{call.name}({count})", rows=object())


@FRAMES.rule("na.omit na.exclude", "x")
def _without_gaps(call: Call) -> Value:
    x = call["x"].series
    return Value(f"{x}.dropna()", x.kind)


@FRAMES.rule("complete.cases", "x")
def _complete(call: Call) -> Value:
    x = call["x"].series
    return x.but(f"{x}.notna(){'.all(axis=1)' if x.kind == 'frame' else ''}", "series")


@FRAMES.rule("subset", "x subset select")
def _subset(call: Call) -> Value:
    x = call.scope.stored(call["x"], "table")
    made = x
    if "subset" in call:
        with call.scope.inner(with_columns(x), x):
            test = condition(call.scope, call.nodes["subset"])
        made = Value(f"{x}[{test.beside(x)}]", x.kind, x.type)
    return selected(call, made, [call.nodes["select"]]) if "select" in call else made


@FRAMES.rule("attach", "what")
def _attach(call: Call) -> Value:
    for name, column in with_columns(call["what"]).items():
        call.scope.variables.setdefault(name, column)
    return Value("None", "object")


@FRAMES.rule("with", "data expr")
def _with(call: Call) -> Value:
    x = call["data"]
    with call.scope.inner(with_columns(x), x):
        return call.raw("expr")


@FRAMES.rule(
    "data.frame tibble cbind cbind.data.frame bind_cols",
    "... stringsAsFactors check.names row.names",
)
def _side_by_side(call: Call) -> Value:
    parts = call.rest()
    if not parts:
        return Value("pd.DataFrame()", "frame")
    if len(parts) == 1 and parts[0].kind in ("frame", "dict") and not call.dots[0].label:
        return _as_table(call, parts[0])
    names = iter(call.type.names or range(call.type.dim[1]))
    first = next((part for part in parts if part.is_pandas), None)
    blocks: list[Value | dict[str, Value]] = []
    for part in parts:
        if part.kind == "frame":
            blocks.append(_block(part, [next(names) for _ in range(_width(part))], first))
            continue
        if part.respelled and part.kind == "dict":
            row = Value(f"pd.DataFrame([{part}])", "frame", part.type)
            blocks.append(_block(row, [next(names) for _ in part.type.names], first))
            continue
        if part.kind in ("dict", "object"):
            raise call.refuse("a list")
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


@FRAMES.rule("as.data.frame as_tibble as.tibble as.matrix", "x stringsAsFactors")
def _converted(call: Call) -> Value:
    x = call["x"]
    if call.name == "as.matrix" and (call.type.mode == "character" or x.kind == "object"):
        raise call.refuse("text, or this object")
    return x if call.name == "as.matrix" else _as_table(call, x)


def _as_table(call: Call, x: Value) -> Value:
    names = list(call.type.names)
    if x.type.is_a("table") and len(names) in (2, 3):
        counts = f"{x}.unstack().swaplevel()" if x.kind == "frame" else f"{x}"
        long = f"{counts}.rename_axis({names[:-1]!r}).reset_index(name='Freq')"
        factors = {
            name: f"lambda d: pe.factor(d[{name!r}], list(d[{name!r}].unique()))"
            for name in names[:-1]
        }
        return Value(f"{long}.assign({joined(keywords(factors))})", "frame")
    if x.kind == "object" or call.option("stringsAsFactors"):
        raise call.refuse("this object")
    if x.kind == "dict":
        return Value(
            f"pd.DataFrame([{x}])" if x.respelled else f"pd.DataFrame({x})",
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


@FRAMES.rule("data.matrix", "x")
def _data_matrix(call: Call) -> Value:
    x = call["x"]
    if not {"factor", "character"} & set(x.type.modes):
        return x
    return x.but(
        f"{x}.apply(lambda c: c if c.dtype.kind in 'biuf' else pe.factor(c).cat.codes + 1)"
    )


@FRAMES.rule("rbind bind_rows", "... .id")
def _stacked(call: Call) -> Value:
    parts = call.rest()
    if ".id" in call:
        named = (
            parts[0]
            if parts[0].kind == "dict"
            else dictionary({n.label: p for n, p in zip(call.dots, parts, strict=True)})
        )
        code = f"pd.concat({named}, names=[{call['.id']}]).reset_index(0).reset_index(drop=True)"
        return Value(code, "frame")
    if len(parts) == 1 and parts[0].kind in ("list", "dict") and parts[0].type.mode == "list":
        return stacked_list(call, parts[0])
    if all(part.is_vector for part in parts):
        labels = [node.label or node.text for node in call.dots]
        return Value(f"pd.DataFrame([{joined(parts)}], index={labels!r})", "frame")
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
    if parts.element and parts.element.is_vector:
        code = f"pd.DataFrame({parts}).T" if parts.kind == "dict" else f"pd.DataFrame({parts})"
        return Value(code, "frame")
    return call.result(f"pd.concat({parts.listed}, ignore_index=True)", "frame")


@FRAMES.rule("matrix", "data nrow ncol byrow dimnames")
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


@FRAMES.rule("table", "... useNA dnn")
def _table(call: Call) -> Value:
    parts = call.rest()
    if len(parts) == 1 and parts[0].kind != "frame":
        x = parts[0]
        levels = x if x.type.mode == "factor" else f"pe.factor({x})"
        gaps = ", dropna=False" if "useNA" in call else ""
        names = "" if x.type.is_text else ".rename(str)"
        return Value(f"{levels}.value_counts(sort=False{gaps}){names}", "series", whole=True)
    if len(parts) != 2 or "useNA" in call:
        raise call.refuse()
    a, b = (flattened(part) for part in parts)
    if not (a.is_pandas and b.is_pandas and a.rows is b.rows):
        a, b = a.unlabelled, b.unlabelled
    labels = [node.label for node in call.dots]
    names = f", rownames={labels[:1]!r}, colnames={labels[1:]!r}" if all(labels) else ""
    unused = "" if a.type.has_na or b.type.has_na else ", dropna=False"
    return Value(f"pd.crosstab({a}, {b}{names}{unused})", "frame", whole=True)


@FRAMES.rule("prop.table proportions", "x margin")
def _shares(call: Call) -> Value:
    x, margin = call["x"], call.option("margin")
    if x.kind == "series" or margin == 2:
        return x.but(f"{x}.pipe(lambda counts: counts / counts.sum())")
    total = "counts.sum(axis=1), axis=0" if margin else "counts.sum(axis=None)"
    return x.but(f"{x}.pipe(lambda counts: counts.div({total}))")


@FRAMES.rule("tapply", "X INDEX FUN na.rm")
def _by_group(call: Call) -> Value:
    x, name = call["X"], call.nodes["FUN"].name
    if name not in _AGGREGATES or not call["INDEX"].is_vector:
        raise call.refuse("this function")
    return Value(
        f"{x.series}.groupby({call['INDEX'].beside(x.series)}).{_AGGREGATES[name]}()", "series"
    )


@FRAMES.rule("aggregate", "x data FUN")
def _aggregate(call: Call) -> Value:
    formula, name = call.nodes["x"], call.nodes["FUN"].name
    if not formula.calls("~") or formula.arguments[0].kind != "name" or name not in _AGGREGATES:
        raise call.refuse()
    outcome, groups = formula.arguments[0].name, list(call.type.names[:-1])
    each = f"{call['data']}.groupby({groups[::-1]!r})[{outcome!r}].{_AGGREGATES[name]}()"
    return Value(f"{each}.reset_index()[{list(call.type.names)!r}]", "frame")


@FRAMES.rule("merge", "x y by by.x by.y all all.x all.y")
def _merge(call: Call) -> Value:
    """R sorts by the key. Its order among rows with one key may be another."""
    left, right = (_keys(call, name if name in call else "by") for name in ("by.x", "by.y"))
    keeps = [call.option(name, call.option("all", False)) for name in ("all.x", "all.y")]
    how = ("outer" if keeps[1] else "left") if keeps[0] else ("right" if keeps[1] else "inner")
    return _joined_tables(call, left, right, how, is_sorted=True)


def _keys(call: Call, parameter: str) -> list[str]:
    if parameter not in call:
        return [name for name in call.seen("x").names if name in call.seen("y").names]
    keys = call[parameter].listed.constant or list(call.seen(parameter).texts)
    if not keys or not all(isinstance(key, str) and key != "row.names" for key in keys):
        raise call.refuse("keys that are not columns' names")
    return list(keys)


@FRAMES.rule("left_join inner_join", "x y by")
def _join(call: Call) -> Value:
    by = call.nodes.get("by", Node("null"))
    if by.calls("c", "join_by") and not any(
        node.kind == "name" and by.name == "c" for node in by.arguments
    ):
        left, right = map(list, zip(*(_key_pair(call, node) for node in by.arguments), strict=True))
    else:
        left = right = _keys(call, "by")
    return _joined_tables(call, left, right, call.name.removesuffix("_join"), is_sorted=False)


def _key_pair(call: Call, node: Node) -> tuple[str, str]:
    if node.calls("=="):
        return node.arguments[0].name, node.arguments[1].name
    if node.kind == "call":
        raise call.refuse("this condition")
    return node.label or node.name, node.name


def _joined_tables(
    call: Call, left: list[str], right: list[str], how: str, is_sorted: bool
) -> Value:
    x, y, names = call["x"], call["y"], list(call.type.names)
    if not left:
        raise call.refuse("no key")
    if x.respelled:
        left, right, names = ([*map(parameter_name, part)] for part in (left, right, names))
    other = f"pd.DataFrame([{y}])" if y.kind == "dict" else f"{y}"
    if left != right:
        other += f".rename(columns={dict(zip(right, left, strict=True))!r})"
    suffixes = ", suffixes=('.x', '.y')" if any(name.endswith(".x") for name in names) else ""
    code = f"{x}.merge({other}, on={left!r}, how={how!r}{suffixes})"
    if is_sorted:
        code += f".sort_values({left!r}, key=pe.factor, kind='stable', ignore_index=True)"
        if list(call.type.names[: len(left)]) != list(x.type.names[: len(left)]):
            code += f".set_index({left!r}).reset_index()"
    return Value(code, "frame", respelled=x.respelled)


@FRAMES.rule("within", "data expr")
def _within(call: Call) -> Value:
    x, body = call["data"], call.nodes["expr"]
    steps = body.arguments if body.calls("{") else [body]
    if not all(step.calls(*ASSIGNMENTS) and step.arguments[0].kind == "name" for step in steps):
        raise call.refuse("more than assignments of whole columns")
    columns = [replace(step.arguments[1], label=step.arguments[0].name) for step in steps]
    made = call.scope.raw(
        Node("call", "mutate", arguments=[replace(call.nodes["data"], label=""), *columns])
    )
    # R adds new columns in reverse order.
    added = [name for name in call.type.names if name not in x.type.names]
    return made.but(f"{made}[{list(call.type.names)!r}]") if added[1:] else made


@FILES.rule(
    "read.csv read.csv2 read.table read.delim",
    "file header sep quote dec row.names col.names na.strings colClasses nrows skip check.names "
    "strip.white stringsAsFactors fileEncoding",
)
def _read_table(call: Call) -> Value:
    usual = _SEPARATORS.get(
        call.name, {"header": False, "sep": ""} if call.name == "read.table" else {}
    )
    options = {name: literal(value) for name, value in usual.items()}
    options |= {argument_name(name): call[name] for name in call.nodes if name != "file"}
    if options.get("header", literal(None)).constant is True:
        del options["header"]
    return Value(f"pe.read_csv({joined([call['file'], *keywords(options)])})", "frame")


@FILES.rule("read_csv read_tsv", "file col_names col_types na skip show_col_types progress")
def _read_with_readr(call: Call) -> Value:
    if "col_types" in call and (
        call.nodes["col_types"].arguments or call.nodes["col_types"].kind != "call"
    ):
        raise call.refuse("`col_types`")
    if "col_names" in call or "date" in call.type.modes:
        raise call.refuse("`col_names` or dates")
    gaps = call.get("na", ["", "NA"])
    options = f"na_strings={gaps}, check_names=False, strip_white=True"
    options += f", skip={call['skip']}" if "skip" in call else ""
    return Value(f"pe.read_csv({call['file']}, {options})", "frame")


@FILES.rule("write.csv write_csv", "x file row.names quote path")
def _write_table(call: Call) -> Value:
    x, path = call["x"].series, call["path" if "path" in call else "file"]
    labels = "" if call.option("row.names", call.name == "write.csv") else ", index=False"
    return Value(f"{x}.to_csv({path}{labels})", "object")


@FILES.rule("saveRDS", "object file")
def _save(call: Call) -> Value:
    """The file is not R's, so it must not take the place of the one that R writes."""
    x, path = call["object"], _beside_rds(call["file"])
    call.scope.saved_files.add(call.nodes["file"].text)
    return Value(f"{x}.to_pickle({path})" if x.is_pandas else f"pe.save({x}, {path})", "object")


@FILES.rule("readRDS", "file")
def _load(call: Call) -> Value:
    if call.nodes["file"].text not in call.scope.saved_files:
        raise call.refuse("a file that the script did not write")
    return call.result(
        f"{'pd.read_pickle' if call.type.is_data else 'pe.load'}({_beside_rds(call['file'])})"
    )


def _beside_rds(path: Value) -> str:
    return f"Path({path}).with_suffix('.pyens')"


@FILES.rule("file.path", "...")
def _path(call: Call) -> Value:
    return Value(f"os.path.join({joined(call.rest())})", "scalar")


FILES.template("fread", "input data.table", "pe.read_csv({input}, check_names=False)", "frame")
FILES.template("tempdir", "", "tempfile.gettempdir()", "scalar")
FILES.template("tempfile", "pattern fileext", "os.path.join(tempfile.mkdtemp(), 'file')", "scalar")
FILES.template("file.exists", "file", "os.path.exists({file})", "scalar")
FILES.template("setwd", "dir", "os.chdir({dir})", "object")
