"""The functions that a formula may call. Nothing outside `FUNCTIONS` can be reached."""

from collections.abc import Callable, Hashable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, did_you_mean, listing
from pyensemble.core.magnitudes import safe_unit, standard_deviations
from pyensemble.core.sums import column_means, extended_mean, extended_sum
from pyensemble.data.contrasts import level_text
from pyensemble.data.factors import collation_key
from pyensemble.data.formula import interactions, intervals, polynomials, splines, values
from pyensemble.data.formula.values import Value, logical, number

# `learn(compute)` runs `compute` on the training rows, and gives that same result ever after.
Learn = Callable[[Callable[[], Any]], Any]

_TRUE, _FALSE, _ZERO, _THREE = logical(True), logical(False), number(0), number(3)
_DOT = values.text(".")


class Function(NamedTuple):
    """`apply` takes R's arguments in snake_case, preceded by a `Learn` if the function `learns`."""

    apply: Callable[..., Value]
    learns: bool = False


def as_factor(learn: Learn, x: Value) -> Value:
    """Unlike factor(), this keeps the levels that no row has."""
    return x if x.kind in ("factor", "ordered") else _factor(learn, x)


def _factor(
    learn: Learn,
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    *,
    ordered: Value | None = None,
) -> Value:
    x = x.as_labels()
    known = learn(partial(_levels_in_use, x)) if levels is None else _distinct(levels, "levels")
    codes = x.recoded(known)
    unseen = np.isnan(codes) & ~np.isnan(x.data)
    if unseen.any():
        found = [x.levels[int(code)] for code in np.unique(x.data[unseen])]
        raise DataError(
            f"it meets {listing(found)}, but its levels are {listing(known)}. Recode these values "
            "or set them to missing."
        )
    names = known if labels is None else _distinct(labels, "labels")
    if len(names) != len(known):
        raise ArgumentError(f"it has {len(known)} levels, but {len(names)} labels.")
    is_ordered = x.kind == "ordered" if ordered is None else _flag(ordered)
    return Value("ordered" if is_ordered else "factor", codes, names)


def _levels_in_use(x: Value) -> tuple[Hashable, ...]:
    used = [x.levels[int(code)] for code in np.unique(x.data[~np.isnan(x.data)])]
    # Numbers that print alike are one level.
    used = list({level_text(level): level for level in used}.values())
    return tuple(sorted(used, key=collation_key) if x.kind == "text" else used)


def _distinct(value: Value, name: str) -> tuple[Hashable, ...]:
    if len({level_text(item) for item in value.items}) < len(value.items):
        raise ArgumentError(f"its {name} must all differ.")
    return tuple(int(v) if isinstance(v, float) and v.is_integer() else v for v in value.items)


def _ordered(
    learn: Learn, x: Value, levels: Value | None = None, labels: Value | None = None
) -> Value:
    return _factor(learn, x, levels, labels, ordered=_TRUE)


def _droplevels(learn: Learn, x: Value) -> Value:
    return _factor(learn, x)


def _as_ordered(learn: Learn, x: Value) -> Value:
    return x if x.kind == "ordered" else _ordered(learn, x)


def _relevel(x: Value, ref: Value) -> Value:
    if x.kind != "factor":
        raise ArgumentError("relevel() needs an unordered factor.")
    names = [level_text(level) for level in x.levels]
    wanted = _constant(ref)
    options = names if isinstance(wanted, str) else list(range(1, len(names) + 1))
    if wanted not in options:
        raise ArgumentError(
            f"{wanted!r} is none of its levels, {listing(names)}.{did_you_mean(wanted, names)}"
        )
    first = options.index(wanted)
    levels = (x.levels[first], *x.levels[:first], *x.levels[first + 1 :])
    return Value("factor", x.recoded(levels), levels)


def _cut(
    learn: Learn,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value = _FALSE,
    right: Value = _TRUE,
) -> Value:
    edges = np.array(learn(partial(intervals.edges, x.numbers, breaks.items)))
    closed_right, closed_ends = _flag(right), _flag(include_lowest)
    codes = np.searchsorted(edges, x.data, "left" if closed_right else "right").astype(float) - 1
    if closed_ends:
        codes = np.select([x.data == edges[0], x.data == edges[-1]], [0, len(edges) - 2], codes)
    codes = np.where((codes < 0) | (codes > len(edges) - 2), np.nan, codes)
    if labels is None:
        return Value("factor", codes, intervals.labels(edges, closed_right, closed_ends))
    if labels.kind == "logical" and not _flag(labels):
        return number(codes + 1)
    if len(labels.items) != len(edges) - 1:
        raise ArgumentError(f"it has {len(edges) - 1} intervals, but {len(labels.items)} labels.")
    return Value("factor", codes, _distinct(labels, "labels"))


def _interaction(
    learn: Learn, /, x: Value, *others: Value, drop: Value = _FALSE, sep: Value = _DOT
) -> Value:
    factors = [as_factor(learn, value) for value in (x, *others)]
    crossed = interactions.combined(factors, level_text(_constant(sep)))
    return _droplevels(learn, crossed) if _flag(drop) else crossed


def _as_numeric(x: Value) -> Value:
    if x.kind != "text":
        return number(x.data + 1 if x.is_labels else x.numbers)
    return number(x.looked_up([_read_number(level) for level in x.levels]))


def _read_number(label: str) -> float:
    try:
        return float(label)
    except ValueError:
        return np.nan


def _as_integer(x: Value) -> Value:
    return number(np.trunc(_as_numeric(x).data))


def _as_logical(x: Value) -> Value:
    return logical(x.numbers != 0, np.isnan(x.numbers))


def _as_character(x: Value) -> Value:
    x = x.as_labels()
    return Value("text", x.data, tuple(level_text(level) for level in x.levels))


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    levels: tuple[str, ...] = ()
    if "text" in (yes.kind, no.kind):
        levels = tuple(dict.fromkeys(_as_character(yes).levels + _as_character(no).levels))
        kind, first, second = "text", yes.recoded(levels), no.recoded(levels)
    else:
        kind = "logical" if yes.kind == no.kind == "logical" else "number"
        first, second = yes.numbers, no.numbers
    chosen = np.where(test.numbers != 0, first, second)
    return Value(kind, np.where(np.isnan(test.data), np.nan, chosen), levels)


def _log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return number(np.log(x.numbers))
    if base.numbers.ndim == 0 and float(base.data) in (2, 10):
        return number((np.log2 if base.data == 2 else np.log10)(x.numbers))
    return number(np.log(x.numbers) / np.log(base.numbers))


def _round(x: Value, digits: Value = _ZERO) -> Value:
    """R takes the nearer of the two candidates as doubles, and the even one on a tie."""
    places = _whole(digits, "digits", -300, 300)
    size = np.abs(x.numbers)
    scaled = size * 10.0**places
    down, up = np.floor(scaled) / 10.0**places, np.ceil(scaled) / 10.0**places
    tie_goes_down = (size - down == up - size) & (np.floor(scaled) % 2 == 0)
    nearer = np.where((size - down < up - size) | tie_goes_down, down, up)
    return number(np.copysign(np.where(scaled < 1e15, nearer, size), x.data))


def _elementwise(function: Callable[[FloatArray], Any], /, x: Value) -> Value:
    return number(function(x.numbers))


def _parallel(function: np.ufunc, /, x: Value, *others: Value) -> Value:
    return number(reduce(function, [other.numbers for other in others], x.numbers))


def _statistic(
    function: Callable[[FloatArray], Any], learn: Learn, /, x: Value, *, na_rm: Value = _FALSE
) -> Value:
    def compute() -> float:
        data = np.atleast_1d(x.numbers)
        present = data[~np.isnan(data)]
        if len(present) < len(data) and not _flag(na_rm):
            raise DataError("it summarises a column with missing values. Add na.rm = TRUE.")
        return float(function(present[:, None]).item()) if len(present) else np.nan

    return number(learn(compute))


def _scale(learn: Learn, x: Value, center: Value = _TRUE, scale: Value = _TRUE) -> Value:
    def compute() -> tuple[float, float]:
        present = x.numbers[~np.isnan(x.numbers)]
        shift, spread = _constant(center), _constant(scale)
        if center.kind == "logical":
            shift = extended_mean(present) if shift else 0
        if scale.kind == "logical":
            centred = present - float(shift)
            unit = safe_unit(centred)
            squares = extended_sum(np.square(centred / unit))
            spread = np.sqrt(float(squares) / max(1, len(present) - 1)) * unit if spread else 1
        return float(shift), float(spread)

    if center.is_labels or scale.is_labels:
        raise ArgumentError("center and scale must be TRUE, FALSE or numbers.")
    shift, spread = learn(compute)
    return number((x.numbers - shift) / spread)


def _poly(
    learn: Learn, x: Value, *others: Value, degree: Value | None = None, raw: Value = _FALSE
) -> Value:
    if degree is None and len(others) == 1 and others[0].data.ndim == 0:
        degree, others = others[0], ()
    highest = 1 if degree is None else _whole(degree, "degree", 1, polynomials.HIGHEST_DEGREE)
    columns = [value.numbers for value in (x, *others)]
    if any(column.ndim == 0 for column in columns):
        raise ArgumentError(
            "write it as poly(x, 2), poly(x, 2, raw = TRUE) or poly(a, b, degree = 2)."
        )
    if _flag(raw):
        bases = [polynomials.powers(column, highest) for column in columns]
    else:
        learned = learn(lambda: [polynomials.recurrence(column, highest) for column in columns])
        bases = [polynomials.orthogonal(c, *r) for c, r in zip(columns, learned, strict=True)]
    return _columns(*polynomials.crossed(bases))


def _bs(
    learn: Learn,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    degree: Value = _THREE,
) -> Value:
    power = _whole(degree, "degree", 1, polynomials.HIGHEST_DEGREE)
    sequence = learn(partial(splines.knot_sequence, _rows(x), _inner(df, knots, power), power))
    return _numbered(splines.b_splines(x.data, sequence, power))


def _ns(learn: Learn, x: Value, df: Value | None = None, knots: Value | None = None) -> Value:
    sequence = learn(partial(splines.knot_sequence, _rows(x), _inner(df, knots, 1), 3))
    return _numbered(splines.natural_splines(x.data, sequence))


def _inner(df: Value | None, knots: Value | None, least: int) -> int | FloatArray:
    """A spline's inner knots, or their number; without any it has `least` columns."""
    if knots is None:
        return 0 if df is None else _whole(df, "df", least, splines.MOST_COLUMNS) - least
    numeric = all(isinstance(knot, float) and knot == knot for knot in knots.items)
    if not numeric or len(knots.items) > splines.MOST_COLUMNS:
        raise ArgumentError(f"knots must be at most {splines.MOST_COLUMNS:,} numbers.")
    return np.array(knots.items, dtype=np.float64)


def _rows(x: Value) -> FloatArray:
    if x.numbers.ndim == 0:
        raise ArgumentError("it has a constant where a column belongs.")
    return x.data


def _numbered(data: FloatArray) -> Value:
    return _columns(data, tuple(str(j + 1) for j in range(data.shape[1])))


def _columns(data: FloatArray, names: tuple[str, ...]) -> Value:
    return Value("matrix", data, names) if len(names) > 1 else number(data[:, 0])


def _constant(value: Value) -> Any:
    if len(value.items) != 1 or value.items[0] != value.items[0]:
        raise ArgumentError("one of its arguments must be a single constant.")
    return value.items[0]


def _flag(value: Value) -> bool:
    if value.kind != "logical":
        raise ArgumentError(f"it needs TRUE or FALSE, not {_constant(value)!r}.")
    return bool(_constant(value))


def _whole(value: Value, name: str, least: int, most: int) -> int:
    if _constant(value) not in range(least, most + 1):
        raise ArgumentError(f"{name} must be a whole number from {least} to {most}.")
    return int(_constant(value))


def _identity(x: Value) -> Value:
    return x


def _is_na(x: Value) -> Value:
    return logical(np.isnan(x.data if x.is_labels else x.numbers))


def _combine(*parts: Value) -> Value:
    return values.constants([item for part in parts for item in part.items])


_ELEMENTWISE: dict[str, Callable[[FloatArray], Any]] = {
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "expm1": np.expm1,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "ceiling": np.ceil,
    "trunc": np.trunc,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "plogis": lambda x: 1 / (1 + np.exp(-x)),
    "qlogis": lambda p: np.log(p / (1 - p)),
}
_STATISTICS: dict[str, Callable[[FloatArray], Any]] = {
    "mean": column_means,
    "sd": standard_deviations,
    "median": np.median,
    "min": np.min,
    "max": np.max,
}

FUNCTIONS = {
    "I": Function(_identity),
    "c": Function(_combine),
    "ifelse": Function(_ifelse),
    "is.na": Function(_is_na),
    "as.numeric": Function(_as_numeric),
    "as.double": Function(_as_numeric),
    "as.integer": Function(_as_integer),
    "as.logical": Function(_as_logical),
    "as.character": Function(_as_character),
    "relevel": Function(_relevel),
    "log": Function(_log),
    "round": Function(_round),
    "pmin": Function(partial(_parallel, np.minimum)),
    "pmax": Function(partial(_parallel, np.maximum)),
    "factor": Function(_factor, learns=True),
    "as.factor": Function(as_factor, learns=True),
    "ordered": Function(_ordered, learns=True),
    "as.ordered": Function(_as_ordered, learns=True),
    "cut": Function(_cut, learns=True),
    "scale": Function(_scale, learns=True),
    "poly": Function(_poly, learns=True),
    "bs": Function(_bs, learns=True),
    "ns": Function(_ns, learns=True),
    "interaction": Function(_interaction, learns=True),
    "droplevels": Function(_droplevels, learns=True),
    **{name: Function(partial(_elementwise, f)) for name, f in _ELEMENTWISE.items()},
    **{name: Function(partial(_statistic, f), learns=True) for name, f in _STATISTICS.items()},
}
