"""Pasting, formatting and searching text."""

import ast
import re
from collections.abc import Sequence

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import as_text
from r_compat.scripts.porting.values import Value, joined, literal, tidy

TEXT = Topic("Text")
_NUMBER = r"(-?\d*\.?\d+)"
_POSIX_CLASSES = {
    "[:digit:]": "0-9",
    "[:alpha:]": "a-zA-Z",
    "[:alnum:]": "a-zA-Z0-9",
    "[:space:]": r"\s",
    "[:blank:]": r" \t",
    "[:upper:]": "A-Z",
    "[:lower:]": "a-z",
    "[:punct:]": r"!-/:-@\[-`{-~",
}


def interpolated(parts: Sequence[Value], separator: str) -> str:
    """An f-string. It is built as a tree, so that no text in it can become code."""
    pieces: list[ast.expr] = []
    for part in parts:
        if pieces:
            pieces.append(ast.Constant(separator))
        if part.kind == "scalar" and part.constant is not None:
            pieces.append(ast.Constant(str(part.constant)))
            continue
        is_fraction = part.type.mode in ("double", "integer") and not part.whole
        digits = ast.JoinedStr([ast.Constant(".15g")]) if is_fraction else None
        pieces.append(ast.FormattedValue(ast.parse(tidy(part.code), mode="eval").body, -1, digits))
    if all(isinstance(piece, ast.Constant) for piece in pieces):
        return repr(separator.join(str(part.constant) for part in parts))
    return ast.unparse(ast.JoinedStr(pieces))


@TEXT.rule("paste paste0 str_c", "... sep collapse")
def _paste(call: Call) -> Value:
    parts = [part.single for part in call.rest()]
    separator = call.option("sep", " " if call.name == "paste" else "")
    if any(part.kind in ("frame", "dict", "object") for part in parts):
        raise call.refuse("this object")
    vectors = [part for part in parts if part.is_vector]
    if not vectors:
        return Value(interpolated(parts, separator), "scalar")
    names = [
        call.scope.spare_name(f"part{n + 1}" if vectors[1:] else "part")
        for n in range(len(vectors))
    ]
    unused = iter(names)
    members = [
        part.having(code=next(unused), kind="scalar") if part.is_vector else part for part in parts
    ]
    source = f"zip({joined(vectors)})" if vectors[1:] else f"{vectors[0]}"
    code = f"[{interpolated(members, separator)} for {joined(names)} in {source}]"
    if len(parts) == 1 and parts[0].type.is_text:
        code = f"list({parts[0]})" if "collapse" not in call else f"{parts[0]}"
    return (
        Value(f"{call['collapse']}.join({code})", "scalar")
        if "collapse" in call
        else Value(code, "list")
    )


@TEXT.rule("sprintf", "fmt ...")
def _sprintf(call: Call) -> Value:
    parts = [part.single for part in call.rest()]
    vectors = [part for part in parts if part.kind != "scalar"]
    if not all(part.is_vector for part in vectors):
        raise call.refuse("this object")
    if vectors:
        names = [
            call.scope.spare_name(f"each{n + 1}" if vectors[1:] else "each")
            for n in range(len(vectors))
        ]
        unused = iter(names)
        items = joined(next(unused) if part.is_vector else part for part in parts)
        source = f"zip({joined(vectors)})" if vectors[1:] else vectors[0]
        return Value(f"[{call['fmt']} % ({items},) for {joined(names)} in {source}]", "list")
    return Value(f"{call['fmt']} % ({joined(parts)},)" if parts else f"{call['fmt']}", "scalar")


def _each(call: Call, x: Value, code: str) -> Value:
    """`code` says what to do with one `text`, and is applied to every one."""
    name = call.scope.spare_name("text")
    x = as_text(x) if x.type.mode else x
    if x.kind == "scalar":
        return Value(code.replace("\0", f"{x}"), "scalar")
    if x.kind == "series":
        return x.but(f"{x}.map(lambda {name}: {code.replace(chr(0), name)}, na_action='ignore')")
    return Value(f"[{code.replace(chr(0), name)} for {name} in {x}]", "list")


@TEXT.rule("tolower toupper trimws str_to_lower str_to_upper str_trim", "x")
def _recased(call: Call) -> Value:
    method = "strip" if "trim" in call.name else call.name[-5:]
    x = as_text(call["x"]) if call.seen("x").mode else call["x"]
    return x.but(f"{x}.str.{method}()") if x.kind == "series" else _each(call, x, f"\0.{method}()")


@TEXT.rule("startsWith endsWith", "x affix")
def _has_affix(call: Call) -> Value:
    x, method = call["x"], f"{call.name.lower()}({call['affix']})"
    return (
        x.but(f"{x}.{method}") if x.kind == "scalar" else x.series.but(f"{x.series}.str.{method}")
    )


@TEXT.rule("formatC", "x digits format")
def _fixed_digits(call: Call) -> Value:
    if call.option("format") not in ("f", "e", "g") or call["x"].kind != "scalar":
        raise call.refuse()
    style = f".{call.option('digits', 4)}{call.option('format')}"
    return Value(f"format({call['x']}, {style!r})", "scalar")


@TEXT.rule("str_extract", "x pattern")
def _extract(call: Call) -> Value:
    x = as_text(call["x"]).series
    return x.but(f"{x}.str.extract({f'({_pattern(call).constant})'!r})[0]")


@TEXT.rule("parse_number", "x")
def _parse_number(call: Call) -> Value:
    x = call["x"].series
    return x.but(f"{x}.str.replace(',', '').str.extract({_NUMBER!r})[0].astype(float)")


@TEXT.rule("nchar str_length", "x")
def _nchar(call: Call) -> Value:
    return _each(call, call["x"], "len(\0)")


@TEXT.rule("substr substring str_sub", "x start stop")
def _substring(call: Call) -> Value:
    start, stop = call["start"], call.get("stop")
    if call.seen("start").negative or call.seen("stop").negative:
        raise call.refuse("positions from the end")
    if start.kind != "scalar" or (stop and stop.kind != "scalar"):
        raise call.refuse("several positions")
    return _each(call, call["x"], f"\0[{start.integer} - 1:{stop.integer if stop else ''}]")


def _pattern(call: Call) -> Value:
    pattern = call.option("pattern")
    if call.option("fixed"):
        return literal(re.escape(pattern))
    for posix, ours in _POSIX_CLASSES.items():
        pattern = pattern.replace(posix, ours)
    if "[:" in pattern:
        raise call.refuse("this class of characters")
    return literal(f"(?i){pattern}" if call.option("ignore.case") else pattern)


@TEXT.rule("gsub sub", "pattern replacement x ignore.case perl fixed")
@TEXT.rule("str_replace_all str_replace str_remove str_remove_all", "x pattern replacement")
def _substitute(call: Call) -> Value:
    x, is_once = call["x"], call.name in ("sub", "str_replace", "str_remove")
    arguments = f"{_pattern(call)}, {call.get('replacement', literal(''))}"
    if x.kind == "series":
        return x.but(
            f"{as_text(x)}.str.replace({arguments}{', n=1' if is_once else ''}, regex=True)"
        )
    return _each(call, x, f"re.sub({arguments}, \0{', count=1' if is_once else ''})")


@TEXT.rule("grepl grep", "pattern x ignore.case perl value fixed")
@TEXT.rule("str_detect", "x pattern")
def _search(call: Call) -> Value:
    x = call["x"]
    if x.kind == "scalar":
        return Value(f"bool(re.search({_pattern(call)}, {x}))", "scalar")
    x = x.series
    found = x.but(f"{x}.str.contains({_pattern(call)}, na=False)")
    if call.name != "grep":
        return found
    if call.option("value"):
        return Value(f"{x}[{found}].tolist()", "list")
    return Value(f"np.flatnonzero({found})", "array", from_zero=True, whole=True)


@TEXT.rule("make.names", "names unique")
def _make_names(call: Call) -> Value:
    x = call["names"]
    unique = f", unique={call['unique']}" if "unique" in call else ""
    code = f"pe.make_names({as_text(x).listed}{unique})"
    return Value(f"{code}[0]", "scalar") if x.kind == "scalar" else Value(code, "list")


@TEXT.rule("strsplit", "x split fixed")
def _split_text(call: Call) -> Value:
    call.nodes["pattern"] = call.nodes["split"]
    name, pattern = call.scope.spare_name("text"), _pattern(call)
    words = f"re.split({pattern}, {name})" if pattern.constant else f"list({name})"
    if call["x"].kind == "scalar":
        only = Value(
            f"re.split({pattern}, {call['x']})" if pattern.constant else f"list({call['x']})",
            "list",
        )
        return Value(f"[{only}]", "list", element=only, parts={"only": only})
    return Value(f"[{words} for {name} in {call['x'].listed}]", "list", element=Value("", "list"))


@TEXT.rule("toString", "x")
def _to_string(call: Call) -> Value:
    x = call["x"]
    return as_text(x) if x.kind == "scalar" else Value(f"', '.join({as_text(x)})", "scalar")
