"""Reading and writing files."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import as_text
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import Value, argument_name, joined, keywords, literal

FILES = Topic("Files")
_NOT_PASSED = ("file", "as.is", "fill", "comment.char", "encoding", "blank.lines.skip")
_READR_CLASSES = {
    **dict.fromkeys(("col_double", "d"), "numeric"),
    **dict.fromkeys(("col_integer", "i"), "integer"),
    **dict.fromkeys(("col_character", "c"), "character"),
    **dict.fromkeys(("col_logical", "l"), "logical"),
    **dict.fromkeys(("col_factor", "f"), "character"),
    **dict.fromkeys(("col_skip", "_", "-"), "NULL"),
}
_SEPARATORS = {"read.csv2": {"sep": ";", "dec": ","}, "read.delim": {"sep": "\t"}}


@FILES.rule(
    "read.csv read.csv2 read.table read.delim",
    "file header sep quote dec row.names col.names na.strings colClasses nrows skip check.names "
    "strip.white stringsAsFactors fileEncoding as.is fill comment.char encoding blank.lines.skip",
)
def _read_table(call: Call) -> Value:
    usual = _SEPARATORS.get(
        call.name, {"header": False, "sep": ""} if call.name == "read.table" else {}
    )
    options = {name: literal(value) for name, value in usual.items()}
    if call.option("comment.char") or not call.option("blank.lines.skip", True):
        raise call.refuse("comments or blank lines")
    options |= {argument_name(name): call[name] for name in call.nodes if name not in _NOT_PASSED}
    if call.option("as.is", True) is not True:
        options["strings_as_factors"] = literal(not call.option("as.is"))
    if "colClasses" in call and call["colClasses"].kind == "series":
        options["col_classes"] = call["colClasses"].but(f"{call['colClasses']}.to_dict()")
    if options.get("header", literal(None)).constant is True:
        del options["header"]
    return Value(f"pe.read_csv({joined([call['file'], *keywords(options)])})", "frame")


@FILES.rule("read_csv read_tsv", "file col_names col_types na skip show_col_types progress")
@FILES.rule("read_delim", "file delim col_names col_types na skip show_col_types trim_ws")
def _read_with_readr(call: Call) -> Value:
    if call.option("col_names", True) is not True or "date" in call.type.modes:
        raise call.refuse("`col_names` or dates")
    options = {"na_strings": call.get("na", ["", "NA"]), "check_names": False}
    options["strip_white"] = call.get("trim_ws", call.name != "read_delim")
    options |= {
        ours: call[name] for name, ours in (("skip", "skip"), ("delim", "sep")) if name in call
    }
    types = _column_types(call)
    if types:
        options["col_classes"] = {name: _READR_CLASSES[node.name] for name, node in types.items()}
    code = f"pe.read_csv({joined([call['file'], *keywords(options)])})"
    factors = {
        name: _readr_factor(call, name, node)
        for name, node in types.items()
        if node.name in ("col_factor", "f")
    }
    return Value(f"{code}.assign({joined(keywords(factors))})" if factors else code, "frame")


def _column_types(call: Call) -> dict[str, Node]:
    given = call.nodes.get("col_types", Node("call", "cols"))
    types = {node.label: node for node in given.arguments}
    is_known = all(
        name[:1] not in ("", ".") and node.name in _READR_CLASSES for name, node in types.items()
    )
    if not (given.calls("cols", "list") and is_known):
        raise call.refuse("these `col_types`")
    return types


def _readr_factor(call: Call, name: str, node: Node) -> str:
    """Unless they are given, readr's levels are in the order of the file."""
    given = [call.scope.value(inner) for inner in node.arguments if inner.kind != "null"]
    if given[1:]:
        raise call.refuse("these `col_types`")
    levels = as_text(given[0]) if given else f"d[{name!r}].dropna().unique()"
    return f"lambda d: pe.factor(d[{name!r}], list({levels}))"


@FILES.rule("fread", "input file sep header na.strings stringsAsFactors check.names data.table")
def _read_with_data_table(call: Call) -> Value:
    options = {"check_names": literal(False)}
    options |= {
        argument_name(n): call[n] for n in call.nodes if n not in ("input", "file", "data.table")
    }
    path = call["input" if "input" in call else "file"]
    return Value(f"pe.read_csv({joined([path, *keywords(options)])})", "frame")


@FILES.rule("write.csv write_csv fwrite", "x file row.names quote path")
def _write_table(call: Call) -> Value:
    x, path = call["x"].series, call["path" if "path" in call else "file"]
    labels = "" if call.option("row.names", call.name == "write.csv") else ", index=False"
    return Value(f"{x}.to_csv({path}{labels})", "object")


@FILES.rule("write.table", "x file quote sep row.names col.names")
def _write_delimited(call: Call) -> Value:
    options = {"sep": call.get("sep", literal(" "))}
    options |= {
        ours: call[name]
        for name, ours in (("row.names", "index"), ("col.names", "header"))
        if name in call
    }
    x = call["x"].listed.series if call["x"].kind == "scalar" else call["x"].series
    return Value(f"{x}.to_csv({joined([call['file'], *keywords(options)])})", "object")


@FILES.rule("saveRDS", "object file")
def _save(call: Call) -> Value:
    """The file is not R's, so it must not take the place of the one that R writes."""
    x, path = call["object"], _beside_rds(call["file"])
    call.scope.saved_files.add(call["file"].code)
    return Value(f"{x}.to_pickle({path})" if x.is_pandas else f"pe.save({x}, {path})", "object")


@FILES.rule("readRDS", "file")
def _load(call: Call) -> Value:
    if call["file"].code not in call.scope.saved_files:
        raise call.refuse("a file that the script did not write")
    return call.result(
        f"{'pd.read_pickle' if call.type.is_data else 'pe.load'}({_beside_rds(call['file'])})"
    )


def _beside_rds(path: Value) -> str:
    return f"Path({path}).with_suffix('.pyens')"


@FILES.rule("file.path", "...")
def _path(call: Call) -> Value:
    return Value(f"os.path.join({joined(call.rest())})", "scalar")


FILES.template("tempdir", "", "tempfile.gettempdir()", "scalar")
FILES.template("tempfile", "pattern fileext", "os.path.join(tempfile.mkdtemp(), 'file')", "scalar")
FILES.template("file.exists", "file", "os.path.exists({file})", "scalar")
FILES.template("setwd", "dir", "os.chdir({dir})", "object")
