"""Making factors and changing their levels."""

from itertools import pairwise

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import LABEL, as_text, labelling
from r_compat.scripts.porting.tables.operators import as_column
from r_compat.scripts.porting.values import Untranslatable, Value, joined, keywords, literal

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
        names = f".cat.rename_categories({labelling(call, x)})"
    code = f"pe.factor({joined([x.listed, *keywords(options)])}){names}"
    return x.but(code, "series") if x.is_pandas else Value(code, "series")


@FACTORS.rule("relevel fct_relevel", "x ref ...")
def _relevel(call: Call) -> Value:
    x, first = as_factor(call["x"]), call["ref"]
    if any(node.label for node in call.dots) or not (first.type.is_text or first.kind == "scalar"):
        raise call.refuse()
    first = first if first.type.is_text else first.but(f"{x}.cat.categories[{first} - 1]")
    front = joined(f"*{part}" if part.is_vector else part for part in (first, *call.rest()))
    return x.but(f"{x}.cat.reorder_categories([{front}, *{x}.cat.categories.drop([{front}])])")


def as_factor(x: Value) -> Value:
    if x.type.mode not in ("factor", "character"):
        raise Untranslatable("something other than a factor or text, in a factor's place")
    return x if x.type.mode == "factor" else x.but(f"pe.factor({x})", "series")


@FACTORS.rule("droplevels", "x")
def _drop_levels(call: Call) -> Value:
    x = call["x"]
    if x.kind == "frame":
        return x.but(f"{x}.apply(lambda c: pe.factor(c) if c.dtype == 'category' else c)")
    return x.but(f"{x}.cat.remove_unused_categories()")


@FACTORS.rule("cut", "x breaks labels include.lowest right ordered_result")
def _cut(call: Call) -> Value:
    x, breaks = call["x"].numeric.series, call["breaks"]
    options = {n.replace(".", "_"): call[n] for n in ("include.lowest", "right") if n in call}
    if "labels" in call:
        labels = call["labels"]
        if labels.constant is False:
            return x.but(
                f"pd.cut({x}, {breaks}, {joined(keywords(options | {'labels': labels}))}) + 1"
            )
        options["labels"] = (
            labels if labels.type.is_text else as_text(labels).but(f"list({as_text(labels)})")
        )
    elif breaks.kind == "scalar":
        raise call.refuse("labels that R makes up")
    else:
        breaks = call.scope.stored(breaks, "breaks")
        options["labels"] = _interval_labels(call, breaks)
    order = "" if call.option("ordered_result") else ", ordered=False"
    return x.but(f"pd.cut({x}, {breaks}, {joined(keywords(options))}{order})")


def _interval_labels(call: Call, breaks: Value) -> Value:
    """R's labels, with its three digits."""
    is_right, is_closed = call.option("right", True), call.option("include.lowest", False)
    written = call.nodes["breaks"]
    try:
        ends = [f"{float(node.text):.3g}" for node in written.arguments if written.calls("c")]
    except ValueError:
        ends = []
    opening, closing = "(]" if is_right else "[)"
    if not ends:
        first = f"'[' if n == 0 else {opening!r}" if is_closed and is_right else ""
        if is_closed and not is_right:
            raise call.refuse("labels that R makes up")
        start = f"({first}) + f'" if first else f"f'{opening}"
        pairs = f"enumerate(itertools.pairwise({breaks}))"
        return Value(f"[{start}{{a:.3g}},{{b:.3g}}{closing}' for n, (a, b) in {pairs}]", "list")
    ends = [{"inf": " Inf", "-inf": "-Inf"}.get(end, end) for end in ends]
    if len(set(ends)) < len(ends):
        raise call.refuse("labels that R makes up")
    labels = [f"{opening}{a},{b}{closing}" for a, b in pairwise(ends)]
    if is_closed:
        labels[0 if is_right else -1] = f"[{labels[0 if is_right else -1][1:-1]}]"
    return Value(repr(labels), "list")


@FACTORS.rule("levels", "x")
def _levels(call: Call) -> Value:
    if call.seen("x").mode != "factor":
        raise call.refuse("something other than a factor")
    return Value(f"list({call['x']}.cat.categories)", "list")


FACTORS.template("nlevels", "x", "len({x}.cat.categories)", "scalar", whole=True)
