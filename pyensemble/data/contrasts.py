"""Factors as numeric columns, under R's default contrasts."""

from collections.abc import Hashable

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError
from pyensemble.data.design import Column
from pyensemble.data.ordered import MOST_ORDERED_LEVELS

MOST_CELLS = 2**31


def level_text(level: Hashable) -> str:
    """A level as R would print it."""
    if isinstance(level, bool | np.bool_):
        return "TRUE" if level else "FALSE"
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def contrast_suffixes(column: Column) -> list[str]:
    """What R appends to a factor's name for each of its contrast columns."""
    levels = column.levels or ()
    if column.ordered:
        return [(".L", ".Q", ".C")[d - 1] if d < 4 else f"^{d}" for d in range(1, len(levels))]
    return [level_text(level) for level in levels[1:]]


def contrast_values(codes: FloatArray, column: Column) -> FloatArray:
    """A factor's contrast columns: treatment, or polynomial if it is ordered. NaN stays NaN."""
    n_levels = len(column.levels or ())
    missing = np.isnan(codes)
    positions = np.where(missing, 0, codes).astype(np.int64)
    if column.ordered and n_levels > MOST_ORDERED_LEVELS:
        raise DataError(
            f"Ordered factor {column.name!r} has {n_levels} levels; as in R, polynomial contrasts "
            f"stop at {MOST_ORDERED_LEVELS}. Use its codes (.cat.codes) or .cat.as_unordered()."
        )
    if column.contrasts is not None:
        values = column.contrasts[positions]
    else:
        values = (positions[:, None] == np.arange(1, n_levels)).astype(np.float64)
    values[missing] = np.nan
    return values


def expanded_columns(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """The columns that `expand_factors` returns."""
    expanded: list[Column] = []
    for column in columns:
        if column.levels is None:
            expanded.append(column)
        else:
            expanded += [Column(f"{column.name}{end}") for end in contrast_suffixes(column)]
    return tuple(expanded)


def refuse_huge_expansion(n_rows: int, columns: tuple[Column, ...]) -> None:
    """Refuse factors whose contrast columns would not fit in memory."""
    widths = [1 if column.levels is None else len(column.levels) - 1 for column in columns]
    if n_rows * sum(widths) > max(MOST_CELLS, n_rows * len(columns)):
        widest = columns[int(np.argmax(widths))]
        raise DataError(
            f"The factors make {sum(widths):,} columns of {n_rows:,} rows; the limit is "
            f"{MOST_CELLS:,} values. Merge the rare levels of {widest.name!r}, which has "
            f"{max(widths) + 1:,}, or use a method that takes factors whole; "
            "pe.available_methods() shows which do."
        )


def expand_factors(x: FloatArray, columns: tuple[Column, ...]) -> FloatArray:
    """`x` with each factor replaced, in place, by its contrast columns."""
    if all(column.levels is None for column in columns):
        return x
    refuse_huge_expansion(len(x), columns)
    parts = [
        x[:, [j]] if column.levels is None else contrast_values(x[:, j], column)
        for j, column in enumerate(columns)
    ]
    return np.ascontiguousarray(np.hstack(parts))
