"""Making vectors and lists."""

from collections.abc import Sequence
from dataclasses import replace

import pyensemble as pe
from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import flattened
from r_compat.scripts.porting.trace import RType
from r_compat.scripts.porting.values import (
    Value,
    dictionary,
    joined,
    literal,
    span,
    with_valid_rows,
)

VECTORS = Topic("Vectors")


@VECTORS.rule("c", "...")
def _concatenate(call: Call) -> Value:
    labels = [node.label for node in call.dots]
    parts = [call.scope.raw(n).single if n.label else call.scope.raw(n) for n in call.dots]
    if not parts:
        return Value("None", "object")
    if len(parts) == 1 and not labels[0]:
        return flattened(parts[0])
    if call.type.is_a("caretList"):
        lists = [_as_caret_list(part, label) for part, label in zip(parts, labels, strict=True)]
        return call.result(" + ".join(lists), "object")
    are_positions = all(part.from_zero for part in parts)
    parts = parts if are_positions else [part.counted for part in parts]
    flags = {"from_zero": are_positions, "whole": all(part.whole for part in parts)}
    if any(labels):
        return _named_vector(call, parts, labels)
    if all(part.kind == "series" and part.type.named for part in parts) and _are_words(
        call.type.names
    ):
        return call.result(f"pd.concat([{joined(parts)}])", "series")
    if _keeps_names(call, parts):
        return _named_vector(call, parts, labels)
    parts = [flattened(part) if part.type.is_atomic else part for part in parts]
    items = [f"*{part}" if part.is_vector else f"{part}" for part in parts]
    if call.type.mode == "list" and any(part.kind == "dict" for part in parts):
        return call.result(" | ".join(map(format, parts)), "dict")
    if call.type.mode == "list" and all(part.kind == "list" and part.element for part in parts):
        kinds = {part.element.from_zero for part in parts if part.element}
        if len(kinds) > 1:
            raise call.refuse("positions and other values")
        return call.result(" + ".join(map(format, parts)), "list", element=parts[0].element)
    if call.type.mode == "factor":
        return call.result(f"pd.concat([{joined(parts)}], ignore_index=True)", "series")
    if call.type.mode == "character" and any(part.type.mode == "double" for part in parts):
        items = [
            i if p.type.mode != "double" else f"str({i})" for i, p in zip(items, parts, strict=True)
        ]
    made = call.result(f"[{joined(items)}]", "list", **flags)
    if any(part.span for part in parts) and all(
        p.span or (p.whole and p.kind == "scalar") for p in parts
    ):
        runs = (f"{p.span[0]} - 1:{p.span[1]}" if p.span else f"{p} - 1" for p in parts)
        return made.having(parts={"from 0": Value(f"np.r_[{joined(runs)}]", "array", whole=True)})
    return made


def _as_caret_list(part: Value, label: str) -> str:
    if part.type.is_a("caretList"):
        return f"{part}"
    models = f"[{part}]" if part.kind == "object" else f"{part}"
    if label and part.kind == "object":  # R adds the method to the name.
        return f"pe.as_caret_list({{{label + '.'!r} + {part}.method: {part}}})"
    return f"pe.as_caret_list({dictionary({label: part}) if label else models})"


def _are_words(names: Sequence[str]) -> bool:
    return bool(names) and not any(map(str.isdigit, names))


def _keeps_names(call: Call, parts: list[Value]) -> bool:
    """Whether this joins a few scores, whose names matter. Those of rows do not."""
    names = call.type.names
    is_joinable = all(p.kind == "scalar" or (p.kind == "series" and p.type.named) for p in parts)
    are_words = _are_words(names) and len(set(names)) == len(names)
    return call.type.mode == "double" and is_joinable and are_words


def _named_vector(call: Call, parts: list[Value], labels: list[str]) -> Value:
    entries = []
    for part, label in zip(parts, labels, strict=True):
        if part.kind == "scalar" and call.type.mode != "list":
            own = [name for name in part.type.names[:1] if name]
            entries.append(f"{'.'.join([label, *own] if label else own)!r}: {part}")
        elif label and call.type.mode != "list":
            raise call.refuse("a name for several values")
        elif not label and part.kind not in ("series", "dict"):
            raise call.refuse("some names missing")
        else:
            entries.append(f"{label!r}: {part}" if label else f"**{part}")
    if call.type.mode == "list":
        return call.result(f"{{{joined(entries)}}}", "dict")
    if len(entries) == len(call.type.names) != len(set(call.type.names)):
        return call.result(f"pd.Series([{joined(parts)}], {list(call.type.names)!r})", "series")
    return call.result(f"pd.Series({{{joined(entries)}}})", "series")


@VECTORS.rule("append", "x values")
def _append(call: Call) -> Value:
    return call.result(f"[*{call['x'].listed}, *{call['values'].listed}]", "list")


@VECTORS.rule("list", "...")
def _list(call: Call) -> Value:
    parts = [call.scope.raw(node) for node in call.dots]
    labels = [node.label for node in call.dots]
    if parts and not any(labels):
        return call.result(f"[{joined(parts)}]", "list", element=parts[0])
    if not all(labels):
        raise call.refuse("some names missing")
    if len(set(labels)) < len(labels):
        if not all(node.calls("caretModelSpec") for node in call.dots):
            raise call.refuse("a name twice")
        labels = list(pe.make_names(labels, unique=True))  # As caretList names them.
    named = with_valid_rows(dict(zip(labels, parts, strict=True)))
    return call.result(dictionary(named), "dict", parts=named, element=parts[0] if parts else None)


@VECTORS.rule("length", "x")
def _length(call: Call) -> Value:
    x = call.raw("x")
    if x.kind == "frame":
        return Value(
            f"{x}.shape[1]" if x.type.mode == "list" else f"{x}.size", "scalar", whole=True
        )
    return literal(1) if x.kind == "scalar" else Value(f"len({x})", "scalar", whole=True)


@VECTORS.rule("seq_along", "x")
def _seq_along(call: Call) -> Value:
    return span(literal(1), _length(call))


@VECTORS.rule("seq_len", "n")
def _seq_len(call: Call) -> Value:
    return span(literal(1), call["n"])


@VECTORS.rule("seq seq.int", "from to by length.out along.with")
def _seq(call: Call) -> Value:
    if "along.with" in call:
        return span(literal(1), Value(f"len({call['along.with']})", "scalar", whole=True))
    first = call["from"] if "from" in call else literal(1)
    if "length.out" in call:
        count = call["length.out"].integer
        if "to" in call:
            return Value(f"np.linspace({first}, {call['to']}, {count})", "array")
        return Value(f"{first} + np.arange({count}) * {call.get('by', 1)}", "array")
    if "to" not in call:
        return span(
            literal(1),
            first if first.kind == "scalar" else literal(0).but(f"len({first})", whole=True),
        )
    last = call["to"]
    if "by" not in call:
        if None not in (first.constant, last.constant) and first.constant > last.constant:
            return Value(f"np.arange({first}, {last} - 1, -1)", "array", whole=True)
        return span(first, last)
    step = call["by"]
    if first.whole and last.whole and step.whole:
        beyond = "- 1" if (step.constant or 1) < 0 else "+ 1"
        return Value(f"np.arange({first}, {last} {beyond}, {step})", "array", whole=True)
    # As R computes it. np.arange(first, last, step) can differ in the last bit, and lacks the end.
    is_fixed = None not in (first.constant, last.constant, step.constant)
    terms = call.type.length if is_fixed else f"int(({last} - {first}) / {step} + 1e-10) + 1"
    return Value(f"{first} + np.arange({terms}) * {step}", "array")


@VECTORS.rule("rep rep_len", "x times each length.out")
def _rep(call: Call) -> Value:
    x = call["x"]
    if x.type.mode == "factor":
        raise call.refuse("a factor")
    if x.code == "np.nan" and call.scope.holds_text(call.node):
        x = Value("None", "scalar", RType(mode="character"))
    code = f"{x}"
    if "each" in call:
        code = f"np.repeat({code}, {call['each'].integer})"
    if "length.out" in call or call.name == "rep_len":
        code = (
            f"np.resize({code}, {call['length.out' if 'length.out' in call else 'times'].integer})"
        )
    elif "times" in call:
        times = call["times"].integer
        if x.kind == "scalar":  # Any number or text may be put into it later.
            holds = {"character": ", dtype=object", "double": ", dtype=float"}.get(x.type.mode, "")
            code = f"np.full({times}, {x}{holds})"
        else:
            code = f"np.{'tile' if times.kind == 'scalar' else 'repeat'}({code}, {times})"
    return Value(code, "array")


@VECTORS.rule("numeric double integer character logical", "length")
def _blank(call: Call) -> Value:
    return _filled(call, call.name)


@VECTORS.rule("vector", "mode length")
def _vector(call: Call) -> Value:
    return _filled(call, call.option("mode", "logical"))


def _filled(call: Call, mode: str) -> Value:
    if "length" not in call or call["length"].constant == 0:
        return Value("[]", "list")
    count = call["length"].integer
    if mode == "list":
        return Value(f"[None] * {count}", "list")
    return Value(
        f"np.full({count}, '', dtype=object)" if mode == "character" else f"np.zeros({count})",
        "array",
    )


@VECTORS.rule("setNames set_names", "object nm")
def _set_names(call: Call) -> Value:
    x = call["object" if "object" in call else "nm"]
    if call.name == "set_names" and "nm" in call and not call.seen("nm").is_atomic:  # A function.
        return call.scope.raw(replace(call.node, name="rename_with"))
    names = call.get("nm", x).listed
    if x.kind == "frame":
        return x.but(f"{x}.set_axis({names}, axis=1)")
    if x.type.mode == "list":
        return x.having(code=f"dict(zip({names}, {x.listed}))", kind="dict")
    return Value(f"{x.series}.set_axis({names})", "series")


@VECTORS.rule("lengths", "x")
def _lengths(call: Call) -> Value:
    x = call.raw("x")
    if x.kind == "dict":
        return Value(
            f"pd.Series({{key: len(part) for key, part in {x}.items()}})", "series", whole=True
        )
    return Value(f"np.array(list(map(len, {x})))", "array", whole=True)


@VECTORS.rule("structure", ".Data class")
def _with_class(call: Call) -> Value:
    if call.raw(".Data").kind != "dict":
        raise call.refuse("anything but a list")
    if "caretList" in call.type.classes:
        return Value(f"pe.as_caret_list({call['.Data']})", "object")
    return call.raw(".Data")
