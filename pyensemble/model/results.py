"""The candidates' resampled scores, and caret's table of them."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.methods.grids import grid_column
from pyensemble.methods.record import Candidate


class Scores(NamedTuple):
    """`values[candidate, resample, metric]`. Pooled folds count as a single resample.

    A model from R lacks most of those values, and has the columns of its results as `recorded`.
    """

    metrics: tuple[str, ...]
    values: FloatArray
    recorded: Mapping[str, FloatArray] | None = None


def results_table(grid: Sequence[Candidate], scores: Scores, pooled: bool) -> pd.DataFrame:
    """Each candidate's mean scores and their standard deviations, in the grid's order."""
    if scores.recorded:
        return pd.DataFrame({**grid_columns(grid), **scores.recorded})
    # Extended precision, as in R: rounding must not break a tie that the simpler model would win.
    values = scores.values.astype(np.longdouble)
    known = ~np.isnan(values)
    count = known.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=1) / count
        mean += np.nan_to_num(np.nansum(values - mean[:, None], axis=1) / count, posinf=0, neginf=0)
        squares = np.where(known, (values - mean[:, None]) ** 2, 0).sum(axis=1)
        sd = np.sqrt(squares / np.where(count > 1, count - 1, np.nan))
    table = dict(grid_columns(grid))
    table |= {name: mean[:, j].astype(float) for j, name in enumerate(scores.metrics)}
    if not pooled:
        table |= {f"{name}SD": sd[:, j].astype(float) for j, name in enumerate(scores.metrics)}
    return pd.DataFrame(table)


def grid_columns(grid: Sequence[Candidate]) -> dict[str, Any]:
    return {name: grid_column([candidate[name] for candidate in grid]) for name in grid[0]}


def table_order(grid: Sequence[Candidate], alphabetical: bool = False) -> list[int]:
    """The order of caret's tables: by each parameter in turn."""
    return sorted_by(list(range(len(grid))), grid, list(grid[0]), alphabetical)


def sorted_by(
    rows: list[int], grid: Sequence[Candidate], keys: Sequence[str], alphabetical: bool = False
) -> list[int]:
    for key in reversed(keys):
        values = [candidate[key.removeprefix("-")] for candidate in grid]
        if not all(isinstance(value, Real) for value in values):
            # Like the factors of an R grid, other values rank in order of appearance.
            texts = [repr(value) for value in values]
            values = list(pd.factorize(np.array(texts), sort=alphabetical)[0])
        rows = sorted(rows, key=values.__getitem__, reverse=key.startswith("-"))
    return rows
