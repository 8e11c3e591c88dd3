"""Recoding values and regrouping a factor's levels, as dplyr, forcats and plyr do."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import as_text
from r_compat.scripts.porting.tables.factors import as_factor
from r_compat.scripts.porting.tables.operators import condition
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import Value, dictionary, joined, literal

LEVELS = Topic("Recoding")


@LEVELS.rule("fct_recode", "x ...")
@LEVELS.rule("revalue", "x replace")
@LEVELS.rule("mapvalues", "x from to")
def _relabel(call: Call) -> Value:
    """Levels that get one label become one level."""
    x = call["x"].series
    if call.name == "fct_recode":
        pairs = dictionary({node.name: repr(node.label) for node in call.dots})
    elif call.name == "revalue":
        pairs = f"dict({call['replace']})"
    else:
        pairs = f"dict(zip({as_text(call['from']).listed}, {as_text(call['to']).listed}))"
    if call.type.mode == "character":
        return x.but(f"{as_text(x)}.replace({pairs})")
    if x.type.mode != "factor" or any(node.kind != "character" for node in call.dots):
        raise call.refuse()
    return _relabelled(x, pairs)


def _relabelled(x: Value, pairs: str, otherwise: object = "level") -> Value:
    labels = f"[{pairs}.get(level, {otherwise}) for level in {x}.cat.categories]"
    return x.but(f"pe.factor({x}, {x}.cat.categories, {labels})")


@LEVELS.rule("case_when", "... .default")
@LEVELS.rule("case_match", ".x ... .default")
def _case_when(call: Call) -> Value:
    tests, values = [], []
    otherwise = call.get(".default", literal(None))
    for node in call.dots:
        test, value = node.arguments[0], call.scope.value(node.arguments[1])
        if test.text in ("TRUE", "T"):
            otherwise = value
            break
        if ".x" in call:
            test = Node("call", "%in%", arguments=[replace(call.nodes[".x"], label=""), test])
        tests.append(condition(call.scope, test))
        values.append(value)
    gap = "None" if call.type.is_text else "np.nan"
    *values, otherwise = (
        v.but(gap) if v.code in ("None", "np.nan") else v for v in (*values, otherwise)
    )
    return Value(f"np.select([{joined(tests)}], [{joined(values)}], {otherwise})", "array")


@LEVELS.rule("recode recode_factor", ".x ... .default")
def _recode(call: Call) -> Value:
    x = call[".x"].series
    if not all(node.label and node.label[0] != "." for node in call.dots):
        raise call.refuse()
    new = call.rest()
    keys = [
        repr(node.label) if x.type.is_text else repr(float(node.label)).removesuffix(".0")
        for node in call.dots
    ]
    pairs = "{" + joined(f"{key}: {value}" for key, value in zip(keys, new, strict=True)) + "}"
    if call.name == "recode" and call.type.mode == "factor":
        return _relabelled(x, pairs, call.get(".default", "level"))
    plain = f"{x}.astype(object)" if x.type.mode == "factor" else f"{x}"
    code = f"{plain}.map({pairs})"
    if ".default" in call:
        code += f".fillna({call['.default']}).where({x}.notna())"
    elif x.type.is_text == new[0].type.is_text:
        code = f"{plain}.replace({pairs})"
    if call.name == "recode":
        return x.but(code)
    if ".default" in call or call.type.n_levels != len({value.code for value in new}):
        raise call.refuse("values that it does not name")
    return x.but(f"pe.factor({code}, [{joined(dict.fromkeys(value.code for value in new))}])")


@LEVELS.rule("fct_collapse", ".f ...")
def _collapse(call: Call) -> Value:
    x = as_factor(call[".f"])
    pairs = {old: repr(n.label) for n in call.dots for old in call.scope.value(n).listed.constant}
    return _relabelled(x, dictionary(pairs))


@LEVELS.rule("fct_na_value_to_level fct_explicit_na", "f level na_level")
def _gaps_as_level(call: Call) -> Value:
    x, level = as_factor(call["f"]), call.get("level") or call.get("na_level")
    if not level and call.name != "fct_explicit_na":
        raise call.refuse("a missing level")
    level = level or literal("(Missing)")
    code = f"{x}.cat.add_categories({level}).fillna({level})"
    if call.name == "fct_explicit_na":  # It adds the level only if it is needed.
        code = f"{code} if {x}.hasnans else {x}"
    return x.but(code)


@LEVELS.rule("fct_lump fct_lump_n", "f n other_level")
@LEVELS.rule("fct_lump_min", "f min other_level")
def _lump(call: Call) -> Value:
    x, other = as_factor(call["f"]), call.get("other_level", literal("Other"))
    rare = (
        f"c < {call['min']}"
        if "min" in call
        else f"c.rank(method='min', ascending=False) > {call['n']}"
    )
    levels = f"{x}.value_counts().loc[lambda c: {rare}].index"
    lumped = f"f.cat.add_categories({other}).mask(f.isin({levels}), {other})"
    return x.but(f"{x}.pipe(lambda f: {lumped}).cat.remove_unused_categories()")


@LEVELS.rule("fct_infreq fct_rev fct_inorder as_factor fct_drop", "f")
def _reordered(call: Call) -> Value:
    if call.name == "as_factor" and call.seen("f").mode != "character":
        return call.scope.raw(replace(call.node, name="as.factor"))
    x = as_factor(call["f"])
    counts = f"{x}.value_counts(sort=False)"
    levels = {
        "fct_infreq": f"{counts}.sort_values(ascending=False, kind='stable').index",
        "fct_rev": f"{x}.cat.categories[::-1]",
        "fct_drop": f"{x}.cat.remove_unused_categories().cat.categories",
    }.get(call.name, f"{call['f']}.dropna().unique()")
    return x.but(f"pe.factor({call['f']}, list({levels}))")


@LEVELS.rule("reorder", "x X FUN")
def _ordered_by(call: Call) -> Value:
    x, name = as_factor(call["x"]), call.nodes["FUN"].name if "FUN" in call else "mean"
    if name not in ("mean", "median", "sum", "min", "max"):
        raise call.refuse("this function")
    scores = f"{call['X'].series}.groupby({x.unlabelled}).{name}()"
    return x.but(f"pe.factor({x}, list({scores}.sort_values(kind='stable').index))")
