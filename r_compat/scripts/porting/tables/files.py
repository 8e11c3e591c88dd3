"""Reading and writing files."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.values import Value, argument_name, joined, keywords, literal

FILES = Topic("Files")
_SEPARATORS = {"read.csv2": {"sep": ";", "dec": ","}, "read.delim": {"sep": "\t"}}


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
