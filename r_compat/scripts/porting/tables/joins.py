"""Joining two tables by their keys."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import Value

JOINS = Topic("Joins")


@JOINS.rule("merge", "x y by by.x by.y all all.x all.y")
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


@JOINS.rule("left_join inner_join", "x y by")
def _join(call: Call) -> Value:
    return _joined_tables(
        call, *_dplyr_keys(call), call.name.removesuffix("_join"), is_sorted=False
    )


@JOINS.rule("anti_join semi_join", "x y by")
def _filtering_join(call: Call) -> Value:
    x, y = _as_table(call["x"]), _as_table(call["y"])
    ours, theirs = (
        f"pd.MultiIndex.from_frame({table}[{[*map(table.spelled, keys)]!r}])"
        for table, keys in zip((x, y), _dplyr_keys(call), strict=True)
    )
    negation = "~" if call.name == "anti_join" else ""
    return Value(f"{x}[{negation}{ours}.isin({theirs})]", "frame", respelled=x.respelled)


def _as_table(x: Value) -> Value:
    """A model's best_tune is a row."""
    return x.having(code=f"pd.DataFrame([{x}])", kind="frame") if x.kind == "dict" else x


def _dplyr_keys(call: Call) -> tuple[list[str], list[str]]:
    by = call.nodes.get("by", Node("null"))
    if by.calls("c", "join_by") and not any(
        node.kind == "name" and by.name == "c" for node in by.arguments
    ):
        left, right = map(list, zip(*(_key_pair(call, node) for node in by.arguments), strict=True))
    else:
        left = right = _keys(call, "by")
    return left, right


def _key_pair(call: Call, node: Node) -> tuple[str, str]:
    if node.calls("=="):
        return node.arguments[0].name, node.arguments[1].name
    if node.kind == "call":
        raise call.refuse("this condition")
    return node.label or node.name, node.name


def _joined_tables(
    call: Call, left: list[str], right: list[str], how: str, is_sorted: bool
) -> Value:
    x, other = _as_table(call["x"]), _as_table(call["y"]).code
    if not left:
        raise call.refuse("no key")
    left, right, names = ([*map(x.spelled, part)] for part in (left, right, call.type.names))
    if left != right:
        other += f".rename(columns={dict(zip(right, left, strict=True))!r})"
    suffixes = ", suffixes=('.x', '.y')" if any(name.endswith(".x") for name in names) else ""
    code = f"{x}.merge({other}, on={left!r}, how={how!r}{suffixes})"
    if is_sorted:
        code += f".sort_values({left!r}, key=pe.factor, kind='stable', ignore_index=True)"
        if list(call.type.names[: len(left)]) != list(x.type.names[: len(left)]):
            code += f".set_index({left!r}).reset_index()"
    return Value(code, "frame", respelled=x.respelled)
