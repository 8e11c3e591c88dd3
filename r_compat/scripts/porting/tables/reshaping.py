"""Long and wide tables, as tidyr and reshape2 make them."""

from collections.abc import Sequence

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import factor_as_met
from r_compat.scripts.porting.tables.selecting import in_r_spelling
from r_compat.scripts.porting.values import Value, keywords

RESHAPING = Topic("Reshaping")


def _melted(x: Value, kept: Sequence[str], key: str, value: str, extra: str = "") -> str:
    return f"{x}.melt({list(kept)!r}, var_name={key!r}, value_name={value!r}{extra})"


@RESHAPING.rule("gather melt", "data ...", evaluates="first")
def _gather(call: Call) -> Value:
    """The columns that R kept say which were gathered."""
    x, (*kept, key, value) = call["data"], call.type.names
    if not x.type.is_a("data.frame") or call.type.dim[0] != x.type.dim[0] * (
        x.type.length - len(kept)
    ):
        raise call.refuse()
    code = _melted(x, kept, key, value)
    if call.type.column(key).mode == "factor":
        code += f".assign({keywords({key: factor_as_met(key)})[0]})"
    return Value(code, "frame")


@RESHAPING.rule("pivot_longer", "data cols names_to values_to", evaluates="first")
def _longer(call: Call) -> Value:
    """tidyr goes row by row, and pandas column by column."""
    x, (*kept, key, value) = call["data"], call.type.names
    long = _melted(x.but(f"{x}.reset_index(drop=True)"), kept, key, value, ", ignore_index=False")
    return Value(f"{long}.sort_index(kind='stable', ignore_index=True)", "frame")


@RESHAPING.rule("enframe", "x name value")
def _enframe(call: Call) -> Value:
    x, (name, value) = call["x"], call.type.names
    if x.kind != "series" or not x.type.named:
        raise call.refuse("a vector without names")
    return Value(f"{x}.rename_axis({name!r}).reset_index(name={value!r})", "frame")


@RESHAPING.rule("pivot_wider", "data names_from values_from values_fill", evaluates="first")
@RESHAPING.rule(
    "spread", "data names_from values_from values_fill key value fill", evaluates="first"
)
def _wider(call: Call) -> Value:
    """pivot_wider keeps rows and columns in the order in which it meets them, and spread sorts."""
    x = call.scope.stored(in_r_spelling(call["data"]), "long")
    key, value = (
        (call.nodes.get(name) or call.nodes[other]).name
        for name, other in (("names_from", "key"), ("values_from", "value"))
    )
    kept = [name for name in x.type.names if name not in (key, value)]
    if not kept or len(kept) != len(x.type.names) - 2:
        raise call.refuse("these columns")
    code = f"{x}.pivot(index={kept!r}, columns={key!r}, values={value!r})"
    if fill := call.get("values_fill") or call.get("fill"):
        code += f".fillna({fill})"
    if call.name == "spread":
        return Value(f"{code}.rename(columns=str).reset_index()", "frame")
    code += f"[list({x}[{key!r}].unique())].rename(columns=str)"
    return Value(f"{x}[{kept!r}].drop_duplicates().join({code}, on={kept!r})", "frame")
