"""Local scoring and backfitting, with the order and the stopping rules of R's `gam`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from pyensemble.core.arguments import number, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import DataError, warn
from pyensemble.data.contrasts import expand_factors
from pyensemble.data.design import Design, case_weights
from pyensemble.learners.additive.smoother import Smoother
from pyensemble.learners.base import Regressor, Weighted
from pyensemble.learners.families import Family, parse_family
from pyensemble.learners.glm import LM_TOLERANCE
from pyensemble.learners.least_squares import least_squares
from pyensemble.rng import RandomStream

_MOST_ITERATIONS = 50
_EPSILON = 1e-7


class _Backfit(NamedTuple):
    """One weighted additive regression: the linear terms, and what they and the curves leave."""

    coefficients: FloatArray
    residuals: FloatArray
    weights: FloatArray


class GAMRegressor(Regressor, Weighted):
    """A generalised additive model with a smoothing spline for each continuous column.

    Parameters
    ----------
    family : str
        As in `GLMRegressor`; with "binomial", zeros and ones give the probability of a one.
    df : float
        Each spline's degrees of freedom, of which a straight line has 1.
    most_linear : int
        Columns with at most this many distinct values enter linearly.

    Attributes
    ----------
    coef_ : the intercept and slopes of the linear part, over the factors' contrasts.
    splines_ : what is added to it, by the column's position.

    Examples
    --------
    >>> from pyensemble.learners.additive import GAMRegressor
    >>> x = np.linspace(-1, 1, 21)[:, None]
    >>> GAMRegressor(df=8).fit(x, x[:, 0] ** 2).predict([[0.5]]).round(2)
    array([0.25])
    """

    takes_factors = True
    size_limits = "overall"

    def __init__(self, family: str = "gaussian", *, df: float = 2, most_linear: int = 4) -> None:
        self.family = family
        self.df = df
        self.most_linear = most_linear

    def _fit(self, design: Design, rng: RandomStream) -> None:
        family, df = parse_family(self.family), number("df", self.df, 1)
        family.check_outcome(design.y)
        smoothers = {j: Smoother(design.x[:, j], df) for j in self._smoothed(design)}
        curves = np.zeros((len(smoothers), len(design.y)))
        with np.errstate(all="ignore"):
            last = _local_scoring(
                self._linear_terms(design.x), design, family, list(smoothers.values()), curves
            )
        self.coef_, self.splines_ = last.coefficients, {}
        # R predicts from a fresh smooth of each partial residual.
        for (j, smoother), curve in zip(smoothers.items(), curves, strict=True):
            smoother.weigh(last.weights)
            self.splines_[j] = smoother.spline(curve + last.residuals)

    def values(self, x: FloatArray) -> FloatArray:
        linear = self._linear_terms(x) @ self.coef_
        for j, spline in self.splines_.items():
            linear += spline.at(x[:, j])
        return parse_family(self.family).mean(linear)

    def _linear_terms(self, x: FloatArray) -> FloatArray:
        return np.column_stack([np.ones(len(x)), expand_factors(x, self.columns_)])

    def _smoothed(self, design: Design) -> list[int]:
        most = whole_number("most_linear", self.most_linear, 0)
        chosen = [j for j, values in enumerate(design.x.T) if len(np.unique(values)) > most]
        for column in (design.columns[j] for j in chosen):
            if column.levels is not None:
                raise DataError(
                    f"Factor {column.name!r} has over {most} levels, so as in R gam would have to "
                    "smooth it. Turn it into columns of 0 and 1."
                )
        return chosen


def _local_scoring(
    x: FloatArray, design: Design, family: Family, smoothers: Sequence[Smoother], curves: FloatArray
) -> _Backfit:
    y, prior, distribution = design.y, case_weights(design), family.distribution()
    linear = family.linear(family.starting_mean(y, prior))
    mean = family.mean(linear)
    deviance = distribution.deviance(y, mean, prior)
    for _ in range(_MOST_ITERATIONS):
        slope = family.slope(linear)
        working = linear + (y - mean) / slope
        last = _backfit(
            x, working, prior * slope**2 / distribution.variance(mean), smoothers, curves
        )
        linear = working - last.residuals
        mean = family.mean(linear)
        previous, deviance = deviance, distribution.deviance(y, mean, prior)
        if abs(deviance - previous) <= _EPSILON * (previous + 0.1):
            return last
    warn(f"gam did not converge in {_MOST_ITERATIONS} iterations.")
    return last


def _backfit(
    x: FloatArray,
    y: FloatArray,
    weights: FloatArray,
    smoothers: Sequence[Smoother],
    curves: FloatArray,
) -> _Backfit:
    """Fit all linear terms at once and then each curve, until the `curves` stop changing."""
    roots = np.sqrt(weights)
    kept = least_squares(x, y, roots, LM_TOLERANCE).kept
    q, r = linalg.qr(x[:, kept] * roots[:, None], mode="economic")
    coefficients, total = np.zeros(len(kept)), curves.sum(axis=0)
    for smoother in smoothers:
        smoother.weigh(weights)
    for _ in range(_MOST_ITERATIONS):
        checkpoint()
        coefficients[kept] = linalg.solve_triangular(
            r, ((y - total) * roots) @ q, check_finite=False
        )
        rest, change = y - x @ coefficients, 0.0
        for smoother, curve in zip(smoothers, curves, strict=True):
            step = smoother.curvature(rest - total + curve) - curve
            curve += step
            total += step
            change += weights @ step**2
        if change / weights.sum() <= _EPSILON**2 * (weights @ total**2):
            break
    return _Backfit(coefficients, rest - total, weights)
