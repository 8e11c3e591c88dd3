"""Seeds and random draws."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.values import Value, joined, keywords, literal, span

RANDOM = Topic("Random numbers")


@RANDOM.rule("set.seed", "seed kind normal.kind sample.kind")
def _set_seed(call: Call) -> Value:
    options = {n.replace(".", "_"): call[n] for n in call.nodes if n != "seed" and n in call}
    if call.scope.sample_kind:
        options.setdefault("sample_kind", call.scope.sample_kind)
    call.scope.sample_kind = options.get("sample_kind")  # R keeps it for later seeds.
    return Value(f"pe.set_seed({joined([call['seed'].integer, *keywords(options)])})", "object")


@RANDOM.rule("RNGversion", "vstr")
def _version(call: Call) -> Value:
    is_old = [int(part) for part in call.option("vstr").split(".")] < [3, 6]
    call.scope.sample_kind = literal("Rounding") if is_old else None
    return Value("None", "object")


@RANDOM.rule("RNGkind", "sample.kind")
def _generator(call: Call) -> Value:
    if not call.nodes["sample.kind"].label:
        raise call.refuse("another generator")
    call.scope.sample_kind = call["sample.kind"]
    return Value("None", "object")


@RANDOM.rule("sample", "x size replace prob")
@RANDOM.rule("sample.int", "n size replace prob")
def _sample(call: Call) -> Value:
    x = call.raw("n" if "n" in call else "x")
    if x.kind == "frame" and x.type.is_a("data.frame"):
        return x.but(
            f"{x}[pe.sample({x}.columns, {call['size'].integer if 'size' in call else ''})]"
        )
    options = keywords({name: call[name] for name in ("replace", "prob") if name in call})
    size = [call["size"].integer] if "size" in call else []
    count = (
        x.counted.integer
        if x.kind == "scalar"
        else x.span[1]
        if x.span and x.span[0].constant == 1
        else None
    )
    if count and "replace" in call and isinstance(count.constant, int) and count.constant <= 20:
        x, count = span(literal(1), count), None  # Such numbers are groups, not rows.
    code = f"pe.sample({joined([count or x, *size, *options])})"
    is_series = x.kind == "series" and not count
    made = Value(code, "series" if is_series else "array", from_zero=bool(count) or x.from_zero)
    made = made.having(whole=bool(count) or x.whole)
    if is_series and call.type.repeats:
        made = made.having(code=f"{made}.reset_index(drop=True)")
    if size and size[0].constant == 1:
        return made.having(code=f"{made}.item()", kind="scalar")
    return made


@RANDOM.rule("runif", "n min max")
@RANDOM.rule("rnorm", "n mean sd")
def _draw(call: Call) -> Value:
    options = {name: call[name] for name in call.nodes if name != "n"}
    count = call["n"].integer
    if any(value.kind != "scalar" for value in options.values()):
        if call.name != "rnorm":
            low, high = (
                options.get(n, literal(usual)).unlabelled for n, usual in (("min", 0), ("max", 1))
            )
            return Value(f"{low} + ({high} - {low}) * pe.runif({count})", "array")
        mean, spread = (
            options.get(name, literal(usual)).unlabelled for name, usual in (("mean", 0), ("sd", 1))
        )
        return Value(f"{mean} + {spread} * pe.rnorm({count})", "array")
    code = f"pe.{call.name}({joined([count, *keywords(options)])})"
    return Value(f"{code}.item()", "scalar") if count.constant == 1 else Value(code, "array")


@RANDOM.rule("rbinom", "n size prob")
def _coin(call: Call) -> Value:
    """R inverts one uniform number for each toss, from the likelier side."""
    if call.option("size") != 1:
        return _binomial(call)
    chance, draws = (
        call.scope.stored(call["prob"].unlabelled, "chance"),
        f"pe.runif({call['n'].integer})",
    )
    if chance.constant is not None and chance.kind == "scalar":
        test = f"{draws} < {chance}" if chance.constant > 0.5 else f"{draws} >= 1 - {chance}"
    else:
        test = f"({draws} < np.maximum({chance}, 1 - {chance})) == ({chance} > 0.5)"
    return Value(f"({test}).astype(int)", "array", whole=True)


def _binomial(call: Call) -> Value:
    """R inverts the distribution only while it expects fewer than 30 of the rarer side."""
    size, chance = call.option("size"), call.option("prob")
    if not 0 < size * min(chance, 1 - chance) < 30:
        raise call.refuse("so many tosses")
    rarer = f"{chance}" if chance <= 0.5 else f"1 - {chance}"
    code = f"scipy.stats.binom.ppf(pe.runif({call['n'].integer}), {size}, {rarer}).astype(int)"
    return Value(code if chance <= 0.5 else f"{size} - {code}", "array", whole=True)


@RANDOM.rule("rpois", "n lambda")
def _poisson(call: Call) -> Value:
    """R inverts the distribution only for a mean below 10."""
    if not 0 < (mean := call.option("lambda")) < 10:
        raise call.refuse("so large a mean")
    code = f"scipy.stats.poisson.ppf(pe.runif({call['n'].integer}), {mean}).astype(int)"
    return Value(code, "array", whole=True)
