"""How large a regression's errors are, which is all that its conformal intervals need.

The adaptive kind is normalised conformal prediction: each residual is divided by a fitted scale,
and a quantile of those ratios is multiplied by a new row's scale. The scale's logarithm is a sum of
piecewise linear functions, so it is a few numbers and holds no training row.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Column
from pyensemble.data.schema import Schema
from pyensemble.model.new_rows import NewRows

_FEWEST_ROWS = 50
_MOST_PREDICTORS = 3
_MOST_LEVELS = 30
_KNOT_SHARES = (0.01, 0.1, 0.35, 0.65, 0.9, 0.99)
_ROWS_FOR_ALL_KNOTS = 300
_FALSE_CHOICE_RATE = 0.01
_BLOCKS = 5


class Scale(NamedTuple):
    """The expected size of an error. `knots` are those of the prediction, then of each column."""

    schema: Schema
    knots: tuple[FloatArray, ...]
    intercept: float
    slopes: FloatArray

    def at(self, predicted: FloatArray, rows: NewRows) -> FloatArray:
        x = rows.encoded(self.schema).T if self.schema.columns else ()
        return np.exp(self.intercept + _basis([predicted, *x], self.knots) @ self.slopes)


@dataclass(frozen=True, eq=False)
class ErrorSizes:
    """The absolute held-out residuals in ascending order: as they are, and over their `scale`."""

    absolute: FloatArray
    relative: FloatArray | None = None
    scale: Scale | None = None

    @classmethod
    def of(cls, observed: FloatArray, predicted: FloatArray) -> Self:
        errors = np.abs(observed - predicted)
        return cls(np.sort(errors[np.isfinite(errors)]))

    @classmethod
    def scaled(
        cls,
        observed: FloatArray,
        predicted: FloatArray,
        predictors: pd.DataFrame | None,
        columns: Sequence[Column],
    ) -> Self:
        known = np.isfinite(observed - predicted)
        errors, predicted = np.abs(observed - predicted)[known], predicted[known]
        if len(errors) < _FEWEST_ROWS or not errors.any():
            return cls(np.sort(errors))
        usable = [c for c in columns if len(c.levels or ()) <= _MOST_LEVELS]
        schema = Schema(tuple(c for c in usable if predictors is not None and c.name in predictors))
        x = schema.encode(predictors)[known] if schema.columns else np.empty((len(errors), 0))
        scale, relative = _fit_scale(errors, predicted, x, schema.columns)
        return cls(np.sort(errors), np.sort(relative), scale)

    def half_width(
        self, level: float, adaptive: bool
    ) -> Callable[[FloatArray, NewRows], FloatArray | float]:
        """A function of new rows' predictions and of the rows."""
        count, scale = len(self.absolute), self.scale
        if adaptive and count < _FEWEST_ROWS:
            raise ArgumentError(
                f"Adaptive intervals need {_FEWEST_ROWS} held-out rows to learn a width from, and "
                f"there are {count}. Leave adaptive out, or train on more rows."
            )
        rank = math.ceil(round((count + 1) * level, 9))
        if rank > count:
            raise ArgumentError(
                f"{count} held-out rows support a level of at most {count / (count + 1):.4g}. "
                "Lower level, or train on more rows."
            )
        if not adaptive or scale is None or self.relative is None:
            return lambda predicted, rows: float(self.absolute[rank - 1])
        ratio = float(self.relative[rank - 1])
        return lambda predicted, rows: ratio * scale.at(predicted, rows)


def _fit_scale(
    errors: FloatArray, predicted: FloatArray, x: FloatArray, columns: Sequence[Column]
) -> tuple[Scale, FloatArray]:
    """The scale, and each error over a scale that was fitted without it."""
    chosen: list[int] = []
    knots = [_knots(predicted, None)]
    while True:
        basis = _basis([predicted, *x.T[chosen]], knots)
        intercept, slopes = _gamma_fit(basis, errors)
        if len(chosen) == _MOST_PREDICTORS:
            break
        best = _most_telling(errors / np.exp(intercept + basis @ slopes), x, columns, chosen)
        if best is None:
            break
        chosen.append(best)
        knots.append(_knots(x[:, best], columns[best]))
    relative, blocks = np.empty(len(errors)), np.arange(len(errors)) % _BLOCKS
    for block in range(_BLOCKS):
        own = blocks == block
        start, others = _gamma_fit(basis[~own], errors[~own])
        relative[own] = errors[own] / np.exp(start + basis[own] @ others)
    schema = Schema(tuple(columns[j] for j in chosen))
    return Scale(schema, tuple(knots), intercept, slopes), relative


def _most_telling(
    ratios: FloatArray, x: FloatArray, columns: Sequence[Column], chosen: list[int]
) -> int | None:
    """The column whose levels or fifths differ most in `ratios`, if beyond chance.

    The test is Kruskal and Wallis's, so a few wild errors cannot choose a column.
    """
    from scipy.stats import chi2, rankdata

    ranks = rankdata(ratios)
    ranks = (ranks - ranks.mean()) / (ranks.std(ddof=1) or 1)
    log_p = np.zeros(len(columns))
    for j, (column, values) in enumerate(zip(columns, x.T, strict=True)):
        known = ~np.isnan(values)
        if j in chosen or not known.any():
            continue
        bins = values[known]
        if column.levels is None:
            edges = np.quantile(bins, [0.2, 0.4, 0.6, 0.8])
            bins = edges.searchsorted(bins, "left") + edges.searchsorted(bins, "right")
        _, group, sizes = np.unique(bins, return_inverse=True, return_counts=True)
        if len(sizes) > 1:
            sums = np.bincount(group, ranks[known] - ranks[known].mean())
            log_p[j] = chi2.logsf((sums**2 / sizes).sum(), len(sizes) - 1)
    if not len(columns) or log_p.min() > math.log(_FALSE_CHOICE_RATE / len(columns)):
        return None
    return int(log_p.argmin())


def _knots(values: FloatArray, column: Column | None) -> FloatArray:
    if column is not None and column.levels is not None:
        return np.arange(len(column.levels), dtype=np.float64)
    shares = _KNOT_SHARES if len(values) >= _ROWS_FOR_ALL_KNOTS else (0.02, 0.5, 0.98)
    return np.unique(np.nanquantile(values, shares))


def _basis(inputs: Sequence[FloatArray], knots: Sequence[FloatArray]) -> FloatArray:
    """A hat function at each knot, level beyond the outer ones. A missing value shares them all."""
    hats = [
        np.where(np.isnan(values), 1 / len(places), np.interp(values, places, peak))
        for values, places in zip(inputs, knots, strict=True)
        for peak in np.eye(len(places))
    ]
    return np.column_stack(hats)


def _gamma_fit(basis: FloatArray, errors: FloatArray) -> tuple[float, FloatArray]:
    from sklearn.linear_model import GammaRegressor

    unit = errors.mean() or 1.0
    # The penalty is worth two rows. The gamma distribution has no zeros.
    model = GammaRegressor(alpha=2 / len(errors), max_iter=500)
    model.fit(basis, np.maximum(errors / unit, 1e-3))
    return float(model.intercept_ + np.log(unit)), model.coef_
