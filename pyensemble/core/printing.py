"""Numbers and tables as R prints them, for the printouts that R users know by sight."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray

_SMALLEST_P_VALUE = float(np.finfo(float).eps)
_SMALL_P_VALUE = 1e-4
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_STAR_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


class _Needs(NamedTuple):
    """The significant digits that a value needs, and its power of ten."""

    digits: int
    exponent: int


def formatted(values: Iterable[float], digits: int = 7) -> list[str]:
    """R's `format`: one width and notation, and enough decimals to give every value `digits`."""
    numbers = [float(value) for value in values]
    needs = [_needs(value, digits) for value in numbers if math.isfinite(value)] or [_Needs(1, 0)]
    decimals = max(0, *(need.digits - need.exponent - 1 for need in needs))
    mantissa = max(need.digits for need in needs) - 1
    fixed, scientific = (
        _aligned(
            [
                format(value + 0.0, spec) if math.isfinite(value) else _word(value)
                for value in numbers
            ]
        )
        for spec in (f".{decimals}f", f".{mantissa}e")
    )
    return fixed if not numbers or len(fixed[0]) <= len(scientific[0]) else scientific


def formatted_one(value: float, digits: int = 7) -> str:
    return formatted([value], digits)[0]


def p_value_text(value: float, digits: int = 4) -> str:
    """R's `format.pval`."""
    if value < _SMALLEST_P_VALUE:
        return f"< {_SMALLEST_P_VALUE:.{max(digits - 3, 0)}e}"
    return formatted_one(value, digits)


def table_text(columns: Mapping[str, Sequence[str]], rows: Iterable[object]) -> str:
    """Right-aligned columns of text under their headings, beside the rows' names."""
    names = ["", *map(str, rows)]
    width = max(map(len, names))
    cells = [_aligned([heading, *texts]) for heading, texts in columns.items()]
    lines = zip((name.ljust(width) for name in names), *cells, strict=True)
    return "\n".join(" ".join(line).rstrip() for line in lines)


def frame_text(table: pd.DataFrame, digits: int = 7) -> str:
    """A table of numbers, whole, as R prints a matrix."""
    return table_text({str(k): formatted(v, digits) for k, v in table.items()}, table.index)


def coefficients_text(table: pd.DataFrame) -> str:
    """Estimates, standard errors, statistics and p-values, with R's stars."""
    values = table.to_numpy()
    both = _with_shared_decimals(values[:, :2].T.ravel())
    stars = [next((mark for bound, mark in _STARS if p < bound), "") for p in values[:, 3]]
    texts = [
        both[: len(table)],
        both[len(table) :],
        [f"{value:.3f}" if math.isfinite(value) else _word(value) for value in values[:, 2]],
        _p_value_texts(values[:, 3]),
    ]
    columns = dict(zip(table.columns, texts, strict=True)) | {"": [s.ljust(3) for s in stars]}
    legend = ["---", _STAR_LEGEND] if any(stars) else []
    return "\n".join([table_text(columns, table.index), *legend])


def _p_value_texts(values: FloatArray) -> list[str]:
    """R formats the small ones and the others as two groups."""
    texts = np.array([p_value_text(value, 3) for value in values], dtype=object)
    for group in (
        values >= _SMALL_P_VALUE,
        (values >= _SMALLEST_P_VALUE) & (values < _SMALL_P_VALUE),
    ):
        texts[group] = formatted(values[group], 3)
    return list(texts)


def _with_shared_decimals(values: FloatArray) -> list[str]:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    smallest = math.floor(math.log10(sizes.min())) if sizes.size else 0
    return formatted(values.round(max(1, 3 - smallest)), 4)


def _needs(value: float, digits: int) -> _Needs:
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    return _Needs(max(1, len(mantissa.replace(".", "").rstrip("0"))), int(exponent))


def _aligned(texts: Sequence[str]) -> list[str]:
    width = max(map(len, texts), default=0)
    return [text.rjust(width) for text in texts]


def _word(value: float) -> str:
    return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
