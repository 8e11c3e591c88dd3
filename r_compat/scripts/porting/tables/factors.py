"""Making factors and changing their levels."""

from itertools import pairwise

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import LABEL
from r_compat.scripts.porting.tables.operators import as_column
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import Value, joined, keywords, literal

FACTORS = Topic("Factors")


@FACTORS.rule("factor as.factor ordered as.ordered", "x levels labels ordered")
def _factor(call: Call) -> Value:
    x = as_column(call["x"])
    if call.name == "as.factor" and x.type.mode == "factor":
        return x
    options = {name: call[name] for name in ("levels", "labels", "ordered") if name in call}
    if "ordered" in call.name:
        options["ordered"] = literal(True)
    # A factor's levels are text in R, and comparisons and names rely on that.
    if "labels" in options:
        labels = options["labels"]
        if not labels.type.is_text:
            written = labels.constant and repr([str(label) for label in labels.constant])
            options["labels"] = labels.but(written or f"[str(label) for label in {labels}]")
        names = ""
    elif x.type.mode == "logical":
        names = ".cat.rename_categories({False: 'FALSE', True: 'TRUE'})"
    elif x.type.is_text or call.seen("levels").is_text:
        names = ""
    elif x.type.mode in ("mixed", ""):
        names = f".cat.rename_categories({LABEL})"
    else:
        is_integer = x.whole or (x.type.mode == "integer" and not x.type.has_na)
        names = f".cat.rename_categories({'str' if is_integer else repr('{:.15g}') + '.format'})"
    code = f"pe.factor({joined([x.listed, *keywords(options)])}){names}"
    return x.but(code, "series") if x.is_pandas else Value(code, "series")


@FACTORS.rule("relevel fct_relevel", "x ref")
def _relevel(call: Call) -> Value:
    x, first = call["x"], call["ref"]
    if first.kind != "scalar" or x.type.mode != "factor":
        raise call.refuse()
    first = first if first.type.is_text else first.but(f"{x}.cat.categories[{first} - 1]")
    return x.but(f"{x}.cat.reorder_categories([{first}, *{x}.cat.categories.drop({first})])")


@FACTORS.rule("droplevels", "x")
def _drop_levels(call: Call) -> Value:
    x = call["x"]
    if x.kind == "frame":
        return x.but(f"{x}.apply(lambda c: pe.factor(c) if c.dtype == 'category' else c)")
    return x.but(f"{x}.cat.remove_unused_categories()")


@FACTORS.rule("cut", "x breaks labels include.lowest right")
def _cut(call: Call) -> Value:
    x = call["x"].numeric.series
    if "labels" not in call:
        call.nodes["labels"] = _interval_labels(call)
    options = {
        n.replace(".", "_"): call[n] for n in ("labels", "include.lowest", "right") if n in call
    }
    if call["labels"].constant is False:
        return x.but(f"pd.cut({x}, {call['breaks']}, {joined(keywords(options))}) + 1")
    return x.but(f"pd.cut({x}, {call['breaks']}, {joined(keywords(options))}, ordered=False)")


def _interval_labels(call: Call) -> Node:
    """R's labels, where the breaks are written out and need no more than its three digits."""
    try:
        breaks = [float(node.text) for node in call.nodes["breaks"].arguments]
    except ValueError:
        breaks = []
    ends = [f"{end:.3g}".replace("inf", "Inf") for end in breaks]
    is_plain = call.nodes["breaks"].calls("c") and call.nodes.keys() == {"x", "breaks"}
    if not (is_plain and ends) or list(map(float, ends)) != breaks:
        raise call.refuse("labels that R makes up")
    ends[-1] = ends[-1].replace("Inf", " Inf")
    return Node("call", "c", arguments=[Node("character", f"({a},{b}]") for a, b in pairwise(ends)])


@FACTORS.rule("levels", "x")
def _levels(call: Call) -> Value:
    if call.seen("x").mode != "factor":
        raise call.refuse("something other than a factor")
    return Value(f"list({call['x']}.cat.categories)", "list")


FACTORS.template("nlevels", "x", "len({x}.cat.categories)", "scalar", whole=True)
