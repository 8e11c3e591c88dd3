"""Building blocks of tuning grids."""

import itertools
import math
from collections.abc import Iterable, Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import ArgumentError
from pyensemble.methods.record import Candidate, FitGroup

MOST_CANDIDATES = 100_000


def crossed(**values: Any) -> list[Candidate]:
    """Every combination of the values, the first name varying fastest as in R's `expand.grid`."""
    options = {name: _as_options(given) for name, given in values.items()}
    refuse_huge_grid(math.prod(len(given) for given in options.values()))
    rows = itertools.product(*reversed(options.values()))
    return [dict(zip(options, reversed(row), strict=True)) for row in rows]


def expand_grid(**values: object) -> pd.DataFrame:
    """A tuning grid with every combination of the values, in the order of R's `expand.grid`.

    Examples
    --------
    >>> pe.expand_grid(n_trees=[50, 100], shrinkage=0.1)
       n_trees  shrinkage
    0       50        0.1
    1      100        0.1
    """
    rows = crossed(**values)
    return pd.DataFrame({name: grid_column([row[name] for row in rows]) for name in values})


def grid_column(values: Sequence[Any]) -> pd.Series:
    """One parameter's values as a column that keeps None, and keeps 1 apart from 1.0."""
    kinds = {type(value) for value in values}
    if len(kinds) == 1 and kinds <= {int, float, bool, str}:
        return pd.Series(values)
    return pd.Series(np.fromiter(values, object, len(values)))


def zipped(**values: Any) -> list[Candidate]:
    """Candidates from equally long columns, as a random search draws them."""
    columns = [_as_options(given) for given in values.values()]
    return [dict(zip(values, row, strict=True)) for row in zip(*columns, strict=True)]


def reordered(grid: Sequence[Candidate], names: Sequence[str]) -> list[Candidate]:
    """The same candidates with their parameters in this order, by which tables are sorted."""
    return [{name: candidate[name] for name in names} for candidate in grid]


def grouped_by(grid: Sequence[Candidate], names: Sequence[str], largest: str) -> list[FitGroup]:
    """One fit per combination of `names`, in ascending order, at the group's `largest` value."""
    rows: dict[tuple[Any, ...], list[int]] = {}
    for row, candidate in enumerate(grid):
        rows.setdefault(tuple(candidate[name] for name in names), []).append(row)
    return [
        FitGroup(max((grid[row] for row in members), key=lambda c: c[largest]), members)
        for _, members in sorted(rows.items())
    ]


def penalty_ladder(length: int) -> list[float]:
    """caret's usual penalties: 0, then from 0.1 down to 0.0001 in equal ratios."""
    refuse_huge_grid(length)
    return [0.0, *(10.0**exponent for exponent in np.linspace(-1, -4, length - 1).tolist())]


def refuse_huge_grid(size: int) -> None:
    if size > MOST_CANDIDATES:
        raise ArgumentError(
            f"The grid has {size:,} candidates; the limit is {MOST_CANDIDATES:,}. Use fewer "
            "values, or train_control(search='random')."
        )


def _as_options(given: Any) -> Sequence[Any]:
    if isinstance(given, range):
        return given
    if isinstance(given, str) or not isinstance(given, Iterable) or hasattr(given, "fit"):
        given = [given]
    if isinstance(given, Sized):
        refuse_huge_grid(len(given))
    return [value.item() if isinstance(value, np.generic) else value for value in given]
